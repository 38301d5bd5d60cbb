"""Python's ways to make a string of a value, and to fill a template."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from toolint.evaluate.core.reshaping import alternatives
from toolint.evaluate.core.splicing import as_string, hole, interpolated, join, joined, operand, padded, substitute
from toolint.evaluate.core.values import (
    MISSING,
    Args,
    Bound,
    Choice,
    Dict,
    FilePath,
    Instance,
    Item,
    Seq,
    Unknown,
    Value,
    name_of,
)
from toolint.evaluate.python import volatility
from toolint.model import Kind, Origin, Piece, Quote, Text
from toolint.model.place import FIELD

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter

_BRACES = re.compile(
    r"\{\{|\}\}|\{(?P<name>\w*)(?P<steps>(?:\.\w+|\[[^\]{}]*\])*)(?:!(?P<how>\w))?(?::(?P<spec>(?:[^{}]|\{\w+\})*))?\}"
)
_STEP = re.compile(r"\.(\w+)|\[([^\]]*)\]")
_PERCENT = re.compile(r"%(?:\((?P<name>[^)]*)\))?[-+ #0]*\d*(?:\.\d+)?(?P<how>[sdrfgixeacouXEFG%])")
_DOLLAR = re.compile(r"\$(?:\$|(?P<name>[_a-zA-Z][_a-zA-Z0-9]*)|\{(?P<braced>[_a-zA-Z][_a-zA-Z0-9]*)\})")
_MAX_DATA_DEPTH = 12


def to_text(it: Interpreter, value: Value) -> Text:
    if isinstance(value, Text):
        return value
    if isinstance(value, Choice):
        return alternatives(it, value, lambda option: to_text(it, option))
    if isinstance(value, Unknown):
        return hole(it, value)
    if isinstance(value, FilePath):
        return value.text
    if value is None or isinstance(value, (int, float)):
        return Text.plain(str(value))
    if isinstance(value, Instance) and (text := _instance_text(it, value)) is not None:
        return text
    if isinstance(value, (Seq, Dict)) and not it.probe:
        return dump(it, value, "'")
    serialised = it.unknown(name_of(value))
    serialised.carries = (value,)
    return hole(it, serialised)


def _instance_text(it: Interpreter, value: Instance) -> Text | None:
    if value.cls and (method := value.cls.lookup("__str__")) is not MISSING:
        return to_text(it, it.call(Bound(method, value)))
    if (text := as_string(value)) is not None:
        return text
    if value.cls and value.cls.members and not value.cls.foreign_names & {"IntEnum", "IntFlag"}:
        return Text.plain(f"{value.cls.name}.") + to_text(it, value.attrs.get("name"))
    if value.cls and (method := value.cls.lookup("__repr__")) is not MISSING:
        return to_text(it, it.call(Bound(method, value)))
    lineage = value.cls.foreign_names if value.cls else [value.type_name]
    if any(name.endswith(("Error", "Exception")) for name in lineage) and value.call and value.call.positional:
        message = value.call.positional[0]
        return None if isinstance(message, Instance) else to_text(it, message)
    return None


def dump(it: Interpreter, value: Value, quote: str, depth: int = 0) -> Text:
    """Data as `repr` or, with double quotes, JSON writes it, but for escapes and indentation."""
    it.steps += 1
    if depth > _MAX_DATA_DEPTH or it.is_spent:
        return hole(it, it.unknown("data", "it is too large to evaluate", Kind.UNCLEAR))
    if isinstance(value, Choice):
        return alternatives(it, value, lambda option: dump(it, option, quote, depth + 1))
    if (text := as_string(value)) is not None:
        mark = Text.plain('"' if "'" in text.flat and '"' not in text.flat else quote)
        return mark + text + mark
    if isinstance(value, Seq):
        parts = [Item(item.when, dump(it, item.value, quote, depth + 1)) for item in it.items(value)]
        start, end = ("(", ",)" if len(parts) == 1 else ")") if value.kind == "tuple" and quote == "'" else ("[", "]")
        inside = volatility.in_order_of(value, join(it, Text.plain(", "), parts), value.span)
        return Text.plain(start) + inside + Text.plain(end)
    if isinstance(value, Dict):
        parts = [
            Item(entry.when, Text.concat([dump(it, part, quote, depth + 1) for part in entry[1:]], ": "))
            for entry in value.entries.values()
        ]
        return Text.plain("{") + join(it, Text.plain(", "), parts) + Text.plain("}")
    if quote == '"' and (value is None or isinstance(value, bool)):
        return Text.plain("null" if value is None else str(value).lower())
    return to_text(it, value)


def f_string(it: Interpreter, node: ast.JoinedStr) -> Value:
    spelt = [str(part.value) if isinstance(part, ast.Constant) else FIELD for part in node.values]
    origin = it.f_strings.get(node)
    if origin is None:
        origin = it.f_strings[node] = Origin(it.env.module.span_of(node), "python", "".join(spelt))
    parts, offset = [], 0
    for part, spelling in zip(node.values, spelt, strict=True):
        if isinstance(part, ast.Constant):
            parts.append(Text((Piece(spelling, origin, offset),)))
        else:
            field: ast.FormattedValue = part  # type: ignore[assignment]  # or 3.14's Interpolation, its twin
            spec = it.string(it.evaluate(field.format_spec)) if field.format_spec else ""
            text = formatted(it, it.evaluate(field.value), chr(max(field.conversion, 0)), spec)
            parts.append(interpolated(text, Quote(origin, offset, offset + 1)))
        offset += len(spelling)
    return joined(it, parts)


def formatted(it: Interpreter, value: Value, conversion: str | None, spec: str | None) -> Text:
    if spec and isinstance(value, (int, float)) and not re.search(r"\d{3}", spec):
        try:
            return Text.plain(format(value, spec))
        except (ValueError, OverflowError):
            pass
    text = dump(it, value, "'") if conversion in ("r", "a") and not it.probe else operand(it, value)
    if spec and "%" in spec and not volatility.shows_minutes(spec):
        text = Text(p._replace(hole=p.hole._replace(volatile=None)) if p.hole else p for p in text.pieces)
    if spec and text.exact is not None and not re.search(r"\d{3}", spec):
        with suppress(ValueError):
            return padded(text, format(text.exact, spec))
    return text


def format_braces(it: Interpreter, template: Text, args: Args, lookup: Callable[[str], Value] | None = None) -> Text:
    """`str.format`. A field that nothing supplies becomes a hole."""
    automatic = iter(range(len(args.positional)))

    def fill(match: re.Match[str]) -> Text:
        name = match["name"]
        if name is None:
            return Text.plain(match[0][0])
        index = next(automatic, None) if not name else int(name[:9]) if name.isascii() and name.isdigit() else None
        value = lookup(name) if lookup else args.get(index, name, MISSING)
        value = it.unknown(name or "field") if value is MISSING else value
        for attribute, key in _STEP.findall(match["steps"]):
            item: Value = int(key[:9]) if key.isascii() and key.isdigit() else Text.plain(key)
            value = it.attribute(value, attribute) if attribute else it.call(it.attribute(value, "__getitem__"), item)
        if "{" in (match["spec"] or ""):
            return formatted(it, value, match["how"], format_braces(it, Text.plain(match["spec"]), args, lookup).exact)
        return formatted(it, value, match["how"], match["spec"])

    return substitute(it, template, _BRACES, fill)


def percent(it: Interpreter, template: Text, values: Value) -> Text:
    is_tuple = isinstance(values, Seq) and values.kind == "tuple"
    positional = iter([item.value for item in it.items(values)] if is_tuple else [values])

    def fill(match: re.Match[str]) -> Text:
        if match["how"] == "%":
            return Text.plain("%")
        if match["name"] is not None:
            value = it.call(it.attribute(values, "__getitem__"), Text.plain(match["name"]))
        else:
            value = next(positional, it.unknown("field"))
        field = "%" + match[0].rpartition(")")[2].lstrip("%")
        plain = value if isinstance(value, (int, float)) else it.string(value)
        if field != "%s" and plain is not None and match["how"] not in "ra" and not re.search(r"\d{3}", field):
            with suppress(TypeError, ValueError, OverflowError):
                return padded(operand(it, value), field % plain)
        return formatted(it, value, match["how"], None)

    return substitute(it, template, _PERCENT, fill)


def dollars(it: Interpreter, template: Text, lookup: Callable[[str], Value]) -> Text:
    """`string.Template`. A name that nothing supplies becomes a hole."""

    def fill(match: re.Match[str]) -> Text:
        name = match["name"] or match["braced"]
        if name is None:
            return Text.plain("$")
        value = lookup(name)
        return operand(it, it.unknown(name) if value is MISSING else value)

    return substitute(it, template, _DOLLAR, fill)
