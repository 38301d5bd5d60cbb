"""Parses one TypeScript or JavaScript file, and says where its nodes are."""

from __future__ import annotations

from functools import cache, cached_property

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from toolint.model import Span
from toolint.project.files import suffix
from toolint.syntax.nodes import column_at
from toolint.syntax.script.misread_types import without_misread_types

# Only in these can `<T>value` be a cast. Any other file may hold JSX.
_WITHOUT_JSX = (".ts", ".mts", ".cts")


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
    repaired = without_misread_types(data, root)
    return root if repaired == data else parser.parse(repaired).root_node


@cache
def _language(has_jsx: bool) -> Language:
    return Language(tree_sitter_typescript.language_tsx() if has_jsx else tree_sitter_typescript.language_typescript())
