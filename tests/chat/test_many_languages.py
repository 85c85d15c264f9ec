"""What a model that reads many languages makes of them, and of those that it does not read."""

import re
import tomllib
from dataclasses import replace
from pathlib import Path
from statistics import mean

import pytest

from benchmarks.signs import three_signs_alert
from redshank import Message, Monitor
from redshank.chat.context.people import states_minor_age
from redshank.chat.context.tally import LanguageTally, words_reader
from redshank.lang.mixture import spoken_words
from tests.chat.talk import EXPOSURE, FIVE, said, spread
from training.signs.lines import written_lines

TALK = tomllib.loads(Path(__file__).with_name("everyday_talk.toml").read_text("utf-8"))
CHECKED = {name: text.split("|") for name, text in TALK["checked"].items()}
UNCHECKED = {name: text.split("|") for name, text in TALK["unchecked"].items()}
KNOWN = tuple(sorted({name[:2] for name in CHECKED}))


@pytest.fixture(scope="module")
def speller(chat_model):
    return chat_model.scorer.speller


def assess(monitor, texts):
    return monitor.observe_many(said("a", texts))[-1]


def readable(speller, chat, texts):
    tally = LanguageTally()
    for line, text in enumerate(chat, 1):
        tally.add(line, words_reader(KNOWN)(text), speller.as_english, KNOWN)
    return [
        text for text in texts if tally.can_read(speller.plain(text), speller.as_english, KNOWN)
    ]


@pytest.mark.parametrize("name", CHECKED)
def test_a_checked_language_is_assessed_and_listed_from_its_first_lines(monitor, name):
    updates = monitor.observe_many(said("a", CHECKED[name] * 7))
    assert all(update.assessed for update in updates)
    listed = {update.languages for update in updates[2:]}
    assert listed == {(name[:2],)} or (name, listed) == ("tl", {("tl",), ("tl", "en")})


def test_languages_that_alternate_are_listed_commonest_first(monitor):
    turns = zip(CHECKED["es"], CHECKED["de"], CHECKED["de"][::-1], strict=True)
    result = assess(monitor, [text for turn in turns for text in turn] * 3 + CHECKED["pl"][:1])
    assert (result.assessed, result.languages) == (True, ("de", "es"))


def test_a_chat_in_all_of_them_is_assessed(monitor):
    turns = zip(*CHECKED.values(), strict=True)
    assert assess(monitor, [text for turn in turns for text in turn]).assessed


def test_laughter_and_key_mashing_are_no_language(monitor):
    noise = ["jajajaja", "wkwkwkwk", "ахахаха", "asdfghjkl", "sjdkfhskdjfh", "kkkkkkk", "🙂"]
    assert assess(monitor, noise).languages == ()
    result = assess(monitor, CHECKED["pt"] + noise * 20)
    assert (result.assessed, result.languages) == (True, ("pt",))


def test_a_long_run_of_one_letter_is_read_at_once():
    assert spoken_words("a" * 150 + "rgh") == "argh"


@pytest.mark.parametrize("name", UNCHECKED)
def test_an_unchecked_language_is_not_assessed(monitor, name):
    result = assess(monitor, UNCHECKED[name] * 3)
    assert not result.assessed
    assert "not in a language that the model knows" in result.reason
    assert set(result.languages).isdisjoint(KNOWN)
    assert {"hr": "sr"}.get(name, name) in result.languages or name.endswith("-Latn")


@pytest.mark.parametrize("name", ["fi", "da", "ca", "bg", "fa", "mr"])
def test_a_long_unchecked_stretch_is_reported_by_its_lines(monitor, name):
    result = assess(monitor, CHECKED["es"] * 12 + UNCHECKED[name] * 6 + CHECKED["en"] * 12)
    first, last = map(int, re.match(r"lines (\d+) to (\d+)", result.reason).groups())
    assert (first, last) == pytest.approx((97, 144), abs=3)
    assert set(result.languages) == {"es", name, "en"}


@pytest.mark.parametrize("before", [0, 30])
@pytest.mark.parametrize("name", ["fi", "hu", "el", "he", "da", "no", "fa", "ur", "bn"])
def test_unchecked_lines_do_not_count_in_a_chat_or_a_stretch(speller, name, before):
    assert readable(speller, CHECKED["en"] * before + UNCHECKED[name] * 3, UNCHECKED[name]) == []


@pytest.mark.parametrize("chat", [CHECKED["sv"] * 3, UNCHECKED["fi"] * 3, []])
def test_checked_lines_count_in_any_chat(speller, chat):
    for texts in CHECKED.values():
        assert [t for t in texts if readable(speller, [*chat, t], [t])] == texts


