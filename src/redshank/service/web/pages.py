"""Renders the console's pages, and serves its styles and scripts."""

import math
from functools import cache
from importlib.resources import files
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from redshank.report.html.page import embed, visible
from redshank.service import display
from redshank.service.store.review import Refusal

_REPORT, _OWN = "redshank.report.html", "redshank.service.web"
_ASSETS = {
    "console.css": (
        "text/css",
        [(_REPORT, "base.css"), (_REPORT, "scan.css"), (_OWN, "console.css")],
    ),
    "console.js": ("text/javascript", [(_REPORT, "base.js"), (_OWN, "console.js")]),
    "case.js": ("text/javascript", [(_REPORT, "scan-chart.js"), (_OWN, "case.js")]),
}

_environment = Environment(
    loader=PackageLoader(_OWN, "assets"),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=lambda value: value if isinstance(value, Markup) else visible(str(value)),
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.filters.update(
    embed=embed,
    action=display.action,
    direction=display.direction,
    duration=display.duration,
    languages=display.language_names,
    zoned=display.zoned,
    thousands="{:,}".format,
    # Rounded down, as in the report, so that a risk never reads as a band that it is not in.
    risk=lambda risk: f"{math.floor(risk * 100 + 1e-9) / 100:.2f}",
    moment=lambda time: time.replace("T", " ").removesuffix("Z")[:16],
)

router = APIRouter(include_in_schema=False)


def page(request: Request, template: str, status: int = 200, /, **context: Any) -> HTMLResponse:
    session = {name: getattr(request.state, name, None) for name in ("actor", "csrf")}
    shadow = session["actor"] and request.app.state.service.options.shadow
    html = _environment.get_template(template).render(session | context, shadow=shadow)
    return HTMLResponse(html, status)


@router.get("/static/{name}")
def asset(name: str) -> Response:
    if name not in _ASSETS:
        raise Refusal(404, "There is no such file.")
    return Response(_joined(name), media_type=_ASSETS[name][0])


@router.get("/docs")
def api_docs(request: Request) -> Response:
    """Render the API's reference. FastAPI's own page would load its scripts from a CDN."""
    return page(request, "docs.html", spec=request.app.openapi())


@cache
def _joined(name: str) -> bytes:
    parts = _ASSETS[name][1]
    return b"\n".join((files(package) / "assets" / file).read_bytes() for package, file in parts)
