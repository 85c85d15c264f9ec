"""Reads a chat's case. Every way in starts from a case, so no chat outside one can be read."""

from collections.abc import Collection
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Connection, Row, exists, select

from redshank.chat.state import StoredState
from redshank.records import Contact, MarkedLine
from redshank.service.store import audit, exemptions, queue, reports
from redshank.service.store.filing import assessment_of, named
from redshank.service.store.schema import cases, contacts, digest, messages, watches

_MOST_RELATED = 50
_MOST_MARKS = 5_000
_MOST_CONTACTS = 200
_MOST_REPORTS = 200
_WITHOUT_TEXT = [column for column in messages.c if column.name not in ("text", "earlier")]


def overview(connection: Connection, case: Row[Any]) -> dict[str, Any]:
    """All about a case but its text."""
    here = messages.c.conversation_id == case.conversation_id
    rises = select(messages.c.line, messages.c.risk).where(here, messages.c.risk.is_not(None))
    marks = select(*messages.c["line", "author", "signs", "relayed_signs", "rules"]).where(
        here, messages.c.signs.is_not(None)
    )
    corrected = select(*messages.c["line", "labels"]).where(here, messages.c.labels.is_not(None))
    beside = queue.CASES.where(
        cases.c.conversation_id == case.conversation_id, cases.c.id != case.id
    )
    authors = named(assessment_of(case))
    others = {
        alert["id"]: alert
        for author in authors[:_MOST_RELATED]
        for alert in queue.alerts_of(connection, digest(author), _MOST_RELATED)
        if alert["id"] != case.id
    }
    return {
        **queue.summary(case),
        "names": state_of(connection, case.conversation_id).names,
        "sources": case.sources or [],
        "risk_steps": [list(row) for row in connection.execute(rises.order_by(messages.c.line))],
        "lines": [
            MarkedLine(*row[:-1]).to_dict() | ({"rules": row.rules} if row.rules else {})
            for row in connection.execute(marks.order_by(messages.c.line).limit(_MOST_MARKS))
        ],
        "contacts": [
            one.to_dict() for one in contacts_in(connection, case.conversation_id)[:_MOST_CONTACTS]
        ],
        "corrections": [
            row._asdict() for row in connection.execute(corrected.order_by(messages.c.line))
        ],
        "reports": reports.of_case(connection, case.id, most=_MOST_REPORTS, text=False),
        "exempt": bool(exemptions.exempt_among(connection, authors)),
        "same_conversation": queue.summaries(
            connection, beside.order_by(cases.c.id).limit(_MOST_RELATED)
        ),
        "other_alerts": list(others.values()),
        "shared_contacts": _shared_contacts(connection, case, authors),
        "history": audit.history(connection, case.id),
    }


def lines(
    connection: Connection, chat: int, numbers: Collection[int] | None, *, text: bool
) -> list[dict[str, Any]]:
    """The lines with these numbers, or all of them. Whoever asks for `text` must record it."""
    chosen: list[ColumnElement[bool]] = [messages.c.conversation_id == chat]
    if numbers is not None:
        chosen.append(messages.c.line.in_(numbers))
    columns = [
        *_WITHOUT_TEXT,
        messages.c.text.is_(None).label("erased"),
        messages.c.earlier.is_not(None).label("has_earlier"),
    ]
    query = select(*columns, *(messages.c["text", "earlier"] if text else ())).where(*chosen)
    edited_at = _edits(connection, chat, numbers)
    scored = connection.scalar(select(watches.c.scored).where(watches.c.conversation_id == chat))
    return [
        {
            "line": row.line,
            "author": row.author,
            "to": row.recipient,
            **(row.details or {}),
            "received": audit.iso(row.received_at),
            "signs": row.signs or [],
            "relayed_signs": row.relayed_signs or [],
            "edits": row.edits,
            "edited_at": edited_at.get(row.line, []),
            "has_earlier": bool(row.has_earlier),
            "labels": row.labels,
            "removed_signs": _removed(row),
            "rules": row.rules or {},
            "scored": row.line <= (scored or 0),
            "failure": row.failure,
            "erased": bool(row.erased),
            **({"text": row.text, "earlier": row.earlier or []} if text else {}),
        }
        for row in connection.execute(query.order_by(messages.c.line))
    ]


