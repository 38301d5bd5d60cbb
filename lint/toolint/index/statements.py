"""The statements of one function or module, and which variables each of them sets or changes."""

from __future__ import annotations

import ast
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple, TypeGuard

from toolint.index.python import ADDING_METHODS
from toolint.syntax.nodes import Def, children_of, kept_on_node

_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")


class Change(NamedTuple):
    """One way in which a statement may set or change a variable.

    `x = a` *binds*, `x[key] = a` and `x.append(a)` *fill*, `x.method(a)` *asks*, and `helper(x, a)` *hands* `x` over.
    """

    statement: ast.stmt
    variable: str
    how: Literal["binds", "fills", "asks", "hands"]
    source: ast.AST
    key: str | None = None  # the attribute or entry that changes, if only one does


class Statements:
    """A nested function or class counts as one statement."""

    def __init__(self, body: list[ast.stmt]) -> None:
        self.around: dict[ast.stmt, tuple[ast.stmt, ...]] = {}  # by statement, in the order of the source
        self._add(body, ())
        self._ordered = list(self.around)
        self._first_lines = [first_line(each) for each in self._ordered]
        self._on: dict[int, list[ast.stmt]] = {}

    def _add(self, block: list[ast.stmt], around: tuple[ast.stmt, ...]) -> None:
        for node in block:
            self.around[node] = around
            for inner in blocks_of(node):
                self._add(inner, (*around, node))

    def on(self, line: int) -> list[ast.stmt]:
        """Those whose own code may lie on a line."""
        if line not in self._on:
            self._on[line] = self._find(line)
        return self._on[line]

    def _find(self, line: int) -> list[ast.stmt]:
        last = bisect_right(self._first_lines, line) - 1
        first = last
        while first > 0 and self._first_lines[first] == line and (self._ordered[first - 1].end_lineno or 0) >= line:
            first -= 1
        found = (each for inner in self._ordered[max(first, 0) : last + 1] for each in (*self.around[inner], inner))
        return [each for each in dict.fromkeys(found) if line <= (each.end_lineno or 0)]

    @cached_property
    def changes(self) -> dict[str, list[Change]]:
        """By variable. A call inside a larger expression is left out."""
        found: dict[str, list[Change]] = {}
        for statement in self.around:
            for change in _changes(statement):
                found.setdefault(change.variable, []).append(change)
        return found

    @cached_property
    def bound(self) -> set[str]:
        """The variables that it binds, otherwise than by an import."""
        changes = (each for of_variable in self.changes.values() for each in of_variable)
        return {each.variable for each in changes if each.how == "binds" and not isinstance(each.source, ast.alias)}


@kept_on_node
def statements_of(scope: ast.Module | ast.ClassDef | Def) -> Statements:
    return Statements(scope.body)


def first_line(node: ast.stmt) -> int:
    decorators = getattr(node, "decorator_list", None)
    return decorators[0].lineno if decorators else node.lineno


def blocks_of(node: ast.stmt) -> list[list[ast.stmt]]:
    if isinstance(node, (Def, ast.ClassDef)) or not (hasattr(node, "body") or isinstance(node, ast.Match)):
        return []
    found = []
    for field in _BLOCKS:
        if block := getattr(node, field, None):
            found += [block] if isinstance(block[0], ast.stmt) else [case.body for case in block]
    return found


def is_filter(node: ast.stmt) -> TypeGuard[ast.If]:
    """An `if` that ends in `continue`."""
    return isinstance(node, ast.If) and isinstance(node.body[-1], ast.Continue)


def own_parts(node: ast.stmt) -> list[ast.AST]:
    """What a statement evaluates outside its blocks."""
    if isinstance(node, ast.ClassDef):
        return [*node.decorator_list, *node.bases, *node.keywords]
    if isinstance(node, Def):
        return [*node.decorator_list, *node.args.defaults, *filter(None, node.args.kw_defaults)]
    if isinstance(node, ast.Match):
        return [node.subject, *(case.guard for case in node.cases if case.guard)]
    return [each for each in children_of(node) if not isinstance(each, (ast.stmt, ast.ExceptHandler))]


def variable_of(node: ast.AST) -> tuple[str, str | None]:
    """`("self", "tools")` for `self.tools[name].add`. The variable is empty if the expression starts with none."""
    key = None
    while isinstance(node, (ast.Attribute, ast.Subscript, ast.Call, ast.Await)):
        key = key_of(node) if isinstance(node, (ast.Attribute, ast.Subscript)) else None
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else "", key


def key_of(node: ast.Attribute | ast.Subscript) -> str | None:
    return node.attr if isinstance(node, ast.Attribute) else string_in(node.slice)


def string_in(node: ast.AST | None) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def arguments_of(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(each.value for each in call.keywords)]


def _changes(node: ast.stmt) -> Iterator[Change]:
    match node:
        case ast.Expr(ast.Call() as call) | ast.Expr(ast.Await(ast.Call() as call)):
            yield from _by_call(node, call)
        case ast.Assign(targets, value):
            yield from (each for target in targets for each in _assigned(node, target, value))
        case ast.AnnAssign(target, _, value) | ast.AugAssign(target, _, value) if value:
            yield from _assigned(node, target, value)
        case ast.For(target, value) | ast.AsyncFor(target, value):
            yield from _assigned(node, target, ast.Starred(value))
        case ast.With(items) | ast.AsyncWith(items):
            for item in items:
                yield from _assigned(node, item.optional_vars, item.context_expr) if item.optional_vars else ()
        case ast.If(test) | ast.While(test):
            for part in (test, *children_of(test)):
                yield from _assigned(node, part.target, part.value) if isinstance(part, ast.NamedExpr) else ()
        case ast.Delete(targets):
            yield from (each for target in targets for each in _assigned(node, target, ast.Constant(None)))
        case ast.Import(names) | ast.ImportFrom(_, names):
            yield from (Change(node, each.asname or each.name.partition(".")[0], "binds", each) for each in names)
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            yield Change(node, name, "binds", node)


def _assigned(statement: ast.stmt, target: ast.expr, value: ast.expr) -> Iterator[Change]:
    if isinstance(target, ast.Name):
        yield Change(statement, target.id, "binds", value)
    elif isinstance(target, (ast.Tuple, ast.List, ast.Starred)):
        for part in [target.value] if isinstance(target, ast.Starred) else target.elts:
            yield from _assigned(statement, part, ast.Starred(value))
    else:
        variable, key = variable_of(target)
        index = [target.slice] if isinstance(target, ast.Subscript) else []
        yield Change(statement, variable, "fills", ast.List([value, *index]), key)


def _by_call(statement: ast.stmt, call: ast.Call) -> Iterator[Change]:
    """A call whose result is discarded is made for what it changes."""
    if isinstance(call.func, ast.Attribute):
        variable, key = variable_of(call.func.value)
        if call.func.attr in ("setdefault", "pop") and call.args:
            key = key or string_in(call.args[0])
        yield Change(statement, variable, "fills" if call.func.attr in ADDING_METHODS else "asks", call, key)
    for given in arguments_of(call):
        if isinstance(given, (ast.Name, ast.Attribute)):
            variable, key = variable_of(given)
            yield Change(statement, variable, "hands", call, key)
