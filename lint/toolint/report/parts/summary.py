"""The order of findings and the summary lines, shared by the formats that people read."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from toolint.analysis.coverage import coverage_of
from toolint.model import Failure, Finding, Gap, RoleKind, Severity, Span
from toolint.run.result import Report, Survey
from toolint.run.starter_config import quoted, role_reference
from toolint.safety.escapes import safe
from toolint.wording import counted, listed

_GAPS_LISTED = 4
_STALE_LISTED = 10
_GAP_ORDER = ("file", "tools", "prompt")  # by how much each leaves unchecked


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: finding.severity is not Severity.ERROR)


def location(span: Span, survey: Survey) -> str:
    return f"{span.file}:{span.line}" if span.is_logged else f"{survey.file_and_line(span)}:{span.column}"


def repository_path(file: str, survey: Survey) -> str:
    """A code host reads a path from the top of the repository, whatever the working directory is."""
    return file if survey.cwd.is_relative_to(survey.files.root) else survey.path(file)


def placed_statement(finding: Finding, survey: Survey) -> list[str]:
    """The statement, with the place in a notebook. It is for a format whose own places have no cell."""
    span = finding.span
    place = [f"at: {survey.places.line(span)}:{span.column}"] if survey.places.in_cell(span)[0] else []
    return [*statement(finding), *place]


def statement(finding: Finding) -> list[str]:
    """A finding in words, without its places. The parts are not yet safe to print."""
    parts = [finding.message]
    if finding.when:
        parts.append(f"when: {finding.when}")
    parts.append(f"help: {finding.help}")
    if len(finding.roles) > 1:
        parts.append(f"roles: {listed(finding.roles)}")
    return parts


def gap_line(gap: Gap, survey: Survey, roles: Sequence[str] = (), *, with_kind: bool = False) -> str:
    subject = f"{gap.about} of {listed(roles)}" if roles else gap.about
    subject += f" ({gap.kind})" if with_kind and gap.about == "tools" else ""
    setting = gap.remedy or _tools_setting(gap, survey)
    remedy = f" {setting[0].upper()}{setting[1:].rstrip('.')}." if setting else ""
    return safe(f"- {survey.file_and_line(gap.span)}: {subject}: {gap.reason.rstrip('.')}.{remedy}")


def failure_text(failure: Failure, survey: Survey) -> str:
    """Not yet safe to print."""
    place = f"{survey.file_and_line(failure.span)}: " if failure.span else ""
    return f"{place}{failure.subject[0].upper()}{failure.subject[1:]} was not checked: {failure.reason.rstrip('.')}."


def unchecked(survey: Survey) -> list[str]:
    """The lines that say what could not be checked."""
    shared, contexts = _gaps(survey), _unknown_contexts(survey)
    if not (shared or contexts):
        return []
    sizes = {role.name: len(role.offers) for role in survey.roles if role.kind is not RoleKind.SWEEP}
    stale = {gap for role in survey.roles if role.recorded and role.recorded.is_stale for gap in role.gaps}

    def weight(gap: Gap) -> tuple[bool, int, int]:
        size = max((sizes.get(each, 0) for each in shared[gap]), default=0)
        return gap not in stale, _GAP_ORDER.index(gap.about), -size

    ordered = sorted(shared, key=weight)
    lines = [f"  {gap_line(gap, survey, shared[gap])}" for gap in ordered[:_GAPS_LISTED]]
    if len(ordered) > _GAPS_LISTED:
        lines.append(f"  and {len(ordered) - _GAPS_LISTED:,} more, which `toolint show` lists.")
    if partial := sum(not role.is_complete for role in survey.roles):
        lines.append(f"  A missing tool can't be proved for {counted(partial, 'role')} whose tools are not all known.")
    return ["Could not be checked:", *lines, *(f"  {line}" for line in contexts), ""]


def _unknown_contexts(survey: Survey) -> list[str]:
    """Only of local models: their context is often small, and the user's own to state."""
    names: dict[str, dict[str, None]] = {}
    for role in survey.roles:
        if role.request.is_local and (served := survey.facts(role).served).is_local and served.tokens is None:
            names.setdefault(served.source, {})[role.name] = None
    return [
        safe(f"- context of {listed([*roles])}: {reason}. Give it with `context` in the config, or `--context`.")
        for reason, roles in names.items()
    ]


