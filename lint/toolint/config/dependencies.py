"""The packages that a project declares in `pyproject.toml` or `requirements.txt`, and their versions."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from toolint.project.files import Files, Unreadable, ancestors, join
from toolint.syntax.documents import load_document

if TYPE_CHECKING:  # `packaging` is imported only once a question is asked
    from toolint.config.requirements import Package

_LOCK_FILES = ("uv.lock", "poetry.lock", "pdm.lock")
_SETUP_FILES = ("setup.cfg", "setup.py")
_AFFIXES = re.compile(r"^(?:python_|py(?=\w{3}))|_(?:python|py|sdk|binary|cpu|headless|client)(?=_|$)")
# Packages whose import name can't be derived from the distribution's.
_DISTRIBUTIONS = {"bs4": "beautifulsoup4", "cv2": "opencv", "fitz": "mupdf", "pil": "pillow", "sklearn": "scikit_learn"}


class Dependencies:
    """From `pyproject.toml` and `requirements.txt`, in the scope's folder or else the nearest above."""

    def __init__(self, files: Files, scope: str) -> None:
        self._files = files
        self._scope = scope

    def requires(self, module: str) -> bool:
        """Whether every installation has this top-level module."""
        return _lists(self._declared[0], module)

    def is_extra(self, module: str) -> bool:
        return _lists(self._declared[1], module) and not self.requires(module)

    def is_older_than(self, distribution: str, version: tuple[int, int, int]) -> bool:
        """Whether a fresh installation stays below this version."""
        package = self._package(distribution)
        return package is not None and package.is_older_than(version)

    def is_at_least(self, distribution: str, version: tuple[int, int, int]) -> bool:
        """Whether every earlier version is ruled out."""
        package = self._package(distribution)
        return package is not None and package.is_at_least(version)

    def major_version(self, distribution: str) -> int | None:
        """None unless it is pinned."""
        package = self._package(distribution)
        return package.major_version if package else None

    def entry_points(self, group: str) -> dict[str, str] | None:
        """Those of a group that the project declares itself. None if a file that we don't read may declare some."""
        found: dict[str, str] = {}
        for folder in (self._scope, *ancestors(self._scope)):
            entries = self._files.entries(folder)
            with suppress(Unreadable):
                if any(
                    group in self._files.read_source(join(folder, name)) for name in _SETUP_FILES if name in entries
                ):
                    return None
                manifest = (
                    load_document(self._files, join(folder, "pyproject.toml")) if "pyproject.toml" in entries else {}
                )
                for table in (("project", "entry-points"), ("tool", "poetry", "plugins")):
                    found |= {str(name): str(each) for name, each in _table(manifest, *table, group).items()}
        return found

    def _package(self, distribution: str) -> Package | None:
        """From a lock file, or else the requirement."""
        if locked := self._locked(distribution):
            return locked
        required, extras = self._declared
        return (extras | required).get(_import_name(distribution))

    def _locked(self, distribution: str) -> Package | None:
        from toolint.config.requirements import from_pip

        # A lock file can be megabytes of TOML, which takes far longer to parse than to search.
        found = re.search(rf'\nname = "{re.escape(distribution)}"\r?\nversion = "([^"]*)"', self._lock)
        return from_pip(f"{distribution}=={found[1]}") if found else None

    @cached_property
    def _lock(self) -> str:
        for folder in (self._scope, *ancestors(self._scope)):
            for name in filter(self._files.entries(folder).__contains__, _LOCK_FILES):
                with suppress(Unreadable):
                    return self._files.read_source(join(folder, name))
        return ""

    @cached_property
    def _declared(self) -> tuple[dict[str, Package], dict[str, Package]]:
        required: dict[str, Package] = {}
        extras: dict[str, Package] = {}
        for folder in (self._scope, *ancestors(self._scope)):
            for package, is_optional in self._listed_in(folder):
                if package is not None:
                    (extras if is_optional or package.has_marker else required)[_import_name(package.name)] = package
            if required or extras:
                break
        return required, extras

    def _listed_in(self, folder: str) -> Iterator[tuple[Package | None, bool]]:
        """Each package, and whether it is optional."""
        from toolint.config.requirements import from_pip, from_poetry

        entries = self._files.entries(folder)
        lines, manifest = [], {}
        with suppress(Unreadable):
            if "requirements.txt" in entries:
                lines = self._files.read_source(join(folder, "requirements.txt")).split("\n")
            if "pyproject.toml" in entries:
                manifest = load_document(self._files, join(folder, "pyproject.toml"))
        project = _table(manifest, "project")
        for line in (*lines, *_strings(project.get("dependencies"))):
            yield from_pip(line), False
        for extra in _table(project, "optional-dependencies").values():
            yield from ((from_pip(line), True) for line in _strings(extra))
        for name, wanted in _table(manifest, "tool", "poetry", "dependencies").items():
            details = wanted if isinstance(wanted, dict) else {"version": wanted}
            constraint = details.get("version")
            yield from_poetry(name, constraint if isinstance(constraint, str) else ""), bool(details.get("optional"))


def _table(data: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def _strings(data: object) -> list[str]:
    return [item for item in data if isinstance(item, str)] if isinstance(data, list) else []


def _import_name(distribution: str) -> str:
    from packaging.utils import canonicalize_name

    return canonicalize_name(distribution).replace("-", "_")


def _lists(distributions: Iterable[str], module: str) -> bool:
    """A module may lack words of its distribution's name, as `strands_tools` does of `strands-agents-tools`."""
    wanted = _DISTRIBUTIONS.get(module.lower(), _import_name(module))
    return any(
        wanted in (name, _AFFIXES.sub("", name), name.replace("_", ""), re.sub(r"_.+_", "_", name))
        or name.startswith(f"{wanted}_")
        for name in distributions
    )


def manifest_setting(files: Files, folder: str, *keys: str) -> Any:
    """A value of a folder's `pyproject.toml`. None if it has none."""
    try:
        data = load_document(files, join(folder, "pyproject.toml"))
    except Unreadable:
        return None
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def workspace_members(files: Files, folder: str) -> list[str]:
    """The folders that a uv workspace lists."""
    members = manifest_setting(files, folder, "tool", "uv", "workspace", "members")
    globs = [each for each in members if isinstance(each, str)] if isinstance(members, list) else []
    return [path for glob in globs for path in files.glob(folder, glob)]
