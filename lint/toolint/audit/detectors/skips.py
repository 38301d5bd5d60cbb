"""Notices a call that a description says must come after another, which the session has not made."""

from __future__ import annotations

from collections.abc import Sequence

from toolint.audit.calls.steps import Step
from toolint.audit.detectors.session_state import SessionState
from toolint.audit.ledger import IN_HISTORY, Call, Skip
from toolint.audit.quoting import passage


def note_skips(session: SessionState, call: Call, steps: Sequence[Step]) -> None:
    called, ledger = session.called, session.ledger
    if session.is_partial or call.at[0] in ledger.crashes.holed_logs or ledger.last_flaw[0] == call.at[0]:
        return
    # A request that a harness has cut may have lost the earlier call, and so may one whose work was handed over.
    if call.seen == IN_HISTORY and session.opening is None:
        return
    if any("delegates" in ledger.tools[name].purposes for name in called if name != call.tool.name):
        return
    for step in steps:
        if called.keys().isdisjoint(step.earlier):
            skip = Skip(session.name, call.tool.name, call.at, passage(step.sentence), earlier=step.earlier)
            # Without the request, nothing shows that the model saw this description.
            skip.described, skip.blame = step.described, "model" if step.described in session.offered.shown else None
            ledger.skips.add(skip, step.earlier)
