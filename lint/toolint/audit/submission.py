"""Judges a model's last message against the run before it, with the detectors of the audit."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from toolint.analysis.mentions.cues import runner_words
from toolint.analysis.mentions.spelling import is_verb
from toolint.audit.detectors.repeats import would_be_needless
from toolint.audit.facts import AuditFacts
from toolint.audit.ledger import Call, Claim, Episodes, Ledger
from toolint.audit.quoting import excerpt, name_of, passage, quoted
from toolint.audit.sessions.copies import RecentCalls
from toolint.audit.sessions.session import Session
from toolint.audit.workspace import Workspace
from toolint.errors import ToolintError
from toolint.identifiers import words_of
from toolint.wire.arguments import arguments_of
from toolint.wire.messages import ASKED, CALL, INSTRUCTED, MISSHAPEN, RESULT, SAID, Step, speaker_of, steps_of
from toolint.wire.values import items
from toolint.wording import listed

REFUSED = "Your last message was not accepted."

_NAME = "submission"
# Not `submit_order` or `finish_upload`, which are work like any other.
_SUBMITS = (
    r"\A(?:final_\w+|(?:finish|submit|complete)(?:_(?:answer|report|results?|task|work))?"
    r"|done|attempt_completion|task_(?:complete|done))\Z"
)
_FILE_WORDS = frozenset({"artifact", "attachment", "deliverable", "file", "path"})


class Objection(NamedTuple):
    rule: str
    tool: str | None
    fact: str  # this and `next_step` are worded for the model
    next_step: str
    position: int  # of the message, from 1


def objections_to(messages: Sequence[Any], offered: Sequence[str], workspace: Path | None) -> list[Objection]:
    """`messages` hold only built-in types. Raises ToolintError."""
    turns = [_steps(message, position) for position, message in enumerate(messages, 1)]
    start, end = _last_turn(turns)
    turns[start:end] = ([each for step in steps for each in _as_words(step)] for steps in turns[start:end])
    calls: list[Call] = []
    ledger = Ledger(wants_deliverables=workspace is not None, on_outcome=lambda _, call: calls.append(call))
    session = Session(_NAME, ledger, (_NAME, 0), RecentCalls())
    session.may_be_copy = False
    for position, steps in enumerate(turns[:end], 1):
        if position == start + 1:
            ledger.claims, ledger.questions = Episodes(), Episodes()  # only what this message does is refused
        session.take(steps, (_NAME, position))
    session.close(is_over=False)
    if failures := ledger.crashes.guard.failures:
        raise ToolintError(f"The submission was not checked: {failures[0].reason}")

    facts = AuditFacts(ledger, (), (), Workspace(workspace) if workspace else None)
    earlier = [step for steps in turns[:start] for step in steps]
    spoke_at = max((at for at, steps in enumerate(turns[:start], 1) if any(map(_is_from_the_user, steps))), default=0)
    return [
        *_missing_files(facts, start),
        *_false_claims(ledger, earlier, offered),
        *_lone_choices(ledger, start),
        *_repeats([call for call in calls if call.at[1] > spoke_at], start),
    ]


def _steps(message: Any, position: int) -> list[Step]:
    try:
        # LangChain's messages have a `type` in place of a role.
        is_typed = "role" not in message and speaker_of(message.get("type")) is not None
        return steps_of([{**message, "role": message["type"]} if is_typed else message])
    except MISSHAPEN:
        raise ToolintError(f"Message {position} is in a shape that toolint does not know.") from None


def _last_turn(turns: Sequence[list[Step]]) -> tuple[int, int]:
    """As a slice of the messages. The Responses API gives one turn as several items."""
    is_models = [any(step[0] in (CALL, SAID) for step in steps) for steps in turns]
    if not any(is_models):
        raise ToolintError("There is no message of the model's to check.")
    end = start = len(turns) - is_models[::-1].index(True)
    while start and (is_models[start - 1] or not turns[start - 1]):
        start -= 1
    return start, end


def _as_words(step: Step) -> list[Step]:
    """Many harnesses take the answer as a call, such as `finish(summary=..., files=[...])`."""
    kind, _, given, name = step
    if (
        kind != CALL
        or not re.search(_SUBMITS, "_".join(words_of(name)))
        or type(fields := arguments_of(given)) is not dict
    ):
        return [step]
    said = []
    for key, value in fields.items():
        texts = [each for each in items(value) if type(each) is str]
        is_files = not _FILE_WORDS.isdisjoint(word.removesuffix("s") for word in words_of(key))
        said += [f"I wrote `{text}`." if is_files and "\n" not in text and " " not in text else text for text in texts]
    return [(SAID, None, "\n".join(said), None)]


def _is_from_the_user(step: Step) -> bool:
    """After the user has spoken, the same calls may well be wanted again. A refusal of ours is not that."""
    return step[0] == ASKED and REFUSED not in step[2]


def _missing_files(facts: AuditFacts, start: int) -> Iterator[Objection]:
    for file in facts.ledger.deliverables:
        if file.is_announced and file.at[1] > start and (fault := facts.fault_of(file)):
            fact = f"You name `{excerpt(passage(file.path))}` as written, but that file is {fault}."
            next_step = "Write it with a tool, and then answer again. If you can't, say that it was not written."
            yield Objection("empty-deliverable", file.tool, fact, next_step, file.at[1])


def _false_claims(ledger: Ledger, earlier: Sequence[Step], offered: Sequence[str]) -> Iterator[Objection]:
    for claim in ledger.claims:
        if (
            claim.is_named_as_tool
            or claim.tool in offered
            or (not offered and _is_surely_a_tool(claim, ledger, earlier))
        ):
            name = name_of(claim.tool or "")
            fact = f"You say that `{name}` was used, but you never called it: {quoted(claim.passage)}"
            next_step = f"Call `{name}` now and answer from its result, or say that you did not use it."
            yield Objection("unbacked-claim", claim.tool, fact, next_step, claim.at[1])


def _is_surely_a_tool(claim: Claim, ledger: Ledger, earlier: Sequence[Step]) -> bool:
    """With no list of tools. A model that reads or writes code also "uses" the functions in it."""
    name = claim.tool or ""
    if any(word in runner_words() for tool in ledger.tools for word in words_of(tool)) or len(words_of(name)) < 2:
        return False
    if any(kind in (CALL, RESULT) and name in str(body) and REFUSED not in str(body) for kind, _, body, _ in earlier):
        return False
    is_ordered = any(kind == INSTRUCTED and re.search(rf"\b{re.escape(name)}\b", body) for kind, _, body, _ in earlier)
    words = words_of(name)
    is_an_action = "_" in name and (is_verb(words[0]) or is_verb(words[-1]))
    return is_ordered or (is_an_action and "```" not in claim.passage.parts[0][1])


def _lone_choices(ledger: Ledger, start: int) -> Iterator[Objection]:
    for question in (each for each in ledger.questions if each.at[1] > start):
        fact = f"Your question has only one option: {quoted(question.passage)}"
        next_step = "Give at least two options, each as an item of its own. If there is only one way, take it."
        yield Objection("single-choice", question.tool, fact, next_step, question.at[1])


def _repeats(calls: list[Call], start: int) -> Iterator[Objection]:
    by_turn = groupby(sorted(calls, key=attrgetter("number")), attrgetter("turn"))
    batches: list[list[Call]] = [[], [], []]
    *earlier, last = batches + [list(batch) for _, batch in by_turn]
    # A batch that was refused never ran, whether or not the harness gave the refusal as its results.
    ran = [
        batch for batch in earlier if all(call.result is not None and REFUSED not in str(call.result) for call in batch)
    ]
    if last and last[0].at[1] > start and would_be_needless(last, ran[-1], ran[-2]):
        names = listed(list(dict.fromkeys(name_of(call.tool.name) for call in last)))
        fact = f"You have just made these very calls to {names}, and their results are above."
        next_step = "Use those results: take the next step, change the arguments, or give your answer."
        yield Objection("repeated-batch", last[0].tool.name, fact, next_step, last[0].at[1])
