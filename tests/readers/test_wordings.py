"""An edit erases nothing, and neither does merging two copies of a chat."""

import json
import random
from itertools import pairwise

import pytest

from redshank.readers.chats.fields import relays_and_edits_in_cells
from redshank.records import MAX_WORDINGS
from tests.readers import exports
from tests.readers.helpers import read_all, saved
from tests.readers.test_apps import SECONDS, edit, matrix, slack, telegram
from tests.readers.test_exports import given, talk
from tests.readers.test_passed_on import in_discord, read


def wordings(messages):
    return [each.wordings for each in messages]


def slack_edits(rng, said):
    """The records of one message's edits, in any of Slack's three layouts."""
    (first,) = slack({"text": said[0]})
    rows = []
    for n, (old, new) in enumerate(pairwise(said), 1):
        before, after = {**first, "text": old}, {**first, "text": new}
        layouts = [
            {"text": new, "user": "U1", "previous": {"text": old}, "original_ts": first["ts"]},
            {"text": new, "user": "UADMIN", "original": before},
            {"message": after, "previous_message": before},
        ]
        about = {"type": "message", "subtype": "message_changed", "ts": f"{SECONDS + n}.000000"}
        rows.append(about | rng.choice(layouts))
    last = {**first, "text": said[-1], "edited": {"ts": f"{SECONDS + len(rows)}.000000"}}
    return rows + rng.choice([[], [first], [last]])


def test_slack_keeps_every_wording_in_order(tmp_path):
    for seed in range(20):
        rng = random.Random(seed)
        said = [f"at {n} &amp; later" for n in range(rng.randint(2, 6))]
        rows = slack_edits(rng, said)
        rng.shuffle(rows)
        (message,) = read(tmp_path / str(seed), {"crew/2024-03-14.json": rows})
        assert message.wordings == tuple(each.replace("&amp;", "&") for each in said), seed
        assert (message.author, message.time) == ("U1", "2024-03-14T10:00:00Z"), seed


@pytest.mark.parametrize(
    "deletion",
    [
        {"subtype": "message_deleted", "text": ""},
        {"subtype": "message_changed", "message": {"subtype": "tombstone", "text": "Deleted."}},
    ],
)
def test_slack_keeps_what_was_edited_and_then_deleted(tmp_path, deletion):
    about = {"original_ts": f"{SECONDS}.000100"}
    rows = slack(
        {"subtype": "message_changed", "previous": {"text": "one"}, "text": "two", **about},
        {**deletion, "previous": {"text": "two"}, **about},
    )
    assert wordings(read(tmp_path, {"crew/2024-03-14.json": rows})) == [("one", "two")]
    assert read_all(tmp_path)[1].left_out == {"deleted message": 1}


def test_a_comment_edited_away_is_still_the_authors_and_the_share_is_not(tmp_path):
    share = {"attachments": [{"is_share": True, "author_name": "Kit", "text": "nets"}]}
    (first,) = slack({"text": "look", **share})
    rows = slack(first, {"subtype": "message_changed", "original": first, "text": "", **share})
    (message,) = read(tmp_path, {"crew/2024-03-14.json": rows})
    assert (message.wordings, message.quoted_from) == (("look\n> nets", "> nets"), "Kit")
    assert not message.is_forward


def test_more_edits_than_a_message_holds_are_all_kept(tmp_path):
    said = [f"at {n}" for n in range(MAX_WORDINGS + 5)]
    rows = [{"content": {"body": said[0]}}, *({"content": edit(text)} for text in said[1:])]
    first, second = read(tmp_path, matrix(*rows))
    assert [*first.wordings, *second.wordings] == said


@pytest.mark.parametrize(
    "write",
    [
        each
        for each in exports.WRITERS
        if each.__name__ in "telegram instagram messenger slack snapchat matrix".split()
    ],
)
@pytest.mark.parametrize("edited", range(5))
def test_exports_from_before_and_after_an_edit_give_one_message(tmp_path, write, edited):
    after = talk("Ann: hi", "Bo: hello", "Ann: at six", "Bo: where", "Ann: the shed", "Bo: ok")
    before = after[:-1]
    before[edited] = before[edited]._replace(text="first try")
    paths = [
        given(tmp_path / str(n), random.Random(1), write(random.Random(2), copy))
        for n, copy in enumerate((before, after))
    ]
    expected = [("first try",) * (n == edited) + (each.text,) for n, each in enumerate(after)]
    assert wordings(read_all(*paths)[0]) == wordings(read_all(*paths[::-1])[0]) == expected


