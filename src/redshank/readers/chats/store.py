"""Every export's messages in a temporary store, which sorts them in bounded memory."""

import json
import marshal
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import cached_property
from itertools import compress
from typing import Any

from redshank.readers.account import EMPTY, Account
from redshank.readers.chats import gaps
from redshank.readers.chats.drafts import (
    EARLIEST,
    NO_AUTHOR,
    OWNER,
    Draft,
    Drafts,
    Export,
    Origin,
    Thread,
    When,
    in_zone,
)
from redshank.readers.chats.keys import Keys, scoped
from redshank.readers.chats.members import in_order_read, keys_in, namesakes, split_shared
from redshank.readers.chats.overlaps import Repeats, conversations_of
from redshank.readers.chats.runs import Runs, rows_of
from redshank.readers.chats.stored_values import (
    are_plain,
    check,
    filled,
    packed,
    print_of,
    stored_name,
)
from redshank.readers.chats.unchecked import Unchecked
from redshank.readers.chats.wordings import apply_edits, in_lots, reconcile_copies
from redshank.readers.places import spelled
from redshank.records import MAX_KEY_LENGTH, MAX_TEXT_LENGTH, Message, Source
from redshank.scratch import Database, DiskDict, disk_errors, scratch_database
from redshank.text import counted

REPEATED_MESSAGE = "repeated message"
TEXTLESS = "textless conversation"

