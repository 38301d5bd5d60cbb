from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence

from toolint.analysis.arguments.guidance import Argument, arguments_of, own_tools, words_for
from toolint.analysis.facts import RoleFacts
from toolint.identifiers import words_of
from toolint.model import Problem, Severity, Tool
from toolint.model.tool import Demand
from toolint.rule import role_rule

_MAX_SHOWN = 6
_QUOTED = r"""["'`][\w./+-]+["'`]"""
_CLOSED = (
    r"(?:must be(?: either| one of)?|one of|either|(?:valid|allowed|possible|accepted) (?:values|options)(?: are)?)"
)
_AND_THEN = r"(?:,? or |, and |, ?| ?\| ?)"
_ENDING = r"[\])]?(?:$|\.(?: |$)| \(default)"
_QUOTED_CHOICES = rf"(?i)\b{_CLOSED}:? [\[(]?({_QUOTED}(?:{_AND_THEN}{_QUOTED})++){_ENDING}"
_BARE_CHOICES = rf"(?i)\b(?:one of|(?:valid|allowed) values(?: are)?): ([\w-]+(?:{_AND_THEN}[\w-]+)++){_ENDING}"
_OPEN_ENDED = (
    r"(?i)\b(?:e\.g|etc|examples?|such as|separated|list of|multiple|several|more|any|others?|custom|also|otherwise"
    r"|combin\w+|if|when|not|json)\b|\.\.\.|…"
)


@role_rule("loose-parameter", Severity.WARNING)
def loose_parameter(facts: RoleFacts) -> Iterator[Problem]:
    """The schema of a parameter is looser than the tool's code or its own description.

    ## Why it matters

    Providers and frameworks check a call against the schema, not against the prose. Where the schema says "any string",
    a model may send "about 20" or "Celsius", or leave out what the tool can't do without, and the call fails.

    It fires on a string that the code only ever converts to a number; on a string with no `enum` whose values the code
    or the description lists in full, unless both do; and on an optional parameter without which the code refuses to
    work.

    ## Bad

    ```python
    from fastmcp import FastMCP

    mcp = FastMCP("post")

    @mcp.tool
    def quote_postage(kilograms: str, speed: str) -> float:
        "Work out what a parcel costs to send, in euros."
        if speed not in ("standard", "express"):
            raise ValueError("Unknown speed.")
        return float(kilograms) * (4 if speed == "express" else 2)
    ```

    ## Good

    ```python
    from typing import Literal

    from fastmcp import FastMCP

    mcp = FastMCP("post")

    @mcp.tool
    def quote_postage(kilograms: float, speed: Literal["standard", "express"]) -> float:
        "Work out what a parcel costs to send, in euros."
        return kilograms * (4 if speed == "express" else 2)
    ```
    """
    for tool in own_tools(facts.role):
        if not tool.schema_is_complete:  # what we could not resolve may be the enum
            continue
        demands = {demand.name: demand for demand in tool.demands}
        faults = [
            fault
            for argument in arguments_of(tool)
            for fault in _faults(tool, argument, demands.get(argument.name, Demand(argument.name)))
        ]
        if faults:
            reasons, cures = zip(*faults, strict=True)
            yield Problem(f"In `{tool.name}`, {'; '.join(reasons)}.", tool.place, " ".join(cures), tool=tool.name)


def _faults(tool: Tool, argument: Argument, demand: Demand) -> Iterator[tuple[str, str]]:
    """Each way in which the parameter is too loose, with the remedy."""
    name, is_python = argument.name, argument.name in tool.signature
    # A model that is told the values, and told again when it sends another, needs no `enum`.
    told = f"{tool.description.flat} {argument.prose}"
    choices = demand.choices or _listed_choices(argument)
    is_tested = bool(demand.choices) or tool.words.issuperset(choices)  # also by a function that the tool calls
    is_harmless = bool(choices) and is_tested and all(choice in told for choice in choices)
    if argument.is_free_string and not is_harmless:
        if choices:
            source = "the code accepts" if demand.choices else "its description allows"
            better = f"Literal[{_listing(choices)}]" if is_python else f'"enum": [{_listing(choices)}]'
            yield f"`{name}` is any string, but {source} only {_listing(choices)}", f"Give `{name}` `{better}`."
        elif demand.number and words_for("identifiers").isdisjoint(words_of(name)[-1:]):
            yield (
                f"`{name}` is a string, but the code reads it with `{demand.number}()`",
                f"Make `{name}` {'an integer' if demand.number == 'int' else 'a number'} (`{name}: {demand.number}`).",
            )
        elif re.search(r"(?i)\b(?:as|must be) (?:a number|an integer|a float)(?:\.?$|\. | between )", argument.prose):
            yield f"`{name}` is a string, but its description asks for a number", f"Give `{name}` a numeric type."
    if not argument.is_required and (demand.is_needed or _is_called_required(argument)):
        source = "the code refuses to work without it" if demand.is_needed else "its description calls it required"
        cure = f"Remove the default of `{name}`." if is_python else f'Add "{name}" to `required`.'
        yield f"`{name}` is optional, but {source}", cure


def _listed_choices(argument: Argument) -> list[str]:
    prose = argument.prose
    found = re.findall(_QUOTED_CHOICES, prose) or re.findall(_BARE_CHOICES, prose)
    if len(found) != 1 or re.search(_OPEN_ENDED, prose):
        return []
    choices = list(dict.fromkeys(each.strip("\"'`") for each in re.split(_AND_THEN, found[0])))
    default = argument.schema.get("default")
    return choices if not default or default in choices else []


def _is_called_required(argument: Argument) -> bool:
    return (
        argument.schema.get("default") in (None, "")
        and bool(re.search(r"(?i)^required[.:]|\(required\)\.?$|\. required\.?$", argument.prose))
        and not re.search(r"(?i)\b(?:if|when|for|unless|either|or|only|with)\b", argument.prose)
    )


def _listing(choices: Sequence[str]) -> str:
    shown = [json.dumps(choice, ensure_ascii=False) for choice in choices[:_MAX_SHOWN]]
    return ", ".join(shown + ["…"] * (len(choices) > _MAX_SHOWN))
