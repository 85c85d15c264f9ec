"""Reviewers' decisions: to escalate, dismiss or reopen a case, or to say that it has the wrong
person. Each is refused if the reviewer has not seen what they are deciding."""

import time
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Row, exists, insert, select, text

from redshank.service.store import audit, filing, outbox, queue, reports, review, schema, suspects
from redshank.service.store.access import ADMIN
from redshank.service.store.audit import Actor
from redshank.service.store.database import Lock, lock
from redshank.service.store.review import UNCLAIMED, BadField, Refusal
from redshank.service.store.schema import IS_A_DECISION, cases, messages, notes

WRONG_PERSON = "wrong_person"
OUTCOMES = {"escalate": "escalated", "dismiss": "dismissed", "reopen": "open"}
_UNDO_SECONDS = 10 * 60
_entries = schema.audit
# The monitor reopens cases too, and has no key.
_DECISIONS = (
    select(_entries)
    .where(text(IS_A_DECISION), _entries.c.key_id.is_not(None))
    .order_by(_entries.c.id.desc())
)


def decide(
    connection: Connection,
    actor: Actor,
    number: int,
    decision: str,
    note: str = "",
    revision: int | None = None,
    author: str | None = None,
    targets: Collection[str] = (),
) -> None:
    """Record one of the `OUTCOMES`, a note, or `WRONG_PERSON`, which is a dismissal that can name
    the right `author`. With `revision`, it is refused if the case has changed since."""
    note, is_wrong = note.strip(), decision == WRONG_PERSON
    action = "dismiss" if is_wrong else decision
    if author and not is_wrong:
        raise BadField("author", f"Give it only with the decision {WRONG_PERSON}")
    if action in OUTCOMES:
        case = review.own(connection, actor, number)
        _check_seen(connection, actor, case, revision)
        _check_allowed(connection, actor, case, action, note)
        if is_wrong and (case.account or not case.assessment["author"]):
            raise Refusal(409, "This case names no one author in one conversation.")
        _conclude(connection, case, OUTCOMES[action], is_wrong, targets)
    elif note:
        case = review.locked(connection, number)
    else:
        raise BadField("note", "Write something first")
    detail = {"line": case.assessment["messages"], **({WRONG_PERSON: True} if is_wrong else {})}
    if author:
        detail["right_case"] = _open_on(connection, actor, case, author, targets)
    entry = audit.record(connection, actor, action, number, **detail)
    if note:
        connection.execute(insert(notes).values(audit_id=entry, case_id=number, text=note))


def stands_escalated(connection: Connection, number: int) -> bool:
    """Whether the last decision was to escalate, even if new evidence has reopened the case."""
    last = connection.execute(_DECISIONS.where(_entries.c.case_id == number).limit(1)).first()
    return last is not None and last.action == "escalate"


def recent(
    connection: Connection, actor: Actor, before: int | None, most: int
) -> list[dict[str, Any]]:
    """A reviewer's decisions from before that entry, newest first, each with its case as it is
    now under `alert`, or None if that has been erased."""
    query = _DECISIONS.where(_entries.c.key_id == actor.key_id).limit(most)
    rows = connection.execute(query.where(_entries.c.id < before) if before else query).all()
    theirs = queue.CASES.where(cases.c.id.in_({row.case_id for row in rows}))
    alerts = {alert["id"]: alert for alert in queue.summaries(connection, theirs)}
    return [{**audit.entry(row), "alert": alerts.get(row.case_id)} for row in rows]


def just_made(connection: Connection, actor: Actor) -> dict[str, Any] | None:
    """The reviewer's last decision, if it closed a case minutes ago and still stands."""
    for last in recent(connection, actor, None, 1):
        status = last["alert"] and last["alert"]["status"]
        is_new = last["time"] >= audit.iso(time.time() - _UNDO_SECONDS)
        if is_new and status == OUTCOMES[last["action"]] != "open":
            return last
    return None


def _check_seen(connection: Connection, actor: Actor, case: Row[Any], seen: int | None) -> None:
    if seen is None or seen == (current := queue.revision_of(case)):
        return
    corrections = audit.done_by(connection, actor, case.id, "label")
    if seen + sum(one.detail.get("revision", 0) > seen for one in corrections) != current:
        raise Refusal(409, "The case has changed since you opened it. Look at it again.")


def _check_allowed(
    connection: Connection, actor: Actor, case: Row[Any], action: str, note: str
) -> None:
    if case.status == OUTCOMES[action]:
        raise Refusal(409, f"The case is {case.status} already.")
    if action != "escalate" and stands_escalated(connection, case.id):
        if actor.role not in ADMIN:
            raise Refusal(403, "This case was escalated. Only an admin can undo that.")
        if not note:
            raise BadField("note", "Say why the escalation is undone")


def _conclude(
    connection: Connection, case: Row[Any], status: str, is_wrong: bool, targets: Collection[str]
) -> None:
    assessment = filing.assessment_of(case)
    lock(connection, Lock.CASES)
    if status == "open":
        event, changes = "case.reopened", filing.reopening()
        # New evidence reopens a case with the same event, but undoes no escalation.
        outbox.withdraw(connection, "case.escalated", case.id)
    else:
        since = {"risk": case.risk, "signs": {}, WRONG_PERSON: is_wrong}
        event, changes = f"case.{status}", {"status": status, "since_decision": since}
        changes |= {"changed_at": time.time(), "decided_line": assessment.messages, **UNCLAIMED}
    filing.change(connection, case.id, revision=case.revision + 1, **changes)
    queue.rank(connection, filing.reindex(connection, [case.id]))
    outbox.announce(connection, targets, event, case.id)


def _open_on(
    connection: Connection, actor: Actor, wrong: Row[Any], author: str, targets: Collection[str]
) -> int:
    """See that a case on the right author is in review, and is as urgent as the `wrong` one."""
    chat, was = wrong.conversation_id, filing.assessment_of(wrong)
    wrote = exists().where(messages.c.conversation_id == chat, messages.c.author == author)
    if author in filing.named(was) or not connection.scalar(select(wrote)):
        raise BadField("author", "Give the key of someone else who wrote in this conversation")
    case = reports.case_on(connection, chat, author)
    why = f"A reviewer named this author in place of the one in case {wrong.id}."
    own = filing.assessment_of(case) if case else suspects.without_alert(was, author, why)
    now = replace(own, urgent=own.urgent or was.urgent, risk=max(own.risk, was.risk))
    if case:
        changes = filing.columns(now) | {"revision": case.revision + 1}
        reopens = case.status == "dismissed"
        number, detail = case.id, {"wrong_case": wrong.id}
        advance = filing.Advance(number, changes, reopens, graver=True, detail=detail)
        filing.advance(connection, [advance], targets)
    else:
        values = {"conversation_id": chat, "model": wrong.model, "rules": wrong.rules}
        values |= filing.columns(now)
        number = filing.open_case(connection, values, targets, actor, wrong_case=wrong.id)
    queue.rank(connection, filing.reindex(connection, [number]))
    return int(number)
