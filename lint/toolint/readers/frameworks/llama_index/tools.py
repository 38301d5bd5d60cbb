"""LlamaIndex's tools and tool specs. Checked against llama-index-core 0.14.26."""

from __future__ import annotations

import re
from dataclasses import replace

from toolint.evaluate.core import containers
from toolint.evaluate.core.library import Library, LibraryClass
from toolint.evaluate.core.state import Slot
from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import MISSING, Args, Dict, Instance, Item, Seq, Value
from toolint.evaluate.python import facts
from toolint.evaluate.python.interpreter import Interpreter
from toolint.model import EMPTY, Text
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
    outline_schema,
    set_function,
)
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.builder.tools import make_tool
from toolint.syntax.documents import Unresolved

LIBRARY = Library("llama_index", distributions=["llama-index", "llama-index-core"])

STYLE = Style(argument_texts=("field", "annotated"), dropped_types=("Context",), forwards=ANY_ERROR)
# It reads `name (type): text`, but not a bare `name: text`.
_DOCUMENTED_ARGUMENT = r":param \w+: |(?m:^[ \t]*\w+ *\(.*\):)"

_METADATA = LIBRARY.cls("ToolMetadata", "description name fn_schema return_direct")
_TOOL = LIBRARY.cls("BaseTool AsyncBaseTool", base=TOOL)
FUNCTION_TOOL = LIBRARY.cls("FunctionTool", "fn metadata async_fn", base=_TOOL)
_QUERY_TOOL = LIBRARY.cls("QueryEngineTool", "query_engine metadata", base=_TOOL)
_RETRIEVER_TOOL = LIBRARY.cls("RetrieverTool", "retriever metadata", base=_TOOL)
_SPEC = LIBRARY.cls("BaseToolSpec")
# Set on metadata that is derived from a function's signature: whether we know which parameters are already bound.
_KNOWS_BOUND = Slot(False)

_TOOL.getter("name")(lambda it, tool: it.attribute(it.attribute(tool, "metadata"), "name"))
_TOOL.getter("description")(lambda it, tool: it.attribute(it.attribute(tool, "metadata"), "description"))


@FUNCTION_TOOL.method("__init__")
def _init_function_tool(it: Interpreter, tool: Instance, args: Args) -> None:
    function = or_else(it, tool.attrs.get("fn"), lambda: tool.attrs.get("async_fn", tool.open))
    set_function(tool, function, STYLE)


@FUNCTION_TOOL.static("from_defaults")
def _from_function(it: Interpreter, args: Args) -> Value:
    function = or_else(it, args.get(0, "fn"), lambda: args.get(5, "async_fn", args.open))
    return it.each(function, lambda one: _function_tool(it, one, args))


def _function_tool(it: Interpreter, function: Value, args: Args) -> Value:
    bound = it.settle(args.get(9, "partial_params"))
    keys = [it.string(item.value) for item in it.items(bound)] if bound is not None else []
    style = replace(_style_of(it, function), dropped_names=tuple(filter(None, keys)))

    def derived() -> Value:
        name = or_else(it, args.get(1, "name", args.open), lambda: facts.declared_name(it, function))
        description = or_else(it, args.get(2, "description", args.open), lambda: _about(it, function, name, style))
        metadata = it.create(_METADATA, description, name, args.get(4, "fn_schema", args.open))
        _KNOWS_BOUND.set(metadata, all(keys))
        return metadata

    made = it.create(FUNCTION_TOOL, function, or_else(it, args.get(6, "tool_metadata"), derived))
    TOOL_STYLE.set(made, style)
    return made


def _style_of(it: Interpreter, function: Value) -> Style:
    is_documented = re.search(_DOCUMENTED_ARGUMENT, facts.docstring_of(it, function).flat)
    return replace(STYLE, argument_texts=("field", "annotated", "docstring")) if is_documented else STYLE


def _about(it: Interpreter, function: Value, name: Value, style: Style) -> Text:
    contexts = [each.name for each in facts.parameters_of(it, function) or () if "Context" in each.type_names]
    signature = facts.printed_signature(it, function, [*contexts, *style.dropped_names, "self"])
    # The first line is the framework's, so the name in it is no mention.
    spelt = it.string(name)
    head = Text.plain(spelt) if spelt else it.text(name)
    return (head + signature + Text.plain("\n") + facts.docstring_of(it, function)).strip()


