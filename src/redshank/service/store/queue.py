"""The order in which cases are put before reviewers."""

import math
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import msgspec
from sqlalchemy import (
    Connection,
    Row,
    Select,
    bindparam,
    delete,
    distinct,
    exists,
    func,
    or_,
    select,
)

from redshank.records import Assessment
from redshank.service.store import bulk
from redshank.service.store.audit import iso
from redshank.service.store.database import chunks
from redshank.service.store.facets import signs_of
from redshank.service.store.lookup import Lookup
from redshank.service.store.schema import (
    access_keys,
    cases,
    citations,
    conversations,
    leads,
    reports,
    subjects,
)

STATUSES = ("open", "escalated", "dismissed")
_URGENT_PRIORITY = 10
_DOUBLING = 0.1
"""What an author's risk gains in the queue each time the people that they address double, and
each time those who report them do."""
_CASES_IN_A_GROUP = 5

_AUTHOR_ORDER = subjects.c.priority.desc(), subjects.c.first_case
_CASE_ORDER = cases.c.urgent.desc(), cases.c.risk.desc(), cases.c.id
_OPEN = cases.c.status == "open"
_COUNTS = cases.c.status != "dismissed"

_UNRANKING = delete(subjects).where(subjects.c.subject.in_(bindparam("keys", expanding=True)))
_FIGURES = (
    select(cases.c.subject, func.count(), func.count().filter(cases.c.urgent))
    .add_columns(func.max(cases.c.risk), func.min(cases.c.id))
    .where(cases.c.subject.in_(bindparam("keys", expanding=True)), _OPEN)
    .group_by(cases.c.subject)
)
# A dismissed alert counts against nobody.
_PEOPLE = Lookup.by(
    leads.c.subject,
    select(leads.c.subject, func.count(distinct(leads.c.toward)).label("people"))
    .join_from(leads, cases)
    .where(_COUNTS)
    .group_by(leads.c.subject),
)
_REPORTERS = Lookup.by(
    cases.c.subject,
    select(cases.c.subject, func.count(distinct(reports.c.reporter)).label("reporters"))
    .join_from(cases, reports)
    .where(_OPEN)
    .group_by(cases.c.subject),
)

_OF_AN_ACCOUNT = "account approached people minors conversations patterns evidence".split()

_cited = conversations.alias()
_ALL_CITED_HELD = ~exists().where(
    citations.c.account == cases.c.account,
    _cited.c.id == citations.c.conversation_id,
    ~_cited.c.held,
)
_HELD = func.coalesce(conversations.c.held, _ALL_CITED_HELD).label("held")

CASES: Select[*tuple[Any, ...]] = (
    select(cases, _HELD, *conversations.c["sources", "received"], subjects.c.priority)
    .add_columns(access_keys.c.name.label("claimant"))
    .outerjoin_from(cases, conversations)
    .outerjoin(subjects, (subjects.c.subject == cases.c.subject) & _OPEN)
    .outerjoin(access_keys, access_keys.c.id == cases.c.claimed_by)
)


@dataclass(frozen=True)
class AlertGroup:
    """One author's first few open cases. `people` is how many people their alerts are toward."""

    people: int
    open_cases: int
    alerts: list[dict[str, Any]]


def is_claimed(case: Row[Any]) -> bool:
    return bool(case.claimed_until and case.claimed_until > time.time())


def is_wrong_person(case: Row[Any]) -> bool:
    return bool((case.since_decision or {}).get("wrong_person"))


def revision_of(case: Row[Any]) -> int:
    """The revision of a row of `CASES`. Each message raises it as it arrives, scored or not."""
    return int(case.revision + (0 if case.account else case.received - case.lines_at_opening))


def summary(case: Row[Any]) -> dict[str, Any]:
    """A row of `CASES` as the API gives it. It has no chat text."""
    return {
        "id": case.id,
        **msgspec.to_builtins(msgspec.convert(case.assessment, Assessment)),
        "kind": case.kind,
        **{name: case.account_result[name] for name in _OF_AN_ACCOUNT if case.account},
        "status": case.status,
        "wrong_person": is_wrong_person(case),
        "revision": revision_of(case),
        "received": case.received,
        "signs": signs_of(case),
        "reporters": case.reporters,
        "priority": case.priority,
        "opened": iso(case.opened_at),
        "changed": iso(case.changed_at),
        "model": case.model,
        "rules": case.rules,
        "held": bool(case.held),
        "claimed_by": case.claimant if is_claimed(case) else None,
    }


