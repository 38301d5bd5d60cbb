"""What a host program, such as Claude Code, knows about tool names: which are built in, and which it withholds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from toolint.model.gap import Gap
from toolint.model.tool import Tool


class Withheld(NamedTuple):
    """Why adding a tool to the role's list would not help."""

    reason: str
    is_certain: bool = True


@dataclass(frozen=True, eq=False)
class Host:
    """A host's role, such as a subagent, may mention a tool defined in the project's source. That is not reported."""

    lacking: tuple[Tool, ...] = ()  # the host's tools that the role is known to lack, whatever its Gaps
    withheld: Mapping[str, Withheld] = field(default_factory=dict)
    accepted: frozenset[str] = frozenset()  # former names of its tools, and tools of only some builds
    misnamed: Mapping[str, str] = field(default_factory=dict)  # names that match nothing, with the right one or ""
    unrecognised: Mapping[str, str] = field(default_factory=dict)  # entries that may be new tools, with what to say
    shell: str | None = None  # the tool that it would need to run a command, if it has none that does
    prefixes: tuple[str, ...] = ()  # of the tools of the servers that the project configures
    elsewhere: tuple[Gap, ...] = ()  # those of the role's Gaps that stand for other servers
