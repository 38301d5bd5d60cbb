"""Parses one TypeScript or JavaScript file, and says where its nodes are."""

from __future__ import annotations

import re
from functools import cache, cached_property

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from toolint.model import Span
from toolint.project.files import suffix
from toolint.syntax.nodes import column_at

# Only in these can `<T>value` be a cast. Any other file may hold JSX.
_WITHOUT_JSX = (".ts", ".mts", ".cts")
_LONG_CAST = re.compile(rb"s\s+\w+(?:\.\w+){2,}")  # the last letter of `as` and of `satisfies`
_MARK = re.compile(rb"!(?<=[\w)\]]!)(?!=)")


class Script:
    """A node that does not parse has the type `ERROR`, and the rest of the tree is sound."""

    def __init__(self, path: str, source: str) -> None:
        self.path = path
        self.data = source.encode()
        self._is_ascii = len(self.data) == len(source)

    @cached_property
    def root(self) -> Node:
        return parse(self.data, has_jsx=suffix(self.path) not in _WITHOUT_JSX)

    def span(self, node: Node) -> Span:
        (line, start), (end_line, end) = node.start_point, node.end_point
        if self._is_ascii:
            return Span(self.path, line + 1, start + 1, end_line + 1, end + 1)
        columns = column_at(self._lines[line], start), column_at(self._lines[end_line], end)
        return Span(self.path, line + 1, columns[0], end_line + 1, columns[1])

    def first_broken_lines(self) -> Span | None:
        """An error within one line is mostly new syntax that the grammar lacks, and costs next to nothing."""
        pending = [self.root]
        while pending:
            node = pending.pop()
            if node.is_error and node.end_point.row > node.start_point.row:
                return self.span(node)
            pending += (child for child in reversed(node.children) if child.has_error)
        return None

    def node_at(self, offset: int) -> Node:
        """The smallest named node that holds this byte."""
        return self.root.named_descendant_for_byte_range(offset, offset + 1) or self.root

    @cached_property
    def _lines(self) -> list[str]:
        return self.data.decode().split("\n")


def parse(data: bytes, *, has_jsx: bool = False) -> Node:
    parser = Parser(_language(has_jsx))
    root = parser.parse(data).root_node
    repaired = _without_misread_types(data, root)
    return root if repaired == data else parser.parse(repaired).root_node


def _without_misread_types(data: bytes, root: Node) -> bytes:
    """The grammar reads `x as A.B.C` as `(x as A.B).C`, and `a + b!.c` as `(a + b)!.c`, with no error.

    So the first becomes `x as A_B_C` and the second `a + b .c`, which keeps every offset.
    """

    def holder(found: re.Match[bytes]) -> Node:
        token = root.descendant_for_byte_range(found.start(), found.start() + 1)
        return token.parent if token and token.parent and not token.is_named else root

    repaired = bytearray(data)
    for cast in _LONG_CAST.finditer(data):
        if holder(cast).type in ("as_expression", "satisfies_expression"):
            repaired[cast.start() : cast.end()] = cast[0].replace(b".", b"_")
    marks = {
        each.start(): node for each in _MARK.finditer(data) if (node := holder(each)).type == "non_null_expression"
    }
    if any(node.children[0].type in ("binary_expression", "unary_expression") for node in marks.values()):
        for offset in marks:
            repaired[offset] = ord(" ")
    return bytes(repaired)


@cache
def _language(has_jsx: bool) -> Language:
    return Language(tree_sitter_typescript.language_tsx() if has_jsx else tree_sitter_typescript.language_typescript())
