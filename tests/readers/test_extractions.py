"""Forensic tools' reports and tables."""

import io
from datetime import datetime

import openpyxl
import pytest

from tests.readers.helpers import read_all, said, saved, zipped
from tests.readers.phones import BEA, KOFI

JID, OWN = "12075550116@s.whatsapp.net", "12075550142@s.whatsapp.net"


def workbook(folder, **sheets):
    book, content = openpyxl.Workbook(write_only=True), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return saved(folder, "report.xlsx", content.getvalue())


def test_a_cellebrite_workbook(tmp_path):
    header = "Chat #,Name,Source,Account,From,Body,Label,Timestamp: Date,Timestamp: Time"
    when = ["3/16/2024", "3/16/2024 8:10:00 PM(UTC-4)"]
    chats = [
        ["Chats (1)"],
        [*header.split(","), "Deleted - Instant Message"],
        [1, "Quiz", "WhatsApp", OWN, "System Message System Message", "Encrypted", None, *when],
        [1, "Quiz", "WhatsApp", OWN, f"{JID} Bea Ray", "Round\ntwo", "Forwarded", *when],
        [1, "Quiz", "WhatsApp", OWN, f"{OWN} Ines", "Oops", None, *when, "Deleted"],
    ]
    texts = [
        ["#", "Parties", "Date", "Time", "Folder", "Message", "Deleted"],
        [1, f"From: {KOFI} Kofi", *when, "Inbox", "Ladder free?"],
        [2, f"To: {KOFI} Kofi", *when, "Sent", "Yes"],
    ]
    messages, account = read_all(workbook(tmp_path, Chats=chats, SMS=texts))
    assert [(m.author_name, m.from_owner, m.app, m.source_place) for m in messages] == [
        ("Bea Ray", False, "WhatsApp", "Chats, row 4"),
        ("Ines", True, "WhatsApp", "Chats, row 5"),
        ("Kofi", False, "SMS", "SMS, row 2"),
        ("(account owner)", True, "SMS", "SMS, row 3"),
    ]
    assert [(m.author, m.forwarded, m.deleted) for m in messages[:2]] == [
        (JID, True, None),
        (OWN, None, True),
    ]
    assert {m.time for m in messages} == {"2024-03-17T00:10:00Z"}
    assert (account.conversations, account.problems) == (2, [])


@pytest.mark.parametrize(
    ("zone", "time"),
    [
        ("UTC+02:00 (d/M/yyyy)", "2024-04-03T08:00:00Z"),
        ("UTC-05:00 (M/d/yyyy)[DST]", "2024-03-04T10:00:00"),
    ],
)
def test_axioms_header_gives_the_zone_and_the_date_order(tmp_path, zone, time):
    rows = [
        ["Sender", "Recipient", f"Message Sent Date/Time - {zone}", "Message", "Direction"],
        ["Local User <phone.zip>", BEA, "3/4/2024 10:00:00 AM", "Ladder free?", "Sent"],
        [BEA, "Local User <phone.zip>", "3/4/2024 10:00:00 AM", "Yes", "Received"],
        [KOFI, "Local User <phone.zip>", datetime(2024, 5, 6, 7), "Bins", "Received"],
    ]
    messages, account = read_all(workbook(tmp_path, Android_SMS=rows))
    assert said(messages)[:2] == [("(account owner)", time, "Ladder free?"), (BEA, time, "Yes")]
    assert (account.conversations, account.notices, messages[0].app) == (2, [], "SMS")


