"""JSON for other programs. Its keys are a promise: add to them, but change none."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from typing import Any

from toolint.analysis.facts import RoleFacts
from toolint.model import TRUE, Finding, Gap, Offer, Role, Span
from toolint.run.result import BaselineEntry, Report, Survey
from toolint.safety.masking import masked, masked_data
from toolint.syntax.documents import Rendered

VERSION = 1

Json = dict[str, Any]


def findings(report: Report) -> str:
    survey = report.survey
    return dump(
        checked={"files": survey.file_count, "roles": len(survey.roles), "tools": survey.tool_count},
        findings=[finding_json(finding, survey) for finding in report.findings],
        gaps=[{"role": masked_data(role), **_gap(gap, survey)} for role, gap in survey.gaps],
        **({"set_aside": sum(report.set_aside.values())} if report.set_aside else {}),
        **({"stale_baseline": [_entry(entry, survey) for entry in report.stale]} if report.stale else {}),
        **failures_json(survey),
    )


def roles(survey: Survey) -> str:
    return dump(roles=[_role(role, survey) for role in survey.roles], **failures_json(survey))


def failures_json(survey: Survey) -> Json:
    """The key is there only when something failed."""
    failures = [
        {
            "subject": masked(subject),
            "reason": masked(reason),
            **(line_json(span, survey) if span else {"file": None, "line": None}),
        }
        for subject, reason, span, _ in survey.failures
    ]
    return {"failures": failures} if failures else {}


def dump(**fields: Any) -> str:
    return serialised({"version": VERSION, **fields})


def serialised(data: object) -> str:
    return inert_json(json.dumps(data, indent=2)) + "\n"


def inert_json(text: str) -> str:
    """A CI runner obeys `##[` anywhere in a line. The escape reads back as the same string."""
    return text.replace("##[", "#\\u0023[")


def finding_json(finding: Finding, survey: Survey) -> Json:
    return {
        "rule": finding.rule,
        "severity": finding.severity.value,
        "message": masked(finding.message),
        "help": masked(finding.help),
        "tool": masked_data(finding.tool),
        "roles": masked_data(finding.roles),
        "when": masked_data(finding.when),
        "suggestion": masked_data(finding.suggestion),
        **_start(finding.span, survey),
        "end_line": survey.places.in_cell(finding.span)[1].end_line,
        "end_column": finding.span.end_column or None,
        "related": [{**_start(span, survey), "label": masked(label)} for span, label in finding.related],
    }


def line_json(span: Span, survey: Survey) -> Json:
    cell, span = survey.places.in_cell(span)
    file = span.file if span.is_logged else survey.path(span.file)
    return {"file": file, **({"cell": cell} if cell else {}), "line": span.line}


def _start(span: Span, survey: Survey) -> Json:
    return {**line_json(span, survey), "column": span.column or None}


def _entry(entry: BaselineEntry, survey: Survey) -> Json:
    fields = {"file": survey.path(entry.file), "rule": entry.rule, "subject": entry.subject, "severity": entry.severity}
    return {key: masked(value) for key, value in fields.items()}


def _gap(gap: Gap, survey: Survey) -> Json:
    return {**line_json(gap.span, survey), "reason": masked(gap.reason), "kind": gap.kind}


def _role(role: Role, survey: Survey) -> Json:
    opening = [
        survey.printable.shown(prompt.text) for prompt in role.prompts if prompt.kind != "occasional" and prompt.text
    ]
    facts = survey.facts(role)
    return {
        "id": masked(survey.role_id(role)),
        "name": masked(role.name),
        "reader": role.reader,
        **line_json(role.span, survey),
        "model": masked_data(facts.model),
        "complete": role.is_complete,
        "prompt": "\n\n".join(opening),
        "tools": [{**_tool(offer, survey), "tokens": facts.tokens.per_tool[offer.tool.name]} for offer in role.offers],
        "tokens": _tokens(facts),
        "gaps": [_gap(gap, survey) for gap in role.gaps],
    }


def _tokens(facts: RoleFacts) -> Json:
    count = facts.tokens
    return {
        "prompt": count.prompt,
        "tools": count.tools,
        "total": count.total,
        "context": facts.served.tokens,
        "exact": count.kind == "exact",
        "kind": count.kind,
        "margin": count.margin,
        "format": count.format_name,
        "full_cache": count.full_cache,
        "reply_reserve": facts.reply_reserve,
        "note": masked_data(count.note),
    }


def _tool(offer: Offer, survey: Survey) -> Json:
    return {
        "name": masked(offer.tool.name),
        "description": survey.printable.shown(offer.tool.description),
        "input_schema": masked_data(_strict(offer.tool.schema, survey)),
        "exposure": offer.exposure.value,
        "when": None if offer.when is TRUE else masked(offer.when.describe()),
    }


def _strict(data: object, survey: Survey) -> Any:
    """What is unknown, or has no JSON form, is null."""
    if isinstance(data, str):
        return survey.printable.shown(data.text) if isinstance(data, Rendered) else data
    if isinstance(data, Mapping):
        return {key: _strict(value, survey) for key, value in data.items() if isinstance(key, (str, int))}
    if isinstance(data, (list, tuple)):
        return [_strict(item, survey) for item in data]
    return data if isinstance(data, int) or (isinstance(data, float) and math.isfinite(data)) else None
