"""Makes a role of each subagent, skill and command, and of each MCP server that none of those uses."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from toolint.model import Gap, Prompt, Role, RoleKind, Scope, Span, Text
from toolint.model.companions import Known, Named
from toolint.model.host import Host, Withheld
from toolint.model.server import Connection, McpServer
from toolint.project.files import Unreadable, ancestors, join, parent, stem, suffix
from toolint.readers.context import Context
from toolint.readers.hosts.claude_code.access import ToolAccess
from toolint.readers.hosts.claude_code.collections import collected
from toolint.readers.hosts.claude_code.homes import FileKind, Home, Homes, servers_of
from toolint.readers.hosts.claude_code.tools import claude_tools, split_rules
from toolint.readers.hosts.companions import Companions
from toolint.readers.hosts.lists import listed_names
from toolint.readers.mcp.config import gap_for
from toolint.syntax.documents import span_of
from toolint.syntax.frontmatter import read_frontmatter
from toolint.wire.values import exact, items

_READER = "claude-code"
_IN_BACKGROUND = Withheld("`background: true` takes it from a subagent")
# It runs in the foreground where nobody is at the terminal.
_FORKED = Withheld("A forked skill loses it in the background, unless it has `background: false`", is_certain=False)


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


def read_roles(context: Context, loose: list[str], own_tools: set[str]) -> Scope:
    """`loose` has the files outside any home that may be subagents."""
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
    at_large = Home(context.folder, {}, [])
    for path, page in collected(context, [path for path in loose if not homes.find(path)], own_tools):
        files.append(_MarkdownFile(path, at_large, "agents", page.data, page.body))
    agents = {(file.home, file.name): file for file in files if file.kind == "agents"}
    peers = frozenset(file.name for file in files if not file.name[0].isupper())
    companions = Companions(context)
    built_in = claude_tools().agents | claude_tools().skills
    every_name = companions.names_with(*built_in, *(file.name for file in files)) if files else frozenset[str]()
    roles = list(_memory_roles(context, homes))
    for file in files:
        with context.guard.contained("this file", Span(file.path)):
            known = _companions(file, companions, every_name, is_at_large=file.home is at_large)
            roles.append(replace(_role(file, agents, peers), companions=known))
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
        access = replace(access, denied=denied, approved=listed_names(data.get("allowed-tools")), is_subagent=False)
        access = _forked(access, data) if data.get("context") == "fork" else access
    key = next((key for key in runner.data if key == "tools" and runner.kind == "agents"), None)
    is_unclear = key is not None and not isinstance(runner.data[key], str | None) and not listed_names(runner.data[key])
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


def _forked(access: ToolAccess, data: Mapping[str, Any]) -> ToolAccess:
    """A forked skill runs as a subagent."""
    edits = ("Edit", "Write") if exact(data.get("agent")) in claude_tools().read_only_agents else ()
    background = access.background or (None if data.get("background") is False else _FORKED)
    return replace(access, denied=[*access.denied, *edits], is_subagent=True, background=background)


def _companions(file: _MarkdownFile, companions: Companions, names: frozenset[str], *, is_at_large: bool) -> Known:
    home, data = file.home, file.data
    folders = {} if is_at_large else {"CLAUDE_PLUGIN_ROOT" if home.plugin else "CLAUDE_PROJECT_DIR": home.folder}
    if file.kind == "skills":
        folders["CLAUDE_SKILL_DIR"] = parent(file.path)
    listed = [Named("skill", name) for name in listed_names(data.get("skills"))] if file.kind == "agents" else []
    if data.get("context") == "fork":
        listed += [Named("subagent", name) for name in listed_names(data.get("agent"))]
    return companions.of(file.path, file.body, names=names, plugin=home.plugin, folders=folders, listed=listed)


def _memory_roles(context: Context, homes: Homes) -> Iterator[Role]:
    """`CLAUDE.md` has every tool that the settings leave, so there is something to check only if they deny some."""
    for path in context.paths.named(r"(?:\A|/)CLAUDE(?:\.local)?\.md\Z"):
        folder = parent(path)
        home = homes.project(parent(folder) if folder.rpartition("/")[2] == ".claude" else folder)
        if home.denied:
            try:
                prompt = Prompt(context.files.read_text(path), "task")
            except Unreadable as error:
                homes.faults.append(error.fault)
                continue
            role = Role(path.rpartition("/")[2], _READER, Span(path), (prompt,), reads=home.reads)
            yield ToolAccess(home, None, home.denied).give(role)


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
    listed = None if inherits else listed_names(data.get("tools"))
    if listed is not None:
        elsewhere = (name for name in tables if isinstance(name, str) and all(name != each.name for each in own))
        listed += [Text.plain(f"mcp__{name}") for name in elsewhere]
    denied = [*home.denied, *_rules(data.get("disallowedTools"))]
    background = _IN_BACKGROUND if data.get("background") is True and not is_main else None
    return ToolAccess(home, listed, denied, not is_main, granted, own, background=background)


def _rules(value: object) -> list[str]:
    return [rule for item in items(value) if isinstance(item, str) for rule in split_rules(item)]


def _server_role(server: McpServer) -> Role:
    connection = Connection(server, gap_for(server), forwards_instructions=True)
    role = Role(str(server.name), _READER, server.span, gaps=(connection.gap,), connections=(connection,))
    return replace(role, kind=RoleKind.SERVER, host=Host())
