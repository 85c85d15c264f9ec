"""What a key's holder can look at, the same through the API and the console.

Each look is in the audit record before its result is handed over.
"""

from collections.abc import Collection, Mapping
from typing import Any

from redshank.service.running import Service
from redshank.service.store import (
    audit,
    dossier,
    excerpts,
    health,
    labelling,
    reports,
    review,
    search,
    status,
)
from redshank.service.store.audit import Actor


def note_look(
    service: Service, actor: Actor, action: str, case: int | None = None, **detail: Any
) -> None:
    with service.database.writing() as connection:
        audit.record(connection, actor, action, case, **detail)


def find(
    service: Service,
    actor: Actor,
    filters: Mapping[str, Any],
    cursor: str,
    most: int,
    *,
    newest_first: bool = False,
) -> dict[str, Any]:
    """A page of the alerts that pass the filters that are not None. The record has the filters'
    names alone, since their values may be participants' keys."""
    given = {name: value for name, value in filters.items() if value is not None}
    after = int(cursor or 0)
    with service.database.reading() as connection:
        found = search.find(connection, given, after, most + 1, newest_first=newest_first)
    ids = [alert["id"] for alert in found[:most]]
    if given.keys() - {"status"}:
        note_look(service, actor, "search", by=list(given), cases=ids)
    elif ids:
        note_look(service, actor, "list", first=ids[0], last=ids[-1])
    return {"alerts": found[:most], "next": str(ids[-1]) if found[most:] else None}


def view(service: Service, actor: Actor, number: int) -> dict[str, Any]:
    with service.database.reading() as connection:
        case = review.find(connection, number)
        read = excerpts.overview if case.account else dossier.overview
        overview = read(connection, case)
    note_look(service, actor, "view", number)
    return overview


def reveal(
    service: Service,
    actor: Actor,
    number: int,
    lines: Collection[int],
    conversation: str | None = None,
) -> list[dict[str, Any]]:
    """The lines with their text. An account's case has several conversations to choose from."""
    with service.database.reading() as connection:
        case = review.find(connection, number)
        chat, lines = excerpts.readable(connection, case, conversation, lines)
        found = dossier.lines(connection, chat, lines, text=True)
    where = {"conversation": chat} if case.account else {}
    note_look(service, actor, "reveal", number, lines=[line["line"] for line in found], **where)
    return found


def reveal_reports(
    service: Service, actor: Actor, number: int, ids: Collection[int]
) -> list[dict[str, Any]]:
    with service.database.reading() as connection:
        found = reports.of_case(connection, review.find(connection, number).id, ids, text=True)
    note_look(service, actor, "reveal", number, reports=[report["id"] for report in found])
    return found


def relabel(
    service: Service,
    actor: Actor,
    number: int,
    line: int,
    labels: Collection[str],
    revision: int | None,
) -> None:
    if not set(labels) <= set(known := service.model.labels):
        raise review.BadField("labels", f"Choose among {', '.join(known)}")
    with service.database.writing() as connection:
        labelling.relabel(connection, actor, number, line, labels, revision)


def figures(service: Service) -> dict[str, Any]:
    with service.database.reading() as connection:
        found = status.figures(connection)
        checks = health.checks(connection, service.target_names, is_scoring=service.is_scoring)
    options = service.options
    own = {
        "model": service.model.name,
        "rules": service.model.rules_version,
        "health": checks,
        "shadow": options.shadow,
        "max_backlog": options.max_backlog,
    }
    return found | own
