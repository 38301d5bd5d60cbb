"""The heap of an evaluation, and the calls, loops and `try` blocks under way.

There is one heap. Both sides of an undecidable branch run on it in turn, and a write keeps the old value wherever the
`path` does not hold.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

from toolint.evaluate.core.assumptions import Assumptions
from toolint.evaluate.core.branching import Branching
from toolint.evaluate.core.choices import options
from toolint.evaluate.core.values import (
    Call,
    Dict,
    DictEntry,
    Env,
    Function,
    Instance,
    Item,
    Module,
    Mutable,
    Object,
    Seq,
    SeqKind,
    Unknown,
    Value,
)
from toolint.model import FALSE, TRUE, Condition, Kind, Text
from toolint.model.atom import VAGUE
from toolint.project.limits import Limits
from toolint.syntax.nodes import Node

if TYPE_CHECKING:
    from toolint.evaluate.core.values import Module

M = TypeVar("M", bound=Mutable)


class Probe:
    """A trial run of a tool's body, whose writes are undone afterwards."""

    def __init__(self, epoch: int, tool: Function | None = None) -> None:
        self.epoch = epoch
        self.tool = tool
        self.journal: dict[Mutable, dict[str, object]] = {}
        self.words: set[str] = set()
        self.spare_rounds = 2  # how often a handler may still get steps once the budget is spent
        self.overshoot = 0  # how far past its deadline the tool's own body was first seen to be


class Machine(Branching):
    def __init__(self, start: Module, limits: Limits) -> None:
        super().__init__(start, limits)
        self.calls: list[Call] = []
        self.loops: list[Node | None] = []
        self.tries: list[Condition] = []  # the path at the start of each enclosing `try`
        self.assumptions = Assumptions()
        self.probe: Probe | None = None
        self.in_callback = False  # a framework is calling the user's code, as it does for each request
        self.touched: list[Seq | Dict | Object] = []

    @property
    def pays_for_imports(self) -> bool:
        return self.probe is not None or self.is_beside_roles

    @contextmanager
    def filtering(self) -> Iterator[None]:
        """Tests made in here are made of each item in turn, as in a loop."""
        self.loops.append(None)
        try:
            yield
        finally:
            self.loops.pop()

    def throw(self, error: Value, *, fatal: bool = False) -> None:
        """Raises. What nothing catches stops the program, so from here on we assume that it did not happen.

        We also assume so of a failure that hangs on a test we could not follow: a guard is no configuration.
        """
        if self.probe or (self.tries and not fatal and self.is_foreseeable(self.tries[-1])):
            self.leave("raise", error)
            return
        self.assumptions.rule_out(self.path)
        self.path = FALSE

    def is_foreseeable(self, start: Condition) -> bool:
        """Whether the path has been narrowed since `start` only by tests that we could follow."""
        return self.path is start or not any(tested.kind in VAGUE for tested in self.path.given(start).atoms())

    @contextmanager
    def unconditionally(self, env: Env | None = None) -> Iterator[None]:
        """A fresh start, as for a module or an entry point: no path, no caller, and a budget of its own."""
        saved = (self.env, self.node, self.path, self.exits, self.calls, self.loops, self.tries, self.probe)
        assumptions, remaining, forgivable = self.assumptions, self.deadline - self.steps, self._forgivable
        spending = self.aside_steps, self._guesses_cost, self.is_beside_roles, self._rewarded, self.rounds_left
        self.rounds_left = 1
        self._guesses_cost = self.is_beside_roles = False
        self.env, self.path, self.exits, self.calls, self.loops, self.tries = env or self.env, TRUE, [], [], [], []
        in_callback, self.in_callback = self.in_callback, False
        self.assumptions, self.probe = Assumptions(), None
        self.refill()
        try:
            yield
        finally:
            self.env, self.node, self.path, self.exits, self.calls, self.loops, self.tries, self.probe = saved
            self.assumptions, self.deadline, self.in_callback = assumptions, self.steps + remaining, in_callback
            self.aside_steps, self._guesses_cost, self.is_beside_roles, self._rewarded, self.rounds_left = spending
            self._forgivable = forgivable

    def new(self, made: M) -> M:
        made.born, made.span = self.path, self.here
        if self.probe:
            made.epoch = self.probe.epoch
        return made

    def seq(self, values: Iterable[Value] = (), kind: SeqKind = "list") -> Seq:
        return self.new(Seq([Item(TRUE, value) for value in values], kind))

    def record(self, /, **values: Value) -> Dict:
        made = self.new(Dict())
        made.entries = {key: DictEntry(TRUE, Text.plain(key), value) for key, value in values.items()}
        return made

    def touch(self, changed: Seq | Dict | Object | Env) -> Condition:
        """Announces a write. Returns the condition to make it under."""
        if self.probe:
            if changed.epoch != self.probe.epoch and changed not in self.probe.journal:
                self.probe.journal[changed] = changed.saved()
        elif not isinstance(changed, Env):
            self.touched.append(changed)
            if isinstance(changed, Instance) and self.assumptions not in changed.assumptions[-2:]:
                changed.assumptions.append(self.assumptions)
        return TRUE if changed.born.implies(self.path) else self.path

    def is_stale(self, container: Mutable) -> bool:
        """Whether it was made before the tool under probe was called, so that earlier calls may have filled it."""
        return self.probe is not None and container.epoch != self.probe.epoch

    def escape(self, value: Value, why: Unknown, depth: int = 2) -> None:
        """Notes that code which we did not follow may have added to `value`."""
        for _, option in options(value):
            if isinstance(option, Seq) and option.kind != "tuple":
                if not (option.items and option.items[-1].many):
                    option.items.append(Item(TRUE, why, many=True))
            elif isinstance(option, Dict):
                option.open = option.open or why
            elif isinstance(option, Instance):
                option.escaped = option.escaped or why
                for part in option.held_values() if depth and option.cls else ():
                    self.escape(part, why, depth - 1)

    def cut_short(self, mark: int, label: str) -> Unknown:
        """Opens up whatever has been written to since `touched` was `mark` long."""
        why = self.unknown(label, f"{label if ' ' in label else f'`{label}`'} takes too long to evaluate", Kind.UNCLEAR)
        if not self.probe:
            for changed in dict.fromkeys(self.touched[mark:]):
                self.escape(changed, why, depth=0)
        return why
