"""Draws the tables of roles against tools. Tools are the rows: there are more of them, and a page scrolls downwards."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from toolint.report.html.folding import Table, folded, has_missing
from toolint.report.html.markup import few, fold, legend, notes, text
from toolint.report.html.outline import Outline, RoleEntry
from toolint.report.parts.matrix import MISSING, UNSURE
from toolint.wording import counted

STATES = {
    "visible": ("●", "visible"),
    "listed": ("◐", "listed by name only"),
    "deferred": ("○", "deferred"),
    MISSING: ("✕", "named but missing"),
    UNSURE: ("?", "named, not known"),
}
_MOST_LEVEL_HEADINGS = 3  # with more columns, their names stand upright
_MOST_UNFOLDED_ROWS = 14
_MOST_UNFOLDED_TABLES = 3
_PREVIEWED = 8


def section(outline: Outline) -> Iterator[str]:
    tables, own = folded(outline)
    yield '<section id="matrix"><h2>Who has what</h2>'
    if tables:
        yield _legend(tables)
    unfolded, folds = 0, []
    for index, table in enumerate(tables):
        roles = [role for column in table.columns for role in column]
        unfolded += len(table.rows)
        is_open = index == 0 or (index < _MOST_UNFOLDED_TABLES and unfolded <= _MOST_UNFOLDED_ROWS)
        if len(tables) == 1:
            yield _table(table, outline)
            continue
        missing = ' <span class="key missing" title="named but missing">✕</span>' if has_missing(table) else ""
        title = f"{counted(sum(map(len, table.rows)), 'tool')}, {counted(len(roles), 'role')}{missing}"
        summary = _summary(title, [role.label for role in roles])
        folds.append(fold(summary, _table(table, outline), is_open=is_open))
    if len(rest := folds[_MOST_UNFOLDED_TABLES:]) > 1:
        folds[_MOST_UNFOLDED_TABLES:] = [fold(f"{len(rest):,} more groups of roles that share tools", "\n".join(rest))]
    yield from folds
    if own:
        title = f"{counted(sum(map(len, own.values())), 'tool')} that no two roles share"
        items = (f"<b>{role.link}</b> {_links(names, outline)}" for role, names in own.items())
        yield fold(_summary(title, [f"{len(names):,} of {role.label}" for role, names in own.items()]), notes(items))
    if not (tables or own):
        yield '<p class="quiet">No tool is known.</p>'
    yield "</section>"


def _legend(tables: Sequence[Table]) -> str:
    pairs = [(column[0], row[0]) for table in tables for column in table.columns for row in table.rows]
    drawn = [role.cells[name] for role, name in pairs if name in role.cells]
    used = {cell.state for cell in drawn}
    keys = [(state, sign, meaning) for state, (sign, meaning) in STATES.items() if state in used]
    if any(cell.when for cell in drawn):
        keys.append(("conditional", "<small>if</small>", "conditional"))
    if any(name not in role.cells and not role.facts.role.is_complete for role, name in pairs):
        keys.append(("open", "&nbsp;", "the role has a gap, and may have it"))
    return legend(f'<span class="key {state}">{sign}</span> {meaning}' for state, sign, meaning in keys)


def _summary(title: str, names: Sequence[str]) -> str:
    more = ", …" if len(names) > _PREVIEWED else ""
    return f'<span>{title}</span> <span class="preview">{", ".join(map(text, names[:_PREVIEWED]))}{more}</span>'


def _links(names: Sequence[str], outline: Outline) -> str:
    return ", ".join(outline.tools[name].link for name in names)


def _table(table: Table, outline: Outline) -> str:
    upright = " upright" if len(table.columns) > _MOST_LEVEL_HEADINGS else ""
    headings = "".join(
        f'<th scope="col" title="{text(first.label)}"><span>{first.link}{f" +{len(rest)}" if rest else ""}</span></th>'
        for first, *rest in table.columns
    )
    rows = "\n".join(
        f'<tr><th scope="row">{_row_heading(row, outline)}</th>'
        f"{''.join(_cell(column, row) for column in table.columns)}</tr>"
        for row in table.rows
    )
    merged = [
        f"{first.link} +{len(rest)}: also {few([role.link for role in rest])}" for first, *rest in table.columns if rest
    ]
    return (
        f'<div class="scroll"><table class="matrix{upright}"><thead><tr><td></td>{headings}</tr></thead>\n'
        f"<tbody>{rows}</tbody></table></div>"
        + (fold("The roles that share a column", notes(merged)) if merged else "")
    )


def _row_heading(row: Sequence[str], outline: Outline) -> str:
    if len(row) == 1:
        return outline.tools[row[0]].link
    return fold(_summary(counted(len(row), "tool"), row), _links(row, outline))


def _cell(column: Sequence[RoleEntry], row: Sequence[str]) -> str:
    role = column[0]
    cell = role.cells.get(row[0])
    if cell is None:
        return "<td></td>" if role.facts.role.is_complete else '<td class="open"></td>'
    sign, meaning = STATES[cell.state]
    title = f"{text(role.label)}: {meaning}"
    if not cell.when:
        return f'<td class="{cell.state}" title="{title}">{sign}</td>'
    is_one = all(each.cells[name].when == cell.when for each in column for name in row)
    title += f" when {text(cell.when)}" if is_one else ", under various conditions"
    return f'<td class="{cell.state} conditional" title="{title}">{sign}<small>if</small></td>'
