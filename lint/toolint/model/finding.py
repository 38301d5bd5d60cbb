"""Findings, their severities, and the Problems from which rules make them."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, NamedTuple

from toolint.model.place import Place, Span

# Whose fault something in a run is. The server is the model's parser and chat template.
Blame = Literal["model", "server", "harness", "environment"]


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"


class Note(NamedTuple):
    place: Place
    label: str


@dataclass(frozen=True)
class Problem:
    """A rule's report on one role, before places are resolved and roles are merged."""

    message: str
    place: Place
    help: str
    tool: str | None = None
    severity: Severity | None = None  # None is the rule's default
    when: str | None = None
    suggestion: str | None = None
    related: tuple[Note, ...] = ()
    session: str | None = None  # of a log
    blame: Blame | None = None  # in an audit; None where the log can't tell


class Related(NamedTuple):
    span: Span
    label: str


@dataclass(frozen=True)
class Finding:
    """Identified by rule, span and tool. Roles that share it are merged, at the worst severity."""

    rule: str
    severity: Severity
    message: str
    help: str
    span: Span
    tool: str | None = None
    roles: tuple[str, ...] = ()
    when: str | None = None
    suggestion: str | None = None
    related: tuple[Related, ...] = ()
    fail_on: Severity = Severity.ERROR  # that of its scope
    causes: tuple[Related, ...] = ()  # under `--since`, the changed lines behind a finding on an unchanged one
    session: str | None = None  # of a log
    blame: Blame | None = None  # in an audit; None where the log can't tell

    @property
    def fails(self) -> bool:
        return self.severity in (Severity.ERROR, self.fail_on)
