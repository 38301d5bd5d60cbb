"""Finds the real tool that a wrong name resembles, and the tool to suggest in its place.

These can differ. `unpublish_post` resembles `publish_post`, which shows that it is meant as a tool, yet `publish_post`
must not be suggested for it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from toolint.analysis.mentions.meaning import core_words, may_mean, mean_the_same, split_server
from toolint.analysis.mentions.spelling import is_verb, stem_of, stems_of
from toolint.identifiers import words_of
from toolint.model import Tool

_COMMON = 200  # a word in more names than this tells none of them apart
_MAX_COMPARED = 12  # of the most similar names, for a suggestion


class Likeness(IntEnum):
    LOOSE = 1  # most words are shared
    CLOSE = 2  # the same but for a word or two that is added or dropped
    SAME = 3  # its Python name, another spelling or order of the same words, or a letter or two away


class Match(NamedTuple):
    name: str
    likeness: Likeness


class Suggestion(NamedTuple):
    name: str
    likeness: Likeness
    certain: bool  # both names must mean the same and no other tool fits, so a fix may write it
    is_plain: bool = True  # a respelling or a shortening of this tool's name, and of no other's


class NameIndex:
    def __init__(self, tools: Iterable[Tool]) -> None:
        self._by_python_name: dict[str, set[str]] = {}
        self._by_alias: dict[str, set[str]] = {}
        self._by_spelling: dict[str, set[str]] = {}
        self._by_core: dict[str, set[str]] = {}
        self._by_stem: dict[str, set[str]] = {}
        self._stems: dict[str, frozenset[str]] = {}
        self._matches: dict[str, list[Match]] = {}
        self._suggestions: dict[str, Suggestion | None] = {}
        for tool in tools:
            self._stems[tool.name] = frozenset(stems_of(tool.name))
            for table, keys in (
                (self._by_python_name, _python_names(tool)),
                (self._by_alias, (*_python_names(tool), tool.name.rpartition("__")[2], tool.name.rpartition(".")[2])),
                (self._by_spelling, _spellings(tool.name)),
                (self._by_core, _cores(tool.name)),
                (self._by_stem, self._stems[tool.name]),
            ):
                for key in keys:
                    table.setdefault(key, set()).add(tool.name)
        self._names = sorted(self._stems)
        self._servers = {split_server(name)[0] for name in self._names} - {""}

    def shares_subject(self, name: str) -> bool:
        """Whether a word of it, other than a verb, is in some tool's name."""
        return any(stem in self._by_stem for stem in _nouns(name))

    def is_family(self, name: str) -> bool:
        """Whether it is part of several tools' names, as in "the `create` tools"."""
        stems = frozenset(stems_of(name))
        fewest = min((self._by_stem.get(stem, set()) for stem in stems), key=len, default=set())
        return len(fewest) > _COMMON or sum(stems < self._stems[other] for other in fewest) > 1

    def closest(self, name: str) -> Match | None:
        """The tool whose name looks most like it, whatever that tool does."""
        return next(iter(self._similar(name)), None)

    def suggest(self, name: str) -> Suggestion | None:
        """The tool that may have been meant."""
        if name not in self._suggestions:
            self._suggestions[name] = self._equivalent(name) or self._possible(name)
        return self._suggestions[name]

    def _equivalent(self, name: str) -> Suggestion | None:
        renamed = self._by_python_name.get(name, set())
        alike = {match.name for match in self._similar(name) if match.likeness is Likeness.SAME}
        others = alike.union(*(self._by_core.get(core, ()) for core in _cores(name)))
        names = renamed | {other for other in others if self._means_the_same(name, other)}
        if not names:
            return None
        best = min(renamed or names & alike or names)
        return Suggestion(best, Likeness.SAME, certain=len(names) == 1, is_plain=len(renamed or names) == 1)

    def _means_the_same(self, name: str, other: str) -> bool:
        """A name that puts a tool on one of the role's own servers means no tool elsewhere."""
        server = split_server(name)[0]
        return (server not in self._servers or server == split_server(other)[0]) and mean_the_same(name, other)

    def _possible(self, name: str) -> Suggestion | None:
        similar = self._similar(name)
        best = next((match for match in similar if may_mean(name, match.name)), None)
        if best is None:
            return None
        is_alone = all(match == best or match.likeness < best.likeness for match in similar)
        is_shortened = best.likeness is Likeness.CLOSE and frozenset(stems_of(name)) < self._stems[best.name]
        return Suggestion(*best, certain=False, is_plain=is_alone and (best.likeness is Likeness.SAME or is_shortened))

    def _similar(self, name: str) -> list[Match]:
        """The most similar first."""
        if not self._names:
            return []
        if name not in self._matches:
            same = self._respelt(name) or self._mistyped(name)
            matches = [Match(other, Likeness.SAME) for other in sorted(same)]
            matches += (match for match in self._overlapping(name) if match.name not in same)
            self._matches[name] = matches[:_MAX_COMPARED]
        return self._matches[name]

    def _respelt(self, name: str) -> set[str]:
        return (
            self._by_alias.get(name)
            or {other for spelling in _spellings(name) for other in self._by_spelling.get(spelling, ())}
            or self._by_alias.get(name.rpartition("__")[2], set())
        )

    def _mistyped(self, name: str) -> set[str]:
        stems = stems_of(name)
        if len(name) < 6 or (len(stems) > 1 and not any(stem in self._by_stem for stem in stems)):
            return set()
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        near = process.extract(name, self._names, scorer=OSA.distance, score_cutoff=1 if len(name) < 10 else 2)
        return {other for other, distance, _ in near if _differs_by_letters(name, other, distance)}

    def _overlapping(self, name: str) -> list[Match]:
        stems, nouns = frozenset(stems_of(name)), _nouns(name)
        holders = [self._by_stem.get(stem, set()) for stem in stems]
        shared = Counter(other for names in holders if len(names) <= _COMMON for other in names)
        ranked = []
        for other in shared:
            theirs = self._stems[other]
            both, differing = len(stems & theirs), len(stems ^ theirs)
            nested = stems <= theirs or theirs <= stems
            extends = differing == 1 and other.startswith((f"{name}_", f"{name}-"))
            if extends or (nested and both >= 2 and differing <= 2):
                ranked.append((-Likeness.CLOSE, differing, other))
            elif both >= differing or (2 * both >= differing and not nouns.isdisjoint(theirs)):
                ranked.append((-Likeness.LOOSE, differing - both, other))
        return [Match(other, Likeness(-rank)) for rank, _, other in sorted(ranked)[:_MAX_COMPARED]]


