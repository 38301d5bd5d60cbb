"""Gives a role the tools that its own prompt describes, where the harness has the model write its calls as text.

Such a request has no `tools`. The prompt is put together from the descriptions of the project's tools, or from one card
for each tool, such as `prompts/tool.search.md` with the heading `### search`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from toolint.model import Condition, Offer, Origin, Role, RoleKind, Scope, Text, Tool, any_of
from toolint.project.files import stem
from toolint.readers.context import Context

_HEADING = r"\s*#+ +`?([A-Za-z_][\w.-]*)`?:?[ \t]*\n"
_SHORTEST_DESCRIPTION = 20  # characters


def with_described_tools(_: Context, scope: Scope) -> Scope:
    by_origin = {origin: tool for tool in scope.tools if (origin := _opening(tool.description))}
    roles = tuple(_with_tools(role, by_origin) if role.writes_its_calls else role for role in scope.roles)
    cards = (offer.tool for old, new in zip(scope.roles, roles, strict=True) if new is not old for offer in new.offers)
    return replace(scope, roles=roles, tools=tuple(dict.fromkeys((*scope.tools, *cards))))


def _with_tools(role: Role, by_origin: dict[Origin, Tool]) -> Role:
    shown: dict[Origin, list[Condition]] = {}
    for piece in (piece for prompt in role.prompts if prompt.kind == "system" for piece in prompt.text.pieces):
        shown.setdefault(piece.origin, []).append(piece.when) if piece.origin else None
    cards = [Offer(card, any_of(shown[origin])) for origin in shown for card in _card(origin)]
    offers = cards or [
        Offer(by_origin[origin], any_of(whens)) for origin, whens in shown.items() if origin in by_origin
    ]
    if role.kind is not RoleKind.AGENT or not offers:
        return role
    # A hole may stand for further cards, and a tool object may be left out of the prompt and still be run.
    is_whole = cards and not any(prompt.text.holes for prompt in role.prompts if prompt.kind == "system")
    return replace(
        role,
        offers=tuple(offers),
        gaps=tuple(gap for gap in role.gaps if not (is_whole and gap.hides_tools)),
        request=replace(role.request, api=None, tools_travel="prompt"),
    )


def _card(origin: Origin) -> Iterator[Tool]:
    """Its text is in the prompt already, so it has no description to be checked a second time."""
    heading = re.match(_HEADING, origin.value) if origin.syntax == "plain" else None
    if (
        heading
        and "tool" in origin.span.file.lower()
        and re.search(rf"(?:^|\.){re.escape(heading[1])}$", stem(origin.span.file))
    ):
        place = Text.written(origin).spelling_at(*heading.span(1)) or origin.span
        yield Tool(heading[1], place, schema_is_complete=False, is_relayed=True)


def _opening(description: Text) -> Origin | None:
    return next((each.origin for each in description.pieces if len(each.text) >= _SHORTEST_DESCRIPTION), None)
