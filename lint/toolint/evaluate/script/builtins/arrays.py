"""`Array` and its methods. An item may be there only under a Condition."""

from __future__ import annotations

from collections.abc import Callable
from functools import cmp_to_key
from typing import TYPE_CHECKING

from toolint.evaluate.core import containers
from toolint.evaluate.core.choices import boolean, merge, merge_all
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.values import MISSING, Args, Builtin, Choice, Dict, Item, Seq, Unknown, Value, or_default
from toolint.evaluate.script import properties, texts
from toolint.evaluate.script.calls import given_items
from toolint.evaluate.script.loops import each_item
from toolint.evaluate.script.values import MapValue
from toolint.model import FALSE, TRUE, Condition, Kind, Text, any_of
from toolint.project.limits import MAX_ITEMS

if TYPE_CHECKING:
    from toolint.evaluate.script.interpreter import ScriptInterpreter

LIBRARY = Library()
_Method = Callable[["ScriptInterpreter", Seq, Args], Value]
_MAX_FLAT_DEPTH = 8
_MAX_SORTED = 100


def member(it: ScriptInterpreter, array: Seq, name: str) -> Value:
    if name == "length":
        return length_of(it, it.items(array))
    if name == "raw" and array.kind == "tuple":  # the texts of a tagged template
        return array
    method = _METHODS.get(name)
    return Builtin(name, lambda it, args: method(it, array, args)) if method else MISSING


def length_of(it: ScriptInterpreter, items: list[Item]) -> Value:
    if all(item.when is TRUE and not item.many for item in items):
        return len(items)
    # What matters is nearly always whether it is empty. So a length that is not 0 is an unknown that is true.
    some = it.unknown("length", kind=Kind.UNCLEAR)
    it.logic.take_as_true(some)
    present = any_of(item.when & it.truth(item.value) if item.many else item.when for item in items)
    return merge(it.narrow(present), some, 0)


def results(it: ScriptInterpreter, source: Value, function: Value) -> list[tuple[Item, Value]]:
    """Each item, with what `function` gives for it. If the steps run out, the last item stands for the rest."""
    found: list[tuple[Item, Value]] = []
    cut = each_item(
        it, it.items(source), lambda item, at: found.append((item, it.call(function, item.value, at, source)))
    )
    return [*found, (Item(TRUE, cut, many=True), cut)] if cut else found


def _tests(it: ScriptInterpreter, array: Seq, function: Value) -> list[tuple[Item, Condition]]:
    found: list[tuple[Item, Condition]] = []

    def test(item: Item, at: Value) -> None:
        found.append((item, it.narrow(it.truth(it.call(function, item.value, at, array)).collapsed())))

    items = it.items(array)
    cut = each_item(it, [item for item in items if not item.many], test)
    rest = [*(item for item in items if item.many), *properties.unknown_items(cut)]
    return [*found, *((item, it.fresh(Kind.UNCLEAR, "an item fits", "no item fits")) for item in rest)]


def _map(it: ScriptInterpreter, array: Value, args: Args) -> Seq:
    mapped = results(it, array, args.get(0))
    return containers.collect(it, (Item(i.when, new, i.many and isinstance(new, Unknown)) for i, new in mapped))


def _filter(it: ScriptInterpreter, array: Seq, args: Args) -> Value:
    tests = _tests(it, array, args.get(0))
    return containers.collect(it, (item if item.many else item._replace(when=item.when & kept) for item, kept in tests))


def _find(it: ScriptInterpreter, array: Seq, args: Args, step: int = 1) -> Value:
    tests = _tests(it, array, args.get(0))[::step]
    return containers.first(it, (item._replace(when=item.when & fits) for item, fits in tests), None)


def _index(it: ScriptInterpreter, tests: list[tuple[Item, Condition]], step: int = 1) -> Value:
    cases: list[tuple[Condition, Value]] = []
    is_placed = True
    for at, (item, fits) in enumerate(tests):
        is_placed &= not item.many
        if fits is not FALSE:
            cases.append((item.when & fits, at if is_placed else it.unknown("index", kind=Kind.UNCLEAR)))
        is_placed &= item.when is TRUE
    return merge_all([*cases[::step], (TRUE, -1)])


def _equals(it: ScriptInterpreter, array: Seq, wanted: Value) -> list[tuple[Item, Condition]]:
    with it.filtering():
        return [(item, it.logic.equal(item.value, wanted)) for item in it.items(array)]


