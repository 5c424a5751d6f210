import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.transforms.stages.tokenizer.words import straddles, word_boundaries


def test_words_are_found_around_spaces_and_nul():
    assert word_boundaries("国境の 長い\0トンネル") == [0, 2, 3, 4, 6, 7, 11]


def test_a_long_text_is_analysed_to_its_end():
    assert word_boundaries("雪が降る。" * 3000)[-5:] == [14995, 14996, 14997, 14999, 15000]


@given(st.text(st.one_of(st.characters(), st.sampled_from("\0\ud800 \n雪がア。"))))
def test_boundaries_span_any_string(text):
    boundaries = word_boundaries(text)
    assert boundaries == sorted(set(boundaries))
    assert (boundaries[0], boundaries[-1]) == (0, len(text))


@pytest.mark.parametrize(
    ("span", "expected"),
    [((0, 1), False), ((0, 3), False), ((2, 2), False), ((1, 3), True), ((2, 4), True)],
)
def test_a_token_straddles_if_it_holds_a_boundary_and_ends_off_one(span, expected):
    assert straddles(*span, [0, 2, 3, 5]) is expected
