"""Matches the phrases of `cues.toml`, such as "call the", compiling them on demand for a text's languages."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import count
from typing import Any

from toolint.analysis.mentions.needed_words import needed_words
from toolint.project.shipped import shipped

_FEW_QUESTIONS = 500  # about one cue in a process; after so many, it pays to compile a whole cue as one pattern
_REMEMBERED = 1 << 14  # answers; the entries of a list share their lead, and renderings their sentences
_questions: defaultdict[str, Iterator[int]] = defaultdict(count)
_SIGNS = {
    "es": "[ñ¿¡áéíóúÑÁÉÍÓÚ]",
    "vi": "[ăđơưĐ\u1ea0-\u1ef9]|ông |ùng ",
    "zh": "[\u4e00-\u9fff]",
    "ja": "[\u3041-\u30fa]",
}
_SPANISH_WORD = (
    r"\W(?:el|las?|los|una|para|con|que|de|al|se|si|nunca|herramientas?|usar?|llama|utiliza|invoca|ejecuta)\b"
)


def _data() -> dict[str, Any]:
    return shipped(__file__, "cues.toml")


@cache
def word_list(name: str) -> frozenset[str]:
    return frozenset(_data()["names"][name].split())


@cache
def runner_words() -> frozenset[str]:
    """Those in the name of a tool that runs commands or code."""
    return word_list("shells") | word_list("interpreters")


@cache
def _fragments(language: str, cue: str) -> tuple[str, ...]:
    table = _data()[language]
    return tuple(
        re.sub(r"<([a-z]+)>", lambda found: str(table["parts"][found[1]]), fragment) for fragment in table.get(cue, ())
    )


@cache
def _compiled(cue: str, fragments: tuple[str, ...]) -> re.Pattern[str] | None:
    if not fragments:
        return None
    source = "|".join(f"(?:{fragment})" for fragment in fragments)
    return re.compile(f"(?:{source})$" if cue.endswith("_before") else source)


@cache
def _pattern(language: str, cue: str) -> re.Pattern[str] | None:
    return _compiled(cue, _fragments(language, cue))


def _patterns_for(language: str, cue: str, context: str) -> Iterable[re.Pattern[str] | None]:
    """Compiling is most of a short run's work, so that takes only the fragments which could match."""
    if next(_questions[cue]) > _FEW_QUESTIONS:
        return (_pattern(language, cue),)
    is_there = context.__contains__
    return (_compiled(cue, (each,)) for each in _fragments(language, cue) if any(map(is_there, needed_words(each))))


@lru_cache(maxsize=64)
def _without_unspaced(context: str) -> str:
    if max(context) < "\u3041":  # wide ranges are slow to compile
        return context
    return re.sub("[\u3041-\u30ff\u4e00-\u9fff]+", "\u3003", context)


@lru_cache(maxsize=_REMEMBERED)
def _has(languages: tuple[str, ...], cue: str, context: str) -> bool:
    anchored = cue.endswith("_after")
    for language in languages:
        # English patterns count words, which is slow on a script without spaces and can't match it anyway.
        words = context if language != "en" or context.isascii() else _without_unspaced(context)
        for pattern in _patterns_for(language, cue, words):
            if pattern and (pattern.match(words) if anchored else pattern.search(words)):
                return True
    return False


@lru_cache(maxsize=_REMEMBERED)
def _last(languages: tuple[str, ...], cue: str, context: str) -> re.Match[str] | None:
    patterns = filter(None, (_pattern(language, cue) for language in languages))
    found = [match for pattern in patterns for match in pattern.finditer(context)]
    return max(found, key=re.Match.end, default=None)


class Cues:
    """The cues for one text. English is always among its languages, since prompts mix it in."""

    def __init__(self, text: str) -> None:
        signed = [] if text.isascii() else [language for language, sign in _SIGNS.items() if re.search(sign, text)]
        if "es" not in signed and re.search(_SPANISH_WORD, f" {text.lower()}"):
            signed.insert(0, "es")
        self._languages = ("en", *signed)

    def may_be_strong(self, context: str) -> bool:
        """A cheap test that spares most texts the compiling of every other cue."""
        return len(self._languages) > 1 or self.has("any_strong", context)

    def has(self, cue: str, context: str) -> bool:
        return _has(self._languages, cue, context)

    def last(self, cue: str, context: str) -> re.Match[str] | None:
        return _last(self._languages, cue, context)
