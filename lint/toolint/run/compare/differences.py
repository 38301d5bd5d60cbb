"""How two views of a role differ. A Change names no role, so that roles can share it, and its texts are masked."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from toolint.project.files import stem
from toolint.run.compare.passages import Hunk, Passage, hunks
from toolint.run.compare.views import Access, RoleView, ToolView
from toolint.safety.masking import masked

ChangeKind = Literal[
    "name", "model", "inherits", "tool-gained", "tool-lost", "access", "gap", "description", "schema", "prompt"
]
State = str | tuple[Access, ...] | None


class Change(NamedTuple):
    kind: ChangeKind
    subject: str | None = None  # a tool, a kind of prompt, or what a gap is about
    before: State = None
    after: State = None
    is_certain: bool = True  # False if a gap may hide what seems to be absent on one side
    diff: Hunk = ()


def changes_between(old: RoleView, new: RoleView) -> list[Change]:
    found = [*_of_identity(old, new), *_of_tools(old, new), *_of_gaps(old, new), *_of_prompts(old, new)]
    return list(dict.fromkeys(found))  # rival branches may hold the same words


def contents_of(view: RoleView) -> list[Change]:
    """All of a new role, as gains."""
    found = [_gained(name, tool, True) for name, tool in view.tools.items()]
    found += (Change("gap", about, after=masked(reason)) for (about, _), reason in view.gaps.items())
    return found + [Change("prompt", kind, diff=hunk) for kind, new in view.prompts.items() for hunk in hunks([], new)]


def remains_of(view: RoleView) -> list[Change]:
    """The tools of a role that is gone, as losses."""
    return [Change("tool-lost", masked(name), before=tool.access) for name, tool in view.tools.items()]


def _of_identity(old: RoleView, new: RoleView) -> Iterator[Change]:
    # A saved request is called after its file, and is no other for being moved. A host's command is.
    only_moved = all(view.role.name == stem(view.role.span.file) and not view.role.host for view in (old, new))
    if old.role.name != new.role.name and not (only_moved or new.is_sweep):
        yield Change("name", None, masked(old.role.name), masked(new.role.name))
    if (was := old.facts.model) != (now := new.facts.model):
        yield Change("model", None, was and masked(was), now and masked(now))


def _of_tools(old: RoleView, new: RoleView) -> Iterator[Change]:
    gained = {name: tool for name, tool in new.tools.items() if name not in old.tools}
    has_dropped_its_list = new.role.host and old.role.tools_span and not new.role.tools_span
    if has_dropped_its_list and any(tool.offer.tool.builtin for tool in gained.values()):
        yield Change("inherits")
    for name, tool in gained.items():
        yield _gained(name, tool, old.surely_lacks(tool) or old.never_heard_of(tool))
    for name, was in old.tools.items():
        if (now := new.tools.get(name)) is None:
            yield Change("tool-lost", masked(name), before=was.access, is_certain=new.surely_lacks(was))
            continue
        if was.access != now.access:
            yield Change("access", masked(name), was.access, now.access)
        for hunk in hunks(was.descriptions, now.descriptions):
            yield Change("description", masked(name), diff=hunk)
        if bool(was.schemas) != bool(now.schemas):  # a diff would say that every parameter came or went
            before, after = ("known" if each.schemas else "unknown" for each in (was, now))
            yield Change("schema", masked(name), before, after, is_certain=False)
        elif lines := tuple(line for hunk in hunks(was.schemas, now.schemas, 0) for line in hunk):
            yield Change("schema", masked(name), is_certain=was.schema_is_known and now.schema_is_known, diff=lines)


def _gained(name: str, tool: ToolView, is_certain: bool) -> Change:
    described = () if tool.offer.tool.builtin else tuple(line for hunk in hunks([], tool.descriptions) for line in hunk)
    return Change("tool-gained", masked(name), after=tool.access, is_certain=is_certain, diff=described)


def _of_gaps(old: RoleView, new: RoleView) -> Iterator[Change]:
    """A newly connected server shows in no other way."""
    yield from (Change("gap", key[0], after=masked(why)) for key, why in new.gaps.items() if key not in old.gaps)
    yield from (Change("gap", key[0], before=masked(why)) for key, why in old.gaps.items() if key not in new.gaps)


def _of_prompts(old: RoleView, new: RoleView) -> Iterator[Change]:
    for kind, now in new.prompts.items():
        was = old.prompts[kind]
        if kind == "occasional" or new.is_sweep:  # these make no one request, so their order means nothing
            was, now = _without(was, now), _without(now, was)
        yield from (Change("prompt", kind, diff=hunk) for hunk in hunks(was, now))


def _without(passages: list[Passage], others: list[Passage]) -> list[Passage]:
    common = {each.lines for each in others}
    return [each for each in passages if each.lines not in common]
