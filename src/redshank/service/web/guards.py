"""Who may call a route. Callers are checked before any of the body is read."""

import hashlib
import hmac
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Path, Request, Response, Security
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from sqlalchemy import Connection

from redshank.service.running import Service
from redshank.service.store import access
from redshank.service.store.audit import Actor
from redshank.service.store.review import Refusal
from redshank.service.web.pacing import Pacing
from redshank.service.web.shapes import LARGEST_NUMBER, Problem

SESSION_COOKIE = "redshank_session"
CALLBACK = "/sign-in/oidc/callback"
"""Where a sign-on provider sends the browser back to."""
_BEARER = HTTPBearer(auto_error=False, description="A key from `redshank keys create`.")


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _actor(request: Request) -> Actor:
    actor: Actor = request.state.actor
    return actor


TheService = Annotated[Service, Depends(_service)]
TheActor = Annotated[Actor, Depends(_actor)]
CaseNumber = Annotated[int, Path(ge=1, le=LARGEST_NUMBER)]


def api_router(roles: Sequence[str], tag: str) -> APIRouter:
    """A router for `roles`. It takes a bearer key and never a cookie, so needs no CSRF token."""

    async def admit(request: Request) -> Response | None:
        given = await _BEARER(request)
        actor = await _holder(request, access.key_holder, given.credentials if given else "")
        if actor is None:
            reason = "Send a valid key as Authorization: Bearer KEY."
            raise HTTPException(401, reason, {"WWW-Authenticate": "Bearer"})
        _admit(request, actor, roles)
        return None

    return APIRouter(
        route_class=_guarded(admit, paced=roles == access.INGEST),
        tags=[tag],
        dependencies=[Security(_BEARER)],
        responses={
            401: {"model": Problem, "description": "No valid key"},
            403: {"model": Problem, "description": f"Not a key of role {' or '.join(roles)}"},
        },
    )


def console_router(roles: Sequence[str]) -> APIRouter:
    """A router for `roles`. Its routes take a session, and every POST its CSRF token as well."""

    async def admit(request: Request) -> Response | None:
        token = request.cookies.get(SESSION_COOKIE, "")
        if (actor := await _holder(request, access.session_holder, token)) is None:
            return RedirectResponse("/sign-in", 303)
        request.state.csrf = csrf_token(token)
        _admit(request, actor, roles)
        if request.method != "GET":
            check_csrf(request, token, (await request.form(max_files=0)).get("csrf"))
        return None

    return APIRouter(route_class=_guarded(admit), include_in_schema=False)


async def refuse_unused_parameters(request: Request) -> None:
    """Refuse a misspelt or doubled filter, or its answer would be taken for a filtered one."""
    if request.scope["route"].path == CALLBACK:
        return  # OAuth lets a provider add any.
    known = [field.alias for field in request.scope["route"].dependant.query_params]
    for name in request.query_params:
        if name not in known:
            reason = f"Unknown parameter. This takes {', '.join(known) or 'none'}"
        elif len(request.query_params.getlist(name)) > 1:
            reason = "Give it only once"
        else:
            continue
        problem = {"loc": ("query", name[:100]), "msg": reason, "type": "extra_forbidden"}
        raise RequestValidationError([problem])


def csrf_token(secret: str) -> str:
    return hmac.new(secret.encode(errors="replace"), b"csrf", hashlib.sha256).hexdigest()


def check_csrf(request: Request, secret: str, given: object) -> None:
    own_site = request.headers.get("sec-fetch-site", "none") in ("same-origin", "none")
    matches = hmac.compare_digest(csrf_token(secret).encode(), ascii(given)[1:-1].encode())
    if not (secret and own_site and matches):
        raise Refusal(403, "That form is out of date. Go back, reload the page and try again.")


def _admit(request: Request, actor: Actor, roles: Sequence[str]) -> None:
    request.state.actor = actor
    if actor.role not in roles:
        raise Refusal(403, f"This needs the role {' or '.join(roles)}.")


async def _holder(
    request: Request, find: Callable[[Connection, str], Actor | None], secret: str
) -> Actor | None:
    def look_up() -> Actor | None:
        with request.app.state.service.database.reading() as connection:
            return find(connection, secret)

    return await run_in_threadpool(look_up) if secret else None


def _guarded(
    admit: Callable[[Request], Awaitable[Response | None]], *, paced: bool = False
) -> type[APIRoute]:
    """A route class that runs `admit` first. A dependency would run after the body is parsed."""

    class Guarded(APIRoute):
        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            handle = super().get_route_handler()
            if paced:
                handle = partial(Pacing().run, handle=handle)

            async def guarded(request: Request) -> Response:
                return await admit(request) or await handle(request)

            return guarded

    return Guarded
