"""The OpenAI Agents SDK. Checked against openai-agents 0.28."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from toolint.evaluate.core.library import Library
from toolint.evaluate.core.state import Slot
from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import (
    MISSING,
    Args,
    Builtin,
    Dict,
    Instance,
    Seq,
    Value,
    last_name,
    span_of,
    variables_of,
)
from toolint.evaluate.python import facts
from toolint.evaluate.python.interpreter import Interpreter
from toolint.evaluate.python.stdlib.data import copy_instance
from toolint.model import FALSE, TRUE, Exposure, Role, Text
from toolint.readers.builder import docstrings
from toolint.readers.builder.heap_tools import (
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
from toolint.readers.builder.tools import decorator, make_tool
from toolint.readers.frameworks.catalogue import Reader
from toolint.wire.hosted import other_names, other_names_in

LIBRARY = Library("agents", distributions=["openai-agents"])

_LOOSE = Style(
    describe=docstrings.before_sections,
    argument_texts=("docstring", "annotated", "field"),
    dropped_types=("RunContextWrapper", "ToolContext"),
)
_STRICT = replace(_LOOSE, all_required=True, closed=True)
_HOSTED = {
    "ApplyPatchTool": "apply_patch",
    "CodeInterpreterTool": "code_interpreter",
    "ComputerTool": "computer",
    "FileSearchTool": "file_search",
    "ImageGenerationTool": "image_generation",
    "LocalShellTool": "local_shell",
    "ShellTool": "shell",
    "ToolSearchTool": "tool_search",
    "WebSearchTool": "web_search",
}
_SANDBOX_TOOLS = ("exec_command", "write_stdin", "apply_patch", "view_image")

_AGENT = LIBRARY.cls("Agent RealtimeAgent", "name", lists="tools handoffs mcp_servers", is_role=True)
_SANDBOX_AGENT = LIBRARY.cls("SandboxAgent", base=_AGENT)
_FUNCTION_TOOL = LIBRARY.cls("FunctionTool CustomTool", "name description params_json_schema on_invoke_tool", base=TOOL)
_HANDOFF = LIBRARY.cls("handoff realtime_handoff", "agent tool_name_override tool_description_override")
_HANDOFF_OBJECT = LIBRARY.cls("Handoff", "tool_name tool_description input_json_schema")
_MCP_SERVER = LIBRARY.cls("MCPServerStdio MCPServerSse MCPServerStreamableHttp", "params")
_TEMPLATE = Library().cls("Template", "agent")  # notes that an agent is cloned to be given other tools
_RUN = Library().cls("Run", "agent")
_STATIC_FILTER = LIBRARY.cls("create_static_tool_filter ToolFilterStatic", "allowed_tool_names blocked_tool_names")
_NAMESPACE = Slot[Value](None)  # of a tool: the name that `tool_namespace` groups it under

# Stands in for the SDK's note on handoffs, which is about as long and names no real tool.
_HANDOFF_NOTE = Text.plain("(The SDK's standard note on handoffs.) " * 11)
LIBRARY.names["RECOMMENDED_PROMPT_PREFIX"] = _HANDOFF_NOTE
LIBRARY.function("prompt_with_handoff_instructions")(
    lambda it, args: _HANDOFF_NOTE + Text.plain("\n\n") + it.text(args.get(0))
)


def _uses_error(handler: Value) -> bool:
    """Whether a `failure_error_function` looks at the exception, which follows the context."""
    function = innermost(handler)
    if function is None:
        return False
    names = facts.signature_of(function).positional[1:]
    return not names or not facts.variables_used(function).isdisjoint(names)


def _function_tool(it: Interpreter, function: Value, args: Args) -> Value:
    style = _LOOSE if it.truth(args.get(None, "strict_mode", True)) is FALSE else _STRICT
    if it.truth(args.get(None, "use_docstring_info", True)) is FALSE:
        style = replace(style, describe=lambda _: Text(), argument_texts=("annotated", "field"))
    if _uses_error(args.get(None, "failure_error_function")):
        style = replace(style, forwards=("*",))
    made = make_tool(
        it, function, style, args.get(None, "name_override", args.open), args.get(None, "description_override")
    )
    made.model = _FUNCTION_TOOL
    made.attrs |= {name: args.keywords[name] for name in ("is_enabled", "defer_loading") if name in args.keywords}
    return made


LIBRARY.function("function_tool", "decorators.tool")(decorator(_function_tool))


@_FUNCTION_TOOL.method("__init__")
def _init_function_tool(it: Interpreter, tool: Instance, args: Args) -> None:
    TOOL_FUNCTION.set(tool, tool.attrs.get("on_invoke_tool"))
    TOOL_SCHEMA.set(tool, tool.attrs.get("params_json_schema", {}))


@LIBRARY.function("tool_namespace")
def _namespace(it: Interpreter, args: Args) -> Value:
    def grouped(tool: Value) -> Value:
        if isinstance(tool, Instance):
            tool = copy_instance(it, tool, {})
            _NAMESPACE.set(tool, args.get(None, "name"))
        return tool

    return it.call(
        it.external("builtins.map"),
        Builtin("group", lambda it, one: it.each(one.get(0), grouped)),
        args.get(None, "tools"),
    )


@_AGENT.method("clone")
def _clone(it: Interpreter, agent: Instance, args: Args) -> Value:
    clone = it.apply(it.external("dataclasses.replace"), args.after(agent))
    if "instructions" not in args.keywords and args.keywords.keys() & {"tools", "handoffs", "mcp_servers"}:
        it.call(_TEMPLATE, agent)
    return clone


@LIBRARY.function("Runner.run", "Runner.run_sync", "Runner.run_streamed")
def _run(it: Interpreter, args: Args) -> Value:
    for _, agent in it.options(args.get(0, "starting_agent")):
        it.call(_RUN, agent)
    return it.unknown("result", "it is the result of a run")


@_AGENT.method("as_tool")
def _as_tool(it: Interpreter, agent: Instance, args: Args) -> Value:
    name = or_else(it, args.get(0, "tool_name", args.open), lambda: _cleaned(it, "", agent))
    made = make_tool(it, None, _STRICT, name, args.get(1, "tool_description") or Text())
    TOOL_SCHEMA.set(made, args.get(None, "parameters") or outline_schema("input*"))
    made.attrs["is_enabled"] = args.get(None, "is_enabled", True)
    made.variables += agent.variables[:1]
    return made


def _cleaned(it: Interpreter, prefix: str, agent: Value) -> Value:
    def clean(name: Value) -> Value:
        spelt = it.string(name)
        return name if spelt is None else Text.plain(prefix + re.sub(r"[^A-Za-z0-9_]", "_", spelt).lower())

    return it.each_spelling(it.attribute(agent, "name"), clean)


def read(reading: Reading) -> Iterator[Role]:
    it = reading.it
    templates, run = ({id(note.attrs["agent"]) for note in it.instances_of(kind)} for kind in (_TEMPLATE, _RUN))
    for agent in it.instances_of(_AGENT):
        with reading.at(agent):
            builder = RoleBuilder(reading, agent, "openai-agents", it.attribute(agent, "name"))
            if id(agent) in templates - run:
                builder.gap("it seems to run only as a clone with other tools")
            yield from _read_agent(builder)


def _read_agent(builder: RoleBuilder) -> list[Role]:
    it = builder.it
    builder.add_prompt(builder.text(builder.get("instructions"), _context(it), builder.subject))
    if builder.subject.escaped:
        builder.unresolved(builder.subject.escaped)
    builder.each(builder.get("tools"), lambda tool: _when_enabled(builder, tool, _add_tool))
    builder.each(builder.get("handoffs"), lambda target: _when_enabled(builder, target, _add_handoff))
    builder.each(builder.get("mcp_servers"), lambda server: _add_server(builder, server))
    builder.fields_are_words(builder.get("output_type"))
    if builder.subject.is_a(_SANDBOX_AGENT):
        for name in _SANDBOX_TOOLS:
            builder.builtin(name)
        builder.when(
            builder.get("capabilities"), lambda: builder.gap("its sandbox capabilities bring tools of their own")
        )
    if builder.subject.cls and builder.subject.cls.lookup("get_all_tools") is not MISSING:
        builder.gap("its class has its own way to list tools")
    builder.when(
        builder.get("prompt"), lambda: builder.gap("a prompt stored at the provider may bring tools of its own")
    )
    builder.peers |= other_names_in(builder.offers)
    builder.sent_with("openai-responses", builder.get("model_settings"))
    return list(builder.roles(model=builder.get("model")))


def _context(it: Interpreter) -> Value:
    return it.request_value("context")


def _when_enabled(builder: RoleBuilder, value: Value, add: Callable[[RoleBuilder, Instance], None]) -> None:
    it = builder.it
    if not isinstance(value, Instance):
        builder.unresolved(value)
        return

    def decide(switch: Value) -> Value:
        return builder.call_back(switch, _context(it), builder.subject) if innermost(switch) else switch

    builder.when(it.each(value.attrs.get("is_enabled", True), decide), lambda: add(builder, value))


def _add_tool(builder: RoleBuilder, tool: Instance) -> None:
    kind = last_name(tool.cls.foreign[0]) if tool.cls and tool.cls.foreign else tool.type_name.rpartition(".")[2]
    if tool.is_a(TOOL):
        deferred = builder.it.truth(tool.attrs.get("defer_loading")) is TRUE
        hidden = Exposure.DEFERRED if _NAMESPACE.is_set(tool) else Exposure.LISTED
        builder.tool(tool, hidden if deferred else Exposure.VISIBLE)
        builder.words.add(builder.it.string(_NAMESPACE.get(tool)) or "")
    elif kind in _HOSTED:
        builder.builtin(_HOSTED[kind], aliases=(kind, *tool.variables), other_names=other_names(_HOSTED[kind]))
    elif kind == "HostedMCPTool":
        builder.gap("the provider lists the tools of this MCP server at run time", tool.span, "outside")
    else:
        builder.unresolved(tool)


def _add_handoff(builder: RoleBuilder, entry: Instance) -> None:
    it = builder.it
    if entry.is_a(_HANDOFF_OBJECT):
        made = make_tool(it, None, _STRICT, it.attribute(entry, "tool_name"), it.attribute(entry, "tool_description"))
        TOOL_SCHEMA.set(made, it.attribute(entry, "input_json_schema"))
        builder.tool(made)
        return
    options = entry.attrs if entry.is_a(_HANDOFF) else {"agent": entry}
    target = options.get("agent")
    name = or_else(
        it,
        options.get("tool_name_override", entry.open if options is entry.attrs else None),
        lambda: _cleaned(it, "transfer_to_", target),
    )
    about = builder.text(it.attribute(target, "handoff_description", None))
    standard = (
        Text.plain("Handoff to the ")
        + it.text(it.attribute(target, "name"))
        + Text.plain(" agent to handle the request. ")
    )
    made = make_tool(
        it, None, _STRICT, name, or_else(it, options.get("tool_description_override"), lambda: standard + about)
    )
    TOOL_SCHEMA.set(made, options.get("input_type") or outline_schema(""))
    made.span = entry.span
    if options.get("tool_description_override") is None:
        IS_BUILTIN.set(made, True)  # what it says of the other agent's tools is not said to this one
    builder.tool(made)
    for _, agent in it.options(target):
        builder.peers |= {it.string(it.attribute(agent, "name")) or "", *variables_of(agent)}


def _setting(tool_filter: Value, name: str) -> Value:
    if isinstance(tool_filter, Dict):
        return tool_filter.entries[name].value if name in tool_filter.entries else None
    return (
        tool_filter.attrs.get(name) if isinstance(tool_filter, Instance) and tool_filter.is_a(_STATIC_FILTER) else None
    )


def _add_server(builder: RoleBuilder, server: Value) -> None:
    it = builder.it
    tool_filter = it.attribute(server, "tool_filter", None) if isinstance(server, Instance) else None
    allowed, blocked = (_setting(tool_filter, f"{kind}_tool_names") for kind in ("allowed", "blocked"))
    mark = builder.mark()
    if isinstance(allowed, Seq) and it.truth(builder.get("mcp_config")) is FALSE:
        builder.each(
            allowed, lambda name: builder.builtin(spelt) if (spelt := it.string(name)) else builder.unresolved(name)
        )
    else:
        is_known = isinstance(server, Instance) and server.is_a(_MCP_SERVER) and not server.cls
        label = it.string(server.attrs.get("name")) if isinstance(server, Instance) and is_known else None
        builder.mcp_server(label, span_of(server), parameters=server if is_known else None)
        is_filter_known = tool_filter is None or (allowed is None and blocked is not None)
        config = it.settle(builder.get("mcp_config"))
        keeps_names = config is None or (
            isinstance(config, Dict) and not config.open and "include_server_in_tool_names" not in config.entries
        )
        if not (is_filter_known and keeps_names):
            builder.unfollowed(mark)
    if blocked is not None:
        builder.filtered(mark, lambda tool: ~it.logic.contains(blocked, Text.plain(tool.name)))


READER = Reader(
    (LIBRARY,),
    ("Agent", "RealtimeAgent", "SandboxAgent", "clone", "tools.append", "handoffs.append", "mcp_servers.append"),
    read,
)
