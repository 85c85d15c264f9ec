"""Finds a case, and lets a reviewer claim it or put it on hold."""

import time
from typing import Any

from sqlalchemy import Connection, Row, select, update

from redshank.errors import RedshankError
from redshank.service.store import audit, citations, queue
from redshank.service.store.access import ADMIN
from redshank.service.store.audit import Actor
from redshank.service.store.database import Lock, lock, lock_conversations
from redshank.service.store.filing import change
from redshank.service.store.schema import cases, conversations, digest

CLAIM_SECONDS = 30 * 60
UNCLAIMED = {"claimed_by": None, "claimed_until": None}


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
    case = own(connection, actor, number)
    if not queue.is_claimed(case):
        audit.record(connection, actor, "claim", number)
    change(connection, number, claimed_by=actor.key_id, claimed_until=time.time() + CLAIM_SECONDS)


def release(connection: Connection, actor: Actor, number: int) -> None:
    """Give up the claim on a case. An admin may release anyone's."""
    case = locked(connection, number) if actor.role in ADMIN else own(connection, actor, number)
    if queue.is_claimed(case):
        audit.record(connection, actor, "release", number)
    change(connection, number, **UNCLAIMED)


def release_next(connection: Connection, actor: Actor, after: Row[Any]) -> None:
    """Give up the claim that a reviewer was handed on deciding the case `after`, if any."""
    since = cases.c.claimed_until >= after.changed_at + CLAIM_SECONDS
    later = select(cases.c.id).where(cases.c.claimed_by == actor.key_id, since)
    first = later.where(cases.c.id != after.id).order_by(cases.c.claimed_until).limit(1)
    number = connection.scalar(first)
    if number and locked(connection, number).claimed_by == actor.key_id:
        release(connection, actor, number)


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
    this = update(conversations).where(conversations.c.id == conversation)
    if not connection.execute(this.values(held=held)).rowcount:
        raise Refusal(404, "There is no such conversation.")
    its = connection.scalars(select(cases.c.id).where(cases.c.conversation_id == conversation))
    for case in its.all() or [None]:
        action = "hold" if held else "unhold"
        audit.record(connection, actor, action, case, conversation=conversation)


def hold_case(connection: Connection, actor: Actor, number: int, held: bool) -> None:
    """`hold` for every conversation that a case rests on."""
    case = find(connection, number)
    chats = citations.cited_by(connection, case.account).values() if case.account else ()
    for chat in sorted(chats) if case.account else [case.conversation_id]:
        hold(connection, actor, chat, held)
    if case.account:
        audit.record(connection, actor, "hold" if held else "unhold", number, chats=len(chats))


def locked(connection: Connection, number: int) -> Row[Any]:
    if (chat := find(connection, number).conversation_id) is None:
        lock(connection, Lock.CASES)
    else:
        lock_conversations(connection, [chat])
    return find(connection, number)


def own(connection: Connection, actor: Actor, number: int) -> Row[Any]:
    case = locked(connection, number)
    if queue.is_claimed(case) and case.claimed_by != actor.key_id:
        raise Refusal(409, f"{case.claimant} has claimed this case.")
    return case
