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


def figures(connection: Connection) -> dict[str, Any]:
    def number(query: Select[Any]) -> int:
        return int(connection.scalar(query) or 0)

    count = select(func.count())
    chats = number(count.select_from(conversations))
    not_assessed = number(count.where(watches.c.unassessed.is_not(None)))
    shadowed = count.where(watches.c.shadow_risk.is_not(None))
    oldest = connection.scalar(select(func.min(backlog.c.since)))
    return {
        "received": number(select(func.sum(conversations.c.received))),
        "pending": number(WAITING),
        "longest_wait_seconds": round(max(0, time.time() - oldest), 3) if oldest else 0,
        "failed": number(count.where(_FAILED)),
        "failures": _failures(connection),
        "set_aside": set_aside.total(connection),
        "conversations": chats,
        "not_assessed": not_assessed,
        "not_assessed_share": not_assessed / chats if chats else 0,
        "cases": queue.counts(connection),
        "shadow_alerts": number(shadowed),
        "shadow_urgent": number(shadowed.where(watches.c.shadow_risk >= URGENT_RISK)),
        "shadow_accounts": number(count.select_from(citations.HELD_BACK.subquery())),
        "undelivered": outbox.size(connection),
        "delivery_problem": outbox.trouble(connection),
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
