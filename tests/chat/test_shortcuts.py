"""Each quick way to an answer gives what the plain way does."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from redshank.chat.context.quotations import _is_plainly_own
from redshank.chat.evidence.ages import _ADULT_YEARS
from redshank.chat.model import ChatModel
from redshank.chat.signs.spelling import _squeezed

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=300)


@pytest.fixture(scope="module")
def scorer():
    return ChatModel.load(threads=1).scorer


@seeded
@given(st.text("01278 9a٣", max_size=6))
def test_an_adults_years_are_a_whole_number_from_18_to_79(text):
    assert _ADULT_YEARS.sub("#", text) == re.sub(r"(?<!\d)(?:1[89]|[2-7]\d)(?!\d)", "#", text)


@seeded
@given(st.text("55.. x\t'&([:\"`\n>|", max_size=5) | st.text("5.x", max_size=6))
def test_marks_and_times_keep_a_text_from_being_plainly_own(text):
    may_quote = re.search(r"""[:"`\n\r>|]|^\s*['&(\[]|\d\.\d\d""", text)
    assert _is_plainly_own(text) == (may_quote is None)


@seeded
@given(st.text("heyo0'!", min_size=1, max_size=8))
def test_a_word_of_letters_is_respelled_as_any_other(scorer, chunk):
    speller = scorer.speller
    assert speller._respell_chunk(chunk) == speller._respell(_squeezed(chunk))


def test_the_screens_scores_are_the_same_in_one_array(scorer):
    texts = [[1000 + at] * (1 + at % 3) for at in range(1_500)]
    screen = scorer.screen
    assert screen.arrays(texts)[0].ravel().tolist() == [
        logits.item() for logits in screen.run_many(texts)
    ]