def test_discord_dates_its_edits(tmp_path):
    new = in_discord(content="at seven", timestampEdited="2024-03-14T11:00:00+00:00")["a.json"]
    messages = read(tmp_path, {"0.json": new, **in_discord(content="at six")})
    assert wordings(messages) == [("at six", "at seven")]


def test_whatsapp_marks_which_message_of_a_minute_was_edited(tmp_path):
    def chat(*said):
        opening = "14/03/2024, 09:00 - Bo: hi\n14/03/2024, 09:01 - Ann: hello\n"
        return opening + "".join(f"14/03/2024, 10:00 - Ann: {text}\n" for text in said)

    after = chat("one", "at seven <This message was edited>", "three")
    messages = read(tmp_path, {"a/chat.txt": after, "b/chat.txt": chat("one", "at six")})
    assert wordings(messages)[2:] == [("one",), ("at six", "at seven"), ("three",)]


def group(*rows):
    return telegram(*rows, type="private_group")


def test_two_phones_number_an_edited_message_differently(tmp_path):
    second = {"date_unixtime": str(SECONDS + 1)}
    before = group({"text": "hi"}, {"text": "at six"}, {"text": "deleted since", **second})
    new = {"text": "at seven", "id": 71, "edited_unixtime": str(SECONDS + 9)}
    after = group({"text": "hi", "id": 70}, new)
    messages = read(tmp_path, {"a/result.json": after, "b/result.json": before})
    assert sorted(wordings(messages)) == [("at six", "at seven"), ("deleted since",), ("hi",)]


def test_two_messages_of_one_second_are_no_edit(tmp_path):
    one, other = group({"text": "hi"}, {"text": "a"}), group({"text": "hi"}, {"text": "b", "id": 9})
    messages = read(tmp_path, {"a/result.json": one, "b/result.json": other})
    assert wordings(messages) == [("hi",), ("a",), ("b",)]


@pytest.mark.parametrize("marked", ["a", "c"])
def test_a_forward_in_either_copy_stays_one(tmp_path, marked):
    copies = {
        f"{marked}/result.json": group({"text": "nets", "forwarded_from": "Kit"}),
        "b/result.json": group({"text": "nets"}),
    }
    (message,) = read(tmp_path, copies)
    assert (message.wordings, message.forwarded_from) == (("nets",), "Kit")


def test_a_preview_that_one_copy_lacks_is_no_edit(tmp_path):
    link = "https://example.org"
    with_preview = in_discord(content=link, embeds=[{"title": "Nets", "url": link}])["a.json"]
    for name in ("0.json", "b.json"):
        files = {name: with_preview, **in_discord(content=link)}
        assert wordings(read(tmp_path / name, files)) == [(f"{link}\n> Nets",)]


def line(**fields):
    return json.dumps({"conversation": "c", "author": "a", "text": "t", **fields}) + "\n"


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"forwarded": "TRUE", "earlier": "x"}, {"forwarded": True, "earlier": ("x",)}),
        ({"forwarded": 0, "quoted_from": 7}, {"forwarded": False, "quoted_from": "7"}),
        ({"forwarded_from": "Nan", "earlier": None}, {"forwarded_from": "Nan"}),
    ],
)
def test_message_json_takes_the_markers(tmp_path, fields, expected):
    (message,), account = read_all(saved(tmp_path, "chat.jsonl", line(**fields)))
    assert message.to_dict() == {"conversation": "c", "author": "a", "text": "t", **expected}
    assert not account.problems


@pytest.mark.parametrize("fields", [{"forwarded": "maybe"}, {"forwarded_from": {"name": "Kit"}}])
def test_a_bad_marker_is_a_problem_and_a_forward(tmp_path, fields):
    (message,), account = read_all(saved(tmp_path, "chat.jsonl", line(**fields)))
    assert message.is_forward
    assert f'"{next(iter(fields))}" must be' in account.problems[0].problem


@pytest.mark.parametrize(
    ("cell", "earlier"),
    [
        *((cell, ("a, b", "it's")) for cell in ('["a, b", "it\'s"]', "['a, b' \"it's\"]")),
        *((cell, (cell,)) for cell in ("a, b", "[a]", "['a'] or b")),
        *((cell, None) for cell in ("[]", "", "NaN")),
    ],
)
def test_earlier_wordings_in_a_cell(cell, earlier):
    assert relays_and_edits_in_cells({"earlier": cell}).get("earlier") == earlier


def test_a_row_edited_to_nothing_keeps_its_wordings(tmp_path):
    table = "author,text,earlier\na,,\"['one', 'two']\"\nb,,[]\n"
    assert wordings(read(tmp_path, {"chat.csv": table})) == [("one", "two")]
