"""What `for x in value`, `value[key]` and `value[a:b]` mean in Python."""

from __future__ import annotations

from typing import TYPE_CHECKING

from toolint.evaluate.core.choices import interleave, merge, options
from toolint.evaluate.core.containers import (
    certain_values,
    collect,
    entries_of,
    extend,
    later_additions,
    live_items,
    lookup,
    nth,
    rearrange,
    remove_where,
    store,
    unlisted_entries,
)
from toolint.evaluate.core.keys import key_of
from toolint.evaluate.core.library import LibraryClass
from toolint.evaluate.core.values import (
    MISSING,
    Builtin,
    Choice,
    Class,
    Dict,
    External,
    Generic,
    Instance,
    Item,
    Seq,
    Unknown,
    Value,
    name_of,
)
from toolint.evaluate.python import exceptions, volatility
from toolint.model import FALSE, TRUE, Kind, Text
from toolint.project.limits import MAX_SLICED_ITEMS

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter


def items_of(it: Interpreter, value: Value) -> list[Item]:
    if isinstance(value, Choice):
        found: list[Item] = []
        for when, option in options(value, it.path):
            if option is not None and option is not MISSING:
                found = interleave(found, [item._replace(when=item.when & when) for item in items_of(it, option)])
        return live_items(it, found)
    if isinstance(value, Seq):
        return live_items(it, value.items) if value.items or value.kind == "tuple" else later_additions(it, value)
    if isinstance(value, Dict):
        return [Item(entry.when, entry.key) for entry in entries_of(it, value)] + unlisted_entries(it, value)
    if isinstance(value, Class) and value.members:
        return [Item(TRUE, member) for member in value.members.values()]
    if isinstance(value, Instance):
        if value.cls and "NamedTuple" in value.cls.foreign_names:
            return [Item(TRUE, value.attrs.get(name)) for name in value.cls.all_fields()]
        iterator = it.attribute(value, "__iter__")
        if not isinstance(iterator, Unknown) and not isinstance(inner := it.call(iterator), Instance):
            return items_of(it, inner)
    if isinstance(value, Text) and value.exact is not None and len(value.exact) < 200:
        return [Item(TRUE, value.slice(index, index + 1)) for index in range(len(value.exact))]
    if value is None:
        return []
    return [Item(TRUE, value if isinstance(value, Unknown) else it.unknown(name_of(value)), many=True)]


def get_item(it: Interpreter, owner: Value, key: Value) -> Value:
    if isinstance(owner, Choice):
        return it.each(owner, lambda option: get_item(it, option, key))
    if isinstance(owner, Dict):
        return it.each_spelling(key, lambda option: _required_entry(it, owner, option))
    if isinstance(owner, Class) and owner.members:
        return get_item(it, it.record(**owner.members), key)
    if isinstance(owner, (Builtin, Class, External, Generic, LibraryClass)):
        parameters = [item.value for item in key.items] if isinstance(key, Seq) and key.kind == "tuple" else [key]
        return Generic(owner, tuple(parameters))
    if isinstance(owner, Instance) and not isinstance(method := it.attribute(owner, "__getitem__"), Unknown):
        return it.call(method, key)
    return it.each(key, lambda option: _by_position(it, owner, option))


def _by_position(it: Interpreter, owner: Value, key: Value) -> Value:
    if isinstance(key, int) and isinstance(owner, Text):
        return get_slice(it, owner, [key, key + 1 or None, None])
    if isinstance(key, int) and (isinstance(owner, Seq) or (isinstance(owner, Instance) and owner.cls)):
        return nth(it, owner, key)
    known = key_of(key)
    if it.probe and isinstance(known, str):
        it.probe.words.add(known)
    is_plain = isinstance(known, (str, int))
    base = owner if isinstance(owner, Unknown) else it.unknown(name_of(owner), kind=Kind.UNCLEAR)
    entry = base.derived(f"[{known!r}]" if is_plain else "[…]", stable=is_plain)
    entry.is_named_entry = isinstance(known, str)
    return entry


def _required_entry(it: Interpreter, mapping: Dict, key: Value) -> Value:
    entry = mapping.entries.get(key_of(key))
    if entry and (absent := it.narrow(~entry.when)) is not FALSE and not (mapping.open or mapping.strays):
        if mapping.factory is not None:
            it.under(absent, lambda: store(it, mapping, key, it.call(mapping.factory)))
        elif it.tries and not it.probe:
            it.under(absent, lambda: exceptions.throw_builtin(it, "KeyError"))
    value = lookup(it, mapping, key, MISSING)
    if value is not MISSING:
        return value
    if mapping.factory is not None:
        store(it, mapping, key, value := it.call(mapping.factory))
        return value
    if mapping.is_users:
        return it.unknown(it.text(key).shown()[:40], "it comes from the user's settings", Kind.SETTING)
    if it.tries and not it.probe:
        exceptions.throw_builtin(it, "KeyError")
    return it.unknown(f"[{it.text(key).shown()[:40]}]", f"there is no key `{it.text(key).shown()[:40]}` in this dict")


