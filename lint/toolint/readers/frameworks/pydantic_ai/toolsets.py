"""Adds Pydantic AI tools and toolsets to a role, and applies the wrappers that rename, filter or rewrite them."""

from __future__ import annotations

from dataclasses import replace

from toolint.evaluate.core import containers
from toolint.evaluate.core.state import Slot
from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import MISSING, Dict, Instance, Item, Seq, Value
from toolint.model import FALSE, TRUE, Condition, Exposure, Kind, Offer, Text, Tool
from toolint.readers.builder.heap_tools import TOOL, TOOL_SCHEMA
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.builder.tools import make_tool
from toolint.readers.frameworks.pydantic_ai import library as lib

_POSITION = Slot[int | None](None)  # of a definition that a `prepare` function is given: which offer it stands for


def context(builder: RoleBuilder) -> Value:
    return builder.it.request_value("ctx")


def call_with_context(builder: RoleBuilder, function: Value) -> Value:
    """Calls a function that may or may not take the run's context."""
    return builder.call_back(function, context(builder))


def overrides(subject: Instance, *methods: str) -> bool:
    return subject.cls is not None and any(subject.cls.lookup(name) is not MISSING for name in methods)


def add_instructions(builder: RoleBuilder, value: Value) -> None:
    builder.add_prompt(builder.text(value, context(builder)))


def add_own(builder: RoleBuilder, holder: Instance) -> None:
    """What an agent, a function toolset or a capability was given, and what its decorators registered."""
    for slot in (lib.SYSTEM_PROMPTS, lib.INSTRUCTIONS):
        for item in builder.it.items(slot.get(holder)):
            builder.add_prompt(builder.text(item.value, context(builder)).only_when(item.when))
    for tools in (lib.GIVEN_TOOLS.get(holder), lib.TOOLS.get(holder)):
        builder.each(tools, lambda tool: add_tool(builder, tool))
    for toolsets in (holder.attrs.get("toolsets"), holder.attrs.get("mcp_servers"), lib.TOOLSETS.get(holder)):
        add_toolsets(builder, toolsets)
    if holder.escaped:
        builder.unresolved(holder.escaped)


def add_tool(builder: RoleBuilder, tool: Value) -> None:
    it, mark = builder.it, builder.mark()
    if innermost(tool) and not (isinstance(tool, Instance) and tool.is_a(TOOL)):
        tool = it.call(lib.FUNCTION_TOOL, tool)
    builder.tool_or_function(tool, lib.STYLE)
    if isinstance(tool, Instance) and tool.is_a(TOOL):
        if (prepare := tool.attrs.get("prepare")) is not None:
            prepared(builder, mark, prepare, singly=True)
        if overrides(tool, "prepare_tool_def"):
            builder.gap("its class has its own way to prepare a tool", tool.span)
        defer(builder, mark, tool.attrs.get("defer_loading"))


def add_toolsets(builder: RoleBuilder, toolsets: Value) -> None:
    builder.each(toolsets, lambda toolset: _add_toolset(builder, toolset))


def add_toolset(builder: RoleBuilder, toolset: Value) -> None:
    add_toolsets(builder, builder.it.seq([toolset]))


