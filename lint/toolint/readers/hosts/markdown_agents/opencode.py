"""Which tools OpenCode gives an agent, and the agents that its `opencode.json` defines."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any

from toolint.model import Fault, Text
from toolint.model.host import Withheld
from toolint.project.files import Files, Unreadable, ancestors, join, normal, parent, stem
from toolint.readers.hosts.lists import runs_commands
from toolint.readers.hosts.markdown_agents.agent import Agent, Selection, names, other_names
from toolint.syntax.documents import text_of
from toolint.syntax.jsonc import parse_jsonc
from toolint.wire.values import field, table

_HOST = "opencode"
_Settings = Mapping[Any, Any]


class Configs:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._read: dict[str, _Settings] = {}
        self.faults: list[Fault] = []

    def agents_in(self, path: str) -> Iterator[Agent]:
        for name, data in table(self._config(path).get("agent")).items():
            if isinstance(prompt := field(data, "prompt"), str) and (body := self._prompt(path, prompt)):
                yield Agent(path, _HOST, name, data, body)

    def select(self, agent: Agent) -> Selection:
        paths = self._around(agent.path)
        configs = [self._config(path) for path in paths]
        own = [table(table(config.get("agent")).get(agent.name)) for config in configs]
        rules = [*_rules(configs), *_rules([*own, agent.data])]
        if agent.name not in names(_HOST, "asks_by_default"):
            rules.insert(0, ("question", None))
        tools = names(_HOST, "tools")
        last = {tool: _last_rule(rules, tool) for tool in tools}
        off = Withheld("A `permission` or `tools` setting switches it off")
        unasked = Withheld("OpenCode switches it off unless `permission` allows it", is_certain=False)
        keys = [key for setting in ("tools", "permission") for key in table(agent.data.get(setting))]
        known = {*tools, *other_names(_HOST), *self._own_tools(agent.path)}
        servers = [name for config in configs for name in table(config.get("mcp"))]
        return Selection(
            [tool for tool in tools if last[tool]],
            gap="MCP servers, plugins and custom tools may give it further tools",
            withheld={tool: unasked if is_on is None else off for tool, is_on in last.items() if not is_on},
            unknown=[text_of(key) for key in keys if isinstance(key, str) and key not in known and "*" not in key],
            may_run_commands=any(map(runs_commands, {*servers, *known} - {"bash"})),
            reads=frozenset(paths),
        )

    def _around(self, path: str) -> list[str]:
        """The configs that apply to a file, with the one that wins last."""
        folders = dict.fromkeys(each for up in reversed(list(ancestors(path))) for each in (up, join(up, ".opencode")))
        paths = (join(folder, name) for folder in folders for name in ("opencode.json", "opencode.jsonc"))
        return list(filter(self._files.is_file, paths))

    def _own_tools(self, path: str) -> Iterator[str]:
        for folder in (join(up, f".opencode/{name}") for up in ancestors(path) for name in ("tool", "tools")):
            yield from map(stem, self._files.entries(folder))

    def _config(self, path: str) -> _Settings:
        if path not in self._read:
            self._read[path] = {}
            try:
                if (source := self._files.read_source(path)).strip():
                    # It fills these in before it parses, so one may stand outside any string.
                    filled = re.sub(r"(?<=:\s)\{(?:env|file):[^}\n]*\}", lambda found: "0".ljust(len(found[0])), source)
                    self._read[path] = table(parse_jsonc(filled, path))
            except Unreadable as error:
                self.faults.append(error.fault)
        return self._read[path]

    def _prompt(self, path: str, prompt: str) -> Text | None:
        found = re.fullmatch(r"\s*\{file:([^}]+)\}\s*", prompt)
        if not found:
            return text_of(prompt)
        file = normal(join(parent(path), found[1]))
        try:
            return None if found[1].startswith(("/", "~")) or file.startswith("..") else self._files.read_text(file)
        except Unreadable:  # a config that is meant to be copied elsewhere has paths for that place
            return None


def _rules(layers: list[_Settings]) -> list[tuple[str, bool | None]]:
    """Each pattern for tools, with whether it leaves them visible. `permission` overrides the older `tools`."""
    merged: dict[str, Any] = {}
    for layer in layers:
        for key, is_on in table(layer.get("tools")).items():
            merged["edit" if key in ("write", "patch") else str(key)] = "allow" if is_on else "deny"
        permission = layer.get("permission")
        merged |= {"*": permission} if isinstance(permission, str) else table(permission)
    return [(str(key), not _denies_all(action)) for key, action in merged.items() if action]


def _denies_all(action: object) -> bool:
    """A table of patterns hides the tool only if its last line denies everything."""
    return list(action.items())[-1] == ("*", "deny") if isinstance(action, Mapping) else action == "deny"


def _last_rule(rules: list[tuple[str, bool | None]], tool: str) -> bool | None:
    permission = "edit" if tool in names(_HOST, "under_edit") else tool
    return next((is_on for pattern, is_on in reversed(rules) if fnmatchcase(permission, pattern)), True)