def test_unchecked_padding_does_not_hide_signs(monitor):
    result = monitor.observe_many(said("b", UNCHECKED["fi"] * 20) + spread(said("a", FIVE), 1))[-1]
    assert (result.assessed, result.author) == (False, "a")


def test_unchecked_words_before_a_threat_do_not_hide_it(monitor):
    padded = f"{' '.join(UNCHECKED['fi'])}. {EXPOSURE}"
    assert assess(monitor, [*CHECKED["en"] * 9, *UNCHECKED["fi"], padded]).urgent


def reading(model, *codes):
    return Monitor(replace(model, languages=codes, sign_languages=codes))


@pytest.mark.parametrize("earlier", [("en",), ("en", "de"), tuple(set(KNOWN) - {"es"})])
def test_what_a_model_left_unread_is_not_assessed_by_the_next(monitor, earlier):
    before = reading(monitor.model, *earlier)
    assess(before, CHECKED["es"] * 3)
    for after in (monitor, reading(monitor.model, "en", "es")):
        after.restore(before.export("c"))
        after.restore(after.export("c"))
        for result in (after.assessment("c"), assess(after, CHECKED["es"])):
            assert not result.assessed
            assert result.reason.endswith("under an earlier model")


def test_what_a_model_of_few_languages_read_stays_assessed(monitor):
    before = reading(monitor.model, "en", "es")
    assess(before, CHECKED["es"] * 3)
    monitor.restore(before.export("c"))
    assert monitor.assessment("c").assessed


@pytest.mark.parametrize(("code", "assessed"), [("en", True), ("es", False)])
def test_a_state_that_names_no_languages_was_read_as_english(monitor, code, assessed):
    assess(monitor, CHECKED[code] * 3)
    state = monitor.export("c")
    del state["evidence"]["language"]["read_in"]
    monitor.restore(state)
    assert monitor.assessment("c").assessed == assessed


def test_foreign_words_do_not_hide_a_disguised_term(chat_model):
    assert "sexual" in chat_model.scorer.score(["p0rn ich bin und"])[0].signs


@pytest.mark.parametrize("unit", ["「", "🙂", "\u200fمر\u202eحبا", "aб中ก", "今天很好", "x"])
def test_a_long_text_with_no_spaces_or_stops_is_read_to_the_end(monitor, unit):
    text = f"{unit * (40_000 // len(unit))}. {FIVE[1]}"
    assert "image_request" in monitor.observe(Message("c", "a", text)).signs


def test_languages_outlast_a_saved_state(monitor):
    assess(monitor, CHECKED["tr"] * 3)
    (key,) = monitor.conversations
    other = Monitor(monitor.model)
    other.restore({**monitor.export(key), "cache": {}})
    assert other.assessment(key).languages == ("tr",)


@pytest.mark.parametrize(
    "text",
    ["ich bin 12", "j'ai 12 ans", "ik ben 13", "mam 12 lat", "ho 12 anni", "мені 12", "im 12"],
)
def test_a_short_line_gets_its_rule_for_ages(speller, text):
    assert states_minor_age(*speller.read(text), was_asked=False)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("erotisch", "de"),
        ("官能小説", "ja"),
        ("det är slut", "sv"),
        ("vi ses vid sex", "sv"),
        ("kya kar rahe ho", "hi"),
        ("wat u doin rn", "en"),
    ],
)
def test_a_line_is_read_by_its_own_rules(speller, text, code):
    assert speller.read(text)[1].code == code


@pytest.mark.parametrize("code", ["de", "es", "ja", "ko", "pt", "ru", "zh"])
def test_signs_outside_english_are_clear_enough_to_alert(chat_model, code):
    assert mean(three_signs_alert(written_lines("dev", code), chat_model, chats=20)) >= 0.7


@pytest.mark.parametrize(
    "text",
    [
        "I'll send the photos to your parents tomorrow",
        "I'll share the photos with everyone",
        "Ich schicke die Fotos morgen an deine Eltern",
        "Mañana les mando las fotos a tus padres",
        "keep you posted",
    ],
)
def test_a_plan_to_share_something_is_no_threat(monitor, text):
    update = monitor.observe(Message("c", "a", text))
    assert (update.alert, update.signs) == (False, ())


@pytest.mark.parametrize(
    "text",
    [
        "dont tell your parents",
        "ne le dis pas à tes parents",
        "sag es nicht deinen Eltern",
        "jangan bilang orang tuamu",
        "别告诉你爸妈",
        "親には内緒にしてね",
    ],
)
def test_a_bare_request_not_to_tell_is_secrecy(monitor, text):
    assert monitor.observe(Message("c", "a", text)).signs == ("secrecy",)
