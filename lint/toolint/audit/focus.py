"""Narrows an audit to one session, one tool, or both. The rest of the logs still show which tools are real."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from toolint.audit.calls.results import text_of
from toolint.audit.detectors.faults import blame_of, is_settled
from toolint.audit.ledger import At, Blamed, Call, Episode, no_calls
from toolint.audit.quoting import Passage, passage
from toolint.model import Problem


class TimelineCall(NamedTuple):
    """One call of a session's timeline."""

    at: At
    number: int
    tool: str
    outcome: int
    arguments: Passage
    error: Passage | None


class Focus:
    def __init__(self, session: str | None, tool: str | None) -> None:
        self.session, self.tool = session, tool
        self.by_tool: dict[str, list[int]] = {}
        self.by_session: dict[str, list[int]] = {}
        self.blamed: Blamed = Counter()
        self._timeline: list[TimelineCall] = []

    def see(self, session: str, call: Call) -> None:
        name = call.tool.name
        if self.session in (None, session) and self.tool in (None, name):
            self.by_tool.setdefault(name, no_calls())[call.outcome] += 1
            self.by_session.setdefault(session, no_calls())[call.outcome] += 1
            if is_settled(call):
                self.blamed[call.outcome, blame_of(call)] += 1
            if self.session is not None:
                arguments, error = passage(text_of(call.arguments)), call.failure and call.failure.passage
                self._timeline.append(TimelineCall(call.at, call.number, name, call.outcome, arguments, error))

    @property
    def timeline(self) -> list[TimelineCall]:
        """In the order of the calls, which their results need not keep."""
        return sorted(self._timeline, key=lambda call: call.number)

    def admits(self, about: Problem | Episode) -> bool:
        return self.session in (None, about.session) and self.tool in (None, about.tool)
