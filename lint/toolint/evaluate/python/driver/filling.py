"""Says whether a function that was skipped or cut short may have added to a value that it was handed."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from toolint.evaluate.core.values import Args, Function, Instance, Value
from toolint.evaluate.python.driver import unseen_writes
from toolint.index.lookups import Index
from toolint.index.python import ADDING_METHODS
from toolint.index.scopes import Scope, Site, argument_for, parameters, receiver_of, site_at, walk
from toolint.index.statements import arguments_of, variable_of
from toolint.index.tracing import Foreign, callees
from toolint.syntax.nodes import Def, kept_on_node

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter

_MAX_CALLS_FOLLOWED = 2
_ANY_METHOD = "*"  # stands for a change that we can't rule out


def may_be_filled(it: Interpreter, function: Function, args: Args) -> Iterator[Value]:
    if not isinstance(function.node, Def) or args.open:
        yield from args.values()
        return
    site, spec = site_at(it.index, function.span.file, function.node.lineno), function.node.args
    named = [each.arg for each in (*spec.posonlyargs, *spec.args)]
    yield from args.positional[len(named) :]
    for name, value in (*zip(named, args.positional, strict=False), *args.keywords.items()):
        if any(
            _is_change(it, option, method)
            for _, option in it.options(value)
            for method in _methods_called(it.index, site, name, option)
        ):
            yield value


def _is_change(it: Interpreter, value: Value, method: str) -> bool:
    if isinstance(value, Instance) and method != _ANY_METHOD:
        return bool(value.model or (value.cls and unseen_writes.attributes_written(it, value.cls, method)))
    return method == _ANY_METHOD or method in ADDING_METHODS


def _methods_called(index: Index, site: Site, name: str, value: Value) -> frozenset[str]:
    is_mutable = hasattr(value, "born") and not isinstance(value, Function)
    return _uses(index, site, name, _MAX_CALLS_FOLLOWED) if is_mutable else frozenset()


@lru_cache(maxsize=4096)
def _uses(index: Index, site: Site, name: str, depth: int) -> frozenset[str]:
    """The methods that a function calls on a parameter, also through the functions that it hands it to."""
    if name not in (each.arg for each in parameters(site.node)):
        return frozenset([_ANY_METHOD])
    found, aliases = set[str](), {name}
    for node in _uses_in(site.node):
        if isinstance(node, ast.Assign) and _is_one_of(node.value, aliases):
            aliases.update(variable_of(each)[0] for each in node.targets if isinstance(each, ast.Name))
        elif isinstance(node, (ast.Subscript, ast.Attribute, ast.AugAssign)) and _is_stored_in(node, aliases):
            found.add(_ANY_METHOD if name != receiver_of(site) else "")
        elif isinstance(node, ast.Call):
            if isinstance(node.func, ast.Attribute) and (owner := variable_of(node.func.value))[0] in aliases:
                found.add(node.func.attr if owner[1] is None or node.func.attr not in ADDING_METHODS else _ANY_METHOD)
            if any(_is_one_of(each, aliases) for each in arguments_of(node)):
                found |= _passed_on(index, site, node, aliases, depth)
    return frozenset(found)


@kept_on_node
def _uses_in(function: Scope) -> list[ast.AST]:
    """The nodes by which it may change a value. Each of its parameters is looked for among them."""
    return [
        node
        for node in walk(function.body, ast.ClassDef)
        if isinstance(node, (ast.Assign, ast.AugAssign, ast.Call)) or type(getattr(node, "ctx", None)) is ast.Store
    ]


def _passed_on(index: Index, site: Site, call: ast.Call, aliases: set[str], depth: int) -> set[str]:
    found: set[str] = set()
    for callee in callees(index, site, call):
        if isinstance(callee, Foreign):
            found.update([] if callee.package else [_ANY_METHOD])
        elif not depth:
            found.add(_ANY_METHOD)
        else:
            given = (
                each.arg
                for each in parameters(callee.node)
                if _is_one_of(argument_for(callee, call, each.arg), aliases)
            )
            found.update(*(_uses(index, callee, each, depth - 1) for each in given))
    return found


def _is_one_of(node: ast.AST | None, names: set[str]) -> bool:
    if isinstance(node, (ast.BoolOp, ast.IfExp)):
        return any(
            _is_one_of(each, names)
            for each in (node.values if isinstance(node, ast.BoolOp) else (node.body, node.orelse))
        )
    return isinstance(node, ast.Name) and node.id in names


def _is_stored_in(node: ast.Subscript | ast.Attribute | ast.AugAssign, names: set[str]) -> bool:
    if isinstance(node, ast.AugAssign):
        return variable_of(node.target)[0] in names
    return isinstance(node.ctx, ast.Store) and variable_of(node)[0] in names
