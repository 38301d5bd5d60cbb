"""The OpenAI Agents SDK. Checked against @openai/agents 0.14 and 0.20."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from toolint.evaluate.core import containers
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.state import Slot
from toolint.evaluate.core.values import Args, Dict, Instance, Value, span_of, variables_of
from toolint.evaluate.script import classes
from toolint.evaluate.script.interpreter import ScriptInterpreter
from toolint.index.script.triggers import Trigger
from toolint.model import TRUE, Exposure, Role, Text
from toolint.project.files import parent
from toolint.readers.builder.chat_format import STORED_PROMPT
from toolint.readers.builder.heap_tools import ANY_ERROR, IS_BUILTIN, TOOL, TOOL_SCHEMA, Style, or_else
from toolint.readers.script.builder import ScriptBuilder, read_each
from toolint.readers.script.catalogue import ScriptReader
from toolint.readers.script.reading import ScriptReading, make_tool, setting
from toolint.wire.hosted import other_names, other_names_in

LIBRARY = Library("@openai/agents", "@openai/agents-core", "@openai/agents-realtime", "@openai/agents-openai")
_AGENT = LIBRARY.cls("Agent RealtimeAgent", is_role=True)
_SANDBOX_AGENT = LIBRARY.cls("SandboxAgent", base=_AGENT)
_HANDOFF = LIBRARY.cls("handoff")
_IS_CLONED = Slot(False)
_HOSTED = {
    "applyPatchTool": "apply_patch",
    "codeInterpreterTool": "code_interpreter",
    "computerTool": "computer",
    "fileSearchTool": "file_search",
    "imageGenerationTool": "image_generation",
    "shellTool": "shell",
    "toolSearchTool": "tool_search",
    "webSearchTool": "web_search",
}
_LAST_TO_FORWARD_ERRORS = (0, 18)


def _cleaned(name: str) -> str:
    return re.sub(r"[^a-zA-Z0-9]", "_", name)


_STRICT = Style(all_required=True, closed=True)


@_AGENT.method("constructor")
def _construct(it: ScriptInterpreter, agent: Instance, args: Args) -> None:
    classes.take_options(it, agent, args.get(0))
    for name in () if agent.open else ("tools", "handoffs", "mcpServers"):
        agent.attrs[name] = or_else(it, agent.attrs.get(name), it.seq)


_AGENT.static("create")(lambda it, args: it.construct(_AGENT, args))


@_AGENT.method("clone")
def _clone(it: ScriptInterpreter, agent: Instance, args: Args) -> Value:
    options = it.record(**agent.attrs)
    it.call(it.libraries.resolve(it, "Object.assign"), options, args.get(0))
    _IS_CLONED.set(agent, True)
    return it.construct(_AGENT, args.with_arguments([options], {}))


@_HANDOFF.method("constructor")
def _handoff(it: ScriptInterpreter, made: Instance, args: Args) -> None:
    classes.take_options(it, made, args.get(1))
    made.attrs["agent"] = args.get(0)


def _keep_switches(it: ScriptInterpreter, made: Instance, given: Value) -> Instance:
    if isinstance(given, Dict):
        made.span = given.span
        made.attrs |= {
            name: setting(it, given, name) for name in ("deferLoading", "isEnabled") if name in given.entries
        }
    return made


@LIBRARY.function("tool")
def _tool(it: ScriptInterpreter, args: Args) -> Value:
    given = args.get(0)
    function, is_strict = setting(it, given, "execute"), setting(it, given, "strict") is not False
    version = it.index.packages.version(parent(args.span.file), "@openai/agents")
    forwards = ANY_ERROR if version and version <= _LAST_TO_FORWARD_ERRORS else ()
    style = Style(all_required=is_strict, closed=is_strict, forwards=forwards, rename=_cleaned)
    name = or_else(it, setting(it, given, "name"), lambda: it.attribute(function, "name"))
    description, schema = setting(it, given, "description"), setting(it, given, "parameters")
    return _keep_switches(it, make_tool(it, name, description, schema, function, style, "strict"), given)


@_AGENT.method("asTool")
def _as_tool(it: ScriptInterpreter, agent: Instance, args: Args) -> Value:
    given = args.get(0)
    name = or_else(it, setting(it, given, "toolName"), lambda: it.attribute(agent, "name"))
    style, schema = Style(all_required=True, closed=True, rename=_cleaned), setting(it, given, "parameters")
    made = make_tool(it, name, setting(it, given, "toolDescription"), schema, None, style, "strict")
    if schema is None:
        TOOL_SCHEMA.set(made, {"type": "object", "properties": {"input": {"type": "string"}}, "required": ["input"]})
    return _keep_switches(it, made, given)


@LIBRARY.function("toolNamespace")
def _namespace(it: ScriptInterpreter, args: Args) -> Value:
    members = containers.collect(it, it.items(setting(it, args.get(0), "tools")))
    for member in (item.value for item in members.items if isinstance(item.value, Instance)):
        member.attrs["namespace"] = setting(it, args.get(0), "name")
    return members


def read(reading: ScriptReading) -> Iterator[Role]:
    return read_each(reading, _AGENT, "openai-agents", _fill)


def _fill(builder: ScriptBuilder) -> Iterable[Role]:
    it, agent = builder.it, builder.subject
    builder.add_prompt(builder.text(builder.get("instructions"), it.request_value("context"), agent))
    if agent.escaped:
        builder.unresolved(agent.escaped)
    if _IS_CLONED.get(agent) and not it.items(agent.attrs.get("tools")):
        builder.gap("it seems to run only as a clone with other tools")
    builder.each(builder.get("tools"), partial(_when_enabled, builder, _add_tool))
    builder.each(builder.get("handoffs"), partial(_when_enabled, builder, _add_handoff))
    builder.each(agent.attrs.get("mcpServers"), partial(_add_server, builder))
    builder.answer_is(agent.attrs.get("outputType"))
    if agent.is_a(_SANDBOX_AGENT):
        builder.gap("its sandbox brings tools of its own", kind="outside")
    builder.when(agent.attrs.get("prompt"), lambda: builder.gap(STORED_PROMPT))
    builder.peers |= other_names_in(builder.offers)
    builder.sent_with("openai-responses")
    return builder.roles(model=agent.attrs.get("model"))


def _when_enabled(builder: ScriptBuilder, add: Callable[[ScriptBuilder, Instance], None], value: Value) -> None:
    if not isinstance(value, Instance):
        builder.unresolved(value)
    else:
        switch = or_else(builder.it, value.attrs.get("isEnabled"), lambda: True)
        builder.when(builder.resolved(switch), lambda: add(builder, value))


def _add_tool(builder: ScriptBuilder, tool: Instance) -> None:
    it = builder.it
    if tool.is_a(TOOL):
        hidden = Exposure.DEFERRED if "namespace" in tool.attrs else Exposure.LISTED
        builder.tool(tool, hidden if it.truth(tool.attrs.get("deferLoading")) is TRUE else Exposure.VISIBLE)
        builder.words.add(it.string(tool.attrs.get("namespace")) or "")
    elif kind := _HOSTED.get(tool.type_name.rpartition(".")[2]):
        builder.builtin(kind, aliases=tuple(tool.variables), other_names=other_names(kind))
    else:
        builder.unresolved(tool)


def _add_handoff(builder: ScriptBuilder, entry: Instance) -> None:
    it = builder.it
    options = entry.attrs if entry.is_a(_HANDOFF) else {"agent": entry}
    target = options["agent"]
    own, about = it.text(it.attribute(target, "name")), builder.text(it.attribute(target, "handoffDescription", None))
    standard = Text.plain("Handoff to the ") + own + Text.plain(" agent to handle the request. ") + about
    name = options.get("toolNameOverride") or Text.plain("transfer_to_") + own
    style = _STRICT if options.get("toolNameOverride") else Style(all_required=True, closed=True, rename=_cleaned)
    made = make_tool(
        it, name, options.get("toolDescriptionOverride") or standard, options.get("inputType"), None, style, "strict"
    )
    made.span = entry.span
    if options.get("toolDescriptionOverride") is None:
        IS_BUILTIN.set(made, True)  # what it says of the other agent's tools is not said to this one
    builder.tool(made)
    for _, agent in it.options(target):
        builder.peers |= {it.string(it.attribute(agent, "name")) or "", *variables_of(agent)}


def _add_server(builder: ScriptBuilder, server: Value) -> None:
    it, mark = builder.it, builder.mark()
    given = server.call.get(0) if isinstance(server, Instance) and server.call and not server.cls else None
    line = setting(it, given, "fullCommand")
    builder.mcp_server(it.string(setting(it, given, "name")), span_of(server), _cleaned, line or given)
    if setting(it, given, "toolFilter") is not None or builder.subject.attrs.get("mcpConfig") is not None:
        builder.unfollowed(mark)


for _name in _HOSTED:
    LIBRARY.cls(_name)

READER = ScriptReader(
    (LIBRARY,),
    (
        *(Trigger(name, is_common=True) for name in ("Agent", "RealtimeAgent", "SandboxAgent")),
        Trigger("clone", r"\.", is_common=True),
        Trigger("handoffs", r"\.", r"(?:\.push\(| = | as )"),
        Trigger("push", r"\.tools\."),
    ),
    read,
)
