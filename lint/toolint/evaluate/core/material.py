"""Tells the values that a role may be made of from all others."""

from __future__ import annotations

from collections.abc import Hashable, Iterable

from toolint.evaluate.core.keys import key_of
from toolint.evaluate.core.values import Bound, Class, Dict, Function, Instance, Value, parts_of
from toolint.model import Text

PROSE_WORTH = 4  # of a part of a prompt, against one tool
_SHORTEST_PROSE = 20  # characters
_SHORTEST_FIND = 100
_FINGERPRINT_DEPTH = 6
_FINGERPRINT_WIDTH = 2_000


def has_material(values: Iterable[Value], depth: int = 3) -> bool:
    """Whether they hold what a role is made of: prose, or something that may be a tool."""
    for value in values:
        if isinstance(value, Text):
            if len(value.flat) >= _SHORTEST_PROSE and (" " in value.flat or not value.flat.isascii()):
                return True
        elif (
            isinstance(value, (Function, Bound, Class))
            or (isinstance(value, Instance) and value.model)
            or (depth and has_material(parts_of(value), depth - 1))
        ):
            return True
    return False


def is_a_find(value: Value) -> bool:
    """A stricter test, for one value that is being stored: a tool, its definition, or a part of a prompt."""
    if isinstance(value, Text):
        return len(value.flat) >= _SHORTEST_FIND and " " in value.flat
    if isinstance(value, Dict):
        return "function" in value.entries or (
            "name" in value.entries and "description" in value.entries and len(value.entries) < 7
        )
    if isinstance(value, Instance):  # an object with fields and no function among them is a record
        is_record = value.cls is None or (value.cls.fields and not value.cls.subclasses and len(value.cls.mro) == 1)
        return (
            bool(value.model)
            or not is_record
            or any(isinstance(each, (Function, Bound)) for each in value.attrs.values())
        )
    return isinstance(value, (Function, Bound, Class))


def fingerprint(values: list[Value]) -> set[Hashable]:
    """The prose, functions and classes in some values, and which of the values themselves are plain constants."""
    found: set[Hashable] = {
        (at, key) for at, key in enumerate(map(key_of, values)) if isinstance(key, (int, str)) and " " not in str(key)
    }
    seen: set[int] = set()
    for _ in range(_FINGERPRINT_DEPTH):
        fresh = [each for each in values if id(each) not in seen][:_FINGERPRINT_WIDTH]
        seen.update(map(id, fresh))
        for each in fresh:
            if isinstance(each, Text):
                found.update(
                    piece.origin.span for piece in each.pieces if piece.origin and len(piece.text) >= _SHORTEST_FIND
                )
            else:
                found.add(each.node if isinstance(each, (Function, Class)) else getattr(each, "cls", None))
        values = [part for each in fresh for part in parts_of(each)]
    return found
