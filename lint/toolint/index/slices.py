"""Works backwards from an expression to the statements and the parameters that its value depends on.

In `log = open_log(); options = {"tools": load(), "log": log}; send(**options)`, the key `tools` of `options` depends
on the second statement alone. The order of statements plays no part, so this errs towards dependence.
"""

from __future__ import annotations

import ast
import builtins
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from toolint.index.facts import Definition, first_part, last_part
from toolint.index.lookups import Index
from toolint.index.python import dotted
from toolint.index.scopes import Site, parameters, positional_names, receiver_of
from toolint.index.statements import Change, arguments_of, key_of, own_parts, statements_of, string_in
from toolint.index.tracing import callees
from toolint.syntax.nodes import Def, children_of

_MAX_CALLS_FOLLOWED = 3
# What Python and Pydantic call the functions whose result has the same keys as their argument.
_COPIES = frozenset(
    {"asdict", "copy", "deepcopy", "dict", "dumps", "encode", "items", "model_copy", "model_dump", "replace"}
)
_SHORTEST_PROSE = 40  # characters

Keys = frozenset[str] | None  # the attributes or entries that are wanted of a value; None for all of it
Wants = dict[str, Keys]  # by variable


class Seed(NamedTuple):
    node: ast.AST
    keys: Keys = None


def in_order(seeds: Iterable[Seed]) -> list[Seed]:
    """A slice depends a little on the order of its seeds, and that of a set of nodes differs from run to run."""

    def place(seed: Seed) -> tuple[object, ...]:
        edges = (getattr(seed.node, name, 0) for name in ("lineno", "col_offset", "end_lineno", "end_col_offset"))
        return *edges, getattr(seed.node, "id", ""), sorted(seed.keys or ())

    return sorted(seeds, key=place)


class Slicer:
    """Remembers what the results of one scope's functions are made from."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self._results: dict[tuple[ast.AST, Keys], Slice] = {}
        self._written: dict[tuple[ast.AST, str], set[str] | None] = {}

    def of_result(self, function: Site, keys: Keys, depth: int) -> Slice:
        if (function.node, keys) not in self._results:
            found = self._results[function.node, keys] = Slice(self, function, depth)
            found.add_result(keys)
        return self._results[function.node, keys]

    def attributes_written(self, caller: Site, method: str) -> set[str] | None:
        """By a method of the caller's class, and by those that it calls. None for an inherited one."""
        if (key := (caller.outer.node, method)) not in self._written:
            cls = self.index.facts(caller.file).around(getattr(caller.node, "lineno", 0))[-1].parent
            methods = {each.name: each for each in cls.doings.inner} if cls else {}
            self._written[key] = _attributes_written(methods, method) if method in methods else None
        return self._written[key]


