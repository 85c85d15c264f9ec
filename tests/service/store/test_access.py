"""Every route with every role and with none."""

import re

from fastapi.testclient import TestClient
from sqlalchemy import update

from redshank.service.store import access, schema
from redshank.service.web import api, case_page, console, pages, signin
from tests.service.site import alerting, csrf_in, run, sqlite_only

OPEN = {"/healthz", "/docs", "/sign-in", "/static/{name}"}
ADMIN = {"/v1/status", "/metrics", "/v1/audit", "/v1/holds", "/v1/export/training"}
ADMIN |= {"/status", "/audit", "/training", "/v1/trends"}
ADMIN |= {"/v1/exemptions", "/v1/exemptions/{exemption}"}
ADMIN |= {"/exemptions", "/exemptions/{exemption}/end"}


def routes():
    modules = api, case_page, console, pages, signin
    routers = [one for module in modules for one in vars(module).values() if hasattr(one, "routes")]
    return [(*route.methods, route.path) for router in routers for route in router.routes]


def is_api(path):
    return path.startswith(("/v1/", "/metrics"))


def allowed(path):
    return (
        {"ingest"}
        if path in ("/v1/messages", "/v1/reports")
        else {"admin"}
        if path in ADMIN
        else {"admin", "reviewer"}
    )


def test_a_key_reaches_only_the_routes_of_its_role(site):
    site.feed(alerting())
    site.add_key("revoked", "admin")
    run("keys", "revoke", "--db", site.db, "revoked")
    site.keys["wrong"] = {"Authorization": "Bearer rsk_wrong"}
    assert len(routes()) > 25
    for method, path in routes():
        if path in OPEN:
            continue
        for caller in (None, "wrong", "revoked", "ingest", "reviewer", "admin"):
            status = site.call(caller, method, path.format(case=1, exemption=1), {}).status_code
            if not is_api(path):
                assert status == 303, (path, caller)
            elif caller in allowed(path):
                assert status in (200, 204, 404, 409, 422), (path, caller)
            else:
                assert status == (403 if caller in ("ingest", "reviewer", "admin") else 401), path
                # Nor can it tell which cases there are.
                assert (
                    site.call(caller, method, path.format(case=2, exemption=2), {}).status_code
                    == status
                )


def test_a_session_reaches_only_its_pages_and_posts_only_with_its_token(site):
    site.feed(alerting())
    foreign = csrf_in(site.signed_in("admin").get("/"))
    for role in ("reviewer", "admin"):
        client = site.signed_in(role)
        token = csrf_in(client.get("/"))
        for method, path in routes():
            if path in OPEN or path == "/sign-out":
                continue

            def status(csrf=token, client=client, method=method, path=path, **headers):
                form = {"csrf": csrf} if method == "POST" else None
                url = path.format(case=1, exemption=1)
                return client.request(method, url, data=form, headers=headers).status_code

            if is_api(path):
                assert status() == 401
                continue
            assert status() in ((200, 303, 404, 409, 422) if role in allowed(path) else (403,)), (
                path
            )
            if method == "POST":
                cross_site = status(**{"Sec-Fetch-Site": "cross-site"})
                assert (status(""), status("é"), status(foreign), cross_site) == (403,) * 4


def test_sessions_end_on_sign_out_revocation_and_expiry(site):
    leaving, revoked, idle = map(site.signed_in, ("admin", "reviewer", "admin"))
    copied = dict(leaving.cookies)
    leaving.post("/sign-out", data={"csrf": csrf_in(leaving.get("/"))})
    assert TestClient(site.app, cookies=copied).get("/").url.path == "/sign-in"
    run("keys", "revoke", "--db", site.db, "reviewer")
    assert (revoked.get("/").status_code, idle.get("/").status_code) == (303, 200)
    with site.database.writing() as connection:
        connection.execute(update(schema.sessions).values(expires_at=1))
    assert idle.get("/").status_code == 303
    assert not any(
        secret.encode() in site.stored() for secret in (*copied.values(), site.key("admin"))
    )


def test_sign_in_is_throttled_by_address_across_processes(open_site):
    site = open_site()

    def attempt(key, app=site.app, address="192.0.2.1"):
        client = TestClient(app, follow_redirects=False, client=(address, 1))
        return client.post("/sign-in", data={"key": key, "csrf": csrf_in(client.get("/sign-in"))})

    assert attempt(site.key("ingest")).status_code == 401
    for _ in range(access.MOST_FAILURES - 1):
        assert attempt("rsk_\0guess").status_code == 401
    refused = attempt(site.key("admin"), open_site().app)
    assert (refused.status_code, "Retry-After" in refused.headers) == (429, True)
    assert attempt(site.key("admin"), address="192.0.2.2").status_code == 303
    with site.database.writing() as connection:
        connection.execute(update(schema.sign_in_failures).values(at=1))
    assert attempt(site.key("admin")).status_code == 303


@sqlite_only
def test_headers_and_cookies_are_strict(site):
    assert site.client.post("/sign-in", data={"key": site.key("admin")}).status_code == 403
    form = {"key": site.key("admin"), "csrf": csrf_in(site.client.get("/sign-in"))}
    answer = site.client.post("/sign-in", data=form, headers={"X-Forwarded-Proto": "https"})
    assert {"HttpOnly", "Secure", "SameSite=lax"} <= set(answer.headers["set-cookie"].split("; "))
    assert site.client.post("/sign-in", data={"key": "k" * 300_000}).status_code == 413
    for path in ("/sign-in", "/docs", "/missing", "/v1/alerts", "/static/console.js"):
        answer = site.client.get(path, headers={"Accept": "text/html"})
        policy = answer.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy
        assert answer.headers["Cache-Control"] == "no-store"
        assert not re.search(r'(src|href)="(https?:)?//', answer.text)


@sqlite_only
def test_an_unexpected_error_reaches_neither_the_caller_nor_the_log(site, monkeypatch, caplog):
    def fail(*_):
        raise ValueError("private words")

    monkeypatch.setattr(api.inbox, "receive", fail)
    answer = site.send(alerting())
    assert answer.status_code == 500
    assert "ValueError at" in caplog.text
    assert "private" not in answer.text + caplog.text
