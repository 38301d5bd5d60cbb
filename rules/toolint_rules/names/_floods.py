"""Missing tools come in lumps. Those of one role often have one cause, which may be that toolint has misread it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from toolint.analysis.circumstances import is_fallback, is_for_another_program
from toolint.analysis.facts import RoleFacts
from toolint.model import Problem, Severity

_MOST_NAMES = 10


def milder_if_many(facts: RoleFacts, problems: Iterable[Problem]) -> list[Problem]:
    """A plain misnaming of a tool that the role has stays an error, however many there are."""
    found = list(problems)
    if not facts.role.route:  # its tools are listed as data, which leaves nothing to misread
        return found
    errors = {each.tool for each in found if each.tool and each.severity is not Severity.WARNING}
    meant = {name: facts.names.suggest(name) for name in errors - facts.offers.keys()}
    strangers = errors - {name for name, suggestion in meant.items() if suggestion and suggestion.is_plain}
    if len(strangers) <= _MOST_NAMES:
        return found
    return [replace(each, severity=Severity.WARNING) if each.tool in strangers else each for each in found]


def milder_if_doubted(facts: RoleFacts, problems: Iterable[Problem]) -> list[Problem]:
    """Some roles lack all the tools that their texts count on, for one reason that is no fault."""
    found, role = list(problems), facts.role
    if not found or not (is_for_another_program(role) or is_fallback(role, facts.shared.scope)):
        return found
    plain = {each.tool for each in found if each.tool and (meant := facts.names.suggest(each.tool)) and meant.certain}
    return [
        each if each.tool in plain - facts.offers.keys() else replace(each, severity=Severity.WARNING) for each in found
    ]
