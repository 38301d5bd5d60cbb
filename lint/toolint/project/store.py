"""Where the bytes of a project come from. Paths are relative to the root, with `/`; "" is the root."""

from __future__ import annotations

import errno
import os
from pathlib import Path
from typing import Literal, Protocol

from toolint.project.limits import MAX_FILE_BYTES

EntryKind = Literal["file", "folder"]


class Store(Protocol):
    def kind(self, path: str) -> EntryKind | None: ...

    def entries(self, folder: str) -> dict[str, EntryKind]:
        """What a folder holds, without links to folders."""
        ...

    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes:
        """At most one byte more than `limit`. Raises OSError."""
        ...


class DiskStore:
    """The work tree. A link that leaves the root counts as absent."""

    def __init__(self, root: Path) -> None:
        self._prefix = os.path.join(os.path.realpath(root), "")

    def kind(self, path: str) -> EntryKind | None:
        real = self._real(path)
        if real is None:
            return None
        return "file" if os.path.isfile(real) else "folder" if os.path.isdir(real) else None

    def entries(self, folder: str) -> dict[str, EntryKind]:
        found: dict[str, EntryKind] = {}
        if (real := self._real(folder)) is None:
            return found
        try:
            with os.scandir(real) as listing:
                for entry in listing:
                    if entry.is_dir(follow_symlinks=False):
                        found[entry.name] = "folder"
                    elif entry.is_file(follow_symlinks=False) or self.kind(os.path.join(folder, entry.name)) == "file":
                        found[entry.name] = "file"
        except OSError:
            return {}
        return found

    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes:
        real = self._real(path)
        if real is None:
            raise PermissionError(errno.EACCES, "it lies outside the project")
        if not os.path.isfile(real):  # opening a pipe would block
            raise FileNotFoundError(errno.ENOENT, "there is no such file")
        with open(real, "rb") as file:
            return file.read(min(os.fstat(file.fileno()).st_size, limit) + 1)

    def _real(self, path: str) -> str | None:
        try:
            real = os.path.realpath(self._prefix + path)
        except (OSError, ValueError):
            return None
        return real if os.path.join(real, "").startswith(self._prefix) else None
