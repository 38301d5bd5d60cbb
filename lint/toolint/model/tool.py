"""A Tool, and an Offer of it to a role, which says under which condition and how visibly the role gets it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from toolint.model.condition import FALSE, TRUE, Condition
from toolint.model.definition import Definition
from toolint.model.place import Place, Span
from toolint.model.text import EMPTY, Text

Schema = Mapping[str, Any]


class Demand(NamedTuple):
    """What a tool's code insists on for one parameter."""

    name: str
    number: str | None = None  # "int" or "float", when it is only ever converted to that
    choices: tuple[str, ...] = ()  # it refuses every other value
    is_needed: bool = False  # it refuses the parameter's default


@dataclass(frozen=True, eq=False)
class Tool:
    name: str  # the name that the model sees
    place: Place  # its `def` line or its name
    description: Text = EMPTY
    schema: Schema | None = None  # JSON Schema of the arguments; None when unknown or hosted
    schema_is_complete: bool = True  # False when some parameters could not be resolved
    parameter_texts: tuple[Text, ...] = ()  # the descriptions inside `schema`
    results: tuple[Text, ...] = ()  # returned strings, and raised ones that the framework forwards
    aliases: tuple[str, ...] = ()  # its function, variable or unprefixed name: clues for suggestions only
    other_names: frozenset[str] = frozenset()  # of a hosted tool: what the model also knows it, or its parts, by
    words: frozenset[str] = frozenset()  # result fields, state keys and argument values seen in its code
    builtin: bool = False  # supplied by the framework or the provider, so its definition is not the user's
    is_relayed: bool = False  # an MCP server's or a recording's, whose own role answers for its definition
    needs: Condition = TRUE  # over variables, modules and programs: where this does not hold, it can only fail
    expects_absence: Condition = FALSE  # where its own code sees that a need is missing, and says so
    tokens: int | None = None  # the size of a built-in definition that we hold only in outline
    function: Span | None = None  # the module-level function that runs when it is called, with nothing bound to it
    signature: frozenset[str] = frozenset()  # its function's parameters, also those that the framework hides
    also_takes: frozenset[str] = frozenset()  # keywords that it accepts beyond its schema; "**" stands for any
    definition: Definition | None = None  # None when we have seen no schema and no wrapper
    demands: tuple[Demand, ...] = ()
    only_answer: str | None = None  # the source of an acknowledgement such as "ok", if success gives nothing else

    @property
    def parameters(self) -> Mapping[str, Any]:
        """The top-level `properties` of its schema. Empty if that is unknown or malformed."""
        properties = (self.schema or {}).get("properties")
        return properties if isinstance(properties, Mapping) else {}

    @property
    def is_own(self) -> bool:
        """Whether the role that is offered it answers for its texts and its definition."""
        return not (self.builtin or self.is_relayed)


class Exposure(StrEnum):
    VISIBLE = "visible"
    LISTED = "listed"  # the name shows; the schema must be loaded
    DEFERRED = "deferred"  # nothing shows until a search finds it


@dataclass(frozen=True)
class Offer:
    tool: Tool
    when: Condition = TRUE
    exposure: Exposure = Exposure.VISIBLE
