"""Finds the new tool that a lost one has become."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from toolint.analysis.mentions.meaning import are_opposites, split_server
from toolint.identifiers import words_of
from toolint.model import Tool, rough_span
from toolint.run.since.changes import Changes

_ALIKE = 80  # percent, of two descriptions
_ALIKE_IN_PLACE = 50  # if the parameters and the place are the same too


class Successor(NamedTuple):
    tool: Tool
    is_same: bool  # nothing but the name has changed


def successor_of(old: Tool, new_tools: Iterable[Tool], changes: Changes) -> Successor | None:
    """The most alike, if no second one is as much so."""
    ranked = [(rank, tool) for tool in new_tools if (rank := _likeness(old, tool, changes))]
    best = max((rank for rank, _ in ranked), default=None)
    tools = [tool for rank, tool in ranked if rank == best]
    return Successor(tools[0], best[0]) if best and len(tools) == 1 else None


def _likeness(old: Tool, new: Tool, changes: Changes) -> tuple[bool, bool, float, float] | None:
    from rapidfuzz import fuzz
    from rapidfuzz.distance import Prefix

    (old_server, old_name), (server, name) = split_server(old.name), split_server(new.name)
    if bool(old_server) != bool(server) or are_opposites(old_name, name):
        return None
    was = old.description.flat.split()
    said = [word.replace(name, old_name) for word in new.description.flat.split()]
    takes_the_same = list(old.parameters) == list(new.parameters)
    is_in_place = takes_the_same and _stands_where(old, new, changes)
    is_same = takes_the_same and was in (said, new.description.flat.split()) and (bool(was) or is_in_place)
    ratio = fuzz.ratio(was, said) if was else 0
    if not is_same and ratio < (_ALIKE_IN_PLACE if is_in_place else _ALIKE):
        return None
    # One function may be a tool twice, with a prefix and without.
    return is_same, is_in_place, ratio, Prefix.similarity(words_of(old.name), words_of(new.name))


def _stands_where(old: Tool, new: Tool, changes: Changes) -> bool:
    was, now = rough_span(old.place), rough_span(new.place)
    is_same_file = changes.old_path(now.file) == was.file
    return is_same_file and changes.origin(now.file, now.line) == changes.block_start(now.file, was.line)
