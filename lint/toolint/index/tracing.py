"""Follows a name through the source to what it stands for, in code that the evaluator has not run.

After `self.inbox = queue.Queue()`, the call `self.inbox.get()` is the library's `queue.Queue.get`. So a caller can
match a library's words, and never sees those that the user chose.
"""

from __future__ import annotations

import ast
import builtins
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

from toolint.index.facts import first_part, last_part
from toolint.index.lookups import Index
from toolint.index.python import dotted
from toolint.index.scopes import (
    Site,
    accepts,
    argument_for,
    bindings,
    nodes_of,
    receiver_of,
    site_at,
)
from toolint.index.statements import statements_of
from toolint.syntax.nodes import Def

_MAX_STEPS = 200  # for one name, since each branch and each `return` multiplies the ways back
_MAX_NAMESAKE_FILES = 3  # among more, a method's name no longer says which one is meant
_LITERALS = {
    ast.Dict: "dict", ast.DictComp: "dict", ast.JoinedStr: "str", ast.List: "list", ast.ListComp: "list",
    ast.Set: "set", ast.SetComp: "set", ast.Tuple: "tuple",
}  # fmt: skip


class Foreign(NamedTuple):
    """What is not the project's own code, or can't be followed."""

    name: str  # `asyncio.timeout`; `.get` on an object of unknown origin; empty if nothing is known

    @property
    def package(self) -> str:
        return first_part(self.name)

    @property
    def member(self) -> str:
        return last_part(self.name)


class Written(NamedTuple):
    site: Site
    node: ast.expr


class _Call(NamedTuple):
    site: Site
    node: ast.Call
    is_entered: bool = False  # the function is wanted, and not its result


_Path = tuple[str | ast.Constant | _Call, ...]  # what is still to be applied: attributes, indices and calls
_End = Site | Foreign | Written
_CALLEES: WeakKeyDictionary[Index, dict[tuple[Site, ast.Call], list[Site | Foreign]]] = WeakKeyDictionary()


def callees(index: Index, site: Site, call: ast.Call) -> list[Site | Foreign]:
    """The functions that a call may run."""
    known = _CALLEES.setdefault(index, {})
    if (site, call) not in known:
        ends = _Trace(index).of(site, call.func, (_Call(site, call, True),))
        known[site, call] = list(dict.fromkeys(end for end in ends if not isinstance(end, Written))) or [Foreign("")]
    return known[site, call]


def sources(index: Index, site: Site, node: ast.Name | ast.Attribute | ast.Call | ast.Subscript) -> list[_End]:
    """One step back: the expressions that a variable or a field is given, or that a function returns."""
    return list(dict.fromkeys(_Trace(index).step(site, node, ())))


def reached(
    index: Index, site: Site, nodes: Iterable[ast.AST], levels: int, files: Container[str] | None = None
) -> Iterator[tuple[Site, ast.Call, Foreign]]:
    """The foreign calls among the nodes, then those in the project's functions that they call, level by level.

    If `files` is given, only the functions in those files and in the first are entered.
    """
    seen, fresh = {site}, [(site, nodes)]
    for _ in range(levels + 1):
        inner = []
        for at, call in ((at, each) for at, block in fresh for each in block if isinstance(each, ast.Call)):
            for callee in callees(index, at, call):
                if isinstance(callee, Foreign):
                    yield at, call, callee
                elif callee not in seen and (files is None or callee.file in files or callee.file == site.file):
                    seen.add(callee)
                    inner.append(callee)
        fresh = [(each, _later(each)) for each in inner]


def _later(function: Site) -> Iterator[ast.AST]:
    """A body is parsed when it is first read, which for the last level is never."""
    yield from nodes_of(function.node)


def library_name(index: Index, file: str, name: str) -> str:
    """`functools.cache` for `kept` after `from functools import cache as kept`. Empty if no library has the name."""
    parts = name.split(".")
    for count in range(len(parts), 0, -1):
        for each in index.facts(file).imported.get(".".join(parts[:count]), ()):
            if not each.level and index.location_of(file, each) is None:
                return ".".join(filter(None, (each.module, each.name, *parts[count:])))
    return ""


