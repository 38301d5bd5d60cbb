"""JSON, YAML and TOML; dataclasses and Pydantic models; copies."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from toolint.evaluate.core import containers, defaults, disk, plain
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.values import (
    MISSING,
    Args,
    Builtin,
    Class,
    Dict,
    DictEntry,
    Function,
    Handler,
    Instance,
    Unknown,
    Value,
    or_default,
)
from toolint.evaluate.python import construction, exceptions, formatting, schemas
from toolint.evaluate.python.stdlib import paths
from toolint.model import TRUE, Text
from toolint.project.files import Unreadable, suffix
from toolint.syntax.documents import PARSERS, parse_json, parse_toml, parse_yaml

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter

LIBRARY = Library()
_DEEP = 30


def _loader(parse: Callable[[str, str], Any]) -> Handler:
    def load_text(it: Interpreter, text: Value) -> Value:
        if not isinstance(text, Text) or text.exact is None:
            unknown = it.unknown_in(text)
            if unknown and unknown.absent_file and not it.probe:
                return defaults.empty_settings(it, unknown)
            return unknown.derived("") if unknown else it.unknown("data", "the text that is parsed is not known")
        origin = text.pieces[0].origin if len(text.pieces) == 1 else None
        whole = origin if origin and origin.syntax == "plain" and origin.value.strip() == text.exact.strip() else None
        if whole and not it.probe:
            it.env.module.uses.add(whole.span.file)
        try:
            data = parse(whole.value, whole.span.file) if whole else parse(text.exact, "")
        except Unreadable as error:
            if not whole:
                return it.unknown("data", error.fault.reason)
            if it.path is not TRUE and PARSERS.get(suffix(whole.span.file), parse) is not parse:
                # The file is sound. This parser is a fallback, as in `yaml.load if yaml else json.load`.
                exceptions.throw_builtin(it, "ValueError")
                return None
            if not it.probe and not it.tries:
                it.broken_data[whole.span.file] = error.fault
            return disk.unreadable(it, error.fault)
        it.steps += len(text.exact) >> 7
        loaded = plain.from_data(it, data, None if whole else text)
        return defaults.as_users_copy(it, loaded) if whole and defaults.is_example(whole.span.file) else loaded

    return lambda it, args: it.each(paths.contents(it, args.get(0, "stream")), lambda text: load_text(it, text))


LIBRARY.function("json.load", "json.loads", "orjson.loads", "ujson.loads", "ujson.load")(_loader(parse_json))
LIBRARY.function("yaml.safe_load", "yaml.load", "yaml.full_load")(_loader(parse_yaml))
LIBRARY.function("tomllib.load", "tomllib.loads", "tomli.load", "tomli.loads", "toml.loads")(_loader(parse_toml))
LIBRARY.cls("ruamel.yaml.YAML").method("load")(lambda it, _, args: _loader(parse_yaml)(it, args))


def load_file(it: Interpreter, path: Value, parser: str) -> Value:
    """Parses the file at `path` with a modelled function, such as `yaml.safe_load`."""
    return it.call(it.external(parser), disk.read(it, path))


@LIBRARY.function("toml.load")
def _toml_load(it: Interpreter, args: Args) -> Value:
    source = args.get(0)
    return (
        it.call(it.external("tomllib.load"), source)
        if isinstance(source, Instance)
        else load_file(it, source, "tomllib.loads")
    )


@LIBRARY.function("json.dumps", "yaml.dump", "yaml.safe_dump", "orjson.dumps", "pprint.pformat")
def _dumps(it: Interpreter, args: Args) -> Value:
    if not it.probe:
        return formatting.dump(it, args.get(0), '"')
    result = it.unknown("JSON")
    result.carries = (args.get(0),)
    return result


LIBRARY.names |= dict.fromkeys(
    ("pydantic.Field", "pydantic.fields.Field", "pydantic.v1.Field", "pydantic.PrivateAttr", "dataclasses.field"),
    construction.FIELD,
)
LIBRARY.names |= dict.fromkeys(("attrs.field", "attr.ib", "langchain_core.pydantic_v1.Field"), construction.FIELD)


@LIBRARY.function("dataclasses.dataclass", "pydantic.dataclasses.dataclass", "attrs.define", "attrs.frozen", "attr.s")
def _dataclass(it: Interpreter, args: Args) -> Value:
    cls = args.get(0)
    if isinstance(cls, Class):
        cls.is_dataclass = True
    return Builtin("dataclass", _dataclass) if cls is None else cls


@LIBRARY.function("pydantic.create_model")
def _create_model(it: Interpreter, args: Args) -> Value:
    made = it.new(Instance(schemas.MADE_MODEL))
    made.attrs, made.open, made.span = dict(args.keywords), args.open, args.span
    return made


@LIBRARY.function("pydantic.model_validator")
def _model_validator(it: Interpreter, args: Args) -> Value:
    def mark(it: Interpreter, decorated: Args) -> Value:
        validator = decorated.get(0)
        if isinstance(validator, Function) and it.string(args.get(None, "mode")) == "after":
            validator.decorators += ("after_validator",)
        return validator

    return Builtin("model_validator", mark)


def copy_instance(it: Interpreter, original: Instance, changes: dict[str, Value]) -> Instance:
    source = original.cls or original.model
    args = Args([], changes, it.here, node=it.call_node)
    made = it.allocate(source, args) if source else it.new(Instance(original.type_name))
    made.attrs = original.attrs | {name: or_default(value, original.attrs.get(name)) for name, value in changes.items()}
    made.state, made.string, made.open = dict(original.state), original.string, original.open
    return made


def _copy(it: Interpreter, value: Value, depth: int) -> Value:
    return it.each(
        value, lambda one: copy_instance(it, one, {}) if isinstance(one, Instance) else containers.copy(it, one, depth)
    )


LIBRARY.function("copy.copy")(lambda it, args: _copy(it, args.get(0), 0))
LIBRARY.function("copy.deepcopy")(lambda it, args: _copy(it, args.get(0), _DEEP))


@LIBRARY.function("dataclasses.replace", "copy.replace", "attrs.evolve")
def _replace(it: Interpreter, args: Args) -> Value:
    def replace(original: Value) -> Value:
        if not isinstance(original, Instance):
            return original
        made = copy_instance(it, original, args.keywords)
        if args.open:
            made.attrs, made.state, made.open = dict(args.keywords), {}, args.open
        return made

    return it.each(args.get(0), replace)


@LIBRARY.function("dataclasses.asdict")
def _as_dict(it: Interpreter, args: Args) -> Value:
    def fields(owner: Value) -> Value:
        if not isinstance(owner, Instance):
            return owner
        made = it.new(Dict())
        made.open = owner.open
        for name, value in owner.attrs.items():
            if name.isidentifier() and not name.startswith("_"):
                made.entries[name] = DictEntry(TRUE, Text.plain(name), or_default(value, None))
        return made

    return it.each(args.get(0), fields)


def _with_keywords(it: Interpreter, callee: Value, first: list[Value], mapping: Value) -> Value:
    spread = it.new(Dict())
    containers.update(it, spread, mapping)
    keywords = {key: entry.value for key, entry in spread.entries.items() if isinstance(key, str)}
    return it.apply(callee, Args(first, keywords, it.here, spread.open, it.call_node))


def model_method(owner: Instance | Class, name: str) -> Value:
    """What Pydantic's BaseModel adds to a class or its instances."""
    if name in ("model_json_schema", "schema") and isinstance(owner, Class):
        return Builtin(name, lambda it, _: plain.from_data(it, schemas.of_class(it, owner)))
    if name in ("model_validate", "parse_obj") and isinstance(owner, Class):
        return Builtin(name, lambda it, args: _with_keywords(it, owner, [], args.get(0)))
    if not isinstance(owner, Instance):
        return MISSING
    if name in ("model_dump", "_asdict") or (name == "dict" and owner.cls):
        return Builtin(name, lambda it, _: it.call(it.external("dataclasses.asdict"), owner))
    if name == "model_copy":
        replace = Builtin(name, _replace)
        return Builtin(name, lambda it, args: _with_keywords(it, replace, [owner], args.get(None, "update")))
    return Builtin(name, lambda it, args: _replace(it, args.after(owner))) if name == "_replace" else MISSING


@LIBRARY.function("collections.namedtuple")
def _named_tuple(it: Interpreter, args: Args) -> Value:
    spec = args.get(1, "field_names")
    listed = it.string(spec)
    names = listed.replace(",", " ").split() if listed else [it.string(item.value) or "" for item in it.items(spec)]
    model = Library().cls(it.string(args.get(0)) or "tuple", " ".join(names))
    model.method("__iter__")(lambda it, made, _: it.seq(made.attrs.get(name) for name in names))
    return it.unknown("namedtuple") if isinstance(spec, Unknown) else model
