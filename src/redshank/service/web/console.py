"""The console's queue and admin pages."""

from typing import Annotated

from fastapi import Query, Request, Response
from fastapi.responses import RedirectResponse

from redshank.service import case_access
from redshank.service.store import access, queue, review
from redshank.service.web import api, shapes
from redshank.service.web.guards import TheActor, TheService, console_router
from redshank.service.web.pages import page

_AUTHORS_ON_A_PAGE = 25
_DECIDED_ON_A_PAGE = 50

reviewer = console_router(access.REVIEW)
admin = console_router(access.ADMIN)


@reviewer.get("/")
def queue_page(
    request: Request,
    service: TheService,
    actor: TheActor,
    status: shapes.CaseStatus = "open",
    number: Annotated[int, Query(alias="page", ge=1, le=10**6)] = 1,
    done: bool = False,
) -> Response:
    size = _AUTHORS_ON_A_PAGE if status == "open" else _DECIDED_ON_A_PAGE
    with service.database.reading() as connection:
        counts = queue.counts(connection)
        if status == "open":
            found = queue.groups(connection, (number - 1) * size, size + 1)
        else:
            alerts = queue.decided(connection, status, (number - 1) * size, size + 1)
            found = [queue.AlertGroup(1, 1, [alert]) for alert in alerts]
    groups = found[:size]
    if groups:
        case_access.note_look(
            service, actor, "list", cases=[a["id"] for g in groups for a in g.alerts]
        )
    context = {"groups": groups, "counts": counts, "more": len(found) > size, "done": done}
    return page(request, "queue.html", tab=status, number=number, **context)


@reviewer.post("/next")
def next_case(service: TheService, actor: TheActor) -> Response:
    """Claim the first case that nobody else has."""
    while True:
        with service.database.writing() as connection:
            if (case := queue.first_free(connection, actor.key_id)) is None:
                return RedirectResponse("/?done=1", 303)
            try:
                review.claim(connection, actor, case)
            except review.Refusal:
                continue  # Another reviewer was quicker.
            return RedirectResponse(f"/cases/{case}", 303)


@admin.get("/status")
def status_page(request: Request, service: TheService) -> Response:
    return page(request, "status.html", figures=case_access.figures(service))


@admin.get("/audit")
def audit_page(
    request: Request, service: TheService, actor: TheActor, cursor: api.Cursor = ""
) -> Response:
    return page(request, "audit.html", **api.read_audit(service, actor, cursor))


@admin.post("/training")
def training_download(service: TheService, actor: TheActor) -> Response:
    return api.export_training(service, actor)
