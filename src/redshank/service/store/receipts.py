"""Which of a queue's records have been dealt with.

A receipt belongs to no conversation and outlives erasure, so that reading a topic again brings
nothing back.
"""

from collections.abc import Collection

from sqlalchemy import Column, Connection, LargeBinary, Table

from redshank.service.store.database import upsert
from redshank.service.store.schema import metadata

receipts = Table(
    "receipts", metadata, Column("digest", LargeBinary, primary_key=True), sqlite_with_rowid=False
)


def issue(connection: Connection, digests: Collection[bytes]) -> set[bytes]:
    """Those that are new. Another transaction with the same ones waits for this one to end."""
    entry = upsert(connection, receipts).on_conflict_do_nothing().returning(receipts.c.digest)
    # In one order, so that two batches cannot each wait for the other.
    return set(connection.scalars(entry, [{"digest": one} for one in sorted(set(digests))]))
