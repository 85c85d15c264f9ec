"""Where each message came from, and how far its time can be trusted."""

import hashlib
import json
import random

import pytest
from click.testing import CliRunner

from redshank.cli import main
from redshank.errors import RedshankError
from redshank.readers import ReadOptions, dates
from redshank.readers.chats import whatsapp_wording
from redshank.readers.zones import doubt_about
from redshank.records import Message
from tests.readers.helpers import read_all, saved, zipped

CHAT = "3/16/24, 8:10 PM - Ines: Ladder\nfree?\n11/3/24, 1:30 AM - Kofi: Yes\n"


def test_convert_traces_a_message_to_its_file_hash_and_line(tmp_path):
    path = saved(tmp_path, "chat.zip", zipped({"_chat.txt": CHAT}))
    result = CliRunner().invoke(main, ["convert", str(path), "--trace", "--timezone", "UTC+05:30"])
    row = json.loads(result.stdout.splitlines()[1])
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    assert row["source"] == {"file": str(path), "sha256": digest, "place": "_chat.txt, line 3"}
    assert (row["app"], row["time"]) == ("WhatsApp", "2024-11-02T20:00:00Z")


def test_a_zone_settles_only_the_times_without_one(tmp_path):
    chat = saved(tmp_path, "chat.txt", CHAT)
    table = saved(tmp_path, "a.csv", "time,sender,text\n2024-03-16T22:00:00Z,Bea,Bins\n")
    assert list(map(doubt_about, read_all(chat, table)[0])) == ["no zone", None, "no zone"]
    messages, _ = read_all(chat, table, timezone="America/New_York")
    assert [(each.time, doubt_about(each)) for each in messages] == [
        ("2024-03-16T22:00:00Z", None),
        ("2024-03-17T00:10:00Z", None),
        ("2024-11-03T05:30:00Z", "clock change"),
    ]


@pytest.mark.parametrize("name", ["", "Paris", "Europe", "../x", "UTC+25"])
def test_an_unknown_zone_is_refused(name):
    with pytest.raises(RedshankError, match="is not a time zone"):
        ReadOptions(timezone=name)


def test_a_guessed_date_is_marked(tmp_path):
    content = "time,sender,text\n03/03/2024 10:00,Bea,One\n03/04/2024 10:00,Bea,Two\n"
    path = saved(tmp_path, "a.csv", content)
    assert [each.time_doubt for each in read_all(path)[0]] == [None, "date order"]
    assert [each.time_doubt for each in read_all(path, date_order="dmy")[0]] == [None, None]


def test_what_convert_prints_is_read_back_the_same(tmp_path):
    path = saved(tmp_path, "a.csv", "app,sender,text,deleted\nKik,Bea,One,yes\nKik,Bea,Two,no\n")
    messages, _ = read_all(path)
    assert [(m.app, m.deleted) for m in messages] == [("Kik", True), ("Kik", None)]
    assert messages == [Message(**message.to_dict()) for message in messages]
    lines = "".join(json.dumps(message.to_dict()) + "\n" for message in messages)
    assert read_all(saved(tmp_path, "a.jsonl", lines))[0] == messages


def test_the_quick_way_to_read_a_stamp_equals_the_careful_one():
    rng, taken = random.Random(0), 0
    for _ in range(3_000):
        parts = rng.choices(["3", "03", "12", "14", "31", "99", "00", "2024", "2567"], k=3)
        clock = f"{rng.choice(['0', '9', '09', '12', '13', '24'])}:{rng.choice(['05', '05:59'])}"
        half = rng.choice(["", "", " PM", "am", "\u202fAM"])
        text = f"{rng.choice('./-').join(parts)}{rng.choice([' ', ', '])}{clock}{half}"
        if quick := dates.common_stamp(text):
            taken += 1
            careful = dates.any_stamp(text)
            for order in ("dmy", "mdy", "ymd"):
                assert quick.iso(order) == careful.iso(order), text
    assert taken > 1_000


def test_no_wording_of_whatsapps_takes_the_quick_way():
    kinds = "notices encryption deleted deleted_by media file photo video voice sticker".split()
    for table in whatsapp_wording.languages().values():
        for wording in (each for kind in kinds for each in table.get(kind, ())):
            text = wording.replace("{who}", "Bea")
            assert not whatsapp_wording.is_surely_typed(text.capitalize() + "."), text
