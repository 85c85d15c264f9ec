"""No route ignores a query parameter."""

from tests.service.site import alerting, sqlite_only

pytestmark = sqlite_only


def test_every_api_route_refuses_an_unknown_parameter_and_does_nothing(site):
    site.feed(alerting())
    paths, before = site.get("/openapi.json")["paths"], site.stored()
    routes = [(method, path) for path, methods in paths.items() for method in methods]
    assert len(routes) > 12
    for method, path in routes:
        role = "ingest" if path in ("/v1/messages", "/v1/reports") else "admin"
        body = {"messages": [alerting()[0].to_dict()]} if method == "post" else None
        answer = site.call(role, method, path.format(case=1, exemption=1) + "?writer=a", body)
        assert (answer.status_code, answer.json()["detail"][0]["loc"]) == (422, ["query", "writer"])
    assert site.stored() == before
    assert site.call("nobody", "GET", "/v1/alerts?writer=a").status_code == 401


def test_a_filter_is_applied_or_refused(site):
    site.feed(alerting())
    assert site.get("/v1/alerts?status=dismissed&limit=5&cursor=")["alerts"] == []
    for query in ("Status=open", "status=open&status=dismissed", "status=", "urgent", "case=1"):
        assert site.call("admin", "GET", f"/v1/alerts?{query}").status_code == 422
    assert site.call("admin", "GET", "/v1/cases/1/file?format_=html").status_code == 422
    console = site.signed_in("admin")
    for path in ("/", "/status", "/audit", "/cases/1"):
        page = console.get(f"{path}?writer=a", headers={"Accept": "text/html"})
        assert (page.status_code, "writer: Unknown parameter" in page.text) == (422, True)
    for path in ("/?status=open&page=1&done=1", "/audit?cursor=9", "/cases/1?line=2"):
        assert console.get(path).status_code == 200
