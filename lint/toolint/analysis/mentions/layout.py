"""The lines, lists, tables, code samples and sentences of a text."""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

LineKind = Literal["blank", "text", "heading", "item", "row", "code"]

_MARKER = (
    r"(?P<heading>#{1,6} +(?!- )(?:\d+[.)] +)?)|(?P<row>\|)"  # `# - a` is an item that is commented out
    r"|(?P<item>(?:[-*+] +|[•・·●▪–] *|\(?\d{1,2}[a-z]?(?:[.)] +|[、）．] *|\.(?=[^\d ]))|[a-z][.)] +)(?:\[[ x]\] )?)"
)
# A line such as "name(args): what it does" is a list item without a bullet.
_ENTRY = r"[`*]*[A-Za-z][^\W_A-Z]*+[_A-Z]\w++[`*]*(?:\([^()]*\))?[`*]*(?: ?[:：]| [-–—] |,?$)"
# In a run such as `!!!` only the last mark is tried, which keeps the search linear.
_SENTENCE_END = (
    r"(?=[.!?。！？])(?:(?<!e\.g)(?<!i\.e)(?<!\d)[.!?][*\"')]*(?=\s|$)|(?<=\d)[.!?](?= +[A-Z]|\s*\n)|[。！？])"
)
_FENCE = r"(?:^|(?<=: ))(```|~~~)[^`]*$|^<(code|pre)>$"


@dataclass(eq=False, slots=True)
class Line:
    start: int
    end: int
    body: int  # where it goes on after its indentation and marker
    kind: LineKind
    depth: int = 0  # a heading's level, else its indentation
    lead: Line | None = None  # what introduces it: a list's opening line, a table's head, a code sample's fence


class Layout:
    def __init__(self, text: str) -> None:
        self.text = text
        self.lines = _lines(text)
        self._starts = [line.start for line in self.lines]
        _link(text, self.lines)
        breaks = {0, len(text), *(found.end() for found in re.finditer(_SENTENCE_END, text))}
        for above, line in zip(self.lines, self.lines[1:], strict=False):
            if not _continues(text, above, line):
                breaks.add(line.start)
        breaks.update(line.body for line in self.lines if line.kind in ("item", "heading"))
        self._breaks = sorted(breaks)

    def line_at(self, offset: int) -> Line:
        return self.lines[bisect_right(self._starts, offset) - 1]

    def heading_above(self, line: Line) -> Line | None:
        at = bisect_right(self._headings, line.start, key=lambda heading: heading.start)
        return self._headings[at - 1] if at else None

    @cached_property
    def _headings(self) -> list[Line]:
        return [line for line in self.lines if line.kind == "heading"]

    def sentence_at(self, start: int, end: int) -> tuple[int, int]:
        breaks = self._breaks
        return breaks[bisect_right(breaks, start) - 1], breaks[min(bisect_right(breaks, end - 1), len(breaks) - 1)]


def _lines(text: str) -> list[Line]:
    lines: list[Line] = []
    fence: Line | None = None
    closer = ""
    start, fences, markers, entries = 0, re.compile(_FENCE), re.compile(_MARKER), re.compile(_ENTRY)
    for raw in text.split("\n"):
        content = raw.strip()
        indent = len(raw) - len(raw.lstrip())
        line = Line(start, start + len(raw.rstrip()), start + indent, "text" if content else "blank", indent)
        if fence:
            line.kind, line.lead = "code", fence
            if content.startswith(closer) or content.endswith(closer):
                fence = None
        elif opener := fences.search(content, max(content.rfind("`") - 2, 0)):  # no backtick follows one
            fence, closer = line, opener[1] or f"</{opener[2]}>"
            line.kind = "text" if opener.start() else "blank"
        elif content.startswith(">>> "):
            line.kind, line.lead = "code", line
        elif marker := markers.match(content):
            line.body += marker.end()
            line.kind = "heading" if marker["heading"] else "row" if marker["row"] else "item"
            if line.kind == "heading":
                line.depth = marker[0].count("#")
        elif entries.match(content) and not (lines and _is_cut_short(text, lines[-1])):
            line.kind = "item"
        lines.append(line)
        start += len(raw) + 1
    return lines


def _link(text: str, lines: list[Line]) -> None:
    headings: list[Line] = []
    open_lines: list[Line] = []
    above: Line | None = None
    for line in lines:
        if line.kind == "heading":
            while headings and headings[-1].depth >= line.depth:
                headings.pop()
            line.lead = headings[-1] if headings else None
            headings.append(line)
            open_lines.clear()
        elif line.kind == "row":
            line.lead = (above.lead or above) if above and above.kind == "row" else None
        elif line.kind in ("item", "text") and not (above and _continues(text, above, line) and above.kind == "item"):
            while open_lines and _closes(text, line, open_lines[-1]):
                open_lines.pop()
            line.lead = open_lines[-1] if open_lines else headings[-1] if headings else None
            open_lines.append(line)
        above = line


def _closes(text: str, line: Line, earlier: Line) -> bool:
    if earlier.kind == "text" and line.kind == "item":
        # A docstring's first line, or a string's, is often indented differently from the list that it opens.
        return earlier.depth > line.depth and earlier.lead is not None and text[earlier.end - 1] not in ":："
    if earlier.kind == "item" and line.kind == "item" and earlier.depth == line.depth:
        return True
    return earlier.depth >= line.depth


def _is_cut_short(text: str, line: Line) -> bool:
    ending = text[max(line.body, line.end - 12) : line.end]
    return line.kind in ("text", "item") and bool(
        re.search(r"(?i)(?:\b(?:the|an?|to|call|use|using|with|via|or|and|not|never|by|of)|→|->)$", ending)
    )


def _continues(text: str, above: Line, line: Line) -> bool:
    """Whether a sentence is wrapped from one line to the next."""
    if line.kind != "text" or above.kind not in ("text", "item") or text[above.end - 1] in ".!?。>":
        return False
    return not (text[line.body].isupper() or text[line.body] == "<") or _is_cut_short(text, above)
