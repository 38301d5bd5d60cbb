"""Finds the calls in a scope's scripts that build a role or register a tool."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping

from toolint.evaluate.script.driver.starts import Driver
from toolint.index.script.lookups import ScriptIndex, Site
from toolint.index.script.triggers import Trigger, exported_around, sites_of
from toolint.readers.context import Context
from toolint.readers.script.catalogue import Listing, ScriptReader, signs_in


def find_sinks(context: Context, driver: Driver, readers: Mapping[Listing, ScriptReader]) -> list[Site]:
    index = context.script_index
    found = list(_in_package(index, readers, context.script_signs))
    for package, paths in context.script_neighbours.items():
        # Another package of the repository may wrap a library, as in its own `createServer`.
        other, names = index.beside(paths), dict[str, None]()
        for site in _in_package(other, readers, signs_in(paths)):
            if (name := exported_around(other, site)) and index.naming(name):
                names[name] = None
                driver.note_wrapped(site)
        importers = index.matching(re.escape(package)) if names else ()
        found += (site for name in names for site in sites_of(index, Trigger(name, is_common=True), importers))
    return sorted(dict.fromkeys(found), key=lambda site: site.span)


def _in_package(
    index: ScriptIndex, readers: Mapping[Listing, ScriptReader], signs: Mapping[Listing, Collection[str]]
) -> Iterator[Site]:
    for listing in (each for each in readers if each in signs):
        for trigger in readers[listing].triggers:
            yield from sites_of(index, trigger, signs[listing])
