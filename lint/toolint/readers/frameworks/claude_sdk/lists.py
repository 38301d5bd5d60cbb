"""Works out which built-in tools `tools` and `disallowed_tools` leave a role. Checked against Claude Code 2.1.358."""

from __future__ import annotations

from difflib import get_close_matches
from typing import NamedTuple

from toolint.evaluate.core.values import Dict, Value
from toolint.model import FALSE, TRUE, Condition, Exposure, Text
from toolint.readers.builder.collector import Collector
from toolint.readers.frameworks.claude_sdk.tools import SDK_TOOL, SERVER
from toolint.readers.hosts.claude_code.tools import SEARCH_TOOL, claude_tools, mcp_name, split_rules


class ListedName(NamedTuple):
    when: Condition
    entry: str
    text: Text


class NameList:
    """A list such as `allowed_tools`.

    `is_absent` holds where the list is None or a preset. `unknown` has the entries that are known only at run time.
    """

    def __init__(self, builder: Collector, *lists: Value) -> None:
        it = builder.it
        self.rules: list[ListedName] = []
        self.unknown: list[tuple[Condition, Value]] = []
        self.is_absent = FALSE

        def take(value: Value) -> None:
            text = it.text(value).given(it.path)
            if text.exact is None:
                self.unknown.append((it.path, value))
            for entry in split_rules(text.exact or ""):
                start = text.flat.index(entry)
                self.rules.append(ListedName(it.path, entry, text.slice(start, start + len(entry))))

        def take_all(value: Value) -> None:
            if value is None or isinstance(value, Dict):
                self.is_absent |= it.path
                return
            for when, item, _ in it.items(it.seq([value]) if it.is_string(value) else value):
                with it.on_path(it.path & when):
                    it.each_spelling(item, take)

        for each in lists:
            it.each(each, take_all)

    def drop_scopes(self) -> None:
        """In a subagent's own list, `Bash(git add *)` gives `Bash`."""
        self.rules = [rule._replace(entry=rule.entry.partition("(")[0]) for rule in self.rules]

    def has(self, *names: str) -> Condition:
        found, covers = FALSE, claude_tools().covers
        for rule in self.rules:
            if any(covers(rule.entry, name) for name in names):
                found |= rule.when
        return found


class Selection:
    """The built-in tools of a role. `brought` says where each `comes_with` of the data file holds."""

    def __init__(
        self, builder: Collector, chosen: NameList, denied: NameList, brought: dict[str, Condition], may_search: bool
    ) -> None:
        self.builder, self.chosen, self.denied, self.brought = builder, chosen, denied, brought
        self.defers = may_search and builder.it.path.implies(self._selects(SEARCH_TOOL, TRUE))
        self.hidden = Exposure.LISTED if self.defers else Exposure.VISIBLE

    def _selects(self, name: str, by_default: Condition) -> Condition:
        return ((self.chosen.is_absent & by_default) | self.chosen.has(name)) & ~self.denied.has(name)

    def _offered(self, name: str, comes_with: str) -> Condition:
        if name == SEARCH_TOOL or comes_with == "deferral":
            return TRUE if self.defers else FALSE
        brought = self.brought.get(comes_with, FALSE) if comes_with else TRUE
        if comes_with == "output":
            return brought
        if name == "Monitor":  # it runs commands, and goes with the shell
            brought &= ~self.denied.has("Bash")
        return self._selects(name, brought) & (brought if comes_with == "prompting" else TRUE)

    def offer(self, barred: frozenset[str] = frozenset()) -> None:
        builder, it, host = self.builder, self.builder.it, claude_tools()
        for name, known in host.tools.items():
            exposure = self.hidden if known.is_deferred else Exposure.VISIBLE
            if name not in barred and (when := it.path & self._offered(name, known.comes_with)) is not FALSE:
                with it.on_path(when):
                    tool = host.tool(name, builder.subject.span)
                    builder.offer(tool, Exposure.DEFERRED if known.comes_with == "deferral" else exposure)
        # Another version, build or model has these.
        unsure = [name for name in host.names if name not in host.tools or host.tools[name].comes_with]
        builder.peers |= {
            name for name in unsure if name not in barred and self._selects(host.current_name(name), TRUE) is not FALSE
        }
        for when, value in self.chosen.unknown:
            with it.on_path(when):
                builder.unresolved(value)
        if self.defers:
            builder.search = host.search


def note_slips(builder: Collector, chosen: NameList, allowed: NameList) -> None:
    """Claude Code skips an entry that names nothing. One that is unlike any name may be a newer tool."""
    host, slips = claude_tools(), []
    names = {name.lower(): name for name in host.names}
    meant = {name for name in host.tools if any(name in prompt.text.flat for prompt in builder.prompts)}
    for rule in chosen.rules:
        if rule.entry in host.names or not rule.entry.isidentifier() or rule.entry.startswith("mcp__"):
            continue
        if near := get_close_matches(rule.entry.lower(), names, 1, 0.85):
            slips.append(rule.text)
            meant.add(names[near[0]])
        elif rule.entry[0].isupper():
            builder.peers.add(rule.entry)
    slips += [rule.text for rule in (*chosen.rules, *allowed.rules) if is_misnamed(builder, rule.entry)]
    builder.tool_names = tuple(slips)
    for name in sorted(meant - {offer.tool.name for offer in builder.offers}):
        builder.reading.host_tools.setdefault(name, host.tool(name, builder.subject.span))


def is_misnamed(builder: Collector, entry: str) -> bool:
    """Whether `mcp__server__tool` misspells an in-process tool, or has the server's own name for its key."""
    it, offered = builder.it, [offer.tool.name for offer in builder.offers]
    if not entry.startswith("mcp__") or entry.count("__") != 2 or "*" in entry or entry in offered:
        return False
    _, server, tool = entry.split("__")
    if any(name.startswith(mcp_name(server)) for name in offered):
        defined = [it.string(made.attrs.get("name")) for made in it.instances_of(SDK_TOOL)]
        return all(name and mcp_name(server, name) != entry for name in defined)
    own_names = {it.string(made.attrs.get("name")) for made in it.instances_of(SERVER)}
    return not builder.gaps and server in own_names and any(name.endswith(f"__{tool}") for name in offered)
