"""Works out which tools Claude Code gives a subagent, skill or command, and which listed names match no tool."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from toolint.model import Exposure, Gap, Offer, Role, Text, Tool
from toolint.model.host import Host, Withheld
from toolint.model.server import Connection, McpServer
from toolint.readers.hosts.claude_code.homes import Home
from toolint.readers.hosts.claude_code.tools import SEARCH_TOOL, claude_tools, mcp_name
from toolint.readers.hosts.lists import runs_commands
from toolint.readers.hosts.spellings import counterpart, near_miss
from toolint.readers.mcp.config import gap_for

_HOST_STYLE = r"[A-Z][A-Za-z0-9]*"
_MCP_NAME = r"mcp__[\w-]+?__[\w-]*\w"
_SHELLS = ("Bash", "PowerShell")


@dataclass
class ToolAccess:
    home: Home
    listed: Sequence[Text] | None  # the names under `tools`; None when it inherits every tool
    denied: Sequence[str]
    is_subagent: bool = False
    granted: Sequence[str] = ()  # built-ins that another key switches on
    own_servers: Sequence[McpServer] = ()
    approved: Sequence[Text] = ()  # `allowed-tools`, which neither gives nor takes a tool
    background: Withheld | None = None  # why it has only the tools of a subagent in the background

    def __post_init__(self) -> None:
        if any(entry.flat == "*" for entry in self.listed or ()):
            self.listed = None

    def give(self, role: Role) -> Role:
        """Adds the tools, MCP connections and host facts to a role that has only its texts so far."""
        known = claude_tools()
        at = role.tools_span or role.span
        body = "\n".join(prompt.text.flat for prompt in role.prompts)
        spelt = set(re.findall(r"[\w-]+", body, re.ASCII))
        misnamed = self._misnamed(spelt)
        names = [name for name in self._built_in() if name not in misnamed and not self._withheld(name)]
        can_search = SEARCH_TOOL in names
        offers = [
            Offer(known.tool(name, at), exposure=Exposure.LISTED if can_search and _defers(name) else Exposure.VISIBLE)
            for name in names
        ]
        connections = tuple(self._connections(Exposure.LISTED if can_search else Exposure.VISIBLE))
        outside = [rule for rule in self._rules if rule.startswith("mcp__") and not self._is_configured(rule)]
        outside = [rule for rule in outside if rule not in misnamed and not self._withheld(rule)]
        offers += [Offer(known.tool(rule, at)) for rule in outside if re.fullmatch(_MCP_NAME, rule)]
        is_open = self.listed is None or any(not re.fullmatch(_MCP_NAME, rule) for rule in outside)
        reason = "MCP servers in a user's own settings may give it further tools"
        elsewhere = (Gap(at, reason),) if is_open and "mcp__*" not in self.denied else ()

        absent = sorted((known.names & spelt | {"Bash"}).difference(names))
        accepted = {name for name in absent if self._is_accepted(name, names)}
        accepted |= {name for name in known.also_prose & set(absent) if not re.search(rf"{name}\W* tool\b", body)}
        absent += sorted(name for name in spelt if re.fullmatch(_MCP_NAME, name) and not self._allows(name))
        host = Host(
            lacking=tuple(
                Tool(name, at, builtin=True) for name in absent if name not in accepted and name not in misnamed
            ),
            withheld={name: why for name in (*absent, "Bash") if (why := self._withheld(name))},
            accepted=frozenset(accepted),
            misnamed=misnamed,
            unrecognised={
                entry.flat: f"Claude Code calls that tool `{known.current_name(right)}`, so this approves nothing"
                for entry in self.approved
                if entry.flat not in misnamed and (right := counterpart(entry.flat, "claude-code"))
            },
            shell=None if self._may_run_commands(names) else "Bash",
            prefixes=tuple(self._prefixes),
            elsewhere=elsewhere,
        )
        entries = (*(self.listed or ()), *self.approved)
        checked = [entry for entry in entries if self._allows(entry.flat) and self._is_exact(entry.flat)]
        wrong = [entry for entry in entries if entry.flat in misnamed or entry.flat in host.unrecognised]
        return replace(
            role,
            offers=tuple(offers),
            gaps=(*role.gaps, *(connection.gap for connection in connections), *elsewhere),
            connections=connections,
            search=known.search if can_search else None,
            host=host,
            tool_names=(*wrong, *checked),
            # The list of built-ins grows monthly, so a name in their style may be a new one.
            words=frozenset(word for word in spelt - known.names - misnamed.keys() if re.fullmatch(_HOST_STYLE, word)),
        )

    @cached_property
    def _rules(self) -> list[str]:
        return list(dict.fromkeys(entry.flat for entry in self.listed or ()))

    @cached_property
    def _prefixes(self) -> dict[str, McpServer]:
        bundle = f"plugin_{self.home.plugin}_" if self.home.plugin else ""
        shared = {mcp_name(f"{bundle}{server.name}"): server for server in self.home.servers}
        return shared | {mcp_name(str(server.name)): server for server in self.own_servers}

    def _is_configured(self, rule: str) -> bool:
        return f"{rule}__".startswith(tuple(self._prefixes))

    def _is_exact(self, rule: str) -> bool:
        return self._is_configured(rule) and bool(re.fullmatch(_MCP_NAME, rule))

    def _built_in(self) -> list[str]:
        known = claude_tools()
        usual = [name for name, tool in known.tools.items() if tool.comes_with not in ("output", "deferral")]
        if self.listed is None:
            return usual
        named = [known.current_name(rule) for rule in self._rules if re.fullmatch(_HOST_STYLE, rule)]
        return list(dict.fromkeys([*named, *self.granted]))

    def _withheld(self, name: str) -> Withheld | None:
        known = claude_tools()
        if any(known.covers(rule, known.current_name(name)) for rule in self.denied):
            return Withheld("A deny rule or a list of disallowed tools removes it")
        if name in known.removed:
            return Withheld("Claude Code no longer has it", is_certain=False)
        if self.is_subagent and name in known.never_in_subagent and name not in self.granted:
            return Withheld("Claude Code never gives it to a subagent")
        return self.background if name in known.names and known.current_name(name) not in known.in_background else None

    def _is_accepted(self, name: str, offered: Sequence[str]) -> bool:
        known = claude_tools()
        if known.removed.get(name) in offered or known.current_name(name) in offered:
            return True
        return self.listed is None and not self._withheld(name)

    def _allows(self, name: str) -> bool:
        """Whether the role may call the MCP tool `name`."""
        is_own = name.startswith(tuple(mcp_name(str(server.name)) for server in self.own_servers))
        is_listed = self.listed is None or is_own or any(claude_tools().covers(rule, name) for rule in self._rules)
        return is_listed and not self._withheld(name)

    def _may_run_commands(self, offered: Sequence[str]) -> bool:
        by_server = any(rule.startswith("mcp__") and runs_commands(rule) for rule in self._rules)
        return by_server or any(name in offered for name in _SHELLS)

    def _connections(self, exposure: Exposure) -> Iterator[Connection]:
        for prefix, server in self._prefixes.items():
            names = [prefix + "x", *(rule for rule in self._rules if rule.startswith(prefix))]
            if any(map(self._allows, names)):

                def rename(tool: str, prefix: str = prefix) -> str | None:
                    name = mcp_name(prefix[len("mcp__") : -len("__")], tool)
                    return name if self._allows(name) else None

                yield Connection(server, gap_for(server), rename, lambda _: exposure, forwards_instructions=True)

    def _misnamed(self, spelt: set[str]) -> Mapping[str, str]:
        approved = [entry.flat for entry in self.approved]
        everywhere = {*spelt, *self._rules, *approved}
        found = {}
        for name in sorted(everywhere - claude_tools().names):
            is_entry = name in self._rules or name in approved
            if name.startswith("mcp__"):
                right = self._bundled_name(name) or self._respelt_server(name)
                # One who spells it both ways allows for the server being installed by itself.
                if right and right not in everywhere:
                    found[name] = right
            elif is_entry or re.fullmatch(r"[A-Z][a-z]+[A-Z]\w+", name):
                right = _near_miss(name)
                if not right and name in self._rules:
                    right = claude_tools().current_name(counterpart(name, "claude-code"))
                if right or (name in self._rules and not re.fullmatch(_HOST_STYLE, name)):
                    found[name] = right
        return found

    def _bundled_name(self, name: str) -> str | None:
        for prefix, server in self._prefixes.items() if self.home.plugin else ():
            short = mcp_name(str(server.name))
            if f"{name}__".startswith(short):
                return prefix[:-2] + name[len(short) - 2 :]
        return None

    def _respelt_server(self, name: str) -> str | None:
        """The name with the server that the project configures, if that is one slip away."""
        server = name.split("__")[1]
        # `db-eu` and `db-us`, or `postgres` and `postgres2`, are two servers.
        if self._is_configured(name) or re.search(r"\d|[_-]\w{1,2}$", server):
            return None
        right = near_miss(server, (prefix.split("__")[1] for prefix in self._prefixes if not re.search(r"\d", prefix)))
        return name.replace(f"mcp__{server}", f"mcp__{right}", 1) if right else None


def _defers(name: str) -> bool:
    tool = claude_tools().tools.get(name)
    return tool is not None and tool.is_deferred


def _near_miss(name: str) -> str:
    known = claude_tools()
    return known.current_name(near_miss(name, known.names - known.removed.keys()))
