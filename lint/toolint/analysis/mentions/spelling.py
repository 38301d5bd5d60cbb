"""Classifies a name by its spelling: its case style, and whether it reads as an action, a value or a placeholder."""

from __future__ import annotations

import re
from enum import Enum
from functools import lru_cache

from toolint.analysis.mentions.cues import word_list
from toolint.identifiers import words_of


class Shape(Enum):
    WORD = "word"
    SNAKE = "snake_case"
    UPPER = "UPPER_CASE"
    CAMEL = "camelCase"
    PASCAL = "PascalCase"
    KEBAB = "kebab-case"
    DOTTED = "dotted.name"


@lru_cache(maxsize=1 << 14)
def shape_of(name: str) -> Shape:
    if "." in name:
        return Shape.DOTTED
    if "_" in name:
        return Shape.UPPER if name.isupper() else Shape.SNAKE
    if "-" in name:
        return Shape.KEBAB
    if name.islower() or name.isupper() or name[1:].islower():
        return Shape.WORD
    return Shape.CAMEL if name[:1].islower() else Shape.PASCAL


@lru_cache(maxsize=1 << 16)
def stem_of(word: str) -> str:
    """Makes singular and plural alike, and with them a few words that are not: "plan" and "plane"."""
    return re.sub(r"(?<=...)(?:ies|es|[sey])$", "", word)


def stems_of(name: str) -> tuple[str, ...]:
    return tuple(map(stem_of, words_of(name)))


def is_verb(word: str) -> bool:
    return word in word_list("verbs")


@lru_cache(maxsize=1 << 14)
def is_action(name: str) -> bool:
    """Whether it reads like something to do (`send_invoice`), and not like a value (`search_results`)."""
    words = words_of(name)
    if len(words) < 2 or words[-2:] == ("as", "tool"):
        return False
    if words[0] in word_list("sure_verbs") or name.startswith("mcp__") or words[-1] in word_list("closing_verbs"):
        return True
    if words[0] in word_list("noun_verbs") and words[-1] in word_list("thing_words"):
        return False
    return is_verb(words[0]) and not is_value(name)


def is_dispatcher(name: str) -> bool:
    """Whether it names a tool that does several jobs, as `manage_dns` and `issue_read` do."""
    words = words_of(name)
    if len(words) < 2:
        return False
    return words[0] in word_list("dispatcher_openings") or words[-1] in word_list("dispatcher_endings")


def is_value(name: str) -> bool:
    return words_of(name)[-1] in word_list("value_words")


@lru_cache(maxsize=1 << 14)
def is_placeholder(name: str) -> bool:
    if any(name == shape.value for shape in Shape if shape is not Shape.WORD):  # it says how to spell a name
        return True
    return all(len(word) == 1 or word.rstrip("0123456789") in word_list("placeholders") for word in words_of(name))
