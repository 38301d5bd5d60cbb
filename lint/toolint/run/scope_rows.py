"""A Scope, or its findings, as a table of plain values, and back.

Every scope makes this trip, also without a cache. The rules then start from the same Conditions whether it was read or
stored, and the evaluator's heap can go.

A row is a number, a string or None, or else a list: the name of a type, then the numbers of earlier rows.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from dataclasses import fields, is_dataclass
from enum import Enum
from itertools import chain
from typing import Any

from toolint.model import FALSE, TRUE, Condition, Finding, Piece, Scope, Span, Text
from toolint.model.condition import current_table
from toolint.syntax.documents import Located, Rendered, Unresolved

Rows = list[Any]

# Importing Scope has imported every class that one can hold.
_TYPES: dict[str, Any] = {
    name: each
    for module in [module for name, module in sys.modules.copy().items() if name.startswith("toolint.model.")]
    for name, each in vars(module).items()
    if isinstance(each, type) and each.__module__ == module.__name__
}
_NAMED_TUPLES = frozenset(each for each in _TYPES.values() if issubclass(each, tuple))
_COLLECTIONS: dict[str, Callable[[Iterable[Any]], object]] = {
    each.__name__: each for each in (frozenset, list, set, tuple)
}
_CONSTANTS = (None, TRUE, FALSE)  # what the first rows stand for
_LEFT_OUT = -1  # a field that holds a function keeps its default; only readers call those
_PIECE_FIELDS = len(Piece._fields)


def rows_of(value: Scope | list[Finding]) -> Rows:
    """Call it in the table of its Conditions. JSON holds the result, unless a schema has a date or the like."""
    writer = _Writer()
    writer.number(value)
    return [*writer.rows, current_table().atom_count]


class _Writer:
    def __init__(self) -> None:
        self.rows: Rows = [None] * len(_CONSTANTS)
        self._by_identity = {id(each): at for at, each in enumerate(_CONSTANTS)}
        self._by_value: dict[object, int] = {}

    def number(self, value: Any) -> int:
        if (found := self._by_identity.get(id(value))) is None:
            found = self._by_identity[id(value)] = self._written(value)
        return found

    def _written(self, value: Any) -> int:
        kind, number = type(value), self.number
        if kind is str:
            return self._shared(value)
        if kind is Span:
            return self._shared(("Span", number(value.file), *value[1:]))
        if kind is Text:
            return self._shared(("Text", *chain.from_iterable(map(self._piece, value.pieces))))
        if kind in _NAMED_TUPLES:
            return self._shared((kind.__name__, *map(number, value)))
        if kind is Condition:
            return self._condition(current_table().adopt(value))
        if kind in (int, float, bool):
            return self._added(value)
        if kind is dict:
            return self._added(["dict", *(number(each) for pair in value.items() for each in pair)])
        if kind in _COLLECTIONS.values():
            return self._added([kind.__name__, *map(number, value)])
        if kind in (Located, Rendered):
            source = value.origin if kind is Located else value.text
            return self._added([kind.__name__, self._shared(str(value)), number(source)])
        if kind is Unresolved:
            return self._added(["Unresolved", number(value.reason), number(value.span)])
        if kind is not _TYPES.get(kind.__name__):
            return self._added(["itself", _Opaque(value)])
        if isinstance(value, Enum):
            return self._added([kind.__name__, value.name])
        parts = (getattr(value, each.name) for each in fields(value))
        return self._added([kind.__name__, *(_LEFT_OUT if callable(each) else number(each) for each in parts)])

    def _condition(self, top: Condition) -> int:
        """Without recursion, since a formula may be thousands of atoms deep."""
        known, pending = self._by_identity, [top]
        while pending:
            node = pending.pop()
            if id(node) in known:
                continue
            if id(node.yes) in known and id(node.no) in known:
                row = ("Condition", self.number(node.atom), node.rank, known[id(node.yes)], known[id(node.no)])
                known[id(node)] = self._added(row)
            else:
                pending += (node, node.yes, node.no)
        return known[id(top)]

    def _piece(self, piece: Piece) -> tuple[int, ...]:
        """A piece that its origin spells is given by its length, as a negative number."""
        spelling, origin, offset, when, hole, via, shuffled = piece
        number = self.number
        own = -len(spelling) if origin and origin.value.startswith(spelling, offset) else self._shared(str(spelling))
        # Row 0 is None, which these nearly always are.
        rare = (number(hole), number(via), number(shuffled)) if hole or via or shuffled else (0, 0, 0)
        return own, number(origin), offset, number(when), *rare

    def _shared(self, row: object) -> int:
        if (found := self._by_value.get(row)) is None:
            found = self._by_value[row] = self._added(row)
        return found

    def _added(self, row: object) -> int:
        self.rows.append(row)
        return len(self.rows) - 1


class _Opaque:
    """Keeps JSON from turning a value into one of another type."""

    def __init__(self, value: object) -> None:
        self.value = value


def scope_from(rows: Rows, moved: Callable[[Span], Span]) -> Scope:
    """Call it in a new table of Conditions. `moved` says where each place is now."""
    current_table().atom_count = rows[-1]
    scope: Scope = _value_of(rows, moved)
    return scope


def findings_from(rows: Rows) -> list[Finding]:
    return list(_value_of(rows, lambda span: span))


def _value_of(rows: Rows, moved: Callable[[Span], Span]) -> Any:
    table, made = current_table(), list[Any](_CONSTANTS)
    for row in rows[len(_CONSTANTS) : -1]:
        if not isinstance(row, (list, tuple)):
            made.append(row)
        elif row[0] == "Span":
            made.append(moved(Span(made[row[1]], *row[2:])))
        elif row[0] == "Condition":
            made.append(table.restore(made[row[1]], row[2], made[row[3]], made[row[4]]))
        elif row[0] == "Text":
            made.append(Text(_piece(made, *row[at : at + _PIECE_FIELDS]) for at in range(1, len(row), _PIECE_FIELDS)))
        else:
            made.append(_built(made, row[0], row[1:]))
    return made[-1]


def _piece(made: list[Any], own: int, origin: int, offset: int, when: int, hole: int, via: int, shuffled: int) -> Piece:
    spelling = made[own] if own >= 0 else made[origin].value[offset : offset - own]
    return Piece(spelling, made[origin], offset, made[when], made[hole], made[via], made[shuffled])


def _built(made: list[Any], name: str, numbers: Any) -> object:
    if name == "itself":
        return numbers[0].value
    kind = _TYPES.get(name)
    if kind and kind in _NAMED_TUPLES:
        return kind._make(map(made.__getitem__, numbers))
    if kind and issubclass(kind, Enum):
        return kind[numbers[0]]
    if kind and is_dataclass(kind):
        given = zip(fields(kind), numbers, strict=True)
        return kind(**{field.name: made[number] for field, number in given if number != _LEFT_OUT})  # type: ignore[operator]
    parts = [made[number] for number in numbers]
    if name == "dict":
        return dict(zip(parts[::2], parts[1::2], strict=True))
    if name == "Unresolved":
        return Unresolved(*parts)
    if name in _COLLECTIONS:
        return _COLLECTIONS[name](parts)
    string, field = (Located(parts[0]), "origin") if name == "Located" else (Rendered(parts[0]), "text")
    setattr(string, field, parts[1])
    return string
