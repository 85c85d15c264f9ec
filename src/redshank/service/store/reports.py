"""Players' reports. Each belongs to the case on the reported author in its conversation."""

import time
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, delete, distinct, exists, func, insert, select

from redshank.chat.model import ChatModel
from redshank.records import Assessment
from redshank.service.store import audit, filing, inbox, queue, suspects
from redshank.service.store.audit import Actor
from redshank.service.store.database import Lock, lock
from redshank.service.store.schema import REPORT, cases, digest, reports
from redshank.service.store.work import ScoringResult

_WHY = "A player reported this author. The model has raised no alert on them here."


class Report(NamedTuple):
    conversation: str
    reporter: str
    reported: str
    text: str
    id: str | None = None


def receive(
    connection: Connection,
    actor: Actor,
    report: Report,
    model: ChatModel,
    targets: Collection[str],
    standing: Callable[[int], ScoringResult],
) -> None:
    """Store a report, unless it is a retry, and see that its case is open. `standing` gives what
    the model has made of a conversation so far."""
    key, reporter, reported, text, given_id = report
    chat = inbox.locked(connection, [key])[key]
    mark = digest(key, reporter, reported, given_id) if given_id else None
    if mark and connection.scalar(select(exists().where(reports.c.digest == mark))):
        return
    lock(connection, Lock.CASES)
    if case := case_on(connection, chat.id, reported):
        number, changed = case.id, _join(connection, case, reporter, targets)
    else:
        assessment = _assessment(standing(chat.id), reported, model)
        values = {"kind": REPORT, "conversation_id": chat.id, "reporters": 1}
        values |= filing.columns(assessment) | filing.versions(model)
        number = filing.open_case(connection, values, targets, actor)
        changed = filing.reindex(connection, [number])
    row = insert(reports).values(
        case_id=number,
        digest=mark,
        received_at=time.time(),
        line=chat.received,
        reporter=reporter,
        reported=reported,
        text=text,
    )
    stored = connection.execute(row.returning(reports.c.id)).scalar_one()
    audit.record(connection, actor, "report", number, report=stored)
    queue.rank(connection, changed)


def case_on(connection: Connection, chat: int, author: str) -> Row[Any] | None:
    theirs = cases.c.conversation_id == chat, cases.c.subject == digest(author)
    return connection.execute(select(cases).where(*theirs).order_by(cases.c.id)).first()


def of_case(
    connection: Connection,
    case: int,
    numbers: Collection[int] | None = None,
    most: int | None = None,
    *,
    text: bool,
) -> list[dict[str, Any]]:
    """A case's reports, oldest first. Whoever asks for `text` must record it.

    With `most`, each reporter's latest come before anyone's earlier ones, so that one person's
    flood hides nobody else's report.
    """
    turn = func.row_number().over(partition_by=reports.c.reporter, order_by=reports.c.id.desc())
    columns = [*reports.c["id", "reporter", "reported", "line", "received_at"]]
    query = select(*columns, reports.c.text.is_(None).label("erased"))
    query = query.add_columns(*[reports.c.text] * text).where(reports.c.case_id == case)
    if numbers is not None:
        query = query.where(reports.c.id.in_(numbers))
    rows = connection.execute(query.order_by(turn, reports.c.id.desc()).limit(most))
    return [
        {
            **{name: getattr(row, name) for name in ("id", "reporter", "reported", "line")},
            "received": audit.iso(row.received_at),
            "erased": bool(row.erased),
            **({"text": row.text} if text else {}),
        }
        for row in sorted(rows, key=lambda row: row.id)
    ]


def forget(connection: Connection, case: int, author: str) -> int:
    """Erase a case's reports by and about an author. Gives the number of reporters left."""
    theirs = (reports.c.reporter == author) | (reports.c.reported == author)
    connection.execute(delete(reports).where(reports.c.case_id == case, theirs))
    left = select(func.count(distinct(reports.c.reporter))).where(reports.c.case_id == case)
    return connection.execute(left).scalar_one()


def _join(
    connection: Connection, case: Row[Any], reporter: str, targets: Collection[str]
) -> set[bytes]:
    again = exists().where(reports.c.case_id == case.id, reports.c.reporter == reporter)
    is_new, reopens = not connection.scalar(select(again)), case.status != "open"
    changes = {"revision": case.revision + 1, "reporters": case.reporters + is_new}
    advance = filing.Advance(case.id, changes, reopens, graver=is_new, detail={"cause": "report"})
    filing.advance(connection, [advance], targets)
    return filing.reindex(connection, [case.id]) if is_new or reopens else set()


def _assessment(result: ScoringResult, reported: str, model: ChatModel) -> Assessment:
    """It has any lead on them that an exemption or shadow mode kept from opening a case."""
    job = result.job
    unread = Assessment(
        job.key, job.done, False, None, 0, None, False, "the model failed", False, False, ()
    )
    blank = suspects.without_alert(result.assessment or unread, reported, _WHY)
    if result.assessment is None:
        return blank
    share = suspects.Share(None, blank, [reported])
    return next(suspects.assessments_for([share], result, model.policy))
