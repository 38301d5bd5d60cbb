"""The words that a change has taken out of a repository's files. It takes no parsing, and a clean tree has none."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from toolint.identifiers import words_of
from toolint.project.files import stem, suffix
from toolint.project.memo_store import MemoStore
from toolint.project.notebooks import is_notebook, is_python
from toolint.project.scans import defined_names
from toolint.project.store import DiskStore, is_repository

if TYPE_CHECKING:
    from toolint.project.store import Store

_COMMENT = rb"(?m)^[ \t]*(?:#|//).*"
_UNREADABLE = b"\0"  # a notebook that has no script, and so has dropped nothing for certain
_WORD = r"\w+(?:-\w+)*"
_PROSE = (".md", ".mdx", ".txt", ".rst", ".j2", ".jinja", ".jinja2")


class Dropped(NamedTuple):
    """Each word, with the files that spell it less often than they did."""

    words: dict[str, list[str]]
    definitions: list[str]  # those that were a function, a class, a whole string, a word of data or a file's stem

    def among(self, keys: Container[str]) -> Dropped:
        words = {word: files for word, files in self.words.items() if key_of(words_of(word)) in keys}
        return Dropped(words, [word for word in self.definitions if word in words])


class WordsUsed(NamedTuple):
    """How a check depends on the change under review."""

    keys: list[str]  # of the words whose dropping matters to it
    dropped: Dropped  # those of the words that were dropped


def key_of(words: tuple[str, ...]) -> str:
    """`ReadFileTool` and `read_file` have the same."""
    return "".join(words).removesuffix("tool")


def dropped_words(root: Path, ref: str) -> Dropped:
    """Against the commit `ref`. There are none without a repository, or where git can't supply that commit."""
    words: dict[str, list[str]] = {}
    definitions: set[str] = set()
    if is_repository(root):
        from toolint.project import git
        from toolint.project.commit_store import CommitStore, UnknownCommit

        if changed := git.changed_files(root, ref):
            with suppress(UnknownCommit), CommitStore(root, ref) as commit:
                stores = commit, DiskStore(root)
                for path in changed:
                    lost, defined = _dropped_from(path, *(_bytes(store, path) for store in stores))
                    definitions |= defined
                    for word in sorted(lost):
                        words.setdefault(word, []).append(path)
    return Dropped(words, sorted(definitions))


def _dropped_from(path: str, old: bytes | None, new: bytes | None) -> tuple[set[str], set[str]]:
    if old is None or old == new or b"\0" in old or new == _UNREADABLE:
        return set(), set()
    old_lines, new_lines = Counter(old.splitlines()), Counter((new or b"").splitlines())
    removed, added = (b"\n".join(lines.elements()) for lines in (old_lines - new_lines, new_lines - old_lines))
    if suffix(path) not in _PROSE:  # to comment a line out is to remove it
        removed, added = (re.sub(_COMMENT, b"", lines) for lines in (removed, added))
    lost = set(_words(removed) - _words(added))
    defined = set() if suffix(path) in _PROSE else lost & defined_names(removed) if is_python(path) else lost
    deleted = {stem(path)} if new is None else set()
    return lost | deleted, defined | deleted


def _words(data: bytes) -> Counter[str]:
    return Counter(re.findall(_WORD, data.decode(errors="replace")))


def _bytes(store: Store, path: str) -> bytes | None:
    if is_notebook(path):
        data = MemoStore(store).read(path)
        return data if isinstance(data, bytes) else None if data.is_missing else _UNREADABLE
    try:
        return store.read(path)
    except OSError:
        return None
