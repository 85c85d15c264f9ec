"""The append-only record of who viewed, revealed, decided, exported or erased what."""

import time
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Row, insert, select

from redshank.service.store.schema import audit, notes


@dataclass(frozen=True, slots=True)
class Actor:
    """The holder of a key, or without `key_id` a part of Redshank itself."""

    name: str
    role: str = ""
    key_id: int | None = None


MONITOR = Actor("monitor")
RETENTION = Actor("retention")
COMMAND_LINE = Actor("command line")


def iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def record(
    connection: Connection, actor: Actor, action: str, case: int | None = None, **detail: Any
) -> int:
    """Add an entry. `detail` is never erased, so it takes no chat text or participant's key."""
    entry = insert(audit).values(
        at=time.time(),
        actor=actor.name,
        key_id=actor.key_id,
        action=action,
        case_id=case,
        detail=detail,
    )
    return int(connection.execute(entry.returning(audit.c.id)).scalar_one())


def entries(connection: Connection, before: int | None, limit: int) -> list[dict[str, Any]]:
    """Up to `limit` entries from before the id `before`, the newest first."""
    query = select(audit).order_by(audit.c.id.desc()).limit(limit)
    if before is not None:
        query = query.where(audit.c.id < before)
    return [_entry(row) for row in connection.execute(query)]


def latest(connection: Connection, case: int, actions: Collection[str]) -> str | None:
    """Which of `actions` was last done to a case, if any."""
    query = select(audit.c.action).where(audit.c.case_id == case, audit.c.action.in_(list(actions)))
    action: str | None = connection.scalar(query.order_by(audit.c.id.desc()).limit(1))
    return action


def history(connection: Connection, case: int) -> list[dict[str, Any]]:
    """One case's entries with their notes, the oldest first."""
    query = (
        select(audit, notes.c.text)
        .outerjoin(notes, notes.c.audit_id == audit.c.id)
        .where(audit.c.case_id == case)
        .order_by(audit.c.id)
    )
    return [{**_entry(row), "note": row.text} for row in connection.execute(query)]


def _entry(row: Row[Any]) -> dict[str, Any]:
    return {
        "id": row.id,
        "time": iso(row.at),
        "actor": row.actor,
        "key": row.key_id,
        "action": row.action,
        "case": row.case_id,
        "detail": row.detail,
    }
