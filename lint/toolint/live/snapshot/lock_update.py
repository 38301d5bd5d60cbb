"""Groups MCP servers by the lock file that records them, and writes their answers to that file."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path

from toolint.config.lock import Lock, LockedServer, fingerprint, read_lock
from toolint.errors import ToolintError
from toolint.model.server import McpServer
from toolint.project.files import Files, Unreadable, parent, shown_path
from toolint.project.layout import Layout
from toolint.project.limits import MAX_FILE_BYTES
from toolint.project.writing import write_file
from toolint.readers.recorded.freshness import stamp_of
from toolint.run.result import Survey
from toolint.syntax.documents import parse_json


@dataclass
class LockUpdate:
    """One lock file, and what a run changes in it."""

    lock: Lock
    configured: list[McpServer] = field(default_factory=list)
    to_ask: list[McpServer] = field(default_factory=list)
    answers: dict[tuple[str, str | None, str], LockedServer] = field(default_factory=dict)

    def add(self, entry: LockedServer, layout: Layout) -> None:
        stamped = replace(entry, source=stamp_of(layout, entry.body(), parent(self.lock.path)))
        self.answers[entry.file, entry.name, entry.fingerprint] = stamped

    def save(self, files: Files, shown: str) -> bool:
        """Whether the file changed. A reader sees the old file or the new one, never a part."""
        path = files.root / self.lock.path
        text = replace(self.lock, entries=(*self._kept(files), *self.answers.values())).text()
        data = text.encode(errors="backslashreplace")
        if path.is_file() and text == files.read_source(self.lock.path):
            return False
        if len(data) > MAX_FILE_BYTES:
            raise ToolintError(f"`{shown}` was not written: it would be larger than {MAX_FILE_BYTES // 2**20} MiB.")
        try:
            parse_json(text, self.lock.path)
            write_file(files.root / (files.relative(path) or self.lock.path), data)
        except Unreadable as error:
            raise ToolintError(f"`{shown}` was not written: {error.fault.reason}.") from error
        except OSError as error:
            raise ToolintError(f"`{shown}` can't be written: {error.strerror}.") from error
        return True

    def _kept(self, files: Files) -> list[LockedServer]:
        """An old entry goes once it is replaced, or its server has plainly left the config."""
        unanswered = [server for server in self.configured if identity(server) not in self.answers]
        in_use = {self.lock.entry_for(server) for server in unanswered}
        # Such a server may be what an entry that matches nothing used to describe.
        doubtful = {(server.span.file, server.name) for server in unanswered if not self.lock.entry_for(server)}
        read = {server.span.file for server in self.configured}
        return [
            entry
            for entry in self.lock.entries
            if (entry.file, entry.name, entry.fingerprint) not in self.answers
            and files.is_file(entry.file)
            and (entry in in_use or entry.file not in read or (entry.file, entry.name) in doubtful)
        ]


def identity(server: McpServer) -> tuple[str, str | None, str]:
    return server.span.file, server.name, fingerprint(server)


def lock_of(files: Files, folder: str, cwd: Path) -> Lock:
    try:
        return read_lock(files, folder)
    except Unreadable as error:
        shown = shown_path(files.root / error.fault.file, cwd)
        raise ToolintError(f"`{shown}` can't be read: {error.fault.reason}.") from error


def lock_updates(survey: Survey) -> list[LockUpdate]:
    """Scopes share the lock file above them, where there is one."""
    found: dict[str, LockUpdate] = {}
    for project in survey.projects:
        used = [connection.server for role in project.roles for connection in role.connections]
        concerned = [server for server in project.mcp_servers if server.span.file in project.paths]
        wanted = [server for server in (*concerned, *used) if server.command or server.url]
        if not wanted:
            continue
        lock = lock_of(survey.files, project.folder, survey.cwd)
        update = found.setdefault(lock.path, LockUpdate(lock))
        update.configured += (*project.mcp_servers, *used)
        unlinked = [server for server in wanted if server not in project.linked_servers]
        distinct = {identity(server): server for server in (*update.to_ask, *unlinked)}
        update.to_ask = sorted(distinct.values(), key=lambda server: server.span)
    return list(found.values())
