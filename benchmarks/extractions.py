"""`redshank convert` on generated phone extractions of two sizes: time and peak memory."""

import argparse
import io
import sqlite3
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from pathlib import Path

import openpyxl
from openpyxl.xml.constants import SHARED_STRINGS

from benchmarks.convert import convert, talk

CHATS = 100
APPLE_EPOCH = 978_307_200

_SMS = """
CREATE TABLE handle (ROWID INTEGER PRIMARY KEY, id);
CREATE TABLE chat (ROWID INTEGER PRIMARY KEY, chat_identifier);
CREATE TABLE message (ROWID INTEGER PRIMARY KEY, guid, text, handle_id, date, is_from_me, service);
CREATE TABLE chat_message_join (chat_id INTEGER, message_id INTEGER);
"""
_MSGSTORE = """
CREATE TABLE jid (_id INTEGER PRIMARY KEY, raw_string);
CREATE TABLE chat (_id INTEGER PRIMARY KEY, jid_row_id);
CREATE TABLE message (_id INTEGER PRIMARY KEY, key_id, text_data, chat_row_id, timestamp, from_me);
INSERT INTO jid SELECT ROWID, substr(id, 2) || '@s.whatsapp.net' FROM sms.handle;
INSERT INTO chat SELECT ROWID, ROWID FROM sms.handle;
INSERT INTO message SELECT ROWID, guid, text, handle_id, date / 1000000 + 978307200000, is_from_me
FROM sms.message;
"""
_CHAT_STORAGE = """
CREATE TABLE ZWACHATSESSION (Z_PK INTEGER PRIMARY KEY, ZCONTACTJID);
CREATE TABLE ZWAMESSAGE (
    Z_PK INTEGER PRIMARY KEY, ZSTANZAID, ZTEXT, ZCHATSESSION, ZMESSAGEDATE, ZISFROMME
);
INSERT INTO ZWACHATSESSION SELECT ROWID, substr(id, 2) || '@s.whatsapp.net' FROM sms.handle;
INSERT INTO ZWAMESSAGE SELECT ROWID, guid, text, handle_id, date / 1000000000, is_from_me
FROM sms.message;
"""
_FIELD = '<field name="{}" type="String"><value type="String"><![CDATA[{}]]></value></field>\n'


def number_of(chat: int) -> str:
    return f"+120755501{chat:02}"


def sms_db(path: Path, messages: int) -> None:
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(_SMS)
        for table in ("handle", "chat"):
            people = ((chat, number_of(chat)) for chat in range(CHATS))
            database.executemany(f"INSERT INTO {table} VALUES (?, ?)", people)
        rows = (
            (n, f"guid-{n}", text, n % CHATS, (seconds - APPLE_EPOCH) * 10**9, person % 2)
            for n, seconds, person, text in islice(talk(), messages)
        )
        database.executemany("INSERT INTO message VALUES (?, ?, ?, ?, ?, ?, 'iMessage')", rows)
        database.execute("INSERT INTO chat_message_join SELECT handle_id, ROWID FROM message")


