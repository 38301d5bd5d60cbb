"""Chooses the safe renames: a wrong tool name is replaced only if every role that reads it agrees on the right one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from toolint.analysis.facts import RoleFacts
from toolint.analysis.mentions import Mention
from toolint.analysis.mentions.mention import texts_of
from toolint.model import Origin, Quote, Span, Text, any_of
from toolint.model.tool import Exposure
from toolint.run.result import Report, Survey
from toolint.syntax.positions import SourceMap

_NAME = r"[\w.-]*\w"  # needs no quoting or escape in any format


class Rename(NamedTuple):
    span: Span  # its file is the real one, behind any link
    wrong: str
    right: str
    origin: Origin


def every_role(survey: Survey) -> list[RoleFacts]:
    """The roles of all scopes that were read, also those that the named paths don't concern."""
    return [RoleFacts(role, shared) for shared in survey.scopes for role in shared.scope.roles]


def certain_renames(report: Report) -> list[Rename]:
    """For reported findings only, so that a rule or a place that is switched off stays as it is."""
    places = _Places(report.survey)
    wanted = {
        (finding.span, finding.tool)
        for finding in report.findings
        if finding.rule == "unknown-tool" and finding.tool and finding.suggestion
    }
    if not wanted:
        return []
    names = {name for _, name in wanted}
    votes: dict[tuple[Span, str], set[Rename | None]] = {}
    for facts in every_role(report.survey):
        for key, vote in _votes(facts, names, places):
            if key in wanted:
                votes.setdefault(key, set()).add(vote)
    agreed = []
    for cast in votes.values():
        renames = [vote for vote in cast if vote]
        if len(renames) == len(cast) and len({rename.right for rename in renames}) == 1:
            agreed.append(min(renames))
    return sorted(agreed)


class _Places:
    def __init__(self, survey: Survey) -> None:
        self._files = survey.files
        self._source_map = SourceMap(survey.files)

    def of(self, quote: Quote) -> Span:
        return self._files.real_span(self._source_map.resolve(quote))

    def spelling(self, text: Text, names: set[str]) -> Iterator[tuple[Span, str]]:
        """Wherever a text has one of the names, whether as a tool or not."""
        for name in names:
            for match in re.finditer(re.escape(name), text.flat) if name in text.flat else ():
                if quote := text.spelling_at(*match.span()):
                    yield self.of(quote), name


def _votes(facts: RoleFacts, names: set[str], places: _Places) -> Iterator[tuple[tuple[Span, str], Rename | None]]:
    """What one role wants at each place where it reads one of the names. None is a veto."""
    for entry in facts.role.tool_names:  # to mend a list of tools is to grant one
        yield from ((key, None) for key in places.spelling(entry, names))
    read = {key for text, _ in texts_of(facts.role) for key in places.spelling(text, names)}
    mentioned = set()
    for mention in facts.mentions if read else ():
        if mention.name in names and (quote := mention.text.spelling_at(mention.start, mention.end)):
            span = places.of(quote)
            right = _right_name(facts, mention) if _is_spelt_in_prose(facts, mention, quote) else None
            mentioned.add((span, mention.name))
            yield (span, mention.name), Rename(span, mention.name, right, quote.origin) if right else None
    yield from ((key, None) for key in read - mentioned)


def _right_name(facts: RoleFacts, mention: Mention) -> str | None:
    name, host, suggestion = mention.name, facts.role.host, mention.suggestion
    if (lost := facts.lost.get(name)) and lost.is_renamed:
        return lost.successor if re.fullmatch(_NAME, lost.successor or "") else None
    if not mention.sure or name in facts.vocabulary.tools or not facts.is_settled(name) or not facts.expects(mention):
        return None
    right = (host and host.misnamed.get(name)) or (suggestion.name if suggestion and suggestion.certain else None)
    if not right or not re.fullmatch(_NAME, right):
        return None
    offered = any_of(offer.when for offer in facts.offers.get(right, ()) if offer.exposure is not Exposure.DEFERRED)
    return right if mention.when.implies(offered) else None


def _is_spelt_in_prose(facts: RoleFacts, mention: Mention, quote: Quote) -> bool:
    """A string of nothing but names may also be a key, a filter or a list of tools."""
    pieces = mention.text.slice(mention.start, mention.end).pieces
    if quote.origin.value[quote.start : quote.end] != mention.name or any(piece.via for piece in pieces):
        return False
    words = (match[0] for match in re.finditer(_NAME, quote.origin.value))
    return any(word != mention.name and word not in facts.vocabulary.tools for word in words)
