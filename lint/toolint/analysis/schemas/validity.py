"""Whether a schema is JSON Schema at all. `jsonschema` is slow to import, so it sees only what looks wrong."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from toolint.analysis.schemas.nodes import BRANCHES, BY_NAME, SINGLE, Node, is_known, place_of
from toolint.analysis.schemas.targets import Flaw
from toolint.syntax.documents import Unresolved

_TYPES = ("string", "number", "integer", "boolean", "array", "object", "null")
_MEANT_TYPES = {
    "str": "string", "text": "string", "int": "integer", "float": "number", "double": "number", "bool": "boolean",
    "list": "array", "tuple": "array", "dict": "object", "map": "object", "none": "null",
}  # fmt: skip
_STRINGS = ("description", "title", "format", "pattern", "$ref", "$schema", "$comment")
_NUMBERS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
_COUNTS = ("minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties")
_FLAGS = ("uniqueItems", "deprecated", "readOnly", "writeOnly")
_RARE = (
    "multipleOf", "dependentRequired", "minContains", "maxContains", "unevaluatedProperties", "unevaluatedItems",
    "contentEncoding", "contentMediaType",
)  # fmt: skip
_MAX_SHOWN = 100


def invalid_keywords(node: Node, *, is_openapi: bool) -> Iterator[Flaw]:
    for keyword, given in node.fields.items():
        value = _without_subschemas(keyword, given)
        if is_openapi:  # its types may be in capitals, its counts strings, and its unset fields null
            if keyword not in ("type", "required", "properties") or value is None:
                continue
            value = value.lower() if keyword == "type" and isinstance(value, str) and is_known(value) else value
        if not _is_plainly_valid(keyword, value) and is_known(value) and (reason := _complaint(keyword, value)):
            yield _flaw(node, keyword, value, reason)


def _without_subschemas(keyword: object, value: Any) -> Any:
    """Subschemas are checked as nodes of their own."""

    def emptied(part: object) -> object:
        return {} if isinstance(part, (Mapping, Unresolved)) else part

    if keyword in BY_NAME and isinstance(value, Mapping):
        return {name: emptied(part) for name, part in value.items() if isinstance(name, str)}
    if keyword in (*BRANCHES, "items") and isinstance(value, list):
        return [emptied(part) for part in value]
    return emptied(value) if keyword in SINGLE else value


def _is_plainly_valid(keyword: object, value: Any) -> bool:
    if keyword in ("type", "required"):
        if not isinstance(value, list):
            return keyword == "type" and value in _TYPES
        are_names = all(isinstance(each, str) for each in value) and len(set(value)) == len(value)
        return are_names and (keyword == "required" or (bool(value) and set(value) <= set(_TYPES)))
    if keyword in _STRINGS:
        return isinstance(value, str)
    if keyword in BY_NAME:
        return isinstance(value, dict) and all(isinstance(part, (dict, bool)) for part in value.values())
    if keyword in BRANCHES:
        return isinstance(value, list) and bool(value) and all(isinstance(part, (dict, bool)) for part in value)
    if keyword in SINGLE:
        return isinstance(value, (dict, bool))
    if keyword in ("enum", "examples"):
        return isinstance(value, list)
    if keyword in _NUMBERS:
        return type(value) in (int, float)
    if keyword in _COUNTS:
        return type(value) is int and value >= 0
    return isinstance(value, bool) if keyword in _FLAGS else keyword not in _RARE


@cache
def _validator() -> Any:
    from jsonschema import Draft202012Validator

    # The user's schema is only the data here, so none of its references is followed.
    return Draft202012Validator(Draft202012Validator.META_SCHEMA)


def _complaint(keyword: str, value: object) -> str | None:
    error = next(_validator().iter_errors({keyword: value}), None)
    return str(error.message) if error else None


def _flaw(node: Node, keyword: str, value: Any, reason: str) -> Flaw:
    place, is_certain = node.at(keyword), True
    fix = f"Correct `{keyword}`, or leave it out."
    if keyword == "type":
        names = value if isinstance(value, list) else [value]
        if wrong := [str(name) for name in names if name not in _TYPES]:
            meant = _MEANT_TYPES.get(wrong[0].lower(), wrong[0].lower())
            reason = f"there is no type `{wrong[0][:_MAX_SHOWN]}`"
            fix = f"Write {json.dumps(meant)}." if meant in _TYPES else f"Use one of {', '.join(_TYPES)}."
    elif keyword == "required" and isinstance(value, bool):
        reason = "it must be a list of names"
        name = json.dumps(node.path[-1], ensure_ascii=False) if node.path else "..."
        fix = f'Write `"required": [{name}]` beside the `properties` that hold it.' if value else "Leave it out."
    elif keyword == "required" and isinstance(value, list) and all(isinstance(name, str) for name in value):
        # A test that we could not follow may keep the two apart.
        reason, fix, is_certain = "it lists a name twice", "List each name once.", False
    elif keyword == "properties" and isinstance(value, dict):
        name = next(name for name, part in value.items() if not isinstance(part, (dict, bool)))
        reason, place = f"the value of `{name}` is not a schema", place_of(name) or place
        fix = f'Give it a schema, such as `"{name}": {{"type": "string"}}`.'
        if name in ("required", "additionalProperties", "type", "description"):
            fix = f"Move `{name}` out of `properties`, to stand beside it."
    elif keyword == "items" and isinstance(value, list):
        reason, is_certain = "a list is the form of older drafts", False
        fix = 'Give `items` one schema, such as `{"anyOf": [...]}`.'
    elif keyword.startswith("exclusive") and isinstance(value, bool):
        reason, fix, is_certain = "a boolean is the form of draft 4", f"Give `{keyword}` the bound itself.", False
    what = f"`{keyword}` of {node.label} is not valid JSON Schema: {reason[: 2 * _MAX_SHOWN]}"
    return Flaw(what, fix, place, is_certain, is_universal=keyword in ("type", "required", "properties"))
