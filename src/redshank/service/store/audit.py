"""The append-only record of who viewed, revealed, decided, exported or erased what."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Row, insert, select

from redshank.service.store.schema import audit, exemptions, notes


@dataclass(frozen=True, slots=True)
class Actor:
    """The holder of a key, or without `key_id` a part of Redshank itself."""

    name: str
    role: str = ""
    key_id: int | None = None


MONITOR = Actor("monitor")
RETENTION = Actor("retention")
COMMAND_LINE = Actor("command line")
_ENTRY = insert(audit).returning(audit.c.id)


def iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def record(
    connection: Connection, actor: Actor, action: str, case: int | None = None, **detail: Any
) -> int:
    """Add an entry. `detail` is never erased, so it takes no chat text or participant's key."""
    who = {"actor": actor.name, "key_id": actor.key_id}
    row = {"at": time.time(), **who, "action": action, "case_id": case, "detail": detail}
    return int(connection.execute(_ENTRY, row).scalar_one())


def entries(connection: Connection, before: int | None, limit: int) -> list[dict[str, Any]]:
    """Up to `limit` entries from before the id `before`, the newest first."""
    query = select(audit).order_by(audit.c.id.desc()).limit(limit)
    if before is not None:
        query = query.where(audit.c.id < before)
    found = [entry(row) for row in connection.execute(query)]
    # An exemption's account and reason are kept apart, so that they can be erased.
    details = [one["detail"] for one in found if "exemption" in one["detail"]]
    named = exemptions.c.id.in_({detail["exemption"] for detail in details})
    kept = {row.id: row for row in connection.execute(select(exemptions).where(named))}
    for detail in details:
        if row := kept.get(detail["exemption"]):
            detail |= {"account": row.account, "reason": row.reason}
    return found


def done_by(connection: Connection, actor: Actor, case: int, action: str) -> Sequence[Row[Any]]:
    theirs = audit.c.case_id == case, audit.c.key_id == actor.key_id, audit.c.action == action
    return connection.execute(select(audit).where(*theirs)).all()


def history(connection: Connection, case: int) -> list[dict[str, Any]]:
    """One case's entries with their notes, the oldest first."""
    query = (
        select(audit, notes.c.text)
        .outerjoin(notes, notes.c.audit_id == audit.c.id)
        .where(audit.c.case_id == case)
        .order_by(audit.c.id)
    )
    return [{**entry(row), "note": row.text} for row in connection.execute(query)]


def entry(row: Row[Any]) -> dict[str, Any]:
    return {
        "id": row.id,
        "time": iso(row.at),
        "actor": row.actor,
        "key": row.key_id,
        "action": row.action,
        "case": row.case_id,
        "detail": row.detail,
    }
