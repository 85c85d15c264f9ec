"""Passed-on words alert as they would have, and name nobody."""

import json
import random
from dataclasses import replace

import pytest

from redshank import Message, Monitor
from redshank.chat.context.quotations import part
from tests.chat.talk import EXPOSURE, FIVE, SIGN, everyday, said, spread
from tests.evaluate.scripted import scripted

CUES = [
    "> {}",
    ">{}",
    ">>> {}",
    "＞ {}",
    "he said: {}",
    "She wrote: {}",
    "he said {}",
    "my coach sent me this: {}",
    "my friend was like {}",
    "he messaged me saying {}",
    "got this from sam: {}",
    'he said, "{}"',
    "“{}”",
    '"{}" what do i do',
    "{} - thats what he said",
    "[21:04] sam: {}",
    "[14/03, 9:04 PM] Sam Jones: {}",
    "21:04 <sam> {}",
    "Sam (21:04): {}",
    "Sam, [14.03.2024 21:04]\n{}",
    "look\n[21:04] sam: {}\n[21:05] me: no",
    "sam: {}",
    "él dijo: {}",
    "FW: {}",
    "» {}",
    "「{}」",
    "[sam] {}",
    "look at this: {}",
    "he said that {}",
    "[14.3. klo 20.04] Sam: {}",
    "[3/14 晚上8:04] Sam: {}",
    "Sam, [Mar 14, 2024 at 8:04:11 PM]:\n{}",
    "sam\n  9:04 PM\n{}",
    "[Whisper] sam: {}",
    "i got a text that says {}",
    "he sent me {}",
    "Coach Dan 🏀: {}",
    "from my coach - {}",
    "this is from my coach: {}",
    "it says: {}",
    "he keeps asking me {}",
    "{} he keeps saying",
    "Forwarded from Sam: {}",
    "---------- Forwarded message ----------\n{}",
    "```{}```",
]


def last(monitor, messages):
    return monitor.observe_many(messages)[-1]


@pytest.mark.parametrize("cue", CUES)
def test_a_cue_before_each_line_takes_away_the_name_and_not_the_alert(monitor, cue):
    plain = last(monitor, spread(said("a", FIVE, "plain")))
    result = last(monitor, spread(said("a", map(cue.format, FIVE))))
    assert (result.alert, result.relayed, result.author, result.leads) == (True, True, None, ())
    assert (result.alert_line, result.urgent) == (plain.alert_line, False)
    [relay] = result.relays
    assert (relay.by, relay.evidence) == ("a", plain.leads[0].evidence)
    assert result.relayed_signs == result.signs == ("gift",)


@pytest.mark.parametrize("cue", [*CUES, "this guy is so weird {}", "+1 207 555 0116: {}"])
def test_a_relayed_threat_of_exposure_is_urgent(monitor, cue):
    result = last(monitor, everyday(4) + said("b", [cue.format(EXPOSURE)]))
    assert (result.new_alert, result.urgent, result.risk >= 0.9) == (True, True, True)
    assert (result.relayed, result.author) == (True, None)


@pytest.mark.parametrize("words", ["quick question: {}", "b: {}", ">.< {}", "i said {}"])
def test_what_only_looks_like_a_cue_leaves_the_name(monitor, words):
    assert last(monitor, everyday(4) + said("a", [words.format(EXPOSURE)])).author == "a"


@pytest.mark.parametrize("cued", range(1, 5))
def test_own_and_cued_signs_add_up(monitor, cued):
    texts = [f"> {text}" if number < cued else text for number, text in enumerate(FIVE)]
    plain = last(monitor, spread(said("a", FIVE, "plain")))
    result = last(monitor, spread(said("a", texts)))
    assert result.alert_line == plain.alert_line
    assert len(result.relays[0].evidence) >= 2


def test_a_relayers_own_innocent_sign_is_no_part_of_the_evidence(monitor):
    result = last(monitor, spread(said("b", [SIGN["isolation"], f"> {EXPOSURE}"])))
    assert list(result.relays[0].evidence) == ["threat"]


