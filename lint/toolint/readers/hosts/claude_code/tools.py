"""What Claude Code offers a model, and how its lists spell tools. The facts are in `tools.toml`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from toolint.model import Place, SearchPolicy, Tool
from toolint.project.shipped import shipped
from toolint.readers.builder.heap_tools import outline_schema

SEARCH_TOOL = "ToolSearch"


class BuiltIn(NamedTuple):
    parameters: str | None = None
    tokens: int | None = None
    comes_with: str = ""  # what brings it; nothing for a default
    is_deferred: bool = False  # only its name shows while tool search is on


@dataclass(frozen=True)
class ClaudeTools:
    tools: Mapping[str, BuiltIn]
    occasional: frozenset[str]
    never_in_subagent: frozenset[str]
    in_background: frozenset[str]
    agents: frozenset[str]
    read_only_agents: frozenset[str]
    skills: frozenset[str]
    also_prose: frozenset[str]
    aliases: Mapping[str, str]
    removed: Mapping[str, str]
    tokens: Mapping[str, int]
    description_limit: int
    loads: int

    @property
    def names(self) -> frozenset[str]:
        """Every name that some version or build knows."""
        return self.occasional.union(self.tools, self.aliases, self.removed)

    @property
    def search(self) -> SearchPolicy:
        return SearchPolicy("Claude Code", (SEARCH_TOOL,), loads=self.loads)

    def current_name(self, name: str) -> str:
        return self.aliases.get(name, name)

    def tool(self, name: str, place: Place) -> Tool:
        known = self.tools.get(name, BuiltIn())
        schema = None if known.parameters is None else outline_schema(known.parameters)
        return Tool(name, place, schema=schema, schema_is_complete=bool(schema), builtin=True, tokens=known.tokens)

    def covers(self, rule: str, name: str) -> bool:
        """Whether an entry of a list means the whole of a tool. `Bash(rm *)` does not."""
        rule = self.current_name(rule.removesuffix("(*)"))
        is_server = rule.startswith("mcp__") and rule.count("__") == 1
        return "(" not in rule and (fnmatchcase(name, rule) or (is_server and name.startswith(rule + "__")))


@cache
def claude_tools() -> ClaudeTools:
    data = dict(shipped(__file__, "tools.toml"))
    data["tools"] = {name: BuiltIn(**row) for name, row in data["tools"].items()}
    data |= {key: frozenset(value.split()) for key, value in data.items() if isinstance(value, str)}
    return ClaudeTools(**data)


def split_rules(text: str) -> list[str]:
    """The entries of `Read, Bash(git add *) Agent(a, b)`."""
    return re.findall(r"[^\s,()]+(?:\([^)]*\)?)?", text)


def mcp_name(server: str, tool: str = "") -> str:
    """The name that the model sees; without a tool, the prefix of all the server's."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", f"mcp__{server}__{tool}")
