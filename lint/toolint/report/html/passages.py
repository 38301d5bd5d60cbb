"""Finds where in a role's texts a finding stands. A finding has only its place in a file, so places are compared."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from toolint.analysis.facts import RoleFacts
from toolint.analysis.mentions import Mention
from toolint.model import Finding, Place, Quote, Span, Text, rough_span
from toolint.report.parts.wrapping import Mark
from toolint.report.show import PROMPT_TITLES, marked
from toolint.run.result import Survey
from toolint.syntax.positions import SourceMap


class Passage(NamedTuple):
    """One rendering of a prompt."""

    title: str
    text: str
    marks: list[Mark]  # in order, and none overlaps another
    findings: dict[Finding, Mark | None]  # None for one that is about no marked name


class Locator:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._source_map = SourceMap(survey.files)

    def passages(self, facts: RoleFacts, findings: Sequence[Finding]) -> Iterator[Passage]:
        """Each prompt at its fullest, then each other branch that names a further tool or has a further finding."""
        for prompt in facts.role.prompts:
            seen: set[object] = set()
            for index, rendering in enumerate(prompt.text.renderings() if prompt.text else ()):
                branch = ", in another branch" if index else ", at its fullest" if prompt.text.is_conditional else ""
                passage = self._passage(PROMPT_TITLES[prompt.kind] + branch, facts, rendering, findings)
                held = {*passage.findings, *((passage.text[start:end], sign) for start, end, sign in passage.marks)}
                if index == 0 or held - seen:
                    yield passage
                seen |= held

    def is_about(self, finding: Finding, mention: Mention) -> bool:
        """Whether it is on this name, or on what follows in the line, such as a call's arguments."""
        if mention.name != finding.tool or (places := mention.places) is None:
            return False
        span = self._resolved(places[0])
        return span[:2] == finding.span[:2] and span.column <= finding.span.column

    def is_at(self, finding: Finding, place: Place) -> bool:
        if self._survey.files.real(rough_span(place).file) != finding.span.file:
            return False
        span = self._resolved(place)
        return span == finding.span or span[1:3] <= finding.span[1:3] < span[3:5]

    def _resolved(self, place: Place) -> Span:
        return self._survey.files.real_span(self._source_map.resolve(place))

    def _passage(self, title: str, facts: RoleFacts, rendering: Text, findings: Sequence[Finding]) -> Passage:
        shown, marks = marked(facts, self._survey, rendering)
        mentions = [each for each in facts.mentions if each.source.kind == "prompt" and each.text == rendering]
        kept: dict[Mark, Mention] = {}
        for mark, mention in sorted(zip(marks, mentions, strict=True), key=lambda pair: pair[0]):
            if not kept or mark.start >= next(reversed(kept)).end:
                kept[mark] = mention
        places = [*_places(rendering)] if findings else []
        found: dict[Finding, Mark | None] = {}
        for finding in findings:
            if about := [mark for mark, mention in kept.items() if self.is_about(finding, mention)]:
                found[finding] = about[-1]  # the nearest, if the line has the name twice
            elif any(self.is_at(finding, place) for place in places):
                found[finding] = None
        return Passage(title, shown, [*kept], found)


def _places(text: Text) -> Iterator[Place]:
    for piece in text.pieces:
        if piece.origin and not piece.hole:
            yield Quote(piece.origin, piece.offset, piece.offset + len(piece.text))
        yield from filter(None, (piece.via, piece.shuffled, piece.hole and piece.hole.span))
