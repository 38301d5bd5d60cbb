"""Modules, both ESM and CommonJS. One runs only when a name that it declares is needed."""

from __future__ import annotations

import posixpath
import re
from typing import TYPE_CHECKING

from tree_sitter import Node

from toolint.evaluate.core import disk, plain
from toolint.evaluate.core.values import MISSING, Builtin, Choice, Dict, External, Unknown, Value
from toolint.evaluate.script import calls, members, properties, statements, variables
from toolint.evaluate.script.values import ScriptModule
from toolint.index.script.outline import DEFAULT, WHOLE, Imported
from toolint.index.script.resolution import package_of
from toolint.model import TRUE, Text
from toolint.project.files import Unreadable, parent, suffix
from toolint.project.scans import has_match
from toolint.project.scripts import is_script
from toolint.syntax.documents import load_document
from toolint.syntax.script.trees import CLASSES, field, unwrapped

if TYPE_CHECKING:
    from toolint.evaluate.script.interpreter import ScriptInterpreter

AT_TOP_LEVEL = 1_000  # the `level` of code that a module runs by itself
_SELF_CONTAINED = (*CLASSES, "enum_declaration")  # can be made without running the statements before them
_MAX_IMPORT_DEPTH = 60


class Loader:
    def __init__(self, it: ScriptInterpreter) -> None:
        self.it = it
        self._loaded: dict[str, Value] = {}
        self._run: set[int] = set()  # top-level statements
        self._depth = 0

    def load(self, path: str) -> Value:
        """A script's module, which has yet to run, or what another file holds."""
        it = self.it
        if path not in self._loaded:
            try:
                self._loaded[path] = self._read(path)
            except Unreadable as error:
                self._loaded[path] = disk.unreadable(it, error.fault)
        return self._loaded[path]

    def _read(self, path: str) -> Value:
        it = self.it
        if is_script(path):
            script = it.index.script(path)
            module = it.modules[path] = ScriptModule(script, it.index.outline(script))
            return module
        with it.unconditionally():
            if suffix(path) == ".json":
                return plain.from_data(it, load_document(it.files, path))
            return it.files.read_text(path)

    def find(self, origin: ScriptModule, specifier: str) -> Value:
        it, package = self.it, package_of(specifier)
        is_known = not specifier.startswith(".") and it.libraries.owner(package) is not None
        path = None if is_known else it.index.resolver.resolve(parent(origin.file), specifier)
        if path is not None:
            origin.uses.add(path)
            return self.load(path)
        if specifier.startswith((".", "#", "@/", "~", "$")):
            return it.unknown(specifier, f"the module `{specifier}` is not in the project")
        return External(package + ".v3" * specifier.startswith("zod/v3") + ".v4" * specifier.startswith("zod/v4"))

    def imported(self, origin: ScriptModule, wanted: Imported) -> Value:
        found = self.find(origin, wanted.specifier)
        if isinstance(found, External) and wanted.name == DEFAULT:
            default = self.it.libraries.resolve(self.it, f"{found.name}.{DEFAULT}")
            return found if isinstance(default, External) else default
        if wanted.name == WHOLE or (wanted.name == DEFAULT and not isinstance(found, ScriptModule)):
            return found
        return members.read(self.it, found, wanted.name)

    def import_later(self, specifier: Value) -> Value:
        """`import(...)`."""

        def one(spelt: Value) -> Value:
            found = self._require(self.it.module, spelt)
            return self.it.record(default=found) if isinstance(found, (Dict, Text)) else found

        return self.it.each_spelling(specifier, one)

    def variable(self, module: ScriptModule, name: str) -> Value:
        """A name that no function around the code under way declares."""
        it, env, outline = self.it, module.env, module.outline
        if name not in env.vars and (declaration := outline.declarations.get(name)) is not None:
            if declaration.type in statements.HOISTED:
                with it.unconditionally(env):
                    env.vars[name] = calls.closure(it, declaration)
            elif declaration.type in _SELF_CONTAINED:
                self._run_statement(module, declaration)
            else:
                self.run(module)
                self._run_statement(module, declaration)  # if the module is still running, and has yet to get there
            if name not in env.vars:
                return it.unknown(name, f"`{name}` is imported in a cycle")
        elif name not in env.vars and name in outline.imports:
            env.vars[name] = it.unknown(name, f"`{name}` is imported in a cycle")
            found, wanted = self.imported(module, outline.imports[name]), outline.imports[name]
            env.vars[name] = found
            # What may yet change is looked up anew each time.
            if wanted.name != WHOLE and (found is None or isinstance(found, (Unknown, Choice, bool))):
                del env.vars[name]
            return found
        elif name not in env.vars:
            return self._global(module, name)
        return variables.read_from(it, env, name)

    def export(self, module: ScriptModule, name: str) -> Value:
        found = self._export(module, name, set())
        if found is MISSING and name not in ("then", "catch"):
            return None if name == DEFAULT else self.it.unknown(name, f"{module.file} does not export `{name}`")
        return found

    def export_names(self, module: ScriptModule) -> tuple[list[str], Unknown | None]:
        """In the order of a namespace object, and with the reason why there may be more."""
        names: set[str] = set()
        pending, seen, rest = [module], {module}, None
        while pending:
            current = pending.pop()
            names |= current.outline.exports.keys() - (set() if current is module else {DEFAULT})
            for found in (self.find(current, specifier) for specifier in current.outline.stars):
                if not isinstance(found, ScriptModule):
                    rest = properties.as_unknown(self.it, found)
                elif found not in seen:
                    seen.add(found)
                    pending.append(found)
        return sorted(names), rest

    def meta(self, module: ScriptModule) -> Value:
        """`import.meta`."""
        path, folder = disk.virtual_path(module.file), disk.virtual_path(parent(module.file))
        made = self.it.record(url=Text.plain("file://") + path, filename=path, path=path, dirname=folder, dir=folder)
        made.entries["env"] = made.entries["url"]._replace(value=self.it.libraries.resolve(self.it, "process.env"))
        made.open = self.it.unknown("import.meta")
        return made

    def run(self, module: Value) -> None:
        if not isinstance(module, ScriptModule) or module.has_started or self._depth > _MAX_IMPORT_DEPTH:
            return
        module.has_started = True
        self._depth += 1
        try:
            for specifier in module.outline.effects:
                if (path := self.it.index.resolver.resolve(parent(module.file), specifier)) and is_script(path):
                    self.run(self.find(module, specifier))
            for statement in module.outline.statements:
                if statement.type not in _SELF_CONTAINED or b"static {" in (statement.text or b""):
                    self._run_statement(module, statement)
        finally:
            self._depth -= 1
        module.is_finished = True

    def _run_statement(self, module: ScriptModule, statement: Node) -> None:
        it = self.it
        if statement.id in self._run or statement.type in statements.HOISTED:
            return
        self._run.add(statement.id)
        level, it.level = it.level, AT_TOP_LEVEL
        with it.unconditionally(module.env):
            it.assumptions = module.assumptions
            it.refill(it.start_steps())
            it.wants_only_roles = _drops_results(it, statement)
            try:
                it.execute(statement)
            except Exception as error:
                if not isinstance(error, RecursionError):
                    it.guard.crashed(error, "this statement", module.place(statement))
                it.env, it.path = module.env, TRUE
                statements.leave_out(it, statement, "could not be evaluated")
            finally:
                it.level = level

    def _export(self, module: ScriptModule, name: str, seen: set[ScriptModule]) -> Value:
        it, outline = self.it, module.outline
        if module in seen:
            return MISSING
        seen.add(module)
        if isinstance(own := outline.exports.get(name), str):
            return self.variable(module, own)
        if own is not None:
            target = self.find(module, own.specifier)
            if isinstance(target, ScriptModule) and own.name != WHOLE:
                return self._export(target, own.name, seen)
            return self.imported(module, own)
        if _is_common_js(module):
            exports = self._exports_object(module)
            return exports if name == DEFAULT else members.read(it, exports, name)
        return MISSING if name == DEFAULT else self._from_stars(module, name, seen)

    def _from_stars(self, module: ScriptModule, name: str, seen: set[ScriptModule]) -> Value:
        """A barrel may list hundreds of modules, and only one that spells the name, or is a barrel too, is parsed."""
        it, foreign = self.it, []
        for wanted in (re.escape(name), r"export\s*\*"):
            for specifier in module.outline.stars:
                path = it.index.resolver.resolve(parent(module.file), specifier)
                if path is None:
                    foreign.append(specifier)
                elif it.files.is_readable(path) and it.files.scan(path, has_match, wanted):
                    target = self.find(module, specifier)
                    found = self._export(target, name, seen) if isinstance(target, ScriptModule) else MISSING
                    if found is not MISSING:
                        return found
        options = [self.imported(module, Imported(specifier, name)) for specifier in foreign]
        return next((each for each in options if not isinstance(each, External)), options[0] if options else MISSING)

    def _exports_object(self, module: ScriptModule) -> Value:
        self.run(module)
        return members.read(self.it, self._global(module, "module"), "exports")

    def _require(self, origin: ScriptModule, specifier: Value) -> Value:
        spelt = self.it.string(specifier)
        if spelt is None:
            return self.it.unknown("module", "which module is imported is known only at run time")
        if (inside := spelt.removeprefix("file://")).startswith(disk.VIRTUAL_ROOT + "/"):
            spelt = "./" + posixpath.relpath(inside, disk.virtual_path(parent(origin.file)).flat)
        found = self.find(origin, spelt)
        if isinstance(found, ScriptModule) and not found.outline.exports:
            self.run(found)
        return found

    def _global(self, module: ScriptModule, name: str) -> Value:
        it = self.it
        if name in ("module", "exports"):
            if "module" not in module.env.vars:
                with it.unconditionally(module.env):
                    module.env.vars["module"] = it.record(exports=it.record())
            return module.env.vars["module"] if name == "module" else members.read(it, module.env.vars["module"], name)
        if name in ("__dirname", "__filename"):
            return disk.virtual_path(parent(module.file) if name == "__dirname" else module.file)
        return self.require_from(module) if name == "require" else it.libraries.resolve(it, name)

    def require_from(self, module: ScriptModule) -> Builtin:
        def one(specifier: Value) -> Value:
            found = self._require(module, specifier)
            if isinstance(found, External):
                return self.imported(module, Imported(self.it.text(specifier).flat, DEFAULT))
            return self._exports_object(found) if isinstance(found, ScriptModule) and _is_common_js(found) else found

        return Builtin("require", lambda it, args: it.each_spelling(args.get(0), one))


def _is_common_js(module: ScriptModule) -> bool:
    outline = module.outline
    return not outline.exports and not outline.stars and b"exports" in module.script.data


def _drops_results(it: ScriptInterpreter, statement: Node) -> bool:
    """As `main().catch(report);` does, unlike `serve(prepare());`."""
    link = unwrapped(statement.named_child(0)) if statement.type == "expression_statement" else None
    is_call = link is not None and link.type == "call_expression"
    while link is not None and link.type in ("call_expression", "member_expression"):
        if (given := field(link, "arguments")) is not None and given.id in it.route:
            return False
        link = unwrapped(link.named_child(0))
    return is_call
