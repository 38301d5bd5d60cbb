"""Finds a hand-written `while` loop that sends a request again for as long as the model calls tools.

Such a loop is reported only if nothing else can end it. In doubt, a loop counts as limited.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator

from toolint.evaluate.python.facts import loop_limits
from toolint.evaluate.python.facts.loop_limits import is_opaque, is_ordering, is_plain, terms
from toolint.evaluate.python.facts.tool_call_tests import ToolCallTests
from toolint.evaluate.python.interpreter import Interpreter
from toolint.index.lookups import Index
from toolint.index.python import dotted
from toolint.index.scopes import (
    INNER_SCOPES,
    Site,
    bindings,
    bound_in,
    inputs_of,
    names_in,
    site_at,
    walk,
)
from toolint.index.tracing import callees
from toolint.model import Span

_LOOPS = ast.For | ast.AsyncFor | ast.While
_CONTAINERS = ast.List | ast.Dict | ast.Set


def unbounded_tool_loop(it: Interpreter) -> Span | None:
    """The `while` around the request under way, if only the model ends it."""
    loops = [node for node in it.loops if isinstance(node, _LOOPS)]
    if not any(isinstance(node, ast.While) for node in loops):
        return None
    index, functions = it.index, [call.function for call in it.calls]
    places = [*(call.span for call in it.calls), it.here]  # the call that each level is making, the module's first
    sites = [site_at(index, each.span.file, each.node.lineno) for each in functions]
    for node in reversed(loops):
        depth = next((n for n, each in reversed([*enumerate(functions)]) if node in ast.walk(each.node)), -1)
        module = functions[depth].env.module if depth >= 0 else it.modules.get(places[0].file, it.env.module)
        calls = (each for each in ast.walk(node) if isinstance(each, ast.Call))
        request = next((each for each in calls if module.span_of(each) == places[depth + 1]), None)
        loop = _Loop(index, site_at(index, module.file, node.lineno), node, request)
        if not loop.follows_tool_calls():
            continue
        if (
            not isinstance(node, ast.While)
            or loop.has_limit()
            or any(loop_limits.refuses_at_limit(index, each) for each in sites[depth + 1 :])
            or any(loop_limits.sets_deadline(index, each) for each in (loop.site, *sites[: depth + 1]))
            or loop.waits()
        ):
            return None
        start, test = module.span_of(node), module.span_of(node.test)
        return start._replace(end_line=test.end_line, end_column=test.end_column)
    return None


class _Loop:
    def __init__(
        self, index: Index, site: Site, node: ast.For | ast.AsyncFor | ast.While, request: ast.Call | None
    ) -> None:
        """`request` is the call in the loop that leads to the model."""
        self.index = index
        self.site = site
        self.node = node
        self.request = request
        self.tests = ToolCallTests(index)
        self.test = node.test if isinstance(node, ast.While) else ast.Constant(True)
        self.parts = list(walk(node.body))
        self.bound = list(bound_in(self.parts))
        self.counters = {dotted(part.target) for part in self.parts if isinstance(part, ast.AugAssign)}
        self.counters |= {
            name for name, value in self.bound if isinstance(value, ast.BinOp) and name in names_in(value)
        }
        self.flags = names_in(self.test) & {name for name, _ in self.bound}

    def follows_tool_calls(self) -> bool:
        """Whether it goes round when the reply has tool calls, and ends when it has none."""
        if self._means_calls(self.test) is True:
            return True
        for block in _blocks(self.node.body):
            for position, statement in enumerate(block):
                if isinstance(statement, ast.If) and (means := self._means_calls(statement.test)) is not None:
                    calls, none = (statement.body, statement.orelse) if means else (statement.orelse, statement.body)
                    if calls and isinstance(calls[-1], ast.Continue):
                        none = [*none, *block[position + 1 :]]
                    if self._leaves(none, self.flags) and not (
                        calls and isinstance(calls[-1], (ast.Break, ast.Return))
                    ):
                        return True
        return False

    def waits(self) -> bool:
        """Whether a round may wait for a person or a queue. A call that is handed the reply runs a tool instead."""
        replies = {name for name, value in self.bound if any(map(self._is_request, ast.walk(value)))}
        return any(
            not self._is_request(call)
            and any(map(is_opaque, callees(self.index, self.site, call)))
            and not inputs_of(self.site.node, names_in(call)) & replies
            for call in self.parts
            if isinstance(call, ast.Call)
        ) or loop_limits.waits(self.index, self.site, (*self.parts, *ast.walk(self.test)))

    def has_limit(self) -> bool:
        tests = [part.test for part in self.parts if isinstance(part, (ast.If, ast.IfExp, ast.Assert))]
        return (
            any(not self._is_up_to_model(test, set()) for test in self._exits())
            or any(self._reads_counter(term) for test in tests for term in terms(test))
            or any(self._is_set_elsewhere(term) for term in terms(self.test))
            or loop_limits.may_raise_at_limit(self.index, self.site, self.parts)
        )

    def _exits(self) -> list[ast.expr]:
        """The tests that end the loop, or that set a flag which does."""
        branches = [part for part in self.parts if isinstance(part, ast.If)]
        exits = [self.test, *(part.test for part in self.parts if isinstance(part, ast.Assert))]
        exits += [each.test for each in branches if self._leaves([*each.body, *each.orelse], self.flags)]
        tested = inputs_of(self.site.node, (name for each in exits for name in names_in(each)))
        flags = tested & {name for name, value in self.bound if isinstance(value, ast.Constant)}
        return exits + [each.test for each in branches if self._leaves([*each.body, *each.orelse], flags)]

    def _leaves(self, block: list[ast.stmt], flags: set[str]) -> bool:
        return (
            any(isinstance(part, ast.Break) for part in walk(block, _LOOPS | INNER_SCOPES))
            or any(isinstance(part, (ast.Return, ast.Raise)) for part in walk(block))
            or any(name in flags for name, _ in bound_in(walk(block)))
        )

    def _is_up_to_model(self, node: ast.AST, seen: set[str]) -> bool:
        """Whether a value follows from the model's reply and from constants alone."""
        if isinstance(node, (ast.Name, ast.Attribute)) and (
            values := bindings(self.site.node).get(name := dotted(node))
        ):
            if name in seen or (isinstance(values[0], _CONTAINERS) and self._means_calls(node)):
                return True
            seen.add(name)
            return not self._changes_by_itself(name) and all(
                isinstance(each, ast.expr) and not isinstance(each, _CONTAINERS) and self._is_up_to_model(each, seen)
                for each in values
            )
        if self._is_request(node):
            return True
        if not isinstance(node, (ast.BoolOp, ast.UnaryOp, ast.IfExp)) and self._means_calls(node) is not None:
            return not any(is_ordering(each) for each in ast.walk(node) if each is not node)  # `bool(calls and n < 8)`
        if isinstance(node, ast.Name):
            return self._is_constant(node.id)
        parts = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.Call):
            if not all(map(is_plain, callees(self.index, self.site, node))):
                return False
            parts = parts[1:] if isinstance(node.func, ast.Name) else parts
        return not is_ordering(node) and all(self._is_up_to_model(each, seen) for each in parts)

    def _changes_by_itself(self, name: str) -> bool:
        """A counter does, and so may an attribute or a global that other code can set."""
        is_shared = "." in name or self.index.facts(self.site.file).is_written_by_a_function(name)
        return name in self.counters or (is_shared and name not in dict(self.bound))

    def _is_request(self, node: ast.AST) -> bool:
        """The first request may be made before the loop, by another call of the same function."""
        return isinstance(node, ast.Call) and self.request is not None and dotted(node) == dotted(self.request)

    def _is_constant(self, name: str) -> bool:
        """A class or a library's name counts too. An object's attributes may change, so it does not."""
        facts, binder = self.index.facts(self.site.file), self.site.binder_of(name)
        if binder is None:
            return not self.index.symbols(self.site.file, name)
        values = bindings(binder.node)[name]
        is_fixed = all(isinstance(each, (ast.Constant, ast.Tuple, _CONTAINERS, ast.ClassDef)) for each in values)
        return is_fixed and not facts.is_written_by_a_function(name)

    def _reads_counter(self, term: ast.expr) -> bool:
        """`if name not in tally` reads no count."""
        is_lookup = isinstance(term, ast.Compare) and isinstance(term.ops[0], (ast.In, ast.NotIn))
        read = term.left if isinstance(term, ast.Compare) and is_lookup else term
        return bool(names_in(read) & self.counters) and self._means_calls(term) is None

    def _is_set_elsewhere(self, term: ast.expr) -> bool:
        return bool(names_in(term)) and self._means_calls(term) is None and not names_in(term) & self.flags

    def _means_calls(self, test: ast.AST) -> bool | None:
        return self.tests.means(self.site, test)


def _blocks(body: list[ast.stmt]) -> Iterator[list[ast.stmt]]:
    """A loop's body and the blocks inside it, but for those of inner loops."""
    yield body
    for node in walk(body, _LOOPS | INNER_SCOPES):
        if not isinstance(node, (_LOOPS, INNER_SCOPES)):
            yield from (block for name in ("body", "orelse") if isinstance(block := getattr(node, name, None), list))
