"""GitHub workflow commands. A step keeps only ten annotations of each level, so the worst come first."""

from __future__ import annotations

from dataclasses import replace

from toolint.model import Finding
from toolint.report.parts.summary import (
    failure_text,
    location,
    repository_path,
    stale,
    statement,
    swept,
    tally,
    unchecked,
    worst_first,
)
from toolint.run.result import Report, Survey
from toolint.safety.escapes import visible
from toolint.safety.masking import masked

_MAX_MESSAGE = 4096
_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\n": "%0A"})
_PROPERTY_ESCAPES = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def findings(report: Report) -> str:
    # Each name gets one annotation before any gets a second.
    seen: dict[tuple[str, str | None], int] = {}
    turns = {}
    for finding in report.findings:
        key = (finding.rule, finding.tool)
        turns[finding] = seen[key] = seen.get(key, 0) + 1
    ordered = worst_first(sorted(report.findings, key=turns.__getitem__))
    lines = [_annotation(each, report.survey) for finding in ordered for each in (finding, *_at_causes(finding))]
    failures = [visible(masked(failure_text(failure, report.survey))) for failure in report.survey.failures]
    lines = [*(f"::error title=toolint::{each.translate(_MESSAGE_ESCAPES)}" for each in failures), *lines]
    return "\n".join([*lines, *stale(report), *unchecked(report.survey), *swept(report.survey), tally(report), ""])


def _at_causes(finding: Finding) -> list[Finding]:
    """A pull request shows only the annotations on changed lines."""
    return [replace(finding, span=span, message=words, related=()) for span, words in finding.causes]


def _annotation(finding: Finding, survey: Survey) -> str:
    span = survey.places.in_file(finding.span)
    file = repository_path(span.file, survey)
    properties: dict[str, object] = {"file": file, "line": span.line, "endLine": max(span.end_line, span.line)}
    if span.end_line == span.line:
        properties |= {"col": span.column, "endColumn": max(span.end_column, span.column)}
    properties["title"] = f"toolint ({finding.rule})"
    spelt = ",".join(f"{name}={visible(str(value)).translate(_PROPERTY_ESCAPES)}" for name, value in properties.items())

    parts = statement(finding)
    # The log shows the message alone, so it carries the place too.
    parts.append(f"at: {location(finding.span, survey)}")
    parts += (f"note: {label}: {location(related, survey)}" for related, label in finding.related)
    message = "\n".join(visible(masked(part)) for part in parts)[:_MAX_MESSAGE]
    return f"::{finding.severity} {spelt}::{message.translate(_MESSAGE_ESCAPES)}"
