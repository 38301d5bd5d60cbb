"""Strands Agents. Checked against strands-agents 1.70."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from toolint.evaluate.core import containers
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.splicing import lines_of
from toolint.evaluate.core.state import ListSlot, Slot
from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import (
    Args,
    Bound,
    Class,
    Dict,
    FilePath,
    Instance,
    Module,
    Seq,
    Unknown,
    Value,
    span_of,
)
from toolint.evaluate.python.interpreter import Interpreter
from toolint.evaluate.python.stdlib.data import copy_instance
from toolint.model import FALSE, Role, Text
from toolint.project.files import join, normal, parent, stem
from toolint.readers.builder import docstrings
from toolint.readers.builder.heap_tools import (
    ANY_ERROR,
    IS_BUILTIN,
    TOOL,
    TOOL_FUNCTION,
    TOOL_SCHEMA,
    Style,
    or_else,
    outline_schema,
)
from toolint.readers.builder.reading import Reading
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.builder.tools import decorator, fill_tool, make_tool
from toolint.readers.frameworks.catalogue import Reader

LIBRARY = Library("strands", distributions=["strands-agents"])

_AGENT = LIBRARY.cls(
    "Agent BidiAgent", "model messages tools system_prompt structured_output_model", lists="tools", is_role=True
)
_DECORATED = LIBRARY.cls("DecoratedFunctionTool", base=TOOL)
_SPECIFIED = LIBRARY.cls("AgentTool PythonAgentTool", "tool_name tool_spec tool_func")
_MCP_CLIENT = LIBRARY.cls("MCPClient", "transport_callable")
_SWARM = LIBRARY.cls("Swarm", "nodes")
_SKILLS = LIBRARY.cls("AgentSkills", "skills")
_REGISTRY = Library().cls("ToolRegistry", "agent")
_TOOLS = Slot[Seq | None](None)  # of an agent: what its registry holds. None if its class never calls `Agent.__init__`
_OUTPUTS = ListSlot()  # of an agent: the `structured_output_model` of each call

_OPENS_ARGUMENTS = ("args:", "arguments:", "parameters:", "param:", "params:")
_ENDS_ARGUMENTS = r"(?:returns?|yields?|raises?|except|exceptions|examples?|notes?|see ?also|references|ref):"
_OPTIONS_WITH_TOOLS = ("load_tools_from_directory", "context_manager", "memory_manager", "sandbox", "background_tasks")
_LOADERS = frozenset({"load_tool", "mcp_client"})  # library tools with which the model adds further ones
_CHANGES_TOOLS = r"\btool_specs\b|\btool_registry\b(?!\.get_)"


def _without_arguments(doc: Text) -> Text:
    kept, skipping = [], False
    for line in lines_of(docstrings.whole(doc)):
        start = line.flat.strip().lower()
        skipping = start.startswith(_OPENS_ARGUMENTS) or (skipping and not re.match(_ENDS_ARGUMENTS, start))
        if not skipping:
            kept.append(line)
    return Text.concat(kept).strip()


_STYLE = Style(
    describe=_without_arguments,
    argument_texts=("field", "annotated", "docstring"),
    dropped_names=("self", "cls", "agent"),
    forwards=ANY_ERROR,
)


def _entry(it: Interpreter, mapping: Value, key: str, default: Value = None) -> Value:
    return containers.lookup(it, mapping, Text.plain(key), default) if isinstance(mapping, Dict) else default


def _tool(it: Interpreter, function: Value, args: Args) -> Value:
    style, context = _STYLE, args.get(None, "context")
    if it.truth(context) is not FALSE:
        style = replace(style, dropped_names=(*style.dropped_names, it.string(context) or "tool_context"))
    made = it.create(_DECORATED)
    description = args.get(None, "description")
    fill_tool(it, made, function, style, args.get(None, "name", args.open), description)
    if description is None and not made.attrs["description"]:
        made.attrs["description"] = Text.plain(it.string(it.attribute(function, "__name__")) or "")
    if (schema := args.get(None, "inputSchema")) is not None:
        TOOL_SCHEMA.set(made, _entry(it, schema, "json", schema))
    return made


LIBRARY.function("tool")(decorator(_tool))
_DECORATED.getter("tool_name", "__name__")(lambda it, tool: it.attribute(tool, "name"))
_DECORATED.method("__call__")(lambda it, tool, args: it.apply(TOOL_FUNCTION.get(tool), args))


@_DECORATED.method("__get__")
def _bind(it: Interpreter, tool: Instance, args: Args) -> Value:
    function = TOOL_FUNCTION.get(tool)
    if innermost(function):
        tool = copy_instance(it, tool, {})
        TOOL_FUNCTION.set(tool, Bound(function, args.get(0)))
    return tool


@_AGENT.method("__init__")
def _init_agent(it: Interpreter, agent: Instance, args: Args) -> None:
    # The list is read once, so what is appended to it later never reaches this agent.
    _TOOLS.set(agent, containers.collect(it, it.items(agent.attrs["tools"])))


_AGENT.getter("tool_registry")(lambda it, agent: it.call(_REGISTRY, agent))


@_REGISTRY.method("process_tools", "register_tool", "register_dynamic_tool", "replace")
def _register(it: Interpreter, registry: Instance, args: Args) -> Value:
    if tools := _TOOLS.get(registry.attrs["agent"]):
        containers.append(it, tools, next(iter(args.values()), args.open))
    return it.unknown("tool names")


@_REGISTRY.getter("registry", "dynamic_tools")
def _registry_table(it: Interpreter, registry: Instance) -> Value:
    table = it.unknown("registry", "its tool registry is handled directly")
    _register(it, registry, Args([table], {}, it.here))
    return table


@_AGENT.method("__call__", "invoke_async", "stream_async")
def _invoke(it: Interpreter, agent: Instance, args: Args) -> Value:
    if (output := args.get(None, "structured_output_model")) is not None:
        _OUTPUTS.append(it, agent, output)
    return it.unknown("result", "it is the result of a run")


def _as_tool(it: Interpreter, agent: Instance, args: Args) -> Instance:
    own_name = or_else(it, it.attribute(agent, "name", None), lambda: Text.plain("Strands Agents"))
    name = or_else(it, args.get(None, "name", args.open), lambda: own_name)
    about = or_else(it, args.get(None, "description"), lambda: it.attribute(agent, "description", None))
    standard = (
        Text.plain("Use the ") + it.text(name) + Text.plain(" agent as a tool by providing a natural language input")
    )
    made = make_tool(it, None, _STYLE, name, or_else(it, about, lambda: standard))
    request = {"type": "string", "description": "What to ask of the agent."}
    TOOL_SCHEMA.set(made, outline_schema("input*") | {"properties": {"input": request}})
    made.variables += agent.variables[:1]
    return made


_AGENT.method("as_tool")(_as_tool)


@_MCP_CLIENT.method("list_tools_sync", "load_tools")
def _list_tools(it: Interpreter, client: Instance, args: Args) -> Value:
    listing = copy_instance(it, client, {name: value for name, value in args.keywords.items() if value is not None})
    if _allowed_names(it, listing) is None and not _lists_all(it, listing):
        return it.unknown("MCP tools", "the tools of an MCP server are known only at run time")
    return it.seq([listing])


def _lists_all(it: Interpreter, client: Instance) -> bool:
    """Whether every tool of its server comes through, under a name that we can tell."""
    prefix = client.attrs.get("prefix", client.open)
    return client.attrs.get("tool_filters") is None and (prefix is None or it.string(prefix) is not None)


def _allowed_names(it: Interpreter, client: Instance) -> list[str] | None:
    """The names that a client's filters let through, if they are all spelt out."""
    filters = it.settle(client.attrs.get("tool_filters"))
    lists = []
    for key, default in (("allowed", None), ("rejected", it.seq())):
        given = filters.attrs.get(key, default) if isinstance(filters, Instance) else _entry(it, filters, key, default)
        values = containers.certain_values(it, given) if isinstance(given, Seq) else None
        names = [name for value in values or () if (name := it.string(value))]
        if values is None or len(names) < len(values):
            return None
        lists.append(names)
    prefix = client.attrs.get("prefix", client.open)
    return [name for name in lists[0] if name not in lists[1]] if prefix is None or it.string(prefix) else None


