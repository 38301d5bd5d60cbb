"""The cue words of `cues.toml`, compiled one cue at a time and only for the languages that a text is in."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path
from typing import Any

_SIGNS = {
    "es": r"[ñ¿¡áéíóú]|\b(?:el|la|los|las|una|para|con|que|herramientas?|[Uu]sa|[Ll]lama a|[Uu]tiliza)\b",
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


class Cues:
    """The cues for one text. English is always among its languages, since prompts mix it in."""

    def __init__(self, text: str) -> None:
        possible = ["es"] if text.isascii() else _SIGNS
        self._languages = ["en", *(language for language in possible if re.search(_SIGNS[language], text))]

    def has(self, cue: str, context: str) -> bool:
        anchored = cue.endswith("_after")
        return any(pattern.match(context) if anchored else pattern.search(context) for pattern in self._each(cue))

    def last(self, cue: str, context: str) -> re.Match[str] | None:
        found = [match for pattern in self._each(cue) for match in pattern.finditer(context)]
        return max(found, key=re.Match.end, default=None)

    def _each(self, cue: str) -> list[re.Pattern[str]]:
        return [pattern for language in self._languages if (pattern := _pattern(language, cue))]
