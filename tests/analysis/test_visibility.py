import pytest
from hypothesis import given

from formulas import formulas, table
from toolint.analysis.visibility import absence
from toolint.model import FALSE, TRUE, Kind
from toolint.model.condition import atom, env_is_set


def fact(kind, name):
    return atom(kind, name, f"{name} holds", f"{name} fails")


KEY, OTHER_KEY = env_is_set("KEY"), env_is_set("OTHER_KEY")
OPAQUE, OTHER_OPAQUE = fact(Kind.OPAQUE, "ready()"), fact(Kind.OPAQUE, "enabled()")
FLAG, OTHER_FLAG = fact(Kind.PARAMETER, "web"), fact(Kind.PARAMETER, "search")


@pytest.mark.parametrize(
    ("shown", "offered", "words"),
    [
        (TRUE, FALSE, None),
        (OPAQUE, FALSE, None),
        (TRUE, KEY, "KEY is unset"),
        (OTHER_KEY, KEY, "KEY is unset and OTHER_KEY is set"),
        (TRUE, OPAQUE, "ready() fails"),
        (OPAQUE, ~OPAQUE, "ready() holds"),
        (TRUE, FLAG, "web fails"),
        (fact(Kind.ARGUMENT, "query"), KEY, "KEY is unset"),
    ],
)
def test_a_provable_absence_is_certain_and_says_when(shown, offered, words):
    found = absence(shown, offered)
    assert (found.certain, found.words) == (True, words)


@pytest.mark.parametrize(
    ("shown", "offered"),
    [
        (TRUE, TRUE),
        (FALSE, FALSE),
        (KEY, KEY),
        (KEY & OTHER_KEY, KEY),
        (OPAQUE, OPAQUE),
        (OPAQUE, OTHER_OPAQUE),
        (KEY & OPAQUE, KEY & OTHER_OPAQUE),
        (TRUE, fact(Kind.UNCLEAR, "filter")),
        (TRUE, fact(Kind.RANK, "top five")),
    ],
)
def test_silent_when_guarded_alike_or_when_two_unknown_tests_must_differ(shown, offered):
    assert absence(shown, offered) is None


@pytest.mark.parametrize(("shown", "offered"), [(FLAG, OTHER_FLAG), (OPAQUE, KEY)])
def test_uncertain_when_two_guards_may_go_together(shown, offered):
    assert absence(shown, offered).certain is False


@given(formulas, formulas)
def test_among_independent_facts_it_is_exactly_shown_and_not_offered(shown, offered):
    found, wrong = absence(shown[0], offered[0]), shown[1] - offered[1]
    assert (found is not None) == bool(wrong)
    if found and offered[1]:
        assert (table(found.when), found.certain) == (wrong, True)
