"""Methods of lists, sets and dicts, and the `collections` and `itertools` helpers that make them."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from toolint.evaluate.core import containers, defaults, failed_lookups
from toolint.evaluate.core.choices import boolean, merge
from toolint.evaluate.core.keys import NO_KEY, key_of
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.values import MISSING, Args, Choice, Dict, Item, Seq, Value
from toolint.evaluate.python import operators, subscripts
from toolint.index.scopes import inputs_of, names_in, parameters
from toolint.model import FALSE, TRUE, Kind, Text
from toolint.syntax.nodes import Def

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter

LIBRARY = Library()
_SequenceMethod = Callable[["Interpreter", Seq, Args], Value]
_DictMethod = Callable[["Interpreter", Dict, Args], Value]


def _append(it: Interpreter, sequence: Seq, args: Args) -> None:
    containers.append(it, sequence, args.get(0))


def _extend(it: Interpreter, sequence: Seq, args: Args) -> None:
    for source in args.positional:
        containers.extend(it, sequence, source)


def _insert(it: Interpreter, sequence: Seq, args: Args) -> None:
    given, value = args.get(0), args.get(1)
    index = given if isinstance(given, int) and abs(given) < 2**31 else 0
    if index == 0 or containers.rearrange(it, sequence, lambda row: row.insert(index, value)) is MISSING:
        when = it.touch(sequence)
        sequence.items.insert(index, Item(when, value))


def _remove(it: Interpreter, sequence: Seq, args: Args) -> None:
    tests, found = [], FALSE
    for item in sequence.items:
        matches = FALSE if item.many else item.when & it.logic.equal(item.value, args.get(0))
        tests.append(matches & ~found)
        found |= matches
    containers.remove_where(it, sequence, tests)


def _remove_all(it: Interpreter, sequence: Seq, args: Args) -> None:
    tests = [FALSE if item.many else it.logic.contains(args.get(0), item.value) for item in sequence.items]
    containers.remove_where(it, sequence, tests)


def _retain(it: Interpreter, sequence: Seq, args: Args) -> None:
    tests = [FALSE if item.many else ~it.logic.contains(args.get(0), item.value) for item in sequence.items]
    containers.remove_where(it, sequence, tests)


def _pop(it: Interpreter, sequence: Seq, index: Value) -> Value:
    count = len(sequence.items)
    if (
        isinstance(index, int)
        and -count <= index < count
        and len(containers.certain_values(it, sequence) or ()) == count
    ):
        value = sequence.items[index].value
        containers.remove_where(it, sequence, [TRUE if at == index % count else FALSE for at in range(count)])
        return value
    unknown = it.unknown("pop()", kind=Kind.UNCLEAR)
    if isinstance(index, int):
        value = containers.rearrange(
            it, sequence, lambda row: row.pop(index) if -len(row) <= index < len(row) else unknown
        )
        if value is not MISSING:
            return value
    containers.remove_where(it, sequence, [it.fresh(Kind.UNCLEAR, "it is popped", "it is kept") for _ in range(count)])
    return unknown


def _clear(it: Interpreter, sequence: Seq, args: Args) -> None:
    containers.remove_where(it, sequence, [TRUE] * len(sequence.items))


def sort(it: Interpreter, sequence: Seq, args: Args) -> None:
    """A list that is sorted by a key which we can't compute is a ranking."""
    key_function = args.get(None, "key")
    keys: list[Any] = []
    for item in sequence.items:
        key = item.value
        if key_function is not None and not item.many:
            key = it.under(item.when, lambda value=item.value: it.call(key_function, value))  # type: ignore[misc]
        if isinstance(key, Seq) and key.items and key_of(key) is NO_KEY and isinstance(key.items[0].value, Text):
            key = key.items[0].value  # pairs from `dict.items()`
        keys.append(key_of(key))
    it.touch(sequence)
    sequence.from_set = False
    try:
        order = sorted(range(len(keys)), key=keys.__getitem__, reverse=args.get(None, "reverse") is True)
    except TypeError:
        sequence.ranked = True
    else:
        sequence.items = [sequence.items[index] for index in order]
        sequence.ranked = key_function is not None and _scores_a_query(it, args, keys)


