"""The Claude Agent SDK. Checked against claude-agent-sdk 0.2.205, which bundles Claude Code 2.1.358."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from toolint.evaluate.core import containers, disk
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.values import Args, Dict, Instance, Value
from toolint.evaluate.python.interpreter import Interpreter
from toolint.model import FALSE, TRUE, Condition, Role, Text
from toolint.readers.builder.collector import Collector
from toolint.readers.builder.heap_reading import HeapReading
from toolint.readers.builder.heap_tools import or_else
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.frameworks.catalogue import Reader
from toolint.readers.frameworks.claude_sdk.lists import NameList, Selection, is_misnamed, note_slips
from toolint.readers.frameworks.claude_sdk.tools import LIBRARY, add_servers, setting
from toolint.readers.hosts.claude_code.tools import claude_tools

_NAME = "claude-agent-sdk"
OPTIONS = LIBRARY.cls(
    "ClaudeAgentOptions ClaudeCodeOptions", lists="allowed_tools disallowed_tools plugins", is_role=True
)
SUBAGENT = LIBRARY.cls("AgentDefinition", "description prompt tools disallowedTools model")
_CLIENT = LIBRARY.cls("ClaudeSDKClient", "options")
QUERY = Library().cls("Query", "options prompt")


@OPTIONS.method("__init__")
def _init_options(it: Interpreter, options: Instance, args: Args) -> None:
    for name in () if options.open else ("mcp_servers", "env", "extra_args"):
        options.attrs.setdefault(name, it.record())


def _note_query(it: Interpreter, options: Value, prompt: Value) -> Value:
    it.each(or_else(it, options, lambda: it.call(OPTIONS)), lambda one: it.call(QUERY, one, prompt))
    return it.unknown("messages", "it is the result of a run")


@LIBRARY.function("query")
def _query(it: Interpreter, args: Args) -> Value:
    return _note_query(it, args.get(None, "options", args.open), args.get(None, "prompt"))


@_CLIENT.method("query", "connect")
def _client_query(it: Interpreter, client: Instance, args: Args) -> Value:
    return _note_query(it, it.attribute(client, "options", None), args.get(0, "prompt"))


_CLIENT.method("__aenter__")(lambda it, client, args: client)


def read(reading: HeapReading, collector: type[Collector] = RoleBuilder) -> Iterator[Role]:
    it = reading.it
    paired: set[Instance] = set()
    for options in it.instances_of(OPTIONS):
        with reading.at(options):
            builder = collector(reading, options, _NAME)
            subagents = _read_subagents(builder, paired)
            yield from _read_options(builder)
            yield from subagents
    for definition in it.instances_of(SUBAGENT):
        if definition not in paired:
            with reading.at(definition):
                builder = collector(reading, definition, _NAME)
                builder.prompt(builder.get("prompt"))
                builder.gap("we can't tell which options it runs under")
                yield from builder.roles()


def _read_options(builder: Collector) -> list[Role]:
    it, tokens = builder.it, claude_tools().tokens
    it.each(builder.get("system_prompt"), lambda prompt: _add_system_prompt(builder, prompt))
    builder.prompt(builder.subject.attrs.get("append_system_prompt"))
    _add_project_file(builder)
    _add_queries(builder)
    chosen, allowed, denied = (
        NameList(builder, builder.get(f"{kind}tools")) for kind in ("", "allowed_", "disallowed_")
    )
    selection = Selection(builder, chosen, denied, _brought(builder, allowed, denied), _may_search(builder))
    selection.offer()
    add_servers(builder, builder.get("mcp_servers"), selection.hidden)
    _add_outside_sources(builder, builder, allowed)
    note_slips(builder, chosen, allowed)
    builder.filtered(0, lambda tool: ~denied.has(tool.name))
    properties = setting(it, setting(it, builder.get("output_format"), "schema"), "properties")
    builder.words |= {name for item in it.items(properties) if (name := it.string(item.value))}
    builder.framework_tokens += tokens["header"] + (tokens["reminders"] if chosen.is_absent is not FALSE else 0)
    builder.has_fallback = it.truth(builder.get("fallback_model")) is not FALSE
    builder.sent_with("anthropic")
    return list(builder.roles(model=builder.get("model")))


def _add_system_prompt(builder: Collector, prompt: Value) -> None:
    it = builder.it
    if not isinstance(prompt, Dict):
        builder.prompt(prompt)
        return
    kind = it.string(setting(it, prompt, "type"))
    if kind == "file":
        builder.prompt(disk.read(it, setting(it, prompt, "path")))
    elif kind == "custom":
        builder.prompt(setting(it, prompt, "prompt"))
    else:
        builder.framework_tokens = claude_tools().tokens["preset"]
        builder.prompt(setting(it, prompt, "append"))


def _add_queries(builder: Collector) -> None:
    it, options = builder.it, builder.subject
    queries = [query for query in it.instances_of(QUERY) if query.attrs["options"] is options]
    for index, query in enumerate(queries):
        if it.is_string(prompt := query.attrs["prompt"]):
            builder.add_prompt(it.text(prompt).only_when(query.born), "occasional" if index else "task")
    prompt = options.attrs.get("system_prompt")
    heirs = [other for other in it.instances_of(OPTIONS) if other is not options and other.call is not None]
    if prompt and not queries and any(_is_copy_with(other, prompt) for other in heirs):
        builder.gap("it seems to run only as a copy with other settings")


def _is_copy_with(options: Instance, prompt: Value) -> bool:
    spelt = options.call.keywords if options.call else {}
    return options.attrs.get("system_prompt") is prompt and "system_prompt" not in spelt


def _beside(builder: Collector, name: str) -> Text | None:
    """The path of a file in the working directory, if the project has it."""
    it, folder = builder.it, builder.get("cwd")
    path = disk.join_paths(it, [*([] if folder is None else [folder]), Text.plain(name)])
    return path if disk.locate(it, path) else None


def _add_project_file(builder: Collector) -> None:
    """A CLAUDE.md that nobody asked for is written for those who work on the repository, so its names are not read."""
    it, sources = builder.it, NameList(builder, builder.get("setting_sources"))
    path = _beside(builder, "CLAUDE.md")
    asked = sources.has("project") | (sources.is_absent & ~it.logic.is_none(builder.get("cwd")))
    if path and asked is not FALSE:
        builder.add_prompt(it.text(disk.read(it, path)).only_when(asked), "task")
    elif path and sources.is_absent is not FALSE:
        builder.framework_tokens += len(it.text(disk.read(it, path)).flat) // 4


def _brought(options: Collector, allowed: NameList, denied: NameList) -> dict[str, Condition]:
    def is_set(name: str) -> Condition:
        return ~options.it.logic.is_none(options.get(name))

    return {
        "file-search": allowed.has("Glob", "Grep") | denied.has("Bash"),
        "prompting": is_set("can_use_tool") | is_set("permission_prompt_tool_name"),
        "output": is_set("output_format"),
    }


def _may_search(options: Collector) -> bool:
    """`auto` defers only large tool sets."""
    switch = options.it.string(setting(options.it, options.get("env"), "ENABLE_TOOL_SEARCH")) or ""
    return switch.lower() not in ("false", "0") and not switch.startswith("auto")


def _add_outside_sources(builder: Collector, options: Collector, listed: NameList) -> None:
    """Gaps for the servers that Claude Code finds by itself."""
    it, sources = builder.it, NameList(options, options.get("setting_sources"))
    for unknown in filter(None, (options.subject.open, options.subject.escaped)):
        builder.unresolved(unknown)
    builder.when(
        options.get("plugins"), lambda: builder.gap("its plugins may bring tools of their own", kind="outside")
    )
    flags = [it.string(item.value) for item in it.items(options.get("extra_args"))]
    if any(flag is None or re.search("(?i)tool|mcp|plugin|agent|chrome|schema", flag) for flag in flags):
        builder.gap("its `extra_args` may change its tools")
    if it.truth(options.get("strict_mcp_config")) is TRUE:
        return
    loads_project = sources.has("project") is not FALSE
    if sources.unknown or sources.has("user", "local") is not FALSE:
        builder.gap("the user's own settings may bring MCP servers", kind="outside")
    elif loads_project or sources.is_absent is not FALSE:
        prefixes = {"__".join(offer.tool.name.split("__")[:2]) for offer in builder.offers}
        foreign = [
            rule.entry
            for rule in listed.rules
            if rule.entry.startswith("mcp__") and "__".join(rule.entry.split("__")[:2]) not in prefixes
        ]
        is_elsewhere = loads_project and options.get("cwd") is not None and not _beside(options, ".")
        if _beside(options, ".mcp.json") or is_elsewhere:
            builder.gap("the working directory's `.mcp.json` may bring MCP servers", kind="outside")
        elif not builder.gaps and not all(is_misnamed(builder, entry) for entry in foreign):
            builder.gap("it allows tools of an MCP server that is set up elsewhere", kind="outside")


def _read_subagents(parent: Collector, paired: set[Instance]) -> list[Role]:
    it, roles = parent.it, []
    parent.peers.add("general-purpose")

    def take(name: Value, definition: Value) -> None:
        parent.peers.add(it.string(name) or "")
        if isinstance(definition, Instance) and definition.is_a(SUBAGENT):
            paired.add(definition)
            roles.extend(_read_subagent(parent.subagent(definition, name), parent))

    for when, table in it.options(parent.get("agents")):
        for entry in containers.entries_of(it, table) if isinstance(table, Dict) else ():
            with it.on_path(it.path & when & entry.when):
                it.each(entry.value, partial(take, entry.key))
    return roles


def _read_subagent(builder: Collector, parent: Collector) -> list[Role]:
    it, host = builder.it, claude_tools()
    builder.prompt(builder.get("prompt"))
    own, allowed = NameList(builder, builder.get("tools")), NameList(builder, parent.get("allowed_tools"))
    chosen = NameList(builder, or_else(it, builder.get("tools"), lambda: parent.get("tools")))
    if own.rules:
        own.drop_scopes()
        chosen.drop_scopes()
    denied = NameList(builder, builder.get("disallowedTools"), parent.get("disallowed_tools"))
    if builder.get("memory") is not None:
        builder.peers |= {"Read", "Write", "Edit"}
    brought = {"file-search": _brought(parent, allowed, denied)["file-search"]}
    selection = Selection(builder, chosen, denied, brought, _may_search(parent))
    mode = builder.get("permissionMode") or parent.get("permission_mode")
    may_plan = mode is not None and it.string(mode) in ("plan", None)
    selection.offer(host.never_in_subagent - ({"ExitPlanMode"} if may_plan else set()))
    mark, gaps = builder.mark(), len(builder.gaps)
    add_servers(builder, parent.get("mcp_servers"), selection.hidden)
    _add_outside_sources(builder, parent, own if own.rules else allowed)
    if own.is_absent is FALSE and not any(rule.entry.startswith(("mcp__", "*")) for rule in own.rules):
        del builder.gaps[gaps:]  # a list that names no MCP tool gives none
    builder.when(builder.get("mcpServers"), lambda: builder.mcp_server(None, None))
    note_slips(builder, own, NameList(builder))
    builder.filtered(mark, lambda tool: (own.is_absent | own.has(tool.name)) & ~denied.has(tool.name))
    builder.peers |= {name for item in it.items(parent.get("agents")) if (name := it.string(item.value))}
    builder.framework_tokens = host.tokens["subagent"]
    builder.sent_with("anthropic")
    model = None if it.string(builder.get("model")) == "inherit" else builder.get("model")
    return list(builder.roles(model=or_else(it, model, lambda: parent.get("model"))))


READER = Reader((LIBRARY,), ("ClaudeAgentOptions", "ClaudeCodeOptions", "AgentDefinition", "query"), read)
