"""What a check found."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from toolint.model.finding import Blame


@dataclass(frozen=True)
class Verdict:
    passed: bool | None  # None when the check could not be made, or what it saw does not settle it
    detail: str
    blame: Blame | None = None
    help: str | None = None
    reply: str | None = None  # the raw reply that shows it
    measured: Mapping[str, int | float | None] = field(default_factory=dict)


def not_tried(reason: str) -> Verdict:
    return Verdict(None, f"Not tried, since {reason}.")
