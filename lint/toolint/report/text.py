"""Text for a terminal. It is always styled; the command line strips the styles where they are unwanted."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from click import style

from toolint.model import Finding, Severity, Span
from toolint.report.excerpt import Excerpts
from toolint.report.result import Report, Survey
from toolint.report.safety import safe
from toolint.report.summary import listed, location, swept, tally, unchecked, worst_first

_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow"}
_FRAME = "blue"


def findings(report: Report) -> str:
    excerpts = Excerpts(report.survey.files)
    lines = [line for group in _groups(report.findings) for line in _diagnostic(group, report.survey, excerpts)]
    return "\n".join([*lines, *unchecked(report.survey), *swept(report.survey), style(tally(report), bold=True), ""])


def _groups(found: Iterable[Finding]) -> Iterable[list[Finding]]:
    """Repeats of one name, which one remedy mends, are told once."""
    groups: dict[object, list[Finding]] = {}
    for each in worst_first(found):
        key = (each.rule, each.severity, each.tool, each.roles, each.when, each.help) if each.tool else each
        groups.setdefault(key, []).append(each)
    return groups.values()


def _diagnostic(group: list[Finding], survey: Survey, excerpts: Excerpts) -> Iterator[str]:
    first, *repeats = group
    colour = _COLOURS[first.severity]
    margin = " " * max(len(str(span.line)) for span in (first.span, *(related.span for related in first.related)))

    def frame(text: str) -> str:
        return style(text, fg=_FRAME, bold=True)

    def quote(span: Span, mark: str, mark_colour: str) -> Iterator[str]:
        yield f"{margin}{frame('-->')} {safe(location(span, survey))}"
        if shown := excerpts.at(span):
            bar = f"{margin} {frame('|')}"
            yield bar
            yield f"{frame(f'{span.line:>{len(margin)}} |')} {shown.text}"
            yield f"{bar} {' ' * shown.indent}{style(mark * shown.length, fg=mark_colour, bold=True)}"

    def note(label: str, text: str) -> str:
        return f"{margin} {frame('=')} {style(label, bold=True)}: {safe(text)}"

    yield style(f"{first.severity}[{first.rule}]", fg=colour, bold=True) + style(f": {safe(first.message)}", bold=True)
    yield from quote(first.span, "^", colour)
    for span, label in first.related:
        yield f"{style('note', fg='green', bold=True)}: {safe(label)}"
        yield from quote(span, "-", _FRAME)
    for repeat in repeats:
        different = "" if repeat.message == first.message else f": {repeat.message}"
        yield note("also", location(repeat.span, survey) + different)
    if any(f"`{role}`" not in first.message for role in first.roles):
        yield note("roles" if len(first.roles) > 1 else "role", listed(first.roles))
    if first.when:
        yield note("when", first.when)
    yield note("help", first.help)
    yield ""
