"""Counts for the admin. They hold no chat text."""

import time
from typing import Any

from sqlalchemy import Connection, Select, func, select

from redshank.chat.evidence.policy import URGENT_RISK
from redshank.service.store import audit, citations, outbox, queue, retention, set_aside
from redshank.service.store.inbox import WAITING
from redshank.service.store.schema import backlog, conversations, messages, watches

_FAILED = messages.c.failure.is_not(None)
_FAILURES_LISTED = 50

_count = select(func.count())
_shadowed = _count.where(watches.c.shadow_risk.is_not(None))
_COUNTS: dict[str, Select[Any]] = {
    "received": select(func.sum(conversations.c.received)),
    "pending": WAITING,
    "failed": _count.where(_FAILED),
    "conversations": _count.select_from(conversations),
    "not_assessed": _count.where(watches.c.unassessed.is_not(None)),
    "shadow_alerts": _shadowed,
    "shadow_urgent": _shadowed.where(watches.c.shadow_risk >= URGENT_RISK),
    "shadow_accounts": _count.select_from(citations.HELD_BACK.subquery()),
}
_NUMBERS = select(
    *(one.scalar_subquery() for one in (select(func.min(backlog.c.since)), *_COUNTS.values()))
)


def figures(connection: Connection) -> dict[str, Any]:
    oldest, *numbers = connection.execute(_NUMBERS).one()
    counts = {name: int(number or 0) for name, number in zip(_COUNTS, numbers, strict=True)}
    chats = counts["conversations"]
    return {
        **counts,
        "longest_wait_seconds": round(max(0, time.time() - oldest), 3) if oldest else 0,
        "failures": _failures(connection) if counts["failed"] else [],
        "set_aside": set_aside.total(connection),
        "not_assessed_share": counts["not_assessed"] / chats if chats else 0,
        "cases": queue.counts(connection),
        "undelivered": (undelivered := outbox.size(connection)),
        "delivery_problem": outbox.trouble(connection) if undelivered else None,
        "retention": vars(retention.current(connection)),
    }


def _failures(connection: Connection) -> list[dict[str, Any]]:
    query = (
        select(conversations.c.key, *messages.c["line", "details", "failure", "received_at"])
        .join_from(messages, conversations)
        .where(_FAILED)
        .order_by(messages.c.received_at.desc())
        .limit(_FAILURES_LISTED)
    )
    return [
        {
            "conversation": row.key,
            "line": row.line,
            "id": (row.details or {}).get("id"),
            "error": row.failure,
            "received": audit.iso(row.received_at),
        }
        for row in connection.execute(query)
    ]
