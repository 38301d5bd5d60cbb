"""The syntax nodes that heap values point to. The evaluator's core keeps them, and only a language looks inside."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any

from toolint.model import Span

Node = ast.AST
ExpressionNode = ast.expr
CallNode = ast.Call
ClassNode = ast.ClassDef
Def = ast.FunctionDef | ast.AsyncFunctionDef
FunctionNode = Def | ast.Lambda

_NO_CHILDREN = ("ctx", "op", "ops", "type_comment", "kind", "arg", "attr", "conversion", "is_async", "simple")
_FIELDS: dict[type, tuple[str, ...]] = {}


def lines_of(node: ast.stmt | ast.expr) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)


def children_of(node: ast.AST) -> list[ast.AST]:
    """`ast.iter_child_nodes` without contexts and operators, at a third of the cost."""
    found: list[Any] = []
    for field in _FIELDS.get(type(node)) or fields_of(type(node)):
        child = getattr(node, field, None)
        if type(child) is list:
            found += child
        else:
            found.append(child)
    return [each for each in found if isinstance(each, ast.AST)] if found else found


def fields_of(kind: type) -> tuple[str, ...]:
    """Those that may hold nodes. A string or a number that one holds instead has none."""
    if kind not in _FIELDS:
        is_leaf = kind in (ast.Name, ast.Constant)
        _FIELDS[kind] = tuple(name for name in getattr(kind, "_fields", ()) if not is_leaf and name not in _NO_CHILDREN)
    return _FIELDS[kind]


def parameters_in(spec: ast.arguments) -> list[ast.arg]:
    return [*spec.posonlyargs, *spec.args, *spec.kwonlyargs, *filter(None, (spec.vararg, spec.kwarg))]


def column_at(line: str, offset: int) -> int:
    """`ast` counts bytes from 0, and a Span characters from 1."""
    return (offset if line.isascii() else len(line.encode()[:offset].decode(errors="ignore"))) + 1


def span_of_node(node: Node | None, file: str, column: Callable[[int, int], int]) -> Span:
    """`column` gives the column for a line and an offset in bytes."""
    if node is None or not hasattr(node, "lineno"):
        return Span(file)
    line, end_line = node.lineno, node.end_lineno  # type: ignore[attr-defined]
    return Span(file, line, column(line, node.col_offset), end_line, column(end_line, node.end_col_offset))  # type: ignore[attr-defined]
