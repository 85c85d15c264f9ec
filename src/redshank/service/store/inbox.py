"""Takes messages in: drops repeats, numbers the lines, and puts them in the backlog."""

import time
from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Connection, Row, bindparam, func, insert, select, update

from redshank.records import Message, Source
from redshank.service.store.database import upsert
from redshank.service.store.schema import backlog, conversations, digest, messages

_DETAILS = ("id", "time", "author_name", "author_age", "reply_to")
WAITING = select(func.coalesce(func.sum(backlog.c.last - backlog.c.done), 0))


def identity(message: Message) -> bytes | None:
    return digest(message.conversation, message.id) if message.id else None


def live_backlog(connection: Connection) -> int:
    """Imports are left out, so that a big one does not turn live traffic away."""
    return int(connection.execute(WAITING.where(backlog.c.live)).scalar_one())


def receive(
    connection: Connection, batch: Sequence[tuple[Message, bytes | None]], *, live: bool = True
) -> int:
    """Store the messages whose identity is new or None, and count them."""
    if not batch:
        return 0
    chats = _locked(connection, dict.fromkeys(message.conversation for message, _ in batch))
    given = [mark for _, mark in batch if mark]
    seen = set(connection.scalars(select(messages.c.digest).where(messages.c.digest.in_(given))))
    now = time.time()
    rows = []
    last: dict[str, int] = {}
    for message, mark in batch:
        if mark is None or mark not in seen:
            seen.add(mark)
            chat = chats[message.conversation]
            line = last[chat.key] = last.get(chat.key, chat.received) + 1
            place = {"conversation_id": chat.id, "line": line, "digest": mark, "received_at": now}
            rows.append(place | _columns(message))
    if rows:
        # With something to return it is one statement, which waits for the interpreter once.
        connection.execute(insert(messages).returning(messages.c.line), rows)
        _enqueue(connection, [(chats[key], line) for key, line in last.items()], live)
    return len(rows)


def add_source(connection: Connection, keys: Collection[str], source: Source) -> None:
    """Name the file that these conversations were imported from."""
    entry = {"file": source.file.encode(errors="replace").decode(), "sha256": source.sha256}
    changes = [
        {"chat": chat.id, "sources": [*(chat.sources or ()), entry]}
        for chat in _locked(connection, keys).values()
        if entry not in (chat.sources or ())
    ]
    if changes:
        this = conversations.c.id == bindparam("chat")
        connection.execute(update(conversations).where(this), changes)


def message_of(key: str, row: Row[Any]) -> Message:
    return Message(key, row.author, row.text, to=row.recipient, **(row.details or {}))


def _columns(message: Message) -> dict[str, Any]:
    details = {name: value for name in _DETAILS if (value := getattr(message, name)) is not None}
    return {
        "author": message.author,
        "recipient": message.to,
        "text": message.text,
        "size": len(message.text),
        "details": details or None,
    }


def _locked(connection: Connection, keys: Collection[str]) -> dict[str, Row[Any]]:
    """The conversations' rows, made where missing, and locked."""
    rows = [{"digest": digest(key), "key": key, "received": 0, "held": False} for key in keys]
    wanted = conversations.c.digest.in_([row["digest"] for row in rows])
    found: list[Row[Any]] = []
    # A second turn is needed only if a conversation is erased between these statements.
    while len(found) < len(rows):
        known = set(connection.scalars(select(conversations.c.digest).where(wanted)))
        if new := [row for row in rows if row["digest"] not in known]:
            # In one order, so that two batches cannot each wait for the other.
            new.sort(key=lambda row: str(row["key"]))
            connection.execute(upsert(connection, conversations).on_conflict_do_nothing(), new)
        query = select(conversations).where(wanted).order_by(conversations.c.id)
        found = list(connection.execute(query.with_for_update()))
    return {row.key: row for row in found}


def _enqueue(connection: Connection, grown: list[tuple[Row[Any], int]], live: bool) -> None:
    connection.execute(
        update(conversations).where(conversations.c.id == bindparam("chat")),
        [{"chat": chat.id, "received": last} for chat, last in grown],
    )
    entry = upsert(connection, backlog)
    fresh = {"live": live, "since": time.time(), "tries": 0, "suspect_until": 0}
    connection.execute(
        entry.on_conflict_do_update(
            index_elements=[backlog.c.conversation_id],
            set_={"last": entry.excluded.last, "live": backlog.c.live | entry.excluded.live},
        ),
        [
            {"conversation_id": chat.id, "done": chat.received, "last": last, **fresh}
            for chat, last in grown
        ],
    )
