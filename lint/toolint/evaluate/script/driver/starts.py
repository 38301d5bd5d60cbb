"""Evaluates the code around each call that builds a role, and then its callers, for as long as the role needs them.

`ask(prompt, tools)` alone gives a role whose tools are unknown. So each function that calls `ask` is evaluated next,
and the roles that come of those replace the first.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from toolint.evaluate.core.material import has_material
from toolint.evaluate.core.values import MISSING, Args, Descriptor, Instance, Value
from toolint.evaluate.script import calls, classes
from toolint.evaluate.script.driver.in_place import value_at
from toolint.evaluate.script.values import Closure, ScriptClass, ScriptModule, are_only_requests, given_by_callers
from toolint.index.script.lookups import Site
from toolint.index.script.routes import Routes, Unit, call_of, unit_around
from toolint.model import TRUE, Gap, Span
from toolint.syntax.script.trees import CLASSES, FUNCTIONS, ancestors, given_name, parameters_of

if TYPE_CHECKING:
    from toolint.evaluate.script.interpreter import ScriptInterpreter

_MAX_LEVEL = 7
_MARKED_LEVELS = 2  # of callers that are known to be on a route before anything runs
_MAX_STARTS = 60  # at one level above the first
_MAX_STAND_INS = 2


class _Start(NamedTuple):
    unit: Unit
    then: Unit | None = None  # a method to call on the objects of its class that `unit` makes


class Driver:
    def __init__(self, it: ScriptInterpreter, lacking_in: Callable[[Instance], set[Span]]) -> None:
        self.it = it
        self.routes = Routes(it.index, it.route, it.route_ends)
        self._lacking_in = lacking_in
        self._open: set[Instance] = set()
        self._alone: dict[Instance, Unit] = {}  # the roles of each start, with the start
        self._started: set[_Start] = set()
        self._objects: dict[int, Value] = {}  # those made here, by class, for want of any that the code makes
        self._methods: dict[str, list[Unit]] = {}
        it.stand_in_for = self._call_namesake

    def run(self, sinks: Sequence[Site], progress: Callable[[str], None]) -> None:
        it, starts = self.it, [_Start(unit) for unit in self._marked(sinks)]
        units = [start.unit for start in starts]
        for _ in range(_MARKED_LEVELS):
            units = self._marked(
                site for unit in units[:_MAX_STARTS] if not unit.is_top_level for site in self.routes.callers(unit)
            )
        for level in range(_MAX_LEVEL):
            following: dict[_Start, None] = {}
            for start in starts:
                if level > 1 and it.work > it.limits.script_steps:
                    break
                progress(start.unit.script.path)
                with it.guard.contained("the code here", start.unit.script.span(start.unit.node)):
                    following |= dict.fromkeys(self._evaluate(start, level))
            starts = [start for start in following if start not in self._started][:_MAX_STARTS]
        it.instances = self._best()

    def note_wrapped(self, sink: Site) -> None:
        """For one in another package, which is evaluated only as this one calls it."""
        self.routes.mark(sink)
        self.it.dependent.add(unit_around(sink).node.id)

    def _marked(self, sites: Iterable[Site]) -> list[Unit]:
        units: dict[Unit, None] = {}
        for site in sites:
            self.routes.mark(site)
            units[unit_around(site)] = None
        for unit in units:
            if not unit.is_top_level and unit not in (known := self._methods.setdefault(given_name(unit.node), [])):
                known.append(unit)
        return list(units)

    def _evaluate(self, start: _Start, level: int) -> list[_Start]:
        """Returns what to evaluate next."""
        it, unit = self.it, start.unit
        self._started.add(start)
        module = it.loader.load(unit.script.path)
        if not isinstance(module, ScriptModule):
            return []
        if any(each.id in it.route and each.type not in (*FUNCTIONS, *CLASSES) for each in module.outline.statements):
            it.loader.run(module)
        first = len(it.instances)
        with it.unconditionally(module.env):
            it.level, it.at = level, unit.node
            it.refill(it.start_steps())
            try:
                self._call(start, module)
            except RecursionError:
                it.gaps[Gap(unit.script.span(unit.node), "this code nests too deep to evaluate", "file")] = None
            made = [each for each in it.instances[first:] if classes.LEVEL.get(each) == level]
            self._alone.update(dict.fromkeys(made, unit))
            lacking = {each: origins for each in made if (origins := self._lacking_in(each))}
        self._open.update(lacking)
        if lacking:
            it.dependent.add(unit.node.id)
        elif not start.then and unit.cls is None and are_only_requests(made):
            it.settled.add(unit.node.id)
        is_lost = level > 0 and not made and not unit.is_top_level and bool(parameters_of(unit.node) or unit.cls)
        if not lacking and not (is_lost and level < _MARKED_LEVELS) and not (unit.is_top_level and level):
            return []
        return self._above(start, set[Span]().union(*lacking.values()))

    def _above(self, start: _Start, origins: set[Span]) -> list[_Start]:
        """A method lacks what its callers give it, or else what those give who make its object."""
        unit, then = start
        method = then or unit
        if method.cls is None or method.node.type in CLASSES or given_name(method.node) == "constructor":
            return [_Start(each) for each in self._marked(self.routes.callers(unit))]
        own = method.script.span(method.node)
        found = []
        if origins - {own}:
            makers = self.routes.callers(unit) if then else self.routes.makers(unit)
            inner = [] if then else [each for each in self._marked(self.routes.callers(unit)) if each.cls == unit.cls]
            found = [_Start(each) for each in inner] or [_Start(each, method) for each in self._marked(makers)]
        if own in origins or not found:
            found += map(_Start, self._marked(self.routes.callers(method)))
        return found

    def _call(self, start: _Start, module: ScriptModule) -> None:
        it, (unit, then) = self.it, start
        cls = self._class(then) if then else None
        known = len(cls.instances) if cls and not unit.is_top_level else 0
        if unit.is_top_level:
            it.loader.run(module)
        elif unit.node.type in CLASSES or given_name(unit.node) == "constructor":
            self._objects.pop(unit.node.id, None)
            self._object(unit)
        else:
            earlier = set(it.met_strangers)
            function, this = self._function(unit, module)
            # A callback has been called already, if the function around it was run just now.
            if isinstance(function, Closure) and (function in earlier or function not in it.met_strangers):
                it.wants_only_roles = not then and start in self._started
                it.under(function.born, partial(calls.call_with_strangers, it, function, this))
                it.wants_only_roles = False
        for made in cls.instances[known:][:_MAX_STARTS] if cls else ():
            method = it.attribute(made, given_name((then or unit).node))
            if isinstance(method, Closure) and (method.syntax.id, made) not in it.entered:
                it.refill(it.start_steps())
                it.wants_only_roles = True
                it.under(made.born, partial(calls.call_with_strangers, it, method, made))

    def _function(self, unit: Unit, module: ScriptModule) -> tuple[Value, Value]:
        """It, and its `this`."""
        it, node, name = self.it, unit.node, given_name(unit.node)
        if (cls := self._class(unit)) is not None:
            owner = cls if name in cls.statics else self._object(unit)
            found = cls.statics.get(name) or cls.attrs.get(name) or it.attribute(owner, name)
            return found.function if isinstance(found, Descriptor) else found, owner
        if node.id not in it.closures:
            outer = unit_around(Site(unit.script, node))
            if outer.is_top_level and name in module.outline.declarations:
                it.loader.variable(module, name)
            elif outer.node != node:
                self._call(_Start(outer), module)
        function = it.closures.get(node.id) or value_at(it, Site(*unit), it.limits.least_steps)
        return function, given_by_callers("this", function.span) if isinstance(function, Closure) else None

    def _class(self, unit: Unit) -> ScriptClass | None:
        it, node = self.it, unit.cls
        if node is not None and node.id not in it.classes:
            module = it.loader.load(unit.script.path)
            if isinstance(module, ScriptModule) and not any(each.type in FUNCTIONS for each in ancestors(node)):
                it.loader.variable(module, given_name(node) or "default")
            if node.id not in it.classes:
                value_at(it, Site(unit.script, node), it.limits.least_steps)
        return it.classes.get(node.id) if node else None

    def _object(self, unit: Unit) -> Value:
        it, cls = self.it, self._class(unit)
        if cls is None:
            return None
        if cls.syntax.id not in self._objects:
            self._objects[cls.syntax.id] = None  # its constructor may lead back here
            with it.on_path(TRUE):
                self._objects[cls.syntax.id] = classes.construct_for_strangers(it, cls)
        return self._objects[cls.syntax.id]

    def _call_namesake(self, name: str, args: Args) -> Value:
        """For `provider.chat(...)` on an object that we don't know: a method on a route that has that name."""
        it, result = self.it, MISSING
        under_way = {call.function.syntax.id for call in it.calls if isinstance(call.function, Closure)}
        units = [unit for unit in self._methods.get(name, ()) if unit.node.id in it.dependent and name]
        if not units or not it.is_at_a_sink() or not has_material(args.positional):
            return result
        for unit in [each for each in units if each.node.id not in under_way][:_MAX_STAND_INS]:
            if isinstance(module := it.loader.load(unit.script.path), ScriptModule):
                function, this = self._function(unit, module)
                it.under(TRUE, partial(calls.call_on, it, function, this, args))
                return it.unknown("reply", "it is the model's reply")
        return result

    def _best(self) -> list[Instance]:
        """Drops a role that evaluating its callers has given again."""
        by_place: dict[Span, set[tuple[int, tuple[int, ...]]]] = {}
        for each in self.it.instances:
            by_place.setdefault(_place_of(each), set()).add((classes.LEVEL.get(each), _chain(each)))

        def is_replaced(one: Instance) -> bool:
            if (unit := self._alone.get(one)) is None:
                return False
            level, own = classes.LEVEL.get(one), _chain(one)
            fuller = any(
                (higher, len(chain)) > (level, len(own)) and chain[max(len(chain) - len(own), 0) :] == own
                for higher, chain in by_place[_place_of(one)]
            )
            if one in self._open:
                return fuller or (one.model is not None and not one.model.is_role and self._has_met_all_callers(unit))
            return fuller and (not one.is_request or self._has_met_all_callers(unit))

        return [each for each in self.it.instances if not is_replaced(each)]

    def _has_met_all_callers(self, unit: Unit) -> bool:
        found = [call_of(site.node) for site in self.routes.callers(unit)]
        return bool(found) and all(call is not None and call.id in self.it.reached for call in found)


def _place_of(made: Instance) -> Span:
    return made.call.span if made.call else made.span


def _chain(made: Instance) -> tuple[int, ...]:
    return tuple(call.function.syntax.id for call in made.callers if isinstance(call.function, Closure))
