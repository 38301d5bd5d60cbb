"""The words of some source files in one row. A *position* is the number of a word in that row."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from toolint.project.files import lies_in, suffix
from toolint.project.phrases import is_identifier, phrases, squashed, unescaped, words_with_offsets
from toolint.syntax.positions import Lines

NEAR = 120  # words; this many blanks lie between two files, so that no word is near one of another file
COPY = 0.5  # the weight of docs and generated files
COMMENT = r"[ \t]*(?://|/?\*|#(?!\[)|--|;)"  # how a line of comment starts, in most languages

_SEED_WORDS = 3
_MAX_SEEDS = 200  # a phrase that is commoner tells nothing, and would take long to follow up
_ELSEWHERE = 0.7
_HEADER = 500  # characters
_LOOKED_AT = 200  # characters beside a run
# What lies between two words of one string: anything but a quote, or else two strings that are joined.
_STRING_GOES_ON = r"""(?:[^\w"'`]|["'`]\s*[+.\\]?\s*["'`])*+(\w*)"""


class SourceFile(NamedTuple):
    path: str
    source: str
    lines: Lines
    weight: float  # 1, or less for a kind of file that often holds a copy of a text


class Run(NamedTuple):
    """Words `start` to `end` of a text stand in the same order in the source, from the position `at`."""

    start: int
    end: int
    at: int

    def cut(self, start: int, end: int) -> Run:
        return Run(start, end, self.at + start - self.start)

    @property
    def last(self) -> int:
        return self.at + self.end - self.start - 1


class SourceWords:
    def __init__(self, sources: Mapping[str, str], home: str = "") -> None:
        """A file outside the folder `home` weighs less, since it may be another project's copy."""
        self.offsets: list[tuple[int, int]] = []
        self._words: list[str] = []
        self._files = [
            SourceFile(
                path, source, Lines(path, source), _weight(path, source) * (1 if lies_in(path, home) else _ELSEWHERE)
            )
            for path, source in sources.items()
        ]
        self._starts: list[int] = []
        for file in self._files:
            self._starts.append(len(self._words))
            for word, start, end in (*words_with_offsets(file.source), *[("", 0, 0)] * (NEAR + 1)):
                self._words.append(word)
                self.offsets.append((start, end))
        self._by_word: dict[str, list[int]] = defaultdict(list)
        for at, word in enumerate(self._words):
            self._by_word[squashed(word)].append(at)

    def file_at(self, at: int) -> SourceFile:
        return self._files[bisect_right(self._starts, at) - 1]

    def runs(self, words: Sequence[str]) -> Iterator[Run]:
        """Each longest run that has a few words, or an identifier."""
        ends: dict[int, int] = {}  # by how far the source is ahead of the text: where the latest run ended
        seeds = [*phrases(words, _SEED_WORDS), *[()] * _SEED_WORDS]
        known: dict[tuple[str, ...], list[int]] = {}
        for index, word in enumerate(words):
            seed = (word,) if is_identifier(word) else seeds[index]
            if seed not in known:
                found = self.positions(seed)
                known[seed] = found if len(found) <= _MAX_SEEDS else []
            for ahead in (at - index for at in known[seed]):
                if ends.get(ahead, 0) <= index:
                    start = end = index
                    while start and self._words[ahead + start - 1] == words[start - 1]:
                        start -= 1
                    while end < len(words) and self._words[ahead + end] == words[end]:
                        end += 1
                    ends[ahead] = end
                    yield Run(start, end, ahead + start)

    def positions(self, words: Sequence[str], near: Sequence[int] | None = None) -> list[int]:
        """Where these words stand in a row: anywhere, or else near one of some positions."""
        if not words:
            return []
        each_found, wanted = [self._by_word.get(squashed(word), []) for word in words], list(words)
        rarest = min(range(len(words)), key=lambda index: len(each_found[index]))
        starts = (at - rarest for at in _within_reach(each_found[rarest], near))
        return [at for at in starts if self._words[at : at + len(words)] == wanted]

    def positions_in_any_case(self, name: str, near: Sequence[int]) -> list[int]:
        return _within_reach(self._by_word.get(squashed(name), []), near) if squashed(name) else []

    def around(self, run: Run) -> tuple[str, str]:
        """Some of the source before and after it."""
        source, start, end = self.file_at(run.at).source, self.offsets[run.at][0], self.offsets[run.last][1]
        return source[max(start - _LOOKED_AT, 0) : start], source[end : end + _LOOKED_AT]

    def neighbours(self, run: Run) -> tuple[str, str]:
        """The words before and after it in the same string. Empty where the string ends with the run."""
        before, after = map(unescaped, self.around(run))
        first, last = (re.match(_STRING_GOES_ON, each) for each in (before[::-1], after))
        return first[1][::-1] if first else "", last[1] if last else ""

    def is_quoted(self, run: Run) -> bool:
        """Whether it is a whole string."""
        before, after = self.around(run)
        return before.endswith(("'", '"')) and re.match(rf"[.!?:]?{before[-1]}", after) is not None

    def is_in_comment(self, run: Run) -> bool:
        """Whether its first word is."""
        file, start = self.file_at(run.at), self.offsets[run.at][0]
        return re.compile(COMMENT).match(file.source, start - file.lines.span(start, start).column + 1) is not None


def _weight(path: str, source: str) -> float:
    """A copy has a text in one piece. The code that sends it must win, though it has the text in parts."""
    is_generated = re.search(r"(?i)auto-?generated|@generated|generated .*do not edit", source[:_HEADER])
    if is_generated or re.search(r"(?i)(?:\A|/)(?:docs?/|(?:readme|changelog|contributing)[^/]*\Z)", path):
        return COPY
    return 0.8 if suffix(path) in (".json", ".md") else 1


def _within_reach(positions: list[int], near: Sequence[int] | None) -> list[int]:
    if near is None:
        return positions
    windows = (positions[bisect_left(positions, at - NEAR) : bisect_right(positions, at + NEAR)] for at in near)
    return sorted({at for window in windows for at in window})
