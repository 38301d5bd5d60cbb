"""Runs both sides of a branch that can't be decided, each under a narrower `path`, and joins them again."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeVar

from toolint.evaluate.core.budget import Budget
from toolint.evaluate.core.choices import arrangements, merge, merge_all, spellings
from toolint.evaluate.core.values import (
    MISSING,
    Choice,
    Env,
    Item,
    Missing,
    Module,
    Unknown,
    Value,
)
from toolint.model import FALSE, TRUE, Condition, Kind, Span, Text, all_of
from toolint.model.atom import VAGUE, Atom
from toolint.model.condition import literal
from toolint.project.limits import MAX_ALTERNATIVES, Limits
from toolint.syntax.nodes import Node

if TYPE_CHECKING:
    from toolint.evaluate.core.values import Module

T = TypeVar("T")
_NO_CASE = Missing()  # the result of a case that can't occur, or that jumps away
ExitKind = Literal["return", "break", "continue", "raise"]


class Exit(NamedTuple):
    """A jump that has left the current block, and that its loop, call or `try` has yet to take."""

    kind: ExitKind
    when: Condition
    value: Value = None


class Branching(Budget):
    def __init__(self, start: Module, limits: Limits) -> None:
        super().__init__(limits)
        self.env: Env = start.env
        self.node: Node | None = None  # the call or statement being evaluated
        self.path: Condition = TRUE
        self.exits: list[Exit] = []
        self.undecided_tests = 0

    @property
    def here(self) -> Span:
        return self.env.module.span_of(self.node)

    def unknown(self, label: str, reason: str | None = None, kind: Kind = Kind.OPAQUE) -> Unknown:
        return Unknown(label, reason or f"`{label}` is known only at run time", self.here, kind)

    def fresh(self, kind: Kind, if_true: str, if_false: str) -> Condition:
        self.undecided_tests += 1
        if kind in VAGUE:
            self._charge_for_a_guess()
        return self.atom(Atom(kind, f"test {self.undecided_tests}", if_true, if_false))

    def atom(self, tested: Atom) -> Condition:
        return literal(tested)

    def narrow(self, when: Condition) -> Condition:
        """TRUE or FALSE if the path decides `when`, else `when`."""
        return when if when is TRUE else self.path.decides(when)

    def settle(self, value: Value) -> Value:
        while isinstance(value, Choice):
            when = self.narrow(value.when)
            if when is not TRUE and when is not FALSE:
                break
            value = value.then if when is TRUE else value.otherwise
        return value

    def under(self, when: Condition, action: Callable[[], Value]) -> Value:
        """Runs `action` on the part of the path where `when` holds. MISSING if there is none."""
        entry, mark = self.path, len(self.exits)
        self.path = entry & when
        result = MISSING if self.path is FALSE else action()
        self.rejoin(entry, mark)
        return result

    @contextmanager
    def on_path(self, path: Condition) -> Iterator[None]:
        entry, self.path = self.path, path
        try:
            yield
        finally:
            self.path = entry

    def branch(self, when: Condition, then: Callable[[], Value], otherwise: Callable[[], Value]) -> Value:
        when = self.narrow(when.collapsed())
        if when is TRUE or when is FALSE:
            return then() if when is TRUE else otherwise()
        first, second = self.under(when, then), self.under(~when, otherwise)
        return merge(when, first, second)

    def each(self, value: Value, action: Callable[[Value], Value]) -> Value:
        """Applies `action` to each thing that `value` can be."""
        if not isinstance(value, Choice):
            return action(value)
        entry, mark = self.path, len(self.exits)
        result = self._each_on(entry, value, action, count(1))
        self.rejoin(entry, mark)
        return self._no_value() if result is _NO_CASE else result

    def _each_on(
        self, path: Condition, value: Value, action: Callable[[Value], Value], numbers: Iterator[int]
    ) -> Value:
        """The tests that chose `value` also choose the result. With the path in them, they would grow at each use."""
        if value is MISSING or path is FALSE:
            return _NO_CASE
        if not isinstance(value, Choice):
            self.path = path
            self.steps += 1
            result = action(value)
            return _NO_CASE if self.path is FALSE else result
        number = next(numbers)
        if number > MAX_ALTERNATIVES or (number > 2 and self._is_overdrawn()):
            return self.too_many_alternatives()
        then = self._each_on(path & value.when, value.then, action, numbers)
        otherwise = self._each_on(path & ~value.when, value.otherwise, action, numbers)
        if then is _NO_CASE or otherwise is _NO_CASE:
            return otherwise if then is _NO_CASE else then
        return merge(value.when, then, otherwise)

    def each_spelling(self, value: Value, action: Callable[[Value], Value]) -> Value:
        """Like `each`, but a conditional text also comes as each string that it can be."""

        def spelt(option: Value) -> Value:
            if isinstance(option, Text) and option.is_conditional and (cases := spellings(option, self.path)):
                return self.cases(cases, action)
            return action(option)

        return self.each(value, spelt)

    def each_arrangement(self, items: list[Item], action: Callable[[list[Value]], Value]) -> Value:
        """Applies `action` to each list that `items` can make. MISSING if those are too many or not known."""
        cases = arrangements(items, self.path)
        return MISSING if cases is None else self.cases(cases, action)

    def cases(self, cases: Iterable[tuple[Condition, T]], action: Callable[[T], Value]) -> Value:
        entry, mark = self.path, len(self.exits)
        results: list[tuple[Condition, Value]] = []
        for when, value in cases:
            if len(results) > 1 and self._is_overdrawn():
                results.append((TRUE, self.too_many_alternatives()))
                break
            self.path = entry & when
            if self.path is not FALSE:
                self.steps += 1
                result = action(value)
                if self.path is not FALSE:
                    results.append((when, result))
        self.rejoin(entry, mark)
        return merge_all(results) if results else self._no_value()

    def _is_overdrawn(self) -> bool:
        return self.is_spent and self.steps > self.deadline + self.limits.overdraft_steps

    def too_many_alternatives(self) -> Unknown:
        return self.unknown("value", "it has too many alternatives", Kind.UNCLEAR)

    def _no_value(self) -> Unknown:
        return self.unknown("value", "no branch gives it a value")

    def rejoin(self, entry: Condition, mark: int) -> None:
        """Goes on from `entry`, less whatever has jumped away since `mark`."""
        self.path = entry if len(self.exits) == mark else entry & all_of([~exit.when for exit in self.exits[mark:]])

    def leave(self, kind: ExitKind, value: Value = None) -> None:
        if self.path is not FALSE:
            self.exits.append(Exit(kind, self.path, value))
        self.path = FALSE

    def take_exits(self, mark: int, *kinds: ExitKind) -> list[Exit]:
        if len(self.exits) == mark:
            return []
        recent = self.exits[mark:]
        self.exits[mark:] = [exit for exit in recent if exit.kind not in kinds]
        return [exit for exit in recent if exit.kind in kinds]
