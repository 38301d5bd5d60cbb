"""Boolean formulas over the facts that differ from run to run.

A Condition is a node of a reduced binary decision diagram. Within one Table, equal formulas are one object, so `is`
compares them. A run makes a new Table for each scope, so that no result depends on what was checked before.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import islice
from operator import attrgetter

from toolint.model.atom import UNTOLD, VAGUE, Assignment, Atom, Kind, in_words

# Nodes for one operation. A large formula over vague atoms tells a user nothing, so that part gets far fewer.
_MAX_STEPS = 2_000
_MAX_VAGUE_STEPS = 40
_FIRM = 2**40  # added to the rank of an atom that is not vague, which puts the configuration at the top of a diagram
_MAX_VAGUENESS = 4
_MAX_REMEMBERED = 20_000  # operands; an old result is rarely asked for again
_MAX_CUBES = 64
_SUPPORT_BITS = 89
_BITS = [1 << bit for bit in range(_SUPPORT_BITS)]
_rank_of = attrgetter("rank")


class _TooLarge(Exception):
    pass


class Condition:
    __slots__ = ("_negation", "_parent", "_stand_in", "atom", "no", "rank", "support", "table", "vagueness", "yes")

    atom: Atom
    yes: Condition
    no: Condition
    table: Table
    rank: int  # that of its atom; below 0 for TRUE and FALSE
    vagueness: int  # the most vague atoms that one assignment tests
    support: int  # a bit for each atom in it; atoms share bits, so only a missing bit proves anything
    _negation: Condition | None
    _parent: Condition | None  # the first node that was made with it as the side of higher rank
    _stand_in: Condition | None

    def __and__(self, other: Condition) -> Condition:
        if self is TRUE or self is other or other is FALSE:
            return other
        if other is TRUE or self is FALSE:
            return self
        table = self.table
        if other.table is not table:
            table = _table.get(table)
            return table.adopt(self) & table.adopt(other)
        if (result := table.conjunctions[other].get(self)) is None:
            if len(table.conjunctions) > _MAX_REMEMBERED:
                table.conjunctions.clear()
            table.spare = _MAX_STEPS
            try:
                result = table.both(self, other)
            except _TooLarge:
                result = table.conjunctions[other][self] = table.new_atom(Kind.UNCLEAR, self, other)
        return result

    def __or__(self, other: Condition) -> Condition:
        return ~(~self & ~other)

    def __invert__(self) -> Condition:
        return self._negation or _negate(self)

    def __repr__(self) -> str:
        return f"<{self.describe()}>"

    def choose(self, then: Condition, otherwise: Condition) -> Condition:
        """`(self & then) | (~self & otherwise)`, mostly without the cost of building those parts."""
        if self.rank >= 0 and all(each.rank < 0 or each.table is self.table for each in (then, otherwise)):
            self.table.spare = _MAX_STEPS
            with suppress(_TooLarge):
                return self.table.choice(self, then, otherwise, {})
        return (self & then) | (~self & otherwise)

    def implies(self, other: Condition) -> bool:
        return self is other or other is TRUE or not self.allows(other, FALSE)

    def allows(self, other: Condition, outcome: Condition) -> bool:
        """Whether `other` can be TRUE, or FALSE, while this holds. Far cheaper than `&`, since it builds nothing."""
        if self.rank < 0 or other.rank < 0:
            return self is not FALSE and (other.rank >= 0 or other is outcome)
        if self.table is not other.table:
            return self & (other if outcome is TRUE else ~other) is not FALSE
        if not self.support & other.support:
            return True
        seen: set[tuple[Condition, Condition]] = set()
        pending, is_allowed = [(self, other)], False
        while pending and not is_allowed:
            left, right = pair = pending.pop()
            if left is FALSE or (right.rank < 0 and right is not outcome):
                continue
            if not left.support & right.support:
                is_allowed = True
            elif left is right:
                is_allowed = outcome is TRUE
            elif pair in seen:
                continue
            elif len(seen) > _MAX_STEPS:
                is_allowed = True
            else:
                seen.add(pair)
                if left.rank > right.rank:
                    pending += ((left.yes, right), (left.no, right))
                elif left.rank < right.rank:
                    pending += ((left, right.yes), (left, right.no))
                else:
                    pending += ((left.yes, right.yes), (left.no, right.no))
        self.table.work += (len(seen) + 1) // 2
        return is_allowed

    def decides(self, other: Condition) -> Condition:
        """TRUE or FALSE if `other` is always that while this holds, else `other`."""
        if self.rank < 0:
            return other if self is TRUE else FALSE
        table = self.table
        if other.rank < 0 or (other.table is table and not self.support & other.support):
            return other
        if (found := table.decided.get((self, other))) is not None:
            table.work += found[1]  # or the budgets would spend what this saves
            return found[0]
        if len(table.decided) > _MAX_REMEMBERED:
            table.decided.clear()
        work = table.work
        result = FALSE if not self.allows(other, TRUE) else other if self.allows(other, FALSE) else TRUE
        table.decided[self, other] = result, table.work - work
        return result

    def given(self, known: Condition) -> Condition:
        """A formula, usually shorter, that agrees with this one wherever `known` holds."""
        if known is TRUE or known is FALSE or self.rank < 0:
            return self
        if (found := self.table.simplified.get((self, known))) is None:
            found = self.table.simplified[self, known] = self._given(known)
        return found

    def _given(self, known: Condition) -> Condition:
        known = self.table.bearing_on(self, self.table.adopt(known))
        if known.implies(self):
            return TRUE
        return _restrict(self, known, {}) if known.allows(self, TRUE) else FALSE

    def forget(self, which: Callable[[Atom], bool]) -> Condition:
        """Holds wherever this can be made to hold by choosing the atoms that `which` picks."""
        return _forget(self, which, {}, self.support)

    def stand_in(self, above: int = -1) -> Condition:
        """One atom that takes the place of this formula. It proves nothing, but is the same wherever the formula is."""
        if self._stand_in is None or self._stand_in.rank <= above:
            self._stand_in = self.table.new_atom(
                Kind.ARGUMENT if self.atom.kind is Kind.ARGUMENT else Kind.UNCLEAR, self
            )
            (~self)._stand_in = ~self._stand_in
        return self._stand_in

    def collapsed(self) -> Condition:
        """The same for each configuration, but a tangle of vague atoms is replaced by one."""
        if self.vagueness <= _MAX_VAGUENESS:
            return self
        if self.rank < _FIRM:
            return self.stand_in()
        if self._stand_in is None:
            self._stand_in = self.table.node(self.atom, self.rank, self.yes.collapsed(), self.no.collapsed())
        return self._stand_in

    def despite(self, which: Callable[[Atom], bool]) -> Condition:
        """Holds wherever this holds whatever the atoms that `which` picks turn out to be."""
        return ~(~self).forget(which)

    def atoms(self) -> frozenset[Atom]:
        return atoms_in((self,))

    def lost_atoms(self) -> set[Atom]:
        """Those that it depends on in a way that is no longer known, since a stand-in took their place."""
        found: set[Atom] = set()
        seen: set[Condition] = set()
        fresh = self.atoms()
        while fresh:
            fresh = atoms_in((part for each in fresh for part in self.table.stood_for.get(each, ())), seen) - found
            found |= fresh
        return found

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
        cubes = map(self._shortened, islice(self.cubes(), _MAX_CUBES))
        needs_a_setting = {in_words(cube): any(cube.values()) for cube in cubes}  # a way that needs none comes first
        ordered = sorted(needs_a_setting, key=lambda way: (way.count(" and "), needs_a_setting[way], way))
        return ", or ".join(ordered[:3]) + (", among other cases" if len(ordered) > 3 else "")

    def _shortened(self, cube: dict[Atom, bool]) -> dict[Atom, bool]:
        for spare in sorted(cube, key=lambda candidate: candidate.if_true)[:16]:
            rest = {other: value for other, value in cube.items() if other != spare}
            tests = ((self.table.literal(other), value) for other, value in rest.items())
            if all_of(test if value else ~test for test, value in tests).implies(self):
                cube = rest
        return cube


def _constant(rank: int) -> Condition:
    made = Condition()
    made._parent = made.yes = made.no = made  # all tables share it, so it must keep no node of theirs
    made.rank, made.vagueness, made.support, made._stand_in = rank, 0, 0, None
    return made


TRUE = _constant(-1)
FALSE = _constant(-2)
TRUE._negation, FALSE._negation = FALSE, TRUE


class Table:
    """The nodes of some Conditions, and the results of the operations on them so far."""

    def __init__(self) -> None:
        self.work = 0  # nodes computed, which an evaluation charges to its budget
        self.atom_count = 0
        self.spare = 0  # what the operation under way may still compute
        # By the operand of lower rank, then the other. A million pairs as keys would take more room than the formulas.
        self.conjunctions: defaultdict[Condition, dict[Condition, Condition]] = defaultdict(dict)
        # The latest results of `decides`, each with its work.
        self.decided: dict[tuple[Condition, Condition], tuple[Condition, int]] = {}
        self.simplified: dict[tuple[Condition, Condition], Condition] = {}  # the results of `given`
        # The newest atom is tested first, so that narrowing a path by a fresh test adds one node.
        self._literals: dict[Atom, Condition] = {}
        self._nodes: dict[tuple[int, Condition, Condition], Condition] = {}
        self.stood_for: dict[Atom, tuple[Condition, ...]] = {}
        self._is_in_vague_part = False
        self._adopted: dict[Condition, Condition] = {}
        self._projections: dict[Condition, tuple[frozenset[Atom], dict[frozenset[Atom], Condition]]] = {}

    def literal(self, tested: Atom) -> Condition:
        if (found := self._literals.get(tested)) is None:
            rank = self.atom_count + _FIRM * (tested.kind not in VAGUE)
            self.atom_count += 1
            found = self._literals[tested] = self.node(tested, rank, TRUE, FALSE)
        return found

    def restore(self, tested: Atom, rank: int, yes: Condition, no: Condition) -> Condition:
        """A node as another table had it. Give this table that one's `atom_count`, so that new atoms rank higher."""
        self._literals[tested] = self.node(tested, rank, TRUE, FALSE)
        return self.node(tested, rank, yes, no)

    def new_atom(self, kind: Kind, *parts: Condition) -> Condition:
        """One that stands for a formula, made of `parts`, that is too large to keep."""
        made = Atom(kind, f"formula {self.atom_count}", UNTOLD, UNTOLD)
        self.stood_for[made] = parts
        return self.literal(made)

    def adopt(self, formula: Condition) -> Condition:
        """The same formula in this table, if it was made in another."""
        if formula.rank < 0 or formula.table is self:
            return formula
        if formula not in self._adopted:
            test = self.literal(formula.atom)
            self._adopted[formula] = (test & self.adopt(formula.yes)) | (~test & self.adopt(formula.no))
        return self._adopted[formula]

    def bearing_on(self, formula: Condition, known: Condition) -> Condition:
        """What `known` says of the atoms of `formula`. Many formulas share the same few with it."""
        if known not in self._projections:
            self._projections[known] = known.atoms(), {}
        atoms, made = self._projections[known]
        if (shared := atoms & formula.atoms()) not in made:
            made[shared] = _forget(known, lambda candidate: candidate not in shared, {}, formula.support)
        return made[shared]

    def node(self, tested: Atom, rank: int, yes: Condition, no: Condition) -> Condition:
        """Most nodes have one parent, so that one is found through its child, which spares the table an entry."""
        if yes is no:
            return yes
        child = yes if yes.rank > no.rank else no
        if (node := child._parent) is None:
            node = child._parent = Condition()
        elif node.yes is yes and node.no is no and node.rank == rank:
            return node
        elif (node := self._nodes.get(key := (rank, yes, no))) is None:
            node = self._nodes[key] = Condition()
        else:
            return node
        node.atom, node.yes, node.no = tested, yes, no
        node.table, node.rank = self, rank
        node._negation = node._stand_in = node._parent = None
        node.vagueness = (yes.vagueness if yes.vagueness > no.vagueness else no.vagueness) + (rank < _FIRM)
        node.support = yes.support | no.support | _BITS[rank % _SUPPORT_BITS]
        return node

    def both(self, left: Condition, right: Condition) -> Condition:
        if right is TRUE or left is right or left is FALSE:
            return left
        if left is TRUE or right is FALSE:
            return right
        if left._negation is right:
            return FALSE
        known, top = self.conjunctions[right], left if left.rank >= right.rank else right
        if (result := known.get(left)) is not None:
            if result.rank > top.rank and self._is_in_vague_part:  # a stand-in, which is too new to lie below others
                raise _TooLarge
            return result
        if not self._is_in_vague_part and top.rank < _FIRM:
            result = known[left] = self._both_vague(left, right)
            return result
        self.work += 1
        self.spare -= 1
        if self.spare < 0:
            raise _TooLarge
        if left.rank == right.rank:
            yes, no = self.both(left.yes, right.yes), self.both(left.no, right.no)
        elif top is left:
            yes = FALSE if left.yes is FALSE else self.both(left.yes, right)
            no = FALSE if left.no is FALSE else self.both(left.no, right)
        else:
            yes = FALSE if right.yes is FALSE else self.both(left, right.yes)
            no = FALSE if right.no is FALSE else self.both(left, right.no)
        result = known[left] = top if yes is top.yes and no is top.no else self.node(top.atom, top.rank, yes, no)
        return result

    def choice(
        self, test: Condition, then: Condition, otherwise: Condition, done: dict[tuple[Condition, ...], Condition]
    ) -> Condition:
        if test.rank < 0 or then is otherwise:
            return then if test is TRUE else otherwise
        if then.rank < 0 and otherwise.rank < 0:
            return test if then is TRUE else ~test
        if (result := done.get(parts := (test, then, otherwise))) is not None:
            return result
        top = max(parts, key=_rank_of)
        if top.rank < _FIRM and test.vagueness + then.vagueness + otherwise.vagueness > 3 * _MAX_VAGUENESS:
            result = ~self.both(~self.both(test, then), ~self.both(~test, otherwise))  # which cuts a tangle short
        else:
            self.work += 1
            self.spare -= 1
            if self.spare < 0:
                raise _TooLarge
            (a, x), (b, y), (c, z) = [(each.yes, each.no) if each.rank == top.rank else (each, each) for each in parts]
            result = _branch(top, self.choice(a, b, c, done), self.choice(x, y, z, done))
        done[parts] = result
        return result

    def _both_vague(self, left: Condition, right: Condition) -> Condition:
        """If that is too large, the result still implies the left side, which is the path of an evaluation."""
        spare, self.spare, self._is_in_vague_part = self.spare, _MAX_VAGUE_STEPS, True
        try:
            return self.both(left, right)
        except _TooLarge:
            test = right.stand_in(above=left.rank)
            return self.node(test.atom, test.rank, *(left if side is TRUE else FALSE for side in (test.yes, test.no)))
        finally:
            self.spare, self._is_in_vague_part = spare - (_MAX_VAGUE_STEPS - self.spare), False


