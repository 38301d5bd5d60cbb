"""What makes a missing tool less of a fault: only an example lacks it, or a teammate or another server has it."""

from __future__ import annotations

import re

from toolint.model import Role, RoleKind, Scope

_EXAMPLES = r"(?i)(?:^|/)(?:examples?|demos?|samples?|cookbooks?|tutorials?)/"


def example_script(role: Role, scope: Scope, text_file: str) -> str | None:
    """The script in a folder of examples that picks the role's tools, if the text lies outside that folder."""
    for span in (role.tools_span,) if role.tools_span else (*role.route, role.span):
        folder = re.search(_EXAMPLES, span.file[len(scope.folder) :])
        if folder and not text_file.startswith(span.file[: len(scope.folder) + folder.end()]):
            return span.file
    return None


def other_server_with(name: str, role: Role, scope: Scope) -> Role | None:
    """For an MCP server: another one of the project that has that tool, and that a client may use beside it."""
    servers = (other for other in scope.roles if other.kind is role.kind is RoleKind.SERVER and other.name != role.name)
    return next((other for other in servers if _has(other, name)), None)


def variant_note(name: str, role: Role, scope: Scope) -> str:
    """Says which variant of a role lacks a tool, if another one has it."""
    variants = (other for other in scope.roles if (other.span, other.name) == (role.span, role.name))
    return f" as `{role.variant}`" if role.variant and any(_has(other, name) for other in variants) else ""


def twin_with(name: str, role: Role, scope: Scope) -> Role | None:
    """A role with that tool which the same line builds."""
    return next((other for other in scope.roles if other.span == role.span and _has(other, name)), None)


def teammate_with(name: str, role: Role, scope: Scope) -> Role | None:
    """A role with that tool which this one can hand over to, or which shares a leader with it."""
    leaders = [other for other in scope.roles if role.name in other.peers]
    team = role.peers.union(*(leader.peers | {leader.name} for leader in leaders)) - {role.name}
    mates = (other for other in scope.roles if other.name in team)
    return next((mate for mate in mates if _has(mate, name)), None)


def _has(role: Role, name: str) -> bool:
    return any(offer.tool.name == name for offer in role.offers)
