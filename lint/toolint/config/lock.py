"""`toolint.lock.json`: the tools that MCP servers listed when `toolint snapshot` asked them."""

from __future__ import annotations

import json
import posixpath
import re
from dataclasses import dataclass
from typing import Any

from toolint.config.source_stamp import NO_SOURCE, SourceStamp, read_stamp
from toolint.model import Hole, Span, Text
from toolint.model.server import McpServer
from toolint.project.files import Files, Unreadable, ancestors, join, normal, parent
from toolint.project.walk import LOCK_NAME
from toolint.safety.server_secrets import HIDDEN, without_secrets
from toolint.syntax.documents import Unresolved, load_document, rendered, span_of, text_of

VERSION = 1


@dataclass(frozen=True, eq=False)
class LockedServer:
    """Strings that were read from the file are Located."""

    name: str | None
    file: str  # the one that configures the server, relative to the root
    fingerprint: str
    tools: tuple[dict[str, Any], ...] = ()  # as `tools/list` gives them
    instructions: str | None = None
    source: SourceStamp = NO_SOURCE

    @property
    def is_unconfigured(self) -> bool:
        """Whether `snapshot --name` made it. No config names it, so its `file` is the lock file itself."""
        return self.file.rpartition("/")[2] == LOCK_NAME

    def body(self) -> dict[str, Any]:
        """Its texts and tools, in the shape of a request."""
        return {"instructions": self.instructions, "tools": sorted(self.tools, key=lambda tool: tool["name"])}

    def is_stale(self, server: McpServer) -> bool:
        """Whether the server's config has changed since it was asked."""
        return self.fingerprint != fingerprint(server)


@dataclass(frozen=True)
class Lock:
    path: str  # where it is, or would be written
    entries: tuple[LockedServer, ...] = ()

    def entry_for(self, server: McpServer) -> LockedServer | None:
        """A server without a name is known only by its config, so it has no entry once that changes."""
        namesakes = [entry for entry in self.entries if (entry.file, entry.name) == (server.span.file, server.name)]
        current = next((entry for entry in namesakes if not entry.is_stale(server)), None)
        return current or (namesakes[0] if server.name is not None and len(namesakes) == 1 else None)

    def entry_named(self, name: str) -> LockedServer | None:
        return next((entry for entry in self.entries if entry.name == name), None)

    def text(self) -> str:
        """The same entries give the same bytes. Schemas keep their order, which the model sees."""
        servers = [
            {
                "name": entry.name,
                "file": posixpath.relpath(f"/{entry.file}", f"/{parent(self.path)}"),
                "fingerprint": entry.fingerprint,
                **({"source": entry.source.as_json(parent(self.path))} if entry.source.files else {}),
                **entry.body(),
            }
            for entry in sorted(self.entries, key=lambda entry: (entry.name or "", entry.file, entry.fingerprint))
        ]
        return json.dumps({"version": VERSION, "servers": servers}, indent=2, ensure_ascii=False) + "\n"


def masks_as_unknown(data: Any, key: object = None) -> Any:
    """A recorded tool as the rules may see it. What a mask hides is unknown, so nothing is compared with stars."""
    if isinstance(data, dict):
        return {masks_as_unknown(name): masks_as_unknown(value, name) for name, value in data.items()}
    if isinstance(data, list):
        return [masks_as_unknown(item, key) for item in data]
    if not isinstance(data, str) or HIDDEN not in data:
        return data
    if key not in ("description", "title"):
        return Unresolved("a secret is masked here", span_of(data, Span("")))
    parts: list[Text] = []
    text, done = text_of(data), 0
    for mask in re.finditer(r"\*{3,}", data):
        parts += (text.slice(done, mask.start()), Text.unknown(Hole("masked")))
        done = mask.end()
    return rendered(Text.concat([*parts, text.slice(done)]))


def fingerprint(server: McpServer) -> str:
    """Leaves out every known secret. It has only 16 bits, so it can't confirm a guess at one that was missed."""
    from hashlib import sha256

    words = without_secrets([server.command or "", *server.args, "", server.url or ""])
    config = [words, server.cwd, sorted(server.env), sorted(map(str.lower, server.headers))]
    return sha256(json.dumps(config).encode()).hexdigest()[:4]


def read_lock(files: Files, scope_folder: str) -> Lock:
    """The one in that folder or the nearest above it; an empty one when there is none. Raises Unreadable."""
    own = join(scope_folder, LOCK_NAME)
    path = next(filter(files.is_file, (join(folder, LOCK_NAME) for folder in ancestors(own))), None)
    if path is None:
        return Lock(own)
    data = load_document(files, path)
    version = data.get("version") if isinstance(data, dict) else None
    if type(version) is int and version > VERSION:
        raise Unreadable(path, f"it has version {version}, and this toolint reads version {VERSION}; upgrade toolint")
    if version != VERSION or not isinstance(data.get("servers"), list):
        raise _malformed(Span(path), f"it needs `version` {VERSION} and a list of `servers`")
    return Lock(path, tuple(_entry(each, path) for each in data["servers"]))


def _entry(data: Any, path: str) -> LockedServer:
    at = span_of(data, Span(path))
    kinds: dict[str, Any] = {
        "name": str | None,
        "file": str,
        "fingerprint": str,
        "instructions": str | None,
        "tools": list,
    }
    for key, kind in kinds.items():
        if not isinstance(data, dict) or not isinstance(data.get(key), kind):
            raise _malformed(at, f"a server has no valid `{key}`")
    for tool in data["tools"]:
        if not isinstance(tool, dict) or not isinstance(tool.get("name"), str):
            raise _malformed(span_of(tool, at), "a tool has no `name`")
    file = normal(join(parent(path), data["file"]))
    if (source := read_stamp(data["source"], parent(path)) if "source" in data else NO_SOURCE) is None:
        raise _malformed(at, "a server has no valid `source`")
    tools = tuple(data["tools"])
    return LockedServer(data.get("name"), file, data["fingerprint"], tools, data.get("instructions"), source)


def _malformed(at: Span, reason: str) -> Unreadable:
    return Unreadable(at.file, f"{reason}; delete the file and run `toolint snapshot`", at.line, at.column)
