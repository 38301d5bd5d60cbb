"""What one role's model sees, without the places that it comes from. So a role that only moved has the same view."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import NamedTuple

from toolint.analysis.facts import RoleFacts
from toolint.model import Exposure, Offer, RoleKind, any_of
from toolint.run.compare.passages import Passage, condition_words, of_schema, of_text
from toolint.run.result import Survey
from toolint.safety.masking import masked


class Access(NamedTuple):
    exposure: Exposure
    when: str | None  # None for always


class ToolView:
    """All of a role's offers of one name."""

    def __init__(self, offers: list[Offer], survey: Survey) -> None:
        tools, printable = list(dict.fromkeys(offer.tool for offer in offers)), survey.printable
        self.offer = offers[0]
        self.access = tuple(
            Access(exposure, (words := condition_words(any_of(whens))) and masked(words))
            for exposure in Exposure
            if (whens := [offer.when for offer in offers if offer.exposure is exposure])
        )
        self.descriptions = _distinct(of_text(tool.description, printable) for tool in tools)
        known = (tool.schema for tool in tools if tool.schema_is_complete or tool.parameters)
        self.schemas = _distinct(of_schema(schema, printable) for schema in known if schema is not None)
        self.schema_is_known = all(tool.schema is not None and tool.schema_is_complete for tool in tools)


class RoleView:
    def __init__(self, facts: RoleFacts, survey: Survey) -> None:
        self.facts, self.role, self.survey = facts, facts.role, survey

    @cached_property
    def tools(self) -> dict[str, ToolView]:
        return {name: ToolView(offers, self.survey) for name, offers in sorted(self.facts.offers.items())}

    @cached_property
    def prompts(self) -> dict[str, list[Passage]]:
        """By their kind."""
        found: dict[str, list[Passage]] = {"system": [], "task": [], "occasional": []}
        for prompt in self.role.prompts:
            found[prompt.kind].append(of_text(prompt.text, self.survey.printable))
        return found

    @cached_property
    def gaps(self) -> dict[tuple[str, str], str]:
        """The reason of each, by what it is about and that reason without the numbers of lines."""
        gaps = (gap for gap in self.role.gaps if gap.kind != "extension" and not self.is_sweep)
        return {(gap.about, re.sub(r"(?<=:)\d+|(?<=line )\d+", "", gap.reason)): gap.reason for gap in gaps}

    @cached_property
    def content(self) -> Hashable:
        tools = tuple(
            (name, tool.access, *(each.lines for each in (*tool.descriptions, *tool.schemas)))
            for name, tool in self.tools.items()
        )
        return tools, tuple(each.lines for kind in self.prompts.values() for each in kind), frozenset(self.gaps)

    @cached_property
    def words(self) -> frozenset[str]:
        """Those of its prompts."""
        return frozenset(word for prompt in self.role.prompts for word in prompt.text.flat.split())

    @property
    def is_sweep(self) -> bool:
        return self.role.kind is RoleKind.SWEEP

    def surely_lacks(self, tool: ToolView) -> bool:
        """Of a tool that is not among its known ones. A host's own tools don't come from servers."""
        role, lacked = self.role, tool.offer.tool
        if role.is_complete:
            return True
        if role.host is None:
            return False
        of_servers = all(gap.kind == "outside" or gap in role.host.elsewhere for gap in role.gaps if gap.hides_tools)
        return of_servers and lacked.builtin and not lacked.name.startswith("mcp__")

    def never_heard_of(self, tool: ToolView) -> bool:
        """Whether it is a tool of the project's own that this side defines nowhere, so that no gap can hide it."""
        return tool.offer.tool.is_own and not self.facts.shared.scope.defines(tool.offer.tool.name)


def _distinct(passages: Iterable[Passage]) -> list[Passage]:
    return sorted({each.lines: each for each in passages}.values(), key=lambda each: each.lines)
