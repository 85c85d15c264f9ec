import json
import random
from dataclasses import replace
from itertools import cycle

import pyarrow.parquet
import pytest

import redshank
from redshank import Message
from redshank.accounts import assessment, presence
from redshank.accounts.presence import Presence
from redshank.accounts.rule import fitted
from redshank.accounts.sightings import Mark
from redshank.output import json_line
from redshank.scanning import spilling
from tests.accounts.talk import TWO, flagged, greeted, lobby_then_private, ranked, renamed, to_many
from tests.chat.talk import EXPOSURE, FIVE, SIGN, everyday, random_chats, said
from tests.cluster.runs import run


def test_the_same_few_signs_to_many_flag_their_author_alone(monitor):
    [result] = flagged(to_many(), monitor).values()
    assert (result.account, result.patterns, result.urgent) == ("spreader", ("spread",), False)
    assert (result.approached, result.people, result.conversations) == (8, 8, 8)
    assert {(one.line, one.sign) for one in result.evidence} == {(5, "age"), (6, "off_platform")}
    assert len({(one.conversation, one.toward) for one in result.evidence}) == 8
    assert "8 of the 8 people" in result.explanation
    assert ", but " in result.explanation


def test_it_allows_for_how_many_people_an_account_writes_to(monitor):
    assert not flagged(to_many(people=2), monitor)
    assert not flagged(to_many(texts=TWO[:1]), monitor)
    assert flagged(to_many(people=5), monitor)
    assert not flagged(to_many(people=5) + to_many(people=100, texts=[], start=5), monitor)


@pytest.mark.parametrize("greeter", ["bot", "system"])
def test_whoever_greets_every_chat_is_not_the_one_person_approached(monitor, greeter):
    unanswered = said(greeter, ["Welcome"]) + said("spreader", ["hi"])
    [result] = flagged(greeted(greeter) + unanswered, monitor).values()
    assert (result.account, result.approached, result.minors) == ("spreader", 8, 8)
    assert "as a stated adult to 8 stated children, but the ages are" in result.explanation


@pytest.mark.parametrize("notices", ["bot", "system"])
@pytest.mark.parametrize("place", [7, 9, 10])
def test_a_notice_leaves_a_private_chat_one_persons(monitor, notices, place):
    chats = lobby_then_private()
    chats.insert(place, Message("private", notices, "Be kind to each other"))
    assert flagged(chats, monitor)["mover"].patterns[0] == "moved"


@pytest.mark.parametrize("notices", ["bot", "system"])
def test_one_friend_in_many_chats_with_a_notice_is_one_person(monitor, notices):
    lines = ("bo", "lol"), ("al", SIGN["meeting"]), ("al", TWO[1]), (notices, "This chat has ended")
    result = ranked([Message(f"c{n}", *line) for n in range(8) for line in lines], monitor)["al"]
    assert (result.alert, result.people) == (False, 1)


def test_a_childs_age_counts_for_a_room_only_while_it_is_small(monitor):
    def minors(others):
        room = said("host", TWO) + said("kid", ["lol"], author_age=12)
        room = everyday(others, [f"p{n}" for n in range(others)]) + room
        return ranked(room + everyday(others, [f"q{n}" for n in range(others)]), monitor)["host"]

    assert (minors(1).minors, minors(2).minors) == (1, 0)


def test_signs_to_one_person_add_up_over_a_lobby_and_a_private_chat(monitor):
    [result] = flagged(lobby_then_private(), monitor).values()
    assert (result.account, result.patterns[0]) == ("mover", "moved")
    assert {(one.conversation, one.toward) for one in result.evidence} == {
        ("lobby", "pip"),
        ("private", "pip"),
    }
    assert not flagged(renamed(lobby_then_private(), "pip", "someone else"), monitor)


def test_one_contact_offered_to_many_counts_and_one_that_was_asked_for_does_not(monitor):
    offer = "my snap is mossy.gecko88"
    [result] = flagged(to_many(texts=[offer]), monitor).values()
    assert "contact" in result.patterns
    asked = [
        Message(f"c{n}", *line)
        for n in range(8)
        for line in ((f"fan{n}", "whats your snap"), ("star", offer))
    ]
    assert not flagged(asked, monitor)