def _add_toolset(builder: RoleBuilder, toolset: Value) -> None:
    it, mark = builder.it, builder.mark()
    if not (isinstance(toolset, Instance) and toolset.is_a(lib.TOOLSET)):
        if innermost(toolset):
            add_toolset(builder, call_with_context(builder, toolset))
        else:
            builder.unresolved(toolset)
        return
    if toolset.is_a(lib.FUNCTION_TOOLSET):
        add_own(builder, toolset)
        defer(builder, mark, lib.DEFER_LOADING.get(toolset))
    elif toolset.is_a(lib.WRAPPER):
        add_toolset(builder, it.attribute(toolset, "wrapped"))
        _unwrap(builder, mark, toolset)
    elif toolset.is_a(lib.COMBINED):
        add_toolsets(builder, it.attribute(toolset, "toolsets"))
    elif toolset.is_a(lib.DYNAMIC):
        add_toolset(builder, it.attribute(toolset, "toolset_func"))
    elif toolset.is_a(lib.EXTERNAL):
        builder.each(it.attribute(toolset, "tool_defs"), lambda definition: _add_external(builder, definition))
    elif toolset.is_a(lib.MCP_SERVER):
        add_server(builder, toolset)
    else:
        builder.unresolved(toolset)
    if overrides(toolset, "get_tools", "for_run", "for_run_step"):
        builder.gap("its toolset has its own way to list tools", toolset.span)
    if overrides(toolset, "get_instructions"):
        add_instructions(builder, it.attribute(toolset, "get_instructions"))


def add_server(builder: RoleBuilder, server: Instance) -> None:
    prefix = builder.it.string(server.attrs.get("tool_prefix"))
    label = builder.it.string(server.attrs.get("id"))
    mark, forwards = builder.mark(), server.attrs.get("include_instructions") is True
    rename = (lambda name: f"{prefix}_{name}") if prefix else None
    builder.mcp_server(label, server.span, rename, server, forwards_instructions=forwards)
    is_prefix_unknown = not prefix and server.attrs.get("tool_prefix", server.open) is not None
    if is_prefix_unknown or not server.is_a(lib.MCP_SERVER):  # a capability may hand the server to the provider
        builder.unfollowed(mark)


def _add_external(builder: RoleBuilder, definition: Value) -> None:
    it = builder.it
    if not (isinstance(definition, Instance) and definition.is_a(lib.DEFINITION)):
        builder.unresolved(definition)
        return
    made = make_tool(
        it, None, lib.STYLE, it.attribute(definition, "name"), definition.attrs.get("description") or Text()
    )
    TOOL_SCHEMA.set(made, definition.attrs.get("parameters_json_schema") or {"type": "object", "properties": {}})
    made.span = definition.span
    builder.tool(made)


def _unwrap(builder: RoleBuilder, mark: int, wrapper: Instance) -> None:
    it = builder.it
    if wrapper.is_a(lib.PREFIXED):
        prefixed(builder, mark, wrapper)
    elif wrapper.is_a(lib.RENAMED):
        _renamed(builder, mark, wrapper)
    elif wrapper.is_a(lib.FILTERED):
        keeps = it.attribute(wrapper, "filter_func")
        builder.filtered(mark, lambda tool: _accepts(builder, keeps, tool))
    elif wrapper.is_a(lib.PREPARED):
        prepared(builder, mark, it.attribute(wrapper, "prepare_func"))
    elif wrapper.is_a(lib.DEFERRING):
        names = wrapper.attrs.get("tool_names")
        defer_chosen(builder, mark, True if names is None else names)


def prefixed(builder: RoleBuilder, mark: int, wrapper: Instance) -> None:
    if (prefix := builder.it.string(wrapper.attrs.get("prefix"))) is not None:
        builder.renamed(mark, lambda name: f"{prefix}_{name}")
    else:
        del builder.offers[mark:]
        builder.unfollowed(mark)
        builder.gap("the prefix of these tools is known only at run time", wrapper.span)


def _renamed(builder: RoleBuilder, mark: int, wrapper: Instance) -> None:
    it, table = builder.it, builder.it.settle(wrapper.attrs.get("name_map"))
    entries = containers.entries_of(it, table) if isinstance(table, Dict) else []
    pairs = [(it.string(entry.value), it.string(entry.key)) for entry in entries if entry.when is TRUE]
    new_names = {old: new for old, new in pairs if old and new}
    if not isinstance(table, Dict) or table.open or len(new_names) < len(entries):
        builder.gap("the new names of these tools are known only at run time", wrapper.span)
    builder.renamed(mark, lambda name: new_names.get(name, name))


