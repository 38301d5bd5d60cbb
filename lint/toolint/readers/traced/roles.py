"""Gives an agent the tools and the prompt that may flow into its request, where evaluation did not get them there.

Such a role keeps a Gap, and all that is traced holds only under a Condition that proves nothing. So tracing can add
warnings about names, but never an error.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from toolint.model import Gap, Kind, Offer, Prompt, Role, RoleKind, Scope, Span, Tool
from toolint.model.condition import atom
from toolint.readers.context import Context
from toolint.readers.sweep.shaped import tools_by_shape

if TYPE_CHECKING:
    from toolint.index.inflow import Line
    from toolint.readers.traced.tracer import Tracer

TRACED = "we could not evaluate how its tools and its prompt get here, so they are those that may"
_FEWEST_TOOLS = 3
_SHORTEST_PROMPT = 100  # characters


def with_traced_roles(context: Context, scope: Scope) -> Scope:
    if not context.is_evaluated or not context.reading.it.routes.lines:
        return scope
    tools = [each for each in (*scope.tools, *tools_by_shape(context, scope.tools)) if each.is_own]
    held = {name for role in filter(_is_told, scope.roles) for name in _names(role)}
    if len({each.name for each in tools} - held) < _FEWEST_TOOLS:
        return scope
    from toolint.readers.traced.tracer import Tracer

    tracer = Tracer(context, tools)
    roles = {role: role for role in scope.roles}
    for role in sorted(filter(_lacks_tools, scope.roles), key=_prompt_size, reverse=True):
        roles[role] = _with_tools(role, tracer.tools_of(role))
    made: list[Role] = []
    for line in tracer.sources():
        _pair_at(line, tracer, roles, made)
    offered = (offer.tool for role in (*roles.values(), *made) for offer in role.offers)
    return replace(scope, roles=(*roles.values(), *made), tools=tuple(dict.fromkeys((*scope.tools, *offered))))


def _pair_at(line: Line, tracer: Tracer, roles: dict[Role, Role], made: list[Role]) -> None:
    """For a line that sends tools, but of which no role with a prompt has come."""
    name = tracer.name_at(line)
    there = [role for role in roles if line in _lines(role)]
    is_known = any(
        _is_told(each) and each.offers
        for each in (*map(roles.__getitem__, there), *made)
        if each not in made or each.name == name
    )
    if is_known or not (tools := tracer.tools_at(line)) or not (texts := tracer.texts_at(line)):
        return
    old = max(there, key=lambda role: len(role.offers), default=None)
    span = Span(line[0], line[1], 1, line[1], 1)
    role = old if old and old.offers else Role(name, "request", span, route=(span,))
    may_be_shown = atom(Kind.UNCLEAR, f"traced {line}", "this text is picked", "this text is not picked")
    prompts = [Prompt(text.only_when(may_be_shown)) for text in texts]
    role = role if role.offers and role.is_complete else _with_tools(role, tools)
    role = replace(
        role,
        prompts=(*prompts, *(each for each in role.prompts if each.text.files())),
        gaps=tuple(dict.fromkeys([Gap(span, TRACED), *(gap for gap in role.gaps if gap.about != "prompt")])),
        reads=role.reads | tracer.reads,
    )
    if old and old.offers:
        roles[old] = role
    else:
        made.append(role)


def _with_tools(role: Role, tools: Sequence[Tool]) -> Role:
    names = _names(role)
    new = list({each.name: each for each in reversed(tools) if each.name not in names}.values())[::-1]
    offers = (
        Offer(each, atom(Kind.UNCLEAR, f"traced {each.name}", "it is picked", "it is not picked")) for each in new
    )
    return replace(role, offers=(*role.offers, *offers)) if new else role


def _lacks_tools(role: Role) -> bool:
    return bool(role.route) and _is_told(role) and any(gap.hides_tools and gap.kind == "blind" for gap in role.gaps)


def _is_told(role: Role) -> bool:
    """A server's texts are those of its tools."""
    return role.kind is RoleKind.SERVER or _prompt_size(role) >= _SHORTEST_PROMPT


def _prompt_size(role: Role) -> int:
    return sum(len(each.text.flat) for each in role.prompts if each.kind == "system")


def _names(role: Role) -> set[str]:
    return {name for offer in role.offers for name in (offer.tool.name, *offer.tool.aliases)}


def _lines(role: Role) -> Iterator[Line]:
    return ((each.file, each.line) for each in role.route)
