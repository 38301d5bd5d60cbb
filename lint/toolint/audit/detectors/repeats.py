"""Notices when a session makes the same calls again, and gets the same results."""

from __future__ import annotations

import re
from collections.abc import Sequence

from toolint.audit.calls.outcomes import OK, UNANSWERED
from toolint.audit.calls.results import payload_of
from toolint.audit.ledger import IN_RESPONSE, Call, Ledger, Repeat
from toolint.audit.markers import marker
from toolint.model.finding import Blame

# What differs between two runs of one command.
_TIMING = r"""(?i)(?:chunk id|wall time|duration\w*|elapsed\w*|took|timestamp|request_?id)\W{1,4}[\w.:+-]+"""
_LOOKED_AT = 2000  # characters of the arguments
_LONGEST_STATUS = 400


class Repeats:
    """A batch is the calls of one turn. A round is one batch, or two that take turns."""

    __slots__ = ("_before_previous", "_matches", "_period", "previous")

    def __init__(self) -> None:
        self.previous: Sequence[Call] = ()
        self._before_previous: Sequence[Call] = ()
        self._period = 0  # the batches in a round, while they repeat
        self._matches = 0  # batches in a row that were the same as a round before

    def see(self, batch: Sequence[Call], ledger: Ledger, session: str) -> None:
        previous, before, tool = self.previous, self._before_previous, batch[0].tool
        if previous and (previous[0].tool is tool or len(batch) > 1) and _is_same(batch, previous):
            period = 1
        elif before and (before[0].tool is tool or len(batch) > 1) and _is_same(batch, before):
            period = 2
        else:
            period = 0
        if period != self._period:
            self._report(ledger, session)
            self._period, self._matches = period, 0
        self._matches += 1
        self.previous, self._before_previous = batch, previous

    def finish(self, batch: Sequence[Call], ledger: Ledger, session: str) -> None:
        """After the user has spoken, the same calls may well be wanted again."""
        if batch:
            self.see(batch, ledger, session)
        self._report(ledger, session)
        self.previous = self._before_previous = ()
        self._period = 0

    def _report(self, ledger: Ledger, session: str) -> None:
        if not self._period:
            return
        calls = [*self._before_previous, *self.previous] if self._period == 2 else self.previous
        rounds = 1 + self._matches // self._period
        # To try once more is no loop, but there is no reason to send again a whole batch that worked.
        is_needless = self._period == 1 and len(calls) > 1 and all(call.outcome == OK for call in calls)
        if rounds >= (2 if is_needless else 3) and not any(map(_waits, calls)):
            tools = tuple(dict.fromkeys(call.tool.name for call in calls))
            # Only its requests show that the results reached the model.
            blame: Blame | None = "model" if calls[0].seen == IN_RESPONSE else None
            ledger.repeats.add(Repeat(session, tools[0], calls[0].at, blame=blame, tools=tools, rounds=rounds), tools)


def _is_same(batch: Sequence[Call], other: Sequence[Call]) -> bool:
    if len(batch) != len(other) or (len(batch) == 1 and batch[0].arguments != other[0].arguments):
        return False
    if len(batch) > 1:
        batch, other = (sorted(calls, key=lambda call: call.tool.name) for calls in (batch, other))
    for call, twin in zip(batch, other, strict=True):
        if call.arguments != twin.arguments or call.tool is not twin.tool or UNANSWERED in (call.outcome, twin.outcome):
            return False
        if call.result != twin.result and _steady(call) != _steady(twin):
            return False
    return True


def _steady(call: Call) -> str:
    return re.sub(_TIMING, "", str(payload_of(call.result)))


def _waits(call: Call) -> bool:
    result = str(call.result)
    is_status = call.outcome == OK and len(result) < _LONGEST_STATUS
    if is_status and marker("waiting", "result").search(result):
        return True
    may_poll = "repeatable" in call.tool.purposes or marker("waiting", "arguments").search(
        str(call.arguments)[:_LOOKED_AT]
    )
    return bool(may_poll) and not (is_status and marker("waiting", "over").search(result))


def would_be_needless(batch: Sequence[Call], previous: Sequence[Call], before: Sequence[Call]) -> bool:
    """For a batch that has not run: whether it repeats the last, which neither waits nor deserves a second try."""
    if not _has_same_calls(batch, previous) or any(call.outcome == UNANSWERED or _waits(call) for call in previous):
        return False
    if _has_same_calls(previous, before):
        return _is_same(previous, before)  # other results show that something is changing
    return all(call.outcome == OK for call in previous)


def _has_same_calls(batch: Sequence[Call], other: Sequence[Call]) -> bool:
    calls, others = ([(call.tool, call.arguments) for call in each] for each in (batch, other))
    return len(calls) == len(others) and all(calls.count(each) == others.count(each) for each in calls)
