"""The built-in functions."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Iterable
from contextlib import suppress
from itertools import accumulate
from operator import or_
from typing import TYPE_CHECKING

from toolint.evaluate import containers, operators
from toolint.evaluate.choices import boolean, merge_all
from toolint.evaluate.formatting import as_string, formatted
from toolint.evaluate.library import Library, LibraryClass
from toolint.evaluate.modules import Module
from toolint.evaluate.stdlib.collection_methods import sort
from toolint.evaluate.values import (
    MISSING,
    Args,
    Bound,
    Builtin,
    Class,
    Descriptor,
    Dict,
    External,
    FilePath,
    Function,
    Generic,
    Handler,
    Instance,
    Item,
    Object,
    Partial,
    Seq,
    SeqKind,
    Super,
    Unknown,
    Value,
    last_name,
    name_of,
)
from toolint.model import EMPTY, FALSE, TRUE, Condition, Kind, Text, all_of, any_of
from toolint.project.limits import MAX_ITEMS

if TYPE_CHECKING:
    from toolint.evaluate.interpreter import Interpreter

LIBRARY = Library()
_ABSENT = object()
_PROTOCOLS = {
    "str": {"str", "Sequence", "Iterable"},
    "list": {"list", "List", "Sequence", "Iterable", "Collection", "MutableSequence"},
    "tuple": {"tuple", "Tuple", "Sequence", "Iterable", "Collection"},
    "set": {"set", "frozenset", "Set", "Iterable", "Collection"},
    "dict": {"dict", "Dict", "Mapping", "MutableMapping", "Iterable", "Collection"},
    "bool": {"bool", "int"},
    "Path": {"Path", "PurePath", "PathLike"},
    "function": {"FunctionType", "MethodType", "Callable"},
    "type": {"type", "Callable"},
}


def _collector(kind: SeqKind) -> Handler:
    def collect(it: Interpreter, args: Args) -> Value:
        source = args.get(0)
        made = containers.collect(it, it.items(source), kind)
        made.ranked = isinstance(source, Seq) and source.ranked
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
        plain = value if isinstance(value, int | float) else it.string(value)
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
        if isinstance(value, Seq | Dict) and (values := containers.certain_values(it, value)) is not None:
            return len(values)
        if isinstance(value, Seq | Dict) and (size := it.each_arrangement(it.items(value), len)) is not MISSING:
            return size
        if isinstance(value, Instance) and value.cls and (method := value.cls.lookup("__len__")) is not MISSING:
            return it.call(method, value)
        if isinstance(value, Unknown):
            return Unknown(f"len({value.label})", value.reason, value.span, value.derived("").kind, value.symbol + "#")
        count = it.unknown(f"len({name_of(value)})", kind=Kind.UNCLEAR)
        return merge_all([(it.truth(value), count), (TRUE, 0)]) if isinstance(value, Seq | Dict) else count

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

    return containers.collect(it, [mapped(item) for item in it.items(args.get(1))])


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
        if values and not args.keywords and all(isinstance(value, int | float) for value in values):
            return getattr(builtins, name)(values)
        return it.unknown(f"{name}(…)")

    return extreme


LIBRARY.function("builtins.min")(_extreme("min"))
LIBRARY.function("builtins.max")(_extreme("max"))


@LIBRARY.function("builtins.getattr")
def _getattr(it: Interpreter, args: Args) -> Value:
    def read(key: Value) -> Value:
        name = it.string(key)
        if name is None:
            return it.unknown("getattr(…)", "the attribute's name is known only at run time", Kind.UNCLEAR)
        return it.attribute(args.get(0), name, args.get(2, default=MISSING))

    return it.each_spelling(args.get(1), read)


@LIBRARY.function("builtins.hasattr")
def _hasattr(it: Interpreter, args: Args) -> Value:
    def is_there(value: Value) -> Value:
        return boolean(it.truth(value)) if isinstance(value, Unknown) else value is not _ABSENT

    return it.each(it.call(it.external("builtins.getattr"), args.get(0), args.get(1), _ABSENT), is_there)


@LIBRARY.function("builtins.setattr", "builtins.object.__setattr__")
def _setattr(it: Interpreter, args: Args) -> Value:
    owner = args.get(0)
    if (name := it.string(args.get(1))) is not None:
        it.set_attribute(owner, name, args.get(2))
    elif isinstance(owner, Instance):
        it.touch(owner)
        owner.open = it.unknown("setattr(…)", "attributes are set by names known only at run time")
    return None


@LIBRARY.function("builtins.vars")
def _vars(it: Interpreter, args: Args) -> Value:
    return it.attribute(args.get(0), "__dict__") if args.positional else _locals(it, args)


@LIBRARY.function("builtins.locals")
def _locals(it: Interpreter, args: Args) -> Value:
    return it.record(**{name: value for name, value in it.env.vars.items() if name.isidentifier()})


@LIBRARY.function("builtins.globals")
def _globals(it: Interpreter, args: Args) -> Value:
    return it.attribute(it.env.module, "__dict__")


def member_names(owner: Value) -> list[str] | None:
    if isinstance(owner, Module):
        return sorted(owner.env.vars)
    if not isinstance(owner, Object):
        return None
    cls = owner.cls if isinstance(owner, Instance) else owner
    inherited = [name for base in cls.mro for name in base.attrs] if isinstance(cls, Class) else []
    return sorted(filter(str.isidentifier, {*owner.attrs, *inherited}))


@LIBRARY.function("builtins.dir")
def _dir(it: Interpreter, args: Args) -> Value:
    found = member_names(args.get(0))
    return it.unknown("dir(…)") if found is None else it.seq(map(Text.plain, found))


@LIBRARY.function("builtins.super")
def _super(it: Interpreter, args: Args) -> Value:
    if isinstance(after := args.get(0), Class):
        return Super(after, args.get(1))
    for call in reversed(it.calls):
        if call.function.owner:
            return Super(call.function.owner, call.receiver)
    return it.unknown("super()")


@LIBRARY.function("builtins.type")
def _type(it: Interpreter, args: Args) -> Value:
    def type_of(value: Value) -> Value:
        if isinstance(value, Instance):
            return it.attribute(value, "__class__")
        return value.derived(".__class__") if isinstance(value, Unknown) else it.external(f"builtins.{_kind_of(value)}")

    return it.each(args.get(0), type_of) if len(args.positional) == 1 else it.unknown("type(…)")


def _kind_of(value: Value) -> str:
    kinds = {Text: "str", Dict: "dict", FilePath: "Path", Module: "ModuleType", Class: "type", LibraryClass: "type"}
    if isinstance(value, Function | Bound | Partial | Builtin):
        return "function"
    return value.kind if isinstance(value, Seq) else kinds.get(type(value), type(value).__name__)


def _candidates(it: Interpreter, types: Value) -> list[Value]:
    if isinstance(types, Seq):
        return [each for item in types.items for each in _candidates(it, item.value)]
    if isinstance(types, Generic) and last_name(types) == "Union":
        return [each for part in types.parameters for each in _candidates(it, part)]
    return [types]


def _descends(it: Interpreter, cls: Value, wanted: Value) -> bool:
    if isinstance(cls, Class):
        return wanted in cls.mro or any(_descends(it, base, wanted) for base in cls.foreign)
    if isinstance(cls, LibraryClass):
        return any(model is wanted or last_name(model) == last_name(wanted) for model in cls.lineage)
    return not isinstance(wanted, Class) and last_name(cls) == last_name(wanted)


def _is_instance(it: Interpreter, value: Value, wanted: Value) -> Condition:
    name = last_name(wanted)
    if name == "object":
        return TRUE
    if isinstance(value, Unknown) and value.kind is Kind.ENV:
        return it.truth(value) if name == "str" else FALSE
    if isinstance(value, Unknown | External) or isinstance(wanted, Unknown):
        return it.logic.undecided(value, "is a", wanted, Kind.UNCLEAR)
    if not isinstance(value, Instance):
        return TRUE if name in _PROTOCOLS.get(_kind_of(value), {_kind_of(value)}) else FALSE
    if _descends(it, value.cls or value.model or External(value.type_name), wanted):
        return TRUE
    if name == "str" and as_string(value) is not None:
        return TRUE
    # We don't know the bases of third-party classes.
    is_foreign = not value.cls or bool(value.cls.foreign_names - {"object", "ABC", "BaseModel", "Generic"})
    if (
        is_foreign
        and isinstance(wanted, External | LibraryClass)
        and name[:1].isupper()
        and name not in _PROTOCOLS["dict"]
    ):
        is_sibling = value.model is not None and isinstance(wanted, LibraryClass)
        return FALSE if is_sibling else it.logic.undecided(value, "is a", wanted, Kind.UNCLEAR)
    return FALSE


@LIBRARY.function("builtins.isinstance")
def _isinstance(it: Interpreter, args: Args) -> Value:
    wanted = _candidates(it, args.get(1))
    return it.each(args.get(0), lambda value: boolean(any_of(_is_instance(it, value, each) for each in wanted)))


@LIBRARY.function("builtins.issubclass")
def _issubclass(it: Interpreter, args: Args) -> Value:
    def test(cls: Value) -> Value:
        if isinstance(cls, Unknown):
            return boolean(it.logic.undecided(cls, "descends from", args.get(1), Kind.UNCLEAR))
        return any(_descends(it, cls, wanted) for wanted in _candidates(it, args.get(1)))

    return it.each(args.get(0), test)


@LIBRARY.function("builtins.callable")
def _callable(it: Interpreter, args: Args) -> Value:
    def test(value: Value) -> Value:
        if isinstance(value, Instance) and value.cls and not value.model:
            return value.cls.lookup("__call__") is not MISSING
        if isinstance(value, Unknown | Instance):
            return boolean(it.logic.undecided(value, "is", Text.plain("callable"), Kind.UNCLEAR))
        return isinstance(value, Function | Bound | Partial | Builtin | Class | LibraryClass | External)

    return it.each(args.get(0), test)