def read(reading: Reading) -> Iterator[Role]:
    for agent in reading.it.instances_of(_AGENT):
        with reading.at(agent):
            yield from _read_agent(RoleBuilder(reading, agent, "strands", agent.attrs.get("name")))


def _read_agent(builder: RoleBuilder) -> list[Role]:
    it, agent = builder.it, builder.subject
    it.each(builder.get("system_prompt"), lambda prompt: _add_prompt(builder, prompt))
    if unseen := agent.escaped or agent.open:
        builder.unresolved(unseen)
    builder.each(
        _TOOLS.get(agent) or it.unknown("tools", "its class does not pass on its tools"),
        lambda tool: _add(builder, tool),
    )
    if any(offer.tool.builtin and offer.tool.name in _LOADERS for offer in builder.offers):
        builder.gap("the model can load further tools at run time")
    for option in _OPTIONS_WITH_TOOLS:
        builder.when(agent.attrs.get(option), partial(builder.gap, f"`{option}` may add tools"))
    builder.each(agent.attrs.get("plugins"), lambda plugin: _add_plugin(builder, plugin))
    builder.each(agent.attrs.get("hooks"), lambda hook: _check_hook(builder, hook))
    it.each(agent.attrs.get("structured_output_model"), lambda output: _add_output(builder, output))
    builder.each(_OUTPUTS.get(agent), builder.fields_are_words)
    for swarm in it.instances_of(_SWARM):
        _join_swarm(builder, swarm)
    model = builder.get("model")
    builder.sent_with("bedrock" if model is None or it.is_string(model) else None)
    return list(builder.roles(model=model))


