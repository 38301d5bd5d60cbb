"""The folder in which a run wrote its files. Nothing outside it is looked at."""

from __future__ import annotations

import posixpath
import re
from functools import cached_property
from pathlib import Path
from typing import Literal

from toolint.project.files import Files, join, normal
from toolint.project.store import FOLDER, STRAY_LINK, DiskStore

_LOOKED_AT = 4096  # bytes; a file of no more than this, all white space, is empty
_MOST_ENTRIES = 50_000  # that are gone through in search of a name
_NOT_SEARCHED = (".git", ".venv", "node_modules")
_USUAL_MOUNTS = ("workspace", "workdir", "app", "sandbox", "project", "output", "outputs")


class Workspace:
    def __init__(self, folder: Path) -> None:
        self._store = DiskStore(folder)
        self._files = Files(folder, self._store)

    def fault_of(self, path: str, sentence: str) -> Literal["missing", "empty"] | None:
        """None for a file with something in it, and for one that may lie elsewhere."""
        path = normal(path.replace("\\", "/"))
        name = posixpath.basename(path).casefold()
        is_absolute = bool(re.match(r"[/~]|[A-Za-z]:/", path))
        inside = self._files.relative(Path(path)) if Path(path).is_absolute() else None if is_absolute else path
        if path.startswith("../") or not name:
            return None
        if inside is not None and (kind := self._files.kind(inside)) is not None:
            return "empty" if kind == "file" and self._is_empty(inside) else None
        by_name, leaving = self._listing
        if by_name is None or any(f"/{link}/" in f"/{path}/" for link in leaving):
            return None
        # The run may have had another working directory, or have seen this folder under another name.
        tail = f"/{path.lstrip('/')}".casefold()
        above = f"/{self._files.root.name}" if inside is not None else ""
        namesakes = [
            file
            for file in by_name.get(name, ())
            if f"/{file}".casefold().endswith(tail) or tail.endswith(f"{above}/{file}".casefold())
        ]
        if namesakes:
            return "empty" if all(map(self._is_empty, namesakes)) else None
        if any(other.endswith(f" {name}") and other in sentence.casefold() for other in by_name):
            return None  # a name with a space in it, which a sentence does not set off
        folders = path.lstrip("/").split("/")[:-1]
        is_mounted = self._files.root.name in folders or (bool(folders) and folders[0] in _USUAL_MOUNTS)
        return "missing" if inside is not None or is_mounted else None

    @cached_property
    def _listing(self) -> tuple[dict[str, list[str]] | None, list[str]]:
        """The files by their names, or None if they are too many; and the links that lead out of the folder."""
        found: dict[str, list[str]] = {}
        folders, leaving, seen = [""], [], 0
        while folders and seen <= _MOST_ENTRIES:
            folder = folders.pop()
            try:
                entries = self._store.entries(folder)
            except OSError:
                continue
            seen += len(entries)
            for name, entry in entries.items():
                if entry.kind == "file":
                    found.setdefault(name.casefold(), []).append(join(folder, name))
                elif entry == STRAY_LINK:
                    leaving.append(join(folder, name))
                elif entry == FOLDER and name not in _NOT_SEARCHED:
                    folders.append(join(folder, name))
        return None if folders else found, leaving

    def _is_empty(self, path: str) -> bool:
        try:
            start = self._store.read(path, _LOOKED_AT)
        except OSError:
            return False
        return len(start) <= _LOOKED_AT and not start.removeprefix(b"\xef\xbb\xbf").strip()
