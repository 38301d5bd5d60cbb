"""Makes a role of each agent in one Docker Agent (cagent) file, and of each MCP server that no agent uses."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from toolint.model import Exposure, Fault, Gap, Offer, Prompt, Role, RoleKind, Scope, Span, Text, Tool
from toolint.model.server import Connection, McpServer
from toolint.project.files import Unreadable, join, normal, parent
from toolint.readers.context import Context
from toolint.readers.hosts.docker.discovery import READER
from toolint.readers.hosts.docker.knowledge import with_knowledge
from toolint.readers.hosts.docker.models import read_model
from toolint.readers.hosts.docker.tools import docker_tools
from toolint.readers.hosts.docker.toolsets import McpServers, Toolsets
from toolint.readers.hosts.docker.values import Table, called_tools, expanded, string, strings
from toolint.readers.mcp.config import gap_for
from toolint.syntax.documents import span_of
from toolint.wire.values import items, table

_MAY_ADD_TOOLS = r"tools|toolset|agents|mcp|skill|handoff"
_CHARACTERS_PER_TOKEN = 4


def is_docker_file(document: object) -> bool:
    """True if an agent has a toolset of a known `type`, or else if every key is one of Docker Agent's."""
    known = docker_tools()
    agents = [table(agent) for agent in table(table(document).get("agents")).values()]
    kinds = {string(table(each).get("type")) for agent in agents for each in items(agent.get("toolsets"))}
    if not kinds.isdisjoint({*known.toolsets, "mcp", "script", "api", "rag", "a2a", "openapi", "open_url"}):
        return True
    keys = {key for key in table(document) if not str(key).startswith("x-")}
    return (
        keys <= known.top_keys
        and all(agent.keys() <= known.agent_keys for agent in agents)
        and any("harness" in agent or ("model" in agent and _has_instruction(agent)) for agent in agents)
    )


def _has_instruction(agent: Table) -> bool:
    return "instruction" in agent or "instruction_file" in agent


