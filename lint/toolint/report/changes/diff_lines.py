"""Fits the points and the diffs of a comparison into lines that are safe to print."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from toolint.report.changes.outline import Point
from toolint.report.parts.wrapping import wrapped
from toolint.run.compare.passages import Hunk, Line
from toolint.run.since.changes import hunks_between
from toolint.wording import counted

_LONG_LINE = 200  # characters; of a longer one, only the edits are shown
_WORDS_AROUND = 8
_LONGEST_CONTEXT = 100
_LONGEST_LINE = 20_000
_WORD = r"[\x21-\u2fff]{1,40}\s*|(?s:.)"  # Chinese and Japanese have no spaces, so each character counts as one


def point_lines(points: Sequence[Point], width: int) -> Iterator[Point]:
    for sign, words in points:
        yield from (Point(sign, line) for line in _folded(sign, words, width))


def diff_lines(hunks: Sequence[Hunk], width: int, most: int | None) -> Iterator[Point]:
    """`most` counts the lines of the texts."""
    lines = [line for hunk in hunks for line in (Point("@", ""), *_abridged(hunk))][1:]
    for sign, text in lines[:most]:
        yield from (Point(sign, line) for line in (["@@"] if sign == "@" else _folded(sign, text, width)))
    if most is not None and (left := sum(sign in "+-" for sign, _ in lines[most:])):
        yield Point("@", f"@@ and {counted(left, 'more changed line')}")


def _folded(sign: str, text: str, width: int) -> Iterator[str]:
    """A continued line repeats the sign, for the sake of its colour, and adds a `:`."""
    if len(text) > _LONGEST_LINE:
        text = f"{text[:_LONGEST_LINE]} … and {counted(len(text) - _LONGEST_LINE, 'more character')}"
    return (line.rstrip() for line in wrapped(text.replace("\t", "    "), width, f"{sign} ", f"{sign}:  "))


def _abridged(hunk: Hunk) -> Iterator[Point]:
    """A prompt's line is often a whole paragraph, in which one changed word would be lost."""
    for is_context, run in groupby(hunk, lambda line: line.sign == " "):
        lines = list(run)
        if is_context:
            for _, text in lines:
                yield Point(" ", text if len(text) <= _LONGEST_CONTEXT else f"{text[:_LONGEST_CONTEXT]} …")
            continue
        removed, added = ([at for at, line in enumerate(lines) if line.sign == sign] for sign in "-+")
        for old, new in zip(removed, added, strict=True) if len(removed) == len(added) else ():
            if min(len(lines[old].text), len(lines[new].text)) > _LONG_LINE:
                was, now = _edits(lines[old].text, lines[new].text)
                lines[old], lines[new] = Line("-", was), Line("+", now)
        yield from (Point(*line) for line in lines)


def _edits(old: str, new: str) -> tuple[str, str]:
    """Both lines, with `…` for each long run of words that they share. The start stays, since it may be a key."""
    words = re.findall(_WORD, new)
    was, now, done = "", "", 0
    for edit in hunks_between(re.findall(_WORD, old), words):
        same = words[done : edit.line - 1]
        if len(same) > 3 * _WORDS_AROUND:
            same[_WORDS_AROUND:-_WORDS_AROUND] = ["… "]
        was, now = was + "".join(same + edit.removed), now + "".join(same + edit.added)
        done = edit.line - 1 + len(edit.added)
    rest = "".join(words[done : done + _WORDS_AROUND]) + "…" * (len(words) > done + _WORDS_AROUND)
    return was + rest, now + rest
