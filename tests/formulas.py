"""Random Conditions, each with a truth table that was worked out without them."""

from itertools import product

from hypothesis import strategies as st

from toolint.model import FALSE, TRUE, Atom, Kind
from toolint.model.condition import literal

ATOMS = [Atom(Kind.ENV, name, f"{name} is set", f"{name} is unset") for name in "PQRS"]
WORLDS = [dict(zip(ATOMS, values, strict=True)) for values in product([False, True], repeat=len(ATOMS))]
EVERYWHERE = frozenset(range(len(WORLDS)))


def table(condition):
    """The numbers of the worlds in which it holds."""
    return frozenset(number for number, world in enumerate(WORLDS) if condition.holds(world))


def _combined(inner):
    return st.one_of(
        inner.map(lambda a: (~a[0], EVERYWHERE - a[1])),
        st.builds(lambda a, b: (a[0] & b[0], a[1] & b[1]), inner, inner),
        st.builds(lambda a, b: (a[0] | b[0], a[1] | b[1]), inner, inner),
    )


_LEAVES = [(literal(atom), frozenset(n for n, world in enumerate(WORLDS) if world[atom])) for atom in ATOMS]
formulas = st.recursive(st.sampled_from([*_LEAVES, (TRUE, EVERYWHERE), (FALSE, frozenset())]), _combined, max_leaves=8)
conditions = formulas.map(lambda formula: formula[0])
