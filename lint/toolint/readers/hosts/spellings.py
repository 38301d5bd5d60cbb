"""Tells which of a host's names a wrong one stands for."""

from __future__ import annotations

import re
from collections.abc import Iterable

from toolint.project.shipped import shipped


def folded(name: str) -> str:
    return re.sub(r"[_-]", "", name).lower()


def near_miss(name: str, known: Iterable[str]) -> str:
    """The known name that differs by letter case, separators, or one slip of the keys; "" if there is none."""
    typed, names = folded(name), {folded(each): each for each in sorted(known)}
    if typed in names:
        return names[typed]
    close = [each for each in names if abs(len(each) - len(typed)) <= 1 and len(set(each) ^ set(typed)) <= 2]
    if not close:
        return ""
    from rapidfuzz.distance import OSA

    # Between short words, another letter makes another word.
    slips = (each for each in close if len(each) > 6 or set(each) == set(typed))
    return next((names[each] for each in slips if OSA.distance(each, typed) == 1), "")


def counterpart(name: str, host: str) -> str:
    """What `host` calls the tool that another host calls `name`; "" if that is no tool of theirs."""
    rows = shipped(__file__, "counterparts.toml").values()
    return next((row[host] for row in rows if name in row.values() and row[host] != name), "")