def _definition(builder: RoleBuilder, tool: Tool) -> Instance:
    made = builder.it.create(lib.DEFINITION, name=Text.plain(tool.name), description=tool.description)
    made.attrs["metadata"] = builder.it.unknown("metadata", kind=Kind.UNCLEAR)
    return made


def _accepts(builder: RoleBuilder, test: Value, tool: Tool) -> Condition:
    return builder.it.truth(builder.call_back(test, context(builder), _definition(builder, tool)))


def defer(builder: RoleBuilder, mark: int, switch: Value) -> None:
    if builder.it.narrow(builder.it.truth(switch)) is TRUE:
        defer_chosen(builder, mark, True)


def defer_chosen(builder: RoleBuilder, mark: int, chosen: Value) -> None:
    """`chosen` is True for all, a list of names, or a test. A tool that may or may not be deferred stays visible."""
    it = builder.it

    def is_chosen(tool: Tool) -> bool:
        if innermost(chosen):
            return _accepts(builder, chosen, tool) is TRUE
        if isinstance(chosen, Seq):
            return it.logic.contains(chosen, Text.plain(tool.name)) is TRUE
        return chosen is True or it.string(chosen) == "all"

    if chosen is not None and chosen is not False:
        builder.unfollowed(mark)  # whether the search tool is added is settled before a server's tools are known
    builder.changed(mark, lambda offer: replace(offer, exposure=Exposure.DEFERRED) if is_chosen(offer.tool) else offer)


def prepared(builder: RoleBuilder, mark: int, prepare: Value, *, singly: bool = False) -> None:
    """Passes the offers since `mark` through a function that gives back those to keep, perhaps rewritten."""
    it, offers = builder.it, builder.offers[mark:]
    del builder.offers[mark:]
    builder.unfollowed(mark)
    definitions = [_definition(builder, offer.tool) for offer in offers]
    for position, definition in enumerate(definitions):
        _POSITION.set(definition, position)

    def take(function: Value, definition: Value) -> None:
        position = _POSITION.get(definition)
        if isinstance(definition, Instance) and position is not None:
            _offer_as_prepared(builder, offers[position], definition, function)
        else:
            _add_external(builder, definition)

    def run(function: Value) -> None:
        items = [Item(offer.when, definition) for offer, definition in zip(offers, definitions, strict=True)]
        if function is None:
            result: Value = containers.collect(it, items)
        elif singly:
            answers = [item._replace(value=builder.call_back(function, context(builder), item.value)) for item in items]
            result = containers.collect(it, answers)
        else:
            result = builder.call_back(function, context(builder), containers.collect(it, items))
        gaps = len(builder.gaps)
        builder.each(result, lambda definition: take(function, definition))
        if len(builder.gaps) > gaps:  # we lost track of some, and any of them may well be there
            kept = {offer.tool.name for offer in builder.offers[mark:]}
            builder.offers += [replace(each, when=each.when & it.path) for each in offers if each.tool.name not in kept]

    it.each(prepare, run)


def _offer_as_prepared(builder: RoleBuilder, offer: Offer, definition: Instance, function: Value) -> None:
    it, tool, inner = builder.it, offer.tool, innermost(function)
    name = it.string(definition.attrs.get("name"))
    if name is None:
        builder.gap("a tool gets its name at run time", definition.span)
    elif name != tool.name:
        tool = replace(tool, name=name, aliases=(tool.name, *tool.aliases))
    if (description := definition.attrs.get("description")) is not tool.description:
        tool = replace(tool, description=builder.text(description))
    if inner and "parameters_json_schema" in it.source_of(inner):
        tool = replace(tool, schema_is_complete=False, definition=None, demands=())
    if (when := offer.when & it.path) is not FALSE:
        builder.offers.append(replace(offer, tool=tool, when=when))
        defer(builder, len(builder.offers) - 1, definition.attrs.get("defer_loading"))
