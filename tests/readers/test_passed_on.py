"""Another's words never pass for the author's, and cards and links give their contacts."""

import base64
import json

import pytest

from redshank.readers.chats.cards import vcard_text
from tests.readers.helpers import read_all, saved
from tests.readers.test_apps import matrix, meta, slack, sms, telegram

WORDS = "bring the nets\nand the cones"
QUOTED = "> bring the nets\n> and the cones"
CARD = (
    "BEGIN:VCARD\r\nVERSION:3.0\r\nN:Lee;Kit;;;\r\nFN:Kit Lee\r\n"
    "item1.TEL;type=CELL;waid=12025550143:+1 202-555-\r\n 0143\r\nEND:VCARD\r\n"
)


def read(folder, files):
    for name, content in files.items():
        saved(folder, name, content if isinstance(content, str) else json.dumps(content))
    messages, account = read_all(folder)
    assert not account.problems
    return messages


def in_telegram(**row):
    return {"result.json": telegram(row)}


def in_slack(**row):
    return {"crew/2024-03-14.json": slack(row), "users.json": [{"id": "U9", "name": "kit"}]}


def in_discord(**row):
    base = {"id": "1", "author": {"id": "1"}, "timestamp": "2024-03-14T10:00:00.5+00:00"}
    return {"a.json": {"guild": {}, "channel": {"id": "9"}, "messages": [{**base, **row}]}}


def in_matrix(**content):
    return matrix({"content": {"msgtype": "m.text", **content}})


def in_meta(**row):
    return {"message_1.json": meta(row)}


def in_sms(body):
    return sms(f"<sms address='1' type='1' body='{body}'/>".replace("\n", "&#10;"))


def in_mms(part, subject=""):
    return sms(f'<mms address="1" msg_box="1" sub="{subject}"><parts><part {part}/></parts></mms>')


def in_snapchat(kind, text):
    row = {"From": "sam", "Media Type": kind, "Created": "2024-03-14 10:00:00 UTC", "Content": text}
    return {"chat_history.json": {"sam": [row]}}


def rich(*sections):
    elements = [
        {"type": f"rich_text_{kind}", "elements": [{"type": "text", "text": text}]}
        for kind, text in sections
    ]
    return [{"type": "rich_text", "elements": elements}]


def forwards(words):
    """Each app's forward of `words`, with the sender that it claims."""
    email = {"filetype": "email", "plain_text": words, "from": [{"address": "kit@example.org"}]}
    in_blocks = [{"message": {"blocks": rich(("section", words))}}]
    famedly = {"com.famedly.app.forwarded": {"sender": "@kit:example.org"}}
    wrapped = {"org.matrix.msc4553.forwarded": {"content": {"msgtype": "m.text", "body": words}}}
    log = {"author": {"name": "Kit"}, "description": words}
    text = words.replace("\n", "&#10;")
    return [
        (in_telegram(text=words, forwarded_from="Kit", forwarded_from_id="user9"), "Kit"),
        (in_telegram(text=words, forwarded_from=None, forwarded_from_id="user9"), "user9"),
        (in_telegram(text=words, forwarded_from=None), None),
        (in_telegram(text=words, saved_from="Crew"), None),
        (
            in_slack(text="", attachments=[{"is_share": True, "author_id": "U9", "text": words}]),
            "kit",
        ),
        (in_slack(attachments=[{"is_msg_unfurl": True, "message_blocks": in_blocks}]), None),
        (in_slack(attachments=[{"is_share": True, "fallback": words}]), None),
        (in_slack(text="", files=[email]), "kit@example.org"),
        (in_discord(content="", forwardedMessage={"content": words}), None),
        (in_discord(forwardedMessage={"embeds": [log]}), "Kit"),
        (in_discord(message_snapshots=[{"message": {"content": words}}]), None),
        (in_discord(content=words, reference={"type": "Forward", "messageId": "7"}), None),
        (in_discord(content="", embeds=[{"description": words}]), None),
        (in_discord(author={"id": "2", "isBot": True}, embeds=[log]), "Kit"),
        (in_matrix(body=words, **famedly), "@kit:example.org"),
        (in_matrix(body=words, **{"m.forwarded": {}}), None),
        (in_matrix(body=f"Forwarded from Kit\n{words}", **wrapped), None),
        (in_meta(share={"share_text": words, "original_content_owner": "kit"}), "kit"),
        (
            in_meta(content=words, share={"share_text": words, "original_content_owner": "kit"}),
            "kit",
        ),
        (in_meta(content="Sam sent an attachment.", share={"share_text": words}), None),
        (in_snapchat("SHARE", words), None),
        (in_mms(f'ct="text/plain" text="{text}"', subject="Fwd:"), None),
    ]


