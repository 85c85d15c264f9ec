"""Runs the examples in every language's file."""

import tomllib
from importlib.resources import files

import pytest
from msgspec.structs import replace
from spellchecker import SpellChecker

from redshank import Message
from redshank.chat.signs.terms import SignTerms
from redshank.contacts import find_contacts
from redshank.contacts.prefilter import hints
from redshank.lang import ENGLISH, language, language_of, languages
from redshank.platforms.names import NAMES, skeleton
from redshank.text import fold
from tests.chat.talk import EXPOSURE, everyday, said


def examples(kind):
    for each in languages():
        data = tomllib.loads((files("redshank.lang") / f"{each.code}.toml").read_text("utf-8"))
        for key, value in data.get("examples", {}).get(kind, {}).items():
            for one in value if isinstance(value, list) else [value]:
                yield pytest.param(each, key, one, id=f"{each.code}-{key}")


@pytest.mark.parametrize("each", languages(), ids=lambda each: each.code)
def test_its_file_is_sound(each):
    assert each.name
    assert set(each.patterns) <= set(language(ENGLISH).patterns), "a role that nothing reads"
    assert all(each.pattern(role).pattern for role in each.patterns)
    if each.code != ENGLISH:
        shared = each.telltales & language(ENGLISH).shorthand.keys()
        assert all(len(word) <= 2 for word in shared), "one longer word selects a language"
        assert not each.telltales & language(ENGLISH).telltales


@pytest.mark.parametrize(("each", "text", "plain"), list(examples("plain")))
def test_plain_spelling(chat_model, each, text, plain):
    assert chat_model.scorer.speller.read(text) == (plain, each)


@pytest.mark.parametrize(("each", "role", "text"), list(examples("matching")))
def test_what_a_pattern_matches(each, role, text):
    assert each.pattern(role).search(text)
    assert each.pattern(role).search(fold(text).text), "people also type without accents"


@pytest.mark.parametrize(("each", "role", "text"), list(examples("not_matching")))
def test_what_a_pattern_leaves(each, role, text):
    assert not each.pattern(role).search(text)


@pytest.mark.parametrize(("each", "number", "text"), list(examples("numbers")))
def test_the_phone_number_in_a_text(each, number, text):
    assert [one.value for one in find_contacts(text)] == ([] if number == "none" else [number])


@pytest.mark.parametrize(
    "text",
    [
        "วันนี้อากาศดีมาก",
        "hôm nay trời đẹp quá",
        "bugün hava çok güzel",
        "dziś jest u nas ładna pogoda",
        "vi ses ur bussen på söndag",
        "мой брат ещё дома",
        "আমি ভালো আছি",
        "ich war im kino",
        "bin gleich im training",
        "gosto de vc",
        "oi vc",
        "cảm ơn",
        "saan ka nakatira",
    ],
)
def test_another_language_keeps_its_spelling(chat_model, text):
    assert chat_model.scorer.speller.plain(text) == text


def test_foreign_words_around_english_do_not_stop_its_reading(chat_model):
    [scores] = chat_model.scorer.score(["que es el los h0w old r u, what about school"])
    assert "age" in scores.signs
    assert language_of("ok") is None


@pytest.mark.parametrize("cue", ["mi entrenador me dijo: {}", "usne mujhe bola: {}"])
def test_a_cue_in_another_language_relays(monitor, cue):
    assert monitor.observe_many(everyday(4) + said("b", [cue.format(EXPOSURE)]))[-1].relayed


@pytest.mark.parametrize("text", ["tengo 12 años", "मैं 12 साल की हूँ"])
def test_an_age_in_another_language_counts(monitor, text):
    monitor.observe(Message("c", "b", text))
    assert monitor.observe_many(everyday(8) + said("a", [EXPOSURE]))[-1].minor


@pytest.mark.parametrize(
    ("each", "role", "text"),
    [one for one in examples("matching") if one.values[1].startswith(("names_", "asks_to_"))],
)
def test_the_prefilter_passes_talk_of_contacts(each, role, text):
    assert hints(text).talk, "add one of its words to `contact_talk`"


@pytest.mark.parametrize("each", languages(), ids=lambda each: each.code)
def test_its_word_lists_can_be_used(each):
    assert "dictionary_cues" not in each.words or each.code in SpellChecker.languages()
    for pair in each.words.get("platform_names", ()):
        assert pair.endswith("=-") or skeleton(pair.partition("=")[2]) in NAMES


@pytest.mark.parametrize("padding", ["por que", "yaar hai", "ich bin und"])
@pytest.mark.parametrize(
    "text", ["s3nd me a p1cture of y0u", "hоw оld аrе yоu", "d0nt t3ll any0ne we talk"]
)
def test_foreign_words_beside_a_disguised_sign_hide_nothing(chat_model, text, padding):
    [alone, padded] = chat_model.scorer.score([text, f"{text} {padding}"])
    assert alone.signs
    assert padded.signs.keys() >= alone.signs.keys()


def test_english_shorthand_is_not_read_into_portuguese(chat_model):
    assert not any(each.signs for each in chat_model.scorer.score(["gosto de vc", "oi vc"]))


@pytest.mark.parametrize(
    ("text", "found"), [("我有礼物给你", True), ("इनाम मिला", True), ("इनामी", False)]
)
def test_an_added_signs_terms_are_whole_words_in_any_script(chat_model, text, found):
    speller = chat_model.scorer.speller
    [sign] = [sign for sign in chat_model.signs if sign.source.language_terms]
    sign = replace(sign, source=replace(sign.source, language_terms=None, terms=("礼物", "इनाम")))
    assert bool(SignTerms([sign], speller).signs_in(*speller.read(text))) == found