def _removed(line: Row[Any]) -> list[str]:
    """The author's own signs that the model marked, and a reviewer's correction left out."""
    kept = line.signs if line.labels is None else [*line.labels, *(line.relayed_signs or ())]
    return [sign for sign in line.signs or () if sign not in kept]


def _edits(
    connection: Connection, chat: int, numbers: Collection[int] | None
) -> dict[int, list[int]]:
    """The numbers of the lines that edit each of the lines in `numbers`, or each line at all."""
    query = select(messages.c.edits, messages.c.line).where(
        messages.c.conversation_id == chat, messages.c.edits.is_not(None)
    )
    if numbers is not None:
        query = query.where(messages.c.edits.in_(numbers))
    found: dict[int, list[int]] = {}
    for original, line in sorted(map(tuple, connection.execute(query))):
        found.setdefault(original, []).append(line)
    return found


def latest_marked(connection: Connection, case: Row[Any], most: int) -> list[int]:
    """The newest marked lines that a named author wrote or a relayer passed on, which a repeated
    sign can be among."""
    assessment = assessment_of(case)
    relayer = messages.c.author.in_({relay.by for relay in assessment.relays})
    query = select(messages.c.line).where(
        messages.c.conversation_id == case.conversation_id,
        messages.c.signs.is_not(None),
        messages.c.author.in_(named(assessment))
        | (relayer & messages.c.relayed_signs.is_not(None)),
    )
    return list(connection.scalars(query.order_by(messages.c.line.desc()).limit(most)))


def writers(connection: Connection, chat: int) -> list[str]:
    """The keys of those who have written in a conversation lately, the latest first."""
    query = select(messages.c.author).where(messages.c.conversation_id == chat)
    latest = connection.scalars(query.order_by(messages.c.line.desc()).limit(_MOST_MARKS))
    return list(filter(None, dict.fromkeys(latest)))


def has_corrections() -> ColumnElement[bool]:
    """A condition on `cases`: that a reviewer has corrected the labels of one of its lines."""
    here = messages.c.conversation_id == cases.c.conversation_id
    return exists().where(here, messages.c.labels.is_not(None))


def contacts_in(connection: Connection, chat: int) -> list[Contact]:
    query = select(contacts.c.contact).where(contacts.c.conversation_id == chat)
    return msgspec.convert(connection.scalars(query.order_by(contacts.c.id)).all(), list[Contact])


def state_of(connection: Connection, chat: int) -> StoredState:
    """A conversation's evidence, which is empty until a line has been scored."""
    return StoredState(
        connection.scalar(select(watches.c.evidence).where(watches.c.conversation_id == chat))
    )


def _shared_contacts(
    connection: Connection, case: Row[Any], authors: list[str]
) -> list[dict[str, Any]]:
    """Other accounts that gave a contact which a named author gave here, but not where they did."""
    own = select(contacts.c.digest, contacts.c.contact).where(
        contacts.c.conversation_id == case.conversation_id,
        contacts.c.author.in_(authors),
        contacts.c.digest.is_not(None),
    )
    entities = {row.digest: row.contact["entity"] for row in connection.execute(own.limit(500))}
    others = select(contacts.c.digest, contacts.c.author).distinct()
    others = others.where(contacts.c.digest.in_(entities), contacts.c.author.not_in(authors))
    return [
        {
            "author": row.author,
            "type": entities[row.digest]["platform"] or entities[row.digest]["type"],
            "value": entities[row.digest]["value"],
            "cases": [one["id"] for one in queue.alerts_of(connection, digest(row.author), 5)],
        }
        for row in connection.execute(others.order_by(contacts.c.author).limit(_MOST_RELATED)).all()
    ]
