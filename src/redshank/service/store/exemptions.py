"""Staff and bots whose work shows warning signs. Staff can be abusers too, so an exemption covers
only the signs that such work explains."""

import time
from collections.abc import Collection, Iterable
from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select, update

from redshank.chat.signs.definitions import EVERYDAY_SIGNS
from redshank.service.store import audit
from redshank.service.store.audit import Actor, iso
from redshank.service.store.database import chunks
from redshank.service.store.schema import digest, exemptions

COVERED = (*EVERYDAY_SIGNS, "threat")
"""Any other sign opens a case, even one that a team has added and that may be as grave as any."""


def covers(signs: Iterable[str], *, urgent: bool) -> bool:
    return not urgent and set(signs) <= set(COVERED)


def exempt_among(connection: Connection, accounts: Collection[str]) -> set[str]:
    query = select(exemptions.c.account).where(exemptions.c.expires_at > time.time())
    return {
        account
        for some in chunks(list(map(digest, accounts)))
        for account in connection.scalars(query.where(exemptions.c.digest.in_(some)))
    }


def grant(
    connection: Connection, actor: Actor, account: str, reason: str, expires: float
) -> dict[str, Any]:
    """Exempt an account until `expires`, in place of any exemption that it has."""
    now = time.time()
    current = select(exemptions.c.id).where(
        exemptions.c.digest == digest(account), exemptions.c.expires_at > now
    )
    for earlier in connection.scalars(current).all():
        end(connection, actor, earlier)
    row = insert(exemptions).values(
        digest=digest(account),
        account=account,
        reason=reason,
        granted_by=actor.name,
        granted_at=now,
        expires_at=expires,
    )
    granted = connection.execute(row.returning(exemptions)).one()
    audit.record(connection, actor, "exempt", exemption=granted.id, expires=iso(expires))
    return _described(granted)


def end(connection: Connection, actor: Actor, number: int) -> bool:
    """End an exemption now. False if there is no such one in force."""
    this = exemptions.c.id == number, exemptions.c.expires_at > (now := time.time())
    if ended := connection.execute(update(exemptions).where(*this).values(expires_at=now)).rowcount:
        audit.record(connection, actor, "unexempt", exemption=number)
    return bool(ended)


def in_force(connection: Connection) -> list[dict[str, Any]]:
    """The first to expire comes first."""
    query = select(exemptions).where(exemptions.c.expires_at > time.time())
    return list(map(_described, connection.execute(query.order_by(exemptions.c.expires_at))))


def _described(row: Row[Any]) -> dict[str, Any]:
    return {
        **{name: getattr(row, name) for name in ("id", "account", "reason", "granted_by")},
        "granted": iso(row.granted_at),
        "expires": iso(row.expires_at),
    }


def forget(connection: Connection, account: str) -> bool:
    """Erase an account's exemptions, past and present. False if it has had none."""
    removal = delete(exemptions).where(exemptions.c.digest == digest(account))
    return bool(connection.execute(removal).rowcount)
