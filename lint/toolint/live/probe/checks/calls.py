"""`first-call`, `second-call` and `streamed-call`: does the server parse a call, in each place where one may come?"""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

from toolint.live.probe.checks.judging import BETTER_MODEL, judged
from toolint.live.probe.replies import Outcome, Reply
from toolint.live.probe.trial import Messages, Trial
from toolint.live.probe.verdict import Verdict, not_tried
from toolint.wire.values import field, items

# Hosted thinking models want their own fields back, and strict servers refuse any that only a reply may have.
_SENT_BACK = ("content", "reasoning_content", "reasoning_details")


class _Attempt(NamedTuple):
    messages: Messages
    outcome: Outcome
    verdict: Verdict | None  # None if the model made no call


def check_first_call(trial: Trial) -> Verdict:
    attempt = _first(trial)
    if attempt.verdict is None:
        detail = f'The model made no call when it was told "{trial.words}"'
        if trial.sees_tools and not (isinstance(attempt.outcome, Reply) and attempt.outcome.is_cut_short):
            return Verdict(False, f"{detail} It sees the tools.", "model", BETTER_MODEL, attempt.outcome.raw)
        return Verdict(None, f"{detail} So the server had none to parse.", reply=attempt.outcome.raw)
    if attempt.messages != trial.subject.opening(trial.words):
        aside = "That was without the role's prompt; with it, the model made no call."
        return replace(attempt.verdict, detail=f"{attempt.verdict.detail} {aside}")
    return attempt.verdict


def check_second_call(trial: Trial) -> Verdict:
    first = _first(trial)
    if not (first.verdict and first.verdict.passed and isinstance(first.outcome, Reply)):
        return not_tried("there was no parsed first call to go on from")
    # First as in an agent's loop, where the call follows the result. A model that won't do that is told again.
    history = [*first.messages, *_answered(first.outcome, f"The service was busy. Try again now. {trial.words}")]
    retry = [{"role": "assistant", "content": "The service was busy."}, {"role": "user", "content": trial.words}]
    attempt = _until_a_call(trial, history, [*history, *retry])
    if attempt.verdict is None:
        detail = "After a tool result the model made no further call, so the server had none to parse."
        return Verdict(None, detail, reply=attempt.outcome.raw)
    return replace(attempt.verdict, detail=f"After a tool result: {_lowered(attempt.verdict.detail)}")


def check_streamed_call(trial: Trial) -> Verdict:
    first = _first(trial)
    if first.verdict is None or first.verdict.passed is None or not isinstance(first.outcome, Reply):
        return not_tried("there was no first call to compare it with")
    outcome = trial.reply(first.messages, stream=True)
    verdict = judged(outcome, trial)
    if verdict is None:
        if first.verdict.passed and isinstance(outcome, Reply) and not (outcome.text or outcome.is_cut_short):
            detail = "The stream has neither text nor a call, though the same request gave a call when not streamed."
            return Verdict(False, detail, "server", _unstreamed(trial), outcome.raw)
        return Verdict(None, "This time the model made no call, so the server had none to parse.", reply=outcome.raw)
    verdict = replace(verdict, detail=f"When streamed: {_lowered(verdict.detail)}")
    # At temperature 0 the model wrote the same both times, so the difference is the server's.
    if verdict.passed is False and first.verdict.passed:
        return replace(verdict, blame="server", help=_unstreamed(trial))
    return verdict


def _first(trial: Trial) -> _Attempt:
    """A prompt may rightly keep a model from calling a tool with made-up values, so it is also asked without."""
    opening = trial.subject.opening
    return _until_a_call(trial, opening(trial.words), opening(trial.words, with_prompt=False))


def _until_a_call(trial: Trial, *conversations: Messages) -> _Attempt:
    for messages in conversations:
        outcome = trial.reply(messages)
        if verdict := judged(outcome, trial):
            break
    return _Attempt(messages, outcome, verdict)


def _answered(reply: Reply, result: str) -> list[dict[str, Any]]:
    """The model's turn as a harness would send it back, and a made-up result for each call. No tool runs."""
    signed = [each for each in items(reply.message.get("tool_calls")) if field(each, "extra_content")]
    calls: list[dict[str, Any]] = [
        {
            "id": call.id or f"call{number:05}",  # Mistral's templates insist on nine letters or digits
            "type": "function",
            "function": {"name": call.name, "arguments": call.arguments or "{}"},
        }
        for number, call in enumerate(reply.calls)
    ]
    if signed:  # Gemini signs the first call of a turn, and refuses a history without that
        calls[0]["extra_content"] = field(signed[0], "extra_content")
    kept = {key: reply.message[key] for key in _SENT_BACK if reply.message.get(key)}
    turn = {"role": "assistant", "content": "", **kept, "tool_calls": calls}
    return [turn, *({"role": "tool", "tool_call_id": call["id"], "content": result} for call in calls)]


def _unstreamed(trial: Trial) -> str:
    return f"Turn streaming off for requests with tools, or update {trial.server.name or 'the server'}."


def _lowered(sentence: str) -> str:
    return sentence[:1].lower() + sentence[1:]
