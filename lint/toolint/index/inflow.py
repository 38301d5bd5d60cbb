"""Finds the code whose values may flow into some expressions, across the project and without evaluating it.

It works backwards, and carries along the *path* that is still to be applied: `self.kit.schemas()` becomes `self` with
the path `kit`, `schemas` and a call. Tests and the order of statements play no part, and a container stands for all
that it holds, so it errs towards too much. Going up to any caller, or by a type or a name alone, is a *guess*. What
takes the fewest guesses comes first, in case the budget ends.
"""

from __future__ import annotations

import ast
import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from heapq import heappop, heappush
from typing import NamedTuple

from toolint.index.callers import Use, uses_of_class, uses_of_function
from toolint.index.facts import first_part, last_part
from toolint.index.lookups import Index, Symbol
from toolint.index.python import dotted
from toolint.index.scopes import Site, bindings, nodes_of, parameters, receiver_of, site_at
from toolint.index.slices import Seed, passed
from toolint.index.statements import Change, arguments_of, statements_of, string_in
from toolint.index.tracing import Written
from toolint.syntax.nodes import Def, children_of, defaults_of, lines_of

_SEARCH_STEPS = 10  # for a search of other files, against one for an expression
_LONGEST_PATH = 5
_MAX_NAMESAKE_FILES = 2  # among more, a method's name alone no longer says which one is meant
_IMPLICIT = ("__getitem__", "__iter__", "__str__")  # how an object is read when it is used as a whole

Line = tuple[str, int]


class Spelt(NamedTuple):
    """A literal, or the fixed parts of an f-string."""

    file: str
    position: tuple[int, int]
    text: str
    written: Written


class _Call(NamedTuple):
    site: Site
    node: ast.Call


class _Key(str):
    """Of a dict. Unlike an attribute, it rules out the other entries of a dict on the way."""


_Path = tuple[str | _Call, ...]


