"""Phones' own databases, which are evidence and must stay as they are."""

import hashlib
import plistlib
import random
import sqlite3
from contextlib import closing

import pytest

from redshank.readers import Reading
from tests.readers.helpers import read_all, said, saved, texts, zipped
from tests.readers.phones import APPLE_NOON, BEA, KOFI, SMS, UNIX_NOON, add_sms, archived, made

JID = "12075550116@s.whatsapp.net"
NOON = "2024-03-16T12:00:00Z"


def test_ios_messages(tmp_path):
    edits = {"ec": {"0": [{"t": archived("at 4")}, {"t": archived("at 5")}]}}
    summary = plistlib.dumps(edits, fmt=plistlib.FMT_BINARY)
    path = made(
        tmp_path / "sms.db",
        SMS,
        {"text": "Ladder free?", "date": APPLE_NOON, "service": "SMS"},
        {"attributedBody": archived("café " * 40), "is_from_me": 1},
        {"text": "Liked “café”", "associated_message_type": 2001},
        {"item_type": 1},
        {"text": "\ufffc", "cache_has_attachments": 1},
        {"text": "binned", "join": "chat_recoverable_message_join"},
        {"text": "at 5", "date_edited": 1, "message_summary_info": summary},
        {"date_edited": 1},
        {"attributedBody": archived("cut short")[:-12]},
        {"text": "Chapter two", "chat": 2, "handle_id": 2},
    )
    (first, sent, binned, edited, group), account = read_all(path)
    assert (first.author, first.time, first.app, first.from_owner) == (BEA, NOON, "SMS", False)
    assert said([sent]) == [("(account owner)", "2024-03-16T12:00:02Z", "café " * 40)]
    assert (sent.from_owner, sent.app, sent.deleted) == (True, "iMessage", None)
    assert (binned.deleted, binned.source_place) == (True, "table message, row 6")
    assert edited.wordings == ("at 4", "at 5")
    assert first.conversation == sent.conversation == binned.conversation
    assert (group.author, group.conversation.partition("#")[0]) == (KOFI, "Book circle")
    kinds = "reaction", "system line", "media placeholder", "deleted message", "unsupported message"
    assert account.left_out == dict.fromkeys(kinds, 1)
    assert not account.problems and not account.notices


@pytest.fixture
def logged(tmp_path):
    """The files of a database whose log adds a row, removes one and empties another."""
    path = made(tmp_path / "live.db", SMS, {"text": "one"}, {"text": "two"}, {"text": "three"})
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        add_sms(database, "four")
        database.execute("DELETE FROM message WHERE text = 'two'")
        database.execute("UPDATE message SET text = NULL, date_edited = 1 WHERE text = 'three'")
        ends = ("", "-wal", "-shm")
        return {f"sms.db{end}": (tmp_path / f"live.db{end}").read_bytes() for end in ends}


def test_the_log_is_read_and_the_evidence_is_left_as_it_was(tmp_path, logged):
    folder = tmp_path / "evidence"
    paths = [saved(folder, name, content) for name, content in logged.items()]
    archive = saved(tmp_path, "phone.zip", zipped(logged))
    for given in ([paths[0]], [folder], paths, [archive]):
        messages, account = read_all(*given)
        expected = [("one", None), ("two", True), ("three", True), ("four", None)]
        assert [(each.text, each.deleted) for each in messages] == expected
        assert not account.problems and not account.notices
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == logged
    for message, source in Reading([folder]):
        name = "sms.db-wal" if message.text == "four" else "sms.db"
        assert message.source_file == source.file == str(folder / name)
        assert source.sha256 == hashlib.sha256(logged[name]).hexdigest()


def test_a_missing_broken_or_lone_log_is_named(tmp_path, logged):
    path = saved(tmp_path, "a/sms.db", logged["sms.db"])
    assert "has no -wal file" in read_all(path)[1].notices[0]
    saved(tmp_path, "a/sms.db-wal", logged["sms.db-wal"][:-100])
    assert "newest messages may be missing" in read_all(path)[1].problems[0].problem
    flipped = bytearray(logged["sms.db-wal"])
    flipped[100] ^= 1
    saved(tmp_path, "a/sms.db-wal", flipped)
    messages, account = read_all(path)
    assert "newest messages may be missing" in account.problems[0].problem
    assert [each.deleted for each in messages] == [None] * 3
    saved(tmp_path, "b/sms.db-wal", logged["sms.db-wal"])
    assert "without its database" in read_all(tmp_path / "b")[1].problems[0].problem