def ufdr(path: Path, messages: int) -> None:
    said = talk()
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("report.xml", "w", force_zip64=True) as report,
    ):
        report.write(b'<project xmlns="http://pa.cellebrite.com/report/2.0"><decodedData>')
        for chat in range(CHATS):
            pieces = ['<model type="Chat"><multiModelField name="Messages">']
            for number, seconds, person, text in islice(said, messages // CHATS):
                pieces += (
                    f'<model type="InstantMessage" id="{number}">',
                    '<modelField name="From"><model type="Party">',
                    _FIELD.format("Identifier", number_of(chat) if person % 2 else "owner"),
                    _FIELD.format("IsPhoneOwner", not person % 2),
                    "</model></modelField>",
                    _FIELD.format("Body", text),
                    _FIELD.format("TimeStamp", datetime.fromtimestamp(seconds, UTC).isoformat()),
                    "</model>",
                )
            report.write("".join([*pieces, "</multiModelField></model>"]).encode())
        report.write(b"</decodedData></project>")


def whatsapp(script: str, path: Path, messages: int) -> None:
    sms_db(source := path.with_name("source"), messages)
    with closing(sqlite3.connect(path)) as database:
        database.execute("ATTACH ? AS sms", [str(source)])
        database.executescript(script)


def ileapp(path: Path, messages: int) -> None:
    with path.open("w", encoding="utf-8") as table:
        table.write("Message Timestamp\tMessage\tMessage Direction\tChat Contact ID\tChat ID\n")
        for number, seconds, person, text in islice(talk(), messages):
            chat, way = number % CHATS, ("Incoming", "Outgoing")[person % 2]
            when = datetime.fromtimestamp(seconds, UTC)
            table.write(f"{when}\t{text}\t{way}\t{number_of(chat)}\t{chat}\n")


def _cellebrite_rows(messages: int) -> Iterator[list[str]]:
    yield ["Chat #", "Source", "From", "Body", "Timestamp: Time", "Source file information"]
    for number, seconds, person, text in islice(talk(), messages):
        chat = number * CHATS // messages
        sender = f"{number_of(chat)} Player {chat}" if person % 2 else "+12075550199 Jo (owner)"
        when = f"{datetime.fromtimestamp(seconds, UTC):%m/%d/%Y %I:%M:%S %p}(UTC+0)"
        place = f"phone.zip/data/com.whatsapp/databases/msgstore.db : {number:#x} (Table: message)"
        yield [str(chat), "WhatsApp", sender, f"{text} {number}", when, place]


def cellebrite(path: Path, messages: int) -> None:
    """Written as XML, since openpyxl would take minutes. Each cell has a shared text."""
    book, empty = openpyxl.Workbook(), io.BytesIO()
    book.save(empty)
    sheet, texts = "xl/worksheets/sheet1.xml", "xl/sharedStrings.xml"
    with (
        zipfile.ZipFile(empty) as parts,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        listed = f'<Override PartName="/{texts}" ContentType="{SHARED_STRINGS}"/></Types>'
        for name in set(parts.namelist()) - {sheet, texts}:
            archive.writestr(name, parts.read(name).decode().replace("</Types>", listed))
        with archive.open(texts, "w") as xml:
            xml.write(b"<sst>")
            for row in _cellebrite_rows(messages):
                xml.write("".join(f"<si><t>{cell}</t></si>" for cell in row).encode())
            xml.write(b"</sst>")
        with archive.open(sheet, "w") as xml:
            xml.write(b"<worksheet><sheetData>")
            for n in range(messages + 1):
                cells = (
                    f'<c r="{column}{n + 1}" t="s"><v>{n * 6 + at}</v></c>'
                    for at, column in enumerate("ABCDEF")
                )
                xml.write(f'<row r="{n + 1}">{"".join(cells)}</row>'.encode())
            xml.write(b"</sheetData></worksheet>")


EXTRACTIONS = {
    "sms.db": sms_db,
    "msgstore.db": partial(whatsapp, _MSGSTORE),
    "ChatStorage.sqlite": partial(whatsapp, _CHAT_STORAGE),
    "phone.ufdr": ufdr,
    "cellebrite.xlsx": cellebrite,
    "ileapp.tsv": ileapp,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=500_000, help="the larger size")
    parser.add_argument("--kind", choices=EXTRACTIONS, action="append", help="default: all")
    arguments = parser.parse_args()
    for kind in arguments.kind or EXTRACTIONS:
        runs = []
        for messages in (arguments.messages // 10, arguments.messages):
            with tempfile.TemporaryDirectory() as folder:
                EXTRACTIONS[kind](path := Path(folder, kind), messages)
                runs.append(convert(path, messages))
            _, cpu, peak = runs[-1]
            print(f"{kind}, {messages:,} messages: {cpu:.1f} s of CPU, {peak:.0f} MB", flush=True)
        print(f"Ratio of CPU: {runs[1][1] / runs[0][1]:.1f}", flush=True)


if __name__ == "__main__":
    main()