def _flat(it: ScriptInterpreter, items: list[Item], depth: int) -> list[Item]:
    flat: list[Item] = []
    for item in items:
        for when, option in it.options(item.value) if isinstance(item.value, Choice) else [(TRUE, item.value)]:
            when = item.when & when.given(it.path)
            it.steps += 1
            if isinstance(option, Seq) and option.kind != "set" and depth and not it.is_spent:
                flat += [inner._replace(when=inner.when & when) for inner in _flat(it, it.items(option), depth - 1)]
            elif isinstance(option, Seq) and depth:
                flat.append(Item(when, it.unknown("list", "it is too large to evaluate"), many=True))
            else:
                flat.append(Item(when, option, isinstance(option, Unknown) and (depth > 0 or item.many)))
    return flat


def _depth(args: Args) -> int:
    given = args.get(0)
    return int(max(min(given, _MAX_FLAT_DEPTH), 0)) if isinstance(given, (int, float)) and given == given else 1


def _reduce(it: ScriptInterpreter, array: Seq, args: Args) -> Value:
    items, total = it.items(array), args.get(1)
    if len(args.positional) < 2:
        if not items or items[0].when is not TRUE or items[0].many:
            return it.unknown("reduce(…)", kind=Kind.UNCLEAR)
        total, items = items[0].value, items[1:]

    def fold(item: Item, at: Value) -> None:
        nonlocal total
        index = at + (len(args.positional) < 2) if isinstance(at, int) else at
        total = merge(item.when, it.call(args.get(0), total, item.value, index, array), total)

    cut = each_item(it, items, fold)
    return cut or total


def for_each(it: ScriptInterpreter, source: Value, args: Args) -> Value:
    mark = len(it.touched)
    if any(item.many and item.value is given for item, given in results(it, source, args.get(0))):
        it.cut_short(mark, "this loop")
    return None


def _push(it: ScriptInterpreter, array: Seq, args: Args) -> Value:
    for when, value, many in given_items(it, args):
        if when is TRUE and not many:
            containers.append(it, array, value)
        else:
            containers.extend(it, array, Seq([Item(when, value, many)]))
    return length_of(it, array.items[:MAX_ITEMS]) if len(array.items) < _MAX_SORTED else it.unknown("length")


def _unshift(it: ScriptInterpreter, array: Seq, args: Args) -> Value:
    when = it.touch(array)
    array.items[:0] = [item._replace(when=item.when & when) for item in given_items(it, args)]
    return it.unknown("length")


def _splice(it: ScriptInterpreter, array: Seq, start: Value, count: Value, added: list[Item]) -> Value:
    def change(values: list[Value]) -> Value:
        assert isinstance(start, int)
        first = min(start, len(values)) if start >= 0 else max(len(values) + start, 0)
        place = slice(first, first + max(count, 0) if isinstance(count, int) else None)
        removed, values[place] = values[place], [item.value for item in added]
        return it.seq(removed)

    is_known = isinstance(start, int) and isinstance(count, int | None) and all(i[::2] == (TRUE, False) for i in added)
    if is_known and (removed := containers.rearrange(it, array, change)) is not MISSING:
        return removed
    if count != 0:
        containers.remove_where(it, array, (_may_be(it, "removed") for _ in array.items))
    containers.extend(it, array, Seq(added))
    return it.unknown("items", "which items these are depends on the run", Kind.UNCLEAR)


def _may_be(it: ScriptInterpreter, what: str) -> Condition:
    return it.fresh(Kind.UNCLEAR, f"it is {what}", f"it is not {what}")


def _take(it: ScriptInterpreter, array: Seq, at: int) -> Value:
    return it.each(_splice(it, array, at, 1, []), lambda one: containers.first(it, it.items(one), None))


def _slice(it: ScriptInterpreter, array: Seq, args: Args) -> Value:
    start, end, items = args.get(0) or 0, args.get(1), it.items(array)
    if start == 0 and end is None:
        return containers.collect(it, items)
    if isinstance(start, int) and isinstance(end, int | None) and not array.ranked:
        part = it.each_arrangement(items, lambda values: it.seq(values[start:end]))
        if part is not MISSING:
            return part
    kind = Kind.RANK if array.ranked else Kind.UNCLEAR
    kept = (i if i.many else i._replace(when=i.when & it.fresh(kind, "it is kept", "it is cut off")) for i in items)
    return containers.collect(it, kept)


def _sort(it: ScriptInterpreter, array: Seq, args: Args) -> Value:
    def compare(one: Item, other: Item) -> int:
        if args.get(0) is None:
            left, right = it.text(one.value).exact, it.text(other.value).exact
            order: Value = None if left is None or right is None else (left > right) - (left < right)
        else:
            order = None if array.ranked else it.call(args.get(0), one.value, other.value)
        array.ranked |= not isinstance(order, (int, float)) and args.get(0) is not None
        return (order > 0) - (order < 0) if isinstance(order, (int, float)) else 0

    if it.touch(array) is TRUE and len(array.items) <= _MAX_SORTED and not any(item.many for item in array.items):
        with it.filtering():
            array.items = sorted(array.items, key=cmp_to_key(compare))
    return array


