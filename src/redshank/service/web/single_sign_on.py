"""Signing in to the console through the organisation's own provider."""

import secrets
from typing import TYPE_CHECKING

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse

from redshank.service.running import Service
from redshank.service.store import access
from redshank.service.store.review import Refusal
from redshank.service.web import signin
from redshank.service.web.guards import CALLBACK, TheService

if TYPE_CHECKING:
    from redshank.service.oidc import Provider

_COOKIE = "redshank_sign_on"
_SECONDS_TO_FINISH = 15 * 60

router = APIRouter(include_in_schema=False)


# A link leads here and not a form, since browsers hold a form's redirects to `form-action 'self'`.
@router.get("/sign-in/oidc")
async def begin(request: Request, service: TheService) -> Response:
    provider, secret = _provider(service), secrets.token_urlsafe(32)
    try:
        response = RedirectResponse(await provider.begin(secret, CALLBACK), 303)
    except Refusal as refusal:
        return signin.form(request, refusal.status, str(refusal))
    signin.set_cookie(request, response, _COOKIE, secret, _SECONDS_TO_FINISH)
    return response


@router.get(CALLBACK)
async def finish(request: Request, service: TheService) -> Response:
    provider, secret = _provider(service), request.cookies.get(_COOKIE, "")
    try:
        person = await provider.finish(secret, CALLBACK, request.query_params)
        response = signin.entered(request, await run_in_threadpool(_session, service, person))
    except Refusal as refusal:
        return signin.form(request, refusal.status, str(refusal))
    response.delete_cookie(_COOKIE)
    return response


def _provider(service: Service) -> "Provider":
    if service.options.provider is None:
        raise Refusal(404, "Single sign-on is not set up here. Sign in with a key.")
    return service.options.provider


def _session(service: Service, person: access.Person) -> str:
    with service.database.writing() as connection:
        token = access.sign_in_person(connection, person)
    if token is None:
        raise Refusal(403, f"{person.name} has no access to Redshank. Ask an admin for a role.")
    return token
