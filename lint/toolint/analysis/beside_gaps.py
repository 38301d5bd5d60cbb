"""The missing names that are worth a warning even though some of a role's tools are unknown."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from toolint.analysis.mentions import Mention, Stance
from toolint.analysis.mentions.context import RoleContext
from toolint.analysis.mentions.spelling import is_action
from toolint.analysis.mentions.stance import Cue
from toolint.model import FALSE, RoleKind
from toolint.project.scripts import is_source

if TYPE_CHECKING:
    from toolint.analysis.facts import RoleFacts

_MAX_STRANGERS = 2
_FEWEST_FOUND = 5  # tools of a prompt, before one more that is not found stands out


class BesideGaps:
    def __init__(self, facts: RoleFacts, context: RoleContext) -> None:
        self._facts, self._context, self._role, self._scope = facts, context, facts.role, facts.shared.scope
        # A host has tools of its own, and a file that can't be read may define any.
        self._can_tell = not (self._role.host or self._role.kind is RoleKind.SKILL or self._scope.faults)

    @cached_property
    def strangers(self) -> frozenset[str]:
        """The names that the role's texts count on, and that the project defines nowhere.

        Beside an outside source of tools, many such names are more likely its tools than mistakes.
        """
        if not (self._can_tell and self._uses_projects_tools()):
            return frozenset()
        counted_on = {each.name for each in self._facts.mentions if self._is_counted_on(each)}
        found = frozenset(name for name in counted_on if not self._scope.defines(name))
        return frozenset() if self._role.has_outside_tools and len(found) > _MAX_STRANGERS else found

    @cached_property
    def odd_one_out(self) -> str | None:
        """The only tool that the prompt invites the model to call and that we did not find.

        A Gap that hid tools which the prompt speaks of would seldom hide just one of many.
        """
        facts = self._facts
        if not self._can_tell or self._role.is_complete or self._role.kind is RoleKind.SWEEP:
            return None
        named = [each for each in facts.mentions if each.source.tool is None and each.when is not FALSE]
        lacked = (each for each in named if each.name not in facts.offers)
        missing = {each.name for each in lacked if self._stands_for_a_tool(each) and facts.expects(each)}
        found = {each.name for each in named} & facts.offers.keys()
        return missing.pop() if len(missing) == 1 and len(found) >= _FEWEST_FOUND else None

    def _uses_projects_tools(self) -> bool:
        """An agent's file may be for another program, unless it speaks of the project's own tools."""
        role = self._role
        if any(offer.tool.is_own for offer in role.offers):
            return True
        tools = () if role.has_outside_tools else {tool.name for tool in self._scope.tools if tool.is_own}
        return bool(tools) and (is_source(role.span.file) or any(each.name in tools for each in self._facts.mentions))

    def _is_counted_on(self, mention: Mention) -> bool:
        """A name about what the role's own tools are about needs less firm wording."""
        if mention.name in self._facts.vocabulary.tools or not mention.stance.expects_tool:
            return False
        is_order = mention.stance is Stance.ORDER
        if is_order and (mention.sure or (self._role.kind is RoleKind.SERVER and mention.cue is Cue.NAMED)):
            return True
        is_firm = mention.sure or (is_order and mention.cue >= Cue.CALLED)
        return (is_firm and self._facts.names.shares_subject(mention.name)) or self._is_treated_like_tools(mention)

    def _stands_for_a_tool(self, mention: Mention) -> bool:
        name, facts = mention.name, self._facts
        is_fitting = name in facts.vocabulary.tools or is_action(name) or facts.names.shares_subject(name)
        return (mention.sure and mention.is_invitation and is_fitting) or self._is_treated_like_tools(mention)

    def _is_treated_like_tools(self, mention: Mention) -> bool:
        return self._context.is_treated_like_tools(mention.candidate, mention.source)