def _scores_a_query(it: Interpreter, args: Args, keys: list[Any]) -> bool:
    """Whether the keys are numbers that are worked out from a phrase which the function was handed.

    A query that the code happens to spell out, as in a demo, is only one of all that users may ask.
    """
    scores = [key[0] if isinstance(key, tuple) and key else key for key in keys]
    function = it.calls[-1].function.node if it.calls else None
    if not isinstance(function, Def) or not args.node or not all(isinstance(score, (int, float)) for score in scores):
        return False
    given = ((each.arg, it.string(it.env.vars.get(each.arg))) for each in parameters(function))
    phrases = {name for name, text in given if text and not re.fullmatch(r"[\w.-]+", text, re.ASCII)}
    return bool(phrases and phrases & inputs_of(function, names_in(args.node)))


def _reverse(it: Interpreter, sequence: Seq, args: Args) -> None:
    it.touch(sequence)
    sequence.items.reverse()


def _combine(op: ast.operator) -> _SequenceMethod:
    def combine(it: Interpreter, sequence: Seq, args: Args) -> Value:
        for other in args.positional:
            sequence = operators.set_operation(it, op, sequence, other)
        return sequence

    return combine


def _index(it: Interpreter, sequence: Seq, args: Args) -> Value:
    keys, wanted = [key_of(value) for value in containers.certain_values(it, sequence) or ()], key_of(args.get(0))
    return keys.index(wanted) if wanted is not NO_KEY and wanted in keys else it.unknown("index(…)")


def _is_subset(it: Interpreter, part: Value, whole: Value) -> Value:
    return boolean(~it.truth(operators.set_operation(it, ast.Sub(), containers.collect(it, it.items(part)), whole)))


SEQUENCE_METHODS: dict[str, _SequenceMethod] = {
    "__getitem__": lambda it, sequence, args: subscripts.get_item(it, sequence, args.get(0)),
    "add": _append,
    "append": _append,
    "appendleft": lambda it, sequence, args: _insert(it, sequence, args.after(0)),
    "clear": _clear,
    "copy": lambda it, sequence, _: containers.copy(it, sequence),
    "difference": _combine(ast.Sub()),
    "difference_update": _remove_all,
    "discard": _remove,
    "extend": _extend,
    "index": _index,
    "insert": _insert,
    "intersection": _combine(ast.BitAnd()),
    "intersection_update": _retain,
    "issubset": lambda it, sequence, args: _is_subset(it, sequence, args.get(0)),
    "issuperset": lambda it, sequence, args: _is_subset(it, args.get(0), sequence),
    "pop": lambda it, sequence, args: _pop(it, sequence, args.get(0, default=-1)),
    "popleft": lambda it, sequence, _: _pop(it, sequence, 0),
    "remove": _remove,
    "reverse": _reverse,
    "sort": sort,
    "union": _combine(ast.BitOr()),
    "update": _extend,
}


def _get(it: Interpreter, mapping: Dict, args: Args) -> Value:
    return it.each_spelling(args.get(0), lambda key: containers.lookup(it, mapping, key, args.get(1, "default")))


def _get_or_default(it: Interpreter, mapping: Dict, args: Args) -> Value:
    found = _get(it, mapping, args)
    is_default = mapping.is_users and found is args.get(1, "default")
    return defaults.default_for(it, it.string(args.get(0)), found) if is_default else found


def _view(part: Callable[[Interpreter, Value, Value], Value]) -> _DictMethod:
    def view(it: Interpreter, mapping: Dict, args: Args) -> Value:
        items = [Item(entry.when, part(it, entry.key, entry.value)) for entry in containers.entries_of(it, mapping)]
        return failed_lookups.inherit(
            it, containers.collect(it, items + containers.unlisted_entries(it, mapping)), mapping
        )

    return view


