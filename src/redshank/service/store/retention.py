"""Erases old text from the chats that no alert needs, and old chats from accounts. Marks stay."""

import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    bindparam,
    delete,
    exists,
    func,
    or_,
    select,
    update,
)

from redshank.chat.state import StoredState
from redshank.service.store import audit, citations
from redshank.service.store.cases import HELD_BACK
from redshank.service.store.database import Database, lock_conversations, upsert
from redshank.service.store.presences import surplus
from redshank.service.store.schema import (
    backlog,
    cases,
    contacts,
    conversations,
    messages,
    presences,
    reports,
    settings,
    watches,
)

_DAY = 24 * 60 * 60
_CONVERSATIONS_AT_ONCE = 100
_PRESENCES_AT_ONCE = 1_000
_CACHE_REACH = 200
"""No cache reaches back past this many scored lines with text."""
_PASSING_SECONDS = 60
"""A busy chat always has a line that has waited less than this, and its text must still expire."""


@dataclass(frozen=True)
class Retention:
    """How long the text of unmarked and of marked lines is kept, in days from its arrival.

    A conversation counts toward its authors' accounts for `account_days` from their last message.
    """

    unmarked_days: float = 30
    marked_days: float = 180
    account_days: float = 90

    @property
    def seconds_between_sweeps(self) -> float:
        """An hour, or less where that would be long beside the time that text is kept."""
        return max(5, min(1, self.unmarked_days, self.marked_days, self.account_days) * _DAY / 24)


def current(connection: Connection) -> Retention:
    saved = connection.scalar(select(settings.c.value).where(settings.c.name == "retention"))
    return Retention(**(saved or {}))


def configure(connection: Connection, **days: float | None) -> Retention:
    """Store the periods, so that a start without the options cannot erase what was to be kept."""
    before = current(connection)
    after = replace(before, **{name: value for name, value in days.items() if value is not None})
    if after != before:
        entry = upsert(connection, settings).values(name="retention", value=after)
        connection.execute(
            entry.on_conflict_do_update(index_elements=[settings.c.name], set_={"value": after})
        )
        audit.record(connection, audit.COMMAND_LINE, "retention", **asdict(after))
    return after


def sweep(
    database: Database, now: float | None = None, stopping: Callable[[], bool] = lambda: False
) -> int:
    """Erase what is due, a few conversations to a transaction, and count the lines and reports."""
    _expire_accounts(database, now or time.time(), stopping)
    with database.reading() as connection:
        due = _due(current(connection), now or time.time())
        ids = sorted(set(connection.scalars(select(messages.c.conversation_id).where(due))))
    erased = 0
    for start in range(0, len(ids), _CONVERSATIONS_AT_ONCE):
        if stopping():
            break
        with database.writing() as connection:
            erased += _erase(connection, ids[start : start + _CONVERSATIONS_AT_ONCE], due)
        time.sleep(0.005)  # Lets a waiting writer in.
    if erased:
        with database.writing() as connection:
            audit.record(connection, audit.RETENTION, "expire", lines=erased)
    return erased + _expire_reports(database, now or time.time())


def _expire_reports(database: Database, now: float) -> int:
    """A report's text goes as an unmarked line's does: once it is old, dismissed and not held."""
    is_done = exists().where(
        cases.c.id == reports.c.case_id,
        cases.c.status == "dismissed",
        conversations.c.id == cases.c.conversation_id,
        ~conversations.c.held,
    )
    with database.reading() as connection:
        is_old = reports.c.received_at < now - current(connection).unmarked_days * _DAY
        due = reports.c.text.is_not(None), is_old, is_done
        their = select(cases.c.conversation_id).where(
            cases.c.id.in_(select(reports.c.case_id).where(*due).correlate(None))
        )
        ids = sorted(set(connection.scalars(their)))
    erased = 0
    for start in range(0, len(ids), _CONVERSATIONS_AT_ONCE):
        with database.writing() as connection:
            lock_conversations(connection, some := ids[start : start + _CONVERSATIONS_AT_ONCE])
            here = select(cases.c.id).where(cases.c.conversation_id.in_(some))
            erasure = update(reports).where(reports.c.case_id.in_(here), *due).values(text=None)
            if count := connection.execute(erasure).rowcount:
                audit.record(connection, audit.RETENTION, "expire", reports=count)
            erased += count
    return erased


