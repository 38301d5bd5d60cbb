"""Reads a tool's function for the arguments that it refuses, and for whether it only ever answers "ok".

`if unit not in ("c", "f"): raise ValueError(...)` shows that `unit` has two valid values. This reads the syntax and
makes no trial run, because a trial sees the heap as start-up left it, and other tools change the heap later.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import Function, Object, Seq, Value
from toolint.evaluate.python.interpreter import Interpreter
from toolint.index.lookups import Index
from toolint.index.scopes import site_at, walk
from toolint.model import TRUE, Text
from toolint.model.tool import Demand
from toolint.syntax.nodes import children_of

_REFUSAL = r"(?i)^\W*(?:error|failed|failure|invalid|unknown|unsupported|missing)\b|\b(?:is required|must be)\b"
_ACKNOWLEDGEMENT = r"(?i)\W*(?:ok|okay|done|success|successful|succeeded|completed?|finished|成功|完成|完了)\W*"
_STATUS_KEYS = ("status", "success", "ok", "result", "message")
_TIDYING = ("lower", "upper", "casefold", "strip")


class BodyFacts(NamedTuple):
    """`Tool` explains both fields."""

    demands: tuple[Demand, ...]
    only_answer: str | None


def body_facts(it: Interpreter, callee: Value, arguments: Container[str]) -> BodyFacts | None:
    """`arguments` are the parameters that the model fills in. None if the body may not be all that runs."""
    function = innermost(callee)
    is_wrapper = isinstance(callee, Object) and "__wrapped__" in callee.attrs  # it may change arguments and results
    if function is None or isinstance(function.node, ast.Lambda) or is_wrapper:
        return None
    names = [each.arg for each in (*function.node.args.args, *function.node.args.kwonlyargs)]
    body = _Body(it.index, function, function.node.body)
    demands = [body.demand(name) for name in names if name in arguments]
    return BodyFacts(tuple(each for each in demands if any(each[1:])), body.only_answer())


class _Body:
    def __init__(self, index: Index, function: Function, statements: list[ast.stmt]) -> None:
        self.index = index
        self.function = function
        self.statements = statements
        self.parents: dict[ast.AST, ast.AST] = {}
        self.names: dict[str, list[ast.Name]] = {}
        nodes: list[ast.AST] = list(statements)
        for node in nodes:  # which grows as it goes
            nodes += (children := children_of(node))
            self.parents.update(dict.fromkeys(children, node))
            if isinstance(node, ast.Name):
                self.names.setdefault(node.id, []).append(node)

    def demand(self, name: str) -> Demand:
        choices: tuple[str, ...] = ()
        is_needed = False
        for statement in self._opening(name):
            choices = choices or self._choices(statement, name)
            if isinstance(statement, ast.If) and refuses(statement.body):
                is_needed |= any(self._rejects_default(test, name) for test in _alternatives(statement.test))
        return Demand(name, self._number(name), choices if len(choices) > 1 else (), is_needed)

    def only_answer(self) -> str | None:
        if any(isinstance(node, (ast.Yield, ast.YieldFrom)) for node in self.parents):
            return None
        returns = [node for node in (*self.statements, *self.parents) if isinstance(node, ast.Return)]
        answers = [each.value for each in returns if each.value and not refuses([each])]
        return ast.unparse(answers[0]) if answers and all(map(_is_acknowledgement, answers)) else None

    def _opening(self, name: str) -> Iterator[ast.stmt]:
        """The statements that every call reaches with the argument as the model gave it."""
        pending = self.statements[::-1]
        while pending:
            statement = pending.pop()
            if isinstance(statement, (ast.Try, ast.With, ast.AsyncWith)):
                pending += statement.body[::-1]
                continue
            if isinstance(statement, ast.Assign) and _is_argument(statement.value, name):
                continue
            yield statement
            for node in walk([statement], ()):
                is_rebound = isinstance(node, ast.Name) and node.id == name and not isinstance(node.ctx, ast.Load)
                if is_rebound or (isinstance(node, ast.Return) and not refuses([node])):
                    return

    def _number(self, name: str) -> str | None:
        """`int` or `float`, if converting it is all that the code does besides printing it and testing for it."""
        found = None
        for use in sorted(self.names.get(name, ()), key=lambda use: (use.lineno, use.col_offset)):
            parent = self.parents[use]
            match parent:
                case ast.Call(ast.Name("int" | "float" as kind), [_], []):
                    found = kind
                case ast.Assign([ast.Name()], ast.Call(ast.Name("int" | "float" as kind), [ast.Name(given)], [])):
                    return kind if given == name and parent in self.statements else None
                case (
                    ast.FormattedValue() | ast.If() | ast.UnaryOp(ast.Not()) | ast.Compare(_, [ast.Is() | ast.IsNot()])
                ):
                    pass
                case ast.IfExp(test) if test is use:
                    pass
                case _:
                    return None
        return found

    def _choices(self, statement: ast.stmt, name: str) -> tuple[str, ...]:
        """The values that a guard, a chain of tests or a `match` lets through, if it refuses all others."""
        found: list[str] = []
        match statement:
            case ast.If(ast.Compare(left, [ast.NotIn()], [right]), body) if _is_argument(left, name) and refuses(body):
                found += self._strings(right)
            case ast.Match(subject, [*cases, ast.match_case(ast.MatchAs(None), None, body)]):
                values = [each for case in cases for each in getattr(case.pattern, "patterns", [case.pattern])]
                literals = [each.value for each in values if isinstance(each, ast.MatchValue)]
                if _is_argument(subject, name) and refuses(body) and values and len(literals) == len(values):
                    found += self._strings(ast.Tuple(literals))
            case ast.If():
                rest: list[ast.stmt] = [statement]
                while len(rest) == 1 and isinstance(branch := rest[0], ast.If):
                    if not (values_here := self._compared(branch.test, name)) or refuses(branch.body):
                        return ()
                    found += values_here
                    rest = branch.orelse
                found = found if refuses(rest) else []
        return tuple(dict.fromkeys(found))

    def _compared(self, test: ast.expr, name: str) -> list[str]:
        match test:
            case ast.Compare(left, [ast.Eq()], [ast.Constant(str(value))]) if _is_argument(left, name):
                return [value]
            case ast.Compare(left, [ast.In()], [right]) if _is_argument(left, name):
                return self._strings(right)
        return []

    def _strings(self, node: ast.expr) -> list[str]:
        """The members of a fixed collection. A dict is left out: it is usually data that stands in for a database."""
        if isinstance(node, ast.Name):
            stores = [self.parents[use] for use in self.names[node.id] if isinstance(use.ctx, ast.Store)]
            is_changed = any(isinstance(self.parents[use], ast.Attribute) for use in self.names[node.id])
            if is_changed or len(stores) > 1:
                return []
            if not stores:
                constant = self.function.env.module.env.vars.get(node.id) if self._is_fixed(node.id) else None
                items = constant.items if isinstance(constant, Seq) else []
                texts = [i.value.exact for i in items if i.when is TRUE and isinstance(i.value, Text) and i.value.exact]
                return texts if len(texts) == len(items) else []
            node = stores[0].value if isinstance(stores[0], ast.Assign) else node
        members = node.elts if isinstance(node, (ast.Tuple, ast.List, ast.Set)) else []
        texts = [each.value for each in members if isinstance(each, ast.Constant) and isinstance(each.value, str)]
        return texts if len(texts) == len(members) else []

    def _is_fixed(self, name: str) -> bool:
        """Whether a name is a global here, and no function changes it."""
        file = self.function.span.file
        binder = site_at(self.index, file, self.function.node.lineno).binder_of(name)
        if binder and not isinstance(binder.node, ast.Module):
            return False
        writers = (found for each in self.index.symbols(file, name) for found in self.index.writers(each))
        return not any(writer.kind == "function" for _, writer, _ in writers)

    def _rejects_default(self, test: ast.expr, name: str) -> bool:
        default = self.function.defaults.get(name, True)
        match test:
            case ast.UnaryOp(ast.Not(), operand) if _is_argument(operand, name):
                return default is None or (isinstance(default, Text) and not default)
            case ast.Compare(left, [ast.Is()], [ast.Constant(None)]) if _is_argument(left, name):
                return default is None
        return False


def _alternatives(test: ast.expr) -> list[ast.expr]:
    return test.values if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.Or) else [test]


def _is_argument(node: ast.expr, name: str) -> bool:
    while isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr in _TIDYING:
        node = node.func.value
    return isinstance(node, ast.Name) and node.id == name


def refuses(block: list[ast.stmt]) -> bool:
    """Whether it ends by raising, or by returning what can only be an error."""
    if not block or any(isinstance(each, (ast.If, ast.Try, ast.For, ast.While, ast.With)) for each in block):
        return False
    last = block[-1]
    value = last.value if isinstance(last, ast.Return) else None
    if isinstance(value, ast.Call) and ast.unparse(value.func) == "json.dumps" and value.args:
        value = value.args[0]
    if isinstance(value, ast.Dict):
        fields = {k.value: v for k, v in zip(value.keys, value.values, strict=True) if isinstance(k, ast.Constant)}
        if isinstance(error := fields.get("error"), (ast.Constant, ast.JoinedStr)) and getattr(error, "value", True):
            return True
        value = fields.get("status")
    parts = value.values if isinstance(value, ast.JoinedStr) else [value]
    text = "_".join(str(part.value) for part in parts if isinstance(part, ast.Constant))
    return isinstance(last, ast.Raise) or bool(re.search(_REFUSAL, text))


def _is_acknowledgement(node: ast.expr) -> bool:
    match node:
        case ast.Constant(str(text)):
            return bool(re.fullmatch(_ACKNOWLEDGEMENT, text))
        case ast.Call(ast.Attribute(ast.Name("json"), "dumps"), [value]):
            return _is_acknowledgement(value)
        case ast.Dict([_, *_] as keys, values):
            return all(isinstance(key, ast.Constant) and key.value in _STATUS_KEYS for key in keys) and all(
                _is_acknowledgement(each) or (isinstance(each, ast.Constant) and each.value is True) for each in values
            )
    return False
