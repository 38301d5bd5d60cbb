"""`Object`, `JSON`, `Promise`, errors and conversions. A promise is its own result, since nothing here waits."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from toolint.evaluate.core import containers, defaults, plain
from toolint.evaluate.core.choices import boolean
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.splicing import hole
from toolint.evaluate.core.values import (
    MISSING,
    Args,
    Builtin,
    Descriptor,
    Dict,
    Handler,
    Instance,
    Object,
    Seq,
    Unknown,
    Value,
)
from toolint.evaluate.script import members, operators, properties, texts
from toolint.evaluate.script.builtins import collections
from toolint.evaluate.script.calls import given_items
from toolint.evaluate.script.logic import number_in, whole_if_possible
from toolint.evaluate.script.values import is_nullish
from toolint.model import EMPTY, TRUE, Text
from toolint.project.files import Unreadable
from toolint.syntax.documents import parse_json, parse_yaml

if TYPE_CHECKING:
    from toolint.evaluate.script.interpreter import ScriptInterpreter

LIBRARY = Library()
LIBRARY.names |= {"NaN": math.nan, "Infinity": math.inf, "Number.MAX_SAFE_INTEGER": 2**53 - 1}
ERROR = LIBRARY.cls("Error RangeError SyntaxError TypeError")
_CLONE_DEPTH = 12


def member(it: ScriptInterpreter, owner: Value, name: str) -> Value:
    """What every value has."""
    if name == "then":
        return Builtin(name, lambda it, args: owner if args.get(0) is None else it.call(args.get(0), owner))
    if name in ("catch", "finally", "valueOf"):
        return Builtin(name, lambda *_: owner)
    if name == "toString":
        return Builtin(name, lambda it, args: it.unknown("text") if args.positional else it.text(owner))
    if name == "hasOwnProperty":
        return Builtin(name, lambda it, args: _has_own(it, args.after(owner)))
    return MISSING


@ERROR.method("constructor")
def _error(it: ScriptInterpreter, error: Instance, args: Args) -> None:
    error.attrs["message"] = EMPTY if args.get(0) is None else it.text(args.get(0))


LIBRARY.function("Object.freeze", "Object.seal", "Promise.resolve", "Buffer.from")(lambda _, args: args.get(0))
LIBRARY.function("Object.keys", "Object.getOwnPropertyNames")(lambda it, args: collections.column(it, args.get(0), 0))
LIBRARY.function("Object.values")(lambda it, args: collections.column(it, args.get(0), 1))
LIBRARY.function("Object.entries")(lambda it, args: containers.collect(it, properties.pairs(it, args.get(0))))
LIBRARY.function("Object.fromEntries")(lambda it, args: collections.from_pairs(it, it.new(Dict()), args.get(0)))
LIBRARY.function("Object.create")(lambda it, args: properties.without(it, args.get(0), []))
LIBRARY.function("structuredClone")(lambda it, args: properties.snapshot(it, args.get(0), _CLONE_DEPTH))
LIBRARY.function("Promise.all")(lambda it, args: containers.collect(it, it.items(args.get(0))))
LIBRARY.function("Promise.reject")(lambda it, args: it.throw(args.get(0)))
LIBRARY.function("Boolean")(lambda it, args: boolean(it.truth(args.get(0))))
LIBRARY.function("String")(lambda it, args: it.text(args.get(0, default=EMPTY)))


@LIBRARY.function("Object.hasOwn", "Object.prototype.hasOwnProperty.call")
def _has_own(it: ScriptInterpreter, args: Args) -> Value:
    return it.each(args.get(0), lambda one: boolean(operators.has_property(it, one, texts.as_key(it, args.get(1)))))


@LIBRARY.function("Object.defineProperty")
def _define_property(it: ScriptInterpreter, args: Args) -> Value:
    """Only one that loops and spreads can see is kept."""
    target, given = args.get(0), args.get(2)
    if isinstance(target, Dict) and it.truth(it.attribute(given, "enumerable")) is TRUE:
        getter = it.attribute(given, "get")
        value = Descriptor("property", getter) if getter else it.attribute(given, "value")
        members.write(it, target, args.get(1), value)
    return target


@LIBRARY.function("Object.assign")
def _assign(it: ScriptInterpreter, args: Args) -> Value:
    def add(target: Value, source: Value) -> None:
        if isinstance(target, Dict):
            properties.assign(it, target, source)
        elif isinstance(target, Object):
            entries, rest = properties.properties_of(it, source)
            for entry in entries:
                with it.on_path(it.path & entry.when):
                    members.write(it, target, entry.key, entry.value)
            if rest:
                it.escape(target, rest, depth=0)

    for when, source, _ in given_items(it, args, 1):
        it.under(when, partial(it.each, args.get(0), partial(add, source=source)))
    return args.get(0)


@LIBRARY.function("Promise")
def _promise(it: ScriptInterpreter, args: Args) -> Value:
    outcomes = it.seq()
    resolve = Builtin("resolve", lambda it, inner: containers.append(it, outcomes, inner.get(0)))
    it.under(TRUE, lambda: it.call(args.get(0), resolve, LIBRARY.names["Promise.reject"]))
    return containers.first(it, outcomes.items, it.unknown("result", "it is given later, to a callback"))


@LIBRARY.function("Promise.allSettled")
def _all_settled(it: ScriptInterpreter, args: Args) -> Value:
    done = Text.plain("fulfilled")
    items = it.items(args.get(0))
    return containers.collect(
        it, (i if i.many else i._replace(value=it.record(status=done, value=i.value)) for i in items)
    )


@LIBRARY.function("JSON.stringify")
def _stringify(it: ScriptInterpreter, args: Args) -> Value:
    value = args.get(0)
    if watch := it.libraries.watchers.get("stringify"):
        watch(it, args)
    if it.probe or isinstance(value, Unknown):
        return hole(it, texts.serialised(it, value))
    text = texts.json_text(it, properties.as_json(it, value))
    it.serialised[text] = value if is_nullish(args.get(1)) else it.unknown("data", "a replacer may change it")
    return text


def _parser(parse: Callable[[str, str], object]) -> Handler:
    def one(it: ScriptInterpreter, given: Value) -> Value:
        if isinstance(given, Text) and given in it.serialised:
            return properties.as_json(it, it.serialised[given])
        if unknown := it.unknown_in(given):
            is_settings = unknown.absent_file is not None and not it.probe
            return defaults.empty_settings(it, unknown) if is_settings else unknown.derived("", stable=False)
        if not isinstance(given, Text) or given.exact is None:
            return it.unknown("data")
        origin = given.pieces[0].origin if len(given.pieces) == 1 else None
        file = origin.span.file if origin and origin.syntax == "plain" and origin.value == given.exact else None
        try:
            return plain.from_data(it, parse(given.exact, file or ""), None if file else given)
        except Unreadable as error:
            if file and not it.tries:
                it.broken_data[file] = error.fault
            return it.unknown("data", f"it can't be parsed: {error.fault.reason}")

    return lambda it, args: it.each(args.get(0), partial(one, it))


@LIBRARY.function("JSON.parse")
def _parse_json(it: ScriptInterpreter, args: Args) -> Value:
    return _parser(parse_json)(it, args) if is_nullish(args.get(1)) else it.unknown("data", "a reviver may change it")


LIBRARY.function("yaml.parse", "js-yaml.load")(_parser(parse_yaml))


def _converter(pattern: str | None) -> Handler:
    """`pattern` finds the part of a text that counts."""

    def one(it: ScriptInterpreter, value: Value) -> Value:
        if isinstance(value, (int, float)) and pattern is None:
            return value + 0
        if isinstance(value, (Seq, Dict)) or (spelt := it.text(value).exact) is None:
            return it.unknown_in(value) or it.unknown("number")
        found = re.match(pattern or "(?s).*", spelt)
        return number_in(found[0]) if found else math.nan

    return lambda it, args: (
        it.each(args.get(0), partial(one, it)) if args.get(1) in (None, 10) else it.unknown("number")
    )


LIBRARY.function("Number")(_converter(None))
LIBRARY.function("parseInt", "Number.parseInt")(_converter(r"\s*[-+]?\d+"))
LIBRARY.function("parseFloat", "Number.parseFloat")(_converter(r"\s*[-+]?\d*\.?\d+"))


def _arithmetic(compute: Callable[..., float]) -> Handler:
    def handler(it: ScriptInterpreter, args: Args) -> Value:
        try:
            return it.unknown("number") if args.open else whole_if_possible(compute(*args.positional))
        except (ArithmeticError, TypeError, ValueError):
            return it.unknown("number")

    return handler


_MATH: dict[str, Callable[..., float]] = {
    "abs": math.fabs,
    "ceil": math.ceil,
    "floor": math.floor,
    "max": lambda *numbers: max(map(float, numbers)),
    "min": lambda *numbers: min(map(float, numbers)),
    "round": lambda number: math.floor(float(number) + 0.5),
}
for _name, _compute in _MATH.items():
    LIBRARY.function(f"Math.{_name}")(_arithmetic(_compute))
