"""Reading and writing attributes."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from toolint.evaluate.core.choices import merge
from toolint.evaluate.core.library import LibraryClass, Method
from toolint.evaluate.core.splicing import as_string
from toolint.evaluate.core.values import (
    MISSING,
    Args,
    Bound,
    Builtin,
    Choice,
    Class,
    Descriptor,
    Dict,
    DictEntry,
    External,
    Function,
    Generic,
    Instance,
    Module,
    Object,
    Partial,
    Super,
    Unknown,
    Value,
    last_name,
    name_of,
    or_default,
)
from toolint.evaluate.python import construction, metaclasses, names
from toolint.model import TRUE, Kind, Origin, Text

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter

# Bases that add no attributes of their own, so that one which we don't find is really absent.
_PLAIN_BASES = frozenset({"object", "ABC", "Generic", "Protocol", "BaseModel", "NamedTuple", "Enum", "StrEnum"})


def read(it: Interpreter, owner: Value, name: str, default: Value = MISSING) -> Value:
    if isinstance(owner, Choice):
        return it.each(owner, lambda option: read(it, option, name, default))
    value = _find(it, owner, name)
    if value is not MISSING:
        return it.settle(or_default(value, default) if default is not MISSING else value)
    if default is not MISSING and _is_closed(owner):
        return default
    return _unknown_attribute(it, owner, name)


def write(it: Interpreter, owner: Value, name: str, value: Value) -> None:
    if isinstance(owner, Choice):
        it.each(owner, lambda option: write(it, option, name, value))
    elif isinstance(owner, Partial):
        write(it, owner.own, name, value)
    elif isinstance(owner, Module):
        owner.env.vars[name] = merge(it.touch(owner.env), value, owner.env.vars.get(name, value))
    elif isinstance(owner, Instance) and owner.cls and (setter := getattr(owner.cls.lookup(name), "setter", None)):
        it.call(setter, owner, value)
    elif isinstance(owner, Object):
        when = it.touch(owner)
        earlier = owner.attrs.get(name, MISSING)
        if earlier is MISSING and when is not TRUE:
            earlier = _unless_set(it, owner, name)
        owner.attrs[name] = merge(when, value, earlier)


def _unless_set(it: Interpreter, owner: Object, name: str) -> Value:
    """What an attribute is where a conditional write does not happen."""
    if isinstance(owner, Instance) and owner.cls:
        inherited = owner.cls.lookup(name)
        return MISSING if isinstance(inherited, (Descriptor, Function)) else inherited
    if isinstance(owner, Function):
        return _of_function(it, owner, name)
    return owner.lookup(name) if isinstance(owner, Class) else MISSING


def docstring(it: Interpreter, node: ast.AST, module: Module) -> Value:
    body = getattr(node, "body", None)
    first = body[0] if isinstance(body, list) and body else None
    if isinstance(first, ast.Expr) and isinstance(first.value, ast.Constant) and isinstance(first.value.value, str):
        return it.evaluate_in(module.env, first.value)
    return None


def _find(it: Interpreter, owner: Value, name: str) -> Value:
    if isinstance(owner, Instance):
        return _of_instance(it, owner, name)
    if isinstance(owner, Unknown):
        return owner.known.get(name, MISSING)
    if isinstance(owner, Module):
        return it.importer.member(owner, name)
    if isinstance(owner, Class):
        return _of_class(it, owner, name)
    if isinstance(owner, (External, Builtin, LibraryClass)):
        if isinstance(owner, LibraryClass) and (static := owner.find_static(name)):
            return Builtin(f"{owner.name}.{name}", static)
        if name == "__init__":
            return Builtin(name, lambda it, args: _foreign_init(it, args.get(0), args.without_first()))
        return Text.plain(last_name(owner)) if name == "__name__" else it.external(f"{owner.name}.{name}")
    if isinstance(owner, Function):
        return _of_function(it, owner, name)
    if isinstance(owner, Bound):
        return owner.receiver if name == "__self__" else _find(it, owner.function, name)
    if isinstance(owner, Super):
        return _of_super(it, owner, name)
    if isinstance(owner, Partial):
        return owner.function if name == "func" else owner.own.attrs.get(name, MISSING) if owner.own else MISSING
    if isinstance(owner, Generic):
        return _find(it, owner.base, name)
    if isinstance(owner, Descriptor):
        if name == "setter":
            return Builtin(name, lambda _, args: owner._replace(setter=args.get(0)))
        return Builtin(name, lambda *_: owner) if name == "deleter" else _find(it, owner.function, name)
    return it.method_of(owner, name)


def _of_instance(it: Interpreter, owner: Instance, name: str) -> Value:
    cls, model = owner.cls, owner.model
    is_librarys = name in it.libraries.contracts and it.libraries.contracts[name](owner)
    declared = cls.lookup(name) if cls and not is_librarys else MISSING
    if name in owner.attrs and not (isinstance(declared, Descriptor) and declared.kind == "property"):
        return _current(it, owner, name, owner.attrs[name]) if it.probe and cls else owner.attrs[name]
    if declared is not MISSING:
        declared = _current(it, cls, name, declared) if it.probe and cls else declared
        return it.each(declared, lambda option: _bound(it, option, owner, name))
    if name == "__class__":
        return cls or model or External(owner.type_name)
    if name == "__dict__":
        return fields_of(it, owner)
    if name == "__doc__" and cls:
        return _of_class(it, cls, name)
    if model and (value := _of_model(it, owner, model, name)) is not MISSING:
        return value
    if (text := as_string(owner)) is not None:
        return it.method_of(text, name)
    if cls and not name.startswith("__") and (fallback := cls.lookup("__getattr__")) is not MISSING:
        return it.call(Bound(fallback, owner), Text.plain(name))
    return it.method_of(owner, name)


def _current(it: Interpreter, owner: Instance | Class, name: str, value: Value) -> Value:
    """State that starts unset, and that some function sets, may have been set by the time that a tool is called."""
    cls = owner if isinstance(owner, Class) else owner.cls
    if cls is None or not names.is_initial(value) or not it.is_stale(owner):
        return value
    writes = sum(write.target != name for _, write in it.index.facts(cls.module.file).writes_to(name))
    if writes <= isinstance(owner, Instance):  # whose first value is one of those writes
        return value
    symbol = f"{owner.symbol if isinstance(owner, Instance) else owner.span}.{name}"
    return Unknown(name, f"`{name}` changes at run time", it.here, Kind.ARGUMENT, symbol)


def _of_model(it: Interpreter, owner: Instance, model: LibraryClass, name: str) -> Value:
    if name != "__init__" and (method := model.find_method(name)):
        return _modelled(method, owner, name)
    if getter := model.find_getter(name):
        return getter(it, owner)
    return MISSING if owner.open else model.defaults.get(name, MISSING)


def _modelled(method: Method, owner: Instance, name: str) -> Builtin:
    return Builtin(f"{owner.type_name}.{name}", lambda it, args: method(it, owner, args))


def _bound(it: Interpreter, declared: Value, receiver: Value, name: str) -> Value:
    on_instance = isinstance(receiver, Instance)
    if isinstance(declared, Function):
        return Bound(declared, receiver) if on_instance else declared
    if isinstance(declared, Instance) and declared.model:
        if declared.model is construction.FIELD:
            return construction.field_default(it, declared)
        if on_instance and (binder := declared.model.find_method("__get__")):
            return binder(it, declared, Args([receiver], {}, it.here))
    if not isinstance(declared, Descriptor):
        return declared
    if declared.kind == "staticmethod":
        return declared.function
    if declared.kind == "classmethod":
        return Bound(declared.function, receiver.cls if isinstance(receiver, Instance) else receiver)
    if not on_instance:
        return declared
    value = it.call(declared.function, receiver)
    if declared.kind == "cached_property" and it.path is TRUE:
        write(it, receiver, name, value)
    return value


def _of_class(it: Interpreter, cls: Class, name: str) -> Value:
    if name in ("__name__", "__qualname__") and name not in cls.attrs:
        return Text.written(Origin(cls.span, "plain", cls.name))
    if name == "__doc__" and name not in cls.attrs:
        return docstring(it, cls.node, cls.module)
    if (declared := cls.lookup(name)) is not MISSING:
        declared = _current(it, cls, name, declared) if it.probe else declared
        return it.each(declared, lambda option: _bound(it, option, cls, name))
    if cls.metaclass and not name.startswith("__") and (declared := cls.metaclass.lookup(name)) is not MISSING:
        return _of_metaclass(it, declared, cls)
    if name == "__subclasses__":
        return Builtin(name, lambda it, _: it.seq(cls.subclasses))
    if name == "__module__":
        return Text.plain(cls.module.name)
    if name == "__members__":
        return it.record(**cls.members)
    if name == "__init__":
        return Builtin(name, lambda it, args: _foreign_init(it, args.get(0), args.without_first()))
    for base in cls.foreign:
        if isinstance(base, LibraryClass) and (static := base.find_static(name)):
            return Builtin(f"{base.name}.{name}", static)
    return it.method_of(cls, name)


def _of_metaclass(it: Interpreter, declared: Value, cls: Class) -> Value:
    """A class is to its metaclass what an object is to its class."""
    if isinstance(declared, Descriptor) and declared.kind == "property":
        return it.call(declared.function, cls)
    return Bound(declared, cls) if isinstance(declared, Function) else _bound(it, declared, cls.metaclass, "")


def _of_function(it: Interpreter, function: Function, name: str) -> Value:
    if name in function.attrs:
        return function.attrs[name]
    if name in ("__name__", "__qualname__"):
        return Text.written(Origin(function.span, "plain", function.name))
    if name == "__doc__":
        return docstring(it, function.node, function.env.module)
    return Text.plain(function.env.module.name) if name == "__module__" else MISSING


def _of_super(it: Interpreter, owner: Super, name: str) -> Value:
    receiver = owner.receiver
    cls = receiver.cls if isinstance(receiver, Instance) else receiver
    if isinstance(cls, Class) and cls.metaclass and owner.after in cls.metaclass.mro:
        declared = cls.metaclass.lookup(name, after=owner.after)
        if declared is not MISSING:
            return _of_metaclass(it, declared, cls)
        return Builtin(name, lambda *_: None) if name == "__init__" else MISSING
    declared = (cls if isinstance(cls, Class) else owner.after).lookup(name, after=owner.after)
    if declared is not MISSING:
        is_implicit_classmethod = name == "__init_subclass__" and isinstance(declared, Function)
        return Bound(declared, receiver) if is_implicit_classmethod else _bound(it, declared, receiver, name)
    if name == "__init__":
        return Builtin(name, lambda it, args: _foreign_init(it, receiver, args))
    if name == "__new__" and isinstance(cls, Class):
        if metaclasses.is_metaclass(cls):
            return Builtin(name, metaclasses.allocate)
        return Builtin(name, lambda it, args: it.allocate(cls, args.without_first()))
    if name == "__setattr__":
        return Bound(it.external("builtins.setattr"), receiver)
    if isinstance(receiver, Instance) and receiver.model:
        return _of_model(it, receiver, receiver.model, name)
    return MISSING


def _foreign_init(it: Interpreter, receiver: Value, args: Args) -> Value:
    if isinstance(receiver, Instance):
        construction.initialise(it, receiver, args)
    return None


def fields_of(it: Interpreter, owner: Instance) -> Dict:
    made = it.new(Dict())
    made.open = owner.open
    made.entries = {
        name: DictEntry(TRUE, Text.plain(name), or_default(value, None)) for name, value in owner.attrs.items()
    }
    return made


def _is_closed(owner: Value) -> bool:
    if isinstance(owner, Instance):
        if owner.open:
            return False
        return bool(owner.model) or (owner.cls is not None and owner.cls.foreign_names <= _PLAIN_BASES)
    if isinstance(owner, Module):
        return owner.fault is None
    return not isinstance(owner, (Unknown, Super))


def _unknown_attribute(it: Interpreter, owner: Value, name: str) -> Unknown:
    if isinstance(owner, Unknown):
        result = owner.derived(f".{name}")
    elif isinstance(owner, Instance):
        label = f"{name_of(owner)}.{name}"
        reason = owner.open.reason if owner.open else f"`{label}` is known only at run time"
        result = Unknown(label, reason, it.here, Kind.OPAQUE, f"{owner.symbol}.{name}")
    else:
        result = it.unknown(f"{name_of(owner)}.{name}")
        if isinstance(owner, Module) and owner.fault:
            result.fault, result.reason = owner.fault, f"{owner.fault.file} can't be read"
    result.owner, result.attribute = owner, name
    return result
