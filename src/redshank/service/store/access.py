"""Keys, console sessions, and the throttle on signing in. Only hashes of secrets are stored."""

import hashlib
import math
import secrets
import time
from typing import Any

from sqlalchemy import Connection, Select, delete, insert, select, update

from redshank.errors import RedshankError
from redshank.service.store import audit
from redshank.service.store.audit import COMMAND_LINE, Actor
from redshank.service.store.database import Lock, lock
from redshank.service.store.schema import access_keys, digest, sessions, sign_in_failures

INGEST = ("ingest",)
"""Not an admin too: a key that could both send messages and read risk could probe the model."""
REVIEW = ("reviewer", "admin")
ADMIN = ("admin",)

SESSION_SECONDS = 8 * 60 * 60
MOST_FAILURES = 5
THROTTLE_SECONDS = 5 * 60

_ACTIVE = access_keys.c.revoked_at.is_(None)
_HOLDER = select(access_keys.c.name, access_keys.c.role, access_keys.c.id).where(_ACTIVE)


def _hash(secret: str) -> bytes:
    """Hash a secret for storing. It has 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def create_key(connection: Connection, name: str, role: str) -> str:
    key = f"rsk_{secrets.token_urlsafe(32)}"
    row = insert(access_keys).values(name=name, role=role, hash=_hash(key), created_at=time.time())
    number = connection.execute(row.returning(access_keys.c.id)).scalar_one()
    audit.record(connection, COMMAND_LINE, "key.create", key=number, role=role)
    return key


def list_keys(connection: Connection) -> list[dict[str, Any]]:
    return [
        {
            "id": row.id,
            "name": row.name,
            "role": row.role,
            "created": audit.iso(row.created_at),
            "revoked": row.revoked_at and audit.iso(row.revoked_at),
        }
        for row in connection.execute(select(access_keys).order_by(access_keys.c.id))
    ]


def revoke_key(connection: Connection, id_or_name: str) -> dict[str, Any]:
    """Revoke the active key with this id or name, and end its sessions."""
    active = [key for key in list_keys(connection) if not key["revoked"]]
    found = [key for key in active if id_or_name == str(key["id"])]
    found = found or [key for key in active if id_or_name == key["name"]]
    if len(found) != 1:
        problem = "Several active keys have that name" if found else "No such key is active"
        raise RedshankError(f"{problem}. Give an id from `redshank keys list`.")
    number = found[0]["id"]
    connection.execute(
        update(access_keys).where(access_keys.c.id == number).values(revoked_at=time.time())
    )
    audit.record(connection, COMMAND_LINE, "key.revoke", key=number)
    return found[0]


def key_holder(connection: Connection, key: str) -> Actor | None:
    return _actor(connection, _HOLDER.where(access_keys.c.hash == _hash(key)))


def session_holder(connection: Connection, token: str) -> Actor | None:
    current = sessions.c.hash == _hash(token), sessions.c.expires_at > time.time()
    return _actor(connection, _HOLDER.join_from(access_keys, sessions).where(*current))


def _actor(connection: Connection, query: Select[*tuple[Any, ...]]) -> Actor | None:
    row = connection.execute(query).first()
    return Actor(*row) if row else None


def seconds_to_wait(connection: Connection, address: str) -> int:
    """How long until this address may try to sign in again."""
    failures = select(sign_in_failures.c.at).where(sign_in_failures.c.address == digest(address))
    oldest = connection.scalar(
        failures.order_by(sign_in_failures.c.at.desc()).offset(MOST_FAILURES - 1).limit(1)
    )
    return max(0, math.ceil(oldest + THROTTLE_SECONDS - time.time())) if oldest else 0


def sign_in(connection: Connection, key: str, address: str) -> str | None:
    """A new session's token, or None for a wrong key or a throttled address."""
    lock(connection, Lock.SIGN_IN)
    if seconds_to_wait(connection, address):
        return None
    now = time.time()
    connection.execute(delete(sessions).where(sessions.c.expires_at < now))
    connection.execute(
        delete(sign_in_failures).where(sign_in_failures.c.at < now - THROTTLE_SECONDS)
    )
    actor = key_holder(connection, key)
    if actor is None or actor.role not in REVIEW:
        connection.execute(insert(sign_in_failures).values(address=digest(address), at=now))
        return None
    token = secrets.token_urlsafe(32)
    connection.execute(
        insert(sessions).values(
            hash=_hash(token), access_key_id=actor.key_id, expires_at=now + SESSION_SECONDS
        )
    )
    audit.record(connection, actor, "sign_in")
    return token


def sign_out(connection: Connection, token: str) -> None:
    connection.execute(delete(sessions).where(sessions.c.hash == _hash(token)))
