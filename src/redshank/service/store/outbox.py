"""Events to deliver. Each is written in the transaction that caused it, and kept until sent."""

import random
import secrets
import time
from collections.abc import Collection, Sequence
from typing import Any

import msgspec
from sqlalchemy import Connection, Row, delete, func, insert, select, update

from redshank.records import Assessment
from redshank.service.store.audit import iso
from redshank.service.store.database import upsert
from redshank.service.store.queue import is_wrong_person
from redshank.service.store.schema import cases, outbox, settings

WEBHOOK, COOP = "webhook", "coop"
LEADS, RELAYS = "leads", "relays"
"""What an event for Coop is `about`. The two are reported apart, and never share a job."""
_ALERTS = ("case.opened", "case.reopened", "case.updated")
LEASE_SECONDS = 30
"""After this, an event that a dead process was sending is due again."""
LONGEST_WAIT = 60 * 60
_HEAD_START = 365 * 24 * 60 * 60
"""An urgent alert falls due this long ago, which puts it before all that are not."""
_MOST_RELAYS = 50
_OF_AN_ACCOUNT = ("account", "patterns", "approached", "people")
_OVERRULES = {
    "case.reopened": ("case.dismissed",),
    "case.dismissed": ("case.reopened", "case.escalated"),
    "case.escalated": ("case.dismissed", "case.reopened"),
}
"""Once an event has arrived, these earlier ones must not: they would pass for the last word."""


def announce(connection: Connection, targets: Collection[str], kind: str, case: int) -> None:
    """Queue an event that tells of the case as it is stored."""
    if not targets:
        return
    now, data = time.time(), _data(connection, case)
    event = {"type": kind, "timestamp": iso(now), "data": data}
    events = [(WEBHOOK, event)]
    if kind in _ALERTS:
        parts = {LEADS: data["author"], RELAYS: data["relays"]}
        events += [(COOP, event | {"about": part}) for part, has in parts.items() if has]
    due_at = now
    if data["urgent"] and kind in _ALERTS:
        due_at -= _HEAD_START
        # The case's earlier events come along, so that they keep their order.
        earlier = update(outbox).where(outbox.c.case_id == case, outbox.c.due_at <= now)
        connection.execute(earlier.values(due_at=due_at))
    for target, content in events:
        if target in targets:
            entry = insert(outbox).values(
                case_id=case,
                target=target,
                message_id=f"msg_{secrets.token_hex(16)}",
                event=content,
                due_at=due_at,
                attempts=0,
            )
            connection.execute(entry)


def withdraw(connection: Connection, kind: str, case: int) -> None:
    """Drop a case's events of this kind that wait for another try, and would come too late."""
    failed = select(outbox).where(outbox.c.case_id == case, outbox.c.problem.is_not(None))
    late = [row.id for row in connection.execute(failed) if row.event["type"] == kind]
    connection.execute(delete(outbox).where(outbox.c.id.in_(late)))


def reword(connection: Connection, case: int, author: str | None = None) -> None:
    """After an erasure, make a case's waiting events tell what is left of it: all of them, or
    those that name `author`."""
    left = _data(connection, case)
    for entry in connection.execute(select(outbox).where(outbox.c.case_id == case)).all():
        data = entry.event["data"]
        if author in (None, data["author"], *(relay["by"] for relay in data.get("relays", ()))):
            this = update(outbox).where(outbox.c.id == entry.id)
            connection.execute(this.values(event=entry.event | {"data": left}))


def next_due(connection: Connection, target: str) -> Row[Any] | None:
    now = time.time()
    due = select(outbox).where(outbox.c.target == target, outbox.c.due_at <= now)
    entry = connection.execute(due.order_by(outbox.c.due_at, outbox.c.id).limit(1)).first()
    return entry if entry and _paused_until(connection, target) <= now else None


def lease(connection: Connection, entry: Row[Any]) -> bool:
    """Reserve an event for this process to send. False if another has taken it."""
    unchanged = update(outbox).where(outbox.c.id == entry.id, outbox.c.attempts == entry.attempts)
    taken = unchanged.values(attempts=entry.attempts + 1, due_at=time.time() + LEASE_SECONDS)
    return connection.execute(taken).rowcount == 1


