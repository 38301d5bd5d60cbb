"""What a function's definition says: its name, docstring, parameters and decorators."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import NamedTuple

from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import MISSING, Bound, Class, Function, Instance, Partial, Value
from toolint.evaluate.python import schemas
from toolint.evaluate.python.interpreter import Interpreter
from toolint.evaluate.python.schemas import Parameter
from toolint.model import EMPTY, Origin, Text


class Signature(NamedTuple):
    """The names of a function's parameters as they are written, `self` included."""

    positional: tuple[str, ...]
    keyword_only: tuple[str, ...]
    takes_any_keyword: bool

    @property
    def names(self) -> tuple[str, ...]:
        return self.positional + self.keyword_only


class DecoratorCall(NamedTuple):
    """A decorator that is written as a call, such as `@tool("search", strict=True)`.

    Each argument is evaluated only when its function is called.
    """

    callee: str  # as it is written
    positional: list[Callable[[], Value]]
    keywords: dict[str, Callable[[], Value]]


def signature_of(function: Function) -> Signature:
    spec = function.node.args
    positional = tuple(each.arg for each in (*spec.posonlyargs, *spec.args))
    return Signature(positional, tuple(each.arg for each in spec.kwonlyargs), spec.kwarg is not None)


def declared_name(it: Interpreter, function: Value) -> Value:
    """The name of a function, or of the class of a callable object."""
    function = _holder_of(function, "__name__")
    if isinstance(function, Instance) and function.cls and "__name__" not in function.attrs:
        function = function.cls
    return it.attribute(function, "__name__")


def unbuilt(it: Interpreter, cls: Class) -> Instance:
    """An object of a class whose constructor has not run. It has its fields' defaults, and nothing else is known."""
    made = it.new(Instance(cls.name))
    made.cls, made.span = cls, cls.span
    return made


def spelt_name(subject: Function | Class) -> Text:
    """Its name, placed in its `def` or `class` line."""
    return Text.written(Origin(subject.span, "plain", subject.name))


def docstring_of(it: Interpreter, function: Value) -> Text:
    doc = it.attribute(_holder_of(function, "__doc__"), "__doc__")
    return it.text(it.each(doc, lambda one: EMPTY if one is None else one))


def _holder_of(function: Value, name: str) -> Value:
    """A partial has the name and the docstring of its function, unless it was given its own."""
    while isinstance(function, Partial) and not (function.own and name in function.own.attrs):
        function = function.function
    return function


def parameters_of(it: Interpreter, callee: Value) -> list[Parameter] | None:
    """What a caller can still pass; None when that is unknown."""
    if isinstance(callee, Class):
        return schemas.fields_of(it, callee)
    function = innermost(callee)
    if function is None or "__signature__" in function.attrs:
        return None
    filled = 0
    bound: dict[str, Value] = {}
    while callee is not function:
        if isinstance(callee, (Bound, Partial)):
            filled += 1 if isinstance(callee, Bound) else len(callee.args.positional)
            bound |= callee.args.keywords if isinstance(callee, Partial) else {}
            callee = callee.function
        elif isinstance(callee, Instance) and callee.cls and "__wrapped__" not in callee.attrs:
            callee = Bound(callee.cls.lookup("__call__"), callee)
        else:
            callee = it.attribute(callee, "__wrapped__", function)
    spec = function.node.args
    return [
        Parameter(
            each.arg,
            schemas.annotation_value(it, each.annotation, function.env),
            bound.get(each.arg, function.defaults.get(each.arg, MISSING)),
        )
        for each in [*(spec.posonlyargs + spec.args)[filled:], *spec.kwonlyargs]
    ]


def variadic_parameters(it: Interpreter, function: Function) -> list[Parameter]:
    """`*args` and `**kwargs`, as if each were one required parameter."""
    return [
        Parameter(each.arg, schemas.annotation_value(it, each.annotation, function.env), MISSING)
        for each in (function.node.args.vararg, function.node.args.kwarg)
        if each
    ]


def variables_used(function: Function) -> set[str]:
    """Every variable that the function's code names. Declaring a parameter does not count."""
    return {node.id for node in ast.walk(function.node) if isinstance(node, ast.Name)}


def names_called(it: Interpreter, function: Function) -> set[str]:
    """The dotted names of all that its code calls."""
    found = it.facts_of(function)
    return {call.name for each in (found.with_inner() if found else ()) for call in each.calls}


def quoted_names(subject: Function | Class) -> frozenset[str]:
    """The strings in its code that could be names, such as keys."""
    values = (node.value for node in ast.walk(subject.node) if isinstance(node, ast.Constant))
    return frozenset(value for value in values if isinstance(value, str) and value.isidentifier())


def decorator_calls(it: Interpreter, function: Function) -> list[DecoratorCall]:
    def later(node: ast.expr) -> Callable[[], Value]:
        return lambda: it.evaluate_in(function.env, node)

    return [
        DecoratorCall(
            ast.unparse(call.func),
            [later(argument) for argument in call.args],
            {keyword.arg: later(keyword.value) for keyword in call.keywords if keyword.arg},
        )
        for call in (() if isinstance(function.node, ast.Lambda) else function.node.decorator_list)
        if isinstance(call, ast.Call)
    ]
