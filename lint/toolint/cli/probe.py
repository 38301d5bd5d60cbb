"""`toolint probe`: tries roles against the user's own model server."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING

import click

from toolint.cli import console
from toolint.errors import ToolintError
from toolint.run.check import survey_paths
from toolint.run.result import Survey
from toolint.safety.escapes import safe
from toolint.wording import listed

if TYPE_CHECKING:
    from toolint.live.probe.checks.ask import Question
    from toolint.live.probe.output import Result
    from toolint.live.probe.trial import Trial

_TIMES = 10


@click.command("probe")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--url", required=True, metavar="URL", help="The OpenAI-compatible server, such as localhost:8080.")
@click.option("--role", "names", metavar="NAME", multiple=True, help="Try the role with this name or id. Repeatable.")
@click.option("--model", metavar="NAME", help="Ask for this model in place of the role's own.")
@click.option("--ask", metavar="TEXT", help="Say this as the user, with the role's prompt and without it.")
@click.option("--expect", metavar="TOOL", help="The tool that --ask should make the model call first.")
@click.option("--times", type=click.IntRange(1, 1000), metavar="N", help=f"How often to ask. The default is {_TIMES}.")
@click.option("--key-env", metavar="NAME", help="The variable that holds the key. The default is TOOLINT_API_KEY.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, 86_400, min_open=True),
    default=120,
    metavar="SECONDS",
    help="How long each reply may take. The default is 120.",
)
@click.option("--format", "form", type=click.Choice(("text", "json")), default="text", help="The default is text.")
@click.pass_context
def command(
    ctx: click.Context,
    paths: tuple[str, ...],
    url: str,
    names: tuple[str, ...],
    model: str | None,
    ask: str | None,
    expect: str | None,
    times: int | None,
    key_env: str | None,
    timeout: float,
    form: str,
) -> None:
    """Try a role against your own model server.

    Sends the role's prompt and tools to the URL, and checks that the model is there, that the request fits, that the
    tools reach the model and that its calls are parsed. It contacts no other server, and runs no tool.
    """
    # `toolint --help` loads every command, and needs no HTTP client.
    from toolint.live.probe import choice, output
    from toolint.live.probe.address import key_for, read_address
    from toolint.live.probe.checks.ask import Question
    from toolint.live.probe.connection import Connection, Unreachable
    from toolint.live.probe.servers import find_server
    from toolint.live.probe.trial import Trial

    if not (ask or "").strip() and (ask, expect, times) != (None, None, None):
        ctx.fail("Give what the user says with `--ask TEXT`.")
    question = Question(ask, expect, times or _TIMES) if ask else None
    address = read_address(url)
    key = key_for(address, key_env, os.environ)
    with console.progress() as progress:
        survey = survey_paths(paths, progress=progress)
    console.stop_unless_read(paths, survey, has_role=bool(survey.roles))
    subjects = choice.candidates(survey, names, expect)
    results: list[Result] = []
    try:
        with Connection(address, key, timeout, _tell) as connection, ExitStack() as stack:
            stack.callback(_tell, "")
            _tell(f"Connecting to {address.shown()}" + (f" with the key in {key.variable}" if key else ""))
            server = find_server(connection)
            chosen = subjects if names else choice.likeliest(subjects, server, model)
            if left_out := [each.role.name for each in subjects if each not in chosen]:
                _tell("")
                console.note(f"Not tried: {listed(left_out)}. Choose with `--role`.")
            for subject in chosen:
                trial = Trial(subject, server, model, ask, partial(_tell_of, subject.role.name))
                results += _checked(trial, question, survey, is_shown=form == "text")
    except Unreachable as error:
        if results and form == "json":
            console.emit(output.as_json(results, server, survey))
        console.complain(str(error), error.remedy)
        ctx.exit(2)
    console.emit(output.as_json(results, server, survey) if form == "json" else output.summary(results))
    ctx.exit(_exit_code(results))


def _checked(trial: Trial, question: Question | None, survey: Survey, *, is_shown: bool) -> Iterator[Result]:
    """Prints each result as it comes, since a slow model takes minutes over them all."""
    from toolint.live.probe import output
    from toolint.live.probe.checks import verdicts

    width = console.width() or output.WIDTH
    show = _show if is_shown else lambda _: None
    show(output.heading(trial, survey, width))
    for name, verdict in verdicts(trial, question):
        result = output.Result(trial, name, verdict)
        show(output.result_text(result, width))
        yield result
    show("\n")


def _exit_code(results: Sequence[Result]) -> int:
    passed = {result.verdict.passed for result in results}
    if passed == {None}:
        raise ToolintError("No check could be made.")
    return 1 if False in passed else 0


def _tell(step: str) -> None:
    """On a terminal each step replaces the last, and "" clears it. In a log each has a line."""
    if sys.stderr is not None and sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
        click.echo(f"\r\x1b[K{safe(step)[: shutil.get_terminal_size().columns - 1]}", nl=False, err=True)
    elif step:
        click.echo(safe(step), err=True)


def _tell_of(role: str, step: str) -> None:
    _tell(f"Trying `{role}`: {step}")


def _show(text: str) -> None:
    _tell("")
    console.emit(text)
