"""`toolint show`: prints each role's prompts, tools and tokens, or how they have changed."""

from __future__ import annotations

from dataclasses import replace

import click

from toolint.cli import caching, console, shared_options
from toolint.errors import ToolintError
from toolint.report import CHANGE_FORMATS, SHOW_FORMATS
from toolint.run.check import check_paths, survey_paths
from toolint.run.options import Options
from toolint.wording import listed


@click.command("show")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--role", "wanted", metavar="NAME", help="Show only the role with this name or id, with its prompt.")
@click.option("--since", metavar="REF", help="Show what has changed for each role since this commit.")
@click.option(
    "--format",
    "form",
    type=click.Choice([*dict.fromkeys(SHOW_FORMATS + CHANGE_FORMATS)]),
    default="text",
    help="The default is text. markdown needs --since, and html can't have it.",
)
@caching.option
@shared_options.model
@shared_options.context
@shared_options.download
@click.pass_context
def command(
    ctx: click.Context,
    paths: tuple[str, ...],
    wanted: str | None,
    since: str | None,
    form: str,
    no_cache: bool,
    model: str | None,
    context: int | None,
    download: bool,
) -> None:
    """Print what each role's model sees.

    Shows the token budget, the tools and the gaps of every role that is defined under a PATH or reads a file there.
    `--format html > roles.html` writes one page that also has the findings, a role-by-tool matrix and every prompt.
    `--since REF` shows the tools that each role has gained and lost, and the diffs of its texts.
    """
    if since is None and form not in SHOW_FORMATS:
        raise ToolintError(f"`--format {form}` describes a change, so it needs `--since REF`.")
    if since is not None and form not in CHANGE_FORMATS:
        raise ToolintError(f"`--since` has no {form} format. Use one of {listed(CHANGE_FORMATS)}.")
    options = Options(model=model, context=context, download=download, cache=caching.cache(ctx))
    if since is None:
        _show_roles(paths, wanted, form, options)
    else:
        _show_changes(paths, wanted, since, form, options)


def _show_roles(paths: tuple[str, ...], wanted: str | None, form: str, options: Options) -> None:
    with console.progress() as progress:
        report = check_paths(paths, options, progress=progress) if form == "html" else None
        survey = report.survey if report else survey_paths(paths, options, progress=progress)
    if wanted is not None and survey.roles:
        roles = survey.roles_called(wanted)
        survey = replace(survey, roles=roles)
    if form == "text":
        from toolint.report import show

        console.emit(show.roles(survey, with_texts=wanted is not None, width=console.width() or show.WIDTH))
    elif report:
        console.emit(console.output_format(form).roles(survey, report))
    else:
        console.emit(console.output_format(form).roles(survey))
    console.stop_unless_read(paths, survey, has_role=bool(survey.roles))


def _show_changes(paths: tuple[str, ...], wanted: str | None, ref: str, form: str, options: Options) -> None:
    from toolint.report.parts.summary import failure_text
    from toolint.run.compare.comparison import compare_paths

    with console.progress() as progress:
        comparison = compare_paths(paths, ref, options, wanted=wanted, progress=progress)
    render, before = console.output_format(f"changes.{form}").rendered, comparison.before
    if form == "json":
        console.emit(render(comparison))
    elif comparison.compared:
        width = {"width": columns} if form == "text" and (columns := console.width()) else {}
        console.emit(render(comparison, is_whole=wanted is not None, **width))
    broken_now = {fault.file for fault in comparison.now.faults}
    for fault in (fault for fault in before.faults if fault.file not in broken_now):
        console.note(f"At `{ref}`, {before.path(fault.file)} can't be read: {fault.reason.rstrip('.')}.")
    if before.failures:
        console.complain(f"`{ref}` could not be read whole. There: {failure_text(before.failures[0], before)}")
    console.stop_unless_read(paths, comparison.now, has_role=bool(comparison.compared))
    if before.failures:
        raise click.exceptions.Exit(2)
