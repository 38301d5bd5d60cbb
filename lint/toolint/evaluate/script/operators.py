"""Unary, binary and assigning operators."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from tree_sitter import Node

from toolint.evaluate.core.choices import boolean, merge
from toolint.evaluate.core.library import LibraryClass
from toolint.evaluate.core.splicing import joined
from toolint.evaluate.core.values import (
    MISSING,
    NULL,
    Bound,
    Builtin,
    Choice,
    Class,
    Dict,
    External,
    Function,
    Instance,
    Partial,
    Seq,
    Unknown,
    Value,
    last_name,
)
from toolint.evaluate.script import members, properties, texts, variables
from toolint.evaluate.script.logic import number_in, whole_if_possible
from toolint.evaluate.script.values import MapValue, Native, ScriptModule, is_nullish
from toolint.model import FALSE, TRUE, Condition, Kind, Text
from toolint.syntax.script.trees import field, unwrapped

if TYPE_CHECKING:
    from toolint.evaluate.script.interpreter import ScriptInterpreter

_LOGICAL = ("&&", "||", "??")
_ARITHMETIC: dict[str, Callable[[Any, Any], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": math.fmod,
    "**": math.pow,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
}
_ORDER: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def binary(it: ScriptInterpreter, node: Node) -> Value:
    # A prompt may be thousands of strings joined with `+`, which nest to the left.
    chain, first = [node], field(node, "left")
    while first is not None and first.type == "binary_expression":
        chain.append(first)
        first = field(first, "left")
    value = it.evaluate(first)
    for link in reversed(chain):
        sign, right = _sign(link), partial(it.evaluate, field(link, "right"))
        value = _logical(it, sign, value, right) if sign in _LOGICAL else _apply(it, sign, value, right())
    return value


def augmented(it: ScriptInterpreter, node: Node) -> Value:
    target, sign = field(node, "left"), _sign(node)[:-1]
    current, right = it.evaluate(target), partial(it.evaluate, field(node, "right"))

    def store(value: Value) -> Value:
        variables.bind(it, target, value, "assign")
        return value

    if sign in _LOGICAL:
        return _logical(it, sign, current, lambda: store(right()))
    return store(_apply(it, sign, current, right()))


def update(it: ScriptInterpreter, node: Node) -> Value:
    target = field(node, "argument")
    before = it.evaluate(target)
    after = _apply(it, "-", before, -1 if _sign(node) == "++" else 1)
    variables.bind(it, target, after, "assign")
    return before if node.child(0) == target else after


def unary(it: ScriptInterpreter, node: Node) -> Value:
    sign, argument = _sign(node), unwrapped(field(node, "argument"))
    if sign == "delete":
        if argument is not None and (owner := field(argument, "object")) is not None:
            members.delete(it, it.evaluate(owner), texts.as_key(it, members.key_in(it, argument)))
        return True
    value = it.evaluate(argument)
    if sign == "!":
        return boolean(~it.truth(value))
    if sign == "typeof":
        return it.each(value, partial(_type_of, it))
    if sign in ("+", "-"):
        return _apply(it, "*", value, 1 if sign == "+" else -1)
    return None if sign == "void" else it.unknown("number")


def _sign(node: Node) -> str:
    found = field(node, "operator")
    return found.type if found else ""


def _logical(it: ScriptInterpreter, sign: str, left: Value, right: Callable[[], Value]) -> Value:
    keeps = ~it.logic.is_none(left) if sign == "??" else it.truth(left) if sign == "||" else ~it.truth(left)
    # All that is known of an unknown that is false is that it is false.
    kept = False if sign == "&&" and isinstance(left, (Unknown, External)) else left
    if not isinstance(left, Unknown) or sign == "&&" or it.narrow(keeps) in (TRUE, FALSE):
        return it.branch(keeps, lambda: it.settle(kept), right)
    # Merging two unknowns would lose that `a || b` is true where `a` is.
    other = it.under(~keeps, right)
    return Choice(keeps, left, other) if isinstance(other, Unknown) else merge(keeps, left, other)


def _apply(it: ScriptInterpreter, sign: str, left: Value, right: Value) -> Value:
    if sign in ("===", "!==", "==", "!="):
        same = (it.logic.equal if len(sign) == 3 else it.logic.loosely_equal)(left, right)
        return boolean(~same if sign[0] == "!" else same)
    if sign == "+" and (_is_text(it, left) or _is_text(it, right)):
        return joined(it, [it.text(it.settle(left)), it.text(it.settle(right))])
    if isinstance(left, Choice) or isinstance(right, Choice):
        return it.each(left, lambda one: it.each(right, lambda other: _apply(it, sign, one, other)))
    if sign == "instanceof":
        return boolean(_is_instance(it, left, right))
    if sign == "in":
        return boolean(has_property(it, right, texts.as_key(it, left)))
    if sign in _ORDER:
        return boolean(_compare(it, sign, left, right))
    try:
        return whole_if_possible(_ARITHMETIC[sign](_number(left), _number(right)))
    except (ArithmeticError, KeyError, TypeError, ValueError):
        unknown = next((side for side in (left, right) if isinstance(side, Unknown)), None)
        return unknown.derived(f" {sign} …", stable=False) if unknown else it.unknown("number")


def _is_text(it: ScriptInterpreter, value: Value) -> bool:
    if isinstance(value, Choice):
        return any(isinstance(option, Text) for _, option in it.options(value))
    return isinstance(value, Text)


def _number(value: Value) -> float | None:
    if isinstance(value, Text):
        return None if value.exact is None else number_in(value.exact)
    return value if isinstance(value, (int, float)) else 0 if value is NULL else math.nan if value is None else None


def _compare(it: ScriptInterpreter, sign: str, left: Value, right: Value) -> Condition:
    if isinstance(left, Text) and isinstance(right, Text) and left.exact is not None and right.exact is not None:
        return TRUE if _ORDER[sign](left.exact, right.exact) else FALSE
    one, other = _number(left), _number(right)
    if one is not None and other is not None:
        return TRUE if _ORDER[sign](one, other) else FALSE
    if isinstance(left, Unknown) and (sign, other) in ((">", 0), (">=", 1)):  # so that it agrees with `if (length)`
        return it.truth(left)
    return it.logic.undecided(left, sign, right)


def _type_of(it: ScriptInterpreter, value: Value) -> Value:
    if isinstance(value, Unknown) and value.kind is Kind.ENV:
        return Choice(it.truth(value), Text.plain("string"), Text.plain("undefined"))
    if isinstance(value, (Unknown, External)):
        return properties.as_unknown(it, value).derived("'s type")
    if isinstance(value, (Function, Class, Builtin, Bound, Partial, LibraryClass)):
        return Text.plain("function")
    kinds = {type(None): "undefined", bool: "boolean", int: "number", float: "number", Text: "string"}
    return Text.plain(kinds.get(type(value), "object"))


def _is_instance(it: ScriptInterpreter, value: Value, cls: Value) -> Condition:
    name = last_name(cls)
    if isinstance(value, (Unknown, External)) or isinstance(cls, Unknown):
        return it.logic.undecided(value, "instanceof", cls)
    if isinstance(value, Instance):
        if isinstance(cls, Class):
            return TRUE if value.cls and cls in value.cls.mro else FALSE
        if isinstance(cls, LibraryClass) and value.model:
            return TRUE if value.is_a(cls) else FALSE
        is_own = value.cls is not None and not value.cls.foreign
        if name == "Object" or name == value.type_name.rpartition(".")[2]:
            return TRUE
        return FALSE if is_own else it.logic.undecided(value, "instanceof", cls)
    if isinstance(value, Native):
        return TRUE if name in value.class_names else FALSE
    own = ("Set" if value.kind == "set" else "Array") if isinstance(value, Seq) else "Map" * isinstance(value, MapValue)
    return TRUE if isinstance(value, (Seq, Dict)) and name in (own, "Object") else FALSE


def has_property(it: ScriptInterpreter, owner: Value, key: Value) -> Condition:
    if isinstance(owner, Dict):
        doubt = it.writers.doubt(owner)
        return it.logic.contains(owner, key) | (it.logic.undecided(key, "in", doubt, Kind.UNCLEAR) if doubt else FALSE)
    name = it.string(key)
    if name is None or isinstance(owner, (Unknown, External)):
        return it.logic.undecided(key, "in", owner, Kind.UNCLEAR)
    if isinstance(owner, Instance) and (name in owner.attrs or (owner.cls and owner.cls.lookup(name) is not MISSING)):
        return TRUE
    if isinstance(owner, (Instance, Native, ScriptModule, Function, Class)):
        found = members.read(it, owner, name)
        return FALSE if is_nullish(found) else it.truth(found) if isinstance(found, Unknown) else TRUE
    return FALSE