def rank(connection: Connection, changed: Iterable[bytes]) -> None:
    """Put these authors in their places. The caller holds the lock on cases."""
    for some in chunks(list(changed)):
        connection.execute(_UNRANKING, {"keys": some})
        if not (figures := connection.execute(_FIGURES, {"keys": some}).all()):
            continue
        ranked = [row.subject for row in figures]
        addressed = dict(_PEOPLE(connection, ranked))
        reporters = dict(_REPORTERS(connection, ranked))
        rows = []
        for subject, count, urgent, risk, first in figures:
            people = addressed.get(subject, 1)  # A relayed case has no lead.
            reach = math.log2(people * (1 + reporters.get(subject, 0)))
            priority = _URGENT_PRIORITY * bool(urgent) + risk + _DOUBLING * reach
            place = {"priority": priority, "first_case": first, "open_cases": count}
            rows.append({"subject": subject, "people": people, **place})
        bulk.insert(connection, subjects, rows)


def groups(connection: Connection, skip: int, most: int) -> list[AlertGroup]:
    authors = connection.execute(select(subjects).order_by(*_AUTHOR_ORDER).offset(skip).limit(most))
    found = []
    for author in authors.all():
        first = select(cases.c.id).where(cases.c.subject == author.subject, _OPEN)
        ids = connection.scalars(first.order_by(*_CASE_ORDER).limit(_CASES_IN_A_GROUP)).all()
        alerts = summaries(connection, CASES.where(cases.c.id.in_(ids)).order_by(*_CASE_ORDER))
        found.append(AlertGroup(author.people, author.open_cases, alerts))
    return found


def first_free(connection: Connection, key_id: int | None) -> int | None:
    """The first open case in the queue that no other reviewer has claimed."""
    free = or_(
        cases.c.claimed_until.is_(None),
        cases.c.claimed_until <= time.time(),
        cases.c.claimed_by == key_id,
    )
    own = select(cases.c.id).where(_OPEN, free)
    # Urgent cases come before all others, even the others of an author who has an urgent one.
    for wanted, authors in (
        (own.where(cases.c.urgent), subjects.c.priority >= _URGENT_PRIORITY),
        (own, subjects.c.priority >= 0),
    ):
        best = wanted.where(cases.c.subject == subjects.c.subject).order_by(*_CASE_ORDER).limit(1)
        query = select(best.scalar_subquery()).select_from(subjects)
        query = query.where(authors, best.exists()).order_by(*_AUTHOR_ORDER).limit(1)
        if (case := connection.scalar(query)) is not None:
            return int(case)
    return None


def decided(connection: Connection, status: str, skip: int, most: int) -> list[dict[str, Any]]:
    query = CASES.where(cases.c.status == status).order_by(cases.c.changed_at.desc())
    return summaries(connection, query.offset(skip).limit(most))


def alerts_of(connection: Connection, subject: bytes, most: int) -> list[dict[str, Any]]:
    """The cases that name an author, leaving out the dismissed ones."""
    by_a_lead = select(leads.c.case_id).where(leads.c.subject == subject)
    own = cases.alias()
    named = cases.c.id.in_(by_a_lead.union(select(own.c.id).where(own.c.subject == subject)))
    return summaries(connection, CASES.where(named, _COUNTS).order_by(*_CASE_ORDER).limit(most))


def counts(connection: Connection) -> dict[str, int]:
    found = connection.execute(select(cases.c.status, func.count()).group_by(cases.c.status))
    return dict.fromkeys(STATUSES, 0) | dict(found.all())


def summaries(connection: Connection, query: Select[*tuple[Any, ...]]) -> list[dict[str, Any]]:
    return [summary(row) for row in connection.execute(query)]
