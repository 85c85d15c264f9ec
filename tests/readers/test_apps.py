"""What is particular to each app's export."""

import json
import pickle
from pathlib import Path

import pytest

from redshank.readers import Reading
from tests.readers.helpers import read_all, said, saved, texts, zipped

HIDDEN = "don't tell your parents about this"
SECONDS = 1_710_410_400  # 2024-03-14 10:00 UTC
MS = SECONDS * 1000


@pytest.fixture
def read(tmp_path):
    def read_files(files):
        for name, content in files.items():
            is_raw = isinstance(content, str | bytes)
            saved(tmp_path, name, content if is_raw else json.dumps(content))
        reading, found = Reading([tmp_path]), []
        reading.on_gap = found.append
        for message, _ in reading:
            found.append(message)
        assert not reading.problems
        read_files.shown = [getattr(each, "text", None) or f"[{each.kind}]" for each in found]
        return [each for each in found if hasattr(each, "text")], reading.account

    return read_files


def telegram(*rows, **about):
    base = {"type": "message", "from": "Sam", "from_id": "user1", "text": ""}
    messages = [
        {**base, "id": n, "date_unixtime": str(SECONDS + n), **row} for n, row in enumerate(rows)
    ]
    return {"name": "Sam", "type": "personal_chat", "id": 1, "messages": messages, **about}


def test_telegram_text_in_every_place(read):
    link = {"type": "text_link", "text": "here", "href": "https://example.org/a"}
    blocks = [
        {"type": "heading", "text": {"type": "plain", "text": "Plan"}},
        {"type": "list", "items": [{"blocks": [{"text": ["ne", {"type": "bold", "text": "ts"}]}]}]},
    ]
    chat = telegram(
        {"text": ["see ", link]},
        {"rich_message": {"blocks": blocks}},
        {"rich_message": {"blocks": [{"type": "divider"}]}},
        {"poll": {"question": "When?", "answers": [{"text": "Friday", "voters": 1}]}},
        {"media_type": "voice_message", "file": "(File not included.)"},
        {"photo": "photos/1.jpg", "text": "the shed"},
        {"type": "service", "action": "pin_message"},
    )
    read({"result.json": chat})
    assert read.shown == [
        *("see here (https://example.org/a)", "Plan\nnets", "[unsupported message]"),
        *("When?\nFriday", "[voice note or audio]", "[photo]", "the shed"),
    ]


def test_telegram_old_files_and_utc(read):
    old = {"date_unixtime": None, "date": "2020-01-02T03:04:05", "from_id": 77, "text": "old"}
    new = {"date": "2024-03-14T13:00:01", "text": "new", "reply_to_message_id": 0}
    (first, second), _ = read({"result.json": telegram(old, new)})
    assert (first.author, first.author_name, first.time) == ("77", "Sam", "2020-01-02T03:04:05")
    assert (second.author, second.time, second.reply_to) == ("user1", "2024-03-14T10:00:01Z", "0")
    assert first.author_name == second.author_name


def test_telegram_is_known_before_its_chats_begin(read):
    contacts = {"about": "", "list": [{"first_name": "A" * 50}] * 2000}
    whole = {"about": "", "contacts": contacts, "chats": {"list": [telegram({"text": "hi"})]}}
    assert texts(read({"result.json": whole})[0]) == ["hi"]


def test_two_peoples_telegram_chats_with_one_person_stay_apart(read):
    reply = {"text": "hi", "from": "Ann"}
    chats = {
        f"{n}/result.json": telegram({"text": "hello"}, {**reply, "from_id": f"user{n}"})
        for n in (2, 3)
    }
    assert read(chats)[1].conversations == 2


def test_both_sides_of_a_telegram_chat_are_one(read):
    rows = {"text": "hello"}, {"text": "hi", "from_id": "user2"}
    theirs = telegram(*({**row, "id": 900 + n} for n, row in enumerate(rows)), id=2, name="Ann")
    messages, account = read({"a/result.json": telegram(*rows), "b/result.json": theirs})
    assert (texts(messages), account.conversations) == (["hello", "hi"], 1)


