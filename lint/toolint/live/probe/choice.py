"""Chooses the roles to probe. Each takes a model several replies, so only a few are tried unless they are named."""

from __future__ import annotations

from collections.abc import Sequence

from toolint.analysis.serving.endpoint import address as host_and_port
from toolint.config.file import unknown_name
from toolint.errors import ToolintError
from toolint.live.probe.servers import Server
from toolint.live.probe.subject import Subject, subject_of
from toolint.model import Request, Role, RoleKind
from toolint.run.result import Survey

MOST_ROLES = 3


def candidates(survey: Survey, names: Sequence[str], expected: str | None) -> list[Subject]:
    """The roles with these names, or else those that are worth probing. All have the `expected` tool."""
    roles = [role for name in names for role in survey.roles_called(name)] or _with_a_request(survey.roles)
    subjects = [subject_of(survey.facts(role)) for role in dict.fromkeys(roles)]
    if expected is None:
        return subjects if names else [each for each in subjects if each.functions] or subjects
    if having := [each for each in subjects if expected in each.tool_names]:
        return having
    if any(offer.tool.name == expected for role in roles for offer in role.offers):
        raise ToolintError(f"`{expected}` is not in the first request by default, so it can't be called first.")
    raise ToolintError(unknown_name("tool", expected, {name for each in subjects for name in each.tool_names}))


def likeliest(subjects: Sequence[Subject], server: Server, model: str | None) -> list[Subject]:
    """Of the roles that may use this server, the largest for each model, and then the next largest."""
    here = [each for each in subjects if model or not _runs_elsewhere(each, server)] or subjects
    by_size = sorted(here, key=lambda each: -each.size)
    largest_for_model = {model or each.facts.model: each for each in reversed(by_size)}.values()
    chosen = sorted(by_size, key=lambda each: each not in largest_for_model)[:MOST_ROLES]
    return [each for each in subjects if each in chosen]


def _with_a_request(roles: Sequence[Role]) -> Sequence[Role]:
    """Agents with tools, or else the nearest thing: the tools of an MCP server, or those that no role claims."""
    for kind in (RoleKind.AGENT, RoleKind.SERVER, RoleKind.SWEEP):
        if found := [role for role in roles if role.kind is kind and role.offers]:
            return found
    return roles


def _runs_elsewhere(subject: Subject, server: Server) -> bool:
    """Its model is not here, and its source names another server, as a hosted role does beside a local one."""
    request, address = subject.role.request, server.connection.address
    if request.base_url_is_unknown or not subject.facts.model or any(map(server.listed_as, subject.model_spellings)):
        return False
    if request.is_local != address.is_local or not request.base_url:
        return request.is_local != address.is_local
    (host, port), (our_host, our_port) = host_and_port(request), host_and_port(Request(base_url=address.origin))
    # One local machine has many names.
    return port != our_port if address.is_local else host != our_host
