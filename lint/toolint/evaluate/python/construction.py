"""Building instances: plain classes, dataclasses, Pydantic models, enums, and the classes that readers model."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from toolint.evaluate.core import containers
from toolint.evaluate.core.choices import boolean, merge_all
from toolint.evaluate.core.defaults import environment_variable
from toolint.evaluate.core.library import LibraryClass
from toolint.evaluate.core.values import (
    MISSING,
    Args,
    Bound,
    Class,
    Dict,
    Function,
    Instance,
    Seq,
    Value,
    or_default,
)
from toolint.evaluate.python import aliases, nested_models
from toolint.model import FALSE, Condition, Kind, Text
from toolint.model.condition import env_is_set

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter

FIELD = LibraryClass("Field", ["default"])  # Pydantic's, dataclasses' and attrs'
_PYDANTIC = ("BaseModel", "BaseSettings")
_AFTER_INIT = ("__post_init__", "__attrs_post_init__")


def construct(it: Interpreter, cls: Class | LibraryClass, args: Args) -> Value:
    if isinstance(cls, LibraryClass):
        return instantiate(it, cls, args)
    if cls.members:
        return _member(it, cls, args.get(0, "value"))
    if "TypedDict" in cls.foreign_names:
        return it.apply(it.external("builtins.dict"), args)
    if cls.is_singleton and cls.instances:
        return cls.instances[0]
    allocator = cls.lookup("__new__")
    allocated = it.allocate(cls, args) if allocator is MISSING else it.apply(allocator, args.after(cls))
    return it.each(allocated, lambda made: _run_init(it, made, args))


def instantiate(it: Interpreter, model: LibraryClass, args: Args) -> Instance:
    made = it.allocate(model, args)
    initialise(it, made, args)
    return made


def _run_init(it: Interpreter, made: Value, args: Args) -> Value:
    if isinstance(made, Instance) and made.cls:
        init = made.cls.lookup("__init__")
        generated = next((cls for cls in made.cls.mro if cls.is_dataclass or "__init__" in cls.attrs), None)
        if init is MISSING or (generated and "__init__" not in generated.attrs):
            initialise(it, made, args)
        else:
            it.apply(Bound(init, made), args)
    return made


def initialise(it: Interpreter, made: Instance, args: Args) -> None:
    """What a generated or third-party `__init__` does: arguments and defaults become attributes."""
    cls, model = made.cls, made.model
    fields = cls.all_fields() if cls else {}
    placed = [name for name, field in fields.items() if _takes_a_place(field.default)]
    order = [*model.positional, *(name for name in placed if name not in model.positional)] if model else placed
    is_pydantic = cls is not None and not cls.foreign_names.isdisjoint(_PYDANTIC)
    given = dict(zip(order, args.positional, strict=False)) | args.keywords
    if cls and is_pydantic and not given.keys() <= fields.keys():
        names = {aliases.alias_of(it, name, partial(_setting_of, fields[name].default), cls): name for name in fields}
        given = {names.get(key, key): value for key, value in given.items()}
    if not fields:
        made.call = args
    made.open = made.open or args.open
    it.touch(made)
    for name in dict.fromkeys([*fields, *given, *(model.lists if model else ())]):
        value = given.get(name, MISSING)
        if value is None and model and name in model.lists:
            value = MISSING
        if or_default(value, None) is not value:
            value = or_default(value, made.attrs[name] if name in made.attrs else _default(it, made, name))
        if value is not MISSING:
            is_parsed = is_pydantic and name in given and name in fields
            made.attrs[name] = nested_models.parsed(it, fields[name], value) if is_parsed else value
    if model and (hook := model.find_method("__init__")):
        hook(it, made, args)
    if cls:
        _validate(it, made, cls)


def _setting_of(declared: Value, name: str) -> Value:
    return declared.attrs.get(name) if isinstance(declared, Instance) and declared.model is FIELD else None


def _takes_a_place(declared: Value) -> bool:
    return _setting_of(declared, "init") is not False and _setting_of(declared, "kw_only") is not True


def _default(it: Interpreter, made: Instance, name: str) -> Value:
    if made.open:
        given = made.open.derived(f"[{name!r}]")
        given.label = name
        return given
    cls = made.cls
    declared = cls.lookup(name) if cls else MISSING
    value = field_default(it, declared)
    if cls and "BaseSettings" in cls.foreign_names:
        return _setting(it, cls, name, value)
    if value is MISSING:
        return it.seq() if made.model and name in made.model.lists else MISSING
    if cls and name not in cls.all_fields():
        return MISSING  # a class attribute, a property or a method: looked up when it is read
    return containers.copy(it, value) if isinstance(value, (Seq, Dict)) else value


def field_default(it: Interpreter, declared: Value) -> Value:
    if not isinstance(declared, Instance) or declared.model is not FIELD:
        return declared
    for name in ("default_factory", "factory"):
        if name in declared.attrs:
            return it.call(declared.attrs[name])
    default = declared.attrs.get("default", MISSING)
    return MISSING if default is Ellipsis else default


def _setting(it: Interpreter, cls: Class, name: str, default: Value) -> Value:
    """A field of Pydantic's BaseSettings, which the environment may set."""
    prefix = it.string(aliases.model_setting(cls, "env_prefix")) or ""
    variable = (aliases.alias_of(it, prefix + name, partial(_setting_of, cls.lookup(name)), None) or name).upper()
    if isinstance(default, bool):
        return boolean(it.logic.test(variable, Kind.SETTING, f"{variable} is on", f"{variable} is off"))
    if isinstance(default, Instance):
        return default
    if default is MISSING:
        it.assumptions.rule_out(~env_is_set(variable))
    return environment_variable(it, variable, default)


def _validate(it: Interpreter, made: Instance, cls: Class) -> None:
    for name in _AFTER_INIT:
        if (hook := cls.lookup(name)) is not MISSING:
            it.call(Bound(hook, made))
    if (hook := cls.lookup("model_post_init")) is not MISSING:
        it.call(Bound(hook, made), None)
    for name in dict.fromkeys(name for base in reversed(cls.mro) for name in base.attrs) if cls.foreign else ():
        validator = cls.lookup(name)
        if isinstance(validator, Function) and "after_validator" in validator.decorators:
            it.call(Bound(validator, made))


def _member(it: Interpreter, cls: Class, wanted: Value) -> Value:
    if isinstance(wanted, Instance) and wanted.cls is cls:
        return wanted
    cases: list[tuple[Condition, Value]] = []
    for member in cls.members.values():
        unknown, value = it.unknown_in(wanted), member.attrs["value"]
        when = it.logic.picks(unknown, value) if unknown and isinstance(value, Text) else it.logic.equal(wanted, value)
        if it.narrow(when) is not FALSE:
            cases.append((it.narrow(when), member))
    return merge_all(cases) if cases else it.unknown(f"{cls.name}(…)")
