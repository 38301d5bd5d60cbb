"""`toolint check --fix` and `--diff`. Their messages go to standard error, so that a JSON report stays valid."""

from __future__ import annotations

from dataclasses import replace

import click

from toolint.cli import console
from toolint.errors import ToolintError
from toolint.fix import Change, FixPlan, plan_fixes, write
from toolint.fix.diff import unified
from toolint.run.check import check_paths
from toolint.run.options import Options
from toolint.safety.escapes import safe


def run(ctx: click.Context, paths: tuple[str, ...], options: Options, *, only_diff: bool) -> bool:
    """Whether every fix could be written. A diff ends the command."""
    options = replace(options, for_fixing=True)
    with console.progress() as progress:
        plan = plan_fixes(lambda store: check_paths(paths, options, progress=progress, store=store))
    if not plan.report.survey.is_whole:  # a role that was lost may need a text as it is
        return True
    if only_diff:
        _show_diff(plan)
        ctx.exit(1 if plan.changes or plan.report.failed else 0)
    return _apply(plan)


def _show_diff(plan: FixPlan) -> None:
    survey = plan.report.survey
    console.emit("".join(unified(survey.files, change, survey.path(change.file)) for change in plan.changes))
    click.echo(_summary("Would fix", list(plan.changes)), err=True)


def _apply(plan: FixPlan) -> bool:
    survey, written = plan.report.survey, []
    for change in plan.changes:
        path = survey.path(change.file)
        try:
            write(survey.files, change)
        except ToolintError as error:
            console.complain(f"`{path}` was not fixed: {error}.")
            continue
        written.append(change)
        for rename in sorted(change.renames):
            click.echo(safe(f"{survey.file_and_line(rename.span)}: `{rename.wrong}` -> `{rename.right}`"), err=True)
    if written or not plan.changes:
        click.echo(_summary("Fixed", written), err=True)
    return len(written) == len(plan.changes)


def _summary(verb: str, changes: list[Change]) -> str:
    if not changes:
        return "Nothing can be fixed for certain."
    names, files = sum(len(change.renames) for change in changes), len(changes)
    return f"{verb} {names} name{'s' * (names != 1)} in {files} file{'s' * (files != 1)}."