_SCHEMA = """
CREATE TABLE row (
    at, tie, number INTEGER PRIMARY KEY, thread, key, print, gap, text, author, name, time, id,
    extras, origin, line, details, edits, edited
);
CREATE TABLE copy (thread INTEGER PRIMARY KEY, rank, direction, conversation, is_merged);
"""
# Python binds an empty string many times faster than None, for which it looks for an adapter.
_INSERT = """
INSERT INTO row VALUES (?, ?, ?, ?, nil, ?, nil, ?, nil, nil, nil, nil, nil, ?, ?, nil, nil, ?)
""".replace("nil", "nullif(?, '')")
# Where times tie, the copy that starts earlier goes first: a later one may start mid-minute.
_IN_ORDER = """
SELECT at, tie, number, thread, key, print, gap, text, author, name, time, id, extras, origin, line,
    details
FROM row CROSS JOIN copy USING (thread) ORDER BY at, tie, rank, number * direction
"""
_KEY_COLUMN, _COLUMNS_IN_ORDER = 4, 16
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
    namesakes: Container[str] = ()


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

    @cached_property
    def _runs(self) -> Runs:
        """The rows of a lone thread. With nothing to compare, they may never need the database."""
        return Runs()

    def finish(self) -> Iterator[tuple[Message, Source]]:
        """The stored messages, merged and in order. A second call gives none."""
        if not self._is_finished:
            self._is_finished = True
            self.keys.settle()
            yield from self._messages() if self._threads else ()
            self.keys.close()

    def add(self, thread: Thread, draft: Draft, origin: Origin, zone: tzinfo | None = None) -> None:
        """Keep a draft, with a time that names no zone read in `zone`.

        Raises RecordError for one that could not become a Message.
        """
        if draft.extras and draft.extras.get("earlier") and not draft.text.strip():
            *earlier, last = draft.extras["earlier"]  # Edited to nothing, as good as deleted.
            draft = draft._replace(text=last, extras={**draft.extras, "earlier": earlier})
        check(thread, draft)
        text, gap = draft.text, draft.gap
        has_text = text and not text.isspace()
        if not has_text and not gap:
            self._account.left_out[EMPTY] += 1
            return
        self._enter(thread, origin)
        if zone and (written := draft.when.at) is not None:
            draft = draft._replace(when=in_zone(draft.when, zone))
            thread.shift = (draft.when.at or 0) - written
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

    def add_many(self, thread: Thread, drafts: Drafts, origin: Origin, zone: tzinfo | None) -> bool:
        """Keep drafts as `add` would. False, with none kept, if any needs that one's care."""
        ats, times, doubts = zip(*drafts.when, strict=True)
        is_undated = thread.last == EARLIEST and ats.count(None) == len(ats)
        if thread.newest_first or (None in ats and not is_undated) or not are_plain(drafts):
            return False
        self._flush()
        self._enter(thread, origin)
        written = ats
        if is_undated:
            ats = written = (EARLIEST,) * len(ats)
        else:
            if zone:
                settled = (in_zone(When(*each), zone) for each in drafts.when)
                ats, times, doubts = zip(*settled, strict=True)
                thread.shift = ats[-1] - written[-1]
            thread.previous = ats[-1]
            thread.first, thread.last = min(thread.first, *ats), max(thread.last, *ats)
            thread.has_times = thread.has_times or any("T" in time for time in times)
            if thread.holds_many:
                for key, at in dict(zip(drafts.conversation, ats, strict=True)).items():
                    self._previous[_member(thread.number, key)] = at
        nothing = [None] * len(ats)
        plain = {name: stored_name(name) for name in set(drafts.name)}
        names = list(map(plain.__getitem__, drafts.name))
        who, what = (drafts.author or nothing, names or nothing), drafts.gap or nothing
        prints = list(map(print_of, *who, ats, what, drafts.text))
        unmoved = prints if written is ats else map(print_of, *who, written, what, drafts.text)
        said = list(compress(unmoved, drafts.text))
        thread.digest += sum(said)
        thread.rows += len(said)
        self._account.gathered += len(said)
        rare = drafts.reply_to, drafts.to, drafts.to_name, drafts.app, drafts.from_owner, doubts
        has_details = any(column.count(None) < len(column) for column in rare)
        details = map(packed, zip(*(each or nothing for each in rare), strict=True))
        numbers = range(self._rows + 1, self._rows + 1 + len(ats))
        self._rows += len(ats)
        self._keep(
            [
                ats, 0, list(numbers), thread.number, filled(drafts.conversation), prints,
                filled(drafts.gap), drafts.text, filled(drafts.author), filled(names),
                filled(times), filled(drafts.id),
                filled([each and json.dumps(each) for each in drafts.extras]),
                len(self._origins) - 1, drafts.line, list(details) if has_details else "", "",
                drafts.edited or 0,
            ]
        )  # fmt: skip
        return True

    def _enter(self, thread: Thread, origin: Origin) -> None:
        if thread.number < 0:
            thread.number = len(self._threads)
            self._threads.append(thread)
        if not self._origins or self._origins[-1] is not origin:
            self._origins.append(origin)

    def _insert(self, thread: Thread, draft: Draft, gap: str | None, text: str) -> None:
        at, author, (_, time, doubt) = thread.previous, draft.author, draft.when
        name = stored_name(draft.name)
        print_ = print_of(author, name, at, gap, text)
        self._rows += 1
        edits = ""
        if not gap:
            # A sum, so that a tag survives saving the same messages in another order or form.
            is_moved = thread.shift and at != EARLIEST
            unmoved = print_of(author, name, at - thread.shift, gap, text) if is_moved else print_
            thread.digest += unmoved
            thread.rows += 1
            self._account.gathered += 1
            if draft.edits:
                edits, self._has_edits = draft.edits, True
        details = draft.reply_to, draft.to, draft.to_name, draft.app, draft.from_owner, doubt
        self._batch.append(
            (
                at, draft.order, self._rows, thread.number, draft.conversation or "", print_,
                gap or "", text, author or "", name or "", time or "", draft.id or "",
                json.dumps(draft.extras) if draft.extras else "", len(self._origins) - 1,
                draft.line, packed(details), edits, draft.edited,
            )
        )  # fmt: skip
        self._batch_size += len(text) + _ROW_SIZE
        if self._batch_size > _BATCH_SIZE:
            self._flush()

    def _flush(self) -> None:
        if self._batch:
            self._keep(list(zip(*self._batch, strict=True)))
            self._batch, self._batch_size = [], 0

    def _keep(self, columns: Sequence[Any]) -> None:
        if len(self._threads) == 1:
            self._runs.add(columns, columns[_KEY_COLUMN])
        else:
            self._to_database([columns])
        if self._account.on_gather:
            self._account.on_gather()

    def _to_database(self, lots: Iterable[Sequence[Any]]) -> None:
        with disk_errors():
            for columns in lots:
                self._database.executemany(_INSERT, rows_of(columns))

    def _messages(self) -> Iterator[tuple[Message, Source]]:
        """All in time order, each once. Gaps go to `on_gap`, between the messages around them."""
        with closing(self._database), self._runs as runs, self._renamed, disk_errors():
            self._previous.clear()
            self._flush()
            first, *others = self._threads
            if not (others or self._has_edits or first.newest_first) and runs.are_nearly_sorted:
                conversations = self._conversations({}, lambda _: runs.keys())
                yield from self._in_order(runs.in_order(_COLUMNS_IN_ORDER), conversations)
                return
            self._to_database(runs)
            has_members = any(thread.holds_many for thread in self._threads)
            origins = split_shared(self._threads, self._database) if has_members else {}
            conversations = self._conversations(origins, lambda t: keys_in(t, self._database))
            if self._has_edits and (repeats := apply_edits(self._database, self._threads)):
                self._account.left_out[REPEATED_MESSAGE] += repeats
            if any(conversation.is_merged for conversation in conversations.values()):
                reconcile_copies(self._database, self._threads)
            self._part_namesakes(conversations)
            yield from self._in_order(self._database.execute(_IN_ORDER), conversations)

    def _part_namesakes(self, conversations: dict[int, _Conversation]) -> None:
        scopes = {
            number: conversation.scope
            for number, conversation in conversations.items()
            if self._threads[number].export.may_hold_names
        }
        if names := namesakes(scopes, self._database):
            for number in scopes:
                conversations[number].namesakes = names
            self._account.notices.append(
                f'Several tables have {counted(len(names), "name")} in common under "author", read '
                'as different people. If they are ids, head the column "author_id".'
            )

    def _conversations(
        self, origins: dict[Thread, Thread], keys_of: Callable[[Thread], Iterable[str]]
    ) -> dict[int, _Conversation]:
        """Each thread's conversation, by the thread's number."""
        by_export: defaultdict[Export, list[Thread]] = defaultdict(list)
        for thread in self._threads:
            if thread not in origins:
                by_export[thread.export].append(thread)
        scopes: dict[Export, str] = {}
        found = {}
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
                for key in keys_of(first):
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

    def _in_order(
        self, rows: Iterable[Sequence[Any]], of: dict[int, _Conversation]
    ) -> Iterator[tuple[Message, Source]]:
        """The messages of `rows`, in which an absent value may be an empty string."""
        left_out, repeats, threads, origins = (
            self._account.left_out,
            Repeats(),
            self._threads,
            self._origins,
        )
        for (
            at,
            _,
            _,
            number,
            key,
            print_,
            gap,
            text,
            author,
            name,
            time,
            id_,
            extras,
            n,
            line,
            more,
        ) in rows:
            thread, conversation = threads[number], of[number]
            source, place, app = origins[n]
            author, name, time, id_ = author or None, name or None, time or None, id_ or None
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
            reply_to = to = from_owner = doubt = None
            if more:
                reply_to, to, to_name, own_app, from_owner, doubt = marshal.loads(more)
                to_name = to if to in conversation.namesakes else to_name
                to = scoped(to_name, conversation.scope) if to_name else to
                app, reply_to = own_app or app, reply_to or None
            place = f"{place} {spelled(line)}"
            if author in conversation.namesakes:
                author, name = None, author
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
            message = Unchecked(
                key, author, text, id_, time, name, to, reply_to, app, from_owner, doubt,
                source.file, place,
            )  # fmt: skip
            message.__class__ = Message
            if not extras:
                yield message, source
                continue
            given = _extras(extras, thread.export)
            for *earlier, last in in_lots([*given.pop("earlier"), text]):
                yield replace(message, text=last, earlier=tuple(earlier) or None, **given), source


def _member(thread: int, key: str | None) -> str:
    return f"{thread} {key}"


def _marks(threads: Sequence[Thread]) -> tuple[object, ...]:
    """What a tag is made from. An identity keeps it the same in every export of the chat."""
    first = threads[0]
    if len(threads) == 1 and first.identity:
        return first.export.format, first.identity
    return (sum(thread.digest for thread in threads),)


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
