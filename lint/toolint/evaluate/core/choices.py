"""Joining the values of two branches, and taking them apart again."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import TypeGuard

from toolint.evaluate.core.values import Choice, Item, Unknown, Value
from toolint.model import FALSE, TRUE, Condition, Kind, Piece, Span, Text
from toolint.model.atom import VAGUE
from toolint.project.limits import MAX_ALTERNATIVES

_MAX_PLAIN_OPTIONS = 5
_MAX_SPELLINGS = 48
_MAX_ARRANGEMENTS = 16


def boolean(condition: Condition) -> Value:
    return True if condition is TRUE else False if condition is FALSE else Choice(condition, True, False)


def merge(when: Condition, then: Value, otherwise: Value) -> Value:
    if when is TRUE or then is otherwise:
        return then
    if when is FALSE:
        return otherwise
    if isinstance(then, Text):
        # A text that grew on one branch stays one Text, so that n flags cost n pieces and not 2^n texts.
        earlier = _as_one_text(otherwise) if len(then.pieces) > 1 or isinstance(otherwise, Text) else None
        if earlier is not None and (shared := _share(when, then, earlier)) is not None:
            return shared
    elif _is_vague(then) and _is_vague(otherwise):
        return _either(then, otherwise)
    elif type(then) is type(otherwise) and isinstance(then, (int, float)) and then == otherwise:
        return then
    choice = Choice(when, then, otherwise)
    if when.vagueness and choice.plain_options > _MAX_PLAIN_OPTIONS and (unknown := _unknown_among(choice)):
        collapsed = unknown.derived("", stable=False)
        collapsed.kind = Kind.ARGUMENT if unknown.kind is Kind.ARGUMENT else Kind.UNCLEAR
        return collapsed
    return choice


def _unknown_among(value: Value) -> Unknown | None:
    if isinstance(value, Choice):
        return _unknown_among(value.otherwise) or _unknown_among(value.then)
    return value if isinstance(value, Unknown) else None


def _is_vague(value: Value) -> TypeGuard[Unknown]:
    return isinstance(value, Unknown) and value.kind in VAGUE and not (value.carries or value.fault or value.volatile)


def _either(one: Unknown, other: Unknown) -> Unknown:
    """Telling two unknowns apart gains nothing, and doubles the work on every use."""
    if one.symbol == other.symbol:
        return one
    result = one.derived("", stable=False)
    result.kind, result.owner = one.kind if one.kind is other.kind else Kind.UNCLEAR, one.owner
    result.attribute = one.attribute
    return result


def merge_all(options: Sequence[tuple[Condition, Value]]) -> Value:
    """The first option that holds; the last one also stands for whatever the conditions leave out."""
    result = options[-1][1]
    for when, value in reversed(options[:-1]):
        result = merge(when, value, result)
    return result


def options(value: Value, within: Condition = TRUE) -> Iterator[tuple[Condition, Value]]:
    """Each thing that `value` can be where `within` holds, with the part of `within` in which it is that."""
    pending = [(within, value)]
    visited = 0
    while pending:
        when, value = pending.pop()
        if not isinstance(value, Choice):
            yield when, value
        elif (visited := visited + 1) > MAX_ALTERNATIVES:
            yield when, Unknown("value", "it has too many alternatives", Span(""), Kind.UNCLEAR)
        else:
            if (narrower := when & ~value.when) is not FALSE:
                pending.append((narrower, value.otherwise))
            if (narrower := when & value.when) is not FALSE:
                pending.append((narrower, value.then))


def spellings(text: Text, within: Condition) -> list[tuple[Condition, Text]] | None:
    """A conditional text as unconditional ones, or None when they are too many."""
    cases: list[tuple[Condition, tuple[Piece, ...]]] = [(within, ())]
    for piece in text.pieces:
        bare = piece.under(TRUE)
        cases = [
            (narrower, (*pieces, *more))
            for when, pieces in cases
            for test, more in ((piece.when, (bare,)), (~piece.when, ()))
            if (narrower := when & test) is not FALSE
        ]
        if len(cases) > _MAX_SPELLINGS:
            return None
    return [(when, Text(pieces)) for when, pieces in cases]


def arrangements(items: Sequence[Item], within: Condition) -> list[tuple[Condition, list[Value]]] | None:
    """Each list that optional items can make, or None when those are too many or not known."""
    cases: list[tuple[Condition, list[Value]]] = [(within, [])]
    for item in items:
        if item.when is TRUE:
            for _, values in cases:
                values.append(item.value)
        else:
            cases = [
                (narrower, [*values, *more])
                for when, values in cases
                for test, more in ((item.when, [item.value]), (~item.when, []))
                if (narrower := when & test) is not FALSE
            ]
        if item.many or len(cases) > _MAX_ARRANGEMENTS:
            return None
    return cases


def interleave(items: list[Item], rivals: list[Item]) -> list[Item]:
    """One list for two that exclude each other. They share what they can, or n flags would cost 2^n items."""
    places: dict[tuple[int, bool], list[int]] = {}
    for index, item in enumerate(items):
        places.setdefault((id(item.value), item.many), []).append(index)
    merged: list[Item] = []
    unmatched: list[Item] = []
    position = 0
    for rival in rivals:
        twins = places.get((id(rival.value), rival.many), [])
        if (found := bisect_left(twins, position)) == len(twins):
            unmatched.append(rival)
            continue
        at = twins[found]
        merged += [*items[position:at], *unmatched, rival._replace(when=items[at].when | rival.when)]
        position, unmatched = at + 1, []
    return merged + items[position:] + unmatched


def _as_one_text(value: Value) -> Text | None:
    if not isinstance(value, Choice):
        return value if isinstance(value, Text) else None
    texts: list[Text] = []
    for when, option in options(value):
        if not isinstance(option, Text) or len(texts) > 8:
            return None
        texts.append(option.only_when(when))
    return Text.concat(texts)


def _share(when: Condition, then: Text, otherwise: Text) -> Text | None:
    """One Text for both, if they start or end with the same characters of the same source."""
    left, right = list(then.pieces), list(otherwise.pieces)
    tail = _common_end(when, left, right, at_start=False)
    left.reverse()
    right.reverse()
    head = _common_end(when, left, right, at_start=True)
    if not head and not tail:
        return None
    middle = [piece.under(piece.when & when) for piece in reversed(left)]
    middle += [piece.under(piece.when & ~when) for piece in reversed(right)]
    return Text([*head, *middle, *reversed(tail)])


def _common_end(when: Condition, left: list[Piece], right: list[Piece], *, at_start: bool) -> list[Piece]:
    """Pops what the two stacks of pieces have in common."""
    common = []
    while left and right:
        one, other = left[-1], right[-1]
        size = min(len(one.text), len(other.text))
        shared, twin = (_end(piece, size, at_start) for piece in (one, other))
        if shared.origin is not twin.origin or shared.offset != twin.offset:
            break
        if shared.text != twin.text or shared.hole != twin.hole:
            break
        if one.origin is None and len(one.text) != len(other.text):
            break
        for stack in (left, right):
            piece = stack.pop()
            if len(piece.text) > size:
                stack.append(_end(piece, len(piece.text) - size, not at_start))
        if one.when is not other.when:
            shared = shared.under((when & one.when) | (~when & other.when))
        common.append(shared)
    return common


def _end(piece: Piece, size: int, at_start: bool) -> Piece:
    return piece.cut(0, size) if at_start else piece.cut(len(piece.text) - size, len(piece.text))
