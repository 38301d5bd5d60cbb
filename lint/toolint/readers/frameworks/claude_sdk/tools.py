"""The Claude Agent SDK's own tools and in-process servers. Checked against claude-agent-sdk 0.2.205."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

from toolint.evaluate.core import containers, plain
from toolint.evaluate.core.evaluator import Evaluator
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.values import (
    Args,
    Builtin,
    Class,
    Dict,
    Generic,
    Instance,
    Unknown,
    Value,
    last_name,
    span_of,
)
from toolint.evaluate.python import schemas
from toolint.evaluate.python.interpreter import Interpreter
from toolint.model import TRUE, Exposure, Offer, Text
from toolint.readers.builder.collector import Collector
from toolint.readers.builder.heap_tools import ANY_ERROR, TOOL, TOOL_SCHEMA, Style, set_function
from toolint.readers.hosts.claude_code.tools import claude_tools, mcp_name
from toolint.syntax.documents import Unresolved, rendered

LIBRARY = Library("claude_agent_sdk", "claude_code_sdk", distributions=["claude-agent-sdk", "claude-code-sdk"])

SDK_TOOL = LIBRARY.cls("SdkMcpTool", "name description input_schema handler annotations", base=TOOL)
SERVER = LIBRARY.cls("InProcessServer", "name version tools", lists="tools")
_STYLE = Style(forwards=ANY_ERROR)
_TYPES = {"int": "integer", "float": "number", "bool": "boolean", "list": "array", "dict": "object"}
_MAX_DEPTH = 8

LIBRARY.function(
    "McpHttpServerConfig", "McpSSEServerConfig", "McpSdkServerConfig", "McpStdioServerConfig",
    "SystemPromptCustom", "SystemPromptFile", "SystemPromptPreset", "ToolsPreset",
)(lambda it, args: it.apply(it.external("builtins.dict"), args))  # fmt: skip


@LIBRARY.function("tool")
def _tool(it: Interpreter, args: Args) -> Value:
    def decorate(it: Interpreter, inner: Args) -> Value:
        given = [args.get(index, name, args.open) for index, name in enumerate(SDK_TOOL.positional[:3])]
        return it.call(SDK_TOOL, *given, inner.get(0))

    return Builtin("decorator", decorate)


@SDK_TOOL.method("__init__")
def _init_tool(it: Interpreter, tool: Instance, args: Args) -> None:
    schema = _input_schema(it, it.settle(it.attribute(tool, "input_schema")))
    set_function(tool, tool.attrs.get("handler"), _STYLE)
    TOOL_SCHEMA.set(tool, schema)


@LIBRARY.function("create_sdk_mcp_server")
def _create_server(it: Interpreter, args: Args) -> Value:
    return it.record(type=Text.plain("sdk"), name=args.get(0, "name"), instance=it.apply(SERVER, args))


def _input_schema(it: Interpreter, given: Value) -> Any:
    if isinstance(given, Class):  # any class but a TypedDict, a Pydantic model too, gives no parameters
        return _of_type(it, given) if "TypedDict" in given.foreign_names else {"type": "object", "properties": {}}
    if not isinstance(given, Dict) or given.open or given.strays:
        return Unresolved("its schema is built at run time", it.here)
    entries = {name: each.value for each in containers.entries_of(it, given) if (name := it.string(each.key))}
    if "properties" in entries and it.is_string(entries.get("type")):
        return plain.to_data(it, given)
    properties = {name: _of_type(it, annotation) for name, annotation in entries.items()}
    return {"type": "object", "properties": properties, "required": list(properties)}


def _of_type(it: Interpreter, annotation: Value, depth: int = 0) -> Any:
    """The SDK knows few types, and calls every other one a string."""
    it.steps += 1
    if isinstance(annotation, Unknown) or depth > _MAX_DEPTH or it.is_spent:
        return {}
    if isinstance(annotation, Class) and "TypedDict" in annotation.foreign_names:
        fields = schemas.fields_of(it, annotation)
        properties = {field.name: _of_type(it, field.annotation, depth + 1) for field in fields}
        required = [field.name for field in fields if field.is_required or "Required" in field.type_names]
        return {"type": "object", "properties": properties, "required": required}
    name, parts = last_name(annotation), annotation.parameters if isinstance(annotation, Generic) else ()
    if parts and name in ("Annotated", "Required", "NotRequired", "ReadOnly"):
        text = next((part for part in parts[1:] if isinstance(part, Text)), None)
        return _of_type(it, parts[0], depth + 1) | ({"description": rendered(text)} if text else {})
    if parts and name in ("Union", "Optional"):
        members = [_of_type(it, part, depth + 1) for part in parts if part is not None]
        return members[0] if len(members) == 1 else {"anyOf": members}
    kind = _TYPES.get(name.lower(), "string")
    return {"type": kind} | ({"items": _of_type(it, parts[0], depth + 1)} if parts and kind == "array" else {})


def setting(it: Evaluator, holder: Value, key: str) -> Value:
    """An entry of a dict, or None."""

    def entry(one: Value) -> Value:
        if isinstance(one, Dict):
            return containers.lookup(it, one, Text.plain(key), None)
        return one if isinstance(one, Unknown) else None

    return it.each(holder, entry)


def add_servers(builder: Collector, servers: Value, exposure: Exposure) -> None:
    it = builder.it

    def add_all(table: Value) -> None:
        if isinstance(table, Dict):
            for when, key, config in containers.entries_of(it, table):
                with it.on_path(it.path & when):
                    it.each_spelling(key, partial(add, config))
            for item in containers.unknown_entries(it, table):
                builder.unresolved(item.value)
        elif table is not None:
            builder.mcp_server(None, span_of(table))

    def add(config: Value, key: Value) -> None:
        label = it.string(key)
        is_pinned = it.truth(setting(it, config, "alwaysLoad")) is TRUE
        it.each(config, lambda one: _add_server(builder, label, one, Exposure.VISIBLE if is_pinned else exposure))

    it.each(servers, add_all)


def _add_server(builder: Collector, label: str | None, config: Value, exposure: Exposure) -> None:
    it, mark = builder.it, builder.mark()
    server, span = it.settle(setting(it, config, "instance")), span_of(config)
    if config is None:
        return
    if label is None:
        builder.mcp_server(None, span)
    elif isinstance(server, Instance) and server.is_a(SERVER):
        builder.words.add(label)
        builder.each(it.attribute(server, "tools", None), lambda tool: builder.tool_or_function(tool, _STYLE))
        builder.changed(mark, lambda offer: _as_sent(offer, exposure))
        builder.renamed(mark, lambda name: mcp_name(label, name))
    else:
        builder.mcp_server(label, span, lambda name: mcp_name(label, name), config, forwards_instructions=True)
        builder.changed(mark, lambda offer: replace(offer, exposure=exposure))


def _as_sent(offer: Offer, exposure: Exposure) -> Offer:
    tool, limit = offer.tool, claude_tools().description_limit
    if len(tool.description.flat) > limit and not tool.description.is_conditional:
        tool = replace(tool, description=tool.description.slice(0, limit))
    return replace(offer, tool=tool, exposure=exposure)
