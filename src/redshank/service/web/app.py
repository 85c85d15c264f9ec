"""Puts the routes together, with the headers and the error answers that all of them share."""

import logging
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from redshank.service.logs import describe
from redshank.service.running import Service
from redshank.service.store.database import UNAVAILABLE
from redshank.service.store.review import BadField, Refusal
from redshank.service.web import api, bad_records, case_page, console, pages, signin, single_sign_on
from redshank.service.web.guards import refuse_unused_parameters
from redshank.service.web.shapes import MAX_BODY_BYTES

log = logging.getLogger(__name__)

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_MAX_FORM_BYTES = 256 * 2**10
_PROBLEMS_LISTED = 20


def create_app(service: Service) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with service.running():
            yield
        service.database.close()

    app = FastAPI(
        title="Redshank",
        version=version("redshank"),
        description="An alert is a lead for a trained person, not a finding.",
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
        dependencies=[Depends(refuse_unused_parameters)],
        max_body_size=_MAX_FORM_BYTES,
        # FastAPI would hand validation errors, which quote chat text, to any OpenTelemetry logger.
        telemetry={"exclude": lambda _: True, "auto_configure": False},
    )
    app.state.service = service
    app.include_router(api.ingest, max_body_size=MAX_BODY_BYTES)
    for router in (
        *(api.reviewer, api.admin, bad_records.router, api.anyone),
        *(console.reviewer, console.admin, case_page.router),
        *(signin.router, signin.signed_in, single_sign_on.router, pages.router),
    ):
        app.include_router(router)
    for error in (Refusal, HTTPException, RequestValidationError):
        app.add_exception_handler(error, _refuse)
    app.add_middleware(_Envelope)
    return app


def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, BadField):
        problem = {"loc": ["body", error.field], "msg": str(error), "type": "value_error"}
        return _answer(request, error.status, [_problem(problem)])
    if isinstance(error, RequestValidationError):
        problems = [_problem(problem) for problem in error.errors()[:_PROBLEMS_LISTED]]
        return _answer(request, 422, problems)
    if isinstance(error, HTTPException):
        return _answer(request, error.status_code, error.detail, error.headers)
    assert isinstance(error, Refusal)
    return _answer(request, error.status, str(error))


def _problem(problem: Mapping[str, Any]) -> dict[str, Any]:
    """Word a validation error without the input that FastAPI quotes, as clients log errors."""
    place = ".".join(map(str, problem["loc"][1:])) or problem["loc"][0]
    reason = problem["msg"]
    if problem["type"] == "json_invalid":
        place, reason = "body", f"Not valid JSON at character {place}"
    elif isinstance(problem.get("input"), bytes):
        reason = "Send a JSON object, with Content-Type: application/json"
    return {"loc": problem["loc"], "msg": f"{place}: {reason}", "type": problem["type"]}


def _answer(
    request: Request, status: int, detail: Any, headers: Mapping[str, str] | None = None
) -> Response:
    if "text/html" not in request.headers.get("accept", "") or request.url.path.startswith("/v1/"):
        return JSONResponse({"detail": detail}, status, headers)
    reason = detail if isinstance(detail, str) else detail[0]["msg"]
    response = pages.page(request, "problem.html", status, reason=reason)
    response.headers.update(headers or {})
    return response


class _Envelope:
    """Adds the headers, and keeps an unexpected error's message out of the server's log."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = False

        async def with_headers(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        try:
            return await self._app(scope, receive, with_headers)
        except ClientDisconnect:
            return None
        except UNAVAILABLE as error:
            log.error("The database is unavailable: %s", describe(error))
            reason = "The database is unavailable. Try again shortly."
            response = _answer(Request(scope), 503, reason, {"Retry-After": "1"})
        except Exception as error:
            log.error("A request failed: %s", describe(error))
            response = _answer(Request(scope), 500, "Something went wrong. The log says where.")
        # An answer that has begun is left unfinished, so that the client sees that it is not whole.
        return None if started else await response(scope, receive, with_headers)
