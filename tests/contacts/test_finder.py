"""Each line of `cases/*.txt` is a text, then " => " and the contacts in it, if it has any."""

import base64
import json
import random
from itertools import pairwise
from pathlib import Path

import pytest

from redshank.contacts import check_region, extract, extract_many, find_contacts
from redshank.errors import RedshankError

CASES = Path(__file__).parent / "cases"
SENTENCE = " Please call me on 415-555-0123 today."


def read_lines(name):
    return (CASES / name).read_text(encoding="utf-8").rstrip("\n").split("\n")


def values(text, region="US"):
    return [entity.value for entity in find_contacts(text, region)]


def describe(entity):
    if entity.type in ("phone", "email") or entity.value is None:
        return str(entity.value)
    platform = entity.platform or "" if entity.type == "username" else entity.type
    return f"{platform}:{entity.value}"


@pytest.mark.parametrize("name", ["phones", "emails", "handles", "addresses", "nothing"])
def test_cases(name):
    wrong = {}
    for line in read_lines(f"{name}.txt"):
        text, _, expected = line.replace("\\n", "\n").partition(" => ")
        found = list(map(describe, find_contacts(text)))
        if found != expected.split():
            wrong[line] = found
    assert wrong == {}


def test_listings_give_their_labelled_spans_types_and_values():
    wrong = {}
    for record in map(json.loads, read_lines("listings.jsonl")):
        expected = [
            (entity["start"], entity["end"], entity["type"], entity["value"])
            for entity in record["entities"]
            if entity["type"] not in ("name", "location")
        ]
        found = [(one.start, one.end, one.type, one.value) for one in find_contacts(record["text"])]
        if found != sorted(expected):
            wrong[record["text"]] = found, expected
    assert wrong == {}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ring me207-555-0116 after lunch", [("phone", "207-555-0116", "+12075550116")]),
        ("find me at 919.555.0142 most days", [("phone", "919.555.0142", "+19195550142")]),
        ("shut 04.06.-07.06. for repairs", []),
        ("shop (0044)(20)79460321 weekdays", [("phone", "(0044)(20)79460321", "+442079460321")]),
        ("cpu i5-3470@3.20GHz, icon logo@2x.png", []),
        (
            "write sub\u200blet@example.com",
            [("email", "sub\u200blet@example.com", "sublet@example.com")],
        ),
        ("insta @wren.mends.it", [("instagram", "wren.mends.it", "wren.mends.it")]),
        ("." * 2000, []),
    ],
    ids=range(8),
)
def test_inputs_that_other_tools_get_wrong(text, expected):
    found = find_contacts(text)
    assert [(one.type, text[one.start : one.end], one.value) for one in found] == expected


def test_spans_count_code_points():
    (phone,) = find_contacts("🚲🔥 call 305-555-0177")
    assert (phone.start, phone.end) == (8, 20)


def test_a_number_is_found_after_a_megabyte_of_digits_and_separators():
    chance = random.Random(1)
    groups = (f"{chance.randrange(10**8)}{chance.choice('-. /')}" for _ in range(115_000))
    noise = "".join(groups)
    assert len(noise) > 1_000_000
    assert values(noise + SENTENCE) == ["+14155550123"]


def test_base64_holds_nothing():
    data = random.Random(2).randbytes(75_000)
    assert values(base64.b64encode(data).decode()) == []
    assert values(base64.encodebytes(data).decode()) == []


@pytest.mark.parametrize("unit", ["a.", "a@", "ab at cd dot ", "snap ", "a b ", "1-", "two ", "👻"])
def test_a_number_is_found_after_repeats_that_make_patterns_backtrack(unit):
    assert values(unit * (10_000 // len(unit)) + "." + SENTENCE) == ["+14155550123"]


@pytest.mark.parametrize("separator", ["\n", ", ", " "])
def test_every_number_in_a_long_list_is_found(separator):
    numbers = [f"415-555-01{index:02}" for index in range(100)]
    assert values(separator.join(numbers)) == ["+1" + one.replace("-", "") for one in numbers]


@pytest.mark.parametrize(
    ("text", "region", "expected"),
    [
        ("ring 020 7946 0321", "GB", ["+442079460321"]),
        ("07700 900461", "gb", ["+447700900461"]),
        ("call (415) 555-0123", "GB", ["+14155550123"]),
        ("Tel. 030 23125 456", "DE", ["+493023125456"]),
        ("Tel. 030/23125456", "DE", ["+493023125456"]),
        ("01 99 00 45 67 le soir", "FR", ["+33199004567"]),
        ("01.99.00.45.67", "FR", ["+33199004567"]),
        (
            "zéro un quatre-vingt-dix-neuf zéro zéro quarante-cinq soixante-sept",
            "FR",
            ["+33199004567"],
        ),
        ("0491 570 156", "AU", ["+61491570156"]),
        ("call 0491 570 156", "US", [None]),
        ("call 0171 3920045", "US", [None]),
    ],
)
def test_the_region_decides_a_national_number(text, region, expected):
    assert values(text, region) == expected


def test_an_unknown_region_is_refused():
    assert check_region(" gb ") == "GB"
    with pytest.raises(RedshankError, match="two-letter country code"):
        find_contacts("hello", "UK1")


def test_any_text_gives_ordered_spans_inside_it():
    chance = random.Random(3)
    words = " ".join(
        read_lines("phones.txt") + read_lines("emails.txt") + read_lines("handles.txt")
    )
    pieces = [*words.split(), *"\0\ud800\u200b\u0301İßﬃ½\n", ""]
    for _ in range(1500):
        text = chance.choice(["", " ", " ", "-"]).join(chance.choices(pieces, k=8))
        found = find_contacts(text)
        assert all(0 <= one.start < one.end <= len(text) and 0 < one.score < 1 for one in found)
        assert all(first.end <= second.start for first, second in pairwise(found))


def test_extract_adds_names_and_places_and_contacts_win_overlaps():
    texts = ["I'm Priya Raman in Chicago, write to Marta dot Silva at example dot org", "", "hi"]
    found = extract(texts[0])
    assert [(one.type, one.value) for one in found] == [
        ("name", "Priya Raman"),
        ("location", "Chicago"),
        ("email", "marta.silva@example.org"),
    ]
    assert extract_many(iter(texts)) == [extract(text) for text in texts]


def test_unspaced_words_after_a_platform_are_read_once():
    """If each letter doubled the time, this would take minutes."""
    text = " ".join(
        f"youtube 動画配信してました父親に怒 られて削除しましたがまた見たい{n}" for n in range(300)
    )
    assert values(text, "JP") == []
