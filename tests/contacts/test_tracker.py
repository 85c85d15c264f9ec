import json
import random
import subprocess
import sys

import pytest

from redshank.contacts.finder import decode
from redshank.contacts.tracker import ContactTracker
from redshank.records import Part

PHONE = "+17025550142"


def play(*messages, region="US"):
    """Observe "author: text" messages, saving and restoring the state between them."""
    tracker, steady = ContactTracker(region), ContactTracker(region)
    sightings = []
    for line, message in enumerate(messages, 1):
        author, _, text = message.partition(": ")
        sightings.append(tracker.observe(line, author, text))
        assert sightings[-1] == steady.observe(line, author, text)
        tracker = ContactTracker.from_dict(json.loads(json.dumps(tracker.to_dict())), region)
    return sightings


def contacts(sightings):
    return [contact for sighting in sightings for contact in sighting.contacts]


def values(sightings):
    return [contact.entity.value for contact in contacts(sightings)]


@pytest.mark.parametrize(
    ("messages", "value", "parts"),
    [
        (["a: my number is 702", "a: 555", "a: 0142"], PHONE, ["702", "555", "0142"]),
        (["a: 702", "a: 555", "a: 0142"], PHONE, ["702", "555", "0142"]),
        (["a: text me 702 555", "b: ok", "a: 0142 thats it"], PHONE, ["702 555", "0142"]),
        (["a: call me 702", "a: 555-0142"], PHONE, ["702", "555-0142"]),
        (["a: call me", "a: 70255", "a: 50142"], PHONE, ["70255", "50142"]),
        (
            ["a: 702", "a: then 555", "a: and then 0142"],
            PHONE,
            ["702", "then 555", "and then 0142"],
        ),
        (
            ["a: first part is 702", "a: next is 555", "a: last four 0142"],
            PHONE,
            ["702", "next is 555", "last four 0142"],
        ),
        (
            ["a: seven oh two", "a: five five five", "a: oh one four two"],
            PHONE,
            ["seven oh two", "five five five", "oh one four two"],
        ),
        ([f"a: {digit}" for digit in "7025550142"], PHONE, list("7025550142")),
        (["a: 🙂 7️⃣0️⃣2️⃣", "a: 555 0142"], PHONE, ["7️⃣0️⃣2️⃣", "555 0142"]),
        (["a: ring me +44", "a: 7700 900461"], "+447700900461", ["+44", "7700 900461"]),
        (["a: 07700", "a: 900", "a: 461"], "+447700900461", ["07700", "900", "461"]),
        (["a: my snap is mossy_", "a: gecko88"], "mossy_gecko88", ["mossy_", "gecko88"]),
        (["a: my snap is quiet", "a: koala_317"], "quietkoala_317", ["quiet", "koala_317"]),
        (["a: add me on snap", "a: mossy", "a: _gecko88"], "mossy_gecko88", ["mossy", "_gecko88"]),
        (["a: snap: mossy.", "a: gecko88"], "mossy.gecko88", ["mossy.", "gecko88"]),
        (["a: my ig is mossy", "a: dot gecko"], "mossy.gecko", ["mossy", "dot gecko"]),
        (
            ["a: my snap is mossy", "a: underscore", "a: gecko"],
            "mossy_gecko",
            ["mossy", "underscore", "gecko"],
        ),
        (["a: my snap is mossy", "a: gecko", "a: 88"], "mossygecko88", ["mossy", "gecko", "88"]),
        (["a: my insta is mossygecko", "a: _88"], "mossygecko_88", ["mossygecko", "_88"]),
        (["a: my email is jo.k", "a: @example.org"], "jo.k@example.org", ["jo.k", "@example.org"]),
        (["a: jo at", "a: example dot org"], "jo@example.org", ["jo at", "example dot org"]),
        (["a: jo@example", "a: .org"], "jo@example.org", ["jo@example", ".org"]),
    ],
)
def test_a_split_contact_stands_once_at_the_line_that_completes_it(messages, value, parts):
    standing = []
    for sighting in play(*messages):
        if place := sighting.replaces:
            earlier = standing.pop()
            assert place == Part(earlier.line, earlier.entity.start, earlier.entity.end)
        standing += sighting.contacts
    (contact,) = standing
    assert (contact.entity.value, contact.line, contact.author) == (value, len(messages), "a")
    texts = [message.partition(": ")[2] for message in messages]
    assert [texts[part.line - 1][part.start : part.end] for part in contact.parts] == parts
    assert contact.parts[-1] == Part(contact.line, contact.entity.start, contact.entity.end)


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        (["a: 702", "b: 555", "a: lol what was that", "a: 0142"], []),
        (["a: 702", "b: 555", "c: 0142"], []),
        (["a: my number is 702 555", *["b: hello?"] * 9, "a: 0142"], []),
        (["a: 250", "a: 500", "a: 1000"], []),
        (["a: 702", "b: and the next sum?", "a: 555", "b: and the last?", "a: 0142"], []),
        ([f"a: {count}" for count in range(10, 0, -1)], []),
        (["a: call 702 555 0142", "a: 3", "a: or after 5"], [PHONE]),
        (["a: call 702 555 0142", "a: 702 555 0143"], [PHONE, "+17025550143"]),
        (["a: my snap is mossy_gecko8", "a: add me", "a: 14", "a: thanks"], ["mossy_gecko8"]),
        (["a: my snap is mossy_gecko", "b: how old r u", "a: 14"], ["mossy_gecko"]),
        (["a: my snap is mossy_gecko.", "a: goodnight"], ["mossy_gecko"]),
        (["a: my snap is mossygecko", "a: zorblatt"], ["mossygecko"]),
        (["a: my snap is broken", "a: mossy_gecko8 is my insta"], ["mossy_gecko8"]),
        (["b: whats ur snap", "a: lemme think", "a: mossy_gecko8"], ["mossy_gecko8"]),
        (["b: whats ur snap", "a: mossy_gecko8", "b: thx", "a: np"], ["mossy_gecko8"]),
        (["a: jo@example.org", "a: or", "a: it works"], ["jo@example.org"]),
    ],
)
def test_messages_that_do_not_belong_together_are_not_joined(messages, expected):
    assert values(play(*messages)) == expected


