"""Marks a global as incomplete if code that we did not run may add to it.

With `TOOLS = [search]` and a start-up hook that calls `TOOLS.append(...)`, the first value proves no tool absent. The
index is asked for a global's writers only when a call reads it or a role holds it, since few globals are either.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from toolint.evaluate.core.values import Choice, Dict, Function, Instance, Seq, Value, parts_of
from toolint.evaluate.python.driver import unseen_writes
from toolint.evaluate.python.driver.unseen_writes import Placed
from toolint.evaluate.python.stdlib.concurrency import CONTEXT_VARIABLE
from toolint.index.facts import Definition, last_part
from toolint.index.lookups import Symbol
from toolint.model import Kind

if TYPE_CHECKING:
    from toolint.evaluate.core.values import Module
    from toolint.evaluate.python.interpreter import Interpreter

_MAX_DEPTH = 4  # of a global inside another value
_MAX_CALLS_FOLLOWED = 2
_MAX_REACHED = 60  # the nearest functions to the code under way; one further off is taken not to come next


class _Writer(NamedTuple):
    file: str
    definition: Definition
    attribute: str = ""  # the one that it changes, where the global is an object
    adds_itself: bool = False  # and not by a call to another function


class GlobalWrites:
    def __init__(self, it: Interpreter) -> None:
        self.it = it
        self.script: Module | None = None  # the module whose `__main__` block is running
        self._homes: dict[Seq | Dict | Instance, list[Symbol]] = {}  # the globals that hold each object
        self._inside: dict[Symbol, list[Symbol]] = {}  # the globals that reading one gives access to
        self._writers: dict[Symbol, list[_Writer]] = {}  # those that have yet to run
        self._given: dict[Symbol, Value] = {}  # by a function such as `get_registry`, or by a class

    def note_globals(self, module: Module) -> None:
        for name, value in module.env.vars.items():
            if isinstance(value, (Seq, Dict)) or (
                isinstance(value, Instance) and (value.cls or value.is_a(CONTEXT_VARIABLE))
            ):
                self._homes.setdefault(value, []).append(Symbol(module.file, name))

    def before_read(self, module: Module, name: str) -> None:
        """While modules load, most writers have merely not had their turn, so nothing is decided then."""
        if self.it.importer.depth or not module.file or name.startswith("__"):
            return
        read, value = Symbol(module.file, name), module.env.vars[name]
        # Beside the roles it is worth a search only for an empty table, in which every look-up would seem to fail.
        if self.it.is_beside_roles and not (isinstance(value, Dict) and not value.entries and not value.open):
            return
        if read not in self._inside:
            self._inside[read] = [read] if value is None or value is False else self._globals_in([value])
        for symbol in self._inside[read]:
            self._settle(symbol)

    def after_call(self, function: Function, result: Value) -> None:
        """A function that gives everyone one object stands for it, as in `get_registry().add(tool)`."""
        if function.env.parent is not None or len(function.node.args.args) > bool(function.owner) or self.it.probe:
            return
        kept = function.owner.attrs if function.owner else function.env.vars
        if not isinstance(result, (Seq, Dict, Instance)) or (isinstance(result, Instance) and not result.cls):
            return
        symbol = Symbol(function.span.file, (function.owner or function).name)
        if symbol not in self._given:
            if function.memo is None and not any(each is result for each in kept.values()):
                return
            self._given[symbol] = result
            self._homes.setdefault(result, []).append(symbol)
        if not self.it.importer.depth and not self.it.is_beside_roles:
            self._settle(symbol)

    def settle_shared(self) -> None:
        """A role that was built on import may hold the very list that a function adds to later."""
        for symbol in self._globals_in(self.it.instances):
            self._settle(symbol)

    def _globals_in(self, values: Iterable[Value]) -> list[Symbol]:
        found: dict[Seq | Dict | Instance | Choice, None] = {}
        for _ in range(_MAX_DEPTH):
            fresh = {
                each: None for each in values if isinstance(each, (Seq, Dict, Instance, Choice)) and each not in found
            }
            found |= fresh
            values = [part for each in fresh for part in parts_of(each)]
        return [symbol for each in found if not isinstance(each, Choice) for symbol in self._homes.get(each, ())]

    def _settle(self, symbol: Symbol) -> None:
        it = self.it
        variables = {symbol.name: self._given[symbol]} if symbol in self._given else it.modules[symbol.file].env.vars
        if it.probe and symbol not in self._writers and not it.index.facts(symbol.file).writes_to(symbol.name):
            return  # for the texts of a tool, it is not worth a search of other files
        if symbol not in self._writers:
            self._writers[symbol] = list(self._find_writers(symbol, variables[symbol.name]))
        for writer in list(self._writers[symbol]):
            if writer in self._writers[symbol] and not self._has_run(writer):
                if not it.probe and self._may_come_next(writer, symbol):
                    continue
                if not it.probe and self._run_now(writer):
                    self._writers[symbol] = [each for each in self._writers[symbol] if each != writer]
                    continue
                value = variables[symbol.name]
                owner = value.attrs if isinstance(value, Instance) else variables
                unseen_writes.open_variable(it, owner, writer.attribute or symbol.name, writer[:2])
                if it.probe:  # whose end may undo that
                    continue
            self._writers[symbol] = [each for each in self._writers[symbol] if each != writer]

    def _run_now(self, writer: _Writer) -> bool:
        """A start-up hook takes nothing, so we can see what it adds. We still don't know whether it has run."""
        it, definition = self.it, writer.definition
        if (
            definition.parameters
            or len(definition.enclosing) != 1
            or not writer.adds_itself
            or writer.file not in it.modules
        ):
            return False
        hook = next(
            (each for each in it.functions if each.span.file == writer.file and each.span.line == definition.line), None
        )
        if hook is None:
            return False
        with it.unconditionally(hook.env):
            it.refill(it.limits.side_steps)
            it.under(
                it.fresh(Kind.UNCLEAR, f"`{hook.name}` has run", f"`{hook.name}` has not run"), lambda: it.call(hook)
            )
        return True

    def _has_run(self, writer: _Writer) -> bool:
        """A module that adds to the global as it loads is imported now, since a start script may do so."""
        it = self.it
        if not writer.definition.runs_on_import:
            return (writer.file, writer.definition.line) in it.entered_lines
        if writer.adds_itself:
            it.importer.load_file(writer.file)
        return writer.file in it.modules or not it.index.is_imported(writer.file)

    def _may_come_next(self, writer: _Writer, symbol: Symbol) -> bool:
        """Whether the code under way leads to the writer, so that we will see what it adds."""
        it = self.it
        starts = unseen_writes.placed(it, (call.function for call in it.calls))
        starts += [(self.script.file, it.index.facts(self.script.file).module)] if self.script else []
        files = [writer.file, symbol.file, *(file for file, _ in starts)]
        return any(
            each is writer.definition for _, each in islice(unseen_writes.reached_from(it, starts, files), _MAX_REACHED)
        )

    def _find_writers(self, symbol: Symbol, value: Value) -> Iterator[_Writer]:
        it = self.it
        if symbol not in it.index.symbols(symbol.file, symbol.name):
            return  # it is imported, and so also a global of the module that defines it
        is_object = isinstance(value, Instance)
        for file, definition, write in it.index.writers(symbol):
            attribute = last_part(write.target) if is_object else ""
            yield _Writer(file, definition, attribute, write.adds)
            if definition.enters_into(write.target):
                yield from (_Writer(*caller, attribute) for caller in self._callers((file, definition)))
        if isinstance(value, Instance):
            yield from self._method_callers(symbol, value)

    def _method_callers(self, symbol: Symbol, value: Instance) -> Iterator[_Writer]:
        """As in `registry.add(tool)`, and in `database.connect()`."""
        entered = {"set": {"value"}} if value.is_a(CONTEXT_VARIABLE) else unseen_writes.entered_by(self.it, value.cls)
        for method_name, name in unseen_writes.awaiting_set_up(self.it, value):
            entered.setdefault(method_name, set()).add(name)
        for file, definition, call in self.it.index.callers(symbol) if entered else ():
            # What a function gives is often kept in a local, so each call beside it may be on that.
            methods = (last_part(each.name) for each in (definition.calls if symbol in self._given else [call]))
            names = {name for method in methods for name in entered.get(method, ())}
            yield from (_Writer(file, definition, name) for name in sorted(names))

    def _callers(self, callee: Placed, depth: int = _MAX_CALLS_FOLLOWED) -> Iterator[Placed]:
        """A function that enters its arguments adds something else for each caller."""
        file, outermost = callee[0], callee[1].enclosing[0]
        if outermost.kind == "function":
            for caller_file, caller, _ in self.it.index.callers(Symbol(file, outermost.name)):
                yield caller_file, caller
                if depth > 1 and caller.parameters:
                    yield from self._callers((caller_file, caller), depth - 1)