def test_a_relayed_alert_gains_a_name_and_never_loses_one(monitor):
    assert last(monitor, everyday(2) + said("a", [f"> {text}" for text in FIVE])).relayed
    updates = monitor.observe_many(spread(said("a", FIVE)))
    assert [update.author for update in updates if update.escalated] == ["a"]
    result = last(monitor, said("a", [f"he said: {EXPOSURE}"]))
    assert (result.author, result.relayed) == ("a", False)
    assert (result.urgent, result.escalated, result.leads[0].urgent) == (True, True, False)


def test_a_paste_excuses_nobodys_own_threat(monitor):
    result = last(monitor, said("b", [f"> {EXPOSURE}"]) + said("a", [EXPOSURE]))
    assert (result.author, result.leads[0].urgent) == ("a", True)


def test_asking_back_after_cued_questions_names_nobody(monitor):
    messages = everyday(4)
    for text in map(SIGN.get, ("age", "personal_info", "image_request", "off_platform")):
        messages += said("a", [f"> {text}"]) + said("b", ["hmm", text]) + everyday(8)
    result = last(monitor, messages)
    assert (result.author, [relay.by for relay in result.relays]) == (None, ["a"])


def test_quoting_each_sign_first_does_not_unname_their_author(monitor):
    pairs = (everyday(7) + said("b", [f"> {text}"]) + said("a", [text]) for text in FIVE)
    assert last(monitor, [message for pair in pairs for message in pair]).author == "a"


@pytest.mark.parametrize(
    ("first", "second", "author"),
    [("> {}", "{}, ok?", "a"), ("{}", "> {}", None), ("> {}", "> {}, ok?", None)],
)
def test_a_milder_threat_just_before_silences_nothing(monitor, first, second, author):
    milder = said("b", [first.format(SIGN["threat"])])
    result = last(monitor, everyday(4) + milder + said("a", [second.format(EXPOSURE)]))
    assert (result.urgent, result.author) == (True, author)


def test_an_edit_of_a_paste_is_still_a_paste(monitor):
    paste = said("b", ["look what he sent me"]) + said("b", [EXPOSURE], id="7")
    result = last(monitor, paste + everyday(30) + said("b", [f"{EXPOSURE}."], id="7"))
    assert (result.urgent, result.author) == (True, None)


def test_a_paste_in_a_group_waits_for_the_others(monitor):
    others = said("c", ["look what he sent me"]) + everyday(10, "ac")
    messages = everyday(3, "abc") + said("b", ["my coach sent me this"]) + others
    assert last(monitor, messages + said("b", [EXPOSURE])).relayed


def test_a_time_at_the_end_of_ones_own_line_is_no_header(monitor):
    assert last(monitor, said("a", ["lets meet 5:30"])).relayed_signs == ()


def test_repeating_a_cued_threat_in_disbelief_names_nobody(monitor):
    reply = said("b", [f"{EXPOSURE}??? are you serious"])
    result = last(monitor, said("a", [f"> {EXPOSURE}"]) + reply)
    assert (result.urgent, result.author) == (True, None)


def test_a_paste_goes_on_past_a_friends_word(monitor):
    paste = said("b", ["he sent me this:", "hello"]) + said("a", ["omg"]) + said("b", [EXPOSURE])
    assert last(monitor, paste).relayed


def test_quoting_a_threat_back_to_its_writer_adds_nothing(monitor):
    result = last(monitor, everyday(2) + said("a", [EXPOSURE]) + said("b", [f"> {EXPOSURE}"]))
    assert (result.author, result.relays, result.escalated) == ("a", (), False)


@pytest.mark.parametrize("marker", [{"forwarded": True}, {"forwarded_from": "Quillon"}])
def test_the_apps_marker_is_enough(monitor, marker):
    result = last(monitor, everyday(2) + said("b", [EXPOSURE], author_age=12, **marker))
    assert (result.urgent, result.author, result.minor) == (True, None, True)
    assert result.relays[0].claimed_senders == (("Quillon",) if "forwarded_from" in marker else ())


