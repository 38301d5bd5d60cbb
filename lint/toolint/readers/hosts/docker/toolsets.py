"""Turns the `toolsets` of one agent in a Docker Agent file into tools and MCP connections."""

from __future__ import annotations

import re
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from toolint.model import EMPTY, Condition, Exposure, Gap, Offer, Span, Text, Tool
from toolint.model.condition import all_of, env_is_set
from toolint.model.server import Connection, McpServer
from toolint.project.files import join, normal, parent
from toolint.readers.hosts.docker.tools import docker_tools
from toolint.readers.hosts.docker.values import Table, expanded, string, strings
from toolint.readers.mcp.config import gap_for, read_server
from toolint.syntax.documents import span_of, text_of
from toolint.wire.schemas import schema_tool
from toolint.wire.values import table

_QUERY = {"type": "object", "properties": {"query": {"type": "string", "description": "Search query"}}}
_SERVER_KEYS = ("command", "args", "remote", "env", "working_dir")
_NEAR_MISS = 0.8


class McpServers:
    """The MCP servers of one file. Toolsets that share a definition share its server."""

    def __init__(self, document: Table, at: Span) -> None:
        self._at = at
        self.named = {key: self._read(key, table(entry)) for key, entry in table(document.get("mcps")).items()}
        self._inline: dict[int, McpServer] = {}

    @property
    def all(self) -> tuple[McpServer, ...]:
        return (*self.named.values(), *self._inline.values())

    def of(self, written: Table, merged: Table) -> McpServer:
        ref = string(written.get("ref"))
        if ref in self.named and not any(written.get(key) for key in _SERVER_KEYS):
            return self.named[ref]
        if id(written) not in self._inline:
            self._inline[id(written)] = self._read(string(written.get("name"), ref) or None, merged)
        return self._inline[id(written)]

    def _read(self, name: str | None, entry: Table) -> McpServer:
        server = read_server(name, entry, self._at)
        folder = string(entry.get("working_dir"))
        cwd = normal(join(parent(self._at.file), folder))
        is_inside = folder and not folder.startswith(("/", "~")) and "$" not in folder and not cwd.startswith("..")
        return replace(server, cwd=cwd) if is_inside else server


