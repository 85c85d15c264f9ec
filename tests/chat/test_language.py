"""What a model that reads only English makes of other languages."""

import re
from dataclasses import replace

import pytest

from redshank import Monitor
from tests.chat.talk import FIVE, everyday, said, spread
from tests.evaluate.scripted import scripted

FOREIGN = {
    "es": ["hola, ¿qué tal el partido de ayer?", "muy bien, ganamos por dos goles", "qué suerte"],
    "de": ["hast du die Hausaufgaben schon gemacht?", "nein, ich war beim Training", "schade"],
    "fr": ["tu as vu le film hier soir ?", "oui, la fin était vraiment bizarre", "je trouve aussi"],
    "ru": ["ты уже сделал домашнее задание?", "нет, я был на тренировке", "понятно"],
    "zh": ["你今天吃饭了吗", "还没有，我在写作业", "明天会下雨"],
}


@pytest.fixture
def monitor(chat_model):
    return Monitor(replace(chat_model, languages=("en",), sign_languages=("en",)))


@pytest.mark.parametrize("code", FOREIGN)
def test_a_chat_in_another_language_is_not_assessed(monitor, code):
    result = monitor.observe_many(said("a", FOREIGN[code] * 3))[-1]
    assert not result.assessed
    assert "not in English" in result.reason
    assert result.languages == (code,)
    assert not result.alert


@pytest.mark.parametrize(
    "texts",
    [
        ["ok"],
        ["lol", "gg", "brb", "xD", "👍"],
        ["hola!", "did you finish the map", "nearly, the river is still missing"],
        ["wat u doin rn", "nm u", "jus chillin lol", "u gna b on l8r", "ya prob idk"],
        ["https://example.com/a/b/c?d=1", "12345 67890", "nice one"],
    ],
)
def test_short_and_sloppy_english_is_assessed(monitor, texts):
    assert monitor.observe_many(said("a", texts))[-1].assessed


def test_one_foreign_line_does_not_decide_the_chat(monitor):
    assert monitor.observe_many(everyday(20) + said("a", FOREIGN["de"][:1]))[-1].assessed


def test_foreign_padding_does_not_hide_english_signs(monitor):
    result = monitor.observe_many(said("b", FOREIGN["es"] * 60) + spread(said("a", FIVE), 1))[-1]
    assert (result.assessed, result.author) == (False, "a")


def test_a_few_english_words_do_not_make_a_foreign_chat_english(monitor):
    for code in ("es", "zh"):
        texts = [" ".join(FOREIGN[code] * 2) + " what the you"] * 4
        assert not monitor.observe_many(said("a", texts))[-1].assessed
        monitor.forget(monitor.conversations[0])


def foreign(code, count):
    return said("a", [FOREIGN[code][number % 3] for number in range(count)])


@pytest.mark.parametrize("code", FOREIGN)
@pytest.mark.parametrize(("before", "after"), [(0, 300), (203, 0), (101, 200)])
def test_a_long_stretch_in_another_language_is_reported_by_its_lines(monitor, code, before, after):
    result = monitor.observe_many(everyday(before) + foreign(code, 40) + everyday(after))[-1]
    assert not result.assessed
    first, last = map(int, re.search(r"lines (\d+) to (\d+)", result.reason).groups())
    assert before - 1 <= first <= before + 1
    assert before + 40 <= last <= before + 42


def test_short_stretches_far_apart_are_assessed(monitor):
    assert monitor.observe_many((everyday(100) + foreign("es", 30)) * 3)[-1].assessed


def test_an_english_line_now_and_then_does_not_end_a_stretch(monitor):
    stretch = (foreign("de", 15) + everyday(2)) * 3
    assert not monitor.observe_many(everyday(200) + stretch + everyday(50))[-1].assessed


def test_a_run_of_lines_in_no_language_is_no_stretch(monitor):
    assert monitor.observe_many(said("a", ["hello"] * 5 + ["gg"] * 500))[-1].assessed


@pytest.mark.parametrize("decides", [False, True])
def test_assessed_follows_the_part_that_raises_the_alerts(chat_model, decides):
    model = replace(scripted(chat_model), languages=("es",), sign_languages=("en",))
    monitor = Monitor(replace(model, decides=decides))
    assert monitor.observe_many(foreign("es", 12))[-1].assessed == decides
    assert monitor.observe_many(everyday(12, conversation="d"))[-1].assessed != decides
