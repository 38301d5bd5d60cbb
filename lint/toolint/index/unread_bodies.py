"""Tells the function bodies that a result depends on from those that were only searched, and held nothing.

An edit to one of the others can only move lines, as long as the searches would still find nothing in it.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress

from toolint.index.facts import offsets_of
from toolint.project.files import Unreadable
from toolint.project.record import BodiesRead
from toolint.syntax.python.outline import Body, find_bodies
from toolint.syntax.python.parsing import parse_current_syntax

# The facts of a file hold its imports and the names of its functions, at any depth.
_ALWAYS_SOUGHT = (re.compile(r"import\b"), re.compile(r"def[\s\\]"))


def bodies_read(
    source: str, bodies: Sequence[Body], read: Collection[Body], names: Iterable[str], patterns: Iterable[str]
) -> BodiesRead:
    """`read` must include those in which a search for one of the names or patterns found something."""
    ordinals = [at for at, body in enumerate(bodies) if body in read or _matches(source, body, _ALWAYS_SOUGHT)]
    end_lines = [body.end_line for body in bodies]
    return BodiesRead(_skeleton(source, bodies, ordinals), ordinals, end_lines, sorted(names), sorted(patterns))


class Edited:
    """A later version of a file, of which the bodies with the ordinals `read` were read."""

    def __init__(self, file: str, source: str, read: Collection[int]) -> None:
        self.bodies = list(find_bodies(source))
        self.skeleton = _skeleton(source, self.bodies, read)
        self._file, self._source = file, source
        self._unread = _others(self.bodies, read)

    def holds_nothing(self, names: Iterable[str], patterns: Iterable[str]) -> bool:
        """Whether the other bodies parse, and no search finds anything in them."""
        sought = [*_ALWAYS_SOUGHT, *map(re.compile, patterns)]
        offsets = [at for name in names for at in offsets_of(name, self._source)]
        for body in self._unread:
            if _matches(self._source, body, sought) or any(body.start <= at < body.end for at in offsets):
                return False
        with suppress(SyntaxError, Unreadable):
            return bool(parse_current_syntax(self._source, self._file))
        return False

    def end_columns(self) -> list[int]:
        """Where each body ends, and with it its function."""
        last_lines = (self._source[self._source.rfind("\n", 0, each.end) + 1 : each.end] for each in self.bodies)
        return [len(line.rstrip()) + 1 for line in last_lines]


def _others(bodies: Sequence[Body], read: Iterable[int]) -> list[Body]:
    left_out = set(read)
    return [body for at, body in enumerate(bodies) if at not in left_out]


def _skeleton(source: str, bodies: Sequence[Body], read: Iterable[int]) -> str:
    unread = _others(bodies, read)
    starts, ends = [0, *(body.end for body in unread)], [*(body.start for body in unread), len(source)]
    return "\0".join(source[start:end] for start, end in zip(starts, ends, strict=True))


def _matches(source: str, body: Body, patterns: Iterable[re.Pattern[str]]) -> bool:
    return any(pattern.search(source, body.start, body.end) for pattern in patterns)
