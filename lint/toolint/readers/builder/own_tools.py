"""Reads a tool of a harness's own making: an object or a class with a name and a description, in whatever style.

The name may be an attribute, a property or a method's result. No library says what such a class sends to the model, so
its schema counts as complete only where it spells one out.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from toolint.evaluate.core.plain import to_data
from toolint.evaluate.core.splicing import as_string
from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import MISSING, Bound, Class, Descriptor, Dict, Function, Instance, Unknown, Value
from toolint.evaluate.python import facts
from toolint.evaluate.python.interpreter import Interpreter
from toolint.model import EMPTY, Span, Text, Tool
from toolint.wire.definitions import SCHEMA_KEYS
from toolint.wire.schemas import schema_tool

if TYPE_CHECKING:
    from toolint.readers.builder.reading import Reading

NAMES = ("name", "tool_name", "NAME", "get_name", "get_tool_name")
DESCRIPTIONS = ("description", "desc", "tool_description", "DESCRIPTION", "get_description", "get_tool_description")
SCHEMAS = (*SCHEMA_KEYS, "args_schema", "params", "schema", "get_input_schema", "get_parameters_schema")
_BODIES = ("execute", "run", "arun", "_run", "_arun", "__call__", "call", "apply", "invoke", "forward", "handle")
FUNCTIONS = ("function", "func", "fn", "handler", "callback", "callable", "execute", "run")  # of a spec object
_READING_STEPS = 5_000  # for each of a tool's name, description and schema


def own_tool(reading: Reading, made: Instance, forwards: frozenset[str]) -> Tool | None:
    """None if it has no name that we can read, or nothing else that a tool has."""
    it = reading.it
    if (name := name_of_own(it, made)) is None:
        return None
    body = body_of(it, made)
    description = _text(it, made, DESCRIPTIONS)
    if description is None and body is None and not _has_any(made, DESCRIPTIONS):
        return None
    # A harness that describes a tool by its class's docstring sends that of its method too.
    is_docstring = bool(description and made.cls) and _is_same_prose(description, facts.docstring_of(it, made.cls))
    if is_docstring or (description is None and not _has_any(made, DESCRIPTIONS)):
        documented = (facts.docstring_of(it, each) for each in (made.cls, body) if each)
        description = Text.concat(filter(None, documented), "\n\n")
    place = made.cls.span if made.cls and not _is_spec(made) else made.span
    tool = described_tool(
        it, name, description or it.text(it.unknown("description")), _field(it, made, SCHEMAS), body, place
    )
    if made.cls and not _is_spec(made):
        tool = replace(
            tool, aliases=(made.cls.name,) if made.cls.name != tool.name else (), words=facts.quoted_names(made.cls)
        )
    return reading.implemented(tool, body, forwards) if body else tool


def _is_same_prose(one: Text | None, other: Text) -> bool:
    return one is not None and one.flat.split() == other.flat.split()


def name_of_own(it: Interpreter, made: Instance) -> Text | None:
    name = _text(it, made, NAMES)
    if name and made.cls and name.exact == made.cls.name:  # a label, if the class has a further name
        name = _text(it, made, NAMES[1:]) or name
    return name if name and name.exact and " " not in name.exact else None


def described_tool(it: Interpreter, name: Text, description: Text, schema: Value, body: Value, at: Span) -> Tool:
    """`schema` may be JSON Schema, a class with fields, or a map of parameters. Else `body` gives their names."""
    data = (
        it.json_schema(schema)
        if isinstance(schema, Class)
        else to_data(it, schema)
        if isinstance(schema, Dict)
        else None
    )
    function = body if isinstance(body, Class) else innermost(body)
    if isinstance(data, Mapping) and "properties" in data:
        tool = schema_tool(name, description, data, at)
    else:
        # A harness that we don't know may add or hide parameters, so a signature gives only some names.
        names = [*_parameters(function), *(str(key) for key in data or () if isinstance(key, str))]
        known = {"type": "object", "properties": {each: {} for each in names}}
        tool = replace(schema_tool(name, description, known, at), schema_is_complete=False)
    return tool if function is None else replace(tool, words=facts.quoted_names(function))


def body_of(it: Interpreter, made: Instance) -> Value:
    """The function that runs when the model calls it. The nearest class decides, since a base may only dispatch."""
    for name in FUNCTIONS:
        if isinstance(held := it.settle(made.attrs.get(name)), (Function, Bound)):
            return held
    for cls in made.cls.mro if made.cls else ():
        for name in _BODIES:
            if isinstance(method := cls.attrs.get(name), Function) and "abstractmethod" not in method.decorators:
                return Bound(method, made)
    return None


def is_named(made: Instance) -> bool:
    return _has_any(made, NAMES)


def _is_spec(made: Instance) -> bool:
    """One class serves many tools, which get their names as arguments."""
    return made.call is not None and any(name in made.call.keywords for name in NAMES)


def _has_any(made: Instance, names: Iterable[str]) -> bool:
    return any(name in made.attrs or (made.cls and made.cls.lookup(name) is not MISSING) for name in names)


def _text(it: Interpreter, made: Instance, names: Iterable[str]) -> Text | None:
    value = _field(it, made, names)
    if isinstance(value, Unknown) or value is None:
        return None
    text = it.text(
        it.each(value, lambda option: as_string(option) or (option if isinstance(option, Unknown) else EMPTY))
    )
    return text.given(it.path) or None


def _field(it: Interpreter, made: Instance, names: Iterable[str]) -> Value:
    """The first of these attributes that is known. A method is called."""
    for name in names:
        declared = made.cls.lookup(name) if made.cls else MISSING
        if name in made.attrs or (declared is not MISSING and not _is_abstract(declared)):
            with it.on_path(it.path), it.budget(_READING_STEPS, guesses_cost=False, is_beside_roles=True):
                value = it.settle(it.attribute(made, name))
                value = it.settle(it.call(value)) if isinstance(value, (Bound, Function)) else value
            if value is not None and value is not MISSING and not isinstance(value, Unknown):
                return value
    return None


def _is_abstract(declared: Value) -> bool:
    function = declared.function if isinstance(declared, Descriptor) else declared
    return isinstance(function, Function) and "abstractmethod" in function.decorators


def _parameters(body: Function | Class | None) -> list[str]:
    if isinstance(body, Function):
        return [name for name in facts.signature_of(body).names if name != "self"]
    return list(body.fields) if body else []
