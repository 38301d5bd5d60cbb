"""Makes a role of each subagent, skill and command, and of each MCP server that none of those uses."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from toolint.model import Gap, Prompt, Role, RoleKind, Scope, Span, Text
from toolint.model.host import Host
from toolint.model.server import Connection, McpServer
from toolint.project.files import Unreadable, ancestors, join, parent, stem, suffix
from toolint.readers.context import Context
from toolint.readers.hosts.claude_code.access import ToolAccess
from toolint.readers.hosts.claude_code.homes import FileKind, Home, Homes, servers_of
from toolint.readers.hosts.claude_code.tools import split_rules
from toolint.readers.mcp.config import gap_for
from toolint.syntax.documents import span_of, text_of
from toolint.syntax.frontmatter import read_frontmatter
from toolint.wire.values import exact, items

_READER = "claude-code"


class _MarkdownFile(NamedTuple):
    path: str
    home: Home
    kind: FileKind
    data: Mapping[str, Any]
    body: Text

    @property
    def name(self) -> str:
        own = exact(self.data.get("name")) if self.kind != "commands" else None
        return own or stem(parent(self.path) if self.kind == "skills" else self.path) or "skill"


def read_roles(context: Context) -> Scope:
    homes = Homes(context.files)
    files: list[_MarkdownFile] = []
    servers: list[McpServer] = []
    # A plugin may keep its Markdown anywhere.
    around = (join(folder, ".claude-plugin") for folder in (context.folder, *ancestors(context.folder)))
    has_plugins = context.paths.named(r"\.claude-plugin/") or any(map(context.files.is_folder, around))
    for path in context.paths.named(r"\.claude|\.mcp\.json" + r"|(?i:\.md)\Z" * bool(has_plugins)):
        if path.rpartition("/")[2] == ".mcp.json":
            servers += homes.servers_in(path)
        elif path.endswith(".claude-plugin/plugin.json") and (plugin := homes.plugin(parent(parent(path)))):
            servers += plugin.servers
        elif suffix(path) == ".md" and (found := homes.find(path)):
            context.progress(path)
            try:
                data, body, _ = read_frontmatter(context.files, path)
            except Unreadable as error:
                homes.faults.append(error.fault)
                continue
            if data or found[1] != "agents":
                files.append(_MarkdownFile(path, *found, data, body))
    agents = {(file.home, file.name): file for file in files if file.kind == "agents"}
    peers = frozenset(file.name for file in files if not file.name[0].isupper())
    roles = []
    for file in files:
        with context.guard.contained("this file", Span(file.path)):
            roles.append(_role(file, agents, peers))
    used = [connection.server for role in roles for connection in role.connections]
    roles += [_server_role(server) for server in dict.fromkeys(servers) if server not in used]
    return Scope(
        context.folder,
        tuple(roles),
        faults=tuple(homes.faults),
        mcp_servers=tuple(dict.fromkeys([*servers, *used])),
    )


def _role(file: _MarkdownFile, agents: Mapping[tuple[Home, str], _MarkdownFile], peers: frozenset[str]) -> Role:
    data, at = file.data, Span(file.path)
    runner = file
    if file.kind != "agents" and data.get("context") == "fork":
        runner = agents.get((file.home, str(data.get("agent")).rpartition(":")[2]), file)
    access = _agent_access(runner) if runner.kind == "agents" else ToolAccess(file.home, None, file.home.denied)
    if file.kind != "agents":
        denied = [*access.denied, *_rules(data.get("disallowed-tools"))]
        access = replace(access, denied=denied, approved=_names(data.get("allowed-tools")), is_subagent=False)
    key = next((key for key in runner.data if key == "tools" and runner.kind == "agents"), None)
    is_unclear = key is not None and not isinstance(runner.data[key], str | None) and not _names(runner.data[key])
    model = exact(data.get("model"))
    role = Role(
        name=file.name,
        reader=_READER,
        span=span_of(data.get("name"), at),
        prompts=(Prompt(file.body, "system" if file.kind == "agents" else "task"),),
        gaps=(Gap(span_of(key, at), "its `tools` holds no names, which may mean all or none"),) if is_unclear else (),
        tools_span=span_of(key, at) if key else None,
        model=None if model == "inherit" else model,
        peers=peers,
        reads=file.home.reads | {runner.path},
    )
    return access.give(role)


def _agent_access(file: _MarkdownFile) -> ToolAccess:
    data, home = file.data, file.home
    rules = _rules(data.get("tools"))
    inherits = not rules or rules[0].lower() in ("*", "all", "inherit")
    # These count only where the file runs as the main agent.
    is_main = "initialPrompt" in data or any(rule.startswith(("Agent(", "Task(")) for rule in rules)
    is_main |= (home.main_agent or "").rpartition(":")[2] == file.name
    granted = ["Read", "Write", "Edit"] if data.get("memory") else []
    if data.get("permissionMode") == "plan" and not home.plugin:
        granted.append("ExitPlanMode")
    tables = () if home.plugin else items(data.get("mcpServers"))
    own = [replace(server, cwd=home.folder) for table in tables for server in servers_of(table, file.path)]
    own += [server for server in home.servers if server.name in tables]
    listed = None if inherits else _names(data.get("tools"))
    if listed is not None:
        elsewhere = (name for name in tables if isinstance(name, str) and all(name != each.name for each in own))
        listed += [Text.plain(f"mcp__{name}") for name in elsewhere]
    return ToolAccess(home, listed, [*home.denied, *_rules(data.get("disallowedTools"))], not is_main, granted, own)


def _rules(value: object) -> list[str]:
    return [rule for item in items(value) if isinstance(item, str) for rule in split_rules(item)]


def _names(value: object) -> list[Text]:
    """The tool that each entry is about, where it is spelt. Brackets and quotes remain in YAML that does not parse."""
    return [
        text_of(item).slice(*found.span(1))
        for item in items(value)
        if isinstance(item, str)
        for found in re.finditer(r"""#.*|([\w*][^\s,()\[\]"']*)(?:\([^)]*\)?)?""", item)
        if found[1]
    ]


def _server_role(server: McpServer) -> Role:
    connection = Connection(server, gap_for(server), forwards_instructions=True)
    role = Role(str(server.name), _READER, server.span, gaps=(connection.gap,), connections=(connection,))
    return replace(role, kind=RoleKind.SERVER, host=Host())
