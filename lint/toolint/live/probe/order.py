"""Words a request for one call, so plainly that a model which can call tools at all will make it."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from toolint.analysis.tokens.notations import Function
from toolint.identifiers import words_of
from toolint.wire.values import field, items

_READS = frozenset({"check", "fetch", "find", "get", "list", "look", "lookup", "query", "read", "search", "show"})
_SAMPLES = {"string": "test", "integer": 1, "number": 1, "boolean": True}


class Order(NamedTuple):
    tool: str
    words: str


def order_for(functions: Sequence[Function]) -> Order:
    function = min(functions, key=_difficulty)
    values = {name: _sample(schema) for name, schema in _required(function).items()}
    given = [f"{name} {json.dumps(value, ensure_ascii=False)}" for name, value in values.items() if value is not None]
    if None in values.values():
        given.append("any values for its other arguments" if given else "any values for its arguments")
    return Order(function["name"], f"Call {function['name']} with {' and '.join(given) or 'no arguments'}.")


def _difficulty(function: Function) -> tuple[bool, bool, bool, int]:
    """A model may balk at a tool that changes something. A call with arguments shows more of the parser."""
    required = _required(function)
    needs_thought = any(_sample(schema) is None for schema in required.values())
    return _READS.isdisjoint(words_of(function["name"])), needs_thought, not required, len(required)


def _required(function: Function) -> dict[str, object]:
    schema = function["parameters"]
    properties = field(schema, "properties")
    names = [name for name in items(field(schema, "required")) if isinstance(name, str)]
    return {name: properties.get(name) if isinstance(properties, Mapping) else None for name in names}


def _sample(schema: object) -> object:
    """None where the model must make a value up, as for an object or a date."""
    if given := items(field(schema, "enum", "const", "examples", "default")):
        return given[0] if field(schema, "type") != "array" else None
    kind = field(schema, "type")
    if not isinstance(kind, str) or field(schema, "pattern", "format", "minLength", "exclusiveMinimum") is not None:
        return None
    return field(schema, "minimum") or _SAMPLES.get(kind)
