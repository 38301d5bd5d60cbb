"""Digests of contents, and sealing with them. Bytes are compared, never times, so no edit is too quick to be seen."""

from __future__ import annotations

import hashlib
import json
from functools import lru_cache
from typing import NamedTuple


class Print(NamedTuple):
    """The two halves of a hash. The first is stored, so only someone who has the contents knows the second."""

    digest: str
    secret: bytes


@lru_cache(maxsize=1 << 14)  # several results of a run are made from the same files
def print_of(data: bytes) -> Print:
    whole = hashlib.sha256(data).digest()
    return Print(whole[:16].hex(), whole[16:])


def digest(value: object) -> str:
    return print_of(value if isinstance(value, bytes) else json.dumps(value, sort_keys=True).encode()).digest


def sealed(data: bytes, secret: bytes) -> bytes:
    """Doing it again gives the data back. Use a secret for one piece of data only."""
    stream = hashlib.shake_256(secret).digest(len(data))
    return (int.from_bytes(data) ^ int.from_bytes(stream)).to_bytes(len(data))
