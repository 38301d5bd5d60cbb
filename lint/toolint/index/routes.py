"""Finds the lines that build a role, and the lines that lead to those through calls.

A route starts at a trigger and goes up through callers. It keeps track of the arguments that become a request's tools
and texts, and ends soon after no caller has anything to add to those.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from toolint.index.callers import Use, calls_on, uses_of_class, uses_of_function
from toolint.index.demands import Demands
from toolint.index.facts import last_part
from toolint.index.lookups import Index
from toolint.index.marks import Mark
from toolint.index.scopes import Site, site_at
from toolint.index.slices import Seed, Slice, Slicer, in_order
from toolint.index.triggers import ANY_SHAPE, triggered
from toolint.syntax.nodes import Def
from toolint.wire.requests import BODY_ARGUMENTS, CONVERSATION_FIELDS, TEXT_FIELDS, TOOL_FIELDS

_SPARE_CALLERS = 3
_MAX_DISTANCE = 14
_MANY_FUNCTIONS = 300
_SPELLS_TOOLS = r"""tools(?:=|["'] *[:\]])"""


class Triggers(NamedTuple):
    """Those of one file."""

    builders: set[str]
    requests: set[str]


class Routes:
    def __init__(self, index: Index, triggers: Mapping[str, Triggers]) -> None:
        """`triggers` has the files that show the signs of some frameworks."""
        self._index = index
        self.slicer = Slicer(index)
        self.lines: dict[str, dict[int, Mark]] = {file: {} for file in triggers}
        self.attributes: set[str] = set()  # the names of those that carry tools or texts, in any object
        self._own: dict[Site, dict[int, Mark]] = {}  # by scope, without the marks of the functions inside it
        self._fresh: dict[Site, None] = {}
        for file, own in triggers.items():
            for call in triggered(index.facts(file), own.builders):
                self._mark(file, call.line, Mark(0, _SPARE_CALLERS, is_builder=True, gives_object=True, has_tools=True))
            for call in triggered(index.facts(file), own.requests):
                for use in calls_on(index, file, call.line, last_part(call.name)):
                    self._mark(file, use.line, _request(use.call))
            for use, mark in self._shaped_requests(file) if ANY_SHAPE in own.requests else ():
                self._mark(file, use.line, mark)
        for distance in range(1, _MAX_DISTANCE + 2):
            self._climb(distance)

    def at(self, file: str, line: int) -> Mark | None:
        return self.lines[file].get(line) if file in self.lines else None

    def marks(self, file: str, lines: range) -> list[Mark]:
        """Of those of the lines that lie on a route."""
        marked = self.lines.get(file, {})
        return [marked[line] for line in min(lines, marked, key=len) if line in lines and line in marked]

    def own_marks(self, site: Site) -> Mapping[int, Mark]:
        """By line. A nested function has one mark, for the variables that it takes from around it."""
        return self._own.get(site, {})

    def is_trigger(self, file: str, line: int) -> bool:
        mark = self.at(file, line)
        return mark is not None and mark.distance == 0

    def _shaped_requests(self, file: str) -> Iterator[tuple[Use, Mark]]:
        """The calls that are handed both `tools` and a text, as keywords or in a dict, whatever they call."""
        for definition in self._index.facts(file).matching(_SPELLS_TOOLS):
            for call in definition.calls:
                is_encoded = last_part(call.name) == "dumps"
                if (is_encoded or any(map(call.may_have, ("tools", "json.tools", "session.tools")))) and not self.at(
                    file, call.line
                ):
                    site = site_at(self._index, file, call.line)
                    for use in calls_on(self._index, file, call.line, last_part(call.name)):
                        mark = _request(use.call, is_shaped=True, is_encoded=is_encoded)
                        if all(
                            Slice(self.slicer, site).add(in_order(seeds)).reaches_a_value
                            for seeds in (mark.tools, mark.texts)
                        ):
                            yield use, mark

    def _mark(self, file: str, line: int, mark: Mark, site: Site | None = None) -> None:
        site = site or site_at(self._index, file, line)
        known = self.lines.setdefault(file, {}).setdefault(line, mark)
        if known.join(mark) or line not in self._own.setdefault(site, {}):
            self._own.setdefault(site, {})[line] = known
            self._fresh[site] = None

    def _climb(self, distance: int) -> None:
        """Marks the callers of each function whose marks have changed."""
        above: list[tuple[Use, Mark]] = []
        while self._fresh:
            site = next(iter(self._fresh))
            del self._fresh[site]
            if isinstance(site.node, ast.Module) and all(mark.has_tools for mark in self._own[site].values()):
                continue
            demands = Demands(self.slicer, site, self._own[site])
            for mark in self._own[site].values():
                is_sent = bool(mark.handovers) or (mark.distance == 0 and not mark.is_builder)
                mark.is_source |= is_sent and demands.has_some_own(mark.tools)
                mark.has_tools |= demands.has_own_tools and bool(mark.tools)
            self.attributes |= demands.attributes
            if any(isinstance(each, Def) for each in site.scopes[:-1]):
                self._mark_holder(site, demands)
            elif len(site.scopes) > 1 and demands.goes_on and self._may_reach(distance, demands):
                above += self._callers(site, demands, distance)
        for use, mark in above:
            self._mark(use.file, use.line, mark)

    def _may_reach(self, distance: int, demands: Demands) -> bool:
        """Routes fan out as they climb. Once they are many, only those go on that still lack their tools."""
        is_affordable = distance <= _SPARE_CALLERS or len(self._own) < _MANY_FUNCTIONS or demands.is_sender
        return is_affordable and distance <= _MAX_DISTANCE

    def _mark_holder(self, site: Site, demands: Demands) -> None:
        """A nested function or class is part of the function around it, so this is no further call."""
        node, outer = site.node, site.outer
        assert isinstance(node, (Def, ast.ClassDef))
        self._mark(site.file, node.lineno, demands.of_outer_variables(), outer)
        if isinstance(outer.node, Def) and isinstance(node, Def):
            for use in uses_of_function(self._index, site, is_sender=demands.is_sender):
                self._mark(use.file, use.line, demands.of_call(use, demands.distance or 1))

    def _callers(self, site: Site, demands: Demands, distance: int) -> Iterator[tuple[Use, Mark]]:
        node = site.node
        cls = site if isinstance(node, ast.ClassDef) else site.outer
        if isinstance(node, Def) and node.name != "__init__":
            for use in uses_of_function(self._index, site, is_sender=demands.is_sender):
                mark = demands.of_call(use, distance)
                if mark.handovers or (use.is_sure and (mark.has_tools or mark.tools or mark.texts)):
                    yield use, mark
        if isinstance(cls.node, ast.ClassDef) and (cls is site or demands.needs_construction):
            yield from ((use, demands.of_construction(use, distance)) for use in uses_of_class(self._index, cls))


def _request(call: ast.Call | None, *, is_shaped: bool = False, is_encoded: bool = False) -> Mark:
    def given(fields: frozenset[str]) -> Iterable[Seed]:
        for each in call.keywords if call else ():
            if each.arg in fields:
                yield Seed(each.value)
            elif each.arg in (None, *BODY_ARGUMENTS):
                yield Seed(each.value, fields)
        yield from (Seed(each, fields) for each in call.args[:1]) if call and is_encoded else ()

    made = Mark(
        0,
        _SPARE_CALLERS,
        tools=set(given(frozenset(["tools"]) if is_shaped else TOOL_FIELDS)),
        texts=set(given(TEXT_FIELDS)),
    )
    made.converses = not is_shaped or any(given(CONVERSATION_FIELDS))
    if call and is_shaped:
        made.handovers.add(call)
    elif call:
        made.texts.update(map(Seed, call.args))
    return made
