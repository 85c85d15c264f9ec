"""`redshank convert` on generated phone extractions of two sizes: time and peak memory."""

import argparse
import sqlite3
import tempfile
import zipfile
from contextlib import closing
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from benchmarks.convert import convert, talk

CHATS = 100
APPLE_EPOCH = 978_307_200

_SMS = """
CREATE TABLE handle (ROWID INTEGER PRIMARY KEY, id);
CREATE TABLE chat (ROWID INTEGER PRIMARY KEY, chat_identifier);
CREATE TABLE message (ROWID INTEGER PRIMARY KEY, guid, text, handle_id, date, is_from_me, service);
CREATE TABLE chat_message_join (chat_id INTEGER, message_id INTEGER);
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


EXTRACTIONS = {"sms.db": sms_db, "phone.ufdr": ufdr}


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
