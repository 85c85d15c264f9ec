import base64
import random
import subprocess
import sys
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from redshank.contacts.tagging.decoding import LABELS
from redshank.contacts.tagging.names import WINDOW, _windows, find_names_many
from redshank.contacts.tagging.words import EnglishWords
from redshank.models.folder import BUILT_IN, CARD, ModelFolder
from redshank.models.runtime import Encoder

SENTENCE = "My friend Natalie moved to San Diego last year."


def find_names(text):
    return find_names_many([text])[0]


def found(text):
    return [(text[e.start : e.end], e.type, e.value) for e in find_names(text)]


def styled(text, capital_a, small_a):
    return "".join(
        chr(ord(c) - 65 + capital_a if c.isupper() else ord(c) - 97 + small_a) if c.isalpha() else c
        for c in text
    )


@pytest.mark.parametrize(
    "change",
    [
        str,
        str.lower,
        str.upper,
        lambda text: styled(text, ord("𝓐"), ord("𝓪")),
        lambda text: styled(text, ord("Ａ"), ord("ａ")),
        lambda text: text.replace("a", "\N{CYRILLIC SMALL LETTER A}"),
        lambda text: text.replace("t", "t\N{ZERO WIDTH SPACE}"),
        lambda text: text.replace("e", "e\N{COMBINING ACUTE ACCENT}"),
    ],
)
def test_any_case_or_style_gives_the_same_values_and_spans_the_original(change):
    assert found("🚲🔥 " + change(SENTENCE)) == [
        (change("Natalie"), "name", "Natalie"),
        (change("San Diego"), "location", "San Diego"),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ask for M a r c u s at the gate", [("M a r c u s", "name", "Marcus")]),
        ("hi im Jess!ca", [("Jess!ca", "name", "Jessica")]),
        ("just moved to B0ston", [("B0ston", "location", "Boston")]),
        ("talk to Sean O'Brien today", [("Sean O'Brien", "name", "Sean O'Brien")]),
        ("this is Paul McCartney", [("Paul McCartney", "name", "Paul McCartney")]),
        ("that is Emma's bike", [("Emma", "name", "Emma")]),
        ("flying to NYC tonight", [("NYC", "location", "NYC")]),
        ("we live in the U.S. now", [("U.S.", "location", "US")]),
        ("floods in #Texas today", [("#Texas", "location", "Texas")]),
        ("pickup @ Denver", [("Denver", "location", "Denver")]),
        (
            "Thanks, Maria\nHouston",
            [("Maria", "name", "Maria"), ("Houston", "location", "Houston")],
        ),
        ("add me on snap, im chloe", [("chloe", "name", "Chloe")]),
    ],
)
def test_spans_and_values(text, expected):
    assert found(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n\t",
        "thanks @Natalie and @London",
        "thanks @ Natalie",
        "write to natalie.jones@example.com",
        "see https://example.com/Natalie/London or example.org/Paris",
        "my tag is natalie_jones99",
        "ask Kik or Insta, my name is Snapchat, I live in WhatsApp",
        "hey S n a p c h a t me",
        "R u a fan of that game",
        "call five five five zero one four two",
        "lol ok brb, meet me at the park",
        "сегодня холодно, останусь дома",
        "今天天气很好",
        "[SEP] [CLS] \ud800 \x00",
    ],
)
def test_no_name_or_place(text):
    assert found(text) == []


@pytest.mark.parametrize(
    ("text", "name", "place"),
    [
        ("Наталья живёт в Москве", "Наталья", "Москве"),
        ("mi amiga Carmen vive en Sevilla desde hace años", "Carmen", "Sevilla"),
        ("ich fahre morgen mit Jonas nach Hamburg", "Jonas", "Hamburg"),
        ("😀张伟要去上海出差", "张伟", "上海"),
        ("张伟要去上海出差http://example.com/a @pixel_fox", "张伟", "上海"),
        ("地址在北京，找张伟就行", "张伟", "北京"),
        ("지영이랑 제주도 갈래", "지영", "제주도"),
        ("김혜수가 제주도에 산다", "김혜수", "제주도"),
        ("田中さんは大阪に住んでいます", "田中", "大阪"),
    ],
)
def test_other_languages_and_scripts_without_spaces(text, name, place):
    assert set(found(text)) == {(name, "name", name), (place, "location", place)}


