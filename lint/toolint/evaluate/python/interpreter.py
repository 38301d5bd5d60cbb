"""The evaluator's front: what readers and the models of libraries call."""

from __future__ import annotations

import ast
from collections.abc import Iterable

from toolint.evaluate.core.evaluator import Evaluator
from toolint.evaluate.core.library import Library, LibraryClass
from toolint.evaluate.core.values import MISSING, Args, Class, Env, Function, Instance, Item, Module, Unknown, Value
from toolint.evaluate.python import (
    attributes,
    calls,
    construction,
    definitions,
    exceptions,
    expressions,
    formatting,
    schemas,
    statements,
    subscripts,
)
from toolint.evaluate.python.driver.global_writes import GlobalWrites
from toolint.evaluate.python.driver.relevance import Part
from toolint.evaluate.python.driver.skipping import skip
from toolint.evaluate.python.driver.spending import Spending, returns_messages
from toolint.evaluate.python.logic import PythonLogic
from toolint.evaluate.python.modules import Importer
from toolint.evaluate.python.stdlib import STANDARD_LIBRARIES, method_of
from toolint.index.facts import Definition
from toolint.index.lookups import Index
from toolint.index.marks import Mark
from toolint.index.routes import Routes
from toolint.model import FALSE, Kind, Origin, Span, Text
from toolint.project.guard import Guard
from toolint.project.layout import Layout
from toolint.project.scans import has_match
from toolint.syntax.nodes import lines_of

_BLOCKS = (ast.AsyncWith, ast.If, ast.Match, ast.Try, ast.With)  # whose statements each get a share of its budget
_BESIDE = (Part.ASIDE, Part.SETS_UP)
_JUMPS = (ast.Break, ast.Continue, ast.Raise, ast.Return)


