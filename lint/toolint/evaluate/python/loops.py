"""Loops: unrolled over what is known, and run once for what is not."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import TYPE_CHECKING

from toolint.evaluate.core.containers import growing, one_of
from toolint.evaluate.core.failed_lookups import Watch
from toolint.evaluate.core.values import Seq, Unknown, Value
from toolint.evaluate.python.driver.skipping import skip
from toolint.model import FALSE, TRUE, Condition, any_of

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter

_MAX_WHILE_ROUNDS = 5_000
Loop = ast.For | ast.AsyncFor | ast.comprehension


def iterate(
    it: Interpreter, node: Loop, source: Value, body: Callable[[], object], on_cut: Callable[[], None]
) -> Condition:
    """Runs `body` for each item, and `on_cut` if the budget ends first. Returns when the loop was left by `break`."""
    entry, mark = it.path, len(it.exits)
    items, remaining = it.items(source), it.path
    watch = Watch(it, source)
    it.loops.append(node)
    outer_rounds = it.rounds_left
    for done, (when, value, many) in enumerate(growing(source, items)):
        it.rounds_left = max(len(items) - done, outer_rounds)
        if it.is_spent:
            it.path = remaining
            on_cut()
            break
        if many and isinstance(value, Unknown):
            value = one_of(value)
            when &= it.fresh(value.kind, f"there is a `{value.label}`", f"there is no `{value.label}`")
        it.path, before = remaining & when, len(it.exits)
        if it.path is FALSE:
            continue
        it.assign(node.target, value, overwrite=many or it.path is entry or isinstance(node, ast.comprehension))
        watch.run(value, many, body)
        it.take_exits(before, "continue")
        if len(it.exits) > before:
            it.rejoin(remaining, before)
            remaining = it.path
            # A counted loop that may end early is a retry or an agent's turn: one round shows all that it does.
            if remaining is FALSE or (isinstance(source, Seq) and source.counts and not _goes_on(it, entry)):
                break
    it.loops.pop()
    it.path, it.rounds_left = entry, outer_rounds
    watch.finish()
    return _finish(it, entry, mark)


def _goes_on(it: Interpreter, entry: Condition) -> bool:
    """Whether only the configuration has ended the loop elsewhere, so that its later rounds are worth running."""
    return not it.probe and it.is_foreseeable(entry)


def run_for(it: Interpreter, node: ast.For | ast.AsyncFor) -> None:
    skip_the_rest = partial(skip, it, node, has_begun=True)
    broke = iterate(it, node, it.evaluate(node.iter), lambda: it.execute(node.body), skip_the_rest)
    if node.orelse:
        it.under(~broke, lambda: it.execute(node.orelse))


def run_while(it: Interpreter, node: ast.While) -> None:
    entry, mark = it.path, len(it.exits)
    endless = isinstance(node.test, ast.Constant)
    for rounds in count():
        guesses = it.undecided_tests
        holds = it.narrow(it.truth(it.evaluate(node.test)))
        if holds is FALSE or (holds is not TRUE and _seeks_a_free_name(it, node.test)):
            break
        if it.is_spent or rounds == _MAX_WHILE_ROUNDS:
            skip(it, node, has_begun=True)
            break
        it.loops.append(node)
        it.execute(node.body)  # an undecided test is taken to hold the first time
        it.loops.pop()
        continued = it.take_exits(mark, "continue")
        if it.path is FALSE and not continued:
            break
        it.rejoin(entry, mark)
        may_have_ended = len(it.exits) > mark and (endless or not _goes_on(it, entry))
        if holds is not TRUE or may_have_ended or (endless and not _is_worklist(node)):
            break
        if it.undecided_tests > guesses:  # it works on run-time data, so further rounds would show nothing new
            break
    broke = _finish(it, entry, mark)
    if node.orelse:
        it.under(~broke, lambda: it.execute(node.orelse))


def _seeks_a_free_name(it: Interpreter, test: ast.expr) -> bool:
    """As `while name in taken` does. A known name that is not known to be taken is far more likely free."""
    if not (isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.In) and isinstance(test.left, ast.Name)):
        return False
    return it.string(it.evaluate(test.left)) is not None


def _is_worklist(node: ast.While) -> bool:
    """Whether a `while True` tests for its end at its own level, so that another round may reach it."""
    return any(isinstance(each, ast.If) and isinstance(each.body[-1], (ast.Break, ast.Return)) for each in node.body)


def _finish(it: Interpreter, entry: Condition, mark: int) -> Condition:
    broke = any_of(exit.when for exit in it.take_exits(mark, "break"))
    it.rejoin(entry, mark)
    return broke
