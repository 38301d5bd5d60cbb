"""What a comparison found, as its formats receive it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

from toolint.run.compare.differences import Change
from toolint.run.compare.views import RoleView
from toolint.run.result import Survey

Status = Literal["changed", "added", "removed"]


class RoleChange(NamedTuple):
    view: RoleView  # the earlier one if it was removed
    label: str  # its name, or its id if it has a namesake; not masked
    status: Status
    is_certain: bool  # False if it may be on the other side too, where something could not be read
    changes: list[Change]
    tokens_before: int | None
    tokens_after: int | None
    tokens_are_partial: bool


@dataclass(frozen=True)
class Comparison:
    ref: str
    before: Survey
    now: Survey
    roles: list[RoleChange]  # those that differ
    compared: int  # on either side
    incomplete: int  # of those that are the same, how many have tools that are not known
