"""Takes messages in: drops repeats, links edits, and numbers the lines for the backlog."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from sqlalchemy import Connection, Row, func, select

from redshank.records import Message, Source
from redshank.service.store import bulk, hashes
from redshank.service.store.lookup import Lookup
from redshank.service.store.schema import backlog, conversations, digest, messages

CLAIMED_SENDERS = ("forwarded_from", "quoted_from")
_DETAILS = ("id", "time", "author_name", "author_age", "reply_to", "forwarded", *CLAIMED_SENDERS)
_KNOWN = select(*messages.c["conversation_id", "line", "digest", "author", "size", "wordings"])
_KNOWN_BY_MARK = Lookup.by(messages.c.digest, _KNOWN)
_CHAT = select(*conversations.c["id", "key", "received", "sources"])
_CHATS = Lookup.by(conversations.c.digest, _CHAT)
_LOCKED_CHATS = Lookup.by(
    conversations.c.digest, _CHAT.order_by(conversations.c.id).with_for_update()
)
_EXTEND_BACKLOG = (
    "ON CONFLICT (conversation_id) "
    "DO UPDATE SET last = excluded.last, live = backlog.live OR excluded.live"
)
MESSAGE_COLUMNS = messages.c["author", "recipient", "text", "earlier", "details"]
WAITING = select(func.coalesce(func.sum(backlog.c.last - backlog.c.done), 0))


class Planned(NamedTuple):
    """A line to import. `mark` is unique to it, and `edits` is the stored line that it rewords."""

    message: Message
    mark: bytes
    edits: int | None


@dataclass(slots=True)
class Known:
    """A stored line, with a hash of each wording that it has had. An erased author is None."""

    chat: int
    line: int
    author: str | None
    size: int
    wordings: bytes

    @classmethod
    def of(cls, row: Row[Any]) -> Self:
        wordings = row.wordings or hashes.UNKNOWN
        return cls(row.conversation_id, row.line, row.author, row.size, wordings)

    def unseen(self, message: Message) -> list[str]:
        """The message's wordings that this line has not had."""
        had = set(hashes.parted(self.wordings))
        texts = dict.fromkeys(message.wordings)
        new = [text for text in texts if hashes.wordings(message.author, [text]) not in had]
        if hashes.UNKNOWN in had:  # Only its length is left to go by, or with its author nothing.
            return [text for text in new if self.author and len(text) != self.size]
        return new

    def unerased(self, message: Message) -> Message | None:
        """The message less the wordings that were erased with this line's author, if any remain."""
        if self.author is not None:
            return message
        left = self.unseen(message)
        if not left:
            return None
        text = message.text if message.text in left else left[-1]
        return replace(message, text=text, earlier=tuple(t for t in left if t != text) or None)


def tabled(message: Message, text: str) -> bytes:
    """The mark of a row whose id is its file's own, by which the API knows the very same one."""
    return digest(message.conversation, message.id or "", message.author, text)


def fingerprint(message: Message) -> bytes:
    wording = hashes.wordings(message.author, [message.text])
    return hashes.fingerprint(hashes.title_of(message.conversation), message.time, wording)


def chained(before: bytes, message: Message) -> bytes:
    """The identity of a file's line that has no id, from that of the line before it."""
    key, time = message.conversation, message.time or ""
    return digest(before.hex(), key, message.author, time, message.text)


def identity(message: Message) -> bytes | None:
    return digest(message.conversation, message.id) if message.id else None


def receive(
    connection: Connection, batch: Sequence[tuple[Message, bytes | None]], *, live: bool = True
) -> int:
    """Store the messages whose identity is new or None, and the edits of the others. Gives their
    number. An identity that another author has used starts a message of its own."""
    if not batch:
        return 0
    lines = _Lines(connection, [message for message, _ in batch], time.time())
    known = _known(connection, [mark for _, mark in batch if mark])
    seen = ((message, mark) for message, mark in batch if mark and mark in known)
    rarer = [_by_author(mark, one) for one, mark in seen if known[mark].author != one.author]
    in_files = [m for m, mark in batch if mark and lines.chats[m.conversation].sources]
    rarer += [tabled(message, text) for message in in_files for text in message.wordings]
    known |= _known(connection, rarer)
    for sent, mark in batch:
        if mark is None:
            lines.add(sent, None)
            continue
        message: Message | None = sent
        for past in (mark, *(tabled(sent, t) for t in sent.wordings)) if in_files else (mark,):
            if message and past in known:
                message = known[past].unerased(message)
        if message is None:
            continue
        if mark in known and known[mark].author != message.author:
            mark = _by_author(mark, message)
        if mark in known:
            lines.edit(known[mark], message, None)
        elif message.earlier or not (in_files and tabled(message, message.text) in known):
            known[mark] = lines.add(message, mark)
    return lines.store(live)


def merge(connection: Connection, batch: Sequence[Planned], now: float) -> int:
    """Store what an import has found to be new, unless another import was quicker."""
    if not batch:
        return 0
    lines = _Lines(connection, [one.message for one in batch], now, are_copies=True)
    known = _known(connection, [one.mark for one in batch])
    for message, mark, edits in batch:
        if mark not in known:
            if original := edits and lines.stored(message.conversation, edits):
                lines.edit(original, message, mark)
            else:
                lines.add(message, mark)
    return lines.store(live=False)


