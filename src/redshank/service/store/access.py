"""Keys, console sessions, and the throttle on signing in. Only hashes of secrets are stored.

A person from single sign-on has a row among the keys, so claims, sessions and the audit record
treat both alike. In place of a key's hash it has a shorter digest, which no key can match.
"""

import hashlib
import math
import secrets
import time
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, bindparam, delete, insert, select, update

from redshank.errors import RedshankError
from redshank.service.store import audit
from redshank.service.store.audit import COMMAND_LINE, Actor
from redshank.service.store.database import Lock, lock
from redshank.service.store.schema import access_keys, digest, sessions, sign_in_failures

INGEST = ("ingest",)
"""Not an admin too: a key that could both send messages and read risk could probe the model."""
REVIEW = ("reviewer", "admin")
ADMIN = ("admin",)
NO_ROLE = "none"

SESSION_SECONDS = 8 * 60 * 60
MOST_FAILURES = 5
THROTTLE_SECONDS = 5 * 60

_ACTIVE = access_keys.c.revoked_at.is_(None)
_HOLDER = select(access_keys.c.name, access_keys.c.role, access_keys.c.id).where(_ACTIVE)
_KEY_HOLDER = _HOLDER.where(access_keys.c.hash == bindparam("hash"))


class Person(NamedTuple):
    """Someone whom a provider vouches for. Only `issuer` and `subject` tell people apart."""

    issuer: str
    subject: str
    name: str
    role: str | None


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
            "kind": "key" if len(row.hash) == len(_hash("")) else "person",
        }
        for row in connection.execute(select(access_keys).order_by(access_keys.c.id))
    ]


def revoke_key(connection: Connection, id_or_name: str) -> dict[str, Any]:
    """Revoke the active key with this id or name, and end its sessions."""
    active = [key for key in list_keys(connection) if not key["revoked"]]
    key = _one_of(active, id_or_name, "Several active keys have that name", "No such key is active")
    _change(connection, key["id"], revoked_at=time.time())
    audit.record(connection, COMMAND_LINE, "key.revoke", key=key["id"])
    return key


def readmit(connection: Connection, id_or_name: str) -> dict[str, Any]:
    """Let a revoked person sign in again. Their old sessions stay ended."""
    barred = [key for key in list_keys(connection) if key["revoked"] and key["kind"] == "person"]
    key = _one_of(barred, id_or_name, "Several people have that name", "No such person is revoked")
    _end_sessions(connection, key["id"])
    _change(connection, key["id"], revoked_at=None)
    audit.record(connection, COMMAND_LINE, "key.readmit", key=key["id"])
    return key


def _one_of(keys: list[dict[str, Any]], id_or_name: str, many: str, none: str) -> dict[str, Any]:
    found = [key for key in keys if id_or_name == str(key["id"])]
    found = found or [key for key in keys if id_or_name == key["name"]]
    if len(found) != 1:
        raise RedshankError(f"{many if found else none}. Give an id from `redshank keys list`.")
    return found[0]


def _change(connection: Connection, number: int, **values: Any) -> None:
    connection.execute(update(access_keys).where(access_keys.c.id == number).values(values))


def _end_sessions(connection: Connection, number: int) -> None:
    connection.execute(delete(sessions).where(sessions.c.access_key_id == number))


def key_holder(connection: Connection, key: str) -> Actor | None:
    return _actor(connection.execute(_KEY_HOLDER, {"hash": _hash(key)}).first())


def session_holder(connection: Connection, token: str) -> Actor | None:
    current = sessions.c.hash == _hash(token), sessions.c.expires_at > time.time()
    query = _HOLDER.join_from(access_keys, sessions).where(*current)
    return _actor(connection.execute(query).first())


def _actor(row: Row[*tuple[Any, ...]] | None) -> Actor | None:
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
    connection.execute(
        delete(sign_in_failures).where(sign_in_failures.c.at < now - THROTTLE_SECONDS)
    )
    actor = key_holder(connection, key)
    if actor is None or actor.role not in REVIEW:
        connection.execute(insert(sign_in_failures).values(address=digest(address), at=now))
        return None
    return _open_session(connection, actor)


def sign_in_person(connection: Connection, person: Person) -> str | None:
    """A new session's token, or None if they are revoked or have no role.

    Their name and role become what the provider now says, in their other sessions too.
    """
    lock(connection, Lock.SIGN_IN)
    mark = digest("oidc", person.issuer, person.subject)
    row = connection.execute(select(access_keys).where(access_keys.c.hash == mark)).first()
    if row is None:
        if person.role is None:
            return None
        new = {"name": person.name, "role": person.role, "hash": mark, "created_at": time.time()}
        row = connection.execute(insert(access_keys).values(new).returning(access_keys)).one()
    actor = Actor(_own_name(connection, row, person.name), person.role or NO_ROLE, row.id)
    _change(connection, row.id, name=actor.name, role=actor.role)
    detail = {"issuer": person.issuer, "subject": person.subject, "role": actor.role}
    if row.revoked_at is None and person.role:
        return _open_session(connection, actor, **detail)
    _end_sessions(connection, row.id)
    audit.record(connection, actor, "sign_in.refused", None, **detail)
    return None


def _own_name(connection: Connection, row: Row[Any], name: str) -> str:
    """The name, with the row's number if it is also another's, since pages show only names."""
    namesakes = select(access_keys.c.id).where(
        access_keys.c.name == name, access_keys.c.id != row.id
    )
    is_ours = name in (audit.MONITOR.name, audit.RETENTION.name, COMMAND_LINE.name)
    return f"{name} (#{row.id})" if is_ours or connection.execute(namesakes).first() else name


def _open_session(connection: Connection, actor: Actor, **detail: str) -> str:
    now, token = time.time(), secrets.token_urlsafe(32)
    connection.execute(delete(sessions).where(sessions.c.expires_at < now))
    connection.execute(
        insert(sessions).values(
            hash=_hash(token), access_key_id=actor.key_id, expires_at=now + SESSION_SECONDS
        )
    )
    audit.record(connection, actor, "sign_in", None, **detail)
    return token


def sign_out(connection: Connection, token: str) -> None:
    connection.execute(delete(sessions).where(sessions.c.hash == _hash(token)))
