"""`importlib`, `pkgutil` and package resources."""

from __future__ import annotations

from functools import reduce
from typing import TYPE_CHECKING

from toolint.evaluate.core import defaults, disk
from toolint.evaluate.core.choices import merge
from toolint.evaluate.core.disk import virtual_path
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.values import Args, FilePath, Instance, Module, Unknown, Value
from toolint.evaluate.python import imports
from toolint.evaluate.python.driver import unseen_writes
from toolint.evaluate.python.stdlib import paths
from toolint.model import EMPTY, Kind, Text
from toolint.project.files import join, parent

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter

LIBRARY = Library()
_SPEC = LIBRARY.cls("importlib.machinery.ModuleSpec", "name origin")
_ENTRY_POINTS = LIBRARY.cls("importlib.metadata.EntryPoints")
_ENTRY_POINT = LIBRARY.cls("importlib.metadata.EntryPoint", "name value group")
_MODULE_INFO = LIBRARY.cls("pkgutil.ModuleInfo", "module_finder name ispkg")
_MODULE_INFO.method("__iter__")(lambda it, info, _: it.seq(info.attrs.values()))


def _blind(it: Interpreter) -> Value:
    unknown = it.unknown("module", "a module is imported by a name known only at run time", Kind.UNCLEAR)
    if not it.probe:
        if not any(each.span == unknown.span for each in it.blind_imports):
            unseen_writes.open_registries(it, unknown)
        it.blind_imports.append(unknown)
    return unknown


def _is_from_environment(name: Value) -> bool:
    """Then it names a module of the user's own."""
    while isinstance(name, Unknown) and name.kind is not Kind.ENV:
        name = name.owner
    return isinstance(name, Unknown)


def _find(it: Interpreter, name: Value, package: Value = None) -> Value:
    dotted = it.string(name)
    if isinstance(name, Module):
        return name
    if dotted == "":  # the default of a variable that is not set
        return it.unknown("module", "the name of the module is empty")
    if not dotted and (given := it.unknown_in(name)) and _is_from_environment(given):
        defaults.note_extension(it, "plugin")
        return given.derived("", stable=False)
    if not dotted:
        return _blind(it)
    level = len(dotted) - len(dotted.lstrip("."))
    anchor = it.string(package)
    if level and anchor and anchor != it.string(it.env.module.env.vars.get("__package__")):
        return it.importer.find(".".join([anchor.rsplit(".", level - 1)[0], dotted[level:]]).rstrip("."))
    return it.importer.find(dotted[level:], level)


@LIBRARY.function("importlib.import_module", "builtins.__import__")
def _import_module(it: Interpreter, args: Args) -> Value:
    def load(name: Value) -> Value:
        found = _find(it, name, args.get(1, "package"))
        imports.require(it, found)
        return found

    return it.each_spelling(args.get(0, "name"), load)


@LIBRARY.function("importlib.util.find_spec")
def _find_spec(it: Interpreter, args: Args) -> Value:
    name = args.get(0, "name")
    if it.string(name) is None:
        return it.unknown("find_spec(…)")
    return merge(it.narrow(imports.is_installed(it, _find(it, name))), it.call(_SPEC, name), None)


LIBRARY.names["importlib.util.spec_from_file_location"] = _SPEC


@LIBRARY.function("importlib.util.module_from_spec")
def _module_from_spec(it: Interpreter, args: Args) -> Value:
    spec = args.get(0)
    file = disk.locate(it, it.text(spec.attrs.get("origin"))) if isinstance(spec, Instance) else None
    return it.importer.load_file(file) if file and file.endswith(".py") else _blind(it)


def _iter_modules(it: Interpreter, args: Args, *, recursive: bool = False) -> Value:
    def listed(folder: str, prefix: str) -> list[Value]:
        found: list[Value] = []
        for name, kind in it.files.entries(folder).items():
            is_package = kind == "folder" and "__init__.py" in it.files.entries(join(folder, name))
            if is_package or (name.endswith(".py") and name != "__init__.py"):
                found.append(it.call(_MODULE_INFO, None, Text.plain(prefix + name.removesuffix(".py")), is_package))
            if is_package and recursive:
                found += listed(join(folder, name), f"{prefix}{name}.")
        return found

    folders = [disk.locate(it, it.text(item.value)) for item in it.items(args.get(0, "path"))]
    prefix = it.string(args.get(1, "prefix", EMPTY))
    if folders and all(defaults.is_users_own(it, it.text(item.value)) for item in it.items(args.get(0, "path"))):
        return it.seq()
    if not folders or None in folders or prefix is None:
        return it.unknown("modules", "the folder whose modules are listed is not known")
    return it.seq(info for folder in folders for info in listed(folder or "", prefix))


LIBRARY.function("pkgutil.iter_modules")(_iter_modules)
LIBRARY.function("pkgutil.walk_packages")(lambda it, args: _iter_modules(it, args, recursive=True))


@LIBRARY.function("importlib.metadata.entry_points", "importlib_metadata.entry_points")
def _entry_points(it: Interpreter, args: Args) -> Value:
    """By default only the project itself is installed, so a group has the entries that it declares."""
    if not args.keywords:
        return it.create(_ENTRY_POINTS)
    group = it.string(args.get(None, "group"))
    declared = it.dependencies.entry_points(group) if group else None
    if declared is None or it.probe:
        return it.unknown("entry_points(…)", "entry points are known only at run time")
    defaults.note_extension(it, f"plugins of {group}")
    wanted = it.string(args.get(None, "name"))
    names = (name for name in declared if wanted in (None, name))
    return it.seq(it.create(_ENTRY_POINT, *map(Text.plain, (name, declared[name], group or ""))) for name in names)


_ENTRY_POINTS.method("select")(lambda it, _, args: _entry_points(it, args))
_ENTRY_POINTS.method("get")(lambda it, _, args: _entry_points(it, args.with_arguments([], {"group": args.get(0)})))


@_ENTRY_POINT.method("load")
def _load_entry_point(it: Interpreter, entry: Instance, args: Args) -> Value:
    module, _, path = (it.string(entry.attrs["value"]) or "").partition(":")
    return reduce(it.attribute, filter(None, path.strip().split(".")), it.importer.find(module.strip()))


@LIBRARY.function("importlib.resources.files", "importlib_resources.files")
def _files(it: Interpreter, args: Args) -> Value:
    anchor = args.get(0, "anchor", args.get(None, "package"))
    module = it.env.module if anchor is None else _find(it, anchor) if it.string(anchor) else anchor
    if not isinstance(module, Module):
        return it.unknown("resources", "the package that holds the file is not in the project")
    return FilePath(virtual_path(parent(module.file) if module.folder is None else module.folder))


@LIBRARY.function("importlib.resources.path", "pkg_resources.resource_filename")
def _resource_path(it: Interpreter, args: Args) -> Value:
    return FilePath(disk.join_paths(it, [_files(it, args), args.get(1, "resource")]))


@LIBRARY.function("importlib.resources.read_text")
def _read_resource(it: Interpreter, args: Args) -> Value:
    return disk.read(it, _resource_path(it, args), *paths.decoding(args, 2))


@LIBRARY.function("importlib.resources.read_binary", "pkgutil.get_data")
def _read_resource_bytes(it: Interpreter, args: Args) -> Value:
    return paths.read_bytes(it, _resource_path(it, args))


@LIBRARY.function("importlib.resources.open_text", "importlib.resources.open_binary")
def _open_resource(it: Interpreter, args: Args) -> Value:
    return it.call(paths.FILE, _resource_path(it, args), *paths.decoding(args, 2))
