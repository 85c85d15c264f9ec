"""Every export's messages in a temporary database, which sorts them in bounded memory."""

import hashlib
import json
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from redshank.errors import RecordError
from redshank.readers.account import EMPTY, Account
from redshank.readers.chats import gaps
from redshank.readers.chats.drafts import EARLIEST, NO_AUTHOR, OWNER, Draft, Export, Thread
from redshank.readers.chats.keys import Keys, scoped
from redshank.readers.chats.members import in_order_read, keys_in, split_shared
from redshank.readers.chats.overlaps import conversations_of
from redshank.readers.chats.wordings import apply_edits, in_lots, reconcile_copies
from redshank.records import MAX_KEY_LENGTH, MAX_TEXT_LENGTH, Message, Source
from redshank.scratch import Database, DiskDict, disk_errors, scratch_database

REPEATED_MESSAGE = "repeated message"
TEXTLESS = "textless conversation"

_SCHEMA = """
CREATE TABLE row (
    number INTEGER PRIMARY KEY, tie, thread, key, at, print, source, gap, edits, edited,
    text, author, name, time, id, reply_to, recipient, recipient_name, extras
);
CREATE TABLE copy (thread INTEGER PRIMARY KEY, rank, direction, conversation, is_merged);
"""
_INSERT = f"INSERT INTO row VALUES ({', '.join('?' * 19)})"
# Where times tie, the copy that starts earlier goes first: a later one may start mid-minute.
_IN_ORDER = """
SELECT thread, key, at, print, source, gap,
    text, author, name, time, id, reply_to, recipient, recipient_name, extras
FROM row CROSS JOIN copy USING (thread) ORDER BY at, tie, rank, number * direction
"""
_BATCH_SIZE = 1 << 20
_ROW_SIZE = 500


@dataclass(eq=False, slots=True)
class _Conversation:
    """`scope` tags the authors that have only a name. Without a `key`, each row has its own."""

    key: str
    scope: str
    owner: str | None
    is_merged: bool
    has_text: bool
    has_renamed: bool = False


