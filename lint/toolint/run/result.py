"""What a run found, as the formats receive it. Its paths are relative to the root until `Survey.path` shows them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

from toolint.analysis.facts import RoleFacts, ScopeFacts
from toolint.config.file import Config, unknown_name
from toolint.errors import ToolintError
from toolint.model import Failure, Fault, Finding, Gap, Role, Scope, Span, Tool, rough_span
from toolint.model.server import McpServer
from toolint.project.dropped_words import WordsUsed
from toolint.project.files import Files, shown_path
from toolint.run.places import Places
from toolint.run.printable import Printable


class RoleGap(NamedTuple):
    role: str | None  # None for a gap of no one role
    gap: Gap


class BaselineEntry(NamedTuple):
    file: str
    rule: str
    subject: str  # the tool, or else the roles
    severity: str
    wording: str  # a hash of the line, which tells a known finding from a new one of its kind


class Project(NamedTuple):
    """One scope: what was looked at, and the files that a config could pair."""

    folder: str
    config_file: str | None = None
    paths: tuple[str, ...] = ()
    roles: tuple[Role, ...] = ()
    tools: tuple[Tool, ...] = ()
    prompts: tuple[str, ...] = ()  # files that no role claims
    tool_files: tuple[str, ...] = ()  # data files that no role with a prompt claims
    mcp_servers: tuple[McpServer, ...] = ()
    linked_servers: frozenset[McpServer] = frozenset()  # those whose tools are all known from their source

    @property
    def tool_sources(self) -> list[str]:
        """Every file that defines a tool, code included."""
        return sorted({*self.tool_files, *(rough_span(tool.place).file for tool in self.tools if not tool.builtin)})


@dataclass(frozen=True)
class Survey:
    """The roles that the named paths concern, and what could not be found out about them."""

    files: Files
    cwd: Path
    roles: tuple[Role, ...]
    gaps: tuple[RoleGap, ...]
    faults: tuple[Fault, ...]
    file_count: int
    projects: tuple[Project, ...] = ()  # outermost first
    named: tuple[str, ...] = ("",)
    shared: Mapping[Role, ScopeFacts] = field(default_factory=dict)
    scopes: tuple[ScopeFacts, ...] = ()  # all that were read, with the roles that the named paths don't concern
    failures: tuple[Failure, ...] = ()
    _facts: dict[Role, RoleFacts] = field(default_factory=dict, repr=False, compare=False)

    def facts(self, role: Role) -> RoleFacts:
        if role not in self._facts:
            self._facts[role] = RoleFacts(role, self.shared.get(role) or ScopeFacts(Scope("", self.roles), Config()))
        return self._facts[role]

    @cached_property
    def printable(self) -> Printable:
        return Printable(self.files)

    @cached_property
    def places(self) -> Places:
        return Places(self.files)

    @property
    def is_whole(self) -> bool:
        """Whether the job was done: there is a role, and nothing failed."""
        return bool(self.roles) and not self.failures

    @property
    def tool_count(self) -> int:
        tools = (offer.tool for role in self.roles for offer in role.offers)
        return len({(tool.name, None if tool.builtin else rough_span(tool.place)) for tool in tools})

    def path(self, file: str) -> str:
        return shown_path(self.files.root / file, self.cwd)

    def file_and_line(self, span: Span) -> str:
        """Such as `agent.py:12`, or `agent.ipynb:cell 3:2`."""
        return f"{self.path(span.file)}:{self.places.line(span)}"

    def role_id(self, role: Role) -> str:
        return self.path(role.span.file) + role.id.removeprefix(role.span.file)

    def is_called(self, role: Role, name: str) -> bool:
        return name in (role.name, role.id, self.role_id(role))

    def roles_called(self, name: str) -> tuple[Role, ...]:
        """For `--role`. Raises ToolintError if there is none."""
        if roles := tuple(role for role in self.roles if self.is_called(role, name)):
            return roles
        raise ToolintError(unknown_name("role", name, {role.name for role in self.roles}))


@dataclass(frozen=True)
class Report:
    survey: Survey
    findings: tuple[Finding, ...]  # in the order of their places
    set_aside: Mapping[str, int] = field(default_factory=dict)  # counts by reason, such as "in the baseline"
    caveat: str | None = None  # for standard error
    old: tuple[Finding, ...] = ()  # those that `--since` or the baseline set aside
    stale: tuple[BaselineEntry, ...] = ()  # the baseline's entries for findings that are gone
    words_used: Callable[[], WordsUsed] | None = None  # only the cache asks

    @property
    def failed(self) -> bool:
        return any(finding.fails for finding in self.findings)

    def keeping(self, findings: Iterable[Finding], why: str) -> Report:
        """With only these of its findings. The rest are counted under `why`."""
        kept = tuple(findings)
        count = self.set_aside.get(why, 0) + len(self.findings) - len(kept)
        return replace(self, findings=kept, set_aside={**self.set_aside, why: count}) if count else self

    def without_old(self, is_old: Callable[[Finding], bool], why: str) -> Report:
        kept = self.keeping(filterfalse(is_old, self.findings), why)
        return replace(kept, old=(*self.old, *filter(is_old, self.findings)))
