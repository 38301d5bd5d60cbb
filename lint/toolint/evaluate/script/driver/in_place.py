"""Evaluates an expression where it stands, without running the functions around it."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from tree_sitter import Node

from toolint.evaluate.core.values import Env, Lazy, Value
from toolint.evaluate.script import calls, statements
from toolint.evaluate.script.values import THIS, Block, ScriptModule, given_by_callers
from toolint.index.script.lookups import Site
from toolint.model import Origin, Text
from toolint.syntax.script.trees import (
    CLASSES,
    FUNCTIONS,
    ancestors,
    bound_names,
    declared_names,
    field,
    parameters_of,
    parts,
    spelling,
)

if TYPE_CHECKING:
    from toolint.evaluate.script.interpreter import ScriptInterpreter


def value_at(it: ScriptInterpreter, site: Site, steps: int) -> Value:
    """The constants around it are evaluated as it needs them. Parameters and other variables are unknown."""
    module = it.loader.load(site.script.path)
    if not isinstance(module, ScriptModule):
        return module
    env: Env = module.env
    for above in reversed(list(ancestors(site.node))[:-1]):
        env = _variables_of(it, above, env, module)
    with it.unconditionally(env):
        it.refill(steps)
        it.at = site.node
        return calls.closure(it, site.node) if site.node.type in FUNCTIONS else it.evaluate(site.node)


def name_at(it: ScriptInterpreter, site: Site) -> Value:
    """The same for a property's key."""
    if site.node.type == "property_identifier":
        return Text.written(Origin(site.span, "plain", spelling(site.node)))
    inner = parts(site.node)[0] if site.node.type == "computed_property_name" else site.node
    return value_at(it, Site(site.script, inner), it.limits.least_steps)


def _variables_of(it: ScriptInterpreter, node: Node, outer: Env, module: ScriptModule) -> Env:
    env, unknown = Block(module, outer, node), []
    if node.type in FUNCTIONS or node.type in CLASSES:
        unknown = [name for each in parameters_of(node) for name in bound_names(each)]
        unknown += [THIS] * (node.type != "arrow_function")
    elif node.type in ("catch_clause", "for_in_statement"):
        unknown = list(bound_names(field(node, "parameter") or field(node, "left")))
    elif node.type in ("for_statement", "statement_block", "switch_case"):
        for statement in parts(node):
            unknown += declared_names(statement)
            for name, value in _constants(statement):
                env.vars[name] = Lazy(partial(_evaluate, it, env, value))
    for name in unknown:
        env.vars.setdefault(name, given_by_callers(name, module.place(node)))
    return env if env.vars else outer


def _constants(statement: Node) -> list[tuple[str, Node]]:
    if statement.type in statements.HOISTED:
        return [(spelling(field(statement, "name")), statement)]
    if statement.type != "lexical_declaration" or statement.children[0].type != "const":
        return []
    pairs = ((field(each, "name"), field(each, "value")) for each in parts(statement))
    return [(spelling(name), value) for name, value in pairs if name and value and name.type == "identifier"]


def _evaluate(it: ScriptInterpreter, env: Env, node: Node) -> Value:
    with it.unconditionally(env):
        it.refill(it.limits.script_call_steps)
        it.at = node
        value = calls.closure(it, node) if node.type in FUNCTIONS else it.evaluate(node)
        # The statements after it may add to it.
        if node.type == "array" and not node.named_child_count:
            it.escape(value, it.unknown("items"))
        return value
