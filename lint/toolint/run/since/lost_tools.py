"""Compares a scope with its earlier self, and tells each role which of the names in its texts it has just lost."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property

from toolint.model import Place, Role, RoleKind, Scope, Tool, rough_span
from toolint.model.lost_tool import LostTool
from toolint.project.dropped_words import Dropped
from toolint.project.files import Files
from toolint.project.scans import defined_names
from toolint.run.since.changes import Changes
from toolint.run.since.successors import successor_of
from toolint.run.since.suspects import Suspects, candidates_of

Earlier = Callable[[], tuple[Scope, Changes] | None]  # None if the earlier scope can't be read whole


def with_lost_tools(scope: Scope, dropped: Dropped, files: Files, earlier: Earlier) -> Scope:
    suspects = Suspects(scope, dropped, files)
    names = {role: suspects.of(role) for role in scope.roles}
    if not any(names.values()) or (found := earlier()) is None:
        return scope
    comparison = _Comparison(scope, *found, dropped, list(files.contents))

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
        olds = _same_role(role, self._before.roles)
        had = _offered(olds).get(name)
        if role.host:  # its tools are the host's and those of its servers, and its texts may call these by short names
            had = had or next((tool for each, tool in _offered(olds).items() if each.endswith(f"__{name}")), None)
            if had is None or had.name in _offered([role]):
                return None
        old = had or self._old_tools.get(name)
        is_gone = old is not None and old.name not in self._tools and not (role.host and old.builtin)
        if old is None or not (had or (is_gone and not _has_it_from_outside(olds))):
            return None
        files = [file for each in spellings for file in self._dropped.words.get(each, ())]
        lost = LostTool(name, is_gone, sentences=self._sentences.get(name, frozenset()))
        if not is_gone:
            edit = self._edit([(role.tools_span or role.span).file, *files], spellings)
            return (
                lost._replace(edit=edit) if role.kind is not RoleKind.SWEEP and not _sees_less([role], olds) else None
            )
        edit = self._edit([rough_span(old.place).file, *files], spellings)
        new = (tool for each, tool in self._tools.items() if each not in self._old_tools)
        if found := successor_of(old, new, self._changes):
            successor = found.tool.name.removeprefix(old.name.removesuffix(name))
            at = rough_span(found.tool.place)
            edit = found.tool.place if edit is None or self._changes.is_changed(at.file, at.line, at.line) else edit
            return lost._replace(edit=edit, successor=successor, is_renamed=found.is_same)
        return lost._replace(edit=edit, is_certain=not self._may_have_moved(old.name))

    def _edit(self, files: Iterable[str], spellings: Sequence[str]) -> Place | None:
        present = filter(self._changes.now.is_file, dict.fromkeys(files))
        return next((at for file in present for word in spellings for at in self._changes.drops(file, word)), None)

    def _find_if_moved(self, name: str) -> bool:
        """Whether the tool may still be there, in a form that we can't follow."""
        owners = [role for role in self._before.roles if role.kind is not RoleKind.SWEEP and name in _offered([role])]
        if len(self._now.faults) > len(self._before.faults):
            return True
        heirs = [(heirs, old) for old in owners if (heirs := _same_role(old, self._now.roles))]
        if not heirs:
            return self._now.defines(name)
        if all(role.is_complete for roles, _ in heirs for role in roles):
            return False
        return any(_sees_less(roles, [old]) for roles, old in heirs) or self._is_newly_defined(name)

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


def _offered(roles: Iterable[Role]) -> dict[str, Tool]:
    return {offer.tool.name: offer.tool for role in roles for offer in role.offers}


def _same_role(role: Role, others: Sequence[Role]) -> list[Role]:
    """By its id. Failing that, by its name, as after a move to another file, if nothing else has that name."""
    if same := [other for other in others if other.id == role.id]:
        return same
    namesakes = [other for other in others if other.name == role.name]
    return namesakes if len(namesakes) == 1 else []


def _has_it_from_outside(olds: Sequence[Role]) -> bool:
    """A role that lacked the project's tool, and whose only unknown tools were a server's, meant one of those."""
    kinds = {gap.kind for role in olds for gap in role.gaps if gap.hides_tools}
    return kinds == {"outside"}


def _sees_less(roles: Iterable[Role], olds: Iterable[Role]) -> bool:
    def gaps(of: Iterable[Role]) -> Counter[str]:
        return Counter(gap.reason for role in of for gap in role.gaps if gap.hides_tools)

    return bool(gaps(roles) - gaps(olds))
