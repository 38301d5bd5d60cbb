"""LangChain's tools, in every form. Checked against langchain-core 1.9 and langchain-mcp-adapters 0.3."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace

from toolint.evaluate.core import containers, reshaping
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.state import Slot
from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import MISSING, Args, Builtin, Class, Dict, Instance, Item, Object, Unknown, Value
from toolint.evaluate.python import facts, schemas
from toolint.evaluate.python.interpreter import Interpreter
from toolint.model import FALSE, TRUE, Offer, Text
from toolint.readers.builder import docstrings
from toolint.readers.builder.heap_tools import (
    ANY_ERROR,
    IS_BUILTIN,
    TOOL,
    TOOL_FUNCTION,
    TOOL_SCHEMA,
    TOOL_STYLE,
    Schema,
    Style,
    or_else,
    set_function,
)
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.builder.tools import class_schema, fill_tool
from toolint.wire.hosted import other_names_in

LIBRARY = Library(
    "langchain",
    "langchain_core",
    "langchain_classic",
    "langchain_community",
    distributions=["langchain", "langchain-core", "langchain-classic", "langchain-community"],
)
GRAPH = Library("langgraph", distributions=["langgraph", "langgraph-prebuilt"])
MCP = Library("langchain_mcp_adapters", distributions=["langchain-mcp-adapters"])

_INJECTED = ("ToolRuntime", "InjectedState", "InjectedStore", "InjectedToolArg", "InjectedToolCallId")


def _before_arguments(doc: Text) -> Text:
    """The paragraphs before `Args:`, `Returns:` or `Example:`, joined by spaces."""
    text, paragraphs, start = docstrings.whole(doc), [], 0
    for paragraph in text.flat.split("\n\n"):
        if re.match("Args:|Returns:|Example:", paragraph):
            break
        paragraphs.append(text.slice(start, start + len(paragraph)))
        start += len(paragraph) + 2
    return Text.concat(paragraphs, " ").strip()


_PLAIN = Style(
    describe=lambda doc: reshaping.dedent(doc).strip(),
    argument_texts=("annotated", "field"),
    dropped_types=(*_INJECTED, "RunnableConfig"),
    dropped_names=("run_manager", "callbacks", "self"),
)
_PARSED = replace(_PLAIN, describe=_before_arguments, argument_texts=("docstring", "annotated", "field"))
_BOUND = replace(_PARSED, dropped_types=_INJECTED)  # a bare function in `bind_tools` shows its config

BASE_TOOL = LIBRARY.cls("BaseTool", base=TOOL, defaults={"metadata": None, "tags": None, "extras": None})
_STRUCTURED_TOOL = LIBRARY.cls("StructuredTool", base=BASE_TOOL)
_SIMPLE_TOOL = LIBRARY.cls("Tool", "name func description", base=BASE_TOOL)
TOOL_NODE = GRAPH.cls("ToolNode", "tools")
_MCP_CLIENT = MCP.cls("MultiServerMCPClient", "connections")
_SERVER_TOOLS = Library().cls(
    "ServerTools", "label prefixed connection"
)  # stands in a list for all the tools of one server

_LIBRARY_SCHEMA = Slot[schemas.Json | None](None)  # of a tool that a library makes, unless its `args_schema` is set
_SENDS_ERRORS = Slot(False)  # of a tool or a function: a ToolNode hands its errors to the model


def new_tool(it: Interpreter, name: Value, description: Value, schema: schemas.Json | None) -> Instance:
    """A tool that a library makes. `schema` is None if its parameters are unknown."""
    made = it.create(BASE_TOOL, name=name, description=description)
    _LIBRARY_SCHEMA.set(made, schema)
    return made


@BASE_TOOL.method("__init__")
def _init_tool(it: Interpreter, tool: Instance, args: Args) -> None:
    own = [name for name in ("_run", "_arun") if tool.cls and tool.cls.lookup(name) is not MISSING]
    function = it.attribute(tool, own[0]) if own else tool.attrs.get("func") or tool.attrs.get("coroutine")
    set_function(tool, function, _PLAIN)


def _from_function(it: Interpreter, function: Value, name: Value, description: Value, args: Args) -> Value:
    style = _PARSED if it.truth(args.get(None, "parse_docstring")) is TRUE else _PLAIN
    made = it.create(_STRUCTURED_TOOL, **args.keywords | {"func": function})
    schema = it.settle(args.get(None, "args_schema"))
    if description is None and isinstance(schema, Class) and not facts.docstring_of(it, function):
        description = style.describe(facts.docstring_of(it, schema))
    fill_tool(it, made, function, style, name, description)
    return made


@LIBRARY.function("tools.tool", "agents.tool", "convert.tool", "tools.base.tool")
def _tool(it: Interpreter, args: Args) -> Value:
    description = args.get(None, "description")

    def with_first(first: Value) -> Value:
        def make(function: Value) -> Value:
            return _from_function(it, function, args.open if first is None else first, description, args)

        # An unknown may be a name or a function. Taken for a name, it gives a Gap either way.
        if first is not None and not it.is_string(first) and not isinstance(first, Unknown):
            return _from_function(it, first, None, description, args)
        if (second := args.get(1, "runnable")) is not None:
            return it.each(second, make)
        return Builtin("decorator", lambda it, inner: it.each(inner.get(0), make))

    return it.each(args.get(0, "name_or_callable"), with_first)


@_STRUCTURED_TOOL.static("from_function")
def _structured_from_function(it: Interpreter, args: Args) -> Value:
    function = or_else(it, args.get(0, "func"), lambda: args.get(1, "coroutine"))
    name, description = args.get(2, "name", args.open), args.get(3, "description")
    return it.each(function, lambda one: _from_function(it, one, name, description, args))


@_SIMPLE_TOOL.static("from_function")
def _simple_from_function(it: Interpreter, args: Args) -> Value:
    given = dict(zip(("func", "name", "description"), args.positional, strict=False)) | args.keywords
    return it.apply(_SIMPLE_TOOL, args.with_arguments([], given))


@LIBRARY.function("create_retriever_tool")
def _retriever_tool(it: Interpreter, args: Args) -> Value:
    return new_tool(it, args.get(1, "name", args.open), args.get(2, "description"), _one_string("query"))


def _one_string(name: str) -> schemas.Json:
    return {"type": "object", "properties": {name: {"type": "string"}}, "required": [name]}


def runnable_as_tool(it: Interpreter, runnable: Instance, args: Args) -> Value:
    unknown = it.unknown("name", "LangChain makes it up from the runnable")
    made = new_tool(it, args.get(None, "name", unknown), args.get(None, "description", unknown), None)
    made.attrs["args_schema"] = args.get(0, "args_schema")
    return made


LIBRARY.function("convert_to_openai_tool", "convert_to_openai_function", "format_tool_to_openai_function")(
    lambda it, args: args.get(0, "tool", args.get(None, "function"))
)


@TOOL_NODE.method("__init__")
def _init_node(it: Interpreter, node: Instance, args: Args) -> None:
    if it.settle(node.attrs.get("handle_tool_errors")) is True:
        for item in it.items(node.attrs.get("tools")):
            for _, tool in it.options(item.value):
                if isinstance(tool, Object):
                    _SENDS_ERRORS.set(tool, True)


@TOOL_NODE.method("__iter__")
def _tools_of_node(it: Interpreter, node: Instance, args: Args) -> Value:
    return it.attribute(node, "tools")


TOOL_NODE.method("with_fallbacks", "with_config")(lambda it, node, args: node)


@_MCP_CLIENT.method("get_tools")
def _server_tools(it: Interpreter, client: Instance, args: Args) -> Value:
    connections, only = it.settle(client.attrs.get("connections")), args.get(None, "server_name")
    labels = it.items(connections) if isinstance(connections, Dict) and only is None else []
    prefixed = client.attrs.get("tool_name_prefix")

    def tools_of(label: Value) -> Value:
        entry = connections.entries.get(it.string(label)) if isinstance(connections, Dict) else None
        return it.call(_SERVER_TOOLS, label, prefixed, entry.value if entry else None)

    return containers.collect(it, [Item(item.when, tools_of(item.value)) for item in labels or [Item(TRUE, only)]])


@MCP.function("load_mcp_tools")
def _load_server_tools(it: Interpreter, args: Args) -> Value:
    given = (args.get(None, name) for name in ("server_name", "tool_name_prefix", "connection"))
    return it.seq([it.call(_SERVER_TOOLS, *given)])


def add_tool(builder: RoleBuilder, value: Value, *, is_bound: bool = False, is_answer: bool = False) -> None:
    """Offers one entry of a list of tools. `is_bound`: it went to `bind_tools`, which parses a function's docstring."""
    it = builder.it
    if isinstance(value, Instance) and value.is_a(BASE_TOOL):
        _settle(it, value)
        builder.tool(value)
    elif isinstance(value, Instance) and value.is_a(_SERVER_TOOLS):
        label = it.string(value.attrs.get("label"))
        is_prefixed = label and it.truth(value.attrs.get("prefixed")) is not FALSE
        mark, rename = builder.mark(), (lambda name: f"{label}_{name}") if is_prefixed else None
        builder.mcp_server(label, value.span, rename, value.attrs.get("connection"))
        if "name" in value.attrs or (is_prefixed and it.truth(value.attrs.get("prefixed")) is not TRUE):
            builder.unfollowed(mark)
    elif isinstance(value, Dict) and "title" in value.entries and "name" not in value.entries:  # a bare JSON Schema
        about = value.entries["description"].value if "description" in value.entries else Text()
        made = new_tool(it, value.entries["title"].value, about, None)
        TOOL_SCHEMA.set(made, value)
        made.span = value.span
        builder.tool(made)
    elif isinstance(value, Dict):
        mark = builder.mark()
        builder.wire_tool(value)
        builder.peers |= other_names_in(builder.offers[mark:])
    elif isinstance(value, Class) and not any(base in (BASE_TOOL, _STRUCTURED_TOOL) for base in value.foreign):
        made = builder.reading.wrap(value, replace(_PLAIN, describe=docstrings.whole))
        TOOL_SCHEMA.set(made, _without_injected(it, value))
        if is_answer:  # the framework makes the model end with it, so it needs no description
            IS_BUILTIN.set(made, True)
        builder.tool(made)
    else:
        style = _BOUND if is_bound else _PLAIN
        builder.tool_or_function(value, replace(style, forwards=ANY_ERROR) if _SENDS_ERRORS.get(value) else style)