def _index_tool(model: LibraryClass, name_position: int, default_name: str) -> None:
    @model.static("from_defaults")
    def from_defaults(it: Interpreter, args: Args) -> Value:
        name = or_else(it, args.get(name_position, "name", args.open), lambda: Text.plain(default_name))
        given = args.get(name_position + 1, "description", args.open)
        standard = Text.plain("Searches a knowledge base with a query in natural language, and gives what it finds.")
        made = it.call(model, args.get(0), it.call(_METADATA, or_else(it, given, lambda: standard), name))
        if given is None and isinstance(made, Instance):
            IS_BUILTIN.set(made, True)
        return made


_index_tool(_QUERY_TOOL, 1, "query_engine_tool")
_index_tool(_RETRIEVER_TOOL, 2, "retriever_tool")


@_SPEC.method("to_tool_list", "to_tool_list_async")
def _to_tool_list(it: Interpreter, spec: Instance, args: Args) -> Value:
    chosen = args.get(0, "spec_functions", args.open)
    names = it.branch(it.truth(chosen), lambda: chosen, lambda: it.attribute(spec, "spec_functions"))
    given = it.settle(args.get(1, "func_to_metadata_mapping"))
    if (given is not None and not isinstance(given, Dict)) or _defines(spec, "get_metadata_from_fn_name"):
        return it.unknown("to_tool_list()", "this tool spec names its tools at run time")

    def tool(entry: Value) -> Value:
        key = containers.nth(it, entry, 0) if isinstance(entry, Seq) else entry  # a (sync, async) pair
        name = it.string(key)
        if name is None:
            return it.unknown("spec_functions", "the functions of this tool spec are known only at run time")
        options = {"tool_metadata": containers.lookup(it, given, key, None) if given else None}
        if _defines(spec, "get_fn_schema_from_fn_name"):
            options["fn_schema"] = it.call(it.attribute(spec, "get_fn_schema_from_fn_name"), key)
        return _from_function(it, Args([it.attribute(spec, name)], options, args.span))

    items = it.items(names)
    return containers.collect(it, [each if each.many else Item(each.when, it.each(each.value, tool)) for each in items])


def _defines(owner: Instance, name: str) -> bool:
    return owner.cls is not None and owner.cls.lookup(name) is not MISSING


def add_tool(builder: RoleBuilder, value: Value) -> None:
    it = builder.it
    if isinstance(value, Instance) and value.is_a(_TOOL):
        it.each(it.attribute(value, "metadata"), lambda metadata: _add_described(builder, value, metadata))
    elif innermost(value) and not (isinstance(value, Instance) and value.model):
        style = _style_of(it, value)
        made = builder.reading.wrap(value, style)
        made.attrs["description"] = _about(it, value, made.attrs["name"], style)
        builder.tool(made)
    else:
        builder.unresolved(value)


def _add_described(builder: RoleBuilder, tool: Instance, metadata: Value) -> None:
    """The metadata decides what the model sees, and can be changed until the agent runs."""
    it = builder.it
    if not isinstance(metadata, Instance) or not metadata.is_a(_METADATA):
        builder.unresolved(tool)
        return
    if tool.cls:  # its own `name`, if it has one, is not what is sent
        body = next((it.attribute(tool, name) for name in ("acall", "call", "__call__") if _defines(tool, name)), None)
        name, description = it.attribute(metadata, "name"), it.attribute(metadata, "description", EMPTY)
        made = make_tool(it, body or TOOL_FUNCTION.get(tool), STYLE, name, description)
        made.span, made.variables = tool.cls.span, [*tool.variables, tool.cls.name]
        tool = made
    schema: Schema = it.attribute(metadata, "fn_schema", None)
    if schema is None and not _KNOWS_BOUND.is_set(metadata):
        schema = outline_schema("input*") | {"properties": {"input": {"type": "string"}}}
    elif schema is None and not _KNOWS_BOUND.get(metadata):
        schema = Unresolved("its `partial_params` are known only at run time", tool.span)
    TOOL_SCHEMA.set(tool, schema)
    builder.tool(tool)
