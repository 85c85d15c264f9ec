"""Finds cases by their keys, signs and dates. It never looks at chat text."""

import time
from collections.abc import Mapping
from datetime import UTC, date, datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, exists, func, select

from redshank.service.store import queue
from redshank.service.store.schema import access_keys, cases, digest, facets

_FACETS = ("author", "conversation", "status", "kind", "sign", "language")
_DAY = 24 * 60 * 60
_COMMON = 5_000
"""Counting stops here. Among facets that are this common, it hardly matters which is read first."""


def find(
    connection: Connection,
    filters: Mapping[str, Any],
    cursor: int | None,
    most: int,
    *,
    newest_first: bool = False,
) -> list[dict[str, Any]]:
    """Up to `most` cases that pass all the filters, in order of opening, from past `cursor`.

    Beside the facets, the filters are `claimant`, and the UTC days `date`, `since` and `until`.
    """
    wanted = [digest(name, filters[name]) for name in _FACETS if name in filters]
    wanted.sort(key=lambda facet: _count(connection, facet) if len(wanted) > 1 else 0)
    number: ColumnElement[int] = cases.c.id
    query: Select[Any] = select(number)
    if "claimant" in filters:
        holders = select(access_keys.c.id).where(access_keys.c.name == filters["claimant"])
        claims = query.where(cases.c.claimed_by.in_(holders), cases.c.claimed_until > time.time())
        query = query.where(number.in_(connection.scalars(claims).all()))
    elif wanted:
        first = facets.alias()
        number = first.c.case_id
        query = select(number).where(first.c.facet == wanted.pop(0))
    for facet in wanted:
        query = query.where(exists().where(facets.c.facet == facet, facets.c.case_id == number))
    if period := _period(filters):
        # Ids follow the clock, so few cases between these two are from outside the period.
        ends = select(func.min(cases.c.id), func.max(cases.c.id)).where(*period)
        low, high = connection.execute(ends).one()
        is_in = period if number is cases.c.id else [exists().where(cases.c.id == number, *period)]
        query = query.where(number.between(low or 0, high or 0), *is_in)
    if cursor:
        query = query.where(number < cursor if newest_first else number > cursor)
    query = query.order_by(number.desc() if newest_first else number).limit(most)
    found = queue.CASES.where(cases.c.id.in_(connection.scalars(query).all()))
    return queue.summaries(connection, found.order_by(cases.c.id))[:: -1 if newest_first else 1]


def _count(connection: Connection, facet: bytes) -> int:
    some = select(facets.c.case_id).where(facets.c.facet == facet).limit(_COMMON).subquery()
    return connection.execute(select(func.count()).select_from(some)).scalar_one()


def _period(filters: Mapping[str, Any]) -> list[ColumnElement[bool]]:
    def starts(*names: str) -> list[float]:
        days: list[date] = [filters[name] for name in names if name in filters]
        return [datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp() for day in days]

    return [
        *(cases.c.opened_at >= start for start in starts("date", "since")),
        *(cases.c.opened_at < start + _DAY for start in starts("date", "until")),
    ]
