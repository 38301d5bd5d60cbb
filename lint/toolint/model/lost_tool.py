"""A tool that the change under review took away."""

from __future__ import annotations

from typing import NamedTuple

from toolint.model.place import Place


class LostTool(NamedTuple):
    name: str
    is_gone: bool  # from the whole project; otherwise only this role has lost it
    edit: Place | None = None  # the changed line; None if its file was deleted
    successor: str | None = None  # a new tool that is much like it
    is_renamed: bool = False  # the successor is the same definition
    is_certain: bool = True  # False if it may only have moved to where we can't see it
    sentences: frozenset[str] = frozenset()  # those that named it before the change, with § for the name
