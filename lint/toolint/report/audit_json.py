"""An audit as JSON. Its keys are a promise: add to them, but change none."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from toolint.audit.calls.outcomes import OUTCOMES
from toolint.audit.focus import TimelineCall
from toolint.audit.ledger import Counts
from toolint.audit.quoting import excerpt, name_of
from toolint.report.json import dump, failures_json, finding_json, inert_json
from toolint.run.audit_result import Audit
from toolint.safety.masking import masked

_ROWS_AT_ONCE = 5000


def rendered(audit: Audit) -> Iterator[str]:
    """In pieces, since there may be very many sessions."""
    report, ledger, focus = audit.report, audit.facts.ledger, audit.focus
    fields: dict[str, Any] = {
        "sessions": len(audit.by_session),
        "calls": sum(audit.totals),
        "outcomes": dict(zip(OUTCOMES, audit.totals, strict=True)),
        "by_blame": [
            {"blame": blame, "calls": calls, "findings": findings}
            for blame, (calls, findings) in audit.by_blame.items()
        ],
        "findings": [
            {
                **finding_json(finding, report.survey),
                "session": finding.session and name_of(finding.session),
                "blame": finding.blame,
            }
            for finding in report.findings
        ],
        "bad_lines": ledger.bad_lines,
        "unread": [{"file": flaw.file, "line": flaw.line, "reason": masked(flaw.reason)} for flaw in ledger.flaws],
        "unreadable_logs": sorted(ledger.unaudited),
        "notes": list(map(masked, audit.left_out)),
        **failures_json(report.survey),
    }
    if focus and focus.session is not None:
        fields["timeline"] = list(map(_timeline_call, focus.timeline))
    yield dump(**fields).removesuffix("\n}\n")
    yield from _table("by_tool", "tool", audit.by_tool)
    yield from _table("by_session", "session", audit.by_session)
    yield "\n}\n"


def _timeline_call(entry: TimelineCall) -> dict[str, Any]:
    return {
        "tool": name_of(entry.tool),
        "outcome": OUTCOMES[entry.outcome],
        "arguments": excerpt(entry.arguments),
        "error": entry.error and excerpt(entry.error),
        "file": entry.at[0],
        "line": entry.at[1],
    }


def _table(key: str, column: str, table: Mapping[str, Counts]) -> Iterator[str]:
    """A row to a line, sorted by name."""
    form = f'\n    {{"{column}": %s, "calls": %d, ' + ", ".join(f'"{outcome}": %d' for outcome in OUTCOMES) + "}"
    rows = (form % (json.dumps(name_of(name)), sum(table[name]), *table[name]) for name in sorted(table))
    yield f',\n  "{key}": ['
    separator = ""
    while piece := ",".join(islice(rows, _ROWS_AT_ONCE)):
        yield inert_json(separator + piece)
        separator = ","
    yield "\n  ]" if table else "]"
