"""The Vercel AI SDK. Checked against ai 4.3, 5.0, 6.0 and 7.1."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial

from toolint.evaluate.core import containers
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import Args, Dict, Instance, Seq, Unknown, Value
from toolint.evaluate.script import classes, properties
from toolint.evaluate.script.builtins.zod import Mode
from toolint.evaluate.script.interpreter import ScriptInterpreter
from toolint.identifiers import snake_case
from toolint.index.script.triggers import Trigger
from toolint.model import TRUE, Condition, Exposure, Kind, Role, Text, Tool
from toolint.project.files import parent
from toolint.readers.builder import chat_format
from toolint.readers.builder.heap_tools import ANY_ERROR, Style
from toolint.readers.builder.toolless import without_closing_calls
from toolint.readers.script import requests
from toolint.readers.script.builder import ScriptBuilder, read_each
from toolint.readers.script.catalogue import ScriptReader
from toolint.readers.script.reading import ScriptReading, setting
from toolint.wire.hosted import other_names

LIBRARY = Library("ai", "@ai-sdk/provider-utils")
_CALL = Library().cls("AiSdkCall", base=requests.REQUEST)
_AGENT = LIBRARY.cls("ToolLoopAgent Experimental_Agent", is_role=True)
_CALLS = ("generateObject", "generateText", "streamObject", "streamText")
_SEARCH = LIBRARY.cls("toolSearch")

LIBRARY.function("dynamicTool", "jsonSchema", "tool", "zodSchema")(lambda _, args: args.get(0))
LIBRARY.function("convertToCoreMessages", "convertToModelMessages")(lambda _, args: args.get(0))
_AGENT.method("constructor")(lambda it, agent, args: classes.take_options(it, agent, args.get(0)))


@_AGENT.method("generate", "stream")
def _run_agent(it: ScriptInterpreter, agent: Instance, args: Args) -> Value:
    """An agent with no prompt of its own is given one among its messages."""
    if not it.probe and agent.attrs.keys().isdisjoint(("instructions", "messages", "system")):
        agent.attrs["messages"] = properties.snapshot(it, setting(it, args.get(0), "messages"), 2)
    return requests.reply(it)


@LIBRARY.function(*_CALLS)
def _send(it: ScriptInterpreter, args: Args) -> Value:
    requests.keep(it, _CALL, args, args.get(0))
    return requests.reply(it)


def read(reading: ScriptReading) -> Iterator[Role]:
    yield from without_closing_calls(list(read_each(reading, _CALL, "ai-sdk", _fill)))
    yield from read_each(reading, _AGENT, "ai-sdk", _fill)


def _fill(builder: ScriptBuilder) -> Iterable[Role]:
    it, given = builder.it, builder.subject.attrs
    builder.name = given.get("id") if builder.subject.is_a(_AGENT) else None
    version = it.index.packages.version(parent(builder.subject.span.file), "ai")
    chat_format.add_content(builder, given.get("instructions") or builder.get("system"), "system")
    for name in ("messages", "prompt"):
        if isinstance(given.get(name), (Seq, Text)) or not builder.prompts:
            chat_format.add_messages(builder, given.get(name))
    style = Style(forwards=() if version and version[0] < 5 else ANY_ERROR)  # in 4, an error ends the run
    builder.each_entry(builder.get("tools"), partial(offer_under_key, builder, style, "input"))
    is_old = not version or version[0] < 7
    keep_active(builder, given.get("activeTools", given.get("experimental_activeTools") if is_old else None))
    if "prepareCall" in given:
        builder.gap("its `prepareCall` may give it other tools")
    for name in ("schema", "output", "experimental_output"):
        builder.answer_is(given.get(name))
    return requests.finish(builder, None)


def keep_active(builder: ScriptBuilder, active: Value) -> None:
    """A `prepareStep` may turn on, for a step, any tool that the list leaves out."""
    it = builder.it
    if active is None:
        return
    is_absent, names = it.logic.is_none(active), containers.collect(it, it.items(active))
    by_step = builder.subject.attrs.keys() & {"prepareStep", "experimental_prepareStep"}

    def keeps(tool: Tool) -> Condition:
        listed = is_absent | it.logic.contains(names, Text.plain(tool.name))
        return listed | it.fresh(Kind.UNCLEAR, "a step turns it on", "no step turns it on") if by_step else listed

    builder.filtered(0, keeps)


def offer_under_key(builder: ScriptBuilder, style: Style, mode: Mode, key: Value, tool: Value) -> None:
    """A tool's name is its key in the table."""
    it = builder.it
    name = it.string(key)
    if isinstance(tool, Instance) and tool.is_a(_SEARCH) and name:
        builder.builtin(name, "query*")
    elif isinstance(tool, Dict) or (isinstance(tool, Instance) and (tool.cls or tool.model)):
        is_deferred = it.truth(setting(it, tool, "deferLoading")) is TRUE
        made = builder.reading.tool_of(tool, key, style, mode)
        if innermost(made.attrs["description"]):
            made.attrs["description"] = builder.resolved(made.attrs["description"])
        builder.tool(made, Exposure.DEFERRED if is_deferred else Exposure.VISIBLE)
    elif name and (kind := _hosted_kind(tool)):
        builder.builtin(kind, other_names=other_names(kind) | {name})
    elif name:  # whatever it is, the model sees it under this name
        place = it.text(key).spelling_at(0, len(name)) or builder.subject.span
        builder.offer(Tool(name, place, it.text(it.unknown("description")), schema_is_complete=False, builtin=True))
    else:
        builder.unresolved(key)


def _hosted_kind(tool: Value) -> str:
    """`web_search` for `openai.tools.webSearch()`, which the provider names."""
    maker = tool.owner if isinstance(tool, Unknown) else None
    if not isinstance(maker, Unknown) or ".tools." not in f".{maker.label}":
        return ""
    return snake_case(maker.attribute or "").partition("_20")[0]


READER = ScriptReader((LIBRARY,), tuple(map(Trigger, (*_CALLS, "Experimental_Agent", "ToolLoopAgent"))), read)
