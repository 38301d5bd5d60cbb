"""Gathers the facts of a Python file from its outline, and those of a function from its body."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Sequence
from functools import partial
from sys import intern
from typing import Any, NamedTuple

from toolint.index.facts import Call, Definition, Doings, FileFacts, Import, Write, first_part
from toolint.syntax.nodes import Def, fields_of, parameters_in
from toolint.syntax.python.outline import Outline, PostponedAsyncDef, PostponedDef, postponed_body
from toolint.wire.definitions import has_definition_keys, has_entry_keys

# The methods by which Python's own containers grow.
ADDING_METHODS = frozenset({"add", "append", "appendleft", "extend", "insert", "setdefault", "update"})


def facts_of(outline: Outline) -> FileFacts:
    """Raises Unreadable."""
    gatherer = _Gatherer(outline)
    return FileFacts(outline.source, gatherer.module(outline.tree), gatherer.imports)


def doings_of(outline: Outline, function: Definition) -> Doings:
    """For a function whose body was postponed."""
    assert function.body
    return _Gatherer(outline).doings(function, outline.body(function.body))


def dotted(node: ast.expr) -> str:
    """`a.b.c` for `a().b[0].c`. It starts with a dot if no name does, as for `"x".join`."""
    name = ""
    while True:
        if type(node) is ast.Name:
            return node.id + name
        if type(node) is ast.Attribute:
            name, node = f".{node.attr}{name}", node.value
        elif type(node) is ast.Call:
            node = node.func
        elif type(node) is ast.Subscript or type(node) is ast.Await:
            node = node.value
        else:
            return name


class _Notes(NamedTuple):
    """What only the end of a body can make sense of."""

    declared_outer: set[str]
    aliases: dict[str, str]  # `mine = TOOLS`
    returned: set[str]  # the names that it returns, and "" for any other expression


class _Gatherer:
    def __init__(self, outline: Outline) -> None:
        self.imports: list[Import] = []
        self._outline = outline
        self._gather = partial(doings_of, outline)

    def module(self, tree: ast.Module) -> Definition:
        rest, variables = [], []
        module = Definition("module", "", 1, tree.body[-1].end_lineno or 1 if tree.body else 1, None)
        for node in tree.body:
            match node:
                case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value) if value:
                    variables.append(Definition("variable", name, node.lineno, node.end_lineno or 0, module))
                    variables[-1].doings = self.doings(variables[-1], [value])
                case _:
                    rest.append(node)
        module.doings = self.doings(module, rest)
        module.doings.inner.extend(variables)
        return module

    def doings(self, own: Definition, body: Iterable[ast.AST]) -> Doings:
        """This loop meets every node, so it is written for speed: no recursion, the commonest kinds first."""
        found = Doings([], [], [], [], [])
        calls, writes = found.calls, found.writes
        references, bound, notes = set[str](), {*own.parameters, "self", "cls"}, _Notes(set(), {}, set())
        pending: list[Any] = list(body)
        while pending:
            node = pending.pop()
            kind = type(node)
            if kind is ast.Name:
                if type(node.ctx) is ast.Load:
                    references.add(node.id)
                else:
                    bound.add(node.id)
                    writes.append(Write(node.id, node.lineno, False))
            elif kind is ast.Constant or node is None:
                continue
            elif kind is ast.Call:
                name = intern(dotted(node.func))
                marks = "@" if type(node.func) is ast.Call else _keywords(node) if node.keywords else ""
                calls.append(Call(name, node.lineno, marks))
                owner, _, method = name.rpartition(".")
                if method in ADDING_METHODS and owner:
                    writes.append(Write(owner, node.lineno, True))
                pending += node.args
                pending += node.keywords
                if type(inner := _below_attributes(node.func)) is not ast.Name:
                    pending.append(inner)
            elif kind is ast.Attribute:
                if type(node.ctx) is ast.Load:
                    references.add(dotted(node))
                else:
                    writes.append(Write(dotted(node), node.lineno, False))
                if type(inner := _below_attributes(node)) is not ast.Name:
                    pending.append(inner)
            elif kind is ast.Subscript:
                if type(node.ctx) is ast.Store:
                    writes.append(Write(dotted(node.value), node.lineno, True))
                if type(node.ctx) is not ast.Store or type(_below_attributes(node.value)) is not ast.Name:
                    pending.append(node.value)
                pending.append(node.slice)
            elif kind is ast.Assign:
                if type(node.value) in _NAMES and type(node.targets[0]) is ast.Name:
                    notes.aliases[node.targets[0].id] = dotted(node.value)
                pending += (*node.targets, node.value)
            elif kind is ast.Return:
                if node.value and type(node.value) is not ast.Constant:
                    notes.returned.add(node.value.id if type(node.value) is ast.Name else "")
                    pending.append(node.value)
            elif kind in _SPECIAL:
                pending += self._special(own, found, node, notes)
            else:
                for field in fields_of(kind):
                    child = getattr(node, field, None)
                    if type(child) is list:
                        pending += child
                    else:
                        pending.append(child)
        local = bound - notes.declared_outer if own.kind == "function" else set()
        found.references.extend(sorted(references - local))
        return _without_locals(found, own.parameters, local, notes) if own.kind == "function" else found

    def _special(self, own: Definition, found: Doings, node: ast.AST, notes: _Notes) -> list[ast.expr]:
        """Records a node that is more than the sum of its parts. Returns those that are still to be walked."""
        if isinstance(node, ast.Dict):
            if (len(node.keys) > 2 and has_definition_keys(_keys_of(node))) or _is_table_of_tools(node):
                found.tool_dicts.append(node.lineno)
            return [*filter(None, node.keys), *node.values]
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            self.imports += _imports(node)
        elif isinstance(node, (ast.Global, ast.Nonlocal)):
            notes.declared_outer.update(node.names)
        elif isinstance(node, ast.comprehension):
            return [node.iter, *node.ifs]  # its variable is no local of the function
        elif isinstance(node, ast.Lambda):
            owner, _, method = dotted(node.body).rpartition(".")
            if method in ADDING_METHODS and first_part(owner) not in ("", *(each.arg for each in node.args.args)):
                found.inner.append(Definition("lambda", "<lambda>", node.lineno, node.lineno, own))
                found.inner[-1].doings = Doings([], [], [Write(owner, node.lineno, True)], [], [])
            return [node.body, *node.args.defaults, *filter(None, node.args.kw_defaults)]
        elif isinstance(node, ast.AugAssign):
            found.writes.append(Write(dotted(node.target), node.lineno, True))
            return [node.target, node.value]
        elif isinstance(node, (Def, ast.ClassDef)):
            found.calls.extend(Call(dotted(each), each.lineno, "@") for each in node.decorator_list)
            found.inner.append(self._class(own, node) if isinstance(node, ast.ClassDef) else self._function(own, node))
            found.inner[-1].decorators = [dotted(each) for each in node.decorator_list]
            if isinstance(node, ast.ClassDef):
                return [*node.decorator_list, *node.bases, *(keyword.value for keyword in node.keywords)]
            return [*node.decorator_list, *node.args.defaults, *filter(None, node.args.kw_defaults)]
        return []

    def _class(self, parent: Definition, node: ast.ClassDef) -> Definition:
        own = Definition("class", node.name, node.lineno, node.end_lineno or 0, parent)
        own.bases = [dotted(each) for each in node.bases]
        own.doings = self.doings(own, node.body)
        own.calls.extend(Call(base, node.lineno) for base in own.bases)
        return own

    def _function(self, parent: Definition, node: Def) -> Definition:
        own = Definition("function", node.name, node.lineno, node.end_lineno or 0, parent)
        own.parameters = [each.arg for each in parameters_in(node.args) if each.arg not in ("self", "cls")]
        own.body, own.gather = postponed_body(node), self._gather
        if own.body:
            self.imports += (each for statement in self._outline.imports_in(own.body) for each in _imports(statement))
        else:
            own.doings = self.doings(own, node.body)
        return own


_SPECIAL = frozenset({
    ast.AsyncFunctionDef, ast.AugAssign, ast.ClassDef, ast.Dict, ast.FunctionDef, ast.Global, ast.Import,
    ast.ImportFrom, ast.Lambda, ast.Nonlocal, ast.comprehension, PostponedAsyncDef, PostponedDef,
})  # fmt: skip
_NAMES = (ast.Name, ast.Attribute)


def _imports(node: ast.Import | ast.ImportFrom) -> list[Import]:
    if isinstance(node, ast.Import):
        return [Import(each.name, 0, None, each.asname or each.name) for each in node.names]
    return [Import(node.module or "", node.level, each.name, each.asname or each.name) for each in node.names]


def _without_locals(found: Doings, parameters: Sequence[str], local: set[str], notes: _Notes) -> Doings:
    writes = [
        write._replace(target=notes.aliases.get(write.target, write.target)) if write.adds else write
        for write in found.writes
    ]
    return found._replace(
        fills_parameter=any(write.adds and write.target in parameters for write in writes),
        gives_result=bool(notes.returned.difference(parameters, ["self", "cls"])),
        writes=[write for write in writes if write.target not in local],
    )


def _keywords(call: ast.Call) -> str:
    names = []
    for keyword in call.keywords:
        keys = keyword.value.keys if type(keyword.value) is ast.Dict else [None]
        constants = (key.value for key in keys if type(key) is ast.Constant)
        spelt = [f"{keyword.arg}.{key}" for key in constants if isinstance(key, str) and key.isidentifier()]
        names += spelt if keyword.arg and len(spelt) == len(keys) else [keyword.arg or "**"]
    return intern(" ".join(names))


def _below_attributes(node: ast.expr) -> ast.expr:
    while type(node) is ast.Attribute:
        node = node.value
    return node


def _keys_of(node: ast.Dict) -> set[object]:
    return {key.value for key in node.keys if type(key) is ast.Constant}


def _is_table_of_tools(node: ast.Dict) -> bool:
    """A JSON Schema's `properties` and an OpenAPI document's `responses` hold no code that runs."""
    return len(node.values) > 1 and all(
        type(each) is ast.Dict
        and has_entry_keys(keys := _keys_of(each))
        and "name" not in keys
        and any(isinstance(part, (ast.Name, ast.Attribute, ast.Lambda)) for part in each.values)
        for each in node.values
    )
