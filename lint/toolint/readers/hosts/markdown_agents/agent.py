"""What the three hosts' modules have in common: the file that they are given, their answer, and their tables."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from toolint.model import Text
from toolint.model.host import Withheld
from toolint.project.shipped import shipped


class Agent(NamedTuple):
    path: str
    host: str
    name: str
    data: Mapping[Any, Any]
    body: Text


@dataclass
class Selection:
    """What an agent's settings make of its host's tools."""

    offered: list[str]
    gap: str | None = None  # why it may have further tools
    withheld: dict[str, Withheld] = field(default_factory=dict)
    unknown: Sequence[Text] = ()  # entries that are meant as built-ins, but are in no table
    refusal: str | None = None  # what the host does with such an entry, unless it passes over it
    may_run_commands: bool = False  # through a tool that is not built in
    reads: frozenset[str] = frozenset()


def table(host: str) -> Mapping[str, Any]:
    found: Mapping[str, Any] = shipped(__file__, "tools.toml")[host]
    return found


def names(host: str, key: str) -> list[str]:
    return str(table(host).get(key, "")).split()


def other_names(host: str) -> dict[str, str]:
    """Each further name of a built-in, with that tool."""
    groups = table(host).get("groups", {})
    return {name: tool for tool, members in groups.items() for name in members.split()} | dict(table(host)["former"])
