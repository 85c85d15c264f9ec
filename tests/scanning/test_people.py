import csv
import random
from dataclasses import replace

import openpyxl
import pyarrow.parquet
import pytest

import redshank
from redshank import InputError, Message
from redshank.records import Source
from redshank.scanning import spilling
from redshank.scanning.files import rank_accounts, suggest_people
from redshank.scanning.people.joining import Joining
from redshank.scanning.people.table import read_people
from tests.chat.talk import EVERYDAY, SIGN
from tests.cluster.runs import run
from tests.scanning.phone import OWNER, PEOPLE, phone, saved, talk

SOURCE = Source("phone.jsonl")


def ranked(messages, people, monitor):
    results = rank_accounts(((one, SOURCE) for one in messages), monitor, Joining(people, "US"))
    return {result.account: result for result in results}


def matched(messages, people):
    joining = Joining(people, "US")
    list(joining.watch((one, SOURCE) for one in messages))
    said = [*map(str, joining.account.problems), *joining.account.notices]
    return joining.persons, " ".join(said)


def test_one_row_for_each_person_with_signs_in_time_order(tmp_path, chat_model):
    chats, people = saved(tmp_path)
    assert not any(one.alert for one in redshank.scan_accounts(chats, model=chat_model))
    first, *others = redshank.scan_accounts(tmp_path, people=people, model=chat_model)
    assert (first.account, first.alert, first.pair_alerts) == (
        "Tamsin Orlo",
        True,
        ("Wick Fenner",),
    )
    assert (first.conversations, first.people, len(first.accounts)) == (3, 1, 3)
    assert [(one.conversation, one.line, one.toward) for one in first.evidence] == [
        (key, 5, "Wick Fenner") for key in ("dm", "wa", "texts")
    ]
    assert {(one.account, one.alert) for one in others} == {
        ("Wick Fenner", False),
        ("+12075550177", False),
    }


@pytest.mark.parametrize("seed", range(8))
def test_a_chat_split_over_apps_alerts_as_it_would_have_whole(monitor, monkeypatch, seed):
    rng = random.Random(seed)
    monkeypatch.setattr(spilling, "OPEN_CONVERSATIONS", rng.randint(1, 5))
    texts = [*EVERYDAY, *rng.sample(sorted(SIGN.values()), 4)]
    whole = [
        Message("whole", author, text, time=f"2024-03-14T18:{minute:02}:00Z")
        for minute, text in enumerate(rng.sample(texts, len(texts)))
        for author in ["b" if minute == 0 else rng.choice("aaab")]
    ]
    expected = {lead.author for lead in monitor.observe_many(whole)[-1].leads}
    monitor.forget("whole")
    split = [
        replace(one, conversation=app, author=one.author + app, to="ab"[one.author == "a"] + app)
        for one in whole
        for app in [rng.choice("xyz")]
    ]
    split.sort(key=lambda one: one.conversation)
    joining = Joining({key: [key + app for app in "xyz"] for key in "ab"}, "US")
    results = rank_accounts(((one, SOURCE) for one in split), monitor, joining)
    assert {joining.label(lead.author) for lead in joining.pairs[0].result.leads} == expected
    assert {one.account for one in results if one.alert} >= expected


def test_two_grave_signs_in_two_apps_are_enough_and_the_alert_says_why(monitor):
    chats = [one for one in phone() if one.conversation != "dm"]
    result = ranked(chats, {"T": ["+12075550116"], "W": ["(account owner)"]}, monitor)["T"]
    assert (result.alert, result.patterns, result.risk >= 0.5) == (True, ("pair",), True)
    assert result.explanation.startswith("Read as one chat in time order, 2 chats")


def test_signs_to_different_people_do_not_add_up(monitor):
    chats = talk("one", "SMS", 14, "t1", "ann", [SIGN["secrecy"]])
    chats += talk("two", "Discord", 15, "t2", "bea", [SIGN["isolation"]])
    result = ranked(chats, {"T": ["t1", "t2"]}, monitor)["T"]
    assert (result.alert, result.people) == (False, 2)


def test_texts_that_the_owner_never_answered_were_still_sent_to_them(monitor):
    chats = [one for one in phone() if not (one.conversation == "texts" and one.from_owner)]
    result = ranked(chats, PEOPLE, monitor)["Tamsin Orlo"]
    assert (result.people, result.pair_alerts) == (1, ("Wick Fenner",))


def test_a_person_may_be_called_anything(monitor):
    people = {"Unknown": PEOPLE["Tamsin Orlo"], "+12075550177": PEOPLE["Wick Fenner"]}
    results = ranked(phone(), people, monitor)
    assert {key: one.conversations for key, one in results.items()} == {
        "Unknown": 3,
        "+12075550177": 4,
        "+12075550177 (not in the people file)": 1,
    }


def test_a_name_that_two_ids_in_one_app_share_joins_neither():
    chats = talk("one", "Discord", 14, "1", "x", name="Sam") + talk(
        "two", "Discord", 14, "2", "x", name="Sam"
    )
    chats += talk("three", "WhatsApp", 14, "Sam#0123456789", "y")
    persons, said = matched(chats, {"S": ["Sam"]})
    assert (persons, "were not joined: 1, 2" in said) == ({"Sam#0123456789": "S"}, True)
    assert matched(chats, {"S": ["sam"], "Other": ["2"]})[0].keys() == {"1", "2", "Sam#0123456789"}


def test_the_owner_of_another_persons_export_is_not_joined_to_the_one_they_write_to():
    theirs = [Message("package", "900", "hi", to="wickf", from_owner=True)]
    persons, said = matched(
        theirs + talk("texts", "SMS", 14, "x", OWNER), {"W": PEOPLE["Wick Fenner"]}
    )
    assert (persons.keys(), "were not joined: 900" in said) == ({"wickf", OWNER}, True)


