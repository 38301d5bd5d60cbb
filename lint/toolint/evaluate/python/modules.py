"""The project's modules: finding them, and running each once."""

from __future__ import annotations

import ast
import builtins
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING

from toolint.evaluate.core.disk import virtual_path
from toolint.evaluate.core.values import MISSING, External, Module, Seq, Unknown, Value
from toolint.evaluate.python import names
from toolint.evaluate.python.history import History
from toolint.index.imports import Location
from toolint.model import TRUE, Gap, Kind, Text
from toolint.project.files import Unreadable, join, parent, stem
from toolint.project.notebooks import is_notebook

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter


class Importer:
    def __init__(self, it: Interpreter) -> None:
        self.it = it
        self.search_path = it.index.imports
        self.modules = it.modules
        self.main_blocks: dict[Module, list[list[ast.stmt]]] = {}
        self.histories: dict[Module, History] = {}  # of notebooks
        self.depth = 0  # the imports under way
        self._asked: set[tuple[Module, str]] = set()  # of a module's `__getattr__`, which has yet to answer

    def load_file(self, file: str) -> Module:
        """Imports a file, after the packages that hold it."""
        folder = parent(file) if stem(file) == "__init__" else None
        return self.load(Location(file, folder))

    def load(self, location: Location) -> Module:
        key = location.file or f"{location.folder}/"
        if key not in self.modules:
            above = parent(location.file if location.folder is None else location.folder)
            if location.folder != "" and self.it.files.is_file(package := join(above, "__init__.py")):
                self.load_file(package)
        if key not in self.modules:
            module = self.modules[key] = Module(location.file, location.folder, self.search_path.dotted_name(location))
            before, imported = self.it.work, self.it.imported_work
            self.depth += 1
            try:
                self._run(module)
            finally:
                self.depth -= 1
            self.it.global_writes.note_globals(module)
            self.it.imported_work = imported + self.it.work - before
        module = self.modules[key]
        if not self.it.probe:
            self.it.assumptions.take_over(module.assumptions, self.it.path)
        return module

    def find(self, dotted: str, level: int = 0, wanted: Sequence[str] = (), origin: str | None = None) -> Value:
        """The project's module, else the third-party name, as the current file would import it."""
        origin = self.it.env.module.file if origin is None else origin
        location = self.search_path.find(origin, dotted, level, wanted)
        if location:
            return self._use(location)
        if level:
            return self.it.unknown(dotted, f"the module `{'.' * level}{dotted}` is not in the project")
        return External(dotted)

    def _use(self, location: Location) -> Module:
        it, module = self.it, self.load(location)
        if module.file and not it.probe and module.file not in it.env.module.uses:
            it.env.module.uses.add(module.file)
            if module.fault:
                lost = Unknown(module.name, f"{module.file} can't be read", module.fault.span, Kind.UNCLEAR)
                lost.fault = module.fault
                it.blind_imports.append(lost)  # it may have registered tools
        return module

    def member(self, module: Module, name: str) -> Value:
        it = self.it
        if name in module.env.vars:
            return names.read_from(it, module.env, name)
        if name == "__dict__":
            return it.record(**{key: self.member(module, key) for key in list(module.env.vars)})
        location = self.search_path.inside(module.folder, [name]) if module.folder is not None else None
        if not name.startswith("__") and "__getattr__" in module.env.vars and (module, name) not in self._asked:
            # Python asks this hook first, and looks for a submodule only if it raises.
            given = self._ask_hook(module, name, may_raise=location is not None)
            if location is None or not isinstance(given, Unknown):
                return given
        return self._use(location) if location else MISSING

    def _ask_hook(self, module: Module, name: str, *, may_raise: bool) -> Value:
        it = self.it
        self._asked.add((module, name))
        try:
            with it.unconditionally() if may_raise else nullcontext():
                return it.call(names.read_from(it, module.env, "__getattr__"), Text.plain(name))
        finally:
            self._asked.discard((module, name))

    def public_names(self, module: Module) -> list[str]:
        listed = module.env.vars.get("__all__")
        if isinstance(listed, Seq):
            return [name for item in listed.items if (name := self.it.string(item.value))]
        return [name for name in module.env.vars if not name.startswith("_")]

    def unbound_name(self, module: Module, name: str) -> Value:
        it = self.it
        if hasattr(builtins, name):
            return it.external(f"builtins.{name}")
        for source in module.star_imports:
            value = it.external(f"{source.name}.{name}") if isinstance(source, External) else MISSING
            if isinstance(source, Module):
                value = self.member(source, name)
            if value is not MISSING and (not isinstance(value, External) or len(module.star_imports) == 1):
                return value
        if broken := next((each for each in module.star_imports if isinstance(each, Module) and each.fault), None):
            return it.attribute(broken, name)
        return it.unknown(name, f"`{name}` is not defined where it is used")

    def run_statements(self, module: Module, block: list[ast.stmt]) -> None:
        """Runs top-level statements, each on a budget of its own, so that one can't spoil the rest."""
        it, used, history = self.it, 0, self.histories.get(module)
        for node in block:
            steps = it.spending.for_a_start() if module.is_finished else it.spending.for_a_statement(used)
            is_aside = it.spending.is_aside(module, node)
            it.refill(it.limits.aside_steps if is_aside else max(steps, it.limits.least_steps))
            given = it.deadline - it.steps
            it.env, it.path, it.node, mark = module.env, TRUE, node, len(it.touched)
            try:
                with history.running(node) if history else nullcontext():
                    it.execute([node])
            except Exception as error:
                it.env, it.path, it.node, it.deadline = module.env, TRUE, node, 0
                it.calls, it.loops, it.tries, it.probe = [], [], [], None
                if not isinstance(error, (RecursionError, MemoryError)):
                    it.guard.crashed(error, "this statement", it.here)
                    it.abandon(node, mark)
                    it.refill()
            it.exits = []
            if it.is_spent:
                it.node = node
                why = it.cut_short(mark, "this statement")
                it.spending.note_lines(module.file, node)
                if not is_aside:
                    it.gaps[Gap(why.span, "this statement takes too long to evaluate", "file")] = None
            used += given - max(it.deadline - it.steps, 0)  # an import moves the deadline, and so does not count
            del it.touched[mark:]

    def _run(self, module: Module) -> None:
        it, variables = self.it, module.env.vars
        package = module.name if module.folder is not None else module.name.rpartition(".")[0]
        variables |= {"__name__": Text.plain(module.name), "__package__": Text.plain(package)}
        with it.unconditionally(module.env):
            if module.folder is not None:
                variables["__path__"] = it.seq([virtual_path(module.folder)])
            if is_notebook(module.file):
                self.histories[module] = History(module)
            if module.file:
                variables["__file__"] = virtual_path(module.file)
                try:
                    tree, outline = it.index.tree(module.file), it.index.sources.outline(module.file)
                    module.lines = None if outline.source.isascii() else outline.lines
                except Unreadable as error:
                    module.fault = error.fault
                else:
                    it.assumptions = module.assumptions
                    first = tree.body[0] if tree.body else None
                    is_doc = isinstance(first, ast.Expr) and isinstance(first.value, ast.Constant)
                    variables["__doc__"] = it.evaluate(first.value) if is_doc and isinstance(first, ast.Expr) else None
                    self.run_statements(module, tree.body)
        module.is_finished = True


def is_standard(dotted: str) -> bool:
    return dotted.partition(".")[0] in sys.stdlib_module_names