_table: ContextVar[Table] = ContextVar("table")


def current_table() -> Table:
    """Where new atoms go. Outside a run, as when a report is written, each goes into a table of its own."""
    return _table.get(None) or Table()


@contextmanager
def new_table() -> Iterator[None]:
    token = _table.set(Table())
    try:
        yield
    finally:
        _table.reset(token)


def literal(tested: Atom, value: bool = True) -> Condition:
    holds = current_table().literal(tested)
    return holds if value else ~holds


def atom(kind: Kind, subject: str, if_true: str, if_false: str, value: str | None = None) -> Condition:
    return literal(Atom(kind, subject, if_true, if_false, value))


def env_is_set(name: str) -> Condition:
    return atom(Kind.ENV, name, f"{name} is set", f"{name} is unset")


def option_is_given(name: str) -> Condition:
    return atom(Kind.SETTING, name, f"{name} is given", f"{name} is not given")


def module_is_installed(name: str) -> Condition:
    return atom(Kind.MODULE, name, f"{name} is installed", f"{name} is not installed")


def program_is_installed(name: str) -> Condition:
    return atom(Kind.PROGRAM, name, f"{name} is on PATH", f"{name} is not on PATH")


def all_of(conditions: Iterable[Condition]) -> Condition:
    result = TRUE
    for condition in sorted(conditions, key=_rank_of):
        result &= condition
    return result


