"""Runs every reader over one scope, and then the amendments to the roles that the readers found.

A reader is given the Context and what earlier readers found, and returns only what it finds itself. The files of its
roles are then entered in `context.claims`, where later readers see that they are taken. To support another host or
language, add a line to the readers of the first round, above those that guess by shape.

There are two rounds, since the config may give a loose file to a role: only after that is it known what is left over.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import NamedTuple

from toolint.model import RoleKind, Scope
from toolint.readers.bulk_results import with_bulk_results_once
from toolint.readers.claims import Claim, Claims, Use
from toolint.readers.context import Context
from toolint.readers.declared.roles import with_servers_and_config
from toolint.readers.declared.settings import with_settings
from toolint.readers.files.agent_files import read_agent_files
from toolint.readers.files.left_out import read_left_out
from toolint.readers.files.notebooks import with_unread_cells, with_unread_notebooks
from toolint.readers.files.saved_requests import read_saved_requests
from toolint.readers.frameworks.evaluation import read_python
from toolint.readers.hosts.claude_code.discovery import claude_skills, read_claude_code
from toolint.readers.hosts.docker.discovery import read_docker_agents
from toolint.readers.hosts.hermes.discovery import read_hermes
from toolint.readers.hosts.markdown_agents.discovery import markdown_agents, read_markdown_agents
from toolint.readers.hosts.skills import read_loose_skills
from toolint.readers.recorded.discovery import own_recordings, with_recordings, with_recordings_matched
from toolint.readers.requirements import with_requirements
from toolint.readers.script.evaluation import read_scripts
from toolint.readers.sweep.described_tools import with_described_tools
from toolint.readers.sweep.reader import sweep
from toolint.readers.sweep.unread_code import with_unread_code
from toolint.readers.tool_search import with_host_search
from toolint.readers.traced.own_server import with_own_server
from toolint.readers.traced.roles import with_traced_roles


class ScopeReader(NamedTuple):
    """`read` runs for every scope, so it imports its heavy parts only once it has seen a file for them."""

    name: str
    subject: str  # what the report says was not checked, if it crashes
    read: Callable[[Context, Scope], Scope]
    reserves: Callable[[Context], Iterable[str]] | None = None  # the files whose paths alone make them its own


class Amendment(NamedTuple):
    """Unlike a reader, `amend` returns the whole scope, with its changes."""

    subject: str
    amend: Callable[[Context, Scope], Scope]


class Round(NamedTuple):
    readers: tuple[ScopeReader, ...]
    amendments: tuple[Amendment, ...]


def _with_search_policies(_: Context, scope: Scope) -> Scope:
    return replace(scope, roles=tuple(map(with_host_search, scope.roles)))


ROUNDS = (
    Round(
        readers=(
            ScopeReader("python", "the Python code", lambda context, _: read_python(context)),
            ScopeReader("script", "the TypeScript and JavaScript code", lambda context, _: read_scripts(context)),
            ScopeReader("claude-code", "Claude Code's set-up", read_claude_code, claude_skills),
            ScopeReader("docker-agent", "Docker Agent's set-up", read_docker_agents),
            ScopeReader("hermes", "Hermes's set-up", read_hermes),
            # These guess by shape.
            ScopeReader("saved-request", "the JSON of saved requests", read_saved_requests, own_recordings),
            ScopeReader("agent-file", "the set of plain agent files", read_agent_files),
        ),
        amendments=(
            Amendment("the agents that could not be evaluated", with_traced_roles),
            Amendment("the list of skipped notebooks", with_unread_notebooks),
            Amendment("the list of skipped cells", with_unread_cells),
            Amendment("an MCP server without an SDK", with_own_server),
            Amendment("the search for hidden tools", _with_search_policies),
            Amendment("the set of recordings", with_recordings),
            Amendment("what MCP servers and the config add", with_servers_and_config),
            Amendment("what the recordings add", with_recordings_matched),
            Amendment("the longest results of tools", with_bulk_results_once),
        ),
    ),
    Round(
        readers=(
            ScopeReader("sweep", "the text that no role claims", sweep),
            # These follow the sweep, since the Gaps of their roles say nothing about the project's own tools.
            ScopeReader("skill", "the set of skills", read_loose_skills),
            ScopeReader("markdown-agent", "the other hosts' set-up", read_markdown_agents, markdown_agents),
            ScopeReader("left-out", "the list of skipped files", read_left_out),
        ),
        amendments=(
            Amendment("the tools that prompts describe", with_described_tools),
            Amendment("the models' set-up", with_settings),
            Amendment("the list of requirements", with_requirements),
            Amendment("the code in other languages", with_unread_code),
        ),
    ),
)


def read_scope(context: Context) -> Scope:
    """A crash in one reader or amendment loses only what that one would have added."""
    claims, scope = context.claims, Scope(context.folder)
    for reader in (reader for each in ROUNDS for reader in each.readers):
        if reserves := reader.reserves:
            with _contained(context, reader.subject):
                claims.add(reserves(context), Claim(reader.name, Use.HOST_FILE))
    for readers, amendments in ROUNDS:
        for reader in readers:
            with _contained(context, reader.subject):
                found = reader.read(context, scope)
                scope = _without_replaced(scope, found, claims).joined(found)
                claims.add_roles(found.roles)
        for amendment in amendments:
            with _contained(context, amendment.subject):
                scope = amendment.amend(context, scope)
                claims.add_roles(scope.roles)
    return scope


def _contained(context: Context, subject: str) -> AbstractContextManager[None]:
    folder = context.folder
    return context.guard.contained(f"{subject} in `{folder}`" if folder else subject)


def _without_replaced(earlier: Scope, found: Scope, claims: Claims) -> Scope:
    """Only one reader defines roles in a file: a reader that takes a claimed file replaces the roles that were there.

    For example, an agent file that spells out its tools' schemas is first taken for a bare list of tools.
    """
    files = {role.span.file for role in found.roles if role.kind is not RoleKind.SWEEP}
    replaced = {role for role in earlier.roles if role.span.file in files}
    if not replaced:
        return earlier
    for role in replaced:
        claims.release(role.span.file)
    tools = {offer.tool for role in replaced for offer in role.offers}
    return replace(
        earlier,
        roles=tuple(role for role in earlier.roles if role not in replaced),
        tools=tuple(tool for tool in earlier.tools if tool not in tools),
    )
