"""How the files that two runs read differ: renames, and lines that changed. It asks git for nothing but contents."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property, partial
from typing import NamedTuple

from toolint.model import Span
from toolint.project.files import Files, Unreadable

_RENAME_LIKENESS = 0.5  # as in git
_MOST_PAIRS_OF_LINES = 2**29  # for the closest comparison, which keeps a bit for each pair


class Hunk(NamedTuple):
    """`added` stands where `removed` stood. After a pure deletion, `line` is the one that follows it."""

    line: int
    old_line: int
    removed: list[str]
    added: list[str]

    @property
    def lines(self) -> range:
        return range(self.line, self.line + len(self.added))

    def drops(self, word: str) -> bool:
        whole = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)")
        live = (line for line in self.added if not line.lstrip().startswith(("# ", "// ")))
        return len(whole.findall("\n".join(self.removed))) > len(whole.findall("\n".join(live)))


class Changes:
    """Files go by their present paths, and lines count from 1."""

    def __init__(self, before: Files, now: Files) -> None:
        self.before, self.now = before, now
        self.lines = cache(partial(_lines, now))
        self.old_lines = cache(partial(_lines, before))  # takes an old path
        self._old_paths: dict[str, str | None] = {}
        self._hunks: dict[str, list[Hunk]] = {}

    def old_path(self, file: str) -> str | None:
        """None for a new file."""
        if file not in self._old_paths:
            self._old_paths[file] = file if self.before.kind(file) else self._renamed_from(file)
        return self._old_paths[file]

    def hunks(self, file: str) -> list[Hunk]:
        if file not in self._hunks:
            old_path = self.old_path(file)
            old, new = [] if old_path is None else self.old_lines(old_path), self.lines(file)
            self._hunks[file] = hunks_between(old, new) if old != new else []
        return self._hunks[file]

    def is_changed(self, file: str, first: int, last: int) -> bool:
        """Whether any of these lines is new."""
        return any(hunk.added and hunk.lines.stop > first for hunk in self.hunks_around(file, first, last))

    def hunks_around(self, file: str, first: int, last: int) -> list[Hunk]:
        """Those that start in these lines, and the one before."""
        hunks = self.hunks(file)
        start, stop = (bisect_right(hunks, line, key=lambda hunk: hunk.line) for line in (first - 1, last))
        return hunks[max(start - 1, 0) : stop]

    def origin(self, file: str, line: int) -> int | None:
        """The old line that this one was, or the first of those that it replaces. None for one that is inserted."""
        for hunk in self.hunks_around(file, line + 1, line):
            if line in hunk.lines:
                return hunk.old_line if hunk.removed else None
            return line - hunk.lines.stop + hunk.old_line + len(hunk.removed)
        return line

    def block_start(self, file: str, old_line: int) -> int:
        """What `origin` gives for the lines that stand where this old one stood."""
        hunks = self.hunks(file)
        index = bisect_right(hunks, old_line, key=lambda hunk: hunk.old_line) - 1
        is_replaced = index >= 0 and old_line < hunks[index].old_line + len(hunks[index].removed)
        return hunks[index].old_line if is_replaced else old_line

    def drops(self, file: str, word: str) -> Iterator[Span]:
        """Where the file has lost a word."""
        return (self.mark(file, hunk) for hunk in self.hunks(file) if hunk.drops(word))

    def mark(self, file: str, hunk: Hunk) -> Span:
        line = min(hunk.line, len(self.lines(file))) or 1
        return Span(file, line, 1, line, 1)

    @cached_property
    def _gone(self) -> dict[str, set[str]]:
        gone = [path for path in sorted(self.before.loaded) if not self.now.is_file(path)]
        return {path: _distinct(self.old_lines(path)) for path in gone}

    def _renamed_from(self, file: str) -> str | None:
        lines, name = _distinct(self.lines(file)), file.rpartition("/")[2]
        ranked = (
            (2 * len(lines & old) / (len(lines) + len(old) or 1), path.rpartition("/")[2] == name, path)
            for path, old in self._gone.items()
        )
        likeness, _, path = max(ranked, default=(0, False, ""))
        return path if likeness >= _RENAME_LIKENESS else None


def hunks_between(old: list[str], new: list[str]) -> list[Hunk]:
    from rapidfuzz.distance import Indel, Levenshtein

    compare = Indel.editops if len(old) * len(new) < _MOST_PAIRS_OF_LINES else Levenshtein.editops
    hunks, old_done, done = [], 0, 0
    for same in compare(old, new).as_matching_blocks():
        if same.a > old_done or same.b > done:
            hunks.append(Hunk(done + 1, old_done + 1, old[old_done : same.a], new[done : same.b]))
        old_done, done = same.a + same.size, same.b + same.size
    return hunks


def _lines(files: Files, path: str) -> list[str]:
    try:
        return files.read_source(path).removesuffix("\n").split("\n")
    except Unreadable:
        return []


def _distinct(lines: list[str]) -> set[str]:
    return set(map(str.strip, lines)) - {""}