def quotations(words):
    """Each app's comment "look" and quotation of `words`, with the sender that it claims."""
    share = {"is_share": True, "author_name": "Kit", "text": words}
    blocks = [{"type": "paragraph", "text": "look"}, {"type": "quote", "blocks": [{"text": words}]}]
    html = f"<p>look</p>\n<blockquote>\n<p>{words.replace(chr(10), '<br>')}</p>\n</blockquote>\n"
    reply = {"m.relates_to": {"m.in_reply_to": {"event_id": "$gone"}}}
    fallback = "> <@kit:example.org> " + words.replace("\n", "\n> ")
    table = (
        f'AuthorID,Author,Date,Content,Attachments\n1,sam,2024-03-14T10:00:00Z,"look\n>>> {words}",'
    )
    marked = "".join(f"\n&gt;{line}" for line in words.split("\n"))
    utterance = {"id": "a", "conversation_id": "a", "speaker": "sam", "text": f"look{marked}"}
    return [
        (in_telegram(text=["look ", {"type": "blockquote", "text": words}, ""]), None),
        (in_telegram(rich_message={"blocks": blocks}), None),
        (in_slack(text="look", attachments=[share]), "Kit"),
        (
            in_slack(text="look", attachments=[{"from_url": "https://a.example", "text": words}]),
            None,
        ),
        (in_slack(text=f"look{marked}"), None),
        (in_slack(text=f"look\n&gt;&gt;&gt; {words}"), None),
        (
            in_slack(text=f"look {words}", blocks=rich(("section", "look\n"), ("quote", words))),
            None,
        ),
        (in_discord(content=f"look\n>>> {words}"), None),
        (in_discord(content="look", forwardedMessage={"content": words}), None),
        (
            in_discord(content="look", embeds=[{"description": words, "author": {"name": "Kit"}}]),
            "Kit",
        ),
        ({"a.csv": table}, None),
        (in_matrix(body=f"look\n{words}", formatted_body=html), None),
        (in_matrix(body=f"{fallback}\n\nlook", **reply), "@kit:example.org"),
        (
            in_meta(content="look", share={"share_text": words, "original_content_owner": "kit"}),
            "kit",
        ),
        ({"utterances.jsonl": utterance}, None),
    ]


@pytest.mark.parametrize(("files", "sender"), forwards(WORDS))
def test_a_forward_is_marked(tmp_path, files, sender):
    (message,) = read(tmp_path, files)
    assert message.text.removeprefix("Fwd:\n") == WORDS
    assert (message.forwarded, message.forwarded_from, message.reply_to) == (True, sender, None)


@pytest.mark.parametrize(("files", "sender"), quotations(WORDS))
def test_a_comment_stays_the_authors_beside_a_quotation(tmp_path, files, sender):
    (message,) = read(tmp_path, files)
    assert (message.text, message.quoted_from) == (f"look\n{QUOTED}", sender)
    assert not message.is_forward


@pytest.mark.parametrize(
    ("files", "text"),
    [
        (in_telegram(text=[{"type": "blockquote", "text": "a"}, " why?"]), "> a\nwhy?"),
        (in_slack(blocks=rich(("quote", "a"), ("section", "why?"))), "> a\nwhy?"),
        (in_matrix(body="a why?", formatted_body="<blockquote>a</blockquote>why?"), "> a\nwhy?"),
        (in_slack(text="&gt;_&lt; oh no"), ">_< oh no"),
        (in_slack(text="```\n&gt;&gt;&gt; 1\n```\nsee"), "```\n>>> 1\n```\nsee"),
        (in_discord(content="```\n>>> 1\n```\nsee"), "```\n>>> 1\n```\nsee"),
        (in_discord(content="cats >>> dogs"), "cats >>> dogs"),
        (in_discord(type="24", embeds=[{"description": "blocked words"}]), "blocked words"),
        (in_meta(content="at six", share={"share_text": "at six"}), "at six"),
        (in_sms("I liked “the film”"), "I liked “the film”"),
        (
            in_slack(text="see", attachments=[{"fields": [{"title": "A", "value": "b"}]}]),
            "see\nA\nb",
        ),
        (in_slack(attachments=[{"blocks": [{"text": {"type": "mrkdwn", "text": "a"}}]}]), "a"),
        (in_slack(text="a file", file={"initial_comment": {"comment": "mine"}}), "a file\nmine"),
    ],
)
def test_the_authors_own_words_stay_theirs(tmp_path, files, text):
    (message,) = read(tmp_path, files)
    assert (message.text, message.is_forward) == (text, False)


def test_a_slack_file_comment_is_its_writers(tmp_path):
    files = in_slack(
        subtype="file_comment",
        user=None,
        text="<@U9> commented on <@U1>'s file <https://example.org/a|a>: nice",
        file={"user": "U1", "initial_comment": {"user": "U1", "comment": "the shed"}},
        comment={"user": "U9", "comment": "nice"},
    )
    assert [(each.author, each.text) for each in read(tmp_path, files)] == [("U9", "nice")]


