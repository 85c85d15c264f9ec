"""Writes a case of any kind, with its history, its events and all that is looked up about it.

The caller holds the lock on cases, and passes the authors that it gets back to `queue.rank`.
"""

import time
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Connection, Row, delete, insert, select, update

from redshank.chat.model import ChatModel
from redshank.records import Assessment
from redshank.service.store import audit, facets, outbox
from redshank.service.store.audit import MONITOR, Actor
from redshank.service.store.schema import cases, conversations, digest, leads


class Opened(NamedTuple):
    number: int
    changed: set[bytes]


def assessment_of(case: Row[Any]) -> Assessment:
    return msgspec.convert(case.assessment, Assessment)


def versions(model: ChatModel) -> dict[str, Any]:
    return {"model": model.name, "rules": model.rules_version}


def columns(assessment: Assessment) -> dict[str, Any]:
    return {
        "subject": digest(assessment.author) if assessment.author else _unnamed(assessment),
        "urgent": assessment.urgent,
        "risk": assessment.risk,
        "assessment": assessment,
    }


def open_case(
    connection: Connection,
    values: Mapping[str, Any],
    targets: Collection[str],
    actor: Actor = MONITOR,
    **detail: Any,
) -> Opened:
    """`values` has the case's `columns`, its `versions`, and its conversation or account."""
    now = time.time()
    chat = conversations.c.id == values.get("conversation_id")
    row = insert(cases).values(
        status="open",
        revision=1,
        opened_at=now,
        changed_at=now,
        lines_at_opening=select(conversations.c.received).where(chat).scalar_subquery(),
        **values,
    )
    number = connection.execute(row.returning(cases.c.id)).scalar_one()
    audit.record(connection, actor, "open", number, **detail, model=values["model"])
    outbox.announce(connection, targets, "case.opened", number)
    return Opened(number, reindex(connection, number, values["assessment"]))


def advance(
    connection: Connection,
    case: Row[Any],
    changes: Mapping[str, Any],
    targets: Collection[str],
    *,
    reopens: bool,
    graver: bool,
    **detail: Any,
) -> None:
    """Store new evidence, and tell of it if it `reopens` the case or makes it `graver`."""
    change(connection, case.id, **{**changes, **(reopening() if reopens else {})})
    if reopens or graver:
        action, event = ("reopen", "case.reopened") if reopens else ("update", "case.updated")
        audit.record(connection, MONITOR, action, case.id, **detail)
        outbox.announce(connection, targets, event, case.id)


def reopening() -> dict[str, Any]:
    return {"status": "open", "changed_at": time.time(), "since_decision": None}


def change(connection: Connection, number: int, **values: Any) -> None:
    connection.execute(update(cases).where(cases.c.id == number).values(values))


def reindex(connection: Connection, number: int, assessment: Assessment) -> set[bytes]:
    """Store the leads and facets of a case that has been written. Gives the authors whose place
    in the queue this may change."""
    facets.refresh(connection, number)
    old = delete(leads).where(leads.c.case_id == number).returning(leads.c.subject)
    subjects = set(connection.scalars(old))
    rows = [
        {
            "case_id": number,
            "subject": digest(lead.author),
            # A whole group counts as one person.
            "toward": digest(lead.toward) if lead.toward else digest("", assessment.conversation),
        }
        for lead in assessment.leads
    ]
    if rows:
        connection.execute(insert(leads), rows)
    return subjects | {_unnamed(assessment), *map(digest, named(assessment))}


def named(assessment: Assessment) -> list[str]:
    """Whom a case is about: nobody if it is relayed, and several only in one from before each
    suspect had their own."""
    authors = assessment.author, *(lead.author for lead in assessment.leads)
    return list(dict.fromkeys(filter(None, authors)))


def _unnamed(assessment: Assessment) -> bytes:
    """The queue's key for a relayed case, which has its own place as it counts against nobody."""
    return digest("", assessment.conversation)
