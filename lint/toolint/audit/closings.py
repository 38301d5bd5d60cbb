"""Judges the words with which the model ends a run."""

from __future__ import annotations

from toolint.audit.claims import claims_in
from toolint.audit.deliverables import Deliverables
from toolint.audit.leaks import Found, answers_a_call, leak_in
from toolint.audit.ledger import Leak
from toolint.audit.markers import marker
from toolint.audit.standing import Standing

is_summary = marker("history", "summary").match


def judge_closing(session: Standing, closing: str, reply: str | None, deliverables: Deliverables | None) -> None:
    """`reply` is what the user said next, or None at the end of the session."""
    if is_summary(closing):
        session.is_partial = True
    elif (found := leak_in(closing)) is not None:
        _note_leak(session, found, reply)
    elif not session.calls_in_text:
        for claim in () if session.is_partial else claims_in(closing, session):
            session.ledger.claims.add(claim)
        if deliverables is not None:
            deliverables.hear(closing, session.name, session.at)


def _note_leak(session: Standing, found: Found, reply: str | None) -> None:
    may_be_protocol = not session.called and not session.offered.offers
    is_taught = may_be_protocol and found.text[:9] in session.instructions
    if is_taught or (reply is not None and (may_be_protocol or answers_a_call(reply))):
        session.calls_in_text = True
    if session.calls_in_text:
        return
    leak = Leak(session.name, found.tool, session.at, found.text, form=found.form, is_sure=found.is_sure)
    if reply is None:
        leak.ended_session = True
        session.ledger.leaks.add(leak, "last")
    else:
        session.leak = leak
