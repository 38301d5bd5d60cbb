"""What `toolint probe` prints. The JSON's keys are a promise: add to them, but change none."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from click import style

from toolint.live.probe.servers import Server
from toolint.live.probe.trial import Trial
from toolint.live.probe.verdict import Verdict
from toolint.report.json import Json, dump
from toolint.report.parts.wrapping import quoted, wrapped
from toolint.run.result import Survey
from toolint.safety.escapes import safe
from toolint.safety.masking import masked
from toolint.wording import counted

WIDTH = 100

_MARKS = {True: ("pass", "green"), False: ("FAIL", "red"), None: ("?", "yellow")}
_NAME_WIDTH = len("streamed-call")
_INDENT = " " * len(f"  pass  {'':{_NAME_WIDTH}}  ")


class Result(NamedTuple):
    trial: Trial
    name: str
    verdict: Verdict


def heading(trial: Trial, survey: Survey, width: int) -> str:
    subject, server = trial.subject, trial.server
    place = survey.file_and_line(subject.role.span)
    sent = f"{counted(len(subject.functions), 'tool')}, sent to {server.name or 'the server'} at {server.shown}"
    notes = (line for note in (sent, *subject.caveats) for line in wrapped(note, width, "  "))
    return _joined([f"{style(safe(subject.role.name), bold=True)}  {safe(place)}", *notes, ""])


def result_text(result: Result, width: int) -> str:
    return _joined(list(_lines(result, width)))


def summary(results: Sequence[Result]) -> str:
    counts = Counter(result.verdict.passed for result in results)
    return f"{counts[True]} passed, {counts[False]} failed, {counts[None]} undecided.\n"


def as_json(results: Sequence[Result], server: Server, survey: Survey) -> str:
    trials = dict.fromkeys(result.trial for result in results)
    return dump(
        server={"url": masked(server.shown), "kind": server.name},
        roles=[_role(trial, survey) for trial in trials],
        checks=[_check(result, survey) for result in results],
    )


def _lines(result: Result, width: int) -> Iterator[str]:
    verdict = result.verdict
    mark, colour = _MARKS[verdict.passed]
    first, *rest = wrapped(verdict.detail, width, _INDENT, _INDENT)
    yield f"  {style(mark.ljust(4), fg=colour, bold=True)}  {result.name:{_NAME_WIDTH}}  {first.removeprefix(_INDENT)}"
    yield from rest
    yield from quoted(verdict.reply or "", width, _INDENT)
    for label, text in (("blame", verdict.blame), ("help", verdict.help)):
        if text:
            yield from wrapped(f"{label}: {text}", width, _INDENT, _INDENT)


def _joined(lines: Sequence[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _role(trial: Trial, survey: Survey) -> Json:
    subject = trial.subject
    return {
        "id": masked(survey.role_id(subject.role)),
        "name": masked(subject.role.name),
        "model": trial.model and trial.quote(trial.model),
        "tools": [masked(name) for name in subject.tool_names],
        "caveats": [masked(caveat) for caveat in subject.caveats],
    }


def _check(result: Result, survey: Survey) -> Json:
    role, verdict = result.trial.subject.role, result.verdict
    return {
        "name": result.name,
        "role": masked(role.name),
        "role_id": masked(survey.role_id(role)),
        "passed": verdict.passed,
        "blame": verdict.blame,
        "detail": masked(verdict.detail),
        "help": verdict.help and masked(verdict.help),
        "reply": verdict.reply,
        "measured": dict(verdict.measured),
    }
