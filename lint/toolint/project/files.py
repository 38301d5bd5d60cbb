"""The one door to the disk."""

from __future__ import annotations

import json
import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from importlib.util import decode_source
from pathlib import Path
from typing import NamedTuple, TypeVar, cast

from toolint.model import Fault, Hole, Origin, Span, Text
from toolint.project.descents import matches
from toolint.project.limits import MAX_FILE_BYTES
from toolint.project.memo_store import MemoStore, NameKind, Refusal
from toolint.project.notebooks import is_notebook
from toolint.project.record import Record
from toolint.project.scans import Argument, for_signs
from toolint.project.store import DiskStore, EntryKind, Store

_Answer = TypeVar("_Answer")
_EVERY_NAME = "(?s).*"
_ENV_FILE = r"(?i)\.(?:flask)?env(?:rc|[._-].*)?|.*\.env"


class Encoding(NamedTuple):
    """As the user's code passes it to `open`."""

    name: str = "utf-8"
    errors: str = "strict"


_MOST_NULS = 0.1  # of its characters; code may have one in a string, as a separator
_LFS_POINTER = "version https://git-lfs.github.com/spec/"


class Unreadable(Exception):
    """A file can't be read or parsed."""

    def __init__(
        self,
        file: str,
        reason: str,
        line: int = 1,
        column: int = 1,
        *,
        missing: bool = False,
        may_be_sound: bool = False,
    ) -> None:
        super().__init__(f"{file}: {reason}")
        self.fault = Fault(Span(file, line, column, line, column + 1), file, reason, may_be_sound)
        self.missing = missing


class Entries(Mapping[str, NameKind]):
    """What a folder holds. Whoever asks for one name does not depend on the others."""

    def __init__(self, held: dict[str, NameKind], names: set[str], patterns: set[str]) -> None:
        self._held, self._names, self._patterns = held, names, patterns

    def __getitem__(self, name: str) -> NameKind:
        self._names.add(name)
        return self._held[name]

    def __contains__(self, name: object) -> bool:
        self._names.add(str(name))
        return name in self._held

    def __iter__(self) -> Iterator[str]:
        self._patterns.add(_EVERY_NAME)
        return iter(self._held)

    def __len__(self) -> int:
        return len(list(iter(self)))


