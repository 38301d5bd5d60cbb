"""What Hermes Agent offers a model. The facts are in `hermes_tools.toml`."""

from __future__ import annotations

from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Any

from toolint.model import TRUE, Condition, Kind, Offer, SearchPolicy, Span, Tool
from toolint.model.condition import atom
from toolint.project.shipped import shipped

CORE = "hermes-cli"


def _facts() -> dict[str, Any]:
    return shipped(__file__, "hermes_tools.toml")


def names(key: str) -> list[str]:
    return str(_facts()[key]).split()


def is_toolset(name: str) -> bool:
    return name in _facts()["toolsets"] or name.startswith("hermes-") or name in ("all", "*")


def tools_of(toolsets: Iterable[str]) -> set[str]:
    table = _facts()["toolsets"]
    found: set[str] = set()
    for name in filter(is_toolset, toolsets):
        if name in ("all", "*"):
            return tools_of(table)
        for entry in table.get(name, table[CORE]).split():
            found |= tools_of([entry[1:]]) if entry.startswith("+") else {entry}
    return found


def all_tools() -> set[str]:
    return tools_of(["all"]) | set(names("bridge"))


def tool(name: str, place: Span) -> Tool:
    """Its parameters differ from release to release, so they are known but never held to be complete."""
    tokens, parameters = _facts()["tools"].get(name, (None, ""))
    schema = {"type": "object", "properties": {each: {} for each in parameters.split()}}
    return Tool(name, place, schema=schema, schema_is_complete=False, builtin=True, tokens=tokens)


def at_run_time(what: str) -> Condition:
    return atom(Kind.UNCLEAR, f"hermes:{what}", f"Hermes enables {what}", f"Hermes leaves out {what}")


def offer(name: str, place: Span) -> Offer:
    gate = next((pattern for pattern in names("gated") if fnmatchcase(name, pattern)), None)
    return Offer(tool(name, place), at_run_time(f"`{gate}`") if gate else TRUE)


def search_policy(loads: object, place: Span) -> SearchPolicy:
    return SearchPolicy(
        "Hermes",
        tuple(names("bridge")),
        matcher="bm25",
        tokenizer="ascii",
        fields=("name", "description", "parameter_names"),
        loads=loads if isinstance(loads, int) and loads > 0 else _facts()["search_limit"],
        joins_request=False,
        place=place,
    )
