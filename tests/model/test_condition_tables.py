"""Conditions belong to the table of one scope, and large formulas over vague tests collapse."""

import random

import pytest
from hypothesis import given

from formulas import conditions, table
from toolint.model import FALSE, TRUE, Kind, any_of
from toolint.model.atom import VAGUE
from toolint.model.condition import atom, current_table, env_is_set, new_table


@given(conditions, conditions)
def test_conditions_of_two_tables_combine(left, right):
    with new_table():
        env_is_set("S")  # gives the atoms another order here
        other = current_table().adopt(right)
    assert table(left & other) == table(left) & table(right)
    assert left.implies(other) == left.implies(right)


def test_a_scope_leaves_nothing_in_the_table_around_it():
    outer = current_table()
    before = outer.work
    with new_table():
        assert env_is_set("A") & ~(env_is_set("A") | env_is_set("B")) is FALSE
    assert current_table() is outer and outer.work == before


def tangled(kind):
    """A formula whose diagram doubles with each of its eight pairs."""
    tests = [atom(kind, f"tangle {number}", "yes", "no") for number in range(16)]
    return any_of(tests[number] & tests[number + 8] for number in range(8))


def test_a_large_formula_over_vague_tests_collapses_and_keeps_its_configuration():
    key = env_is_set("KEY")
    first, second = key & tangled(Kind.OPAQUE), ~tangled(Kind.PARAMETER) & env_is_set("OTHER")
    assert any(each.kind is Kind.UNCLEAR for each in (first & second).atoms())
    assert (first & second).implies(key)


def test_a_choice_between_tangles_keeps_the_configuration_that_makes_it():
    key, other = env_is_set("KEY"), env_is_set("OTHER")
    chosen = (key & tangled(Kind.OPAQUE)).choose(tangled(Kind.PARAMETER), other)
    assert chosen.given(~key) is other


def test_a_choice_takes_its_sides_from_another_table():
    then = env_is_set("THEN")
    with new_table():
        test = env_is_set("TEST")
        assert test.choose(then, FALSE) is test & env_is_set("THEN")


def test_a_large_formula_over_the_configuration_stays_exact():
    formula = tangled(Kind.SETTING)
    assert not any(each.kind in VAGUE for each in formula.atoms())
    assert formula.collapsed() is formula and (formula | ~formula) is TRUE


@pytest.mark.parametrize("seed", range(10))
def test_a_formula_keeps_its_atoms_in_order_however_much_has_collapsed(seed):
    """Else one formula can have two shapes, and `is` takes it for two."""
    chance = random.Random(seed)
    with new_table():
        kinds = [Kind.OPAQUE] * 5 + [Kind.SETTING]
        made = [atom(chance.choice(kinds), f"test {number}", "yes", "no") for number in range(24)]
        for number in range(400):
            one, other = chance.choice(made), chance.choice(made[-12:])
            fresh = atom(Kind.OPAQUE, f"later {number}", "yes", "no")
            made += [one & ~other, (fresh & one) & ~other, one | other, chance.choice(made).choose(one, other)]
            for each in made[-4:]:
                assert each.forget(lambda _: False) is each
