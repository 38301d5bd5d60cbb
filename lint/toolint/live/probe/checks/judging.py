"""Judges the outcome of a request for a call: whether a call came, and if it is unusable, whose fault that is."""

from __future__ import annotations

import re

from toolint.audit.calls.damage import has_control_tokens
from toolint.audit.detectors.leaks import LeakedCall, leak_in
from toolint.audit.markers import marker
from toolint.live.probe.checks.template import tools_remedy
from toolint.live.probe.replies import Call, Kind, Outcome, Reply, Trouble
from toolint.live.probe.trial import Trial
from toolint.live.probe.verdict import Verdict
from toolint.wire.arguments import arguments_of

BETTER_MODEL = "Use a model that is better at calling tools, or a less quantised copy of this one."
_SEE_THE_LOG = "Look in the server's log, and in that of any proxy before it."
_LOST_TOKENS = 8  # an empty reply takes fewer, even with the tags of an empty thought


def judged(outcome: Outcome, trial: Trial) -> Verdict | None:
    """None when the model made no call, which says nothing of the server."""
    if isinstance(outcome, Trouble):
        return of_trouble(outcome, trial)
    verdict = _of_calls(outcome, trial) if outcome.calls else _of_text(outcome, trial)
    if outcome.ends_in_thought or (outcome.is_cut_short and verdict and not verdict.passed):
        where = "while the model was thinking" if outcome.ends_in_thought else "before a call was complete"
        return Verdict(None, f"The reply reached its limit of tokens {where}.", reply=outcome.raw)
    return verdict


def of_trouble(trouble: Trouble, trial: Trial) -> Verdict:
    kind, what, remedy, raw, _ = trouble
    if kind is Kind.BROKEN:
        return Verdict(False, what, "server", _SEE_THE_LOG, raw)
    if kind is Kind.NO_TOOLS:
        return Verdict(False, what, "server", tools_remedy(trial, what))
    if kind is Kind.REFUSED and re.search(r"(?i)schema", what):
        return Verdict(False, what, "harness", "Correct or simplify the schema that the server names.")
    if kind is Kind.REFUSED:
        return Verdict(False, what, None, _SEE_THE_LOG)
    return Verdict(None, what, help=remedy)


def written_call(reply: Reply, trial: Trial) -> LeakedCall | None:
    """A call in the text. A server may also take one for a thought, and then the reply has no text."""
    leak = leak_in(reply.text or reply.thoughts)
    if leak and not reply.text and (reply.is_cut_short or not leak.is_tagged):
        return None  # a model drafts calls while it thinks
    return leak if leak and (leak.is_sure or leak.tool in trial.subject.tool_names) else None


def _of_calls(reply: Reply, trial: Trial) -> Verdict:
    for call in reply.calls:
        if fault := _fault_of(call, reply, trial):
            return fault
    detail = f"The server parsed a call to `{reply.calls[0].name}`."
    if reply.finish_reason == "stop":
        return Verdict(True, detail, help="Its `finish_reason` is `stop`, so a harness must go by `tool_calls`.")
    return Verdict(True, detail)


def _fault_of(call: Call, reply: Reply, trial: Trial) -> Verdict | None:
    names, name, parser = trial.subject.tool_names, trial.quote(call.name), trial.server.tool_parser
    if call.name not in names:
        if has_control_tokens(call.name):
            return Verdict(False, f"The call's name has control tokens in it: `{name}`.", "server", parser, reply.raw)
        if any(each.startswith(call.name) for each in names):
            return Verdict(None, f"The call has only the start of a tool's name: `{name}`.", reply=reply.raw)
        detail = f"The model called `{name}`, which the role does not have."
        return Verdict(False, detail, "model", BETTER_MODEL, reply.raw)
    if not isinstance(call.arguments, str | None):
        detail = f"The arguments of `{name}` came as JSON itself, where clients expect a string of JSON."
        return Verdict(False, detail, "server", "Update the server.", reply.raw)
    if not isinstance(arguments_of(call.arguments), dict):
        detail = f"The call to `{name}` has arguments that are not a JSON object."
        return Verdict(False, detail, "model", BETTER_MODEL, reply.raw)
    return None


def _of_text(reply: Reply, trial: Trial) -> Verdict | None:
    parser = trial.server.tool_parser
    if leak := written_call(reply, trial):
        return _of_leak(leak, reply, trial)
    if reply.finish_reason == "tool_calls":
        detail = "The `finish_reason` is `tool_calls`, but the reply holds no call."
        return Verdict(False, detail, "server", parser, reply.raw)
    if not (reply.text or reply.has_thought or reply.is_cut_short) and (reply.reply_tokens or 0) >= _LOST_TOKENS:
        detail = f"The model wrote {reply.reply_tokens:,} tokens, but the reply has neither text nor a call."
        return Verdict(False, detail, "server", parser, reply.raw)
    return None


def _of_leak(leak: LeakedCall, reply: Reply, trial: Trial) -> Verdict:
    if leak.has_broken_json:
        detail = "The model wrote a call whose JSON is broken, so it came back as text."
        return Verdict(False, detail, "model", BETTER_MODEL, reply.raw)
    names = trial.subject.tool_names
    if leak.tool and not any(name in leak.text for name in names):
        detail = f"The model wrote a call to `{trial.quote(leak.tool)}`, which the role does not have."
        return Verdict(False, detail, "model", BETTER_MODEL, reply.raw)
    call = f"call to `{leak.tool}`" if leak.tool in names else "call"
    if not reply.text:
        detail = f"A {call} came back as thinking. The model did not end its thought, or the server missed the end."
        return Verdict(
            False, detail, None, f"Turn thinking off, or update {trial.server.name or 'the server'}.", reply.raw
        )
    came = f"{call} came back as plain text, with `finish_reason: {trial.quote(str(reply.finish_reason))}`"
    has_known_tags = leak.is_tagged and not leak.is_doubtful
    if not has_known_tags and marker("leaks", "tags").search(trial.rendered or ""):
        detail = f"A {came}. The model left out the tags that its template asks for."
        return Verdict(False, detail, "model", BETTER_MODEL, reply.raw)
    if has_known_tags or (leak.form == "JSON" and reply.text == leak.text):
        detail = f"A well-formed {came}. The server did not parse it."
        return Verdict(False, detail, "server", trial.server.tool_parser, reply.raw)
    detail = f"A {came}. Either the model chose the wrong form ({leak.form}), or the server has the wrong parser."
    return Verdict(False, detail, None, trial.server.tool_parser, reply.raw)
