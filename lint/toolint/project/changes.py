"""How the files that two runs read differ: renames, and lines that changed. It asks git for nothing but contents."""

from __future__ import annotations

from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from toolint.project.files import Files, Unreadable

_RENAME_LIKENESS = 0.5  # as in git


class Hunk(NamedTuple):
    """`added` stands where `removed` stood. After a pure deletion, `line` is the one that follows it."""

    line: int
    old_line: int
    removed: list[str]
    added: list[str]

    @property
    def lines(self) -> range:
        return range(self.line, self.line + len(self.added))


class Changes:
    """Files go by their present paths, and lines count from 1."""

    def __init__(self, before: Files, now: Files) -> None:
        self._before, self._now = before, now
        self._old_paths: dict[str, str | None] = {}
        self._hunks: dict[str, list[Hunk]] = {}

    def lines(self, file: str) -> list[str]:
        return _lines(self._now, file)

    def old_lines(self, old_path: str) -> list[str]:
        return _lines(self._before, old_path)

    def old_path(self, file: str) -> str | None:
        """None for a new file."""
        if file not in self._old_paths:
            self._old_paths[file] = file if self._before.kind(file) else self._renamed_from(file)
        return self._old_paths[file]

    def hunks(self, file: str) -> list[Hunk]:
        if file not in self._hunks:
            old_path = self.old_path(file)
            old, new = [] if old_path is None else self.old_lines(old_path), self.lines(file)
            steps = SequenceMatcher(None, old, new).get_opcodes() if old != new else []
            self._hunks[file] = [Hunk(c + 1, a + 1, old[a:b], new[c:d]) for tag, a, b, c, d in steps if tag != "equal"]
        return self._hunks[file]

    def is_changed(self, file: str, line: int) -> bool:
        return any(line in hunk.lines for hunk in self.hunks(file))

    def origin(self, file: str, line: int) -> range:
        """The old line that this one was, or those that it replaces."""
        shift = 0
        for hunk in self.hunks(file):
            if line in hunk.lines:
                return range(hunk.old_line, hunk.old_line + len(hunk.removed))
            if hunk.line <= line:
                shift += len(hunk.removed) - len(hunk.added)
        return range(line + shift, line + shift + 1)

    @cached_property
    def _gone(self) -> dict[str, set[str]]:
        gone = [path for path in sorted(self._before.contents) if not self._now.is_file(path)]
        return {path: _distinct(self.old_lines(path)) for path in gone}

    def _renamed_from(self, file: str) -> str | None:
        lines, name = _distinct(self.lines(file)), file.rpartition("/")[2]
        ranked = (
            (2 * len(lines & old) / (len(lines) + len(old) or 1), path.rpartition("/")[2] == name, path)
            for path, old in self._gone.items()
        )
        likeness, _, path = max(ranked, default=(0, False, ""))
        return path if likeness >= _RENAME_LIKENESS else None


def _lines(files: Files, path: str) -> list[str]:
    try:
        return files.read_source(path).removesuffix("\n").split("\n")
    except Unreadable:
        return []


def _distinct(lines: list[str]) -> set[str]:
    return set(map(str.strip, lines)) - {""}
