"""How many cases open, how soon they are decided, and how many are dismissed."""

import math
import time
from collections import defaultdict
from statistics import median
from typing import Any

from sqlalchemy import Connection, func, select

from redshank.service.store.audit import iso
from redshank.service.store.facets import signs_of
from redshank.service.store.schema import audit, cases

_DAY = 24 * 60 * 60
_Case = tuple[str, float | None]
"""Its status, and the seconds to its first decision."""


def trends(connection: Connection, days: int) -> dict[str, Any]:
    """Figures on the cases of the last `days` UTC days, today included: in all, and by day, sign
    and language. Days before the first case ever do not count."""
    today = math.floor(time.time() / _DAY)
    began = connection.scalar(select(func.min(cases.c.opened_at))) or today * _DAY
    first = min(max(today - days + 1, math.floor(began / _DAY)), today)
    decided = select(func.min(audit.c.at)).where(
        audit.c.case_id == cases.c.id, audit.c.action.in_(["escalate", "dismiss"])
    )
    query = select(*cases.c["status", "opened_at", "assessment", "account_result"])
    query = query.add_columns((decided.scalar_subquery() - cases.c.opened_at).label("wait"))
    by_day: dict[str, list[_Case]] = {iso(n * _DAY)[:10]: [] for n in range(first, today + 1)}
    span = len(by_day)
    by_sign: defaultdict[str, list[_Case]] = defaultdict(list)
    by_language: defaultdict[str, list[_Case]] = defaultdict(list)
    for row in connection.execute(query.where(cases.c.opened_at >= first * _DAY)):
        case = row.status, row.wait
        by_day.setdefault(iso(row.opened_at)[:10], []).append(case)
        for sign in signs_of(row):
            by_sign[sign].append(case)
        for language in row.assessment.get("languages", ()):
            by_language[language].append(case)

    def commonest_first(groups: dict[str, list[_Case]]) -> dict[str, Any]:
        names = sorted(groups, key=lambda name: (-len(groups[name]), name))
        return {name: _figures(groups[name], span) for name in names}

    return {
        "days": span,
        "all": _figures([case for some in by_day.values() for case in some], span),
        "by_day": {day: _figures(some, 1) for day, some in by_day.items()},
        "by_sign": commonest_first(by_sign),
        "by_language": commonest_first(by_language),
    }


def _figures(some: list[_Case], days: int) -> dict[str, Any]:
    decided = [status for status, _ in some if status != "open"]
    waits = [wait for _, wait in some if wait is not None]
    return {
        "cases": len(some),
        "cases_a_day": len(some) / days,
        "decided": len(decided),
        "median_seconds_to_decision": median(waits) if waits else None,
        "share_dismissed": decided.count("dismissed") / len(decided) if decided else None,
    }
