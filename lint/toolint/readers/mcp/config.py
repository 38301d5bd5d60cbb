"""Reads the config of one MCP server, in the form that nearly every host uses: `command` and `args`, or `url`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal

from toolint.model import Gap, Span
from toolint.model.server import McpServer
from toolint.syntax.documents import span_of, text_of
from toolint.wire.values import exact, field, items

_TRANSPORTS: dict[str, Literal["stdio", "http", "sse"]] = {"stdio": "stdio", "sse": "sse", "http": "http"}


def read_server(name: str | None, entry: object, at: Span) -> McpServer:
    """`entry` is plain data. Whatever of it is unknown is left out, and an unknown argument leaves out the command."""
    remote = field(entry, "remote") or entry
    spelt, url = field(entry, "command"), exact(field(remote, "url", "serverUrl", "httpUrl"))
    words = [
        str(word) if isinstance(word, (int, float)) else exact(word)
        for word in (*items(spelt), *items(field(entry, "args")))
    ]
    known = [word for word in words if word is not None] if spelt is not None and None not in words else []
    kind = (exact(field(remote, "type", "transport", "transport_type")) or "").lower()
    first = next(iter(items(spelt)), None)
    return McpServer(
        name=None if name is None else str(name),
        span=span_of(name, span_of(entry, at)),
        command=known[0] if known else None,
        args=tuple(known[1:]),
        url=url,
        transport=_TRANSPORTS.get(kind) or ("http" if url else "stdio" if known else None),
        env=_strings(field(entry, "env")),
        headers=_strings(field(remote, "headers")),
        command_place=text_of(first).spelling_at(0, len(first)) if isinstance(first, str) else None,
    )


def gap_for(server: McpServer) -> Gap:
    whose = f"the MCP server `{server.name}`" if server.name else "an MCP server"
    remedy = "Run `toolint snapshot` to record them." if server.command or server.url else None
    return Gap(server.span, f"the tools of {whose} are known only at run time", remedy=remedy, kind="outside")


def _strings(table: object) -> dict[str, str]:
    pairs = table.items() if isinstance(table, Mapping) else ()
    return {name: exact(value) or "" for key, value in pairs if (name := exact(key))}
