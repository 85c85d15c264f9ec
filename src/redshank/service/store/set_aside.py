"""Where a source's bad records are, and why. None of their content is kept, so none must expire."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    Column,
    Connection,
    Double,
    Table,
    Text,
    delete,
    func,
    insert,
    select,
)

from redshank.service.store.audit import iso
from redshank.service.store.database import upsert
from redshank.service.store.schema import AnyText, metadata

MOST_KEPT = 10_000

# `number` counts a source's records from 1, and `set_aside_counts` has the last one given.
records = Table(
    "set_aside",
    metadata,
    Column("source", Text, primary_key=True),
    Column("number", BigInteger, primary_key=True, autoincrement=False),
    Column("at", Double, nullable=False),
    Column("place", AnyText, nullable=False),
    Column("reason", AnyText, nullable=False),
)
counts = Table(
    "set_aside_counts",
    metadata,
    Column("source", Text, primary_key=True),
    Column("total", BigInteger, nullable=False),
)


class Entry(NamedTuple):
    place: str
    reason: str


def add(connection: Connection, source: str, entries: Sequence[Entry]) -> None:
    """Count the entries. Only a source's latest `MOST_KEPT` stay listed."""
    if not entries:
        return
    count = upsert(connection, counts).values(source=source, total=len(entries))
    more = {"total": counts.c.total + len(entries)}
    count = count.on_conflict_do_update(index_elements=["source"], set_=more)
    last = connection.execute(count.returning(counts.c.total)).scalar_one()
    shared = {"source": source, "at": time.time()}
    numbered = enumerate(entries, last - len(entries) + 1)
    connection.execute(
        insert(records), [{"number": n, **shared, **one._asdict()} for n, one in numbered]
    )
    is_old = records.c.number <= last - MOST_KEPT
    connection.execute(delete(records).where(records.c.source == source, is_old))


def total(connection: Connection) -> int:
    return int(connection.scalar(select(func.sum(counts.c.total))) or 0)


def latest(connection: Connection, limit: int) -> list[dict[str, Any]]:
    query = select(records).order_by(records.c.at.desc(), records.c.number.desc()).limit(limit)
    return [
        {"time": iso(row.at), "source": row.source, "place": row.place, "reason": row.reason}
        for row in connection.execute(query)
    ]