def test_texts_in_several_languages_keep_their_order():
    texts = ["Наталья живёт в Москве", "flying to NYC tonight", "", "王小明明天要去上海出差"]
    assert find_names_many(texts) == [find_names_many([text])[0] for text in texts]


JUNK = {
    "dots": "." * 2000,
    "base64": base64.b64encode(random.Random(0).randbytes(75_000)).decode(),
    "wrapped base64": base64.encodebytes(random.Random(1).randbytes(75_000)).decode(),
    "digits": "12-3 4.5" * 125_000,
    "one word": "a" * 100_000,
    "hex": random.Random(2).randbytes(50_000).hex(),
    "at signs": "@" * 100_000,
}


@pytest.mark.parametrize("kind", JUNK)
def test_junk_is_not_tagged_or_even_read_and_hides_nothing(kind, monkeypatch):
    runs, run = [], Encoder.outputs_many
    monkeypatch.setattr(Encoder, "outputs_many", lambda self, x: runs.extend(x) or run(self, x))
    values = [value for *_, value in found(f"{JUNK[kind]} {SENTENCE}")]
    assert values == ["Natalie", "San Diego"]
    assert 1 <= len(runs) <= 3


def test_a_long_text_is_read_to_its_end_with_names_whole_at_window_edges():
    text = " ".join(f"{SENTENCE}{' It was fine.' * (index % 4)}" for index in range(60))
    assert [value for *_, value in found(text)] == ["Natalie", "San Diego"] * 60


def test_a_text_with_no_name_leaves_the_network_early():
    encoder = Encoder(ModelFolder.open(BUILT_IN / "names", "entities"), 1)
    reader = EnglishWords(encoder.tokenizer)
    plain, named = (
        encoder.run(reader.encode(reader.words(text))[0])
        for text in ("it is in good condition and works well", SENTENCE)
    )
    assert (plain == [100, 0, 0, 0, 0, 0, 0]).all()
    assert len(plain) == 10
    assert named[:, 1].max() > 0


def test_reposts_are_read_once(monkeypatch):
    runs, run = [], Encoder.outputs_many
    monkeypatch.setattr(Encoder, "outputs_many", lambda self, x: runs.extend(x) or run(self, x))
    first, second = find_names_many([f"{number} is for Natalie now" for number in (55, 5550142)])
    assert (first[0].start, second[0].start, len(runs)) == (10, 15, 1)


def test_windows_label_each_token_once():
    for tokens in range(4 * WINDOW):
        windows = list(_windows(tokens))
        assert [token for _, kept in windows for token in kept] == list(range(tokens))
        assert all(len(read) <= WINDOW and set(kept) <= set(read) for read, kept in windows)


PIECES = [
    "Anna",
    "paris",
    "NEW YORK",
    "in ",
    "im ",
    "𝓙𝓸",
    "ﬁ",
    "é",
    "ß",
    "İ",
    *" \n@#.'-_1!🔥\u200b",
]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join), max_size=4))
def test_many_equals_single_and_spans_are_sound(texts):
    results = find_names_many(texts)
    assert results == [find_names(text) for text in texts]
    for text, entities in zip(texts, results, strict=True):
        assert all(before.end <= after.start for before, after in pairwise(entities))
        for entity in entities:
            assert 0 <= entity.start < entity.end <= len(text)
            assert not text[: entity.start].endswith("@")
            assert entity.value
            assert 0 < entity.score <= 1


def test_the_model_loads_on_first_use_and_without_torch():
    script = (
        "import sys; from redshank.contacts.tagging import names\n"
        "assert names._built_in.cache_info().currsize == 0\n"
        f"assert names.find_names_many([{SENTENCE!r}])[0] and 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_folder_matches_the_code_credits_its_data_and_fits_its_share():
    folder = ModelFolder.open(BUILT_IN / "names", "entities")
    assert tuple(folder.labels) == LABELS
    assert b"CC BY 4.0" in folder.read(CARD)
    assert sum(file.stat().st_size for file in folder.path.iterdir()) <= 16_400_000