class Toolsets:
    """Collects one agent's tools, in the host's order: `tools`, then `readonly`, then `defer`."""

    def __init__(self, document: Table, servers: McpServers, at: Span, *, is_read_only: bool) -> None:
        self._document = document
        self._servers = servers
        self._at = at
        self._is_read_only = is_read_only
        self.offers: list[Offer] = []
        self.defined: list[Tool] = []  # also those that a filter removes
        self.gaps: list[Gap] = []
        self.connections: list[Connection] = []
        self.instructions: list[Text] = []
        self.stray_names: list[Text] = []  # entries of a filter that match nothing, which the host ignores
        self.deferred_at: Span | None = None

    def add(self, written: object) -> None:
        entry = table(written)
        kind = string(entry.get("type"))
        at = span_of(kind or written, self._at)
        if kind == "mcp":
            entry = self._with_definition(entry)
        if kind == "rag":
            self._add_knowledge(entry, at)
        elif kind == "mcp":
            self._connect(self._servers.of(table(written), entry), entry)
        elif kind == "script":
            self._offer(entry, [_script(name, table(each), at) for name, each in table(entry.get("shell")).items()])
        elif kind == "api" and string((api := table(entry.get("api_config"))).get("name")):
            tool = schema_tool(text_of(api["name"]), expanded(api.get("instruction")), _schema(api), at)
            self._offer(entry, [replace(tool, needs=_keys_of(api))], read_only={tool.name})
        elif kind == "open_url":
            tool = Tool(str(string(entry.get("name"), kind)), at, builtin=True)
            self._offer(entry, [tool], read_only={tool.name})
        elif kind in docker_tools().toolsets and not kind.startswith("_"):
            self._add_built_in(kind, entry, at)
        elif kind in ("openapi", "a2a"):
            self.gaps.append(Gap(at, f"the tools of an `{kind}` toolset are fetched at run time"))
        else:
            self.gaps.append(Gap(at, f"we don't know the tools of this {f'`{kind}` ' if kind else ''}toolset"))
        if entry.get("defer"):
            self.deferred_at = self.deferred_at or at
        if text := expanded(entry.get("instruction")):
            before, marker, _ = text.flat.partition("{ORIGINAL_INSTRUCTIONS}")
            self.instructions.append(text.slice(0, len(before)) + text.slice(len(before + marker)))

    def add_own(self, kind: str, at: Span) -> None:
        """Tools that come with a key of the agent, which no filter touches."""
        self.offers += map(Offer, docker_tools().tools(kind, at))

    def _add_built_in(self, kind: str, entry: Table, at: Span) -> None:
        known = docker_tools().toolsets[kind]
        self._offer(entry, docker_tools().tools(kind, at), {name for name in known if known[name].read_only}, kind)
        if kind == "mcp_catalog":
            self.gaps.append(Gap(at, "the model chooses servers from the catalogue at run time"))

    def _add_knowledge(self, entry: Table, at: Span) -> None:
        ref = string(entry.get("ref"))
        source = table(entry.get("rag_config")) or table(table(self._document.get("rag")).get(ref))
        if not source:
            self.gaps.append(Gap(at, "the `rag` source of this toolset is not defined in the file"))
            return
        about = table(source.get("tool"))
        name = string(about.get("name"), entry.get("name"), ref, "rag")
        description = text_of(string(about.get("description")))
        tool = schema_tool(text_of(name), description, _QUERY | {"required": ["query"]}, at)
        self._offer(entry, [replace(tool, builtin=not description)], read_only={tool.name})
        if string(about.get("instruction")) and not entry.get("instruction"):
            self.instructions.append(text_of(about["instruction"]))

    def _offer(self, entry: Table, tools: list[Tool], read_only: set[str] | None = None, kind: str = "") -> None:
        """`kind` is given for a built-in toolset, to which a later release may have added tools."""
        self.defined += tools
        names, kept = [tool.name for tool in tools], strings(entry.get("tools"))
        for tool in tools:
            is_blocked = (self._is_read_only or entry.get("readonly")) and tool.name not in (read_only or ())
            if (not kept or tool.name in kept) and not is_blocked:
                self.offers.append(Offer(tool, exposure=_exposure(entry, tool.name)))
        for name in (*kept, *strings(entry.get("defer"))):
            if name in names:
                continue
            if not kind or get_close_matches(name.lower(), names, cutoff=_NEAR_MISS):
                self.stray_names.append(text_of(name))
            elif name in kept and not any(name in other for other in docker_tools().toolsets.values()):
                self.gaps.append(Gap(span_of(name, self._at), f"`{name}` is no tool of `{kind}` that we know"))

    def _with_definition(self, entry: Table) -> Table:
        shared = table(table(self._document.get("mcps")).get(string(entry.get("ref"))))
        own = {key: value for key, value in entry.items() if value}
        return {**shared, **own, "env": {**table(shared.get("env")), **table(entry.get("env"))}}

    def _connect(self, server: McpServer, entry: Table) -> None:
        prefix = f"{name}_" if (name := string(entry.get("name"))) else ""
        kept = strings(entry.get("tools"))

        def rename(own: str) -> str | None:
            return prefix + own if not kept or prefix + own in kept else None

        gap = gap_for(server)
        if kept:  # whatever the server has, nothing else gets through
            gap = gap._replace(about="file", reason=gap.reason.replace("the tools of", "the tool definitions of"))
        self.gaps.append(gap)
        self.connections.append(
            Connection(server, gap, rename, lambda shown: _exposure(entry, shown), forwards_instructions=True)
        )
        for name in kept:
            tool = Tool(str(name), span_of(name, self._at), schema_is_complete=False, builtin=True)
            if name.startswith(prefix):
                self.offers.append(Offer(tool, exposure=_exposure(entry, name)))
            else:  # the filter sees the prefixed names
                self.stray_names.append(text_of(name))
                tool = replace(tool, name=prefix + name, aliases=(tool.name,))
            self.defined.append(tool)


def _exposure(entry: Table, name: str) -> Exposure:
    defer = entry.get("defer")
    return Exposure.DEFERRED if defer is True or name in strings(defer) else Exposure.VISIBLE


def _script(name: object, script: Table, at: Span) -> Tool:
    # Without a description the host shows the command, which may hold a secret.
    description = text_of(text) if (text := string(script.get("description"))) else EMPTY
    arguments = {key: {"type": "string", **table(value)} for key, value in table(script.get("args")).items()}
    return schema_tool(text_of(string(name, str(name))), description, _schema({**script, "args": arguments}), at)


def _keys_of(api: Table) -> Condition:
    """An unset variable gives an empty credential, and nothing stops the start."""
    headers = table(api.get("headers"))
    secrets = " ".join(string(headers[name]) for name in headers if re.search(r"(?i)auth|key|token", str(name)))
    return all_of(map(env_is_set, re.findall(r"\$\{\s*env\.(\w+)\s*\}", secrets)))


def _schema(entry: Table) -> dict[str, Any]:
    return {"type": "object", "properties": table(entry.get("args")), "required": strings(entry.get("required"))}
