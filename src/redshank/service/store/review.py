"""What reviewers do to a case: claim it, decide it, correct its lines and hold it."""

import time
from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, Row, insert, select, update

from redshank.errors import RedshankError
from redshank.service.store import audit, citations, outbox, queue
from redshank.service.store.access import ADMIN
from redshank.service.store.audit import Actor
from redshank.service.store.cases import assessment_of, set_leads
from redshank.service.store.database import Lock, lock, lock_conversations
from redshank.service.store.schema import cases, conversations, digest, messages, notes

CLAIM_SECONDS = 30 * 60
_OUTCOMES = {"escalate": "escalated", "dismiss": "dismissed"}
_UNCLAIMED = {"claimed_by": None, "claimed_until": None}


class Refusal(RedshankError):
    """A request that cannot be met. `status` is the HTTP status that says why."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class BadField(Refusal):
    def __init__(self, field: str, reason: str) -> None:
        super().__init__(422, reason)
        self.field = field


def find(connection: Connection, number: int) -> Row[Any]:
    if case := connection.execute(queue.CASES.where(cases.c.id == number)).first():
        return case
    raise Refusal(404, "There is no such case.")


def claim(connection: Connection, actor: Actor, number: int) -> None:
    case = _own(connection, actor, number)
    if not queue.is_claimed(case):
        audit.record(connection, actor, "claim", number)
    _change(connection, number, claimed_by=actor.key_id, claimed_until=time.time() + CLAIM_SECONDS)


def release(connection: Connection, actor: Actor, number: int) -> None:
    """Give up the claim on a case. An admin may release anyone's."""
    case = _locked(connection, number) if actor.role in ADMIN else _own(connection, actor, number)
    if queue.is_claimed(case):
        audit.record(connection, actor, "release", number)
    _change(connection, number, **_UNCLAIMED)


def decide(
    connection: Connection,
    actor: Actor,
    number: int,
    decision: str,
    note: str = "",
    revision: int | None = None,
    targets: Collection[str] = (),
) -> None:
    """Record a `decision` on a case: escalate, dismiss or note. With `revision`, it is refused if
    the evidence or the outcome has changed since the reviewer saw it."""
    if decision in _OUTCOMES:
        case = _own(connection, actor, number)
        if revision not in (None, case.revision):
            raise Refusal(409, "The case has changed since you opened it. Look at it again.")
        if decision == "dismiss" and stands_escalated(connection, number):
            if actor.role not in ADMIN:
                raise Refusal(403, "This case was escalated. Only an admin can undo that.")
            if not note.strip():
                raise BadField("note", "Say why the escalation is undone")
        _conclude(connection, case, _OUTCOMES[decision], targets)
    elif note.strip():
        case = _locked(connection, number)
    else:
        raise BadField("note", "Write something first")
    entry = audit.record(connection, actor, decision, number, line=case.assessment["messages"])
    if note.strip():
        connection.execute(insert(notes).values(audit_id=entry, case_id=number, text=note.strip()))


def stands_escalated(connection: Connection, number: int) -> bool:
    """Whether the last decision was to escalate, even if the case has reopened since."""
    return audit.latest(connection, number, _OUTCOMES) == "escalate"


def relabel(
    connection: Connection, actor: Actor, number: int, line: int, labels: Collection[str]
) -> None:
    """Store a reviewer's labels for a line. The model's own marks are kept beside them."""
    case = _own(connection, actor, number)
    if case.account:
        raise Refusal(409, "Lines are corrected in a chat's case, and this one is an account's.")
    this = messages.c.conversation_id == case.conversation_id, messages.c.line == line
    correction = update(messages).where(*this, messages.c.text.is_not(None))
    if not connection.execute(correction.values(labels=sorted(set(labels)))).rowcount:
        raise Refusal(404, "There is no such line, or its text has been erased.")
    audit.record(connection, actor, "label", number, line=line, labels=sorted(set(labels)))


def conversation_id(connection: Connection, key: str) -> int:
    found = connection.scalar(
        select(conversations.c.id).where(conversations.c.digest == digest(key))
    )
    if found is None:
        raise Refusal(404, "There is no such conversation.")
    return int(found)


def hold(connection: Connection, actor: Actor, conversation: int, held: bool) -> None:
    """Put a conversation on hold, so that nothing is erased from it, or lift the hold."""
    if not held and actor.role not in ADMIN:
        raise Refusal(403, "Only an admin can lift a hold.")
    change = update(conversations).where(conversations.c.id == conversation).values(held=held)
    if not connection.execute(change).rowcount:
        raise Refusal(404, "There is no such conversation.")
    case = connection.scalar(select(cases.c.id).where(cases.c.conversation_id == conversation))
    audit.record(connection, actor, "hold" if held else "unhold", case, conversation=conversation)


def hold_case(connection: Connection, actor: Actor, number: int, held: bool) -> None:
    """`hold` for every conversation that a case rests on."""
    case = find(connection, number)
    chats = citations.cited_by(connection, case.account).values() if case.account else ()
    for chat in sorted(chats) if case.account else [case.conversation_id]:
        hold(connection, actor, chat, held)
    if case.account:
        audit.record(connection, actor, "hold" if held else "unhold", number, chats=len(chats))


def _conclude(
    connection: Connection, case: Row[Any], status: str, targets: Collection[str]
) -> None:
    if case.status == status:
        raise Refusal(409, f"The case has been {status} already.")
    assessment = assessment_of(case)
    lock(connection, Lock.CASES)
    _change(
        connection,
        case.id,
        status=status,
        revision=case.revision + 1,
        changed_at=time.time(),
        decided_line=assessment.messages,
        since_decision={"risk": case.risk, "signs": {}},
        **_UNCLAIMED,
    )
    queue.rank(connection, set_leads(connection, case.id, assessment))
    account = citations.result_of(case) if case.account else None
    outbox.announce(connection, targets, f"case.{status}", case.id, assessment, account)


def _locked(connection: Connection, number: int) -> Row[Any]:
    if (chat := find(connection, number).conversation_id) is None:
        lock(connection, Lock.CASES)
    else:
        lock_conversations(connection, [chat])
    return find(connection, number)


def _own(connection: Connection, actor: Actor, number: int) -> Row[Any]:
    case = _locked(connection, number)
    if queue.is_claimed(case) and case.claimed_by != actor.key_id:
        raise Refusal(409, f"{case.claimant} has claimed this case.")
    return case


def _change(connection: Connection, number: int, **values: Any) -> None:
    connection.execute(update(cases).where(cases.c.id == number).values(values))
