"""Output, error messages and progress, shared by all commands."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, TextIO

import click

from toolint.safety.escapes import safe

if TYPE_CHECKING:
    from toolint.run.result import Survey

PROGRESS_AFTER_SECONDS = 2.0
BUG_ADVICE = "This is a bug in toolint. Set TOOLINT_DEBUG=1 for a traceback to report."
_FAILURES_LISTED = 20


def output_format(name: str) -> ModuleType:
    return import_module(f"toolint.report.{name}")


def emit(text: str) -> None:
    """A reader that stops early, as `head` does, changes neither the exit code nor standard error."""
    try:
        click.echo(text, nl=False, color=_wants_colour(sys.stdout))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def width() -> int | None:
    """The terminal's columns; None in a pipe."""
    import shutil

    return shutil.get_terminal_size().columns if _is_terminal(sys.stdout) else None


def complain(message: str, remedy: str | None = None) -> None:
    lines = [f"{click.style('error', fg='red', bold=True)}: {safe(message)}"]
    if remedy:
        lines.append(f"{click.style('help', bold=True)}: {safe(remedy)}")
    click.echo("\n".join(lines), err=True, color=_wants_colour(sys.stderr))


def note(message: str) -> None:
    click.echo(f"note: {safe(message)}", err=True)


def stop_on_failures(survey: Survey) -> None:
    """Names what toolint failed to check, if anything, and then exits 2."""
    if not survey.failures:
        return
    from toolint.report.parts.summary import failure_text

    for failure in survey.failures[:_FAILURES_LISTED]:
        complain(failure_text(failure, survey))
    if (more := len(survey.failures) - _FAILURES_LISTED) > 0:
        complain(f"{more:,} more parts were not checked; `--format json` lists them.")
    if any(failure.is_bug for failure in survey.failures):
        note(BUG_ADVICE)
    raise click.exceptions.Exit(2)


def stop_unless_read(paths: tuple[str, ...], survey: Survey, *, has_role: bool) -> None:
    """Names each unreadable file, and exits 2 after a failure or with no role."""
    for fault in survey.faults:
        complain(f"{survey.path(fault.file)} can't be read: {fault.reason.rstrip('.')}.")
    stop_on_failures(survey)
    if not has_role:
        complain_of_no_role(paths, survey)
        raise click.exceptions.Exit(2)


def complain_of_no_role(paths: tuple[str, ...], survey: Survey) -> None:
    from toolint.report.parts.no_role import advice

    looked_at, *steps = advice(survey)
    complain(f"No agent role was found in {', '.join(f'`{path}`' for path in paths) or 'this folder'}.", looked_at)
    click.echo("\n".join(f"  {line}" for line in steps), err=True)


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Yields a function to tell of each file. On a terminal, a run that takes long shows the latest one."""
    if not _is_terminal(sys.stderr):
        yield lambda _: None
        return
    import threading

    started: list[str] = []
    finished = threading.Event()

    def show() -> None:
        if finished.wait(PROGRESS_AFTER_SECONDS):
            return
        from rich.console import Console
        from rich.text import Text

        with Console(stderr=True).status("", spinner="line") as status:
            while not finished.is_set():
                label = f"Reading file {len(started)}: {safe(started[-1])}" if started else "Looking for files"
                status.update(Text(label, no_wrap=True, overflow="ellipsis"))
                finished.wait(0.1)

    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        yield started.append
    finally:
        finished.set()
        thread.join()


def _wants_colour(stream: TextIO | None) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return os.environ.get("FORCE_COLOR", "") not in ("", "0") or _is_terminal(stream)


def _is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"
