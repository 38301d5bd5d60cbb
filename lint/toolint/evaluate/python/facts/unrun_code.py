"""Evaluates single dicts, calls and definitions of a file, whether or not anything runs them.

The file is imported first, so its constants are known. The variables of a function around the piece are Unknowns.
"""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple

from toolint.evaluate.core.values import MISSING, Args, Class, Env, Function, Value
from toolint.evaluate.python import definitions, expressions
from toolint.evaluate.python.interpreter import Interpreter
from toolint.index.facts import Call, Definition, last_part
from toolint.index.python import dotted
from toolint.index.tracing import Written
from toolint.syntax.nodes import Def

_KEEP_A_STRING = frozenset({"join", "append", "cleandoc", "dedent", "extend"})
_Found = tuple[ast.AST, tuple[ast.AST, ...]]  # a node, and the nodes around it


class UnrunCode:
    """Each iterator leaves the interpreter at the piece that it gives, so that the caller can evaluate more there."""

    def __init__(self, it: Interpreter, file: str) -> None:
        self._it = it
        self._module = it.importer.load_file(file)

    def variable(self, name: str) -> Iterator[Value]:
        """What a top-level name holds once the file is imported."""
        with self._at(None, ()):
            if (value := self._it.importer.member(self._module, name)) is not MISSING:
                yield value

    def dicts(self, line: int) -> Iterator[Value]:
        """The dict literals that start on a line."""
        for node, around in self._starting_on(line):
            if isinstance(node, ast.Dict):
                with self._at(node, around):
                    yield self._it.evaluate(node)

    def strings(self, definition: Definition, lines: Collection[int]) -> Iterator[Value]:
        """Those on some lines that a function or class returns, assigns or lists, but does not hand to other code."""
        for node, around in self._starting_on(definition.line):
            if isinstance(node, (Def, ast.ClassDef)):
                for inner, function in _kept_strings(node, node):
                    if any(line in lines for line in range(inner.lineno, (inner.end_lineno or 0) + 1)):
                        with self._at(inner, (*around, function)):
                            yield self._it.evaluate(inner)

    def literals(self, written: Iterable[Written]) -> Iterator[Value]:
        for site, node in written:
            with self._at(node, site.scopes):
                yield self._it.evaluate(node)

    def arguments(self, call: Call) -> Iterator[Args]:
        """Those of a call, which is not made. Nothing for a decorator."""
        for node, around in self._starting_on(call.line):
            is_decorator = node in getattr(around[-1], "decorator_list", ())
            if isinstance(node, ast.Call) and dotted(node.func) == call.name and not is_decorator:
                with self._at(node, around):
                    yield expressions.arguments_of(self._it, node)

    def defined(self, definition: Definition, decorator: str | None = None) -> Iterator[tuple[Function | Class, Args]]:
        """A function or a class before any decorator has seen it, with the arguments of the decorator of that name."""
        for node, around in self._starting_on(definition.line):
            if isinstance(node, (Def, ast.ClassDef)):
                with self._at(node, around):
                    calls = (each for each in node.decorator_list if isinstance(each, ast.Call))
                    call = next((each for each in calls if dotted(each) == decorator), None)
                    args = expressions.arguments_of(self._it, call) if call else Args([], {}, self._it.here)
                    yield self._undecorated(node), args

    def _undecorated(self, node: Def | ast.ClassDef) -> Function | Class:
        if not isinstance(node, ast.ClassDef):
            return definitions.make_function(self._it, node)
        made = (cls for cls in reversed(self._it.classes) if cls.node is node)
        return next(made, None) or definitions.make_class(self._it, node)

    def _starting_on(self, line: int) -> list[_Found]:
        found: list[_Found] = []
        is_parsed = self._module.file and not self._module.fault
        pending: list[_Found] = [(self._it.index.tree(self._module.file), ())] if is_parsed else []
        while pending:
            node, around = pending.pop()
            if getattr(node, "lineno", None) == line:
                found.append((node, around))
            inside = (*around, node)
            pending += ((child, inside) for child in ast.iter_child_nodes(node) if _may_hold(child, line))
        return found

    @contextmanager
    def _at(self, node: ast.AST | None, around: tuple[ast.AST, ...]) -> Iterator[None]:
        it, env = self._it, Env(self._module, self._module.env)
        with it.unconditionally(env):
            it.node = node
            it.refill(it.limits.call_steps)
            function = next((each for each in around if isinstance(each, Def)), None)
            env.vars = {name: it.unknown(name) for name in _names_in(function).variables} if function else {}
            yield


def _kept_strings(node: ast.AST, function: ast.AST) -> Iterator[tuple[ast.expr, ast.AST]]:
    """Each with the function or class that it stands in."""
    if isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, str)):
        yield node, function
    elif not _is_never_read(node, function):
        for child in _keeping_parts(node):
            yield from _kept_strings(child, node if isinstance(node, Def) else function)


def _keeping_parts(node: ast.AST) -> Iterable[ast.AST]:
    match node:
        case ast.Call(callee, arguments):
            return [callee, *arguments] if last_part(dotted(callee)) in _KEEP_A_STRING else [callee]
        case ast.Expr(ast.Constant()) | ast.Assert() | ast.Compare():
            return []
    return ast.iter_child_nodes(node)


def _is_never_read(node: ast.AST, function: ast.AST) -> bool:
    """As an earlier draft of a prompt is, which is kept in a variable beside the current one."""
    match node, function:
        case ast.Assign([ast.Name(name)]), ast.FunctionDef() | ast.AsyncFunctionDef():
            return _names_in(function).uses[name] == 1
    return False


def _may_hold(node: ast.AST, line: int) -> bool:
    if not isinstance(node, (ast.stmt, ast.expr)):
        return True
    first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
    return first <= line <= (node.end_lineno or first)


class _Names(NamedTuple):
    variables: list[str]
    uses: Counter[str]


@lru_cache(maxsize=8)  # a long function is asked about once for each of its strings
def _names_in(function: ast.AST) -> _Names:
    names = _Names([], Counter())
    for node in ast.walk(function):
        if isinstance(node, ast.arg):
            names.variables.append(node.arg)
        elif isinstance(node, ast.Name):
            names.uses[node.id] += 1
            if isinstance(node.ctx, ast.Store):
                names.variables.append(node.id)
    return names
