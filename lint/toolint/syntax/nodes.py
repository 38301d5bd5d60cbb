"""The syntax nodes that heap values point to. The evaluator's core keeps them, and only a language looks inside."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, TypeVar

from toolint.model import Span

Node = ast.AST
ExpressionNode = ast.expr
CallNode = ast.Call
ClassNode = ast.ClassDef
Def = ast.FunctionDef | ast.AsyncFunctionDef
FunctionNode = Def | ast.Lambda

_Node = TypeVar("_Node", bound=ast.AST)
_Fact = TypeVar("_Fact")
_NO_CHILDREN = ("ctx", "op", "ops", "type_comment", "kind", "arg", "attr", "conversion", "is_async", "simple")
_FIELDS: dict[type, tuple[str, ...]] = {}


def kept_on_node(work_out: Callable[[_Node], _Fact]) -> Callable[[_Node], _Fact]:
    """A cache whose entries last as long as their trees, and no longer."""
    name = work_out.__name__

    @wraps(work_out)
    def kept(node: _Node) -> _Fact:
        known: dict[str, _Fact] = vars(node)
        if name not in known:
            known[name] = work_out(node)
        return known[name]

    return kept


def lines_of(node: ast.stmt | ast.expr) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)


def children_of(node: ast.AST) -> list[ast.AST]:
    """`ast.iter_child_nodes` without contexts and operators, at a third of the cost."""
    found = []
    for field in _FIELDS[type(node)] if type(node) in _FIELDS else fields_of(type(node)):
        child = getattr(node, field, None)
        if type(child) is list:
            for each in child:
                if isinstance(each, ast.AST):
                    found.append(each)
        elif isinstance(child, ast.AST):
            found.append(child)
    return found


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


def span_of_node(node: Any, file: str, lines: Sequence[str] | None) -> Span:
    """The `lines` of the file are needed only if it is not all ASCII."""
    if not hasattr(node, "lineno"):
        return Span(file)
    line, end_line = node.lineno, node.end_lineno
    if lines is None:
        return Span(file, line, node.col_offset + 1, end_line, node.end_col_offset + 1)
    first, last = lines[min(line, len(lines)) - 1], lines[min(end_line, len(lines)) - 1]
    return Span(file, line, column_at(first, node.col_offset), end_line, column_at(last, node.end_col_offset))


def defaults_of(spec: ast.arguments) -> dict[str, ast.expr]:
    """The default of each parameter that has one, by the parameter's name."""
    positional = zip((spec.posonlyargs + spec.args)[::-1], spec.defaults[::-1], strict=False)
    pairs = (*positional, *zip(spec.kwonlyargs, spec.kw_defaults, strict=True))
    return {parameter.arg: default for parameter, default in pairs if default}
