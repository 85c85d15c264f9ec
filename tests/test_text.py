import pytest
from confusable_homoglyphs.confusables import confusables_data
from hypothesis import given, settings
from hypothesis import strategies as st

from redshank.text import _confusables, fold


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("𝓱𝓮𝓵𝓵𝓸 ｔｈｅｒｅ", "hello there"),
        ("ʜᴇʟʟᴏ", "hello"),
        ("he\u200bl\u00adlo", "hello"),
        ("hеllо", "hello"),
        ("1️⃣②³", "123"),
        ("don’t", "don't"),
        ("сор и пыль", "сор и пыль"),
        ("the сор car", "the cop car"),
        ("你好 🚲", "你好 🚲"),
    ],
)
def test_folding(text, plain):
    assert fold(text).text == plain


def test_a_dropped_character_and_a_doubled_one_do_not_cancel_out():
    assert list(fold("\u200baﬁ").origins) == [1, 2, 2]


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(), st.text())
def test_spans_lead_back_to_the_original(before, after):
    text = f"{before} 𝐪𝐱𝟕 {after}"
    folded = fold(text)
    assert len(folded.origins) == len(folded.text)
    start = list(folded.origins).index(len(before) + 1)
    assert folded.text[start : start + 3] == "qx7"
    assert text[slice(*folded.span(start, start + 3))] == "𝐪𝐱𝟕"


def test_the_confusables_are_those_that_their_package_loads():
    assert _confusables() == confusables_data