def test_whatsapp_for_android(tmp_path):
    at = UNIX_NOON * 1000
    made(
        tmp_path / "msgstore.db",
        f"""
        CREATE TABLE jid (_id INTEGER PRIMARY KEY, raw_string);
        CREATE TABLE jid_map (lid_row_id, jid_row_id);
        CREATE TABLE chat (_id INTEGER PRIMARY KEY, jid_row_id, subject);
        CREATE TABLE message_forwarded (message_row_id);
        CREATE TABLE message (_id INTEGER PRIMARY KEY, chat_row_id, from_me, sender_jid_row_id,
            timestamp, message_type, text_data);
        INSERT INTO jid VALUES (1, '{JID}'), (2, '1-2@g.us'), (3, '99@lid');
        INSERT INTO jid_map VALUES (3, 1);
        INSERT INTO chat VALUES (1, 1, NULL), (2, 2, 'Quiz');
        INSERT INTO message_forwarded VALUES (3);
        INSERT INTO message VALUES (1, -1, 0, 0, 0, NULL, NULL), (2, 1, 0, 0, {at}, 1, 'The shed'),
            (3, 1, 1, 0, {at}, 0, 'Bins on Monday'), (4, 1, 0, 0, {at}, 15, NULL),
            (5, 2, 0, 3, {at}, 0, 'Round two'), (6, 2, 0, 3, {at}, 7, 'Quiz');
        """,
    )
    book = "CREATE TABLE wa_contacts (jid, display_name); INSERT INTO wa_contacts VALUES"
    made(tmp_path / "wa.db", f"{book} ('{JID}', 'Bea')")
    messages, account = read_all(tmp_path)
    assert [(m.conversation.partition("#")[0], m.author_name, m.forwarded) for m in messages] == [
        ("Bea", "Bea", None),
        ("Bea", "(account owner)", True),
        ("Quiz", "Bea", None),
    ]
    assert {(m.app, m.time) for m in messages} == {("WhatsApp", NOON)}
    assert messages[0].author == messages[2].author == JID
    assert (account.left_out["deleted message"], account.left_out["system line"]) == (1, 2)
    assert not account.problems


@pytest.mark.parametrize(
    "script",
    [
        f"""
        CREATE TABLE messages (_id INTEGER PRIMARY KEY, key_remote_jid, key_from_me, data,
            timestamp, remote_resource, media_wa_type TEXT);
        INSERT INTO messages VALUES (1, '1-2@g.us', 0, 'Hi', {UNIX_NOON}000, '{JID}', '0'),
            (2, '1-2@g.us', 1, 'Hello', {UNIX_NOON}000, '', '0');
        """,
        f"""
        CREATE TABLE ZWACHATSESSION (Z_PK INTEGER PRIMARY KEY, ZCONTACTJID, ZPARTNERNAME);
        CREATE TABLE ZWAGROUPMEMBER (Z_PK INTEGER PRIMARY KEY, ZMEMBERJID);
        CREATE TABLE ZWAMESSAGE (Z_PK INTEGER PRIMARY KEY, ZCHATSESSION, ZGROUPMEMBER, ZISFROMME,
            ZMESSAGEDATE, ZMESSAGETYPE, ZFROMJID, ZTEXT);
        INSERT INTO ZWACHATSESSION VALUES (1, '1-2@g.us', 'Quiz');
        INSERT INTO ZWAGROUPMEMBER VALUES (1, '{JID}');
        INSERT INTO ZWAMESSAGE VALUES (1, 1, 1, 0, {APPLE_NOON}.25, 0, '1-2@g.us', 'Hi'),
            (2, 1, NULL, 1, {APPLE_NOON}.5, 0, NULL, 'Hello');
        """,
    ],
    ids=["older Android", "iOS"],
)
def test_a_whatsapp_group_names_its_member(tmp_path, script):
    messages, _ = read_all(made(tmp_path / "7c7fba66", script))
    assert said(messages) == [(JID, NOON, "Hi"), ("(account owner)", NOON, "Hello")]


def test_two_extractions_of_a_phone_merge(tmp_path):
    rows = [{"text": f"line {n}", "is_from_me": n % 2} for n in range(5)]
    made(tmp_path / "a.db", SMS, *rows[:3])
    made(tmp_path / "b.db", SMS, *rows)
    assert texts(read_all(tmp_path)[0]) == [row["text"] for row in rows]


