"""Opens a case for each alert, keeps it up with the evidence, and reopens it on new evidence."""

import time
from collections.abc import Collection, Sequence, Set
from typing import Any

import msgspec
from sqlalchemy import Connection, Row, delete, insert, select, update

from redshank.chat.model import ChatModel
from redshank.records import Assessment
from redshank.service.store import audit, outbox, queue
from redshank.service.store.audit import MONITOR
from redshank.service.store.database import Lock, lock
from redshank.service.store.schema import cases, digest, leads, watches
from redshank.service.store.work import ScoringResult

_REPEATED_SIGNS = 3
"""Different signs shown again after a dismissal that reopen it: as many as an alert needs."""
_RISE = 0.1
"""The rise in risk that reopens a case, which is all there is when a model marks no lines."""
_UNKNOWN = ""
"""The writer of lines that were passed on. No author has this key."""

HELD_BACK = select(watches.c.conversation_id).where(
    watches.c.shadow_risk.is_not(None),
    ~select(cases.c.id).where(cases.c.conversation_id == watches.c.conversation_id).exists(),
)
"""The conversations that alerted in shadow mode, and have no case yet."""


def assessment_of(case: Row[Any]) -> Assessment:
    return msgspec.convert(case.assessment, Assessment)


def follow(
    connection: Connection,
    results: Sequence[ScoringResult],
    model: ChatModel,
    targets: Collection[str],
    *,
    shadow: bool,
) -> None:
    """Open or update the case of each result that alerts. Shadow mode only updates old ones."""
    alerted = [(r, r.assessment) for r in results if r.assessment and r.assessment.alert]
    if not alerted:
        return
    # Cases then commit in order of id, so a reader who pages through them misses none.
    lock(connection, Lock.CASES)
    ours = cases.c.conversation_id.in_([result.job.id for result, _ in alerted])
    known = {row.conversation_id: row for row in connection.execute(select(cases).where(ours))}
    urgent = {sign.name for sign in model.signs if sign.urgent}
    changed: set[bytes] = set()
    for result, assessment in alerted:
        if case := known.get(result.job.id):
            changed |= _update(connection, case, result, assessment, model.name, targets, urgent)
        elif not shadow:
            changed |= _open(connection, result.job.id, assessment, model.name, targets)
    queue.rank(connection, changed)


def columns(assessment: Assessment) -> dict[str, Any]:
    return {
        "subject": digest(assessment.author) if assessment.author else _unnamed(assessment),
        "urgent": assessment.urgent,
        "risk": assessment.risk,
        "assessment": assessment,
    }


def set_leads(connection: Connection, case: int, assessment: Assessment) -> set[bytes]:
    """Store a case's leads, and give the authors whose place in the queue this may change."""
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
    return subjects | {_unnamed(assessment), *(digest(lead.author) for lead in assessment.leads)}


def _unnamed(assessment: Assessment) -> bytes:
    """The queue's key for a relayed case, which has its own place as it counts against nobody."""
    return digest("", assessment.conversation)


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
    result: ScoringResult,
    now: Assessment,
    model: str,
    targets: Collection[str],
    urgent_signs: Set[str],
) -> set[bytes]:
    before = assessment_of(case)
    changes = columns(now)
    new_sign = bool(_shown(now) - _shown(before))
    graver = any(step.escalated for step in result.steps) or before.relayed != now.relayed
    # Even a repeated sign: dismissed unseen, it would never count toward reopening the case.
    marked = _marks(result, now)
    reopens = graver and case.status != "open"
    if case.status == "dismissed":
        since = changes["since_decision"] = _since_decision(case.since_decision, marked)
        repeated = map(set, since["signs"].values())
        again = any(len(signs) >= _REPEATED_SIGNS or signs & urgent_signs for signs in repeated)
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
    own = {(lead.author, sign) for lead in assessment.leads for sign in lead.evidence}
    return own | {(_UNKNOWN, sign) for relay in assessment.relays for sign in relay.evidence}


def _marks(result: ScoringResult, now: Assessment) -> set[tuple[str, str]]:
    """The signs that this round added to the case, each with its writer."""
    named, relayers = {lead.author for lead in now.leads}, {relay.by for relay in now.relays}
    marks: set[tuple[str, str]] = set()
    for step in result.steps:
        if (author := step.message.author) in named:
            marks.update((author, sign) for sign in step.signs)
        elif author in relayers:
            marks.update((_UNKNOWN, sign) for sign in step.relayed_signs)
    return marks


def _since_decision(since: dict[str, Any], marks: set[tuple[str, str]]) -> dict[str, Any]:
    signs = dict(since["signs"])
    for writer, sign in sorted(marks):
        signs[writer] = sorted({*signs.get(writer, ()), sign})
    return {**since, "signs": signs}