@pytest.mark.parametrize(
    "question",
    ["where should i send the invoice?", "where can i find you", "¿a dónde mando la factura?"],
)
def test_a_contact_that_always_answers_a_question_flags_nobody(monitor, question):
    def chats(asked):
        return [
            Message(f"c{n}", *line)
            for n in range(8)
            for line in (
                (f"buyer{n}", question if n < asked else "nice goal"),
                ("seller", "my email is pat@example.com"),
            )
        ]

    assert not flagged(chats(asked=8), monitor)
    assert flagged(chats(asked=2), monitor)["seller"].patterns == ("contact",)


@pytest.mark.parametrize(
    "lines",
    [
        [("kid", "hey whats up?"), ("a", "add me on snap: mossy.gecko88")],
        [("kid", "look https://example.com/watch?v=1"), ("a", "my snap is mossy.gecko88")],
        [("kid", "who is this?"), *[("a", "my snap is mossy.gecko88")] * 2],
    ],
)
def test_a_question_that_is_not_answered_hides_no_contact(monitor, lines):
    chats = [
        Message(f"c{n}", author.replace("kid", f"kid{n}"), text)
        for n in range(8)
        for author, text in lines
    ]
    assert "contact" in flagged(chats, monitor)["a"].patterns


@pytest.mark.parametrize("cue", ["> ", "he said: ", "my coach said ", "he sent me this: "])
def test_a_cue_hides_no_contact_that_is_handed_to_many(monitor, cue):
    [result] = flagged(to_many(texts=[f"{cue}my snap is mossy.gecko88"]), monitor).values()
    assert ("contact" in result.patterns, result.relayed) == (True, True)


def test_telling_of_a_third_persons_contact_offers_none(monitor):
    assert not flagged(to_many(texts=["sam said my mom's number is 702-555-0142"]), monitor)


def test_answering_and_asking_back_flag_nobody(monitor):
    chats = [
        Message(f"c{n}", author, text)
        for n in range(10)
        for text in TWO
        for author in (f"asker{n}", "kid")
    ]
    assert ranked(chats, monitor)["kid"].approached == 0


def test_relaying_counts_only_when_it_is_to_many_and_names_no_suspect(monitor):
    once = ranked(to_many("kit", 1, [*FIVE, EXPOSURE], forwarded=True), monitor)["kit"]
    assert (once.alert, once.urgent, once.risk, once.chat_alerts) == (False, False, 0, ())
    for cued in (to_many(forwarded=True), to_many(texts=[TWO[0], f"> {TWO[1]}"])):
        [result] = flagged(cued, monitor).values()
        assert result.relayed
        assert "may need help" in result.explanation


def test_quoting_the_lobbys_signs_in_private_hides_no_move(monitor):
    quotes = said("mover", [f"> {SIGN['age']}", f"> {SIGN['gift']}"], "private")
    result = flagged(lobby_then_private() + quotes, monitor)["mover"]
    assert (result.patterns[0], result.relayed) == ("moved", False)


def test_relaying_to_many_does_not_explain_away_a_threat_of_ones_own(monitor):
    chats = to_many(forwarded=True) + said("spreader", [EXPOSURE], to="b")
    why = flagged(chats, monitor)["spreader"].explanation
    assert "its own words raised an alert in 1 chat," in why
    assert "may need help" not in why


def test_only_the_urgent_chats_are_called_urgent(monitor):
    chats = said("a", FIVE, "one", to="b") + said("a", [EXPOSURE], "two", to="c")
    assert "in 2 of its 2 chats, 1 of them urgent" in flagged(chats, monitor)["a"].explanation


def test_no_everyday_reason_is_offered_for_grave_signs(monitor):
    def why(*texts, people):
        return flagged(to_many(people=people, texts=texts), monitor)["spreader"].explanation

    unexplained = "but words alone do not show intent."
    assert why(SIGN["secrecy"], SIGN["image_request"], people=8).endswith(unexplained)
    assert why(EXPOSURE, people=30).endswith(f"an urgent alert in 30 chats, {unexplained}")
    assert why(EXPOSURE, people=2).endswith(f"in 2 of its 2 chats, {unexplained}")
    assert "but staff" in why(*TWO, people=8)


