"""The command line. Each command is the function `command` in the module of its name, loaded when it is used."""

from __future__ import annotations

import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from toolint.cli.console import BUG_ADVICE, complain
from toolint.errors import ToolintError
from toolint.safety.escapes import safe
from toolint.safety.masking import masked
from toolint.version import __version__

_COMMANDS = ("check", "show", "search", "snapshot", "record", "probe", "audit", "explain", "init")
_COULD_NOT_RUN = 2
_INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _COMMANDS and not ctx.resilient_parsing:
            from toolint.config.file import unknown_name

            ctx.fail(safe(unknown_name("command", args[0], _COMMANDS)))
        return super().resolve_command(ctx, args)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except KeyboardInterrupt:  # click would exit 1, which means findings
            ctx.exit(_INTERRUPTED)

    def invoke(self, ctx: click.Context) -> Any:
        """Turns every failure into exit 2, since exit 1 means findings."""
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
            raise
        except KeyboardInterrupt:
            ctx.exit(_INTERRUPTED)
        except Exception as error:
            _explain_failure(error)
            ctx.exit(_COULD_NOT_RUN)


def _explain_failure(error: Exception) -> None:
    if isinstance(error, ToolintError):
        complain(str(error))
    elif os.environ.get("TOOLINT_DEBUG"):
        import traceback

        traceback.print_exception(error)
    else:
        complain(f"toolint crashed: {type(error).__name__}: {masked(str(error))[:200]}", BUG_ADVICE)


@click.group("toolint", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, "-V", "--version", message="toolint %(version)s")
def cli() -> None:
    """Checks that what an LLM agent is told matches the tools that it is given. A check never runs your code."""


def main() -> None:
    if sys.getfilesystemencoding() == "ascii" and sys.executable:
        # Under such a locale Python can't open a path that a source file spells in Chinese, and would call it missing.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    gc.disable()  # the process is short, and its heap lives until the end
    # A runner reads UTF-8, even on Windows, and can't place an annotation whose path is escaped.
    encoding = "utf-8" if os.environ.get("GITHUB_ACTIONS") == "true" else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        cli(prog_name="toolint")
    finally:
        gc.freeze()  # or the interpreter walks that heap on its way out
