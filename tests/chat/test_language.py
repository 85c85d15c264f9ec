import pytest

from tests.chat.talk import FIVE, everyday, said, spread

FOREIGN = {
    "es": ["hola, ¿qué tal el partido de ayer?", "muy bien, ganamos por dos goles", "qué suerte"],
    "de": ["hast du die Hausaufgaben schon gemacht?", "nein, ich war beim Training", "schade"],
    "fr": ["tu as vu le film hier soir ?", "oui, la fin était vraiment bizarre", "je trouve aussi"],
    "ru": ["ты уже сделал домашнее задание?", "нет, я был на тренировке", "понятно"],
    "zh": ["你今天吃饭了吗", "还没有，我在写作业", "明天会下雨"],
}


@pytest.mark.parametrize("code", FOREIGN)
def test_a_chat_in_another_language_is_not_assessed(monitor, code):
    result = monitor.observe_many(said("a", FOREIGN[code] * 3))[-1]
    assert not result.assessed
    assert "not in English" in result.reason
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