def add_source(connection: Connection, keys: Collection[str], source: Source) -> None:
    """Name the file that these conversations were imported from."""
    entry = {"file": source.file.encode(errors="replace").decode(), "sha256": source.sha256}
    changes = [
        {"id": chat.id, "sources": [*(chat.sources or ()), entry]}
        for chat in locked(connection, keys).values()
        if entry not in (chat.sources or ())
    ]
    bulk.update(connection, conversations, changes)


def message_of(key: str, row: Row[Any]) -> Message:
    """Rebuild a message of conversation `key` from a row with `MESSAGE_COLUMNS`."""
    details = row.details or {}
    return Message(key, row.author, row.text, to=row.recipient, earlier=row.earlier, **details)


class _Lines:
    """The lines that one transaction adds, with their conversations locked."""

    def __init__(
        self, connection: Connection, batch: Sequence[Message], now: float, are_copies: bool = False
    ) -> None:
        self.chats = locked(connection, dict.fromkeys(one.conversation for one in batch))
        self._connection, self._now, self._are_copies = connection, now, are_copies
        self._rows: list[dict[str, Any]] = []
        self._last: dict[str, int] = {}
        self._edited: dict[tuple[int, int], Known] = {}

    def add(self, message: Message, mark: bytes | None, edits: int | None = None) -> Known:
        chat = self.chats[message.conversation]
        line = self._last[chat.key] = self._last.get(chat.key, chat.received) + 1
        texts = message.wordings
        wordings, size = hashes.wordings(message.author, reversed(texts)), sum(map(len, texts))
        details = {name: v for name in _DETAILS if (v := getattr(message, name)) is not None}
        self._rows.append(
            {
                "conversation_id": chat.id,
                "line": line,
                "digest": mark,
                "received_at": self._now,
                "author": message.author,
                "recipient": message.to,
                "text": message.text,
                "earlier": message.earlier or None,
                "size": size,
                "details": details or None,
                "edits": edits,
                "wordings": wordings,
                "fingerprint": fingerprint(message) if self._are_copies else None,
            }
        )
        return Known(chat.id, line, message.author, size, wordings)

    def edit(self, original: Known, sent: Message, mark: bytes | None) -> None:
        """Add the message as the next line, if it has a wording that the original has not had."""
        if (message := original.unerased(sent)) and (unseen := original.unseen(message)):
            earlier = tuple(text for text in unseen if text != message.text)
            self.add(replace(message, earlier=earlier), mark, original.line)
            original.wordings += hashes.wordings(message.author, unseen)
            self._edited[original.chat, original.line] = original

    def stored(self, key: str, line: int) -> Known | None:
        chat = self.chats[key].id
        this = _KNOWN.where(messages.c.conversation_id == chat, messages.c.line == line)
        row = self._connection.execute(this).first()
        return self._edited.get((chat, line)) or (Known.of(row) if row else None)

    def store(self, live: bool) -> int:
        connection = self._connection
        bulk.insert(connection, messages, self._rows)
        _enqueue(connection, [(self.chats[key], line) for key, line in self._last.items()], live)
        changes = [
            {"conversation_id": one.chat, "line": one.line, "wordings": one.wordings}
            for one in self._edited.values()
        ]
        bulk.update(connection, messages, changes)
        return len(self._rows)


def _by_author(mark: bytes, message: Message) -> bytes:
    return digest(mark.hex(), message.author)


def _known(connection: Connection, marks: Sequence[bytes]) -> dict[bytes, Known]:
    return {row.digest: Known.of(row) for row in _KNOWN_BY_MARK(connection, marks)}


def locked(connection: Connection, keys: Collection[str]) -> dict[str, Row[Any]]:
    """Each conversation's `id`, `key`, `received` and `sources`. Its row is made if it is missing,
    and locked."""
    wanted = {key: digest(key) for key in keys}
    while True:
        found = {row.key: row for row in _CHATS(connection, wanted.values())}
        # In one order, so that two batches cannot each wait for the other.
        new = [
            {"digest": wanted[key], "key": key, "tag": hashes.tag_of(key)}
            | {"received": 0, "held": False}
            for key in sorted(wanted.keys() - found.keys())
        ]
        bulk.insert(connection, conversations, new, "ON CONFLICT DO NOTHING")
        if new or connection.dialect.name != "sqlite":  # SQLite's writer is alone already.
            found = {row.key: row for row in _LOCKED_CHATS(connection, wanted.values())}
        # A second turn is needed only if a conversation is erased between these statements.
        if len(found) == len(wanted):
            return found


def _enqueue(connection: Connection, grown: list[tuple[Row[Any], int]], live: bool) -> None:
    now = time.time()
    heard = {"heard_at": now} if live else {}
    counts = [{"id": chat.id, "received": last, **heard} for chat, last in grown]
    bulk.update(connection, conversations, counts)
    fresh = {"live": live, "since": now, "tries": 0, "suspect_until": 0}
    waiting = [
        {"conversation_id": chat.id, "done": chat.received, "last": last, **fresh}
        for chat, last in grown
    ]
    bulk.insert(connection, backlog, waiting, _EXTEND_BACKLOG)
