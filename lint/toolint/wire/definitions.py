"""What counts as a tool definition. Every reader, the audit and `snapshot` ask here.

{"name": "forecast", "input_schema": {...}}                                   Anthropic; MCP has `inputSchema`
{"type": "function", "name": "forecast", "parameters": {...}}                 OpenAI Responses
{"type": "function", "function": {"name": "forecast", "parameters": {...}}}   OpenAI Chat; Ollama
{"toolSpec": {"name": "forecast", "inputSchema": {"json": {...}}}}            Bedrock
{"functionDeclarations": [{"name": "forecast", "parameters": {...}}]}         Gemini
"""

from __future__ import annotations

from collections.abc import Mapping
from collections.abc import Set as AbstractSet
from typing import Any

from toolint.model.definition import Wrapper
from toolint.wire.values import exact, field, items

SCHEMA_KEYS = ("inputSchema", "input_schema", "parameters", "parametersJsonSchema", "parameters_json_schema")
WRAPPER_KEYS = ("function", "custom", "toolSpec")
# A dict with one of these keys is one entry of a list of tools, and not a map from names to tools.
ENTRY_KEYS = ("type", "name", "function", "toolSpec", "function_declarations", "functionDeclarations")
_MCP_FIELDS = {
    "name": str,
    "title": str,
    "description": str,
    "inputSchema": dict,
    "outputSchema": dict,
    "annotations": dict,
}


def is_definition(entry: object) -> bool:
    """Whether the shape alone proves it. A name and a description don't: a catalogue of hammers has those too."""
    kind = field(entry, "type")
    if kind == "namespace":
        return any(map(is_definition, items(field(entry, "tools"))))
    if field(entry, "functionDeclarations") is not None:
        return True
    if wrapped := field(entry, "toolSpec") or (field(entry, kind) if kind == "function" or kind == "custom" else None):
        is_call = (
            field(wrapped, "arguments", "input") is not None and field(wrapped, "description", *SCHEMA_KEYS) is None
        )
        return isinstance(field(wrapped, "name"), str) and not is_call
    return _has_name_and_schema(entry) or _has_name_and_schema(field(entry, "function"))


def may_be_definition(entry: object) -> bool:
    """The looser test, for data that is already known to hold tools. The name may be the entry's key in a map."""
    return field(entry, "name", "description", "function", *SCHEMA_KEYS) is not None


def has_definition_keys(keys: AbstractSet[object]) -> bool:
    """The test for a dict in source code, whose values have not been evaluated."""
    return "name" in keys and "in" not in keys and has_entry_keys(keys)  # OpenAPI says where a parameter is `in`


def has_entry_keys(keys: AbstractSet[object]) -> bool:
    """The same for an entry of a table, whose key is the tool's name."""
    takes = (key in SCHEMA_KEYS or key == "schema" or str(key).endswith("_parameters") for key in keys)
    return "description" in keys and any(takes)


def name_of(entry: object) -> str | None:
    """The name that an entry gives its tool, inside any wrapper."""
    for holder in (entry, field(entry, *WRAPPER_KEYS)):
        if isinstance(name := field(holder, "name"), str):
            return name
    return None


def mcp_fields(entry: object) -> dict[str, Any]:
    """The fields of an entry of `tools/list` that have the type which MCP specifies."""
    fields = entry if isinstance(entry, dict) else {}
    return {key: fields[key] for key, kind in _MCP_FIELDS.items() if isinstance(fields.get(key), kind)}


def wrapper_of(entry: Mapping[Any, object]) -> Wrapper | None:
    """Which API the entry was written for."""
    is_typed = entry.get("type") is not None
    if is_typed and exact(entry["type"]) != "function":
        return None
    if field(entry, "function") is not None:
        if "name" in entry:  # written to suit two APIs
            return None
        return "openai-chat" if is_typed else "untyped-chat"
    if field(entry, "name") is not None:
        return "openai-responses" if is_typed else "named"
    if field(entry, "toolSpec") is not None:
        return "bedrock"
    return "gemini" if field(entry, "functionDeclarations") is not None else None


def _has_name_and_schema(entry: object) -> bool:
    if not isinstance(field(entry, "name"), str):
        return False
    if isinstance(field(entry, "inputSchema"), Mapping):
        return True
    schema = field(entry, *SCHEMA_KEYS)
    return field(schema, "type") in ("object", "OBJECT") or isinstance(field(schema, "properties"), Mapping)
