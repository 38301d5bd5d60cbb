"""Finds the names in a role's texts that a change may have taken from it, without looking at the earlier commit.

Reading that commit costs as much as the check itself, so it is read only for a scope that has such a name.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import combinations

from toolint.analysis.mentions.mention import texts_of
from toolint.analysis.mentions.scan import Candidate, possible_names, scan
from toolint.analysis.mentions.spelling import Shape, shape_of
from toolint.analysis.mentions.vocabulary import Vocabulary
from toolint.identifiers import words_of
from toolint.model import Role, Scope, Text, Tool, rough_span
from toolint.project.dropped_words import Dropped, key_of
from toolint.project.files import Files, stem
from toolint.project.scripts import is_source

_TOP_LEVEL = (
    r"(?m)^(?:export )?(?:(?:async )?(?:def|function) |(?:class|const) )?"
    r"(?P<name>\w+)(?: extends| *[(:={<]).*(?:\n(?![\w@]).*)*"
)
_MOST_WORDS = 12  # of a name whose parts are looked up


def renderings_of(role: Role) -> list[Text]:
    return [rendering for text, _ in texts_of(role) if text for rendering in text.renderings()]


def candidates_of(role: Role) -> Iterator[Candidate]:
    return (each for rendering in renderings_of(role) for each in scan(rendering.flat).candidates)


class Suspects:
    def __init__(self, scope: Scope, dropped: Dropped, files: Files) -> None:
        self._vocabulary = Vocabulary(scope, frozenset())
        self._files = files
        self._dropped = dropped
        self._words, self._definitions = _by_key(dropped.words), _by_key(dropped.definitions)
        self._spellings: dict[str, list[str]] = {}
        self.keys: set[str] = set()  # of all the words whose dropping would have mattered

    def of(self, role: Role) -> dict[str, list[str]]:
        """Each name that the role lacks, with the dropped words that may have given it that tool."""
        if role.offers or self._dropped.words:
            names = {each.name for each in candidates_of(role)}
        else:  # only `keys` is wanted, of which more do no harm, and the rules seldom scan such a role's texts
            names = {name for rendering in renderings_of(role) for name in possible_names(rendering.flat)}
        lacked = names - {offer.tool.name for offer in role.offers}
        for name in lacked - self._spellings.keys():
            tool = self._vocabulary.tools.get(name)
            self._spellings[name] = list(self._leading_to(tool) if tool else self._spelling(name))
        return {name: self._spellings[name] for name in sorted(lacked) if self._spellings[name]}

    def _spelling(self, name: str) -> Iterator[str]:
        """The whole name in any case, or the part that a present tool does not share, such as a prefix."""
        is_common = shape_of(name) is Shape.WORD or name in self._vocabulary.arguments
        words = words_of(name)
        yield from (self._definitions if is_common else self._words).get(self._key(words), ())
        for start, end in combinations(range(len(words) + 1), 2) if len(words) <= _MOST_WORDS and not is_common else ():
            if parts := self._definitions.get(self._key(words[start:end])):
                others = map(words_of, self._vocabulary.tools)
                if any(_has_ends(other, words[:start], words[end:]) for other in others):
                    yield from parts

    def _leading_to(self, tool: Tool) -> Iterator[str]:
        """A list may hold a tool by any of its names, or through its module, or through a list in that module."""
        file = rough_span(tool.place).file
        names = (tool.name, *tool.aliases)
        for name in names:
            yield from self._words.get(self._key(words_of(name)), ())
        if tool.is_own and is_source(file) and self._files.is_readable(file):
            source = self._files.read_bytes(file).decode(errors="replace")
            statements = re.finditer(_TOP_LEVEL, source)
            holders = (each["name"] for each in statements if any(name in each[0] for name in names))
            for holder in (stem(file), *holders):
                is_dropped = holder in self._words.get(self._key(words_of(holder)), ())
                if is_dropped and any(other != file for other in self._dropped.words[holder]):
                    yield holder

    def _key(self, words: tuple[str, ...]) -> str:
        self.keys.add(key := key_of(words))
        return key


def _has_ends(name: tuple[str, ...], first: tuple[str, ...], last: tuple[str, ...]) -> bool:
    return name[: len(first)] == first and name[len(name) - len(last) :] == last


def _by_key(spellings: Iterable[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for spelling in spellings:
        found.setdefault(key_of(words_of(spelling)), []).append(spelling)
    return found