def any_of(conditions: Iterable[Condition]) -> Condition:
    return ~all_of(~condition for condition in conditions)


def atoms_in(conditions: Iterable[Condition], seen: set[Condition] | None = None) -> frozenset[Atom]:
    """It skips the nodes in `seen`, and adds the others to it."""
    seen = set() if seen is None else seen
    found, pending = [], list(conditions)
    while pending:
        node = pending.pop()
        while node.rank >= 0 and node not in seen:
            seen.add(node)
            found.append(node.atom)
            pending.append(node.no)
            node = node.yes
    return frozenset(found)


def all_false(atoms: Iterable[Atom]) -> Condition:
    return all_of(literal(tested, False) for tested in atoms)


def _negate(node: Condition) -> Condition:
    if node._negation is None:
        node._negation = node.table.node(node.atom, node.rank, _negate(node.yes), _negate(node.no))
        node._negation._negation = node
    return node._negation


def _forget(node: Condition, which: Callable[[Atom], bool], done: dict[Condition, Condition], kept: int) -> Condition:
    """`kept` has the support of every atom that `which` does not pick."""
    if not node.support & kept:
        return FALSE if node is FALSE else TRUE
    if node not in done:
        is_forgotten, yes = which(node.atom), _forget(node.yes, which, done, kept)
        if is_forgotten:
            done[node] = TRUE if yes is TRUE else yes | _forget(node.no, which, done, kept)
        else:
            done[node] = _branch(node, yes, _forget(node.no, which, done, kept))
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
        return like.table.node(like.atom, like.rank, yes, no)
    # An operation below gave up and put a newer atom in its place.
    test = like.table.literal(like.atom)
    return (test & yes) | (~test & no)
