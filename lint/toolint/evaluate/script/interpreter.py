"""The script evaluator's front: what readers and the models of libraries call."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

from tree_sitter import Node

from toolint.evaluate.core import plain
from toolint.evaluate.core.evaluator import Evaluator
from toolint.evaluate.core.library import Library, LibraryClass
from toolint.evaluate.core.values import MISSING, Args, Class, Dict, Env, Instance, Item, Seq, Value, parts_of
from toolint.evaluate.script import calls, classes, expressions, members, properties, statements, texts
from toolint.evaluate.script.builtins import BUILT_IN_LIBRARIES, method_of
from toolint.evaluate.script.logic import ScriptLogic
from toolint.evaluate.script.modules import AT_TOP_LEVEL, Loader
from toolint.evaluate.script.values import (
    Block,
    Closure,
    Home,
    ScriptClass,
    ScriptModule,
    are_only_requests,
    is_described,
)
from toolint.evaluate.script.writers import Writers
from toolint.index.script.lookups import ScriptIndex, Site
from toolint.model import Atom, Condition, Kind, Span, Text
from toolint.model.condition import literal
from toolint.project.guard import Guard
from toolint.project.layout import Layout

_FEWEST_STEPS = 500
_NEAR_A_ROUTE = 3  # calls


class ScriptInterpreter(Evaluator):
    """Evaluates the scripts of one scope over one heap, and runs none of their code.

    Tables of nodes are keyed by `Node.id`, which is unique for as long as the index keeps the trees.
    """

    logic: ScriptLogic

    def __init__(self, layout: Layout, index: ScriptIndex, libraries: Iterable[Library], guard: Guard) -> None:
        super().__init__(layout, index.folder, [*libraries, *BUILT_IN_LIBRARIES], guard)
        self.limits = self.limits._replace(most_reward_steps=self.limits.script_start_steps * 2)
        self.index = index
        self.logic = ScriptLogic(self)
        self.loader = Loader(self)
        self.writers = Writers(self)
        self.at: Node | Span = Span("")  # the call or statement being evaluated
        self.route: set[int] = set()  # the functions and statements that lead to a role
        self.route_ends: dict[int, Site] = {}  # of each function on a route, the last call that is on one
        self.reached: set[int] = set()  # the calls that were made
        self.entered: set[tuple[int, Instance]] = set()  # the methods that were called on each object
        self.finished: set[Hashable] = set()  # functions that ran whole, alone and with their `this`
        self.met_strangers: set[Closure] = set()  # those that were called with unknowns
        self.dependent: set[int] = set()  # functions whose roles are made of what their callers give
        self.settled: set[int] = set()  # functions whose requests are the same whoever calls them, and are known
        self.wasted = Counter[int]()  # how often a function used up its steps and found nothing
        self.tried: set[int] = set()  # the blocks that trial runs have entered
        self.stale = Counter[int]()  # how often in a row a function ran out of steps in a trial, with nothing new
        self._reached_in = 0  # the latest trial that came to a tool's own code
        self.uncalled: set[Closure] = set()  # callbacks that lead to a role, and have not been run
        self.tidiers: dict[int, bool] = {}  # whether a function changes only the white space of a text
        self.wordy: dict[int, bool] = {}  # whether a function may give a sentence
        self.omissions = 0  # how many calls or statements the call under way has left out
        self.level = AT_TOP_LEVEL  # how many callers lie between the start under way and the role it is meant for
        self.wants_only_roles = False  # nothing reads the result of the outermost call under way
        self.last_request: int | None = None  # the byte of the call under way after which nothing can matter
        self.closures: dict[int, Closure] = {}  # the latest one of each function
        self.classes: dict[int, ScriptClass] = {}
        self.homes: dict[Seq | Dict, list[Home]] = {}
        self.described: list[Dict] = []  # the object literals that have a `description`
        self.serialised: dict[Text, Value] = {}  # what `JSON.stringify` made each text of
        self.facts: dict[int, Any] = {}  # what a node's own handler has worked out about it
        self.stand_in_for: Callable[[str, Args], Value] = lambda *_: MISSING  # a method on a route, by its name

    @property
    def here(self) -> Span:
        module, at = self.env.module, self.at
        if type(at) is not Node:
            return at
        return module.place(at) if type(module) is ScriptModule else Span(module.file)

    @property
    def module(self) -> ScriptModule:
        assert isinstance(self.env.module, ScriptModule)
        return self.env.module

    @contextmanager
    def unconditionally(self, env: Env | None = None) -> Iterator[None]:
        at, omissions, self.at = self.at, self.omissions, self.here if env is None else Span(env.module.file)
        early = self.wants_only_roles, self.last_request
        self.wants_only_roles, self.last_request = False, None
        try:
            with super().unconditionally(env):
                yield
        finally:
            self.at, self.omissions = at, omissions
            self.wants_only_roles, self.last_request = early

    def start_steps(self) -> int:
        """For a top-level statement or the start of a route. The more the scope has taken, the fewer."""
        limits = self.limits
        return max(int(limits.script_start_steps / max(self.work / limits.script_steps, 1) ** 8), _FEWEST_STEPS)

    def atom(self, tested: Atom) -> Condition:
        """A function is evaluated without its callers, which may never give it the value that hides a tool."""
        return literal(tested._replace(is_switch=True) if tested.kind in (Kind.OPAQUE, Kind.PARAMETER) else tested)

    def allow_for(self, item: Value) -> None:
        """A loop gets further steps for each tool that it goes through, and may guess about it freely."""
        inner = islice(parts_of(item), 4) if isinstance(item, (Seq, Dict)) else ()
        if not self.probe and self.work < self.limits.script_steps and any(map(is_described, (item, *inner))):
            self.deadline += self.limits.script_round_steps
            self.rewards += 1
            self._guesses_cost = False

    def reach_the_tool(self) -> bool:
        """Gives a tool's own code steps, however many its dispatcher or wrapper took. It does so once in a trial."""
        if not self.probe or self.probe.epoch == self._reached_in:
            return False
        self._reached_in = self.probe.epoch
        self.deadline = max(self.deadline, self.steps + self.limits.script_tool_steps)
        return True

    def note_requests(self, statement: Node, made: Sequence[Instance]) -> None:
        """What follows a function's last request only handles the reply, unless a caller has another to come."""
        if not self.wants_only_roles or not self.calls or not are_only_requests(made):
            return
        functions = (call.function for call in self.calls)
        ends = [self.route_ends.get(each.syntax.id) if isinstance(each, Closure) else None for each in functions]
        callers = zip(ends, self.calls[1:], strict=False)
        is_last = ends[-1] is not None and ends[-1].node.end_byte <= statement.end_byte
        if is_last and all(end and end.span == inner.span for end, inner in callers):
            self.last_request = statement.end_byte

    def is_at_a_sink(self) -> bool:
        return not isinstance(self.at, Span) and self.at.id in self.route

    def is_on_a_route(self) -> bool:
        """Whether one of the latest calls under way, or else the statement, leads to a role."""
        functions = (call.function for call in self.calls[-_NEAR_A_ROUTE:])
        return not self.calls or any(isinstance(each, Closure) and each.syntax.id in self.route for each in functions)

    def evaluate(self, node: Node | None) -> Value:
        """A part that is missing, since the source does not parse, is unknown."""
        self.steps += 1
        if node is None:
            return self.unknown("value", "the code here does not parse")
        return expressions.EVALUATORS.get(node.type, expressions.unsupported)(self, node)

    def evaluate_in(self, env: Env, node: Node) -> Value:
        saved, self.env, self.at = (self.env, self.at), env, node
        try:
            return self.evaluate(node)
        finally:
            self.env, self.at = saved

    def execute(self, statement: Node | None) -> None:
        statements.execute(self, statement)

    def block(self, syntax: Node, parent: Env) -> Block:
        return Block(parent.module, parent, syntax, self.path, self.probe.epoch if self.probe else 0)

    def apply(self, callee: Value, args: Args) -> Value:
        return calls.call(self, callee, args)

    def call_method(self, owner: Value, name: str, *given: Value) -> Value:
        return calls.call_method(self, owner, name, Args(list(given), {}, self.here))

    def construct(self, callee: Value, args: Args) -> Value:
        return classes.construct(self, callee, args)

    def allocate(self, cls: Class | LibraryClass, args: Args) -> Instance:
        made = super().allocate(cls, args)
        if not self.probe:
            for base in made.cls.mro[1:] if made.cls else ():  # the driver calls a base's methods on these too
                base.instances.append(made)
            if made.model:
                classes.LEVEL.set(made, self.level)
        return made

    def create(self, model: LibraryClass, /, **attributes: Value) -> Instance:
        made = self.allocate(model, Args([], {}, self.here))
        made.attrs.update(attributes)
        return made

    def attribute(self, owner: Value, name: str, default: Value = MISSING) -> Value:
        return members.read(self, owner, name, default)

    def method_of(self, owner: Value, name: str) -> Value:
        return method_of(self, owner, name)

    def items(self, value: Value) -> list[Item]:
        return properties.items_of(self, value)

    def text(self, value: Value) -> Text:
        return value if isinstance(value, Text) else texts.to_text(self, value)

    def data(self, value: Value) -> Any:
        return plain.to_data(self, properties.as_json(self, value))

    def error_names(self, error: Value) -> set[str]:
        if not isinstance(error, Instance):
            return {"Error"}
        return {
            "Error",
            error.type_name.rpartition(".")[2],
            *(cls.name for cls in (error.cls.mro if error.cls else ())),
        }

    def missing_file_error(self) -> Value:
        made = self.new(Instance("Error"))
        made.attrs["code"] = Text.plain("ENOENT")
        return made

    def stand_at(self, subject: Instance) -> None:
        self.at = subject.span

    def keyword_span(self, subject: Instance, name: str) -> Span | None:
        for given in subject.call.positional if subject.call else ():
            entry = given.entries.get(name) if isinstance(given, Dict) else None
            if entry and isinstance(entry.key, Text) and (origin := entry.key.pieces[0].origin):
                return origin.span
        return None
