"""The table of every finding for a GitHub step summary.

It is HTML, and no line inside a block is blank, so GitHub reads none of a user's text as Markdown.
"""

from __future__ import annotations

import html
import re
from itertools import accumulate

from toolint.model import Finding, Span
from toolint.report.parts.summary import repository_path, statement, swept, tally, unchecked, worst_first
from toolint.run.result import Report, Survey
from toolint.safety.escapes import visible
from toolint.safety.masking import masked
from toolint.wording import counted

MAX_BYTES = 1024 * 1024  # GitHub drops a larger summary whole

_TABLE = "<table>\n<tr><th>Severity</th><th>Rule</th><th>Place</th><th>Finding</th></tr>\n{}</table>\n\n"
_LEFT_OUT = "Not shown, for lack of room: {}. `--format json` lists them all.\n\n"


def findings(report: Report, room: int = MAX_BYTES) -> str:
    """The mildest findings are left out when the whole would take more than `room` bytes."""
    survey = report.survey
    opening = f"\n### toolint\n\n{tally(report)}\n\n"
    if survey.failures:
        opening += "toolint could not check everything, so the check failed. The job's log says what was left.\n\n"
    elif not survey.roles:
        opening += "No agent role was found, so the check failed.\n\n"
    notes = "<br>".join(_html(line.strip()) for line in (*unchecked(survey), *swept(survey)) if line)
    closing = f"<p>{notes}</p>\n\n" if notes else ""

    rows = [_row(finding, survey) for finding in worst_first(report.findings)]
    room -= len((opening + _TABLE + _LEFT_OUT.format(counted(len(rows), "finding")) + closing).encode())
    fitting = sum(size <= room for size in accumulate(len(row.encode()) for row in rows))
    table = _TABLE.format("".join(rows[:fitting])) if fitting else ""
    left_out = _LEFT_OUT.format(counted(len(rows) - fitting, "finding")) if fitting < len(rows) else ""
    return opening + table + left_out + closing


def _row(finding: Finding, survey: Survey) -> str:
    def place(span: Span) -> str:
        return f"<code>{_escaped(repository_path(span.file, survey))}:{survey.places.line(span)}</code>"

    notes = (f"note: {_html(label)}: {place(span)}" for span, label in finding.related)
    words = "<br>".join([*map(_html, statement(finding)), *notes])
    cells = (finding.severity.value, finding.rule, place(finding.span), words)
    return f"<tr><td>{'</td><td>'.join(cells)}</td></tr>\n"


def _html(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", _escaped(text))


def _escaped(text: str) -> str:
    return html.escape(visible(masked(text)))
