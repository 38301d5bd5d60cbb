"""`toolint show`: prints each role's prompts, tools and tokens."""

from __future__ import annotations

from dataclasses import replace

import click

from toolint.cli import caching, console, shared_options
from toolint.config.file import unknown_name
from toolint.errors import ToolintError
from toolint.report import SHOW_FORMATS
from toolint.run.check import check_paths, survey_paths
from toolint.run.options import Options


@click.command("show")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--role", "wanted", metavar="NAME", help="Show only the role with this name or id, with its prompt.")
@click.option("--format", "form", type=click.Choice(SHOW_FORMATS), default="text", help="The default is text.")
@caching.option
@shared_options.model
@shared_options.context
@shared_options.download
@click.pass_context
def command(
    ctx: click.Context,
    paths: tuple[str, ...],
    wanted: str | None,
    form: str,
    no_cache: bool,
    model: str | None,
    context: int | None,
    download: bool,
) -> None:
    """Print what each role's model sees.

    Shows the token budget, the tools and the gaps of every role that is defined under a PATH or reads a file there.
    `--format html > roles.html` writes one page that also has the findings, a role-by-tool matrix and every prompt.
    """
    options = Options(model=model, context=context, download=download, cache=caching.cache(ctx))
    with console.progress() as progress:
        report = check_paths(paths, options, progress=progress) if form == "html" else None
        survey = report.survey if report else survey_paths(paths, options, progress=progress)
    if wanted is not None and survey.roles:
        roles = tuple(role for role in survey.roles if wanted in (role.name, role.id, survey.role_id(role)))
        if not roles:
            raise ToolintError(unknown_name("role", wanted, {role.name for role in survey.roles}))
        survey = replace(survey, roles=roles)
    if form == "text":
        from toolint.report import show

        console.emit(show.roles(survey, with_texts=wanted is not None, width=console.width() or show.WIDTH))
    elif report:
        console.emit(console.output_format(form).roles(survey, report))
    else:
        console.emit(console.output_format(form).roles(survey))
    for fault in survey.faults:
        console.complain(f"{survey.path(fault.file)} can't be read: {fault.reason.rstrip('.')}.")
    console.stop_on_failures(survey)
    if not survey.roles:
        console.complain_of_no_role(paths, survey)
        ctx.exit(2)
