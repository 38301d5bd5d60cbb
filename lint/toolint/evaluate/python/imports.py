"""`import` statements."""

from __future__ import annotations

import ast
from functools import partial
from typing import TYPE_CHECKING

from toolint.evaluate.core.values import MISSING, External, Lazy, Module, Value, name_of
from toolint.evaluate.python import exceptions, names
from toolint.evaluate.python.modules import is_standard
from toolint.index.imports import Location
from toolint.index.scopes import names_in
from toolint.model import TRUE, Condition
from toolint.model.condition import module_is_installed
from toolint.project.files import join, parent
from toolint.project.scans import has_line_with

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter


def run_import(it: Interpreter, node: ast.Import) -> None:
    for alias in node.names:
        found = it.importer.find(alias.name)
        require(it, found)
        if not alias.asname:
            found = _top_package(it, found, alias.name)
        names.write(it, alias.asname or alias.name.partition(".")[0], found)


def run_import_from(it: Interpreter, node: ast.ImportFrom) -> None:
    wanted = [alias.name for alias in node.names if alias.name != "*"]
    origin, dotted = it.env.module.file, node.module or ""
    location = it.importer.search_path.find(origin, dotted, node.level, wanted)
    can_wait = it.probe or (it.is_beside_roles and not (location and _is_for_effect(it, node, location)))
    if location and can_wait and "*" not in (alias.name for alias in node.names):
        # Most of what such code imports has no part in any text, so a module is read only once a name is used.
        source = partial(it.importer.find, dotted, node.level, wanted, origin)
        for alias in node.names:
            it.env.vars[alias.asname or alias.name] = Lazy(
                partial(lambda name: _member(it, source(), name), alias.name), location.file
            )
        return
    found = it.importer.find(dotted, node.level, wanted)
    require(it, found)
    for alias in node.names:
        if alias.name != "*":
            names.write(it, alias.asname or alias.name, _member_now_or_later(it, found, alias.name))
            continue
        it.env.module.star_imports.append(found)
        for name in it.importer.public_names(found) if isinstance(found, Module) else ():
            names.write(it, name, _member_now_or_later(it, found, name))


def _is_for_effect(it: Interpreter, node: ast.ImportFrom, package: Location) -> bool:
    """A function that imports a package's modules and never uses them wants what they register."""
    if package.folder is None or not it.calls:
        return False
    return names_in(it.calls[-1].function.node).isdisjoint(alias.asname or alias.name for alias in node.names)


def is_installed(it: Interpreter, found: Value) -> Condition:
    package = name_of(found).partition(".")[0]
    return (
        module_is_installed(package) if _is_third_party(it, found) and not it.dependencies.requires(package) else TRUE
    )


def _is_third_party(it: Interpreter, found: Value) -> bool:
    return isinstance(found, External) and not is_standard(found.name) and not it.libraries.owner(found.name)


def require(it: Interpreter, found: Value) -> None:
    """An import fails where its module is not installed; outside a `try` or a tool, the module is simply needed."""
    module = it.env.module
    needs = found.needs if isinstance(found, Module) else set()
    if not it.tries and not it.probe and not it.calls and it.path is TRUE:
        is_third_party = _is_third_party(it, found)
        module.needs |= {name_of(found).partition(".")[0]} if is_third_party else needs
    elif it.tries and not it.probe:
        for package in sorted(needs - module.needs):
            if _is_optional(it, package):
                it.under(~module_is_installed(package), lambda: exceptions.throw_builtin(it, "ModuleNotFoundError"))
    if it.tries or it.probe:
        it.under(~is_installed(it, found), lambda: exceptions.throw_builtin(it, "ModuleNotFoundError"))


def _is_optional(it: Interpreter, package: str) -> bool:
    """A guarded import of one's own module is often mere caution, so the project must name what may be absent."""
    word, file = rf"(?i)(?<![\w.-]){package.replace('_', '[-_]')}\b", it.env.module.file
    is_advised = bool(file) and it.files.scan(file, has_line_with, "install", word)
    return it.dependencies.is_extra(package) or (is_advised and not it.dependencies.requires(package))


def _member(it: Interpreter, source: Value, name: str) -> Value:
    return it.attribute(source, name)


def _member_now_or_later(it: Interpreter, source: Value, name: str) -> Value:
    if isinstance(source, Module) and not source.is_finished and it.importer.member(source, name) is MISSING:
        return Lazy(lambda: _member(it, source, name))  # an import cycle
    return _member(it, source, name)


def _top_package(it: Interpreter, found: Value, dotted: str) -> Value:
    depth = dotted.count(".")
    if not isinstance(found, Module):
        return External(dotted.partition(".")[0])
    if depth == 0:
        return found
    folder = found.file if found.folder is None else found.folder
    for _ in range(depth):
        folder = parent(folder)
    package = join(folder, "__init__.py")
    return it.importer.load(Location(package if it.files.is_file(package) else "", folder))