def set_item(it: Interpreter, owner: Value, key: Value, value: Value) -> None:
    if isinstance(owner, Choice):
        it.each(owner, lambda option: set_item(it, option, key, value))
    elif isinstance(owner, Dict):
        store(it, owner, key, value)
    elif isinstance(owner, Seq):
        when = it.touch(owner)
        if isinstance(key, int) and -len(owner.items) <= key < len(owner.items) and _is_fixed(owner, key):
            owner.items[key] = owner.items[key]._replace(value=merge(when, value, owner.items[key].value))
        elif isinstance(key, int):
            set_slice(it, owner, it.seq([value]), [key, key + 1 or None, None])
        else:
            owner.items.append(Item(when & it.fresh(Kind.UNCLEAR, "it is stored", "it is not stored"), value))
    elif isinstance(owner, Instance):
        it.call(it.attribute(owner, "__setitem__"), key, value)
    elif it.probe and (name := it.string(key)):
        it.probe.words.add(name)
        if isinstance(owner, Unknown) and owner.call:  # a library's result that the tool adds a hint to
            owner.carries += (merge(it.path, value, None),)


def _is_fixed(sequence: Seq, index: int) -> bool:
    leading = sequence.items[: index + 1] if index >= 0 else sequence.items[index:]
    return all(item.when is TRUE and not item.many for item in leading)


def _known_slice(bounds: list[Value]) -> slice | None:
    numbers = [bound for bound in bounds if bound is None or isinstance(bound, int)]
    return slice(*numbers) if len(numbers) == 3 and numbers[2] != 0 else None


def set_slice(it: Interpreter, owner: Value, value: Value, bounds: list[Value]) -> None:
    if not isinstance(owner, Seq):
        return
    replacement, cut = collect(it, it.items(value)), _known_slice(bounds)
    values = certain_values(it, replacement)
    if cut and cut.step is None and cut.start in (None, 0) and cut.stop in (None, 0):
        when = it.touch(owner)
        if cut.stop is None:
            remove_where(it, owner, [TRUE] * len(owner.items))
        owner.items[:0] = [item._replace(when=item.when & when) for item in replacement.items]
        return
    is_simple = cut is not None and cut.step is None and values is not None
    if is_simple and cut and rearrange(it, owner, lambda row: row.__setitem__(cut, values or [])) is not MISSING:
        return
    remove_where(it, owner, [it.fresh(Kind.UNCLEAR, "it is replaced", "it is kept") for _ in owner.items])
    extend(it, owner, replacement)


def _slice_text(it: Interpreter, text: Text, bounds: list[Value]) -> Value:
    cut = _known_slice(bounds)
    if cut and cut.step is None:
        return text.slice(*cut.indices(len(text.flat))[:2])
    if cut and text.exact is not None:
        return Text.plain(text.exact[cut])
    # A limit on length is there for the rare long text; any other unknown bound may cut a name.
    return text if bounds[0] is None and bounds[2] is None else it.unknown("slice")


def get_slice(it: Interpreter, owner: Value, bounds: list[Value]) -> Value:
    cut = _known_slice(bounds)
    if isinstance(owner, Text):
        return it.each_spelling(owner, lambda text: _slice_text(it, it.text(text), bounds))
    if not isinstance(owner, Seq):
        if not isinstance(owner, Unknown):
            return it.unknown("slice")
        piece = owner.derived("[:]", stable=False)
        piece.volatile = volatility.of_slice(owner, bounds[1])
        return piece
    items = it.items(owner)
    if cut and not cut.start and cut.step is None and (cut.stop is None or cut.stop >= len(items)):
        return collect(it, items, owner.kind)
    if cut and not owner.ranked and certain_values(it, owner) is not None:
        return collect(it, items[cut], owner.kind)
    part = it.each_arrangement(items, lambda row: it.seq(row[cut], owner.kind)) if cut and not owner.ranked else MISSING
    if part is not MISSING:
        return part
    if not owner.ranked and len(items) > MAX_SLICED_ITEMS:  # a page of data: a test for each item would be too dear
        is_chosen = any(isinstance(bound, Unknown) and bound.kind is Kind.ARGUMENT for bound in bounds)
        return it.unknown("slice", "it is cut at run time", Kind.ARGUMENT if is_chosen else Kind.UNCLEAR)
    kind = Kind.RANK if owner.ranked else Kind.UNCLEAR
    kept = [item._replace(when=item.when & it.fresh(kind, "it ranks high", "it ranks low")) for item in items]
    return collect(it, kept, owner.kind)
