"""The quick list of a text's words must hold every name that a scan finds, or a cached result could hide a rename."""

from hypothesis import example, given
from hypothesis import strategies as st

from toolint.analysis.mentions.scan import MAX_NAMES, possible_names, scan

PARTS = ["use ", "call ", " tool", "brew", "Tea", "POT", "a_b", "12", "é", "工具", *"`*_-./(): ,\n", " and ", "__"]


@given(st.lists(st.sampled_from(PARTS), max_size=25).map("".join))
@example("Call `shop.brew_tea()`, then __pour_tea__.")
@example("- think: plan\nTools: read_page, ponder and finish.")
def test_every_candidate_is_a_possible_name(text):
    assert {each.name for each in scan(text).candidates} <= possible_names(text)


def test_a_scan_steps_over_prose_but_not_over_a_row_of_names():
    text = "In 2 days the Shop will OPEN, so use think now. Tools: read_page, ponder and finish."
    assert [each.name for each in scan(text).candidates] == ["think", "read_page", "ponder", "finish"]


def test_a_text_with_too_many_words_gives_only_its_candidates():
    assert possible_names(" ".join(map(str, range(MAX_NAMES))) + " and brew_tea here") == {"brew_tea"}
