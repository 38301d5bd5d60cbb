"""`toolint record`: runs a command against a loopback endpoint, and saves the requests that it makes."""

from __future__ import annotations

import gc
import os
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO

import click
from dotenv import dotenv_values

from toolint.cli import console
from toolint.errors import ToolintError
from toolint.live.processes import run_command, stopped_like_ctrl_c
from toolint.live.project import project_at
from toolint.live.record.environment import BASE_URLS, redirected
from toolint.live.record.folder import Folder, Outcome
from toolint.live.record.traffic import MAX_DISTINCT, Traffic
from toolint.live.redaction import secrets_among
from toolint.project.files import shown_path
from toolint.project.root import refuse_link_out
from toolint.project.walk import RECORDINGS_FOLDER
from toolint.readers.recorded.bodies import tool_names
from toolint.safety.escapes import safe
from toolint.wording import counted, listed

_INTERRUPTED = 130
_TROUBLES_LISTED = 5


@click.command("record", context_settings={"allow_interspersed_args": False})
@click.option(
    "--to",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    default=RECORDINGS_FOLDER,
    show_default=True,
    metavar="DIR",
    help="Where the recordings go.",
)
@click.option("--upstream", metavar="URL", help="Forward each request to this server, and don't answer it here.")
@click.option(
    "--log",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Add each whole request and its reply to this file, for `toolint audit`.",
)
@click.argument("words", nargs=-1, required=True, metavar="-- COMMAND...")
@click.pass_context
def command(ctx: click.Context, folder: Path, upstream: str | None, log: Path | None, words: tuple[str, ...]) -> None:
    """Save the requests that a program really sends.

    Runs the command with the model clients' base URLs set to a server on loopback, which answers each request with a
    short final message. `toolint check` then reads the saved prompts and tools, whatever language sent them.
    """
    # `toolint --help` loads every command, and needs no HTTP.
    from toolint.live.record.endpoint import listening
    from toolint.live.record.upstream import Upstream

    gc.enable()  # the command may run for hours
    for path in filter(None, (folder, log)):
        refuse_link_out(path.absolute())
    server, in_env_file, code = Upstream(upstream) if upstream else None, _env_file(), _INTERRUPTED
    with _opened(log) as file:
        traffic = Traffic(secrets_among(in_env_file) + secrets_among(os.environ), file)
        with suppress(KeyboardInterrupt), stopped_like_ctrl_c(), listening(traffic, server) as url:
            code = run_command(words, redirected(os.environ, url, in_env_file, needs_keys=server is not None))
    for trouble, times in traffic.troubles.most_common(_TROUBLES_LISTED):
        console.note(traffic.redactor().text(trouble) + (f" ({times:,} times)." if times > 1 else "."))
    if not traffic.count:
        console.complain(
            "The command sent no request to a model, so nothing was saved.", _likely_cause(code, in_env_file)
        )
        ctx.exit(code if code == _INTERRUPTED else 2)
    outcomes = Folder(folder, project_at(Path.cwd())).save(traffic.recordings())
    _report(traffic, outcomes, log)
    ctx.exit(code)


def _env_file() -> dict[str, str]:
    """It is only looked at. The command loads it, or not, as it always does."""
    with suppress(OSError, ValueError):
        if os.path.isfile(".env"):
            return {name: value for name, value in dotenv_values(".env", encoding="utf-8-sig").items() if value}
    return {}


def _opened(log: Path | None) -> AbstractContextManager[BinaryIO | None]:
    """Only its owner may read a new one, since it holds whole conversations."""
    if log is None:
        return nullcontext()
    try:
        return open(log, "ab", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600))
    except OSError as error:
        raise ToolintError(f"The log `{log}` can't be written: {error.strerror}.") from error


def _likely_cause(code: int, in_env_file: Mapping[str, str]) -> str:
    if code not in (0, _INTERRUPTED):
        return f"It exited with {code}, so it probably failed before it got that far. Its own output says why."
    if overridden := [name for name in BASE_URLS if name in in_env_file]:
        return (
            f"`.env` sets {listed(overridden)}. If the program lets that file win, take the line out while you record."
        )
    return (
        "Its client probably has a base URL of its own, and so ignores `OPENAI_BASE_URL`, `ANTHROPIC_BASE_URL`,"
        " `GOOGLE_GEMINI_BASE_URL` and `OLLAMA_HOST`; pass it one of these. Or it needs a message to answer first."
    )


def _report(traffic: Traffic, outcomes: list[Outcome], log: Path | None) -> None:
    """On standard error, since the output is the command's."""
    lines = [f"Recorded {counted(traffic.count, 'request')}."]
    for path, state, recording in outcomes:
        sources = [each.rpartition("/")[2] for each in recording.source.files]
        spelt = f"spelt in {listed(sources)}" if sources else "with text that is nowhere in the project"
        said = {
            "written": f"{counted(len(tool_names(recording.request)), 'tool')}, {spelt}",
            "unchanged": "up to date",
            "not sent": "kept, though this run did not send it",
            "stale": "stale, and this run did not send it; delete it if that role is gone",
        }
        lines.append(f"  {shown_path(path.absolute(), Path.cwd())}: {said[state]}")
    if traffic.unsaved:
        lines.append(f"Only {MAX_DISTINCT} distinct requests are saved, which left out {traffic.unsaved:,}.")
    lines.append("Next, run `toolint check`" + (f" and `toolint audit {log}`." if log else "."))
    click.echo("\n".join(map(safe, lines)), err=True)