def _update(it: Interpreter, mapping: Dict, args: Args) -> None:
    containers.update(it, mapping, args.get(0))
    for name, value in args.keywords.items():
        is_optional = isinstance(value, Choice) and value.otherwise is MISSING
        when, value = (value.when, value.then) if is_optional and isinstance(value, Choice) else (TRUE, value)
        containers.store(it, mapping, Text.plain(name), value, when)
    mapping.open = mapping.open or args.open


def _set_default(it: Interpreter, mapping: Dict, args: Args) -> Value:
    def ensure(key: Value) -> Value:
        entry = mapping.entries.get(key_of(key))
        present = it.narrow(entry.when) if entry else FALSE
        if present is not TRUE:
            containers.store(it, mapping, key, args.get(1), ~present)
        return merge(present, entry.value if entry else None, args.get(1))

    return it.each_spelling(args.get(0), ensure)


def _pop_entry(it: Interpreter, mapping: Dict, args: Args) -> Value:
    def pop(key: Value) -> Value:
        value = containers.lookup(it, mapping, key, args.get(1, default=MISSING))
        known, when = key_of(key), it.touch(mapping)
        if known is NO_KEY:
            when &= it.fresh(Kind.UNCLEAR, "it is removed", "it is kept")
        for name in list(mapping.entries) if known is NO_KEY else [known] if known in mapping.entries else []:
            entry = mapping.entries[name]
            mapping.entries[name] = entry._replace(when=entry.when & ~when)
            if mapping.entries[name].when is FALSE:
                del mapping.entries[name]
        return it.unknown("pop(…)") if value is MISSING else value

    return it.each_spelling(args.get(0), pop)


def _clear_entries(it: Interpreter, mapping: Dict, args: Args) -> None:
    when = it.touch(mapping)
    kept = {key: entry._replace(when=entry.when & ~when) for key, entry in mapping.entries.items()}
    mapping.entries = {key: entry for key, entry in kept.items() if entry.when is not FALSE}


DICT_METHODS: dict[str, _DictMethod] = {
    "__contains__": lambda it, mapping, args: boolean(it.logic.contains(mapping, args.get(0))),
    "__getitem__": lambda it, mapping, args: subscripts.get_item(it, mapping, args.get(0)),
    "clear": _clear_entries,
    "copy": lambda it, mapping, _: containers.copy(it, mapping),
    "get": _get_or_default,
    "items": _view(lambda it, key, value: it.seq((key, value), "tuple")),
    "keys": _view(lambda _, key, __: key),
    "pop": _pop_entry,
    "setdefault": _set_default,
    "update": _update,
    "values": _view(lambda _, __, value: value),
}


@LIBRARY.function("builtins.dict", "collections.OrderedDict")
def _dict(it: Interpreter, args: Args) -> Value:
    made = it.new(Dict())
    _update(it, made, args)
    return made


LIBRARY.function("types.MappingProxyType")(lambda _, args: args.get(0))  # a view, which shows later entries too


@LIBRARY.function("builtins.dict.fromkeys")
def _from_keys(it: Interpreter, args: Args) -> Value:
    made = it.new(Dict())
    pairs = [
        item if item.many else Item(item.when, it.seq((item.value, args.get(1)))) for item in it.items(args.get(0))
    ]
    containers.update(it, made, Seq(pairs))
    return made


@LIBRARY.function("collections.defaultdict")
def _default_dict(it: Interpreter, args: Args) -> Value:
    made = it.new(Dict())
    made.factory = args.get(0)
    containers.update(it, made, args.get(1))
    return made


@LIBRARY.function("itertools.chain")
def _chain(it: Interpreter, args: Args) -> Value:
    items = [item for source in args.positional if source is not MISSING for item in it.items(source)]
    return containers.collect(it, items + ([Item(TRUE, args.open, True)] if args.open else []))


@LIBRARY.function("itertools.chain.from_iterable")
def flatten(it: Interpreter, args: Args) -> Value:
    outer = it.items(args.get(0))
    return containers.collect(it, [i._replace(when=i.when & each.when) for each in outer for i in it.items(each.value)])
