"""One function for each kind of statement."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from tree_sitter import Node

from toolint.evaluate.core import containers
from toolint.evaluate.core.choices import merge_all
from toolint.evaluate.core.trials import MISHAP
from toolint.evaluate.core.values import Dict, Value
from toolint.evaluate.script import calls, classes, loops, variables
from toolint.evaluate.script.variables import Binding
from toolint.index.script.outline import DEFAULT
from toolint.model import FALSE, TRUE, Condition, Kind, Text, any_of
from toolint.syntax.script.trees import CLASSES, declarators_in, declared_names, field, has_keyword, parts, spelling

if TYPE_CHECKING:
    from toolint.evaluate.script.interpreter import ScriptInterpreter

HOISTED = ("function_declaration", "generator_function_declaration")
_ENDS_CALL = rb"\b(?:return|throw)\b"
_HANDLER_STEPS = 500
_FEWEST_DISPATCHED = 5


def execute(it: ScriptInterpreter, node: Node | None) -> None:
    if node is not None and it.path is not FALSE and (executor := _EXECUTORS.get(node.type)):
        it.steps += 1
        it.at = node
        executor(it, node)


def run_statements(it: ScriptInterpreter, block: Node) -> bool:
    """False if the steps ran out before its end."""
    known: tuple[Sequence[Node], list[Node]] | None = it.facts.get(block.id)
    if known is None:
        found = block.children_by_field_name("body") if block.type.startswith("switch_") else parts(block)
        known = it.facts[block.id] = found, [each for each in found if each.type in HOISTED]
    for function in known[1]:
        variables.declare(it, spelling(field(function, "name")), calls.closure(it, function))
    if it.probe:
        it.tried.add(block.id)
    is_on_route, is_whole = block.id in it.route and not it.probe, True
    for node in known[0]:
        if it.path is FALSE:
            break
        if it.steps > it.deadline + it.limits.overdraft_steps and not (is_on_route and node.id in it.route):
            it.omissions += 1
            is_whole = False
            if not is_on_route:
                break
            leave_out(it, node)
            continue
        if is_on_route and it.last_request is not None and node.start_byte >= it.last_request:
            it.omissions += 1
            break
        entry, mark, made = it.path, len(it.exits), len(it.instances)
        execute(it, node)
        if is_on_route and node.id in it.route:
            it.note_requests(node, it.instances[made:])
        # A guard that always throws before a role is built has met something that we got wrong.
        if is_on_route and it.path is FALSE and len(it.exits) == mark and node.type != "throw_statement":
            it.path = entry
    return is_whole


def leave_out(it: ScriptInterpreter, node: Node, reason: str = "takes too long to evaluate") -> None:
    """What a statement declares becomes unknown, and the lists and tables that it may change are opened."""
    it.at = node
    why = it.unknown("statement", f"this statement {reason}", Kind.UNCLEAR)
    if node.type not in HOISTED:
        for name in declared_names(node):
            variables.declare(it, name, why.derived("", stable=False))
    it.writers.open_what_it_changes(node, why)


def _block(it: ScriptInterpreter, node: Node) -> None:
    outer, it.env = it.env, it.block(node, it.env)
    try:
        if not run_statements(it, node):
            leave_out(it, node)
    finally:
        it.env = outer


def _declaration(it: ScriptInterpreter, node: Node) -> None:
    binding: Binding = "var" if has_keyword(node, "var") else "let" if has_keyword(node, "let") else "const"
    for name, value in declarators_in(node):
        variables.bind(it, name, it.evaluate(value) if value else None, binding)


def _expression(it: ScriptInterpreter, node: Node) -> None:
    for part in parts(node):
        (execute if part.type == "internal_module" else type(it).evaluate)(it, part)


def _if(it: ScriptInterpreter, node: Node) -> None:
    when = it.truth(it.evaluate(field(node, "condition")))
    otherwise = next(iter(parts(field(node, "alternative"))), None)
    it.branch(when, partial(execute, it, field(node, "consequence")), partial(execute, it, otherwise))


def _switch(it: ScriptInterpreter, node: Node) -> None:
    subject, cases = it.evaluate(field(node, "value")), parts(field(node, "body"))
    entry, mark, outer = it.path, len(it.exits), it.env
    tests, matched = {}, FALSE
    for case in cases:
        if case.type == "switch_case" and it.narrow(~matched) is not FALSE:
            tests[case.id] = it.logic.equal(subject, it.evaluate(field(case, "value"))) & ~matched
            matched |= tests[case.id]
    if matched is TRUE and len(cases) >= _FEWEST_DISPATCHED:
        it.reach_the_tool()
    it.env, it.path = it.block(node, outer), FALSE
    try:
        for case in cases:  # a case that does not break runs on into the next
            it.path |= entry & (~matched if case.type == "switch_default" else tests.get(case.id, FALSE))
            if it.path is not FALSE and not run_statements(it, case):
                leave_out(it, case)
    finally:
        it.env = outer
    loops.take_jumps(it, mark, "break", node)
    it.rejoin(entry, mark)


def _try(it: ScriptInterpreter, node: Node) -> None:
    entry, mark, handler = it.path, len(it.exits), field(node, "handler")
    # While a tool runs anything may fail, and handlers are where its error texts are.
    mishap = it.fresh(Kind.ARGUMENT, MISHAP, "no call fails") if it.probe and handler else FALSE
    it.path, tries = entry & ~mishap, it.tries
    it.tries = [*tries, it.path] if handler else tries
    try:
        execute(it, field(node, "body"))
    finally:
        it.tries = tries
    if handler is not None:
        caught = [(exit.when, exit.value) for exit in it.take_exits(mark, "raise")]
        if entry & mishap is not FALSE:
            caught.append((entry & mishap, it.chosen_value("error")))
        if caught:
            _handle(it, handler, any_of(when for when, _ in caught), merge_all(caught))
    # In a trial, only the answer counts, and tidying up leaves that as it is.
    if (finalizer := field(node, "finalizer")) and (not it.probe or re.search(_ENDS_CALL, finalizer.text or b"")):
        it.path, earlier = entry, len(it.exits)
        execute(it, field(finalizer, "body"))
        it.exits[mark:] = [*it.exits[earlier:], *it.exits[mark:earlier]]  # its own `return` comes first
    it.rejoin(entry, mark)


def _handle(it: ScriptInterpreter, handler: Node, when: Condition, error: Value) -> None:
    if it.probe and it.is_spent and it.probe.spare_rounds > 0:  # a long body must not starve the error texts
        it.probe.spare_rounds -= 1
        it.deadline = it.steps + _HANDLER_STEPS
    outer, it.path = it.env, when
    it.env = it.block(handler, outer)
    try:
        variables.bind(it, field(handler, "parameter"), error, "const")
        execute(it, field(handler, "body"))
    finally:
        it.env = outer


def _operand(it: ScriptInterpreter, node: Node) -> Value:
    return it.evaluate(found[0]) if (found := parts(node)) else None


def _label(node: Node) -> Value:
    return Text.plain(spelling(label)) if (label := field(node, "label")) else None


def _labelled(it: ScriptInterpreter, node: Node) -> None:
    entry, mark = it.path, len(it.exits)
    execute(it, field(node, "body"))
    if len(it.exits) > mark:
        it.exits[mark:] = [exit for exit in it.exits[mark:] if exit.kind != "break" or exit.value != _label(node)]
        it.rejoin(entry, mark)


def _namespace(it: ScriptInterpreter, node: Node) -> Value:
    outer, it.env = it.env, it.block(node, it.env)
    try:
        for statement in parts(field(node, "body")):
            inner = field(statement, "declaration") or statement
            if inner.type in HOISTED:
                variables.declare(it, spelling(field(inner, "name")), calls.closure(it, inner))
            execute(it, inner)
        made = it.new(Dict())
        for name, value in it.env.vars.items():
            containers.store(it, made, Text.plain(name), value)
        return made
    finally:
        it.env = outer


def _named(make: Callable[[ScriptInterpreter, Node], Value]) -> Callable[[ScriptInterpreter, Node], None]:
    return lambda it, node: variables.declare(it, spelling(field(node, "name")), make(it, node))


# `classes` and `loops` import this module, so their functions are looked up when they are needed.
_EXECUTORS: dict[str, Callable[[ScriptInterpreter, Node], None]] = {
    **dict.fromkeys(CLASSES, _named(lambda it, node: classes.define(it, node))),
    **dict.fromkeys(("do_statement", "for_statement", "while_statement"), lambda it, node: loops.run_while(it, node)),
    "ERROR": partial(leave_out, reason="does not parse"),
    "break_statement": lambda it, node: it.leave("break", _label(node)),
    "continue_statement": lambda it, node: it.leave("continue", _label(node)),
    "enum_declaration": _named(lambda it, node: classes.define_enum(it, node)),
    "export_statement": lambda it, node: variables.declare(it, DEFAULT, _operand(it, node)),
    "expression_statement": _expression,
    "for_in_statement": lambda it, node: loops.run_for_each(it, node),
    "if_statement": _if,
    "internal_module": _named(_namespace),
    "labeled_statement": _labelled,
    "lexical_declaration": _declaration,
    "return_statement": lambda it, node: it.leave("return", _operand(it, node)),
    "statement_block": _block,
    "switch_statement": _switch,
    "throw_statement": lambda it, node: it.throw(_operand(it, node)),
    "try_statement": _try,
    "variable_declaration": _declaration,
}
