"""The JSON API."""

from datetime import date
from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Path, Query, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from redshank.service import case_access, case_file, exports, unopened
from redshank.service.running import Service
from redshank.service.scoring import Scoring
from redshank.service.store import (
    access,
    audit,
    decisions,
    exemptions,
    inbox,
    reports,
    review,
    room,
    trends,
)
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
Days = Annotated[int, Query(ge=1, le=366)]
Day = Annotated[date | None, Query(description="Of the day that it opened, in UTC.")]
ExemptionNumber = Annotated[int, Path(ge=1, le=shapes.LARGEST_NUMBER)]


def _refusals(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": shapes.Problem} for status in statuses}


@ingest.post("/v1/messages", status_code=202, responses=_refusals(400, 413, 429))
async def send_messages(batch: shapes.MessageBatch, service: TheService) -> shapes.Accepted:
    """Answers once all of the messages are on disk.

    A known conversation, id and author with new text is an edit. An exact repeat is ignored.
    """
    # A plain function would be handed to a thread twice: to run, and to check its answer.
    await run_in_threadpool(_store, batch, service)
    return shapes.Accepted(accepted=len(batch.messages))


def _store(batch: shapes.MessageBatch, service: Service) -> None:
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


@ingest.post("/v1/reports", status_code=202, responses=_refusals(400, 413))
def send_report(report: shapes.ReportIn, service: TheService, actor: TheActor) -> shapes.Accepted:
    """A player's report. It opens a case on the reported author in that conversation, or joins
    theirs, and may come before the messages. The answer is the same either way."""
    scoring = Scoring(service.model, service.options.region)
    with service.database.writing() as connection:
        reports.receive(
            connection,
            actor,
            reports.Report(**vars(report)),
            service.model,
            service.target_names,
            lambda chat: scoring.run([unopened.standing(connection, chat)])[0],
        )
    service.wake()
    return shapes.Accepted(accepted=1)


@reviewer.get("/v1/alerts", response_model=shapes.AlertPage)
def list_alerts(
    service: TheService,
    actor: TheActor,
    cursor: Cursor = "",
    limit: Limit = 100,
    status: shapes.CaseStatus | None = None,
    author: shapes.Key | None = None,
    conversation: shapes.Key | None = None,
    kind: shapes.CaseKind | None = None,
    sign: shapes.Key | None = None,
    language: shapes.Key | None = None,
    claimant: shapes.Key | None = None,
    date: Day = None,
    since: Day = None,
    until: Day = None,
) -> Any:
    """The cases that pass all the filters, the oldest first. No filter reads chat text."""
    keys = {"author": author, "conversation": conversation, "claimant": claimant}
    facets = {"status": status, "kind": kind, "sign": sign, "language": language}
    days = {"date": date, "since": since, "until": until}
    return case_access.find(service, actor, keys | facets | days, cursor, limit)


@reviewer.get("/v1/decisions", response_model=shapes.DecisionPage)
def list_decisions(
    service: TheService, actor: TheActor, cursor: Cursor = "", limit: Limit = 100
) -> Any:
    """Your own decisions, the newest first."""
    with service.database.reading() as connection:
        found = decisions.recent(connection, actor, int(cursor or 0), limit + 1)
    if page := found[:limit]:
        case_access.note_look(service, actor, "list", cases=[one["case"] for one in page])
    return {"decisions": page, "next": str(page[-1]["id"]) if found[limit:] else None}


@reviewer.get("/v1/cases/{case}", response_model=shapes.Case, responses=_refusals(404))
def view_case(case: CaseNumber, service: TheService, actor: TheActor) -> Any:
    """All about a case but its text."""
    return case_access.view(service, actor, case)


@reviewer.post("/v1/cases/{case}/reveal", responses=_refusals(400, 404))
def reveal_lines(
    case: CaseNumber, body: shapes.Reveal, service: TheService, actor: TheActor
) -> shapes.Revealed:
    """The text of these lines, with any earlier wordings, and of these reports.

    An account's case gives only the lines of its evidence, and the two on either side of each.
    """
    lines, ids = body.lines, body.reports
    return shapes.Revealed(
        lines=case_access.reveal(service, actor, case, lines, body.conversation) if lines else [],
        reports=case_access.reveal_reports(service, actor, case, ids) if ids else [],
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
    """Escalate, dismiss, reopen, dismiss as the wrong person, or add a note. A dismissed chat
    stays watched.

    Only an admin, with a note, can undo an escalation.
    """
    with service.database.writing() as connection:
        decisions.decide(connection, actor, case, **vars(body), targets=service.target_names)


@reviewer.post("/v1/cases/{case}/labels", status_code=204, responses=_refusals(400, 404, 409))
def correct_labels(
    case: CaseNumber, body: shapes.Correction, service: TheService, actor: TheActor
) -> None:
    """Say which signs a line shows. An empty list says that it shows none."""
    case_access.relabel(service, actor, case, body.line, body.labels, body.revision)


@reviewer.get(
    "/v1/cases/{case}/file",
    response_class=Response,
    responses={
        200: {"content": {kind: {} for kind in case_file.MEDIA_TYPES.values()}},
        **_refusals(404),
    },
)
def export_case(
    case: CaseNumber,
    service: TheService,
    actor: TheActor,
    format_: Annotated[shapes.FileFormat, Query(alias="format")] = "json",
) -> Response:
    """The case file, with the whole transcript, for a person to file with a hotline. As `xml`,
    it is a draft of a CyberTipline report."""
    name = f"redshank-case-{case}{'-cybertipline-draft' if format_ == 'xml' else ''}.{format_}"
    return Response(
        case_file.export(service.database, actor, case, format_, service.model.signs),
        media_type=case_file.MEDIA_TYPES[format_],
        headers=_attachment(name),
    )


@admin.get("/v1/status", response_model=shapes.Status)
def read_status(service: TheService) -> Any:
    """Health, counts of messages, cases and deliveries, and the model's failures."""
    return case_access.figures(service)


@admin.get("/v1/trends", response_model=shapes.Trends)
def read_trends(service: TheService, days: Days = 30) -> Any:
    """Cases a day, the time to a decision and the share dismissed, by day, sign and language."""
    with service.database.reading() as connection:
        return trends.trends(connection, days)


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


@admin.get("/v1/exemptions", response_model=shapes.Exemptions)
def list_exemptions(service: TheService) -> Any:
    """The exemptions in force."""
    with service.database.reading() as connection:
        return {"exemptions": exemptions.in_force(connection)}


@admin.post(
    "/v1/exemptions", status_code=201, response_model=shapes.Exemption, responses=_refusals(400)
)
def exempt_account(body: shapes.ExemptionIn, service: TheService, actor: TheActor) -> Any:
    """Open no case on a staff or bot account for the signs that its work explains.

    A player's report, an urgent line or a grave sign still opens one.
    """
    expires = body.expires.timestamp()
    with service.database.writing() as connection:
        return exemptions.grant(connection, actor, body.account, body.reason, expires)


@admin.delete("/v1/exemptions/{exemption}", status_code=204, responses=_refusals(404))
def end_exemption(exemption: ExemptionNumber, service: TheService, actor: TheActor) -> None:
    """End an exemption now."""
    with service.database.writing() as connection:
        if not exemptions.end(connection, actor, exemption):
            raise review.Refusal(404, "There is no such exemption in force.")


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
