"""Finds the project's tool classes: those shaped or named like a tool, and all that descend from one."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from toolint.index.facts import Definition, last_part
from toolint.index.lookups import Index
from toolint.readers.builder.own_tools import DESCRIPTIONS, NAMES, SCHEMAS

_TOOL_CLASS = r"Tool(?:s?Base)?\d*$"


def tool_classes(index: Index, paths: Sequence[str]) -> list[tuple[str, Definition]]:
    """Each with its file. `paths` are the files that may hold the first of a family."""
    found = {each: path for path in paths for each in _classes_in(index, path) if _is_like_a_tool(each)}
    asked: set[str] = set()
    while fresh := {each.name for each in found} - asked:
        asked |= fresh
        for path in sorted({path for name in fresh for path in index.spelling(name)}):
            heirs = (each for each in _classes_in(index, path) if not fresh.isdisjoint(map(last_part, each.bases)))
            found |= dict.fromkeys(heirs, path)
    return sorted(((path, each) for each, path in found.items()), key=lambda pair: (pair[0], pair[1].line))


def _classes_in(index: Index, path: str) -> Iterator[Definition]:
    return (each for each in index.facts(path).matching(r"\n[ \t]+class \w+[(:]") if each.kind == "class")


def _is_like_a_tool(definition: Definition) -> bool:
    if any(re.search(_TOOL_CLASS, name) for name in (definition.name, *definition.bases)):
        return True
    members = {*(write.target for write in definition.writes), *(each.name for each in definition.doings.inner)}
    return not any(map(members.isdisjoint, (NAMES, DESCRIPTIONS, (*SCHEMAS, "inputs"))))
