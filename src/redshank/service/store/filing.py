"""Writes a case of any kind, with its history, its events and all that is looked up about it.

The caller holds the lock on cases, passes the cases that it has written to `reindex`, and passes
the authors that it gets back to `queue.rank`.
"""

import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Connection, Row, bindparam, delete, insert, select, update

from redshank.chat.model import ChatModel
from redshank.records import Assessment
from redshank.service.store import audit, bulk, facets, outbox
from redshank.service.store.audit import MONITOR, Actor
from redshank.service.store.database import chunks
from redshank.service.store.lookup import Lookup
from redshank.service.store.schema import cases, conversations, digest, leads

_RECEIVED = select(conversations.c.received).where(conversations.c.id == bindparam("chat"))
_OPENING = (
    insert(cases)
    .values(status="open", revision=1, lines_at_opening=_RECEIVED.scalar_subquery())
    .returning(cases.c.id)
)
_WRITTEN = Lookup.by(
    cases.c.id, select(*cases.c["id", "status", "kind", "assessment", "account_result"])
)


class Advance(NamedTuple):
    """New evidence in a case. It is told of, with `detail`, if it `reopens` it or is `graver`."""

    number: int
    changes: Mapping[str, Any]
    reopens: bool
    graver: bool
    detail: Mapping[str, Any]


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
) -> int:
    """Open a case, and give its number. `values` has its `columns`, its `versions`, and its
    conversation or account."""
    now = time.time()
    more = {"chat": values.get("conversation_id"), "opened_at": now, "changed_at": now}
    number: int = connection.execute(_OPENING, {**values, **more}).scalar_one()
    audit.record(connection, actor, "open", number, **detail, model=values["model"])
    outbox.announce(connection, targets, "case.opened", number)
    return number


def advance(connection: Connection, advances: Sequence[Advance], targets: Collection[str]) -> None:
    alike: defaultdict[frozenset[str], list[dict[str, Any]]] = defaultdict(list)
    for one in advances:
        row = {"id": one.number, **one.changes, **(reopening() if one.reopens else {})}
        alike[frozenset(row)].append(row)
    for rows in alike.values():
        bulk.update(connection, cases, rows)
    for number, _, reopens, graver, detail in advances:
        if reopens or graver:
            action, event = ("reopen", "case.reopened") if reopens else ("update", "case.updated")
            audit.record(connection, MONITOR, action, number, **detail)
            outbox.announce(connection, targets, event, number)


def reopening() -> dict[str, Any]:
    return {"status": "open", "changed_at": time.time(), "since_decision": None}


def change(connection: Connection, number: int, **values: Any) -> None:
    connection.execute(update(cases).where(cases.c.id == number).values(values))


def reindex(connection: Connection, numbers: Sequence[int]) -> set[bytes]:
    """Store the leads and facets of cases that have been written. Gives the authors whose place
    in the queue this may change."""
    facets.refresh(connection, written := _WRITTEN(connection, numbers))
    subjects: set[bytes] = set()
    for some in chunks(numbers):
        old = delete(leads).where(leads.c.case_id.in_(some)).returning(leads.c.subject)
        subjects.update(connection.scalars(old))
    rows = []
    for case in written:
        assessment = assessment_of(case)
        subjects.update([_unnamed(assessment)], map(digest, named(assessment)))
        for lead in assessment.leads:
            # A whole group counts as one person.
            toward = digest(lead.toward) if lead.toward else digest("", assessment.conversation)
            rows.append({"case_id": case.id, "subject": digest(lead.author), "toward": toward})
    bulk.insert(connection, leads, rows)
    return subjects


def named(assessment: Assessment) -> list[str]:
    """Whom a case is about: nobody if it is relayed, and several only in one from before each
    suspect had their own."""
    authors = assessment.author, *(lead.author for lead in assessment.leads)
    return list(dict.fromkeys(filter(None, authors)))


def _unnamed(assessment: Assessment) -> bytes:
    """The queue's key for a relayed case, which has its own place as it counts against nobody."""
    return digest("", assessment.conversation)