def _reverse(it: ScriptInterpreter, array: Seq, args: Args) -> Value:
    if it.touch(array) is TRUE:
        array.items.reverse()
    return array


def _copy(it: ScriptInterpreter, array: Value, args: Args | None = None) -> Seq:
    return containers.collect(it, it.items(array))


def _numbered(it: ScriptInterpreter, array: Seq, make: Callable[[Value, Value], Value]) -> Value:
    return _map(it, array, Args([Builtin("entry", lambda _, args: make(args.get(1), args.get(0)))], {}, it.here))


def _at(it: ScriptInterpreter, array: Seq, args: Args) -> Value:
    if not isinstance(index := args.get(0), int):
        return it.unknown("item", kind=Kind.UNCLEAR)
    values = containers.certain_values(it, array)
    return None if values is not None and not -len(values) <= index < len(values) else containers.nth(it, array, index)


def includes(it: ScriptInterpreter, collection: Seq | Dict, args: Args) -> Value:
    wanted, homes = args.get(0), it.homes.get(collection)
    if homes and not it.probe and it.writers.is_state(collection) and (name := it.string(wanted)):
        return boolean(it.logic.is_added_later(homes[0].name, name))
    found = it.logic.contains(collection, wanted)
    if isinstance(collection, Dict) and found is not TRUE and (doubt := it.writers.doubt(collection)):
        found |= it.logic.undecided(wanted, "in", doubt, Kind.UNCLEAR)
    return boolean(found)


_METHODS: dict[str, _Method] = {
    "at": _at,
    "concat": lambda it, array, args: containers.collect(it, [*it.items(array), *_flat(it, given_items(it, args), 1)]),
    "entries": lambda it, array, _: _numbered(it, array, lambda at, value: it.seq([at, value])),
    "every": lambda it, array, args: boolean(~any_of(i.when & ~fits for i, fits in _tests(it, array, args.get(0)))),
    "filter": _filter,
    "find": _find,
    "findIndex": lambda it, array, args: _index(it, _tests(it, array, args.get(0))),
    "findLast": lambda it, array, args: _find(it, array, args, -1),
    "findLastIndex": lambda it, array, args: _index(it, _tests(it, array, args.get(0)), -1),
    "flat": lambda it, array, args: containers.collect(it, _flat(it, it.items(array), _depth(args))),
    "flatMap": lambda it, array, args: containers.collect(it, _flat(it, _map(it, array, args).items, 1)),
    "forEach": for_each,
    "includes": includes,
    "indexOf": lambda it, array, args: _index(it, _equals(it, array, args.get(0))),
    "join": lambda it, array, args: texts.join_items(
        it, it.items(array), Text.plain(",") if args.get(0) is None else it.text(args.get(0))
    ),
    "keys": lambda it, array, _: _numbered(it, array, lambda at, _: at),
    "lastIndexOf": lambda it, array, args: _index(it, _equals(it, array, args.get(0)), -1),
    "map": _map,
    "pop": lambda it, array, _: _take(it, array, -1),
    "push": _push,
    "reduce": _reduce,
    "reverse": _reverse,
    "shift": lambda it, array, _: _take(it, array, 0),
    "slice": _slice,
    "some": lambda it, array, args: boolean(any_of(i.when & fits for i, fits in _tests(it, array, args.get(0)))),
    "sort": _sort,
    "splice": lambda it, array, args: _splice(it, array, args.get(0), args.get(1), given_items(it, args, 2)),
    "toArray": _copy,
    "toReversed": lambda it, array, args: _reverse(it, _copy(it, array), args),
    "toSorted": lambda it, array, args: _sort(it, _copy(it, array), args),
    "unshift": _unshift,
    "values": _copy,
}


@LIBRARY.function("Array.from", "Array.fromAsync")
def _from(it: ScriptInterpreter, args: Args) -> Value:
    source = args.get(0)
    if isinstance(source, Dict) and not isinstance(source, MapValue):
        size = it.attribute(source, "length")
        source = it.seq([None] * size) if isinstance(size, int) and size <= _MAX_SORTED else it.unknown("items")
    return _copy(it, source) if args.get(1) is None else _map(it, source, args.without_first())


@LIBRARY.function("Array.isArray")
def _is_array(it: ScriptInterpreter, args: Args) -> Value:
    def test(value: Value) -> Value:
        if isinstance(value, Unknown):
            return boolean(it.truth(value.derived(" is a list")))
        return isinstance(value, Seq) and value.kind != "set"

    return or_default(it.each(args.get(0), test), False)


LIBRARY.function("Array.of")(lambda it, args: containers.collect(it, given_items(it, args)))
LIBRARY.function("Array")(lambda it, args: it.unknown("array") if args.positional else it.seq())
