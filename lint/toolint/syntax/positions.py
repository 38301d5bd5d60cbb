"""The source map: from characters of a decoded string to the lines and columns that spell them."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cache
from itertools import accumulate

from toolint.model import Origin, Place, Quote, Span
from toolint.model.place import FIELD
from toolint.project.files import Files, Unreadable
from toolint.syntax.python.literals import decode_python_literal

_ESCAPE = (
    r"(?s)\\u([dD][89abAB]\w\w)\\u([dD][c-fC-F]\w\w)"
    r"|\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4})|\\(.)|(.)"
)
_DOUBLE_QUOTED = r'(?:[&!]\S*\s+)*"'  # YAML may put an anchor and a tag first
_SIMPLE_ESCAPES = dict(zip("0abtnvfreN_LP", "\0\a\b\t\n\v\f\r\x1b\x85\xa0\u2028\u2029", strict=True))

Decoded = tuple[str, list[tuple[int, int]]]  # a string, and the source offsets that spell each character


class Lines:
    """Converts between offsets and positions in one source."""

    def __init__(self, file: str, source: str) -> None:
        self.file = file
        self._starts = [0, *accumulate(len(line) + 1 for line in source.split("\n"))][:-1]

    def offset(self, line: int, column: int) -> int:
        return self._starts[min(line, len(self._starts)) - 1] + column - 1

    def span(self, start: int, end: int) -> Span:
        line, end_line = bisect_right(self._starts, start), bisect_right(self._starts, end)
        return Span(self.file, line, start - self._starts[line - 1] + 1, end_line, end - self._starts[end_line - 1] + 1)


class SourceMap:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._lines: dict[str, Lines] = {}
        self._decoded: dict[Origin, Decoded] = {}
        self._starts = cache(_starts)

    def resolve(self, place: Place) -> Span:
        if not isinstance(place, Quote):
            return place
        origin = place.origin
        try:
            source = self._files.read_source(origin.span.file)
        except Unreadable:
            return origin.span
        if origin.span.file not in self._lines:
            self._lines[origin.span.file] = Lines(origin.span.file, source)
        lines = self._lines[origin.span.file]
        first = lines.offset(origin.span.line, origin.span.column)
        if origin.syntax == "plain":
            return lines.span(first + place.start, first + place.end)
        if origin not in self._decoded:
            spelling = source[first : lines.offset(origin.span.end_line, origin.span.end_column)]
            decoded, offsets = _decode(origin, spelling)
            self._decoded[origin] = origin.value if decoded == origin.value else decoded, offsets
        decoded, offsets = self._decoded[origin]
        start = place.start if decoded is origin.value else self._align(place, decoded)
        if start is None or place.end <= place.start:
            return origin.span
        return lines.span(first + offsets[start][0], first + offsets[start + place.end - place.start - 1][1])

    def _align(self, quote: Quote, decoded: str) -> int | None:
        """Where the quoted characters are in `decoded`, whose quotes, indents and folds may not be the value's."""
        value = quote.origin.value
        word = value[quote.start : quote.end]
        in_value, found = self._starts(word, value), self._starts(word, decoded)
        ordinal = bisect_right(in_value, quote.start - len(word))
        # A block scalar's header may hold a comment, so surplus matches come first.
        surplus = 0 if word == FIELD else max(len(found) - len(in_value), 0)
        return found[min(ordinal + surplus, len(found) - 1)] if found else None


def _starts(word: str, text: str) -> list[int]:
    return [match.start() for match in re.finditer(re.escape(word), text)]


def _decode(origin: Origin, spelling: str) -> Decoded:
    if origin.syntax == "python":
        return decode_python_literal(spelling)
    if origin.syntax == "script":
        from toolint.syntax.script.literals import decode_script_literal

        return decode_script_literal(spelling)
    if not re.match(_DOUBLE_QUOTED, spelling):
        return spelling, [(index, index + 1) for index in range(len(spelling))]
    matches = list(re.finditer(_ESCAPE, spelling))
    return "".join(map(_unescaped, matches)), [match.span() for match in matches]


def _unescaped(match: re.Match[str]) -> str:
    if match[1]:
        return bytes.fromhex(match[1] + match[2]).decode("utf-16-be")
    if match[3]:
        return chr(int(match[3][1:], 16))
    return _SIMPLE_ESCAPES.get(match[4], match[4]) if match[4] else match[5]
