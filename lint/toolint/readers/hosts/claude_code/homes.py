"""Finds the home of a Markdown file: the project or plugin that Claude Code loads the file from.

The home supplies the MCP servers and the deny rules that apply to the file.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal
from weakref import WeakKeyDictionary

from toolint.model import Fault, Span
from toolint.model.server import McpServer
from toolint.project.files import Files, Unreadable, ancestors, join, lies_in, normal, parent, stem
from toolint.project.memo_store import MemoStore
from toolint.readers.mcp.config import read_server
from toolint.syntax.documents import parse_json
from toolint.wire.values import exact, items

FileKind = Literal["agents", "commands", "skills"]
_KINDS: tuple[FileKind, ...] = ("agents", "commands", "skills")
_Listing = dict[str, Mapping[str, Any]]
# Every plugin is a scope of its own, and a run should parse their marketplace once.
_MARKETPLACES: WeakKeyDictionary[MemoStore, dict[str, _Listing]] = WeakKeyDictionary()


@dataclass(eq=False)
class Home:
    """A project with a `.claude` folder, or a plugin."""

    folder: str
    places: Mapping[FileKind, list[str]]  # the files and folders of each kind
    servers: list[McpServer]
    plugin: str | None = None
    denied: list[str] = field(default_factory=list)
    main_agent: str | None = None
    reads: frozenset[str] = frozenset()

    def kind_of(self, path: str) -> FileKind | None:
        name = path.rpartition("/")[2].lower()
        kinds: tuple[FileKind, ...] = ("skills",) if name == "skill.md" else ("agents", "commands")
        if name == "readme.md" or (self.plugin and name.endswith(".agent.md")):  # the latter is Copilot's
            return None
        return next((kind for kind in kinds if any(lies_in(path, place) for place in self.places[kind])), None)


class Homes:
    def __init__(self, files: Files) -> None:
        self.files = files
        self.faults: list[Fault] = []
        self._documents: dict[str, Mapping[str, Any]] = {}
        self._servers: dict[str, list[McpServer]] = {}
        self._projects: dict[str, Home] = {}
        self._plugins: dict[str, Home | None] = {}
        self._listings = _MARKETPLACES.setdefault(files.store, {})

    def find(self, path: str) -> tuple[Home, FileKind] | None:
        for folder in ancestors(path):
            home = self.project(parent(folder)) if folder.rpartition("/")[2] == ".claude" else self.plugin(folder)
            if home and (kind := home.kind_of(path)):
                return home, kind
        return None

    def project(self, folder: str) -> Home:
        if folder not in self._projects:
            paths = [join(folder, name) for name in (".claude/settings.json", ".claude/settings.local.json")]
            settings = [self._document(path) for path in paths]
            off = [name for each in settings for name in _strings(each.get("disabledMcpjsonServers"))]
            rules = [each["permissions"] for each in settings if isinstance(each.get("permissions"), Mapping)]
            config = join(folder, ".mcp.json")
            self._projects[folder] = Home(
                folder,
                {kind: [join(folder, f".claude/{kind}")] for kind in _KINDS},
                [server for server in self.servers_in(config) if server.name not in off],
                denied=[rule for each in rules for rule in _strings(each.get("deny"))],
                main_agent=exact(settings[1].get("agent") or settings[0].get("agent")),
                reads=frozenset(filter(self.files.is_file, (*paths, config))),
            )
        return self._projects[folder]

    def plugin(self, folder: str) -> Home | None:
        if folder not in self._plugins:
            self._plugins[folder] = self._read_plugin(folder)
        return self._plugins[folder]

    def servers_in(self, path: str) -> list[McpServer]:
        if path not in self._servers:
            data = self._document(path)
            self._servers[path] = servers_of(data.get("mcpServers", data), path)
        return self._servers[path]

    def _read_plugin(self, folder: str) -> Home | None:
        path = join(folder, ".claude-plugin/plugin.json")
        listings = (self._marketplace(above).get(folder) for above in ancestors(join(folder, "x")))
        entry = next(filter(None, listings), None)
        has_manifest = ".claude-plugin" in self.files.entries(folder) and self.files.is_file(path)
        if not entry and not has_manifest:
            return None
        manifest = {**(entry or {}), **self._document(path)}

        def paths(key: str) -> list[str]:
            spelt = (each.removeprefix("${CLAUDE_PLUGIN_ROOT}/") for each in _strings(manifest.get(key)))
            return [normal(join(folder, each)) for each in spelt]

        places = {kind: paths(kind) or [join(folder, kind)] for kind in _KINDS}
        places["skills"].append(join(folder, "skills"))
        configs = list(dict.fromkeys([join(folder, ".mcp.json"), *paths("mcpServers")]))
        configs = [each for each in configs if each.endswith(".json") and not each.startswith("..")]
        servers = [server for config in configs for server in self.servers_in(config)]
        for table in items(manifest.get("mcpServers")):
            servers += [replace(server, cwd=folder) for server in servers_of(table, path)]
        return Home(
            folder,
            places,
            list({server.name: server for server in servers}.values()),
            plugin=exact(manifest.get("name")) or stem(folder) or self.files.root.name,
            main_agent=exact(self._document(join(folder, "settings.json")).get("agent")),
            reads=frozenset(filter(self.files.is_file, (path, *configs))),
        )

    def _marketplace(self, folder: str) -> _Listing:
        """The plugins that `folder`'s marketplace lists, by their folders. A listed plugin needs no manifest."""
        path = join(folder, ".claude-plugin/marketplace.json")
        if ".claude-plugin" not in self.files.entries(folder) or not self.files.is_file(path):
            return {}
        if self._listings.get(folder):
            self.files.read_bytes(path)  # this scope depends on it too
        else:
            data = self._document(path)
            local = (each for each in items(data.get("plugins")) if isinstance(each, Mapping))
            self._listings[folder] = {
                normal(join(folder, each["source"])): each for each in local if isinstance(each.get("source"), str)
            }
        return self._listings[folder]

    def _document(self, path: str) -> Mapping[str, Any]:
        if path not in self._documents:
            data = None
            try:
                if self.files.is_file(path) and (source := self.files.read_source(path)).strip():
                    data = parse_json(source, path)
            except Unreadable as error:
                self.faults.append(error.fault)
            self._documents[path] = data if isinstance(data, Mapping) else {}
        return self._documents[path]


def servers_of(table: object, path: str) -> list[McpServer]:
    pairs = table.items() if isinstance(table, Mapping) else ()
    return [
        read_server(name, entry, Span(path))
        for name, entry in pairs
        if isinstance(name, str) and isinstance(entry, Mapping) and not entry.keys().isdisjoint(("command", "url"))
    ]


def _strings(value: object) -> Iterator[str]:
    return (each for each in items(value) if isinstance(each, str))
