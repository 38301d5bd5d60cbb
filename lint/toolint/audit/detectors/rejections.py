"""Records a call to a tool that the harness did not know, and whether that tool was visible, deferred or evicted."""

from __future__ import annotations

from collections.abc import Sequence

from toolint.audit.calls.outcomes import OK, surely_says_unknown
from toolint.audit.detectors.orders import first_order
from toolint.audit.detectors.searches import Searches
from toolint.audit.detectors.session_state import SessionState
from toolint.audit.ledger import IN_HISTORY, Call, Rejection


def was_not_offered(session: SessionState, call: Call, error: str) -> bool:
    """Whether the request lacked the tool, and nothing says that the harness would run it all the same."""
    tool, ledger = call.tool, session.ledger
    if not session.offered.lacks(tool.name) or tool.counts[OK] or tool.name in ledger.found:
        return False
    has_bridge = any(ledger.tools[name].is_bridge for name in session.offered.shown)
    return not has_bridge and (session.is_offer_certain or tool.name in error)


def note_rejection(
    session: SessionState, call: Call, batch: Sequence[Call], previous: Sequence[Call], searches: Searches | None
) -> None:
    """`batch` has the calls of its turn, and `previous` those of the turn before."""
    name, rejections = call.tool.name, session.ledger.rejections
    rejection = Rejection(session.name, name, call.at, was_answered=call.failure is not None)
    rejection.is_own_output = call.seen != IN_HISTORY
    if rejections.get(session.name, name) is None and not rejections.is_full:
        if call.failure is not None and not was_not_offered(session, call, call.failure.text):
            rejection.is_doubtful = not surely_says_unknown(name, call.failure.text)
        has_run = session.called[name] > sum(other.tool is call.tool for other in batch)
        if name in session.offered.shown and session.is_offer_certain:
            rejection.availability = "visible"
        elif has_run or name in session.shown - session.offered.shown or (searches and searches.has_replaced(name)):
            rejection.availability = "evicted"
        elif name in session.offered.offers.keys() - session.offered.shown or (searches and searches.has_found(name)):
            rejection.availability = "deferred"
        rejection.order = first_order(name, session.instructions, session.offered, previous)
    rejections.add(rejection)
