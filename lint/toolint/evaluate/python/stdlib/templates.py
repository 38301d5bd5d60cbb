"""`jinja2`: environments, loaders and templates. The renderer is imported only when something is rendered."""

from __future__ import annotations

import posixpath
from typing import TYPE_CHECKING

from toolint.evaluate.core import containers, disk
from toolint.evaluate.core.choices import merge
from toolint.evaluate.core.disk import virtual_path
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.values import (
    MISSING,
    Args,
    Dict,
    Instance,
    Module,
    Seq,
    Unknown,
    Value,
    last_name,
    or_default,
)
from toolint.model import Condition, Text
from toolint.project.files import join, normal, parent

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter

LIBRARY = Library("jinja2")
_MARKS = (
    *(f"{tag}_{side}_string" for tag in ("block", "variable", "comment") for side in ("start", "end")),
    "line_statement_prefix",
    "line_comment_prefix",
)
_SWITCHES = ("trim_blocks", "lstrip_blocks", "keep_trailing_newline")
_TABLES = ("globals", "filters", "tests")

ENVIRONMENT = LIBRARY.cls("Environment SandboxedEnvironment ImmutableSandboxedEnvironment", " ".join(_MARKS))
TEMPLATE = LIBRARY.cls("Template", "source")
FOLDER_LOADER = LIBRARY.cls("FileSystemLoader", "searchpath encoding")
PACKAGE_LOADER = LIBRARY.cls("PackageLoader", "package_name package_path encoding")
DICT_LOADER = LIBRARY.cls("DictLoader", "mapping")
CHOICE_LOADER = LIBRARY.cls("ChoiceLoader", "loaders")
FUNCTION_LOADER = LIBRARY.cls("FunctionLoader", "load_func")


def _add_tables(it: Interpreter, made: Instance, args: Args) -> Value:
    made.attrs |= {table: it.record() for table in _TABLES}
    return None


ENVIRONMENT.method("__init__")(_add_tables)
TEMPLATE.method("__init__")(_add_tables)


@ENVIRONMENT.method("add_extension")
def _add_extension(it: Interpreter, environment: Instance, args: Args) -> Value:
    it.set_attribute(environment, "extensions", it.seq(args.positional))
    return None


def _template(it: Interpreter, environment: Instance, extra: Value, **what: Value) -> Value:
    made = it.call(TEMPLATE, environment=environment, **what)
    if isinstance(made, Instance) and isinstance(table := made.attrs.get("globals"), Dict):
        containers.update(it, table, extra)
    return made


@ENVIRONMENT.method("from_string")
def _from_string(it: Interpreter, environment: Instance, args: Args) -> Value:
    return _template(it, environment, args.get(1, "globals"), source=args.get(0, "source"))


@ENVIRONMENT.method("get_template", "select_template", "get_or_select_template")
def _get_template(it: Interpreter, environment: Instance, args: Args) -> Value:
    name = args.get(0, "name", args.get(None, "names"))

    def one(option: Value) -> Value:
        known = it.string(option)
        if it.tries and not it.probe and known and _load(it, environment.attrs.get("loader"), known) is None:
            it.throw(it.call(it.external("jinja2.TemplateNotFound"), option))
            return it.unknown(known, f"there is no template `{known}`")
        return _template(it, environment, args.get(2, "globals"), name=option)

    def each_fitting(option: Value) -> Value:
        fitting = _fitting_names(it, it.settle(environment.attrs.get("loader")), option)
        return it.cases(fitting, one) if fitting else one(option)

    return it.each_spelling(name, each_fitting)


def _fitting_names(it: Interpreter, loader: Value, name: Value) -> list[tuple[Condition, Value]]:
    """For a name with an unknown part, such as `f"{role}.j2"`, the templates that it can be."""
    if not (isinstance(name, Text) and name.holes and isinstance(loader, Instance) and loader.is_a(FOLDER_LOADER)):
        return []
    top = it.text(
        containers.first(it, it.items(s), None) if isinstance(s := loader.attrs.get("searchpath"), Seq) else s
    )
    folder = disk.locate(it, top)
    found = [] if folder is None else disk.matching_files(it, disk.join_paths(it, [virtual_path(folder), name]))
    return [(when, Text.plain(file[len(folder or "") :].lstrip("/"))) for when, file in found]


