"""Binary operators and comparisons."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from toolint.evaluate.core import containers, failed_lookups, splicing
from toolint.evaluate.core.choices import boolean, options
from toolint.evaluate.core.keys import key_of
from toolint.evaluate.core.library import LibraryClass
from toolint.evaluate.core.values import (
    Builtin,
    Choice,
    Class,
    Dict,
    External,
    FilePath,
    Function,
    Generic,
    Instance,
    Item,
    Seq,
    Unknown,
    Value,
)
from toolint.evaluate.python import formatting
from toolint.model import FALSE, TRUE, Condition, Kind, Text, all_of
from toolint.project.limits import MAX_ITEMS, MAX_TEXT_CHARACTERS, MAX_TEXT_PIECES

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter

_ARITHMETIC: dict[type[ast.operator], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
}
_ORDER: dict[type[ast.cmpop], tuple[str, Callable[[Any, Any], bool]]] = {
    ast.Lt: ("<", operator.lt),
    ast.LtE: ("<=", operator.le),
    ast.Gt: (">", operator.gt),
    ast.GtE: (">=", operator.ge),
}
_METHODS = {kind: compute.__name__.rstrip("_") for kind, compute in _ARITHMETIC.items()}  # such as `add`, of `__add__`
_IN_PLACE: dict[type[ast.operator], str] = {
    ast.Add: "extend",
    ast.BitAnd: "intersection_update",
    ast.BitOr: "update",
    ast.Sub: "difference_update",
}
_TYPES = (Builtin, Class, External, Generic, LibraryClass)
_MAX_NUMBER = 2**128


def binary(it: Interpreter, op: ast.operator, left: Value, right: Value) -> Value:
    if isinstance(op, ast.Add):
        # Joined at once rather than per pair of alternatives, which would multiply them.
        if _is_always(it, left, Text) or _is_always(it, right, Text):
            return splicing.joined(it, [splicing.operand(it, left), splicing.operand(it, right)])
        if _is_always(it, left, Seq) or _is_always(it, right, Seq):
            kind = left.kind if isinstance(left, Seq) else right.kind if isinstance(right, Seq) else "list"
            return containers.collect(it, it.items(left) + it.items(right), kind)
    return it.each(left, lambda one: it.each(right, lambda other: _binary(it, op, one, other)))


def in_place(it: Interpreter, op: ast.operator, current: Value, operand: Value) -> Value:
    if isinstance(current, Instance) and current.cls:
        own = current.cls.lookup(f"__i{_METHODS.get(type(op))}__")
        if isinstance(own, Function):
            return it.call(own, current, operand)
    method = _IN_PLACE.get(type(op))
    is_mutable = all(
        isinstance(option, Dict) or (isinstance(option, Seq) and option.kind != "tuple")
        for _, option in options(current, it.path)
    )
    if method and is_mutable:
        it.call(it.attribute(current, method), operand)
        return current
    return binary(it, op, current, operand)


def compare(it: Interpreter, op: ast.cmpop, left: Value, right: Value) -> Condition:
    if isinstance(op, (ast.Eq, ast.NotEq)):
        holds = it.logic.equal(left, right)
        failed_lookups.note_test(it, left, right, holds is not FALSE)
        failed_lookups.note_test(it, right, left, holds is not FALSE)
    elif isinstance(op, (ast.Is, ast.IsNot)):
        holds = it.logic.identical(left, right)
    elif isinstance(op, (ast.In, ast.NotIn)):
        holds = it.logic.contains(right, left)
        failed_lookups.note_test(it, left, right, holds is not FALSE)
    else:
        return it.truth(it.each(left, lambda one: it.each(right, lambda other: _order(it, op, one, other))))
    return ~holds if isinstance(op, (ast.NotEq, ast.IsNot, ast.NotIn)) else holds


def _is_always(it: Interpreter, value: Value, kind: type) -> bool:
    if not isinstance(value, Choice):
        return isinstance(value, kind)
    found = [option for _, option in it.options(value) if not isinstance(option, Unknown)]
    return bool(found) and all(isinstance(option, kind) for option in found)


def _binary(it: Interpreter, op: ast.operator, left: Value, right: Value) -> Value:
    if isinstance(left, (int, float)) and isinstance(right, (int, float)):
        return _arithmetic(it, op, left, right)
    if isinstance(op, ast.Div) and (isinstance(left, FilePath) or isinstance(right, (FilePath, Text))):
        return it.call(it.external("pathlib.Path"), left, right)
    if isinstance(op, ast.Mult) and (isinstance(left, int) or isinstance(right, int)):
        times, repeated = (left, right) if isinstance(left, int) else (right, left)
        if isinstance(times, int) and isinstance(repeated, (Text, Seq)):
            return _repeat(it, repeated, max(times, 0))
    if isinstance(op, ast.Mod) and isinstance(left, Text):
        return formatting.percent(it, left, right)
    for one, other, prefix in ((left, right, ""), (right, left, "r")):
        if isinstance(one, Instance) and (name := _METHODS.get(type(op))):
            method = it.attribute(one, f"__{prefix}{name}__")
            if not isinstance(method, Unknown):
                return it.call(method, other)
    if isinstance(op, ast.BitOr) and (isinstance(left, Dict) or isinstance(right, Dict)):
        made = it.new(Dict())
        containers.update(it, made, left)
        containers.update(it, made, right)
        return made
    if isinstance(op, (ast.BitOr, ast.BitAnd, ast.Sub)) and (isinstance(left, Seq) or isinstance(right, Seq)):
        return set_operation(it, op, left, right)
    if isinstance(op, ast.BitOr) and (isinstance(left, _TYPES) or isinstance(right, _TYPES)):
        return Generic(External("typing.Union"), (left, right))
    unknowns = [side for side in (left, right) if isinstance(side, Unknown)]
    unknown = max(unknowns, key=lambda side: side.fault is not None, default=None)  # so that a fault is not lost
    result = unknown.derived("", stable=False) if unknown else it.unknown("expression")
    if isinstance(op, (ast.Div, ast.FloorDiv)):  # it may count days
        result.volatile = None
    return result


def set_operation(it: Interpreter, op: ast.operator, left: Value, right: Value) -> Seq:
    if isinstance(op, ast.BitOr):
        return containers.collect(it, it.items(left) + it.items(right), "set")
    if isinstance(op, ast.BitAnd) and not isinstance(left, Seq):
        left, right = right, left
    kept = []
    for item in it.items(left):
        inside = TRUE if item.many else it.logic.contains(right, item.value)
        stays = inside if item.many or isinstance(op, ast.BitAnd) else ~inside
        kept.append(Item(item.when & stays, item.value, item.many))
    return containers.collect(it, kept, "set")


def _arithmetic(it: Interpreter, op: ast.operator, left: float, right: float) -> Value:
    explodes = isinstance(op, (ast.Pow, ast.LShift)) and abs(right) > 128
    try:
        result = None if explodes or type(op) not in _ARITHMETIC else _ARITHMETIC[type(op)](left, right)
    except (ArithmeticError, TypeError, ValueError):
        result = None
    return result if isinstance(result, (int, float)) and abs(result) < _MAX_NUMBER else it.unknown("number")


def _repeat(it: Interpreter, repeated: Text | Seq, times: int) -> Value:
    if isinstance(repeated, Seq):
        if max(len(repeated.items), 1) * times <= MAX_ITEMS:
            return containers.collect(it, repeated.items * times, repeated.kind)
    elif max(len(repeated.flat), 1) * times <= MAX_TEXT_CHARACTERS:
        if len(repeated.flat) <= 2 and repeated.exact is not None:
            it.steps += splicing.steps_for(len(repeated.flat) * times)
            return Text.plain(repeated.exact * times)
        if len(repeated.pieces) * times <= MAX_TEXT_PIECES:
            return splicing.joined(it, [repeated] * times)
    return it.unknown("repetition", "it is too large to evaluate", Kind.UNCLEAR)


def _order(it: Interpreter, op: ast.cmpop, left: Value, right: Value) -> Value:
    symbol, test = _ORDER[type(op)]
    if isinstance(left, Seq) and isinstance(right, Seq) and left.kind == "set" and symbol.endswith("="):
        part, whole = (left, right) if symbol == "<=" else (right, left)
        return boolean(all_of(~item.when | it.logic.contains(whole, item.value) for item in it.items(part)))
    if isinstance(left, Unknown) and (symbol, right) in ((">", 0), (">=", 1)):
        return boolean(it.truth(left))
    try:
        return bool(test(key_of(left), key_of(right)))
    except TypeError:
        return boolean(it.logic.undecided(left, symbol, right))
