"""Questions that go down through folders. A result that asks one depends on the answer, and not on all that they hold.

Ask them through `Files.descend`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from posixpath import join
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from toolint.project.files import Files

_WORKSPACE_DEPTH = 3
_NO_PROJECTS = ("node_modules", "tests", "__pycache__")


def matches(files: Files, folder: str, pattern: str) -> list[str]:
    """The paths below `folder` that match `pattern`, in which `**` is any number of folders."""
    parts = [part for part in pattern.split("/") if part not in ("", ".")]
    return sorted(_matches(files, folder, [*parts, "*"] if parts[-1:] == ["**"] else parts, set()))


def workspace_packages(files: Files) -> list[str]:
    """The folders of the top-level packages of the projects below the root."""
    found, level = [], [""]
    for _ in range(_WORKSPACE_DEPTH):
        level = [each for folder in level for each in _source_folders(files, folder) if not _is_package(files, each)]
        for project in (folder for folder in level if "pyproject.toml" in files.entries(folder)):
            inside = (each for root in (project, join(project, "src")) for each in _source_folders(files, root))
            found += [each for each in inside if _is_package(files, each)]
    return found


DESCENTS: dict[str, Callable[..., list[str]]] = {each.__name__: each for each in (matches, workspace_packages)}


def _matches(files: Files, folder: str, parts: list[str], seen: set[tuple[str, int]]) -> Iterator[str]:
    state = (files.real(folder) if parts else folder, len(parts))
    if state in seen:  # `**/**`, `*/..` and links reach one folder in very many ways
        return
    seen.add(state)
    if not parts:
        yield folder
    elif parts[0] == "..":
        if folder:
            yield from _matches(files, folder.rpartition("/")[0], parts[1:], seen)
    elif parts[0] == "**":
        yield from _matches(files, folder, parts[1:], seen)
        for name, kind in files.entries(folder).items():
            if kind == "folder" and not name.startswith(".") and name != "node_modules":
                yield from _matches(files, join(folder, name), parts, seen)
    else:
        entries = files.entries(folder)
        for name in entries if re.search(r"[*?[]", parts[0]) else filter(entries.__contains__, parts[:1]):
            if (name == parts[0] or fnmatchcase(name, parts[0])) and (entries[name] != "file" or len(parts) == 1):
                yield from _matches(files, join(folder, name), parts[1:], seen)


def _source_folders(files: Files, folder: str) -> list[str]:
    entries = files.entries(folder)
    names = () if "pyvenv.cfg" in entries else (name for name, kind in entries.items() if kind == "folder")
    return [join(folder, name) for name in names if name[0] != "." and name not in _NO_PROJECTS]


def _is_package(files: Files, folder: str) -> bool:
    return "__init__.py" in files.entries(folder)
