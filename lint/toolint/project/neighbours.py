"""Finds the scopes outside the named paths that may read a file inside them.

`toolint check prompts` must check `service/agent.py` if that reads `../prompts/system.md`, yet checking one project of
a monorepo must not evaluate all the others. Code that reaches a file outside its scope has to spell the folder at
which their paths part, list a folder above it, or import a module that does. A search for those rules out the rest.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence

from toolint.project.files import Files, ancestors, join, lies_in, parent, stem, suffix
from toolint.project.layout import Layout
from toolint.project.notebooks import PYTHON_SUFFIXES, is_notebook
from toolint.project.scans import has_match
from toolint.project.scope_paths import ScopePaths
from toolint.project.scripts import SCRIPT_SUFFIXES, is_source
from toolint.project.walk import ScopeFiles, scope_of

_MAY_NAME_A_PATH = frozenset(
    {*PYTHON_SUFFIXES, *SCRIPT_SUFFIXES, ".json", ".yaml", ".yml", ".toml", ".j2", ".jinja", ".jinja2"}
)
_LISTS_A_FOLDER = r"""glob\(|iterdir\(|listdir\(|scandir\(|\bos\.walk\(|["' /]\*/"""
_STARTS_IN_THE_PROJECT = (
    r"""\(__file__\)|(?:(?<![\w)])glob\.i?glob\(|[=:] \[?)["']?[./]*\*/|(?:Path|dir|walk)\(["']\.+["']"""
)
# Where a word, here `%(w)s`, is part of a path, and not of a sentence or a list of choices.
_AS_A_PATH = (
    r"""(?<![\w-])%(w)s[/\\]|[/\\]%(w)s(?![\w-])|(?:[/=:]|\w\(|^)[ \t-]*["']%(w)s["'](?!:)"""
    r"""|(?:join\w*|Path|Loader)\(.{0,200}["']%(w)s["']|[:-] %(w)s\r?$"""
)
_AS_A_MODULE = r"""^[ \t]*(?:from +\.*|import +(?:[\w. ]{1,200}+, *)?)%(w)s\b|(?:["']|: )%(w)s[.:]\w|\(["']%(w)s["']"""
_AS_A_MODULE += r"""|\bfrom +["']%(w)s["'/]"""


def neighbours(whole: Layout, own: Sequence[ScopeFiles], targets: Collection[str]) -> list[ScopeFiles]:
    """Those scopes of the `whole` root, besides `own`, that may read a file at or below one of `targets`."""
    files, known = whole.files, {scope.folder for scope in own}
    others = [scope for scope in whole.scopes() if scope.folder not in known]
    if not others:
        return []
    for scope in (*own, *others):
        ScopePaths(files, scope).named("")  # any file that comes or goes may change the answer
    readers = {scope: [*_readers(files, scope, targets)] for scope in (*own, *others)}
    # A helper module may do the reading for whoever imports it.
    code = {path for found in readers.values() for path in found if is_source(path) and not is_notebook(path)}
    modules = {name for path in (*targets, *code) for name in _import_names(files, path)}
    return [scope for scope in others if readers[scope] or _imports_any(files, scope, modules)]


def _readers(files: Files, scope: ScopeFiles, targets: Collection[str]) -> Iterator[str]:
    """The files of a scope that may name the path of a target."""
    words, forks = set[str](), set[str]()
    for target in targets:
        fork = next(above for above in (target, *ancestors(target)) if lies_in(scope.folder, above))
        words.add(target[len(fork) :].lstrip("/").partition("/")[0])
        forks.add(fork)
    is_above, fork_names = scope.folder in forks, {fork.rpartition("/")[2] for fork in forks}

    def lists_above(path: str) -> bool:
        if not files.scan(path, has_match, _LISTS_A_FOLDER):
            return False
        return (
            files.scan(path, has_match, _STARTS_IN_THE_PROJECT)
            if is_above
            else _has(files, path, _AS_A_PATH, fork_names)
        )

    for path in scope.paths:
        is_link = (real := files.real(path)) != path and any(lies_in(real, target) for target in targets)
        if is_link or (_may_name_a_path(files, path) and (_has(files, path, _AS_A_PATH, words) or lists_above(path))):
            yield path


def _import_names(files: Files, path: str) -> set[str]:
    """The first words of the imports that can lead to a file, or into a folder, from another scope."""
    scope = scope_of(files, path)
    tops = ("", scope, join(scope, "src"))
    names = {stem(path[len(top) :].lstrip("/").partition("/")[0]) for top in tops if lies_in(path, top)}
    if files.is_readable(manifest := join(scope, "package.json")):
        names.update(re.findall(r'"name"\s*:\s*"([^"]+)"', files.read_bytes(manifest).decode(errors="replace"))[:1])
    for top in tops[1:]:
        if lies_in(top, path):
            names.update(name for name in files.entries(top) if "__init__.py" in files.entries(join(top, name)))
    return names | (
        {stem(path)} if "__init__.py" not in files.entries(parent(path)) and suffix(path) == ".py" else set()
    )


def _imports_any(files: Files, scope: ScopeFiles, modules: set[str]) -> bool:
    """A module of the scope's own hides another scope's of the same name."""
    code = (path[len(scope.folder) :].removesuffix(".py") for path in scope.paths if suffix(path) == ".py")
    foreign = modules.difference(*(path.split("/") for path in code))
    return any(_may_name_a_path(files, path) and _has(files, path, _AS_A_MODULE, foreign) for path in scope.paths)


def _may_name_a_path(files: Files, path: str) -> bool:
    return suffix(path) in _MAY_NAME_A_PATH and files.is_readable(path)


def _has(files: Files, path: str, context: str, words: set[str]) -> bool:
    return any(files.scan(path, has_match, "(?m)" + context % {"w": re.escape(word)}, word) for word in words if word)
