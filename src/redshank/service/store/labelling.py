"""Reviewers' corrections to the signs on a line. The model's own marks are kept beside them."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, Row, select, update

from redshank.service.store import audit, filing, queue, review, schema
from redshank.service.store.audit import Actor
from redshank.service.store.review import Refusal
from redshank.service.store.schema import cases, messages


def relabel(
    connection: Connection,
    actor: Actor,
    number: int,
    line: int,
    labels: Collection[str],
    revision: int | None = None,
) -> None:
    """Store a line's labels, unless that would overwrite another's that the reviewer has not seen.
    What they have seen is `revision`, or without one the case as they last viewed it. A program
    that gives none and never fetches the case has the last word, as it does with a decision."""
    case = review.own(connection, actor, number)
    if case.account:
        raise Refusal(409, "Lines are corrected in a chat's case, and this one is an account's.")
    last = _last_correction(connection, case, line)
    if last and last.key_id != actor.key_id and _is_unseen(connection, actor, case, last, revision):
        raise Refusal(409, f"{last.actor} has just corrected this line. Look at the case again.")
    this = messages.c.conversation_id == case.conversation_id, messages.c.line == line
    correction = update(messages).where(*this, messages.c.text.is_not(None))
    if not connection.execute(correction.values(labels=sorted(set(labels)))).rowcount:
        raise Refusal(404, "There is no such line, or its text has been erased.")
    filing.change(connection, number, revision=case.revision + 1)
    detail = {"line": line, "labels": sorted(set(labels)), "revision": queue.revision_of(case) + 1}
    audit.record(connection, actor, "label", number, **detail)


def _last_correction(connection: Connection, case: Row[Any], line: int) -> Row[Any] | None:
    """Its entry in the audit record. It may have been made in another suspect's case."""
    entries = schema.audit
    of_the_chat = select(cases.c.id).where(cases.c.conversation_id == case.conversation_id)
    query = select(entries).where(entries.c.case_id.in_(of_the_chat), entries.c.action == "label")
    rows = connection.execute(query.order_by(entries.c.id.desc())).all()
    return next((row for row in rows if row.detail["line"] == line), None)


def _is_unseen(
    connection: Connection, actor: Actor, case: Row[Any], entry: Row[Any], revision: int | None
) -> bool:
    if revision is not None and entry.case_id == case.id:
        return bool(entry.detail.get("revision", 0) > revision)
    views = audit.done_by(connection, actor, case.id, "view")
    return bool(views or revision) and all(view.id < entry.id for view in views)
