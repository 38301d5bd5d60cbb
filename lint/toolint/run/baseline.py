"""The baseline: a file of known findings, which later runs set aside."""

from __future__ import annotations

import json
import os
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from toolint.errors import ToolintError
from toolint.model import Finding, Severity
from toolint.project.files import Unreadable, ancestors, join
from toolint.project.root import refuse_link_out
from toolint.project.writing import write_file
from toolint.run.options import Options
from toolint.run.result import BaselineEntry, Report, Survey
from toolint.run.stale_entries import stale_entries
from toolint.safety.masking import MASK, masked

VERSION = 1
SET_ASIDE = "in the baseline"

_KEY = "toolint-baseline"
_OPENING = rf'(?:<{{7}}.*)?\s*\{{\s*"{_KEY}"\s*:\s*{VERSION}\s*,\s*"findings"'  # a merge conflict may come first


def read_baseline(path: Path) -> list[BaselineEntry]:
    try:
        data = json.loads(path.read_bytes())
    except FileNotFoundError:
        raise ToolintError(f"There is no baseline `{path}`. `--write-baseline` makes one.") from None
    except OSError as error:
        raise ToolintError(f"The baseline `{path}` can't be read: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise _broken(path, f"it is not valid JSON ({error})") from error
    if not isinstance(data, dict) or type(version := data.get(_KEY)) is not int:
        raise _broken(path, f"it has no `{_KEY}` version")
    if version > VERSION:
        raise ToolintError(
            f"The baseline `{path}` has version {version}, but this toolint reads {VERSION}. Upgrade it."
        )
    if version != VERSION or not isinstance(rows := data.get("findings"), list):
        raise _broken(path, f"it is not a version {VERSION} list of `findings`")
    for number, row in enumerate(rows, 1):
        if row is not None and not (isinstance(row, list) and [*map(type, row)] == [str] * len(BaselineEntry._fields)):
            raise _broken(path, f"entry {number} is not a list of {len(BaselineEntry._fields)} strings")
    return [BaselineEntry(*row) for row in rows if row]


def write_baseline(path: Path, report: Report) -> None:
    """The closing `null` lets every entry end in a comma, so that adding or removing one touches no other line."""
    rows = "".join(f"{json.dumps(entry)},\n" for entry in sorted(_entries(report)))
    refuse_link_out(path)
    try:
        if path.exists() and not (path.is_file() and _may_be_replaced(path.read_bytes())):
            raise ToolintError(f"`{path}` is not a baseline of version {VERSION}, so it was not overwritten.")
        write_file(Path(os.path.realpath(path)), f'{{"{_KEY}": {VERSION}, "findings": [\n{rows}null]}}\n'.encode())
    except OSError as error:
        raise ToolintError(f"The baseline `{path}` can't be written: {error.strerror}.") from error


def _may_be_replaced(old: bytes) -> bool:
    """Whether it is empty or a baseline, perhaps a broken one. Any other file may be the only copy of some work."""
    try:
        data = json.loads(old)
    except (ValueError, RecursionError):
        return not old.strip() or re.match(_OPENING, old.decode("utf-8-sig", "replace")) is not None
    return isinstance(data, dict) and data.keys() <= {_KEY, "findings"} and data.get(_KEY) == VERSION


def without_known(report: Report, baseline: Iterable[BaselineEntry], whole: Report, options: Options) -> Report:
    """`whole` is the report before `--since`: an entry is spent on an old finding even if that one is not shown."""
    found = dict(zip(whole.findings, _entries(whole), strict=True))
    entries = _as_spelt_now(list(baseline), set(found.values()), whole.survey)
    new, unused = _matched(entries, found)
    known = {(each.span, each.rule, each.tool) for each in found.keys() - new}
    report = report.without_old(lambda each: (each.span, each.rule, each.tool) in known, SET_ASIDE)
    return replace(report, stale=tuple(stale_entries(unused, entries, whole.survey, options)))


def _matched(
    baseline: Iterable[BaselineEntry], found: Mapping[Finding, BaselineEntry]
) -> tuple[set[Finding], list[BaselineEntry]]:
    """The findings and the entries that are left over.

    Each entry accounts for one finding: first one on an unchanged line, then any other of its kind.
    """
    new, spare = dict(found), Counter(baseline)
    likenesses: list[Callable[[BaselineEntry], Hashable]] = [
        lambda entry: entry,
        lambda entry: entry[:4],
        lambda entry: entry[:3],
    ]
    for likeness in likenesses:
        alike: dict[Hashable, list[BaselineEntry]] = {}
        for entry in spare.elements():
            alike.setdefault(likeness(entry), []).append(entry)
        for finding, entry in list(new.items()):
            matches = alike.get(likeness(entry))
            # A warning that has grown into an error is news.
            if matches and matches[-1].severity in (entry.severity, Severity.ERROR):
                spare[matches.pop()] -= 1
                del new[finding]
    grown = {entry[:3] for entry in new.values()}
    return set(new), sorted(entry for entry in spare.elements() if entry[:3] not in grown)


def _as_spelt_now(baseline: list[BaselineEntry], present: set[BaselineEntry], survey: Survey) -> list[BaselineEntry]:
    """A baseline may name a file by a link, mask a subject otherwise, or have been written below today's root."""
    files, subjects = survey.files, {entry.subject for entry in present}

    @cache
    def subject(stored: str) -> str:
        if stored in subjects or MASK not in stored:
            return masked(stored)
        pattern = re.escape(stored).replace(re.escape(MASK), ".")
        return min((each for each in subjects if re.fullmatch(pattern, each)), default=stored)

    def below(top: str) -> list[BaselineEntry]:
        return [
            each._replace(file=files.real(join(top, each.file)), subject=subject(each.subject)) for each in baseline
        ]

    folders = (files.relative(survey.cwd) or "", *(project.folder for project in survey.projects))
    tops = {top for folder in folders for top in (folder, *ancestors(folder))}
    if ".git" in files.entries(""):
        tops = {top for top in tops if ".git" in files.entries(top)}
    return max(map(below, sorted(tops)), key=lambda entries: len(present.intersection(entries)))


def _entries(report: Report) -> list[BaselineEntry]:
    from hashlib import sha256

    @cache
    def lines(file: str) -> list[str]:
        try:
            return report.survey.files.read_source(file).split("\n")
        except Unreadable:
            return []

    @cache
    def wording(file: str, line: int) -> str:
        words = " ".join("".join(lines(file)[line - 1 : line]).split())
        return sha256(words.encode(errors="replace")).hexdigest()[:8]

    def entry(finding: Finding) -> BaselineEntry:
        subject = masked(finding.tool or ",".join(finding.roles))
        return BaselineEntry(finding.span.file, finding.rule, subject, finding.severity, wording(*finding.span[:2]))

    return [entry(finding) for finding in report.findings]


def _broken(path: Path, reason: str) -> ToolintError:
    return ToolintError(
        f"The baseline `{path}` is broken: {reason}. Mend it, or write it again with `--write-baseline`."
    )
