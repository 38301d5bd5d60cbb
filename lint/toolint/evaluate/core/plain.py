"""Between heap values and plain data, as JSON would hold it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from toolint.evaluate.core import containers
from toolint.evaluate.core.splicing import as_string
from toolint.evaluate.core.values import Choice, Dict, DictEntry, Instance, Item, Seq, Unknown, Value, name_of, span_of
from toolint.model import TRUE, Text
from toolint.syntax.documents import Unresolved, rendered, text_of

if TYPE_CHECKING:
    from toolint.evaluate.core.evaluator import Evaluator

_MAX_DEPTH = 40


def from_data(it: Evaluator, data: Any, source: Text | None = None) -> Value:
    """`source` is the text that `data` was parsed from, when that was not a whole file."""
    it.steps += 1
    if isinstance(data, str):
        return text_of(data) if source is None else _found_in(source, str(data))
    if it.is_spent and isinstance(data, (dict, list)):
        return it.unknown("data", "it is too large to evaluate")
    if isinstance(data, dict):
        made = it.new(Dict())
        for key, value in data.items():
            entry = DictEntry(TRUE, from_data(it, key, source), from_data(it, value, source))
            made.entries[str(key) if isinstance(key, str) else key] = entry
        return made
    if isinstance(data, list):
        return it.seq(from_data(it, item, source) for item in data)
    return data if data is None or isinstance(data, (int, float)) else it.unknown("data")


def _found_in(source: Text, string: str) -> Text:
    """Indentation and escapes change a string's spelling, but mostly between its lines."""
    parts, position = [], 0
    for part in [string] if string in source.flat else re.split(r'([\n"])', string):
        at = source.flat.find(part, position) if part.strip('\n"') else -1
        parts.append(source.slice(at, at + len(part)) if at >= 0 else Text.plain(part))
        position = max(position, at + len(part) if at >= 0 else 0)
    return Text.concat(parts)


def to_data(it: Evaluator, value: Value, depth: int = 0) -> Any:
    """The fullest form of a value: optional items are in, and of rival values the first that is something.

    A Dict always gives a dict; one whose entries are not all known has an Unresolved key.
    """
    it.steps += 1
    if depth > _MAX_DEPTH or it.is_spent:
        unresolved = Unresolved("it is too large to evaluate", it.here)
        return {unresolved: unresolved} if isinstance(value, Dict) else unresolved
    if isinstance(value, Choice):
        found = [option for _, option in it.options(value) if option is not None]
        strings = [text for option in found if (text := as_string(option)) is not None]
        if found and len(strings) == len(found):
            word = strings[0].exact  # rival tools may share their name
            is_one_word = word is not None and " " not in word and all(each.exact == word for each in strings)
            return rendered(strings[0] if is_one_word else it.text(value).given(it.path))
        words = {text.flat for text in strings if " " not in text.flat}  # such as the names of types
        if len(words) > 1 and as_string(found[0]) is not None:
            return Unresolved("it has several values, and we can't tell which", it.here)
        return to_data(it, min(found, key=lambda option: isinstance(option, Unknown), default=None), depth + 1)
    if (text := as_string(value)) is not None:
        return rendered(text.given(it.path))
    if isinstance(value, Seq):
        return [to_data(it, item.value, depth + 1) for item in _without_rivals(it.items(value))]
    if isinstance(value, Dict):
        data = {_key(it, entry.key): to_data(it, entry.value, depth + 1) for entry in containers.entries_of(it, value)}
        if value.open:
            data[Unresolved(value.open.reason, value.open.span)] = Unresolved(value.open.reason, value.open.span)
        return data
    if isinstance(value, Instance) and value.cls and value.cls.members:
        return to_data(it, value.attrs["value"], depth + 1)
    if isinstance(value, Instance) and not value.cls and not value.open:  # an SDK's typed dict or model
        data = {name: to_data(it, part, depth + 1) for name, part in value.attrs.items() if name.isidentifier()}
        if value.call and value.call.positional:  # which fields those fill, only its class knows
            unresolved = Unresolved(f"we don't know what `{value.type_name}` makes of its arguments", value.span)
            data[unresolved] = unresolved
        return data
    if value is None or isinstance(value, (int, float)):
        return value
    if isinstance(value, Unknown):
        return Unresolved(value.reason, value.span)
    return Unresolved(f"`{name_of(value)}` is not plain data", span_of(value))


def _without_rivals(items: list[Item]) -> Iterator[Item]:
    """A string that each of two branches adds is there once."""
    optional: set[str] = set()
    for item in items:
        spelt = item.value.exact if isinstance(item.value, Text) and item.when is not TRUE else None
        if spelt not in optional:
            yield item
        optional.update(filter(None, [spelt]))


def _key(it: Evaluator, key: Value) -> Any:
    data = to_data(it, key, _MAX_DEPTH - 1)
    return Unresolved("a key is not a string", it.here) if isinstance(data, (dict, list)) else data
