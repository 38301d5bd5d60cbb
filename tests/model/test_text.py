from hypothesis import given
from hypothesis import strategies as st

from formulas import conditions
from toolint.model import EMPTY, FALSE, HOLE, TRUE, Hole, Origin, Piece, Quote, Span, Text, all_of
from toolint.model.condition import env_is_set

KEY = env_is_set("KEY")


def written(value, line=1):
    return Text.written(Origin(Span("a.py", line), "python", value))


texts = st.lists(st.tuples(st.text("ab 工\n", max_size=5), conditions), max_size=5).map(
    lambda parts: Text.concat(written(value, line).only_when(when) for line, (value, when) in enumerate(parts))
)


@given(texts, st.integers(0, 25), st.integers(0, 25))
def test_a_slice_keeps_the_origin_and_condition_of_each_character(text, start, end):
    part = text.slice(start, end)
    assert part.flat == text.flat[start:end]
    for index, character in enumerate(part.flat):
        quote = part.spelling_at(index, index + 1)
        assert quote == text.spelling_at(start + index, start + index + 1)
        assert quote.origin.value[quote.start : quote.end] == character
        assert part.when_at(index, index + 1) is text.when_at(start + index, start + index + 1)


@given(texts)
def test_strip_is_that_of_a_string(text):
    assert text.strip().flat == text.flat.strip()


@given(texts)
def test_renderings_can_occur_and_hold_every_piece_between_them(text):
    renderings = list(text.renderings())
    assert {piece for each in renderings for piece in each.pieces} == set(text.pieces)
    assert all(all_of(piece.when for piece in each.pieces) is not FALSE for each in renderings)


def test_rival_branches_are_rendered_apart_and_the_fullest_first():
    text = written("Use ") + written("a").only_when(KEY) + written("the web").only_when(~KEY)
    assert [each.flat for each in text.renderings()] == ["Use the web", "Use a"]
    assert text.exact is None
    assert text.given(KEY).exact == "Use a"
    assert text.present() is TRUE
    assert text.slice(4, 5).present() is KEY


def test_a_hole_has_a_label_and_no_spelling():
    text = written("Hi ") + Text.unknown(Hole("user"))
    assert (text.flat, text.shown(), text.exact) == ("Hi " + HOLE, "Hi {user}", None)
    assert text.spelling_at(3, 4) is None
    assert [hole.label for hole in text.holes] == ["user"]


def test_a_word_of_several_pieces_is_placed_at_the_longest():
    long = written("weather", 2)
    assert (written("get_") + long).spelling_at(0, 11) == Quote(long.pieces[0].origin, 0, 7)


def test_an_interpolation_counts_only_when_it_supplies_the_whole_word():
    field = Span("a.py", 3)
    text = Text([Piece("get_"), Piece("time", via=field)])
    assert (text.interpolation_at(4, 8), text.interpolation_at(0, 8)) == (field, None)


def test_a_separator_goes_only_between_texts_that_are_there():
    assert Text.concat([EMPTY, written("a"), EMPTY, written("b")], ", ").flat == "a, b"
