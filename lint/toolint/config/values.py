"""Validates the keys and values of a config table. An error gives the line in the file."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from toolint.errors import ConfigError
from toolint.model import Span

Keys = Mapping[str, Callable[[object], Any]]


class Expected(Exception):
    """A value has the wrong shape. The argument says what it must be."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> str:
    """Complains of a name, and gives the near one or else all of them."""
    from difflib import get_close_matches

    names = sorted(known)
    if near := get_close_matches(name.lower(), names, n=1, cutoff=0.7):
        return f"There is no {kind} `{name}`. Did you mean `{near[0]}`?"
    return f"There is no {kind} `{name}`. Choose from: {', '.join(names)}."


def boolean(value: object) -> bool:
    if not isinstance(value, bool):
        raise Expected("true or false")
    return value


def string(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise Expected("a string that is not empty")
    return value


def strings(value: object) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise Expected('a list of strings, such as ["a", "b"]')
    return tuple(value)


def read_table(table: Mapping[str, object], keys: Keys, kind: str, at: Span) -> dict[str, Any]:
    """The checked value of each key, under its name with `_` for `-`."""
    from toolint.syntax.documents import span_of

    fields = {}
    for key, value in table.items():
        if key not in keys:
            raise ConfigError(span_of(key, at), unknown_name(kind, key, keys))
        try:
            fields[key.replace("-", "_")] = keys[key](value)
        except Expected as expected:
            raise ConfigError(span_of(key, at), f"`{key}` must be {expected}.") from None
    return fields
