import random
from itertools import pairwise

import pytest

from redshank.contacts import find_contacts
from redshank.contacts.tagging.kinds import as_built_in, kind_of
from redshank.contacts.tagging.spans import Span
from redshank.contacts.tagging.tagged import linking_contacts, with_values
from redshank.links import Key
from redshank.records import Entity

LABELS = ("Phone Number", "Email", "Snapchat", "Username (Other)", "Name/Nickname", "Location")
PHONE, EMAIL, SNAP, OTHER, NAME, PLACE = LABELS


def marked(template, *labels):
    """The text without its braces, and a span for each pair of them."""
    pieces = template.replace("}", "{").split("{")
    ends = [len("".join(pieces[: at + 1])) for at in range(len(pieces))]
    pairs = zip(ends[:-1:2], ends[1::2], labels, strict=True)
    return "".join(pieces), [Entity(start, end, label, None, 0.9) for start, end, label in pairs]


def read(template, *labels, add="labelled", known=LABELS):
    text, spans = marked(template, *labels)
    found = with_values(text, spans, known, "US", add)
    return [(text[each.start : each.end], each.type, each.value) for each in found]


@pytest.mark.parametrize(
    ("kind", "labels"),
    [
        ("phone", "Phone Number|PHONE_NUM|phoneNumber|TEL|Teléfono|WhatsApp|contact_phone"),
        ("email", "Email|E-mail address|EMAIL_ADDRESS"),
        ("username", "Username (Other)|HANDLE|user_name|social media handle"),
        ("name", "Name/Nickname|PER|person|first_name"),
        ("location", "Location|LOC|GPE|City"),
        ("instagram", "Instagram|IG_HANDLE|insta"),
        ("twitter", "Twitter|X handle"),
        ("onlyfans", "Onlyfans|OnlyFans"),
        ("cashapp", "Cashapp|Cash App"),
        (None, "product|phone model|order number|X|signal|creative-work|7|ID|group|名前"),
    ],
)
def test_what_labels_mean(kind, labels):
    assert {label: kind_of(label) for label in labels.split("|")} == dict.fromkeys(
        labels.split("|"), kind
    )


@pytest.mark.parametrize(
    ("template", "label", "value"),
    [
        ("🔥 call {two oh 2 five55 O14③} now", PHONE, "+12025550143"),
        ("call +1 {202 555 0143}", PHONE, "+12025550143"),
        ("write to {wren (at) example dot com}", EMAIL, "wren@example.com"),
        ("👻 {Mossy.Gecko88}", SNAP, "mossy.gecko88"),
        ("{snap: mossy.gecko88}", SNAP, "mossy.gecko88"),
        ("ask for {𝓐𝓷𝓷𝓪} today", NAME, "Anna"),
        ("in {NEW YORK}", PLACE, "New York"),
        ("on {Route 66}", PLACE, "Route 66"),
        ("в {Москве}", PLACE, "Москве"),
        ("call {202-555-0143}", "Kontakt", "+12025550143"),
    ],
)
def test_a_span_keeps_its_label_and_gets_a_value(template, label, value):
    assert read(template, label) == [
        (template[template.index("{") + 1 : template.index("}")], label, value)
    ]


@pytest.mark.parametrize(
    ("template", "label", "value"),
    [
        ("ref {20 25 55 01 43} ok", PHONE, "+12025550143"),
        ("order {two oh two 555 0143}", PHONE, "+12025550143"),
        ("the usual place, {MossyGecko88}.", SNAP, "mossygecko88"),
        ("the usual place, {@wren_mends}", OTHER, "wren_mends"),
        ("look for {juno dot paints}", SNAP, "juno.paints"),
        ("see {marta at example.com}", EMAIL, "marta@example.com"),
    ],
)
def test_the_tagger_stands_in_for_a_missing_cue(template, label, value):
    assert find_contacts(marked(template, label)[0]) == []
    assert read(template, label)[0][2] == value


