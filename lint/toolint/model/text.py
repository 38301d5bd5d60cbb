"""Rendered text that knows where each character is written, and when it is there."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from toolint.model.condition import FALSE, TRUE, Condition, all_of, any_of
from toolint.model.gap import Fault
from toolint.model.place import Origin, Place, Quote, Span

HOLE = "\ufffc"  # what a hole looks like in `Text.flat`
CLOCK, CHANCE = "the clock", "a random value"  # what `Hole.volatile` can be
_MAX_RENDERINGS = 48


class Hole(NamedTuple):
    """A value that is known only at run time."""

    label: str
    reason: str = "it is known only at run time"
    span: Span | None = None
    subject: str | None = None  # the subject of the atoms that test this value
    fault: Fault | None = None  # the file that should have supplied it
    volatile: str | None = None  # what changes it between requests, such as "the clock"


class Piece(NamedTuple):
    """`text` is `origin.value[offset:]`, cut to length. Text that no file spells has no origin."""

    text: str
    origin: Origin | None = None
    offset: int = 0
    when: Condition = TRUE
    hole: Hole | None = None
    via: Place | None = None  # the interpolation that supplied just this word
    shuffled: Span | None = None  # what put it here in a set's order, which differs between processes

    def cut(self, start: int, end: int) -> Piece:
        if start == 0 and end >= len(self.text):
            return self
        return tuple.__new__(Piece, (self.text[start:end], self.origin, self.offset + start, *self[3:]))

    def under(self, when: Condition) -> Piece:
        """`_replace(when=when)` at a quarter of the cost."""
        text, origin, offset, _, hole, via, shuffled = self
        return tuple.__new__(Piece, (text, origin, offset, when, hole, via, shuffled))


class Text:
    """An immutable run of Pieces.

    `flat` is every piece in a row, rival branches included; offsets count in it. Read prose from `renderings()`.
    `exact` is the one string that this always is, else None.
    """

    __slots__ = ("_renderings", "_starts", "exact", "flat", "pieces")

    def __init__(self, pieces: Iterable[Piece] = ()) -> None:
        kept, flat, is_exact = [], [], True
        for piece in pieces:
            text, _, _, when, hole, _, _ = piece
            if text and when is not FALSE:
                kept.append(piece)
                flat.append(text)
                if when is not TRUE or hole is not None:
                    is_exact = False
        self.pieces = tuple(kept)
        self.flat = "".join(flat)
        self.exact = self.flat if is_exact else None
        self._starts: list[int] | None = None
        self._renderings: list[Text] | None = None

    @staticmethod
    def plain(text: str) -> Text:
        """Text that no file of the user's spells, such as a framework's own."""
        return Text((Piece(text),))

    @staticmethod
    def written(origin: Origin) -> Text:
        return Text((Piece(origin.value, origin),))

    @staticmethod
    def unknown(hole: Hole) -> Text:
        return Text((Piece(HOLE, hole=hole),))

    @staticmethod
    def concat(texts: Iterable[Text], separator: str = "") -> Text:
        pieces: list[Piece] = []
        for text in texts:
            if separator and pieces and text.pieces:
                pieces.append(Piece(separator))
            pieces += text.pieces
        return Text(pieces)

    def __add__(self, other: Text) -> Text:
        return Text(self.pieces + other.pieces)

    def __bool__(self) -> bool:
        return bool(self.pieces)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Text) and self.pieces == other.pieces

    def __hash__(self) -> int:
        return hash(self.flat)

    def __repr__(self) -> str:
        return f"Text({self.shown()!r})"

    @property
    def holes(self) -> list[Hole]:
        return [piece.hole for piece in self.pieces if piece.hole]

    @property
    def is_conditional(self) -> bool:
        return self.exact is None and any(piece.when is not TRUE for piece in self.pieces)

    def files(self) -> set[str]:
        return {piece.origin.span.file for piece in self.pieces if piece.origin}

    def shown(self) -> str:
        """For people: every piece, with each hole as `{label}`."""
        return "".join(f"{{{piece.hole.label}}}" if piece.hole else piece.text for piece in self.pieces)

    def slice(self, start: int, end: int | None = None) -> Text:
        end = len(self.flat) if end is None else end
        return self if start == 0 and end >= len(self.flat) else Text(self._between(start, end))

    def strip(self) -> Text:
        return self.slice(len(self.flat) - len(self.flat.lstrip()), len(self.flat.rstrip()))

    def only_when(self, condition: Condition) -> Text:
        return self if condition is TRUE else self.map_conditions(lambda when: when & condition)

    def given(self, known: Condition) -> Text:
        if known is TRUE or not self.is_conditional:
            return self
        return self.map_conditions(lambda when: when.given(known))

    def map_conditions(self, change: Callable[[Condition], Condition]) -> Text:
        changed: dict[Condition, Condition] = {}
        pieces = []
        for piece in self.pieces:
            if (when := changed.get(piece.when)) is None:
                when = changed[piece.when] = change(piece.when)
            pieces.append(piece if when is piece.when else piece.under(when))
        return Text(pieces)

    def present(self) -> Condition:
        """When it is not empty."""
        return any_of({piece.when: None for piece in self.pieces})

    def when_at(self, start: int, end: int) -> Condition:
        """When these characters are there."""
        if self.exact is not None:
            return TRUE
        return all_of(piece.when for piece in self._between(start, end))

    def spelling_at(self, start: int, end: int) -> Quote | None:
        """Where these characters are spelt; for a word made of several pieces, where its longest piece is."""
        spelt = [(piece, piece.origin) for piece in self._between(start, end) if piece.origin]
        if not spelt:
            return None
        piece, origin = max(spelt, key=lambda pair: len(pair[0].text))
        return Quote(origin, piece.offset, piece.offset + len(piece.text))

    def interpolation_at(self, start: int, end: int) -> Place | None:
        """The interpolation that supplied all of these characters, if one did."""
        supplied = {piece.via for piece in self._between(start, end)}
        return supplied.pop() if len(supplied) == 1 else None

    def renderings(self) -> list[Text]:
        """A few texts that can really occur, fullest first, which between them hold every piece.

        Pieces keep their conditions, but no rendering holds two rivals.
        """
        if self._renderings is None and self.is_conditional:
            self._renderings = list(self._rendered())
        return self._renderings or [self]

    def fullest(self) -> Text:
        return next(self._rendered()) if self._renderings is None and self.is_conditional else self.renderings()[0]

    def _rendered(self) -> Iterator[Text]:
        weights: dict[Condition, int] = {}
        for piece in self.pieces:
            weights[piece.when] = weights.get(piece.when, 0) + len(piece.text)
        conditions = sorted(weights, key=lambda when: -weights[when])
        unseen = conditions
        for _ in range(_MAX_RENDERINGS):
            chosen = TRUE
            for when in dict.fromkeys((*unseen, *conditions)):
                if (narrower := chosen & when) is not FALSE:
                    chosen = narrower
            assignment = next(chosen.cubes())
            kept = {when for when in conditions if when.holds(assignment)}
            yield Text(piece for piece in self.pieces if piece.when in kept)
            unseen = [when for when in unseen if when not in kept]
            if not unseen:
                return

    def _between(self, start: int, end: int) -> Iterator[Piece]:
        if self._starts is None:
            self._starts = [0, *accumulate(len(piece.text) for piece in self.pieces)]
        index = bisect_right(self._starts, start) - 1
        while index < len(self.pieces) and (first := self._starts[index]) < end and start < end:
            yield self.pieces[index].cut(max(start - first, 0), end - first)
            index += 1


EMPTY = Text()
