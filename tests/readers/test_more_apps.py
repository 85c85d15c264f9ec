"""TikTok, LINE, Google Chat and Discord's data package."""

import json

import pytest

from tests.readers.helpers import read_all, said, saved, texts, zipped


def test_tiktok_has_its_chats_far_into_the_file(tmp_path):
    rows = [
        {"Date": "2024-03-14 09:05:00", "From": who, "Content": text}
        for who, text in (("ines", "Yes"), ("kofi", "Ladder free?"))
    ]
    data = {
        "Activity": {"Favorite Effects": {"List": ["x" * 100] * 1_000}},
        "Direct Messages": {"Chat History": {"ChatHistory": {"Chat History with kofi:": rows}}},
    }
    messages, _ = read_all(saved(tmp_path, "user_data.json", json.dumps(data)))
    at = "2024-03-14T09:05:00Z"
    assert said(messages) == [("kofi", at, "Ladder free?"), ("ines", at, "Yes")]
    assert [message.from_owner for message in messages] == [False, True]


@pytest.mark.parametrize(
    ("top", "clock", "photo", "unsent"),
    [
        (
            "[LINE] Chat history with Kofi\nSaved on: 03/15/2023, 10:00\n\nSat, 03/04/2023",
            "9:05PM",
            "[Photo]",
            "Kofi unsent a message.",
        ),
        (
            "[LINE] Kofiとのトーク履歴\n保存日時：2023/03/15 10:00\n\n2023/03/04(土)",
            "21:05",
            "[写真]",
            "Kofiがメッセージの送信を取り消しました",
        ),
        (
            "[LINE] Chat history with Kofi\n\n2023.03.04 Saturday",
            "午後9:05",
            "[Photo]",
            "\tKofi unsent a message.",
        ),
    ],
)
def test_line(tmp_path, top, clock, photo, unsent):
    entries = [
        'Ines\t"Bring ""the"" nets\n\n3/5/2023\n08:00\tBea\tcones"',
        f"Kofi\t{photo}",
        unsent,
    ]
    entries += ['Kofi\t"left open', "Bea joined the group.", "Ines\tOK"]
    content = "\n".join([top, *(f"{clock}\t{entry}" for entry in entries), ""])
    messages, account = read_all(saved(tmp_path, "chat.txt", content.replace("\n", "\r\n")))
    at = "2023-03-04T21:05:00"
    assert said(messages) == [
        ("Ines", at, 'Bring "the" nets\n\n3/5/2023\n> 08:00\tBea\tcones'),
        ("Kofi", at, '"left open'),
        ("Ines", at, "OK"),
    ]
    assert messages[0].conversation.startswith("Kofi#")
    assert {"media placeholder", "deleted message", "system line"} <= account.left_out.keys()
    assert not account.problems


def test_line_goes_from_day_to_day(tmp_path):
    content = "2023/03/14(Tue)\n09:05\tInes\tOne\nand two\n\n2023/03/15(Wed)\n08:00\tKofi\tThree\n"
    assert said(read_all(saved(tmp_path, "chat.txt", content))[0]) == [
        ("Ines", "2023-03-14T09:05:00", "One\nand two"),
        ("Kofi", "2023-03-15T08:00:00", "Three"),
    ]


def test_google_chat(tmp_path):
    ines, at = (
        {"name": "Ines", "email": "ines@example.com"},
        "Tuesday, March 14, 2023 at 3:20:00\u202fPM UTC",
    )
    rows = [
        {
            "creator": ines,
            "text": "At 5",
            "previous_message_versions": [{"text": "At 4", "created_date": at}],
            "topic_id": "t",
        },
        {
            "creator": ines,
            "created_date": at,
            "text": "Yes",
            "quoted_message_metadata": {"creator": {"name": "Kofi"}, "text": "Nets?"},
        },
        {"creator": ines, "created_date": at, "message_state": "DELETED"},
    ]
    saved(tmp_path, "Space A/messages.json", json.dumps({"messages": rows}))
    saved(tmp_path, "Space A/group_info.json", json.dumps({"name": "Quiz", "members": [ines]}))
    (edited, reply), account = read_all(tmp_path)
    assert (edited.wordings, edited.time) == (("At 4", "At 5"), "2023-03-14T15:20:00Z")
    assert (reply.author, reply.text, reply.quoted_from) == (ines["email"], "> Nets?\nYes", "Kofi")
    assert reply.conversation.startswith("Quiz#")
    assert (account.left_out["deleted message"], account.problems) == (1, [])


def package(owner, name, content):
    return zipped(
        {
            "Account/user.json": json.dumps({"id": owner, "username": f"user{owner}"}),
            "Messages/index.json": json.dumps({"9": "Direct Message"}),
            "Messages/c9/channel.json": json.dumps({"id": "9", "recipients": ["1", "2"]}),
            f"Messages/c9/{name}": content,
        }
    )


def test_a_discord_package_says_that_it_is_one_side(tmp_path):
    id_ = (1_710_590_400_000 - 1_420_070_400_000) << 22
    rows = [{"ID": id_, "Timestamp": "2024-03-16 08:00:00", "Contents": "Ladder free?"}]
    first = saved(tmp_path, "a.zip", package("1", "messages.json", json.dumps(rows)))
    [message], account = read_all(first)
    assert (message.author, message.to, message.time) == ("1", "2", "2024-03-16T12:00:00Z")
    assert "(sent messages only)" in message.conversation
    assert "only what its owner sent" in account.notices[0]

    table = "ID,Timestamp,Contents,Attachments\n7,2024-03-16 12:01:00.000000+00:00,Yes,\n"
    messages, _ = read_all(first, saved(tmp_path, "b.zip", package("2", "messages.csv", table)))
    assert texts(messages) == ["Ladder free?", "Yes"]
    assert {each.conversation.partition("#")[0] for each in messages} == {"Direct Message"}


@pytest.mark.parametrize("layout", ["{} UTC {}: {}\n", "Date: {}\nFrom: {}\nContent: {}\n\n"])
def test_tiktoks_download_as_text(tmp_path, layout):
    def chat(other, *rows):
        lines = (layout.format(f"2024-03-14 09:0{minute}:00", *row) for minute, *row in rows)
        return f">>> Chat History with {other}::\n\n{''.join(lines)}\n"

    content = chat("kofi", (6, "ines", "Yes:\nat six"), (5, "kofi", "Ladder free?"))
    path = saved(tmp_path, "Direct Messages.txt", content + chat("bea", (7, "bea", "Bins")))
    messages, account = read_all(path)
    assert said(messages) == [
        ("kofi", "2024-03-14T09:05:00Z", "Ladder free?"),
        ("ines", "2024-03-14T09:06:00Z", "Yes:\nat six"),
        ("bea", "2024-03-14T09:07:00Z", "Bins"),
    ]
    assert (account.conversations, messages[1].from_owner, account.problems) == (2, True, [])
