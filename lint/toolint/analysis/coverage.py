"""Which of a project's tools were checked in a role."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from toolint.model import Role, RoleKind, Tool


class Coverage(NamedTuple):
    """One tool for each name."""

    held: list[Tool]
    unheld: list[Tool]


def coverage_of(roles: Iterable[Role], defined: Iterable[Tool]) -> Coverage:
    """A role may have a tool under another name, as with a server's prefix."""
    offered = {offer.tool for role in roles if role.kind is not RoleKind.SWEEP for offer in role.offers}
    names = {name for tool in offered for name in (tool.name, *tool.aliases)}
    unheld = {tool.name: tool for tool in defined if tool.is_own and tool.name not in names}
    return Coverage(list({tool.name: tool for tool in offered if tool.is_own}.values()), list(unheld.values()))
