from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from toolint.analysis.arguments.call_syntax import Argument, Scalar
from toolint.analysis.arguments.example_calls import Example, example_calls
from toolint.analysis.arguments.parameters import choices_of, inner_names, nearest, parameters_of, similar
from toolint.analysis.facts import RoleFacts
from toolint.analysis.mentions import places_of
from toolint.analysis.mentions.cues import word_list
from toolint.analysis.mentions.spelling import is_placeholder
from toolint.analysis.mentions.vocabulary import takes_any_keys
from toolint.identifiers import words_of
from toolint.model import Note, Problem, RoleKind, Severity, Tool
from toolint.rule import role_rule
from toolint_rules._wording import listed

_MAX_LISTED = 12
_SCALARS = ("string", "integer", "number", "boolean")


@role_rule("unknown-argument", Severity.ERROR)
def unknown_argument(facts: RoleFacts) -> Iterator[Problem]:
    """An example call uses a parameter or an enum value that the tool lacks.

    ## Why it matters

    A model copies examples. The call is then rejected, or the argument is dropped and the tool quietly does something
    else. The usual cause is a renamed parameter, or a name taken from the API behind the tool.

    It reads `tool(arg=...)`, `tool({...})`, `tool arg=value`, JSON calls and ReAct's `Action Input`. It is silent when
    the tool's schema is open or not fully known, and about placeholders and examples that are marked as wrong. A call
    in a code block, or one whose result is assigned, is a warning in a skill or if the role can run code, since a
    library may have a function of that name. So is one that gives only keys which the tool expects inside a parameter.

    ## Bad

    ```python
    from agents import Agent, function_tool

    @function_tool
    def find_orders(email: str) -> str:
        "List the orders of one customer."

    Agent(name="support", instructions='Call find_orders(user_email="a@b.c").', tools=[find_orders])
    ```

    ## Good

    ```python
    from agents import Agent, function_tool

    @function_tool
    def find_orders(email: str) -> str:
        "List the orders of one customer."

    Agent(name="support", instructions='Call find_orders(email="a@b.c").', tools=[find_orders])
    ```
    """
    role = facts.role
    severity = Severity.WARNING if role.kind is RoleKind.SWEEP and not role.is_complete else None
    for example in example_calls(facts):
        tools = [offer.tool for offer in facts.offers[example.call.name]]
        known = [parameters for tool in tools if (parameters := parameters_of(tool)) is not None]
        if len(known) < len(tools):
            continue
        names = list(dict.fromkeys(name for parameters in known for name in parameters))
        if not _is_meant(example, names, known):
            continue
        has_other_keys = any(_shows_other_keys(example, tool) for tool in tools)
        is_doubtful = example.call.form == "signature" or example.may_be_sandboxed or has_other_keys
        for start, end, claim, remedy, suggestion in _faults(example, tools, names):
            if places := places_of(example.text, start, end):
                yield Problem(
                    f"{example.source.words} calls `{example.call.name}` with {claim}.",
                    places[0],
                    f"Did you mean `{suggestion}`?" if suggestion else remedy,
                    tool=example.call.name,
                    severity=Severity.WARNING if is_doubtful else severity,
                    suggestion=suggestion,
                    related=(*places[1], Note(tools[0].place, "the tool is defined here")),
                )


def _is_meant(example: Example, names: list[str], known: list[Mapping[str, Any]]) -> bool:
    """Whether the keys are meant as this tool's parameters."""
    given = [argument.name for argument in example.call.arguments]
    if example.call.form == "signature":
        return 2 * sum(name in names for name in given) >= len(given)
    if any(name in names for name in given):
        return True
    if example.call.form == "object":  # it may be the value of the first parameter
        firsts = [first for parameters in known for first in list(parameters.values())[:1]]
        if not all(isinstance(first, Mapping) and first.get("type") in _SCALARS for first in firsts):
            return False
    return example.sure or any(similar(name, names) for name in given)


