"""Jinja's expressions."""

from __future__ import annotations

import ast
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from jinja2 import nodes

from toolint.evaluate.core import containers
from toolint.evaluate.core.choices import boolean
from toolint.evaluate.core.splicing import joined
from toolint.evaluate.core.values import (
    MISSING,
    Args,
    Builtin,
    Dict,
    Function,
    Instance,
    Seq,
    Unknown,
    Value,
    or_default,
)
from toolint.evaluate.jinja import filters, predicates
from toolint.evaluate.jinja.parsing import span_at
from toolint.evaluate.jinja.runtime import NAMESPACE, UNDEFINED, Scope, Setup, namespace, shown
from toolint.evaluate.python import operators, subscripts
from toolint.model import EMPTY, TRUE, Condition, Kind, Span, Text

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter

_OPERATORS = {
    "+": ast.Add(),
    "-": ast.Sub(),
    "*": ast.Mult(),
    "/": ast.Div(),
    "//": ast.FloorDiv(),
    "%": ast.Mod(),
    "**": ast.Pow(),
}


class Evaluator:
    def __init__(self, it: Interpreter, setup: Setup, variables: Mapping[str, Value]) -> None:
        self.it: Interpreter = it
        self.setup: Setup = setup
        self.variables = variables
        self.optional: set[str] = set()  # the symbols of the Unknowns that may be undefined
        self.at: tuple[Text, int] = (EMPTY, 0)  # the source and offset of the latest expression
        self._settings: dict[str, Unknown] = {}

    @property
    def here(self) -> Span:
        span = span_at(*self.at)
        return span if span.file else self.it.here

    def unknown(self, label: str, reason: str) -> Unknown:
        return Unknown(label, reason, self.here, Kind.UNCLEAR)

    def evaluate(self, node: Any, scope: Scope) -> Value:
        it = self.it
        it.steps += 1
        self.at = (scope.template.source, node.lineno or 0)
        match node:
            case nodes.TemplateData():
                return scope.template.data(node)
            case nodes.Const():
                return scope.template.constant(node) if isinstance(node.value, str) else node.value
            case nodes.Name():
                return it.settle(scope.find(node.name, self._global))
            case nodes.List() | nodes.Tuple():
                values = [self.evaluate(item, scope) for item in node.items]
                return it.seq(values, "list" if isinstance(node, nodes.List) else "tuple")
            case nodes.Dict():
                made = it.record()
                for pair in node.items:
                    containers.store(it, made, self.evaluate(pair.key, scope), self.evaluate(pair.value, scope))
                return made
            case nodes.CondExpr():
                return it.branch(
                    self.holds(node.test, scope),
                    lambda: self.evaluate(node.expr1, scope),
                    lambda: self.evaluate(node.expr2, scope) if node.expr2 else UNDEFINED,
                )
            case nodes.And() | nodes.Or():
                left = self.evaluate(node.left, scope)
                goes_on = it.truth(left) if isinstance(node, nodes.And) else ~it.truth(left)
                return it.branch(goes_on, lambda: self.evaluate(node.right, scope), lambda: left)
            case nodes.Not():
                return boolean(~self.holds(node.node, scope))
            case nodes.BinExpr():
                left, right = self.evaluate(node.left, scope), self.evaluate(node.right, scope)
                return operators.binary(it, _OPERATORS[node.operator], left, right)
            case nodes.UnaryExpr():
                return operators.binary(it, _OPERATORS[node.operator], 0, self.evaluate(node.node, scope))
            case nodes.Concat():
                return joined(it, [shown(it, self.evaluate(part, scope)) for part in node.nodes])
            case nodes.Compare():
                holds, left = TRUE, self.evaluate(node.expr, scope)
                for operand in node.ops:
                    right = self.evaluate(operand.expr, scope)
                    holds &= operators.compare(it, predicates.COMPARISONS[operand.op], left, right)
                    left = right
                return boolean(holds)
            case nodes.Getattr():
                return self.member(self.evaluate(node.node, scope), Text.plain(node.attr), dotted=True)
            case nodes.Getitem(arg=nodes.Slice() as cut):
                bounds = [self.evaluate(bound, scope) if bound else None for bound in (cut.start, cut.stop, cut.step)]
                return it.each(self.evaluate(node.node, scope), lambda one: subscripts.get_slice(it, one, bounds))
            case nodes.Getitem():
                return self.member(self.evaluate(node.node, scope), self.evaluate(node.arg, scope))
            case nodes.Call():
                return self.call(self.evaluate(node.node, scope), self.arguments(node, scope))
            case nodes.Filter():
                return self.filtered(node, scope, UNDEFINED)
            case nodes.Test():
                value = self.evaluate(node.node, scope)
                return boolean(predicates.test(self, node.name, value, self.arguments(node, scope)))
        return self.unknown("expression", "this kind of Jinja expression is not evaluated")

    def call(self, callee: Value, args: Args) -> Value:
        """jinja2 hands its own state first to a function marked `pass_context` or the like."""
        if isinstance(callee, Function) and any("pass_" in name for name in callee.decorators):
            args = args.after(self.unknown("context", "it is Jinja's own state"))
        return self.it.apply(callee, args)

    def holds(self, node: nodes.Node, scope: Scope) -> Condition:
        return self.it.truth(self.evaluate(node, scope))

    def filtered(self, node: Any, scope: Scope, body: Value) -> Value:
        """`body` is what a chain of filters starts from in a `filter` or `set` block."""
        if not isinstance(node, nodes.Filter):
            return body if node is None else self.evaluate(node, scope)
        value = self.filtered(node.node, scope, body)
        return filters.apply(self, node.name, value, self.arguments(node, scope))

    def arguments(self, node: nodes.Call | nodes.Filter | nodes.Test, scope: Scope) -> Args:
        keywords: list[Any] = node.kwargs
        args = Args(
            [self.evaluate(argument, scope) for argument in node.args],
            {keyword.key: self.evaluate(keyword.value, scope) for keyword in keywords},
            self.it.here,
        )
        if node.dyn_args:
            values = containers.certain_values(self.it, self.evaluate(node.dyn_args, scope))
            args.positional += values or []
            args.open = self.unknown("arguments", "they are known only at run time") if values is None else None
        if node.dyn_kwargs:
            more = self.it.record()
            containers.update(self.it, more, self.evaluate(node.dyn_kwargs, scope))
            args.keywords |= {str(key): entry.value for key, entry in more.entries.items()}
            args.open = args.open or more.open
        return args

    def member(self, owner: Value, key: Value, *, dotted: bool = False) -> Value:
        """`owner.key` or `owner[key]`, each of which falls back on the other."""
        it = self.it
        found = it.each(owner, lambda one: it.each_spelling(key, lambda name: self._member(one, name, dotted)))
        vague = owner.open if isinstance(owner, Dict) else owner
        if isinstance(found, Unknown) and isinstance(vague, Unknown) and found.owner is vague:
            self.optional.add(found.symbol)
        return found

    def _member(self, owner: Value, key: Value, dotted: bool) -> Value:
        it, name = self.it, self.it.string(key)
        if owner is UNDEFINED or owner is None:
            return UNDEFINED
        if isinstance(owner, Dict):
            if dotted and name and hasattr(dict, name):
                return it.attribute(owner, name)
            return containers.lookup(it, owner, key, UNDEFINED)
        if name is None:
            values = containers.certain_values(it, owner) if isinstance(owner, Seq) else None
            if values is not None and isinstance(key, int) and not -len(values) <= key < len(values):
                return UNDEFINED
            return subscripts.get_item(it, owner, key)
        if isinstance(owner, Instance) and owner.type_name == NAMESPACE:
            return or_default(owner.attrs.get(name, MISSING), UNDEFINED)
        if isinstance(owner, (Text, Seq)) and not hasattr(str if isinstance(owner, Text) else list, name):
            return UNDEFINED
        cls = owner.cls if isinstance(owner, Instance) and not (owner.model or owner.escaped) else None
        if cls and cls.lookup("__getitem__") is MISSING:
            return it.attribute(owner, name, UNDEFINED)
        return it.attribute(owner, name)

    def _global(self, name: str) -> Value:
        return or_default(self.setup.added("globals", name), self._unset(name))

    def _unset(self, name: str) -> Value:
        if name in ("range", "dict"):
            return self.it.external(f"builtins.{name}")
        if name == "namespace":
            return Builtin(name, _namespace)
        if name in ("cycler", "joiner", "lipsum"):
            return self.unknown(name, f"`{name}` is not evaluated")
        if not self.setup.is_open:
            return UNDEFINED
        if name not in self._settings:
            reason = f"the template variable `{name}` is known only at run time"
            self._settings[name] = Unknown(name, reason, self.here, Kind.SETTING, f"template variable {name}")
            self.optional.add(self._settings[name].symbol)
        return self._settings[name]


def _namespace(it: Interpreter, args: Args) -> Value:
    initial = it.record()
    containers.update(it, initial, args.get(0))
    return namespace(it, {str(key): entry.value for key, entry in initial.entries.items()} | args.keywords)
