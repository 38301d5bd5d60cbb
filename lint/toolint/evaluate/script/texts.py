"""String and template literals, property names, and what JavaScript makes of a value as a string."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from tree_sitter import Node

from toolint.evaluate.core.material import PROSE_WORTH, is_a_find
from toolint.evaluate.core.reshaping import alternatives
from toolint.evaluate.core.splicing import hole, interpolated, join, joined
from toolint.evaluate.core.values import (
    MISSING,
    NULL,
    Choice,
    Dict,
    Instance,
    Item,
    Seq,
    Unknown,
    Value,
    name_of,
)
from toolint.evaluate.script.values import Native, is_nullish
from toolint.model import EMPTY, Kind, Origin, Piece, Quote, Text
from toolint.model.place import FIELD
from toolint.syntax.script.literals import string_value, template_parts, unescaped
from toolint.syntax.script.trees import parts, spelling

if TYPE_CHECKING:
    from toolint.evaluate.script.interpreter import ScriptInterpreter

_MAX_DEPTH = 12


def string(it: ScriptInterpreter, node: Node) -> Text:
    text: Text | None = it.facts.get(node.id)
    if text is None:
        text = it.facts[node.id] = Text.written(Origin(it.module.place(node), "script", string_value(node)))
    return _rewarded(it, node, text)


def template(it: ScriptInterpreter, node: Node) -> Text:
    fixed, fields = template_of(it, node)
    return filled(it, fixed, [it.evaluate(each) for each in fields])


def template_of(it: ScriptInterpreter, node: Node, *, raw: bool = False) -> tuple[list[Text], list[Node | None]]:
    """The texts around a template's fields, and the fields' expressions."""
    known: tuple[list[Text], list[Node | None]] | None = None if raw else it.facts.get(node.id)
    if known is None:
        spelt, fields = template_parts(node)
        values = spelt if raw else list(map(unescaped, spelt))
        origin, fixed, offset = Origin(it.module.place(node), "script", FIELD.join(values)), [], 0
        for value in values:
            fixed.append(Text((Piece(value, origin, offset),)))
            offset += len(value) + 1
        known = fixed, [next(iter(parts(each)), None) for each in fields]
        if not raw:
            it.facts[node.id] = known
    for text in known[0]:
        _rewarded(it, node, text)
    return known


def filled(it: ScriptInterpreter, fixed: list[Text], values: list[Value]) -> Text:
    """A template's texts, with a value between each two."""
    if len(fixed) == 1:
        return fixed[0]
    origin = next((piece.origin for text in fixed for piece in text.pieces), None)
    found, offset = [], 0
    for text, value in zip(fixed, values, strict=False):
        offset += len(text.flat) + 1
        found += [text, interpolated(it.text(value), Quote(origin, offset - 1, offset) if origin else None)]
    return joined(it, [*found, *fixed[len(values) :]])


def key(it: ScriptInterpreter, node: Node | None) -> Value:
    """The name of a property, as a literal, a pattern or a class spells it."""
    if node is None or node.type in ("number", "string"):
        return it.text(it.evaluate(node))
    if node.type == "computed_property_name":
        return as_key(it, it.evaluate(next(iter(parts(node)), None)))
    text: Text | None = it.facts.get(node.id)
    if text is None:
        text = it.facts[node.id] = Text.written(Origin(it.module.place(node), "plain", spelling(node)))
    return text


def as_key(it: ScriptInterpreter, value: Value) -> Value:
    return to_text(it, value) if isinstance(value, (int, float)) else value


def to_text(it: ScriptInterpreter, value: Value, depth: int = 0) -> Text:
    if isinstance(value, Text):
        return value
    if isinstance(value, Choice):
        return alternatives(it, value, lambda option: to_text(it, option, depth))
    if isinstance(value, Unknown):
        return hole(it, value)
    if is_nullish(value):
        return Text.plain("null" if value is NULL else "undefined")
    if isinstance(value, (int, float)):
        return Text.plain(_number(value))
    if isinstance(value, Native):
        return to_text(it, value.as_string(it))
    if isinstance(value, Seq) and value.kind != "set" and depth < _MAX_DEPTH and not it.is_spent:
        return join_items(it, it.items(value), Text.plain(","), depth + 1)
    if isinstance(value, Instance) and depth < _MAX_DEPTH:
        if value.cls and value.cls.lookup("toString") is not MISSING:
            return to_text(it, it.call_method(value, "toString"), depth + 1)
        if value.model and "message" in value.attrs:
            return Text.plain("Error: ") + to_text(it, value.attrs["message"], depth + 1)
    return hole(it, serialised(it, value))


def join_items(it: ScriptInterpreter, items: list[Item], separator: Text, depth: int = 0) -> Text:
    def spelt(value: Value) -> Text:
        if isinstance(value, Choice):
            return alternatives(it, value, spelt)
        return EMPTY if is_nullish(value) else to_text(it, value, depth)

    return join(it, separator, [Item(item.when, spelt(item.value)) for item in items])


def serialised(it: ScriptInterpreter, value: Value) -> Unknown:
    """Stands for some text that is made of `value`."""
    made = it.unknown(name_of(value))
    made.carries = (value,)
    return made


def json_text(it: ScriptInterpreter, data: Value, depth: int = 0) -> Text:
    """What `JSON.stringify` writes for the result of `as_json`, but for escapes and indentation."""
    it.steps += 1
    if depth > _MAX_DEPTH or it.is_spent:
        return hole(it, it.unknown("data", "it is too large to evaluate", Kind.UNCLEAR))
    if isinstance(data, Choice):
        return alternatives(it, data, lambda option: json_text(it, option, depth + 1))
    if isinstance(data, Text):
        return Text.plain('"') + data + Text.plain('"')
    if isinstance(data, Seq):
        items = [Item(item.when, json_text(it, item.value, depth + 1)) for item in data.items]
        return Text.plain("[") + join(it, Text.plain(","), items) + Text.plain("]")
    if isinstance(data, Dict):
        items = [
            Item(entry.when, Text.concat([json_text(it, part, depth + 1) for part in entry[1:]], ":"))
            for entry in data.entries.values()
        ]
        return Text.plain("{") + join(it, Text.plain(","), items) + Text.plain("}")
    return to_text(it, NULL if data is None else data)


def _number(number: float) -> str:
    if isinstance(number, bool):
        return str(number).lower()
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else "-Infinity" if number < 0 else "Infinity"
    return str(number)


def _rewarded(it: ScriptInterpreter, node: Node, text: Text) -> Text:
    if it.calls and is_a_find(text):
        it.reward(node.id, PROSE_WORTH // 2)
    return text
