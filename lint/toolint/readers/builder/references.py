"""Finds the tools that a data file names by a reference into the project's code, such as `app.tools:ReadFile`."""

from __future__ import annotations

from functools import reduce

from toolint.evaluate.core.values import Instance, Unknown, Value
from toolint.model import Gap, Offer, Span
from toolint.readers.builder.any_tools import offer_any
from toolint.readers.builder.reading import Reading
from toolint.readers.builder.role_builder import RoleBuilder


def tools_referenced(reading: Reading, file: str, spelling: str, at: Span) -> tuple[frozenset[str], list[Offer | Gap]]:
    """The files that were read for it, and its tools. There are none if the project has no such module or name."""
    it, (dotted, _, path) = reading.it, spelling.partition(":")
    location = it.importer.search_path.find(file, dotted, 0, path.split(".")[:1])
    if location is None:
        return frozenset(), []
    module, subject = it.importer.load(location), Instance("role")
    subject.span = at
    with it.unconditionally(module.env):
        start: Value = module
        value = reduce(it.attribute, path.split("."), start)
        builder = RoleBuilder(reading, subject, "")
        if not isinstance(value, Unknown):
            offer_any(builder, value)
    return it.used_by([module.file]) - {""}, [*builder.offers, *(gap for _, gap in builder.gaps)]
