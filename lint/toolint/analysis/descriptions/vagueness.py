"""Decides whether a description says what its tool is for. "Get data." does not.

A word that is not in `vagueness.toml` counts as meaningful, so a doubtful description is not reported.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from enum import Enum, StrEnum, auto
from functools import cache, lru_cache
from typing import Any, NamedTuple

from toolint.identifiers import snake_case
from toolint.project.shipped import shipped

_UNSPACED = "\u3041-\u30fa\u30fc\u3005\u4e00-\u9fff"
_LONGEST_JUDGED = 1000  # characters; no longer text is made of listed words alone
_LONGEST_PHRASE = 7  # words, or characters of an unspaced script
_MUCH_FLUFF = 3
_NAME = "\ufffc"  # stands for the tool's name in a template


class Vagueness(Enum):
    MISSING = auto()
    PLACEHOLDER = auto()  # "TODO"
    TEMPLATE = auto()  # "Execute open_valve command"
    POINTER = auto()  # "See the manual."
    GENERIC = auto()  # "Get data."
    FLUFF = auto()  # "A powerful, flexible solution."


class _Kind(StrEnum):
    """The lists of `vagueness.toml`. A word in several has the last kind."""

    GLUE = "glue"
    FLUFF = "fluff"
    FILLER = "filler"
    MACHINERY = "machinery"
    BROAD = "broad"
    IDLE = "idle"
    VERB = "verbs"
    SUBJECT = "subjects"


class _Word(NamedTuple):
    text: str
    kind: _Kind | None  # None is content


def is_vague(name: str, description: str) -> bool:
    """Whether the description fails to say what the tool is for. A missing one does."""
    return vagueness(name, description) is not None


@lru_cache(maxsize=4096)
def vagueness(name: str, description: str) -> Vagueness | None:
    """Why the description does not say what the tool is for; None if it may."""
    text = " ".join(_folded(description).split())
    if not text:
        return Vagueness.MISSING
    if len(text) > _LONGEST_JUDGED:
        return None
    bare = text.strip(" .…。!?-*#<>[]{}()\"'`")
    if not bare:
        return Vagueness.PLACEHOLDER
    for language in _languages(text):
        if _pattern(language, "placeholders").fullmatch(bare):
            return Vagueness.PLACEHOLDER
        if _is_template(name, bare, language):
            return Vagueness.TEMPLATE
        rest, pointers = _pattern(language, "pointers").subn(" ", text)
        words = list(_words(rest, language))
        if (words or pointers) and not _has_subject(name, words):
            return Vagueness.POINTER if pointers else Vagueness.FLUFF if _is_fluffy(words) else Vagueness.GENERIC
    return None


def _is_template(name: str, text: str, language: str) -> bool:
    """Only a name spelt as an identifier counts: "Run the tests" is a fine description of `tests`."""
    if not re.search(r"\w_\w|[a-z][A-Z][a-z]+[A-Z]|^[a-z]{2,}[A-Z][a-z]", name) or _folded(name) not in text:
        return False
    marked = re.sub("[`'\"]", "", text.replace(_folded(name), _NAME))
    return _pattern(language, "templates").fullmatch(marked) is not None


def _has_subject(name: str, words: list[_Word]) -> bool:
    """Whether some word says what the tool acts on, or names an action that is particular to it."""
    content = [word.text for word in words if word.kind is None]
    fluffy = _is_fluffy(words)
    if content and not (fluffy and len(content) == 1 and content[0].endswith(_fluff_endings())):
        return True
    named = list(_words(_folded(snake_case(name)), "en"))
    stems = {stem for word in named for stem in _stems(word.text)}
    # "Todos" is a filler in Spanish, but not in the English of `get_todos`.
    if any(word.text in stems and (word.kind is None or word.text not in _lexicon("en")) for word in words):
        return True
    kinds = {word.kind for word in words}
    is_named = any(word.kind is _Kind.BROAD and stems & _stems(word.text) for word in words)
    acts = _Kind.VERB in kinds or (is_named and _Kind.IDLE not in kinds)
    if _Kind.BROAD in kinds and acts and not fluffy and any(word.kind in (None, _Kind.BROAD) for word in named):
        return True
    return _has_named_object(named, stems, words)


def _has_named_object(named: list[_Word], stems: set[str], words: list[_Word]) -> bool:
    """Whether a listed word is the object of a real verb, and the name agrees: "List all runs" for `list_runs`."""
    verb = next((index for index, word in enumerate(words) if word.kind is _Kind.VERB), None)
    if verb is None or len(named) < 2:
        return False
    objects = (word for word in words[verb + 1 :] if word.kind not in (_Kind.GLUE, _Kind.FILLER))
    if any(stems & _stems(word.text) for word in objects):
        return True
    # An English name can't be compared with the words of another language, so its shape must do.
    is_foreign = any(word.kind is _Kind.MACHINERY and word.text not in _lexicon("en") for word in words)
    return is_foreign and {_Kind.VERB, _Kind.MACHINERY} <= {word.kind for word in named}


def _is_fluffy(words: list[_Word]) -> bool:
    return sum(word.kind is _Kind.FLUFF for word in words) >= _MUCH_FLUFF


def _words(text: str, language: str) -> Iterator[_Word]:
    """Cuts at the longest listed phrase. Numbers are left out, and English is mixed into every language."""
    # The wide ranges are slow to compile.
    units = re.findall(rf"[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+" if _has_unspaced(text) else r"[^\W\d_]+", text)
    own, english, openings = _lexicon(language), _lexicon("en"), _openings(language)
    start = 0
    while start < len(units):
        longest = _LONGEST_PHRASE if units[start] in openings else 1
        for end in range(min(start + longest, len(units)), start, -1):
            phrase = "_".join(units[start:end])
            if kind := own.get(phrase) or english.get(phrase):
                break
        yield _Word(phrase, None if kind is _Kind.SUBJECT else kind)
        start = end


def _has_unspaced(text: str) -> bool:
    return not text.isascii() and max(text) >= "\u3005"


def _stems(word: str) -> set[str]:
    return {word, word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word)}


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("\ufeff", "").replace("\u200b", "").lower()


def _languages(text: str) -> list[str]:
    if text.isascii():
        return ["en", "es"]
    return ["en", "zh", "ja"] if any(char >= "\u3041" for char in text) else ["en", "es", "vi"]


def _data() -> dict[str, Any]:
    return shipped(__file__, "vagueness.toml")


@cache
def _pattern(language: str, key: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{each})" for each in _data()[language][key]).replace("<name>", _NAME))


@cache
def _fluff_endings() -> tuple[str, ...]:
    return tuple(_data()["en"]["fluff_endings"].split())


@cache
def _lexicon(language: str) -> dict[str, _Kind]:
    """Every form of every listed word. A word that is listed as it stands wins over another's inflection."""
    listed = {word: kind for kind in _Kind for word in _data()[language].get(kind, "").split()}
    if language in ("zh", "ja"):
        return {"_".join(word): kind for word, kind in listed.items()}
    return {form: kind for word, kind in listed.items() for form in _forms(word, kind, language)} | listed


@cache
def _openings(language: str) -> frozenset[str]:
    """The first words of the listed phrases."""
    return frozenset(each.partition("_")[0] for each in (*_lexicon(language), *_lexicon("en")) if "_" in each)


def _forms(word: str, kind: _Kind, language: str) -> list[str]:
    if language == "es":  # often typed without accents
        return [word.translate(str.maketrans("áéíóú", "aeiou"))]
    if language != "en" or kind is _Kind.GLUE:
        return []
    if kind is _Kind.FLUFF:
        return [f"{word}ly", f"{word[:-1]}ily", f"{word[:-1]}y"]
    forms = [f"{word[:-1]}ies" if word.endswith("y") else f"{word}es" if word.endswith(("s", "h", "o")) else f"{word}s"]
    if kind in (_Kind.VERB, _Kind.IDLE):
        bases = (word.removesuffix("e"), word + word[-1])
        forms += [f"{word}s", *(base + ending for base in bases for ending in ("ed", "ing"))]
    return forms
