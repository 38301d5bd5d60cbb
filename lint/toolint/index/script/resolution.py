"""Finds the source file that an import means."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from toolint.index.script.packages import Packages, strings_in
from toolint.project.files import Files, join, normal, parent
from toolint.project.scripts import BUILD_FOLDERS, SCRIPT_SUFFIXES, is_generated

_COMPILED = r"(?:\.d)?\.(?:[cm]?[jt]s|[jt]sx)\Z"
# What a compiler's output may lie in: `dist`, `lib/esm`, `build/src` and so on.
_OUTPUT = rf"(?:(?:{'|'.join(BUILD_FOLDERS)}|lib)/)(?:(?:cjs|esm?|src|types)/)?"


def package_of(specifier: str) -> str:
    """`@scope/name` for `@scope/name/sub/path.js`. Deno's and Node's prefixes and versions are dropped."""
    found = re.match(r"(?:node:|npm:|jsr:|https://esm\.sh/)?((?:@[^/]*/)?[^/@]*)", specifier)
    return found[1] if found else specifier


class Resolver:
    def __init__(self, files: Files) -> None:
        self._files = files
        self.packages = Packages(files)
        self.resolve = cache(self._resolve)

    def source_for(self, home: str, built: str) -> str | None:
        """The source of a file, which may be one that the package in `home` compiles, such as `dist/index.js`."""
        inside = normal(built)
        bare = re.sub(rf"\A{_OUTPUT}", "", inside)
        sources = [join("src", bare), bare] if bare != inside else []
        is_output = inside.partition("/")[0] in BUILD_FOLDERS
        return self._first(join(home, each) for each in (*sources, *([] if is_output else [inside])))

    def _resolve(self, folder: str, specifier: str) -> str | None:
        """None for a third party's package, and for a file that is not there."""
        specifier = specifier.partition("?")[0]
        home = self.packages.home_of(folder)
        if specifier.startswith("."):
            path = normal(join(folder, specifier))
            top = f"{home}/" if home else ""
            is_built = path.startswith(top) and path[len(top) :].partition("/")[0] in BUILD_FOLDERS
            return self.source_for(home, path[len(top) :]) if is_built else self._first([path])
        aliases = self.packages.aliases(folder)
        if found := self._first(_mapped(aliases.paths, specifier)):
            return found
        if specifier.startswith("#"):
            return self._first_source(home, _mapped(self.packages.manifest(home).get("imports"), specifier))
        if aliases.base is not None and (found := self._first([join(aliases.base, specifier)])):
            return found
        package = package_of(specifier)
        local = self.packages.local(home, package)
        return None if local is None else self._in_package(local, "." + specifier.removeprefix(package))

    def _in_package(self, home: str, subpath: str) -> str | None:
        manifest = self.packages.manifest(home)
        exports = manifest.get("exports")
        is_by_path = isinstance(exports, dict) and any(key.startswith(".") for key in exports)
        targets = list(_mapped(exports if is_by_path else {".": exports}, subpath))
        if subpath == ".":
            targets += strings_in([manifest.get(key) for key in ("source", "module", "main", "types")])
        return self._first_source(home, [*targets, join("src", subpath), subpath])

    def _first_source(self, home: str, targets: Iterable[str]) -> str | None:
        return next(filter(None, (self.source_for(home, target) for target in targets)), None)

    def _first(self, paths: Iterable[str]) -> str | None:
        for path in map(normal, paths):
            if not path.startswith(("..", "/")) and not is_generated(path):
                for each in _spellings(path):
                    if self._files.entries(parent(each)).get(each.rpartition("/")[2]) == "file":
                        return each
        return None


def _spellings(path: str) -> Iterator[str]:
    """`./x.js` means `x.ts` where there is one."""
    bare = re.sub(_COMPILED, "", path)
    if bare == path:
        yield path
    elif not path.endswith(".d.ts"):
        yield from (re.sub(r"js(x?)\Z", r"ts\1", path), f"{bare}.tsx", path)
    yield from (bare + ending for ending in (*SCRIPT_SUFFIXES, ".json"))
    yield from (join(bare, f"index{ending}") for ending in SCRIPT_SUFFIXES)


def _mapped(table: Any, specifier: str) -> Iterator[str]:
    """The targets of the patterns that fit, the longest pattern first. A pattern may hold one `*`."""
    for pattern in sorted(table, key=len, reverse=True) if isinstance(table, Mapping) else ():
        before, star, after = pattern.partition("*")
        if specifier == pattern or (star and specifier.startswith(before) and specifier.endswith(after)):
            middle = specifier[len(before) : len(specifier) - len(after)]
            yield from (target.replace("*", middle) for target in strings_in(table[pattern]))
