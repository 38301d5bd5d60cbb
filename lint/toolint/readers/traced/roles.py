"""Gives an agent the tools and the prompt that may flow into its request, where evaluation did not get them there.

Such a role keeps a Gap, and all that is traced holds only under a Condition that proves nothing. So tracing can add
warnings about names, but never an error.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from toolint.model import Gap, Kind, Offer, Prompt, Role, RoleKind, Scope, Span, Text, Tool, rough_span
from toolint.model.condition import atom
from toolint.project.scripts import is_script
from toolint.readers.context import Context
from toolint.readers.sweep.shaped import tools_by_shape

if TYPE_CHECKING:
    from toolint.index.inflow import Line
    from toolint.readers.traced.tracer import Tracer

TRACED = "we could not evaluate how its tools and its prompt get here, so they are those that may"
_FEWEST_TOOLS = 3
_MAX_TRIES = 2  # of the lines of one agent
_SHORTEST_PROMPT = 100  # characters


def with_traced_roles(context: Context, scope: Scope) -> Scope:
    if not context.is_evaluated or not context.reading.it.routes.lines:
        return scope
    tools = [each for each in (*scope.tools, *tools_by_shape(context, scope.tools)) if _may_flow(each)]
    if len(tools) < _FEWEST_TOOLS:
        return scope
    from toolint.readers.traced.tracer import Tracer

    tracer, roles = Tracer(context, tools), list(scope.roles)
    for name, lines in tracer.sources().items():
        roles = _with_agent(name, lines, tracer, roles)
    held = {name for role in filter(_is_told, roles) for name in _names(role)}
    if len({each.name for each in tools} - held) >= _FEWEST_TOOLS:
        in_python = (role for role in roles if not is_script(role.span.file))
        for role in sorted(filter(_lacks_tools, in_python), key=_prompt_size, reverse=True):
            roles[roles.index(role)] = _with_tools(role, tracer.tools_of(role))
    offered = (offer.tool for role in roles for offer in role.offers)
    return replace(scope, roles=tuple(roles), tools=tuple(dict.fromkeys((*scope.tools, *offered))))


def _may_flow(tool: Tool) -> bool:
    """Only Python is traced."""
    return tool.is_own and not is_script(rough_span(tool.place).file)


def _with_agent(name: str, lines: Sequence[Line], tracer: Tracer, roles: list[Role]) -> list[Role]:
    """For a class or function that sends tools on those lines, if no role with a prompt and tools has come of that.

    The new role stands in for those that came of it without tools, such as one for each provider.
    """
    there = [role for role in roles if not set(lines).isdisjoint(_lines(role))]
    if any(_is_told(each) and each.offers for each in there):
        return roles
    for line in lines[:_MAX_TRIES]:
        old = max((each for each in there if each.offers), key=lambda role: len(role.offers), default=None)
        tools = [] if old and old.is_complete else tracer.tools_at(line)
        texts = tracer.texts_at(line) if old or len(tools) > 1 else []
        if sum(len(each.flat) for each in texts) >= _SHORTEST_PROMPT:
            span = Span(line[0], line[1], 1, line[1], 1)
            role = _with_tools(old or Role(name, "request", span, route=(span,)), tools)
            replaced = [each for each in there if each is old or not each.offers]
            role = replace(_with_texts(role, texts, replaced, span), reads=role.reads | tracer.reads)
            return [*(each for each in roles if each not in replaced), role]
    return roles


def _with_texts(role: Role, texts: Sequence[Text], replaced: Sequence[Role], span: Span) -> Role:
    may_be_shown = atom(Kind.UNCLEAR, f"traced {span}", "this text is picked", "this text is not picked")
    evaluated = {each.text.flat: each for old in replaced for each in old.prompts if each.text.files()}
    return replace(
        role,
        prompts=(*(Prompt(text.only_when(may_be_shown)) for text in texts), *evaluated.values()),
        gaps=tuple(dict.fromkeys([Gap(span, TRACED), *(gap for gap in role.gaps if gap.about != "prompt")])),
    )


def _with_tools(role: Role, tools: Sequence[Tool]) -> Role:
    names = _names(role)
    new = list({each.name: each for each in reversed(tools) if each.name not in names}.values())[::-1]
    offers = (
        Offer(each, atom(Kind.UNCLEAR, f"traced {each.name}", "it is picked", "it is not picked")) for each in new
    )
    request = replace(role.request, api=None, tools_travel="prompt") if role.writes_its_calls else role.request
    return replace(role, offers=(*role.offers, *offers), request=request) if new else role


def _lacks_tools(role: Role) -> bool:
    return bool(role.route) and _is_told(role) and role.has_unfollowed_tools


def _is_told(role: Role) -> bool:
    """A server's texts are those of its tools."""
    return role.kind is RoleKind.SERVER or _prompt_size(role) >= _SHORTEST_PROMPT


def _prompt_size(role: Role) -> int:
    return sum(len(each.text.flat) for each in role.prompts if each.kind == "system")


def _names(role: Role) -> set[str]:
    return {name for offer in role.offers for name in (offer.tool.name, *offer.tool.aliases)}


def _lines(role: Role) -> Iterator[Line]:
    return ((each.file, each.line) for each in role.route)
