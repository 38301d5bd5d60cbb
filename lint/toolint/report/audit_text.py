"""An audit for a terminal: its findings, then whose fault the failures were."""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Mapping, Sequence

from click import style

from toolint.audit.calls.outcomes import FAILED, INVALID, MALFORMED, OK, OUTCOMES, UNANSWERED, UNKNOWN
from toolint.audit.focus import TimelineCall
from toolint.audit.ledger import Counts, Ledger
from toolint.audit.quoting import excerpt, name_of, quoted
from toolint.report.parts.excerpt import cells
from toolint.report.parts.summary import verdict
from toolint.report.text import diagnostics
from toolint.run.audit_result import Audit, bad_calls, faults
from toolint.safety.escapes import safe
from toolint.wording import counted

_ROWS = 10
_REPEATS_LISTED = 3
_ERRORS_LISTED = 3
_FLAWS_LISTED = 8
_ARGUMENTS = 60  # characters


def rendered(audit: Audit) -> Iterator[str]:
    focus, ledger = audit.focus, audit.facts.ledger
    lines = list(diagnostics(audit.report, _REPEATS_LISTED))
    if focus and focus.session is not None:
        lines += _timeline(focus.timeline)
    if focus and focus.tool is not None:
        lines += _about_tool(focus.tool, audit)
    if any(any(counts) for counts in audit.by_blame.values()):
        lines += _blames(audit)
    if any(audit.totals):
        lines += _split(audit.totals, 0 if focus else sum(tool.withheld for tool in ledger.tools.values()))
        lines += _table("Tool", audit.by_tool) if not (focus and focus.tool is not None) else ()
        lines += _table("Session", audit.by_session) if len(audit.by_session) > 1 else ()
    lines += unread(ledger)
    lines += (*map(safe, audit.left_out), "") if audit.left_out else ()
    counts = f"{counted(sum(audit.totals), 'call')} in {counted(len(audit.by_session), 'session')}"
    bad = f", {counted(ledger.bad_lines, 'bad line')}" if ledger.bad_lines else ""
    bad += f", {counted(len(ledger.unaudited), 'unreadable log')}" if ledger.unaudited else ""
    failures = audit.report.survey.failures
    bad += f", and {counted(len(failures), 'part')} not checked" if failures else ""
    lines.append(
        style(f"Audited {counts} from {counted(audit.log_count, 'log')}: {verdict(audit.report, bad)}", bold=True)
    )
    yield "\n".join([*lines, ""])


def unread(ledger: Ledger) -> list[str]:
    """First what keeps the audit from passing, and then other whole files."""
    flaws = sorted(ledger.flaws, key=lambda flaw: (flaw.line is not None, flaw.file not in ledger.unaudited))
    flaws = flaws[:_FLAWS_LISTED]
    lines = [safe(f"  - {file}{'' if line is None else f':{line}'}: {reason}.") for file, line, reason in flaws]
    if more := ledger.bad_lines + sum(flaw.line is None for flaw in ledger.flaws) - len(flaws):
        lines.append(f"  and {more:,} more.")
    return ["Could not be read:", *lines, ""] if lines else []


def _share(part: int, whole: int) -> str:
    share = f"{part / whole:.1%}"
    return "<0.1%" if part and share == "0.0%" else ">99.9%" if part < whole and share == "100.0%" else share


def _blames(audit: Audit) -> Iterator[str]:
    rows = [
        [f"the {blame}'s" if blame else "the log can't tell", f"{calls:,}", f"{findings:,}"]
        for blame, (calls, findings) in audit.by_blame.items()
        if calls or findings
    ]
    yield from _aligned(["Whose fault", "calls", "findings"], rows, numbers=(1, 2))
    yield ""


def _split(totals: Counts, withheld: int) -> Iterator[str]:
    kinds = ", ".join(f"{totals[outcome]:,} {OUTCOMES[outcome]}" for outcome in (MALFORMED, INVALID, UNKNOWN))
    parts = [
        ("ok", totals[OK], ""),
        ("bad call", bad_calls(totals), kinds),
        ("failed", totals[FAILED], f"{withheld:,} denied or cancelled" if withheld else ""),
        ("unanswered", totals[UNANSWERED], ""),
    ]
    rows = [[label, f"{count:,}", _share(count, sum(totals)), detail] for label, count, detail in parts]
    yield from _aligned(["Outcome", "calls", "share", ""], rows, numbers=(1, 2))
    yield ""


def _table(subject: str, table: Mapping[str, Counts]) -> Iterator[str]:
    """The rows with the most faults."""
    worst = heapq.nsmallest(_ROWS, table.items(), key=lambda row: (-faults(row[1]), -sum(row[1]), row[0]))
    rows = [
        [
            safe(name_of(name)),
            *(f"{count:,}" for count in (sum(counts), counts[OK], bad_calls(counts), counts[FAILED])),
            _share(faults(counts), sum(counts) or 1),
        ]
        for name, counts in worst
    ]
    yield from _aligned([subject, "calls", "ok", "bad", "failed", "faults"], rows, numbers=range(1, 6))
    if len(table) > _ROWS:
        yield f"and {len(table) - _ROWS:,} more, which `--format json` lists."
    yield ""


def _timeline(entries: Sequence[TimelineCall]) -> Iterator[str]:
    rows = [
        [
            str(number),
            safe(name_of(entry.tool)),
            OUTCOMES[entry.outcome],
            safe(excerpt(entry.arguments, _ARGUMENTS) + (f" -> {quoted(entry.error)}" if entry.error else "")),
        ]
        for number, entry in enumerate(entries, 1)
    ]
    if rows:
        yield from _aligned(["#", "Tool", "Outcome", "Arguments"], rows, numbers=(0,))
        yield ""


def _about_tool(name: str, audit: Audit) -> Iterator[str]:
    facts, calls = audit.facts, sum(audit.totals)
    sessions = f" in {counted(len(audit.by_session), 'session')}"
    yield style(
        safe(f"`{name}` was " + (f"called {counted(calls, 'time')}{sessions}." if calls else "never called.")),
        bold=True,
    )
    tool = facts.ledger.tools.get(name)
    if not calls and name not in facts.real_tools and (near := facts.names.suggest(name)):
        yield safe(f"  Did you mean `{name_of(near.name)}`?")
    if tool and audit.focus and audit.focus.session is None:
        if tool.offered_in:
            yield f"  It was offered in {counted(tool.offered_in, 'session')}."
        for error in tool.commonest_errors[:_ERRORS_LISTED]:
            yield safe(f"  {counted(error.count, 'failure')}: {quoted(error.failure.passage)}")
    yield ""


def _aligned(heads: list[str], rows: list[list[str]], numbers: Sequence[int]) -> Iterator[str]:
    widths = [max(map(cells, column)) for column in zip(heads, *rows, strict=True)]
    for row in (heads, *rows):
        gaps = (" " * (width - cells(cell)) for cell, width in zip(row, widths, strict=True))
        padded = (
            gap + cell if index in numbers else cell + gap
            for index, (cell, gap) in enumerate(zip(row, gaps, strict=True))
        )
        line = "  ".join(padded).rstrip()
        yield style(line, bold=True) if row is heads else line