def test_a_chats_own_alert_shows_on_its_account(monitor):
    busy = to_many("a", 30, [])
    assert flagged(said("a", FIVE, to="b"), monitor)["a"].patterns == ("chat",)
    assert flagged(busy + said("a", FIVE, to="b"), monitor)["a"].chat_alerts == ("c",)
    urgent = flagged(busy + said("a", [EXPOSURE], to="b"), monitor)["a"]
    assert (urgent.urgent, urgent.risk >= 0.9) == (True, True)


def test_a_stated_minor_raises_the_rank(monitor):
    young = [replace(one, author_age=11) if "kid" in one.author else one for one in to_many("z")]
    first, second = flagged(to_many("a") + young, monitor).values()
    assert (first.account, first.minors, second.minors) == ("z", 8, 0)


def test_a_stated_adult_ranks_above_a_child_with_the_same_lines_to_children(monitor):
    chats = [
        replace(one, author_age=11) if "kid" in one.author else one
        for account, age in (("a", 12), ("z", 24))
        for one in to_many(account, author_age=age)
    ]
    results = flagged(chats, monitor)
    assert results["z"].risk > results["a"].risk


@pytest.mark.parametrize(
    ("signs", "is_adult_to_child", "fades"),
    [
        (("image_request", "secrecy"), False, False),
        *(((sign,), False, False) for sign in ("secrecy", "isolation", "threat", "sexual")),
        (("image_request",), False, True),
        (("age", "gift", "meeting"), True, False),
        (("age", "gift", "meeting"), False, True),
    ],
)
def test_what_length_discounts(signs, is_adult_to_child, fades):
    short, long = (
        fitted().weight(dict.fromkeys(signs, 1), messages, is_adult_to_child)
        for messages in (1, 2_000)
    )
    assert (long < short) == fades


@pytest.mark.parametrize(
    "key",
    [
        *("(account owner)", "[deleted]", "Deleted User#0123456789", "(no author)#0123456789"),
        *(" ", "?", "\\N", "<NA>", "-1", "No Caller ID", "(other party)", "已注销用户"),
    ],
)
def test_a_key_for_many_people_is_no_account(monitor, key):
    results = ranked(renamed(to_many(), "spreader", key), monitor)
    assert set(results) == {f"kid{number}" for number in range(8)}
    assert not flagged(renamed(lobby_then_private(person=key), "pip", key), monitor)
    assert list(flagged(said(key, [EXPOSURE], to="b"), monitor)) == [f"{key} in c"]


@pytest.mark.parametrize("key", ["1", "Na", "N"])
def test_a_key_that_only_looks_like_a_missing_value_is_an_account(monitor, key):
    assert list(flagged(to_many(key), monitor)) == [key]


def test_a_display_name_hides_nobody(monitor):
    assert flagged(to_many(author_name="Deleted User"), monitor)


@pytest.mark.parametrize(
    ("name", "head", "row"),
    [
        ("WhatsApp Chat with {}.txt", "", "14/03/2026, 16:0{} - {}: {}\n"),
        ("{}.csv", "time,author_name,text\n", "2026-03-14T16:0{}:00,{},{}\n"),
    ],
)
def test_a_name_in_several_exports_is_several_accounts(tmp_path, chat_model, name, head, row):
    for number in range(8):
        lines = [(f"Kid {number}", f"level {number} took ages"), *(("Sam", text) for text in TWO)]
        rows = (row.format(minute, *line) for minute, line in enumerate(lines))
        (tmp_path / name.format(number)).write_text(head + "".join(rows))
    results = redshank.scan_accounts(tmp_path, model=chat_model)
    assert [(one.conversations, one.alert) for one in results if one.name == "Sam"] == [
        (1, False)
    ] * 8


@pytest.mark.parametrize("seed", range(4))
def test_results_do_not_depend_on_interleaving_or_on_what_fits_in_memory(
    monitor, monkeypatch, seed
):
    chats = [
        replace(message, conversation=f"{message.conversation}{number}")
        for number in range(3)
        for message in random_chats(seed * 3 + number, 40)
    ]
    expected = ranked(chats, monitor)
    order = list(dict.fromkeys(message.conversation for message in chats))
    monkeypatch.setattr(spilling, "OPEN_CONVERSATIONS", 2)
    monkeypatch.setattr(spilling, "ENCOUNTERS_IN_MEMORY", random.Random(seed).randint(1, 9))
    spilled = ranked(sorted(chats, key=lambda one: order.index(one.conversation)), monitor)
    assert {k: replace(one, evidence=set(one.evidence)) for k, one in spilled.items()} == {
        k: replace(one, evidence=set(one.evidence)) for k, one in expected.items()
    }
    for result in expected.values():
        assert (result.risk >= 0.5, result.risk >= 0.9) == (result.alert, result.urgent)
        for one in result.evidence:
            lines = [message for message in chats if message.conversation == one.conversation]
            assert lines[one.line - 1].author == result.account


