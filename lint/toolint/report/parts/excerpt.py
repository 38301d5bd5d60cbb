"""A source line, cut to fit a terminal, with the place of an underline in terminal cells."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from toolint.model import Span
from toolint.project.files import Files, Unreadable
from toolint.project.notebooks import MARK
from toolint.safety.escapes import visible
from toolint.safety.masking import masked

WIDTH = 110
_ELLIPSIS = "..."
_LONGEST_MARK = 70
_LONGEST_INDENT = 16
_REACH = 1024  # characters on either side of a span that are looked at


class Excerpt(NamedTuple):
    text: str
    indent: int
    length: int


class Excerpts:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._lines: dict[str, list[str]] = {}

    def at(self, span: Span) -> Excerpt | None:
        """The first line of a span; None when there is nothing to show."""
        if span.is_logged or self._files.is_env_file(span.file):
            return None
        if span.file not in self._lines:
            try:
                # As a whole, since a secret's label may stand on an earlier line.
                self._lines[span.file] = masked(self._files.read_source(span.file)).split("\n")
            except Unreadable:
                self._lines[span.file] = []
        lines = self._lines[span.file]
        if not 0 < span.line <= len(lines) or lines[span.line - 1].strip() in ("", MARK):
            return None
        line = lines[span.line - 1]
        return excerpt(line, span.column - 1, span.end_column - 1 if span.end_line == span.line else len(line))


def excerpt(line: str, start: int, end: int) -> Excerpt:
    start = max(min(start, len(line)), 0)
    skipped = max(start - _REACH, 0)
    line = line[skipped : start + _REACH]
    start, end = start - skipped, max(end, start) - skipped
    before, marked, after = line[:start], line[start:end], line[end:].rstrip()
    if len(before) - len(before.lstrip()) > _LONGEST_INDENT:
        before = f"{_ELLIPSIS} {before.lstrip()}"

    if cells(marked) > _LONGEST_MARK:
        marked, after = _head(marked, _LONGEST_MARK), ""
    room = WIDTH - cells(marked)
    if cells(before) > (left := max(room // 2, room - cells(after))):
        before = _ELLIPSIS + _take(reversed(before), left - len(_ELLIPSIS))[::-1]
    if cells(after) > (right := room - cells(before)):
        after = _head(after, right)
    return Excerpt(_shown(before + marked + after), cells(before), max(cells(marked), 1))


def cells(text: str) -> int:
    """How wide the text is once it is shown."""
    shown = _shown(text)
    if shown.isascii():
        return len(shown)
    from rich.cells import cell_len

    return cell_len(shown)


def _shown(text: str) -> str:
    return visible(text.replace("\t", "    "))


def _head(text: str, width: int) -> str:
    return _take(text, width - len(_ELLIPSIS)) + _ELLIPSIS


def _take(characters: Iterable[str], width: int) -> str:
    taken = ""
    for character in characters:
        width -= cells(character)
        if width < 0:
            break
        taken += character
    return taken
