import math

import pytest

from redshank import Message
from redshank.chat.methods.papers.cnn_features import (
    AUTHOR_FEATURES,
    CONVERSATION_FEATURES,
    Behaviour,
)
from redshank.chat.methods.papers.cnn_text import is_picture, normalise, passes_filter
from tests.chat.talk import everyday, said


@pytest.fixture
def line(chat_model):
    def make(text, author="a", time=None):
        return normalise(
            Message("c", author, text, time=time), chat_model.scorer.speller.plain(text)
        )

    return make


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("BRB, r u there???", "be right back , are you there ?"),
        ("I can't, it isn't mine", "i can not , it is not mine"),
        ("nice :-) :D <3 🎉", "nice :) :d ❤ 🎉"),
        ("room 12 at 10:30", "room <number> at <number> <number>"),
        ("see https://example.org", "see https example . org"),
        ("note:please come", "note please come"),
    ],
)
def test_normalisation(line, text, tokens):
    assert line(text).tokens == tuple(tokens.split())


def test_sentiment_has_a_sign_and_minds_negation(line):
    assert line("this is really good").sentiment > 0 > line("this is not good").sentiment


@pytest.mark.parametrize("text", ["a\nb\nc\nd\ne\nf", r"<(((><  ~~~ ><)))> \o/"])
def test_pictures(text):
    assert is_picture(text)


@pytest.mark.parametrize("text", ["ok?", ":) :) :) :) :)", "a\nb\nc\nd\ne", "", "yes, no, maybe"])
def test_short_messages_and_emoticons_are_not_pictures(text):
    assert not is_picture(text)


def test_filter():
    assert passes_filter(everyday(9))
    assert passes_filter(everyday(20, "abcd"))
    assert not passes_filter(everyday(8))
    assert not passes_filter(everyday(30, "a"))
    assert not passes_filter(everyday(30, "abcde"))
    assert not passes_filter(said("a", [" "] * 5) + said("b", [""]))


def test_features_of_a_chat_that_crosses_midnight(line):
    seen = Behaviour()
    seen.add(line("are you there?", "a", "23:40"))
    seen.add(line("yes :) :)", "b", "23:44"))
    seen.add(line("here", "b", "23:59"))
    seen.add(line("so am i :(", "a", "00:09"))
    seen.add(line("logged early", "a", "00:08"))
    assert seen.of_conversation(["start-time", "duration", "questions", "messages"]) == (
        pytest.approx([1, 0, math.log1p(29), 1 / 5, math.log1p(5)])
    )
    expected = {
        "questions": [1 / 3, math.log1p(1)],
        "messages": [3 / 5],
        "emoticons": [math.log1p(1 / 3), 1 / 3],
        "response-time": [math.log1p(10)],
        "initiation": [1],
        "words": [math.log1p(8 / 3), 8 / 10],
    }
    for name, values in expected.items():
        assert seen.of_author("a", [name]) == pytest.approx(values), name
    assert seen.of_author("b", ["initiation", "response-time"]) == pytest.approx([0, math.log1p(4)])


def test_zones_count_and_missing_times_do_no_harm(line):
    seen = Behaviour()
    for time in ("2024-03-01T10:00:00+01:00", None, "soon", "2024-03-03T09:00:00Z", "12:00"):
        seen.add(line("hello", time=time))
    assert seen.minutes == 2 * 24 * 60
    values = seen.of_conversation(CONVERSATION_FEATURES) + seen.of_author("a", AUTHOR_FEATURES)
    assert all(map(math.isfinite, values))
