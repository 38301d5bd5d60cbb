"""Connects to one MCP server through the official SDK, and lists its tools."""

from __future__ import annotations

import logging
import os
import shutil
import signal
import sys
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import anyio
import httpx2
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import CONNECTION_CLOSED
from pydantic import ValidationError

from toolint.live.snapshot.launch import Launch, ServerFailure
from toolint.live.snapshot.listing import ToolPages
from toolint.project.limits import MAX_FILE_BYTES

_LONGEST_REASON = 300
_CLOSED = (CONNECTION_CLOSED, "Connection closed")  # servers use the code for errors of their own too


class Listing(NamedTuple):
    tools: list[dict[str, Any]]
    instructions: str | None
    nameless: int  # entries that were left out


def ask(launch: Launch, timeout: float) -> Listing:
    """The answer, and the ServerFailure that this may raise, are free of secrets."""
    with TemporaryDirectory(prefix="toolint-") as scratch, _without_logs():
        conversation = _Conversation(launch, timeout, Path(scratch))
        try:
            tools, instructions, nameless = anyio.run(conversation.run)
        except Exception as error:
            raise ServerFailure(conversation.explain(error)) from None
        finally:
            conversation.end_processes()
    return Listing(launch.redactor.data(tools), launch.redactor.text(instructions) if instructions else None, nameless)


class _Conversation:
    def __init__(self, launch: Launch, timeout: float, scratch: Path) -> None:
        self._launch = launch
        self._timeout = timeout
        self._log = scratch / "stderr"
        self._pid = scratch / "pid"
        self._status = 0  # of the latest answer to a POST

    async def run(self) -> Listing:
        with anyio.move_on_after(self._timeout) as deadline:
            async with AsyncExitStack() as stack:
                pages = ToolPages()
                client = await stack.enter_async_context(Client(pages.around(await self._transport(stack)), cache=None))
                tools = await pages.all_tools(client) if client.server_capabilities.tools is not None else []
                deadline.deadline += 10  # a server that is slow to leave has still answered
                return Listing(tools, client.instructions, pages.nameless)
        raise ServerFailure(f"it did not list its tools within {self._timeout:g} s; `--timeout` allows longer")

    def end_processes(self) -> None:
        """The SDK ends the server, but not what a server leaves behind when it exits by itself."""
        if sys.platform != "win32":  # there, the SDK's job object does this
            with suppress(OSError, ValueError):
                os.killpg(int(self._pid.read_text()), signal.SIGKILL)

    def explain(self, error: BaseException) -> str:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, ServerFailure):
            reason = self._quoted(str(error))
        elif self._status >= 300:
            reason = f"it answered HTTP {self._status}"
            if self._status in (401, 403):
                reason += "; give it a token in `headers`, since toolint does not sign in"
        elif isinstance(error, ValidationError):  # its own text quotes cut-off input, which can't be redacted
            first = error.errors()[0]
            reason = "its answer is not valid MCP: " + self._quoted(f"{first['msg']} at {list(first['loc'])}")
        elif isinstance(error, (httpx2.LocalProtocolError, httpx2.InvalidURL, httpx2.UnsupportedProtocol)):
            reason = "its URL or one of its headers is not valid"
        elif isinstance(error, httpx2.TransportError):
            reason = f"it can't be reached: {self._quoted(str(error) or type(error).__name__)}"
        elif isinstance(error, MCPError) and (error.code, error.message) == _CLOSED:
            reason = "it closed the connection before it had listed its tools"
        else:
            reason = self._quoted(str(error) or type(error).__name__)
        with suppress(OSError), self._log.open(encoding="utf-8", errors="replace") as log:
            if said := self._launch.redactor.text(log.read(2**20)).strip():
                reason += f". Its last output: {self._quoted(said.splitlines()[-1])}"
        return reason

    def _quoted(self, text: str) -> str:
        return self._launch.redactor.text(text)[:_LONGEST_REASON]

    async def _transport(self, stack: AsyncExitStack) -> Any:
        launch = self._launch
        if launch.command:
            command, *args = self._command()
            parameters = StdioServerParameters(command=command, args=args, env=launch.env, cwd=launch.cwd)
            return stdio_client(parameters, stack.enter_context(self._log.open("w", encoding="utf-8")))
        if launch.is_sse:
            return sse_client(launch.url, launch.headers, timeout=self._timeout + 1)
        http = httpx2.AsyncClient(headers=launch.headers, timeout=None, event_hooks={"response": [self._note_status]})
        await stack.enter_async_context(http)
        return streamable_http_client(launch.url, http_client=http, max_sse_event_size=MAX_FILE_BYTES)

    async def _note_status(self, response: httpx2.Response) -> None:
        if response.request.method == "POST":
            self._status = response.status_code

    def _command(self) -> list[str]:
        launch = self._launch
        program = launch.command[0]
        if not launch.cwd.is_dir():
            raise ServerFailure("its working folder does not exist")
        if not shutil.which(launch.cwd / program if os.path.dirname(program) else program, path=launch.env.get("PATH")):
            raise ServerFailure(f"the program `{program}` was not found, or can't be run")
        if sys.platform == "win32":
            return launch.command
        # The SDK gives the server a process group of its own but does not tell its id. The shell reads no argument.
        return ["/bin/sh", "-c", 'echo $$ >"$0" && exec "$@"', str(self._pid), *launch.command]


@contextmanager
def _without_logs() -> Iterator[None]:
    """The SDK logs tracebacks that quote URLs and whatever the server printed."""
    before = logging.root.manager.disable
    logging.disable()
    try:
        yield
    finally:
        logging.disable(before)
