"""Works out which environment variables, packages and programs a tool needs, from a trial run of its function.

A tool that returns "API key is not set" whenever `SERPER_API_KEY` is unset needs that variable.
"""

from __future__ import annotations

import re
from dataclasses import replace

from toolint.config.dependencies import Dependencies
from toolint.evaluate.core.trials import MISHAP, Outcome, Trial
from toolint.evaluate.core.values import Dict, Instance, Unknown, Value
from toolint.model import FALSE, TRUE, Atom, Condition, Kind, Offer, Text, Tool, all_of, any_of
from toolint.model.condition import all_false, atoms_in, literal

_NEEDS = (Kind.ENV, Kind.MODULE, Kind.PROGRAM)
_ABSENCE = (
    r"\b(?:not|n't|no|without|missing)\b.{0,50}\b(?:set|configured|installed|available|found|key|token|credentials?)\b"
    r"|\b(?:key|token|variable|credentials?|package)\b.{0,40}\b(?:missing|required|unset|must be)|unavailable"
    r"|please (?:set|install|configure)|pip install"
    r"|未(?:配置|设置|設定|安装|安裝)|缺少|設定されていません|no está configurad"
)
_FAILURE = rf"^\W*(?:error|failed|cannot|can't|unable|invalid)\b|^\W*(?:错误|錯誤|エラー|lỗi)|^❌|{_ABSENCE}"
_MAX_MESSAGE = 400  # a longer text is an answer, whatever words it holds


def with_needs(tool: Tool, trial: Trial, dependencies: Dependencies) -> Tool:
    atoms = atoms_in(outcome.when for outcome in trial.outcomes)
    if not any(tested.kind in _NEEDS for tested in atoms):
        return tool
    calm = all_false(tested for tested in atoms if tested.if_true == MISHAP)
    failures = [(outcome, _when_it_fails(outcome)) for outcome in trial.outcomes]
    failing = any_of(fails for _, fails in failures)
    working = any_of(outcome.when & ~fails for outcome, fails in failures)
    needs = ((working | ~failing) & calm).forget(_is_no_need)
    # A tool that fails even with everything present is switched off, which is no missing need.
    if needs is TRUE or not needs.holds(dict.fromkeys(needs.atoms(), True)):
        return tool
    telling = (fails & _when_said(_ABSENCE, outcome.texts) for outcome, fails in failures if fails is not FALSE)
    expected = ~needs & any_of((when & calm).forget(_is_no_need) for when in telling)
    # A plain import of a package that is not listed is usually one that a listed package brings along.
    taken_for_granted = all_of(
        literal(tested)
        for tested in needs.atoms() - expected.atoms()
        if tested.kind is Kind.MODULE and not dependencies.is_extra(tested.subject)
    )
    return replace(tool, needs=tool.needs & needs.given(taken_for_granted), expects_absence=expected)


def with_needs_given(offer: Offer, known: Condition) -> Offer:
    """Drops the needs that are met wherever the role exists, such as a key without which start-up stops."""
    tool = offer.tool
    needs, absent = tool.needs.given(known), tool.expects_absence.given(known)
    if needs is tool.needs and absent is tool.expects_absence:
        return offer
    return replace(offer, tool=replace(tool, needs=needs, expects_absence=FALSE if needs is TRUE else absent))


def _is_no_need(tested: Atom) -> bool:
    return tested.kind not in _NEEDS or tested.value is not None


def _when_it_fails(outcome: Outcome) -> Condition:
    if outcome.raised is not None or _is_error_record(outcome.value):
        return outcome.when
    return outcome.when & _when_said(_FAILURE, outcome.texts[:2])


def _is_error_record(value: Value) -> bool:
    if isinstance(value, Unknown):
        return any(map(_is_error_record, value.carries))
    if isinstance(value, Dict):
        fields = {key: entry.value for key, entry in value.entries.items()}
    else:
        fields = dict(value.attrs.items()) if isinstance(value, Instance) else {}
    status = fields.get("status")
    return (
        isinstance(fields.get("error"), Text)
        or (isinstance(status, Text) and status.flat.lower() in ("error", "failed", "failure"))
        or any(fields.get(flag) is False for flag in ("success", "ok"))
        or any(fields.get(flag) is True for flag in ("isError", "is_error"))
    )


def _when_said(pattern: str, texts: list[Text]) -> Condition:
    """A result may hold a text on some branches only, as a list does that has an error for each item that failed."""
    short = (text for text in texts if len(text.flat) < _MAX_MESSAGE)
    matches = ((text, match) for text in short for match in re.finditer(pattern, text.flat, re.IGNORECASE))
    return any_of(text.when_at(match.start(), match.start() + 1) for text, match in matches)
