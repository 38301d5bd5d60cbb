"""Per-session state shared by the audit's detectors."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar, TypeVarTuple

from toolint.audit.calls.offered import NO_TOOLS, Offered
from toolint.audit.calls.steps import Step
from toolint.audit.ledger import IN_TRANSCRIPT, At, Leak, Ledger

A = TypeVarTuple("A")
R = TypeVar("R")


@dataclass(slots=True, eq=False)
class SessionState:
    name: str
    ledger: Ledger
    at: At  # of its latest step
    is_partial: bool = False  # it has earlier turns that we did not see
    may_be_copy: bool = True  # False where its log says which rows are copies
    is_sent: bool = False  # its history is one that was really sent to a model
    was_sent_no_tools: bool = False  # its latest request, which the log has whole
    is_one_of_many: bool = False  # a transcript with no name, among others in its file
    opening: int | None = None  # a hash of what the user said first
    asked: str = ""  # the end of what the user said last
    find_instructions: Callable[[], str | None] | None = None
    offered: Offered = NO_TOOLS
    is_offer_certain: bool = False  # a list of tools says little of the calls that were made before it
    shown: frozenset[str] = NO_TOOLS.shown  # in any request so far
    called: dict[str, int] = field(default_factory=dict)
    has_own_calls: bool = False  # that are no copies
    calls_in_text: bool = False  # its harness reads calls out of the model's text
    leak: Leak | None = None  # which a real call may yet make good
    seen: int = IN_TRANSCRIPT  # how the log shows the steps that are coming in
    steps: Mapping[str, list[Step]] = field(default_factory=dict)  # that must come before each tool

    @property
    def instructions(self) -> str:
        return (self.find_instructions and self.find_instructions()) or ""

    def detect(self, rule: str, detector: Callable[[*A], R], *arguments: *A) -> R | None:
        """Runs a detector of this rule. If it crashes, the calls are still counted and the other detectors run."""
        try:
            return detector(*arguments)
        except Exception as error:
            self.note_crash(rule, error)
            return None

    def note_crash(self, rule: str, error: Exception) -> None:
        """For the detectors that run on every call, where going through `detect` would be slow."""
        if isinstance(error, RecursionError):  # the log's own fault, which the session reports
            raise error
        self.ledger.crashes.note(error, f"the rule `{rule}`", self.at)

    def offer(self, offered: Offered, is_certain: bool) -> None:
        self.is_offer_certain = is_certain
        if offered is not self.offered:
            self.offered, self.steps = offered, offered.steps
            self.shown = self.shown | offered.shown if self.shown else offered.shown