def delivered(connection: Connection, entry: Row[Any]) -> None:
    """Drop a sent event, and those that it overrules. Its conversation's others go last, so that a
    busy one holds up no other."""
    now = time.time()
    ours = outbox.c.case_id == entry.case_id, outbox.c.target == entry.target
    # A row that another courier or an erasure holds is passed over, so that neither waits for us.
    others = select(outbox.c.id).where(
        outbox.c.case_id.in_([entry.case_id, *_cases_beside(connection, entry.case_id)]),
        outbox.c.target == entry.target,
        outbox.c.due_at < now,
    )
    done = [entry.id]
    if overruled := _OVERRULES.get(entry.event["type"]):
        earlier = select(outbox).where(*ours, outbox.c.id < entry.id)
        rows = connection.execute(earlier.with_for_update(skip_locked=True))
        done += [row.id for row in rows if row.event["type"] in overruled]
    connection.execute(delete(outbox).where(outbox.c.id.in_(done)))
    free = outbox.c.id.in_(others.with_for_update(skip_locked=True).correlate(None))
    connection.execute(update(outbox).where(free).values(due_at=now))


def _cases_beside(connection: Connection, case: int) -> Sequence[int]:
    chat = select(cases.c.conversation_id).where(cases.c.id == case).scalar_subquery()
    beside = select(cases.c.id).where(cases.c.conversation_id == chat.correlate(None))
    return connection.scalars(beside).all()


def postpone(
    connection: Connection, entry: Row[Any], problem: str, fields: Sequence[str] = ()
) -> None:
    """Retry an event later. None is given up on: the wait doubles from a second to an hour."""
    wait = min(2 ** min(entry.attempts, 12), LONGEST_WAIT) * random.uniform(0.8, 1.2)
    why = {"problem": f"{entry.target}: {problem}", "refusal": ", ".join(fields) or None}
    this = update(outbox).where(outbox.c.id == entry.id)
    connection.execute(this.values(due_at=time.time() + wait, **why))


def pause(connection: Connection, target: str, seconds: float) -> None:
    """Stop every process from sending the target any event for this long, even a new one."""
    until = max(time.time() + seconds, _paused_until(connection, target))
    entry = upsert(connection, settings).values(name=f"pause.{target}", value=until)
    connection.execute(
        entry.on_conflict_do_update(index_elements=[settings.c.name], set_={"value": until})
    )


def size(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(outbox)).scalar_one()


def trouble(connection: Connection) -> str | None:
    """Each target's latest problem, and by preference one that names a field."""
    failed = select(outbox.c.problem, outbox.c.refusal).where(outbox.c.problem.is_not(None))
    latest = failed.order_by(outbox.c.refusal.is_(None), outbox.c.id.desc()).limit(1)
    rows = (connection.execute(latest.where(outbox.c.target == t)).first() for t in (WEBHOOK, COOP))
    return "; ".join(explained(*row) for row in rows if row) or None


def explained(problem: str, fields: str | None) -> str:
    return f"{problem} (the refusal names {fields})" if fields else problem


def _paused_until(connection: Connection, target: str) -> float:
    query = select(settings.c.value).where(settings.c.name == f"pause.{target}")
    return float(connection.scalar(query) or 0)


def _data(connection: Connection, number: int) -> dict[str, Any]:
    case = connection.execute(select(cases).where(cases.c.id == number)).one()
    assessment, account = msgspec.convert(case.assessment, Assessment), case.account_result
    leads, author = assessment.leads, assessment.author
    relays = sorted(assessment.relays, key=lambda relay: not relay.urgent)[:_MOST_RELAYS]
    about = {name: account[name] for name in _OF_AN_ACCOUNT} if account else {}
    return {
        "explanation": assessment.explanation,
        "case": number,
        "kind": case.kind,
        "reporters": case.reporters,
        "wrong_person": is_wrong_person(case),
        "languages": assessment.languages,
        **about,
        "conversation": assessment.conversation,
        "author": author,
        "alert_line": assessment.alert_line,
        "urgent": assessment.urgent,
        "author_urgent": any(lead.urgent for lead in leads if lead.author == author),
        "relayed": assessment.relayed,
        "relays": [
            {"by": relay.by, "author": None, "line": relay.line, "urgent": relay.urgent}
            for relay in relays
        ],
    }