@pytest.mark.parametrize(
    ("table", "author", "app"),
    [
        (
            "Message Timestamp|Message|Service|Message Direction|Account|Chat Contact ID|Chat ID\n"
            f"@|Hi|SMS|Incoming|P:+12075550142|{BEA}|1\n@|Yo|SMS|Outgoing|P:+12075550142|{BEA}|1",
            BEA,
            "SMS",
        ),
        (
            "Timestamp|Direction|Sender Name|Message|From ID|To ID|Starred?\n"
            f"@|Incoming|Bea|Hi|{JID}||0\n@|Outgoing|Local User|Yo||{JID}|0",
            JID,
            "WhatsApp",
        ),
        (
            "Message Timestamp|Other Participant WA User Name|Sending Party JID|Message Direction"
            f"|Message|Local Path To Media\n@|Bea|{JID}|Incoming|Hi|\n@|Bea||Outgoing|Yo|",
            JID,
            "WhatsApp",
        ),
        (
            "Date|MSG ID|Thread ID|Address|Date sent|Type|Body\n"
            f"@|1|4|{BEA}||Received|Hi\n@|2|4|2075550116||Sent|Yo",
            BEA,
            "SMS",
        ),
        (
            "Message Timestamp|Text|From Me|Sender|Chat Contact ID|Service|Chat ID\n"
            f"@|Hi|0|{BEA}|chat123456789|SMS|1\n@|Yo|1||chat123456789|SMS|1",
            BEA,
            "SMS",
        ),
        (
            "Timestamp|Sender Name|From ID|Receiver|To ID|Message|Starred?\n"
            f"@|Bea|{JID}|Local User||Hi|0\n@|Local User||Bea|{JID}|Yo|0",
            JID,
            "WhatsApp",
        ),
        (
            "Message Timestamp|Message ID|Recipients|Direction|Message|Group Sender|Attachment\n"
            f"@|1-2@g.us|x|Incoming|Hi|{JID}|\n@|1-2@g.us|x|Outgoing|Yo|1-2@g.us|",
            JID,
            "WhatsApp",
        ),
    ],
    ids=[
        *("iLEAPP SMS", "iLEAPP WhatsApp", "ALEAPP WhatsApp", "ALEAPP SMS"),
        *("iLEAPP group", "older iLEAPP WhatsApp", "older ALEAPP WhatsApp"),
    ],
)
def test_a_leapp_table(tmp_path, table, author, app):
    content = table.replace("\n@", "\n2024-03-16 12:00:00").replace("|", "\t")
    path = saved(tmp_path, "a.tsv", f"\ufeff{content}\n")
    (incoming, outgoing), account = read_all(path, timezone="Asia/Tokyo")
    assert (incoming.author, incoming.from_owner, incoming.app) == (author, False, app)
    assert said([outgoing]) == [("(account owner)", "2024-03-16T12:00:00Z", "Yo")]
    assert (account.conversations, account.problems) == (1, [])


def test_the_tables_of_one_aleapp_report_are_one_phone(tmp_path):
    top, at = "Date|MSG ID|Thread ID|Date sent", "2024-03-16 12:00:0"
    tables = {
        "sms": f"{top}|Type|Address|Body\n{at}1|1|4||Received|{BEA}|Hi\n{at}4|2|4||Sent|{BEA}|Bye",
        "mms": f"{top}|From|To|Body\n{at}2|1|4||insert-address-token|{BEA}|Yo\n"
        f"{at}3|2|4||{BEA}||/data/user_de/0/telephony/app_parts/PART_1.jpg",
        "both": f"{top}|Direction|Address|Body\n{at}1|1|4||Received|{BEA}|Hi",
    }
    for name, table in tables.items():
        saved(tmp_path, f"_TSV Exports/{name}.tsv", table.replace("|", "\t"))
    messages, account = read_all(tmp_path)
    assert [(m.text, m.from_owner) for m in messages] == [
        ("Hi", False),
        ("Yo", True),
        ("Bye", True),
    ]
    assert (account.conversations, len({m.author for m in messages})) == (1, 2)
    assert account.left_out == {"media placeholder": 1, "repeated message": 1}


def test_an_axiom_sheet_that_names_only_the_partner(tmp_path):
    header = "Received Date/Time - UTC+01:00 (dd/MM/yyyy)"
    rows = [
        ["Partner", "Partner Name", "Message", "Message Direction", header],
        [BEA, "Bea", "Hi", "Incoming", "04/03/2024 21:00:00"],
        ["(207) 555-0116", "Bea", "Yo", "Outgoing", "04/03/2024 21:01:00"],
    ]
    messages, account = read_all(workbook(tmp_path, Android_SMS=rows))
    assert said(messages) == [
        ("Bea", "2024-03-04T20:00:00Z", "Hi"),
        ("(account owner)", "2024-03-04T20:01:00Z", "Yo"),
    ]
    assert (messages[0].author, account.conversations) == (BEA, 1)


