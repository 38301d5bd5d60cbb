"""`show --since` for a pull request.

A user's text stands only in a fenced block, or in `<code>` within a block of HTML. GitHub reads neither as Markdown,
and makes no mention or link of it.
"""

from __future__ import annotations

import html
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate

from toolint.report import step_summary
from toolint.report.changes import outline
from toolint.report.changes.diff_lines import diff_lines, point_lines
from toolint.run.compare.result import Comparison
from toolint.safety.escapes import safe

MAX_BYTES = step_summary.MAX_BYTES - 1024  # the action may add a line
_WIDTH = 124
_MOST_LINES = (400, 40, 0)  # of one diff: the first with which everything fits
_MOST_OPEN = 20  # a longer diff is folded away
_LEFT_OUT = "The rest is not shown, for lack of room. `--format json` has it all.\n"


def rendered(comparison: Comparison, *, is_whole: bool = False, room: int = MAX_BYTES) -> str:
    """At most `room` bytes. Diffs give way first, since the tools matter most."""
    verdict = f"<p>Since {_code(comparison.ref)}: {outline.verdict(comparison)}</p>\n"
    if not comparison.roles:
        return verdict
    sections = outline.sections(comparison, with_new_prompts=is_whole)
    for most in (None, *_MOST_LINES) if is_whole else _MOST_LINES:
        blocks = ["### What the agents see\n", verdict, *("\n".join(_section(each, most)) for each in sections)]
        blocks += _tokens(comparison)
        if len((whole := "\n".join(blocks)).encode()) <= room:
            return whole
    sizes = accumulate((len(block.encode()) + 1 for block in blocks), initial=len(_LEFT_OUT))
    return "\n".join([*blocks[: sum(size <= room for size in sizes) - 1], _LEFT_OUT])


def _section(section: outline.Section, most: int | None) -> Iterator[str]:
    title, names = section.title[0].upper() + section.title[1:], _names(section.roles, section.more)
    yield f"<h4>{title} {names}</h4>\n" if len(section.roles) == 1 else f"<h4>{title}</h4>\n<p>{names}</p>\n"
    if section.points:
        yield _fenced(point_lines(section.points, _WIDTH))
    for diff in section.diffs:
        lines = list(diff_lines(diff.hunks, _WIDTH, most))
        yield f"<details{' open' * (len(lines) <= _MOST_OPEN)}><summary>{_code(diff.title)}</summary>\n"
        yield _fenced(lines)
        yield "</details>\n"


def _tokens(comparison: Comparison) -> Iterator[str]:
    if rows := outline.token_rows(comparison):
        cells = ((row.change, row.totals.replace("->", "&rarr;"), _names(row.roles, row.more)) for row in rows)
        body = "".join(f"<tr><td>{'</td><td>'.join(each)}</td></tr>\n" for each in cells)
        title = outline.token_title(comparison).capitalize()
        yield f"<h4>{title}</h4>\n<table>\n<tr><th>Change</th><th>Total</th><th>Roles</th></tr>\n{body}</table>\n"


def _fenced(lines: Iterable[outline.Point]) -> str:
    body = "".join(f"{line}\n" for _, line in lines)
    fence = "`" * max((len(run) + 1 for run in re.findall("```+", body)), default=3)
    return f"{fence}diff\n{body}{fence}\n"


def _names(roles: list[str], more: int) -> str:
    return ", ".join(map(_code, roles)) + (f" and {more:,} more" if more else "")


def _code(text: str) -> str:
    return f"<code>{html.escape(safe(text))}</code>"
