"""What the table of the judge is made of."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import Enum
from typing import NamedTuple

from toolint.analysis.mentions.judging.case import Case

Test = Callable[[Case], object]


class Verdict(Enum):
    NO = "no"
    ARGUABLE = "arguable"
    YES = "yes"


class WordingRule(NamedTuple):
    name: str
    verdict: Verdict
    reason: str  # a clause about the name, as `show --role` prints it
    applies: Test


class Section(NamedTuple):
    """The rules for one kind of name. If none of them applies, the next section has its turn."""

    covers: Test
    rules: tuple[WordingRule, ...]


def always(_: Case) -> bool:
    return True


def yes(name: str, reason: str, applies: Test = always) -> WordingRule:
    return WordingRule(name, Verdict.YES, reason, applies)


def arguable(name: str, reason: str, applies: Test = always) -> WordingRule:
    return WordingRule(name, Verdict.ARGUABLE, reason, applies)


def no(name: str, reason: str, applies: Test = always) -> WordingRule:
    return WordingRule(name, Verdict.NO, reason, applies)


def first_rule(sections: Iterable[Section], case: Case) -> WordingRule | None:
    for covers, rules in sections:
        if covers(case):
            for rule in rules:
                if rule.applies(case):
                    return rule
    return None
