"""What `toolint search` prints. The JSON's keys are a promise: add to them, but change none."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from textwrap import shorten

from click import style

from toolint.analysis.search.replay import Hit, Replay, Step
from toolint.model import TRUE
from toolint.model.search import SearchPolicy
from toolint.report.json import Json, dump
from toolint.run.result import Survey
from toolint.safety.escapes import safe
from toolint.safety.masking import masked
from toolint.wording import counted, listed

_DESCRIPTION_WIDTH = 70
_EVICTED_CALLS = {
    "fails": "A call to a tool that dropped out fails.",
    "runs": "A call to a tool that dropped out still runs.",
    None: "What a call to a tool that dropped out does is not known.",
}


def as_text(replays: Sequence[Replay], survey: Survey) -> str:
    return "\n".join("".join(f"{line}\n" for line in _lines(each, survey)) for each in replays)


def as_json(replays: Sequence[Replay], survey: Survey) -> str:
    return dump(roles=[_replay(each, survey) for each in replays])


def _lines(replay: Replay, survey: Survey) -> Iterator[str]:
    role, policy = replay.role, replay.policy
    yield f"{style(safe(role.name), bold=True)}  {safe(survey.file_and_line(role.span))}"
    yield safe(f"  {counted(replay.indexed, 'tool')} behind {_search(policy)}")
    for number, step in enumerate(replay.steps, 1):
        yield ""
        yield style(safe(f"  {number}. {step.query}"), bold=True)
        yield from _step_lines(step, survey)
    notes = [f"Approximate: {each}" for each in replay.approximations] or [
        f"Exact: this is how {policy.host} searches."
    ]
    if not policy.joins_request:
        notes.insert(0, "Found tools do not join the request; the model calls them through another tool.")
    if any(step.dropped for step in replay.steps):
        notes.insert(0, _EVICTED_CALLS[policy.evicted_call])
    yield ""
    yield from (safe(f"  {note}") for note in notes)


def _search(policy: SearchPolicy) -> str:
    how = policy.host if policy.matcher == "keywords" else f"{policy.host}, {policy.matcher}"
    name = f"`{policy.tools[0]}`" if policy.tools and policy.matcher != "ranking" else "a search"
    loads = "" if policy.loads is None else f"loads {policy.loads:,} at a time and "
    keeps = "all that it loads" if policy.keeps is None else f"the last {policy.keeps:,}"
    return f"{name} ({how}), which {loads}keeps {keeps}"


def _step_lines(step: Step, survey: Survey) -> Iterator[str]:
    def row(label: str, colour: str | None, text: str) -> str:
        return f"     {style(f'{label:<10}', fg=colour)} {safe(text)}".rstrip()

    width = max((len(hit.offer.tool.name) for hit in step.loaded), default=0)
    for hit in step.loaded:
        tool, when = hit.offer.tool, hit.offer.when
        summary = shorten(survey.printable.shown(tool.description), _DESCRIPTION_WIDTH, placeholder=" ...")
        condition = "" if when is TRUE else f" (when {when.describe()})"
        yield row("loads", "green", f"{tool.name:<{width}}  {summary}{condition}")
    if not step.loaded:
        yield row("loads", "yellow", f"nothing: {step.refusal or 'no tool matches'}")
    if step.over_limit:
        yield row("over limit", None, listed(step.over_limit))
    if step.stays:
        yield row("stays", None, ", ".join(f"`{name}`" for name in step.stays))
    if step.dropped:
        yield row("drops out", "red", ", ".join(f"`{name}`" for name in step.dropped))


def _replay(replay: Replay, survey: Survey) -> Json:
    policy = replay.policy
    return {
        "id": masked(survey.role_id(replay.role)),
        "name": masked(replay.role.name),
        "host": policy.host,
        "matcher": policy.matcher,
        "loads": policy.loads,
        "keeps": policy.keeps,
        "evicted_call": policy.evicted_call,
        "indexed": replay.indexed,
        "exact": not replay.approximations,
        "approximations": list(replay.approximations),
        "queries": [_step(step) for step in replay.steps],
    }


def _step(step: Step) -> Json:
    names = {"over_limit": step.over_limit, "stays": step.stays, "dropped": step.dropped, "cache": step.cache}
    return {
        "query": masked(step.query),
        "refused": step.refusal and masked(step.refusal),
        "loaded": [_hit(hit) for hit in step.loaded],
        **{key: [masked(name) for name in each] for key, each in names.items()},
    }


def _hit(hit: Hit) -> Json:
    return {
        "name": masked(hit.offer.tool.name),
        "score": None if hit.score is None else round(hit.score, 4),
        "when": None if hit.offer.when is TRUE else masked(hit.offer.when.describe()),
    }
