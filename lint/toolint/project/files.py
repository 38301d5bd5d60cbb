"""The one door to the disk."""

from __future__ import annotations

import json
import os
import posixpath
from collections.abc import Callable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from importlib.util import decode_source
from pathlib import Path
from typing import TypeVar

from toolint.model import Fault, Origin, Span, Text
from toolint.project.limits import MAX_FILE_BYTES, MAX_FOLDER_DEPTH
from toolint.project.scans import Argument, Question
from toolint.project.store import DiskStore, EntryKind, Store

_Answer = TypeVar("_Answer")


class Unreadable(Exception):
    """A file can't be read or parsed."""

    def __init__(self, file: str, reason: str, line: int = 1, column: int = 1, *, missing: bool = False) -> None:
        super().__init__(f"{file}: {reason}")
        self.fault = Fault(Span(file, line, column, line, column + 1), file, reason)
        self.missing = missing


class Contents(Mapping[str, bytes]):
    """The files that were loaded. Whoever takes a file's bytes may depend on all of them, so that is noted."""

    def __init__(self, loaded: dict[str, bytes]) -> None:
        self._loaded = loaded
        self.used: set[str] = set()

    def __getitem__(self, path: str) -> bytes:
        data = self._loaded[path]
        self.used.add(path)
        return data

    def __contains__(self, path: object) -> bool:
        return path in self._loaded

    def __iter__(self) -> Iterator[str]:
        return iter(self._loaded)

    def __len__(self) -> int:
        return len(self._loaded)

    def peek(self, path: str) -> bytes:
        """For the cache alone: no result may depend on this."""
        return self._loaded[path]


