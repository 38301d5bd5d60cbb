"""Boolean formulas over the facts that differ from run to run.

A Condition is a node of a shared, reduced decision diagram, so equal formulas are one object and `is` compares them.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import Enum
from itertools import islice
from typing import NamedTuple


class Kind(Enum):
    """What an atom tests, which says how far two atoms can be trusted to be independent."""

    ENV = "env"
    MODULE = "module"
    PROGRAM = "program"
    SETTING = "setting"  # a command-line flag, a settings field or a template variable
    PARAMETER = "parameter"  # of a function that nothing calls
    ARGUMENT = "argument"  # chosen by the model when it calls a tool, or what befalls that call
    OPAQUE = "opaque"  # a test that we could not follow; two of them may be the same test
    UNCLEAR = "unclear"  # a run-time filter, or a formula too large to keep; proves nothing
    RANK = "rank"  # an item is among the best matches of a run-time ranking


class Atom(NamedTuple):
    """One yes-or-no fact about `subject`; with `value`, that the subject equals it."""

    kind: Kind
    subject: str
    if_true: str
    if_false: str
    value: str | None = None


Assignment = Mapping[Atom, bool]

_MAX_STEPS = 5_000  # per operation; real formulas take tens
_MAX_CUBES = 64


class _TooLarge(Exception):
    pass


class Condition:
    __slots__ = ("_negation", "atom", "no", "rank", "yes")

    atom: Atom
    yes: Condition
    no: Condition

    def __init__(self, rank: int) -> None:
        self.rank = rank
        self._negation: Condition | None = None

    def __and__(self, other: Condition) -> Condition:
        if self is TRUE or self is other:
            return other
        if other is TRUE:
            return self
        if known := _conjunctions[other].get(self) if self.rank >= other.rank else _conjunctions[self].get(other):
            return known
        steps = [_MAX_STEPS]
        try:
            return _both(self, other, steps)
        except _TooLarge:
            stand_in = atom(Kind.UNCLEAR, f"formula {len(_nodes)}", "a long condition holds", "a long condition fails")
            _conjunctions[self][other] = _conjunctions[other][self] = stand_in
            return stand_in
        finally:
            _work[0] += _MAX_STEPS - steps[0]

    def __or__(self, other: Condition) -> Condition:
        return ~(~self & ~other)

    def __invert__(self) -> Condition:
        return self._negation or _negate(self)

    def __repr__(self) -> str:
        return f"<{self.describe()}>"

    def implies(self, other: Condition) -> bool:
        return self is other or other is TRUE or self & ~other is FALSE

    def given(self, known: Condition) -> Condition:
        """A formula, usually shorter, that agrees with this one wherever `known` holds."""
        if known is TRUE or known is FALSE or self.rank < 0:
            return self
        if known.implies(self):
            return TRUE
        if known & self is FALSE:
            return FALSE
        mine = self.atoms()
        return _restrict(self, known.forget(lambda candidate: candidate not in mine), {})

    def forget(self, which: Callable[[Atom], bool]) -> Condition:
        """Holds wherever this can be made to hold by choosing the atoms that `which` picks."""
        return _forget(self, which, {})

    def despite(self, which: Callable[[Atom], bool]) -> Condition:
        """Holds wherever this holds whatever the atoms that `which` picks turn out to be."""
        return ~(~self).forget(which)

    def atoms(self) -> frozenset[Atom]:
        seen: set[Condition] = set()
        pending = [self]
        while pending:
            node = pending.pop()
            if node.rank >= 0 and node not in seen:
                seen.add(node)
                pending += (node.yes, node.no)
        return frozenset(node.atom for node in seen)

    def holds(self, assignment: Assignment) -> bool:
        """Whether it is true under `assignment`, where an absent atom is false."""
        node = self
        while node.rank >= 0:
            node = node.yes if assignment.get(node.atom) else node.no
        return node is TRUE

    def cubes(self) -> Iterator[dict[Atom, bool]]:
        """The disjoint partial assignments that make it true."""
        pending: list[tuple[Condition, tuple[tuple[Atom, bool], ...]]] = [(self, ())]
        while pending:
            node, chosen = pending.pop()
            if node is TRUE:
                yield dict(chosen)
            elif node is not FALSE:
                pending.append((node.no, (*chosen, (node.atom, False))))
                pending.append((node.yes, (*chosen, (node.atom, True))))

    def describe(self) -> str:
        """In words, to follow "when": "TAVILY_API_KEY is unset"."""
        if self.rank < 0:
            return "always" if self is TRUE else "never"
        ways = {_words(self._shortened(cube)) for cube in islice(self.cubes(), _MAX_CUBES)}
        ordered = sorted(ways, key=lambda way: (way.count(" and "), way))
        return ", or ".join(ordered[:3]) + (", among other cases" if len(ordered) > 3 else "")

    def _shortened(self, cube: dict[Atom, bool]) -> dict[Atom, bool]:
        for spare in sorted(cube, key=lambda candidate: candidate.if_true)[:16]:
            rest = {other: value for other, value in cube.items() if other != spare}
            if all_of(literal(other, value) for other, value in rest.items()).implies(self):
                cube = rest
        return cube


TRUE = Condition(-1)
FALSE = Condition(-2)
TRUE._negation, FALSE._negation = FALSE, TRUE

# The newest atom is tested first, so that narrowing a path by a fresh test adds one node.
_ranks: dict[Atom, int] = {}
_nodes: dict[tuple[int, Condition, Condition], Condition] = {}
# By the operand of lower rank, then the other. A million pairs as keys would take more room than the formulas.
_conjunctions: defaultdict[Condition, dict[Condition, Condition]] = defaultdict(dict)
_work = [0]


def take_work() -> int:
    """How many nodes have been computed since the last call, for an evaluation to charge to its budget."""
    done, _work[0] = _work[0], 0
    return done


def forget_results() -> None:
    """Empties the memo, so that what one evaluation is charged does not depend on those before it."""
    _conjunctions.clear()
    take_work()


def literal(tested: Atom, value: bool = True) -> Condition:
    rank = _ranks.setdefault(tested, len(_ranks))
    return _node(tested, rank, TRUE, FALSE) if value else _node(tested, rank, FALSE, TRUE)


def atom(kind: Kind, subject: str, if_true: str, if_false: str, value: str | None = None) -> Condition:
    return literal(Atom(kind, subject, if_true, if_false, value))


def env_is_set(name: str) -> Condition:
    return atom(Kind.ENV, name, f"{name} is set", f"{name} is unset")


def module_is_installed(name: str) -> Condition:
    return atom(Kind.MODULE, name, f"{name} is installed", f"{name} is not installed")


def program_is_installed(name: str) -> Condition:
    return atom(Kind.PROGRAM, name, f"{name} is on PATH", f"{name} is not on PATH")


def all_of(conditions: Iterable[Condition]) -> Condition:
    result = TRUE
    for condition in sorted(conditions, key=lambda each: each.rank):
        result &= condition
    return result


def any_of(conditions: Iterable[Condition]) -> Condition:
    return ~all_of(~condition for condition in conditions)


def _node(tested: Atom, rank: int, yes: Condition, no: Condition) -> Condition:
    if yes is no:
        return yes
    node = _nodes.get((rank, yes, no))
    if node is None:
        node = _nodes[rank, yes, no] = Condition(rank)
        node.atom, node.yes, node.no = tested, yes, no
    return node


def _negate(node: Condition) -> Condition:
    if node._negation is None:
        node._negation = _node(node.atom, node.rank, _negate(node.yes), _negate(node.no))
        node._negation._negation = node
    return node._negation


def _both(left: Condition, right: Condition, steps: list[int]) -> Condition:
    if left.rank < right.rank:
        left, right = right, left
    if right is TRUE or left is right:
        return left
    if right is FALSE or left._negation is right:
        return FALSE
    known = _conjunctions[right]
    result = known.get(left)
    if result is None:
        steps[0] -= 1
        if steps[0] < 0:
            raise _TooLarge
        yes, no = (right.yes, right.no) if right.rank == left.rank else (right, right)
        result = _node(left.atom, left.rank, _both(left.yes, yes, steps), _both(left.no, no, steps))
        known[left] = result
    return result


def _forget(node: Condition, which: Callable[[Atom], bool], done: dict[Condition, Condition]) -> Condition:
    if node.rank < 0:
        return node
    if node not in done:
        yes, no = _forget(node.yes, which, done), _forget(node.no, which, done)
        done[node] = yes | no if which(node.atom) else _branch(node, yes, no)
    return done[node]


def _restrict(node: Condition, care: Condition, done: dict[tuple[Condition, Condition], Condition]) -> Condition:
    if node.rank < 0 or care.rank < 0:
        return node
    if (node, care) not in done:
        if care.rank > node.rank:
            result = _restrict(node, care.yes | care.no, done)
        else:
            yes, no = (care.yes, care.no) if care.rank == node.rank else (care, care)
            if yes is FALSE:
                result = _restrict(node.no, no, done)
            elif no is FALSE:
                result = _restrict(node.yes, yes, done)
            else:
                result = _branch(node, _restrict(node.yes, yes, done), _restrict(node.no, no, done))
        done[node, care] = result
    return done[node, care]


def _branch(like: Condition, yes: Condition, no: Condition) -> Condition:
    if max(yes.rank, no.rank) < like.rank:
        return _node(like.atom, like.rank, yes, no)
    # An operation below gave up and put a newer atom in its place.
    return (literal(like.atom) & yes) | (literal(like.atom, False) & no)


def _words(cube: Assignment) -> str:
    # That a subject equals one value already says that it is set and equals no other.
    pinned = {tested.subject for tested, value in cube.items() if value and tested.value is not None}
    said = {
        tested.if_true if value else tested.if_false
        for tested, value in cube.items()
        if tested.subject not in pinned or (value and tested.value is not None)
    }
    return " and ".join(sorted(said))
