"""Settles whose fault a bad call is, and records one that was cut or damaged on its way."""

from __future__ import annotations

from typing import Any

from toolint.audit.calls.damage import after_first_object, changed_keys, has_control_tokens
from toolint.audit.calls.outcomes import FAILED, INVALID, MALFORMED, OK, UNKNOWN
from toolint.audit.detectors.session_state import SessionState
from toolint.audit.ledger import IN_HISTORY, IN_RESPONSE, Call, Cut, Mangling
from toolint.audit.quoting import passage
from toolint.model.finding import Blame
from toolint.wire.arguments import arguments_of


def blame_of(call: Call) -> Blame | None:
    """Of one that was damaged, `malformed` or `invalid`. Only the response shows what the model really wrote.

    A transcript will do for arguments that parse, since damage leaves them broken or empty, and not just wrong.
    """
    if call.damage is not None:
        return call.damage.blame
    if call.seen == IN_RESPONSE or (call.seen != IN_HISTORY and call.outcome == INVALID and call.arguments):
        return "model"
    return None


def is_settled(call: Call) -> bool:
    """Whether the call itself says whose fault it is. For a refused name that takes the whole log."""
    return call.outcome in (MALFORMED, INVALID) or (call.damage is not None and call.outcome in (UNKNOWN, FAILED))


def settle(session: SessionState, call: Call) -> None:
    """Once it has its outcome."""
    ledger = session.ledger
    look_for_damage(session, call)
    if isinstance(damage := call.damage, Cut):
        if call.outcome != OK:  # else the limit was reached just as the call was complete
            ledger.cuts.add(damage)
    elif damage is not None:
        damage.has_worked = call.outcome == OK
        ledger.manglings.add(damage, (damage.kind, damage.has_worked))
    if is_settled(call):
        ledger.blamed[call.outcome, blame_of(call)] += 1


def look_for_damage(session: SessionState, call: Call) -> None:
    """Only a server leaves a template's tokens in a call. Either side may join the pieces of a stream wrongly."""
    if call.damage is not None:
        return
    tool, arguments = call.tool, call.arguments
    if tool.is_mangled:
        call.damage = Mangling(session.name, tool.name, call.at, passage(tool.name), blame="server", kind="name")
    elif type(arguments) is str and (rest := after_first_object(arguments)):
        if has_control_tokens(rest[:40]) and not rest.startswith("{"):
            call.damage = Mangling(session.name, tool.name, call.at, passage(rest), blame="server", kind="tokens")
        elif rest.startswith("{"):
            blame: Blame | None = "server" if call.seen == IN_RESPONSE else None
            call.damage = Mangling(session.name, tool.name, call.at, passage(arguments), blame=blame, kind="doubled")


def compare_with_echo(session: SessionState, call: Call, name: str, given: object) -> None:
    """The next request has the call again, as the harness understood it."""
    if call.seen != IN_RESPONSE or call.damage is not None or type(call.arguments) is not dict:
        return
    if name != call.tool.name and call.tool.name in session.offered.offers and session.offered.lacks(name):
        call.damage = Mangling(session.name, call.tool.name, session.at, passage(name), blame="harness", kind="renamed")
    elif name == call.tool.name and _differs(call.arguments, arguments_of(given)):
        call.damage = Mangling(session.name, name, call.at, passage(str(given)), blame="harness", kind="changed")


def _differs(written: dict[str, Any], echo: Any) -> bool:
    return bool(echo != written and (type(echo) is not dict or changed_keys(written, echo)))
