"""Which unused entries of a baseline are stale. One is not if this run could not have found its finding."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import cache

from toolint.project.files import ancestors
from toolint.project.walk import is_under
from toolint.run.options import Options
from toolint.run.result import BaselineEntry, Survey
from toolint.run.rules import selected_rules

_UNREADABLE = "unreadable-file"


def stale_entries(
    unused: Collection[BaselineEntry], baseline: Collection[BaselineEntry], survey: Survey, options: Options
) -> Iterator[BaselineEntry]:
    files, broken = survey.files, {survey.files.real(fault.span.file) for fault in survey.faults}
    # A file that has newly broken may hide a role, and so findings in any other file.
    if not unused or not survey.is_whole or broken - {each.file for each in baseline if each.rule == _UNREADABLE}:
        return
    walked = {files.real(path) for project in survey.projects for path in project.paths}
    left_out = {files.real(gap.span.file) for _, gap in survey.gaps if gap.about == "file"}
    configs = {shared.scope.folder: shared.config for shared in survey.scopes}

    @cache
    def rules_run_in(folder: str) -> set[str]:
        # Whether an ignore comment is unused is known only if its own rule ran.
        is_narrowed = options.select is not None or options.ignore
        return {
            rule.name for rule in selected_rules(configs[folder], options) if not (rule.check_ignore and is_narrowed)
        }

    def was_checked(file: str) -> bool:
        if files.kind(file) is None:
            return is_under(files, survey.named, file)
        return files.is_readable(file) and file in walked and file not in broken and file not in left_out

    for entry in unused:
        folder = next((above for above in ancestors(entry.file) if above in configs), None)
        if folder is not None and entry.rule in rules_run_in(folder) and was_checked(entry.file):
            yield entry
