"""What an object or an iterable holds: for loops, spreads, copies and JSON."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from toolint.evaluate.core import containers
from toolint.evaluate.core.choices import interleave, options
from toolint.evaluate.core.keys import key_of
from toolint.evaluate.core.values import (
    MISSING,
    NULL,
    Bound,
    Builtin,
    Choice,
    Descriptor,
    Dict,
    DictEntry,
    External,
    Function,
    Instance,
    Item,
    Seq,
    Unknown,
    Value,
    name_of,
    unknown_for,
)
from toolint.evaluate.script.values import MapValue, Native, ScriptModule, is_nullish
from toolint.model import FALSE, TRUE, Kind, Text
from toolint.project.limits import MAX_SLICED_ITEMS

if TYPE_CHECKING:
    from toolint.evaluate.script.interpreter import ScriptInterpreter

_MAX_DEPTH = 30
_MAX_ARRAY_INDEX = 2**32


class Properties(NamedTuple):
    entries: list[DictEntry]
    open: Unknown | None = None  # why there may be more


def items_of(it: ScriptInterpreter, value: Value) -> list[Item]:
    if isinstance(value, Seq):
        doubt = it.writers.doubt(value)
        items = containers.live_items(it, value.items)
        if doubt:
            return [*items, Item(TRUE, doubt, many=True)]
        return items if value.items else containers.later_additions(it, value)
    if isinstance(value, Choice):
        found: list[Item] = []
        for when, option in options(value):
            if (when := it.narrow(when)) is not FALSE:
                found = interleave(found, [item._replace(when=item.when & when) for item in items_of(it, option)])
        return found
    if isinstance(value, MapValue):
        return pairs(it, value)
    if isinstance(value, Dict):  # as readers ask for the keys of a table
        entries, rest = properties_of(it, value)
        return [*(Item(entry.when, entry.key) for entry in entries), *unknown_items(rest)]
    if isinstance(value, Text) and value.exact is not None and len(value.flat) <= MAX_SLICED_ITEMS:
        return [Item(TRUE, value.slice(at, at + 1)) for at in range(len(value.flat))]
    return [] if is_nullish(value) else unknown_items(as_unknown(it, value))


def pairs(it: ScriptInterpreter, value: Value) -> list[Item]:
    entries, rest = properties_of(it, value)
    return [*(Item(entry.when, it.seq(entry[1:])) for entry in entries), *unknown_items(rest)]


def unknown_items(rest: Unknown | None) -> list[Item]:
    return [Item(TRUE, rest, many=True)] if rest else []


def as_unknown(it: ScriptInterpreter, value: Value) -> Unknown:
    if unknown := it.unknown_in(value):
        return unknown
    made = unknown_for(value, it.here) if isinstance(value, External) else it.unknown(name_of(value))
    made.owner = value
    return made


def properties_of(it: ScriptInterpreter, value: Value) -> Properties:
    """Its own enumerable properties, or the entries of a Map."""
    if isinstance(value, Dict):
        doubt = it.writers.doubt(value)
        entries = [_with_getter_run(it, entry, value) for entry in containers.entries_of(it, value)]
        rest = next((item.value for item in containers.unknown_entries(it, value)), doubt)
        if not isinstance(value, MapValue) and any(_is_index(entry) for entry in entries):
            entries.sort(key=lambda entry: int(str(key_of(entry.key))) if _is_index(entry) else _MAX_ARRAY_INDEX)
        return Properties(entries, rest if isinstance(rest, Unknown) else None)
    if isinstance(value, Choice):
        merged = it.new(Dict())
        assign(it, merged, value)
        return properties_of(it, merged)
    if isinstance(value, ScriptModule):
        names, rest = it.loader.export_names(value)
        return Properties([DictEntry(TRUE, Text.plain(name), it.loader.export(value, name)) for name in names], rest)
    if isinstance(value, Instance) and (value.cls or value.model):
        held = ((name, part) for name, part in value.attrs.items() if not name.startswith("#"))
        return Properties([DictEntry(TRUE, Text.plain(name), part) for name, part in held], value.escaped)
    if isinstance(value, Seq) and (values := containers.certain_values(it, value)) is not None:
        return Properties([DictEntry(TRUE, Text.plain(str(at)), part) for at, part in enumerate(values)])
    if is_nullish(value) or isinstance(value, (int, float, Function)) or (isinstance(value, Text) and not value):
        return Properties([])
    return Properties([], as_unknown(it, value))


def assign(it: ScriptInterpreter, target: Dict, source: Value) -> None:
    """As `Object.assign` and a spread do."""

    def take(option: Value) -> None:
        entries, rest = properties_of(it, option)
        it.steps += len(entries) >> 1
        for when, key, value in entries:
            containers.store(it, target, key, value, when)
        # `flag && {...}` is the flag itself where that is false, and then adds nothing.
        if rest and it.narrow(it.truth(rest) if rest is option else TRUE) is not FALSE:
            containers.open_over(it, target, rest, option)

    it.each(source, take)


def without(it: ScriptInterpreter, source: Value, keys: list[Value]) -> Dict:
    made = it.new(Dict())
    assign(it, made, source)
    for key in keys:
        made.entries.pop(key_of(key), None)
    return made


def snapshot(it: ScriptInterpreter, value: Value, depth: int) -> Value:
    """A copy that later changes to the lists and tables in it leave alone."""
    it.steps += 1
    if depth == 0 or isinstance(value, MapValue):
        return value
    if isinstance(value, Choice):
        return it.each(value, lambda option: snapshot(it, option, depth))
    if isinstance(value, Seq):
        return containers.collect(it, [i._replace(value=snapshot(it, i.value, depth - 1)) for i in it.items(value)])
    if isinstance(value, Dict):
        entries, rest = properties_of(it, value)
        made = _rebuilt(it, value, [each._replace(value=snapshot(it, each.value, depth - 1)) for each in entries], rest)
        it.homes[made] = [home._replace(scopes=()) for home in it.homes.get(value, ())]
        return made
    return value


def as_json(it: ScriptInterpreter, value: Value, depth: int = 0) -> Value:
    """What is left of it after `JSON.stringify`: no `undefined` and no functions. `null` becomes None."""
    it.steps += 1
    if depth > _MAX_DEPTH or (it.is_spent and isinstance(value, (Seq, Dict, Instance))):
        return it.unknown("data", "it is too large to evaluate", Kind.UNCLEAR)
    if isinstance(value, Choice):
        return it.each(value, lambda option: as_json(it, option, depth + 1))
    if isinstance(value, Native):
        return value.as_json(it)
    if isinstance(value, Seq):
        items = [
            item if item.many else item._replace(value=as_json(it, item.value, depth + 1)) for item in it.items(value)
        ]
        return containers.collect(it, items)
    if isinstance(value, Instance) and value.cls and isinstance(value.cls.lookup("toJSON"), Function):
        return as_json(it, it.call_method(value, "toJSON"), depth + 1)
    if isinstance(value, Dict) or (isinstance(value, Instance) and value.cls):
        entries, rest = properties_of(it, value)
        kept = (entry for entry in entries if not _is_left_out(it.settle(entry.value)))
        return _rebuilt(it, value, [each._replace(value=as_json(it, each.value, depth + 1)) for each in kept], rest)
    if isinstance(value, (External, Instance)):
        return as_unknown(it, value)
    return None if value is NULL else value


def _rebuilt(it: ScriptInterpreter, like: Dict | Instance, entries: list[DictEntry], rest: Unknown | None) -> Dict:
    made = it.new(Dict())
    made.span, made.open = like.span, rest
    for entry in entries:
        if isinstance(key := key_of(entry.key), str):
            made.entries[key] = entry
        else:
            made.strays.append(entry)
    return made


def _is_left_out(value: Value) -> bool:
    return value is None or value is MISSING or isinstance(value, (Function, Bound, Builtin))


def _is_index(entry: DictEntry) -> bool:
    return (
        isinstance(key := entry.key, Text) and len(key.flat) < 10 and key.flat.isascii() and (key.exact or "").isdigit()
    )


def _with_getter_run(it: ScriptInterpreter, entry: DictEntry, owner: Dict) -> DictEntry:
    if not isinstance(entry.value, Descriptor):
        return entry
    return entry._replace(value=it.call(Bound(entry.value.function, owner)))
