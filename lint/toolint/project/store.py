"""Where the bytes of a project come from. Paths are relative to the root, with `/`; "" is the root."""

from __future__ import annotations

import errno
import os
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from toolint.project.limits import MAX_FILE_BYTES, MAX_FOLDER_DEPTH

EntryKind = Literal["file", "folder"]


class FolderEntry(NamedTuple):
    kind: EntryKind | None  # None for a link that dangles, loops or leaves the root
    target: str | None = None  # the real path behind a link


FILE, FOLDER, STRAY_LINK = FolderEntry("file"), FolderEntry("folder"), FolderEntry(None)


class Store(Protocol):
    def kind(self, path: str) -> EntryKind | None: ...

    def entries(self, folder: str) -> dict[str, FolderEntry]:
        """Empty for what is no folder. Raises OSError."""
        ...

    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes:
        """At most one byte more than `limit`. Raises OSError."""
        ...

    def ignored(self, top: str) -> list[str] | None:
        """What git ignores in the repository at `top`, relative to it. None when git can't say."""
        ...


def is_repository(folder: Path) -> bool:
    """A test that spares the start of git."""
    return any(map(os.path.isfile, (folder / ".git", folder / ".git" / "HEAD")))


class DiskStore:
    """The work tree. A link that leaves the root counts as absent."""

    def __init__(self, root: Path) -> None:
        self._prefix = os.path.join(os.path.realpath(root), "")
        self._resolved: dict[str, str] = {"": self._prefix}

    def kind(self, path: str) -> EntryKind | None:
        real = self._real(path)
        if real is None:
            return None
        return "file" if os.path.isfile(real) else "folder" if os.path.isdir(real) else None

    def entries(self, folder: str) -> dict[str, FolderEntry]:
        found: dict[str, FolderEntry] = {}
        if (real := self._real(folder)) is None or not os.path.isdir(real):
            return found
        with os.scandir(real) as listing:
            for entry in listing:
                if entry.is_symlink():
                    found[entry.name] = self._link(os.path.join(folder, entry.name))
                elif entry.is_dir():
                    found[entry.name] = FOLDER
                elif entry.is_file():
                    found[entry.name] = FILE
        return found

    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes:
        real = self._real(path)
        if real is None:
            raise PermissionError(errno.EACCES, "it lies outside the project")
        if not os.path.isfile(real):  # opening a pipe would block
            raise FileNotFoundError(errno.ENOENT, "there is no such file")
        with open(real, "rb") as file:
            return file.read(min(os.fstat(file.fileno()).st_size, limit) + 1)

    def ignored(self, top: str) -> list[str] | None:
        folder = Path(self._prefix, top)
        if not is_repository(folder):
            return None
        from toolint.project import git

        listed = git.output(folder, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        return None if listed is None else [path.removesuffix("/") for path in listed.split("\0") if path]

    def _link(self, path: str) -> FolderEntry:
        kind, real = self.kind(path), self._real(path)
        return FolderEntry(kind, real[len(self._prefix) :].replace(os.sep, "/")) if kind and real else STRAY_LINK

    def _real(self, path: str) -> str | None:
        try:
            real = self._resolve(path)
        except (OSError, ValueError):
            return None
        return real if f"{real}{os.sep}".startswith(self._prefix) else None

    def _resolve(self, path: str) -> str:
        """`realpath` looks at every part of a path each time, which costs more than reading the file."""
        if path not in self._resolved:
            folder, _, name = path.rpartition("/")
            is_plain = os.name == "posix" and name not in ("", ".", "..") and path.count("/") < MAX_FOLDER_DEPTH
            real = os.path.join(self._resolve(folder), name) if is_plain else self._prefix + path
            self._resolved[path] = real if is_plain and not os.path.islink(real) else os.path.realpath(real)
        return self._resolved[path]
