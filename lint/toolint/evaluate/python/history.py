"""The earlier values of a notebook's variables.

A notebook often builds one agent after another under the same names. We call some functions only once all cells have
run, such as a graph's nodes. Each must see the `prompt` and `tools` of its own agent, not those of the last one.
"""

from __future__ import annotations

import ast
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from toolint.evaluate.core.values import MISSING, Function, Lazy, Module, Value
from toolint.model import Text
from toolint.syntax.nodes import Def, lines_of

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter


class History:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._replaced: defaultdict[str, list[tuple[int, Value]]] = defaultdict(list)  # with the line that did it
        self._mentions: defaultdict[str, list[ast.stmt]] = defaultdict(list)

    @contextmanager
    def running(self, statement: ast.stmt) -> Iterator[None]:
        """Around each top-level statement."""
        variables = self._module.env.vars
        names = {name for node in ast.walk(statement) if (name := _name_of(node))}
        before = {name: variables[name] for name in names if name in variables}
        yield
        for name in names:
            self._mentions[name].append(statement)
        for name, value in before.items():
            if (
                variables.get(name) is not value
                and not isinstance(value, Lazy)
                and not _adds_to(statement, name, value)
            ):
                self._replaced[name].append((statement.lineno, value))

    def earlier(self, it: Interpreter, name: str) -> Value:
        """The value that the running code was meant to see, if a later one has replaced it. Else MISSING."""
        if not self._module.is_finished or not (replaced := self._replaced.get(name)):
            return MISSING
        outermost = next((call.function for call in it.calls if call.function.env.module is self._module), None)
        line = self._first_use(outermost) if outermost else it.here.line
        at = bisect_right(replaced, line, key=lambda each: each[0])
        return replaced[at][1] if at < len(replaced) else MISSING

    def _first_use(self, function: Function) -> int:
        """The line that first takes up the function, or its class. That of its definition if none does."""
        definition = function.owner or function
        lines, mentions = lines_of(definition.node), self._mentions.get(definition.name, [])
        at = bisect_right(mentions, lines[-1], key=lambda each: each.lineno)
        is_used = at < len(mentions) and _name_of(mentions[at]) != definition.name
        return mentions[at].lineno if is_used else lines[-1]


def _adds_to(statement: ast.stmt, name: str, value: Value) -> bool:
    """As in `model = model.bind_tools(tools)`, which may well come after the graph that uses it is built."""
    given = statement.value if isinstance(statement, ast.Assign) else None
    return given is not None and not isinstance(value, Text) and name in map(_name_of, ast.walk(given))


def _name_of(node: ast.AST) -> str | None:
    return node.id if isinstance(node, ast.Name) else node.name if isinstance(node, Def | ast.ClassDef) else None
