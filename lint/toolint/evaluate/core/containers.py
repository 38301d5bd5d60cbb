"""Lists, tuples, sets and dicts whose items may be there only under a Condition."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TYPE_CHECKING

from toolint.evaluate.core import failed_lookups
from toolint.evaluate.core.choices import interleave, merge, merge_all
from toolint.evaluate.core.keys import NO_KEY, identity_of, key_of
from toolint.evaluate.core.material import PROSE_WORTH, is_a_find
from toolint.evaluate.core.values import (
    MISSING,
    Choice,
    Dict,
    DictEntry,
    External,
    Item,
    Seq,
    SeqKind,
    Unknown,
    Value,
    or_default,
)
from toolint.model import FALSE, TRUE, Condition, Kind, Text, any_of
from toolint.project.limits import MAX_ITEMS

if TYPE_CHECKING:
    from toolint.evaluate.core.evaluator import Evaluator

_MAX_TABLE_KEYS = 200


def entries_of(it: Evaluator, mapping: Dict) -> list[DictEntry]:
    it.steps += len(mapping.entries) >> 3
    entries = [*mapping.entries.values(), *mapping.strays]
    return [
        entry if when is entry.when else DictEntry(when, entry.key, entry.value)
        for entry in entries
        if (when := it.narrow(entry.when)) is not FALSE
    ]


def unknown_entries(it: Evaluator, mapping: Dict) -> list[Item]:
    if mapping.open:
        return [Item(TRUE, mapping.open, many=True)]
    return [] if mapping.entries else later_additions(it, mapping)


def unlisted_entries(it: Evaluator, mapping: Dict) -> list[Item]:
    """The same for a loop over it."""
    return [Item(TRUE, mapping.unlisted, many=True)] if mapping.unlisted else unknown_entries(it, mapping)


def later_additions(it: Evaluator, empty: Seq | Dict) -> list[Item]:
    if not it.is_stale(empty):
        return []
    return [Item(TRUE, Unknown("state", "it is filled at run time", empty.span, Kind.ARGUMENT, f"{empty.span}"), True)]


def live_items(it: Evaluator, items: list[Item]) -> list[Item]:
    it.steps += len(items) >> 3
    if it.path is TRUE:
        return [item for item in items if item.when is not FALSE]
    return [
        item if when is item.when else Item(when, item.value, item.many)
        for item in items
        if (when := it.narrow(item.when)) is not FALSE
    ]


def growing(source: Value, items: list[Item]) -> Iterator[Item]:
    """The items, then those that the loop appends to its own list."""
    seen = len(source.items) if isinstance(source, Seq) else 0
    yield from items
    while isinstance(source, Seq) and seen < len(source.items) and source.items[seen].when is TRUE:
        yield source.items[seen]
        seen += 1


def certain_values(it: Evaluator, value: Value) -> list[Value] | None:
    """The items, if each is surely there and there are no others."""
    items = it.items(value)
    return [item.value for item in items] if all(item.when is TRUE and not item.many for item in items) else None


def collect(it: Evaluator, items: Iterable[Item], kind: SeqKind = "list") -> Seq:
    made = it.new(Seq((item for item in items if item.when is not FALSE), kind))
    if kind == "set":
        made.items = _distinct(made.items)
    _cap(it, made)
    return made


def _distinct(items: list[Item]) -> list[Item]:
    kept: dict[Hashable, Item] = {}
    for item in items:
        key = key_of(item.value)
        key = object() if key is NO_KEY else key
        kept[key] = kept[key]._replace(when=kept[key].when | item.when) if key in kept else item
    return list(kept.values())


def _cap(it: Evaluator, sequence: Seq) -> None:
    if len(sequence.items) > MAX_ITEMS:
        sequence.items[MAX_ITEMS // 100 :] = [Item(TRUE, it.unknown("list", "it has too many items"), many=True)]


def copy(it: Evaluator, value: Value, depth: int = 0) -> Value:
    """A copy that is `depth` levels deeper than shallow."""

    def part(inner: Value) -> Value:
        return copy(it, inner, depth - 1) if depth and not it.is_spent else inner

    it.steps += 1
    if isinstance(value, Choice):
        return it.each(value, lambda option: copy(it, option, depth))
    if isinstance(value, Seq):
        items = [item._replace(value=part(item.value)) for item in it.items(value)]
        return failed_lookups.inherit(it, collect(it, items, value.kind), value)
    if isinstance(value, Dict):
        made = it.new(Dict())
        made.entries = {key: entry._replace(value=part(entry.value)) for key, entry in value.entries.items()}
        made.strays, made.open, made.factory, made.span = list(value.strays), value.open, value.factory, value.span
        made.is_users, made.unlisted = value.is_users, value.unlisted
        it.steps += len(made.entries) >> 3
        return made
    return value


def append(it: Evaluator, sequence: Seq, value: Value) -> None:
    if it.path is not FALSE:
        when = it.touch(sequence)
        if sequence.kind == "set" and (key := key_of(value)) is not NO_KEY:
            it.steps += len(sequence.items) >> 3
            when &= ~any_of(item.when for item in sequence.items if key_of(item.value) == key)
        sequence.items.append(Item(when, value))
        _reward(it, value)
        if value is not None:
            failed_lookups.note_addition(it, sequence)


def _reward(it: Evaluator, stored: Value) -> None:
    if it.calls and is_a_find(stored):
        if isinstance(stored, Text):
            it.reward((it.calls[-1].function, stored.flat), PROSE_WORTH)
        else:
            it.reward((it.calls[-1].function, getattr(stored, "cls", None) or identity_of(stored)))


def extend(it: Evaluator, sequence: Seq, source: Value) -> None:
    more, when = it.items(source), it.touch(sequence)
    failed_lookups.inherit(it, sequence, source)
    if more:
        failed_lookups.note_addition(it, sequence)
    sequence.items += more if when is TRUE else [item._replace(when=item.when & when) for item in more]
    if sequence.kind == "set":
        sequence.items = _distinct(sequence.items)
    _cap(it, sequence)


def remove_where(it: Evaluator, sequence: Seq, test: Iterable[Condition]) -> None:
    """Removes each item under the condition at its position."""
    doomed, when = list(test), it.touch(sequence)
    kept = (item._replace(when=item.when & ~(when & gone)) for item, gone in zip(sequence.items, doomed, strict=True))
    sequence.items = [item for item in kept if item.when is not FALSE]


def first(it: Evaluator, items: Iterable[Item], default: Value) -> Value:
    cases: list[tuple[Condition, Value]] = []
    for item in items:
        value = item.value.derived("[…]", stable=False) if item.many and isinstance(item.value, Unknown) else item.value
        cases.append((it.narrow(item.when), value))
        if cases[-1][0] is TRUE:
            return merge_all(cases)
    return merge_all([*cases, (TRUE, default)] if default is not MISSING or not cases else cases)


def nth(it: Evaluator, sequence: Value, index: int) -> Value:
    if isinstance(sequence, Choice):
        return it.each(sequence, lambda option: nth(it, option, index))
    if isinstance(sequence, Unknown):
        return sequence.derived(f"[{index}]")
    items = it.items(sequence)
    ordered, skip = (items, index) if index >= 0 else (items[::-1], -index - 1)
    is_ranked = isinstance(sequence, Seq) and sequence.ranked
    if not is_ranked and len(ordered) > skip and all(item.when is TRUE and not item.many for item in ordered[:skip]):
        return first(it, ordered[skip:], MISSING)
    unknown = it.unknown(f"item {index}", "which item this is depends on the run", Kind.UNCLEAR)
    if is_ranked:
        return unknown
    return or_default(it.each_arrangement(ordered, lambda row: row[skip] if skip < len(row) else unknown), unknown)


def rearrange(it: Evaluator, sequence: Seq, change: Callable[[list[Value]], Value]) -> Value:
    """Makes a change by position to each list that it can be. MISSING, and no change, if those are not known."""
    when = it.touch(sequence)
    outcome = [item._replace(when=rest) for item in sequence.items if (rest := item.when & ~when) is not FALSE]

    def apply(values: list[Value]) -> Value:
        nonlocal outcome
        it.steps += len(values) >> 3
        result, now = change(values), it.path.given(sequence.born)
        outcome = interleave(outcome, [Item(now, value) for value in values])
        return result

    result = MISSING if sequence.ranked else it.each_arrangement(live_items(it, sequence.items), apply)
    if result is not MISSING:
        sequence.items = outcome
    return result


def lookup(it: Evaluator, mapping: Dict, key: Value, default: Value) -> Value:
    """With MISSING as the default, a key is taken to be there wherever it can be."""
    if isinstance(key, External) and key_of(key) not in mapping.entries:
        key = it.logic.as_compared_with(key, mapping.entries)
    known = key_of(key)
    if known is NO_KEY:
        return _pick(it, mapping, key, default)
    entry = mapping.entries.get(known)
    failed_lookups.note_test(it, key, mapping, bool(entry or mapping.open or mapping.strays))
    when = it.narrow(entry.when) if entry else FALSE
    if when is not TRUE:
        for item in unknown_entries(it, mapping) or ([Item(TRUE, it.unknown("key"))] if mapping.strays else []):
            default = item.value.derived(f"[{known!r}]"[:60]) if isinstance(item.value, Unknown) else default
    if entry is None or when is FALSE:
        failed_lookups.note_fallback(it, mapping, default)
        return default
    return it.settle(entry.value if default is MISSING else merge(when, entry.value, default))


def _pick(it: Evaluator, mapping: Dict, key: Value, default: Value) -> Value:
    """An unknown key into a known table gives each entry, under the condition that it is the key."""
    unknown = it.unknown_in(key)
    for stray in mapping.strays:
        if stray.key is key and it.narrow(stray.when) is TRUE:
            return stray.value
    if unknown is None or unknown.kind is Kind.UNCLEAR or len(mapping.entries) > _MAX_TABLE_KEYS:
        return it.unknown("entry", "its key is known only at run time", Kind.UNCLEAR)
    cases = [(it.picks(unknown, entry.key) & entry.when, entry.value) for entry in mapping.entries.values()]
    if mapping.strays or unknown_entries(it, mapping) or (default is MISSING and not cases):
        default = (mapping.open or unknown).derived("[…]", stable=False)
    cases = [(it.narrow(when), value) for when, value in cases if it.narrow(when) is not FALSE]
    if default is MISSING and cases and not it.probe:
        known_key = FALSE
        for when, _ in cases:
            known_key |= when
        it.under(~known_key, lambda: it.throw(None, fatal=True))
    return merge_all([*cases, (TRUE, default)] if default is not MISSING or not cases else cases)


def store(it: Evaluator, mapping: Dict, key: Value, value: Value, only: Condition = TRUE) -> None:
    if isinstance(key, Choice) or (isinstance(key, Text) and key.is_conditional):
        it.each_spelling(key, lambda option: _store(it, mapping, option, value, only))
    elif it.path is not FALSE:
        _store(it, mapping, key, value, only)


def _store(it: Evaluator, mapping: Dict, key: Value, value: Value, only: Condition) -> None:
    when, known = it.touch(mapping) & only, key_of(key)
    failed_lookups.note_addition(it, mapping)
    if it.loops:
        _reward(it, value)
    if known is NO_KEY:
        mapping.strays.append(DictEntry(when, key, value))
    elif when is TRUE or (earlier := mapping.entries.get(known)) is None:
        mapping.entries[known] = DictEntry(when, key, value)
    else:
        mapping.entries[known] = DictEntry(when | earlier.when, earlier.key, merge(when, value, earlier.value))


def update(it: Evaluator, mapping: Dict, source: Value) -> None:
    def take(option: Value) -> None:
        if isinstance(option, Dict):
            mapping.is_users |= option.is_users
            for entry in entries_of(it, option):
                store(it, mapping, entry.key, entry.value, entry.when)
        for item in unknown_entries(it, option) if isinstance(option, Dict) else it.items(option):
            if item.many and isinstance(item.value, Unknown):
                open_over(it, mapping, item.value, option)
            else:
                store(it, mapping, nth(it, item.value, 0), nth(it, item.value, 1), item.when)

    it.each(source, take)


def open_over(it: Evaluator, mapping: Dict, rest: Unknown, source: Value) -> None:
    """Copies in the unknown entries of `source`, as in `{booking: false, ...options}`. They may turn on what is off.

    A user's settings don't, since there are none by default.
    """
    when = it.touch(mapping)
    mapping.open = mapping.open or rest
    for key, entry in () if isinstance(source, Dict) and source.is_users else mapping.entries.items():
        if entry.value is False or (isinstance(entry.value, Seq) and not entry.value.items):
            given = rest.derived(f"[{key!r}]"[:60])
            given.kind = Kind.ARGUMENT if given.kind is Kind.ARGUMENT else Kind.UNCLEAR
            mapping.entries[key] = entry._replace(value=merge(when, given, entry.value))


def one_of(collection: Unknown) -> Unknown:
    item = collection.derived("[…]", stable=False)
    item.kind = Kind.ARGUMENT if collection.kind is Kind.ARGUMENT else Kind.UNCLEAR
    return item