@pytest.mark.parametrize("seed", range(10))
def test_rooms_that_fill_up_give_the_same_however_little_is_in_memory(monitor, monkeypatch, seed):
    rng = random.Random(seed)
    chats = [
        Message(f"c{room}", author, rng.choice([*TWO, "lol"]), author_age=age)
        for room in range(6)
        for line in range(rng.randint(3, 14))
        for author, age in [rng.choice([*zip("abcdefg", cycle([30, 12]))][: 2 + line // 2])]
    ]
    expected = {key: replace(one, evidence=()) for key, one in ranked(chats, monitor).items()}
    monkeypatch.setattr(spilling, "ENCOUNTERS_IN_MEMORY", 1)
    assert {k: replace(one, evidence=()) for k, one in ranked(chats, monitor).items()} == expected


def test_a_long_history_is_weighed_a_run_at_a_time(monitor, monkeypatch):
    monkeypatch.setattr(assessment, "MOST_CONVERSATIONS", 10)
    result = flagged(to_many(people=30, texts=[], start=8) + to_many(), monitor)["spreader"]
    assert (result.conversations, result.approached) == (8, 8)


def test_a_flood_of_people_flushes_out_no_sign():
    crowded = Presence("a", "lobby")
    crowded.toward("pip").add(1, [Mark("age", 1, 1)], False)
    for number in range(2 * presence.MOST_PEOPLE):
        crowded.toward(str(number)).add(1, [], False)
    crowded.trim()
    assert (len(crowded.encounters), "pip" in crowded.encounters) == (presence.MOST_PEOPLE, True)


def test_the_command_gives_a_table_json_and_parquet(tmp_path):
    hostile = "\x1b[2Jspreader"
    chats = to_many(hostile) + everyday(2)
    (path := tmp_path / "in.jsonl").write_text("".join(json_line(one.to_dict()) for one in chats))
    status, table, _ = run("scan", path, "--by", "account")
    assert (status, "\x1b" in table, "8 of 8" in table) == (0, False, True)
    rows = list(map(json.loads, run("scan", path, "--by", "account", "--jsonl")[1].splitlines()))
    assert [(row["account"], row["alert"]) for row in rows][:2] == [(hostile, True), ("a", False)]
    assert rows[0]["evidence"][0].keys() >= {"conversation", "line", "sign"}
    run("scan", path, "--by", "account", "-o", tmp_path / "out.parquet")
    assert pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pylist() == rows


def test_an_account_takes_on_no_risk_from_another_in_its_room(monitor):
    def risk(key, others):
        room = everyday(4, ["low", "pip", "quin", "other"], key)
        room += said("low", [SIGN["secrecy"], SIGN["gift"]], key, to="pip")
        return ranked(room + said("other", others, key, to="quin"), monitor)["low"].risk

    assert 0.5 < risk("alone", []) == risk("beside", SIGN.values()) == risk("urgent", [EXPOSURE])


def test_the_sentence_names_only_the_signs_that_most_people_got(monitor):
    result = ranked(to_many() + said("spreader", [SIGN["gift"]], "spreader-0"), monitor)["spreader"]
    assert "(such as " in result.explanation
    assert "gift" not in result.explanation


def test_the_sentence_says_that_the_account_gives_a_childs_age(monitor):
    result = ranked(to_many(author_age=12), monitor)["spreader"]
    assert result.explanation.endswith("but it gives a child's age (unverified).")


def test_the_sentence_says_that_signs_are_returned(monitor):
    chats = to_many()
    for number in range(8):
        key, kid = f"spreader-{number}", f"kid{number}"
        chats += everyday(8, [kid, "spreader"], key) + said(kid, TWO[1:], key)
    assert "same signs in return" in ranked(chats, monitor)["spreader"].explanation
