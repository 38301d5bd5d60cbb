"""What a tool can't work without, read from the ways in which its trial run ends."""

from __future__ import annotations

import re
from dataclasses import replace

from toolint.evaluate.probe import Outcome, Trial
from toolint.model import TRUE, Condition, Kind, Offer
from toolint.model.condition import any_of

_NEEDS = (Kind.ENV, Kind.MODULE, Kind.PROGRAM)
_FAILURE = r"(?i)^\W*error\b|\bnot (?:set|configured|installed)\b"


def needs_of(trial: Trial) -> Condition:
    """Outside this, every outcome is a failure. TRUE when nothing is shown to be needed."""
    failing = any_of(outcome.when for outcome in trial.outcomes if _fails(outcome))
    working = any_of(outcome.when for outcome in trial.outcomes if not _fails(outcome))
    needs = (working | ~failing).forget(lambda tested: tested.kind not in _NEEDS or tested.value is not None)
    # A tool that fails even with everything present is switched off, which is no missing need.
    return needs if needs.holds(dict.fromkeys(needs.atoms(), True)) else TRUE


def with_needs_given(offer: Offer, known: Condition) -> Offer:
    """Drops the needs that are met wherever the role exists, such as a key without which start-up stops."""
    tool = offer.tool
    needs, absent = tool.needs.given(known), tool.expects_absence.given(known)
    if needs is tool.needs and absent is tool.expects_absence:
        return offer
    return replace(offer, tool=replace(tool, needs=needs, expects_absence=absent))


def _fails(outcome: Outcome) -> bool:
    return outcome.raised is not None or any(re.search(_FAILURE, text.flat) for text in outcome.texts[:1])