class Interpreter(Evaluator):
    """Evaluates the modules of one scope over one heap, and runs none of their code."""

    def __init__(self, layout: Layout, scope: str, index: Index, libraries: Iterable[Library], guard: Guard) -> None:
        super().__init__(layout, scope, [*STANDARD_LIBRARIES, *libraries], guard)
        self.index = index
        self.index.imports.library_of = self.libraries.owner
        self.routes = Routes(index, {})
        self.importer: Importer = Importer(self)
        self.logic: PythonLogic = PythonLogic(self)
        self.functions: list[Function] = []
        self.classes: list[Class] = []
        self.entered: set[tuple[ast.AST, Class | None]] = set()  # functions run, with the class of their `self`
        self.entered_lines: set[tuple[str, int]] = set()  # the same, as the index knows them: by file and line
        self.reached: set[tuple[str, int]] = set()  # the lines on a route that have run
        self.imported_work = 0  # the part of `work` that went on importing modules
        self.spending = Spending(self)
        self.global_writes = GlobalWrites(self)
        self._marks: dict[ast.AST, list[Mark]] = {}
        self.generators: dict[ast.AST, bool] = {}
        self.literals: dict[ast.AST, Text] = {}
        self.f_strings: dict[ast.AST, Origin] = {}
        self.later: list[tuple[Instance, Value]] = []  # what a library calls once the object has been set up
        self.blind_imports: list[Unknown] = []  # imports whose name is known only at run time

    @property
    def call_node(self) -> ast.Call | None:
        return self.node if isinstance(self.node, ast.Call) else None

    def evaluate(self, node: ast.expr) -> Value:
        self.steps += 1
        return expressions.EVALUATORS.get(type(node), expressions.unsupported)(self, node)

    def evaluate_in(self, env: Env, node: ast.expr) -> Value:
        saved, self.env = self.env, env
        try:
            return self.evaluate(node)
        finally:
            self.env = saved

    def execute(self, block: list[ast.stmt]) -> None:
        for node in block:
            if self.path is FALSE:
                return
            self.steps += 1
            self.node = node
            part = None if self.probe else self.spending.parts.get(node)
            is_overdrawn = self.is_spent and self.steps > self.deadline + self._overdraft(part)
            if part is not None and part is not Part.ROUTE:
                self._execute_apart(node, part, is_overdrawn)
            elif is_overdrawn and self.calls:
                self.leave("return", self.unknown("result", "it takes too long to evaluate", Kind.UNCLEAR))
            elif executor := statements.EXECUTORS.get(type(node)):
                executor(self, node)

    def _execute_apart(self, node: ast.stmt, part: Part, is_overdrawn: bool) -> None:
        """A statement beside a route has a budget of its own, so that it can't starve the lines that build a role."""
        is_aside, before, mark = part in _BESIDE, self.steps, len(self.touched)
        steps = (self.deadline - self.steps) * 2 // 3
        if is_aside:
            steps = min(steps, self.aside_steps + self.limits.setup_steps * (part is Part.SETS_UP))
        elif isinstance(node, _BLOCKS):
            steps = (self.deadline - self.steps) * 3 // 4
        elif part is Part.HAS_A_SAY:
            steps = min(steps // 4, self.limits.side_steps)
        if (is_overdrawn or (is_aside and steps <= 0)) and not isinstance(node, _JUMPS):
            skip(self, node)
        elif executor := statements.EXECUTORS.get(type(node)):
            left = self.aside_steps
            with self.budget(steps, guesses_cost=False, is_beside_roles=is_aside):
                executor(self, node)
                if self.is_spent:
                    self.cut_short(mark, "this statement")
            if is_aside:
                self.aside_steps = left - (self.steps - before)

    def abandon(self, node: ast.AST, mark: int) -> None:
        """After a crash in `node`: opens up what it wrote to, and the globals that it might have gone on to."""
        why = self.unknown("value", "toolint crashed on the code that makes it", Kind.UNCLEAR)
        named = (self.env.module.env.vars.get(each.id) for each in ast.walk(node) if isinstance(each, ast.Name))
        for changed in (*dict.fromkeys(self.touched[mark:]), *named):
            self.escape(changed, why, depth=0)

    def marks(self, function: Function) -> list[Mark]:
        """Those of its lines that lie on a route."""
        if function.node not in self._marks:
            self._marks[function.node] = self.routes.marks(function.span.file, lines_of(function.node))
        return self._marks[function.node]

    def leads_to_role(self, function: Function) -> bool:
        return bool(self.marks(function))

    def is_generator(self, function: Function) -> bool:
        return definitions.may_yield(self, function)

    def has_run(self, function: Function, on: Class | None = None) -> bool:
        return (function.node, on) in self.entered

    def facts_of(self, function: Function) -> Definition | None:
        """None for a lambda."""
        found = self.index.facts(function.span.file).function_at(function.node.lineno)
        return found if found and found.name == function.name else None

    def _overdraft(self, part: Part | None) -> int:
        if part is Part.ROUTE:
            return self.limits.overdraft_steps * 5
        # A tool's error texts tend to come last in its body. A lambda only passes the call on.
        bodies = [call.function for call in self.calls[-2:]] if self.probe else []
        is_tool = self.probe and self.probe.tool in bodies[0 if isinstance(bodies[0].node, ast.Lambda) else -1 :]
        if bodies and not is_tool and returns_messages(bodies[-1].node):
            return self.limits.message_steps
        if not (self.probe and is_tool):
            return self.limits.overdraft_steps
        # One statement can overshoot by far, so the overdraft counts from where that is noticed.
        self.probe.overshoot = self.probe.overshoot or self.steps - self.deadline
        return self.probe.overshoot + self.limits.tool_steps // 2

    def assign(self, target: ast.expr, value: Value, *, overwrite: bool = False) -> None:
        statements.assign(self, target, value, overwrite=overwrite)

    def apply(self, callee: Value, args: Args) -> Value:
        return calls.call(self, callee, args)

    def create(self, model: LibraryClass, /, *positional: Value, **keywords: Value) -> Instance:
        """`call` for a modelled class, which always gives an Instance."""
        return construction.instantiate(self, model, Args(list(positional), keywords, self.here))

    def attribute(self, owner: Value, name: str, default: Value = MISSING) -> Value:
        return attributes.read(self, owner, name, default)

    def method_of(self, owner: Value, name: str) -> Value:
        return method_of(self, owner, name)

    def set_attribute(self, owner: Value, name: str, value: Value) -> None:
        attributes.write(self, owner, name, value)

    def enter(self, manager: Value) -> Value:
        """What `with manager as value` binds."""
        return self.each(manager, lambda option: statements.enter(self, option))

    def external(self, dotted: str) -> Value:
        return self.libraries.resolve(self, dotted)

    def items(self, value: Value) -> list[Item]:
        return subscripts.items_of(self, value)

    def text(self, value: Value) -> Text:
        return formatting.to_text(self, value)

    def error_names(self, error: Value) -> set[str]:
        return exceptions.type_names(error)

    def missing_file_error(self) -> Value:
        return exceptions.builtin_error(self, "FileNotFoundError")

    def stand_at(self, subject: Instance | Class) -> None:
        self.node = subject.node if isinstance(subject, Class) else subject.call.node if subject.call else None

    def keyword_span(self, subject: Instance, name: str) -> Span | None:
        call = subject.call
        module = self.modules.get(call.span.file) if call else None
        if call is None or call.node is None or module is None:
            return None
        return next((module.span_of(keyword) for keyword in call.node.keywords if keyword.arg == name), None)

    def json_schema(self, annotation: Value) -> schemas.Json:
        return schemas.of_type(self, annotation)

    def source_of(self, function: Function) -> str:
        file = function.env.module.file
        return self.index.sources.outline(file).text_of(function.node) if file else ""

    def spells(self, pattern: str, module: Module | None = None) -> bool:
        """Whether the source of a module has a match. The default is the one under way."""
        module = module or self.env.module
        return bool(module.file) and not module.fault and self.files.scan(module.file, has_match, pattern)
