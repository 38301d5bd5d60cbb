"""TypeBox, whose values are JSON Schemas already. Checked against @sinclair/typebox 0.34 and typebox 1.4."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from toolint.evaluate.core import containers
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.values import Args, Dict, DictEntry, Item, Unknown, Value
from toolint.evaluate.script import properties
from toolint.evaluate.script.builtins.collections import column
from toolint.model import TRUE, Text

if TYPE_CHECKING:
    from toolint.evaluate.script.interpreter import ScriptInterpreter

LIBRARY = Library("@sinclair/typebox", "typebox")
_Fields = Callable[["ScriptInterpreter", Args], dict[str, Value]]


class _Optional(Dict):
    """The schema of a property that is not required."""


def object_schema(it: ScriptInterpreter, fields: list[DictEntry], required: list[Item], rest: Unknown | None) -> Dict:
    table = it.new(Dict())
    table.open = rest
    for entry in fields:
        containers.store(it, table, entry.key, entry.value, entry.when)
    listed = {"required": containers.collect(it, required)} if required else {}
    return it.record(type=Text.plain("object"), properties=table, **listed)


def type_of(value: Value) -> dict[str, Value]:
    """The `type` of a schema that allows only this value, if that is plain."""
    name = {Text: "string", bool: "boolean", int: "number", float: "number"}.get(type(value))
    return {"type": Text.plain(name)} if name else {}


def _kind(name: str, fields: _Fields, options_at: int) -> None:
    @LIBRARY.function(name)
    def make(it: ScriptInterpreter, args: Args) -> Value:
        made = it.record(**fields(it, args))
        properties.assign(it, made, args.get(options_at))
        return made


def _simple(name: str) -> None:
    _kind(name, lambda *_: {"type": Text.plain(name.lower())}, 0)


for _name in ("Boolean", "Integer", "Null", "Number", "String"):
    _simple(_name)
for _name in ("Any", "Unknown", "Unsafe"):
    _kind(_name, lambda *_: {}, 0)
_kind("Array", lambda _, args: {"type": Text.plain("array"), "items": args.get(0)}, 1)
_kind("Enum", lambda it, args: {"enum": column(it, args.get(0), 1)}, 1)
_kind("Intersect", lambda _, args: {"allOf": args.get(0)}, 1)
_kind("Literal", lambda _, args: {**type_of(args.get(0)), "const": args.get(0)}, 1)
_kind(
    "Record",
    lambda it, args: {"type": Text.plain("object"), "patternProperties": it.record(**{"^(.*)$": args.get(1)})},
    2,
)
_kind("Union", lambda _, args: {"anyOf": args.get(0)}, 1)
LIBRARY.function("Readonly")(lambda _, args: args.get(0))


@LIBRARY.function("Optional", "ReadonlyOptional")
def _optional(it: ScriptInterpreter, args: Args) -> Value:
    made = it.new(_Optional())
    properties.assign(it, made, args.get(0))
    return made


@LIBRARY.function("Object")
def _object(it: ScriptInterpreter, args: Args) -> Value:
    fields, rest = properties.properties_of(it, args.get(0))
    required = [Item(each.when, each.key) for each in fields if type(it.settle(each.value)) is Dict]
    made = object_schema(it, fields, required, rest)
    properties.assign(it, made, args.get(1))
    return made


def _reshaped(it: ScriptInterpreter, args: Args, fields: list[DictEntry], rest: Unknown | None) -> Value:
    table = object_schema(it, fields, [], rest).entries["properties"].value
    return _object(it, args.with_arguments([table], {}))


def _fields(it: ScriptInterpreter, schema: Value) -> properties.Properties:
    return properties.properties_of(it, it.attribute(schema, "properties"))


@LIBRARY.function("Partial")
def _partial(it: ScriptInterpreter, args: Args) -> Value:
    fields, rest = _fields(it, args.get(0))
    optional = [each._replace(value=_optional(it, args.with_arguments([each.value], {}))) for each in fields]
    return _reshaped(it, args, optional, rest)


@LIBRARY.function("Composite")
def _composite(it: ScriptInterpreter, args: Args) -> Value:
    parts = [_fields(it, item.value) for item in it.items(args.get(0))]
    rest = next((part.open for part in parts if part.open), None)
    return _reshaped(it, args, [entry for part in parts for entry in part.entries], rest)


def _picker(name: str, *, keeps: bool) -> None:
    @LIBRARY.function(name)
    def pick(it: ScriptInterpreter, args: Args) -> Value:
        (fields, rest), names = _fields(it, args.get(0)), containers.collect(it, it.items(args.get(1)))
        kept = [each for each in fields if (it.logic.contains(names, each.key) is TRUE) == keeps]
        return _reshaped(it, args, kept, rest)


_picker("Pick", keeps=True)
_picker("Omit", keeps=False)
