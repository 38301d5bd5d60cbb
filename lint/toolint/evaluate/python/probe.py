"""Trial runs of Python functions."""

from __future__ import annotations

import ast
from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING

from toolint.evaluate.core.keys import identity_of
from toolint.evaluate.core.trials import Trial, run_trial
from toolint.evaluate.core.values import (
    Args,
    Bound,
    Function,
    Instance,
    Value,
)
from toolint.index.scopes import names_in
from toolint.model import Text
from toolint.syntax.nodes import FunctionNode, kept_on_node

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter

_MAX_CLOSURE_DEPTH = 4


def likeness_of(callee: Value, depth: int = _MAX_CLOSURE_DEPTH) -> Hashable:
    """The same for callees that must give the same trial, as when one `def` inside a function runs for each agent."""
    if isinstance(callee, Bound):
        if isinstance(made := callee.receiver, Instance) and not made.model:
            return callee.function, made.cls, made.span
        return callee.function, identity_of(made)
    if isinstance(callee, Function) and callee.env.parent is not None and depth:
        held = {**_captured(callee), "": callee.attrs.get("__wrapped__")}
        return callee.node, *((name, likeness_of(value, depth - 1)) for name, value in held.items())
    return callee if isinstance(callee, Text) else identity_of(callee)


def _captured(function: Function) -> dict[str, Value]:
    """The variables of the functions around it that it may read."""
    found, env, spelt = dict[str, Value](), function.env, _names_spelt(function.node)
    while env.parent is not None:
        found = {name: value for name, value in env.vars.items() if name in spelt} | found
        env = env.parent
    return found


@kept_on_node
def _names_spelt(function: FunctionNode) -> set[str]:
    return set().union(*map(names_in, [function.body] if isinstance(function, ast.Lambda) else function.body))


def try_call(it: Interpreter, callee: Value, *first: Value, known: Mapping[str, Value] | None = None) -> Trial:
    """Calls with `first` and `known`, and with whatever a model may choose for every other parameter."""

    def call() -> Value:
        return it.apply(callee, Args(list(first), dict(known or {}), it.here, it.chosen_value("arguments")))

    before = it.work
    try:
        return run_trial(it, callee, it.spending.for_a_tool(), call)
    finally:
        it.spending.probed += it.work - before
