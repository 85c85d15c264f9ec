"""What a key's holder can look at, the same through the API and the console.

Each look is in the audit record before its result is handed over.
"""

from collections.abc import Collection
from typing import Any

from redshank.service.running import Service
from redshank.service.store import audit, dossier, excerpts, review, status
from redshank.service.store.audit import Actor


def note_look(
    service: Service, actor: Actor, action: str, case: int | None = None, **detail: Any
) -> None:
    with service.database.writing() as connection:
        audit.record(connection, actor, action, case, **detail)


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


def relabel(
    service: Service, actor: Actor, number: int, line: int, labels: Collection[str]
) -> None:
    if not set(labels) <= set(known := service.model.labels):
        raise review.BadField("labels", f"Choose among {', '.join(known)}")
    with service.database.writing() as connection:
        review.relabel(connection, actor, number, line, labels)


def figures(service: Service) -> dict[str, Any]:
    with service.database.reading() as connection:
        found = status.figures(connection)
    options = service.options
    own = {
        "model": service.model.name,
        "shadow": options.shadow,
        "max_backlog": options.max_backlog,
    }
    return found | own
