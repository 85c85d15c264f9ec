"""Reviewers' decisions and corrections as training data."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, Row, select

from redshank.output import json_line
from redshank.service.store import audit, dossier, queue
from redshank.service.store.audit import Actor
from redshank.service.store.database import Database
from redshank.service.store.filing import assessment_of, named
from redshank.service.store.schema import ACCOUNT, cases

_MESSAGE_FIELDS = (
    *("id", "time", "author", "author_name", "author_age", "to", "reply_to", "text"),
    *("forwarded", "forwarded_from", "quoted_from"),
)


def training_data(database: Database, actor: Actor, *, model_marks: bool) -> Iterator[str]:
    """Message JSON Lines, a conversation at a time, for every chat that a reviewer has labelled.

    A decision on an account says nothing of any one of its chats, so it is left out.
    """
    with database.writing() as connection:
        labelled = select(*cases.c["id", "conversation_id"]).where(
            cases.c.kind != ACCOUNT, (cases.c.status != "open") | dossier.has_corrections()
        )
        rows = connection.execute(labelled.order_by(cases.c.id))
        chats = {row.id: row.conversation_id for row in rows}
        audit.record(connection, actor, "export.training", cases=list(chats))

    def conversations() -> Iterator[str]:
        for chat in dict.fromkeys(chats.values()):
            with database.reading() as connection:
                its = connection.execute(select(cases).where(cases.c.conversation_id == chat)).all()
                rows = list(_labelled(connection, its, model_marks)) if its else []
            yield "".join(map(json_line, rows))

    return conversations()


def _labelled(
    connection: Connection, its_cases: Sequence[Row[Any]], model_marks: bool
) -> Iterator[dict[str, Any]]:
    whole = assessment_of(its_cases[0])
    lines = dossier.lines(connection, its_cases[0].conversation_id, None, text=True)
    lines = [line for line in lines if not line["erased"]]
    # A decision says nothing about what was written after it.
    judged = [case.decided_line for case in its_cases if case.status != "open"] or [whole.messages]
    last = max([*judged, *(line["line"] for line in lines if line["labels"] is not None)])
    lines = [line for line in lines if line["line"] <= last]
    label, authors = _verdict(its_cases, {line["author"] for line in lines})
    for line in lines:
        row = {
            "conversation": whole.conversation,
            **{name: line.get(name) for name in _MESSAGE_FIELDS},
            "earlier": line["earlier"] or None,
            "conversation_label": label,
            "author_label": authors.get(line["author"]),
        }
        if line["labels"] is not None:
            row |= {"line_labels": line["labels"], "line_labels_by": "reviewer"}
        elif model_marks and line["scored"] and not (line["failure"] or line["relayed_signs"]):
            row |= {"line_labels": line["signs"], "line_labels_by": "model"}
        yield {name: value for name, value in row.items() if value is not None}


def _verdict(
    its_cases: Sequence[Row[Any]], speakers: set[str]
) -> tuple[int | None, dict[str | None, int]]:
    """The conversation's label and its authors', from the last word on each of its cases."""
    if all(case.status == "dismissed" and not queue.is_wrong_person(case) for case in its_cases):
        return 0, dict.fromkeys(speakers, 0)
    alerts = [(case.status, assessment_of(case)) for case in its_cases]
    suspected = {key for status, one in alerts if status != "dismissed" for key in named(one)}
    # Passing lines on is nothing for a model to learn to find.
    escalated = [one for status, one in alerts if status == "escalated" and not one.relayed]
    present = [one for one in escalated if one.author in speakers]
    cleared = [key for status, one in alerts if status == "dismissed" for key in named(one)]
    addressed = [lead.toward for one in present for lead in one.leads]
    authors = {key: 0 for key in (*cleared, *addressed) if key not in suspected}
    return 1 if escalated else None, authors | {one.author: 1 for one in present}
