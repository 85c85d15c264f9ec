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
    return _form(request)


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
        response = _form(request, 429, "There have been too many tries. Wait five minutes.")
        response.headers["Retry-After"] = str(wait)
        return response
    check_csrf(request, request.cookies.get(_FORM_COOKIE, ""), csrf)
    with service.database.writing() as connection:
        token = access.sign_in(connection, key.strip(), address)
    if token is None:
        return _form(request, 401, "That is not an active reviewer or admin key.")
    response = RedirectResponse("/", 303)
    _set_cookie(request, response, SESSION_COOKIE, token)
    return response


@signed_in.post("/sign-out")
def sign_out(request: Request, service: TheService) -> Response:
    with service.database.writing() as connection:
        access.sign_out(connection, request.cookies[SESSION_COOKIE])
    response = RedirectResponse("/sign-in", 303)
    response.delete_cookie(SESSION_COOKIE)
    return response


def _form(request: Request, status: int = 200, problem: str | None = None) -> Response:
    """Render the form. Its token keeps another site from signing a reviewer in as someone else."""
    known = request.cookies.get(_FORM_COOKIE)
    secret = known or secrets.token_urlsafe(32)
    response = page(request, "sign-in.html", status, csrf=csrf_token(secret), problem=problem)
    if not known:
        _set_cookie(request, response, _FORM_COOKIE, secret)
    return response


def _set_cookie(request: Request, response: Response, name: str, value: str) -> None:
    # A forged header could only make its sender's own cookie stricter, so any hint will do.
    hints = (request.headers.get(header, "") for header in ("origin", "x-forwarded-proto"))
    secure = any(hint.startswith("https") for hint in (request.url.scheme, *hints))
    response.set_cookie(name, value, httponly=True, secure=secure, samesite="lax")