def _add_prompt(builder: RoleBuilder, prompt: Value) -> None:
    it = builder.it

    def text_of(block: Value) -> Value:
        if isinstance(block, Instance):
            return block.attrs.get("text", Text())
        return _entry(it, block, "text", Text()) if isinstance(block, Dict) else block

    if isinstance(prompt, Seq):
        prompt = containers.collect(it, [i._replace(value=it.each(i.value, text_of)) for i in it.items(prompt)])
    builder.prompt(prompt)


def _add(builder: RoleBuilder, value: Value) -> None:
    it = builder.it
    if isinstance(value, Seq):
        builder.each(value, lambda tool: _add(builder, tool))
    elif isinstance(value, Module):
        _add_module(builder, value)
    elif isinstance(value, (Text, FilePath)):
        it.each_spelling(it.text(value), lambda location: _add_located(builder, location))
    elif isinstance(value, Dict) and "path" in value.entries:
        mark, name = builder.mark(), it.string(_entry(it, value, "name"))
        builder.each(it.seq([_entry(it, value, "path")]), lambda path: _add(builder, path))
        builder.changed(mark, lambda offer: offer if name in (None, offer.tool.name) else None)
    elif isinstance(value, Instance):
        _add_object(builder, value)
    elif (function := innermost(value)) and not function.decorators and "TOOL_SPEC" not in function.attrs:
        builder.reading.wrap(value, _STYLE)  # Strands skips it; it stays known as a tool that this role lacks
    else:
        builder.unresolved(value)


def _add_object(builder: RoleBuilder, value: Instance) -> None:
    it = builder.it
    if value.is_a(TOOL):
        builder.tool(value)
        if (function := innermost(TOOL_FUNCTION.get(value))) and re.search(_CHANGES_TOOLS, it.source_of(function)):
            builder.gap("one of its tools changes the tool registry", function.span)
    elif value.is_a(_AGENT):
        made = _as_tool(it, value, Args([], {}, value.span))
        made.span = value.span
        builder.tool(made)
    elif value.is_a(_SPECIFIED):
        _add_specified(builder, it.attribute(value, "tool_spec"), value.attrs.get("tool_func"))
    elif value.is_a(_MCP_CLIENT):
        prefix = it.string(value.attrs.get("prefix"))
        start, names = f"{prefix}_" if prefix else "", _allowed_names(it, value)
        if names is None:
            mark = builder.mark()
            builder.mcp_server(None, value.span, (lambda name: start + name) if prefix else None, value)
            if not _lists_all(it, value):
                builder.unfollowed(mark)
        for name in names or ():
            builder.builtin(start + name, aliases=(name,) if prefix else ())
    else:
        builder.unresolved(value)


