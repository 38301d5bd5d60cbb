"""One executor for each kind of statement."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from toolint.evaluate.core import containers, defaults
from toolint.evaluate.core.values import MISSING, Bound, Dict, Instance, Seq, Value, note_variable
from toolint.evaluate.python import definitions, exceptions, imports, loops, names, operators, subscripts
from toolint.index.python import dotted
from toolint.index.tracing import library_name
from toolint.model import FALSE, TRUE, Condition, Kind, Text, all_of, any_of
from toolint.syntax.python import outline

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter


def assign(it: Interpreter, target: ast.expr, value: Value, *, overwrite: bool = False) -> None:
    if it.path is FALSE:
        return
    if isinstance(target, ast.Name):
        names.write(it, target.id, value, overwrite=overwrite)
    elif isinstance(target, ast.Attribute):
        note_variable(value, target.attr)
        it.set_attribute(it.evaluate(target.value), target.attr, value)
    elif isinstance(target, ast.Subscript) and isinstance(target.value, ast.Call) and dotted(target.value) == "globals":
        it.call(it.external("builtins.setattr"), it.env.module, it.evaluate(target.slice), value)
    elif isinstance(target, ast.Subscript):
        owner = it.evaluate(target.value)
        if isinstance(target.slice, ast.Slice):
            parts = (target.slice.lower, target.slice.upper, target.slice.step)
            bounds = [it.evaluate(part) if part else None for part in parts]
            it.each(owner, lambda option: subscripts.set_slice(it, option, value, bounds))
        else:
            subscripts.set_item(it, owner, it.evaluate(target.slice), value)
    elif isinstance(target, (ast.Tuple, ast.List)):
        _unpack(it, target.elts, value, overwrite)


def _unpack(it: Interpreter, targets: list[ast.expr], value: Value, overwrite: bool) -> None:
    star = next((index for index, target in enumerate(targets) if isinstance(target, ast.Starred)), len(targets))
    for index, target in enumerate(targets):
        if isinstance(target, ast.Starred):
            bounds: list[Value] = [index, index + 1 - len(targets) or None, None]
            part = it.each(value, lambda option, bounds=bounds: subscripts.get_slice(it, option, bounds))  # type: ignore[misc]
            assign(it, target.value, containers.collect(it, it.items(part)), overwrite=overwrite)
        else:
            position = index if index < star else index - len(targets)
            assign(it, target, containers.nth(it, value, position), overwrite=overwrite)


def _assign(it: Interpreter, node: ast.Assign) -> None:
    value = it.evaluate(node.value)
    for target in node.targets:
        assign(it, target, value)


def _annotated(it: Interpreter, node: ast.AnnAssign) -> None:
    if node.value:
        assign(it, node.target, it.evaluate(node.value))


def _augmented(it: Interpreter, node: ast.AugAssign) -> None:
    current, operand = it.evaluate(node.target), it.evaluate(node.value)
    assign(it, node.target, operators.in_place(it, node.op, current, operand))


def _delete(it: Interpreter, node: ast.Delete) -> None:
    for target in node.targets:
        if isinstance(target, ast.Subscript) and not isinstance(target.slice, ast.Slice):
            it.call(it.attribute(it.evaluate(target.value), "pop"), it.evaluate(target.slice), None)
        elif isinstance(target, ast.Subscript):
            assign(it, target, it.seq())
        elif isinstance(target, ast.Attribute):
            owner = it.evaluate(target.value)
            if isinstance(owner, Instance) and target.attr in owner.attrs:
                it.set_attribute(owner, target.attr, MISSING)
                if owner.attrs[target.attr] is MISSING:
                    del owner.attrs[target.attr]


def _if(it: Interpreter, node: ast.If) -> None:
    if it.env.parent is None and _is_main_guard(node.test):
        if it.env.module in it.importer.histories:  # a notebook is never imported
            it.execute(node.body)
            return
        it.importer.main_blocks.setdefault(it.env.module, []).append(node.body)
        it.execute(node.orelse)
        return
    holds = it.truth(it.evaluate(node.test))
    if (
        it.settings_readers
        and _refuses(node.body[-1])
        and it.narrow(holds) is TRUE
        and defaults.is_meant_for_the_user(it)
    ):
        holds = FALSE
    it.branch(holds, lambda: it.execute(node.body), lambda: it.execute(node.orelse))


def _refuses(last: ast.stmt) -> bool:
    return isinstance(last, ast.Raise) or (isinstance(last, ast.Expr) and dotted(last.value) in ("exit", "sys.exit"))


def _is_main_guard(test: ast.expr) -> bool:
    return (
        isinstance(test, ast.Compare)
        and isinstance(test.left, ast.Name)
        and test.left.id == "__name__"
        and isinstance(test.ops[0], (ast.Eq, ast.In))
    )


def _with(it: Interpreter, node: ast.With | ast.AsyncWith) -> None:
    for item in node.items:
        entered = it.enter(it.evaluate(item.context_expr))
        if item.optional_vars:
            assign(it, item.optional_vars, entered)
    suppressed = [
        ast.ExceptHandler(caught, None, [])
        for item in node.items
        if isinstance(call := item.context_expr, ast.Call)
        and library_name(it.index, it.env.module.file, dotted(call)) == "contextlib.suppress"
        for caught in call.args
    ]
    if suppressed:
        exceptions.run_try(it, ast.Try(node.body, suppressed, [], []))
    else:
        it.execute(node.body)


def enter(it: Interpreter, manager: Value) -> Value:
    if isinstance(manager, Seq):  # what a generator under `contextmanager` yielded
        return containers.first(it, manager.items, None)
    if isinstance(manager, Instance) and manager.cls:
        for name in ("__enter__", "__aenter__"):
            if (method := manager.cls.lookup(name)) is not MISSING:
                return it.call(Bound(method, manager))
    return manager


def _match(it: Interpreter, node: ast.Match) -> None:
    subject = it.evaluate(node.subject)

    def attempt(index: int) -> None:
        if index < len(node.cases):
            case = node.cases[index]
            holds = _matches(it, case.pattern, subject)
            if case.guard and holds is not FALSE:
                holds &= it.truth(it.evaluate(case.guard))
            it.branch(holds, lambda: it.execute(case.body), lambda: attempt(index + 1))

    attempt(0)


def _matches(it: Interpreter, pattern: ast.pattern, subject: Value) -> Condition:
    if isinstance(pattern, ast.MatchValue):
        return it.logic.equal(subject, it.evaluate(pattern.value))
    if isinstance(pattern, ast.MatchSingleton):
        return it.logic.identical(subject, pattern.value)
    if isinstance(pattern, ast.MatchOr):
        return any_of(_matches(it, option, subject) for option in pattern.patterns)
    if isinstance(pattern, ast.MatchAs):
        if pattern.name:
            names.write(it, pattern.name, subject)
        return _matches(it, pattern.pattern, subject) if pattern.pattern else TRUE
    if isinstance(pattern, (ast.MatchSequence, ast.MatchMapping)):
        if subject is None or isinstance(subject, (Text, int, float)):
            return FALSE
        if isinstance(subject, (Seq, Dict)) and (holds := _matches_parts(it, pattern, subject)) is not None:
            return holds
    for part in ast.walk(pattern):
        if isinstance(part, (ast.MatchAs, ast.MatchStar)) and part.name:
            names.write(it, part.name, it.unknown(part.name))
    if isinstance(pattern, ast.MatchClass) and not (pattern.patterns or pattern.kwd_patterns):
        return it.truth(it.call(it.external("builtins.isinstance"), subject, it.evaluate(pattern.cls)))
    return it.fresh(Kind.UNCLEAR, "a pattern matches", "a pattern does not match")


def _matches_parts(it: Interpreter, pattern: ast.MatchSequence | ast.MatchMapping, subject: Value) -> Condition | None:
    """None when the parts of `subject` are not known."""
    if isinstance(pattern, ast.MatchMapping):
        if not isinstance(subject, Dict):
            return FALSE
        if pattern.rest:
            return None
        holds = TRUE
        for key, part in zip(map(it.evaluate, pattern.keys), pattern.patterns, strict=True):
            holds &= it.logic.contains(subject, key)
            holds &= _matches(it, part, containers.lookup(it, subject, key, None))
        return holds
    if not isinstance(subject, Seq) or subject.kind == "set":
        return FALSE
    values = containers.certain_values(it, subject)
    if values is None:
        return None
    parts = list(pattern.patterns)
    for index, part in enumerate(pattern.patterns):
        if isinstance(part, ast.MatchStar) and (spare := len(values) - len(parts) + 1) >= 0:
            values[index : index + spare] = [it.seq(values[index : index + spare])]
            parts[index] = ast.MatchAs(None, part.name)
    if len(values) != len(parts):
        return FALSE
    return all_of(_matches(it, part, value) for part, value in zip(parts, values, strict=True))


def _assert(it: Interpreter, node: ast.Assert) -> None:
    fails = it.narrow(~it.truth(it.evaluate(node.test)))
    if fails is not TRUE:  # one that can only fail is more likely our mistake than the code's
        it.under(fails, lambda: exceptions.throw_builtin(it, "AssertionError"))


def _outer(it: Interpreter, node: ast.Global | ast.Nonlocal) -> None:
    it.env.outer_names |= set(node.names)
    if isinstance(node, ast.Global):
        it.env.global_names |= set(node.names)


def _expression(it: Interpreter, node: ast.Expr) -> None:
    if not isinstance(node.value, ast.Constant):
        it.evaluate(node.value)


EXECUTORS: dict[type[ast.stmt], Callable[[Interpreter, Any], None]] = {
    ast.AnnAssign: _annotated,
    ast.Assert: _assert,
    ast.Assign: _assign,
    ast.AsyncFor: loops.run_for,
    ast.AsyncFunctionDef: definitions.define_function,
    ast.AsyncWith: _with,
    ast.AugAssign: _augmented,
    ast.Break: lambda it, _: it.leave("break"),
    ast.ClassDef: definitions.define_class,
    ast.Continue: lambda it, _: it.leave("continue"),
    ast.Delete: _delete,
    ast.Expr: _expression,
    ast.For: loops.run_for,
    ast.FunctionDef: definitions.define_function,
    outline.PostponedAsyncDef: definitions.define_function,
    outline.PostponedDef: definitions.define_function,
    ast.Global: _outer,
    ast.If: _if,
    ast.Import: imports.run_import,
    ast.ImportFrom: imports.run_import_from,
    ast.Match: _match,
    ast.Nonlocal: _outer,
    ast.Raise: exceptions.run_raise,
    ast.Return: lambda it, node: it.leave("return", it.evaluate(node.value) if node.value else None),
    ast.Try: exceptions.run_try,
    ast.TryStar: exceptions.run_try,
    ast.While: loops.run_while,
    ast.With: _with,
}
if type_alias := getattr(ast, "TypeAlias", None):  # 3.12
    EXECUTORS[type_alias] = lambda it, node: assign(it, node.name, it.evaluate(node.value))