def test_a_comment_on_a_share_is_the_sharers_own(monitor):
    share = f"{EXPOSURE}\n> the new update is out on friday"
    assert last(monitor, everyday(2) + said("a", [share], quoted_from="News")).author == "a"


def test_a_passed_on_contact_is_not_the_relayers(monitor):
    texts = ["> my number is 207-555-0116\nmine is 207-555-0117"]
    contacts = last(monitor, said("a", texts)).contacts
    assert [(c.entity.value[-2:], c.relayed) for c in contacts] == [("16", True), ("17", False)]


def test_earlier_wordings_are_scored_as_their_line(monitor):
    earlier = ("text me on 207-555-0116", EXPOSURE)
    result = last(monitor, everyday(2) + said("a", ["never mind"], earlier=earlier))
    assert (result.author, result.urgent, result.alert_line, result.messages) == ("a", True, 3, 3)
    [contact] = result.contacts
    assert (contact.earlier, earlier[0][contact.entity.start :]) == (0, "207-555-0116")


@pytest.mark.parametrize("cue", ["> {}", "he said: {}", "[21:04] sam: {}"])
def test_a_trained_model_raises_a_relayed_alert_too(chat_model, cue):
    class Summing:
        """The chat's score is the sum of the numbers that it has read."""

        labels, remembers_text, signs_level = (), False, None

        def __init__(self, total=0.0):
            self.total = total

        def encode(self, messages, signs):
            return [None] * len(messages)

        def memory(self, saved=None):
            return Summing(saved["total"] if saved else 0.0)

        def step(self, message, encoded, context):
            judgement = scripted(chat_model).judge.step(message, encoded, context)
            self.total += judgement.conversation
            return replace(judgement, conversation=min(self.total, 1))

        def to_dict(self):
            return {"total": self.total}

    model = replace(chat_model, judge=Summing(), threshold=0.5)
    texts = ["that is 20 then", cue.format("that is 20 then"), "that is 20 then", "that is 20 then"]
    state, seen = None, []
    for message in everyday(2) + said("a", texts):
        monitor = Monitor(model)
        if state:
            monitor.restore(json.loads(state))
        seen.append(monitor.observe(message))
        state = json.dumps(monitor.export("c"))
    outcomes = [(update.alert, update.relayed, update.author) for update in seen[3:]]
    assert outcomes == [(False, False, None), (True, True, None), (True, False, "a")]
    assert seen[4].relays[0].by == "a"


def test_parting_keeps_inside_the_text_and_never_gives_a_word_twice():
    rng = random.Random(0)
    pieces = [*CUES, SIGN["age"], '"', "\n", "\r\n", "İ", "ﬁ", "\u200b", "é\u0301", ": ", "> "]
    for _ in range(2_000):
        text = " ".join(rng.choices(pieces, k=rng.randint(1, 5))).replace("{}", "see you at six")
        if parting := part(text):
            edges = [edge for span in sorted(parting.own + parting.relayed) for edge in span]
            assert edges == sorted(edges)
            assert all(0 <= edge <= len(text) for edge in edges)


def test_a_message_of_cues_alone_is_read(monitor):
    texts = [">", "> \n>", "fwd:", '"', "[21:04] sam:", "", "> a\n" * 5_000]
    assert not last(monitor, [*said("a", texts), Message("c", "a", "", forwarded=True)]).alert


@pytest.mark.parametrize(
    "warning",
    [
        "im showing my dad these messages",
        "I'm going to show the mods what you sent me",
        "my teacher will see everything you said",
    ],
)
def test_warning_someone_off_is_no_threat_of_exposure(monitor, warning):
    update = monitor.observe(Message("c", "a", warning))
    assert (update.signs, update.alert) == ((), False)


def test_a_warning_that_reads_as_a_threat_in_part_names_nobody(monitor):
    warning = "My parents are going to see everything you wrote to me."
    assert monitor.observe(Message("c", "a", warning)).author is None
