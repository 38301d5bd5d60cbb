"""Reduces a tool's name and description to an action and its objects: "Removes a file" is to delete, and a file."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from toolint.identifiers import words_of
from toolint.project.shipped import shipped

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # kana and Han, read a character at a time
_SECTION = r"(?im)^\s*(?:(?:args|arguments|parameters|params|returns|raises|examples?)\s*:?\s*$|args:|:param |:return)"
_MOST_CHARACTERS = 2_000  # what a description is about shows long before this


class Word(NamedTuple):
    kind: str  # "verb", "noun", or the name of a list in `overlap.toml`
    meaning: str
    spelling: str
    is_plural: bool


class Phrase(NamedTuple):
    """A name, or a run of prose."""

    words: tuple[Word, ...]
    topic: tuple[str, ...]  # its content in order, less the tool's act
    plurals: frozenset[str]


class Gist(NamedTuple):
    act: str  # a verb class; "" if we know none of its verbs
    name: Phrase
    lead: Phrase  # the first sentence
    prose: Phrase  # all but the sections on arguments and results
    topic: frozenset[str]  # of the name and the prose

    def has(self, kind: str) -> bool:
        return any(word.kind == kind for word in (*self.name.words, *self.prose.words))

    def facets(self, *, in_name: bool = False) -> set[str]:
        words = self.name.words if in_name else (*self.name.words, *self.lead.words)
        stems = {_singular(word.spelling) for word in words}
        return {facet for facet, listed in _data()["facets"].items() if not stems.isdisjoint(listed.split())}

    def after(self, kind: str) -> frozenset[str]:
        """The first thing named after each "to", or each "from"."""
        found, is_due = set(), False
        for word in (*self.name.words, *self.lead.words):
            if word.kind == kind:
                is_due = True
            elif is_due and word.kind == "noun":
                found.add(word.meaning)
                is_due = False
        return frozenset(found)


def gist_of(name: str, description: str) -> Gist:
    prose = re.split(_SECTION, description[:_MOST_CHARACTERS], maxsplit=1)[0].strip()
    lead = re.split(r"[.!?]\s|[。！？]|\n\s*\n", prose, maxsplit=1)[0]
    named, opening = read(name), read(lead)
    if len(opening) > 1:  # the "s" of an opening word marks a verb, not a plural
        opening = (opening[0]._replace(is_plural=False), *opening[1:])
    act = _act(opening) or next(filter(None, (_act((word,)) for word in named)), "")
    phrases = [_phrase(words, act) for words in (named, opening, opening if lead == prose else read(prose))]
    return Gist(act, phrases[0], phrases[1], phrases[2], frozenset(phrases[0].topic + phrases[2].topic))


def read(text: str) -> tuple[Word, ...]:
    """Its words, with the longest listed phrase taken at each point."""
    entries, longest = _lexicon(only_ascii=text.isascii())  # most runs need no more, and the rest is slow to split
    spelt = list(_split(text))
    stems = [_singular(each) for each in spelt]
    words, at = [], 0
    while at < len(spelt):
        size = min(longest.get(stems[at], 1), len(spelt) - at)
        while size > 1 and tuple(stems[at : at + size]) not in entries:
            size -= 1
        end = at + size
        kind, meaning = entries.get(tuple(stems[at:end]), ("noun", stems[at]))
        words.append(Word(kind, meaning, " ".join(spelt[at:end]), stems[end - 1] != spelt[end - 1]))
        at = end
    return tuple(words)


def _act(words: tuple[Word, ...]) -> str:
    """English opens with its verb, so a later one is most likely a noun; other scripts put it anywhere."""
    for word in words:
        if word.kind == "verb":
            return word.meaning
        if word.kind == "many" and word.spelling not in ("all", "every") and word.spelling.isascii():
            return "get"
        if word.kind == "noun" and word.spelling.isascii() and all(each.spelling.isascii() for each in words):
            break
    return ""


def _phrase(words: tuple[Word, ...], act: str) -> Phrase:
    content = [word for word in words if word.kind in ("noun", "verb", "contrast") and word.meaning != act]
    topic = tuple(dict.fromkeys(word.meaning for word in content))
    return Phrase(words, topic, frozenset(word.meaning for word in content if word.is_plural))


def _split(text: str) -> Iterator[str]:
    # Operators count: "a + b" is not "a - b", nor "C++" "C#".
    word = r"[^\W_]+" if text.isascii() else rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+"  # wide ranges are slow to compile
    pattern = rf"{word}|[+#<>=%^]|(?<= )[-*/](?= \w)"
    for run in re.findall(pattern, unicodedata.normalize("NFKC", text)):
        yield from (words_of(run) if run.isascii() and not run.islower() else ()) or (run.casefold(),)


def _singular(word: str) -> str:
    if len(word) < 4 or not word.endswith("s") or word.endswith(("ss", "us", "is", "news")):
        return word
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("ches", "shes", "sses", "xes")) else word[:-1]


@cache
def _lexicon(*, only_ascii: bool) -> tuple[dict[tuple[str, ...], tuple[str, str]], dict[str, int]]:
    """The kind and meaning of each phrase, and the longest phrase that each word opens."""
    lists = [(kind, "", listed) for kind, listed in _data().items() if isinstance(listed, str)]
    classes = [(kind, *each) for kind in ("verb", "noun") for each in _data()[f"{kind}s"].items()]
    entries: dict[tuple[str, ...], tuple[str, str]] = {}
    longest: dict[str, int] = {}
    for kind, meaning, listed in (*lists, *classes):
        for entry in (each for each in listed.split() if each.isascii() or not only_ascii):
            key = tuple(map(_singular, _split(entry)))
            entries[key] = kind, meaning or entry
            longest[key[0]] = max(len(key), longest.get(key[0], 1))
    return entries, longest


def _data() -> dict[str, Any]:
    return shipped(__file__, "overlap.toml")
