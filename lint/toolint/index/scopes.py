"""What the source of one function, class or module binds and fills. Nothing here is evaluated."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from types import UnionType
from typing import NamedTuple, TypeGuard

from toolint.index.lookups import Index
from toolint.index.python import ADDING_METHODS, dotted
from toolint.index.statements import statements_of
from toolint.syntax.nodes import Def, children_of, kept_on_node, lines_of, parameters_in

Scope = ast.Module | ast.ClassDef | Def
INNER_SCOPES = ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_NEVER_BINDS = frozenset({ast.Attribute, ast.Call, ast.Constant, ast.Name})  # the commonest nodes


class Site(NamedTuple):
    """A place in the source."""

    file: str
    scopes: tuple[Scope, ...]  # the module first

    @property
    def node(self) -> Scope:
        return self.scopes[-1]

    @property
    def outer(self) -> Site:
        return Site(self.file, self.scopes[:-1])

    def inside(self, node: Scope) -> Site:
        return Site(self.file, (*self.scopes, node))

    def binder_of(self, name: str) -> Site | None:
        """The scope whose variable a name is here. None for an imported or a builtin name."""
        for count in range(len(self.scopes), 0, -1):
            scope = self.scopes[count - 1]
            if (scope is self.node or not isinstance(scope, ast.ClassDef)) and name in bindings(scope):
                return Site(self.file, self.scopes[:count])
        return None


class Element(ast.Starred):
    """Some item of its `value`, as the target of a `for` holds."""


def site_at(index: Index, file: str, line: int) -> Site:
    """The innermost function or class that holds a line."""
    site = Site(file, (index.tree(file),))
    while inner := [each for each in statements_of(site.node).on(line) if _holds(each, line)]:
        site = site.inside(inner[0])
    return site


def _holds(node: ast.stmt, line: int) -> TypeGuard[ast.ClassDef | Def]:
    return isinstance(node, (ast.ClassDef, Def)) and line in lines_of(node)


def walk(block: Iterable[ast.AST], closed: UnionType | type | tuple[()] = INNER_SCOPES) -> Iterator[ast.AST]:
    """In the order of the source. A node of a `closed` kind is given, but not what is inside it."""
    pending = list(block)[::-1]
    while pending:
        yield (node := pending.pop())
        if not isinstance(node, closed):
            pending += children_of(node)[::-1]


@kept_on_node
def nodes_of(scope: Scope) -> list[ast.AST]:
    return list(walk(scope.body))


@kept_on_node
def bindings(scope: Scope) -> dict[str, list[ast.AST]]:
    """By dotted name: each expression, definition or parameter that it is bound to."""
    found: dict[str, list[ast.AST]] = {each.arg: [each] for each in parameters(scope)}
    for name, value in bound_in(nodes_of(scope)):
        found.setdefault(name, []).append(value)
    return found


def parameters(scope: Scope | ast.Lambda) -> list[ast.arg]:
    return [] if isinstance(scope, (ast.Module, ast.ClassDef)) else parameters_in(scope.args)


def is_plain_type(annotation: ast.expr | None) -> bool:
    """Whether it allows only strings, numbers, paths and None."""
    match annotation:
        case ast.BinOp(one, _, other):
            return is_plain_type(one) and is_plain_type(other)
        case ast.Subscript(ast.Name("Optional"), inner):
            return is_plain_type(inner)
        case (
            ast.Name("str" | "int" | "float" | "bool" | "Path")
            | ast.Subscript(ast.Name("Literal"))
            | ast.Constant(None)
        ):
            return True
    return False


def bound_in(nodes: Iterable[ast.AST]) -> Iterator[tuple[str, ast.AST]]:
    for node in (each for each in nodes if type(each) not in _NEVER_BINDS):
        if isinstance(node, ast.Assign):
            yield from (pair for target in node.targets for pair in _unpacked(target, node.value))
        elif isinstance(node, ast.AnnAssign):  # a bare field is like a parameter: only its type is known
            yield from _unpacked(node.target, node.value or ast.arg("", node.annotation))
        elif isinstance(node, ast.NamedExpr):
            yield node.target.id, node.value
        elif isinstance(node, (ast.For, ast.AsyncFor, ast.comprehension)):
            yield from _unpacked(node.target, Element(node.iter))
        elif isinstance(node, ast.withitem) and node.optional_vars:
            yield from _unpacked(node.optional_vars, node.context_expr)
        elif isinstance(node, (ast.ClassDef, Def, ast.ExceptHandler)) and node.name:
            yield node.name, node


def _unpacked(target: ast.expr, value: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    if isinstance(target, (ast.Name, ast.Attribute)):
        yield dotted(target), value
    elif isinstance(target, (ast.Tuple, ast.List)) and isinstance(value, ast.expr):
        for place, part in enumerate(target.elts):
            is_spelt = isinstance(value, ast.Tuple) and len(value.elts) == len(target.elts)
            item = value.elts[place] if isinstance(value, ast.Tuple) and is_spelt else None
            yield from _unpacked(part, item or ast.Subscript(value, ast.Constant(place), ast.Load()))


def filled_by(node: ast.AST) -> str:
    """The container that a call or an assignment adds to, as `a.append(x)` and `a[key] = x` do; else empty."""
    match node:
        case ast.Call(ast.Attribute(owner, method)) if method in ADDING_METHODS:
            return dotted(owner)
        case ast.Assign([ast.Subscript(owner)]):
            return dotted(owner)
    return ""


def names_in(node: ast.AST) -> set[str]:
    """Both `a` and `a.b` for `a.b`."""
    return {dotted(part) for part in walk([node], ()) if isinstance(part, (ast.Name, ast.Attribute))}


def inputs_of(scope: Scope, names: Iterable[str]) -> set[str]:
    """These names, and all those from which the scope works them out."""
    found, fresh = set[str](), set(names)
    while fresh:
        found |= fresh
        values = [value for name in fresh for value in bindings(scope).get(name, ()) if not isinstance(value, ast.arg)]
        values += [node for node in nodes_of(scope) if filled_by(node) in fresh]
        fresh = {name for value in values for name in names_in(value)} - found
    return found


def argument_for(function: Site, call: ast.Call, name: str) -> ast.expr | None:
    """What a call passes for a parameter."""
    given = dict(zip(positional_names(function), call.args, strict=False))
    return given.get(name) or next((each.value for each in call.keywords if each.arg == name), None)


def accepts(function: Site, call: ast.Call) -> bool:
    """Whether a call has enough arguments for the function, and not too many."""
    assert isinstance(function.node, Def)
    spec, positional = function.node.args, positional_names(function)
    if any(isinstance(each, ast.Starred) for each in call.args) or any(not each.arg for each in call.keywords):
        return True
    names = {each.arg for each in parameters_in(spec)}
    if spec.kwarg is None and not names.issuperset(each.arg for each in call.keywords):
        return False
    has_enough = len(call.args) + len(call.keywords) >= len(positional) - len(spec.defaults)
    return has_enough and (spec.vararg is not None or len(call.args) <= len(positional))


def positional_names(function: Site) -> list[str]:
    node = function.node
    names = [each.arg for each in (*node.args.posonlyargs, *node.args.args)] if isinstance(node, Def) else []
    return names[1:] if receiver_of(function) else names


def receiver_of(function: Site) -> str:
    """What a method calls its `self`. Empty for any other scope."""
    node = function.node
    if not isinstance(node, Def) or not isinstance(function.outer.node, ast.ClassDef):
        return ""
    is_static = any(dotted(each) == "staticmethod" for each in node.decorator_list)
    return "" if is_static else next((each.arg for each in (*node.args.posonlyargs, *node.args.args)), "")
