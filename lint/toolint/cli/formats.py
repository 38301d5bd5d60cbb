"""Chooses the format of a check's report, and sends the report where that format goes."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

import click

from toolint.cli import console
from toolint.report import CHECK_FORMATS
from toolint.safety.escapes import safe

if TYPE_CHECKING:
    from toolint.run.result import Report

option = click.option(
    "--format",
    "form",
    type=click.Choice(CHECK_FORMATS),
    default=lambda: "github" if os.environ.get("GITHUB_ACTIONS") == "true" else "text",
    help="The default is text, or github under GitHub Actions.",
)


def rendered(report: Report, form: str) -> str:
    from toolint.run.rules import rules_of_check

    render = console.output_format(form).findings
    output: str = render(report, rules_of_check()) if form == "sarif" else render(report)
    return output


def emit(report: Report, form: str) -> None:
    console.emit(rendered(report, form))
    if form == "github" and (path := os.environ.get("GITHUB_STEP_SUMMARY")):
        _append_step_summary(report, path)


def _append_step_summary(report: Report, path: str) -> None:
    from toolint.report import step_summary

    try:
        with open(path, "ab") as file:
            file.write(step_summary.findings(report, step_summary.MAX_BYTES - file.tell()).encode())
    except OSError as error:
        # A container often gets the variable without the file. That must not change the verdict.
        click.echo(safe(f"warning: The step summary `{path}` could not be written: {error.strerror}."), err=True)
