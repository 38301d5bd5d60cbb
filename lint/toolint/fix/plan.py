"""Tries fixes in memory, checking the project again after each round, until nothing is left to fix."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NamedTuple

from toolint.fix.editing import edited, is_editable
from toolint.fix.renames import Rename, certain_renames, every_role
from toolint.project.files import Files, Unreadable
from toolint.project.limits import MAX_FILE_BYTES
from toolint.project.store import DiskStore, Store
from toolint.run.result import Report

Check = Callable[[Store | None], Report]  # checks the project as that store has it; None is the work tree


class Change(NamedTuple):
    file: str
    before: bytes
    after: bytes
    renames: tuple[Rename, ...]


class FixPlan(NamedTuple):
    report: Report  # on the files as they are
    changes: tuple[Change, ...]


class _Overlay(DiskStore):
    """The work tree, with some files as they would be."""

    def __init__(self, files: Files, changes: Mapping[str, Change]) -> None:
        super().__init__(files.root)
        self._files = files
        self._changes = changes

    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes:
        data = super().read(path, limit)
        change = self._changes.get(self._files.real(path))
        return change.after if change else data


def plan_fixes(check: Check) -> FixPlan:
    """Writes nothing. One right name can make its neighbours sure, hence the rounds."""
    first = report = check(None)
    files = first.survey.files
    changes: dict[str, Change] = {}
    refused: set[str] = set()

    def accept(proposed: Mapping[str, Change]) -> bool:
        nonlocal report
        trial = check(_Overlay(files, {**changes, **proposed}))
        if not _is_better(trial, report):
            return False
        report = trial
        changes.update(proposed)
        return True

    while proposed := _next_round(report, changes, refused):
        if not accept(proposed):
            refused.update(
                file for file, change in proposed.items() if len(proposed) == 1 or not accept({file: change})
            )
    return FixPlan(first, tuple(change for _, change in sorted(changes.items())))


def _next_round(report: Report, earlier: Mapping[str, Change], refused: set[str]) -> dict[str, Change]:
    files = report.survey.files
    by_file: dict[str, list[Rename]] = {}
    for rename in certain_renames(report):
        if rename.span.file not in refused and is_editable(rename.span.file):
            by_file.setdefault(rename.span.file, []).append(rename)
    changes = {}
    for file, renames in by_file.items():
        with suppress(Unreadable):  # a notebook that was saved meanwhile
            after, made = edited(files, file, renames)
            if made:
                so_far = earlier.get(file) or Change(file, files.read_saved(file), after, ())
                changes[file] = so_far._replace(after=after, renames=(*so_far.renames, *made))
    return changes


def _is_better(new: Report, old: Report) -> bool:
    """Whether an edit changed what it meant to, every file still parses, and each role has the tools that it had."""
    # Mending a text makes its recording stale, and the tools of a stale one are unknown.
    recorded = {name for facts in every_role(old.survey) if facts.role.recorded for name in facts.offers}
    return (
        new.findings != old.findings
        and not new.survey.failures
        and {fault.file for fault in new.survey.faults} <= {fault.file for fault in old.survey.faults}
        and _grants(new, recorded) == _grants(old, recorded)
    )


def _grants(report: Report, left_out: set[str]) -> Counter[tuple[str, tuple[str, ...]]]:
    return Counter(
        (facts.role.span.file, tuple(sorted(facts.offers.keys() - left_out))) for facts in every_role(report.survey)
    )
