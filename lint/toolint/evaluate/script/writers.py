"""Doubts what a variable or a field holds, where code that has not run may write to it.

A list of tools that `registerAll()` fills is not known to be empty just because we never got to that call. Where the
writer takes no arguments, as `init()` does, it is run instead.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterator
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from tree_sitter import Node

from toolint.evaluate.core.choices import merge
from toolint.evaluate.core.values import Dict, Instance, Seq, Unknown, Value, name_of, parts_of, variables_of
from toolint.evaluate.script import variables
from toolint.evaluate.script.values import (
    UP_TO_CALLERS,
    Block,
    Closure,
    Home,
    ScriptClass,
    ScriptModule,
    is_described,
    is_nullish,
)
from toolint.index.script.lookups import Site, mentions, offsets
from toolint.model import Kind, Text
from toolint.project.files import stem
from toolint.syntax.script.parsing import Script
from toolint.syntax.script.trees import (
    CALLS,
    ancestors,
    class_of,
    field,
    function_around,
    given_name,
    is_decorated,
    parameters_of,
    spelling,
)

if TYPE_CHECKING:
    from toolint.evaluate.script.interpreter import ScriptInterpreter

_ADDS = r"[!?]?(?:\.(?:add|push|set|splice|unshift)\(|(?:\[[^\]\n]{1,80}\]|\.[\w$]+)\s*(?:\?\?|\|\|)?=(?![=>]))"
_EMPTY = r"(?:\[\]|\{\}|null\b|undefined\b|new (?:Map|Set)\(\))"
_REBINDS = rf"\s*(?:\?\?|\|\||\+)?=(?![=>])(?!\s*{_EMPTY})"
_REGISTERS = r"\.\w*[tT]ool\w*\("  # on a server
_HANDED_ON = r"\s*[,)]"
_CHANGED = re.compile(rf"([\w$]+)(?:{_ADDS}|{_REBINDS}|{_REGISTERS})|\(([\w$]+)[,)]".encode())
_ADDED_TO = re.compile(rf"(?<![\w$.])(?:Object\.assign\(([\w$.]+),|([\w$]++(?:\.[\w$]++)*?){_ADDS})".encode())
_MAX_HOMES = 3
_MAX_FILES = 40  # that may call one writer


class _Writer(NamedTuple):
    script: Script
    function: Node
    name: str  # "" for a callback
    adds: bool  # it surely changes it, and does not just pass it to a call


class Writers:
    def __init__(self, it: ScriptInterpreter) -> None:
        self.it = it
        self._found = cache(_writers_in)
        self._added_to = cache(_added_to)
        self._is_running = False
        self._steps_left = it.limits.script_writer_steps
        self._sites: dict[Hashable, list[Site]] = {}
        self._tried: set[tuple[int, object]] = set()
        self._doubts: dict[tuple[str, object], Unknown] = {}

    def note(self, container: Seq | Dict, home: Home) -> None:
        homes = self.it.homes.setdefault(container, [])
        if len(homes) < _MAX_HOMES and home not in homes:
            homes.append(home)

    def doubt(self, container: Seq | Dict) -> Unknown | None:
        """Why it may hold more than we see."""
        it = self.it
        for home in () if it.probe else list(it.homes.get(container, ())):
            is_empty = _is_empty(container)
            for writer in self._writers(home, f"(?:{_ADDS}|{_HANDED_ON})"):
                if (writer.adds or is_empty) and self._may_yet_write(writer, home, may_run=is_empty and writer.adds):
                    return self._unknown(home)
            may_hold_tools = is_empty or any(map(is_described, islice(parts_of(container), 1)))
            if self._is_added_to_elsewhere(home, also_as_field=may_hold_tools):
                return self._unknown(home)
        return None

    def checked(self, value: Value, home: Home, read_again: Callable[[], Value]) -> Value:
        """The value of a variable or a field, or else whatever a writer that has not run may put there."""
        it = self.it
        is_empty = isinstance(value, (Seq, Dict)) and _is_empty(value)
        is_initial = is_nullish(value) or is_empty or (isinstance(value, Text) and not value)
        if not (
            is_initial or isinstance(value, (bool, Seq, Dict)) or (isinstance(value, Text) and " " not in value.flat)
        ):
            return value
        for writer in self._writers(home, _REBINDS):
            if it.probe:
                is_state = it.is_stale(home.holder) and (is_nullish(value) or isinstance(value, bool))
                return it.chosen_value(home.name) if is_state else value
            if self._may_yet_write(writer, home, may_run=is_initial, is_collection=isinstance(value, (Seq, Dict))):
                unknown = self._unknown(home)
                words = f"`{home.name}` has been set anew", f"`{home.name}` is as it started"
                return merge(it.logic.test(("set", unknown.symbol), Kind.UNCLEAR, *words), unknown, read_again())
            if read_again() is not value:
                break
        return read_again()

    def is_state(self, container: Seq | Dict) -> bool:
        """Whether it is an empty collection that an object or a module keeps, to be filled as the program runs."""
        is_empty = _is_empty(container)
        homes = self.it.homes.get(container, ())
        return is_empty and any(not isinstance(home.holder, Block) or home.holder.parent is None for home in homes)

    def open_what_it_changes(self, statement: Node, why: Unknown) -> None:
        """For a statement that is left out."""
        it = self.it
        for found in _CHANGED.finditer(statement.text or b"") if not it.probe else ():
            value = variables.peek(it, (found[1] or found[2]).decode())
            if found[1] or isinstance(value, Seq) or (isinstance(value, Instance) and value.model):
                it.escape(value, why, depth=0)

    def open_what_it_adds_to(self, callback: Closure, why: Unknown) -> None:
        """For a function that is handed to code which we can't follow, as in `retry(() => tools.push(...))`."""
        for name, *keys in self._added_to(callback.syntax):
            value = variables.peek(self.it, name, callback.env)
            for key in keys:
                entry = value.entries.get(key) if isinstance(value, Dict) else None
                value = entry.value if entry else value.attrs.get(key) if isinstance(value, Instance) else None
            if isinstance(value, (Seq, Dict)):
                self.it.escape(value, why, depth=0)

    def _writers(self, home: Home, pattern: str) -> Iterator[_Writer]:
        for script, scope in home.scopes:
            yield from self._found(script, scope, home.name, pattern, home.is_field)

    def _unknown(self, home: Home) -> Unknown:
        if (key := (home.name, home.holder)) not in self._doubts:
            self._doubts[key] = self.it.unknown(home.name, f"some of `{home.name}` {UP_TO_CALLERS}", Kind.UNCLEAR)
        return self._doubts[key]

    def _may_yet_write(self, writer: _Writer, home: Home, *, may_run: bool, is_collection: bool = True) -> bool:
        it, node = self.it, writer.function
        if any(isinstance(call.function, Closure) and call.function.syntax == node for call in it.calls):
            return False
        is_method = isinstance(home.holder, Instance) and node.type == "method_definition"
        key = (node.id, home.holder) if is_method else node.id
        has_run = key in it.finished
        if not writer.name:
            return not has_run and _named_around(node).id not in it.finished
        if all(_is_optional(each) for each in parameters_of(node)):
            if not has_run and may_run and self._run(writer, home):
                return False
            if not parameters_of(node):
                is_called = not is_collection or _is_a_hook(node, home)
                return not has_run and (is_called or bool(self._callers(writer, home)))
        if not is_collection:  # for a mere flag, a search of the project is too dear
            return not has_run
        callers = self._callers(writer, home)
        # A tool that registers itself does so at the top level of its module.
        for site in callers:
            if function_around(site.node) is None:
                it.loader.run(it.loader.load(site.script.path))
        has_run = key in it.finished
        return any(not has_run or self._is_pending(site) for site in callers)

    def _run(self, writer: _Writer, home: Home) -> bool:
        it, holder = self.it, home.holder
        if (writer.function.id, holder) in self._tried or it.is_spent or self._is_running or self._steps_left < 0:
            return False
        self._tried.add((writer.function.id, holder))
        before, outer, self._is_running = it.work, (it.route, it.limits), True
        # It leads to no role, and the tools that it gathers earn it no more than what is left.
        it.route = set()
        it.limits = it.limits._replace(most_reward_steps=self._steps_left // 2, script_steps=before + self._steps_left)
        try:
            with it.unconditionally():
                it.path = holder.born
                it.refill(it.limits.script_call_steps * 2)
                if not isinstance(holder, Block):
                    it.call_method(holder, writer.name)
                elif isinstance(holder.module, ScriptModule) and holder.parent is None:
                    it.call(it.loader.variable(holder.module, writer.name))
        finally:
            (it.route, it.limits), self._is_running = outer, False
            self._steps_left -= it.work - before
        return writer.function.id in it.finished

    def _callers(self, writer: _Writer, home: Home) -> list[Site]:
        """A method's name may be a common one, so only files that seem to know its object count."""
        if writer.function.id not in self._sites:
            it, cls = self.it, class_of(writer.function)
            is_member = cls is not None or writer.function.type == "method_definition"
            clues = [given_name(cls) if cls else home.name, stem(writer.script.path), *_names_of(home)]
            knows = re.compile("|".join(re.escape(clue[1:]) for clue in clues if clue[2:]).encode())  # in either case
            before, after = (r"\.", r"(?:<[^()]{0,80}>)?\(") if is_member else ("", "")
            paths = dict.fromkeys([writer.script.path, *it.index.naming(writer.name, before, after)])
            scripts = (each for each in it.index.readable(paths) if not is_member or knows.search(each.data))
            found = (
                site for script in islice(scripts, _MAX_FILES) for site in mentions(script, writer.name, before, after)
            )
            self._sites[writer.function.id] = [
                site for site in found if site.node.parent != writer.function and not _is_in_a_clause(site.node)
            ]
        return self._sites[writer.function.id]

    def _is_pending(self, site: Site) -> bool:
        it = self.it
        call = next((above for above in ancestors(site.node) if above.type in CALLS), None)
        if call is not None and call.id in it.reached:
            return False
        function = function_around(site.node)
        return function is not None and _named_around(function).id not in it.finished

    def _is_added_to_elsewhere(self, home: Home, *, also_as_field: bool) -> bool:
        """Whether another file adds to an exported list or table, or to an object's."""
        it, holder = self.it, home.holder
        if isinstance(holder, Block):
            module = holder.module
            if holder.parent or not isinstance(module, ScriptModule) or home.name not in module.outline.exports:
                return False
        elif not also_as_field:
            return False
        before = r"(?<!this)\." if home.is_field else ""
        own = {script.path for script, _ in home.scopes}
        paths = it.index.naming(home.name, before, _ADDS) if own else ()
        for script in it.index.readable(path for path in paths if home.is_field or path not in own):
            if home.is_field or home.name in it.index.outline(script).imports:
                sites = mentions(script, home.name, before, _ADDS)
                if any(function_around(site.node) is None for site in sites):
                    it.loader.run(it.loader.load(script.path))
                if any(map(self._is_pending, sites)):
                    return True
        return False


def may_change(script: Script, function: Node, name: str, *, by_handing_on: bool) -> bool:
    """Whether a function writes to what one of its parameters holds, or also passes it to another."""
    body = field(function, "body")
    after = f"(?:{_ADDS}|{_HANDED_ON}|{_REGISTERS})" if by_handing_on else _ADDS
    return next(offsets(script, name, after=after, within=body), None) is not None


def _writers_in(script: Script, scope: Node, name: str, pattern: str, is_field: bool) -> list[_Writer]:
    """The functions inside `scope` that write to it, but for the one that sets it up."""
    found: dict[int, _Writer] = {}
    for _, node in mentions(script, name, r"\." if is_field else r"[^.]", pattern, scope):
        function, is_passed = function_around(node), re.match(_HANDED_ON.encode(), script.data[node.end_byte :][:9])
        callee = _callee_given(node) if is_passed else None
        if function is None or function.start_byte <= scope.start_byte or _declares(node) or (is_passed and not callee):
            continue
        named = _named_around(function)
        if named.start_byte > scope.start_byte:
            function = named
        if (label := given_name(function)) != "constructor":
            adds = not is_passed or callee == "Object.assign" or (function.id in found and found[function.id].adds)
            found[function.id] = _Writer(script, function, label, adds)
    return list(found.values())


def _added_to(function: Node) -> list[list[str]]:
    """The dotted names of the lists and tables that it adds to, in parts."""
    found = dict.fromkeys(each[1] or each[2] for each in _ADDED_TO.finditer(function.text or b""))
    return [name.decode().split(".") for name in found]


def _callee_given(name: Node) -> str | None:
    """The function to which a variable, or `this.field`, is an argument."""
    value = name.parent if name.type.endswith("property_identifier") else name
    given = value.parent if value is not None else None
    if given is None or given.type != "arguments" or given.parent is None:
        return None
    callee = spelling(field(given.parent, "function"))
    # Built-ins only read what they are given, but for the first argument of `Object.assign`.
    is_reader = re.match(r"(?:Array|JSON|Object|console)\.", callee) and (
        callee != "Object.assign" or given.named_child(0) != value
    )
    return None if is_reader else callee


def _is_a_hook(function: Node, home: Home) -> bool:
    """Whether a framework may call the method, as NestJS calls `onModuleInit`."""
    cls = home.holder.cls if isinstance(home.holder, Instance) and function.type == "method_definition" else None
    return isinstance(cls, ScriptClass) and (bool(cls.foreign) or is_decorated(cls.syntax))


def _is_empty(container: Seq | Dict) -> bool:
    return not (container.items if isinstance(container, Seq) else container.entries)


def _named_around(function: Node) -> Node:
    """A callback runs as a part of the function that holds it."""
    while not given_name(function) and (outer := function_around(function)) is not None:
        function = outer
    return function


def _declares(name: Node) -> bool:
    return name.parent is not None and name.parent.type in ("variable_declarator", "required_parameter")


def _is_optional(parameter: Node) -> bool:
    return parameter.type == "optional_parameter" or field(parameter, "value") is not None


def _is_in_a_clause(name: Node) -> bool:
    """As in an import, an export, or the declaration of the variable that holds the function."""
    above = name.parent
    return above is not None and (above.type.endswith("_specifier") or field(above, "name") == name)


def _names_of(home: Home) -> list[str]:
    return [] if isinstance(home.holder, Block) else [name_of(home.holder), *variables_of(home.holder)]