def test_discord_json(read):
    person, bot = {"id": "1", "name": "moss", "nickname": "Moss"}, {"id": "2", "isBot": True}
    embed = {"title": "Score", "fields": [{"name": "Home", "value": "2"}]}
    rows = [
        {"type": "7", "content": "Joined the server."},
        {"type": "46", "content": "a poll ended"},
        {"content": "Pinned a message."},
        {"content": "", "forwardedMessage": {"content": "passed on"}},
        {"content": "", "author": bot, "embeds": [embed]},
        {"content": "https://example.org", "embeds": [embed]},
        {"content": "hi <@1>", "mentions": [person], "attachments": [{"fileName": "a.MP4"}]},
    ]
    base = {"type": "Default", "author": person, "timestamp": "2024-03-14T12:00:00.1234567+02:00"}
    rows = [{**base, "id": str(n), **row} for n, row in enumerate(rows, 1)]
    messages, _ = read({"a.json": {"guild": {}, "channel": {"id": "9"}, "messages": rows[::-1]}})
    assert read.shown == [
        *("a poll ended", "Pinned a message.", "passed on", "Score\nHome\n2"),
        *("https://example.org\n> Score\n> Home\n> 2", "[video]", "hi @Moss"),
    ]
    assert said(messages)[0] == ("Moss", "2024-03-14T10:00:00Z", "a poll ended")


def test_discord_csv_notices_have_no_room_for_words(read):
    bodies = [
        *("Pinned a message.", "Started a call that lasted 3 minutes.", "Added Moss to the group."),
        *(f"Added {HIDDEN} to the group.", f"Changed the channel name: {HIDDEN}"),
    ]
    rows = "".join(f'"Moss#1";"14-Oct-19 11:55 PM";"{body}";"";"";\n' for body in bodies)
    photo = '"Moss#1";"14-Oct-19 11:56 PM";"";"https://example.org/a.png?ex=1";"";\n'
    _, account = read({"a.csv": f"Author;Date;Content;Attachments;Reactions;\n{rows}{photo}"})
    assert read.shown == [*bodies[3:], "[photo]"]
    assert account.left_out["system line"] == 3


def test_a_discord_channel_as_json_and_as_csv_is_read_once(read):
    channel, at = "800000000000000002", "2024-03-14T10:00:00.123"
    row = {"id": "5", "timestamp": f"{at}+00:00", "content": "hi", "author": {"id": "1"}}
    table = f'AuthorID,Author,Date,Content,Attachments,Reactions\n1,moss,{at}0000+00:00,hi,"",""'
    as_json = {"guild": {}, "channel": {"id": channel}, "messages": [row]}
    assert texts(read({"a.json": as_json, f"Crew - general [{channel}].csv": table})[0]) == ["hi"]


def meta(*rows, path="inbox/sam_1", owner="Ann"):
    messages = [
        {"sender_name": "Sam Lee", "timestamp_ms": MS + n * 1000, **row}
        for n, row in enumerate(rows)
    ]
    people = [{"name": "Sam Lee"}, {"name": owner}]
    return {"participants": people, "messages": messages[::-1], "title": "Sam", "thread_path": path}


def test_meta_wording(read):
    typed = [
        *(f"Reacted {HIDDEN} to your message", f"Liked a message {HIDDEN}", "left the group"),
        *(f"{HIDDEN} sent an attachment.", "caf\xe9 à"),
    ]
    thread = meta(
        {"content": "Sam reacted ❤️ to your message ".encode().decode("latin-1")},
        {"content": "Sam sent an attachment.", "share": {"link": "https://example.org"}},
        {"content": "The call ended.", "call_duration": 4},
        {"is_unsent": True},
        {"content": "at six"},
        {"content": "at six (edited)"},
        {"content": "at seven (edited)"},
        *({"content": text} for text in typed),
    )
    _, account = read({"message_1.json": thread})
    assert read.shown == [
        *("[attachment]", "https://example.org", "[deleted message]", "at six", "at seven", *typed)
    ]
    assert (account.left_out["reaction"], account.left_out["system line"]) == (1, 1)


def test_a_meta_download(read):
    root = "your_instagram_activity/messages"
    messages, account = read(
        {
            f"{root}/inbox/sam_1/message_1.json": meta({"content": "one"}),
            f"{root}/inbox/sam_3/message_1.json": meta({"photos": [{}]}, path="inbox/sam_3"),
            f"{root}/message_requests/sam_2/message_1.json": meta({"content": "two"}, path="sam_2"),
            f"{root}/secret_conversations.json": {"ig_secret_conversations": {"devices": []}},
            "posts/your_posts_1.json": [{"timestamp": 1, "data": [{"text": "a post"}]}],
            "other/inbox/sam_1/message_1.json": meta({"content": "one"}, owner="Bo"),
        }
    )
    assert account.conversations == len({each.author for each in messages}) == 3
    assert account.left_out["textless conversation"] == 1


def slack(*rows):
    base = {"type": "message", "user": "U1"}
    return [{**base, "ts": f"{SECONDS + n}.000100", **row} for n, row in enumerate(rows)]


