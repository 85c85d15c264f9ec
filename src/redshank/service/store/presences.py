"""Keeps what each author has done in each conversation, which is all of an account's state.

A row belongs to its conversation: it is written under that one's lock, and goes when that goes.
"""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, select, tuple_, update

from redshank.accounts.assessment import MOST_CONVERSATIONS
from redshank.accounts.keys import is_shared, keys_of
from redshank.accounts.presence import FORMAT, Ledger, Presence
from redshank.chat.evidence.policy import Policy
from redshank.service.store import bulk, suspects
from redshank.service.store.database import chunks
from redshank.service.store.lookup import Among, Lookup, Query
from redshank.service.store.schema import digest, presences
from redshank.service.store.work import ScoringResult

_ACCOUNTS_AT_ONCE = 50


@Lookup
def _in_chats(among: Among) -> Query:
    # On the bare column, the index would be searched for each account in each conversation.
    account = func.substr(presences.c.account, 1, type_=presences.c.account.type)
    query = select(*presences.c["conversation_id", "presence"])
    return query.where(among(presences.c.conversation_id), among(account, "accounts"))


@Lookup
def _latest(among: Among) -> Query:
    query = select(*presences.c["account", "conversation_id", "presence"])
    order = (one.desc() for one in presences.c["account", "seen_at", "conversation_id"])
    return query.where(among(presences.c.account)).order_by(*order).limit(bindparam("most"))


def save(
    connection: Connection, results: Sequence[ScoringResult], policy: Policy
) -> dict[str, None]:
    """Add a round's sightings. Gives the accounts to weigh again, in order."""
    keys = {r.job.id: {key for s in r.sightings for key in s.concerned} for r in results}
    wanted = {key: digest(key) for some in keys.values() for key in some}
    found: defaultdict[int, list[Presence]] = defaultdict(list)
    for accounts in chunks(list(wanted.values())):
        for row in _in_chats(connection, keys, accounts=accounts):
            found[row.conversation_id].append(msgspec.convert(row.presence, Presence))
    now = time.time()
    of_writers: list[dict[str, Any]] = []
    of_others: list[dict[str, Any]] = []
    changed: list[str] = []
    for result in results:
        ledger = Ledger(result.job.key, found[result.job.id])
        for sighting, step in zip(result.sightings, result.steps, strict=True):
            changed += ledger.add(sighting) + [sighting.author] * step.changed
        if result.assessment:
            ledger.conclude(result.assessment, suspects.reader_of(result), policy)
        writers = {sighting.author for sighting in result.sightings}
        for account, presence in ledger.presences.items():
            if account in keys[result.job.id] and not is_shared(account):
                presence.trim()
                place = {"conversation_id": result.job.id, "account": wanted[account]}
                rows = of_writers if account in writers else of_others
                rows.append(place | {"seen_at": now, "format": FORMAT, "presence": presence})
    bulk.put(connection, presences, of_writers)
    # Being written to must not keep an account's state from expiring.
    bulk.put(connection, presences, of_others, seen_at="presences.seen_at")
    return dict.fromkeys(account for account in changed if not is_shared(account))


def of_accounts(
    connection: Connection, accounts: Sequence[bytes], at_once: int = _ACCOUNTS_AT_ONCE
) -> Iterator[tuple[bytes, list[Presence]]]:
    """Each account with its latest conversations, as many as are weighed, as they began."""
    for some in chunks(accounts, at_once):
        rows = _latest(connection, some, most=MOST_CONVERSATIONS)
        if len(rows) == MOST_CONVERSATIONS and len(some) > 1:  # The limit may have cut any short.
            yield from of_accounts(connection, some, 1)
            continue
        own: dict[bytes, list[Presence]] = {account: [] for account in some}
        for row in sorted(rows, key=lambda row: row.conversation_id):
            own[row.account].append(msgspec.convert(row.presence, Presence))
        yield from own.items()


def forget(connection: Connection, chat: int, author: str, stand_in: str) -> None:
    """Remove an author's own row. Signs shown toward them stay, as evidence of another."""
    here = presences.c.conversation_id == chat
    connection.execute(delete(presences).where(here, presences.c.account == digest(author)))
    for row in connection.execute(select(presences).where(here)).all():
        presence = msgspec.convert(row.presence, Presence)
        if known := presence.encounters.keys() & keys_of(author):
            for key in known:
                presence.rename(key, stand_in)
            this = update(presences).where(here, presences.c.account == row.account)
            connection.execute(this.values(presence=presence))


def surplus() -> ColumnElement[bool]:
    """A condition on `presences`: that so many of its account's are newer that it never counts."""
    others = presences.alias()
    crowded = select(others.c.account).group_by(others.c.account)
    order = others.c.seen_at.desc(), others.c.conversation_id.desc()
    place = func.row_number().over(partition_by=others.c.account, order_by=order)
    ranked = (
        select(*others.c["conversation_id", "account"], place.label("place"))
        .where(
            others.c.account.in_(crowded.having(func.count() > MOST_CONVERSATIONS).correlate(None))
        )
        .subquery()
    )
    beyond = select(*ranked.c["conversation_id", "account"]).where(
        ranked.c.place > MOST_CONVERSATIONS
    )
    return tuple_(*presences.primary_key).in_(beyond)
