"""`Map` and `Set`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from toolint.evaluate.core import containers
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.values import MISSING, Args, Builtin, Item, Seq, Unknown, Value
from toolint.evaluate.script import members, properties
from toolint.evaluate.script.builtins import arrays
from toolint.evaluate.script.values import MapValue
from toolint.model import FALSE, TRUE

if TYPE_CHECKING:
    from toolint.evaluate.core.values import Dict
    from toolint.evaluate.script.interpreter import ScriptInterpreter

LIBRARY = Library()
LIBRARY.function("Set", "WeakSet")(lambda it, args: containers.collect(it, it.items(args.get(0)), "set"))
LIBRARY.function("Map", "WeakMap")(lambda it, args: from_pairs(it, it.new(MapValue()), args.get(0)))


def from_pairs(it: ScriptInterpreter, made: Dict, source: Value) -> Dict:
    for when, pair, _ in it.items(source):
        for narrower, option in it.options(pair):
            if isinstance(option, Unknown):
                made.open = option
            elif isinstance(option, Seq):
                key, value = (members.subscript(it, option, at) for at in (0, 1))
                key = key if isinstance(made, MapValue) or not isinstance(key, (int, float)) else it.text(key)
                containers.store(it, made, key, value, when & narrower.given(it.path))
    return made


def member(it: ScriptInterpreter, collection: MapValue | Seq, name: str) -> Value:
    if name == "size":
        return arrays.length_of(it, it.items(collection))
    if isinstance(collection, Seq):
        of_set = _SET_METHODS.get(name)
        return Builtin(name, lambda it, args: of_set(it, collection, args)) if of_set else MISSING
    of_map = _MAP_METHODS.get(name)
    return Builtin(name, lambda it, args: of_map(it, collection, args)) if of_map else MISSING


def column(it: ScriptInterpreter, table: Value, at: int) -> Seq:
    """The keys (0) or the values (1)."""
    entries, rest = properties.properties_of(it, table)
    return containers.collect(
        it, [*(Item(each.when, each[1:][at]) for each in entries), *properties.unknown_items(rest)]
    )


def _set(it: ScriptInterpreter, table: MapValue, args: Args) -> Value:
    containers.store(it, table, args.get(0), args.get(1))
    return table


def _each_entry(it: ScriptInterpreter, table: MapValue, args: Args) -> Value:
    def visit(it: ScriptInterpreter, inner: Args) -> Value:
        return it.call(args.get(0), *(members.subscript(it, inner.get(0), at) for at in (1, 0)), table)

    return arrays.for_each(it, table, args.with_arguments([Builtin("visit", visit)], {}))


def _clear_map(it: ScriptInterpreter, table: MapValue, args: Args) -> Value:
    when = it.touch(table)
    kept = ((key, entry._replace(when=entry.when & ~when)) for key, entry in table.entries.items())
    table.entries = {key: entry for key, entry in kept if entry.when is not FALSE}
    return None


def _delete_entry(it: ScriptInterpreter, table: MapValue, args: Args) -> Value:
    was_there = arrays.includes(it, table, args)
    members.delete(it, table, args.get(0))
    return was_there


def _add(it: ScriptInterpreter, held: Seq, args: Args) -> Value:
    it.each(args.get(0), lambda one: containers.append(it, held, one))
    return held


def _delete_item(it: ScriptInterpreter, held: Seq, args: Args) -> Value:
    was_there = arrays.includes(it, held, args)
    with it.filtering():
        containers.remove_where(
            it, held, (FALSE if i.many else it.logic.equal(i.value, args.get(0)) for i in held.items)
        )
    return was_there


_MAP_METHODS: dict[str, Callable[[ScriptInterpreter, MapValue, Args], Value]] = {
    "clear": _clear_map,
    "delete": _delete_entry,
    "entries": lambda it, table, _: containers.collect(it, it.items(table)),
    "forEach": _each_entry,
    "get": lambda it, table, args: it.each_spelling(args.get(0), lambda key: members.entry_of(it, table, key)),
    "has": arrays.includes,
    "keys": lambda it, table, _: column(it, table, 0),
    "set": _set,
    "values": lambda it, table, _: column(it, table, 1),
}
_SET_METHODS: dict[str, Callable[[ScriptInterpreter, Seq, Args], Value]] = {
    "add": _add,
    "clear": lambda it, held, _: containers.remove_where(it, held, (TRUE for _ in held.items)),
    "delete": _delete_item,
    "forEach": arrays.for_each,
    "has": arrays.includes,
    "keys": lambda it, held, _: containers.collect(it, it.items(held)),
    "values": lambda it, held, _: containers.collect(it, it.items(held)),
}
