"""Finds a cell's characters in the JSON of its notebook, for a code host's annotations and for fixes."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import cached_property

from toolint.model import Span
from toolint.syntax.positions import Lines

_BETWEEN = re.compile(r"[\s,:]*")
_STRING = r'"((?:[^"\\]++|\\.)*+)"'
_CHARACTER = r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\.|."
_skip = json.JSONDecoder().raw_decode


class SavedCells:
    """Of a notebook that `script_of` accepts."""

    def __init__(self, file: str, text: str) -> None:
        self._file, self._text = file, text
        self._offsets: dict[int, list[list[int]]] = {}

    def offset(self, cell: int, line: int, column: int) -> int:
        """Where the text spells that character of a cell."""
        if cell not in self._offsets:
            self._offsets[cell] = self._lines_of(cell)
        lines = self._offsets[cell]
        columns = lines[min(line, len(lines)) - 1]
        return columns[min(column, len(columns)) - 1]

    def span(self, cell: int, span: Span) -> Span:
        """A span of a cell, as one of the file."""
        start = self.offset(cell, span.line, span.column)
        return self._lines.span(start, max(start, self.offset(cell, span.end_line, span.end_column)))

    @cached_property
    def _lines(self) -> Lines:
        return Lines(self._file, self._text)

    @cached_property
    def _cells(self) -> list[int]:
        return [start for start, _ in self._items(self._members(self._text.index("{"))["cells"][0])]

    def _lines_of(self, cell: int) -> list[list[int]]:
        """For each line, the offsets of its characters and of its end."""
        end = self._cells[cell - 1]
        lines: list[list[int]] = [[]]
        previous = ""
        for string in re.compile(_STRING).finditer(self._text, *self._members(end).get("source", (end, end))):
            for spelt in re.compile(_CHARACTER).finditer(self._text, *string.span(1)):
                character = json.loads(f'"{spelt[0]}"') if len(spelt[0]) > 1 else spelt[0]
                if (previous, character) != ("\r", "\n"):
                    lines[-1].append(spelt.start())
                    lines += [[]] if character in ("\r", "\n") else []
                previous = character
            end = string.end(1)
        lines[-1].append(end)
        return lines

    def _members(self, opening: int) -> dict[str, tuple[int, int]]:
        items = self._items(opening)
        return {json.loads(self._text[start:end]): value for (start, end), value in zip(items, items, strict=True)}

    def _items(self, opening: int) -> Iterator[tuple[int, int]]:
        """The extent of each value in an array, or of each key and value in an object."""
        end = opening + 1
        while self._text[start := _BETWEEN.match(self._text, end).end()] not in "]}":  # type: ignore[union-attr]
            end = _skip(self._text, start)[1]
            yield start, end
