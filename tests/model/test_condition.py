from hypothesis import given
from hypothesis import strategies as st

from formulas import ATOMS, WORLDS, formulas, table
from toolint.model import FALSE, TRUE, Kind, all_of, any_of
from toolint.model.condition import atom, env_is_set, literal

A, B = env_is_set("A"), env_is_set("B")


@given(formulas, formulas)
def test_conditions_agree_with_their_truth_tables(first, second):
    (a, a_table), (b, b_table) = first, second
    assert table(a) == a_table
    assert (a is b) == (a_table == b_table)
    assert a.implies(b) == (a_table <= b_table)
    assert ~(a & b) is ~a | ~b
    assert table(all_of([a, b])) == a_table & b_table
    assert table(any_of([a, b])) == a_table | b_table


@given(formulas, formulas, formulas)
def test_choose_takes_each_side_where_it_is_chosen(test, then, otherwise):
    assert table(test[0].choose(then[0], otherwise[0])) == (test[1] & then[1]) | (otherwise[1] - test[1])


@given(formulas, formulas)
def test_given_agrees_wherever_the_known_holds_and_adds_no_atom(formula, known):
    simpler = formula[0].given(known[0])
    assert table(simpler) & known[1] == formula[1] & known[1]
    assert simpler.atoms() <= formula[0].atoms()


@given(formulas, st.sets(st.sampled_from(ATOMS)))
def test_forget_is_for_some_choice_and_despite_for_every_choice(formula, chosen):
    condition, truth = formula
    for world in WORLDS:
        alike = {n for n, other in enumerate(WORLDS) if all(other[a] == world[a] for a in ATOMS if a not in chosen)}
        assert condition.forget(chosen.__contains__).holds(world) == bool(alike & truth)
        assert condition.despite(chosen.__contains__).holds(world) == (alike <= truth)


@given(formulas)
def test_cubes_cover_each_true_world_once(formula):
    cubes = [all_of(literal(*pair) for pair in cube.items()) for cube in formula[0].cubes()]
    assert sorted(world for cube in cubes for world in table(cube)) == sorted(formula[1])


def test_given_drops_what_is_known():
    assert (A & B).given(A) is B
    assert A.given(A & B) is TRUE
    assert A.given(~A) is FALSE


def test_describe_uses_the_fewest_words():
    assert (TRUE.describe(), FALSE.describe()) == ("always", "never")
    assert (A & ~B).describe() == "A is set and B is unset"
    assert (A | B).describe() == "A is set, or B is set"
    assert (A | ~B).describe() == "B is unset, or A is set"
    assert any_of(map(env_is_set, "ABCD")).describe().endswith(", among other cases")
    assert (A & atom(Kind.ENV, "A", "A is 'x'", "A is not 'x'", "x")).describe() == "A is 'x'"


def test_a_formula_too_large_to_keep_becomes_unclear():
    # Pairs whose halves lie far apart in the order of atoms make the diagram double with each pair.
    left = [env_is_set(f"LEFT_{n}") for n in range(18)]
    right = [env_is_set(f"RIGHT_{n}") for n in range(18)]
    formula = any_of(a & b for a, b in zip(left, right, strict=True))
    assert Kind.UNCLEAR in {each.kind for each in formula.atoms()}
