"""The one door to the disk."""

from __future__ import annotations

import json
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from importlib.util import decode_source
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

from toolint.model import Fault, Hole, Origin, Span, Text
from toolint.project.limits import MAX_FILE_BYTES, MAX_FOLDER_DEPTH
from toolint.project.scans import Argument, Question, for_signs, words_among, words_in
from toolint.project.store import DiskStore, EntryKind, FolderEntry, Store

_Answer = TypeVar("_Answer")
_ENV_FILE = r"(?i)\.(?:flask)?env(?:rc|[._-].*)?|.*\.env"
_OPENING_BYTES = 2**16


class Encoding(NamedTuple):
    """As the user's code passes it to `open`."""

    name: str = "utf-8"
    errors: str = "strict"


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
        self._answers: dict[str, dict[Question, object]] = {}
        self._searches: dict[str, list[set[str]]] = {}  # by file: the words that each search has asked for
        self.is_whole_record = True  # False once a run depends on something that is not recorded here
        self.listings: dict[str, dict[str, FolderEntry]] = {}
        self.unlisted: dict[str, str] = {}  # folders, with the reason
        self.openings: dict[str, bytes] = {}  # of the files that are too large
        self.ignored: dict[str, frozenset[str] | None] = {}  # by git, in each repository
        self.encodings: dict[str, Encoding] = {}  # those that the user's code gives
        self.dropped: object = None  # what the work tree has dropped since `HEAD`, if the run has asked
        self.lookups: dict[str, EntryKind | None] = {}
        self._sources: dict[str, str] = {}
        self._entries: dict[str, dict[str, Literal["file", "folder", "link"]]] = {}
        self._real_paths = {"": ""}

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

    def listing(self, folder: str) -> dict[str, FolderEntry]:
        """What a folder holds, sorted by name."""
        if folder not in self.listings:
            self.listings[folder] = {}
            try:
                if folder.count("/") < MAX_FOLDER_DEPTH:
                    self.listings[folder] = dict(sorted(self._store.entries(folder).items()))
                else:
                    self.unlisted[folder] = f"it lies more than {MAX_FOLDER_DEPTH} levels deep"
            except OSError as error:
                self.unlisted[folder] = f"it can't be listed ({error.strerror})"
                self.is_whole_record = False
        return self.listings[folder]

    def entries(self, folder: str) -> dict[str, Literal["file", "folder", "link"]]:
        """The same, in short. A link to a folder is a "link", so that code which descends can't go round in circles."""
        if folder not in self._entries:
            self._entries[folder] = {
                name: "link" if kind == "folder" and target is not None else kind
                for name, (kind, target) in self.listing(folder).items()
                if kind
            }
        return self._entries[folder]

    def real(self, path: str) -> str:
        """The path without links."""
        if path not in self._real_paths:
            folder, name = self.real(parent(path)), path.rpartition("/")[2]
            entry = self.listing(folder).get(name)
            self._real_paths[path] = join(folder, name) if entry is None or entry.target is None else entry.target
        return self._real_paths[path]

    def real_span(self, span: Span) -> Span:
        return span._replace(file=self.real(span.file))

    def ignored_in(self, top: str) -> frozenset[str] | None:
        """What git ignores in the repository at `top`, relative to it. None when git can't say."""
        if top not in self.ignored:
            listed = self._store.ignored(top)
            self.ignored[top] = None if listed is None else frozenset(listed)
        return self.ignored[top]

    def is_env_file(self, path: str) -> bool:
        """Any value in such a file may be a secret."""
        return any(re.fullmatch(_ENV_FILE, each.rpartition("/")[2]) for each in (path, self.real(path)))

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

    def opening_of(self, path: str) -> bytes:
        """The first bytes of a file that is too large to read; empty for any other."""
        return b"" if self.is_readable(path) else self.openings.get(path, b"")

    def scan(self, path: str, question: Callable[..., _Answer], *arguments: Argument) -> _Answer:
        """Asks one of `scans.SCANS`, so that the run depends on the answer and not on the whole file."""
        answer = question(self._load(path), *arguments)
        self._answers.setdefault(path, {})[question.__name__, arguments] = answer
        return answer

    def word_search(self, paths: Iterable[str]) -> Callable[[str], Sequence[str]]:
        """Gives, for a word, the files that hold it whole. The run depends only on the words that it asks for."""
        holders: defaultdict[str, list[str]] = defaultdict(list)
        asked: set[str] = set()
        for path in paths:
            for word in words_in(self._load(path)):
                holders[word].append(path)
            self._searches.setdefault(path, []).append(asked)

        def search(word: str) -> Sequence[str]:
            asked.add(word)
            return holders.get(word, ())

        return search

    def answers(self, path: str) -> dict[Question, object]:
        """All that was asked of a file's bytes."""
        for asked in self._searches.pop(path, ()):
            self.scan(path, words_among, tuple(sorted(asked)))
        return self._answers.get(path, {})

    def _load(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes:
        if path in self.openings and limit == MAX_FILE_BYTES:
            raise Unreadable(path, self.unreadable[path])
        if path not in self._loaded:
            self.kind(path)
            try:
                data = self._store.read(path, limit)
            except OSError as error:
                reason = self.unreadable[path] = error.strerror or str(error)
                raise Unreadable(path, reason, missing=isinstance(error, FileNotFoundError)) from error
            if len(data) > limit:
                self.openings[path] = data[:_OPENING_BYTES]
                reason = self.unreadable[path] = f"it is larger than {limit // 2**20} MiB"
                raise Unreadable(path, reason)
            self._loaded[path] = data
        return self._loaded[path]

    def read_for_signs(self, path: str) -> bytes:
        return for_signs(self.read_bytes(path))

    def read_source(self, path: str, encoding: Encoding | None = None) -> str:
        """The file's characters, without a byte order mark and with `\\n` line ends.

        An encoding that is given once holds for the rest of the run, so that excerpts and fixes read the same text.
        """
        if path not in self._sources or encoding not in (None, self.encodings.get(path, Encoding())):
            data = self.read_bytes(path)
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
            if "\0" in source:
                raise Unreadable(path, f"it is binary or UTF-16; save it as {_wanted(encoding)}")
            self._sources[path] = source.replace("\r\n", "\n").replace("\r", "\n")
            if encoding:
                self.encodings[path] = encoding
        return self._sources[path]

    def read_text(self, path: str, encoding: Encoding | None = None) -> Text:
        """For text that may reach a model, and so our output."""
        if self.is_env_file(path):
            return Text.unknown(Hole(path.rpartition("/")[2], "it comes from an env file, which may hold secrets"))
        return Text.written(Origin(Span(path), "plain", self.read_source(path, encoding)))

    def _matches(self, folder: str, parts: list[str], seen: set[tuple[str, int]]) -> Iterator[str]:
        state = (self.real(folder) if parts else folder, len(parts))
        if state in seen:  # `**/**`, `*/..` and links reach one folder in very many ways
            return
        seen.add(state)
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
                if (name == parts[0] or fnmatchcase(name, parts[0])) and (kind != "file" or len(parts) == 1):
                    yield from self._matches(join(folder, name), parts[1:], seen)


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
