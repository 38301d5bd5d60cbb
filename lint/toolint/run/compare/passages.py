"""Texts and schemas as lines, and the diff of those. Lines are compared as they are, and shown with secrets masked."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from toolint.model import TRUE, Atom, Condition, Kind, Piece, Text
from toolint.model.atom import VAGUE
from toolint.run.printable import Printable
from toolint.run.since.changes import hunks_between
from toolint.safety.masking import MASK, covered, holds_secret, masked
from toolint.syntax.documents import Rendered

_CONTEXT = 1  # lines on each side of a change


class Line(NamedTuple):
    sign: Literal["+", "-", " "]
    text: str


Hunk = tuple[Line, ...]


class Passage:
    """`spell(True)` gives the same lines as `spell(False)`, masked. That is slow, and few passages are ever shown."""

    def __init__(self, spell: Callable[[bool], Iterable[str]]) -> None:
        self._spell = spell
        self.lines = tuple(spell(False))

    @cached_property
    def shown(self) -> tuple[str, ...]:
        return tuple(self._spell(True))


def hunks(old: Sequence[Passage], new: Sequence[Passage], context: int = _CONTEXT) -> list[Hunk]:
    edits = hunks_between(*([line for each in side for line in each.lines] for side in (old, new)))
    if not edits:
        return []
    was, now = ([line for each in side for line in each.shown] for side in (old, new))
    found: list[list[Line]] = []
    done = 0
    for edit in edits:
        start, old_start = edit.line - 1, edit.old_line - 1
        if not found or start - done > 2 * context:
            if found:
                found[-1] += (Line(" ", text) for text in now[done : done + context])
            found.append([])
            done = max(start - context, 0)
        found[-1] += (Line(" ", text) for text in now[done:start])
        done = start + len(edit.added)
        found[-1] += (Line("-", text) for text in was[old_start : old_start + len(edit.removed)])
        found[-1] += (Line("+", text) for text in now[start:done])
    found[-1] += (Line(" ", text) for text in now[done : done + context])
    return [tuple(each) for each in found]


def condition_words(when: Condition) -> str | None:
    """None for always. A filter that we could not follow is not quoted, since each refactoring would reword it."""
    if when is TRUE:
        return None
    clear = when.forget(_is_unclear)
    if clear is when:
        return when.describe()
    return "it is picked at run time" + ("" if clear is TRUE else f" and {clear.describe()}")


def of_text(text: Text, printable: Printable) -> Passage:
    """Every branch is there, as `{if ...}...{end}`, so that an edit to the shorter one shows too."""
    return Passage(lambda is_masked: _lines(text, printable, is_masked))


def _lines(text: Text, printable: Printable, is_masked: bool) -> list[str]:
    lines = _spelt(text, None).split("\n")
    # Line ends, trailing spaces and blank lines around the text are the editor's doing.
    filled = [number for number, line in enumerate(lines) if line.strip()]
    shown = _spelt(text, printable).split("\n") if is_masked else lines
    return [line.rstrip() for line in shown[filled[0] : filled[-1] + 1]] if filled else []


def _spelt(text: Text, printable: Printable | None) -> str:
    parts = _masked_parts(printable.text(text)) if printable else list(map(_part, text.pieces))
    marks = {when: _mark(when) for when in {piece.when for piece in text.pieces}}
    runs: list[tuple[str | None, list[str]]] = []
    last = TRUE
    for piece, part in zip(text.pieces, parts, strict=True):
        if not runs or marks[piece.when] != runs[-1][0] or not last.allows(piece.when, TRUE):  # rivals stay apart
            runs.append((marks[piece.when], []))
        runs[-1][1].append(part)
        last = piece.when
    spelt = []
    for mark, run in runs:
        inside = "".join(run)
        if mark and (core := inside.strip()):
            before, _, after = inside.partition(core)
            inside = f"{before}{{{masked(mark) if printable else mark}}}{core}{{end}}{after}"
        spelt.append(inside)
    return "".join(spelt)


def _mark(when: Condition) -> str | None:
    """A tangle of tests would drown the prose, so then only the configuration is named."""
    if when is TRUE:
        return None
    firm = when.forget(lambda tested: tested.kind in VAGUE)
    if firm is when or (when.vagueness == 1 and when.forget(_is_unclear) is when):
        return f"if {when.describe()}"
    return "maybe" if firm is TRUE else f"maybe, if {firm.describe()}"


def _is_unclear(tested: Atom) -> bool:
    return tested.kind is Kind.UNCLEAR


def _part(piece: Piece) -> str:
    return f"{{{piece.hole.label}}}" if piece.hole else piece.text


def _masked_parts(text: Text) -> list[str]:
    """A label and its value may be neighbours in one rendering only, so what any rendering hides is hidden."""
    parts = {id(piece): _part(piece) for piece in text.pieces}
    for rendering in {id(each): each for each in (text, *text.renderings())}.values():
        whole, start = masked(rendering.shown()), 0
        for piece in rendering.pieces:
            part = parts[id(piece)]
            if (here := whole[start : start + len(part)]) != part:
                parts[id(piece)] = "".join(MASK if new == MASK else old for old, new in zip(part, here, strict=True))
            start += len(part)
    return [parts[id(piece)] for piece in text.pieces]


def of_schema(schema: Mapping[str, object], printable: Printable) -> Passage:
    """A line for each value, such as `properties.city.type: "string"`, in an order that the source does not decide."""

    def value(data: object, is_secret: bool, is_masked: bool) -> str:
        if isinstance(data, str):
            text = data.text if isinstance(data, Rendered) else Text.plain(data)
            words = "\n".join(_lines(text, printable, is_masked))
            return json.dumps(covered(words) if is_secret and is_masked else words, ensure_ascii=False)
        if isinstance(data, (list, tuple)):
            return f"[{', '.join(value(item, is_secret, is_masked) for item in data)}]"
        return json.dumps(data) if data is None or isinstance(data, (int, float)) or data == {} else "{unknown}"

    def lines(data: object, path: str, is_secret: bool, is_masked: bool) -> Iterator[str]:
        if isinstance(data, Mapping) and data:
            for key, item in sorted(data.items(), key=lambda pair: _key(pair[0])):
                if key == "required" and isinstance(item, (list, tuple)):
                    item = sorted(item, key=_key)
                name = masked(_key(key)) if is_masked else _key(key)
                yield from lines(item, f"{path}.{name}" if path else name, holds_secret(key, is_secret), is_masked)
        elif isinstance(data, (list, tuple)) and any(isinstance(item, Mapping) for item in data):
            for number, item in enumerate(data):
                yield from lines(item, f"{path}[{number}]", is_secret, is_masked)
        elif path:
            yield f"{path}: {value(data, is_secret, is_masked)}"

    return Passage(lambda is_masked: lines(schema, "", False, is_masked))


def _key(key: object) -> str:
    return str(key) if isinstance(key, (str, int)) else "{unknown}"
