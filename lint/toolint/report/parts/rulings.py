"""For `show --role`: the names in a role's texts, under the rule that took each for a tool or did not."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from toolint.analysis.facts import RoleFacts
from toolint.analysis.mentions import Verdict
from toolint.run.result import Survey
from toolint.safety.masking import masked

TITLES = {
    Verdict.YES: "names taken for tools",
    Verdict.ARGUABLE: "names that may be tools",
    Verdict.NO: "names not taken for tools",
}


def reasons(facts: RoleFacts, survey: Survey, verdict: Verdict) -> Iterator[tuple[str, str]]:
    """Each reason with its names, the rarest reason first."""
    names: dict[str, dict[str, None]] = {}
    printable = cache(lambda text: masked(survey.printable.text(text).flat))  # a secret looks like a name
    for text, _, candidate, rule, _ in facts.rulings:
        if rule.verdict is verdict:
            name = printable(text)[candidate.start : candidate.end]
            names.setdefault(f"{rule.reason} ({rule.name})", {})[name] = None
    for reason, found in sorted(names.items(), key=lambda entry: len(entry[1])):
        yield reason, ", ".join(found)
