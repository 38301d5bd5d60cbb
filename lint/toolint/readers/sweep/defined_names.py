"""Says whether the project defines a name anywhere. Only a name that it does not is surely none of its tools."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache

from toolint.config.dependencies import workspace_members
from toolint.index.script.packages import Packages
from toolint.model import Role, RoleKind, Scope
from toolint.project.files import ancestors, parent, stem
from toolint.project.notebooks import PYTHON_SUFFIXES
from toolint.project.own_output import is_own_output
from toolint.project.scans import defined_names, has_match, has_match_outside_prose
from toolint.project.scope_paths import PYTHON, ScopePaths, ending_in
from toolint.project.scripts import SCRIPT_SUFFIXES
from toolint.project.walk import RECORDING_SUFFIX, scope_of
from toolint.readers.context import Context
from toolint.syntax.python.literals import STRING_OR_COMMENT

CODE_SUFFIXES = frozenset({*PYTHON_SUFFIXES, *SCRIPT_SUFFIXES, ".go", ".rs", ".java", ".kt", ".cs", ".rb"})
_CODE = ending_in(CODE_SUFFIXES)
_OTHER_CODE = ending_in(CODE_SUFFIXES.difference(PYTHON_SUFFIXES))
_DATA = rf"{ending_in(['.json', '.toml', '.yaml', '.yml'])}(?<!{re.escape(RECORDING_SUFFIX)})"
_IN_CODE = (
    r"""(?:def|class|fn|func|function|const|let|var) +NAME\b|"NAME"|'NAME'|\bNAME *=[^=]|\.NAME\("""
    r"|\bimport +(?:[({]\s*)?(?:\w+,\s*){0,100}NAME\b"
)
_IN_DATA = r"""(?m)"NAME"|'NAME'|^[ \t]*NAME *[:=]|[-:\[,] *NAME *(?:[,\]\r]|$)"""


def with_defined_names(context: Context, scope: Scope) -> Scope:
    """The searches are made when a rule asks, so they are no part of a stored scope."""
    projects = cache(lambda: _projects(context, scope))
    named_otherwise = {alias for tool in scope.tools for alias in tool.aliases}  # we have seen the names that they give

    def is_in(paths: ScopePaths, kinds: Mapping[str, str], name: str) -> bool:
        patterns = ((kind, pattern.replace("NAME", re.escape(name))) for kind, pattern in kinds.items())
        return any(
            paths.passing(kind, has_match_outside_prose, pattern, name, STRING_OR_COMMENT)
            if kind == PYTHON
            else not all(is_own_output(context.files, path) for path in paths.passing(kind, has_match, pattern, name))
            for kind, pattern in patterns
        )

    @cache
    def defines(name: str) -> bool:
        """A class may give a tool its name in another case, as `ReadFileTool` does. Code may add a prefix."""
        as_class = name.title().replace("_", "")
        classes = (each for each in (as_class, f"{as_class}Tool") if each not in named_otherwise)
        spellings = dict.fromkeys((name, *classes, name.rpartition("__")[2] or name))
        return any(
            any(stem(path) == name for path in paths.named(f"{re.escape(name)}{only}"))
            or any(is_in(paths, kinds, each) for each in spellings)
            for paths, kinds, only in projects()
        )

    def with_names(role: Role) -> Role:
        """Any name that the code defines or quotes may be a tool that we missed, so the sweep must not report it."""
        if role.kind is not RoleKind.SWEEP or context.config.tool_files:
            return role
        aliases = {alias for offer in role.offers for alias in offer.tool.aliases}
        return replace(
            role,
            further_words=lambda name: name not in aliases and bool(context.paths.holding(_CODE, defined_names, name)),
        )

    return replace(scope, defines=defines, roles=tuple(map(with_names, scope.roles)))


def _projects(context: Context, scope: Scope) -> list[tuple[ScopePaths, Mapping[str, str], str]]:
    """Each with its patterns by the kind of file, and with what must follow a name in a path.

    Besides its own: those that it builds its roles with, those of its workspace, and the code of the one that holds it.
    """
    files, own = context.files, scope.folder
    homes = {scope_of(files, role.span.file) for role in scope.roles}
    packages = Packages(files)
    tops = {each for each in (own, *ancestors(own)) if workspace_members(files, each) or packages.workspace(each)}
    others = {
        each.folder: ScopePaths(files, each)
        for home in sorted(homes - {own} | tops)
        for each in context.layout.at(home).scopes()
        if each.folder != own
    }
    kinds = {PYTHON: _IN_CODE, _OTHER_CODE: _IN_CODE, _DATA: _IN_DATA}
    found = [(paths, kinds, "") for paths in (context.paths, *others.values())]
    home = scope_of(files, parent(own))
    around = (each for each in (context.layout.at(home).scopes() if own else ()) if each.folder == home)
    return [*found, *((ScopePaths(files, each), {PYTHON: _IN_CODE}, r"\.py\Z") for each in around)]
