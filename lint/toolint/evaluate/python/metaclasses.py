"""A project's own metaclass, which often enters each class in a registry."""

from __future__ import annotations

from typing import TYPE_CHECKING

from toolint.evaluate.core.state import Slot
from toolint.evaluate.core.values import MISSING, Args, Class, Dict, External, Function, Value, last_name, or_default
from toolint.model import Text

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter

_UNDER_WAY = Slot[Class | None](None)  # of a metaclass: the class that its `__new__` is making


def adopt(it: Interpreter, cls: Class, metaclass: Value) -> None:
    """`metaclass` is the one that the `class` line names, if any."""
    inherited = (base.metaclass for base in cls.mro if base.metaclass)
    cls.metaclass = metaclass if isinstance(metaclass, Class) else next(inherited, None)
    cls.is_singleton = _keeps_one_instance(it, metaclass) or any(base.is_singleton for base in cls.mro)


def _keeps_one_instance(it: Interpreter, metaclass: Value) -> bool:
    """The project's own metaclass does so by storing what it makes. A library's is known only by its name."""
    if not isinstance(metaclass, Class):
        return isinstance(metaclass, External) and "singleton" in last_name(metaclass).lower()
    call = metaclass.lookup("__call__")
    facts = it.facts_of(call) if isinstance(call, Function) else None
    return bool(facts and facts.writes)


def run_hooks(it: Interpreter, cls: Class, bases: list[Value], keywords: dict[str, Value]) -> None:
    if (metaclass := cls.metaclass) is None:
        return
    given: list[Value] = [Text.plain(cls.name), it.seq(bases, "tuple"), it.record(**cls.attrs)]
    _UNDER_WAY.set(metaclass, cls)
    for name, first in (("__new__", metaclass), ("__init__", cls)):
        if (hook := metaclass.lookup(name)) is not MISSING:
            it.apply(hook, Args([first, *given], keywords, cls.span))


def allocate(it: Interpreter, args: Args) -> Value:
    """`type.__new__`. The class is there already, and takes what the metaclass has put among its attributes."""
    cls, attributes = _UNDER_WAY.get(args.get(0)), args.get(3)
    if cls is None:
        return it.unknown("class")
    for name, entry in attributes.entries.items() if isinstance(attributes, Dict) else ():
        if isinstance(name, str):
            cls.attrs[name] = or_default(entry.value, None)
    return cls


def is_metaclass(cls: Class) -> bool:
    return any(name == "type" or name.endswith(("Meta", "Metaclass")) for name in cls.foreign_names)