def _shows_other_keys(example: Example, tool: Tool) -> bool:
    """Whether its keys belong inside a parameter or to the result, since the tool has them and no such parameters.

    So it is with `apply(op=...)` for `apply(changes: list[dict])`, and with "if check_link alive=true".
    """
    given = {argument.name for argument in example.call.arguments}
    if not given.isdisjoint(tool.parameters) or not (takes_any_keys(tool) or example.call.form == "command"):
        return False
    texts = () if example.source.tool is tool else (tool.description, *tool.parameter_texts)
    return given <= tool.words.union(*(re.findall(r"\w+", text.flat) for text in texts))


def _faults(example: Example, tools: list[Tool], names: list[str]) -> Iterator[tuple[int, int, str, str, str | None]]:
    given = {argument.name for argument in example.call.arguments}
    for argument in example.call.arguments:
        name = argument.name
        if name in names:
            yield from _wrong_values(argument, tools)
        elif example.call.form == "signature" and _shortens(name, (other for other in names if other not in given)):
            continue
        elif not _is_excused(name, example, tools):
            remedy = f"Its parameters are {listed(names, _MAX_LISTED)}." if names else "It takes no arguments."
            suggestion = nearest(name, (other for other in names if other not in given))
            claim = f"`{name}`, but the tool has no such parameter"
            yield argument.start, argument.start + len(name), claim, remedy, suggestion


def _shortens(name: str, parameters: Iterable[str]) -> bool:
    """As `path` does `file_path`, which misleads nobody."""
    words = set(words_of(name))
    return any(not words.isdisjoint(words_of(other)) or other.startswith(name) for other in parameters)


def _is_excused(name: str, example: Example, tools: list[Tool]) -> bool:
    if name.rstrip("_0123456789") in word_list("argument_placeholders"):
        return True
    if example.call.form == "signature" and len(name) == 1:  # as `N` is in `set_count(item, N)`
        return True
    if any(name in tool.also_takes for tool in tools):
        return True
    # A docstring also speaks to programmers, who do pass what the framework hides from the model.
    hidden = name in word_list("injected_arguments") or any(name in tool.signature for tool in tools)
    if hidden and example.source.kind in ("description", "parameter"):
        return True
    return any(name in inner_names(tool.schema) for tool in tools if tool.schema)


def _wrong_values(argument: Argument, tools: list[Tool]) -> Iterator[tuple[int, int, str, str, str | None]]:
    choices: list[object] = []
    for schema in (tool.schema for tool in tools):
        if schema and argument.name in schema["properties"]:
            fixed = choices_of(schema["properties"][argument.name], schema)
            if not fixed:
                return
            choices += fixed
    spelt = list(dict.fromkeys(str(choice) for choice in choices if choice is not None))
    for scalar in argument.values:
        if spelt and scalar.value not in choices and str(scalar.value) not in spelt:
            if _stands_in(scalar, argument.name, spelt):
                continue
            claim = f"`{scalar.value}` for `{argument.name}`, which is not one of its values"
            suggestion = nearest(scalar.value, spelt) if isinstance(scalar.value, str) else None
            yield scalar.start, scalar.end, claim, f"Its values are {listed(spelt, _MAX_LISTED)}.", suggestion


def _stands_in(scalar: Scalar, parameter: str, choices: list[str]) -> bool:
    """Whether a value is a placeholder, as in "<status>", "a|b", "STATUS", "string" and "the new status"."""
    value = scalar.value
    if isinstance(value, int) or value.lower() in map(str.lower, choices):
        return False
    if not re.fullmatch(r"(?a)\w+(?:[.-]\w+)*", value) or is_placeholder(value):
        return True
    if value.isupper() and not any(choice.isupper() for choice in choices):
        return True
    if words_of(value)[:1] in (("the",), ("your",)):  # it describes a value: `the_size_they_chose`
        return True
    return value.lower() in word_list("value_placeholders") or words_of(value)[-1:] == words_of(parameter)[-1:]