def test_a_discord_forward_without_its_words_is_a_gap(tmp_path):
    table = "AuthorID,Author,Date,Content,Attachments\n1,sam,2024-03-14T10:00:00Z,,\n"
    read(tmp_path, {"b.csv": table, **in_discord(reference={"messageId": "7"}), **in_sms("hi")})
    assert read_all(tmp_path)[1].left_out["unsupported message"] == 2


@pytest.mark.parametrize(
    "reaction",
    ["Liked", "Laughed at", "Removed a heart from", "Reacted 😮 to", "\u200a\u200b👍\u200b to"],
)
def test_a_tapback_quotes(tmp_path, reaction):
    (message,) = read(tmp_path, in_sms(f"{reaction} “{WORDS}”"))
    assert message.text.partition("\n")[2] == QUOTED


def test_a_tapback_in_any_language_is_known_by_what_it_repeats(tmp_path):
    long = "bring the nets and the cones, and the flags as well"
    messages = read(
        tmp_path,
        sms(
            f'<sms address="+12025550143" type="1" body="{long}"/>',
            f'<sms address="202-555-0143" type="2" body="A aimé «\xa0{long[:40]}…\xa0»"/>',
            f'<sms address="+12025550143" type="1" body="I said “{long}”"/>',
            f'<sms address="+12025550177" type="2" body="Please “{long}”"/>',
        ),
    )
    assert [(each.text, each.quoted_from) for each in messages[1:]] == [
        (f"A aimé\n> {long[:40]}…", "+12025550143"),
        (f"I said “{long}”", None),
        (f"Please “{long}”", None),
    ]


def contact_details():
    """Exports of one message, with its text and the contact that it gives."""
    link, phone = "https://t.me/kit_example7", "+12025550143"
    card = {"first_name": "Kit", "last_name": "Lee", "phone_number": "+1 202-555-0143"}
    redirect = "https://l.facebook.com/l.php?u=https%3A%2F%2Ft.me%2Fkit_example7&h=AT0"
    profile = {"profile_share_username": "kit_example7", "profile_share_name": "Kit"}
    button = {"type": "button", "text": {"type": "plain_text", "text": "here"}, "url": link}
    cards = [
        in_telegram(contact_information=card),
        in_mms(f'ct="text/x-vCard" data="{base64.b64encode(CARD.encode()).decode()}"'),
        in_slack(files=[{"name": "kit.vcf", "preview": CARD}]),
    ]
    links = [
        in_telegram(text=[{"type": "text_link", "text": "here", "href": link}]),
        in_telegram(inline_bot_buttons=[[{"type": "url", "text": "here", "data": link}]]),
        in_slack(attachments=[{"title": "here", "title_link": link}]),
        in_slack(blocks=[{"type": "actions", "elements": [button]}]),
        in_discord(author={"id": "2", "isBot": True}, embeds=[{"title": "here", "url": link}]),
        in_matrix(body="here", formatted_body=f'<a href="{link}">here</a>'),
    ]
    return [
        *((files, "> Kit Lee\n+1 202-555-0143", phone) for files in cards),
        *((files, f"here ({link})", "kit_example7") for files in links),
        (in_meta(share={"link": redirect}), link, "kit_example7"),
        (in_meta(share={"link": link, "share_text": "Kit"}), f"{link}\n> Kit", "kit_example7"),
        (in_meta(share=profile), "> Kit\nhttps://www.instagram.com/kit_example7", "kit_example7"),
        (in_snapchat("SHARE", link), link, "kit_example7"),
    ]


@pytest.mark.parametrize(("files", "text", "_"), contact_details())
def test_cards_and_links_are_written_out(tmp_path, files, text, _):
    (message,) = read(tmp_path, files)
    assert (message.text, message.is_forward) == (text, False)


def test_vcards_of_every_version():
    old = (
        "BEGIN:VCARD\nVERSION:2.1\nN;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:Ro=C3=9F;J=\n=C3=B6rg\n"
        "TEL;CELL:07700 900123\nPHOTO;ENCODING=BASE64:QUJD\n QUJD\n\nEND:VCARD\n"
    )
    new = (
        'BEGIN:VCARD\nVERSION:4.0\nFN:Kit\nNOTE:one\\ntwo\nTEL;TYPE="a:b";VALUE=uri:tel:+12025550143\n'
        "EMAIL:kit@example.org\nTEL:words in the wrong place\n"
        "X-SOCIALPROFILE;type=snapchat:x-apple:kit_example7\nEND:VCARD"
    )
    assert vcard_text(f"\ufeff{old}{new}").split("\n") == [
        *("> Jörg Roß", "07700 900123", "> Kit", "> one", "> two", "+12025550143"),
        *("kit@example.org", "> words in the wrong place", "snapchat: kit_example7"),
    ]
    assert vcard_text("TEL:+12025550143") == ""
