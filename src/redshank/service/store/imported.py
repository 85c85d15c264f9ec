"""Finds the stored conversations that an imported one may be a copy of, and reads their lines."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, select

from redshank.service.store import hashes
from redshank.service.store.database import chunks
from redshank.service.store.inbox import Known
from redshank.service.store.schema import conversations, digest, messages


@dataclass(slots=True)
class Stored:
    """A line, without its text. The lines of one import have one `arrival`."""

    known: Known
    mark: bytes | None
    fingerprint: bytes | None
    arrival: float
    id: str | None
    moment: str | None
    to: str | None


def existing(connection: Connection, keys: Sequence[str]) -> set[str]:
    wanted = conversations.c.digest.in_([digest(key) for key in keys])
    return set(connection.scalars(select(conversations.c.key).where(wanted)))


def tagged(connection: Connection, tag: str) -> Sequence[str]:
    """Up to two of the conversations whose keys end in this tag."""
    query = select(conversations.c.key).where(conversations.c.tag == tag)
    return connection.scalars(query.limit(2)).all()


def holders(
    connection: Connection, fingerprints: Collection[bytes], but_not: float
) -> dict[bytes, list[str]]:
    """The conversations that have each of these lines, but for those that came at `but_not`."""
    found: defaultdict[bytes, list[str]] = defaultdict(list)
    query = select(messages.c.fingerprint, conversations.c.key).join_from(messages, conversations)
    query = query.where(messages.c.received_at != but_not).distinct()
    for some in chunks(list(fingerprints)):
        for fingerprint, key in connection.execute(query.where(messages.c.fingerprint.in_(some))):
            found[fingerprint].append(key)
    return found


def lines(connection: Connection, key: str) -> list[Stored]:
    """A chat's stored lines in order. An edit is not one: its wordings go with the edited line."""
    query = (
        select(*(column for column in messages.c if column.name not in ("text", "earlier")))
        .join_from(messages, conversations)
        .where(conversations.c.digest == digest(key), messages.c.edits.is_(None))
        .order_by(messages.c.line)
    )
    title, found = hashes.title_of(key), []
    for row in connection.execute(query):
        details, mark = row.details or {}, row.fingerprint
        if mark is None and row.wordings:  # It did not come from an export.
            own = row.wordings[: hashes.WORDING_BYTES]
            if own != hashes.UNKNOWN:
                mark = hashes.fingerprint(title, details.get("time"), own)
        about = details.get("id"), hashes.moment(details.get("time")), row.recipient
        found.append(Stored(Known.of(row), row.digest, mark, row.received_at, *about))
    return found
