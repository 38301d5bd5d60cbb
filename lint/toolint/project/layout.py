"""Which folder is the root, which files count, and which scope each belongs to."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from toolint.errors import ToolintError
from toolint.project.files import Files, Unreadable, ancestors, join, lies_in, parent
from toolint.project.limits import MAX_WILDCARDS

LOCK_NAME = "toolint.lock.json"

_SCOPE_MARKERS = ("toolint.toml", "pyproject.toml", "setup.py", "requirements.txt", "package.json", ".claude-plugin")
_SKIPPED_FOLDERS = frozenset({
    ".git", ".hg", ".svn", ".tox", ".nox", ".eggs", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".venv",
    ".ipynb_checkpoints", "__pycache__", "node_modules", "site-packages",
    "test", "tests", "__tests__", "testdata", "unit_tests", "integration_tests",
})  # fmt: skip
_TEST_FILE = re.compile(r"(test_.*|.*_test|conftest)\.py|.*\.(test|spec)\.\w+")

_Matcher = Callable[[str], bool | None]


def find_root(paths: Sequence[Path], cwd: Path) -> Path:
    """The git top level, else the working directory when the paths lie in it, else the folder that holds them."""
    real = [path.resolve() for path in paths]
    common = real[0] if real[0].is_dir() else real[0].parent
    while not all(path.is_relative_to(common) for path in real) and common != common.parent:
        common = common.parent
    for folder in (common, *common.parents):
        if (folder / ".git").exists():
            return folder
    return cwd.resolve() if common.is_relative_to(cwd.resolve()) else common


def refuse_link_out(path: Path) -> None:
    """A pull request can swap any path that a CI job names for a link to somewhere else on the machine."""
    for link in filter(os.path.islink, (path, *path.parents)):
        folder = Path(os.path.realpath(link.parent))
        top = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)
        if top and not Path(os.path.realpath(link)).is_relative_to(top):
            raise ToolintError(f"`{link.name}` is a link that leads outside {top}; name its target instead.")


def scope_of(files: Files, path: str) -> str:
    """The nearest folder at or above `path` that is marked as a project, else the root."""
    for folder in (path, *ancestors(path)) if files.is_folder(path) else ancestors(path):
        if is_scope(files, folder):
            return folder
    return ""


def is_scope(files: Files, folder: str) -> bool:
    entries = files.entries(folder)
    # A `setup.py` inside a package is a module, not a build script.
    return any(name in entries for name in _SCOPE_MARKERS if name != "setup.py" or "__init__.py" not in entries)


@dataclass(frozen=True)
class ScopeFiles:
    folder: str
    paths: tuple[str, ...]


class Layout:
    """The files that a run on `named` paths looks at. Tests, environments and ignored files count only when named."""

    def __init__(self, files: Files, named: Sequence[str], excluded: Callable[[str], bool] = lambda _: False) -> None:
        self.files = files
        self.named = tuple(named)
        self._excluded = excluded
        self._ignore_files: dict[str, _Matcher | None] = {}

    def at(self, folder: str) -> Layout:
        """That of a run on another folder of the root."""
        return Layout(self.files, [folder], self._excluded)

    def is_selected(self, path: str) -> bool:
        return any(lies_in(path, named) for named in self.named)

    def is_ignored_by_git(self, path: str, *, folder: bool = False) -> bool:
        for above in ancestors(path):
            if matcher := self._ignore_file(above):
                verdict = matcher(path[len(above) :].lstrip("/") + ("/" if folder else ""))
                if verdict is not None:
                    return verdict
        return False

    def scopes(self) -> list[ScopeFiles]:
        """The scopes that hold a named path or lie below one, each with all of its files."""
        found: dict[str, dict[str, None]] = {}
        for top in sorted({scope_of(self.files, named) for named in self.named}):
            if top not in found:
                for scope, path in self._walk(top, top):
                    found.setdefault(scope, {})[path] = None
        return [ScopeFiles(folder, tuple(paths)) for folder, paths in sorted(found.items())]

    def _walk(self, folder: str, scope: str) -> Iterator[tuple[str, str]]:
        for name, kind in self.files.entries(folder).items():
            path = join(folder, name)
            leads_to_named = any(lies_in(named, path) for named in self.named)
            if not leads_to_named and self._is_skipped(path, name, folder=kind == "folder"):
                continue
            if kind == "file":
                if name != LOCK_NAME:  # our own record: neither a list of tools nor a prompt of the project's
                    yield scope, path
            elif not is_scope(self.files, path):
                yield from self._walk(path, scope)
            elif leads_to_named or self.is_selected(path):
                yield from self._walk(path, path)

    def _is_skipped(self, path: str, name: str, *, folder: bool) -> bool:
        if folder and (name in _SKIPPED_FOLDERS or {"pyvenv.cfg", "conda-meta"} & self.files.entries(path).keys()):
            return True
        if not folder and _TEST_FILE.fullmatch(name) and not self._in_named(path, _is_test_folder):
            return True
        if self._excluded(path + "/" if folder else path):
            return True
        return self.is_ignored_by_git(path, folder=folder) and not self._in_named(path, self._is_ignored_folder)

    def _in_named(self, path: str, test: Callable[[str], bool]) -> bool:
        return any(named and lies_in(parent(path), named) and test(named) for named in self.named)

    def _is_ignored_folder(self, folder: str) -> bool:
        return self.is_ignored_by_git(folder, folder=True)

    def _ignore_file(self, folder: str) -> _Matcher | None:
        if folder not in self._ignore_files:
            self._ignore_files[folder] = None
            if ".gitignore" in self.files.entries(folder):
                try:
                    lines = (
                        self.files.read_bytes(join(folder, ".gitignore")).decode("utf-8-sig", "replace").splitlines()
                    )
                except Unreadable:
                    return None
                self._ignore_files[folder] = ignore_matcher(lines)
        return self._ignore_files[folder]


def is_too_wild(pattern: str) -> bool:
    return len(re.findall(r"\*++/?+(?=.)", pattern.removeprefix("**/"))) > MAX_WILDCARDS


def ignore_matcher(lines: Sequence[str]) -> _Matcher:
    """Says of a path whether git-style patterns ignore it (True), keep it (False) or pass over it (None)."""
    from pathspec import GitIgnoreSpec

    lines = [line for line in lines if not is_too_wild(line)]

    def is_valid(line: str) -> bool:
        try:
            GitIgnoreSpec.from_lines([line])
        except (ValueError, re.error):
            return False
        return True

    try:
        spec = GitIgnoreSpec.from_lines(lines)
    except (ValueError, re.error):  # git passes over a malformed line
        spec = GitIgnoreSpec.from_lines(filter(is_valid, lines))
    return lambda path: spec.check_file(path).include


def _is_test_folder(folder: str) -> bool:
    return any("test" in part for part in folder.split("/") if part in _SKIPPED_FOLDERS)
