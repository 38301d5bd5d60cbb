"""What an audit found, as its formats receive it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

from toolint.audit.calls.outcomes import FAILED, INVALID, MALFORMED, UNKNOWN
from toolint.audit.facts import AuditFacts
from toolint.audit.focus import Focus
from toolint.audit.ledger import Counts, no_calls
from toolint.model.finding import Blame
from toolint.run.result import Report
from toolint.wording import counted

_DUPLICATES_NAMED = 3


def bad_calls(counts: Counts) -> int:
    return counts[MALFORMED] + counts[INVALID] + counts[UNKNOWN]


def faults(counts: Counts) -> int:
    return bad_calls(counts) + counts[FAILED]


@dataclass(frozen=True)
class Audit:
    report: Report
    facts: AuditFacts
    log_count: int
    focus: Focus | None = None
    unchecked_requests: int = 0

    @cached_property
    def by_tool(self) -> Mapping[str, Counts]:
        if self.focus:
            return self.focus.by_tool
        return {name: tool.counts for name, tool in self.facts.ledger.tools.items() if any(tool.counts)}

    @property
    def by_session(self) -> Mapping[str, Counts]:
        if self.focus is None:
            return self.facts.ledger.sessions
        return self.focus.by_session or ({} if self.focus.session is None else {self.focus.session: no_calls()})

    @cached_property
    def totals(self) -> Counts:
        return [sum(column) for column in zip(no_calls(), *self.by_tool.values(), strict=True)]

    @cached_property
    def by_blame(self) -> dict[Blame | None, tuple[int, int]]:
        """The calls that went wrong, and the findings."""
        facts, focus = self.facts, self.focus
        calls, settled = Counter[Blame | None](), (focus or facts.ledger).blamed
        for (_, blame), count in settled.items():
            calls[blame] += count
        calls["environment"] += self.totals[FAILED] - sum(n for (outcome, _), n in settled.items() if outcome == FAILED)
        for rejection in facts.ledger.rejections:
            if focus is None or focus.admits(rejection):
                calls[facts.blame_for(rejection)] += rejection.count
        calls[None] += faults(self.totals) - calls.total()  # rejections past the limit
        findings = Counter(finding.blame for finding in self.report.findings)
        return {blame: (calls[blame], findings[blame]) for blame in (*get_args(Blame), None)}

    @property
    def left_out(self) -> list[str]:
        """What was passed over, and what a limit kept from being reported."""
        others = self.facts.ledger.other_records
        notes = [f"{counted(others, 'record')} held no message, and went unused."] if others else []
        duplicates = self.facts.ledger.duplicates
        notes += (
            f"All of `{name}` is also in `{holder}`, and counts once."
            for name, holder in sorted(duplicates.items())[:_DUPLICATES_NAMED]
        )
        if len(duplicates) > _DUPLICATES_NAMED:
            notes.append(f"So it is with {counted(len(duplicates) - _DUPLICATES_NAMED, 'more file')}.")
        if self.unchecked_requests:
            notes.append(
                f"The static rules did not run on {counted(self.unchecked_requests, 'more distinct request')}."
            )
        if dropped := self.facts.ledger.dropped:
            notes.append(f"Up to {counted(dropped, 'more finding')} of the commonest rules were not kept.")
        return notes
