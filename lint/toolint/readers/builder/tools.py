"""Makes a tool of a Python function.

Frameworks differ in how a docstring becomes a description and which parameters the model sees. A `Style` says how.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from toolint.evaluate.core import plain
from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import MISSING, Args, Bound, Builtin, Class, Instance, Value
from toolint.evaluate.python import facts, schemas
from toolint.evaluate.python.interpreter import Interpreter
from toolint.evaluate.python.schemas import Parameter
from toolint.model import EMPTY, Text
from toolint.readers.builder import docstrings
from toolint.readers.builder.heap_tools import (
    IS_BUILTIN,
    TOOL,
    TOOL_FUNCTION,
    TOOL_SCHEMA,
    Schema,
    Style,
    or_else,
    set_function,
    tightened,
)
from toolint.syntax.documents import Unresolved


def make_tool(
    it: Interpreter,
    function: Value,
    style: Style,
    name: Value = None,
    description: Value = None,
    *,
    schema: Schema = None,
    is_builtin: bool = False,
) -> Instance:
    """`name`, `description` and `schema` fall back on the function's own wherever they are None."""
    made = it.create(TOOL)
    fill_tool(it, made, function, style, name, description)
    TOOL_SCHEMA.set(made, schema)
    IS_BUILTIN.set(made, is_builtin)
    return made


def fill_tool(it: Interpreter, tool: Instance, function: Value, style: Style, name: Value, description: Value) -> None:
    if isinstance(function, Bound) and function.receiver is tool and name is None:
        name = it.attribute(tool, "name")
    tool.attrs["name"] = or_else(it, name, lambda: facts.declared_name(it, function))
    tool.attrs["description"] = or_else(it, description, lambda: style.describe(facts.docstring_of(it, function)))
    set_function(tool, function, style)


def decorator(register: Callable[[Interpreter, Value, Args], Value]) -> Callable[[Interpreter, Args], Value]:
    """A handler for `@tool`, `@tool(...)`, `@tool("name")` and `tool(function, ...)`.

    `register` gets the function and the other arguments.
    """

    def handle(it: Interpreter, args: Args) -> Value:
        def with_first(first: Value) -> Value:
            if first is None or it.is_string(first):
                return Builtin("decorator", lambda it, inner: it.each(inner.get(0), lambda f: register(it, f, args)))
            return register(it, first, args.without_first())

        return it.each(args.get(0), with_first)

    return handle


def signature_schema(it: Interpreter, function: Value, style: Style) -> Any:
    parameters = facts.parameters_of(it, function)
    if parameters is None:
        return Unresolved("its function can't be followed", it.here)
    if style.lists_variadics and parameters and (own := innermost(function)):
        parameters += facts.variadic_parameters(it, own)
    parameters = [parameter for parameter in parameters if not _is_dropped(parameter, style)]
    only = parameters[0].annotation if len(parameters) == 1 else None
    if style.unwraps_model and isinstance(only, Class) and only.all_fields():
        return class_schema(it, only, style)
    documented = docstrings.arguments(facts.docstring_of(it, function)) if "docstring" in style.argument_texts else {}
    texts = {}
    for parameter in parameters:
        sources: dict[str, Value] = {
            "docstring": documented.get(parameter.name, MISSING),
            "annotated": next((part for part in parameter.metadata if isinstance(part, Text)), MISSING),
            "field": parameter.field_setting("description"),
        }
        text = next((sources[source] for source in style.argument_texts if sources[source] is not MISSING), None)
        texts[parameter.name] = EMPTY if text is None else it.text(text)
    schema = schemas.of_parameters(it, parameters, texts)
    inner = innermost(function)
    if (
        inner and facts.signature_of(inner).takes_any_keyword and not parameters
    ):  # a wrapper that takes whatever it is given
        schema["properties"][Unresolved("it takes any keyword", inner.span)] = {}
    return tightened(schema, style)


def class_schema(it: Interpreter, cls: Class, style: Style) -> Any:
    schema = schemas.of_class(it, cls)
    schema.pop("description", None)
    return tightened(schema, style)


def schema_of(it: Interpreter, tool: Instance, style: Style) -> Any:
    """The tool's schema as plain data."""
    given = _given_schema(it, tool)
    if isinstance(given, Class):
        return class_schema(it, given, style)
    if isinstance(given, (dict, Unresolved)):
        return given
    return signature_schema(it, TOOL_FUNCTION.get(tool), style) if given is None else plain.to_data(it, given)


def _given_schema(it: Interpreter, tool: Instance) -> Schema:
    given = TOOL_SCHEMA.get(tool)
    return given if isinstance(given, (dict, Unresolved)) else it.settle(given)


def unlisted_keywords(it: Interpreter, tool: Instance) -> frozenset[str]:
    """The validation aliases of its parameters, with "**" if it takes any keyword or an alias is unknown."""
    function, given = TOOL_FUNCTION.get(tool), _given_schema(it, tool)
    inner = innermost(function)
    names = {"**"} if inner and facts.signature_of(inner).takes_any_keyword else set()
    for parameter in facts.parameters_of(it, given if isinstance(given, Class) else function) or ():
        alias = parameter.field_setting("validation_alias")
        if alias is not MISSING and alias is not None:
            choices = alias.call.positional if isinstance(alias, Instance) and alias.call else [alias]
            names.update(it.string(choice) or "**" for choice in choices)
    return frozenset(names)


def _is_dropped(parameter: Parameter, style: Style) -> bool:
    marker = parameter.default.type_name.rpartition(".")[2] if isinstance(parameter.default, Instance) else ""
    return parameter.name in style.dropped_names or not {*parameter.type_names, marker}.isdisjoint(style.dropped_types)
