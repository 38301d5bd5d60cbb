"""Which of some tools a wrong name was meant to be."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from toolint.analysis.mentions.spelling import is_verb, stems_of, words_of
from toolint.model import Tool

_COMMON = 200  # a word in more names than this tells none of them apart


class Likeness(IntEnum):
    LOOSE = 1  # most words are shared
    CLOSE = 2  # the same but for a word or two that is added or dropped
    SAME = 3  # its Python name, another spelling of the same words, or a slip of the keys


class Suggestion(NamedTuple):
    name: str
    likeness: Likeness
    certain: bool  # the one right name, so that a fix may write it


class NameIndex:
    def __init__(self, tools: Iterable[Tool]) -> None:
        self._by_alias: dict[str, set[str]] = {}
        self._by_spelling: dict[str, set[str]] = {}
        self._by_stem: dict[str, set[str]] = {}
        self._stems: dict[str, frozenset[str]] = {}
        self._found: dict[str, Suggestion | None] = {}
        for tool in tools:
            self._stems[tool.name] = frozenset(stems_of(tool.name))
            for alias in (*tool.aliases, tool.name.rpartition("__")[2], tool.name.rpartition(".")[2]):
                self._by_alias.setdefault(alias, set()).add(tool.name)
            for spelling in _spellings(tool.name):
                self._by_spelling.setdefault(spelling, set()).add(tool.name)
            for stem in self._stems[tool.name]:
                self._by_stem.setdefault(stem, set()).add(tool.name)
        self._names = sorted(self._stems)

    def shares_subject(self, name: str) -> bool:
        """Whether a word of it, other than a verb, is in some tool's name."""
        pairs = zip(words_of(name), stems_of(name), strict=True)
        return any(stem in self._by_stem for word, stem in pairs if not is_verb(word))

    def is_family(self, name: str) -> bool:
        """Whether it is part of several tools' names, as in "the `create` tools"."""
        stems = frozenset(stems_of(name))
        fewest = min((self._by_stem.get(stem, set()) for stem in stems), key=len, default=set())
        return len(fewest) > _COMMON or sum(stems < self._stems[other] for other in fewest) > 1

    def suggest(self, name: str) -> Suggestion | None:
        if name not in self._found:
            self._found[name] = (self._same(name) or self._overlapping(name)) if self._names else None
        return self._found[name]

    def _same(self, name: str) -> Suggestion | None:
        names = (
            self._by_alias.get(name)
            or {other for spelling in _spellings(name) for other in self._by_spelling.get(spelling, ())}
            or ("__" in name and self._by_alias.get(name.rpartition("__")[2]))
            or self._mistyped(name)
        )
        return Suggestion(min(names), Likeness.SAME, len(names) == 1) if names else None

    def _mistyped(self, name: str) -> set[str]:
        stems = stems_of(name)
        if len(name) < 6 or (len(stems) > 1 and not any(stem in self._by_stem for stem in stems)):
            return set()
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        near = process.extract(name, self._names, scorer=OSA.distance, score_cutoff=1 if len(name) < 10 else 2)
        return {other for other, distance, _ in near if _is_slip(name, other, distance)}

    def _overlapping(self, name: str) -> Suggestion | None:
        stems = frozenset(stems_of(name))
        holders = [self._by_stem.get(stem, set()) for stem in stems]
        shared = Counter(other for names in holders if len(names) <= _COMMON for other in names)
        ranked = []
        for other in shared:
            theirs = self._stems[other]
            both, differing = len(stems & theirs), len(stems ^ theirs)
            nested = stems <= theirs or theirs <= stems
            extends = other.startswith((f"{name}_", f"{name}-")) and differing == 1
            if extends or (nested and both >= 2 and differing <= 2):
                ranked.append((-Likeness.CLOSE, differing, other))
            elif both >= differing or (2 * both >= differing and self._share_noun(name, theirs)):
                ranked.append((-Likeness.LOOSE, differing - both, other))
        if not ranked:
            return None
        rank, _, best = min(ranked)
        rivals = sum(each[0] == rank for each in ranked)
        return Suggestion(
            best, Likeness(-rank), certain=-rank == Likeness.CLOSE and rivals == 1 and stems < self._stems[best]
        )

    @staticmethod
    def _share_noun(name: str, theirs: frozenset[str]) -> bool:
        return any(
            stem in theirs for word, stem in zip(words_of(name), stems_of(name), strict=True) if not is_verb(word)
        )


def _spellings(name: str) -> tuple[str, str]:
    """Keys that are equal for `list_HotelRooms`, `listhotel_rooms` and `hotel_room_list`."""
    return "".join(words_of(name)), " ".join(sorted(stems_of(name)))


def _is_slip(name: str, other: str, distance: int) -> bool:
    """`get_fan` is no slip for `set_fan`, nor `get_cat` for `get_car`: a short word that differs is another word."""
    mine, theirs = set(words_of(name)) - set(words_of(other)), set(words_of(other)) - set(words_of(name))
    if len(mine) != 1 or len(theirs) != 1:
        return False
    wrong, right = mine.pop(), theirs.pop()
    if is_verb(wrong) and is_verb(right):
        return False
    return sorted(wrong) == sorted(right) or max(len(wrong), len(right)) >= (5 if distance == 1 else 8)
