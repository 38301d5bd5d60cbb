"""Loops: unrolled over what is known, and run once for what is not."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import TYPE_CHECKING, Literal

from tree_sitter import Node

from toolint.evaluate.core import containers
from toolint.evaluate.core.values import Item, Unknown, Value
from toolint.evaluate.script import properties, statements, variables
from toolint.model import FALSE, TRUE, Kind, Text
from toolint.syntax.script.trees import field, parts, spelling

if TYPE_CHECKING:
    from toolint.evaluate.script.interpreter import ScriptInterpreter

_MAX_ROUNDS = 5_000


def each_item(it: ScriptInterpreter, items: Iterable[Item], body: Callable[[Item, Value], object]) -> Unknown | None:
    """Runs `body` on each item and its index, where the item is there. Returns why it did not get to the end."""
    entry, mark = it.path, len(it.exits)
    remaining, cut = entry, None
    index: Value = 0
    with it.filtering():
        for item in items:
            when, value, many = item
            it.allow_for(value)
            if it.steps > it.deadline + it.limits.overdraft_steps // 2:
                it.omissions += 1
                cut = it.unknown("items", "this loop takes too long to evaluate", Kind.UNCLEAR)
                break
            if many and isinstance(value, Unknown):
                value = containers.one_of(value)
                when &= it.fresh(value.kind, f"there is a `{value.label}`", f"there is no `{value.label}`")
            it.path, before = remaining & when, len(it.exits)
            if it.path is not FALSE:
                it.steps += 1
                body(Item(when, value, many), it.unknown("index", kind=Kind.UNCLEAR) if many else index)
            index = index + 1 if when is TRUE and isinstance(index, int) else it.unknown("index", kind=Kind.UNCLEAR)
            if len(it.exits) > before:
                it.rejoin(remaining, before)
                if (remaining := it.path) is FALSE:
                    break
    it.rejoin(entry, mark)
    return cut


def run_for_each(it: ScriptInterpreter, node: Node) -> None:
    source, keyword, sign = it.evaluate(field(node, "right")), field(node, "kind"), field(node, "operator")
    if sign is not None and sign.type == "in":
        entries, rest = properties.properties_of(it, source)
        items: Iterable[Item] = [*(Item(entry.when, entry.key) for entry in entries), *properties.unknown_items(rest)]
    else:
        items = containers.growing(source, it.items(source))
    entry, mark = it.path, len(it.exits)

    def body(item: Item, _: Value) -> None:
        before = len(it.exits)
        with _own_variables(it, node):
            variables.bind(it, field(node, "left"), item.value, "const" if keyword else "assign")
            it.execute(field(node, "body"))
        take_jumps(it, before, "continue", node)

    is_cut = each_item(it, items, body)
    take_jumps(it, mark, "break", node)
    it.rejoin(entry, mark)
    if is_cut:
        statements.leave_out(it, node)


def run_while(it: ScriptInterpreter, node: Node) -> None:
    """Also a `for` with a counter, and a `do`."""
    entry, mark = it.path, len(it.exits)
    test, step = field(node, "condition"), field(node, "increment")
    test = None if test is None or test.type == "empty_statement" else test
    test = parts(test)[0] if test is not None and test.type == "expression_statement" else test
    with _own_variables(it, node), it.filtering():
        if (start := field(node, "initializer")) is not None:
            (it.execute if start.type.endswith(("declaration", "statement")) else it.evaluate)(start)
        for rounds in count():
            is_untested = test is None or (rounds == 0 and node.type == "do_statement")
            holds = TRUE if is_untested else it.narrow(it.truth(it.evaluate(test)))
            if holds is FALSE or (holds is not TRUE and _seeks_a_free_name(it, test)):
                break
            if rounds == _MAX_ROUNDS or (rounds and it.is_spent):
                it.omissions += 1
                statements.leave_out(it, node)
                break
            made, guesses = len(it.instances), it.undecided_tests
            it.execute(field(node, "body"))  # an undecided test is taken to hold the first time
            if not take_jumps(it, mark, "continue", node) and it.path is FALSE:
                break
            it.rejoin(entry, mark)
            # A loop that may end on run-time data is a retry or an agent's turn: one round shows all that it does.
            has_guessed = it.undecided_tests > guesses
            is_a_turn = has_guessed and (step is None or len(it.exits) > mark or it.probe is not None)
            if holds is not TRUE or is_a_turn or any(each.is_request for each in it.instances[made:]):
                break
            _next_round(it, node)
            if step is not None:
                it.evaluate(step)
    take_jumps(it, mark, "break", node)
    it.rejoin(entry, mark)


def _seeks_a_free_name(it: ScriptInterpreter, test: Node | None) -> bool:
    """As `while (taken.has(name))` does. A known name that is not known to be taken is far more likely free."""
    tested = re.fullmatch(r"\(?[\w.#]+\.(?:has|includes)\((\w+)\)\)?", spelling(test))
    return tested is not None and it.string(variables.peek(it, tested[1])) is not None


def take_jumps(it: ScriptInterpreter, mark: int, kind: Literal["break", "continue"], loop: Node) -> bool:
    """Takes those that are meant for `loop`, and says whether there were any."""
    if len(it.exits) == mark:
        return False
    above = loop.parent
    label = Text.plain(spelling(field(above, "label"))) if above and above.type == "labeled_statement" else None
    before = len(it.exits)
    it.exits[mark:] = [exit for exit in it.exits[mark:] if exit.kind != kind or exit.value not in (None, label)]
    return len(it.exits) < before


def _next_round(it: ScriptInterpreter, node: Node) -> None:
    """Each round has a counter of its own, which the closures made in it keep."""
    last = it.env
    it.env = it.block(node, last.parent or last)
    it.env.vars, it.env.born = dict(last.vars), last.born


@contextmanager
def _own_variables(it: ScriptInterpreter, node: Node) -> Iterator[None]:
    outer, it.env = it.env, it.block(node, it.env)
    try:
        yield
    finally:
        it.env = outer