class _Trace:
    def __init__(self, index: Index) -> None:
        self.index = index
        self.seen: set[tuple[ast.AST, _Path]] = set()
        self.open: list[ast.AST] = []  # those being followed, so that `text = text.strip()` ends

    def of(self, site: Site, node: ast.AST, path: _Path) -> Iterator[_End]:
        if not path and isinstance(node, ast.expr):
            yield Written(site, node)
        elif len(self.seen) >= _MAX_STEPS:
            yield Foreign("")
        elif (node, path) not in self.seen and not (node in self.open and isinstance(node, ast.expr)):
            self.seen.add((node, path))
            self.open.append(node)
            yield from self.step(site, node, path)
            self.open.pop()

    def step(self, site: Site, node: ast.AST, path: _Path) -> Iterator[_End]:
        match node:
            case ast.Name(name):
                yield from self._variable(site, name, path)
            case ast.Attribute(owner, name):
                yield from self.of(site, owner, (name, *path))
            case ast.Call(function):
                yield from self.of(site, function, (_Call(site, node), *path))
            case ast.Subscript(owner, key):
                yield from self.of(site, owner, (key if isinstance(key, ast.Constant) else ast.Constant(None), *path))
            case ast.Starred(owner):
                yield from self.of(site, owner, (ast.Constant(None), *path))
            case ast.Await(inner) | ast.NamedExpr(_, inner):
                yield from self.of(site, inner, path)
            case ast.IfExp() | ast.BoolOp():
                for option in node.values if isinstance(node, ast.BoolOp) else (node.body, node.orelse):
                    yield from self.of(site, option, path)
            case ast.Tuple(items) if isinstance(at := getattr(path[0], "value", None), int) and at < len(items):
                yield from self.of(site, items[at], path[1:])
            case ast.arg(_, annotation) if path and (kind := _type_in(annotation)):
                yield from self.of(site, kind, path)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                yield from self._function(site.inside(node), path)
            case ast.ClassDef():
                yield from self._class(site.inside(node), path)
            case ast.Constant(None):
                pass
            case ast.Constant(value):
                yield from self._builtin(type(value).__name__, path)
            case _:
                yield from self._builtin(_LITERALS.get(type(node), ""), path, is_value=True)

    def _variable(self, site: Site, name: str, path: _Path) -> Iterator[_End]:
        if binder := site.binder_of(name):
            if name == receiver_of(binder):
                yield from self._class(binder.outer, path)
            else:
                yield from (end for value in bindings(binder.node)[name] for end in self.of(binder, value, path))
            return
        members = [each for each in path if isinstance(each, str)]
        whole = ".".join((name, *members))
        symbols = [each for each in self.index.symbols(site.file, whole) if each.name and each.file != site.file]
        for symbol in symbols:
            module = Site(symbol.file, (self.index.tree(symbol.file),))
            is_member = symbol.name != name and symbol.name in path
            for value in bindings(module.node).get(symbol.name, ()):
                yield from self.of(module, value, path[path.index(symbol.name) + 1 :] if is_member else path)
        if symbols:
            return
        library = library_name(self.index, site.file, whole)
        if library and first_part(library) != "typing":
            yield Foreign(library)
        else:
            yield from self._builtin(name, path)

    def _builtin(self, name: str, path: _Path, *, is_value: bool = False) -> Iterator[_End]:
        """`list[Tool]` and `getattr(...)` say nothing of what is then taken from them."""
        members = [each for each in path if isinstance(each, str)]
        kind = getattr(builtins, name, None)
        is_itself = not members and len(path) <= 1 and not is_value
        if kind and (is_itself or (len(members) == 1 and hasattr(kind, members[0]))):
            yield Foreign(".".join(("builtins", name, *members)))
        else:
            yield from self._by_name(path)

    def _function(self, function: Site, path: _Path) -> Iterator[_End]:
        node = function.node
        assert isinstance(node, Def)
        if not _is_property(node):
            if not path or not isinstance(path[0], _Call) or path[0].is_entered:
                yield function
                return
            path = path[1:]
        results: list[ast.AST] = [each.value for each in nodes_of(node) if isinstance(each, ast.Return) and each.value]
        for result in results or [ast.arg("", node.returns)]:
            yield from self.of(function, result, path)

    def _class(self, cls: Site, path: _Path) -> Iterator[_End]:
        """The class and its instances alike."""
        built = path[0] if path and isinstance(path[0], _Call) else None
        rest = path[1:] if built else path
        if built and built.is_entered:
            rest = ("__init__", built)
        elif rest and isinstance(rest[0], _Call):
            rest = ("__call__", *rest)
        if not rest or not isinstance(name := rest[0], str):
            yield from self._by_name(rest)
            return
        members = list(self._members(cls, name, built))
        for at, value in members:
            yield from self.of(at, value, rest[1:])
        if not members and name == "__init__":
            yield Foreign("builtins.object")
        elif not members:
            yield from self._inherited(cls, rest)

    def _members(self, cls: Site, name: str, built: _Call | None) -> Iterator[tuple[Site, ast.AST]]:
        declared = bindings(cls.node)
        if built and name in declared and "__init__" not in declared:
            fields = [each for each, values in declared.items() if not isinstance(values[0], Def)]
            given = dict(zip(fields, built.node.args, strict=False))
            given |= {each.arg: each.value for each in built.node.keywords if each.arg}
            if name in given:
                yield built.site, given[name]
                return
        yield from ((cls, each) for each in declared.get(name, ()) if not _is_stub(each))
        lines = self.index.facts(cls.file).lines_opening_with(name)
        for node in dict.fromkeys(each for line in lines for each in statements_of(cls.node).on(line)):
            if isinstance(node, Def):
                method = cls.inside(node)
                for value in bindings(node).get(f"{receiver_of(method)}.{name}", ()):
                    is_passed = built and node.name == "__init__" and isinstance(value, ast.Name)
                    passed = argument_for(method, built.node, getattr(value, "id", "")) if built and is_passed else None
                    yield (built.site, passed) if built and passed else (method, value)

    def _inherited(self, cls: Site, path: _Path) -> Iterator[_End]:
        """A member that no base of the project has may be a library's, or a subclass's."""
        bases = getattr(cls.node, "bases", ())
        own = [base for base in bases if self.index.symbols(cls.file, dotted(base))]
        yield from (end for base in own for end in self.of(cls.outer, base, path)) if own else self._by_name(path)

    def _by_name(self, path: _Path) -> Iterator[_End]:
        """On an object of unknown origin, a member is any method of the project that fits, or else a library's."""
        place = max((place for place, each in enumerate(path) if isinstance(each, str)), default=None)
        if place is None or len(path) > place + 2:
            yield Foreign("")
            return
        name, rest = str(path[place]), path[place + 1 :]
        call = rest[0].node if rest and isinstance(rest[0], _Call) else None
        if call and self.index.is_defined_in_more(name, _MAX_NAMESAKE_FILES):
            yield Foreign("")
            return
        methods = [
            each
            for each in (site_at(self.index, file, found.line) for file, found in self.index.functions_named(name))
            if isinstance(each.outer.node, ast.ClassDef) and (accepts(each, call) if call else _is_property(each.node))
        ]
        if not methods:
            yield Foreign("".join(f".{each}" for each in path if isinstance(each, str)))
        elif all(_is_stub(each.node) for each in methods):
            yield Foreign("")
        yield from (end for each in methods if not _is_stub(each.node) for end in self.of(each.outer, each.node, rest))


def _type_in(annotation: ast.expr | None) -> ast.expr | None:
    """`A` for `A | None` and `Optional[A]`."""
    match annotation:
        case ast.BinOp(inner) | ast.Subscript(ast.Name("Optional") | ast.Attribute(_, "Optional"), inner):
            return _type_in(inner)
        case ast.Subscript(inner):
            return inner
        case ast.Constant(str(name)):
            return ast.Name(name)
    return annotation


def _is_property(node: ast.AST) -> bool:
    decorators = node.decorator_list if isinstance(node, Def) else []
    return any(last_part(dotted(each)) in ("property", "cached_property") for each in decorators)


def _is_stub(node: ast.AST) -> bool:
    """Whether it is a method that leaves its work to subclasses."""
    return isinstance(node, Def) and all(
        isinstance(each, ast.Pass)
        or (isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant))
        or (isinstance(each, ast.Raise) and each.exc is not None and dotted(each.exc) == "NotImplementedError")
        for each in node.body
    )
