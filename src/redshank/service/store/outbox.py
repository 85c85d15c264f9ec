"""Events to deliver. Each is written in the transaction that caused it, and kept until sent."""

import random
import secrets
import time
from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select, update

from redshank.records import Assessment
from redshank.service.store.audit import iso
from redshank.service.store.schema import outbox

WEBHOOK, COOP = "webhook", "coop"
_ALERTS = ("case.opened", "case.reopened", "case.updated")
LEASE_SECONDS = 30
"""After this, an event that a dead process was sending is due again."""
_LONGEST_WAIT = 60 * 60


def announce(
    connection: Connection, targets: Collection[str], kind: str, case: int, assessment: Assessment
) -> None:
    now = time.time()
    data = {
        "case": case,
        "conversation": assessment.conversation,
        "author": assessment.author,
        "alert_line": assessment.alert_line,
        "urgent": assessment.urgent,
    }
    for target in targets:
        if target == WEBHOOK or kind in _ALERTS:
            entry = insert(outbox).values(
                case_id=case,
                target=target,
                message_id=f"msg_{secrets.token_hex(16)}",
                event={"type": kind, "timestamp": iso(now), "data": data},
                due_at=now,
                attempts=0,
            )
            connection.execute(entry)


def next_due(connection: Connection, target: str) -> Row[Any] | None:
    due = select(outbox).where(outbox.c.target == target, outbox.c.due_at <= time.time())
    return connection.execute(due.order_by(outbox.c.due_at, outbox.c.id).limit(1)).first()


def lease(connection: Connection, entry: Row[Any]) -> bool:
    """False if another process has taken it."""
    unchanged = update(outbox).where(outbox.c.id == entry.id, outbox.c.attempts == entry.attempts)
    taken = unchanged.values(attempts=entry.attempts + 1, due_at=time.time() + LEASE_SECONDS)
    return connection.execute(taken).rowcount == 1


def delivered(connection: Connection, entry: Row[Any]) -> None:
    connection.execute(delete(outbox).where(outbox.c.id == entry.id))


def postpone(connection: Connection, entry: Row[Any], problem: str) -> None:
    """An alert is never given up on: the wait doubles from a second to an hour."""
    wait = min(2 ** min(entry.attempts, 12), _LONGEST_WAIT) * random.uniform(0.8, 1.2)
    this = update(outbox).where(outbox.c.id == entry.id)
    connection.execute(this.values(due_at=time.time() + wait, problem=problem))
