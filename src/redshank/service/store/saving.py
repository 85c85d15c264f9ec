"""Saves what comes of scoring: each conversation's state, its lines' marks and its contacts.

Scoring runs outside any transaction. Its results are saved only if the conversation's state is
still the one that it started from, so a line counts exactly once, whoever else was working on it.
"""

import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from redshank.records import INVITE, Contact
from redshank.service.store.database import lock_conversations, upsert
from redshank.service.store.schema import backlog, contacts, digest, messages, watches
from redshank.service.store.work import ScoringResult

_OF_A_MARK = ("signs", "relayed_signs", "rules", "risk", "failure")


def save(
    connection: Connection, results: Sequence[ScoringResult], *, shadow: bool
) -> list[ScoringResult]:
    """Save the results that are still current, and give those back."""
    ids = [result.job.id for result in results]
    lock_conversations(connection, ids)
    query = (
        select(backlog.c.conversation_id, watches.c.version)
        .outerjoin(watches, watches.c.conversation_id == backlog.c.conversation_id)
        .where(backlog.c.conversation_id.in_(ids))
    )
    current = {tuple(row) for row in connection.execute(query)}
    results = [result for result in results if (result.job.id, result.job.version) in current]
    if results:
        _save_states(connection, results, shadow)
        _save_lines(connection, results)
        _save_contacts(connection, results)
        _advance(connection, results)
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
    entry = upsert(connection, watches)
    changes: dict[str, Any] = {name: entry.excluded[name] for name in list(rows[0])[1:]}
    changes["shadow_risk"] = func.coalesce(entry.excluded.shadow_risk, watches.c.shadow_risk)
    connection.execute(
        entry.on_conflict_do_update(index_elements=[watches.c.conversation_id], set_=changes), rows
    )


def _save_lines(connection: Connection, results: Sequence[ScoringResult]) -> None:
    """Save the lines' marks. Most lines bring nothing, and their rows are not written again."""
    marks: list[dict[str, Any]] = []
    for result in results:
        job = result.job
        risk = job.state.risk
        blank = {"chat": job.id, **dict.fromkeys(_OF_A_MARK)}
        for step in result.steps:
            rose, risk = step.risk if step.risk != risk else None, step.risk
            if step.signs or rose:
                signs = {"signs": step.signs or None, "relayed_signs": step.relayed_signs or None}
                more = {"at": step.line, "risk": rose, "rules": dict(step.rules) or None}
                marks.append(blank | signs | more)
        marks += (blank | {"at": line, "failure": why} for line, why in result.failures.items())
    if marks:
        this = messages.c.conversation_id == bindparam("chat"), messages.c.line == bindparam("at")
        connection.execute(update(messages).where(*this), marks)


def _save_contacts(connection: Connection, results: Sequence[ScoringResult]) -> None:
    steps = [(result.job.id, step) for result in results for step in result.steps]
    if found := [_contact_row(chat, contact) for chat, step in steps for contact in step.contacts]:
        connection.execute(insert(contacts), found)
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


def _advance(connection: Connection, results: Sequence[ScoringResult]) -> None:
    done = [{"chat": r.job.id, "done": r.job.done + len(r.job.lines)} for r in results]
    this = backlog.c.conversation_id == bindparam("chat")
    connection.execute(update(backlog).where(this).values(tries=0, since=time.time()), done)
    ours = backlog.c.conversation_id.in_([result.job.id for result in results])
    connection.execute(delete(backlog).where(ours, backlog.c.done >= backlog.c.last))
