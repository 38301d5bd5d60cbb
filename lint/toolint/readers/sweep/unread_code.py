"""Finds source files that define tools in a language that we don't read, so that a run is no false all-clear."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from toolint.model import Scope, Span
from toolint.project.notebooks import PYTHON_SUFFIXES
from toolint.project.scans import has_match
from toolint.project.scope_paths import ending_in
from toolint.project.scripts import SCRIPT_SUFFIXES
from toolint.readers.context import Context
from toolint.readers.sweep.defined_names import CODE_SUFFIXES

_QUOTED = r"""["'`]([\w.-]+)["'`]"""
_PROSE = r"""["'`]\w+ \w+ """
_DEFINES_A_TOOL = "|".join(
    (
        rf"""(?i:description)["']?[\s:=(]+{_PROSE}[\s\S]{{0,2000}}?(?i:input_?schema)["']?\s*[:=(]""",
        rf"""[tT]ool\(\s*(?:["'][\w.-]+["'],\s*)?(?:[^()]{{0,200}}?(?i:description)[\s:=(]+)?{_PROSE}""",
        rf"""(?:#\[tool|@Tool)\([^()]{{0,200}}?{_PROSE}""",
        r"\[McpServerTool[\](,]",
    )
)


def with_unread_code(context: Context, scope: Scope) -> Scope:
    """A file that spells a recording's text is left out. If that is stale, its own Gap says so."""
    recorded = {file for role in scope.roles if role.recorded for file in role.reads}
    found = _definitions(context, {tool.name for tool in scope.tools})
    return replace(scope, unread_code=tuple(span for span in found if span.file not in recorded))


def _definitions(context: Context, known: set[str]) -> Iterator[Span]:
    """A file that spells a known tool's name is left out: its tools were saved as data, or it only displays them."""
    paths, unread = context.paths, ending_in(CODE_SUFFIXES - {*PYTHON_SUFFIXES, *SCRIPT_SUFFIXES})
    for path in paths.in_order(*(paths.passing(unread, has_match, _DEFINES_A_TOOL, word) for word in ("ool", "OOL"))):
        text = context.files.read_for_signs(path).decode(errors="replace")
        if (found := re.search(_DEFINES_A_TOOL, text)) and known.isdisjoint(re.findall(_QUOTED, text)):
            line = text.count("\n", 0, found.start()) + 1
            yield Span(path, line, 1, line, 1)