class Files:
    """Reads below one root, and keeps a record of what it read, listed and looked for.

    Paths are relative to the root, with `/`; "" is the root itself.
    """

    def __init__(self, root: Path, store: Store | MemoStore | None = None) -> None:
        self.root = root
        self.store = store if isinstance(store, MemoStore) else MemoStore(store or DiskStore(root))
        self.record = Record()
        self.loaded: dict[str, None] = {}  # also through the views that it has taken in
        self.encodings: dict[str, Encoding] = {}  # those that the user's code gives
        self._sources: dict[str, str] = {}
        self._entries: dict[str, Entries] = {}
        self._real_paths = {"": ""}

    def view(self) -> Files:
        """The same project, with a record of its own."""
        return Files(self.root, self.store)

    def take_in(self, loaded: Iterable[str], encodings: Mapping[str, Encoding]) -> None:
        """What was read through a view counts as checked, and is quoted in the same encoding."""
        self.loaded.update(dict.fromkeys(loaded))
        self.encodings.update(encodings)
        for path in encodings:
            self._sources.pop(path, None)

    def relative(self, path: Path) -> str | None:
        """A path of the user's as one of ours, or None when it lies outside the root."""
        real, root = Path(os.path.realpath(path)), Path(os.path.realpath(self.root))
        return normal(real.relative_to(root).as_posix()) if real.is_relative_to(root) else None

    def kind(self, path: str) -> EntryKind | None:
        kind = self.record.kinds[path] = self.store.kind(path)
        return kind

    def is_file(self, path: str) -> bool:
        return self.kind(path) == "file"

    def is_folder(self, path: str) -> bool:
        return self.kind(path) == "folder"

    def entries(self, folder: str) -> Entries:
        if folder not in self._entries:
            record = self.record
            self._entries[folder] = Entries(self.store.entries(folder), record.names[folder], record.patterns[folder])
        return self._entries[folder]

    def entries_like(self, folder: str, pattern: str) -> dict[str, NameKind]:
        """Those whose whole name matches."""
        self.record.patterns[folder].add(pattern)
        return {name: kind for name, kind in self.store.entries(folder).items() if re.fullmatch(pattern, name)}

    def real(self, path: str) -> str:
        """The path without links."""
        if path not in self._real_paths:
            folder, name = self.real(parent(path)), path.rpartition("/")[2]
            entry = self.store.listing(folder).get(name)
            self.record.names[folder].add(name)
            self._real_paths[path] = join(folder, name) if entry is None or entry.target is None else entry.target
        return self._real_paths[path]

    def real_span(self, span: Span) -> Span:
        return span._replace(file=self.real(span.file))

    def is_env_file(self, path: str) -> bool:
        """Any value in such a file may be a secret."""
        return any(re.fullmatch(_ENV_FILE, each.rpartition("/")[2]) for each in (path, self.real(path)))

    def glob(self, folder: str, pattern: str) -> list[str]:
        """The paths below `folder` that match `pattern`, in which `**` is any number of folders."""
        return self.descend(matches, folder, pattern)

    def descend(self, question: Callable[..., list[str]], *arguments: str) -> list[str]:
        """Asks one of `descents.DESCENTS`."""
        if (asked := (question.__name__, arguments)) not in self.record.descents:
            self.record.descents[asked] = question(view := self.view(), *arguments)
            self.record.descended.update(view.record.names, view.record.patterns)
        return list(self.record.descents[asked])

    def read_bytes(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes:
        data = self._open(path, limit)
        self.record.used.add(path)
        return data

    def read_saved(self, path: str) -> bytes:
        """The bytes on disk. Those of a notebook are more than the script that `read_bytes` gives."""
        self.read_bytes(path)
        self.record.is_whole &= not is_notebook(path)
        if isinstance(data := self.store.read_saved(path), Refusal):
            raise Unreadable(path, data.reason)
        return data

    def refusal(self, path: str) -> Refusal | None:
        """Why a file can't be read."""
        self.record.opened.add(path)
        return data if isinstance(data := self._load(path), Refusal) else None

    def is_readable(self, path: str) -> bool:
        return self.refusal(path) is None

    def scan(self, path: str, question: Callable[..., _Answer], *arguments: Argument) -> _Answer:
        """Asks one of `scans.SCANS`, so that the run depends on the answer and not on the whole file."""
        data, known, asked = self._open(path), self.record.answers[path], (question.__name__, arguments)
        if asked not in known:
            known[asked] = question(data, *arguments)
        return cast(_Answer, known[asked])

    def peek(self, path: str) -> bytes | None:
        """The caller must enter in the record what it learns from these bytes."""
        return None if isinstance(data := self._load(path), Refusal) else data

    def _open(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes:
        self.record.opened.add(path)
        if isinstance(data := self._load(path, limit), Refusal):
            raise Unreadable(path, data.reason, missing=data.is_missing)
        return data

    def _load(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes | Refusal:
        if isinstance(data := self.store.read(path, limit), Refusal):
            self.record.refused[path] = data
        else:
            self.record.loaded[path], self.loaded[path] = data, None
        return data

    def read_for_signs(self, path: str) -> bytes:
        return for_signs(self.read_bytes(path))

    def read_source(self, path: str, encoding: Encoding | None = None) -> str:
        """The file's characters, without a byte order mark and with `\\n` line ends.

        An encoding that is given once holds for the rest of the run, so that excerpts and fixes read the same text.
        """
        self.read_bytes(path)
        return self.peek_source(path, encoding)

    def peek_source(self, path: str, encoding: Encoding | None = None) -> str:
        """The caller must enter in the record what it learns from this source."""
        if path not in self._sources or encoding not in (None, self.encodings.get(path, Encoding())):
            data, encoding = self._open(path), encoding or self.encodings.get(path)
            try:
                source = data.decode(*encoding).removeprefix("\ufeff") if encoding else _decode(path, data)
            except UnicodeDecodeError as error:
                name, line = (encoding.name if encoding else error.encoding), data.count(b"\n", 0, error.start) + 1
                raise Unreadable(
                    path, f"it is not valid {name.upper()}; save it as {_wanted(encoding)}", line
                ) from error
            except (SyntaxError, LookupError, ValueError) as error:
                reason = "it is not valid UTF-8" if b"coding" not in data[:200] and not encoding else None
                raise Unreadable(path, reason or f"its encoding can't be read: {error}") from error
            if source.count("\0") > _MOST_NULS * len(source):
                raise Unreadable(path, f"it is binary or UTF-16; save it as {_wanted(encoding)}")
            if source.startswith(_LFS_POINTER):
                raise Unreadable(path, "it is a Git LFS pointer, whose content was not fetched", may_be_sound=True)
            self._sources[path] = source.replace("\r\n", "\n").replace("\r", "\n")
            if encoding:
                self.encodings[path] = encoding
        return self._sources[path]

    def read_text(self, path: str, encoding: Encoding | None = None) -> Text:
        """For text that may reach a model, and so our output."""
        if self.is_env_file(path):
            return Text.unknown(Hole(path.rpartition("/")[2], "it comes from an env file, which may hold secrets"))
        if is_notebook(path):
            return Text.unknown(Hole(path.rpartition("/")[2], "it is a notebook, of which only the code is read"))
        return Text.written(Origin(Span(path), "plain", self.read_source(path, encoding)))


def _decode(path: str, data: bytes) -> str:
    ending = suffix(path)
    if ending == ".py":
        return decode_source(data)
    return data.decode(json.detect_encoding(data) if ending == ".json" else "utf-8-sig")


def _wanted(encoding: Encoding | None) -> str:
    return (encoding or Encoding()).name.upper()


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
