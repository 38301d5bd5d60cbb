"""`show --since` for a terminal. It is always styled; the command line strips the styles where they are unwanted."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator

from click import style

from toolint.report.changes import outline
from toolint.report.changes.diff_lines import diff_lines, point_lines
from toolint.report.parts.wrapping import wrapped
from toolint.run.compare.result import Comparison
from toolint.safety.escapes import safe

_MOST_LINES = 60  # of one diff
_COLOURS = {"+": "green", "-": "red", "!": "yellow", "?": "magenta", "@": "blue"}


def rendered(comparison: Comparison, *, is_whole: bool = False, width: int = sys.maxsize) -> str:
    """With `is_whole`, no diff is cut, and a new role has its prompt. In a pipe, no line is broken."""
    most = None if is_whole else _MOST_LINES
    blocks = [[safe(f"Since `{comparison.ref}`: {outline.verdict(comparison)}")]]
    sections = outline.sections(comparison, with_new_prompts=is_whole)
    blocks += (list(_section(section, width, most)) for section in sections)
    if rows := outline.token_rows(comparison):
        blocks.append([style(outline.token_title(comparison), bold=True), *_tokens(rows, width)])
    if most and any(len(diff.hunks) - 1 + sum(map(len, diff.hunks)) > most for it in sections for diff in it.diffs):
        blocks.append(["`--role NAME` shows a role's diffs whole."])
    return "\n".join("".join(f"{line}\n" for line in block) for block in blocks)


def _section(section: outline.Section, width: int, most: int | None) -> Iterator[str]:
    heading = f"{section.title}{'' if section.title.endswith('role') else ':'} {_names(section.roles, section.more)}"
    yield from (style(line, bold=True) for line in wrapped(heading, width, "", "    "))
    yield from _coloured(point_lines(section.points, width - 2), "  ")
    for title, hunks in section.diffs:
        yield f"  {style(safe(title), bold=True)}:"
        yield from _coloured(diff_lines(hunks, width - 4, most), "    ")


def _coloured(lines: Iterable[outline.Point], indent: str) -> Iterator[str]:
    return (line and indent + (style(line, fg=_COLOURS[sign]) if sign in _COLOURS else line) for sign, line in lines)


def _tokens(rows: list[outline.TokenRow], width: int) -> Iterator[str]:
    digits = max(len(row.change) for row in rows)
    for change, totals, roles, more in rows:
        words = _names(roles, more) + (f" ({totals})" if totals else "")
        yield from wrapped(words, width, f"  {change:>{digits}}  ", " " * (digits + 4))


def _names(roles: list[str], more: int) -> str:
    return ", ".join(roles) + (f" and {more:,} more" if more else "")
