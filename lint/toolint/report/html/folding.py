"""Cuts a large role-by-tool matrix down to what tells its roles apart.

A tool that only one role has needs no row. Roles that share no tool need no common table. In each table that is left,
equal columns become one, and so do equal rows.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from toolint.model import RoleKind
from toolint.report.html.outline import Outline, RoleEntry, ToolEntry
from toolint.report.parts.matrix import MISSING, UNSURE, tool_order

_MOST_WHOLE_ROWS = 12
_MOST_WHOLE_COLUMNS = 6
_T = TypeVar("_T")


class Table(NamedTuple):
    columns: list[list[RoleEntry]]  # the roles of one column look alike in every row
    rows: list[list[str]]  # and the tools of one row in every column


class Folded(NamedTuple):
    tables: list[Table]
    own: dict[RoleEntry, list[str]]  # the tools that are in no table, under the one role that has each


def folded(outline: Outline) -> Folded:
    roles, tools = outline.roles, outline.tools
    if tools and len(tools) <= _MOST_WHOLE_ROWS and len(roles) <= _MOST_WHOLE_COLUMNS:
        rows = [[name] for name in tool_order([role.cells for role in roles])]
        return Folded([Table([[role] for role in roles], rows)], {})
    shared: dict[str, list[RoleEntry]] = {}
    own: dict[RoleEntry, list[str]] = {role: [] for role in roles}
    for name, tool in tools.items():
        concerned = _concerned(tool)
        states = {role.cells[name].state for role in concerned}
        if MISSING in states or (len(concerned) > 1 and states != {UNSURE}):
            shared[name] = concerned
        elif holder := next((role for role in (*concerned, *tool.roles) if role.has(name)), None):
            own[holder].append(name)
    tables = [_table([role for role in roles if role in family], shared) for family in _families(shared.values())]
    tables.sort(key=lambda table: (not has_missing(table), -sum(map(len, table.columns))))
    return Folded(tables, {role: names for role, names in own.items() if names})


def has_missing(table: Table) -> bool:
    return any(_is_missed(table.rows[0][0], column) for column in table.columns)


def _concerned(tool: ToolEntry) -> list[RoleEntry]:
    """The sweep is given every tool, so it would join all the tables into one."""
    return [role for role in tool.roles if role.facts.role.kind is not RoleKind.SWEEP or _is_missed(tool.name, [role])]


def _families(groups: Iterable[list[RoleEntry]]) -> list[set[RoleEntry]]:
    """Joins the groups that have a role in common."""
    families: list[set[RoleEntry]] = []
    for group in groups:
        joined = set(group).union(*(family for family in families if not family.isdisjoint(group)))
        families = [*(family for family in families if family.isdisjoint(group)), joined]
    return families


def _table(roles: Sequence[RoleEntry], shared: dict[str, list[RoleEntry]]) -> Table:
    names = [name for name in tool_order([role.cells for role in roles]) if name in shared and shared[name][0] in roles]
    columns = [[role] for role in roles]
    if len(roles) > _MOST_WHOLE_COLUMNS:
        columns = _grouped(roles, lambda role: tuple(_look(role, name) for name in names))
        # A narrow screen shows only the first few.
        columns.sort(key=lambda column: not any(_is_missed(name, column[:1]) for name in names))

    def pattern(name: str) -> Hashable:
        return name if _is_missed(name, roles) else tuple(_look(column[0], name) for column in columns)

    rows = _grouped(names, pattern)
    rows.sort(key=lambda row: (not _is_missed(row[0], roles), -sum(role.has(row[0]) for role in roles)))
    return Table(columns, rows)


def _is_missed(name: str, roles: Iterable[RoleEntry]) -> bool:
    return any(name in role.cells and role.cells[name].state == MISSING for role in roles)


def _look(role: RoleEntry, name: str) -> Hashable:
    """All that a cell shows, short of its tooltip."""
    cell = role.cells.get(name)
    return (cell.state, bool(cell.when)) if cell else role.facts.role.is_complete


def _grouped(items: Iterable[_T], key: Callable[[_T], Hashable]) -> list[list[_T]]:
    groups: dict[Hashable, list[_T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return [*groups.values()]
