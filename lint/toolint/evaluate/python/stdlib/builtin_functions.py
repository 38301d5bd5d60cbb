"""The built-in functions on collections, strings and numbers."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from contextlib import suppress
from itertools import accumulate
from operator import or_
from typing import TYPE_CHECKING

from toolint.evaluate.core import containers
from toolint.evaluate.core.choices import boolean, merge_all
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.values import (
    MISSING,
    Args,
    Descriptor,
    Dict,
    Handler,
    Instance,
    Item,
    Seq,
    SeqKind,
    Unknown,
    Value,
    name_of,
)
from toolint.evaluate.python import operators, volatility
from toolint.evaluate.python.formatting import formatted
from toolint.evaluate.python.stdlib.collection_methods import sort
from toolint.model import EMPTY, FALSE, TRUE, Condition, Kind, Text, all_of, any_of
from toolint.project.limits import MAX_ITEMS

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter

LIBRARY = Library()


def _collector(kind: SeqKind) -> Handler:
    def collect(it: Interpreter, args: Args) -> Value:
        source = args.get(0)
        made = containers.collect(it, it.items(source), kind)
        made.ranked = isinstance(source, Seq) and source.ranked
        made.from_set = volatility.has_set_order(source)
        return made

    return collect


for _name in ("builtins.list", "builtins.iter", "collections.deque"):
    LIBRARY.function(_name)(_collector("list"))
LIBRARY.function("builtins.tuple")(_collector("tuple"))
LIBRARY.function("builtins.set", "builtins.frozenset")(_collector("set"))
LIBRARY.function("builtins.print")(lambda *_: None)
LIBRARY.function("builtins.bool")(lambda it, args: boolean(it.truth(args.get(0))))
LIBRARY.function("builtins.reversed")(lambda it, args: containers.collect(it, it.items(args.get(0))[::-1]))
LIBRARY.function("builtins.property")(lambda _, args: Descriptor("property", args.get(0, "fget")))
LIBRARY.function("builtins.classmethod")(lambda _, args: Descriptor("classmethod", args.get(0)))
LIBRARY.function("builtins.staticmethod")(lambda _, args: Descriptor("staticmethod", args.get(0)))


LIBRARY.function("builtins.repr")(lambda it, args: formatted(it, args.get(0), "r", None))
LIBRARY.function("builtins.format")(lambda it, args: formatted(it, args.get(0), None, it.string(args.get(1))))


@LIBRARY.function("builtins.str", "os.fspath")
def _str(it: Interpreter, args: Args) -> Value:
    return it.each(args.get(0, default=EMPTY), lambda value: value if isinstance(value, Unknown) else it.text(value))


def _number(kind: type[int] | type[float]) -> Handler:
    def convert(it: Interpreter, value: Value, args: Args) -> Value:
        plain = value if isinstance(value, (int, float)) else it.string(value)
        if plain is not None and len(args.values()) < 2 and len(str(plain)) < 40:
            with suppress(ValueError, OverflowError):
                return kind(plain)
        return value if isinstance(value, Unknown) else it.unknown("number")

    return lambda it, args: it.each(args.get(0, default=0), lambda value: convert(it, value, args))


LIBRARY.function("builtins.int")(_number(int))
LIBRARY.function("builtins.float")(_number(float))


@LIBRARY.function("builtins.len")
def _len(it: Interpreter, args: Args) -> Value:
    def length(value: Value) -> Value:
        if isinstance(value, Text) and value.exact is not None:
            return len(value.exact)
        if isinstance(value, (Seq, Dict)) and (values := containers.certain_values(it, value)) is not None:
            return len(values)
        if isinstance(value, (Seq, Dict)) and (size := it.each_arrangement(it.items(value), len)) is not MISSING:
            return size
        if isinstance(value, Instance) and value.cls and (method := value.cls.lookup("__len__")) is not MISSING:
            return it.call(method, value)
        if isinstance(value, Unknown):
            return Unknown(f"len({value.label})", value.reason, value.span, value.derived("").kind, value.symbol + "#")
        count = it.unknown(f"len({name_of(value)})", kind=Kind.UNCLEAR)
        return merge_all([(it.truth(value), count), (TRUE, 0)]) if isinstance(value, (Seq, Dict)) else count

    return it.each_spelling(args.get(0), length)


@LIBRARY.function("builtins.range")
def _range(it: Interpreter, args: Args) -> Value:
    bounds = [bound for bound in args.positional if isinstance(bound, int) and abs(bound) < 2**40]
    is_known = 0 < len(bounds) == len(args.positional) <= 3 and bounds[2:] != [0]
    if is_known and len(numbers := range(*bounds)) <= MAX_ITEMS:
        it.steps += len(numbers) >> 3
        made = it.seq(numbers)
    else:
        made = containers.collect(it, [Item(TRUE, it.unknown("range(…)"), many=True)])
    made.counts = True
    return made


@LIBRARY.function("builtins.sorted")
def _sorted(it: Interpreter, args: Args) -> Value:
    made = containers.collect(it, it.items(args.get(0)))
    sort(it, made, args)
    return made


def _rows(it: Interpreter, rows: Iterable[Iterable[Value]]) -> Seq:
    return it.seq(it.seq(row, "tuple") for row in rows)


@LIBRARY.function("builtins.enumerate")
def _enumerate(it: Interpreter, args: Args) -> Value:
    start = args.get(1, "start", 0)
    first = start if isinstance(start, int) else 0
    exact = it.each_arrangement(it.items(args.get(0)), lambda row: _rows(it, enumerate(row, first)))
    if exact is not MISSING:
        return exact
    # With many optional items, the numbers are those of the fullest list.
    items = enumerate(it.items(args.get(0)), first)
    return containers.collect(it, [i if i.many else Item(i.when, it.seq((n, i.value), "tuple")) for n, i in items])


@LIBRARY.function("builtins.zip")
def _zip(it: Interpreter, args: Args) -> Value:
    columns = [it.items(source) for source in args.positional]
    if args.open or any(item.many for column in columns for item in column):
        return it.unknown("zip(…)")
    if len({tuple(item.when for item in column) for column in columns}) > 1:
        return _zip_unaligned(it, columns, [])
    rows = zip(*columns, strict=False)
    return containers.collect(
        it, [Item(all_of(i.when for i in row), it.seq((i.value for i in row), "tuple")) for row in rows]
    )


def _zip_unaligned(it: Interpreter, columns: list[list[Item]], chosen: list[list[Value]]) -> Value:
    if not columns:
        return _rows(it, zip(*chosen, strict=False))
    if it.is_spent:
        return it.unknown("zip(…)")
    zipped = it.each_arrangement(columns[0], lambda row: _zip_unaligned(it, columns[1:], [*chosen, row]))
    return it.unknown("zip(…)") if zipped is MISSING else zipped


@LIBRARY.function("builtins.map")
def _map(it: Interpreter, args: Args) -> Value:
    if len(args.positional) > 2:
        return it.unknown("map(…)")

    def mapped(item: Item) -> Item:
        return item if item.many else item._replace(value=it.under(item.when, lambda: it.call(args.get(0), item.value)))

    made = containers.collect(it, [mapped(item) for item in it.items(args.get(1))])
    made.from_set = volatility.has_set_order(args.get(1))
    return made


@LIBRARY.function("builtins.filter")
def _filter(it: Interpreter, args: Args) -> Value:
    def passes(item: Item) -> Condition:
        test = args.get(0)
        return it.truth(item.value if test is None else it.under(item.when, lambda: it.call(test, item.value)))

    with it.filtering():
        kept = [item if item.many else item._replace(when=item.when & passes(item)) for item in it.items(args.get(1))]
    return containers.collect(it, kept)


@LIBRARY.function("builtins.any")
def _any(it: Interpreter, args: Args) -> Value:
    return boolean(any_of(item.when & it.truth(item.value) for item in it.items(args.get(0))))


@LIBRARY.function("builtins.all")
def _all(it: Interpreter, args: Args) -> Value:
    return boolean(all_of(~item.when | it.truth(item.value) for item in it.items(args.get(0))))


@LIBRARY.function("builtins.next")
def _next(it: Interpreter, args: Args) -> Value:
    found = containers.first(it, it.items(args.get(0)), args.get(1, default=MISSING))
    if isinstance(iterator := args.get(0), Seq):
        earlier = accumulate((item.when for item in iterator.items), or_, initial=FALSE)
        pairs = zip(iterator.items, earlier, strict=False)
        containers.remove_where(it, iterator, [FALSE if item.many else ~before for item, before in pairs])
    return it.unknown("next(…)") if found is MISSING else found


@LIBRARY.function("builtins.sum")
def _sum(it: Interpreter, args: Args) -> Value:
    total, values = args.get(1, "start", 0), containers.certain_values(it, args.get(0))
    for value in values or ():
        total = operators.binary(it, ast.Add(), total, value)
    return it.unknown("sum(…)") if values is None else total


def _extreme(name: str) -> Handler:
    def extreme(it: Interpreter, args: Args) -> Value:
        values = args.positional if len(args.positional) > 1 else containers.certain_values(it, args.get(0))
        numbers = [value for value in values or () if isinstance(value, (int, float))]
        if values and not args.keywords and len(numbers) == len(values):
            return min(numbers) if name == "min" else max(numbers)
        return it.unknown(f"{name}(…)")

    return extreme


LIBRARY.function("builtins.min")(_extreme("min"))
LIBRARY.function("builtins.max")(_extreme("max"))
