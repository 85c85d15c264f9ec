"""The JSON API."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.responses import StreamingResponse

from redshank.service import case_access, exports
from redshank.service.store import access, audit, inbox, queue, review, room
from redshank.service.web import metrics, shapes
from redshank.service.web.guards import CaseNumber, TheActor, TheService, api_router

_RETRY_SECONDS = 2

ingest = api_router(access.INGEST, "ingest")
reviewer = api_router(access.REVIEW, "reviewer or admin")
admin = api_router(access.ADMIN, "admin")
anyone = APIRouter(tags=["anyone"])

Cursor = Annotated[
    str, Query(pattern="^[0-9]{0,18}$", description="The `next` of the page before.")
]
Limit = Annotated[int, Query(ge=1, le=1000)]


def _refusals(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": shapes.Problem} for status in statuses}


@ingest.post("/v1/messages", status_code=202, responses=_refusals(400, 413, 429))
def send_messages(batch: shapes.MessageBatch, service: TheService) -> shapes.Accepted:
    """Answers once all of the messages are on disk.

    A known conversation, id and author with new text is an edit. An exact repeat is ignored.
    """
    messages = [one.message() for one in batch.messages]
    keys = {message.conversation for message in messages}
    with service.database.reading() as connection:
        if not room.has_room(connection, keys, service.options.max_backlog):
            reason = "The backlog is full, and nothing was stored. Send the batch again later."
            raise HTTPException(429, reason, {"Retry-After": str(_RETRY_SECONDS)})
    identified = [(message, inbox.identity(message)) for message in messages]
    with service.database.writing() as connection:
        inbox.receive(connection, identified)
    service.wake()
    return shapes.Accepted(accepted=len(messages))


@reviewer.get("/v1/alerts", response_model=shapes.AlertPage)
def list_alerts(
    service: TheService,
    actor: TheActor,
    cursor: Cursor = "",
    limit: Limit = 100,
    status: shapes.CaseStatus | None = None,
) -> Any:
    """One alert for each conversation or account that has alerted, the oldest first."""
    with service.database.reading() as connection:
        found = queue.alerts(connection, int(cursor or 0), limit + 1, status)
    if page := found[:limit]:
        case_access.note_look(service, actor, "list", first=page[0]["id"], last=page[-1]["id"])
    return {"alerts": page, "next": str(page[-1]["id"]) if found[limit:] else None}


@reviewer.get("/v1/cases/{case}", response_model=shapes.Case, responses=_refusals(404))
def view_case(case: CaseNumber, service: TheService, actor: TheActor) -> Any:
    """All about a case but its text."""
    return case_access.view(service, actor, case)


@reviewer.post("/v1/cases/{case}/reveal", responses=_refusals(400, 404))
def reveal_lines(
    case: CaseNumber, body: shapes.Reveal, service: TheService, actor: TheActor
) -> shapes.Revealed:
    """The text of these lines, with any earlier wordings.

    An account's case gives only the lines of its evidence, and the two on either side of each.
    """
    return shapes.Revealed(
        lines=case_access.reveal(service, actor, case, body.lines, body.conversation)
    )


@reviewer.post("/v1/cases/{case}/claim", status_code=204, responses=_refusals(404, 409))
def claim_case(case: CaseNumber, service: TheService, actor: TheActor) -> None:
    """Keep other reviewers from deciding the case for 30 minutes."""
    with service.database.writing() as connection:
        review.claim(connection, actor, case)


@reviewer.delete("/v1/cases/{case}/claim", status_code=204, responses=_refusals(404, 409))
def release_case(case: CaseNumber, service: TheService, actor: TheActor) -> None:
    """Give up a claim. An admin can release anyone's."""
    with service.database.writing() as connection:
        review.release(connection, actor, case)


@reviewer.post("/v1/cases/{case}/decisions", status_code=204, responses=_refusals(400, 404, 409))
def decide_case(
    case: CaseNumber, body: shapes.Decision, service: TheService, actor: TheActor
) -> None:
    """Escalate, dismiss or add a note. A dismissed chat stays watched.

    Only an admin, with a note, can dismiss a case whose last decision was to escalate.
    """
    with service.database.writing() as connection:
        review.decide(connection, actor, case, **vars(body), targets=service.target_names)


@reviewer.post("/v1/cases/{case}/labels", status_code=204, responses=_refusals(400, 404, 409))
def correct_labels(
    case: CaseNumber, body: shapes.Correction, service: TheService, actor: TheActor
) -> None:
    """Say which signs a line shows. An empty list says that it shows none."""
    case_access.relabel(service, actor, case, body.line, body.labels)


@reviewer.get(
    "/v1/cases/{case}/file",
    response_class=Response,
    responses={200: {"content": {"application/json": {}, "text/html": {}}}, **_refusals(404)},
)
def export_case(
    case: CaseNumber,
    service: TheService,
    actor: TheActor,
    format_: Annotated[shapes.FileFormat, Query(alias="format")] = "json",
) -> Response:
    """The case file, with the whole transcript, for a person to file with a hotline."""
    return Response(
        exports.case_file(service.database, actor, case, format_, service.model.signs),
        media_type="text/html" if format_ == "html" else "application/json",
        headers=_attachment(f"redshank-case-{case}.{format_}"),
    )


@admin.get("/v1/status", response_model=shapes.Status)
def read_status(service: TheService) -> Any:
    """Counts of messages, cases and deliveries, and the messages that the model failed on."""
    return case_access.figures(service)


@admin.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def read_metrics(service: TheService) -> Response:
    """The status for Prometheus."""
    return Response(metrics.exposition(case_access.figures(service)), media_type=metrics.MEDIA_TYPE)


@admin.get("/v1/audit", response_model=shapes.AuditPage)
def read_audit(
    service: TheService, actor: TheActor, cursor: Cursor = "", limit: Limit = 100
) -> Any:
    """The audit record, the newest entry first."""
    with service.database.reading() as connection:
        found = audit.entries(connection, int(cursor) if cursor else None, limit + 1)
    case_access.note_look(service, actor, "audit")
    return {
        "entries": found[:limit],
        "next": str(found[limit - 1]["id"]) if found[limit:] else None,
    }


@admin.post("/v1/holds", status_code=204, responses=_refusals(400, 404))
def set_hold(body: shapes.Hold, service: TheService, actor: TheActor) -> None:
    """Put any conversation on hold, so that nothing is erased from it, or lift the hold."""
    with service.database.writing() as connection:
        review.hold(
            connection, actor, review.conversation_id(connection, body.conversation), body.held
        )


@admin.get(
    "/v1/export/training",
    response_class=Response,
    responses={200: {"content": {"application/x-ndjson": {}}}},
)
def export_training(
    service: TheService, actor: TheActor, lines: Literal["all", "corrected"] = "all"
) -> Response:
    """Decisions and corrections as Message JSON Lines, for `redshank train chat`."""
    return StreamingResponse(
        exports.training_data(service.database, actor, model_marks=lines == "all"),
        media_type="application/x-ndjson",
        headers=_attachment("redshank-decisions.jsonl"),
    )


@anyone.get("/healthz", responses=_refusals(503))
def check_health(service: TheService) -> dict[str, str]:
    """200 if the database answers and scoring is working. It tells nothing else."""
    with service.database.reading() as connection:
        connection.exec_driver_sql("SELECT 1 FROM settings LIMIT 1")
    if not service.is_scoring:
        raise HTTPException(503, "The service is not healthy. Its log says why.")
    return {"status": "ok"}


def _attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}
