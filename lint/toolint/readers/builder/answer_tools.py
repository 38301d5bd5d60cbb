"""Reads the tools of a harness that has the model pick its calls in a structured answer.

Such an answer has a union of models with one field each. The field is the tool's name, and holds its arguments.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from toolint.evaluate.core.values import Unknown, Value, span_of
from toolint.model import Text, Tool
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.syntax.documents import Unresolved, text_of


def add_answer(builder: RoleBuilder, answer: Value) -> None:
    """For the type of a structured answer. Call it after the tools that the request is sent have been added."""
    builder.fields_are_words(answer)
    if not builder.offers:
        builder.it.each(answer, lambda one: _add_calls(builder, one))


def _add_calls(builder: RoleBuilder, answer: Value) -> None:
    schema, at = builder.it.json_schema(answer), span_of(answer) or builder.subject.span
    objects = list(_objects(schema))
    for members in (each.get("anyOf", ()) for each in objects):
        calls = [call for member in members if (call := _as_call(member))]
        for name, arguments in calls if len(calls) > 1 else ():
            description = text_of(arguments["description"]) if "description" in arguments else Text()
            builder.offer(Tool(name, at, description, schema_is_complete=False))
            builder.answers_with_calls = True
    has_unknown_field = any(isinstance(name, Unresolved) for each in objects for name in each.get("properties", ()))
    if isinstance(answer, Unknown) or has_unknown_field:
        builder.gap("it is sent no tools, but its structured answer is not all known, and may hold some", at)


def _as_call(member: dict[str, Any]) -> tuple[str, dict[str, Any]] | None:
    match list(member.get("properties", {}).items()):
        case [(str(name), {"type": "object"} as arguments)]:
            return name, dict(arguments)
    return None


def _objects(schema: object) -> Iterator[dict[Any, Any]]:
    if isinstance(schema, dict):
        yield schema
        for part in (*schema.get("properties", {}).values(), *schema.get("anyOf", ()), schema.get("items")):
            yield from _objects(part)
