"""`thinking`: does the model think by default, for how long, and which switch stops it?

Thinking is no fault in itself. The check fails only where it defeats one of the role's own settings.
"""

from __future__ import annotations

import json
from collections.abc import Mapping

from toolint.live.probe.replies import Kind, Reply, Trouble
from toolint.live.probe.servers import Body
from toolint.live.probe.trial import Messages, Trial
from toolint.live.probe.verdict import Verdict
from toolint.wording import counted

_GLIMPSE = 24  # tokens, which are enough to see a thought begin
_SWITCHES = ("enable_thinking", "think", "thinking", "reasoning_effort")


def check_thinking(trial: Trial) -> Verdict:
    messages, with_tools = trial.subject.opening(trial.words), not trial.refusal(Kind.NO_TOOLS)
    outcome = trial.reply(messages, with_tools=with_tools)
    if isinstance(outcome, Trouble) and outcome.kind is Kind.SLOW:  # a stream shows what took so long
        outcome = trial.reply(messages, with_tools=with_tools, stream=True)
    reply = outcome if isinstance(outcome, Reply) else outcome.so_far
    if reply is None or not reply.has_thought:
        if reply is outcome and reply and not reply.is_cut_short:
            under = f" under the role's `{switch}`" if (switch := _off_switch(trial.subject.settings)) else ""
            return Verdict(True, f"The model answered without thinking{under}.")
        return Verdict(None, "No whole reply came, and no thought was seen.")
    is_whole = reply is outcome and not reply.is_cut_short
    amount = (
        counted(reply.thought_tokens, "token") if reply.thought_tokens else counted(len(reply.thoughts.split()), "word")
    )
    length = (
        f"{amount}, in a reply of {reply.seconds:.1f} s" if is_whole else f"over {amount} and {reply.seconds:.1f} s"
    )
    switch = _working_switch(trial, messages, with_tools)
    stops = f"`{switch}` in the request stops it." if switch else "No switch that was tried stops it."
    detail = f"The model thinks: {length}. {stops}"
    measured = {"seconds": round(reply.seconds, 1), "thinking_tokens": reply.thought_tokens}
    if conflict := _conflict(reply, trial):
        remedy = "Send that switch" if switch else "Use a model that does not think"
        return Verdict(False, f"{detail} {conflict[0]}", "harness", f"{remedy}{conflict[1]}.", measured=measured)
    advice = f"Its thoughts are left in the reply's text. {trial.server.thought_parser}."
    return Verdict(
        True if is_whole else None, detail, help=advice if reply.has_thoughts_in_text else None, measured=measured
    )


def _conflict(reply: Reply, trial: Trial) -> tuple[str, str] | None:
    """The setting that thinking defeats, and the end of a sentence with the other way out."""
    request = trial.subject.role.request
    if futile := _off_switch(trial.subject.settings):
        return f"The role's `{futile}` has no effect.", " instead"
    if trial.subject.may_limit_thinking:
        return None
    # While a reply streams, each thought that arrives restarts a client's timeout.
    if request.timeout and not request.options.get("stream") and reply.seconds > request.timeout:
        return f"The role's client waits only {request.timeout:g} s.", ", or raise the timeout"
    spent = reply.thought_tokens or len(reply.thoughts.split())  # a word is at least one token
    if request.max_output and spent >= request.max_output:
        return f"That uses up the role's limit of {counted(request.max_output, 'token')}.", ", or raise the limit"
    return None


def _off_switch(settings: Body) -> str | None:
    for name, value in settings.items():
        if isinstance(value, Mapping) and (inner := _off_switch(value)):
            return f'"{name}": {{{inner}}}'
        if name in _SWITCHES and (value is False or value == "none"):
            return _as_field({name: value})
    return None


def _working_switch(trial: Trial, messages: Messages, with_tools: bool) -> str | None:
    def stops_it(switch: Body, **limit: int) -> Reply | None:
        own = trial.subject.settings
        fields = {
            name: own[name] | value if isinstance(value, dict) and isinstance(own.get(name), dict) else value
            for name, value in switch.items()
        }
        outcome = trial.reply(messages, with_tools=with_tools, **fields, **limit)
        return outcome if isinstance(outcome, Reply) and not outcome.has_thought else None

    for switch in trial.server.thinking_switches:
        trial.tell(f"thinking, with {_as_field(switch)}")
        # Where the template opens the thought and the server leaves it in the text, only its end gives it away.
        if stops_it(switch, max_tokens=_GLIMPSE) and (whole := stops_it(switch)) and not whole.is_cut_short:
            return _as_field(switch)
    return None


def _as_field(switch: Body) -> str:
    return json.dumps(switch)[1:-1]
