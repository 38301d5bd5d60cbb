"""Splits text into words, so that what a program sent can be found in its source, in any language.

Punctuation, escapes and white space don't count. So `"Call\\n" + "it."` and `Call it.` are the same two words.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

PHRASE_WORDS = 5  # fewer words in a row are often the same by chance

_ESCAPE = r"\\(?:u([0-9a-fA-F]{4})|u\{([0-9a-fA-F]{1,4})\}|[nrt])"
_FILLER = "\0"
_UNSPACED = "\u0e00-\u0eff\u2e80-\ud7ff"  # in Thai, Chinese, Japanese and Korean, each character counts as a word
_WORD = rf"(?:[^\W{_UNSPACED}]++\0*+)++|\w\0*+"


def unescaped(text: str) -> str:
    """It keeps its length, so that offsets hold: filler follows the character that an escape stands for."""

    def decoded(escape: re.Match[str]) -> str:
        code = escape[1] or escape[2]
        return (chr(int(code, 16)) if code else " ").ljust(len(escape[0]), _FILLER)

    return re.sub(_ESCAPE, decoded, text)


def words_with_offsets(text: str) -> Iterator[tuple[str, int, int]]:
    return ((word[0].replace(_FILLER, ""), *word.span()) for word in re.finditer(_WORD, unescaped(text)))


def words(text: str) -> list[str]:
    return " ".join(re.findall(_WORD, unescaped(text))).replace(_FILLER, "").split()


def phrases(found: Sequence[str], size: int = PHRASE_WORDS) -> Iterator[tuple[str, ...]]:
    """Every `size` words in a row."""
    return zip(*(found[skipped:] for skipped in range(size)), strict=False)


def is_identifier(word: str) -> bool:
    """Whether it is no word of a human language, as `find_order` and `findOrder` are not."""
    return re.search(r"[^\W_]_+[^\W_]|[a-z][A-Z]", word) is not None


def squashed(text: str) -> str:
    """The same for `find_order`, `find-order` and `FindOrder`."""
    return text.lower().replace("_", "").replace("-", "")


def shares_words(data: bytes, texts: tuple[str, ...]) -> bool:
    """Whether a text file has a phrase or an identifier of one of the texts, or all of a short one's words."""
    if b"\0" in data:
        return False
    found = words(data.decode(errors="replace"))
    return any(not wanted.isdisjoint(phrases(found, size)) for size, wanted in _by_size(texts).items())


def spells_one_of(data: bytes, names: tuple[str, ...]) -> bool:
    """An identifier counts in any case, and inside a longer one. A plain word counts only in quotes."""
    text = data.decode(errors="replace")
    lowered = squashed(text)
    return any(
        squashed(name) in lowered
        if is_identifier(name.replace("-", "_"))
        else f'"{name}"' in text or f"'{name}'" in text
        for name in names
    )


@lru_cache(maxsize=8)
def _by_size(texts: tuple[str, ...]) -> dict[int, set[tuple[str, ...]]]:
    wanted: dict[int, set[tuple[str, ...]]] = {1: set()}
    for found in map(words, texts):
        if (size := min(len(found), PHRASE_WORDS)) > 1:
            wanted.setdefault(size, set()).update(phrases(found, size))
        wanted[1].update((word,) for word in found if is_identifier(word))
    return wanted