@pytest.mark.parametrize(
    ("question", "answer", "kind", "value"),
    [
        ("what's your snap", "mossy.gecko88", "snapchat", "mossy.gecko88"),
        ("wats ur sc?", "its mossygecko", "snapchat", "mossygecko"),
        ("what’s your snap", "zorblatt", "snapchat", "zorblatt"),
        ("do you have insta", "yeah it's @mossy.gecko", "instagram", "mossy.gecko"),
        ("u got discord?", "mossy_gecko add me", "username", "mossy_gecko"),
        ("snap?", "mossy underscore gecko", "snapchat", "mossy_gecko"),
        ("can i add you on snapchat", "sure, mossy_gecko8", "snapchat", "mossy_gecko8"),
        ("drop ur 👻", "mossy_gecko8 :)", "snapchat", "mossy_gecko8"),
        ("whats your username", "MossyGecko", "username", "mossygecko"),
        ("what's your snap", "my snap is mossy_gecko8", "snapchat", "mossy_gecko8"),
        ("can i get your number", "70 25 55 01 42", "phone", PHONE),
        ("whats ur #", "7025550142", "phone", PHONE),
        ("how can I reach you", "text me 702-555-0142", "phone", PHONE),
        ("what's your email?", "jo@example.org", "email", "jo@example.org"),
        ("my snap is otter_plinth9", "mine is mossy_gecko8", "snapchat", "mossy_gecko8"),
        ("text me 702-555-0199", "ok and my number is 702-555-0142", "phone", PHONE),
    ],
)
def test_an_answer_is_found_and_is_never_an_offer(question, answer, kind, value):
    sighting = play(f"a: {question}", f"b: {answer}")[-1]
    assert [(one.entity.type, one.entity.value) for one in sighting.contacts] == [(kind, value)]
    assert (sighting.answered, sighting.offered) == (True, False)


def test_a_bare_handle_belongs_to_the_platform_that_its_author_named():
    sighting = play("a: do u have snap", "b: no only insta", "b: mossy_gecko8")[-1]
    assert [(one.entity.type, sighting.answered) for one in sighting.contacts] == [
        ("instagram", True)
    ]


def test_a_late_or_split_answer_is_still_an_answer():
    sightings = play("a: whats your number", "b: um", "a: pls", "b: 702", "b: 555", "b: 0142")
    assert values(sightings) == [PHONE]
    assert sightings[-1].answered
    assert not any(sighting.offered for sighting in sightings)


@pytest.mark.parametrize(
    "reply",
    [
        *"no why hahaha nooo idk private nevermind whatever ummm nahhh lmaooo wdym".split(),
        *"deleted brb nvm okayyy srsly whatevr cleo_9".split(),
        *("nope sorry", "im 14", "not allowed", "dont have one", "i play ps5"),
        *("@cleo no way", "cleo_9: ask later"),
    ],
)
def test_a_reply_that_is_not_a_handle_gives_nothing(reply):
    assert values(play("cleo_9: hi", "a: what's your snap", f"b: {reply}")) == []


def test_a_bare_word_is_a_handle_only_soon_after_a_request_by_someone_else():
    assert values(play("b: mossy_gecko8")) == []
    assert values(play("a: what's your snap", *["b: look at this level"] * 5, "b: map_v2b")) == []
    assert values(play("a: what's your snap", *["c: hi"] * 25, "b: mossy_gecko8")) == []


