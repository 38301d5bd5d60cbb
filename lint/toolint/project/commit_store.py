"""The files of a git commit, read without touching the work tree or the index."""

from __future__ import annotations

import errno
import os
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Self

from toolint.project.files import join, parent
from toolint.project.limits import MAX_FILE_BYTES
from toolint.project.store import EntryKind

_MAX_LINKS = 40  # as on Linux
_LINK_MODE = b"120000"


class UnknownCommit(Exception):
    """git can't list the commit; the message says why."""


class CommitStore:
    """The folder `root` as it was at `ref`. A link that leaves it counts as absent, and a submodule as empty.

    Use it in a `with` block, which ends the git process that supplies the contents.
    """

    def __init__(self, root: Path, ref: str) -> None:
        self._git = ["git", "-C", str(root)]
        self._environment = {**os.environ, "GIT_NO_LAZY_FETCH": "1"}  # a partial clone must not go online
        self._reader: subprocess.Popen[bytes] | None = None
        self._folders: dict[str, list[str]] = {"": []}
        self._blobs: dict[str, bytes] = {}
        self._links: set[str] = set()
        for record in self._list(ref).split(b"\0")[:-1]:
            header, _, name = record.partition(b"\t")
            mode, kind, blob = header.split()
            path = os.fsdecode(name)
            if path.endswith("/"):  # the root and the folders above it
                continue
            self._folders.setdefault(parent(path), []).append(path.rpartition("/")[2])
            if kind != b"blob":
                self._folders.setdefault(path, [])
                continue
            self._blobs[path] = blob
            if mode == _LINK_MODE:
                self._links.add(path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        reader, self._reader = self._reader, None
        if reader:
            with suppress(OSError), reader:
                pass  # leaving the block closes its pipes and waits for it

    def kind(self, path: str) -> EntryKind | None:
        real = self._real(path)
        return "file" if real in self._blobs else "folder" if real in self._folders else None

    def entries(self, folder: str) -> dict[str, EntryKind]:
        found: dict[str, EntryKind] = {}
        if (real := self._real(folder)) is None:
            return found
        for name in self._folders.get(real, ()):
            path = join(real, name)
            if path in self._folders:
                found[name] = "folder"
            elif path not in self._links or self.kind(path) == "file":
                found[name] = "file"
        return found

    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes:
        real = self._real(path)
        if real is None:
            raise PermissionError(errno.EACCES, "it lies outside the project")
        if real not in self._blobs:
            raise FileNotFoundError(errno.ENOENT, "there is no such file")
        return self._contents(self._blobs[real], limit)

    def _list(self, ref: str) -> bytes:
        command = [*self._git, "ls-tree", "-r", "-t", "-z", "--end-of-options", ref]
        try:
            listing = subprocess.run(command, capture_output=True, env=self._environment)
        except (OSError, ValueError) as error:
            raise UnknownCommit(f"git can't be run: {error}") from error
        if listing.returncode:
            raise UnknownCommit(listing.stderr.decode(errors="replace").strip().removeprefix("fatal: "))
        return listing.stdout

    def _real(self, path: str) -> str | None:
        """The path without links, or None when it leaves the root or goes round in a circle."""
        real, pending, links = "", path.split("/")[::-1], 0
        while pending:
            name = pending.pop()
            if name == "..":
                if not real:
                    return None
                real = parent(real)
            elif (below := join(real, name)) in self._links:
                links += 1
                try:
                    target = os.fsdecode(self._contents(self._blobs[below]))
                except OSError:
                    return None
                if links > _MAX_LINKS or target.startswith("/"):
                    return None
                pending += target.split("/")[::-1]
            elif name not in ("", "."):
                real = below
        return real

    def _contents(self, blob: bytes, limit: int = MAX_FILE_BYTES) -> bytes:
        reader = self._reader = self._reader or subprocess.Popen(
            [*self._git, "cat-file", "--batch"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=self._environment,
        )
        assert reader.stdin and reader.stdout
        reader.stdin.write(blob + b"\n")
        reader.stdin.flush()
        header = reader.stdout.readline().split()
        if len(header) != 3:
            self.close()
            raise OSError(errno.EIO, "this clone does not hold its contents")
        size = int(header[2])
        data = reader.stdout.read(min(size, limit) + 1)  # git ends each answer with a newline
        if size > limit:
            self.close()  # cheaper than reading the rest
        return data[:size]
