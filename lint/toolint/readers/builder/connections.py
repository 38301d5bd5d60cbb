"""Reads the MCP servers that an agent connects to, and records how its framework renames or filters their tools.

A server's tools are unknown until the user takes a snapshot, so the changes are kept and applied then.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from toolint.evaluate.core import plain
from toolint.evaluate.core.disk import VIRTUAL_ROOT
from toolint.evaluate.core.evaluator import Evaluator
from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import Dict, External, FilePath, Instance, Seq, Unknown, Value
from toolint.model import FALSE, Condition, Exposure, Gap, Kind, Offer, Span, Tool
from toolint.model.server import Connection, McpServer
from toolint.project.files import normal, parent
from toolint.readers.builder.heap_reading import HeapReading
from toolint.readers.mcp.config import read_server
from toolint.wire.values import exact

Change = Callable[[Offer], Offer | None]

# Where the frameworks' clients keep the object that holds the parameters.
_HOLDERS = ("params", "connection_params", "server_params", "server_parameters", "serverparams", "client", "transport")
_FIELDS = ("command", "args", "url", "type", "transport", "env", "headers", "cwd")
_MAX_DEPTH = 6


class Mark(int):
    """A position in a builder's list of offers. `links` is how many servers had been added by then."""

    links: int


@dataclass(eq=False)
class ServerLink:
    """One MCP server of a role, with the renames and filters to apply once the server's tools are known."""

    server: McpServer
    gap: Gap
    path: Condition
    position: int  # how many offers came before it
    forwards_instructions: bool
    changes: list[tuple[Condition, Change]] = field(default_factory=list)
    is_followed: bool = True  # False once its tools pass through something that we can't replay


def links_since(links: list[ServerLink], mark: int) -> list[ServerLink]:
    if isinstance(mark, Mark):
        return links[mark.links :]
    later = [link for link in links if link.position >= mark]
    for link in later:  # a bare count can't tell a server just before it from one just after
        link.is_followed &= mark == 0 or link.position > mark
    return later


def connections(
    reading: HeapReading, subject: Instance, links: Iterable[ServerLink], within: Condition
) -> Iterator[Connection]:
    """The servers whose tools can be filled in later. One that shares its Gap with an unfollowed server is left out."""
    followed = {link: _is_followed(link, within) for link in links if link.path & within is not FALSE}
    open_gaps = {link.gap for link, is_followed in followed.items() if not is_followed}
    return (_connection(reading, subject, link, within) for link in followed if link.gap not in open_gaps)


def _is_followed(link: ServerLink, within: Condition) -> bool:
    # A test that we could not follow may be one that picks among the server's tools.
    is_picked = any(tested.kind in (Kind.OPAQUE, Kind.UNCLEAR, Kind.RANK) for tested in link.path.given(within).atoms())
    return link.is_followed and not is_picked and bool(link.server.command or link.server.url)


def _connection(reading: HeapReading, subject: Instance, link: ServerLink, within: Condition) -> Connection:
    """A server's tool names come from the lock file later, so `rename` replays the recorded changes on each name."""
    it, exposures = reading.it, {}

    @cache
    def rename(name: str) -> str | None:
        with reading.at(subject), it.filtering():
            offer = Offer(Tool(name, link.server.span, it.text(it.unknown("description")), builtin=True), link.path)
            for path, change in link.changes:
                with it.on_path(path):
                    changed = change(offer)
                if changed is None or changed.when & within is FALSE:
                    return None
                offer = changed
        exposures[offer.tool.name] = offer.exposure
        return offer.tool.name

    def exposure(name: str) -> Exposure:
        return exposures.get(name, Exposure.VISIBLE)

    return Connection(link.server, link.gap, rename, exposure, link.path.given(within), link.forwards_instructions)


def server_from(it: Evaluator, label: str | None, parameters: Value, at: Span) -> McpServer:
    """`parameters` is a dict, a parameters object, a client that holds one, a function that opens one, or a string."""
    data = _parameters(it, parameters, 0)
    cwd = data.get("cwd")
    spelt = "." if cwd is None else exact(cwd)
    server = replace(read_server(label, data, at), span=at, cwd=None)
    if spelt is None:
        return replace(server, command=None, args=())
    folder = parent(at.file)
    if spelt != ".":
        joined = posixpath.join(VIRTUAL_ROOT, folder, spelt)
        folder = normal(posixpath.relpath(joined, VIRTUAL_ROOT)) if joined.startswith(VIRTUAL_ROOT) else joined
        server = replace(server, cwd=folder)

    def portable(word: str) -> str:
        is_ours = f"{word}/".startswith(f"{VIRTUAL_ROOT}/")
        return posixpath.relpath(word, posixpath.join(VIRTUAL_ROOT, folder)) if is_ours else word

    return replace(server, command=server.command and portable(server.command), args=tuple(map(portable, server.args)))


def _parameters(it: Evaluator, value: Value, depth: int) -> dict[str, Any]:
    value = it.settle(value)
    if depth > _MAX_DEPTH:
        return {}
    if (spelt := None if isinstance(value, (Dict, Instance)) else exact(_data(it, value))) is not None:
        return _from_string(spelt)
    if isinstance(value, Dict):
        given = {key: entry.value for key, entry in value.entries.items() if isinstance(key, str)}
    elif isinstance(value, Instance):
        given = {**(value.call.keywords if value.call and not value.cls else {}), **value.attrs}
    elif innermost(value):
        return _parameters(it, it.call_with_unknowns(value), depth + 1)
    elif isinstance(value, Unknown) and value.call:  # `stdio_client(parameters)`, `sse_client(url)`
        given = dict(value.call.keywords)
    else:
        return {}
    call = value.call if isinstance(value, Unknown) or (isinstance(value, Instance) and not value.cls) else None
    kind = value.label if isinstance(value, Unknown) else value.type_name if isinstance(value, Instance) else ""
    if isinstance(value, Unknown) and not re.search(r"(?:stdio|sse|http)_client\b", kind):
        return {}
    positional = call.positional if call else []
    if "Stdio" in kind and "Python" not in kind and len(positional) > ("args" not in given):
        given = dict(zip(("command", "args"), positional, strict=False)) | given
    data = {key: _data(it, given[key]) for key in _FIELDS if given.get(key) is not None}
    if not data.keys() & {"command", "url"}:
        inner = [
            *(given.get(key) for key in (*_HOLDERS, "transport_callable", "server", "script_path")),
            *positional[:1],
        ]
        found = next((each for one in inner if one is not None and (each := _parameters(it, one, depth + 1))), {})
        data = found and data | found
    elif "args" not in data and (line := exact(data.get("command"))):
        data |= _from_string(line)
    return {"transport": "sse", **data} if data and re.search(r"Sse|SSE|sse_client", kind) else data


def _data(it: Evaluator, value: Value) -> Any:
    settled = it.settle(value)
    if isinstance(settled, External) and settled.name == "sys.executable":
        return "python"
    if isinstance(settled, Seq):
        return [_word(it, item.value) for item in it.items(settled)]
    return _word(it, value)


def _word(it: Evaluator, value: Value) -> Any:
    if isinstance(value, FilePath):
        value = it.text(value)
    return plain.to_data(it, value)


def _from_string(spelt: str) -> dict[str, Any]:
    if re.match(r"https?://", spelt):
        return {"url": spelt}
    import shlex

    try:
        words = shlex.split(spelt.replace("\\", "/"))
    except ValueError:
        return {}
    return {"command": ["python", *words] if words and words[0].endswith(".py") else words} if words else {}
