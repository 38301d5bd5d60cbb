"""Keeps what was read of each scope, and what was worked out from that, so that an edit costs only its own scope."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from toolint.project.files import Files
from toolint.project.layout import Layout
from toolint.run.cache import entries, folder
from toolint.run.cache.digests import digest
from toolint.run.cache.entries import Inputs, Opened
from toolint.run.cache.stamp import build_stamp

_VERSIONS = 3  # of one scope: an earlier one serves the comparison with a commit, or another branch


class StoredScopes:
    """A `key` holds all that some work is done with, other than through `Files`."""

    def __init__(self, home: Path, root: Path) -> None:
        self._home, self._root = home, root
        self.inputs: list[Inputs] | None = []  # of all the results so far; None once some are not known

    def load(self, key: object, layout: Layout) -> tuple[Opened, Version] | None:
        for file in self._versions(key):
            if opened := entries.load(file, self._key(key), layout):
                self.note(opened.inputs)
                shapes = {path: moves.shape for path, moves in opened.moves.items()}
                return opened, Version(self, file, opened.inputs, shapes)
        return None

    def save(self, key: object, files: Files, result: object) -> Version | None:
        self.note(inputs := entries.inputs_of(files))
        if inputs is None:
            return None
        for old in self._versions(key)[_VERSIONS - 1 :]:
            for file, _ in folder.latest_first(self._home, old.stem):
                with suppress(OSError):
                    file.unlink()
        file = self._home / f"{self._name(key)}.{os.urandom(4).hex()}.scope"
        return Version(self, file, inputs, {}) if entries.save(file, self._key(key), inputs, result) else None

    def note(self, inputs: list[Inputs] | None) -> None:
        self.inputs = None if inputs is None or self.inputs is None else self.inputs + inputs

    def _versions(self, key: object) -> list[Path]:
        return [file for file, _ in folder.latest_first(self._home, self._name(key)) if file.suffix == ".scope"]

    def _name(self, key: object) -> str:
        return digest([str(self._root), key])

    def _key(self, key: object) -> str:
        return digest([build_stamp(), self._name(key)])


class Version:
    """One stored scope. It keeps the latest result of each `kind` of work on it."""

    def __init__(self, scopes: StoredScopes, file: Path, inputs: Sequence[Inputs], moves: object) -> None:
        self._scopes, self._file, self._moves = scopes, file, moves
        self._secret = entries.secret_of(each.held for each in inputs)

    def load(self, kind: str, key: object, layout: Layout) -> Any:
        """None if there is no result that still holds."""
        opened = entries.load(self._file.with_suffix(f".{kind}"), self._key(key), layout, self._secret)
        if opened is None:
            return None
        self._scopes.note(opened.inputs)
        layout.files.take_in(opened.loaded, {})
        return opened.result

    def save(self, kind: str, key: object, files: Files, result: object) -> None:
        if (inputs := entries.inputs_of(files)) is not None:
            entries.save(self._file.with_suffix(f".{kind}"), self._key(key), inputs, result, self._secret)

    def _key(self, key: object) -> str:
        return digest([self._file.name, self._moves, key])
