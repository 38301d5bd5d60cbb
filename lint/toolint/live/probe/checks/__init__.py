"""The checks, in the order in which they are made. One may find an obstacle that rules out those after it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from toolint.live.probe.checks.ask import Question, check_ask
from toolint.live.probe.checks.calls import check_first_call, check_second_call, check_streamed_call
from toolint.live.probe.checks.context import check_context
from toolint.live.probe.checks.model import check_model
from toolint.live.probe.checks.template import check_template
from toolint.live.probe.checks.thinking import check_thinking
from toolint.live.probe.subject import parses_its_own_calls
from toolint.live.probe.trial import Trial
from toolint.live.probe.verdict import Verdict, not_tried

_CHECKS: dict[str, Callable[[Trial], Verdict]] = {
    "model": check_model,
    "context": check_context,
    "template": check_template,
    "first-call": check_first_call,
    "second-call": check_second_call,
    "streamed-call": check_streamed_call,
    "thinking": check_thinking,
}
_NEED_NO_TOOLS = ("model", "context", "thinking")


def verdicts(trial: Trial, question: Question | None) -> Iterator[tuple[str, Verdict]]:
    """Raises Unreachable if the server goes away."""
    checks = _CHECKS | ({"ask": partial(check_ask, question=question)} if question else {})
    for name, check in checks.items():
        if reason := trial.obstacle or (name not in _NEED_NO_TOOLS and _lack_of_tools(trial)):
            yield name, not_tried(reason)
        else:
            trial.tell(name)
            yield name, check(trial)


def _lack_of_tools(trial: Trial) -> str | None:
    if parses_its_own_calls(trial.subject.role):
        return "this role's harness reads calls from the text, so the server parses none"
    return trial.tool_obstacle if trial.subject.functions else "no tool of this role is known"
