"""Building Text from parts, within the budget and with each part's origin."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from toolint.evaluate.core.values import (
    Instance,
    Item,
    Unknown,
    Value,
)
from toolint.model import FALSE, Kind, Piece, Place, Text
from toolint.project.limits import MAX_TEXT_CHARACTERS, MAX_TEXT_PIECES

if TYPE_CHECKING:
    from toolint.evaluate.core.evaluator import Evaluator

_MAX_WORD = 100
_HUGE_TEXT = 2**17


def as_string(value: Value) -> Text | None:
    """The value if it is a string, which a member of a string enum is too."""
    if isinstance(value, Instance):
        value = value.string
    return value if isinstance(value, Text) else None


def hole(it: Evaluator, unknown: Unknown) -> Text:
    it.holes[unknown.symbol] = unknown
    return Text.unknown(unknown.hole())


def operand(it: Evaluator, value: Value) -> Text:
    """One side of a `+` of strings."""
    return as_string(value) or it.text(value)


def steps_for(characters: int) -> int:
    """What making a text costs. A huge one costs more for each character, so the budget runs out before memory."""
    return characters >> (12 if characters < _HUGE_TEXT else 8)


def joined(it: Evaluator, texts: Sequence[Text]) -> Text:
    pieces = size = 0
    for text in texts:
        pieces += len(text.pieces)
        size += len(text.flat)
    it.steps += (pieces >> 3) + steps_for(min(size, MAX_TEXT_CHARACTERS))
    if pieces > MAX_TEXT_PIECES or size > MAX_TEXT_CHARACTERS:
        return hole(it, it.unknown("text", "it is too large to evaluate", Kind.UNCLEAR))
    return Text.concat(texts)


def join(it: Evaluator, separator: Text, items: Iterable[Item]) -> Text:
    parts: list[Text] = []
    any_before = FALSE
    for item in items:
        if any_before is not FALSE:
            parts.append(separator.only_when(any_before & item.when))
        parts.append(operand(it, item.value).only_when(item.when))
        any_before |= item.when
    return joined(it, parts)


def interpolated(text: Text, place: Place | None) -> Text:
    """Marks a single word as supplied by the interpolation at `place`."""
    if place is None or len(text.flat) > _MAX_WORD or len(text.flat.split()) != 1:
        return text
    return Text([Piece(*piece[:5], place, piece.shuffled) for piece in text.pieces])


def padded(text: Text, result: str) -> Text:
    """`result`, which is `text` padded or cut, with the origin of `text`."""
    before, found, after = result.partition(text.flat) if text else (result, "", "")
    return Text.plain(before) + text + Text.plain(after) if found else Text.plain(result)


def substitute(it: Evaluator, template: Text, pattern: re.Pattern[str], fill: Callable[[re.Match[str]], Text]) -> Text:
    return splice(it, template, pattern.finditer(template.flat), fill)


def splice(
    it: Evaluator, template: Text, matches: Iterable[re.Match[str]], fill: Callable[[re.Match[str]], Text]
) -> Text:
    """Replaces each match; what is put in is there only when the match is."""
    parts, position = [], 0
    for match in matches:
        start, end = match.span()
        when = template.when_at(start, end)
        if when is not FALSE and not it.is_spent:
            it.steps += 1
            filled = interpolated(fill(match), template.spelling_at(start, end))
            parts += [template.slice(position, start), filled.only_when(when)]
            position = end
    return joined(it, [*parts, template.slice(position)]) if parts else template


def replace(it: Evaluator, text: Text, old: str, new: Text, count: int = -1) -> Text:
    remaining = iter(range(count)) if count >= 0 else None

    def fill(match: re.Match[str]) -> Text:
        return new if remaining is None or next(remaining, None) is not None else text.slice(*match.span())

    return substitute(it, text, re.compile(re.escape(old)), fill) if old in text.flat else text


def lines_of(text: Text) -> list[Text]:
    """Each line with its line end."""
    return [text.slice(*match.span()) for match in re.finditer(r"[^\n]*\n|[^\n]+", text.flat)]
