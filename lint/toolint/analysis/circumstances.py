"""What makes a missing tool less of a fault: only an example lacks it, or a teammate or a larger server has it."""

from __future__ import annotations

import re

from toolint.model import Role, RoleKind, Scope, Tool

_EXAMPLES = r"(?i)(?:^|/)(?:examples?|demos?|samples?|cookbooks?|tutorials?)/"


def example_script(role: Role, scope: Scope, text_file: str) -> str | None:
    """The script in a folder of examples that picks the role's tools, if the text lies outside that folder."""
    for span in (role.tools_span,) if role.tools_span else (*role.route, role.span):
        folder = re.search(_EXAMPLES, span.file[len(scope.folder) :])
        if folder and not text_file.startswith(span.file[: len(scope.folder) + folder.end()]):
            return span.file
    return None


def host_with(tool: Tool, role: Role, scope: Scope) -> Role | None:
    """For an MCP server: one that offers its tools under a prefix, as when it is mounted there, and has that tool."""
    names = {offer.tool.place: offer.tool.name for offer in role.offers}
    for other in scope.roles if role.kind is RoleKind.SERVER else ():
        theirs = {offer.tool.place: offer.tool.name for offer in other.offers}
        is_host = any(theirs.get(place, name) != name for place, name in names.items())
        if other.kind is RoleKind.SERVER and is_host and tool.place in theirs:
            return other
    return None


def teammate_with(name: str, role: Role, scope: Scope) -> Role | None:
    """A role with that tool which this one can hand over to, or which shares a leader with it."""
    leaders = [other for other in scope.roles if role.name in other.peers]
    team = role.peers.union(*(leader.peers | {leader.name} for leader in leaders)) - {role.name}
    mates = (other for other in scope.roles if other.name in team)
    return next((mate for mate in mates if _has(mate, name)), None)


def _has(role: Role, name: str) -> bool:
    return any(offer.tool.name == name for offer in role.offers)
