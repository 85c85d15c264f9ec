"""Every export's messages in a temporary database, which sorts them in bounded memory."""

import hashlib
import json
import marshal
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, fields, make_dataclass, replace
from functools import cached_property
from typing import Any

from redshank.errors import RecordError
from redshank.readers.account import EMPTY, Account
from redshank.readers.chats import gaps
from redshank.readers.chats.drafts import EARLIEST, NO_AUTHOR, OWNER, Draft, Export, Origin, Thread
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
    number INTEGER PRIMARY KEY, tie, thread, key, at, print, gap, edits, edited,
    text, author, name, time, id, extras, origin, line, details
);
CREATE TABLE copy (thread INTEGER PRIMARY KEY, rank, direction, conversation, is_merged);
"""
# Python binds an empty string many times faster than None, for which it looks for an adapter.
_INSERT = """
INSERT INTO row VALUES (?, ?, ?, nil, ?, ?, nil, nil, ?, ?, nil, nil, nil, nil, nil, ?, ?, nil)
""".replace("nil", "nullif(?, '')")
# Where times tie, the copy that starts earlier goes first: a later one may start mid-minute.
_IN_ORDER = """
SELECT thread, key, at, print, gap, text, author, name, time, id, extras, origin, line, details
FROM row CROSS JOIN copy USING (thread) ORDER BY at, tie, rank, number * direction
"""
_BATCH_SIZE = 1 << 20
_ROW_SIZE = 500
# SQLite takes its time over each column, so a draft's rarer fields share one.
_NO_DETAILS = (None,) * 6
# Message with the same slots, but not frozen: a checked draft becomes one in a fifth of the time.
_Unchecked = make_dataclass(
    "_Unchecked",
    [(each.name, each.type, field(default=None)) for each in fields(Message)],
    slots=True,
)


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
        self._origins: list[Origin] = []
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

    def add(self, thread: Thread, draft: Draft, origin: Origin) -> None:
        """Keep a draft. Raises RecordError for one that could not become a Message."""
        if draft.extras and draft.extras.get("earlier") and not draft.text.strip():
            *earlier, last = draft.extras["earlier"]  # Edited to nothing, as good as deleted.
            draft = draft._replace(text=last, extras={**draft.extras, "earlier": earlier})
        _check(thread, draft)
        text, gap = draft.text, draft.gap
        has_text = text and not text.isspace()
        if not has_text and not gap:
            self._account.left_out[EMPTY] += 1
            return
        if thread.number < 0:
            thread.number = len(self._threads)
            self._threads.append(thread)
        if not self._origins or self._origins[-1] is not origin:
            self._origins.append(origin)
        at, time, _ = draft.when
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
            if at < thread.first:
                thread.first = at
            if at > thread.last:
                thread.last = at
            thread.has_times = thread.has_times or "T" in (time or "")
        if gap and not thread.newest_first:
            self._insert(thread, draft, gap, "")
        if has_text:
            self._insert(thread, draft, None, text)
        if gap and thread.newest_first:
            self._insert(thread, draft, gap, "")

    def _insert(self, thread: Thread, draft: Draft, gap: str | None, text: str) -> None:
        at, author, (_, time, doubt) = thread.previous, draft.author, draft.when
        name = draft.name and unicodedata.normalize("NFC", draft.name)[:MAX_KEY_LENGTH]
        # An export made without media does not say which kind a placeholder stands for.
        content = f"{author or name}\0{at}\0{gap and gaps.REASONS[gap]}\0{text}".encode()
        print_ = int.from_bytes(hashlib.blake2b(content, digest_size=7).digest())
        self._rows += 1
        edits = ""
        if not gap:
            # A sum, so that a tag survives saving the same messages in another order or form.
            thread.digest += print_
            thread.rows += 1
            self._account.gathered += 1
            if draft.edits:
                edits, self._has_edits = draft.edits, True
        details = draft.reply_to, draft.to, draft.to_name, draft.app, draft.from_owner, doubt
        self._batch.append(
            (
                self._rows, draft.order, thread.number, draft.conversation or "", at, print_,
                gap or "", edits, draft.edited, text, author or "", name or "", time or "",
                draft.id or "", json.dumps(draft.extras) if draft.extras else "",
                len(self._origins) - 1, draft.line,
                "" if details == _NO_DETAILS else marshal.dumps(details),
            )
        )  # fmt: skip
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
            number, key, at, print_, gap, text, author, name, time, id_, extras, n, line, more = row
            thread, conversation = self._threads[number], of[number]
            source, place, app = self._origins[n]
            if conversation.has_renamed:
                key = self._renamed.get(_member(number, key)) or key
            key = conversation.key or key
            # With no time of day, the same words in two parts are likelier said twice than copied.
            part = n if thread.in_parts and "T" in (time or "") else None
            if (conversation.is_merged or part is not None) and repeats.has_seen(
                key, thread, part, at, print_, id_
            ):
                left_out[REPEATED_MESSAGE] += not gap
                continue
            if resolve := thread.export.resolve:
                name, text = resolve(author, name, text)
                name, text = name and name[:MAX_KEY_LENGTH], text[:MAX_TEXT_LENGTH]
            details = marshal.loads(more) if more else _NO_DETAILS
            reply_to, to, to_name, own_app, from_owner, doubt = details
            app, place = own_app or app, f"{place} {line}"
            if author is None and name == OWNER and conversation.owner:
                author, name = conversation.owner, None
            elif author is None and (name or text):
                name = name or NO_AUTHOR
                author = scoped(name, conversation.scope)
            if gap:
                left_out[gaps.REASONS[gap]] += 1
                if self._on_gap and conversation.has_text:
                    self._on_gap(gaps.Gap(key, gap, author, name, time, app, source.file, place))
            if not text:
                continue
            to, reply_to = scoped(to_name, conversation.scope) if to_name else to, reply_to or None
            message = _Unchecked(
                key, author, text, id_, time, name, to=to, reply_to=reply_to, app=app,
                from_owner=from_owner, time_doubt=doubt, source_file=source.file,
                source_place=place,
            )  # fmt: skip
            message.__class__ = Message
            if not extras:
                yield message, source
                continue
            given = _extras(extras, thread.export)
            for *earlier, last in in_lots([*given.pop("earlier"), text]):
                yield replace(message, text=last, earlier=tuple(earlier) or None, **given), source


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
