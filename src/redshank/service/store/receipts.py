"""Which of a queue's records have been dealt with.

A receipt belongs to no conversation and outlives erasure, so that reading a topic again brings
nothing back. It goes once the queue itself has dropped the record.
"""

import time
from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection, delete, select

from redshank.service.store import bulk
from redshank.service.store.schema import receipts

_LEAST_SECONDS = 24 * 60 * 60
"""A stalled process may still hold a record that the queue has dropped since."""
_PRUNED_AT_ONCE = 5_000


class Receipt(NamedTuple):
    """`digest` tells its record from all others, and `stream` is a hash of the stream's name."""

    digest: bytes
    stream: bytes
    position: int


def issue(connection: Connection, wanted: Collection[Receipt]) -> set[bytes]:
    """The digests that are new. Another transaction with the same ones waits for this to end."""
    now = time.time()
    # In one order, so that two batches cannot each wait for the other.
    rows = [one._asdict() | {"issued_at": now} for one in sorted(wanted)]
    new = bulk.insert(connection, receipts, rows, "ON CONFLICT DO NOTHING RETURNING digest")
    return {digest for (digest,) in new}


def prune(connection: Connection, stream: bytes, oldest: int) -> bool:
    """Drop some of a stream's receipts from before the position `oldest`. True if more may wait."""
    gone = select(receipts.c.digest).where(
        receipts.c.stream == stream,
        receipts.c.position < oldest,
        receipts.c.issued_at < time.time() - _LEAST_SECONDS,
    )
    some = receipts.c.digest.in_(gone.limit(_PRUNED_AT_ONCE).correlate(None))
    return connection.execute(delete(receipts).where(some)).rowcount == _PRUNED_AT_ONCE