def test_slack_markup_subtypes_and_names(read):
    elements = [{"type": "text", "text": "a <b> "}, {"type": "user", "user_id": "U1"}]
    blocks = [
        {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": elements}]}
    ]
    day = slack(
        {"text": "<@U1> <#C1|crew> <https://example.org/?a=1&amp;b=2|notes> <!here>"},
        {"text": "<http://example.org|example.org> &amp;lt; &quot; &lt;@U1&gt;"},
        {"text": "", "blocks": blocks},
        {"text": "waves", "subtype": "me_message", "user": "U2", "user_profile": {"name": "bo"}},
        {"text": "built", "subtype": "bot_message", "user": None, "username": "ci"},
        {"text": "set the topic", "subtype": "channel_topic"},
    )
    users = [{"id": "U1", "name": "ann", "profile": {"display_name": "", "real_name": "Ann"}}]
    messages, _ = read({"crew/2024-03-14.json": day, "org_users.json": users})
    assert [(each.author_name, each.text) for each in messages] == [
        ("Ann", "@Ann #crew notes (https://example.org/?a=1&b=2) @here"),
        ("Ann", "example.org &lt; &quot; <@U1>"),
        ("Ann", "a <b> @Ann"),
        ("bo", "waves"),
        ("ci", "built"),
    ]


def test_slack_edits_and_deletions(read):
    first, second = slack({"text": "at six"}, {"text": "gone"})
    changed = {"subtype": "message_changed", "text": "at seven", "original": first}
    deleted = {"subtype": "message_deleted", "original": second}
    later = [
        {**row, "type": "message", "ts": f"{SECONDS + 90_000}.0"} for row in (changed, deleted)
    ]
    messages, _ = read({"crew/2024-03-14.json": [first], "crew/2024-03-15.json": later})
    assert said(messages) == [
        ("U1", "2024-03-14T10:00:00Z", "at seven"),
        ("U1", "2024-03-14T10:00:01Z", "gone"),
    ]
    assert [each.earlier for each in messages] == [("at six",), None]
    assert read.shown == ["at seven", "[deleted message]", "gone"]


@pytest.mark.parametrize("is_flagged", [False, True])
def test_slack_folder_names_in_a_zip(read, is_flagged):
    name = "küche" if is_flagged else "kXXche"
    packed = zipped({f"{name}/2024-03-14.json": json.dumps(slack({"text": "hi"}))})
    (message,), _ = read({"export.zip": packed.replace(b"kXXche", "küche".encode())})
    assert message.conversation.startswith("küche#")


def test_snapchat_old_layout_rebuilds_conversations(read):
    def row(key, name, second, text):
        created = f"2022-05-17 18:20:0{second} UTC"
        return {key: name, "Media Type": "TEXT", "Created": created, "Text": text}

    history = {
        "Received Saved Chat History": [row("From", "alba", 3, "c"), row("From", "alba", 1, "a")],
        "Sent Saved Chat History": [
            row("To", "theo", 4, "d"),
            row("To", "alba", 2, "b &amp;&copy="),
        ],
    }
    messages, _ = read({"json/chat_history.json": history, "html/chat_history.html": "<html>"})
    assert [(each.conversation[:4], each.author_name or each.author) for each in messages] == [
        ("alba", "alba"),
        ("alba", "(account owner)"),
        ("alba", "alba"),
        ("theo", "(account owner)"),
    ]
    assert texts(messages) == ["a", "b &&copy=", "c", "d"]


def test_snapchat_in_html_alone_is_a_problem(tmp_path):
    saved(tmp_path, "mydata/html/chat_history.html", "<html>")
    saved(tmp_path, "chat.csv", "from,text\nAnn,hi\n")
    assert "choose JSON" in read_all(tmp_path)[1].problems[0].remedy


def matrix(*rows):
    base = {"type": "m.room.message", "sender": "@a:example.org"}
    events = [
        {**base, "event_id": f"${n}", "origin_server_ts": MS + n, **row}
        for n, row in enumerate(rows)
    ]
    return {"export.json": {"room_name": "Shed", "messages": events}}


def edit(text):
    relation = {"rel_type": "m.replace", "event_id": "$0"}
    return {"body": f"* {text}", "m.new_content": {"body": text}, "m.relates_to": relation}


def test_matrix_edits_count_once_and_only_from_the_author(read):
    messages, _ = read(
        matrix(
            {"content": {"msgtype": "m.text", "body": "at five"}},
            {"content": {"msgtype": "m.emote", "body": "nods"}},
            {"content": edit("at six")},
            {"content": edit("at seven")},
            {"content": edit("forged"), "sender": "@b:example.org"},
        )
    )
    assert [(each.author[1], each.text) for each in messages] == [
        ("a", "at seven"),
        ("a", "nods"),
        ("b", "forged"),
    ]
    assert [each.earlier for each in messages] == [("at five", "at six"), None, None]


def test_matrix_gaps_and_captions(read):
    reply = {"m.relates_to": {"m.in_reply_to": {"event_id": "$0"}}}
    _, account = read(
        matrix(
            {"content": {"msgtype": "m.image", "body": "the shed", "filename": "a.jpg"}},
            {"content": {"msgtype": "m.file", "body": f"{HIDDEN}.pdf"}},
            {"content": {"ciphertext": "AAAA"}, "type": "m.room.encrypted"},
            {"content": {"msgtype": "m.bad.encrypted", "body": HIDDEN}},
            {"content": {"msgtype": "m.text", "body": f"> {HIDDEN}\n\nok", **reply}},
            {"content": {"msgtype": "m.text", "body": "> <@b:example.org> a\n> b\n\nc", **reply}},
            {"content": {"msgtype": "m.text", "body": "> <@b:example.org> a\n\nc"}},
        )
    )
    assert read.shown == [
        *("[photo]", "the shed", "[attachment]", f"{HIDDEN}.pdf", "[undecryptable message]"),
        *("[undecryptable message]", HIDDEN, f"> {HIDDEN}\n\nok", "c", "> <@b:example.org> a\n\nc"),
    ]
    assert account.left_out["undecryptable message"] == 2


def sms(*rows):
    rows = (row.replace(" ", f' date="{MS + n}" ', 1) for n, row in enumerate(rows))
    return {"sms.xml": f"<?xml version='1.0'?><!-- a > b --><smses>{''.join(rows)}</smses>"}


def test_sms_numbers_and_the_owner(read):
    sender = '<addrs><addr type="137" address="+447700900100"/></addrs>'
    messages, account = read(
        sms(
            '<sms address="07700 900123" type="1" contact_name="Hana" body="one"/>',
            '<sms address="+447700900123" type="2" contact_name="Hana" body="two"/>',
            '<sms address="+447700900123" type="3" body="draft"/>',
            '<mms address="00447700900123" msg_box="2">'
            f'<parts><part ct="text/plain" text="three"/></parts>{sender}</mms>',
        )
    )
    assert [(each.author, each.author_name) for each in messages] == [
        ("+447700900123", "Hana"),
        *[("+447700900100", None)] * 2,
    ]
    assert (account.conversations, account.left_out) == (1, {"unsent draft": 1})


def test_sms_ill_formed_text_and_large_media(read):
    video = f'<part ct="video/mp4" data="{"QUJD" * 5_000_000}"/>'
    read(
        sms(
            f'<mms address="1" msg_box="1"><parts>{video}</parts></mms>',
            '<sms address="1" type="1" body="&#xD83C;&#xDF82; &#55356; &#0; &amp;#55356;"/>',
            f"""<sms address="1" type="1" body=' data="{HIDDEN.replace("'", "")}"'/>""",
        )
    )
    assert read.shown[:2] == ["[video]", "🎂 \ufffd \ufffd &#55356;"]
    assert "parents" in read.shown[2]


def test_convokit_without_times_follows_replies_and_loads_no_pickle(read, monkeypatch):
    for name in ("load", "loads"):
        monkeypatch.setattr(pickle, name, lambda *_: pytest.fail("a pickle was loaded"))
    rows = [
        {"id": "c", "root": "a", "reply_to": "b", "timestamp": None},
        {"id": "a", "root": "a", "reply_to": None, "timestamp": None},
        {"id": "b", "root": "a", "reply-to": "a", "timestamp": None},
        {"id": "y", "root": "x", "timestamp": 10},
        {"id": "x", "root": "x", "timestamp": 9},
        {"id": "z", "root": "z", "reply_to": "z"},
    ]
    messages, account = read(
        {
            "utterances.json": [{"user": "u", "text": row["id"], **row} for row in rows],
            "users.json": {"u": {}},
            "conversations.json": {"a": {"meta": {"author": "u", "text": "a title"}}},
            "parse-bin.p": pickle.dumps({}),
        }
    )
    assert [each.text for each in sorted(messages, key=lambda m: m.conversation)] == list("abcxyz")
    assert {each.time for each in messages} == {None}
    assert account.left_out == {"metadata file": 3}


def test_the_reader_in_the_docs_works(read, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/adding-a-format.md").read_text("utf-8")
    names = {}
    exec(page.split("```python")[1].split("```")[0], names)
    monkeypatch.setattr("redshank.readers.FORMATS", (names["Lobby"],))
    post = {"player_id": 7, "sent_ms": MS, "said": "hi", "image": "a.png"}
    messages, _ = read({"lobby.json": {"posts": [{**post, "kind": "notice"}, post]}})
    assert (said(messages), read.shown[0]) == ([("7", "2024-03-14T10:00:00Z", "hi")], "[photo]")
