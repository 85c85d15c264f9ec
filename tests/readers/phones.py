"""Small invented phone databases, with the columns that the apps' own have."""

import sqlite3
from contextlib import closing

BEA, KOFI = "+12075550116", "+12075550117"
APPLE_NOON = 732_283_200  # 2024-03-16T12:00:00Z
UNIX_NOON = 1_710_590_400

SMS = f"""
CREATE TABLE handle (ROWID INTEGER PRIMARY KEY, id TEXT);
CREATE TABLE chat (ROWID INTEGER PRIMARY KEY, chat_identifier TEXT, display_name TEXT);
CREATE TABLE chat_message_join (chat_id INTEGER, message_id INTEGER);
CREATE TABLE chat_recoverable_message_join (chat_id INTEGER, message_id INTEGER);
CREATE TABLE message (
    ROWID INTEGER PRIMARY KEY AUTOINCREMENT, guid TEXT, text TEXT, handle_id INTEGER DEFAULT 1,
    attributedBody BLOB, service TEXT DEFAULT 'iMessage', date INTEGER,
    is_from_me INTEGER DEFAULT 0, item_type INTEGER DEFAULT 0, cache_has_attachments INTEGER,
    associated_message_type INTEGER DEFAULT 0, date_edited INTEGER, message_summary_info BLOB
);
INSERT INTO handle VALUES (1, '{BEA}'), (2, '{KOFI}');
INSERT INTO chat VALUES (1, '{BEA}', ''), (2, 'chat123456789', 'Book circle');
"""


def archived(text):
    data = text.encode()
    size = bytes([len(data)]) if len(data) < 128 else b"\x81" + len(data).to_bytes(2, "little")
    top = b"\x04\x0bstreamtyped\x84\x12NSAttributedString\x84\x08NSString\x01\x94\x84\x01+"
    return top + size + data + b"\x86\x84\x02iI"


def add_sms(database, text=None, chat=1, join="chat_message_join", **columns):
    number = database.execute("SELECT coalesce(max(ROWID), 0) + 1 FROM message").fetchone()[0]
    row = {"guid": f"g{number}", "text": text, "date": (APPLE_NOON + number) * 10**9} | columns
    statement = f"INSERT INTO message ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
    added = database.execute(statement, list(row.values())).lastrowid
    database.execute(f"INSERT INTO {join} VALUES (?, ?)", (chat, added))


def made(path, script, *messages):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.executescript(f"PRAGMA synchronous = OFF; {script}")
        for columns in messages:
            add_sms(database, **columns)
    return path
