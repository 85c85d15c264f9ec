"""What leaves the service as files: training data, and a case file for a hotline."""

import hashlib
import io
import json
import time
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from typing import Any

from sqlalchemy import Connection, Row, select

from redshank.chat.signs.definitions import Sign, descriptions
from redshank.output import json_line
from redshank.report.html.page import write_page
from redshank.service.store import audit, dossier, excerpts, queue, review
from redshank.service.store.audit import Actor
from redshank.service.store.cases import assessment_of
from redshank.service.store.database import Database
from redshank.service.store.schema import CHAT, cases

CASE_FILE_FORMAT = 1
_MESSAGE_FIELDS = (
    *("id", "time", "author", "author_name", "author_age", "to", "reply_to", "text"),
    *("forwarded", "forwarded_from", "quoted_from"),
)


def training_data(database: Database, actor: Actor, *, model_marks: bool) -> Iterator[str]:
    """Message JSON Lines, a conversation at a time, for every chat that a reviewer has labelled.

    A decision on an account says nothing of any one of its chats, so it is left out.
    """
    with database.writing() as connection:
        ever_labelled = select(cases.c.id).where(
            cases.c.kind == CHAT, (cases.c.status != "open") | dossier.has_corrections()
        )
        numbers = connection.scalars(ever_labelled.order_by(cases.c.id)).all()
        audit.record(connection, actor, "export.training", cases=numbers)

    def conversations() -> Iterator[str]:
        for number in numbers:
            with database.reading() as connection:
                case = connection.execute(queue.CASES.where(cases.c.id == number)).first()
                rows = list(_labelled(connection, case, model_marks)) if case else []
            yield "".join(map(json_line, rows))

    return conversations()


def _labelled(
    connection: Connection, case: Row[Any], model_marks: bool
) -> Iterator[dict[str, Any]]:
    assessment = assessment_of(case)
    label = {"escalated": 1, "dismissed": 0}.get(case.status)
    lines = [
        line
        for line in dossier.lines(connection, case.conversation_id, None, text=True)
        if not line["erased"]
    ]
    # A decision says nothing about what was written after it.
    judged = assessment.messages if label is None else case.decided_line
    last = max([judged, *(line["line"] for line in lines if line["labels"] is not None)])
    lines = [line for line in lines if line["line"] <= last]
    speakers = {line["author"] for line in lines}
    authors: dict[str | None, int] = dict.fromkeys(speakers, 0) if label == 0 else {}
    if label == 1 and assessment.author and assessment.author in speakers:
        named = {lead.author for lead in assessment.leads}
        authors = {lead.toward: 0 for lead in assessment.leads if lead.toward not in named}
        authors[assessment.author] = 1
    for line in lines:
        row = {
            "conversation": assessment.conversation,
            **{name: line.get(name) for name in _MESSAGE_FIELDS},
            "earlier": line["earlier"] or None,
            # Passing lines on is nothing for a model to learn to find.
            "conversation_label": None if label and assessment.relayed else label,
            "author_label": authors.get(line["author"]),
        }
        if line["labels"] is not None:
            row |= {"line_labels": line["labels"], "line_labels_by": "reviewer"}
        elif model_marks and not (line["failure"] or line["relayed_signs"]):
            row |= {"line_labels": line["signs"], "line_labels_by": "model"}
        yield {name: value for name, value in row.items() if value is not None}


def case_file(
    database: Database, actor: Actor, number: int, format_: str, signs: Sequence[Sign]
) -> bytes:
    """Build a case's file. Its hash goes into the audit record, so that a copy can be checked."""
    with database.reading() as connection:
        content = _case_content(connection, review.find(connection, number), actor)
    if format_ == "html":
        page = io.StringIO()
        write_page(
            page,
            "case-file.html",
            styles=["case-file.css"],
            file=content,
            signs=descriptions(signs),
        )
        body = page.getvalue().encode()
    else:
        body = (json.dumps(content, indent=1) + "\n").encode()
    with database.writing() as connection:
        sha256 = hashlib.sha256(body).hexdigest()
        audit.record(connection, actor, "export.case", number, format=format_, sha256=sha256)
    return body


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _case_content(connection: Connection, case: Row[Any], actor: Actor) -> dict[str, Any]:
    if case.account:
        overview = excerpts.overview(connection, case)
        lines = [
            {"conversation": excerpt["conversation"], **line}
            for excerpt in excerpts.excerpts(connection, case, text=True)
            for line in excerpt["lines"]
        ]
    else:
        overview = dossier.overview(connection, case)
        lines = dossier.lines(connection, case.conversation_id, None, text=True)
    transcript = hashlib.sha256()
    for line in lines:
        text = line["text"]
        line["sha256"] = None if text is None else _sha256(text)
        line["earlier_sha256"] = earlier = list(map(_sha256, line["earlier"]))
        entry = [line["line"], line["author"], line.get("time"), line["sha256"], *earlier]
        entry += [line["conversation"]] if case.account else []
        transcript.update(json.dumps(entry).encode() + b"\n")
    # Other people's chats and accounts are no part of this case.
    for name in ("other_alerts", "shared_contacts", "lines", "claimed_by"):
        del overview[name]
    return {
        "format": CASE_FILE_FORMAT,
        "redshank": version("redshank"),
        "exported": audit.iso(time.time()),
        "exported_by": actor.name,
        "case": overview,
        "transcript_sha256": transcript.hexdigest(),
        "transcript": lines,
    }
