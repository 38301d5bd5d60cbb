"""`raise` and `try`."""

from __future__ import annotations

import ast
import builtins
from typing import TYPE_CHECKING

from toolint.evaluate.core.choices import merge_all, options
from toolint.evaluate.core.trials import MISHAP
from toolint.evaluate.core.values import Args, Class, External, Instance, Seq, Value, last_name
from toolint.evaluate.python import names
from toolint.model import FALSE, TRUE, Condition, Kind, Text, any_of

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter

_OWN_DEPTH = 3  # a tool's function, under a wrapper or two
_HANDLER_STEPS = 4_000
_HANDLED = "<handled>"  # the variable that a bare `raise` reads


def throw_builtin(it: Interpreter, name: str, message: Text | None = None) -> None:
    it.throw(builtin_error(it, name, message))


def builtin_error(it: Interpreter, name: str, message: Text | None = None) -> Instance:
    error = it.new(Instance(f"builtins.{name}"))
    error.call = Args([message] if message else [], {}, it.here)
    return error


def run_raise(it: Interpreter, node: ast.Raise) -> None:
    error = it.evaluate(node.exc) if node.exc else it.env.vars.get(_HANDLED)
    if isinstance(error, (Class, External)):
        error = it.call(error)
    it.throw(error, fatal="SystemExit" in type_names(error))


def type_names(error: Value) -> set[str]:
    """The names of an exception's class and its bases."""
    if not isinstance(error, Instance):
        return set()
    found = {error.type_name.rpartition(".")[2]}
    if error.cls:
        found |= {cls.name for cls in error.cls.mro} | error.cls.foreign_names
    for name in list(found):
        if isinstance(builtin := getattr(builtins, name, None), type):
            found |= {base.__name__ for base in builtin.__mro__}
    return found | ({"IOError", "EnvironmentError"} if "OSError" in found else set())


def run_try(it: Interpreter, node: ast.Try | ast.TryStar) -> None:
    entry, mark = it.path, len(it.exits)
    # While a tool runs anything may fail, and handlers are where its error texts are.
    mishaps = [it.fresh(Kind.ARGUMENT, MISHAP, "no call fails") if it.probe else FALSE for _ in node.handlers]
    it.path = start = entry & ~any_of(mishaps)
    if node.handlers:
        it.tries.append(it.path)
    it.execute(node.body)
    if node.handlers:
        it.tries.pop()
    raised = [pair for exit in it.take_exits(mark, "raise") for pair in options(exit.value, exit.when)]
    if it.path is not FALSE:
        it.execute(node.orelse)
    taken = start
    if it.probe and node.handlers and len(it.calls) <= _OWN_DEPTH:  # a long body must not starve the error texts
        it.probe.spare_rounds -= it.is_spent
        it.deadline = max(it.deadline, it.steps + _HANDLER_STEPS) if it.probe.spare_rounds >= 0 else it.deadline
    for handler, mishap in zip(node.handlers, mishaps, strict=True):
        it.path = entry
        caught_names = _caught_names(it, handler) if raised else set()
        caught = [pair for pair in raised if _is_caught(pair[1], caught_names)]
        raised = [pair for pair in raised if not _is_caught(pair[1], caught_names)]
        if (unforeseen := entry & mishap & ~taken) is not FALSE:
            caught.append((unforeseen, it.unknown(handler.name or "error", kind=Kind.ARGUMENT)))
            taken |= unforeseen
        if caught:
            _handle(it, handler, caught)
    for when, error in raised:
        it.path = when
        it.throw(error)
    if node.finalbody:
        it.path, pending = entry & it.env.resumed, len(it.exits)
        it.execute(node.finalbody)
        if len(it.exits) > pending:  # a jump out of `finally` replaces the one under way
            it.exits[mark:pending] = [exit._replace(when=exit.when & it.path) for exit in it.exits[mark:pending]]
            it.exits[mark:] = [exit for exit in it.exits[mark:] if exit.when is not FALSE]
    it.rejoin(entry, mark)


def _handle(it: Interpreter, handler: ast.ExceptHandler, caught: list[tuple[Condition, Value]]) -> None:
    it.path = any_of(when for when, _ in caught)
    it.env.vars[_HANDLED] = error = merge_all(caught)
    if handler.name:
        names.write(it, handler.name, error, overwrite=True)
    it.execute(handler.body)


def _caught_names(it: Interpreter, handler: ast.ExceptHandler) -> set[str]:
    if handler.type is None:
        return {"BaseException"}
    types = it.evaluate(handler.type)
    return (
        {last_name(item.value) for item in types.items if item.when is TRUE}
        if isinstance(types, Seq)
        else {last_name(types)}
    )


def _is_caught(error: Value, caught_names: set[str]) -> bool:
    return bool(caught_names & (type_names(error) | {"Exception", "BaseException"}))
