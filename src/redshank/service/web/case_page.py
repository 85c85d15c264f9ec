"""The console's case page, and what its forms do. Veiled text is not in the page at all."""

from collections import defaultdict
from functools import partial
from typing import Annotated, Any

from fastapi import Form, Query, Request, Response
from fastapi.responses import RedirectResponse
from sqlalchemy import Connection, Row

from redshank.chat.evidence.policy import ALERT_RISK
from redshank.chat.signs.definitions import descriptions, why_urgent
from redshank.report.html.page import TextSpan, cut, visible
from redshank.report.html.wording import parts_of
from redshank.service import case_access, display
from redshank.service.store import access, citations, decisions, dossier, excerpts, queue, review
from redshank.service.store.schema import ACCOUNT
from redshank.service.web import api, shapes
from redshank.service.web.guards import CaseNumber, TheActor, TheService, console_router
from redshank.service.web.pages import page

_LINES_ON_A_PAGE = 100
_MOST_EVIDENCE = 50
_LATEST_MARKS = 5
_EXCERPTS_ON_A_PAGE = 10

router = console_router(access.REVIEW)


@router.get("/cases/{case}")
def case_page(
    request: Request,
    case: CaseNumber,
    service: TheService,
    actor: TheActor,
    line: Annotated[int | None, Query(ge=1, le=shapes.LARGEST_NUMBER)] = None,
    number: Annotated[int, Query(alias="page", ge=1, le=10**6)] = 1,
) -> Response:
    overview = case_access.view(service, actor, case)
    if overview["kind"] == ACCOUNT:
        return _account_page(request, service, actor, overview, number)
    last, reported = overview["received"], [one["line"] for one in overview["reports"]]
    # With no alert, what a player reported is likely to be just before their report.
    start = line or overview["alert_line"] or (reported and reported[-1]) or last
    first = max(min(start, last) - 1, 0) // _LINES_ON_A_PAGE * _LINES_ON_A_PAGE + 1
    if not (line or overview["alert_line"]):
        first = max(min(start, last) - _LINES_ON_A_PAGE // 2, 0) + 1
    shown = range(first, min(first + _LINES_ON_A_PAGE, last + 1))
    alerts = [*overview["leads"], *overview["relays"]]
    clearest = [n for one in alerts for n in (one["line"], *one["evidence"].values())]
    with service.database.reading() as connection:
        row = review.find(connection, case)
        marked = dossier.latest_marked(connection, row, _LATEST_MARKS) + clearest
        evidence = _with_wordings(connection, row, marked[:_MOST_EVIDENCE])
        standing = _standing(connection, row, actor)
        writers = dossier.writers(connection, row.conversation_id)
        transcript = dossier.lines(connection, row.conversation_id, shown, text=False)
    chart = {
        "messages": overview["messages"],
        "steps": overview["risk_steps"],
        "lines": [{"line": mark["line"]} for mark in overview["lines"]],
        "alertLine": overview["alert_line"],
    }
    return page(
        request,
        "case.html",
        case=overview,
        **standing,
        decided_line=row.decided_line,
        evidence=evidence,
        transcript=transcript,
        shown=shown,
        writers=writers,
        signs=dict.fromkeys(service.model.labels, "") | descriptions(service.model.signs),
        why_urgent=partial(why_urgent, service.model.signs),
        settings={
            "alert": ALERT_RISK,
            "case": case,
            "received": last,
            "chart": chart if overview["alert_line"] else None,
        },
    )


def _account_page(
    request: Request, service: TheService, actor: TheActor, overview: dict[str, Any], number: int
) -> Response:
    case = overview["id"]
    with service.database.reading() as connection:
        row = review.find(connection, case)
        total = len(excerpts.evidence_lines(row))
        first = min((number - 1) * _EXCERPTS_ON_A_PAGE, total - 1)
        first -= first % _EXCERPTS_ON_A_PAGE
        part = slice(first, min(first + _EXCERPTS_ON_A_PAGE, total))
        shown = excerpts.excerpts(connection, row, part, text=False)
        standing = _standing(connection, row, actor)
    return page(
        request,
        "account.html",
        case=overview,
        **standing,
        excerpts=shown,
        part=part,
        total=total,
        number=first // _EXCERPTS_ON_A_PAGE + 1,
        settings={"case": case},
    )


def _standing(connection: Connection, case: Row[Any], actor: TheActor) -> dict[str, Any]:
    """What decides which buttons a reviewer gets."""
    return {
        "mine": queue.is_claimed(case) and case.claimed_by == actor.key_id,
        "stands_escalated": decisions.stands_escalated(connection, case.id),
        "last": decisions.just_made(connection, actor),
    }


def _with_wordings(
    connection: Connection, case: Row[Any], lines: list[int]
) -> list[dict[str, Any]]:
    """These lines, with those that they edit and their own latest edits."""
    found = dossier.lines(connection, case.conversation_id, lines, text=False)
    others = [n for one in found for n in (one["edits"], *one["edited_at"][-1:]) if n]
    return (
        dossier.lines(connection, case.conversation_id, lines + others, text=False)
        if others
        else found
    )


@router.get("/cases/{case}/news")
def news(case: CaseNumber, service: TheService) -> dict[str, int | None]:
    """Two counts, by which an open page can tell that it is out of date."""
    with service.database.reading() as connection:
        row = review.find(connection, case)
    return {"revision": queue.revision_of(row), "received": row.received}


@router.post("/cases/{case}/reports")
def reveal_reports(
    case: CaseNumber,
    service: TheService,
    actor: TheActor,
    report: Annotated[list[shapes.Number], Form(max_length=shapes.LINES_AT_ONCE)],
) -> dict[int, list[Any]]:
    """Each report's text, in the shape of a line's."""
    found = case_access.reveal_reports(service, actor, case, report)
    return {one["id"]: [_wording(one["text"], [])] for one in found if not one["erased"]}


def _wording(text: str, spans: list[TextSpan[str]]) -> dict[str, Any]:
    pieces = [(visible(piece), mark) for piece, mark in cut(text, spans)]
    return {"pieces": pieces, "dir": display.direction(text)}


@router.post("/cases/{case}/reveal")
def reveal(
    case: CaseNumber,
    service: TheService,
    actor: TheActor,
    line: Annotated[list[shapes.Number], Form(max_length=shapes.LINES_AT_ONCE)],
    excerpt: Annotated[shapes.Number | None, Form()] = None,
) -> dict[int, list[Any]]:
    """Each line's wordings, the current one last, in pieces: their text, and the contact that it
    is decoded as, if any. `excerpt` is the id of a conversation in an account's case."""
    spans: defaultdict[tuple[int, int | None], list[TextSpan[str]]] = defaultdict(list)
    with service.database.reading() as connection:
        row = review.find(connection, case)
        cited = citations.cited_by(connection, row.account) if row.account else {}
        key = next((key for key, chat in cited.items() if chat == excerpt), None)
        chat, _ = excerpts.readable(connection, row, key, line)
        for contact in dossier.contacts_in(connection, chat):
            decoded = visible(contact.entity.value or contact.entity.type)
            for part in parts_of(contact):
                wording = contact.earlier if part.line == contact.line else None
                spans[part.line, wording].append(TextSpan(part.start, part.end, decoded))
    return {
        one["line"]: [
            _wording(text, spans[one["line"], wording])
            for wording, text in (*enumerate(one["earlier"]), (None, one["text"]))
        ]
        for one in case_access.reveal(service, actor, case, line, key)
        if not one["erased"]
    }


@router.post("/cases/{case}/claim")
def claim(case: CaseNumber, service: TheService, actor: TheActor) -> Response:
    api.claim_case(case, service, actor)
    return _back(case)


@router.post("/cases/{case}/release")
def release(case: CaseNumber, service: TheService, actor: TheActor) -> Response:
    api.release_case(case, service, actor)
    return RedirectResponse("/", 303)


@router.post("/cases/{case}/decide", status_code=204)
def decide(
    case: CaseNumber, service: TheService, actor: TheActor, form: Annotated[shapes.Decision, Form()]
) -> None:
    api.decide_case(case, form, service, actor)


@router.post("/cases/{case}/undo")
def undo(case: CaseNumber, service: TheService, actor: TheActor) -> Response:
    """Reopen a case that was dismissed by a slip, and give it back in place of the next one."""
    with service.database.writing() as connection:
        dismissed = review.find(connection, case)
        decisions.decide(connection, actor, case, "reopen", targets=service.target_names)
        review.claim(connection, actor, case)
    # Apart, since a conversation must not be locked by whoever holds the lock on cases.
    with service.database.writing() as connection:
        review.release_next(connection, actor, after=dismissed)
    return _back(case)


@router.post("/cases/{case}/labels", status_code=204)
def relabel(
    case: CaseNumber,
    service: TheService,
    actor: TheActor,
    line: Annotated[shapes.Number, Form()],
    label: Annotated[list[str] | None, Form()] = None,
    revision: Annotated[shapes.Number | None, Form()] = None,
) -> None:
    case_access.relabel(service, actor, case, line, label or (), revision)


@router.post("/cases/{case}/hold")
def hold(
    case: CaseNumber, service: TheService, actor: TheActor, held: Annotated[bool, Form()]
) -> Response:
    with service.database.writing() as connection:
        review.hold_case(connection, actor, case, held)
    return _back(case)


@router.post("/cases/{case}/file")
def download(
    case: CaseNumber,
    service: TheService,
    actor: TheActor,
    kind: Annotated[shapes.FileFormat, Form()],
) -> Response:
    return api.export_case(case, service, actor, kind)


def _back(case: int) -> Response:
    return RedirectResponse(f"/cases/{case}", 303)
