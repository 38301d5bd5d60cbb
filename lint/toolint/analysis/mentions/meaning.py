"""Compares two tool names: `find_orders` surely means `findOrder`, but `unlock_door` does not mean `lock_door`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from toolint.analysis.mentions.cues import word_list
from toolint.analysis.mentions.spelling import is_verb, stem_of
from toolint.analysis.mentions.typos import is_likely_typo, is_sure_typo
from toolint.identifiers import words_of

Words = Sequence[str]


@lru_cache(maxsize=1 << 14)
def split_server(name: str) -> tuple[str, str]:
    """`mcp__shop__find_order` is the tool `find_order` of the server `shop`. A bare name has the server ""."""
    found = re.fullmatch(r"(?:mcp__)?(.+)(?:__|[.:/])(.+)", name)
    return (found[1], found[2]) if found else ("", name)


@lru_cache(maxsize=1 << 14)
def core_words(name: str) -> Words:
    """Without the server and a `_tool` or `_tool_fn` suffix. In `delete_tool` it is what is deleted, so it stays."""
    words = words_of(split_server(name)[1])
    if words[-2:] in (("tool", "fn"), ("tool", "func")):
        words = words[:-1]
    if len(words) < 2 or words[-1] != "tool":
        return words
    is_object = len(words) == 2 and is_verb(words[0]) and words[0] not in word_list("noun_verbs")
    return words if is_object else words[:-1]


def mean_the_same(written: str, real: str) -> bool:
    """Whether they differ only in case, separators, a plural, a `_tool` suffix, a server prefix or a sure typo."""
    server, real_server = words_of(split_server(written)[0]), words_of(split_server(real)[0])
    if server and real_server and not _are_same_words(server, real_server):
        return False
    return _are_same_words(core_words(written), core_words(real))


def may_mean(written: str, real: str) -> bool:
    """Whether a tool with a similar name may be suggested: it has the same verb, and is not the opposite."""
    theirs = core_words(real)
    mine = [_as_in(theirs, word) for word in core_words(written)]
    return not _are_opposite(mine, theirs) and _have_same_verb(mine, theirs)


def are_opposites(one: str, other: str) -> bool:
    """As `min_price` and `max_price` are, or `read` and `unread`."""
    return _are_opposite(words_of(one), words_of(other))


def _are_same_words(written: Words, real: Words) -> bool:
    if _joined(written) == _joined(real):
        return bool(written)
    if len(written) != len(real):
        return _differ_in_number(_joined(written), _joined(real))
    differing = [(mine, theirs) for mine, theirs in zip(written, real, strict=True) if mine != theirs]
    return all(_differ_in_number(*pair) for pair in differing) or (len(differing) == 1 and is_sure_typo(*differing[0]))


def _joined(words: Words) -> str:
    """Digits stay apart, since `v1_2` is not `v12`."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(words))


def _differ_in_number(one: str, other: str) -> bool:
    singular, plural = sorted((one, other), key=len)
    if plural.endswith(tuple(word_list("false_plurals"))) or not singular[-1:].isalpha():
        return False
    if singular.endswith(("s", "x", "z", "ch", "sh")):
        return plural == f"{singular}es"
    if len(singular) < 3 and singular != "id":  # `ecs` and `rds` are initials
        return False
    return plural == f"{singular}s" or (singular.endswith("y") and plural == f"{singular[:-1]}ies")


def _as_in(real: Words, word: str) -> str:
    """A word as the real name spells it, where the two differ by a plural or a typo."""
    if word in real:
        return word
    return next((other for other in real if _differ_in_number(word, other) or is_likely_typo(word, other)), word)


def _are_opposite(one: Words, other: Words) -> bool:
    mine, theirs = set(one) - set(other), set(other) - set(one)
    if not word_list("undoing_words").isdisjoint(mine | theirs):
        return True
    return _is_turned_round(one, other) or any(_are_antonyms(a, b) or _are_antonyms(b, a) for a in mine for b in theirs)


def _are_antonyms(word: str, other: str) -> bool:
    if f"{word}/{other}" in word_list("antonyms") or any(other == no + word for no in word_list("negating_prefixes")):
        return True
    prefixes = (pair.split("/") for pair in word_list("opposed_prefixes"))
    return any(word.startswith(mine) and other == theirs + word.removeprefix(mine) for mine, theirs in prefixes)


def _is_turned_round(one: Words, other: Words) -> bool:
    """As `usd_to_eur` and `eur_to_usd` are."""
    for link in word_list("direction_words").intersection(one, other):
        mine, theirs = one.index(link), other.index(link)
        if set(one[:mine]) & set(other[theirs + 1 :]) and set(one[mine + 1 :]) & set(other[:theirs]):
            return True
    return False


def _have_same_verb(one: Words, other: Words) -> bool:
    if _joined(one) == _joined(other):
        return True
    mine, theirs = _unshared(one, other), _unshared(other, one)
    if not (mine and theirs):
        return not _adds_verb(one, mine) and not _adds_verb(other, theirs)
    # A word was replaced. It may be a verb that we don't list, unless both names show their verb elsewhere.
    if any(map(is_verb, mine)) and any(map(is_verb, theirs)):
        return False
    verb = _verb_before(one, mine[0])
    if verb and verb == _verb_before(other, theirs[0]):
        return True
    ends_in_verb = one[-1] == other[-1] and one[-1] in word_list("closing_verbs") - {"tool"}
    return ends_in_verb and not any(map(is_verb, (*mine, *theirs)))


def _unshared(words: Words, other: Words) -> list[str]:
    stems = set(map(stem_of, other))
    return [word for word in words if stem_of(word) not in stems]


def _verb_before(words: Words, word: str) -> str | None:
    return next(filter(is_verb, words[: words.index(word)]), None)


def _adds_verb(words: Words, added: Words) -> bool:
    """`cancel_order_refund` adds one to `refund_order`. `get_order_status` says no more than `order_status`."""
    verbs = (word for word in added if is_verb(word) and word not in word_list("idle_verbs"))
    return any(_verb_before(words, verb) in (None, *word_list("noun_verbs")) for verb in verbs)
