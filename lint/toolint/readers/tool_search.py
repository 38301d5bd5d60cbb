"""Works out how a role loads its hidden tools, from the search tool that is among its visible ones."""

from __future__ import annotations

import re
from dataclasses import replace

from toolint.model import Exposure, Role, SearchPolicy, Tool
from toolint.model.search import SearchField

ALL_FIELDS: tuple[SearchField, ...] = ("name", "description", "parameter_names", "parameter_texts")
# By the name of the provider's own search tool. Neither documents its ranking, so a replay approximates it.
_HOSTED = {
    "tool_search_tool_regex": SearchPolicy("Anthropic", matcher="regex", fields=ALL_FIELDS, loads=5),
    "tool_search_tool_bm25": SearchPolicy("Anthropic", matcher="bm25", fields=ALL_FIELDS, loads=5),
    "tool_search": SearchPolicy("OpenAI", fields=ALL_FIELDS),
}
_OWN_SEARCH = r"(?i)(?:search|find|load|discover|lookup|enable|activate|get).{0,12}tool|tool.{0,2}(?:search|load|find)"
_PLAIN_SEARCH = (
    r"(?i)(?:search|find|discover|lookup|get).{0,12}tool(?:s|sets?)$"
    r"|(?:load|enable|activate).?tool|tool.{0,2}(?:search|load|find)"
)


def with_host_search(role: Role) -> Role:
    """For a role whose reader set no policy: the one that its own tools show."""
    if role.search or all(offer.exposure is Exposure.VISIBLE for offer in role.offers):
        return role
    visible = [offer.tool for offer in role.offers if offer.exposure is Exposure.VISIBLE]
    for tool in visible:
        if tool.builtin and tool.name in _HOSTED:
            return replace(role, search=replace(_HOSTED[tool.name], tools=(tool.name,), place=tool.place))
    own = list(filter(is_a_search, visible))
    names = tuple(tool.name for tool in own)
    return replace(role, search=SearchPolicy("your search", names, place=own[0].place)) if own else role


def is_plainly_a_search(tool: Tool) -> bool:
    """Its name says that tools are what it finds. In `webSearchTool`, the last word only says what it is."""
    return re.search(_PLAIN_SEARCH, tool.name) is not None


def is_a_search(tool: Tool) -> bool:
    """At Anthropic any tool may answer with `tool_reference` blocks."""
    return re.search(_OWN_SEARCH, tool.name) is not None or "tool_name" in tool.words
