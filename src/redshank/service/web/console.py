"""The console's queue, search and admin pages."""

from datetime import date
from typing import Annotated, Any

from fastapi import Form, Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BeforeValidator

from redshank.lang import languages
from redshank.service import case_access
from redshank.service.store import access, decisions, exemptions, queue, review
from redshank.service.web import api, shapes
from redshank.service.web.guards import TheActor, TheService, console_router
from redshank.service.web.pages import page

_AUTHORS_ON_A_PAGE = 25
_CASES_ON_A_PAGE = 50


def _as_typed(value: Any) -> Any:
    """A form sends its empty fields too, and a pasted key often has a space at its end."""
    return value.strip() or None if isinstance(value, str) else value


_Typed = BeforeValidator(_as_typed)
_Key = Annotated[shapes.Key | None, _Typed]
_Day = Annotated[date | None, _Typed]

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
    size = _AUTHORS_ON_A_PAGE if status == "open" else _CASES_ON_A_PAGE
    with service.database.reading() as connection:
        counts, last = queue.counts(connection), decisions.just_made(connection, actor)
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
    return page(request, "queue.html", tab=status, number=number, last=last, **context)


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


@reviewer.get("/search")
def search_page(
    request: Request,
    service: TheService,
    actor: TheActor,
    author: _Key = None,
    conversation: _Key = None,
    status: Annotated[shapes.CaseStatus | None, _Typed] = None,
    kind: Annotated[shapes.CaseKind | None, _Typed] = None,
    sign: _Key = None,
    language: _Key = None,
    claimant: _Key = None,
    since: _Day = None,
    until: _Day = None,
    cursor: api.Cursor = "",
) -> Response:
    keys = {"author": author, "conversation": conversation, "claimant": claimant}
    facets = {"status": status, "kind": kind, "sign": sign, "language": language}
    filters = keys | facets | {"since": since, "until": until}
    found = case_access.find(service, actor, filters, cursor, _CASES_ON_A_PAGE, newest_first=True)
    met = (code for alert in found["alerts"] for code in alert["languages"])
    return page(
        request,
        "search.html",
        given={name: value for name, value in filters.items() if value},
        signs=service.model.labels,
        languages={*(one.code for one in languages()), *met},
        **found,
    )


@reviewer.get("/decisions")
def decisions_page(
    request: Request, service: TheService, actor: TheActor, cursor: api.Cursor = ""
) -> Response:
    found = api.list_decisions(service, actor, cursor, _CASES_ON_A_PAGE)
    return page(request, "decisions.html", **found)


@admin.get("/status")
def status_page(request: Request, service: TheService, days: api.Days = 30) -> Response:
    figures, trends = case_access.figures(service), api.read_trends(service, days)
    return page(request, "status.html", figures=figures, trends=trends)


@admin.get("/exemptions")
def exemptions_page(request: Request, service: TheService, account: _Key = None) -> Response:
    uncovered = [name for name in service.model.labels if name not in exemptions.COVERED]
    found = api.list_exemptions(service)
    return page(request, "exemptions.html", account=account, uncovered=uncovered, **found)


@admin.post("/exemptions")
def exempt(
    service: TheService, actor: TheActor, form: Annotated[shapes.ExemptionIn, Form()]
) -> Response:
    api.exempt_account(form, service, actor)
    return RedirectResponse("/exemptions", 303)


@admin.post("/exemptions/{exemption}/end")
def end_exemption(exemption: api.ExemptionNumber, service: TheService, actor: TheActor) -> Response:
    api.end_exemption(exemption, service, actor)
    return RedirectResponse("/exemptions", 303)


@admin.get("/audit")
def audit_page(
    request: Request, service: TheService, actor: TheActor, cursor: api.Cursor = ""
) -> Response:
    return page(request, "audit.html", **api.read_audit(service, actor, cursor))


@admin.post("/training")
def training_download(service: TheService, actor: TheActor) -> Response:
    return api.export_training(service, actor)
