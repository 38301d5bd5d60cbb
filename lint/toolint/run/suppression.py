"""Sets aside the findings that comments and `per-path-ignores` suppress, and reports the comments that do nothing."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from toolint.config.file import Configs
from toolint.model import Finding, Severity, rough_span
from toolint.project.files import parent
from toolint.rule import Rule
from toolint.run.result import Report
from toolint.syntax.ignores import Ignore, ignores_in


class Selection(NamedTuple):
    """How one scope was checked."""

    rules: Sequence[Rule]
    fail_on: Severity


def without_ignored(
    report: Report, configs: Configs, selections: Mapping[str, Selection], known: Collection[str]
) -> Report:
    """`selections` goes by the scope's folder, and `known` has the name of every rule."""
    files = report.survey.files
    ignores = cache(partial(ignores_in, files))
    spellings: dict[str, list[str]] = {}  # a pattern may name a file by a link to it
    for file in list(files.loaded) if report.findings else ():
        spellings.setdefault(files.real(file), []).append(file)

    @cache
    def by_line(file: str) -> dict[int, list[Ignore]]:
        found: dict[int, list[Ignore]] = {}
        for ignore in ignores(file):
            for line in ignore.lines:
                found.setdefault(line, []).append(ignore)
        return found

    def covering(finding: Finding) -> list[Ignore]:
        return [each for each in by_line(finding.span.file).get(finding.span.line, ()) if each.rule == finding.rule]

    @cache
    def is_path_ignored(file: str, rule: str) -> bool:
        return any(configs.of(parent(each)).ignores(each, rule) for each in {file, *spellings.get(file, ())})

    def is_ignored(finding: Finding) -> bool:
        return bool(covering(finding)) or is_path_ignored(finding.span.file, finding.rule)

    used = {ignore for finding in report.findings for ignore in covering(finding)}
    broken = {fault.file for fault in report.survey.faults}
    # Only under the named paths is every role that reads a file sure to have been checked.
    read = {
        files.real(file): selections[project.folder]
        for project in report.survey.projects
        for file in project.paths
        if file in files.loaded and file not in broken and not report.survey.failures
    }
    unused = [
        finding
        for file, selection in read.items()
        for ignore in ignores(file)
        if ignore not in used
        for finding in _unused(ignore, selection, known)
    ]
    if unused:
        findings = sorted((*report.findings, *unused), key=lambda each: (each.span, each.rule, each.tool or ""))
        report = replace(report, findings=tuple(findings))
    return report.keeping((finding for finding in report.findings if not is_ignored(finding)), "ignored")


def _unused(ignore: Ignore, selection: Selection, known: Collection[str]) -> Iterator[Finding]:
    if ignore.rule in known and not any(rule.name == ignore.rule and not rule.check_ignore for rule in selection.rules):
        return  # its rule did not run, or it only guards another ignore
    for rule in selection.rules:
        if rule.check_ignore:
            problem = rule.check_ignore(ignore, known)
            span = rough_span(problem.place)
            yield Finding(rule.name, rule.severity, problem.message, problem.help, span, fail_on=selection.fail_on)
