"""Finds the files that count, and the scope that each belongs to."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from toolint.model import Gap, Span
from toolint.project.files import Files, ancestors, join, lies_in, parent, suffix
from toolint.project.gitignore import GitIgnore
from toolint.project.limits import MAX_LINKED_ENTRIES
from toolint.project.root import PROJECT_MARKERS

LOCK_NAME = "toolint.lock.json"
RECORDINGS_FOLDER, RECORDING_SUFFIX = "toolint-requests", ".recorded.json"
RECORDING = r"(?i:\.recorded\.json)\Z"

_TOOLING_FOLDERS = frozenset({
    ".git", ".hg", ".svn", ".tox", ".nox", ".eggs", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".venv",
    ".ipynb_checkpoints", "__pycache__", "node_modules", "site-packages",
})  # fmt: skip
_IN_ENVIRONMENTS = ("pyvenv.cfg", "conda-meta")
_TEST_FOLDERS = frozenset({"test", "tests", "__tests__", "testdata", "unit_tests", "integration_tests"})
_TEST_FILE = re.compile(r"(test_.*|.*_test|conftest)\.py|.*_test\.go|.*\.(test|spec)\.(?!md$)\w+")
_HOST_FOLDERS = ("agent", "agents", "command", "commands", "skills", "plugins")
_FOR_AGENTS = r"(?i)agent|prompt|skill|\.claude|\.mcp"


def scope_of(files: Files, path: str) -> str:
    """The nearest folder at or above `path` that is marked as a project, else the root."""
    for folder in (path, *ancestors(path)) if files.is_folder(path) else ancestors(path):
        if is_scope(files, folder):
            return folder
    return ""


def is_scope(files: Files, folder: str) -> bool:
    entries = files.entries(folder)
    # A `setup.py` inside a package is a module, not a build script.
    return any(name in entries for name in PROJECT_MARKERS if name != "setup.py" or "__init__.py" not in entries)


def is_under(files: Files, named: Collection[str], path: str) -> bool:
    """Whether it lies under a named path, as it is spelt or behind a link."""
    return "" in named or any(up in named for each in (path, files.real(path)) for up in (each, *ancestors(each)))


class ScopeFiles(NamedTuple):
    folder: str
    paths: tuple[str, ...]
    unlisted: tuple[Gap, ...] = ()  # folders and links whose files could not be listed
    named: tuple[str, ...] = ("",)  # the paths of the walk that found it


class Walk:
    """For a run on `named` paths. Tests, environments and ignored files count only when named."""

    def __init__(self, files: Files, named: tuple[str, ...], excluded: Callable[[str], bool]) -> None:
        self.files = files
        self.named = named
        self.git = GitIgnore(files)
        self._excluded = excluded
        self._named_or_above = {path for named in self.named for path in (named, *ancestors(named))}
        self._named = frozenset(self.named)
        self._linked_entries = 0
        self._installed: dict[str, set[str]] = {}

    def scopes(self) -> list[ScopeFiles]:
        """The scopes that hold a named path or lie below one, each with all of its files."""
        found: dict[str, dict[str | Gap, None]] = {}
        for top in sorted({scope_of(self.files, named) for named in self.named}):
            if top not in found:
                for scope, item in self._walk(top, top):
                    found.setdefault(scope, {})[item] = None
        scopes = (
            ScopeFiles(
                folder,
                tuple(item for item in items if isinstance(item, str) and not self._is_repeat(item, folder)),
                tuple(item for item in items if isinstance(item, Gap)),
                self.named,
            )
            for folder, items in sorted(found.items())
        )
        return [scope for scope in scopes if scope.paths or scope.unlisted]

    def _walk(self, folder: str, scope: str) -> Iterator[tuple[str, str | Gap]]:
        listing = self.files.store.listing(folder)
        if self.files.real(folder) != folder:
            self._linked_entries += len(listing)
            if self._linked_entries > MAX_LINKED_ENTRIES:
                yield scope, _unlisted(folder, f"links lead to more than {MAX_LINKED_ENTRIES:,} files")
                return
        if reason := self.files.store.unlisted.get(folder):
            yield scope, _unlisted(folder, reason)
        for name, (kind, target) in listing.items():
            path = join(folder, name)
            leads_to_named = path in self._named_or_above
            if not leads_to_named and self._is_skipped(path, name, folder=kind == "folder"):
                continue
            if kind is None:
                if re.search(_FOR_AGENTS, path[len(scope) :]):
                    yield scope, Gap(Span(path), "this link leads outside the project, or to nothing", "file")
            elif kind == "file":
                if name != LOCK_NAME:  # our own record: neither a list of tools nor a prompt of the project's
                    yield scope, path
            elif target is not None and any(lies_in(self.files.real(above), target) for above in ancestors(path)):
                continue  # the link leads back to where the walk came from
            elif not is_scope(self.files, path):
                yield from self._walk(path, scope)
            elif leads_to_named or is_under(self.files, self._named, path):
                yield from self._walk(path, path)

    def _is_repeat(self, path: str, scope: str) -> bool:
        """Whether a link to a folder shows a file that is listed anyway. Markdown means another thing in each place."""
        folder = parent(path)
        if (real := self.files.real(folder)) == folder or suffix(path) == ".md":
            return False
        is_listed = not any(
            self._is_skipped(up, up.rpartition("/")[2], folder=True) for up in (real, *ancestors(real)) if up
        )
        return is_listed and scope_of(self.files, real) == self.files.real(scope)

    def _is_skipped(self, path: str, name: str, *, folder: bool) -> bool:
        if folder and (name in _TOOLING_FOLDERS or any(each in self.files.entries(path) for each in _IN_ENVIRONMENTS)):
            return True
        if folder and name.lower() in self._installed_in(parent(path)):
            return True
        if folder and name in _TEST_FOLDERS and not self._is_for_a_host(path):
            return True
        if not folder and _TEST_FILE.fullmatch(name) and not self._in_named(path, _is_test_folder):
            return True
        if self._excluded(path + "/" if folder else path):
            return True
        return self.git.ignores(path, folder=folder) and not self._in_named(path, self._is_ignored_folder)

    def _installed_in(self, folder: str) -> set[str]:
        """The packages that `pip install --target` has put there. One alone may be the project's own wheel."""
        if folder not in self._installed:
            found = {
                each.partition("-")[0].lower() for each in self.files.entries(folder) if each.endswith(".dist-info")
            }
            self._installed[folder] = found if len(found) > 1 else set()
        return self._installed[folder]

    def _is_for_a_host(self, folder: str) -> bool:
        """Whether a folder called `test` is a skill, a plugin, or a group of skills, commands or subagents."""
        entries = self.files.entries
        if any("SKILL.md" in entries(above) for above in ancestors(folder)):
            return False  # the tests of a skill
        if "SKILL.md" in entries(folder) or ".claude-plugin" in entries(folder):
            return True
        return any(
            (name == "skills" and any("SKILL.md" in entries(join(folder, each)) for each in entries(folder)))
            or (name in _HOST_FOLDERS and (home.rpartition("/")[2][:1] == "." or ".claude-plugin" in entries(home)))
            for home, _, name in (above.rpartition("/") for above in ancestors(folder))
        )

    def _in_named(self, path: str, test: Callable[[str], bool]) -> bool:
        return any(above and above in self._named and test(above) for above in ancestors(path))

    def _is_ignored_folder(self, folder: str) -> bool:
        return self.git.ignores(folder, folder=True)


def _unlisted(folder: str, reason: str) -> Gap:
    return Gap(Span(folder), f"the files of this folder were left out, since {reason}", "file")


def _is_test_folder(folder: str) -> bool:
    return not _TEST_FOLDERS.isdisjoint(folder.split("/"))
