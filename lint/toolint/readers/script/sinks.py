"""Finds the calls in a scope's scripts that build a role or register a tool."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping

from toolint.evaluate.script.driver.routes import Routes, call_of, unit_around
from toolint.index.script.lookups import ScriptIndex, Site, mentions
from toolint.readers.context import Context
from toolint.readers.script.catalogue import Listing, ScriptReader, Trigger, signs_in
from toolint.syntax.script.trees import ancestors, field, given_name, parts


def find_sinks(context: Context, routes: Routes, readers: Mapping[Listing, ScriptReader]) -> list[Site]:
    index = context.script_index
    found = list(_in_package(index, readers, context.script_signs))
    for package, paths in context.script_neighbours.items():
        # Another package of the repository may wrap a library, as in its own `createServer`.
        other, names = index.beside(paths), dict[str, None]()
        for site in _in_package(other, readers, signs_in(paths)):
            unit = unit_around(site)
            name = given_name(unit.cls or unit.node)
            if name in other.outline(site.script).exports and index.naming(name):
                names[name] = None
                routes.mark(site)
        importers = index.matching(re.escape(package)) if names else ()
        found += (site for name in names for site in _sites(index, Trigger(name, is_common=True), importers))
    return sorted(dict.fromkeys(found), key=lambda site: (site.script.path, site.node.start_byte))


def _in_package(
    index: ScriptIndex, readers: Mapping[Listing, ScriptReader], signs: Mapping[Listing, Collection[str]]
) -> Iterator[Site]:
    for listing in (each for each in readers if each in signs):
        for trigger in readers[listing].triggers:
            yield from _sites(index, trigger, signs[listing])


def _sites(index: ScriptIndex, trigger: Trigger, signed: Collection[str]) -> Iterator[Site]:
    name, before, after, is_common, fewest = trigger
    paths = index.naming(name, before, after if before else r"(?:\s*[(<{]| as \w+\s*[,}]|\.create)" + after)
    for script in index.readable(path for path in paths if path in signed or not is_common):
        aliases = [] if before else re.findall(rf"\b{name} as (\w+)\s*[,}}]".encode(), script.data)
        for spelt in (name, *(alias.decode() for alias in aliases)):
            yield from (site for site in mentions(script, spelt, before, after) if _builds(site, fewest))


def _builds(site: Site, fewest_arguments: int) -> bool:
    """Whether the name is called or extended, or is the `tools` of something like a request's body."""
    holders = [above for above, _ in zip(ancestors(site.node), range(2), strict=False)]
    if site.node.text == b"tools":
        body = next((each for each in holders if each.type == "object"), None)
        return body is not None and b"messages" in (body.text or b"")
    if (call := call_of(site.node)) is not None:
        return len(parts(field(call, "arguments"))) >= fewest_arguments
    # A name may also be the `completions` of `.completions.create(...)`, or the `Agent` of `Agent.create(...)`.
    return holders[0].type in ("extends_clause", "member_expression")
