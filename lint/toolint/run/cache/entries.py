"""A stored result with what it depends on. Only the contents that it was made from open it."""

from __future__ import annotations

import json
import os
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from toolint.model import Span
from toolint.project.files import Files
from toolint.project.layout import Layout
from toolint.project.record import Record
from toolint.run.cache import folder
from toolint.run.cache.anchors import Held, Moves, anchors_of, held_now
from toolint.run.cache.answers import Answers, answered_alike, answers_of
from toolint.run.cache.digests import sealed

_SALT_BYTES = 16


class Inputs(NamedTuple):
    """One Record, fit to be stored."""

    held: Held
    answers: Answers


class Opened(NamedTuple):
    result: Any
    inputs: list[Inputs]  # as they are now
    moves: dict[str, Moves]  # by file

    def moved(self, span: Span) -> Span:
        """Where a place of the result is now."""
        return self.moves[span.file].of(span) if span.file in self.moves else span

    @property
    def loaded(self) -> list[str]:
        """The files that the work would load now."""
        return [path for each in self.inputs for path in each.answers["loaded"]]


def inputs_of(files: Files) -> list[Inputs] | None:
    """None if the work depended on something else too."""
    records = list(dict.fromkeys(_with_parts(files.record)))
    if not all(each.is_whole for each in records):
        return None
    found = []
    for each in records:
        outlines = {path: read for path, ask in each.outlined.items() if path not in each.used and (read := ask())}
        found.append(Inputs(anchors_of(each, outlines), answers_of(each, outlines, files.store)))
    return found


def save(file: Path, key: str, inputs: Sequence[Inputs], result: object, secret: bytes = b"") -> bool:
    """`secret` is that of another entry, if the result was also made from that one."""
    try:
        entry = [[each.answers for each in inputs], result]
        data = json.dumps(entry, separators=(",", ":"), check_circular=False).encode()
    except (TypeError, ValueError):  # the result holds a value that JSON has no form for
        return False
    salt = os.urandom(_SALT_BYTES)
    hidden = sealed(zlib.compress(data, 1), salt + secret + secret_of(each.held for each in inputs))
    anchors = [each.held.anchors for each in inputs]
    folder.save(file, key, {"anchors": anchors, "salt": salt.hex(), "sealed": b64encode(hidden).decode()})
    return True


def load(file: Path, key: str, layout: Layout, secret: bytes = b"") -> Opened | None:
    """None unless the project gives all the answers that it gave."""
    if (entry := folder.load(file, key)) is None:
        return None
    files, holding = layout.files.view(), []
    for anchors in entry["anchors"]:
        if (held := held_now(anchors, files)) is None:
            return None
        holding.append(held)
    secret = bytes.fromhex(entry["salt"]) + secret + secret_of(holding)
    known, result = json.loads(zlib.decompress(sealed(b64decode(entry["sealed"]), secret)))
    opened = Opened(result, [], {})
    for held, answers in zip(holding, known, strict=True):
        if (alike := answered_alike(answers, held, layout)) is None:
            return None
        opened.inputs.append(Inputs(held, alike[0]))
        opened.moves.update(alike[1])
    folder.note_use(file)
    return opened


def secret_of(holding: Iterable[Held]) -> bytes:
    return b"".join(each.secret for each in holding)


def _with_parts(record: Record) -> Iterator[Record]:
    yield record
    for part in record.parts:
        yield from _with_parts(part)
