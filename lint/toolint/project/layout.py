"""The scopes that a run on some named paths concerns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

from toolint.project.files import Files
from toolint.project.gitignore import GitIgnore
from toolint.project.walk import ScopeFiles, Walk, is_under

Walker = Callable[[tuple[str, ...]], list[ScopeFiles]]  # takes the named paths

_SETTINGS_FILES = (".gitignore", "pyproject.toml", "toolint.toml")


def walker(files: Files, excluded: Callable[[str], bool] = lambda _: False) -> Walker:
    """It makes each walk once, and on a view of its own: the cache repeats a walk, and keeps no record of it."""
    view = files.view()
    return cache(lambda named: Walk(view, named, excluded).scopes())


class Layout:
    def __init__(self, files: Files, named: Sequence[str], walk: Walker | None = None) -> None:
        self.files = files
        self.named = tuple(named)
        self.walk = walk or walker(files)
        self.git = GitIgnore(files)
        self._named = frozenset(named)

    def at(self, folder: str) -> Layout:
        """That of a run on another folder of the root."""
        return Layout(self.files, [folder], self.walk)

    def view(self) -> Layout:
        """The same, with a record of its own."""
        return Layout(self.files.view(), self.named, self.walk)

    def is_selected(self, path: str) -> bool:
        return is_under(self.files, self._named, path)

    def scopes(self) -> list[ScopeFiles]:
        """The scopes that hold a named path or lie below one. Search their files through `ScopePaths`."""
        found = self.files.record.walks[self.named] = self.walk(self.named)
        self.files.record.scopes.update({(each.named, each.folder): each.paths for each in found})
        return list(found)


def is_counted(layout: Layout, path: str, is_needed: Callable[[str], bool] = lambda _: False) -> bool:
    """Whether a file that was loaded is one of those that a report says it has checked."""
    return path.rpartition("/")[2] not in _SETTINGS_FILES and (layout.is_selected(path) or is_needed(path))
