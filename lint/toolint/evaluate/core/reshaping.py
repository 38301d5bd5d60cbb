"""Trims, splits and re-cases a Text, keeping each character's origin and Condition."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from toolint.evaluate.core import containers
from toolint.evaluate.core.choices import options
from toolint.evaluate.core.splicing import joined
from toolint.evaluate.core.values import MISSING, Choice, Item, Seq, Value
from toolint.model import EMPTY, FALSE, HOLE, TRUE, Piece, Text
from toolint.project.limits import MAX_ITEMS

if TYPE_CHECKING:
    from toolint.evaluate.core.evaluator import Evaluator


def trimmed(text: Text, characters: str | None = None, *, start: bool = True, end: bool = True) -> Text:
    if start:
        text = Text(_trimmed(text.pieces, characters, at_start=True))
    return Text(_trimmed(text.pieces[::-1], characters, at_start=False)[::-1]) if end else text


def _trimmed(pieces: Sequence[Piece], characters: str | None, *, at_start: bool) -> list[Piece]:
    """Pieces from the outside in. The margin of one stays only where something else lies further out."""
    kept: list[Piece] = []
    covered = FALSE
    for index, piece in enumerate(pieces):
        if covered is TRUE:
            return [*kept, *pieces[index:]]
        size = len(piece.text)
        edge = size - len(piece.text.lstrip(characters)) if at_start else len(piece.text.rstrip(characters))
        margin, core = (piece.cut(0, edge), piece.cut(edge, size))[:: 1 if at_start else -1]
        kept += [piece] if piece.when.implies(covered) else [margin.under(piece.when & covered), core]
        if core.text:
            covered |= piece.when
    return kept


def parts(it: Evaluator, text: Text, spans: list[tuple[int, int]]) -> Seq:
    items = []
    it.steps += len(spans) >> 1
    if len(spans) > MAX_ITEMS:
        return containers.collect(it, [Item(TRUE, it.unknown("list", "it has too many items"), many=True)])
    for start, end in spans:
        part = text.slice(start, end)
        unknown = it.unknown_in(part)
        when = part.present() if part.is_conditional else TRUE
        items.append(Item(when, unknown.derived(".split()"), True) if unknown else Item(when, part.given(when)))
    return containers.collect(it, items)


def alternatives(it: Evaluator, value: Choice, convert: Callable[[Value], Text]) -> Text:
    live = [(when, option) for when, option in options(value) if option is not MISSING and it.narrow(when) is not FALSE]
    return joined(it, [convert(option).only_when(when if len(live) > 1 else TRUE) for when, option in live])


def dedent(text: Text, *, docstring: bool = False) -> Text:
    """`textwrap.dedent`, or `inspect.cleandoc`."""
    if "\n" not in text.flat:
        return text.slice(len(text.flat) - len(text.flat.lstrip(" \t")))
    indents = list(re.finditer(r"^[ \t]*(?=(\S)?)", text.flat, re.MULTILINE))
    margins = [len(indent[0]) for indent in indents[docstring:] if indent[1] and (indent[0] or indent[1] != HOLE)]
    margin = min(margins, default=0)
    if margin == 0 and not docstring:
        return text
    parts, position = [], 0
    for indent in indents:
        whole = not indent[1] or (docstring and indent.start() == 0)
        if not indent[0]:
            continue
        parts.append(text.slice(position, indent.start()))
        position = indent.end() if whole else min(indent.start() + margin, indent.end())
    result = Text.concat([*parts, text.slice(position)])
    if not docstring:
        return result
    return result.slice(len(result.flat) - len(result.flat.lstrip("\n")), len(result.flat.rstrip("\n"))) or EMPTY


def in_case(text: Text, name: str) -> Text:
    """`name` is a method of `str`, such as `lower`."""
    changed: str = getattr(text.flat, name)()
    if len(changed) != len(text.flat):
        return Text(p._replace(text=getattr(p.text, name)(), origin=None) for p in text.pieces)
    pieces, position = [], 0
    for piece in text.pieces:
        pieces.append(piece._replace(text=changed[position : position + len(piece.text)]))
        position += len(piece.text)
    return Text(pieces)
