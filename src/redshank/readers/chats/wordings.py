"""An edit erases nothing: the rows that are one message become one, with all its wordings.

These rewrite the store's rows, once it knows which threads are copies of one conversation.
"""

import json
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from redshank.readers.chats.drafts import Thread, as_quotation
from redshank.records import MAX_TEXT_LENGTH, MAX_WORDINGS
from redshank.scratch import Database

_SELECT = """
SELECT conversation, {}, coalesce(author, name, ''), number, thread, at, tie, print, id, edited,
    edits NOT NULL, coalesce(instr(time, 'T'), 0), extras
FROM row CROSS JOIN copy USING (thread) WHERE gap IS NULL AND
"""
_EDITED = f"""{_SELECT.format("coalesce(edits, id)")}
(conversation, coalesce(edits, id), coalesce(author, name, '')) IN (
    SELECT conversation, edits, coalesce(author, name, '') FROM row CROSS JOIN copy USING (thread)
    WHERE edits NOT NULL
) ORDER BY 1, 2, 3, at, edits NOT NULL, rank, number
"""
_COPIED = f"""{_SELECT.format("at")}
is_merged AND edits IS NULL ORDER BY 1, 2, 3, rank, tie, number * direction
"""
_UPDATE = "UPDATE row SET text = ?, extras = ?, print = ?, edits = ? WHERE number = ?"
_SENDERS = ("forwarded_from", "quoted_from")


class _Row(NamedTuple):
    conversation: int
    place: str | int
    author: str
    number: int
    thread: int
    at: int
    tie: int
    print: int
    id: str | None
    edited: int
    is_edit: int
    has_clock: int
    extras: str | None


def apply_edits(database: Database, threads: Sequence[Thread]) -> int:
    """Give each edit to its message, where that first stood. Returns how many rows were repeats."""
    repeats = 0
    for first, *others in _groups(database, _EDITED):
        # A print of its own, and the mark of an edit, keep the row from being compared again.
        text, extras = _folded([first, *others], database, threads)
        database.execute(_UPDATE, (text, extras, -first.number, first.place, first.number))
        database.executemany("DELETE FROM row WHERE number = ?", ([row.number] for row in others))
        repeats += sum(not row.is_edit for row in others)
    return repeats


def reconcile_copies(database: Database, threads: Sequence[Thread]) -> None:
    """Make the copies of each message alike, so that the one that is given has what all had."""
    for rows in _groups(database, _COPIED):
        for copies in _same_messages(rows, threads) if _differ(rows) else ():
            if _differ(copies):
                values = (*_folded(copies, database, threads), copies[0].print, None)
                database.executemany(_UPDATE, ((*values, row.number) for row in copies))


def in_lots(wordings: Sequence[str]) -> Iterator[list[str]]:
    """Split wordings into as few runs as fit in a message each, which is nearly always one."""
    lot: list[str] = []
    size = 0
    for wording in wordings:
        if lot and (len(lot) > MAX_WORDINGS or size + len(wording) > MAX_TEXT_LENGTH):
            yield lot
            lot, size = [], 0
        lot.append(wording)
        size += len(wording)
    yield lot


def _groups(database: Database, query: str) -> Iterator[list[_Row]]:
    """A query is sorted before its first row comes, so the table may change meanwhile."""
    rows = map(_Row._make, database.execute(query))
    for _, group in groupby(rows, attrgetter("conversation", "place", "author")):
        yield list(group)


def _differ(rows: Sequence[_Row]) -> bool:
    return rows[0].thread != rows[-1].thread and len({(r.print, r.extras) for r in rows}) > 1


def _same_messages(rows: Sequence[_Row], threads: Sequence[Thread]) -> list[list[_Row]]:
    """One author's rows at one time, from several copies, gathered by message."""
    copies = [list(copy) for _, copy in groupby(rows, attrgetter("thread"))]
    own = [threads[copy[0].thread] for copy in copies]
    keys: list[Callable[[_Row], Hashable]] = [attrgetter("print", "id"), attrgetter("print")]
    # Where one export ends as the next begins, each may have its own messages of that moment.
    may_be_edited = rows[0].has_clock and not (
        any(thread.first < thread.last == rows[0].at for thread in own)
        and any(thread.last > thread.first == rows[0].at for thread in own)
    )
    if rows[0].has_clock:
        keys.append(attrgetter("id"))
    if may_be_edited and len(rows) == len(copies):
        if rows[0].at % 10**6:
            keys.append(attrgetter("at"))
        elif all(thread.has_exact_times for thread in own):
            keys.append(attrgetter("tie"))
    messages: list[list[_Row]] = []
    for copy in copies:
        for key in keys:
            copy = _matched(copy, messages, key, key)
        if may_be_edited:  # Failing all else, the app's mark on either of the two.
            copy = _matched(copy, messages, lambda row: bool(row.edited), lambda _: True)
            copy = _matched(copy, messages, lambda _: True, lambda row: bool(row.edited))
        messages += ([row] for row in copy)
    return messages


def _matched(
    copy: list[_Row],
    messages: list[list[_Row]],
    key: Callable[[_Row], Hashable],
    their_key: Callable[[_Row], Hashable],
) -> list[_Row]:
    """Add each row to the first message with its key that this copy lacks. Gives the rest."""
    waiting: defaultdict[Hashable, deque[list[_Row]]] = defaultdict(deque)
    for message in messages if copy else ():
        if message[-1].thread != copy[0].thread:
            waiting[their_key(message[-1])].append(message)
    rest = []
    for row in copy:
        if key(row) is not None and waiting[key(row)]:
            waiting[key(row)].popleft().append(row)
        else:
            rest.append(row)
    return rest


def _folded(
    rows: Sequence[_Row], database: Database, threads: Sequence[Thread]
) -> tuple[str, str | None]:
    """The latest text, and extras that have every other wording and every marker."""
    extras: dict[str, Any] = {}
    is_forward: dict[str, bool] = {}
    text, edited = "", None
    for row in sorted(rows, key=lambda row: (row.edited, threads[row.thread].last, row.number)):
        query = "SELECT text FROM row WHERE number = ?"
        (wording,) = database.execute(query, (row.number,)).fetchone()
        more = json.loads(row.extras or "{}")
        extras = more | extras
        marked = bool(more.get("forwarded") or more.get("forwarded_from"))
        if _only_adds_quotations(wording, text):
            is_forward.pop(text, None)
        elif row.edited == edited and _only_adds_quotations(text, wording):
            wording = text
        for each in (*more.get("earlier", ()), wording):
            is_forward[each] = is_forward.get(each, False) or marked
        text, edited = wording, row.edited
    if all(is_forward.values()):
        extras["forwarded"] = True
    elif any(is_forward.values()):  # The mark would cover the author's own wordings too.
        senders = [extras.pop(name, None) for name in _SENDERS]
        extras |= {"forwarded": None, "quoted_from": next(filter(None, senders), None)}
        text = as_quotation(text) if is_forward[text] else text
        is_forward = {as_quotation(w) if was else w: False for w, was in is_forward.items()}
    extras["earlier"] = [wording for wording in is_forward if wording != text] or None
    given = {name: value for name, value in extras.items() if value is not None}
    return text, json.dumps(given) if given else None


def _only_adds_quotations(longer: str, shorter: str) -> bool:
    """As when a link's preview is in one copy alone, which is no edit."""
    added = longer.removeprefix(f"{shorter}\n")
    return added != longer and all(line.startswith("> ") for line in added.split("\n"))
