"""FastMCP lets tools share a name if their `version`s differ, and lists only the highest."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from toolint.evaluate.core.values import Instance, Item
from toolint.model import Condition, Kind, any_of

if TYPE_CHECKING:
    from toolint.evaluate.core.evaluator import Evaluator


def latest_versions(it: Evaluator, tools: Sequence[Item]) -> list[Item]:
    """Each of the tools, only where no higher version of it is there too."""
    namesakes: dict[str | None, list[tuple[Condition, Instance]]] = {}
    for when, tool, _ in tools:
        if isinstance(tool, Instance) and tool.attrs.get("version") is not None:
            namesakes.setdefault(it.string(tool.attrs.get("name")), []).append((when, tool))
    replaced = {
        tool: any_of(there & _is_later(it, other, tool) for there, other in group if other is not tool)
        for name, group in namesakes.items()
        for _, tool in (group if name else ())
    }
    return [
        each._replace(when=each.when & ~replaced[each.value])
        if isinstance(each.value, Instance) and each.value in replaced
        else each
        for each in tools
    ]


def _is_later(it: Evaluator, one: Instance, other: Instance) -> Condition:
    from packaging.version import InvalidVersion, Version

    mine, theirs = (it.text(each.attrs["version"]).exact or "" for each in (one, other))
    try:
        return it.truth(Version(mine) > Version(theirs))
    except InvalidVersion:
        if mine and mine == theirs:
            return it.truth(False)
        return it.fresh(Kind.UNCLEAR, "another version is higher", "this version is higher")
