"""Compares a scope with its earlier self, and tells each role which of the names in its texts it has just lost."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from operator import attrgetter

from toolint.model import Place, Role, RoleKind, Scope, Tool, rough_span
from toolint.model.lost_tool import LostTool
from toolint.project.dropped_words import Dropped
from toolint.project.files import Files
from toolint.project.scans import defined_names
from toolint.run.since.changes import Changes
from toolint.run.since.successors import successor_of
from toolint.run.since.suspects import candidates_of

Names = Mapping[Role, Mapping[str, Sequence[str]]]  # what `Suspects.of` gives for each role


def with_lost_tools(
    scope: Scope, names: Names, before: Scope, changes: Changes, dropped: Dropped, files: Files
) -> Scope:
    comparison = _Comparison(scope, before, changes, dropped, list(files.loaded))

    def told(role: Role) -> Role:
        lost = (comparison.loss(role, name, spellings) for name, spellings in names[role].items())
        return replace(role, lost_tools=tuple(filter(None, lost)))

    return replace(scope, roles=tuple(map(told, scope.roles)))


class _Comparison:
    def __init__(self, now: Scope, before: Scope, changes: Changes, dropped: Dropped, paths: list[str]) -> None:
        self._paths = paths  # of the files that the check has read
        self._now, self._before, self._changes, self._dropped = now, before, changes, dropped
        self._tools, self._old_tools = _tools_of(now), _tools_of(before)
        self._may_have_moved = cache(self._find_if_moved)

    def loss(self, role: Role, name: str, spellings: Sequence[str]) -> LostTool | None:
        old_role = _same_role(role, self._now.roles, self._before.roles)
        had = _offered(old_role).get(name)
        if role.host:  # its tools are the host's and those of its servers, and its texts may call these by short names
            had = had or next((tool for each, tool in _offered(old_role).items() if each.endswith(f"__{name}")), None)
            if had is None or had.name in _offered(role):
                return None
        if (old := had or self._old_tools.get(name)) is None:
            return None
        if old.name not in self._tools and not (role.host and old.builtin):
            return self._gone(name, old, spellings) if had or not _has_it_from_outside(old_role) else None
        # Roles may be paired wrongly, but then the tool has as many holders as before.
        has_fewer = len(_holders(self._now, old.name)) < len(_holders(self._before, old.name))
        if not (had and old_role and has_fewer) or role.kind is RoleKind.SWEEP or _sees_less(role, old_role):
            return None
        edit = self._edit((role.tools_span or role.span).file, spellings)
        return LostTool(name, False, edit, sentences=self._sentences.get(name, frozenset()))

    def _gone(self, name: str, old: Tool, spellings: Sequence[str]) -> LostTool:
        edit = self._edit(rough_span(old.place).file, spellings)
        lost = LostTool(name, True, edit, sentences=self._sentences.get(name, frozenset()))
        new = (tool for each, tool in self._tools.items() if each not in self._old_tools)
        if (found := successor_of(old, new, self._changes)) is None:
            return lost._replace(is_certain=not self._may_have_moved(old.name))
        at = rough_span(found.tool.place)
        if edit is None or self._changes.is_changed(at.file, at.line, at.line):
            lost = lost._replace(edit=found.tool.place)
        server = old.name.removesuffix(name)  # that a short name leaves out
        return lost._replace(successor=found.tool.name.removeprefix(server), is_renamed=found.is_same)

    def _edit(self, likeliest: str, spellings: Sequence[str]) -> Place | None:
        files = (likeliest, *(file for each in spellings for file in self._dropped.words.get(each, ())))
        present = filter(self._changes.now.is_file, dict.fromkeys(files))
        return next((at for file in present for word in spellings for at in self._changes.drops(file, word)), None)

    def _find_if_moved(self, name: str) -> bool:
        """Whether the tool may still be there, in a form that we can't follow."""
        if len(self._now.faults) > len(self._before.faults):
            return True
        pairs = ((_same_role(old, self._before.roles, self._now.roles), old) for old in _holders(self._before, name))
        heirs = [(role, old) for role, old in pairs if role]
        if not heirs:
            return self._now.defines(name)
        if all(role.is_complete for role, _ in heirs):
            return False
        return any(_sees_less(role, old) for role, old in heirs) or self._is_newly_defined(name)

    def _is_newly_defined(self, name: str) -> bool:
        now, before = self._changes.now, self._changes.before
        return any(
            not (before.is_readable(path) and name in defined_names(before.read_bytes(path)))
            for path in filter(now.is_readable, self._paths)
            if name.encode() in now.read_bytes(path) and name in defined_names(now.read_bytes(path))
        )

    @cached_property
    def _sentences(self) -> dict[str, frozenset[str]]:
        found: dict[str, set[str]] = {}
        old_names = {each.rpartition("__")[2] for each in self._old_tools} | self._old_tools.keys()
        for candidate in (each for role in self._before.roles for each in candidates_of(role)):
            if candidate.name in old_names:
                found.setdefault(candidate.name, set()).add(candidate.run.around)
        return {name: frozenset(sentences) for name, sentences in found.items()}


def _tools_of(scope: Scope) -> dict[str, Tool]:
    """Without the built-in tools of hosts, which are not the project's to rename."""
    offered = (offer.tool for role in scope.roles for offer in role.offers if not (role.host and offer.tool.builtin))
    return {tool.name: tool for tool in (*offered, *scope.tools)}


def _offered(role: Role | None) -> dict[str, Tool]:
    return {offer.tool.name: offer.tool for offer in role.offers} if role else {}


def _same_role(role: Role, roles: Sequence[Role], others: Sequence[Role]) -> Role | None:
    """By its id, or after a move to another file by its name. Several that share one are paired in order."""
    for key in (attrgetter("id"), attrgetter("name")):
        mine, theirs = ([each for each in side if key(each) == key(role)] for side in (roles, others))
        if len(mine) == len(theirs):
            return theirs[mine.index(role)]
    return None


def _has_it_from_outside(old: Role | None) -> bool:
    """A role that lacked the project's tool, and whose only unknown tools were a server's, meant one of those."""
    return old is not None and {gap.kind for gap in old.gaps if gap.hides_tools} == {"outside"}


def _sees_less(role: Role, old: Role) -> bool:
    now, before = (Counter(gap.reason for gap in each.gaps if gap.hides_tools) for each in (role, old))
    return bool(now - before)


def _holders(scope: Scope, name: str) -> list[Role]:
    return [role for role in scope.roles if role.kind is not RoleKind.SWEEP and name in _offered(role)]