class Slice:
    """At first only the *flow*: what the value is plainly made from. `widen` adds all that may have a say in it."""

    def __init__(self, slicer: Slicer, site: Site, depth: int = 0) -> None:
        self.statements: dict[ast.stmt, bool] = {}  # each with whether it counts as a test
        self.wants: Wants = {}
        self.has_prose = False  # a string that is long enough to be part of a prompt
        self.reaches_a_value = False  # the keys that are wanted were found
        self._slicer = slicer
        self._site = site
        self._body = statements_of(site.node)
        self._is_flow = True
        self._depth = depth
        self._pending: list[Seed] = []

    def widen(self) -> Slice:
        """Adds the tests around its statements, and the calls that may change its variables on the side."""
        self._is_flow = False
        flow, self.statements = self.statements, {}
        for each in flow:
            self._keep(each)
        for variable, keys in list(self.wants.items()):
            self._take(variable, keys, lambda change: change.statement not in flow)
        return self.add(())

    @property
    def parameters(self) -> Wants:
        names = {each.arg for each in parameters(self._site.node)}
        return {name: keys for name, keys in self.wants.items() if name in names}

    @property
    def outer(self) -> Wants:
        """The wanted variables of the code around it, and the builtins."""
        own, bound = self.parameters, self._body.bound
        return {name: keys for name, keys in self.wants.items() if name not in own and name not in bound}

    def add(self, seeds: Iterable[Seed]) -> Slice:
        self._pending += seeds
        while self._pending:
            self._follow(*self._pending.pop())
        return self

    def add_statement(self, statement: ast.stmt) -> None:
        self._keep(statement)
        self.add(map(Seed, own_parts(statement)))

    def add_result(self, keys: Keys = None) -> None:
        for each in self._body.around:
            if isinstance(each, ast.Return) and each.value:
                self._keep(each)
                self.add([Seed(each.value, keys)])
            elif isinstance(each, ast.Expr) and isinstance(each.value, (ast.Yield, ast.YieldFrom)):
                self.add_statement(each)

    def _keep(self, statement: ast.stmt) -> None:
        for each in (statement,) if self._is_flow else (statement, *self._body.around[statement]):
            is_test = not self._is_flow and (each is not statement or isinstance(each, (ast.If, ast.While)))
            if not self.statements.get(each):
                self.statements[each] = is_test
                self._pending += map(Seed, own_parts(each) if is_test else ())

    def _follow(self, node: ast.AST, keys: Keys) -> None:
        pending = self._pending
        self.reaches_a_value |= keys is None and not isinstance(node, ast.Constant)
        if isinstance(node, ast.Name):
            self._want(node.id, keys)
        elif isinstance(node, ast.Constant):
            self.has_prose |= isinstance(node.value, str) and len(node.value) >= _SHORTEST_PROSE
        elif isinstance(node, (ast.Attribute, ast.Subscript)) and (key := key_of(node)) is not None:
            pending.append(Seed(node.value, frozenset([key])))
        elif isinstance(node, ast.Call):
            pending += self._of_call(node, keys)
        elif isinstance(node, ast.Dict) and keys:
            for name, value in zip(node.keys, node.values, strict=True):
                if name is None or string_in(name) in keys or (not self._is_flow and string_in(name) is None):
                    pending.append(Seed(value, None if name else keys))
        elif isinstance(node, ast.IfExp):
            pending += (Seed(node.body, keys), Seed(node.orelse, keys), *([] if self._is_flow else [Seed(node.test)]))
        elif isinstance(node, (ast.BoolOp, ast.BinOp, ast.Await, ast.NamedExpr, ast.Starred)):
            pending += (Seed(each, keys) for each in children_of(node))
        elif keys and self._is_flow:
            pending += _holders(node, keys)
        else:
            pending += map(Seed, children_of(node))

    def _want(self, variable: str, keys: Keys) -> None:
        known = self.wants.get(variable, frozenset())
        if known is None or (keys is not None and keys <= known):
            return
        self.wants[variable] = keys and keys | known
        self._take(variable, keys, bool)

    def _take(self, variable: str, keys: Keys, is_new: Callable[[Change], bool]) -> None:
        for change in filter(is_new, self._body.changes.get(variable, ())):
            if (keys is None or change.key in (None, *keys)) and self._counts(change, keys):
                self._keep(change.statement)
                if isinstance(change.source, ast.Call) and change.how != "binds":
                    self._pending += self._of_changing_call(change, change.source, keys)
                else:
                    self._pending.append(Seed(change.source, keys if change.how == "binds" else None))

    def _counts(self, change: Change, keys: Keys) -> bool:
        if change.how == "binds" or (change.how == "fills" and isinstance(change.source, ast.Call)):
            return True
        if not isinstance(change.source, ast.Call):
            return not (self._is_flow and keys and change.key is None)
        name = dotted(change.source.func)
        if change.how == "hands":
            return not self._is_flow and not self._is_library(name)
        if change.variable == receiver_of(self._site) and change.key is None:
            written = self._slicer.attributes_written(self._site, last_part(name))
            return not self._is_flow and (written is None or bool(written if keys is None else written & keys))
        return not (self._is_flow and keys and change.key is None) and not self._is_library(name)

    def _of_changing_call(self, change: Change, call: ast.Call, keys: Keys) -> Iterable[Seed]:
        if change.how == "fills" and change.key is None and keys:  # as in `options.update(tools=kit)`
            return (*_keywords(call, keys), *(Seed(each, keys) for each in call.args))
        return map(Seed, [*arguments_of(call), *([call.func] if change.how == "hands" else [])])

    def _is_library(self, callee: str) -> bool:
        """Such a call, as `print(tools)` or `logger.info(tools)`, is taken to change nothing."""
        index, file, root = self._slicer.index, self._site.file, first_part(callee)
        if root in self._body.bound or any(
            root == each.arg for scope in self._site.scopes for each in parameters(scope)
        ):
            return False
        if not (symbols := index.symbols(file, callee)):
            return hasattr(builtins, root) or root in index.facts(file).imported
        made = [(each.file, index.facts(each.file).top_level.get(each.name)) for each in symbols]
        return all(
            each
            and each.kind == "variable"
            and each.calls
            and not any(index.symbols(home, call.name) for call in each.calls)
            for home, each in made
        )

    def _of_call(self, call: ast.Call, keys: Keys) -> Iterable[Seed]:
        owner = call.func.value if isinstance(call.func, ast.Attribute) else None
        if owner and last_part(dotted(call.func)) in ("get", "pop") and call.args and (key := string_in(call.args[0])):
            return [Seed(owner, frozenset([key])), *map(Seed, call.args[1:])]
        if dotted(call.func) == "getattr" and len(call.args) > 1 and (key := string_in(call.args[1])):
            return [Seed(call.args[0], frozenset([key])), *map(Seed, call.args[2:])]
        if keys and last_part(dotted(call.func)) in _COPIES:
            return (*(Seed(each, keys) for each in (owner, *call.args[:1]) if each), *_keywords(call, keys))
        is_own_method = isinstance(owner, ast.Name) and owner.id == receiver_of(self._site)
        if (keys is None and not is_own_method) or not self._is_flow:
            return map(Seed, [owner or call.func, *arguments_of(call)])
        found = callees(self._slicer.index, self._site, call) if self._depth < _MAX_CALLS_FOLLOWED else []
        functions = [each for each in found if isinstance(each, Site) and getattr(each.node, "name", "") != "__init__"]
        if not functions:  # such as a constructor
            return _keywords(call, keys) if keys else map(Seed, [call.func, *arguments_of(call)])
        seeds: list[Seed] = [] if keys else list(map(Seed, arguments_of(call)))
        for function in functions:
            result = self._slicer.of_result(function, keys, self._depth + 1)
            self.has_prose |= result.has_prose
            self.reaches_a_value |= result.reaches_a_value
            seeds += passed(function, call, result.parameters)
        return seeds