def _python_names(tool: Tool) -> Iterator[str]:
    """A tool that was renamed often keeps its class: `task_done` was the name of `TaskDoneTool`."""
    for alias in tool.aliases:
        yield alias
        if alias[0].isupper() and len(words := core_words(alias)) > 1:
            yield "_".join(words)


def _nouns(name: str) -> set[str]:
    return {stem_of(word) for word in words_of(name) if not is_verb(word)}


def _spellings(name: str) -> tuple[str, str]:
    """Keys that are equal for `list_HotelRooms`, `listhotel_rooms` and `hotel_room_list`."""
    return "".join(words_of(name)), " ".join(sorted(stems_of(name)))


def _cores(name: str) -> tuple[str, str]:
    """Keys of which one is equal for `mcp__shop__find_orders`, `FindOrderTool` and `findorder`."""
    words = core_words(name)
    return stem_of("".join(words)), " ".join(map(stem_of, words))


def _differs_by_letters(name: str, other: str, distance: int) -> bool:
    """Not so `get_fan` and `set_fan`, or `get_cat` and `get_car`: a short word that differs is another word."""
    mine, theirs = set(words_of(name)) - set(words_of(other)), set(words_of(other)) - set(words_of(name))
    if len(mine) != 1 or len(theirs) != 1:
        return False
    wrong, right = mine.pop(), theirs.pop()
    if is_verb(wrong) and is_verb(right):
        return False
    return sorted(wrong) == sorted(right) or max(len(wrong), len(right)) >= (5 if distance == 1 else 8)
