"""The heap object that every framework's tool is modelled as, in any language."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, Literal

from toolint.evaluate.core.choices import merge
from toolint.evaluate.core.evaluator import Evaluator
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.state import Slot
from toolint.evaluate.core.values import Instance, Value
from toolint.model import TRUE, Text
from toolint.readers.builder import docstrings
from toolint.syntax.documents import Unresolved

ANY_ERROR = frozenset({"*"})


@dataclass(frozen=True)
class Style:
    """A framework's way from a function to the tool that the model sees."""

    describe: Callable[[Text], Text] = docstrings.whole
    argument_texts: tuple[Literal["docstring", "annotated", "field"], ...] = ("field",)  # the first that has one wins
    dropped_types: Collection[str] = ()
    dropped_names: Collection[str] = ()
    all_required: bool = False
    closed: bool = False  # `additionalProperties: false`
    forwards: Collection[str] = ()  # exception classes whose text reaches the model, or ANY_ERROR
    rename: Callable[[str], str] | None = None
    unwraps_model: bool = False  # a lone model parameter's fields become the arguments
    lists_variadics: bool = False  # `*args` and `**kwargs` become required arguments of those names


Schema = Value | dict[Any, Any] | Unresolved
# Every framework's tool class descends from this model. It has the attributes `name` and `description`, and this state:
TOOL = Library().cls("Tool")
TOOL_FUNCTION = Slot[Value](None)
TOOL_STYLE = Slot(Style())
TOOL_SCHEMA = Slot[Schema](None)  # a class, a dict or plain data; it replaces the schema that the signature gives
IS_BUILTIN = Slot(False)  # the framework wrote its texts, so no rule judges them


def set_function(tool: Instance, function: Value, style: Style) -> None:
    TOOL_FUNCTION.set(tool, function)
    TOOL_STYLE.set(tool, style)


def or_else(it: Evaluator, value: Value, fallback: Callable[[], Value]) -> Value:
    given = TRUE if it.unknown_in(value) else ~it.narrow(it.logic.is_none(value))
    return value if given is TRUE else merge(given, value, fallback())


def outline_schema(parameters: str) -> dict[str, Any]:
    """From `query* limit`, where a star marks a required parameter: for tools whose definition is a library's."""
    required = [name.rstrip("*") for name in parameters.split() if name.endswith("*")]
    properties: dict[str, Any] = {name.rstrip("*"): {} for name in parameters.split()}
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})


def tightened(schema: Any, style: Style) -> Any:
    if style.closed:
        schema["additionalProperties"] = False
    pending = [schema] if style.all_required else []
    while pending:
        part = pending.pop()
        if "properties" in part:
            part["required"] = [name for name in part["properties"] if isinstance(name, str)]
            if style.closed:
                part["additionalProperties"] = False
        inner = [*part.get("properties", {}).values(), *part.get("anyOf", ()), part.get("items")]
        pending += [each for each in inner if isinstance(each, dict)]
    return schema
