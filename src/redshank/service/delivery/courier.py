"""Takes events from the outbox to one target, at least once each."""

import logging
from typing import Any, NamedTuple, Protocol

import httpx
from sqlalchemy import Connection, Row

from redshank.errors import RedshankError
from redshank.service.store import audit, outbox
from redshank.service.store.database import Database

log = logging.getLogger(__name__)

_TIMEOUT_SECONDS = outbox.LEASE_SECONDS / 2


class Parcel(NamedTuple):
    """`lines` are those whose text the body holds."""

    body: bytes
    headers: dict[str, str]
    lines: tuple[int, ...] = ()


class Target(Protocol):
    name: str
    url: str

    def pack(self, connection: Connection, entry: Row[Any]) -> Parcel: ...


def checked_url(url: str, what: str) -> str:
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host:
        raise RedshankError(f"{what} is not a web address. Give one that starts with https://.")
    return url


class Courier:
    def __init__(self, database: Database, target: Target) -> None:
        self._database = database
        self._target = target
        self._gone = False
        # Neither a redirect nor a proxy in the environment may send it anywhere else.
        self._client = httpx.Client(
            timeout=_TIMEOUT_SECONDS,
            follow_redirects=False,
            transport=httpx.HTTPTransport(),
            trust_env=False,
        )

    def deliver_one(self) -> bool:
        """False if nothing was due, or it was not taken."""
        name = self._target.name
        with self._database.reading() as connection:
            if self._gone or (entry := outbox.next_due(connection, name)) is None:
                return False
        with self._database.writing() as connection:
            if not outbox.lease(connection, entry):
                return True
        with self._database.reading() as connection:
            parcel = self._target.pack(connection, entry)
        problem = self._send(parcel)
        with self._database.writing() as connection:
            if problem:
                outbox.postpone(connection, entry, f"{name}: {problem}")
            else:
                outbox.delivered(connection, entry)
                detail = {"event": entry.event["type"], "lines": parcel.lines}
                audit.record(connection, audit.Actor(name), "deliver", entry.case_id, **detail)
        if problem:
            log.warning("Case %d has not reached the %s yet: %s.", entry.case_id, name, problem)
        return not problem

    def close(self) -> None:
        self._client.close()

    def _send(self, parcel: Parcel) -> str | None:
        headers = {"content-type": "application/json", **parcel.headers}
        url = self._target.url
        try:
            # Streamed, so that the answer's body is never read.
            with self._client.stream("POST", url, content=parcel.body, headers=headers) as answer:
                if answer.status_code == httpx.codes.GONE:
                    self._gone = True
                    return "HTTP 410, so nothing more is sent until a restart"
                return None if answer.is_success else f"HTTP {answer.status_code}"
        except httpx.HTTPError as error:
            return type(error).__name__
