"""Finds where the source spells a text that a program sent.

The text is matched word by word, so it may be put together from many strings and files, and hold run-time values.
What is found nowhere keeps its place in the recording.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby, takewhile

from toolint.model import Origin, Text
from toolint.project.phrases import PHRASE_WORDS, is_identifier, words_with_offsets
from toolint.readers.recorded.source_words import COPY, NEAR, Run, SourceWords
from toolint.syntax.documents import text_of

_IDENTIFIER_WORDS = PHRASE_WORDS - 1  # what one is worth as evidence
_SURE_WORDS = 2 * PHRASE_WORDS
_BESIDE = 30  # words


class _Sent:
    """A text, and the runs of its words that are placed so far."""

    def __init__(self, value: str) -> None:
        self.value = value
        found = list(words_with_offsets(value))
        self.words = [word for word, _, _ in found]
        self.offsets = [(start, end) for _, start, end in found]
        self.runs: list[Run] = []
        self.positions: list[int | None] = [None] * len(found)
        self._worth = [0, *accumulate(_IDENTIFIER_WORDS if is_identifier(word) else 1 for word in self.words)]

    def worth(self, run: Run) -> int:
        return self._worth[run.end] - self._worth[run.start]

    @property
    def total(self) -> int:
        return self._worth[-1]

    def free_parts(self, run: Run) -> Iterator[Run]:
        for is_free, group in groupby(range(run.start, run.end), lambda index: self.positions[index] is None):
            if is_free:
                indexes = list(group)
                yield run.cut(indexes[0], indexes[-1] + 1)

    def take(self, run: Run) -> None:
        self.runs.append(run)
        self.positions[run.start : run.end] = range(run.at, run.last + 1)


class Placer:
    """Each method gives the text with its places, and the position at which it ends; None if it is not found."""

    def __init__(self, source: SourceWords) -> None:
        self._source = source
        self._in_prose: set[int] = set()
        self.evidence: set[tuple[object, ...]] = set()  # what was found, and not where: it outlives a move
        self.files = Counter[str]()  # how many words each spells

    def prose(self, value: str, near: Sequence[int] = ()) -> tuple[Text, int | None]:
        """Of equal spellings, the one that is nearest to `near` is taken."""
        sent = _Sent(value)
        if sent.total < PHRASE_WORDS:
            return self.name(value, near, is_evidence=True, anywhere=True)
        runs = sorted(self._source.runs(sent.words), key=sent.worth, reverse=True)
        phrases = sorted(
            takewhile(lambda run: sent.worth(run) >= PHRASE_WORDS, runs),
            key=lambda run: (-sent.worth(run), self._source.is_in_comment(run), _distance(run.at, near), run.at),
        )
        self._place_phrases(sent, phrases)
        for run in sent.runs:
            self._note(sent, run, *self._source.neighbours(run))
        if sent.runs:
            self._place_the_rest(sent, runs)
        self._in_prose.update(at for at in sent.positions if at is not None)
        return self._result(sent)

    def name(
        self, value: str, near: Sequence[int], *, is_evidence: bool = False, anywhere: bool = False
    ) -> tuple[Text, int | None]:
        """A few words: in quotes, or else as the code spells a name. `anywhere` lets quoted ones be far off."""
        sent = _Sent(value)
        in_any_case = self._source.positions_in_any_case(value, near)
        found = (
            _nearest(self._quoted(sent.words, near), near)
            or _nearest((Run(0, 1, at) for at in in_any_case if at not in self._in_prose), near)
            or _nearest(self._whole(sent.words, near), near)
            or (self._likeliest(self._far_off(sent), near) if anywhere else None)
        )
        if found:
            sent.take(found)
            if is_evidence:
                self._note(sent, found)
        return self._result(sent)

    def quoted_at(self, value: str) -> list[int]:
        return [run.at for run in self._quoted(_Sent(value).words)]

    def _whole(self, words: Sequence[str], near: Sequence[int] | None = None) -> list[Run]:
        return [Run(0, len(words), at) for at in self._source.positions(words, near)]

    def _quoted(self, words: Sequence[str], near: Sequence[int] | None = None) -> list[Run]:
        found = filter(self._source.is_quoted, self._whole(words, near))
        return [run for run in found if run.at not in self._in_prose and not self._source.is_in_comment(run)]

    def _far_off(self, sent: _Sent) -> list[Run]:
        """Any file may quote one plain word, so that counts only in a file that is known to spell other texts."""
        is_telling = sent.total > 1
        return [
            run for run in self._quoted(sent.words) if is_telling or self._source.file_at(run.at).path in self.files
        ]

    def _place_phrases(self, sent: _Sent, runs: Sequence[Run]) -> None:
        """File by file, starting with the one that spells most."""
        by_file: dict[str, list[Run]] = defaultdict(list)
        for run in runs:
            by_file[self._source.file_at(run.at).path].append(run)

        def share(path: str) -> float:
            covered = {index for run in by_file[path] for index in range(run.start, run.end)}
            return self._source.file_at(by_file[path][0].at).weight * len(covered)

        for path in sorted(by_file, key=share, reverse=True):
            if any(self._is_no_chance(sent, part) for run in by_file[path] for part in sent.free_parts(run)):
                for part in (part for run in by_file[path] for part in list(sent.free_parts(run))):
                    if sent.worth(part) >= PHRASE_WORDS:
                        sent.take(part)

    def _is_no_chance(self, sent: _Sent, run: Run) -> bool:
        """A short phrase, such as "the path to the file", may be anywhere. It counts if it is a string of its own."""
        size, worth, source = run.end - run.start, sent.worth(run), self._source
        if worth < PHRASE_WORDS:
            return False
        before, after = source.neighbours(run)
        if source.file_at(run.at).weight <= COPY:
            return size >= 2 * _SURE_WORDS or (worth == sent.total and not (before or after))
        if worth == sent.total or (worth >= _SURE_WORDS and size >= PHRASE_WORDS):
            return True
        return not (source.is_in_comment(run) or ((before or after) if sent.runs else (before and after)))

    def _place_the_rest(self, sent: _Sent, runs: Sequence[Run]) -> None:
        """Short runs beside the placed ones, and then the names that the code puts in from constants."""
        edges = sorted(at for run in sent.runs for at in (run.at, run.last))
        used = set(sent.positions)
        for run in (run for run in runs if _distance(run.at, edges) <= _BESIDE):
            for part in list(sent.free_parts(run)):
                if part.end - part.start > 1 and part.at not in used:
                    sent.take(part)
        for index, word in enumerate(sent.words):
            if sent.positions[index] is None and is_identifier(word):
                unused = [run for run in self._whole([word]) if run.at not in used]
                beside = (run for run in unused if _distance(run.at, edges) <= _BESIDE)
                in_code = self._quoted([word]) or [run for run in unused if not self._source.is_in_comment(run)]
                if found := _nearest(beside, edges) or self._likeliest(in_code, edges):
                    sent.take(Run(index, index + 1, found.at))
                    self._note(sent, sent.runs[-1])

    def _likeliest(self, runs: Sequence[Run], near: Sequence[int]) -> Run | None:
        """Of several spellings of one name, the one that a constant or a field is set to."""

        used = {self._source.file_at(at).path for at in near}

        def rank(run: Run) -> tuple[float, bool, bool, int]:
            file = self._source.file_at(run.at)
            is_a_value = re.search(r"(?:[^=!]=|:)\s*.\Z", self._source.around(run)[0][-20:]) is not None
            return -file.weight, not is_a_value, file.path not in used, _distance(run.at, near)

        return min(runs, key=rank, default=None)

    def _note(self, sent: _Sent, run: Run, *neighbours: str) -> None:
        words = " ".join(sent.words[run.start : run.end])
        in_comments = sum(self._source.is_in_comment(run.cut(index, index + 1)) for index in range(run.start, run.end))
        self.evidence.add((words, in_comments, *neighbours))
        self.files[self._source.file_at(run.at).path] += run.end - run.start

    def _result(self, sent: _Sent) -> tuple[Text, int | None]:
        recorded, parts, done = text_of(sent.value), list[Text](), 0
        for run in sorted(sent.runs):
            file = self._source.file_at(run.at)
            for start, end, first, last in self._stretches(sent, run):
                # The punctuation around the words is part of it, as far as the source has that too.
                before = _shared_marks(sent.value[done:start][::-1], file.source[max(first - NEAR, 0) : first][::-1])
                after = _shared_marks(sent.value[end : end + NEAR], file.source[last : last + NEAR])
                origin = Origin(
                    file.lines.span(first - before, last + after), "plain", sent.value[start - before : end + after]
                )
                parts += (recorded.slice(done, start - before), Text.written(origin))
                done = end + after
        longest = max(sent.runs, key=sent.worth, default=None)
        return Text.concat([*parts, recorded.slice(done)]), longest.last if longest else None

    def _stretches(self, sent: _Sent, run: Run) -> list[tuple[int, int, int, int]]:
        """The parts of a run that the source spells letter for letter: their offsets in the text, and in the source."""
        source, found = self._source.file_at(run.at).source, list[tuple[int, int, int, int]]()
        if (
            run.end - run.start == 1
            and len(sent.runs) == 1
            and sent.positions[-1] is None
            and sent.total < PHRASE_WORDS
        ):
            return [(0, len(sent.value), *self._source.offsets[run.at])]  # `web-search`, as `WebSearch`
        is_literal = False
        for index in range(run.start, run.end):
            (start, end), (first, last) = sent.offsets[index], self._source.offsets[run.at + index - run.start]
            if is_literal and sent.value[found[-1][1] : end] == source[found[-1][3] : last]:
                found[-1] = (found[-1][0], end, found[-1][2], last)
            else:
                found.append((start, end, first, last))
                is_literal = sent.value[start:end] == source[first:last]
        return found


def _shared_marks(one: str, other: str) -> int:
    """How many characters both start with, up to a word or an escape."""
    pairs = takewhile(
        lambda pair: pair[0] == pair[1] and not re.match(r"[\w\\]", pair[0]), zip(one, other, strict=False)
    )
    return sum(1 for _ in pairs)


def _distance(at: int, near: Sequence[int]) -> int:
    """`near` is sorted."""
    after = bisect_left(near, at)
    return min((abs(at - each) for each in near[max(after - 1, 0) : after + 1]), default=2**40)


def _nearest(runs: Iterable[Run], near: Sequence[int]) -> Run | None:
    return min(runs, key=lambda run: _distance(run.at, near), default=None)