def _expire_accounts(database: Database, now: float, stopping: Callable[[], bool]) -> None:
    chat, account = key = presences.c["conversation_id", "account"]
    with database.reading() as connection:
        is_old = presences.c.seen_at < now - current(connection).account_days * _DAY
        is_held = exists().where(conversations.c.id == chat, conversations.c.held)
        kept = is_held | account.in_(citations.HELD_BACK)
        query = select(*key, presences.c.seen_at).where(surplus() | (is_old & ~kept))
        due = connection.execute(query.order_by(chat)).all()
    unchanged = delete(presences).where(
        chat == bindparam("chat"),
        account == bindparam("of"),
        presences.c.seen_at == bindparam("at"),
    )
    for start in range(0, len(due), _PRESENCES_AT_ONCE):
        if stopping():
            break
        rows = due[start : start + _PRESENCES_AT_ONCE]
        with database.writing() as connection:
            lock_conversations(connection, {row.conversation_id for row in rows})
            connection.execute(
                unchanged,
                [{"chat": r.conversation_id, "of": r.account, "at": r.seen_at} for r in rows],
            )
        time.sleep(0.005)  # Lets a waiting writer in.


def _due(retention: Retention, now: float) -> ColumnElement[bool]:
    chat, age = messages.c.conversation_id, messages.c.received_at
    marked = messages.c.signs.is_not(None) | func.coalesce(messages.c.labels != [], False)
    return (
        messages.c.text.is_not(None)
        & (age < now - min(retention.unmarked_days, retention.marked_days) * _DAY)
        & or_(
            ~marked & (age < now - retention.unmarked_days * _DAY),
            marked & (age < now - retention.marked_days * _DAY),
        )
        & exists().where(watches.c.conversation_id == chat, watches.c.scored >= messages.c.line)
        & ~exists().where(conversations.c.id == chat, conversations.c.held)
        & ~exists().where(cases.c.conversation_id == chat, cases.c.status != "dismissed")
        & chat.not_in(HELD_BACK)
        & chat.not_in(citations.IN_REVIEW)
        & chat.not_in(_unscored(now))
    )


def _unscored(now: float) -> Select[int]:
    """The chats whose backlog may hold an alert, which will need their earlier lines."""
    first = messages.alias()
    due = (first.c.conversation_id == backlog.c.conversation_id) & (
        first.c.line == backlog.c.done + 1
    )
    behind = ~backlog.c.live | (first.c.received_at < now - _PASSING_SECONDS)
    return select(backlog.c.conversation_id).join(first, due).where(behind)


def _erase(connection: Connection, ids: Sequence[int], due: ColumnElement[bool]) -> int:
    # Asked again under the locks, since a case may have opened in the meantime.
    lock_conversations(connection, ids)
    erasure = update(messages).where(messages.c.conversation_id.in_(ids), due)
    erased = connection.execute(
        erasure.values(text=None, earlier=None).returning(
            messages.c.conversation_id, messages.c.line
        )
    ).all()
    textless = exists().where(
        messages.c.conversation_id == contacts.c.conversation_id,
        messages.c.line == contacts.c.line,
        messages.c.text.is_(None),
    )
    connection.execute(delete(contacts).where(contacts.c.conversation_id.in_(ids), textless))
    for chat, newest in dict(sorted((chat, line) for chat, line in erased)).items():
        _clear_cache(connection, chat, newest)
    return len(erased)


def _clear_cache(connection: Connection, chat: int, newest_erased: int) -> None:
    """Clear erased lines from a model's cache. A busy chat's has moved past them, and is kept."""
    this = watches.c.conversation_id == chat
    cache, scored = connection.execute(select(*watches.c["cache", "scored"]).where(this)).one()
    later = select(messages.c.line).where(
        messages.c.conversation_id == chat,
        messages.c.line.between(newest_erased + 1, scored),
        func.trim(messages.c.text) != "",
        messages.c.failure.is_(None),
    )
    moved_on = cache and connection.scalar(later.offset(_CACHE_REACH).limit(1))
    kept = StoredState(cache=cache).cache_without_old_words() if moved_on else None
    if kept is not None and "recent" in cache:
        # Its runs are all within reach, and a sentence that is being typed must not be cut.
        kept["recent"] = cache["recent"]
    connection.execute(
        update(watches).where(this).values(cache=kept, version=watches.c.version + 1)
    )