@TEMPLATE.method("render", "render_async")
def _render(it: Interpreter, template: Instance, args: Args) -> Value:
    source = template.attrs.get("source", MISSING)
    if isinstance(source, Unknown):
        return source.derived(".render()", stable=False)
    return it.each(template.attrs.get("environment", template), lambda one: _render_in(it, one, template, args))


def _render_in(it: Interpreter, environment: Value, template: Instance, args: Args) -> Value:
    from toolint.evaluate.jinja import Renderer, Setup

    options = environment.attrs if isinstance(environment, Instance) else {}
    context, shared = it.record(), it.record()
    containers.update(it, context, args.get(0))
    for given in (options.get("globals"), template.attrs.get("globals")):
        containers.update(it, shared, given)
    variables = {str(name): merge(entry.when, entry.value, MISSING) for name, entry in context.entries.items()}
    for name, value in args.keywords.items():
        variables[name] = or_default(value, variables.get(name, MISSING))

    def added(table: str, name: str) -> Value:
        entries = shared if table == "globals" else options.get(table)
        return entry.value if isinstance(entries, Dict) and (entry := entries.entries.get(name)) else MISSING

    marks = {name: it.string(options[name]) for name in _MARKS if options.get(name) is not None}
    is_vague = not isinstance(environment, Instance) or bool(environment.open or environment.escaped)
    setup = Setup(
        lambda name: _load(it, options.get("loader"), name),
        (
            *((name, mark) for name, mark in marks.items() if mark),
            *((name, True) for name in _SWITCHES if it.settle(options.get(name)) is True),
        ),
        added,
        is_open=bool(args.open or context.open or context.strays or shared.open or shared.strays),
        is_extended=is_vague or not all(marks.values()) or bool(it.items(options.get("extensions"))),
        keeps_undefined=last_name(options.get("undefined")) not in ("value", "Undefined", "ChainableUndefined"),
    )
    renderer = Renderer(it, setup, variables)
    if "source" in template.attrs:
        return renderer.render(template.attrs["source"])
    return renderer.render_named(template.attrs.get("name"))


def _load(it: Interpreter, loader: Value, name: str) -> Value:
    """A template's text, an Unknown, or None if the loader surely has no such template."""
    loader = it.settle(loader)
    unknown = it.unknown(posixpath.basename(name), f"where the template `{name}` lies is known only at run time")
    if not isinstance(loader, Instance) or (loader.cls and loader.cls.lookup("get_source") is not MISSING):
        return unknown
    given = loader.attrs
    if loader.is_a(DICT_LOADER):
        return it.call(it.attribute(given.get("mapping"), "get"), Text.plain(name))
    if loader.is_a(FUNCTION_LOADER):
        found = it.call(given.get("load_func"), Text.plain(name))
        return containers.nth(it, found, 0) if isinstance(found, Seq) else found
    if loader.is_a(CHOICE_LOADER):
        return _first([_load(it, item.value, name) for item in it.items(given.get("loaders"))])
    if loader.is_a(FOLDER_LOADER):
        search = it.settle(given.get("searchpath"))
        tops = [item.value for item in it.items(search)] if isinstance(search, Seq) else [search]
        texts = [it.text(option).given(when) for top in tops for when, option in it.options(top)]
        return _first([_read(it, disk.locate(it, text), name, unknown, loader) for text in texts])
    if loader.is_a(PACKAGE_LOADER) and (package := it.string(given.get("package_name"))):
        module = it.call(it.external("importlib.import_module"), Text.plain(package))
        if isinstance(module, Module):
            top = it.string(given.get("package_path", Text.plain("templates")))
            folder = parent(module.file) if module.folder is None else module.folder
            return unknown if top is None else _read(it, normal(join(folder, top)), name, unknown, loader)
    return unknown


def _first(found: list[Value]) -> Value:
    """A folder that the project lacks is for overrides, so the project's own template counts first."""
    return min((each for each in found if each is not None), key=lambda each: isinstance(each, Unknown), default=None)


def _read(it: Interpreter, folder: str | None, name: str, unknown: Unknown, loader: Instance) -> Value:
    if folder is None or folder.startswith("..") or not it.files.is_folder(folder):
        return unknown
    file = normal(join(folder, name.lstrip("/")))
    if ".." in name.split("/"):
        return None
    if not it.files.is_file(file):
        return unknown if it.layout.git.would_ignore(file) else None
    it.env.module.uses.add(file)
    return disk.read(it, virtual_path(file), loader.attrs.get("encoding"))
