"""`toolint: ignore[rule] reason` in a comment."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from toolint.model import Span
from toolint.project.files import Files, Unreadable
from toolint.project.notebooks import is_notebook
from toolint.project.scans import has_match
from toolint.syntax.positions import Lines

# It opens the comment, or follows another tool's pragma. Anywhere else it is only talked about.
_MARKER = r"(?i)(?:\A[-+#{<!/*;]+|\s#)\s*(toolint\s*:\s*ignore)(?![\w-]*\w)(?:[ \t]*\[([^\]]*)\])?"
# It opens with one fixed character, which is far quicker to search for.
IGNORE_SIGN = r":(?:(?<=(?i:toolint):)|(?<=\s:))\s*(?i:ignore)"


class Ignore(NamedTuple):
    """One rule of one comment."""

    rule: str  # "" when the comment names none
    span: Span
    lines: range


def ignores_in(files: Files, file: str) -> list[Ignore]:
    try:
        return list(_ignores(file, files.read_source(file))) if files.scan(file, has_match, IGNORE_SIGN) else []
    except Unreadable:
        return []


def _ignores(file: str, source: str) -> Iterator[Ignore]:
    from toolint.syntax.comments import comments_in

    if is_notebook(file):
        from toolint.syntax.python.cells import runnable

        source = runnable(source, file).source
    lines = Lines(file, source)
    for offset, text, covered in comments_in(file, source, containing="toolint"):
        for marker in re.finditer(_MARKER, text):
            names = list(re.compile(r"[^\s,]+").finditer(text, *marker.span(2))) if marker[2] else []
            for name in names:
                yield Ignore(name[0].lower(), lines.span(offset + name.start(), offset + name.end()), covered)
            if not names:
                yield Ignore("", lines.span(offset + marker.start(1), offset + marker.end()), covered)
