"""Signing in to the console with a key, and out again."""

import secrets
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse

from redshank.service.store import access
from redshank.service.web.guards import (
    SESSION_COOKIE,
    TheService,
    check_csrf,
    console_router,
    csrf_token,
)
from redshank.service.web.pages import page

_FORM_COOKIE = "redshank_form"

router = APIRouter(include_in_schema=False)
signed_in = console_router(access.REVIEW)


@router.get("/sign-in")
def sign_in_form(request: Request) -> Response:
    return form(request)


@router.post("/sign-in")
def sign_in(
    request: Request,
    service: TheService,
    key: Annotated[str, Form()] = "",
    csrf: Annotated[str, Form()] = "",
) -> Response:
    address = request.client.host if request.client else ""
    with service.database.reading() as connection:
        wait = access.seconds_to_wait(connection, address)
    if wait:
        response = form(request, 429, "There have been too many tries. Wait five minutes.")
        response.headers["Retry-After"] = str(wait)
        return response
    check_csrf(request, request.cookies.get(_FORM_COOKIE, ""), csrf)
    with service.database.writing() as connection:
        token = access.sign_in(connection, key.strip(), address)
    if token is None:
        return form(request, 401, "That is not an active reviewer or admin key.")
    return entered(request, token)


@signed_in.post("/sign-out")
def sign_out(request: Request, service: TheService) -> Response:
    with service.database.writing() as connection:
        access.sign_out(connection, request.cookies[SESSION_COOKIE])
    response = RedirectResponse("/sign-in", 303)
    response.delete_cookie(SESSION_COOKIE)
    return response


def entered(request: Request, token: str) -> Response:
    """Send the browser to the queue, with its new session."""
    response = RedirectResponse("/", 303)
    set_cookie(request, response, SESSION_COOKIE, token)
    return response


def form(request: Request, status: int = 200, problem: str | None = None) -> Response:
    """Render the form. Its token keeps another site from signing a reviewer in as someone else."""
    known = request.cookies.get(_FORM_COOKIE)
    secret = known or secrets.token_urlsafe(32)
    provider = request.app.state.service.options.provider
    context = {"csrf": csrf_token(secret), "problem": problem, "home": provider and provider.url}
    response = page(request, "sign-in.html", status, **context)
    if not known:
        set_cookie(request, response, _FORM_COOKIE, secret)
    return response


def set_cookie(
    request: Request, response: Response, name: str, value: str, seconds: int | None = None
) -> None:
    # A forged header could only make its sender's own cookie stricter, so any hint will do.
    hints = (request.headers.get(header, "") for header in ("origin", "x-forwarded-proto"))
    provider = request.app.state.service.options.provider
    own = provider.url if provider and provider.host == request.url.hostname else ""
    secure = any(hint.startswith("https") for hint in (request.url.scheme, own, *hints))
    # Not "strict": the browser would hold it back on the way home from a sign-on provider.
    response.set_cookie(name, value, seconds, httponly=True, secure=secure, samesite="lax")
