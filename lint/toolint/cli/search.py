"""`toolint search`: replays a role's tool search for some queries."""

from __future__ import annotations

import click

from toolint.analysis.search.replay import replay
from toolint.cli import console
from toolint.report import search as report
from toolint.run.check import survey_paths
from toolint.wording import listed

_FORMATS = {"text": report.as_text, "json": report.as_json}


@click.command("search")
@click.argument("query")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--role", "wanted", metavar="NAME", help="Search only as the role with this name or id.")
@click.option("--then", "later", metavar="QUERY", multiple=True, help="A further query in the same run. Repeatable.")
@click.option("--format", "form", type=click.Choice(tuple(_FORMATS)), default="text", help="The default is text.")
@click.pass_context
def command(
    ctx: click.Context, query: str, paths: tuple[str, ...], wanted: str | None, later: tuple[str, ...], form: str
) -> None:
    """Print what a role's tool search would load.

    Replays QUERY for every role under a PATH that has a tool search, with that search's limits and schema cache.
    """
    with console.progress() as progress:
        survey = survey_paths(paths, progress=progress)
    console.stop_unless_read(paths, survey, has_role=bool(survey.roles))
    roles = survey.roles if wanted is None else survey.roles_called(wanted)
    replays = [replay(role, role.search, (query, *later)) for role in roles if role.search]
    if not replays:
        console.complain(
            f"No tool search was found for {listed(sorted({role.name for role in roles}))}.",
            "If your harness has one, declare it under `[role.search]` in toolint.toml.",
        )
        ctx.exit(2)
    console.emit(_FORMATS[form](replays, survey))