@pytest.mark.parametrize(
    ("template", "label"),
    [
        ("call {555-0143}", PHONE),
        ("call {202 555 01}", PHONE),
        ("ref {2025550143}99", PHONE),
        ("ref 77 {20 25 55 01 43}", PHONE),
        ("order {202 555 0143} nine", PHONE),
        ("{341 055 5202} but backwards", PHONE),
        ("call {202-555-01**}", PHONE),
        ("ref {202*555*014*3*}", "product"),
        ("order {two oh two five five five oh one twenty tw}o", PHONE),
        ("look for {rusty pelican forty} two", SNAP),
        ("look for {clay underscore comet underscore} q", SNAP),
        ("a {blue sofa}", PHONE),
        ("a {🔥🔥}", PHONE),
        ("jo***{th@example.com}", EMAIL),
        ("{jo88 at yahoo}", EMAIL),
        ("see jo{marta at example.com}", EMAIL),
        ("look for {mossy}gecko88", SNAP),
        ("look for mossy_{gecko88}", SNAP),
        ("look for {mossy}.gecko88", SNAP),
        ("look for {mossy} underscore gecko", SNAP),
        ("look for {mossygecko} 88", SNAP),
        ("look for {mossyge}***", SNAP),
        ("add {me} there", SNAP),
        ("my {snapchat} is down", SNAP),
        ("look for {a_name_too_long_for_that_app}", SNAP),
        ("a {blue sofa}", SNAP),
        ("a {blue sofa}", "product"),
        ("ask for {2025}", NAME),
    ],
)
def test_no_value_is_invented(template, label):
    assert [value for _, _, value in read(template, label, add="none")] == [None]


@pytest.mark.parametrize("template", ["+{20 25 55 01 43}", "oh {two oh two 555 0143}"])
def test_a_span_alone_is_not_read_without_its_beginning(template):
    text, (span,) = marked(template, PHONE)
    assert Span(text, span.start, span.end).read("phone", "US") == (None, None)


def test_contacts_that_the_tagger_missed():
    template = "{Ana}: call 202-555-0143 or ig wren.mends.it"
    ana, phone, handle = read(template, NAME)
    assert (phone, handle[1:]) == (
        ("202-555-0143", PHONE, "+12025550143"),
        (OTHER, "wren.mends.it"),
    )
    assert read(template, NAME, add="none") == read(template, NAME, known=[NAME]) == [ana]
    types = [label for _, label, _ in read(template, NAME, add="all", known=[NAME, PHONE])]
    assert types == [NAME, PHONE, "instagram"]


def test_scraps_and_run_on_spans_give_way_to_whole_contacts():
    one = ("202-555-0143", PHONE, "+12025550143")
    assert read("call {202}-555-{0143}", PHONE, PHONE) == [one]
    assert read("call {202-555-0143}", EMAIL) == [one]
    assert read("call {202-555-0143 or 202-555-0144}", PHONE)[0] == one
    assert read("{wren}@example.com", NAME) == [("wren@example.com", EMAIL, "wren@example.com")]


def test_the_text_names_the_platform_before_the_label_does():
    def keys(template, label):
        text, spans = marked(template, label)
        piped = map(as_built_in, with_values(text, spans, LABELS, "US"))
        direct = [Key.of(each) for each in linking_contacts(text, spans, "US")]
        assert direct == [Key.of(each) for each in piped]
        return direct

    assert keys("instagram: {wren.mends}", SNAP) == [Key("instagram", "wren.mends")]
    assert keys("add me {wren.mends}", SNAP) == [Key("snapchat", "wren.mends")]
    assert keys("look for {wren.mends}", SNAP) == [Key("snapchat", "wren.mends")]
    assert keys("look for {wren.mends}", OTHER) == [None]


def test_random_spans_stay_apart_lose_no_link_and_give_no_stranger():
    text = (
        "Ana 🔥 call 202-555-0143, or two02 555 0144 ok? wren@example.com and snap: mossy.gecko88"
    )
    right = {Key.of(each) for each in find_contacts(text)}
    assert len(right) == 4
    rng = random.Random(0)
    for _ in range(300):
        cuts = sorted(rng.sample(range(len(text) + 1), 2 * rng.randint(1, 5)))
        spans = [
            Entity(start, end, rng.choice([PHONE, EMAIL, SNAP, NAME, "product"]), None, 0.9)
            for start, end in zip(cuts[::2], cuts[1::2], strict=True)
        ]
        found = with_values(text, spans, LABELS, "US")
        assert all(a.end <= b.start for a, b in pairwise(found))
        linked = {Key.of(each) for each in linking_contacts(text, spans, "US")}
        piped = {Key.of(as_built_in(each)) for each in found}
        assert right <= linked
        assert (linked | piped) - right <= {None, Key("snapchat", "ana"), Key("snapchat", "two02")}


@pytest.mark.parametrize(
    ("known", "expected"),
    [(("Fax", "Mobile", "Phone"), ["Phone"]), (("Fax", "TEL"), ["TEL"]), (("Fax", "WhatsApp"), [])],
)
def test_a_missed_phone_is_not_added_as_a_fax(known, expected):
    assert [label for _, label, _ in read("call 202-555-0143", known=known)] == expected
