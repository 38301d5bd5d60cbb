"""`toolint snapshot`: asks MCP servers for their tools, and writes the lock file."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import click

from toolint.cli import console
from toolint.config.lock import LockedServer, fingerprint
from toolint.errors import ToolintError
from toolint.live.processes import stopped_like_ctrl_c
from toolint.live.project import project_at
from toolint.live.snapshot.launch import Launch, ServerFailure, described, prepare, typed
from toolint.live.snapshot.lock_update import LockUpdate, lock_of, lock_updates
from toolint.model.server import McpServer
from toolint.project.files import shown_path
from toolint.project.layout import Layout
from toolint.project.walk import scope_of
from toolint.run.check import survey_paths
from toolint.run.result import Survey
from toolint.safety.escapes import safe
from toolint.wording import counted


@click.command("snapshot")
@click.argument("paths", nargs=-1, metavar="[PATH]... | --name NAME -- COMMAND...")
@click.option("--name", metavar="NAME", help="Record the one server that COMMAND starts, under this name.")
@click.option("--yes", "-y", is_flag=True, help="Start the servers without asking first.")
@click.option(
    "--timeout",
    type=click.IntRange(1, 86_400),
    default=30,
    show_default=True,
    metavar="SECONDS",
    help="How long each server has to start and list its tools.",
)
@click.pass_context
def command(ctx: click.Context, paths: tuple[str, ...], name: str | None, yes: bool, timeout: int) -> None:
    """Record the tools of MCP servers.

    Starts or connects to each configured server whose source is not in the project, and writes its tools to
    toolint.lock.json. This runs the commands in the project's config, so it shows them and asks first.

    With --name, it starts COMMAND instead, which needs no config.
    """
    if name is not None:
        return _record_one(name, paths, timeout)
    with console.progress() as progress:
        survey = survey_paths(paths, progress=progress)
    found = lock_updates(survey)
    for fault in survey.faults:
        _say(f"`{survey.path(fault.file)}` can't be read, so any server in it is left out: {fault.reason}.")
    if not found:
        raise ToolintError("No MCP server with a known command or URL is configured here. `--name` takes any other.")
    if not any(update.to_ask for update in found):
        _say("Nothing to ask: every server's tools are read from its source.")
        return None
    _require_sdk()

    launches: dict[McpServer, Launch] = {}
    servers = [server for update in found for server in update.to_ask]
    for server in servers:
        try:
            launches[server] = prepare(server, survey.files, os.environ)
        except ServerFailure as failure:
            console.complain(f"{_label(server, survey)} can't be asked: {failure}.")
        else:
            _show(server, launches[server], survey)
    if launches and not yes:
        _confirm(len(launches))
    with stopped_like_ctrl_c():
        for update in found:
            _ask_all(update, launches, timeout, survey)
    if sum(len(update.answers) for update in found) < len(servers):
        ctx.exit(2)
    return None


def _record_one(name: str, words: tuple[str, ...], timeout: int) -> None:
    """The user has just typed the command, so there is nothing to ask."""
    if not name.strip() or not words:
        raise ToolintError("`--name` takes a name, and then `--` and the command that starts the server.")
    _require_sdk()
    from toolint.live.snapshot.client import ask

    cwd = Path.cwd().resolve()
    layout = project_at(cwd)
    update = LockUpdate(lock_of(layout.files, scope_of(layout.files, layout.files.relative(cwd) or ""), cwd))
    try:
        with stopped_like_ctrl_c():
            tools, instructions, nameless = ask(typed(words, cwd, os.environ), timeout)
    except ServerFailure as failure:
        raise ToolintError(f"The server `{name}` failed: {str(failure).rstrip('.')}.") from None
    update.add(LockedServer(name, update.lock.path, "", tuple(tools), instructions), layout)
    _say(f"The server `{name}` has {_counted_tools(len(tools), nameless)}.")
    _save(update, layout, cwd)


def _ask_all(update: LockUpdate, launches: dict[McpServer, Launch], timeout: int, survey: Survey) -> None:
    from toolint.live.snapshot.client import ask

    layout = project_at(survey.files.root)
    for server in filter(launches.__contains__, update.to_ask):
        try:
            tools, instructions, nameless = ask(launches[server], timeout)
        except ServerFailure as failure:
            remedy = "Its earlier entry is kept." if update.lock.entry_for(server) else None
            console.complain(f"{_label(server, survey)} failed: {str(failure).rstrip('.')}.", remedy)
        else:
            entry = LockedServer(server.name, server.span.file, fingerprint(server), tuple(tools), instructions)
            update.add(entry, layout)
            _say(f"{_label(server, survey)} has {_counted_tools(len(tools), nameless)}.")
    if update.answers:
        _save(update, layout, survey.cwd)


def _counted_tools(count: int, nameless: int) -> str:
    return counted(count, "tool") + (f", and {nameless} without a name that can't be recorded" if nameless else "")


def _save(update: LockUpdate, layout: Layout, cwd: Path) -> None:
    shown = shown_path(layout.files.root / update.lock.path, cwd)
    _say(f"Wrote {shown}." if update.save(layout.files, shown) else f"{shown} is up to date.")


def _show(server: McpServer, launch: Launch, survey: Survey) -> None:
    lines = described(server)
    if launch.command:
        folder = survey.files.relative(launch.cwd)
        lines.append(f"in the folder {server.cwd if folder is None else survey.path(folder)}")
    if launch.variables:
        lines.append(f"giving it {', '.join(launch.variables)} from your environment")
    _say(f"{_label(server, survey)}:", *(f"  {line}" for line in lines))


def _confirm(count: int) -> None:
    if not _has_terminal():
        raise ToolintError("Nothing was started, since there is no terminal to ask on. Pass `--yes` to go ahead.")
    with suppress(click.Abort):
        if click.confirm(f"Ask {counted(count, 'server')}, as shown above?", err=True):
            return
    raise ToolintError("Nothing was started.")


def _has_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def _require_sdk() -> None:
    try:
        import_module("toolint.live.snapshot.client")
    except ImportError as error:
        raise ToolintError("`toolint snapshot` needs the MCP SDK. Install toolint with its `mcp` extra.") from error


def _label(server: McpServer, survey: Survey) -> str:
    name = f" `{server.name}`" if server.name else ""
    return f"The server{name} ({survey.file_and_line(server.span)})"


def _say(*lines: str) -> None:
    """On standard error, like the question, so that a redirect can't hide what is being asked."""
    click.echo("\n".join(map(safe, lines)), err=True)
