"""The page's roles, tools and findings, each with its anchor and with the others that it links to."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from toolint.analysis.facts import RoleFacts
from toolint.model import Finding, Role, rough_span
from toolint.report.html.markup import text
from toolint.report.html.passages import Locator, Passage
from toolint.report.parts.matrix import MISSING, UNSURE, Cell, cells
from toolint.report.parts.summary import worst_first
from toolint.run.result import Report, Survey


@dataclass(eq=False)
class RoleEntry:
    facts: RoleFacts
    anchor: str
    label: str
    cells: dict[str, Cell]
    passages: list[Passage] = field(default_factory=list)
    findings: list[FindingEntry] = field(default_factory=list)

    @property
    def link(self) -> str:
        return f'<a href="#{self.anchor}">{text(self.label)}</a>'

    def has(self, tool: str) -> bool:
        return tool in self.facts.offers


@dataclass(eq=False)
class ToolEntry:
    """All the tools of one name, or a name that texts use for a tool."""

    name: str
    anchor: str
    roles: list[RoleEntry] = field(default_factory=list)  # those that have it or name it
    findings: list[FindingEntry] = field(default_factory=list)

    @property
    def link(self) -> str:
        return f'<a class="name" href="#{self.anchor}">{text(self.name)}</a>'


class FindingEntry(NamedTuple):
    finding: Finding
    anchor: str
    roles: list[RoleEntry]
    tools: list[ToolEntry]


class Outline:
    """`survey` has the roles to show, which `--role` may have made fewer than those of `report`."""

    def __init__(self, survey: Survey, report: Report) -> None:
        self.survey = survey
        self._locator = Locator(survey)
        self.roles = _role_entries(survey)
        names = sorted({name for role in self.roles for name in role.cells}, key=lambda name: (name.casefold(), name))
        self.tools = {name: ToolEntry(name, f"tool-{number}") for number, name in enumerate(names, 1)}
        for role in self.roles:
            for name in role.cells:
                self.tools[name].roles.append(role)
        self.findings: list[FindingEntry] = []
        self.is_narrowed = len(survey.roles) < len(report.survey.roles)
        for finding in worst_first(report.findings):
            self._add(finding, report.survey.roles)
        for role in self.roles:
            role.passages += self._locator.passages(role.facts, [each.finding for each in role.findings])

    def _add(self, finding: Finding, checked: Sequence[Role]) -> None:
        owners = {role for name in finding.roles for role in self._meant(finding, name, checked)}
        roles = [role for role in self.roles if role.facts.role in owners]
        if self.is_narrowed and not roles:
            is_in_their_files = any(finding.span.file in _files(role) for role in self.survey.roles)
            if owners or not is_in_their_files:
                return
        # A finding in one tool's description may be about another tool, and belongs to both.
        names = [finding.tool] + [
            mention.source.tool.name
            for role in roles
            for mention in role.facts.mentions
            if mention.source.tool and self._locator.is_about(finding, mention)
        ]
        tools = [self.tools[name] for name in dict.fromkeys(names) if name is not None and name in self.tools]
        entry = FindingEntry(finding, f"finding-{len(self.findings) + 1}", roles, tools)
        for listing in (self.findings, *(role.findings for role in roles), *(tool.findings for tool in tools)):
            listing.append(entry)

    def _meant(self, finding: Finding, name: str, checked: Sequence[Role]) -> list[Role]:
        """A finding has only the names of its roles, so each clue in turn narrows down a set of namesakes."""
        roles = [role for role in checked if role.name == name]
        for clue in (self._shares_file, self._holds_place, self._may_lack_tool):
            if len(roles) > 1:
                roles = [role for role in roles if clue(finding, self.survey.facts(role))] or roles
        return roles

    def _shares_file(self, finding: Finding, facts: RoleFacts) -> bool:
        return finding.span.file in _files(facts.role)

    def _holds_place(self, finding: Finding, facts: RoleFacts) -> bool:
        role = facts.role
        places = (role.span, role.tools_span, role.unbounded_loop, *(offer.tool.place for offer in role.offers))
        return any(place and rough_span(place) == finding.span for place in places) or any(
            self._locator.is_about(finding, mention) for mention in facts.mentions
        )

    def _may_lack_tool(self, finding: Finding, facts: RoleFacts) -> bool:
        cell = cells(facts).get(finding.tool or "")
        return cell is not None and cell.state in (MISSING, UNSURE)


def _role_entries(survey: Survey) -> list[RoleEntry]:
    totals, seen = Counter(role.name for role in survey.roles), Counter[str]()
    entries = []
    for number, role in enumerate(survey.roles, 1):
        seen[role.name] += 1
        label = f"{role.name} ({seen[role.name]})" if totals[role.name] > 1 else role.name
        entries.append(RoleEntry(survey.facts(role), f"role-{number}", label, cells(survey.facts(role))))
    return entries


def _files(role: Role) -> set[str]:
    written = (file for prompt in role.prompts for file in prompt.text.files())
    return {role.span.file, *role.reads, *written, *(rough_span(offer.tool.place).file for offer in role.offers)}
