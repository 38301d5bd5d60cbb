"""Says which code a role belongs to: that which gives it its prompt and its tools, and no helper below it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from toolint.evaluate.core.values import Call, Instance
from toolint.evaluate.script.values import Closure, ScriptClass
from toolint.syntax.script.trees import CLASSES, FUNCTIONS, ancestors, class_of, function_around, given_name, holder_of

if TYPE_CHECKING:
    from toolint.evaluate.script.interpreter import ScriptInterpreter


def place_with_its_owner(it: ScriptInterpreter, subject: Instance) -> None:
    """A role that a helper builds from what it is given is placed at the call of the helper."""
    callers, is_helped = list(subject.callers), False
    while callers and isinstance(last := callers[-1].function, Closure):
        node, is_the_start = last.syntax.id, len(callers) == 1 and callers[0].span == last.span
        if is_the_start or (last.name and node in it.route and node not in it.dependent):
            break
        call = callers.pop()
        if call.span == last.span:  # a callback that other code calls
            continue
        if is_helped := is_helped or node in it.dependent:
            subject.span = call.span
    subject.variables = subject.variables[is_helped:]  # the first is the helper's own
    subject.callers = tuple(callers)


def name_in(call: Call) -> str:
    """The class of a method; else the nearest function, or top-level variable, whose name is no mere key."""
    owner = call.receiver.cls if isinstance(call.receiver, Instance) else call.receiver
    if isinstance(owner, ScriptClass) and call.function.owner:
        return owner.name
    if not isinstance(call.function, Closure):
        return ""
    for node in (call.function.syntax, *ancestors(call.function.syntax)):
        holder = holder_of(node)
        is_a_property = node.type == "method_definition" or (holder is not None and holder.type == "pair")
        if node.type in CLASSES or (node.type in FUNCTIONS and not is_a_property and not class_of(node)):
            if name := given_name(node):
                return name
        elif node.type == "variable_declarator" and function_around(node) is None:
            return given_name(node)
    return ""