def test_an_id_is_not_taken_for_a_phone_number():
    chats = talk("one", "Telegram", 14, "2075550116", "x") + talk(
        "two", "SMS", 14, "12075550116", "y"
    )
    assert matched(chats, {"T": ["+1 207 555 0116"]})[0] == {"12075550116": "T"}


def test_a_key_outweighs_a_name_and_both_people_are_named():
    persons, said = matched(phone(), {"A": ["torlo88"], "B": ["900000000000000011"]})
    assert persons == {"900000000000000011": "B"}
    assert (
        '900000000000000011 is given to two people: to B as "900000000000000011", and to A' in said
    )


def test_an_account_in_no_file_is_named(monitor):
    with pytest.warns(UserWarning, match='"torlo99" is found in no file'):
        assert "T" not in ranked(phone(), {"T": ["torlo99"]}, monitor)


@pytest.mark.parametrize(
    ("table", "fault"),
    [
        ("person,account\nA,x\nB,x", r'line 3: gives "x" to both A \(line 2\) and B'),
        ("person,account\nA,+12075550116\nB,207-555-0116", 'gives "207-555-0116" to both A'),
        ("person,account\nA,x\n,y", 'line 3: has no person for "y"'),
        ("person,account\nA,", 'has no account for "A"'),
        ("person,account\nA,9.00E+17", "whose last digits a spreadsheet has lost"),
        ("person,account\nA,[deleted]", "stands for many people"),
        ("person,account\nA,-1", "stands for many people"),
        ("person,account\nOrlo, Tamsin,x", "line 2: has 3 cells"),
        ("person,account,confirmed\nA,x,", "has no confirmed account"),
        ("person,account,confirmed\nA,x,maybe", "Put yes or no"),
        ("A,x\nB,y", "lacks the columns person and account"),
        ("", "lacks the columns person and account"),
    ],
)
def test_a_faulty_people_file_is_refused_with_its_cause(tmp_path, table, fault):
    (path := tmp_path / "people.csv").write_text(table)
    with pytest.raises(InputError, match=fault):
        read_people(path, "US")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252", "xlsx"])
def test_a_people_file_as_a_spreadsheet_saves_it(tmp_path, encoding):
    rows = [["Case 12"], [], ["Notes", "Account ", "PERSON"], ["", 12075550116.0, "Zoë Brontë"]]
    rows += [[], ["checked", "'900000000000000011", "zoë  brontë "]]
    path = tmp_path / "people"
    if encoding == "xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    else:
        path.write_text(
            "".join(";".join(map(str, row)) + "\r\n" for row in rows), encoding, newline=""
        )
    assert [row[:2] for row in read_people(path, "US")[0]] == [
        ("Zoë Brontë", "12075550116"),
        ("Zoë Brontë", "900000000000000011"),
    ]


def test_suggestions_join_only_what_is_confirmed(tmp_path, chat_model):
    chats, _ = saved(tmp_path, [*phone(), *talk("tok", "TikTok", 17, "=1+1", "z", name="torlo88")])
    path = tmp_path / "suggested.csv"
    status, out, _ = run("scan", chats, "--by", "account", "--jsonl", "--suggest-people", path)
    assert (status, len(out.splitlines()), '"alert": true' in out) == (0, 8, False)
    rows = {row["account"]: row for row in csv.DictReader(path.read_text("utf-8-sig").splitlines())}
    assert rows.keys() == {
        "'+12075550116",
        "12075550116@s.whatsapp.net",
        "'900000000000000011",
        "'=1+1",
    }
    assert "the same number" in rows["12075550116@s.whatsapp.net"]["reason"]
    assert "gave the number +12075550116 in dm, line 5" in rows["'900000000000000011"]["reason"]
    with path.open("w", newline="") as stream:
        writer = csv.DictWriter(stream, list(rows["'=1+1"]))
        writer.writeheader()
        writer.writerows(
            row | {"confirmed": "Yes" if "'" in key else "no"} for key, row in rows.items()
        )
    assert matched(redshank.read(chats), path)[0].keys() == {
        "+12075550116",
        "900000000000000011",
        "=1+1",
    }


def test_a_handle_given_in_one_chat_and_used_in_another_is_suggested(tmp_path, chat_model):
    chats = talk("game", "Roblox", 14, "builder", "kit", ["my snap is mossy.gecko88"])
    chats += talk("snap", "Snapchat", 15, "mossy.gecko88", "kit2")
    # Somebody whom the writer talks to is not the writer.
    chats += talk("home", "SMS", 15, "+12075550177", "kit", ["hi"])
    chats += talk("club", "SMS", 16, "kit", "coach", ["my mum's number is 207-555-0177"])
    rows = suggest_people(saved(tmp_path, chats)[0], model=chat_model)
    assert {(row.account, row.confirmed) for row in rows} == {
        ("builder", False),
        ("mossy.gecko88", False),
    }
    assert "gave the handle mossy.gecko88 in game, line 5" in rows[0].reason


def test_the_command_ranks_people_and_leaves_the_conversations_as_they_were(tmp_path):
    chats, people = saved(tmp_path, people=PEOPLE | {"Nobody": ["ghost"]})
    _, plain, _ = run("scan", chats, "--jsonl")
    status, out, said = run("scan", chats, people, "--jsonl", "--people", people)
    assert (status, out, 'line 6: "ghost" is found in no file' in said) == (0, plain, True)
    assert "with an alert: 1." in said
    run("scan", chats, "--by", "account", "--people", people, "-o", tmp_path / "out.parquet")
    first = pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pylist()[0]
    assert (first["account"], first["pair_alerts"]) == ("Tamsin Orlo", ["Wick Fenner"])
