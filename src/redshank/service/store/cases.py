"""Opens a case for each alert, keeps it up with the evidence, and reopens it on new evidence."""

import time
from collections.abc import Collection, Sequence
from typing import Any

import msgspec
from sqlalchemy import Connection, Row, delete, insert, select, update

from redshank.records import Assessment
from redshank.service.store import audit, outbox, queue
from redshank.service.store.audit import MONITOR
from redshank.service.store.database import Lock, lock
from redshank.service.store.schema import cases, digest, leads
from redshank.service.store.work import Result

_REPEATED_SIGNS = 3
"""Different signs shown again after a dismissal that reopen it: as many as an alert needs."""
_RISE = 0.1
"""The rise in risk that reopens a case, which is all there is when a model marks no lines."""


def assessment_of(case: Row[Any]) -> Assessment:
    return msgspec.convert(case.assessment, Assessment)


def follow(
    connection: Connection,
    results: Sequence[Result],
    model: str,
    targets: Collection[str],
    *,
    shadow: bool,
) -> None:
    """In shadow mode no case is opened, but those from before are still followed."""
    alerted = [(r, r.assessment) for r in results if r.assessment and r.assessment.alert]
    if not alerted:
        return
    # Cases then commit in order of id, so a reader who pages through them misses none.
    lock(connection, Lock.CASES)
    ours = cases.c.conversation_id.in_([result.job.id for result, _ in alerted])
    known = {row.conversation_id: row for row in connection.execute(select(cases).where(ours))}
    changed: set[bytes] = set()
    for result, assessment in alerted:
        if case := known.get(result.job.id):
            changed |= _update(connection, case, result, assessment, model, targets)
        elif not shadow:
            changed |= _open(connection, result.job.id, assessment, model, targets)
    queue.rank(connection, changed)


def columns(assessment: Assessment) -> dict[str, Any]:
    return {
        "subject": digest(assessment.author or ""),
        "urgent": assessment.urgent,
        "risk": assessment.risk,
        "assessment": assessment,
    }


def set_leads(connection: Connection, case: int, assessment: Assessment) -> set[bytes]:
    """Gives the authors whose place in the queue this may change."""
    old = delete(leads).where(leads.c.case_id == case).returning(leads.c.subject)
    subjects = set(connection.scalars(old))
    rows = [
        {
            "case_id": case,
            "subject": digest(lead.author),
            # A whole group counts as one person.
            "toward": digest(lead.toward) if lead.toward else digest("", assessment.conversation),
        }
        for lead in assessment.leads
    ]
    if rows:
        connection.execute(insert(leads), rows)
    return subjects | {digest(lead.author) for lead in assessment.leads}


def _open(
    connection: Connection,
    conversation: int,
    assessment: Assessment,
    model: str,
    targets: Collection[str],
) -> set[bytes]:
    now = time.time()
    row = insert(cases).values(
        conversation_id=conversation,
        status="open",
        revision=1,
        opened_at=now,
        changed_at=now,
        model=model,
        **columns(assessment),
    )
    case = connection.execute(row.returning(cases.c.id)).scalar_one()
    audit.record(connection, MONITOR, "open", case, line=assessment.alert_line, model=model)
    outbox.announce(connection, targets, "case.opened", case, assessment)
    return set_leads(connection, case, assessment)


def _update(
    connection: Connection,
    case: Row[Any],
    result: Result,
    now: Assessment,
    model: str,
    targets: Collection[str],
) -> set[bytes]:
    before = assessment_of(case)
    changes = columns(now)
    new_sign = bool(_shown(now) - _shown(before))
    graver = any(step.escalated for step in result.steps)
    named = {lead.author for lead in now.leads}
    # Even a repeated sign: dismissed unseen, it would never count toward reopening the case.
    marked = any(step.signs and step.message.author in named for step in result.steps)
    reopens = graver and case.status != "open"
    if case.status == "dismissed":
        since = changes["since_decision"] = _since_decision(case.since_decision, result, now)
        again = any(len(s) >= _REPEATED_SIGNS or "threat" in s for s in since["signs"].values())
        reopens = reopens or new_sign or again or now.risk >= since["risk"] + _RISE
    if reopens or graver or new_sign or marked:
        changes |= {"revision": case.revision + 1, "model": model}
    if reopens:
        changes |= {"status": "open", "changed_at": time.time(), "since_decision": None}
    if reopens or graver:
        action, event = ("reopen", "case.reopened") if reopens else ("update", "case.updated")
        audit.record(connection, MONITOR, action, case.id, line=now.messages, model=model)
        outbox.announce(connection, targets, event, case.id, now)
    connection.execute(update(cases).where(cases.c.id == case.id).values(changes))
    if reopens or (now.leads, now.risk) != (before.leads, before.risk):
        return set_leads(connection, case.id, now)
    return set()


def _shown(assessment: Assessment) -> set[tuple[str, str]]:
    return {(lead.author, sign) for lead in assessment.leads for sign in lead.evidence}


def _since_decision(since: dict[str, Any], result: Result, now: Assessment) -> dict[str, Any]:
    signs = dict(since["signs"])
    named = {lead.author for lead in now.leads}
    for step in result.steps:
        if step.signs and (author := step.message.author) in named:
            signs[author] = sorted({*signs.get(author, ()), *step.signs})
    return {**since, "signs": signs}