def model(type_, *inner, state="Intact", **fields):
    values = (
        f'<field name="{k}"><value><![CDATA[{v}]]></value></field>' for k, v in fields.items()
    )
    return f'<model type="{type_}" deleted_state="{state}">{"".join((*values, *inner))}</model>\n'


def under(name, *models):
    return f'<multiModelField name="{name}">{"".join(models)}</multiModelField>'


def report():
    bea = model("Party", Identifier=JID, Name="Bea", IsPhoneOwner="False")
    owner = model("Party", Identifier=OWN, IsPhoneOwner="True")
    at = {"TimeStamp": "2024-03-16T08:00:00.000-04:00"}
    hello = model("InstantMessage", under("From", bea), Body="Hi <3\x01", **at)
    photo = under("Attachments", model("Attachment", ContentType="image/jpeg"))
    said = (
        hello,
        model("InstantMessage", under("From", owner), Body="Oops", state="Deleted", **at),
        model("InstantMessage", under("From", bea), photo, **at),
    )
    related = f"<RelatedModels>{hello}</RelatedModels>"
    people = under("Participants", bea, owner)
    chat = model("Chat", people, under("Messages", *said), related, Source="WhatsApp")
    kofi = under("Parties", model("Party", Identifier=KOFI, Role="From"))
    sms = model("SMS", kofi, Body="Bins", Folder="Inbox", **at)
    email = model("Email", Body="Not a chat")
    root = '<project xmlns="http://pa.cellebrite.com/report/2.0">'
    return f"{root}<decodedData>{chat}{email}{sms}</decodedData></project>"


def test_a_ufdr(tmp_path):
    members = {"report.xml": report(), "files/Database/chat.db": "encrypted"}
    messages, account = read_all(saved(tmp_path, "phone.ufdr", zipped(members)))
    assert [(m.author, m.text, m.app, m.from_owner, m.deleted) for m in messages] == [
        (JID, "Hi <3\ufffd", "WhatsApp", False, None),
        (OWN, "Oops", "WhatsApp", True, True),
        (KOFI, "Bins", "SMS", False, None),
    ]
    assert {m.time for m in messages} == {"2024-03-16T12:00:00Z"}
    assert messages[0].conversation.startswith("Bea#")
    assert messages[0].source_place == "report.xml, line 3"
    assert account.left_out == {"media placeholder": 1, "extracted file": 1}
    assert not account.problems


def test_a_ufdrs_forwards_cards_and_numbers_in_two_spellings(tmp_path):
    bea = under("From", model("Party", Identifier=BEA))
    original = under("OriginalSender", model("Party", Identifier=KOFI, Name="Kofi"))
    forward = under("MessageExtraData", model("ForwardedMessageData", original))
    copy = under("EmbeddedInstantMessage", model("InstantMessage", Body="Bins on Monday"))
    card = model("Contact", under("Entries", model("PhoneNumber", Value=KOFI)), Name="Kofi")
    notice = under("MessageExtraData", model("MessageLabel", Label="System"))
    dialled = under("To", model("Party", Identifier="(207) 555-0116"))
    said = (
        model("InstantMessage", bea, forward, copy, Folder="Inbox"),
        model("InstantMessage", bea, under("SharedContacts", card), Folder="Inbox"),
        model("InstantMessage", bea, notice, Body="Encrypted"),
        model("InstantMessage", dialled, Body="Thanks", Folder="Sent"),
    )
    content = f"<project><decodedData>{''.join(said)}</decodedData></project>"
    messages, account = read_all(saved(tmp_path, "report.xml", content))
    assert [(m.text, m.forwarded_from) for m in messages] == [
        ("Bins on Monday", "Kofi"),
        (f"> Kofi\n{KOFI}", None),
        ("Thanks", None),
    ]
    assert (account.conversations, account.left_out) == (1, {"system line": 1})


def test_a_report_that_is_cut_short_is_read_up_to_the_cut(tmp_path):
    messages, account = read_all(saved(tmp_path, "report.xml", report().partition("Oops")[0]))
    assert len(messages) == 1
    assert account.problems[0].problem == "is cut short"
