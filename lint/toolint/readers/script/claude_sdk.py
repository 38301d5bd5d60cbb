"""The Claude Agent SDK. Checked against @anthropic-ai/claude-agent-sdk 0.3.358.

Its options mean what the Python SDK's do, so they become the same heap objects, and one reader takes both.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from toolint.evaluate.core import containers
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.values import Args, Dict, Value
from toolint.evaluate.script import classes, properties
from toolint.evaluate.script.interpreter import ScriptInterpreter
from toolint.index.script.triggers import Trigger
from toolint.model import Role, Text
from toolint.readers.frameworks.claude_sdk import agents, tools
from toolint.readers.script import requests
from toolint.readers.script.builder import ScriptBuilder
from toolint.readers.script.catalogue import ScriptReader
from toolint.readers.script.mcp import STYLE, listed_schema
from toolint.readers.script.reading import ScriptReading, fill_tool, setting

LIBRARY = Library("@anthropic-ai/claude-agent-sdk", "@anthropic-ai/claude-code")
_OPTIONS = Library().cls("Options", base=agents.OPTIONS)
_OPTIONS.is_request = True
# Options that the Python SDK lacks, and that change which tools the main thread has.
_UNFOLLOWED = ("agent", "tool_aliases")


@LIBRARY.function("tool")
def _tool(it: ScriptInterpreter, args: Args) -> Value:
    made = it.allocate(tools.SDK_TOOL, args)
    fill_tool(made, args.get(0), args.get(1), listed_schema(it, args.get(2)), args.get(3), STYLE, "input")
    return made


@LIBRARY.function("createSdkMcpServer")
def _create_server(it: ScriptInterpreter, args: Args) -> Value:
    def as_tool(given: Value) -> Value:
        if not isinstance(given, Dict):
            return given
        parts = [setting(it, given, key) for key in ("name", "description", "inputSchema", "handler")]
        return _tool(it, args.with_arguments(parts, {}))

    name, listed = setting(it, args.get(0), "name"), it.items(setting(it, args.get(0), "tools"))
    held = containers.collect(it, (item._replace(value=it.each(item.value, as_tool)) for item in listed))
    server = it.create(tools.SERVER, name=name, tools=held)
    return it.record(
        type=Text.plain("sdk"), name=name, instance=server, alwaysLoad=setting(it, args.get(0), "alwaysLoad")
    )


@LIBRARY.function("query", "startup")
def _query(it: ScriptInterpreter, args: Args) -> Value:
    options = it.allocate(_OPTIONS, args)
    classes.take_options(it, options, properties.snapshot(it, setting(it, args.get(0), "options"), 2), rename=True)
    given = options.attrs
    given["system_prompt"] = given.get("system_prompt") or given.get("custom_system_prompt") or options.open
    if not isinstance(it.settle(given.get("env")), Dict):
        given["env"] = None
    if given.get("agents") is not None:
        given["agents"] = it.each(given["agents"], partial(_subagents, it))
    if any(given.get(name) is not None for name in _UNFOLLOWED):
        options.escaped = it.unknown("options", "its `agent` or `toolAliases` changes its tools")
    it.create(agents.QUERY, options=options, prompt=setting(it, args.get(0), "prompt"))
    return requests.reply(it)


def _subagents(it: ScriptInterpreter, table: Value) -> Value:
    def definition(given: Value) -> Value:
        if not isinstance(given, Dict):
            return given
        made = it.create(agents.SUBAGENT)
        made.span = given.span
        classes.take_options(it, made, given)
        return made

    made = it.new(Dict())
    entries, made.open = properties.properties_of(it, table)
    for when, key, value in entries:
        containers.store(it, made, key, it.each(value, definition), when)
    return made


def read(reading: ScriptReading) -> Iterator[Role]:
    return agents.read(reading, ScriptBuilder)


READER = ScriptReader((LIBRARY,), (Trigger("query", is_common=True), Trigger("startup", is_common=True)), read)
