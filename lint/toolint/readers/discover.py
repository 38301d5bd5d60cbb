"""Runs every reader over one scope."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from toolint.model import Scope
from toolint.project.config import Config
from toolint.project.environment import listed_as_required
from toolint.project.layout import Layout, ScopeFiles
from toolint.readers.agent_files import read_agent_files
from toolint.readers.context import Context
from toolint.readers.declared import with_declared_roles
from toolint.readers.hosts.claude_code import read_claude_code, with_claude_code
from toolint.readers.hosts.docker import with_docker_agents
from toolint.readers.hosts.hermes import with_hermes
from toolint.readers.hosts.other_hosts import with_other_hosts
from toolint.readers.hosts.skills import with_loose_skills
from toolint.readers.mcp_links import McpLinks
from toolint.readers.python import read_python
from toolint.readers.saved_requests import read_saved_requests
from toolint.readers.search_policies import with_host_search
from toolint.readers.settings import with_settings
from toolint.readers.sweep import sweep


def read_scope(layout: Layout, scope: ScopeFiles, config: Config, progress: Callable[[str], None]) -> Scope:
    """`progress` is told of each file as work on it starts."""
    context = Context(layout, scope, config, progress)
    code = read_python(context)
    claude = read_claude_code(context)
    saved, faults = read_saved_requests(layout, scope.paths)
    consumed = {file for role in code.roles for offer in role.offers for file in offer.tool.description.files()}
    saved = [role for role in saved if role.span.file not in consumed]
    defined = (*code.tools, *(offer.tool for role in saved for offer in role.offers))
    agents, agent_faults = read_agent_files(context, (*code.roles, *saved), defined)
    agent_files = {role.span.file for role in agents}  # one with schemas also looks like a list of tools
    saved = [role for role in saved if role.span.file not in agent_files] + agents
    faults += agent_faults
    found = Scope(
        scope.folder,
        tuple(map(with_host_search, (*code.roles, *saved))),
        (*code.tools, *(offer.tool for role in saved for offer in role.offers)),
        code.gaps,
        tuple(dict.fromkeys([*code.faults, *faults])),
        mcp_servers=code.mcp_servers,
    )
    found = with_docker_agents(context, found)
    found = with_hermes(context, found)
    found = with_claude_code(found, claude)
    links = McpLinks(context, found)  # before the config's amendments, so that they cover a server's tools too
    found = links.completed(with_declared_roles(context, links.linked(), links))
    found = with_other_hosts(context, with_loose_skills(context, sweep(context, found)))
    return _with_requirements(context, with_settings(context, found))


def _with_requirements(context: Context, scope: Scope) -> Scope:
    needs = {offer.tool.needs for role in scope.roles for offer in role.offers}
    wanted = {tested.subject for each in needs for tested in each.atoms()}
    return replace(scope, required=listed_as_required(context.files, scope.folder, wanted)) if wanted else scope