def _add_specified(builder: RoleBuilder, spec: Value, function: Value) -> None:
    def add(option: Value) -> None:
        if isinstance(option, Dict):
            builder.wire_tool(option, function)
        else:
            builder.unresolved(option)

    builder.it.each(spec, add)


def _add_module(builder: RoleBuilder, module: Module) -> None:
    """Its decorated functions, imported ones too; failing those, its `TOOL_SPEC`."""
    it, mark = builder.it, builder.mark()
    seen: set[Instance] = set()
    for name in sorted(module.env.vars):
        for when, member in it.options(it.attribute(module, name)):
            if isinstance(member, Instance) and member.is_a(_DECORATED) and member not in seen:
                seen.add(member)
                it.under(when, partial(_add_object, builder, member))
    if len(builder.offers) == mark:
        name = stem(module.folder or module.file)
        _add_specified(builder, it.attribute(module, "TOOL_SPEC"), it.attribute(module, name, None))


def _add_located(builder: RoleBuilder, location: Value) -> None:
    """A file's path, `package.module` or `package.module:function`."""
    it = builder.it
    spelt = it.string(location) or ""
    found: Value = it.unknown(spelt or "path", "a tool is loaded from a place that we can't find")
    if spelt.endswith(".py"):
        paths = (normal(join(folder, spelt)) for folder in ("", parent(builder.subject.span.file)))
        if file := next((path for path in paths if not path.startswith(("..", "/")) and it.files.is_file(path)), None):
            found = it.importer.load_file(file)
    elif re.fullmatch(r"\w+(?:\.\w+)*(?::\w+)?", spelt):
        dotted, _, name = spelt.partition(":")
        found = it.importer.find(dotted, origin=builder.subject.span.file)
        found = it.attribute(found, name) if name else found
    builder.each(it.seq([found]), lambda tool: _add(builder, tool))


def _add_plugin(builder: RoleBuilder, plugin: Value) -> None:
    if isinstance(plugin, Instance) and plugin.is_a(_SKILLS) and not plugin.cls:
        builder.builtin("skills", "skill_name*")
    else:
        builder.unresolved(plugin)


def _check_hook(builder: RoleBuilder, hook: Value) -> None:
    """A hook gets the agent, and so can change its tools."""
    function = innermost(hook)
    if isinstance(hook, Instance) and hook.cls:
        modules = [cls.module for cls in hook.cls.mro]
    else:
        modules = [function.env.module] if function else []
    if not modules or any(builder.it.spells(_CHANGES_TOOLS, module) for module in modules):
        builder.gap("a hook may change its tools", span_of(hook))


def _add_output(builder: RoleBuilder, output: Value) -> None:
    if isinstance(output, Class):
        made = make_tool(
            builder.it,
            output,
            _STYLE,
            description=docstrings.whole(builder.text(builder.it.attribute(output, "__doc__"))),
        )
        TOOL_SCHEMA.set(made, output)
        IS_BUILTIN.set(made, True)
        builder.tool(made)
        builder.fields_are_words(output)
    elif output is not None:
        builder.unresolved(output)


def _join_swarm(builder: RoleBuilder, swarm: Instance) -> None:
    it = builder.it
    nodes = [node for item in it.items(it.attribute(swarm, "nodes")) for _, node in it.options(item.value)]
    is_member = any(node is builder.subject for node in nodes)
    if is_member and not any(offer.tool.name == "handoff_to_agent" for offer in builder.offers):
        builder.builtin("handoff_to_agent", "agent_name* message* context")
    if is_member or any(isinstance(node, Unknown) for node in nodes):
        builder.peers |= {"handoff_to_agent", "complete_swarm_task"}  # early versions had the second
        builder.peers |= {it.string(it.attribute(node, "name", None)) or "" for node in nodes}


READER = Reader((LIBRARY,), ("Agent", "BidiAgent", "Swarm", "process_tools", "register_tool"), read)
