"""Reads from descriptions which tool must come before which: "Call `login` first", "Call this before `refund`"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from toolint.model import Offer

_NAME = r"""(?:the )?[`'"]?[A-Za-z][\w.-]*\w(?:\(\))?[`'"]?(?: (?:tool|function))?"""
_NAMES = rf"(?P<names>{_NAME}(?:(?:,| or|, or) {_NAME})*)"  # any one of them will do
_CALL = r"(?:call|use|run|invoke)"
_CALLED = r"(?:called|used|run|invoked)"
_CALLING = r"(?:(?:calling|using|running|invoking|a call to|you(?: have|'ve)? (?:call|use|run|invoke|ran)d?(?:ed)?) )?"
_THIS = r"(?:this(?: tool| function| one)?|it)"
_OPENING = r"(?:\A|[:,;(] ?|\b(?:must|always|to|should|please) )"
# The other tool comes first.
_AFTER = (
    rf"{_OPENING}(?:{_CALL} (?:{_THIS} )?|be {_CALLED} |only {_CALL} (?:{_THIS} )?)(?:only )?after {_CALLING}{_NAMES}",
    rf"{_OPENING}{_CALL} {_NAMES} (?:first\b|beforehand|before {_CALLING}{_THIS}\b)",
    rf"(?:\bfirst|before {_CALLING}{_THIS},?(?: always| you must)?) {_CALL} {_NAMES}",
    rf"{_NAMES} (?:must|has to|needs to) (?:be|have been) {_CALLED} (?:first|before {_CALLING}{_THIS}\b)",
    rf"\brequires (?:a prior call to|calling) {_NAMES}",
    rf"\brequires {_NAMES}(?: and {_NAME})* to (?:be|have been) {_CALLED} first",
    rf"先(?:调用|調用|使用) ?{_NAMES}",
)
# This tool comes first.
_BEFORE = (rf"{_OPENING}(?:{_CALL} (?:{_THIS} )?|be {_CALLED} )(?:first,? )?before {_CALLING}{_NAMES}",)
# With one of these, the step is not always needed.
_LEEWAY = (
    r"\b(?:if|unless|when|whenever|optional(?:ly)?|may|might|can|could|consider|prefer\w*|recommended|usually|typically"
    r"|often|ideally|otherwise|not|never|no need|for example|e\.g)\b|n't|如果|若|可以|建议"
)


class Step(NamedTuple):
    """What a description demands before some tool is called."""

    earlier: tuple[str, ...]  # one of these
    described: str  # the tool whose description says so
    sentence: str


def steps_among(offers: Mapping[str, Offer]) -> dict[str, list[Step]]:
    """By the tool that must come later. Only the names of these very tools count."""
    steps: dict[str, list[Step]] = {}
    for name, offer in offers.items():
        for is_later, spelt, sentence in _orders(offer.tool.description.fullest().flat):
            # An MCP client adds a prefix that the server's descriptions know nothing of.
            prefix = name.rpartition("__")[0] + "__"
            others = tuple(full for each in spelt for full in (each, prefix + each) if full in offers and full != name)
            if others and is_later:
                steps.setdefault(name, []).append(Step(others, name, sentence))
            for other in () if is_later else others:
                steps.setdefault(other, []).append(Step((name,), name, sentence))
    return steps


@lru_cache(maxsize=1 << 12)
def _orders(description: str) -> list[tuple[bool, list[str], str]]:
    if not re.search(r"(?i)after|first|before|requires|先", description):
        return []
    return [
        order for sentence in re.split(r"(?<=[.!?])\s+|[。\n]", description) for order in _orders_in(sentence.strip())
    ]


def _orders_in(sentence: str) -> Iterator[tuple[bool, list[str], str]]:
    plain = re.sub(r"\A[\W\d]*|\*\*", "", sentence[:400]) if not sentence.startswith("`") else sentence[:400]
    if re.search(_LEEWAY, plain, re.IGNORECASE):
        return
    for pattern in (*_AFTER, *_BEFORE):
        if found := re.search(pattern, plain, re.IGNORECASE | re.ASCII):
            yield pattern in _AFTER, re.findall(r"[A-Za-z][\w.-]*\w", found["names"], re.ASCII), sentence
            return
