"""SARIF 2.1.0, in the shape that GitHub's code scanning reads."""

from __future__ import annotations

import os
from collections.abc import Sequence
from urllib.parse import quote

from toolint.model import Failure, Finding, Span
from toolint.report.json import Json, serialised
from toolint.report.parts.fingerprint import fingerprints
from toolint.report.parts.summary import failure_text, placed_statement, repository_path
from toolint.rule import Rule
from toolint.run.result import Report, RoleGap, Survey
from toolint.safety.escapes import visible
from toolint.safety.masking import masked
from toolint.version import __version__

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
# In a message, brackets make a link and braces a placeholder.
_ESCAPES = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def findings(report: Report, rules: Sequence[Rule]) -> str:
    survey = report.survey
    broken = {finding.rule for finding in report.findings}
    described = [_rule(rule) for rule in rules if rule.name in broken]
    indexes = {rule["id"]: index for index, rule in enumerate(described)}
    invocation = {
        "executionSuccessful": survey.is_whole,
        "toolExecutionNotifications": [
            *(_failure(failure, survey) for failure in survey.failures),
            *(_gap(gap, survey) for gap in survey.gaps),
        ],
    }
    run = {
        "tool": {"driver": {"name": "toolint", "semanticVersion": __version__, "rules": described}},
        "columnKind": "unicodeCodePoints",
        "invocations": [invocation],
        "results": [
            _result(finding, indexes[finding.rule], fingerprint, survey)
            for finding, fingerprint in zip(report.findings, fingerprints(report), strict=True)
        ],
    }
    return serialised({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(rule: Rule) -> Json:
    return {
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.summary},
        "help": {"text": f"{rule.summary} See `toolint explain {rule.name}`.", "markdown": rule.docs},
        "defaultConfiguration": {"level": rule.severity.value},
    }


def _result(finding: Finding, rule_index: int, fingerprint: str, survey: Survey) -> Json:
    related = list(enumerate(finding.related, 1))
    parts = placed_statement(finding, survey)
    # GitHub shows a related place only when the message links to it.
    links = [f"note: [{_text(label)}]({number})" for number, (_, label) in related]
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": finding.severity.value,
        "message": {"text": "\n".join([*map(_text, parts), *links])},
        "locations": [_location(finding.span, survey)],
        "relatedLocations": [
            {"id": number, **_location(span, survey), "message": {"text": _text(label)}}
            for number, (span, label) in related
        ],
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},  # the only key that GitHub reads
    }


def _failure(failure: Failure, survey: Survey) -> Json:
    return {
        "level": "error",
        "message": {"text": _text(failure_text(failure, survey))},
        "locations": [_location(failure.span, survey)] if failure.span else [],
    }


def _gap(found: RoleGap, survey: Survey) -> Json:
    role, gap = found
    subject = f"{gap.about} of `{role}`" if role else gap.about
    return {
        "level": "note",
        "message": {"text": _text(f"Could not be checked: {subject}: {gap.reason}")},
        "locations": [_location(gap.span, survey)],
    }


def _location(span: Span, survey: Survey) -> Json:
    span = survey.places.in_file(span)
    region = {"startLine": span.line, "startColumn": span.column}
    if (span.end_line, span.end_column) > (span.line, span.column):
        region |= {"endLine": span.end_line, "endColumn": span.end_column}
    uri = quote(os.fsencode(repository_path(span.file, survey)))
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}


def _text(text: str) -> str:
    return visible(masked(text)).translate(_ESCAPES)
