"""Every export's messages in a temporary store, which sorts them in bounded memory."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from datetime import tzinfo
from functools import cached_property
from itertools import compress
from typing import Any

from redshank.readers.account import EMPTY, Account
from redshank.readers.chats import gaps
from redshank.readers.chats.drafts import EARLIEST, Draft, Drafts, Origin, Thread, When, in_zone
from redshank.readers.chats.keys import Keys
from redshank.readers.chats.ordering import Ordering
from redshank.readers.chats.runs import Runs, rows_of
from redshank.readers.chats.stored_values import (
    are_plain,
    check,
    filled,
    member,
    packed,
    print_of,
    stored_name,
)
from redshank.records import Message, Source
from redshank.scratch import Database, DiskDict, disk_errors, scratch_database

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
_KEY_COLUMN = 4
_BATCH_SIZE = 1 << 20
_ROW_SIZE = 500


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
            entry = member(thread.number, draft.conversation)
            if at is not None:
                self._previous[entry] = at
            elif (previous := self._previous.get(entry)) is not None:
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
                    self._previous[member(thread.number, key)] = at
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
        with closing(self._database), self._runs as runs, disk_errors():
            self._previous.clear()
            self._flush()
            ordering = Ordering(
                self._threads, self._origins, self._database, self.keys, self._account, self._on_gap
            )
            first, *others = self._threads
            if not (others or self._has_edits or first.newest_first) and runs.are_nearly_sorted:
                yield from ordering.of_runs(runs)
            else:
                self._to_database(runs)
                yield from ordering.of_database(self._has_edits)