class DockerFile:
    def __init__(self, context: Context, path: str, document: Table) -> None:
        self.context = context
        self.path = path
        self.document = document
        self.at = Span(path)
        self.agents = table(document.get("agents"))
        self.servers = McpServers(document, self.at)
        self.faults: list[Fault] = []
        self.tools: list[Tool] = []

    def read(self) -> Scope:
        roles = [self._role(name, agent) for name, agent in self.agents.items() if isinstance(agent, Mapping)]
        used = {each.server.name for role in roles for each in role.connections}
        roles += [_server_role(server) for server in self.servers.named.values() if server.name not in used]
        return Scope(
            self.context.folder,
            tuple(roles),
            tuple(self.tools),
            faults=tuple(self.faults),
            mcp_servers=self.servers.all,
        )

    def _role(self, name: object, agent: Table) -> Role:
        at = span_of(name, self.at)
        keys = {key: span_of(key, at) for key in agent}
        found = self._toolsets(agent, keys, at)
        self.tools += found.defined
        texts = [expanded(agent.get("instruction")), *self._files(agent), *found.instructions]
        commands = list(self._commands(name, agent))
        prompts = [Prompt(text) for text in texts if isinstance(text, Text) and text]
        prompts += [Prompt(expanded(command, calls_tools=True), "occasional") for command in commands]
        reached = [*strings(agent.get("sub_agents")), *strings(agent.get("handoffs"))]
        model, request = read_model(self.document, agent.get("model"))
        # Their descriptions are shown too, but speak of their own tools.
        listing = sum(len(each + string(table(self.agents.get(each)).get("description"))) for each in reached)
        role = Role(
            name=str(name),
            reader=READER,
            span=at,
            prompts=tuple(prompts),
            offers=_without_repeats(found.offers),
            gaps=tuple(dict.fromkeys((*found.gaps, *(text for text in texts if isinstance(text, Gap))))),
            tools_span=keys.get("toolsets") or keys.get("use_toolsets"),
            model=model,
            request=replace(request, framework_tokens=listing // _CHARACTERS_PER_TOKEN),
            search=docker_tools().search(found.deferred_at) if found.deferred_at else None,
            connections=tuple(found.connections),
            calls_as_code=bool(agent.get("code_mode_tools")),
            peers=frozenset(map(str, self._peers(agent, reached, found))),
            words=frozenset(_output_fields(table(agent.get("structured_output")).get("schema"))),
            tool_names=tuple(found.stray_names),
            meant_as_tools=frozenset(tool for command in commands for tool in called_tools(command)),
        )
        return with_knowledge(self.context.layout, self.document, agent, role)

    def _toolsets(self, agent: Table, keys: Mapping[str, Span], at: Span) -> Toolsets:
        found = Toolsets(self.document, self.servers, at, is_read_only=bool(agent.get("readonly")))
        for entry in items(agent.get("toolsets")):
            found.add(entry)
        shared = table(self.document.get("toolsets"))
        for name in strings(agent.get("use_toolsets")):
            for entry in items(shared.get(name, name)):
                found.add(entry)
        for name in strings(agent.get("rag")):  # up to config version 6
            found.add({"type": "rag", "ref": name})
        for key in agent:
            if key in ("todo", "think", "memory") and agent[key]:  # config version 0
                found.add({"type": key})
            elif key in ("sub_agents", "handoffs", "code_mode_tools") and agent[key]:
                found.add_own(f"_{key}", keys[key])
            elif key == "harness" and agent[key]:
                found.gaps.append(Gap(keys[key], "it runs in another harness, which has its own tools"))
            elif key not in docker_tools().agent_keys and re.search(_MAY_ADD_TOOLS, str(key)):
                found.gaps.append(Gap(keys[key], f"`{key}` may give it tools that are not listed"))
        if skills := next((key for key in ("skills", "use_skills") if agent.get(key)), None):
            found.add_own("_skills", keys[skills])
        if found.deferred_at:
            found.add_own("_defer", found.deferred_at)
        return found

    def _peers(self, agent: Table, reached: list[str], found: Toolsets) -> Iterator[object]:
        """Names that the prompt may use though they are not the agent's tools, such as other agents and skills."""
        offered = {offer.tool.name for offer in found.offers}
        yield from (name for name in self.agents if name not in offered)
        yield from (part for each in reached for part in re.split(r"[:/@]", each))  # `alias:registry/name`
        groups = table(self.document.get("skills"))
        shared = [skill for name in strings(agent.get("use_skills")) for skill in items(groups.get(name))]
        yield from (string(skill, table(skill).get("name")) for skill in (*items(agent.get("skills")), *shared))
        has_jobs = any(table(each).get("type") == "background_jobs" for each in self._every_toolset())
        if "shell" in offered and not has_jobs:
            yield from docker_tools().earlier_shell

    def _every_toolset(self) -> Iterator[object]:
        yield from table(self.document.get("toolsets")).values()
        for agent in self.agents.values():
            yield from items(table(agent).get("toolsets"))

    def _commands(self, name: object, agent: Table) -> Iterator[str]:
        groups = table(self.document.get("commands"))
        lists = [agent.get("commands"), *(groups.get(each) for each in strings(agent.get("use_commands")))]
        for command in (each for listed in lists for item in items(listed) for each in table(item).values()):
            text = string(command, table(command).get("instruction"))
            if text and table(command).get("agent") in (None, name):
                yield text

    def _files(self, agent: Table) -> Iterator[Text | Gap]:
        for spelt in strings(agent.get("instruction_file")):
            at, path = span_of(spelt, self.at), self._beside(spelt)
            try:
                if spelt.startswith("/") or ".." in spelt.split("/"):
                    raise Unreadable(path, "Docker Agent takes only paths below the agent's file", missing=True)
                yield expanded(self.context.files.read_text(path))
            except Unreadable as error:
                self.faults.append(error.fault._replace(span=at) if error.missing else error.fault)
                yield Gap(at, f"the instruction file `{spelt}` can't be read", "prompt")
        # These are looked up from wherever the agent is started; only one beside its file is surely meant.
        for spelt in strings(agent.get("add_prompt_files")):
            try:
                yield self.context.files.read_text(self._beside(spelt))
            except Unreadable:
                yield Gap(span_of(spelt, self.at), f"`{spelt}` is looked up where the agent is started", "prompt")

    def _beside(self, spelt: str) -> str:
        return normal(join(parent(self.path), spelt))


def _without_repeats(offers: list[Offer]) -> tuple[Offer, ...]:
    """A built-in may be listed twice, as `lsp` is for two languages. A clash with the user's own tool is a fault."""
    kept: dict[object, Offer] = {}
    for offer in offers:
        key = offer.tool.name if offer.tool.builtin else (offer.tool.name, offer.tool.place)
        if key not in kept or kept[key].exposure is not Exposure.VISIBLE:
            kept[key] = offer
    return tuple(kept.values())


def _output_fields(schema: object) -> Iterator[str]:
    for name, inner in table(table(schema).get("properties")).items():
        yield str(name)
        yield from _output_fields(table(inner).get("items", inner))


def _server_role(server: McpServer) -> Role:
    gap = gap_for(server)
    return Role(
        str(server.name),
        READER,
        server.span,
        gaps=(gap,),
        variant="mcp",
        connections=(Connection(server, gap),),
        kind=RoleKind.SERVER,
    )