def test_a_database_that_cannot_be_read_gets_one_line_with_its_cause(tmp_path):
    whole = made(tmp_path / "whole", SMS, {"text": "Hi"}).read_bytes()
    newer = made(tmp_path / "newer", "CREATE TABLE message (body, sent)").read_bytes()
    noise = random.Random(0).randbytes(8_192)
    for name, content, cause in (
        ("sms.db", noise, "encrypted"),
        ("3d0d" * 10, noise, "encrypted"),
        ("msgstore.db.crypt15", noise, "encrypted"),
        ("sms.db", whole[:-4_096], "cut short"),
        ("sms.db", whole[:-10], "cut short"),
        ("sms.db", newer, "version"),
    ):
        [problem] = read_all(saved(tmp_path, name, content))[1].problems
        assert cause in problem.problem


@pytest.mark.parametrize("seed", range(4))
def test_no_damage_crashes_the_reader(tmp_path, seed):
    rng = random.Random(seed)
    whole = made(tmp_path / "whole", f"PRAGMA page_size = 512; {SMS}", *[{"text": "Hi"}] * 9)
    for _ in range(15):
        content = bytearray(whole.read_bytes())
        for _ in range(rng.choice((1, 10))):
            content[rng.randrange(16, len(content))] = rng.randrange(256)
        messages, account = read_all(saved(tmp_path, "sms.db", content))
        assert messages or account.problems


def test_what_came_and_went_within_the_log_is_read(tmp_path):
    path = made(tmp_path / "live.db", SMS, {"text": "one"})
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF")
        for text in ("removed", "unsent", "at 4", "kept"):
            add_sms(database, text)
        database.executescript(
            """DELETE FROM message WHERE text = 'removed';
            UPDATE message SET text = NULL, date_edited = 1 WHERE text = 'unsent';
            UPDATE message SET text = 'at 5' WHERE text = 'at 4';"""
        )
        for end in ("", "-wal"):
            saved(tmp_path, f"a/sms.db{end}", (tmp_path / f"live.db{end}").read_bytes())
    messages, account = read_all(tmp_path / "a")
    assert [(m.wordings, m.deleted, m.source_file.endswith("-wal")) for m in messages] == [
        (("one",), None, False),
        (("removed",), True, True),
        (("unsent",), True, True),
        (("at 4", "at 5"), None, True),
        (("kept",), None, True),
    ]
    assert (account.conversations, {m.author for m in messages}) == (1, {BEA})


@pytest.mark.parametrize(
    "script",
    [
        f"""
        CREATE TABLE jid (_id INTEGER PRIMARY KEY, user, server);
        CREATE TABLE chat (_id INTEGER PRIMARY KEY, jid_row_id);
        CREATE TABLE message (chat_row_id, from_me, timestamp, text_data, origination_flags);
        CREATE TABLE messages (key_remote_jid, key_from_me, timestamp, data, forwarded);
        INSERT INTO jid VALUES (1, '12075550116', 's.whatsapp.net');
        INSERT INTO chat VALUES (1, 1);
        INSERT INTO message VALUES (1, 0, {UNIX_NOON}000, 'a', 1), (1, 0, {UNIX_NOON}001, 'b', 512);
        INSERT INTO messages VALUES ('{JID}', 0, {UNIX_NOON}001, 'b', 512);
        """,
        f"""
        CREATE TABLE messages (key_remote_jid, key_from_me, timestamp, data, forwarded);
        INSERT INTO messages VALUES ('{JID}', 0, 1, 'a', 1), ('{JID}', 0, 2, 'b', 512);
        """,
        f"""
        CREATE TABLE ZWAMESSAGE (ZCHATSESSION, ZISFROMME, ZMESSAGEDATE, ZFROMJID, ZTEXT, ZFLAGS);
        INSERT INTO ZWAMESSAGE VALUES (1, 0, 1, '{JID}', 'a', 192), (1, 0, 2, '{JID}', 'b', 64);
        """,
    ],
    ids=["Android with both tables", "older Android", "iOS"],
)
def test_one_bit_of_whatsapps_flags_marks_a_forward(tmp_path, script):
    messages, _ = read_all(made(tmp_path / "chats", script))
    assert [(m.author, m.text, m.forwarded) for m in messages] == [
        (JID, "a", True),
        (JID, "b", None),
    ]
