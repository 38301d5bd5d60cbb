"""Decides which failed registry lookups were meant to find a tool.

In `[TOOLS[n] for n in names if n in TOOLS]`, a misspelt name is dropped silently. It counts as a tool name only if the
other names in the list did give tools of the role, and nothing else in the project explains it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from toolint.evaluate.core.failed_lookups import Skip
from toolint.evaluate.core.values import name_of
from toolint.evaluate.python.interpreter import Interpreter
from toolint.model import Offer, Text
from toolint.project.scans import has_match
from toolint.project.scope_paths import PYTHON


def skipped_tool_names(it: Interpreter, skips: Iterable[Skip], offers: Iterable[Offer]) -> Iterator[Text]:
    known = {name for offer in offers for name in (offer.tool.name, *offer.tool.aliases)}
    for skip in skips:
        if any(table.open or table.strays for table in skip.tables):
            continue
        if all(_stands_for_tool(name, skip, known) for name in skip.found):
            yield from (text for text in skip.names if not _may_be_real(it, text.flat, skip))


def fallback_tool_names(it: Interpreter, offers: Iterable[Offer]) -> frozenset[str]:
    """The defaults of failed lookups in a table of nothing but the role's tool names."""
    known = {offer.tool.name for offer in offers}
    return frozenset(
        name
        for name, table in it.fallbacks.items()
        if table.entries and all(it.string(entry.value) in known for entry in table.entries.values())
        if re.fullmatch(r"\w+_\w+", name)  # a default may also be a plain word, such as "none"
    )


def _stands_for_tool(name: str, skip: Skip, known: set[str]) -> bool:
    """A table of groups, or a filter by tag, is asked for something other than tools."""
    values = [table.entries[name].value for table in skip.tables if name in table.entries]
    return name in known or any(name_of(value) in known for value in values)


def _may_be_real(it: Interpreter, name: str, skip: Skip) -> bool:
    """Whether the name is a pattern, means something to other code, or is defined in code that did not run."""
    if not re.fullmatch(r"[\w-]+", name) or name in it.matched or any(name in table.entries for table in skip.tables):
        return True
    quoted = rf"""["']{name}["']"""
    defined = rf"def {name}\b|(?i:name)\w*(?:: *\w+)? *= *{quoted}|\w\(\s*{quoted}|{quoted}(?:\] *=| *:)|: *{quoted}"
    read = sorted(it.files.record.used.union(it.files.record.outlined).intersection(it.files.record.loaded))
    return any(it.files.scan(path, has_match, defined, name) for path in read) or bool(
        it.index.paths.passing(PYTHON, has_match, defined, name)
    )
