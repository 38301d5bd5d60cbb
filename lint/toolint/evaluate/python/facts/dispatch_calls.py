"""Finds the function to which a hand-written loop passes each of the model's calls, and what that function does."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple

from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import MISSING, Class, Function, Value
from toolint.evaluate.python import names
from toolint.evaluate.python.interpreter import Interpreter
from toolint.index.facts import first_part, last_part
from toolint.index.python import dotted
from toolint.index.scopes import names_in, nodes_of
from toolint.index.statements import arguments_of, key_of
from toolint.syntax.nodes import Def

_ARGUMENT_FIELDS = ("args", "arguments", "input")  # as the APIs call a tool call's arguments


class Dispatcher(NamedTuple):
    callee: Value
    name_at: int | str  # the position or keyword of the tool's name


def dispatcher_here(it: Interpreter) -> Dispatcher | None:
    """As `session.call` in `session.call(each.function.name, each.function.arguments)`, in the function under way."""
    function = it.calls[-1].function.node if it.calls and it.loops else None
    for call in (
        (each for each in nodes_of(function) if isinstance(each, ast.Call)) if isinstance(function, Def) else ()
    ):
        given: dict[int | str, ast.expr] = {
            **dict(enumerate(call.args)),
            **{each.arg: each.value for each in call.keywords if each.arg},
        }
        name_at = next((at for at, each in given.items() if _field_of(each) == "name"), None)
        has_arguments = any(
            _field_of(part) in _ARGUMENT_FIELDS for each in arguments_of(call) for part in ast.walk(each)
        )
        is_plain = all(isinstance(each, (ast.Name, ast.Attribute, ast.Load)) for each in ast.walk(call.func))
        if (
            name_at is not None
            and has_arguments
            and is_plain
            and names.peek(it, first_part(dotted(call.func))) is not MISSING
        ):
            callee = it.settle(it.evaluate(call.func))
            if innermost(callee):
                return Dispatcher(callee, name_at)
    return None


def errors_passed_on(function: Function) -> frozenset[str]:
    """The exception classes that it catches, and whose text it returns."""
    handlers = (each for each in ast.walk(function.node) if isinstance(each, ast.ExceptHandler) and each.name)
    return frozenset(
        last_part(dotted(caught))
        for handler in handlers
        if any(isinstance(each, ast.Return) and handler.name in names_in(each) for each in handler.body)
        for caught in (handler.type.elts if isinstance(handler.type, ast.Tuple) else filter(None, [handler.type]))
    )


def bounds_of(it: Interpreter, cls: Class, attribute: str) -> Iterator[Value]:
    """The `n` of each `if len(self.attribute) > n` in a class, or of such a `while`."""
    for node in ast.walk(cls.node):
        match getattr(node, "test", None):
            case ast.Compare(ast.Call(ast.Name("len"), [ast.Attribute(_, measured)]), [ast.Gt() | ast.GtE()], [bound]):
                if measured == attribute:
                    yield it.evaluate_in(cls.module.env, bound)


def _field_of(node: ast.AST) -> str | None:
    return key_of(node) if isinstance(node, (ast.Attribute, ast.Subscript)) else None
