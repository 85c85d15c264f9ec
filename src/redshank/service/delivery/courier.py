"""Takes events from the outbox to one target, at least once each."""

import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

import httpx
from sqlalchemy import Connection, Row

from redshank.errors import RedshankError
from redshank.service.delivery import refusals
from redshank.service.store import audit, outbox
from redshank.service.store.database import Database

log = logging.getLogger(__name__)

_TIMEOUT_SECONDS = outbox.LEASE_SECONDS / 2
_READING_SECONDS = 2


class Parcel(NamedTuple):
    """One request to send. `lines` are those whose text the body holds."""

    body: bytes
    headers: dict[str, str]
    lines: tuple[int, ...] = ()


class _Failure(NamedTuple):
    """Why a delivery failed, the `fields` that the target named, and the seconds to `wait`."""

    problem: str
    fields: Sequence[str] = ()
    wait: float = 0


class Target(Protocol):
    name: str
    url: str

    def pack(self, connection: Connection, entry: Row[Any]) -> Parcel | None: ...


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
            headers={"accept-encoding": "identity"},
        )

    def deliver_one(self) -> bool:
        """Send the next event that is due. False if there was none, or it was not taken."""
        name = self._target.name
        with self._database.reading() as connection:
            if self._gone or (entry := outbox.next_due(connection, name)) is None:
                return False
        with self._database.writing() as connection:
            if not outbox.lease(connection, entry):
                return True
        with self._database.reading() as connection:
            parcel = self._target.pack(connection, entry)
        failure = self._send(parcel) if parcel else None
        with self._database.writing() as connection:
            if failure:
                outbox.postpone(connection, entry, failure.problem, failure.fields)
                if failure.wait:
                    outbox.pause(connection, name, failure.wait)
            else:
                outbox.delivered(connection, entry)
            if parcel and not failure:
                detail = {"event": entry.event["type"], "lines": parcel.lines}
                audit.record(connection, audit.Actor(name), "deliver", entry.case_id, **detail)
        if failure:
            why = outbox.explained(failure.problem, ", ".join(failure.fields))
            log.warning("Case %d has not reached the %s yet: %s.", entry.case_id, name, why)
        return not failure

    def close(self) -> None:
        self._client.close()

    def _send(self, parcel: Parcel) -> _Failure | None:
        headers = {"content-type": "application/json", **parcel.headers}
        url = self._target.url
        try:
            with self._client.stream("POST", url, content=parcel.body, headers=headers) as answer:
                if answer.is_success:
                    return None
                if answer.status_code == httpx.codes.GONE:
                    self._gone = True
                    return _Failure("HTTP 410, so nothing more is sent until a restart")
                fields = refusals.fields_named(_start_of(answer), parcel.body, parcel.headers)
        except httpx.HTTPError as error:
            return _Failure(type(error).__name__)
        problem = f"HTTP {answer.status_code}"
        if wait := refusals.wait_asked(answer.headers.get("retry-after", "")):
            problem += f", so nothing is sent for {wait:.0f} s"
        return _Failure(problem, fields, wait)


def _start_of(answer: httpx.Response) -> str:
    """As much of a refusal as comes quickly. It is never unpacked, so its size stays bounded."""
    body, deadline = b"", time.monotonic() + _READING_SECONDS
    with suppress(httpx.HTTPError):
        for chunk in answer.iter_raw() if answer.is_client_error else ():
            body += chunk
            if len(body) >= refusals.READ_BYTES or time.monotonic() > deadline:
                break
    return body[: refusals.READ_BYTES].decode(errors="replace")
