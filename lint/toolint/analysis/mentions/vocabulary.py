"""The names that already mean something in a scope, such as its tools and their parameters."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from copy import copy
from functools import cached_property

from toolint.analysis.mentions.spelling import Shape, shape_of
from toolint.analysis.mentions.suggest import NameIndex
from toolint.model import Scope, Tool, rough_span
from toolint.project.notebooks import is_notebook

_MAX_WRAPPINGS = 3  # as in `list[dict] | None`


class Vocabulary:
    def __init__(self, scope: Scope, not_tools: frozenset[str]) -> None:
        self.not_tools = not_tools
        self.defines = scope.defines
        self.role_names = frozenset(role.name for role in scope.roles)
        self._roles = scope.roles
        self._all = list(dict.fromkeys([*scope.tools, *(offer.tool for role in scope.roles for offer in role.offers)]))
        self.tools: dict[str, Tool] = {}
        self._importable: dict[str, Tool] = {}
        self._homes: dict[str, list[Tool]] = {}  # by notebook
        self._narrowed: dict[frozenset[str], Vocabulary] = {}
        for tool in self._all:
            self.tools.setdefault(tool.name, tool)
            if is_notebook(file := rough_span(tool.place).file):
                self._homes.setdefault(file, []).append(tool)
            else:
                self._importable.setdefault(tool.name, tool)

    def seen_from(self, files: Iterable[str]) -> Vocabulary:
        """For a role that is built in these files. The tools of other notebooks can't be imported, and don't count."""
        if not self._homes:
            return self
        notebooks = frozenset(self._homes.keys() & files)
        if notebooks not in self._narrowed:
            for name in ("holders", "arguments", "words", "index", "shapes"):  # worked out once, for all copies
                getattr(self, name)
            narrowed = self._narrowed[notebooks] = copy(self)
            narrowed.tools = self._importable | {
                tool.name: tool for each in sorted(notebooks) for tool in self._homes[each]
            }
        return self._narrowed[notebooks]

    @cached_property
    def holders(self) -> dict[str, set[str]]:
        """By tool, the names of the roles that have it."""
        found: dict[str, set[str]] = {}
        for role in self._roles:
            for offer in role.offers:
                found.setdefault(offer.tool.name, set()).add(role.name)
        return found

    @cached_property
    def arguments(self) -> frozenset[str]:
        """Every parameter and every fixed value of one."""
        return arguments_of(self._all)

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(word for tool in self._all for word in tool.words)

    @cached_property
    def index(self) -> NameIndex:
        return NameIndex(self._all)

    @cached_property
    def shapes(self) -> frozenset[Shape]:
        return frozenset(map(shape_of, self.tools))


def arguments_of(tools: Iterable[Tool]) -> frozenset[str]:
    found: set[str] = set()
    pending: list[object] = [tool.schema for tool in tools]
    seen: set[int] = set()
    while pending:
        node = pending.pop()
        if id(node) in seen:
            continue
        seen.add(id(node))
        if isinstance(node, Mapping):
            for names in (node.get("properties"), node.get("enum"), [node.get("const"), node.get("default")]):
                if isinstance(names, (Mapping, list, tuple)):
                    found.update(name for name in names if isinstance(name, str))
            pending += node.values()
        elif isinstance(node, (list, tuple)):
            pending += node
    return frozenset(found)


def takes_any_keys(tool: Tool) -> bool:
    """Whether a parameter holds objects whose keys its schema leaves open, or is said to hold JSON."""
    pending: list[object] = list(tool.parameters.values())
    for _ in range(_MAX_WRAPPINGS):
        parts = [part for part in pending if isinstance(part, Mapping)]
        if any(_is_open_object(part) or "JSON" in str(part.get("description")) for part in parts):
            return True
        pending = [part.get("items") for part in parts]
        pending += (branch for part in parts if isinstance(branches := part.get("anyOf"), list) for branch in branches)
    return False


def _is_open_object(part: Mapping[str, object]) -> bool:
    return part.get("type") == "object" and not part.get("properties")
