"""Records of what a run missed: a Gap in a role, a Fault in a user's file, or a Failure of toolint itself."""

from __future__ import annotations

from typing import Literal, NamedTuple

from toolint.model.place import Span

UNCONFIRMED = "they were gathered by their shape, so there may be more"  # the reason of a swept role's own Gap
LISTED_BY_A_SERVER = "the tools of an MCP server are known only at run time"

# `extension`: a user may add tools here, and by default there are none. `outside`: the project connects a source of
# tools that we can't read. `blind`: we could not follow the code.
GapKind = Literal["extension", "outside", "blind"]


class Gap(NamedTuple):
    """Something unresolved. While a Role has a Gap that `hides_tools`, a missing name proves nothing."""

    span: Span
    reason: str
    about: Literal["tools", "prompt", "file"] = "tools"
    remedy: str | None = None  # the setting that would supply it
    kind: GapKind = "blind"

    @property
    def hides_tools(self) -> bool:
        return self.about == "tools" and self.kind != "extension"


def gap_for_unknown(span: Span, reason: str) -> Gap:
    """For a value that stands where tools do, with the reason why it is unknown."""
    return Gap(span, reason, kind="outside" if reason == LISTED_BY_A_SERVER else "blind")


class Fault(NamedTuple):
    """A file that can't be read or parsed. `span` is the spot in it, or else the line that asks for it."""

    span: Span
    file: str
    reason: str
    may_be_sound: bool = False  # the cause is a limit of ours, or the way that the project was checked out


class Failure(NamedTuple):
    """A part of the job that toolint could not do, through a bug of its own or at the limit of a run."""

    subject: str  # such as "the role `planner`"
    reason: str
    span: Span | None = None
    is_bug: bool = True
