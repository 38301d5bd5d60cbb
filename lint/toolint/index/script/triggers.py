"""Finds the calls in scripts that a reader has asked for, such as those of `registerTool`."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from toolint.index.script.lookups import ScriptIndex, Site, mentions, offsets
from toolint.index.script.routes import call_of, unit_around
from toolint.syntax.script.trees import ancestors, field, given_name, parts

_NEARBY = 1_500  # bytes


class Trigger(NamedTuple):
    """A call that builds a role or registers a tool, by the last name of its callee."""

    name: str
    before: str = ""  # a pattern of fixed length
    after: str = ""
    is_common: bool = False  # other code has such calls too, so it counts only in a file that shows the sign
    fewest_arguments: int = 0
    nearby: str = ""  # a pattern that must match close by, which spares most files a parse


def sites_of(index: ScriptIndex, trigger: Trigger, signed: Collection[str]) -> Iterator[Site]:
    name, before, after, is_common, fewest, nearby = trigger
    paths = index.naming(name, before, after if before else r"(?:\s*[(<{]| as \w+\s*[,}]|\.create)" + after)
    for script in index.readable(path for path in paths if path in signed or not is_common):
        windows = (script.data[max(at - _NEARBY, 0) : at + _NEARBY] for at in offsets(script, name, before, after))
        if nearby and not any(re.search(nearby.encode(), window) for window in windows):
            continue
        aliases = [] if before else re.findall(rf"\b{name} as (\w+)\s*[,}}]".encode(), script.data)
        for spelt in (name, *(alias.decode() for alias in aliases)):
            yield from (site for site in mentions(script, spelt, before, after) if _builds(site, fewest))


def _builds(site: Site, fewest_arguments: int) -> bool:
    """Whether the name is called or extended, or is the `tools` of something like a request's body."""
    holders = [above for above, _ in zip(ancestors(site.node), range(2), strict=False)]
    if site.node.text == b"tools":
        body = next((each for each in holders if each.type == "object"), None)
        return body is not None and re.search(rb"\b(?:messages|input)\b", body.text or b"") is not None
    if (call := call_of(site.node)) is not None:
        return len(parts(field(call, "arguments"))) >= fewest_arguments
    # A name may also be the `completions` of `.completions.create(...)`, or the `Agent` of `Agent.create(...)`.
    return holders[0].type in ("extends_clause", "member_expression")


def exported_around(index: ScriptIndex, site: Site) -> str | None:
    """The name of the function or class that holds a site, if its module exports that."""
    unit = unit_around(site)
    name = given_name(unit.cls or unit.node)
    return name if name in index.outline(site.script).exports else None
