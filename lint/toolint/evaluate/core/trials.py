"""Trial runs: calling a user's function to see what it gives, and then undoing what it did."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from toolint.evaluate.core.choices import options
from toolint.evaluate.core.machine import Probe
from toolint.evaluate.core.splicing import as_string
from toolint.evaluate.core.values import (
    MISSING,
    Bound,
    Choice,
    Dict,
    Function,
    Instance,
    Mutable,
    Partial,
    Seq,
    Unknown,
    Value,
    name_of,
)
from toolint.model import FALSE, TRUE, Condition, Text

if TYPE_CHECKING:
    from toolint.evaluate.core.evaluator import Evaluator

MISHAP = "a call fails"  # the words of the atoms under which a probe takes each handler
_ERRORS = ("BaseException", "Error", "Exception")
_epochs = count(1)
_MAX_DEPTH = 8


class Outcome(NamedTuple):
    """One way for a call to end."""

    when: Condition
    texts: list[Text]  # every string in the result or the exception
    raised: frozenset[str] | None  # the names of the exception's class and bases; None for a return
    value: Value


class Trial(NamedTuple):
    outcomes: list[Outcome]
    words: frozenset[str]  # keys that it reads and writes, and values that it compares its arguments with
    changed: frozenset[Mutable] = frozenset()  # what it wrote to, before that was undone


def innermost(callee: Value) -> Function | None:
    """The `def` behind methods, partials and `functools.wraps`."""
    for _ in range(_MAX_DEPTH * 2):
        if isinstance(callee, (Bound, Partial)):
            callee = callee.function
        elif isinstance(callee, (Function, Instance)) and "__wrapped__" in callee.attrs:
            callee = callee.attrs["__wrapped__"]
        elif isinstance(callee, Instance) and callee.cls:
            callee = callee.cls.lookup("__call__")
    return callee if isinstance(callee, Function) else None


def _strings(
    it: Evaluator, value: Value, when: Condition, keys: set[str], seen: set[int], depth: int = 0
) -> Iterator[Text]:
    if when is FALSE or depth > _MAX_DEPTH:
        return
    parts: list[tuple[Condition, Value]] = []
    if (text := as_string(value)) is not None:
        yield text.only_when(when)
        parts = [(when & p.when, it.holes.get(p.hole.subject or "")) for p in text.pieces if p.hole]
    elif isinstance(value, Choice):
        parts = list(options(value, when))
    elif id(value) in seen:
        return
    elif isinstance(value, Seq):
        parts = [(when & item.when, item.value) for item in value.items]
    elif isinstance(value, Dict):
        keys.update(key for key in value.entries if isinstance(key, str))
        parts = [(when & entry.when, entry.value) for entry in (*value.entries.values(), *value.strays)]
    elif isinstance(value, Unknown):
        parts = [(when, carried) for carried in value.carries]
    elif isinstance(value, Instance) and (value.epoch or depth == 0 or (value.cls and value.cls.fields)):
        keys.update(value.attrs)
        is_error = not value.attrs or not it.error_names(value).isdisjoint(_ERRORS)
        given = value.call.positional if value.call and (is_error or not value.cls) else []
        parts = [(when, part) for part in (*given, *value.attrs.values())]
    if parts and not isinstance(value, (Text, Choice)):
        seen.add(id(value))
    for narrower, part in parts:
        yield from _strings(it, part, narrower, keys, seen, depth + 1)


def _message_of(error: Value) -> Sequence[Value]:
    """What a library passes on of an exception. A further attribute of the project's own class is no part of that."""
    if isinstance(error, Instance) and error.cls and error.call and error.cls.lookup("__str__") is MISSING:
        return [*error.call.values(), error.attrs.get("message")]
    return [error]


def run_trial(it: Evaluator, callee: Value, steps: int, call: Callable[[], Value]) -> Trial:
    """`call` calls `callee`, within `steps`."""
    function = innermost(callee)
    with it.unconditionally(function.env if function else None):
        it.probe = probe = Probe(next(_epochs), function)
        it.refill(steps)
        outcomes = []
        try:
            result = call()
            endings = [(when, value, None) for when, value in options(result, it.path)] + [
                (when, error, frozenset(it.error_names(error)))
                for exit in it.take_exits(0, "raise")
                for when, error in options(exit.value, exit.when)
            ]
            it.path = TRUE
            for when, value, raised in endings:
                if when is not FALSE:
                    told = (value,) if raised is None else _message_of(value)
                    texts = [text for part in told for text in _strings(it, part, when, probe.words, set())]
                    outcomes.append(Outcome(when, texts, raised, value))
        except Exception as error:
            outcomes = []
            if not isinstance(error, (RecursionError, MemoryError)):
                it.guard.crashed(error, f"the body of `{name_of(callee)}`", function.span if function else None)
        finally:
            for changed, saved in probe.journal.items():
                changed.__dict__ = saved
    return Trial(outcomes, frozenset(probe.words), frozenset(probe.journal))
