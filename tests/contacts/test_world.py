"""Each line of `cases/world.txt` is a region, a text, then " => " and the contacts in it."""

import random
import re
from itertools import pairwise
from urllib.parse import quote

import phonenumbers
import pytest
from phonenumbers import PhoneNumberFormat, PhoneNumberType

from redshank.contacts import extract_many, find_contacts
from redshank.contacts.finder import decode
from redshank.contacts.number_words import numbered
from redshank.contacts.phones.countries import country
from redshank.contacts.prefilter import Hints
from redshank.contacts.tracker import ContactTracker
from redshank.errors import RedshankError
from redshank.lang import language
from tests.contacts.test_finder import describe, read_lines, values

CASES = [
    (line[:2], *line[3:].replace("\\n", "\n").partition(" => ")[::2])
    for line in read_lines("world.txt")
]
SPOKEN_IN = dict(
    pair.split("=")
    for pair in """en=GB es=ES pt=BR fr=FR de=DE it=IT nl=NL pl=PL sv=SE ru=RU uk=UA tr=TR ar=EG
    hi=IN id=ID tl=PH vi=VN th=TH zh=CN ja=JP ko=KR""".split()
)


def with_messenger(entity):
    is_given_for_one = entity.type == "phone" and entity.platform
    return f"{entity.platform}:{entity.value}" if is_given_for_one else describe(entity)


def random_mobile(region, chance):
    number = phonenumbers.example_number_for_type(region, PhoneNumberType.MOBILE)
    number.national_number += chance.randrange(1000) - number.national_number % 1000
    value = phonenumbers.format_number(number, PhoneNumberFormat.E164)
    return phonenumbers.format_number(number, PhoneNumberFormat.NATIONAL), value


def test_cases():
    wrong = {}
    for region, text, expected in CASES:
        found = list(map(with_messenger, find_contacts(text, region)))
        if sorted(found) != sorted(expected.split()):
            wrong[text] = found
    assert wrong == {}


def test_the_prefilter_hides_none_of_them():
    everything = Hints("90" * 7 + "@.PTE")
    for region, text, _ in CASES:
        assert decode(text, everything, region) == find_contacts(text, region), text


def test_every_country_reads_its_mobiles_alone_and_in_a_row():
    chance = random.Random(4)
    for region in sorted(phonenumbers.SUPPORTED_REGIONS):
        assert country(region).renumber("0") is None
        if not phonenumbers.example_number_for_type(region, PhoneNumberType.MOBILE):
            continue
        (first, one), (second, other) = (random_mobile(region, chance) for _ in range(2))
        if len(re.sub(r"\D", "", first)) >= 7:
            assert values(f"Tel. {first} / {second}", region) == [one, other], region


@pytest.mark.parametrize(("code", "region"), SPOKEN_IN.items())
def test_every_language_spells_out_a_number(code, region):
    words = {}
    for role in ("from_zero", "whole_numbers", "numbers_in_company"):
        for word, digit in numbered(role, among=[language(code)]).items():
            words.setdefault(digit, word)
    chance = random.Random(code)
    for _ in range(5):
        written, value = random_mobile(region, chance)
        groups = (" ".join(map(words.get, group)) for group in re.findall(r"\d+", written))
        text = "☎ " + " - ".join(groups)
        assert values(text, region) == [value], text


@pytest.mark.parametrize(
    "escape", [lambda char: f"&#{ord(char)};", lambda char: f"&#x{ord(char):x};", quote]
)
def test_an_escaped_address_has_the_span_of_its_escapes(escape):
    chance = random.Random(5)
    for _ in range(50):
        written = "".join(escape(c) if chance.random() < 0.5 else c for c in "jo.r8@example.com")
        text = f"書 write to {written} today"
        (found,) = find_contacts(text)
        assert (found.value, text[found.start : found.end]) == ("jo.r8@example.com", written)


def test_any_mixture_of_scripts_gives_ordered_spans_inside_it():
    chance = random.Random(6)
    pieces = [*" ".join(text for _, text, _ in CASES).split(), *"\0\ud800\u200b\u0301İ½\n"]
    for _ in range(1000):
        text = chance.choice(["", "", " ", "-"]).join(chance.choices(pieces, k=6))
        found = find_contacts(text, chance.choice(CASES)[0])
        assert all(0 <= one.start < one.end <= len(text) for one in found), text
        assert all(first.end <= second.start for first, second in pairwise(found)), text


@pytest.mark.parametrize("unit", ["一二", "สอง", "два ", "٣", "＠あ", "%40", "nospam.", "{a,b"])
def test_a_number_is_found_after_repeats_in_any_script(unit):
    text = unit * (5_000 // len(unit)) + ". Please call me on 415-555-0123 today."
    assert values(text) == ["+14155550123"]


def test_spans_leave_out_the_letters_that_touch_a_contact():
    text = "加我微信mossy_88或打一三八五五五零一四二三谢谢"
    assert [text[one.start : one.end] for one in find_contacts(text, "CN")] == [
        "mossy_88",
        "一三八五五五零一四二三",
    ]


def test_each_text_may_have_a_region_of_its_own():
    found = extract_many(["0491 570 156", "07700 900461"], ["AU", "gb"])
    assert [one.value for each in found for one in each] == ["+61491570156", "+447700900461"]
    with pytest.raises(RedshankError, match="'ZZ'"):
        extract_many(["hi"], ["ZZ"])


@pytest.mark.parametrize(
    ("messages", "value", "offered"),
    [
        (["lots of us play after school on discord.gg/Xy7AbQ"], "discord.gg/Xy7AbQ", True),
        (["whats your discord", "discord.gg/Xy7AbQ"], "discord.gg/Xy7AbQ", False),
        (["he sent me discord.gg/Xy7AbQ"], "discord.gg/Xy7AbQ", False),
        (["你的QQ是多少", "55501423"], "55501423", False),
        (["加我微信mossy_88"], "mossy_88", True),
        (["카톡 아이디 뭐야?", "mossy88"], "mossy88", False),
        (["แอดไลน์มา mossy88"], "mossy88", True),
    ],
)
def test_offers_and_answers(messages, value, offered):
    tracker = ContactTracker()
    *_, last = (tracker.observe(line, "ab"[line % 2], text) for line, text in enumerate(messages))
    assert ([one.entity.value for one in last.contacts], last.offered) == ([value], offered)
    ContactTracker.from_dict(tracker.to_dict())


def test_speaking_to_someone_gives_no_handle():
    tracker = ContactTracker()
    tracker.observe(1, "ana", "i put the video on twitter")
    assert not tracker.observe(2, "ana", "@sam_k good morning").contacts
