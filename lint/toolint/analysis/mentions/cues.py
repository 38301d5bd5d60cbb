"""The cue words of `cues.toml`, compiled one cue at a time and only for the languages that a text is in."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

_SIGNS = {
    "es": r"(?i)[ñ¿¡áéíóú]|\b(?:el|las?|los|una|para|con|que|de|al|se|si|nunca"
    r"|herramientas?|usar?|llama|utiliza|invoca|ejecuta)\b",
    "vi": "[ăđơưĐ\u1ea0-\u1ef9]|ông |ùng ",
    "zh": "[\u4e00-\u9fff]",
    "ja": "[\u3041-\u30fa]",
}


@cache
def _data() -> dict[str, Any]:
    import tomllib

    return tomllib.loads(Path(__file__).with_name("cues.toml").read_text(encoding="utf-8"))


@cache
def word_list(name: str) -> frozenset[str]:
    return frozenset(_data()["names"][name].split())


@cache
def _pattern(language: str, cue: str) -> re.Pattern[str] | None:
    table = _data()[language]
    if cue not in table:
        return None
    source = "|".join(f"(?:{fragment})" for fragment in table[cue])
    source = re.sub(r"<([a-z]+)>", lambda found: str(table["parts"][found[1]]), source)
    return re.compile(f"(?:{source})$" if cue.endswith("_before") else source)


@lru_cache(maxsize=64)
def _without_unspaced(context: str) -> str:
    return re.sub("[\u3041-\u30ff\u4e00-\u9fff]+", "\u3003", context)


class Cues:
    """The cues for one text. English is always among its languages, since prompts mix it in."""

    def __init__(self, text: str) -> None:
        possible = ["es"] if text.isascii() else _SIGNS
        self._languages = ["en", *(language for language in possible if re.search(_SIGNS[language], text))]

    def may_be_strong(self, context: str) -> bool:
        """A cheap test that spares most texts the compiling of every other cue."""
        return len(self._languages) > 1 or self.has("any_strong", context)

    def has(self, cue: str, context: str) -> bool:
        anchored = cue.endswith("_after")
        for language in self._languages:
            pattern = _pattern(language, cue)
            # English patterns count words, which is slow on a script without spaces and can't match it anyway.
            words = context if language != "en" or context.isascii() else _without_unspaced(context)
            if pattern and (pattern.match(words) if anchored else pattern.search(words)):
                return True
        return False

    def last(self, cue: str, context: str) -> re.Match[str] | None:
        patterns = filter(None, (_pattern(language, cue) for language in self._languages))
        found = [match for pattern in patterns for match in pattern.finditer(context)]
        return max(found, key=re.Match.end, default=None)
