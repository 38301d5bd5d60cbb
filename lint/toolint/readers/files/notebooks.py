"""Says which notebooks, and which of their cells, may hold part of an agent but were not read."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from toolint.model import Fault, Gap, Role, Scope, Span
from toolint.project.files import Unreadable
from toolint.project.scans import has_sign
from toolint.project.scope_paths import ending_in
from toolint.readers.context import Context
from toolint.readers.frameworks.catalogue import EVERY_SIGN

_NOTEBOOKS = ending_in([".ipynb"])


def with_unread_notebooks(context: Context, scope: Scope) -> Scope:
    gaps, faults = list(scope.gaps), list(scope.faults)
    for path in context.paths.unreadable(_NOTEBOOKS):
        refusal = context.files.refusal(path)
        if refusal and (not refusal.opening or has_sign(refusal.opening, *EVERY_SIGN)):
            if refusal.is_broken:
                faults.append(Fault(Span(path), path, refusal.reason))
            else:
                gaps.append(Gap(Span(path), f"it was left out, since {refusal.reason}", "file"))
    return replace(scope, gaps=tuple(gaps), faults=tuple(dict.fromkeys(faults)))


def with_unread_cells(context: Context, scope: Scope) -> Scope:
    """A broken cell is no error, since tutorials leave blanks to fill in. But it may have been meant to add a tool."""
    gaps, lost_tools = list(scope.gaps), dict[str, Gap]()
    homes = {role.span.file for role in scope.roles}
    for path in context.paths.passing(_NOTEBOOKS, has_sign, *EVERY_SIGN):
        from toolint.syntax.python.cells import runnable

        with suppress(Unreadable):  # the Python reader has said why
            for span, reason, text, is_broken in runnable(context.files.read_source(path), path).left_out:
                gap = Gap(span, f"this cell was left out, since {reason.rstrip('.')}", "file")
                if is_broken and "tool" in text.lower() and path in homes and path not in lost_tools:
                    lost_tools[path] = gap._replace(about="tools")
                elif is_broken or has_sign(text.encode(), *EVERY_SIGN):
                    gaps.append(gap)

    def doubted(role: Role) -> Role:
        gap = lost_tools.get(role.span.file)
        return replace(role, gaps=(*role.gaps, gap)) if gap else role

    return replace(scope, gaps=tuple(gaps), roles=tuple(map(doubted, scope.roles)))
