"""Lowers the syntax of Python 3.12 to 3.14 to the `ast` nodes of 3.11.

libcst finds the constructs. Each is blanked without moving anything else, `ast` parses what is left, and the
lowered nodes are grafted in where the blanks stand.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from typing import TypeVar

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider

from toolint.syntax.python.literals import decode_formatted_text

_Point = tuple[int, int]  # a line from 1, and an offset in its UTF-8 bytes
_Node = TypeVar("_Node", bound=ast.expr)
_FORMATTED = (cst.FormattedString, cst.TemplatedString)
_FIELDS = (cst.FormattedStringExpression, cst.TemplatedStringExpression)
_TEXTS = (cst.FormattedStringText, cst.TemplatedStringText)


def lower(source: str) -> ast.Module:
    """Raises SyntaxError."""
    try:
        lowering = _read(source)
    except cst.ParserSyntaxError as error:
        raise SyntaxError("invalid syntax", ("", error.raw_line, error.raw_column + 1, "")) from None
    except (cst.CSTValidationError, cst.CSTLogicError) as error:
        raise SyntaxError(str(error)) from None
    return lowering.tree()


def _read(source: str) -> _Lowering:
    try:
        return _Lowering(source)
    except cst.CSTLogicError:
        from unittest.mock import patch

        # libcst 1.10 parses adjacent t-strings, but its own check of the node has no case for them.
        with patch.object(cst.ConcatenatedString, "_validate"):
            return _Lowering(source)


class _Lowering(ast.NodeTransformer):
    def __init__(self, source: str) -> None:
        module = cst.parse_module(source)
        self._ranges = MetadataWrapper(module, unsafe_skip_copy=True).resolve(PositionProvider)
        self._lines = source.split("\n")
        self._shifts = _shifts(module.code, source)
        self._blanked = [bytearray(line.encode()) for line in self._lines]
        self._grafts: dict[_Point, ast.expr] = {}
        self._aliases: set[_Point] = set()

    def tree(self) -> ast.Module:
        for node in sorted(self._constructs(), key=self._innermost_first):
            start, end = self._extent(node)
            if isinstance(node, cst.TypeParameters):
                self._blank(start, end, line_end=b"\\")
            elif isinstance(node, cst.TypeAlias):
                self._write(start, b"_ = ")  # over `type`, which keeps the indentation
                self._aliases.add(start)
            else:
                lowered = self._expression(node) if isinstance(node, cst.Tuple) else self._string(node)
                self._grafts[start] = lowered
                self._blank(start, end)
                self._write(start, b"[")
                self._write((end[0], end[1] - 1), b"]")
        tree = ast.parse(b"\n".join(self._blanked).decode())
        self.visit(tree)
        return tree

    def visit_List(self, node: ast.List) -> ast.AST:
        graft = self._grafts.pop((node.lineno, node.col_offset), None)
        if graft and not isinstance(node.ctx, ast.Load):
            raise SyntaxError("cannot assign to an f-string", ("", node.lineno, 1, ""))
        return graft or self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        if (node.lineno, node.col_offset) in self._aliases:
            del node.targets[0]
        return self.generic_visit(node)

    def _constructs(self) -> Iterator[cst.CSTNode]:
        joined = {
            part
            for node in self._ranges
            if isinstance(node, cst.ConcatenatedString)
            for part in (node.left, node.right)
        }
        for node in self._ranges:
            kind = type(node)  # `isinstance` is slow on libcst's abstract classes
            if kind in (cst.TypeParameters, cst.TypeAlias):
                yield node
            elif kind in (cst.ConcatenatedString, *_FORMATTED):
                if node not in joined and any(isinstance(part, _FORMATTED) for part in _strings(node)):
                    yield node
            elif kind in (cst.ExceptHandler, cst.ExceptStarHandler):
                caught = getattr(node, "type", None)
                if isinstance(caught, cst.Tuple) and not caught.lpar:
                    yield caught

    def _string(self, node: cst.CSTNode) -> ast.JoinedStr:
        values: list[ast.expr] = []
        for string in _strings(node):
            if isinstance(string, cst.SimpleString):
                values.append(_placed(ast.Constant(string.evaluated_value), *self._extent(string)))
            elif isinstance(string, _FORMATTED):
                values += self._parts(string.parts, raw="r" in string.prefix)
        return _placed(ast.JoinedStr(_merged(values)), *self._extent(node))

    def _parts(self, parts: Sequence[cst.CSTNode], *, raw: bool) -> Iterator[ast.expr]:
        for part in parts:
            start, end = self._extent(part)
            if isinstance(part, _TEXTS):
                yield _placed(ast.Constant(decode_formatted_text(part.value, raw=raw)), start, end)
            elif isinstance(part, _FIELDS):
                conversion = part.conversion
                if part.equal:  # `{x = }` shows its own source, then the value
                    shown = (part.whitespace_before_expression, part.expression, part.equal)
                    label = "".join(map(cst.Module([]).code_for_node, (*shown, part.whitespace_after_expression)))
                    yield _placed(ast.Constant(label), (start[0], start[1] + 1), self._extent(part.equal)[1])
                    conversion = conversion or ("r" if part.format_spec is None else None)
                spec = None
                if part.format_spec is not None:
                    spec = _placed(ast.JoinedStr(_merged(list(self._parts(part.format_spec, raw=raw)))), start, end)
                value = self._expression(part.expression)
                yield _placed(ast.FormattedValue(value, ord(conversion) if conversion else -1, spec), start, end)

    def _expression(self, node: cst.BaseExpression) -> ast.expr:
        """Parses an expression on its own; the constructs inside it are already blanked."""
        start = self._extent(node.lpar[0] if node.lpar else node)[0]
        end = self._extent(node.rpar[-1] if node.rpar else node)[1]
        lines = self._blanked[start[0] - 1 : end[0]]
        lines[-1] = lines[-1][: end[1]]
        lines[0] = lines[0][start[1] :]
        try:
            tree = ast.parse("(" + b"\n".join(lines).decode() + ")", mode="eval")
        except SyntaxError as error:
            raise SyntaxError(error.msg, ("", start[0] + (error.lineno or 1) - 1, 1, "")) from None
        for each in ast.walk(tree):
            if isinstance(each, (ast.expr, ast.arg, ast.keyword)):
                each.col_offset += start[1] - 1 if each.lineno == 1 else 0
                each.end_col_offset = (each.end_col_offset or 0) + (start[1] - 1 if each.end_lineno == 1 else 0)
        ast.increment_lineno(tree, start[0] - 1)
        if isinstance(node, cst.Tuple) and not node.lpar:  # the brackets around it are ours
            _placed(tree.body, start, end)
        self.visit(tree)
        return tree.body

    def _extent(self, node: cst.CSTNode) -> tuple[_Point, _Point]:
        start, end = self._ranges[node].start, self._ranges[node].end
        return self._point(start.line, start.column, 0), self._point(end.line, end.column, 1)

    def _point(self, line: int, column: int, back: int) -> _Point:
        """An end goes with the character before it, so `back` is 1 for it."""
        if moved := self._shifts.get((line, column - back)):
            line, column = moved[0], moved[1] + back
        return line, len(self._lines[line - 1][:column].encode())

    def _innermost_first(self, node: cst.CSTNode) -> tuple[int, ...]:
        start, end = self._extent(node)
        return *end, -start[0], -start[1]

    def _write(self, at: _Point, text: bytes) -> None:
        self._blanked[at[0] - 1][at[1] : at[1] + len(text)] = text

    def _blank(self, start: _Point, end: _Point, line_end: bytes = b"") -> None:
        for line in range(start[0], end[0] + 1):
            first = start[1] if line == start[0] else 0
            last = end[1] if line == end[0] else len(self._blanked[line - 1])
            self._write((line, first), b" " * (last - first) + (b"" if line == end[0] else line_end))


def _shifts(printed: str, source: str) -> dict[tuple[int, int], tuple[int, int]]:
    """Where characters really are. libcst counts in the code that it prints, which lacks some odd spaces."""
    if printed == source:
        return {}

    def places(code: str) -> Iterator[tuple[int, int]]:
        for line, text in enumerate(code.split("\n"), 1):
            yield from ((line, column) for column, mark in enumerate(text) if mark != "\\" and not mark.isspace())

    return {given: real for given, real in zip(places(printed), places(source), strict=False) if given != real}


def _strings(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    while isinstance(node, cst.ConcatenatedString):
        yield node.left
        node = node.right
    yield node


def _merged(values: list[ast.expr]) -> list[ast.expr]:
    """Joins neighbouring constants and drops empty ones, as the interpreter does."""
    merged: list[ast.expr] = []
    for value in values:
        if isinstance(value, ast.Constant) and merged and isinstance(last := merged[-1], ast.Constant):
            last.value = f"{last.value!s}{value.value!s}"
            last.end_lineno, last.end_col_offset = value.end_lineno, value.end_col_offset
        else:
            merged.append(value)
    return [value for value in merged if not isinstance(value, ast.Constant) or value.value]


def _placed(node: _Node, start: _Point, end: _Point) -> _Node:
    (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset) = start, end
    return node
