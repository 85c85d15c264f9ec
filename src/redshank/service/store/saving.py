"""Saves what comes of scoring: each conversation's state, its lines' marks and its contacts.

Scoring runs outside any transaction. Its results are saved only if the conversation's state is
still the one that it started from, so a line counts exactly once, whoever else was working on it.
"""

import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, delete, select

from redshank.records import INVITE, Contact
from redshank.service.store import bulk
from redshank.service.store.database import lock_conversations
from redshank.service.store.lookup import Lookup
from redshank.service.store.schema import backlog, contacts, digest, messages, watches
from redshank.service.store.work import ScoringJob, ScoringResult

_OF_A_MARK = ("signs", "relayed_signs", "rules", "risk", "failure")
_STANDING = Lookup.by(
    backlog.c.conversation_id,
    select(*backlog.c["conversation_id", "last"], watches.c.version).outerjoin_from(
        backlog, watches, watches.c.conversation_id == backlog.c.conversation_id
    ),
)


def save(
    connection: Connection, results: Sequence[ScoringResult], *, shadow: bool
) -> list[ScoringResult]:
    """Save the results that are still current, and give those back."""
    ids = [result.job.id for result in results]
    lock_conversations(connection, ids)
    last = {(row.conversation_id, row.version): row.last for row in _STANDING(connection, ids)}
    results = [result for result in results if (result.job.id, result.job.version) in last]
    if results:
        _save_states(connection, results, shadow)
        _save_lines(connection, results)
        _save_contacts(connection, results)
        _advance(connection, [(r.job, last[r.job.id, r.job.version]) for r in results])
    return list(results)


def _save_states(connection: Connection, results: Sequence[ScoringResult], shadow: bool) -> None:
    rows = []
    for result in results:
        job, state, assessment = result.job, result.state, result.assessment
        would_alert = assessment.risk if shadow and assessment and assessment.alert else None
        rows.append(
            {
                "conversation_id": job.id,
                "version": (job.version or 0) + 1,
                "scored": job.done + len(job.lines),
                "unassessed": None if assessment and assessment.assessed else True,
                "shadow_risk": would_alert,
                "languages": assessment.languages if assessment else None,
                "evidence": state.evidence,
                "memory": state.memory,
                "cache": state.cache,
            }
        )
    ever = "coalesce(excluded.shadow_risk, watches.shadow_risk)"
    bulk.put(connection, watches, rows, shadow_risk=ever)


def _save_lines(connection: Connection, results: Sequence[ScoringResult]) -> None:
    """Save the lines' marks. Most lines bring nothing, and their rows are not written again."""
    marks: list[dict[str, Any]] = []
    for result in results:
        job = result.job
        risk = job.state.risk
        blank = {"conversation_id": job.id, **dict.fromkeys(_OF_A_MARK)}
        for step in result.steps:
            rose, risk = step.risk if step.risk != risk else None, step.risk
            if step.signs or rose:
                signs = {"signs": step.signs or None, "relayed_signs": step.relayed_signs or None}
                more = {"line": step.line, "risk": rose, "rules": dict(step.rules) or None}
                marks.append(blank | signs | more)
        marks += (blank | {"line": line, "failure": why} for line, why in result.failures.items())
    bulk.update(connection, messages, marks)


def _save_contacts(connection: Connection, results: Sequence[ScoringResult]) -> None:
    steps = [(result.job.id, step) for result in results for step in result.steps]
    found = [_contact_row(chat, contact) for chat, step in steps for contact in step.contacts]
    bulk.insert(connection, contacts, found)
    for chat, step in steps:
        if part := step.replaces:
            there = contacts.c.line == part.line, contacts.c.start == part.start
            current = contacts.c.conversation_id == chat, contacts.c.earlier.is_(None)
            connection.execute(delete(contacts).where(*current, *there))


def _contact_row(conversation: int, contact: Contact) -> dict[str, Any]:
    entity = contact.entity
    own = None if contact.relayed or entity.type == INVITE else entity.value
    # A phone is the same phone, whichever messenger it is given for.
    kind = entity.type if entity.type == "phone" else entity.platform or entity.type
    return {
        "conversation_id": conversation,
        "line": contact.line,
        "start": entity.start,
        "author": contact.author,
        "digest": digest(kind, own) if own else None,
        "earlier": contact.earlier,
        "contact": contact,
    }


def _advance(connection: Connection, scored: Sequence[tuple[ScoringJob, int]]) -> None:
    """Take each job's lines out of the backlog, given the last line that waits in its chat."""
    now, behind, finished = time.time(), [], []
    for job, last in scored:
        if (done := job.done + len(job.lines)) < last:
            behind.append({"conversation_id": job.id, "done": done, "tries": 0, "since": now})
        else:
            finished.append(job.id)
    bulk.update(connection, backlog, behind)
    if finished:
        connection.execute(delete(backlog).where(backlog.c.conversation_id.in_(finished)))
