"""Notices when one tool fails again and again in a session."""

from __future__ import annotations

from collections.abc import Mapping

from toolint.audit.calls.outcomes import FAILED
from toolint.audit.calls.results import Failure
from toolint.audit.detectors.faults import blame_of
from toolint.audit.ledger import Burst, Call, Ledger, ToolRecord
from toolint.model.finding import Blame

_IN_A_ROW = 5
_TURNS = 3  # calls that were sent together failed together, which is not yet again and again
_IN_ALL = 10  # and at least half of the tool's calls


class _Streak:
    __slots__ = ("at", "bad_calls", "blames", "errors", "failure", "failures", "longest", "run", "turn", "turns")

    def __init__(self, call: Call, failure: Failure) -> None:
        self.at, self.failure = call.at, failure  # of the longest run
        self.failures = self.bad_calls = self.errors = 0  # an error is any failure but a program's exit status
        self.blames: dict[Blame | None, int] = {}  # of the failures in `bad_calls`
        self.run = self.turns = self.turn = self.longest = 0


class Streaks:
    __slots__ = ("_exiting", "_streaks")

    def __init__(self) -> None:
        self._streaks: dict[ToolRecord, _Streak] = {}
        self._exiting: _Streak | None = None

    def fail(self, call: Call, failure: Failure) -> None:
        streak = self._streaks.get(call.tool)
        if streak is None:
            streak = self._streaks[call.tool] = _Streak(call, failure)
        streak.failures += 1
        if call.outcome != FAILED or call.damage is not None:
            streak.bad_calls += 1
            blame = blame_of(call)
            streak.blames[blame] = streak.blames.get(blame, 0) + 1
        streak.errors += not failure.is_exit and streak.turn != call.turn
        streak.run += 1
        streak.turns += streak.turn != call.turn
        streak.turn = call.turn
        self._exiting = streak if failure.is_exit else None
        if streak.run > streak.longest and streak.turns >= _TURNS:
            streak.longest, streak.at, streak.failure = streak.run, call.at, failure

    def succeed(self, tool: ToolRecord) -> None:
        if (streak := self._streaks.get(tool)) is not None:
            streak.run = streak.turns = 0
        if self._exiting is not None and "writes" in tool.purposes:
            self._exiting.run = self._exiting.turns = 0  # tests that fail between edits are work going on

    def report(self, ledger: Ledger, session: str, called: Mapping[str, int]) -> None:
        for tool, streak in self._streaks.items():
            tool.failed_in += streak.failures > streak.bad_calls
            calls = called[tool.name]
            if streak.longest >= _IN_A_ROW or streak.errors >= max(_IN_ALL, calls / 2):
                burst = Burst(session, tool.name, streak.at, streak.failure.passage, streak.failures)
                burst.calls, burst.in_a_row, burst.bad_calls = calls, streak.longest, streak.bad_calls
                streak.blames["environment"] = streak.failures - streak.bad_calls
                burst.blame = next((each for each, count in streak.blames.items() if 2 * count > streak.failures), None)
                ledger.bursts.add(burst)
