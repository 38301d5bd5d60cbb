"""Results that outlast a run, until something that they depend on changes. See docs/guide/ci.md#the-cache."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from toolint.project.root import find_root
from toolint.run.cache import folder
from toolint.run.cache.digests import digest
from toolint.run.cache.facts import StoredFacts
from toolint.run.cache.scopes import StoredScopes


class Cache:
    """That of one root."""

    def __init__(self, home: Path, root: Path) -> None:
        self.home, self.root = home, root
        self.facts = StoredFacts(home / f"{digest(str(root))}.facts")
        self.scopes = StoredScopes(home, root)

    def close(self) -> None:
        self.facts.save()
        folder.trim(self.home)


def cache_for(paths: Sequence[str]) -> Cache | None:
    """For a run in the working directory. None if there is no safe place, or a path is no plain file or folder."""
    try:
        cwd = Path.cwd().resolve()
        given = [cwd / path for path in paths or ["."]]
        if not all(os.path.isfile(path) or os.path.isdir(path) for path in given):
            return None
        home = folder.outside(root := find_root(given, cwd))
    except OSError:
        return None
    return Cache(home, root) if home else None
