"""Says whether the project defines a name anywhere. Only a name that it does not is surely none of its tools."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from toolint.config.dependencies import workspace_members
from toolint.model import Scope
from toolint.project.files import ancestors, parent, stem, suffix
from toolint.project.layout import scope_of
from toolint.project.scans import has_match
from toolint.readers.context import Context

CODE_SUFFIXES = frozenset({".py", ".ts", ".tsx", ".js", ".mjs", ".cjs", ".go", ".rs", ".java", ".kt", ".cs", ".rb"})
_DATA_SUFFIXES = frozenset({".json", ".toml", ".yaml", ".yml"})
_IN_CODE = r"""(?:def|class|fn|func|function|const|let|var) +NAME\b|"NAME"|'NAME'|\bNAME *=[^=]"""
_IN_DATA = r"""(?m)"NAME"|'NAME'|^[ \t]*NAME *[:=]|[-:\[,] *NAME *(?:[,\]\r]|$)"""


def with_defined_names(context: Context, scope: Scope) -> Scope:
    files, all_paths = context.files, cache(lambda: _paths(context, scope))

    def is_in(path: str, name: str) -> bool:
        pattern = _IN_CODE if suffix(path) in CODE_SUFFIXES else _IN_DATA if suffix(path) in _DATA_SUFFIXES else None
        if pattern is None or not files.is_readable(path):
            return False
        return files.scan(path, has_match, pattern.replace("NAME", re.escape(name)), name)

    @cache
    def defines(name: str) -> bool:
        """A class may give a tool its name in another case, as `ReadFileTool` does."""
        as_class = name.title().replace("_", "")
        spellings = dict.fromkeys((name, as_class, f"{as_class}Tool"))
        return any(stem(path) == name or any(is_in(path, each) for each in spellings) for path in all_paths())

    return replace(scope, defines=defines)


def _paths(context: Context, scope: Scope) -> list[str]:
    """Also those of the projects that it builds its roles with, and of its workspace."""
    files, own = context.files, scope.folder
    homes = {scope_of(files, role.span.file) for role in scope.roles}
    homes.update(each for each in (own, *ancestors(own)) if workspace_members(files, each))
    others = (
        each
        for home in sorted(homes)
        if home != own or workspace_members(files, own)
        for each in context.layout.at(home).scopes()
    )
    return list(
        dict.fromkeys([*context.scope.paths, *(path for each in others for path in each.paths), *_around(context)])
    )


def _around(context: Context) -> Iterator[str]:
    """The code of the project that holds this one, as an application holds its plugins."""
    if own := context.scope.folder:
        home = scope_of(context.files, parent(own))
        found = (each for each in context.layout.at(home).scopes() if each.folder == home)
        yield from (path for each in found for path in each.paths if suffix(path) == ".py")