def passed(function: Site, call: ast.Call, wants: Wants) -> Iterator[Seed]:
    """What a call of the function gives for some of its parameters."""
    assert isinstance(function.node, Def)
    spec = function.node.args
    given = dict(zip(positional_names(function), call.args, strict=False))
    given |= {each.arg: each.value for each in call.keywords if each.arg}
    for name, keys in wants.items():
        if name == receiver_of(function):
            yield from [Seed(call.func.value, keys)] if isinstance(call.func, ast.Attribute) else ()
        elif spec.kwarg and name == spec.kwarg.arg:
            named = {each.arg for each in parameters(function.node)}
            yield from (
                _keywords(call, keys) if keys else (Seed(each.value) for each in call.keywords if each.arg not in named)
            )
        elif spec.vararg and name == spec.vararg.arg:
            yield from map(Seed, call.args[len(positional_names(function)) :])
        elif name in given:
            yield Seed(given[name], keys)
        else:
            yield from _keywords(call, frozenset([name]))
            yield from (Seed(each) for each in call.args if isinstance(each, ast.Starred))


def _attributes_written(methods: Mapping[str, Definition], method: str) -> set[str]:
    reached = [method]
    for name in reached:  # which grows as it goes
        if name in methods:
            called = (call.name.split(".") for call in methods[name].calls)
            reached += {each[1] for each in called if each[0] == "self" and len(each) == 2}.difference(reached)
    writes = (write.target.split(".") for name in reached if name in methods for write in methods[name].writes)
    return {each[1] for each in writes if each[0] == "self" and each[1:]}


def _holders(node: ast.AST, keys: frozenset[str]) -> Iterator[Seed]:
    """What may have those keys inside a tuple, an entry of unknown key, or a filtered copy of a dict."""
    if isinstance(node, ast.Tuple):
        yield from (Seed(each, keys) for each in node.elts)
    elif isinstance(node, ast.Subscript):
        yield Seed(node.value, keys)
    elif isinstance(node, ast.DictComp):
        yield Seed(node.generators[0].iter, keys)


def _keywords(call: ast.Call, keys: frozenset[str]) -> Iterator[Seed]:
    return (Seed(each.value, None if each.arg else keys) for each in call.keywords if each.arg in (None, *keys))
