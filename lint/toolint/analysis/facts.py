"""What a rule is handed: one Role, with its analyses computed on demand."""

from __future__ import annotations

from functools import cached_property

from toolint.model import Offer, Role, Scope
from toolint.project.config import Config


class ScopeFacts:
    """What the roles of one scope share."""

    def __init__(self, scope: Scope, config: Config) -> None:
        self.scope = scope
        self.config = config


class RoleFacts:
    def __init__(self, role: Role, shared: ScopeFacts) -> None:
        self.role = role
        self.shared = shared

    @cached_property
    def offers(self) -> dict[str, list[Offer]]:
        """The role's offers by tool name."""
        by_name: dict[str, list[Offer]] = {}
        for offer in self.role.offers:
            by_name.setdefault(offer.tool.name, []).append(offer)
        return by_name
