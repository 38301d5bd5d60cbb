"""Looks a third-party value up in `prebuilt_tables/`, which `scripts/prebuilt_tools.py` writes.

A table maps a spelling (`Class()`, `factory()`, `module.function`, `Class().method`) to its rows, newest first:

- `in`: the releases that it holds for
- `tools`: each as a name, parameters and, if flags decide, a test: a flag, "?" or `["or" | "and" | "not", ...]`
- `takes`: the parameters of the constructor or factory; `on`: the flags among them that are on by default
- `key`: a variable that it builds without but can't work without, then the keywords that stand in for it
- `menu`: in place of `tools`, the tools for each string in the first argument
- `selects`: a keyword that lists the tools to keep; `filters`: it obeys `include_tools` and `exclude_tools`
- `renames`: it obeys `name`; `loads`: it adds tools at run time
- `narrows`: any argument may change its parameters; `fixes`: a keyword removes its namesake
"""

from __future__ import annotations

import json
import re
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from toolint.config.dependencies import Dependencies
from toolint.evaluate.core.values import MISSING, Args, Class, External, Function, Instance, Unknown, Value, or_default
from toolint.evaluate.python import facts

TableRow = dict[str, Any]

_DISTRIBUTIONS = {
    "agno": "agno",
    "crewai_tools": "crewai-tools",
    "langchain": "langchain-community",  # these two re-export its tools, or did
    "langchain_classic": "langchain-community",
    "langchain_community": "langchain-community",
    "langchain_exa": "langchain-exa",
    "langchain_experimental": "langchain-experimental",
    "langchain_tavily": "langchain-tavily",
    "pydantic_ai.common_tools": "pydantic-ai-slim",
    "smolagents": "smolagents",
    "strands_tools": "strands-agents-tools",
}
_LABELS = ("__doc__", "__name__", "__qualname__", "__module__")


class Prebuilt(NamedTuple):
    """A listed tool or toolkit, as the project builds it."""

    label: str
    distribution: str
    rows: list[TableRow]  # those that fit the arguments and the pinned version
    call: Args | None
    keywords: dict[str, Value]  # with what was assigned to the object later

    def argument(self, row: TableRow, name: str, default: Value = None) -> Value:
        positional = dict(zip(row.get("takes", "").split(), self.call.positional if self.call else (), strict=False))
        rest = self.call and self.call.open
        absent = rest.derived(f"[{name!r}]") if rest else default
        return or_default(self.keywords.get(name, positional.get(name, MISSING)), absent)


@cache
def _table(distribution: str) -> dict[str, list[TableRow]]:
    path = Path(__file__).parent / "prebuilt_tables" / f"{distribution}.json"
    names: dict[str, list[TableRow]] = json.loads(path.read_bytes())["names"]
    return names


def _spelling(value: Value) -> str:
    if isinstance(value, External):
        return value.name
    if isinstance(value, Instance):
        if value.cls and not value.model and _only_wraps(value.cls):
            return _spelling(value.cls.foreign[0]) + "()"
        return "" if value.cls or value.model else value.type_name + "()"
    if isinstance(value, Unknown) and value.call and isinstance(value.owner, External):
        return re.sub(r"\.from_\w+$", "", value.owner.name) + "()"
    # The symbol tells a plain attribute from a merger of two.
    if isinstance(value, Unknown) and isinstance(value.owner, Instance) and not value.symbol[1:].isdigit():
        return f"{_spelling(value.owner)}.{value.attribute}"
    return ""


def _only_wraps(cls: Class) -> bool:
    """Whether a subclass of one library class only adds private methods that take whatever they are given."""
    members = [(name, member) for own in cls.mro for name, member in own.attrs.items() if name not in _LABELS]
    return (
        len(cls.foreign) == 1
        and isinstance(cls.foreign[0], External)
        and not any(own.fields for own in cls.mro)
        and all(
            re.match("_(?!_)", name) and isinstance(member, Function) and facts.signature_of(member).takes_any_keyword
            for name, member in members
        )
    )


def look_up(value: Value, dependencies: Dependencies) -> Prebuilt | None:
    spelling = _spelling(value)
    distribution = next((name for package, name in _DISTRIBUTIONS.items() if spelling.startswith(package + ".")), None)
    if distribution is None:
        return None
    table, parts = _table(distribution), spelling.split(".")
    rows = table.get(".".join(parts[-2:])) or (None if "()" in parts[-2] else table.get(parts[-1]))
    if not rows:
        return None
    call = value.call if isinstance(value, (Instance, Unknown)) else None
    keywords = value.attrs if isinstance(value, Instance) else call.keywords if call else {}
    taken = [keywords.keys() & set(row.get("takes", "").split()) for row in rows]
    rows = [row for row, names in zip(rows, taken, strict=True) if len(names) == max(map(len, taken))]
    if (major := dependencies.major_version(distribution)) is not None:
        rows = [row for row in rows if any(each.startswith(f"{major}.") for each in row["in"])] or rows
    return Prebuilt(parts[-1].removesuffix("()"), distribution, rows, call, keywords)
