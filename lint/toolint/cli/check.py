"""`toolint check`: reports where a role's texts and tools disagree."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import click

from toolint.cli import baseline_options, caching, console, formats, shared_options
from toolint.model import Severity


@click.command("check")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@formats.option
@shared_options.select
@shared_options.extend_select
@shared_options.ignore
@shared_options.fail_on
@click.option("--tools", metavar="FILE", multiple=True, help="The complete list of tools, for prompts of no role.")
@click.option("--env-file", "env_files", metavar="FILE", multiple=True, help="The variables that a deployment sets.")
@click.option("--env", is_flag=True, help="Count this shell's variables as set.")
@click.option("--since", metavar="REF", help="Report only what is new against this commit.")
@click.option("--fix", is_flag=True, help="Replace misnamed tools where one name is certain.")
@click.option("--diff", is_flag=True, help="Print what --fix would change, and write nothing.")
@caching.option
@baseline_options.read
@baseline_options.write
@shared_options.model
@shared_options.context
@shared_options.download
@click.pass_context
def command(
    ctx: click.Context,
    paths: tuple[str, ...],
    form: str,
    select: tuple[str, ...],
    extend_select: tuple[str, ...],
    ignore: tuple[str, ...],
    fail_on: str | None,
    tools: tuple[str, ...],
    env_files: tuple[str, ...],
    env: bool,
    fix: bool,
    diff: bool,
    no_cache: bool,
    since: str | None,
    baseline: str | None,
    write_baseline: str | None,
    model: str | None,
    context: int | None,
    download: bool,
) -> None:
    """Report where prompts and tools disagree.

    Checks every role that is defined under a PATH or reads a file there. The default is the working directory.

    Exits 0 on a pass, 1 on findings, and 2 when the job could not be done or no role was found.
    """
    baseline_options.refuse_filters(ctx)
    cache = caching.cache(ctx)
    slot = caching.slot(ctx.params, cache) if cache else None
    if slot and (known := slot.load()):
        console.emit(known.output)
        ctx.exit(1 if known.failed else 0)
    from toolint.run.check import check_paths
    from toolint.run.options import Options

    options = Options(select or None, extend_select, ignore, Severity(fail_on) if fail_on else None, tools)
    options = replace(options, env_files=env_files, env=env, model=model, context=context, download=download)
    options = replace(options, since=since, baseline=baseline, cache=cache)
    is_written = True
    if fix or diff:
        from toolint.cli import fixing

        is_written = fixing.run(ctx, paths, options, only_diff=diff)
    with console.progress() as progress:
        report = check_paths(paths, options, progress=progress)
    if write_baseline is not None and report.survey.is_whole:
        report = baseline_options.recorded(report, write_baseline)
    formats.emit(report, form)
    if slot and report.survey.is_whole and not report.caveat:
        slot.save(report, partial(formats.rendered, form=form))
    if report.caveat:
        console.note(report.caveat)
    console.stop_on_failures(report.survey)
    if not report.survey.roles:
        console.complain_of_no_role(paths, report.survey)
        ctx.exit(2)
    ctx.exit(2 if not is_written else 1 if report.failed else 0)
