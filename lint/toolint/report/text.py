"""Text for a terminal. It is always styled; the command line strips the styles where they are unwanted."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from click import style

from toolint.model import Finding, Severity, Span
from toolint.report.parts.excerpt import Excerpts
from toolint.report.parts.summary import location, stale, swept, tally, unchecked, worst_first
from toolint.run.result import Report, Survey
from toolint.safety.escapes import safe
from toolint.wording import listed

_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow"}
_FRAME = "blue"


def findings(report: Report) -> str:
    survey = report.survey
    notes = [*stale(report), *unchecked(survey), *swept(survey)]
    return "\n".join([*diagnostics(report), *notes, style(tally(report), bold=True), ""])


def diagnostics(report: Report, most_repeats: int | None = None) -> Iterator[str]:
    excerpts = Excerpts(report.survey.files)
    for group in _groups(report.findings):
        yield from _diagnostic(group, report.survey, excerpts, most_repeats)


def _groups(found: Iterable[Finding]) -> Iterable[list[Finding]]:
    """Repeats of one name, which one remedy mends, are told once."""
    groups: dict[object, list[Finding]] = {}
    for each in worst_first(found):
        key = (
            (each.rule, each.severity, each.tool, each.roles, each.when, each.help)
            if each.tool or each.session
            else each
        )
        groups.setdefault(key, []).append(each)
    return groups.values()


def _diagnostic(group: list[Finding], survey: Survey, excerpts: Excerpts, most_repeats: int | None) -> Iterator[str]:
    first, *repeats = group
    colour = _COLOURS[first.severity]
    spans = (first.span, *(related.span for related in first.related))
    numbers = {span: str(survey.places.in_cell(span)[1].line) for span in spans}
    margin = " " * max(map(len, numbers.values()))

    def frame(text: str) -> str:
        return style(text, fg=_FRAME, bold=True)

    def quote(span: Span, mark: str, mark_colour: str) -> Iterator[str]:
        yield f"{margin}{frame('-->')} {safe(location(span, survey))}"
        if shown := excerpts.at(span):
            bar = f"{margin} {frame('|')}"
            yield bar
            yield f"{frame(f'{numbers[span]:>{len(margin)}} |')} {shown.text}"
            yield f"{bar} {' ' * shown.indent}{style(mark * shown.length, fg=mark_colour, bold=True)}"

    def note(label: str, text: str) -> str:
        return f"{margin} {frame('=')} {style(label, bold=True)}: {safe(text)}"

    yield style(f"{first.severity}[{first.rule}]", fg=colour, bold=True) + style(f": {safe(first.message)}", bold=True)
    yield from quote(first.span, "^", colour)
    for span, label in first.related:
        yield f"{style('note', fg='green', bold=True)}: {safe(label)}"
        yield from quote(span, "-", _FRAME)
    if first.blame:
        yield note("blame", first.blame)
    if first.session:
        yield note("session", first.session)
    for repeat in (shown := repeats[:most_repeats]):
        different = "" if repeat.message == first.message else f": {repeat.message}"
        yield note(
            "also", (f"session {repeat.session}" if repeat.session else location(repeat.span, survey)) + different
        )
    if len(shown) < len(repeats):
        yield note("also", f"{len(repeats) - len(shown):,} more, which `--format json` lists")
    if any(f"`{role}`" not in first.message for role in first.roles):
        yield note("roles" if len(first.roles) > 1 else "role", listed(first.roles))
    if first.when:
        yield note("when", first.when)
    yield note("help", first.help)
    yield ""
