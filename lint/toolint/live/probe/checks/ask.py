"""`ask`: how often is the expected tool called first, with the role's prompt and without it?"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from math import comb
from typing import NamedTuple

from toolint.live.probe.checks.judging import written_call
from toolint.live.probe.replies import Reply, Trouble
from toolint.live.probe.trial import Trial
from toolint.live.probe.verdict import Verdict

_RELIABLE = 0.8  # share of the replies
_LARGE_DIFFERENCE = 0.3
_CHANCE = 0.05
_FEWEST_TO_FAIL = 3  # replies
_MOST_LOST = 1  # replies that may fail and go uncounted, as when a small model once runs on for ever
_AS_TEXT, _NO_CALL = "a call as plain text", "no call"


class Question(NamedTuple):
    text: str
    expected: str | None
    times: int


@dataclass
class _Tally:
    firsts: Counter[str] = field(default_factory=Counter)  # what each reply began with
    hits: int = 0
    miss: str | None = None  # the first raw reply that was no hit
    trouble: str | None = None  # why it ended early

    @property
    def total(self) -> int:
        return self.firsts.total()

    @property
    def share(self) -> float:
        return self.hits / self.total if self.total else 0.0

    def __str__(self) -> str:
        return ", ".join(f"{first} in {count} of {self.total}" for first, count in self.firsts.most_common(4))


def check_ask(trial: Trial, question: Question) -> Verdict:
    prompted = _tally(trial, question, with_prompt=True)
    has_prompt = trial.subject.system or trial.subject.task
    bare = _tally(trial, question, with_prompt=False) if has_prompt and not prompted.trouble else _Tally()
    parts = [
        prompted.total and (f"With the role's prompt: {prompted}." if has_prompt else f"It has no prompt: {prompted}."),
        bare.total and f"Without it: {bare}.",
        prompted.trouble and f"The asking ended early. {prompted.trouble}",
        bare.trouble and f"The asking without the prompt ended early. {bare.trouble}",
    ]
    seen = " ".join(part for part in parts if isinstance(part, str))
    if question.expected is None:
        return Verdict(None, seen, help="Name the right tool with `--expect` to have this judged.")
    verdict = _judged(trial, question.expected, prompted, bare)
    return Verdict(
        verdict.passed,
        f"{seen} {verdict.detail}".strip(),
        verdict.blame,
        verdict.help,
        reply=None if verdict.passed else prompted.miss,
        measured={
            "called_with_prompt": prompted.hits,
            "replies_with_prompt": prompted.total,
            "called_without_prompt": bare.hits,
            "replies_without_prompt": bare.total,
        },
    )


def _tally(trial: Trial, question: Question, *, with_prompt: bool) -> _Tally:
    tally, lost = _Tally(), 0
    messages = trial.subject.opening(question.text, with_prompt=with_prompt)
    for number in range(1, question.times + 1):
        trial.tell(f"ask, {'with' if with_prompt else 'without'} the prompt, {number} of {question.times}")
        outcome = trial.sample(messages)
        if isinstance(outcome, Trouble) or _is_cut_too_soon(outcome, trial):
            lost += 1
            if lost <= _MOST_LOST and question.times > _MOST_LOST:
                continue
            tally.trouble = outcome.what if isinstance(outcome, Trouble) else "A reply ran out of tokens."
            break
        tally.firsts[_first_step(outcome, trial)] += 1
        if outcome.calls and outcome.calls[0].name == question.expected:
            tally.hits += 1
        else:
            tally.miss = tally.miss or outcome.raw
    return tally


def _is_cut_too_soon(reply: Reply, trial: Trial) -> bool:
    """Inside a thought, or inside a call that the server could therefore not parse."""
    return reply.is_cut_short and not reply.calls and (not reply.text or written_call(reply, trial) is not None)


def _first_step(reply: Reply, trial: Trial) -> str:
    if reply.calls:
        return f"`{trial.quote(reply.calls[0].name)}`"
    return _AS_TEXT if written_call(reply, trial) else _NO_CALL


def _judged(trial: Trial, tool: str, prompted: _Tally, bare: _Tally) -> Verdict:
    is_better_without = bare.share - prompted.share >= _LARGE_DIFFERENCE
    if is_better_without and _chance_of_difference(prompted, bare) <= _CHANCE:
        remedy = f"Find the part of the prompt that steers away from `{tool}`, or say there when to call it."
        return Verdict(False, f"The prompt keeps the model from calling `{tool}`.", "harness", remedy)
    if prompted.share >= _RELIABLE and not prompted.trouble:
        return Verdict(True, "")
    if prompted.trouble:
        return Verdict(None, "")
    if prompted.total < _FEWEST_TO_FAIL or prompted.share >= 1 / 2:
        return Verdict(None, "That may be chance.", help="Raise `--times`.")
    if prompted.firsts[_AS_TEXT] * 2 > prompted.total:
        remedy = f"If the calls are well-formed, the fault is the parser's. {trial.server.tool_parser}"
        return Verdict(False, "Most calls are not parsed.", None, remedy)
    if bare.trouble:
        return Verdict(False, f"`{tool}` is seldom called. Whether the prompt is why is not known.", None, "Ask again.")
    if is_better_without:
        return Verdict(False, f"`{tool}` is seldom called, and the prompt may be why.", None, "Raise `--times`.")
    remedy = f"Say in the description of `{tool}` when to call it, or use a stronger model."
    return Verdict(False, f"`{tool}` is seldom called, and the prompt is not the cause.", "model", remedy)


def _chance_of_difference(prompted: _Tally, bare: _Tally) -> float:
    """Fisher's exact test: how often so few of the hits would fall to the prompt if it made no difference."""
    hits = prompted.hits + bare.hits
    ways = sum(comb(prompted.total, few) * comb(bare.total, hits - few) for few in range(prompted.hits + 1))
    return ways / comb(prompted.total + bare.total, hits)
