"""Keeps what was read of each scope, so that only the rules run again after an edit that no role depends on."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from toolint.project.files import Encoding, Files
from toolint.project.layout import Layout
from toolint.run.cache import entries, folder
from toolint.run.cache.digests import digest
from toolint.run.cache.stamp import build_stamp

if TYPE_CHECKING:
    from toolint.run.scope_rows import ReadScope

_VERSIONS = 3  # of one scope: an earlier one serves the comparison with a commit, or another branch


class StoredScopes:
    """A `key` holds all that a scope is read with, other than through `Files`."""

    def __init__(self, home: Path, root: Path) -> None:
        self._home, self._root = home, root
        self.inputs: list[entries.Inputs] | None = []  # of all the scopes so far; None once some are not known

    def load(self, key: object, layout: Layout) -> ReadScope | None:
        from toolint.run.scope_rows import ReadScope

        for file in self._versions(key):
            if opened := entries.load(file, self._key(key), layout):
                self._note(opened.inputs)
                rows, steps, encodings = opened.result
                given = {path: Encoding(*each) for path, each in encodings.items()}
                return ReadScope(rows, steps, opened.loaded, given, opened.moved)
        return None

    def save(self, key: object, read: ReadScope, files: Files) -> None:
        inputs = entries.inputs_of(files.record, files.store)
        self._note(inputs)
        if inputs is not None:
            for file in self._versions(key)[_VERSIONS - 1 :]:
                with suppress(OSError):
                    file.unlink()
            file = self._home / f"{self._name(key)}.{os.urandom(4).hex()}.scope"
            entries.save(file, self._key(key), inputs, [read.rows, read.steps, read.encodings])

    def _note(self, inputs: list[entries.Inputs] | None) -> None:
        self.inputs = None if inputs is None or self.inputs is None else self.inputs + inputs

    def _versions(self, key: object) -> list[Path]:
        return [file for file, _ in folder.latest_first(self._home, f"{self._name(key)}.")]

    def _name(self, key: object) -> str:
        return digest([str(self._root), key])

    def _key(self, key: object) -> str:
        return digest([build_stamp(), self._name(key)])
