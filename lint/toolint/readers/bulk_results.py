"""Has a tool's huge result, such as any file of a folder of skills, checked in one role and not in each of them."""

from __future__ import annotations

from dataclasses import replace
from functools import cache

from toolint.model import Offer, Scope, Tool, rough_span
from toolint.project.limits import MAX_SHARED_RESULT_CHARACTERS
from toolint.readers.context import Context


def with_bulk_results_once(_: Context, scope: Scope) -> Scope:
    """They stay with the role that has the most tools, since their writer will have had that one in mind."""
    seen: set[tuple[str, str]] = set()

    @cache
    def without_bulk(tool: Tool) -> Tool:
        kept = tuple(each for each in tool.results if len(each.flat) <= MAX_SHARED_RESULT_CHARACTERS)
        return tool if len(kept) == len(tool.results) else replace(tool, results=kept)

    def once(offer: Offer) -> Offer:
        if (slim := without_bulk(offer.tool)) is offer.tool:
            return offer
        is_first = (key := (slim.name, rough_span(slim.place).file)) not in seen
        seen.add(key)
        return offer if is_first else replace(offer, tool=slim)

    offers = {role: tuple(map(once, role.offers)) for role in sorted(scope.roles, key=lambda role: -len(role.offers))}
    return replace(scope, roles=tuple(replace(role, offers=offers[role]) for role in scope.roles)) if seen else scope
