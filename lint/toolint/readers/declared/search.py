"""Applies the `search` table of a `[[role]]`, which says that the role's tools are hidden behind a search."""

from __future__ import annotations

from dataclasses import replace

from toolint.config.search import SearchConfig
from toolint.model import Exposure, Offer, Role, SearchPolicy, Span
from toolint.readers.context import Context
from toolint.syntax.documents import text_of


def with_declared_search(context: Context, role: Role, table: SearchConfig) -> Role:
    offered = {offer.tool.name for offer in role.offers}
    gone = (
        text_of(name) for name in (table.tool, *table.pinned) if not any(table.matches(name, each) for each in offered)
    )

    def exposed(offer: Offer) -> Offer:
        is_shown = any(table.matches(name, offer.tool.name) for name in (table.tool, *table.pinned))
        return replace(offer, exposure=Exposure.VISIBLE if is_shown else Exposure.DEFERRED)

    refusal = _refusal_of_unloaded_tools(context) if table.keeps and not table.evicted_call else None
    policy = SearchPolicy(
        "your search",
        (str(table.tool),),
        loads=table.loads,
        keeps=table.keeps,
        evicted_call="fails" if refusal else table.evicted_call,
        place=table.span,
        refusal_place=refusal,
    )
    return replace(role, offers=tuple(map(exposed, role.offers)), search=policy, tool_names=(*role.tool_names, *gone))


def _refusal_of_unloaded_tools(context: Context) -> Span | None:
    from toolint.evaluate.python import facts  # a project without Python may need no evaluator

    return facts.refusal_of_evicted_tool(context.index)