def stale(report: Report) -> list[str]:
    """The lines that list the baseline's entries for findings that are gone."""
    if not report.stale:
        return []
    lines = [
        safe(f"  - {report.survey.path(file)}: {rule}" + (f" `{subject}`" if subject else ""))
        for file, rule, subject, *_ in report.stale[:_STALE_LISTED]
    ]
    if (more := len(report.stale) - len(lines)) > 0:
        lines.append(f"  and {more:,} more, which `--format json` lists.")
    remedy = "  Delete these lines from the baseline, or write it again: your usual run, with `--write-baseline`."
    return ["In the baseline, but no longer found:", *lines, remedy, ""]


def swept(survey: Survey) -> list[str]:
    """The lines that say what the sweep did."""
    lines = []
    for role in survey.roles:
        if role.kind is RoleKind.SWEEP:
            texts = counted(len(role.prompts), "prompt") if role.prompts else "tool descriptions"
            which = "the complete list" if role.is_complete else "all that were found in the project"
            lines.append(f"Swept {texts} that no role claims against {counted(len(role.offers), 'tool')}, {which}.")
    return lines


def tally(report: Report) -> str:
    survey = report.survey
    gaps = f", {counted(len(_gaps(survey)), 'gap')}" if _gaps(survey) else ""
    gaps += f", and {counted(len(survey.failures), 'part')} not checked" if survey.failures else ""
    return (
        f"Checked {counted(len(survey.roles), 'role')} and {counted(survey.tool_count, 'tool')}"
        f" in {counted(survey.file_count, 'file')}: {verdict(report, gaps)}{_share_checked(survey)}"
    )


def _share_checked(survey: Survey) -> str:
    """Nothing if every tool is some role's."""
    parts = [coverage_of(project.roles, project.tools) for project in survey.projects]
    held, unheld = sum(len(each.held) for each in parts), sum(len(each.unheld) for each in parts)
    return f" {held:,} of the project's {counted(held + unheld, 'tool')} were checked in a role." if unheld else ""


def verdict(report: Report, more: str) -> str:
    """The counts of findings, then `more`, and what was set aside."""
    counts = {severity: sum(finding.severity is severity for finding in report.findings) for severity in Severity}
    found = ", ".join(counted(count, severity) for severity, count in counts.items() if count) or "no findings"
    reasons = ", ".join(f"{count:,} {why}" for why, count in report.set_aside.items())
    return f"{found}{more}." + (f" Set aside: {reasons}." if reasons else "")


def _tools_setting(gap: Gap, survey: Survey) -> str | None:
    """The config that would supply the tools of the first role with this gap."""
    role = next((role for role in survey.roles if gap in role.gaps and role.kind is not RoleKind.SWEEP), None)
    if role is None or not gap.hides_tools:
        return None
    if any(project.config_file in role.reads for project in survey.projects):
        return "If its `[[role]]` lists them all, add `complete = true`."
    name = quoted(role_reference(role, survey.roles))
    return (
        f"Add a `[[role]]` with `name = {name}`, and either `complete = true` or `tools` with the files of the others."
    )


def _gaps(survey: Survey) -> dict[Gap, list[str]]:
    """Each gap once, with the roles that share it."""
    shared: dict[Gap, list[str]] = {}
    for role, gap in (each for each in survey.gaps if each.gap.kind != "extension"):
        shared.setdefault(gap, []).extend([role] if role else [])
    return shared