def _settle(it: Interpreter, tool: Instance) -> None:
    """Takes in the attributes that code may set after the tool is built."""
    if not TOOL_STYLE.is_set(tool):
        _init_tool(it, tool, Args([], {}, it.here))
    TOOL_SCHEMA.set(tool, _current_schema(it, tool))
    if _SENDS_ERRORS.get(tool):
        TOOL_STYLE.set(tool, replace(TOOL_STYLE.get(tool), forwards=ANY_ERROR))
    elif it.settle(it.attribute(tool, "handle_tool_error", None)) is True:
        TOOL_STYLE.set(tool, replace(TOOL_STYLE.get(tool), forwards=("ToolException",)))


def _current_schema(it: Interpreter, tool: Instance) -> Schema:
    given = it.settle(it.attribute(tool, "args_schema", None))
    if given is None:
        return _one_string("__arg1") if tool.is_a(_SIMPLE_TOOL) else _LIBRARY_SCHEMA.get(tool)
    return _without_injected(it, given) if isinstance(given, Class) else given


def _without_injected(it: Interpreter, cls: Class) -> Schema:
    injected = {field.name for field in schemas.fields_of(it, cls) if not field.type_names.isdisjoint(_INJECTED)}
    if not injected:
        return cls
    schema: schemas.Json = class_schema(it, cls, _PLAIN)
    schema["properties"] = {name: part for name, part in schema["properties"].items() if name not in injected}
    schema["required"] = [name for name in schema.get("required", ()) if name not in injected]
    return schema


def forward_errors(builder: RoleBuilder, applies: Callable[[str], bool] = lambda _: True) -> None:
    """Whatever the tools offered so far raise reaches the model."""
    reading = builder.reading

    def change(offer: Offer) -> Offer:
        made = reading.source_of(offer.tool)
        function = TOOL_FUNCTION.get(made)
        if not (inner := innermost(function)) or not applies(offer.tool.name):
            return offer
        style = Style(forwards=ANY_ERROR)
        return replace(offer, tool=reading.with_results(offer.tool, reading.trial(function), style, inner.span.file))

    builder.changed(0, change)
