"""Many missing tools in one role more likely have one cause, which may be that toolint has misread the role."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from toolint.analysis.facts import RoleFacts
from toolint.model import Problem, Severity

_MOST_NAMES = 10


def milder_if_many(facts: RoleFacts, problems: Iterable[Problem]) -> Iterator[Problem]:
    """A plain misnaming of a tool that the role has stays an error, however many there are."""
    found = list(problems)
    errors = {each.tool for each in found if each.tool and each.severity is not Severity.WARNING}
    meant = {name: facts.names.suggest(name) for name in errors - facts.offers.keys()}
    strangers = errors - {name for name, suggestion in meant.items() if suggestion and suggestion.is_plain}
    is_flood = len(strangers) > _MOST_NAMES
    for each in found:
        yield replace(each, severity=Severity.WARNING) if is_flood and each.tool in strangers else each
