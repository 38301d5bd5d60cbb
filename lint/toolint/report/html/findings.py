"""The findings, under one fold for each rule and severity."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate

from toolint.model import Severity, Span
from toolint.report.html.markup import entry, escaped, few, fold, notes, prose, text
from toolint.report.html.outline import FindingEntry, Outline, RoleEntry
from toolint.report.parts.excerpt import Excerpts, cells
from toolint.report.parts.summary import failure_text, location, tally
from toolint.run.result import Report
from toolint.wording import counted

_MOST_UNFOLDED = 4  # with more findings only the first rule is unfolded, so that one screen names every rule
_MOST_LISTED = 3  # of one rule, before a further fold


def section(outline: Outline, report: Report) -> Iterator[str]:
    survey = outline.survey
    yield f'<section id="findings"><h2>Findings {badges(outline.findings)}</h2>'
    yield notes(
        f'<span class="badge error">failed</span> {prose(failure_text(each, survey))}' for each in survey.failures
    )
    groups: dict[tuple[Severity, str], list[FindingEntry]] = {}
    for each in outline.findings:
        groups.setdefault((each.finding.severity, each.finding.rule), []).append(each)
    excerpts = Excerpts(survey.files)
    for index, ((severity, rule), group) in enumerate(groups.items()):
        items = [_finding(each, outline, excerpts) for each in group]
        is_open = index == 0 or len(outline.findings) <= _MOST_UNFOLDED
        if is_open and len(items) > _MOST_UNFOLDED:
            items[_MOST_LISTED:] = [fold(f"{len(items) - _MOST_LISTED:,} more", "\n".join(items[_MOST_LISTED:]))]
        summary = f'<b>{rule}</b> {badges(group)} <span class="preview">{prose(group[0].finding.message)}</span>'
        hint = counted(len(group), severity)
        yield entry("rule", rule, f"{severity}-{rule}", summary, "\n".join(items), hint=hint, is_open=is_open)
    narrowed = f"{counted(len(outline.findings), 'finding')} for the roles shown. " if outline.is_narrowed else ""
    yield f'<p class="quiet">{narrowed}{text(tally(report))}</p>'
    yield "</section>"


def badges(entries: Sequence[FindingEntry]) -> str:
    counts = Counter(each.finding.severity for each in entries)
    return " ".join(
        f'<span class="badge {each}">{counted(counts[each], each)}</span>' for each in Severity if counts[each]
    )


def backlinks(entries: Sequence[FindingEntry]) -> str:
    """A line for each finding of one role or tool."""
    items = [
        f'<a class="badge {finding.severity}" href="#{anchor}" title="{finding.severity}">{finding.rule}</a> '
        + prose(finding.message)
        for finding, anchor, _, _ in entries
    ]
    if len(items) <= _MOST_UNFOLDED:
        return notes(items)
    return notes(items[:_MOST_LISTED]) + fold(
        f"{len(items) - _MOST_LISTED:,} more findings", notes(items[_MOST_LISTED:])
    )


def passage_anchor(role: RoleEntry, index: int, start: int | None = None) -> str:
    return f"{role.anchor}-text-{index + 1}" + ("" if start is None else f"-{start}")


def _finding(each: FindingEntry, outline: Outline, excerpts: Excerpts) -> str:
    finding, survey = each.finding, outline.survey
    about = [f'<span class="place">{text(location(finding.span, survey))}</span>']
    for noun, links in (("role", [role.link for role in each.roles]), ("tool", [tool.link for tool in each.tools])):
        if links:
            about.append(f"{noun}{'s' * (len(links) > 1)} {few(links)}")
    if anchor := next(_passage_anchors(each), None):
        about.append(f'<a href="#{anchor}">see it in the prompt</a>')
    remarks = [f"<b>when</b> {prose(finding.when)}"] if finding.when else []
    remarks.append(f"<b>help</b> {prose(finding.help)}")
    remarks += (
        f'<span class="quiet"><b>note</b> {prose(label)}: {text(location(span, survey))}</span>'
        for span, label in finding.related
    )
    return (
        f'<article class="finding {finding.severity}" id="{each.anchor}"><p>{prose(finding.message)}</p>'
        f'<div class="quiet">{" · ".join(about)}</div>{_source(finding.span, excerpts)}{notes(remarks)}</article>'
    )


def _passage_anchors(each: FindingEntry) -> Iterator[str]:
    for role in each.roles:
        for index, passage in enumerate(role.passages):
            if each.finding in passage.findings:
                mark = passage.findings[each.finding]
                yield passage_anchor(role, index, mark.start if mark else None)


def _source(span: Span, excerpts: Excerpts) -> str:
    if (shown := excerpts.at(span)) is None:
        return ""
    # An excerpt counts in a terminal's cells, of which a Chinese character takes two.
    line, widths = shown.text, [*accumulate(map(cells, shown.text))]
    start, end = (sum(width <= edge for width in widths) for edge in (shown.indent, shown.indent + shown.length))
    return f"<samp>{escaped(line[:start].lstrip())}<u>{escaped(line[start:end])}</u>{escaped(line[end:])}</samp>"
