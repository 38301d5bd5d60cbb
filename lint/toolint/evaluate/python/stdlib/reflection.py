"""The built-ins that look at objects and their types: `getattr`, `isinstance`, `super` and their kin."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from toolint.evaluate.core.choices import boolean
from toolint.evaluate.core.library import Library, LibraryClass
from toolint.evaluate.core.splicing import as_string
from toolint.evaluate.core.values import (
    MISSING,
    Args,
    Bound,
    Builtin,
    Class,
    Dict,
    External,
    FilePath,
    Function,
    Generic,
    Instance,
    Module,
    Object,
    Partial,
    Seq,
    Super,
    Unknown,
    Value,
    last_name,
)
from toolint.evaluate.python import metaclasses
from toolint.index.facts import last_part
from toolint.index.python import dotted
from toolint.model import FALSE, TRUE, Condition, Kind, Text, any_of

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter

LIBRARY = Library()
_ABSENT = External("<absent>")  # a default that no user code can spell
_PROTOCOLS = {
    "str": {"str", "Sequence", "Iterable"},
    "list": {"list", "List", "Sequence", "Iterable", "Collection", "MutableSequence"},
    "tuple": {"tuple", "Tuple", "Sequence", "Iterable", "Collection"},
    "set": {"set", "frozenset", "Set", "Iterable", "Collection"},
    "dict": {"dict", "Dict", "Mapping", "MutableMapping", "Iterable", "Collection"},
    "bool": {"bool", "int"},
    "Path": {"Path", "PurePath", "PathLike"},
    "function": {"FunctionType", "MethodType", "Callable"},
    "type": {"type", "Callable"},
}


@LIBRARY.function("builtins.getattr")
def _getattr(it: Interpreter, args: Args) -> Value:
    def read(key: Value) -> Value:
        name = it.string(key)
        if name is None:
            return it.unknown("getattr(…)", "the attribute's name is known only at run time", Kind.UNCLEAR)
        return it.attribute(args.get(0), name, args.get(2, default=MISSING))

    return it.each_spelling(args.get(1), read)


@LIBRARY.function("builtins.hasattr")
def _hasattr(it: Interpreter, args: Args) -> Value:
    def is_there(value: Value) -> Value:
        return boolean(it.truth(value)) if isinstance(value, Unknown) else value is not _ABSENT

    return it.each(it.call(it.external("builtins.getattr"), args.get(0), args.get(1), _ABSENT), is_there)


@LIBRARY.function("builtins.setattr", "builtins.object.__setattr__")
def _setattr(it: Interpreter, args: Args) -> Value:
    owner = args.get(0)
    if (name := it.string(args.get(1))) is not None:
        it.set_attribute(owner, name, args.get(2))
    elif isinstance(owner, Instance):
        it.touch(owner)
        owner.open = it.unknown("setattr(…)", "attributes are set by names known only at run time")
    return None


@LIBRARY.function("builtins.vars")
def _vars(it: Interpreter, args: Args) -> Value:
    return it.attribute(args.get(0), "__dict__") if args.positional else _locals(it, args)


@LIBRARY.function("builtins.locals")
def _locals(it: Interpreter, args: Args) -> Value:
    return it.record(**{name: value for name, value in it.env.vars.items() if name.isidentifier()})


@LIBRARY.function("builtins.globals")
def _globals(it: Interpreter, args: Args) -> Value:
    return it.attribute(it.env.module, "__dict__")


def member_names(owner: Value) -> list[str] | None:
    if isinstance(owner, Module):
        return sorted(owner.env.vars)
    if not isinstance(owner, Object):
        return None
    cls = owner.cls if isinstance(owner, Instance) else owner
    inherited = [name for base in cls.mro for name in base.attrs] if isinstance(cls, Class) else []
    return sorted(filter(str.isidentifier, {*owner.attrs, *inherited}))


@LIBRARY.function("builtins.dir")
def _dir(it: Interpreter, args: Args) -> Value:
    found = member_names(args.get(0))
    return it.unknown("dir(…)") if found is None else it.seq(map(Text.plain, found))


@LIBRARY.function("builtins.super")
def _super(it: Interpreter, args: Args) -> Value:
    if isinstance(after := args.get(0), Class):
        return Super(after, args.get(1))
    for call in reversed(it.calls):
        if call.function.owner:
            return Super(call.function.owner, call.receiver)
    return it.unknown("super()")


@LIBRARY.function("builtins.type")
def _type(it: Interpreter, args: Args) -> Value:
    def type_of(value: Value) -> Value:
        if isinstance(value, Instance):
            return it.attribute(value, "__class__")
        return value.derived(".__class__") if isinstance(value, Unknown) else it.external(f"builtins.{_kind_of(value)}")

    return it.each(args.get(0), type_of) if len(args.positional) == 1 else it.unknown("type(…)")


LIBRARY.function("builtins.type.__new__", "abc.ABCMeta.__new__")(metaclasses.allocate)


def _kind_of(value: Value) -> str:
    kinds = {Text: "str", Dict: "dict", FilePath: "Path", Module: "ModuleType", Class: "type", LibraryClass: "type"}
    if isinstance(value, (Function, Bound, Partial, Builtin)):
        return "function"
    return value.kind if isinstance(value, Seq) else kinds.get(type(value), type(value).__name__)


def _candidates(it: Interpreter, types: Value) -> list[Value]:
    if isinstance(types, Seq):
        return [each for item in types.items for each in _candidates(it, item.value)]
    if isinstance(types, Generic) and last_name(types) == "Union":
        return [each for part in types.parameters for each in _candidates(it, part)]
    return [types]


def _descends(it: Interpreter, cls: Value, wanted: Value) -> bool:
    if isinstance(cls, Class):
        return wanted in cls.mro or _fits(cls, wanted) or any(_descends(it, base, wanted) for base in cls.foreign)
    if isinstance(cls, LibraryClass):
        return any(model is wanted or last_name(model) == last_name(wanted) for model in cls.lineage)
    return not isinstance(wanted, Class) and last_name(cls) == last_name(wanted)


def _fits(value: Class | Instance, wanted: Value) -> bool:
    """Whether `wanted` is a Protocol, and it has all the members of that."""
    if not isinstance(wanted, Class) or "Protocol" not in map(_base_name, wanted.node.bases):
        return False
    members = {name for base in wanted.mro for name in (*base.attrs, *base.fields) if name.isidentifier()}
    return members <= set(member_names(value) or ())


def _base_name(base: ast.expr) -> str:
    return last_part(dotted(base))


def _is_instance(it: Interpreter, value: Value, wanted: Value) -> Condition:
    name = "" if isinstance(wanted, Class) else last_name(wanted)  # the project's own `Mapping` is no protocol
    if name == "object":
        return TRUE
    if isinstance(value, Unknown) and value.kind is Kind.ENV:
        return it.truth(value) if name == "str" else FALSE
    if isinstance(value, (Unknown, External)) or isinstance(wanted, Unknown):
        return it.logic.undecided(value, "is a", wanted, Kind.UNCLEAR)
    if not isinstance(value, Instance):
        return TRUE if name in _PROTOCOLS.get(_kind_of(value), {_kind_of(value)}) else FALSE
    if _descends(it, value.cls or value.model or External(value.type_name), wanted) or _fits(value, wanted):
        return TRUE
    if name == "str" and as_string(value) is not None:
        return TRUE
    # We don't know the bases of third-party classes.
    is_foreign = not value.cls or bool(value.cls.foreign_names - {"object", "ABC", "BaseModel", "Generic"})
    if (
        is_foreign
        and isinstance(wanted, (External, LibraryClass))
        and name[:1].isupper()
        and name not in _PROTOCOLS["dict"]
    ):
        is_sibling = value.model is not None and isinstance(wanted, LibraryClass)
        return FALSE if is_sibling else it.logic.undecided(value, "is a", wanted, Kind.UNCLEAR)
    return FALSE


@LIBRARY.function("builtins.isinstance")
def _isinstance(it: Interpreter, args: Args) -> Value:
    wanted = _candidates(it, args.get(1))
    return it.each(args.get(0), lambda value: boolean(any_of(_is_instance(it, value, each) for each in wanted)))


@LIBRARY.function("builtins.issubclass")
def _issubclass(it: Interpreter, args: Args) -> Value:
    def test(cls: Value) -> Value:
        if isinstance(cls, Unknown):
            return boolean(it.logic.undecided(cls, "descends from", args.get(1), Kind.UNCLEAR))
        return any(_descends(it, cls, wanted) for wanted in _candidates(it, args.get(1)))

    return it.each(args.get(0), test)


@LIBRARY.function("builtins.callable")
def _callable(it: Interpreter, args: Args) -> Value:
    def test(value: Value) -> Value:
        if isinstance(value, Instance) and value.cls and not value.model:
            return value.cls.lookup("__call__") is not MISSING
        if isinstance(value, (Unknown, Instance)):
            return boolean(it.logic.undecided(value, "is", Text.plain("callable"), Kind.UNCLEAR))
        return isinstance(value, (Function, Bound, Partial, Builtin, Class, LibraryClass, External))

    return it.each(args.get(0), test)
