"""Makes a Tool from a JSON Schema, leaving out the parts of the schema that are unknown."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from toolint.model import Span, Text, Tool
from toolint.model.definition import Definition
from toolint.syntax.documents import text_of
from toolint.wire.values import exact

_DROPPED = object()
_SCHEMAS_BY_NAME = ("properties", "patternProperties", "$defs", "definitions", "defs", "dependentSchemas")
_SAMPLE_VALUES = ("default", "example", "examples", "enum", "const")


def schema_tool(name: Text, description: Text, schema: object, at: Span) -> Tool:
    """A tool from its JSON Schema. It is placed at its name where a file spells that, else `at`."""
    place = name.spelling_at(0, len(name.flat)) or at
    if not isinstance(schema, Mapping) or is_zod_dump(schema):
        return Tool(name.shown(), place, description, schema_is_complete=schema is None)
    dropped: list[object] = []
    plain = _plain(schema, dropped)
    texts = tuple(_descriptions(schema))
    return Tool(name.shown(), place, description, plain, not dropped, texts, definition=Definition(schema))


def is_zod_dump(schema: object) -> bool:
    """Whether it is what `JSON.stringify` makes of a zod schema: zod's own fields, and no JSON Schema."""
    if not isinstance(schema, Mapping) or "properties" in schema:
        return False
    inner = schema.get("_def", schema.get("def"))
    return isinstance(inner, Mapping) and ("typeName" in inner or "shape" in inner)


def _plain(data: object, dropped: list[object], key: str | None = None) -> Any:
    if isinstance(data, Mapping):
        result = {}
        for spelt, value in data.items():
            name = str(spelt) if isinstance(spelt, (int, float)) else exact(spelt)
            if name is None:
                dropped.append(spelt)
            elif (kept := _plain(value, dropped, name)) is not _DROPPED:
                result[name] = kept
            elif key == "properties":  # the parameter is there, though we don't know its type
                result[name] = {}
        return result
    if isinstance(data, (list, tuple)):
        return [kept for item in data if (kept := _plain(item, dropped)) is not _DROPPED]
    if isinstance(data, str) and (key == "description" or exact(data) is not None):
        return str(data)
    if data is None or isinstance(data, (int, float)):
        return data
    dropped.append(data)
    return _DROPPED


def _descriptions(schema: object) -> Iterator[Text]:
    if isinstance(schema, (list, tuple)):
        for item in schema:
            yield from _descriptions(item)
    elif isinstance(schema, Mapping):
        for key, value in schema.items():
            if key == "description" and isinstance(value, str):
                if text := text_of(value):
                    yield text
            elif key in _SCHEMAS_BY_NAME and isinstance(value, Mapping):
                yield from _descriptions(list(value.values()))
            elif key not in _SAMPLE_VALUES:
                yield from _descriptions(value)
