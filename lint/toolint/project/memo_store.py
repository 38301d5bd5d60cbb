"""Asks a Store each question once, so that all parts of a run see the same project."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Literal, NamedTuple

from toolint.project.limits import MAX_FILE_BYTES, MAX_FOLDER_DEPTH
from toolint.project.store import EntryKind, FolderEntry, Store

NameKind = Literal["file", "folder", "link"]

_OPENING_BYTES = 2**16


class Refusal(NamedTuple):
    """Why a file has no contents."""

    reason: str
    is_missing: bool = False
    opening: bytes = b""  # of one that is too large


class MemoStore:
    def __init__(self, store: Store) -> None:
        self.unlisted: dict[str, str] = {}  # folders, with the reason
        self.searches: dict[tuple[str, ...], dict[Hashable, list[str]]] = {}  # by the paths that were searched
        self._store = store
        self._kinds: dict[str, EntryKind | None] = {}
        self._listings: dict[str, dict[str, FolderEntry]] = {}
        self._entries: dict[str, dict[str, NameKind]] = {}
        self._contents: dict[tuple[str, int], bytes | Refusal] = {}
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
        if (path, limit) not in self._contents:
            self._contents[path, limit] = self._read(path, limit)
        return self._contents[path, limit]

    def ignored_in(self, top: str) -> frozenset[str] | None:
        """What git ignores in the repository at `top`, relative to it. None when git can't say."""
        if top not in self._ignored:
            listed = self._store.ignored(top)
            self._ignored[top] = None if listed is None else frozenset(listed)
        return self._ignored[top]

    def _read(self, path: str, limit: int) -> bytes | Refusal:
        try:
            data = self._store.read(path, limit)
        except OSError as error:
            return Refusal(error.strerror or str(error), isinstance(error, FileNotFoundError))
        if len(data) > limit:
            return Refusal(f"it is larger than {limit // 2**20} MiB", opening=data[:_OPENING_BYTES])
        return data
