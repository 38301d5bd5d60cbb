"""Asks a Store each question once, so that all parts of a run see the same project."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Literal, NamedTuple
from zlib import crc32

from toolint.project.limits import MAX_FILE_BYTES, MAX_FOLDER_DEPTH, MAX_NOTEBOOK_BYTES
from toolint.project.notebooks import BrokenNotebook, OtherLanguage, is_notebook, script_of
from toolint.project.store import EntryKind, FolderEntry, Store

NameKind = Literal["file", "folder", "link"]

_OPENING_BYTES = 2**16


class Refusal(NamedTuple):
    """Why a file has no contents."""

    reason: str
    is_missing: bool = False
    opening: bytes = b""  # of one that is too large; for a notebook, all in which an agent may show
    is_broken: bool = False  # a notebook that Jupyter can't open either


class MemoStore:
    def __init__(self, store: Store) -> None:
        self.unlisted: dict[str, str] = {}  # folders, with the reason
        self.searches: dict[tuple[str, ...], dict[Hashable, list[str]]] = {}  # by the paths that were searched
        self._store = store
        self._kinds: dict[str, EntryKind | None] = {}
        self._listings: dict[str, dict[str, FolderEntry]] = {}
        self._entries: dict[str, dict[str, NameKind]] = {}
        self._contents: dict[tuple[str, int], bytes | Refusal] = {}
        self._checksums: dict[str, int] = {}
        self._ignored: dict[str, frozenset[str] | None] = {}

    def kind(self, path: str) -> EntryKind | None:
        if path not in self._kinds:
            self._kinds[path] = self._store.kind(path)
        return self._kinds[path]

    def listing(self, folder: str) -> dict[str, FolderEntry]:
        """What a folder holds, sorted by name."""
        if folder not in self._listings:
            self._listings[folder] = {}
            try:
                if folder.count("/") < MAX_FOLDER_DEPTH:
                    self._listings[folder] = dict(sorted(self._store.entries(folder).items()))
                else:
                    self.unlisted[folder] = f"it lies more than {MAX_FOLDER_DEPTH} levels deep"
            except OSError as error:
                self.unlisted[folder] = f"it can't be listed ({error.strerror})"
        return self._listings[folder]

    def entries(self, folder: str) -> dict[str, NameKind]:
        """The same, in short. A link to a folder is a "link", so that code which descends can't go round in circles."""
        if folder not in self._entries:
            self._entries[folder] = {
                name: "link" if kind == "folder" and target is not None else kind
                for name, (kind, target) in self.listing(folder).items()
                if kind
            }
        return self._entries[folder]

    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes | Refusal:
        """A notebook's contents are its script."""
        if (path, limit) not in self._contents:
            self._contents[path, limit] = (self._script if is_notebook(path) else self._read)(path, limit)
        return self._contents[path, limit]

    def read_saved(self, path: str) -> bytes | Refusal:
        """The same, but a notebook's JSON. That is too large to keep, so an editor may have saved it meanwhile."""
        if not is_notebook(path):
            return self.read(path)
        data = self._read(path, MAX_NOTEBOOK_BYTES)
        if isinstance(data, bytes) and self._checksums.setdefault(path, checksum := crc32(data)) != checksum:
            return Refusal("it has changed since it was checked")
        return data

    def ignored_in(self, top: str) -> frozenset[str] | None:
        """What git ignores in the repository at `top`, relative to it. None when git can't say."""
        if top not in self._ignored:
            listed = self._store.ignored(top)
            self._ignored[top] = None if listed is None else frozenset(listed)
        return self._ignored[top]

    def _script(self, path: str, limit: int) -> bytes | Refusal:
        if isinstance(data := self.read_saved(path), Refusal):
            return data._replace(opening=b"")  # its first bytes may all be output
        try:
            script = script_of(data)
        except BrokenNotebook as error:
            return Refusal(str(error), opening=data or b" ", is_broken=True)
        except OtherLanguage as error:
            return Refusal(str(error), opening=error.script or b" ")
        return script if len(script) <= limit else Refusal(f"its code is larger than {limit // 2**20} MiB")

    def _read(self, path: str, limit: int) -> bytes | Refusal:
        try:
            data = self._store.read(path, limit)
        except OSError as error:
            return Refusal(error.strerror or str(error), isinstance(error, FileNotFoundError))
        if len(data) > limit:
            return Refusal(f"it is larger than {limit // 2**20} MiB", opening=data[:_OPENING_BYTES])
        return data
