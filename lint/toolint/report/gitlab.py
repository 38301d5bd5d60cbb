"""GitLab's Code Quality report."""

from __future__ import annotations

from toolint.model import Severity
from toolint.report.json import serialised
from toolint.report.parts.fingerprint import fingerprints
from toolint.report.parts.summary import placed_statement, repository_path
from toolint.run.result import Report
from toolint.safety.escapes import visible
from toolint.safety.masking import masked

_SEVERITIES = {Severity.ERROR: "major", Severity.WARNING: "minor"}


def findings(report: Report) -> str:
    entries = [
        {
            "description": " ".join(visible(masked(part)) for part in placed_statement(finding, report.survey)),
            "check_name": finding.rule,
            "fingerprint": fingerprint,
            "severity": _SEVERITIES[finding.severity],
            "location": {
                "path": repository_path(finding.span.file, report.survey),
                "lines": {"begin": report.survey.places.in_file(finding.span).line},
            },
        }
        for finding, fingerprint in zip(report.findings, fingerprints(report), strict=True)
    ]
    return serialised(entries)
