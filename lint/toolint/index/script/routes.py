"""Finds the calls that build roles, and the code that leads to each, by the names that it spells."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from tree_sitter import Node

from toolint.index.script.lookups import ScriptIndex, Site, mentions
from toolint.project.files import stem
from toolint.syntax.script.parsing import Script
from toolint.syntax.script.trees import (
    CALLS,
    CLASSES,
    FUNCTIONS,
    ancestors,
    class_of,
    field,
    given_name,
    holder_of,
    spelling,
)

_MAX_CALLERS = 24
_MAX_FILES = 30  # that are parsed for the callers of one name
_LOOPS = ("do_statement", "for_in_statement", "for_statement", "while_statement")
_NO_USES = ("export_specifier", "import_clause", "import_specifier", "type_query")


class Unit(NamedTuple):
    """Code that can be evaluated by itself: a function, a class, or a statement at the top level."""

    script: Script
    node: Node

    @property
    def is_top_level(self) -> bool:
        return self.node.type not in FUNCTIONS and self.node.type not in CLASSES

    @property
    def cls(self) -> Node | None:
        return self.node if self.node.type in CLASSES else class_of(self.node)


def unit_around(site: Site) -> Unit:
    """A callback is a part of the function that hands it over. At the top level, it is a unit by itself."""
    callback, statement = None, site.node
    for above in ancestors(site.node):
        if above.type in CLASSES or (above.type in FUNCTIONS and given_name(above)):
            return Unit(site.script, above)
        callback = above if above.type in FUNCTIONS else callback
        statement = above if above.parent is not None else statement
    return Unit(site.script, callback or statement)


def call_of(name: Node) -> Node | None:
    """The call, or the `new`, that has this name at the end of its callee."""
    callee = name.parent if name.type.endswith("property_identifier") else name
    call = holder_of(callee) if callee else None
    if callee is None or call is None or call.type not in CALLS:
        return None
    given = field(call, "arguments")
    return call if given is None or callee.end_byte <= given.start_byte else None


def _end_of(site: Node, unit: Node) -> Node:
    """The call at a site, or the loop around it if that adds to the tools of its next round."""
    around = (above for above in ancestors(site) if above.start_byte > unit.start_byte and above.type in _LOOPS)
    loops = [loop for loop in around if b"ools.push(" in (loop.text or b"")]
    return loops[-1] if loops else site if site.type in CALLS else call_of(site) or site


class Routes:
    def __init__(self, index: ScriptIndex, marked: set[int], ends: dict[int, Site]) -> None:
        """It fills `marked` with the nodes on a route, and `ends` with the last call on one in each unit."""
        self._index = index
        self._marked, self._ends = marked, ends
        self.callers = cache(self._callers)
        self.makers = cache(self._makers)

    def mark(self, site: Site) -> None:
        """Everything around it is on a route."""
        unit = unit_around(site).node
        end = _end_of(site.node, unit)
        if unit.id not in self._ends or self._ends[unit.id].node.end_byte < end.end_byte:
            self._ends[unit.id] = Site(site.script, end)
        for node in (site.node, *ancestors(site.node)):
            if node.id in self._marked:
                break
            self._marked.add(node.id)

    def _callers(self, unit: Unit) -> list[Site]:
        """The places that call it, or hand it on. Names are all we go by, so some may mean another."""
        node = unit.node
        if unit.is_top_level:
            declarators = (field(node, "declaration") or node).named_children
            names = [field(each, "name") for each in declarators if each.type == "variable_declarator"]
            return [site for name in names if name for site in self._uses(unit, spelling(name))]
        if (name := given_name(node)) == "constructor" or node.type in CLASSES:
            return self.makers(unit)
        holder = holder_of(node)
        if node.type == "method_definition" or (holder and holder.type in ("pair", "public_field_definition")):
            return self._calls_of_method(unit, name)
        return self._uses(unit, name) if name else []

    def _makers(self, unit: Unit) -> list[Site]:
        """The places that make an object of its class, or a subclass of it."""
        cls = unit.cls
        sites = self._uses(unit, name) if cls is not None and (name := given_name(cls)) else []
        return [site for site in sites if not _is_only_asked(site.node)]

    def _uses(self, unit: Unit, name: str) -> list[Site]:
        found = []
        for script in self._naming(unit, name) if name.isidentifier() else ():
            outline = self._index.outline(script)
            if script is unit.script or name not in outline.declarations:
                found += [site for site in mentions(script, name) if _is_a_use(site, unit)]
        return found[:_MAX_CALLERS]

    def _calls_of_method(self, unit: Unit, name: str) -> list[Site]:
        """Those in the files that know its class come first, since a method's name may be a common one."""
        sites = [
            site
            for script in self._naming(unit, name, r"\.")
            for site in mentions(script, name, r"\.")
            if (script is unit.script or not _is_on_this(site.node) or self._extends(script, unit))
            and (call_of(site.node) or script is unit.script)
        ]
        clues = [
            each.lower().encode() for each in (given_name(unit.cls) if unit.cls else "", stem(unit.script.path)) if each
        ]
        knowing = [site for site in sites if any(clue in site.script.data.lower() for clue in clues)]
        return (knowing or sites if len(sites) > _MAX_CALLERS // 3 else sites)[:_MAX_CALLERS]

    def _extends(self, script: Script, unit: Unit) -> bool:
        """Whether a class in `script` may be a subclass of the unit's, or a base of it."""
        own = given_name(unit.cls) if unit.cls else ""
        bases = (
            name for name in self._index.outline(script).declarations if f"extends {name}".encode() in unit.script.data
        )
        return bool(own) and (f"extends {own}".encode() in script.data or any(bases))

    def _naming(self, unit: Unit, name: str, before: str = "") -> Iterator[Script]:
        paths = dict.fromkeys([unit.script.path, *self._index.naming(name, before)])
        return self._index.readable(list(paths)[:_MAX_FILES])


def _is_a_use(site: Site, unit: Unit) -> bool:
    name, above = site.node, site.node.parent
    if above is None or above.type in _NO_USES or above.type == "export_statement":
        return False
    is_recursion = (
        unit.node.type in FUNCTIONS and given_name(unit.node) == spelling(name) and unit.node in ancestors(name)
    )
    return name not in (field(above, "name"), field(above, "key")) and not is_recursion


def _is_on_this(name: Node) -> bool:
    owner = field(name.parent, "object") if name.parent else None
    return owner is not None and owner.type == "this"


def _is_only_asked(name: Node) -> bool:
    """As in `Agent.NAME` and `value instanceof Agent`."""
    above = name.parent
    return above is not None and (above.type == "binary_expression" or field(above, "object") == name)