class Store:
    """What the chat formats of one reading share: its keys, and the drafts that wait."""

    def __init__(
        self, account: Account, keys: Keys, on_gap: Callable[[gaps.Gap], None] | None = None
    ) -> None:
        self.keys = keys
        self._account = account
        self._on_gap = on_gap
        self._is_finished = False
        self._threads: list[Thread] = []
        self._sources: list[Source] = []
        self._has_edits = False
        self._batch: list[tuple[Any, ...]] = []
        self._batch_size = 0
        self._rows = 0
        self._previous: DiskDict[int] = DiskDict()
        self._renamed: DiskDict[str] = DiskDict()

    @cached_property
    def _database(self) -> Database:
        return scratch_database(_SCHEMA, cache_megabytes=16)

    def finish(self) -> Iterator[tuple[Message, Source]]:
        """The stored messages, merged and in order. A second call gives none."""
        if not self._is_finished:
            self._is_finished = True
            self.keys.settle()
            yield from self._messages() if self._threads else ()
            self.keys.close()

    def add(self, thread: Thread, draft: Draft, source: Source) -> None:
        """Keep a draft. Raises RecordError for one that could not become a Message."""
        if draft.extras and draft.extras.get("earlier") and not draft.text.strip():
            *earlier, last = draft.extras["earlier"]  # Edited to nothing, as good as deleted.
            draft = draft._replace(text=last, extras={**draft.extras, "earlier": earlier})
        _check(thread, draft)
        has_text = bool(draft.text.strip())
        if not has_text and not draft.gap:
            self._account.left_out[EMPTY] += 1
            return
        if thread.number < 0:
            thread.number = len(self._threads)
            self._threads.append(thread)
        if not self._sources or self._sources[-1] is not source:
            self._sources.append(source)
        at, time = draft.when
        if thread.holds_many:
            member = _member(thread.number, draft.conversation)
            if at is not None:
                self._previous[member] = at
            elif (previous := self._previous.get(member)) is not None:
                thread.previous = previous
            else:
                thread.previous = EARLIEST
        if at is not None:
            thread.previous = at
            thread.first, thread.last = min(thread.first, at), max(thread.last, at)
            thread.has_times = thread.has_times or "T" in (time or "")
        parts = [(draft.gap, "")] * bool(draft.gap) + [(None, draft.text)] * has_text
        for gap, text in reversed(parts) if thread.newest_first else parts:
            self._insert(thread, draft, gap, text)

    def _insert(self, thread: Thread, draft: Draft, gap: str | None, text: str) -> None:
        at = thread.previous
        name = draft.name and unicodedata.normalize("NFC", draft.name)[:MAX_KEY_LENGTH]
        # An export made without media does not say which kind a placeholder stands for.
        content = f"{draft.author or name}\0{at}\0{gap and gaps.REASONS[gap]}\0{text}".encode()
        print_ = int.from_bytes(hashlib.blake2b(content, digest_size=7).digest())
        self._rows += 1
        edits = None if gap else draft.edits or None
        if not gap:
            # A sum, so that a tag survives saving the same messages in another order or form.
            thread.digest += print_
            thread.rows += 1
            self._account.gathered += 1
        self._has_edits = self._has_edits or bool(edits)
        self._batch.append(
            (
                *(self._rows, draft.order, thread.number, draft.conversation, at, print_),
                *(len(self._sources) - 1, gap, edits, draft.edited),
                *(text, draft.author or None, name or None, draft.when.time),
                *(draft.id or None, draft.reply_to or None, draft.to, draft.to_name),
                json.dumps(draft.extras) if draft.extras else None,
            )
        )
        self._batch_size += len(content) + _ROW_SIZE
        if self._batch_size > _BATCH_SIZE:
            self._flush()

    def _flush(self) -> None:
        with disk_errors():
            self._database.executemany(_INSERT, self._batch)
        self._batch, self._batch_size = [], 0
        if self._account.on_gather:
            self._account.on_gather()

    def _messages(self) -> Iterator[tuple[Message, Source]]:
        """All in time order, each once. Gaps go to `on_gap`, between the messages around them."""
        with closing(self._database), self._renamed, disk_errors():
            self._previous.clear()
            self._flush()
            conversations = self._conversations()
            if self._has_edits and (repeats := apply_edits(self._database, self._threads)):
                self._account.left_out[REPEATED_MESSAGE] += repeats
            if any(conversation.is_merged for conversation in conversations.values()):
                reconcile_copies(self._database, self._threads)
            yield from self._in_order(conversations)

    def _conversations(self) -> dict[int, _Conversation]:
        """Each thread's conversation, by the thread's number."""
        by_export: defaultdict[Export, list[Thread]] = defaultdict(list)
        for thread in self._threads:
            by_export[thread.export].append(thread)
        scopes: dict[Export, str] = {}
        found = {}
        has_members = any(thread.holds_many for thread in self._threads)
        origins = split_shared(self._threads, self._database) if has_members else {}
        for threads in in_order_read(conversations_of(self._threads, self._database), origins):
            threads.sort(key=lambda thread: (thread.first, thread.last))
            first = threads[0]
            if first.export not in scopes:
                scopes[first.export] = self.keys.new_scope(*_marks(by_export[first.export]))
            scope = claimant = scopes[first.export]
            if not (first.keeps_id or first.holds_many) and len(by_export[first.export]) > 1:
                claimant = self.keys.new_scope(*_marks([first]))
            conversation = _Conversation(
                first.id if first.keeps_id and first.id else scoped(first.title, claimant),
                scope,
                next(filter(None, (thread.export.owner for thread in threads)), None),
                is_merged=len(threads) > 1,
                has_text=any(thread.rows for thread in threads),
            )
            if first.holds_many:
                conversation.key = ""
                for key in keys_in(first, self._database):
                    if (claimed := self.keys.claim(key, scope)) != key:
                        self._renamed[_member(first.number, key)] = claimed
                        conversation.has_renamed = True
            elif conversation.has_text:
                conversation.key = self.keys.claim(conversation.key, claimant)
            else:
                self._account.left_out[TEXTLESS] += 1
            for rank, thread in enumerate(threads):
                found[thread.number] = conversation
                direction = -1 if thread.newest_first else 1
                copy = (thread.number, rank, direction, first.number, conversation.is_merged)
                self._database.execute("INSERT INTO copy VALUES (?, ?, ?, ?, ?)", copy)
        return found

    def _in_order(self, of: dict[int, _Conversation]) -> Iterator[tuple[Message, Source]]:
        left_out, repeats = self._account.left_out, _Repeats()
        for row in self._database.execute(_IN_ORDER):
            thread, key, at, print_, source, gap = row[:6]
            text, author, name, time, id_, reply_to, to, to_name, extras = row[6:]
            conversation = of[thread]
            if conversation.has_renamed:
                key = self._renamed.get(_member(thread, key)) or key
            key = conversation.key or key
            # With no time of day, the same words in two parts are likelier said twice than copied.
            part = source if self._threads[thread].in_parts and "T" in (time or "") else None
            if (conversation.is_merged or part is not None) and repeats.has_seen(
                key, self._threads[thread], part, at, print_, id_
            ):
                left_out[REPEATED_MESSAGE] += not gap
                continue
            if resolve := self._threads[thread].export.resolve:
                name, text = resolve(author, name, text)
                name, text = name and name[:MAX_KEY_LENGTH], text[:MAX_TEXT_LENGTH]
            if author is None and name == OWNER and conversation.owner:
                author, name = conversation.owner, None
            elif author is None and (name or text):
                name = name or NO_AUTHOR
                author = scoped(name, conversation.scope)
            if gap:
                left_out[gaps.REASONS[gap]] += 1
                if self._on_gap and conversation.has_text:
                    self._on_gap(gaps.Gap(key, gap, author, name, time))
            if text:
                to = scoped(to_name, conversation.scope) if to_name else to
                if not extras:
                    fields = (key, author, text, id_, time, name)
                    yield Message(*fields, to=to, reply_to=reply_to), self._sources[source]
                    continue
                more = _extras(extras, self._threads[thread].export)
                for *earlier, last in in_lots([*more.pop("earlier", ()), text]):
                    more.update(to=to, reply_to=reply_to, earlier=tuple(earlier) or None)
                    yield Message(key, author, last, id_, time, name, **more), self._sources[source]


