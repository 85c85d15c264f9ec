"""Which exports are copies of one conversation. In doubt they stay apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter

from redshank.readers.chats.drafts import Thread
from redshank.scratch import Database

_NEIGHBOURS = 8
"""Of the threads that share a message, each is compared with this many. Merging is transitive."""

_PRINTS = """
SELECT print, thread, count(*), coalesce(author, name), min(id) FROM row
WHERE gap IS NULL AND thread IN candidate GROUP BY print, thread ORDER BY print, thread
"""
_IN_PERIOD = "SELECT count(*) FROM row WHERE thread = ? AND gap IS NULL AND at BETWEEN ? AND ?"
_COPY_MARK = re.compile(r"(?: ?\(\d+\)| - copy| copy(?: \d+)?)+$")


@dataclass(slots=True)
class _Shared:
    """The messages that two threads both hold, with the same author, time and text."""

    count: int = 0
    authors: set[str] = field(default_factory=set)
    has_same_id: bool = False


def conversations_of(threads: Sequence[Thread], database: Database) -> list[list[Thread]]:
    """`threads` in groups, in the order in which they were read."""
    leaders = list(range(len(threads)))

    def leader(number: int) -> int:
        while leaders[number] != number:
            leaders[number] = leaders[leaders[number]]
            number = leaders[number]
        return number

    firsts: dict[tuple[str, str], int] = {}
    for thread in threads:
        if thread.identity:
            key = (thread.export.format, thread.identity)
            leaders[thread.number] = firsts.setdefault(key, thread.number)
    single = [thread for thread in threads if not thread.holds_many]
    candidates = _candidates([threads[n] for n in {leaders[t.number] for t in single}], single)
    for one, other in _overlapping(candidates, threads, database) if candidates else ():
        leaders[leader(other.number)] = leader(one.number)
    groups: defaultdict[int, list[Thread]] = defaultdict(list)
    for thread in threads:
        groups[leader(thread.number)].append(thread)
    return list(groups.values())


def _candidates(distinct: Sequence[Thread], threads: Sequence[Thread]) -> list[Thread]:
    """Comparing costs a sort, which one export, or exports with different ids, need not pay."""
    exports = Counter(export.format for export in {thread.export for thread in distinct})
    ids = Counter((thread.export.format, thread.id) for thread in distinct)
    return [
        thread
        for thread in threads
        if exports[name := thread.export.format] > 1
        and (ids[name, None] or ids[name, thread.id] > 1)
    ]


def _overlapping(
    candidates: Sequence[Thread], threads: Sequence[Thread], database: Database
) -> Iterator[tuple[Thread, Thread]]:
    database.execute("CREATE TABLE candidate (thread INTEGER PRIMARY KEY)")
    database.executemany("INSERT INTO candidate VALUES (?)", ([t.number] for t in candidates))
    authors: defaultdict[Thread, set[str]] = defaultdict(set)
    pairs: defaultdict[tuple[Thread, Thread], _Shared] = defaultdict(_Shared)
    for _, holders in groupby(database.execute(_PRINTS), itemgetter(0)):
        earlier: defaultdict[object, list[tuple[Thread, int, str | None]]] = defaultdict(list)
        for _, number, count, author, id_ in holders:
            thread = threads[number]
            authors[thread].add(author)
            peers = earlier[thread.export.format, thread.id if thread.keeps_id else None]
            for other, other_count, other_id in peers[-_NEIGHBOURS:]:
                if other.export is not thread.export and len({thread.id, other.id} - {None}) < 2:
                    shared = pairs[other, thread]
                    shared.count += min(count, other_count)
                    shared.authors.add(author)
                    shared.has_same_id |= id_ is not None and id_ == other_id
            peers.append((thread, count, id_))
    if pairs:
        database.execute("CREATE INDEX period ON row (thread, at) WHERE gap IS NULL")
    joined: set[Thread] = set()
    openings: dict[Thread, Thread] = {}
    for (one, other), shared in pairs.items():
        if len({one.identity, other.identity} - {None}) > 1 and len(shared.authors) < 2:
            continue
        is_alike = bool(one.id and one.id == other.id) or _bare(one.title) == _bare(other.title)
        if not (one.has_times and other.has_times):
            if is_alike and shared.count == one.rows == other.rows:
                yield one, other
        elif not _agree(one, other, shared.count, database):
            continue
        elif _have_same_people(authors[one], authors[other], shared, is_alike):
            joined.update((one, other))
            yield one, other
        elif is_alike:
            few, more = sorted((one, other), key=lambda thread: len(authors[thread]))
            if authors[few] < authors[more] and (shared.has_same_id or shared.count == few.rows):
                openings.setdefault(few, more)
    # Before anyone answers, a chat could be the start of several, and must not join those.
    yield from ((more, few) for few, more in openings.items() if few not in joined)


def _have_same_people(ours: set[str], theirs: set[str], shared: _Shared, is_alike: bool) -> bool:
    """One person can send the same words to many at once, so shared messages are not enough."""
    return (
        len(shared.authors) > 1
        or (ours == theirs and (is_alike or len(ours) > 1))
        or (is_alike and len(ours & theirs) > 1)
    )


def _agree(one: Thread, other: Thread, shared: int, database: Database) -> bool:
    """On most of the period that both cover: messages are edited and deleted between exports."""
    period = max(one.first, other.first), min(one.last, other.last)
    queries = (database.execute(_IN_PERIOD, (each.number, *period)) for each in (one, other))
    held: int = min(query.fetchall()[0][0] for query in queries)
    return 2 * shared > held


def _bare(title: str) -> str:
    return _COPY_MARK.sub("", title[:200].casefold())


class Repeats:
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