class Inflow:
    def __init__(self, index: Index, is_end: Callable[[Site, ast.AST], bool]) -> None:
        """Nothing is followed into an expression, a function or a parameter for which `is_end` holds."""
        self.strings: dict[Written, int] = {}  # the literals and f-strings that flow in, with the guesses it takes
        self.names: set[str] = set()  # of the attributes and the libraries' functions on the way
        self.lines: set[Line] = set()  # of the expressions and definitions that flow in
        self.functions: dict[Line, None] = {}  # those that flow in themselves, and not by their results
        self.lines_by_type: set[Line] = set()  # of the subclasses and objects that only fit a type which flows in
        self._index, self._steps, self._is_end = index, 0, is_end
        self._guesses = 0  # on the way to the work in hand
        self._pending: list[tuple[int, int, Callable[[], None]]] = []  # a heap
        self._asked: set[Hashable] = set()
        self._calls: dict[ast.AST, list[_Call]] = {}  # by function or class: those that were met
        self._read: dict[ast.AST, list[tuple[Site, str, _Path]]] = {}  # by the same: its parameters that flow in
        self._uses: dict[ast.AST, list[Use]] = {}

    def add(self, site: Site, seeds: Iterable[Seed], path: _Path = ()) -> None:
        for node, keys in seeds:
            for longer in [(key, *path) for key in sorted(keys)] if keys else [path]:
                self._then(self._follow, site, node, longer[:_LONGEST_PATH])

    def spelt(self, most_guesses: float = math.inf) -> list[Spelt]:
        return [
            Spelt(each.site.file, (each.node.lineno, each.node.col_offset), _fixed_text(each.node), each)
            for each, guesses in self.strings.items()
            if guesses <= most_guesses
        ]

    @property
    def is_whole(self) -> bool:
        return not self._pending

    def run(self, steps: int) -> int:
        """Returns how many of the steps it took."""
        self._steps = steps
        while self._pending and self._steps > 0:
            self._steps -= 1
            self._guesses, _, action = heappop(self._pending)
            action()
        return steps - self._steps

    @contextmanager
    def _guessing(self) -> Iterator[None]:
        self._guesses += 1
        yield
        self._guesses -= 1

    def _then(self, action: Callable[..., None], *arguments: Hashable) -> None:
        if (key := (action.__name__, *arguments)) not in self._asked:
            self._asked.add(key)
            heappush(self._pending, (self._guesses, len(self._asked), lambda: action(*arguments)))

    def _follow(self, site: Site, node: ast.AST, path: _Path) -> None:
        if isinstance(node, ast.Compare) or self._is_end(site, node):
            return
        parts: Iterable[ast.AST] = ()
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self._function(site.inside(node), path)
            case ast.ClassDef():
                self.lines.add((site.file, node.lineno))
                self._class(site.inside(node), path)
            case ast.arg(_, annotation):
                self._typed(site, annotation, path)
            case ast.Name(name):
                self._variable(site, name, path)
            case ast.Attribute(owner, name):
                self._attribute(site, owner, name, path)
            case ast.Call():
                self._call(site, node, path)
            case ast.Constant(str()) | ast.JoinedStr():
                self.lines.add((site.file, node.lineno))
                self.strings.setdefault(Written(site, node), self._guesses)
                parts, path = [each.value for each in children_of(node) if isinstance(each, ast.FormattedValue)], ()
            case ast.Subscript(owner, key):
                self.add(site, [] if string_in(key) else [Seed(key)])
                parts, path = [owner], _with_key(key, path)
            case ast.IfExp(_, one, other):
                parts = [one, other]
            case ast.Lambda(_, result):
                parts, path = [result], path[1:] if path and isinstance(path[0], _Call) else path
            case ast.ListComp(item) | ast.SetComp(item) | ast.GeneratorExp(item) | ast.DictComp(_, item):
                parts = [item]
            case ast.Dict(keys, values):
                self.lines.add((site.file, node.lineno))
                for name_there, value in zip(map(string_in, keys), values, strict=True):
                    is_picked = bool(path) and name_there == path[0]
                    if is_picked or not (path and isinstance(path[0], _Key) and name_there):
                        self.add(site, [Seed(value)], path[is_picked:])
            case _:
                parts = children_of(node)
        self.add(site, map(Seed, parts), path)

    def _attribute(self, site: Site, owner: ast.expr, name: str, path: _Path) -> None:
        self.names.add(name)
        whole = f"{dotted(owner)}.{name}"
        is_imported = site.binder_of(first_part(whole)) is None
        members = [each for each in self._index.symbols(site.file, whole) if each.name == name] if is_imported else []
        for symbol in members:
            self._then(self._global, symbol, path)
        if not members:
            self.add(site, [Seed(owner)], (name, *path))
        if self._is_rare(name) and dotted(owner) != receiver_of(site):  # the object's origin may be lost
            for file, method in self._index.functions_named(name):
                if method.parent and method.parent.kind == "class":
                    with self._guessing():
                        self._then(self._function, site_at(self._index, file, method.line), path)

    def _is_rare(self, function: str) -> bool:
        return not _is_built_in(function) and not self._index.is_defined_in_more(function, _MAX_NAMESAKE_FILES)

    def _call(self, site: Site, call: ast.Call, path: _Path) -> None:
        """What a library's function gives is taken to be made of all that it is handed."""
        self.lines.add((site.file, call.lineno))
        name, owner = last_part(dotted(call)), call.func.value if isinstance(call.func, ast.Attribute) else None
        is_named = bool(self._index.symbols(site.file, dotted(call))) and (not owner or name[:1].isupper())
        is_variable = not owner and site.binder_of(name) is not None
        is_own = is_named or is_variable or (owner is not None and self._index.is_defined_in_more(name, 0))
        if owner and name in ("get", "pop", "setdefault") and call.args and string_in(call.args[0]):
            self.add(site, [Seed(owner)], _with_key(call.args[0], path))
            self.add(site, map(Seed, call.args[1:]), path)
            return
        if is_own:
            self.add(site, [Seed(call.func)], (_Call(site, call), *path))
        if not is_own or _is_built_in(name):
            self.names.add(name)
            self.add(site, map(Seed, [*filter(None, [owner]), *arguments_of(call)]), path)

    def _variable(self, site: Site, name: str, path: _Path) -> None:
        binder = site.binder_of(name)
        if binder is None or isinstance(binder.node, ast.Module):
            for symbol in self._index.symbols(site.file, name):
                self._then(self._global, symbol, path)
        elif name == receiver_of(binder):
            self._then(self._family, binder.outer, path)
        else:
            self._then(self._take, binder, name, path)
            if any(each.arg == name and not self._is_end(binder, each) for each in parameters(binder.node)):
                self._then(self._parameter, binder, name, path)

    def _take(self, binder: Site, name: str, path: _Path) -> None:
        """What a scope binds a variable to, or puts into it."""
        self.add(binder, map(Seed, bindings(binder.node).get(name, ())), path)
        self._take_changes(binder, statements_of(binder.node).changes.get(name, ()), path)

    def _take_changes(self, site: Site, changes: Iterable[Change], path: _Path) -> None:
        for statement, variable, how, source, key in changes:
            rest = path[1:] if key and path[:1] == (key,) else path
            if isinstance(source, ast.alias) or (key and path and rest is path and how != "binds"):
                continue
            if isinstance(statement, ast.AnnAssign):
                self._typed(site, statement.annotation, rest)
            if not isinstance(source, ast.Call) or how == "binds":
                self.add(site, [Seed(source)], rest)
            elif how == "hands":
                self._then(self._filled_by, site, source, f"{variable}.{key}" if key else variable, rest)
            elif how == "fills" or not rest:
                self.add(site, map(Seed, arguments_of(source)), rest)

    def _filled_by(self, site: Site, call: ast.Call, handed: str, path: _Path) -> None:
        """As in `add_defaults(tools)`."""
        name = last_part(dotted(call))
        found = self._index.functions_named(name) if self._is_rare(name) else []
        for function in (site_at(self._index, file, each.line) for file, each in found):
            for parameter in (each.arg for each in parameters(function.node)):
                given = (each.node for each in passed(function, call, {parameter: None}))
                if any(isinstance(each, ast.expr) and dotted(each) == handed for each in given):
                    self._note_call(function.node, _Call(site, call))
                    changes = statements_of(function.node).changes.get(parameter, ())
                    self._take_changes(function, (each for each in changes if each.how != "binds"), path)

    def _global(self, symbol: Symbol, path: _Path) -> None:
        if not symbol.name or self._index.fault_in(symbol.file):
            return
        module = Site(symbol.file, (self._index.tree(symbol.file),))
        self._take(module, symbol.name, path)
        values = bindings(module.node).get(symbol.name, ())
        if all(isinstance(each, (Def, ast.ClassDef, ast.JoinedStr)) or _is_string(each) for each in values):
            return
        self._steps -= _SEARCH_STEPS
        for file, name in sorted((file, each) for file, names in self._index.knowing(symbol).items() for each in names):
            for site in self._changing(file, name):
                changes = statements_of(site.node).changes.get(name, ())
                self._take_changes(site, (each for each in changes if each.how != "hands"), path)

    def _changing(self, file: str, name: str, lines: range | None = None) -> Iterable[Site]:
        spelt = (each for each in self._index.facts(file).lines_opening_with(name) if not lines or each in lines)
        return dict.fromkeys(site_at(self._index, file, line) for line in spelt)

    def _function(self, function: Site, path: _Path) -> None:
        """A function that is not called here is a property, or is called by whoever gets it."""
        node = function.node
        assert isinstance(node, Def)
        self.lines.add((function.file, node.lineno))
        if path and isinstance(path[0], _Call):
            self._note_call(node, path[0])
            path = path[1:]
        elif not path and not self._guesses:
            self.functions[function.file, node.lineno] = None
        self._then(self._results, function, path)

    def _results(self, function: Site, path: _Path) -> None:
        self._typed(function.outer, getattr(function.node, "returns", None), path)
        ends = (each for each in nodes_of(function.node) if isinstance(each, (ast.Return, ast.Yield, ast.YieldFrom)))
        self.add(function, (Seed(each.value) for each in ends if each.value), path)

    def _note_call(self, callee: ast.AST, call: _Call) -> None:
        if call not in self._calls.setdefault(callee, []):
            self._calls[callee].append(call)
            for function, name, path in self._read.get(callee, ()):
                self.add(call.site, passed(function, call.node, {name: None}), path)

    def _parameter(self, function: Site, name: str, path: _Path) -> None:
        """What the calls that were met pass for it. If none was, what any caller passes."""
        node = function.node
        assert isinstance(node, Def)
        callee = function.outer if node.name == "__init__" else function
        self.add(function.outer, map(Seed, _default_of(node, name)), path)
        self._read.setdefault(callee.node, []).append((function, name, path))
        for call in self._calls.get(callee.node, ()):
            self.add(call.site, passed(function, call.node, {name: None}), path)
        if callee.node not in self._calls:
            with self._guessing():
                self._then(self._passed_by_any, callee, function, name, path)

    def _passed_by_any(self, callee: Site, function: Site, name: str, path: _Path) -> None:
        for use in self._uses_of(callee):
            if use.call:
                self.add(site_at(self._index, use.file, use.line), passed(function, use.call, {name: None}), path)
        self._then(self._decorated_by, function.outer if isinstance(function.outer.node, Def) else function)

    def _decorated_by(self, decorator: Site) -> None:
        for use in self._uses_of(decorator):
            for each in statements_of(site_at(self._index, use.file, use.line).node).on(use.line):
                if isinstance(each, (Def, ast.ClassDef)) and use.line < each.lineno:
                    self.lines.add((use.file, each.lineno))

    def _uses_of(self, definition: Site) -> list[Use]:
        if definition.node not in self._uses:
            self._steps -= _SEARCH_STEPS
            self._uses[definition.node] = list(
                uses_of_class(self._index, definition)
                if isinstance(definition.node, ast.ClassDef)
                else uses_of_function(self._index, definition, is_sender=False)
            )
        return self._uses[definition.node]

    def _typed(self, site: Site, annotation: ast.expr | None, path: _Path) -> None:
        for node in ast.walk(annotation) if annotation else ():
            name = node.value if isinstance(node, ast.Constant) else dotted(node) if isinstance(node, ast.expr) else ""
            for cls in self._classes(site.file, name) if isinstance(name, str) and name else ():
                self._then(self._family, cls, path)

    def _classes(self, file: str, name: str) -> Iterator[Site]:
        for symbol in self._index.symbols(file, name):
            found = self._index.facts(symbol.file).top_level.get(symbol.name)
            if found and found.kind == "class":
                module = Site(symbol.file, (self._index.tree(symbol.file),))
                values = bindings(module.node).get(symbol.name, ())
                yield from (module.inside(each) for each in values if isinstance(each, ast.ClassDef))

    def _family(self, cls: Site, path: _Path) -> None:
        """Any object of a class, or of a subclass."""
        self._class(cls, path)
        is_record = "__init__" not in bindings(cls.node)
        for use in self._uses_of(cls):
            self.lines_by_type.add((use.file, use.line))
            if use.call is None:
                heir = site_at(self._index, use.file, use.line)
                if isinstance(heir.node, ast.ClassDef):
                    self.lines_by_type.add((use.file, heir.node.lineno))
                    self._then(self._family, heir, path)
            elif is_record and path and cls.node not in self._calls:
                for given in (each.value for each in use.call.keywords if each.arg == path[0]):
                    with self._guessing():
                        self.add(site_at(self._index, use.file, use.line), [Seed(given)], path[1:])

    def _class(self, cls: Site, path: _Path) -> None:
        """The class and its objects alike."""
        built = path[0] if path and isinstance(path[0], _Call) else None
        rest = path[1:] if built else path
        if built:
            self._note_call(cls.node, built)
        if built and "__init__" not in bindings(cls.node):
            fields = [each for each in built.node.keywords if not rest or each.arg in (None, rest[0])]
            self.add(built.site, map(Seed, [*built.node.args, *(each.value for each in fields)]), rest[1:])
        if rest and isinstance(name := rest[0], str):
            self._then(self._member, cls, name, rest[1:])
        for name in ("__call__",) if rest and isinstance(rest[0], _Call) else _IMPLICIT:
            if name in bindings(cls.node):
                self._then(self._member, cls, name, rest)

    def _member(self, cls: Site, name: str, path: _Path) -> None:
        node = cls.node
        assert isinstance(node, ast.ClassDef)
        self._take(cls, name, path)
        for method in self._changing(cls.file, name, lines_of(node)):
            changes = statements_of(method.node).changes
            own = (each for each in changes.get(receiver_of(method) or "self", ()) if each.key == name)
            self._take_changes(method, own, (name, *path))
        if name in bindings(node) and "__init__" not in bindings(node):
            with self._guessing():
                self._then(self._set_elsewhere, cls, name, path)
        if not any(isinstance(each, Def) for each in bindings(node).get(name, ())):
            for base in (each for spelt in node.bases for each in self._classes(cls.file, dotted(spelt))):
                self._then(self._member, base, name, path)

    def _set_elsewhere(self, record: Site, field: str, path: _Path) -> None:
        """As in `request.system_prompt += ...`, in a file that names the record's class."""
        self._steps -= _SEARCH_STEPS
        for file in self._index.spelling(getattr(record.node, "name", ""), field):
            for site in self._changing(file, field):
                for variable, changes in statements_of(site.node).changes.items():
                    own = (each for each in changes if each.key == field and variable != receiver_of(site))
                    self._take_changes(site, own, (field, *path))


def _fixed_text(node: ast.expr) -> str:
    return "".join(string_in(each) or "" for each in (node.values if isinstance(node, ast.JoinedStr) else [node]))


def _with_key(key: ast.expr, path: _Path) -> _Path:
    return (_Key(name), *path) if (name := string_in(key)) else path


def _default_of(function: Def, name: str) -> Iterator[ast.expr]:
    if default := defaults_of(function.args).get(name):
        yield default


def _is_string(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def _is_built_in(method: str) -> bool:
    return any(hasattr(kind, method) for kind in (str, list, dict, set))
