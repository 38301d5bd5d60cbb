"""Stands in for a statement that there are no steps for: what it might set or change becomes unknown."""

from __future__ import annotations

import ast
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from toolint.evaluate.core.material import has_material
from toolint.evaluate.core.values import MISSING, Builtin, External, Instance, Item, Seq, Value
from toolint.evaluate.python import names
from toolint.evaluate.python.driver import unseen_writes
from toolint.index.python import ADDING_METHODS
from toolint.index.scopes import walk
from toolint.index.statements import arguments_of, is_filter, variable_of
from toolint.model import TRUE, Kind, Text
from toolint.syntax.nodes import Def

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter


class _Call(NamedTuple):
    callee: str  # its variable, or that of the object whose method it is
    method: str
    handed: set[str]
    is_discarded: bool


class _Effects(NamedTuple):
    """A variable is a local name, or an attribute such as `self.tools`."""

    binds: set[str]
    changes: set[str]
    calls: list[_Call]


def skip(it: Interpreter, node: ast.stmt, *, has_begun: bool = False) -> None:
    """Where a loop `has_begun`, the texts and containers that it has built so far are kept."""
    why = it.unknown("value", "the code that makes it takes too long to evaluate", Kind.UNCLEAR)
    owner, effects = names.peek(it, "self"), _effects(node)

    def current(name: str) -> Value:
        is_own = isinstance(owner, Instance) and name.startswith("self.")
        return owner.attrs.get(name[5:]) if is_own and isinstance(owner, Instance) else names.peek(it, name)

    changed = set(effects.changes)
    for callee, method, handed, is_discarded in () if it.probe else effects.calls:
        if not _is_library(it, callee.partition(".")[0]):
            for each in sorted(handed - {"self"}) if is_discarded else ():
                unseen_writes.open_handed(it, current(each), why)
            if method in unseen_writes.entered_by(it, getattr(current(callee), "cls", None)):
                unseen_writes.open_handed(it, current(callee), why)
            changed.update(each for each in handed if is_discarded or has_material([current(each)]))
            changed.update([callee] if has_material([current(callee)]) else ())
        if isinstance(owner, Instance) and owner.cls and callee.startswith("self."):
            changed.update(unseen_writes.attributes_written(it, owner.cls, callee[5:]))
    for name in () if it.probe else sorted(changed):
        it.escape(current(name), why, depth=0)
    for name in sorted(effects.binds):
        value: Value = why.derived("", stable=False)
        if has_begun and isinstance(so_far := current(name), Text):
            value = so_far + it.text(value)
        elif has_begun and isinstance(so_far, Seq):
            value = it.new(Seq([*so_far.items, Item(TRUE, why, many=True)], so_far.kind))
        if name.startswith("self."):
            it.set_attribute(owner, name[5:], value)
        else:
            names.write(it, name, value)
    if it.loops and is_filter(node):  # it may say no
        it.under(it.fresh(Kind.UNCLEAR, "it is left out", "it is kept"), lambda: it.execute(node.body[-1:]))


def _is_library(it: Interpreter, root: str) -> bool:
    value = names.peek(it, root)
    if isinstance(value, (External, Builtin)) or (value is MISSING and names.is_builtin(root)):
        return True
    return isinstance(value, Instance) and not value.cls and not value.model


@lru_cache(maxsize=4096)
def _effects(statement: ast.stmt) -> _Effects:
    found, discarded = _Effects(set(), set(), []), set()
    for node in walk([statement]):
        if isinstance(node, (ast.Name, ast.Attribute, ast.Subscript)):
            if not isinstance(node.ctx, ast.Load):
                is_whole = isinstance(node, ast.Name) or (
                    isinstance(node, ast.Attribute) and _variable(node.value) == "self"
                )
                (found.binds if is_whole else found.changes).add(_variable(node))
        elif isinstance(node, ast.Call):
            handed = {_variable(each) for each in arguments_of(node) if isinstance(each, (ast.Name, ast.Attribute))}
            found.calls.append(_Call(_variable(node.func), getattr(node.func, "attr", ""), handed, node in discarded))
            if isinstance(node.func, ast.Attribute) and (node in discarded or node.func.attr in ADDING_METHODS):
                found.changes.update({_variable(node.func.value)} - {"self"})
        elif isinstance(node, ast.Expr):
            discarded.add(node.value.value if isinstance(node.value, ast.Await) else node.value)
        elif isinstance(node, (Def, ast.ClassDef)):
            found.binds.add(node.name)
        elif isinstance(node, ast.alias):
            found.binds.add(node.asname or node.name.partition(".")[0])
    return found


def _variable(node: ast.expr) -> str:
    variable, key = variable_of(node)
    return f"self.{key}" if variable == "self" and key else variable
