"""Finds an MCP server that is written without an SDK, by the code that answers `tools/list`."""

from __future__ import annotations

from dataclasses import replace

from toolint.model import Gap, Offer, Role, RoleKind, Scope, Span
from toolint.project.files import stem
from toolint.project.scans import has_match
from toolint.project.scope_paths import PYTHON
from toolint.readers.context import Context
from toolint.readers.sweep.shaped import tools_by_shape

# A test, a case or the key of a table. A client has the name as a value.
_ANSWERS = r"""(?:== *|case )["']tools/list["']|["']tools/list["'](?:\] *=[^=]| *:)"""
_OWN_PROTOCOL = "it speaks MCP without an SDK, so its tools are all those that the project defines"


def with_own_server(context: Context, scope: Scope) -> Scope:
    """Such a project's tools are there to be listed. That holds less surely if some role has tools already."""
    if any(offer.tool.is_own for role in scope.roles if not role.host for offer in role.offers):
        return scope
    paths = context.paths.passing(PYTHON, has_match, _ANSWERS, "tools/list")
    tools = {each.name: each for each in tools_by_shape(context, scope.tools)} if paths else {}
    if not tools:
        return scope
    line = next(iter(context.index.facts(paths[0]).lines_spelling("tools/list", bool)), 1)
    span = Span(paths[0], line, 1, line, 1)
    offers = tuple(map(Offer, tools.values()))
    server = Role(stem(paths[0]), "mcp", span, offers=offers, gaps=(Gap(span, _OWN_PROTOCOL),), kind=RoleKind.SERVER)
    return replace(scope, roles=(*scope.roles, server), tools=(*scope.tools, *tools.values()))
