"""Checks the model's last message of a run for calls written as text, false claims and announced files."""

from __future__ import annotations

from toolint.audit.detectors.claims import claims_in
from toolint.audit.detectors.deliverables import Deliverables
from toolint.audit.detectors.leaks import LeakedCall, answers_a_call, leak_in
from toolint.audit.detectors.session_state import SessionState
from toolint.audit.ledger import IN_RESPONSE, Leak
from toolint.audit.markers import marker
from toolint.audit.quoting import passage_within
from toolint.model.finding import Blame

is_summary = marker("history", "summary").match


def judge_closing(session: SessionState, closing: str, reply: str | None, deliverables: Deliverables | None) -> None:
    """`reply` is what the user said next, or None at the end of the session."""
    found = session.detect("leaked-call", leak_in, closing)
    if found is not None and not found.is_tagged and marker("leaks", "request").search(session.asked):
        found = None
    if found is None or session.called or session.offered.offers:
        settle_leak(session)
    if is_summary(closing):
        session.is_partial = True
    elif found is not None:
        session.detect("leaked-call", _note_leak, session, closing, found, reply, False)
    elif not session.calls_in_text:
        if not (session.is_partial or session.at[0] in session.ledger.crashes.holed_logs):
            session.detect("unbacked-claim", _note_claims, session, closing)
        if deliverables is not None:
            session.detect("empty-deliverable", deliverables.hear, closing, session.name, session.at)


def judge_thoughts(session: SessionState, thoughts: str, reply: str | None) -> None:
    """For a run that ends in a reply with nothing else. Models draft calls as they think, so it must end in one."""
    found = session.detect("leaked-call", leak_in, thoughts)
    if found is not None and found.is_sure and found.is_closed:
        settle_leak(session)
        session.detect("leaked-call", _note_leak, session, thoughts, found, reply, True)


def settle_leak(session: SessionState) -> None:
    """No real call has made the last leak good."""
    if session.leak is not None:
        session.ledger.leaks.add(session.leak)
        session.leak = None


def _note_claims(session: SessionState, closing: str) -> None:
    for claim in claims_in(closing, session):
        session.ledger.claims.add(claim)


def _note_leak(session: SessionState, closing: str, found: LeakedCall, reply: str | None, is_in_thoughts: bool) -> None:
    # With no sign of native calls, a prompt that teaches the form, or a second call in it, shows a text protocol.
    is_protocol = not (session.called or session.offered.offers) and (
        session.leak or found.text[:9] in session.instructions
    )
    if is_protocol or (reply is not None and answers_a_call(reply)):
        session.calls_in_text, session.leak = True, None
    if session.calls_in_text:
        session.ledger.note_text_call(session.at)
        return
    leak = Leak(session.name, found.tool, session.at, passage_within(closing, found.text), form=found.form)
    leak.is_sure, leak.is_doubtful = found.is_sure, found.is_doubtful
    leak.is_in_thoughts, leak.is_broken = is_in_thoughts, found.has_broken_json
    leak.blame = _blame_for(found, session)
    if reply is None:
        leak.ended_session = True
        session.ledger.leaks.add(leak, "last")
    else:
        session.leak = leak


def _blame_for(leak: LeakedCall, session: SessionState) -> Blame | None:
    if leak.has_broken_json:  # without the response, half a call may as well have been cut off
        return "model" if leak.is_closed or session.seen == IN_RESPONSE else None
    if session.was_sent_no_tools:  # a server then looks for no call
        return "harness"
    had_tools = session.called or session.offered.offers or session.seen == IN_RESPONSE
    is_real = not (leak.tool and session.offered.lacks(leak.tool))
    return "server" if leak.is_well_formed and had_tools and is_real else None
