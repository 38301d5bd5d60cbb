"""The contents that a result was made from: whole files, and Python files without the bodies that were not read.

While they are the same, they give the secret with which the result is sealed.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from toolint.model import Span
from toolint.project.files import Files, Unreadable
from toolint.project.record import BodiesRead, Record
from toolint.run.cache.digests import Print, print_of, sealed

if TYPE_CHECKING:
    from toolint.index.unread_bodies import Edited

# By file: its digest. If it has unread bodies, also the digest of the rest, the secret of the rest sealed with that of
# the whole, and the ordinals of the bodies that were read.
Anchors = dict[str, list[Any]]


class Held(NamedTuple):
    """Anchors that hold, as the project has them now."""

    anchors: Anchors
    secret: bytes
    edited: dict[str, Edited]  # the files that differ, but only in bodies that were not read


def anchors_of(record: Record, outlines: Mapping[str, BodiesRead]) -> Held:
    anchors, secrets = {}, []
    for path in sorted(record.loaded.keys() & {*record.used, *record.outlined}):
        whole, outline = print_of(record.loaded[path]), outlines.get(path)
        rest = _print_of_source(outline.skeleton) if outline else whole
        anchors[path] = _anchor(whole, rest, outline.read) if outline else [whole.digest]
        secrets.append(rest.secret)
    return Held(anchors, b"".join(secrets), {})


def held_now(anchors: Anchors, files: Files) -> Held | None:
    current, secrets, edited = dict(anchors), [], {}
    for path, (known, *outline) in anchors.items():
        if (data := files.peek(path)) is None:
            return None
        whole = print_of(data)
        if whole.digest == known:
            secrets.append(sealed(bytes.fromhex(outline[1]), whole.secret) if outline else whole.secret)
            continue
        if not outline or (version := _edited(files, path, outline[2])) is None:
            return None
        if (rest := _print_of_source(version.skeleton)).digest != outline[0]:
            return None
        current[path], edited[path] = _anchor(whole, rest, outline[2]), version
        secrets.append(rest.secret)
    return Held(current, b"".join(secrets), edited)


class Moves:
    """Where the lines of a file have gone, after an edit to bodies in which no place of a result lies."""

    def __init__(self, end_lines: list[int], now: Edited) -> None:
        self._old_ends = end_lines
        self._shifts = [0, *(body.end_line - old for body, old in zip(now.bodies, end_lines, strict=True))]
        self._endings = dict(zip(end_lines, zip(now.bodies, now.end_columns(), strict=True), strict=True))
        self.shape = [self._shifts, now.end_columns()]  # equal for edits that move the lines alike

    def of(self, span: Span) -> Span:
        line, end_column = self._line(span.line), span.end_column
        body, body_end = self._endings.get(span.end_line, (None, 0))
        if body and line <= body.def_line:  # a function or a class ends where its last body does
            end_column = body_end
        return Span(span.file, line, span.column, self._line(span.end_line), end_column)

    def _line(self, line: int) -> int:
        return line + self._shifts[bisect_right(self._old_ends, line)]


def _anchor(whole: Print, rest: Print, read: list[int]) -> list[Any]:
    return [whole.digest, rest.digest, sealed(rest.secret, whole.secret).hex(), read]


def _print_of_source(source: str) -> Print:
    """It must differ from that of a file with the same contents, whose secret seals it."""
    return print_of(b"\0" + source.encode(errors="surrogatepass"))


def _edited(files: Files, path: str, read: list[int]) -> Edited | None:
    from toolint.index.unread_bodies import Edited

    try:
        return Edited(path, files.peek_source(path), read)
    except Unreadable:
        return None