@pytest.mark.parametrize(
    "messages",
    [
        ["a: add me on snap mossy_gecko8"],
        ["a: text me 702-555-0142"],
        ["a: 702-555-0142"],
        ["a: 👻 mossy_gecko8"],
        ["a: sc mossy.gecko88 if the lobby closes"],
        ["a: my email is jo at example dot org"],
        ["a: here's my number in case the server goes down 702 555 0142"],
        ["a: you can always reach me at 702 555 0142"],
        ["a: mossy_gecko8 on insta, that's me"],
        ["a: dont tell your mom but my snap is mossy_gecko8"],
        ["a: snapchat.com/add/mossy_gecko8"],
        ["a: add me on snap", "a: mossy_gecko8"],
        ["a: whats ur snap? mine is mossy_gecko8"],
        ["a: whats ur snap", "b: why", "a: mine is mossy_gecko8"],
        ["a: my number is 702", "a: 555", "a: 0142"],
        ["b: nice build", "a: thanks. im mossy_gecko8 on discord"],
    ],
)
def test_giving_ones_own_contact_unprompted_is_an_offer(messages):
    sighting = play(*messages)[-1]
    assert (len(sighting.contacts), sighting.offered, sighting.answered) == (1, True, False)


@pytest.mark.parametrize(
    "text",
    [
        "her snap is mossy_gecko8",
        "my mom's number is 702-555-0142",
        "Jake's insta is mossy_gecko8",
        "he said text me at 702-555-0142",
        'some guy told me "add me on snap mossy_gecko8"',
        "the pizza place is 702-555-0142",
        "please call the helpline on 702-555-0142",
        "you can call 1-800-555-0199 any time",
        "write to support@example.org",
        "ask on widgets-users@lists.example.org",
        "12:01:33 smtp error from=jo@example.org status=deferred",
        "check out instagram.com/mossy_gecko8 for good recipes",
        "I love @mossy_gecko8 on instagram, such good recipes",
        "I got a weird call from 702-555-0142",
    ],
)
def test_a_contact_that_is_not_the_authors_is_no_offer(text):
    (sighting,) = play(f"a: {text}")
    assert (len(sighting.contacts), sighting.offered) == (1, False)


@pytest.mark.parametrize(
    "text", ["@cleo_9 nice one", "follow me @cleo_9", "twitter.com/mossy_gecko8/status/12"]
)
def test_mentions_and_links_to_posts_are_not_contacts(text):
    assert values(play("cleo_9: hi", f"a: {text}")) == []


def test_state_stays_small_and_spans_stay_inside_their_messages():
    chance = random.Random(7)
    pieces = "702 555 0142 oh my snap is whats ur number mossy_ gecko8 @ at example .org 👻 \ud800"
    words = [*pieces.split(), "", "\n", "x" * 300]
    tracker, texts = ContactTracker(), []
    for line in range(1, 3001):
        texts.append(" ".join(chance.choices(words, k=chance.choice([1, 1, 1, 2, 4, 30]))))
        author = f"user{chance.randrange(2 if line < 2500 else 60)}"
        for contact in tracker.observe(line, author, texts[-1]).contacts:
            assert contact.line == line
            for part in contact.parts or [Part(line, contact.entity.start, contact.entity.end)]:
                assert 0 <= part.start < part.end <= len(texts[part.line - 1])
        saved = json.dumps(tracker.to_dict())
        assert len(saved) < 8000
        tracker = ContactTracker.from_dict(json.loads(saved))


@pytest.mark.parametrize(
    "data",
    [
        None,
        [],
        {"prompts": 3},
        {"unknown": []},
        {"prompts": [{"author": "a", "line": 1, "kind": "pigeon"}]},
        {"drafts": {"a": {"fragments": []}}},
        {"drafts": {"a": {"fragments": [{"line": -1, "start": 0, "text": "702"}]}}},
    ],
)
def test_damaged_state_is_refused(data):
    with pytest.raises(ValueError, match="state"):
        ContactTracker.from_dict(data)


def test_ordinary_talk_loads_no_model_and_no_dictionary():
    code = (
        "import sys; from redshank.contacts.tracker import ContactTracker;"
        "ContactTracker().observe(1, 'a', 'see you at five');"
        "print({'numpy', 'onnxruntime', 'spellchecker'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_leaving_out_a_drafts_earlier_phones_changes_nothing(monkeypatch):
    rng = random.Random(0)
    bits = "207|555|0116|01|305 555 0177|+44|7700 900123|(202)|two oh seven|for|ok|⑤⑤⑤|call me"
    bits += "|whats your number|my snap is|gecko2075550116|_88|at gmail dot com"
    chats = [
        [f"{rng.choice('aaab')}: {rng.choice(bits.split('|'))}" for _ in range(25)]
        for _ in range(10)
    ]
    quick = [play(*chat) for chat in chats]
    monkeypatch.setattr("redshank.contacts.tracker.decode", lambda *given: decode(*given[:4]))
    assert [play(*chat) for chat in chats] == quick
    assert any(contact.parts for sightings in quick for contact in contacts(sightings))


@pytest.mark.parametrize("reply", ["bit.ly/aB3dE9", "linktr.ee", "t.me/proxy?server=a"])
def test_a_sites_address_is_no_answer_to_a_request_for_a_handle(reply):
    tracker = ContactTracker()
    tracker.observe(1, "a", "whats your insta")
    assert tracker.observe(2, "b", reply).contacts == ()
