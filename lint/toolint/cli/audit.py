"""`toolint audit`: reports the faults in logs of real runs."""

from __future__ import annotations

import click

from toolint.cli import console, shared_options
from toolint.model import Severity
from toolint.report import AUDIT_FORMATS


@click.command("audit")
@click.argument("logs", nargs=-1, required=True, metavar="LOG...")
@click.option("--format", "form", type=click.Choice(AUDIT_FORMATS), default="text", help="The default is text.")
@click.option("--project", metavar="PATH", help="The agent's source, so that findings point into it.")
@click.option("--workspace", metavar="DIR", help="The folder in which the runs wrote their files.")
@click.option("--session", metavar="ID", help="Report on this session alone, and print its calls in order.")
@click.option("--tool", metavar="NAME", help="Report on this tool alone: how often it was really called.")
@shared_options.select
@shared_options.ignore
@shared_options.fail_on
@click.pass_context
def command(
    ctx: click.Context,
    logs: tuple[str, ...],
    form: str,
    project: str | None,
    workspace: str | None,
    session: str | None,
    tool: str | None,
    select: tuple[str, ...],
    ignore: tuple[str, ...],
    fail_on: str | None,
) -> None:
    """Find the faults that show only in a run, and tell the model's from the harness's.

    A LOG is JSON, JSON Lines or SQLite, a folder of them, or `-` for standard input. It is only read.

    Exits 0 on a pass, 1 on findings, and 2 when next to nothing of a log could be read, or toolint failed on a part.
    """
    from toolint.run import audit as auditing

    options = auditing.AuditOptions(
        project, workspace, session, tool, select or None, ignore, Severity(fail_on or "error")
    )
    with console.progress() as progress:
        audit = auditing.audit(logs, options, progress)
    ledger = audit.facts.ledger
    if not (ledger.sessions or audit.report.survey.failures):
        from toolint.report.audit_text import unread

        console.complain(
            "No message was found in the logs, so nothing was audited.",
            "A log holds messages, or requests and responses, as OpenAI or Anthropic shape them; or a trace.",
        )
        click.echo("\n".join(unread(ledger)), err=True, nl=False)
        ctx.exit(2)
    for piece in console.output_format(f"audit_{form}").rendered(audit):
        console.emit(piece)
    console.stop_on_failures(audit.report.survey)
    ctx.exit(2 if ledger.unaudited else 1 if audit.report.failed else 0)