class Files:
    """Reads below one root, and remembers what it read, listed and looked for.

    Paths are relative to the root, with `/`; "" is the root itself.
    """

    def __init__(self, root: Path, store: Store | None = None) -> None:
        self.root = root
        self._store = store or DiskStore(root)
        self._loaded: dict[str, bytes] = {}
        self.contents = Contents(self._loaded)
        self.unreadable: dict[str, str] = {}  # with the reason
        self.answers: dict[str, dict[Question, object]] = {}
        self.weighings: list[tuple[Sequence[str], int, bool]] = []
        self.is_whole_record = True  # False once a run depends on something that is not recorded here
        self.listings: dict[str, dict[str, EntryKind]] = {}
        self.lookups: dict[str, EntryKind | None] = {}
        self._sources: dict[str, str] = {}

    def relative(self, path: Path) -> str | None:
        """A path of the user's as one of ours, or None when it lies outside the root."""
        real, root = Path(os.path.realpath(path)), Path(os.path.realpath(self.root))
        return normal(real.relative_to(root).as_posix()) if real.is_relative_to(root) else None

    def kind(self, path: str) -> EntryKind | None:
        if path not in self.lookups:
            self.lookups[path] = self._store.kind(path)
        return self.lookups[path]

    def is_file(self, path: str) -> bool:
        return self.kind(path) == "file"

    def is_folder(self, path: str) -> bool:
        return self.kind(path) == "folder"

    def entries(self, folder: str) -> dict[str, EntryKind]:
        """What a folder holds, sorted by name."""
        if folder not in self.listings:
            found = self._store.entries(folder) if folder.count("/") < MAX_FOLDER_DEPTH else {}
            self.listings[folder] = dict(sorted(found.items()))
        return self.listings[folder]

    def glob(self, folder: str, pattern: str) -> list[str]:
        """The paths below `folder` that match `pattern`, in which `**` is any number of folders."""
        parts = [part for part in pattern.split("/") if part not in ("", ".")]
        return sorted(self._matches(folder, [*parts, "*"] if parts[-1:] == ["**"] else parts, set()))

    def read_bytes(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes:
        self._load(path, limit)
        return self.contents[path]

    def is_readable(self, path: str) -> bool:
        try:
            self._load(path)
        except Unreadable:
            return False
        return True

    def scan(self, path: str, question: Callable[..., _Answer], *arguments: Argument) -> _Answer:
        """Asks one of `scans.SCANS`, so that the run depends on the answer and not on the whole file."""
        answer = question(self._load(path), *arguments)
        self.answers.setdefault(path, {})[question.__name__, arguments] = answer
        return answer

    def outweigh(self, paths: Sequence[str], limit: int) -> bool:
        """Whether these files hold more than `limit` bytes in all."""
        answer = sum(len(self._load(path)) for path in paths if self.is_readable(path)) > limit
        self.weighings.append((tuple(paths), limit, answer))
        return answer

    def _load(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes:
        if path not in self._loaded:
            self.kind(path)
            try:
                data = self._store.read(path, limit)
            except OSError as error:
                reason = self.unreadable[path] = error.strerror or str(error)
                raise Unreadable(path, reason, missing=isinstance(error, FileNotFoundError)) from error
            if len(data) > limit:
                reason = self.unreadable[path] = f"it is larger than {limit // 2**20} MiB"
                raise Unreadable(path, reason)
            self._loaded[path] = data
        return self._loaded[path]

    def read_for_signs(self, path: str) -> bytes:
        """Bytes in which to look for ASCII words. UTF-16, which PowerShell writes, would hide them all."""
        data = self.read_bytes(path)
        return data.decode("utf-16", "replace").encode() if data.startswith((b"\xff\xfe", b"\xfe\xff")) else data

    def read_source(self, path: str) -> str:
        """The file's characters, without a byte order mark and with `\\n` line ends."""
        if path not in self._sources:
            data = self.read_bytes(path)
            try:
                source = _decode(path, data)
            except UnicodeDecodeError as error:
                line = data.count(b"\n", 0, error.start) + 1
                raise Unreadable(path, f"it is not valid {error.encoding.upper()}; save it as UTF-8", line) from error
            except (SyntaxError, LookupError, ValueError) as error:
                raise Unreadable(path, f"its encoding can't be read: {error}") from error
            if "\0" in source:
                raise Unreadable(path, "it is binary or UTF-16; save it as UTF-8")
            self._sources[path] = source.replace("\r\n", "\n").replace("\r", "\n")
        return self._sources[path]

    def read_text(self, path: str) -> Text:
        return Text.written(Origin(Span(path), "plain", self.read_source(path)))

    def _matches(self, folder: str, parts: list[str], seen: set[tuple[str, int]]) -> Iterator[str]:
        if (folder, len(parts)) in seen:  # `**/**` and `*/..` reach one folder in very many ways
            return
        seen.add((folder, len(parts)))
        if not parts:
            yield folder
        elif parts[0] == "..":
            if folder:
                yield from self._matches(parent(folder), parts[1:], seen)
        elif parts[0] == "**":
            yield from self._matches(folder, parts[1:], seen)
            for name, kind in self.entries(folder).items():
                if kind == "folder" and not name.startswith(".") and name != "node_modules":
                    yield from self._matches(join(folder, name), parts, seen)
        else:
            for name, kind in self.entries(folder).items():
                if (name == parts[0] or fnmatchcase(name, parts[0])) and (kind == "folder" or len(parts) == 1):
                    yield from self._matches(join(folder, name), parts[1:], seen)


def _decode(path: str, data: bytes) -> str:
    ending = suffix(path)
    if ending == ".py":
        return decode_source(data)
    return data.decode(json.detect_encoding(data) if ending == ".json" else "utf-8-sig")


def normal(path: str) -> str:
    path = posixpath.normpath(path)
    return "" if path == "." else path


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def suffix(path: str) -> str:
    return posixpath.splitext(path)[1].lower()


def stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def lies_in(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")


def ancestors(path: str) -> Iterator[str]:
    """The folders above a path, nearest first, down to the root."""
    while path:
        path = parent(path)
        yield path


def shown_path(path: Path, cwd: Path) -> str:
    """Relative to the working directory, with `/`. A path on another Windows drive stays absolute."""
    return (os.path.relpath(path, cwd) if path.drive == cwd.drive else str(path)).replace(os.sep, "/")
