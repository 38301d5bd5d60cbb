"""Places as the user knows them. Only in a notebook do they differ from a Span."""

from __future__ import annotations

import json
from functools import cache

from toolint.model import Span
from toolint.project.files import Files, Unreadable
from toolint.project.notebooks import Cells, is_notebook
from toolint.syntax.saved_cells import SavedCells


class Places:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._cells_of = cache(self._cells)
        self._saved_cells_of = cache(self._saved_cells)

    def in_cell(self, span: Span) -> tuple[int | None, Span]:
        """A notebook's cell, and the span within it. Any other span has no cell, and stays as it is."""
        return self._cells_of(span.file).of(span) if is_notebook(span.file) and not span.is_logged else (None, span)

    def line(self, span: Span) -> str:
        """Such as `12`, or `cell 3:2`."""
        cell, span = self.in_cell(span)
        return f"cell {cell}:{span.line}" if cell else str(span.line)

    def in_file(self, span: Span) -> Span:
        """For a code host, which shows the lines of a notebook's JSON."""
        cell, span = self.in_cell(span)
        if not cell:
            return span
        saved = self._saved_cells_of(span.file)
        return saved.span(cell, span) if saved else Span(span.file)

    def _cells(self, file: str) -> Cells:
        try:
            return Cells(self._files.read_source(file))
        except Unreadable:
            return Cells("")

    def _saved_cells(self, file: str) -> SavedCells | None:
        try:
            data = self._files.read_saved(file)
        except Unreadable:
            return None
        return SavedCells(file, data.decode(json.detect_encoding(data), "surrogatepass"))