class _Repeats:
    """A message that one copy has twice was sent twice, so copies are compared by their counts."""

    def __init__(self) -> None:
        self._at: int | None = None
        self._ids: set[tuple[str, int, str]] = set()
        self._in_copy: Counter[tuple[object, int]] = Counter()
        self._given: Counter[tuple[str, int]] = Counter()

    def has_seen(
        self,
        conversation: str,
        thread: Thread,
        part: int | None,
        at: int,
        print_: int,
        id_: str | None,
    ) -> bool:
        if at != self._at:
            self._at = at
            for seen in (self._ids, self._in_copy, self._given):
                seen.clear()
        copy: object = conversation, thread, part
        if id_ and thread.has_message_ids:  # All such threads together count as one copy.
            if (conversation, print_, id_) in self._ids:
                return True
            self._ids.add((conversation, print_, id_))
            copy = conversation
        self._in_copy[copy, print_] += 1
        if self._in_copy[copy, print_] <= self._given[conversation, print_]:
            return True
        self._given[conversation, print_] += 1
        return False


def _member(thread: int, key: str | None) -> str:
    return f"{thread} {key}"


def _marks(threads: Sequence[Thread]) -> tuple[object, ...]:
    """What a tag is made from. An identity keeps it the same in every export of the chat."""
    first = threads[0]
    if len(threads) == 1 and first.identity:
        return first.export.format, first.identity
    return (sum(thread.digest for thread in threads),)


def _check(thread: Thread, draft: Draft) -> None:
    if len(draft.text) > MAX_TEXT_LENGTH:
        raise RecordError(f'"text" is longer than {MAX_TEXT_LENGTH:,} characters')
    for key in (thread.id, draft.conversation, draft.author, draft.id, draft.reply_to, draft.to):
        if key and len(key) > MAX_KEY_LENGTH:
            raise RecordError(f"has an id of more than {MAX_KEY_LENGTH:,} characters")


def _extras(stored: str, export: Export) -> dict[str, Any]:
    items = json.loads(stored).items()
    extras: dict[str, Any] = {name: tuple(v) if isinstance(v, list) else v for name, v in items}
    resolve = export.resolve or (lambda _, name, text: (name, text))
    for name in extras.keys() & {"forwarded_from", "quoted_from"}:
        sender, _ = resolve(extras[name], extras[name], "")
        extras[name] = sender and sender[:MAX_KEY_LENGTH]
    wordings = extras.get("earlier") or ()
    extras["earlier"] = [resolve(None, None, each)[1][:MAX_TEXT_LENGTH] for each in wordings]
    return extras
