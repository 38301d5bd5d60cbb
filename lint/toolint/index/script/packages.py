"""The settings that decide what an import means: `package.json`, `tsconfig.json` and the workspace."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from toolint.project.files import Files, Unreadable, ancestors, join, normal, parent
from toolint.syntax.documents import load_document
from toolint.syntax.jsonc import parse_jsonc

_MAX_EXTENDS = 10
_DEPENDENCY_TABLES = ("peerDependencies", "optionalDependencies", "devDependencies", "dependencies")


class Aliases(NamedTuple):
    """What a `tsconfig.json` adds to the meaning of imports. All paths are from the root."""

    base: str | None
    paths: dict[str, list[str]]


class Packages:
    def __init__(self, files: Files) -> None:
        self._files = files
        self.manifest = cache(self._manifest)
        self.home_of = cache(self._home_of)
        self.aliases = cache(self._aliases)
        self.workspace = cache(self._workspace)

    def dependencies(self, folder: str) -> dict[str, str]:
        tables = (_table(self.manifest(folder).get(name)) for name in _DEPENDENCY_TABLES)
        return {str(name): str(wanted) for table in tables for name, wanted in table.items()}

    def version(self, folder: str, package: str) -> tuple[int, int] | None:
        """The lowest major and minor version that the nearest manifest allows."""
        for each in (folder, *ancestors(folder)):
            if (wanted := self.dependencies(each).get(package)) is not None:
                found = re.match(r"[\^~>=v ]*(\d{1,9})(?:\.(\d{1,9}))?", wanted)
                return (int(found[1]), int(found[2] or 0)) if found else None
        return None

    def local(self, home: str, package: str) -> str | None:
        """The folder of a package that is part of this repository, as the one in `home` names it."""
        if self.manifest(home).get("name") == package:
            return home
        if linked := re.fullmatch(r"(?:file|link|portal):(.+)", self.dependencies(home).get(package, "")):
            folder = normal(join(home, linked[1]))
            return None if folder.startswith("..") else folder
        return next(
            (found[package] for top in (home, *ancestors(home)) if package in (found := self.workspace(top))), None
        )

    def _manifest(self, folder: str) -> dict[str, Any]:
        return self._settings(join(folder, "package.json"))

    def _home_of(self, folder: str) -> str:
        """The folder of the package that holds a folder."""
        return next((each for each in (folder, *ancestors(folder)) if "package.json" in self._files.entries(each)), "")

    def _workspace(self, top: str) -> dict[str, str]:
        listed = self.manifest(top).get("workspaces")
        listed = listed.get("packages") if isinstance(listed, dict) else listed
        listed = listed or self._settings(join(top, "pnpm-workspace.yaml")).get("packages")
        globs = [each for each in strings_in(listed) if not each.startswith("!")]
        manifests = (path for glob in globs for path in self._files.glob(top, join(glob, "package.json")))
        return {str(self.manifest(folder).get("name")): folder for folder in map(parent, manifests)}

    def _aliases(self, folder: str) -> Aliases:
        for name in ("tsconfig.json", "jsconfig.json"):
            if name in self._files.entries(folder):
                return self._read_aliases(join(folder, name), set())
        return self.aliases(parent(folder)) if folder else Aliases(None, {})

    def _read_aliases(self, path: str, seen: set[str]) -> Aliases:
        if path in seen or len(seen) > _MAX_EXTENDS or path.startswith(".."):
            return Aliases(None, {})
        seen.add(path)
        config, folder, found = self._settings(path), parent(path), Aliases(None, {})
        # A config that only refers to others, as Vite's does, leaves the paths to them.
        references = [_table(each).get("path") for each in _list(config.get("references"))]
        siblings = [each for each in strings_in(references) if each.endswith(".json")]
        for other in (*siblings, *strings_in(config.get("extends"))):
            inherited = self._read_aliases(normal(join(folder, other.removesuffix(".json") + ".json")), seen)
            found = Aliases(found.base if inherited.base is None else inherited.base, inherited.paths or found.paths)
        options = _table(config.get("compilerOptions"))
        base = normal(join(folder, options["baseUrl"])) if isinstance(options.get("baseUrl"), str) else found.base
        paths = {
            str(pattern): [normal(join(folder if base is None else base, each)) for each in strings_in(targets)]
            for pattern, targets in _table(options.get("paths")).items()
        }
        return Aliases(base, paths or found.paths)

    def _settings(self, path: str) -> dict[str, Any]:
        """Empty if the file is missing or broken. The imports that needed it then show as Gaps."""
        if path.rpartition("/")[2] not in self._files.entries(parent(path)):
            return {}
        try:
            if path.endswith(".json"):
                return _table(parse_jsonc(self._files.read_source(path), path))
            return _table(load_document(self._files, path))
        except Unreadable:
            return {}


def strings_in(data: object) -> Iterator[str]:
    """A string, or those in a list or a table, such as the conditions of an `exports` entry."""
    if isinstance(data, str):
        yield str(data)
    elif isinstance(data, (list, dict)):
        for part in data.values() if isinstance(data, dict) else data:
            yield from strings_in(part)


def _table(data: object) -> dict[str, Any]:
    return data if isinstance(data, dict) else {}


def _list(data: object) -> list[Any]:
    return data if isinstance(data, list) else []
