"""Whether messages arrive, scoring keeps up and deliveries succeed, and if not, since when."""

import time
from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, func, select

from redshank.service.store.audit import iso
from redshank.service.store.schema import backlog, conversations, messages, outbox

_HOUR = 60 * 60
_LATE_SECONDS = 60
_LONGEST_SILENCE = 30 * 60
_MISSED_CHATS = 20
"""A silence in which this many chats would have spoken is no quiet spell."""


def checks(
    connection: Connection, targets: Collection[str], *, is_scoring: bool
) -> dict[str, dict[str, Any]]:
    """Each check has `ok`, which is None if there is nothing to check, and `since` if it fails."""
    now = time.time()
    return {
        "arrivals": _arrivals(connection, now),
        "scoring": _scoring(connection, now, is_scoring),
        "deliveries": _deliveries(connection, now, targets),
    }


def _arrivals(connection: Connection, now: float) -> dict[str, Any]:
    heard = conversations.c.heard_at
    if (last := connection.scalar(select(func.max(heard)))) is None:
        return {"ok": False, "since": None, "last": None}
    chats = connection.execute(select(func.count()).where(heard > last - _HOUR)).scalar_one()
    usual = min(max(_MISSED_CHATS * _HOUR / chats, _LATE_SECONDS), _LONGEST_SILENCE)
    return {**_check(iso(last) if now - last > usual else None), "last": iso(last)}


def _scoring(connection: Connection, now: float, is_scoring: bool) -> dict[str, Any]:
    is_next = (messages.c.conversation_id == backlog.c.conversation_id) & (
        messages.c.line == backlog.c.done + 1
    )
    waiting = select(func.min(messages.c.received_at)).join_from(backlog, messages, is_next)
    # An import is meant to wait, so long as scoring works at all.
    oldest = connection.scalar(waiting.where(backlog.c.live) if is_scoring else waiting)
    if not is_scoring:
        return _check(iso(oldest or now))
    return _check(iso(oldest) if oldest and now - oldest > _LATE_SECONDS else None)


def _deliveries(connection: Connection, now: float, targets: Collection[str]) -> dict[str, Any]:
    first = select(outbox.c.event).order_by(outbox.c.id).limit(1)
    failed = connection.scalar(first.where(outbox.c.problem.is_not(None)))
    oldest = connection.scalar(first)
    if oldest and oldest["timestamp"] < iso(now - _LATE_SECONDS):
        return _check(oldest["timestamp"])
    if not (targets or oldest):
        return {"ok": None, "since": None}
    return _check(failed and failed["timestamp"])


def _check(failing_since: str | None) -> dict[str, Any]:
    return {"ok": failing_since is None, "since": failing_since}
