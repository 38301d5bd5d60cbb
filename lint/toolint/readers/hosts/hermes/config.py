"""Works out which tools a Hermes `config.yaml` gives each platform, such as the command line or Telegram."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from toolint.model import TRUE, Exposure, Gap, Offer, SearchPolicy, Span
from toolint.model.server import Connection
from toolint.readers.hosts.hermes import tools
from toolint.readers.hosts.hermes.tools import (
    CORE,
    Toolsets,
    at_run_time,
    is_toolset,
    names,
    tools_in,
    tools_of,
    versions,
)
from toolint.readers.mcp.config import gap_for, read_server
from toolint.syntax.documents import span_of
from toolint.wire.values import exact, field, items


class Platform(NamedTuple):
    name: str
    span: Span
    offers: tuple[Offer, ...]
    connections: tuple[Connection, ...]
    gaps: tuple[Gap, ...]  # besides those of its connections


def setting(data: object, *keys: str) -> object:
    for key in keys:
        data = field(data, key)
    return data


def strings(value: object) -> list[str]:
    return [item if isinstance(item, str) else str(item) for item in items(value) if isinstance(item, (str, int))]


def _is_off(value: object) -> bool:
    return str(value).strip().lower() in ("false", "0", "no", "off")


def _wire(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]", "_", name)


def _selected(table: Toolsets, bundle: str, listed: list[str], disabled: list[str]) -> set[str]:
    """The built-in tools that one version gives the platform whose default toolset is `bundle`."""
    native = tools_in(table, [bundle])
    added = [name for name in names("always_added") if tools_in(table, [name]) <= native]
    if any(name.startswith("hermes-") for name in listed):
        added += names("self_enabling")
    # Disabling a bundle takes away only what it adds to the core.
    bundles = {name for name in disabled if name.startswith("hermes-") or name == "coding"}
    removed = tools_in(table, set(disabled) - bundles) | (tools_in(table, bundles) - tools_in(table, [CORE]))
    return tools_in(table, [*listed, *added]) - removed


class HermesConfig:
    def __init__(self, data: Mapping[Any, Any], at: Span, texts: str) -> None:
        """`texts` are those of the home, whose spelling of MCP tools tells which release it is written for."""
        self.data, self.at = data, at
        self._is_older = "mcp__" not in texts and "mcp_" in texts
        search = setting(data, "tools", "tool_search")
        switch = search.get("enabled") if isinstance(search, Mapping) else None
        self._may_defer = not _is_off(search) and not _is_off(switch)
        self._defers = str(switch).lower() in ("on", "true", "1", "yes")
        self._exposure = Exposure.VISIBLE  # of the tools outside the core
        if self._defers:  # the repository names the deferred tools in the description of its search
            is_listed = not self._is_older and not _is_off(field(search, "listing"))
            self._exposure = Exposure.LISTED if is_listed else Exposure.DEFERRED
        self.search: SearchPolicy | None = None
        if self._may_defer:
            self.search = tools.search_policy(field(search, "search_default_limit"), span_of(search, at))
        table = data.get("mcp_servers")
        entries = table.items() if isinstance(table, Mapping) else ()
        self._entries = {str(key): (key, entry) for key, entry in entries if not _is_off(field(entry, "enabled"))}
        self.connections = {name: self._connection(*pair) for name, pair in self._entries.items()}

    def platforms(self) -> list[Platform]:
        """Those that the config lists, or else the command line."""
        table = self.data.get("platform_toolsets")
        lists = table if isinstance(table, Mapping) and table else {"cli": None}
        return [self._platform(key, value) for key, value in lists.items()]

    def _platform(self, key: object, value: object) -> Platform:
        span, bundle = span_of(key, self.at), f"hermes-{key}".replace("_", "-")
        listed = strings(value) if isinstance(value, list) else [bundle]
        disabled = strings(setting(self.data, "agent", "disabled_toolsets"))
        released, later = (_selected(table, bundle, listed, disabled) for table in versions())
        servers = self._servers(listed, disabled)
        offers = [tools.offer(name, span) for name in sorted(released & later)]
        offers += [offer for server in servers for offer in self._utilities(server, span)]
        if self._may_defer:
            offers = self._with_search(offers, span, has_servers=bool(servers))
        possible = dict.fromkeys(released ^ later, "the tools of its version")
        if key == "cli":
            possible |= dict.fromkeys(tools_of(names("desktop")) - released - tools_of(disabled), "its desktop tools")
        offers += [Offer(tools.tool(name, span), at_run_time(what)) for name, what in sorted(possible.items())]
        connections = tuple(self.connections[name] for name in servers)
        return Platform(str(key), span, tuple(offers), connections, tuple(self._gaps(listed)))

    def _with_search(self, offers: list[Offer], span: Span, *, has_servers: bool) -> list[Offer]:
        """The repository defers some core tools too, so the search may be there when nothing else calls for it."""
        core = tools_of([CORE])
        is_on = self._defers and (has_servers or any(offer.tool.name not in core for offer in offers))
        when = TRUE if is_on else at_run_time("tool search")
        offers = [each if each.tool.name in core else replace(each, exposure=self._exposure) for each in offers]
        return offers + [Offer(tools.tool(name, span), when) for name in names("bridge")]

    def _servers(self, listed: list[str], disabled: list[str]) -> list[str]:
        named = [name for name in self._entries if name in listed]
        chosen = [] if "no_mcp" in listed else named or list(self._entries)
        return [
            name
            for name in self._entries
            if (name in chosen or f"mcp-{name}" in listed) and name not in disabled and f"mcp-{name}" not in disabled
        ]

    def _gaps(self, listed: list[str]) -> Iterator[Gap]:
        servers = self.data.get("mcp_servers")
        known = {"no_mcp", *map(str, servers if isinstance(servers, Mapping) else ())}
        for name in listed:
            if not is_toolset(name) and name.removeprefix("mcp-") not in known:
                yield Gap(span_of(name, self.at), f"`{name}` is not a toolset that we know")
        for name in strings(setting(self.data, "plugins", "enabled")):
            yield Gap(span_of(name, self.at), f"the plugin `{name}` may add tools")
        for keys, default in ((("memory", "provider"), "builtin"), (("context", "engine"), "compressor")):
            value = setting(self.data, *keys)
            if value and value != default:
                yield Gap(span_of(value, self.at), f"`{'.'.join(keys)}` may add tools")

    def _prefix(self, server: str) -> str:
        return f"mcp_{_wire(server)}_" if self._is_older else f"mcp__{_wire(server)}__"

    def _connection(self, key: object, entry: object) -> Connection:
        server = read_server(key if isinstance(key, str) else str(key), entry, self.at)
        include, exclude = (strings(setting(entry, "tools", each)) for each in ("include", "exclude"))
        prefix = self._prefix(exact(key) or str(key))

        def rename(name: str) -> str | None:
            # Only the repository takes globs, so one can add a tool but never proves that a tool is gone.
            is_included = name in include or any(fnmatchcase(name, pattern) for pattern in include)
            is_kept = is_included if include else name not in exclude
            return prefix + _wire(name) if is_kept else None

        return Connection(server, gap_for(server), rename, lambda _: self._exposure)

    def _utilities(self, server: str, span: Span) -> Iterator[Offer]:
        for kind in ("resources", "prompts", "events"):
            if not _is_off(setting(self._entries[server][1], "tools", kind)):
                when = at_run_time(f"the {kind} of `{server}`")
                for name in names(f"mcp_{kind}"):
                    yield Offer(tools.tool(self._prefix(server) + name, span), when)
