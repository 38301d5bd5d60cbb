"""What identifies a value in a dict or a set."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from itertools import islice

from toolint.evaluate.core.splicing import as_string
from toolint.evaluate.core.values import (
    Builtin,
    Choice,
    Dict,
    External,
    FilePath,
    Seq,
    Unknown,
    Value,
)
from toolint.model import TRUE

NO_KEY = object()
_MAX_KEY_PARTS = 2_000


def key_of(value: Value, spare: Iterator[int] | None = None) -> Hashable:
    """NO_KEY when that is not known."""
    if (text := as_string(value)) is not None:
        return NO_KEY if text.exact is None else text.exact
    if isinstance(value, (Unknown, Choice, Dict)):
        return NO_KEY
    if isinstance(value, Seq):
        spare = spare or iter(range(_MAX_KEY_PARTS))  # `x = (x, x)` doubles the parts at no cost to the program
        if len(list(islice(spare, len(value.items)))) < len(value.items):
            return NO_KEY
        keys = tuple(key_of(item.value, spare) if item.when is TRUE else NO_KEY for item in value.items)
        return NO_KEY if NO_KEY in keys else frozenset(keys) if value.kind == "set" else keys
    if isinstance(value, FilePath):
        return NO_KEY if value.text.exact is None else ("path", value.text.exact)
    return ("name", value.name) if isinstance(value, (External, Builtin)) else value


def identity_of(value: Value) -> Hashable:
    """`id` alone would not do: once a value is gone, chance decides whether the next one gets its address."""
    return id(value), value
