"""Source positions: a Span of a file, and the Origin of a string that is written there."""

from __future__ import annotations

from typing import Literal, NamedTuple

Syntax = Literal["plain", "python", "quoted", "script"]


class Span(NamedTuple):
    """A region of a file. The path is relative to the root; numbers count characters from 1; the end is exclusive."""

    file: str
    line: int = 1
    column: int = 1
    end_line: int = 1
    end_column: int = 1

    @property
    def is_logged(self) -> bool:
        """Column 0 marks a record of a log. Its path is as it is shown, and its line is private."""
        return self.column == 0


class Origin(NamedTuple):
    """A string as a file spells it: `span` holds the spelling and `value` what it decodes to.

    `plain` is spelt as it reads from the start of `span`, `quoted` is any literal with quotes, escapes or folding, and
    `python` may also hold comments and f-string fields, as `script` may hold a template's. Each field stands in
    `value` as one `FIELD` character.
    """

    span: Span
    syntax: Syntax
    value: str


FIELD = "\0"


class Quote(NamedTuple):
    """Some characters of an Origin's value. The source map turns it into a Span, for findings only."""

    origin: Origin
    start: int
    end: int


Place = Span | Quote


def rough_span(place: Place) -> Span:
    """The place, or the whole literal that holds it."""
    return place.origin.span if isinstance(place, Quote) else place
