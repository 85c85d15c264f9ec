"""Single sign-on, against npm's oidc-provider on loopback."""

import json
import os
import shutil
import socket
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import httpx
import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect

from redshank.errors import RedshankError
from redshank.service.oidc import SECRET_VARIABLE, Provider
from redshank.service.store import schema
from redshank.service.web.guards import CALLBACK, SESSION_COOKIE
from tests.service.site import alerting, csrf_in, run, sqlite_only

FOLDER = Path(__file__).parents[1] / "provider"
HOME = "https://redshank.example"
SETTINGS = {"roles_claim": "groups", "admins": ["leads"], "reviewers": ["safety"]}
REVIEWER = {"sub": "u1", "name": "Reviewer One", "groups": ["staff", "safety"]}


@pytest.fixture(scope="module")
def issuer():
    if not (shutil.which("node") and (FOLDER / "node_modules").is_dir()):
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("the provider needs Node.js, and: npm ci --prefix tests/service/provider")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["node", FOLDER / "provider.mjs"], **pipes) as process:
        yield next(line.strip() for line in process.stdout if line.startswith("http"))


@pytest.fixture(scope="module")
def outside():
    """The browser, while it is at the provider."""
    with httpx.Client(trust_env=False) as client:
        yield client


@pytest.fixture
def enrol(issuer, outside, tmp_path):
    """Register a client with the provider, and set these sites up as that client."""

    def enrol_sites(*sites, url=HOME, client_auth="client_secret_basic", **settings):
        wanted = {"redirect_uris": [url + CALLBACK], "token_endpoint_auth_method": client_auth}
        client = outside.post(f"{issuer}/reg", json=wanted).raise_for_status().json()
        own = {"issuer": issuer, "client_id": client["client_id"], "client_auth": client_auth}
        file = written(tmp_path, **SETTINGS | own | settings, url=url)
        for site in sites:
            provider = Provider(file, client.get("client_secret", ""))
            site.service.options = replace(site.service.options, provider=provider)
        return client

    return enrol_sites


@pytest.fixture
def away(outside):
    """Begin at a site, and sign in at the provider. Gives the browser and its way back."""

    def go(site, account):
        client = TestClient(site.app, base_url=HOME, follow_redirects=False)
        outside.cookies.clear()
        login = outside.get(client.get("/sign-in/oidc").headers["location"]).next_request.url
        done = outside.post(login, data={"account": json.dumps(account)})
        return client, outside.get(done.headers["location"]).headers["location"]

    return go


@pytest.fixture
def sign_on(away):
    def whole(site, account):
        client, back = away(site, account)
        client.answer = client.get(back)
        return client

    return whole


def written(folder, **settings):
    lines = [f"{name} = {json.dumps(value)}\n" for name, value in settings.items()]
    (file := folder / "oidc.toml").write_text("".join(lines))
    return file


def role_of(client):
    statuses = client.get("/").status_code, client.get("/audit").status_code
    return {(200, 200): "admin", (200, 403): "reviewer", (303, 303): None}[statuses]


def entries(site, action):
    return [one for one in site.get("/v1/audit")["entries"][::-1] if one["action"] == action]


def test_one_process_finishes_what_another_began_and_keys_still_work(open_site, enrol, away):
    first, second = open_site(), open_site()
    registered = enrol(first, second)
    client, back = away(first, REVIEWER)
    arrived = TestClient(second.app, base_url=HOME, cookies=client.cookies, follow_redirects=False)
    answer = arrived.get(back + "&session_state=x")
    assert (answer.headers["location"], role_of(arrived)) == ("/", "reviewer")
    assert {"HttpOnly", "Secure"} <= set(answer.headers.get_list("set-cookie")[0].split("; "))
    client.cookies = arrived.cookies
    assert role_of(client) == "reviewer"
    [entry] = entries(first, "sign_in")
    assert (entry["actor"], entry["detail"]["subject"]) == ("Reviewer One", "u1")
    assert role_of(first.signed_in("admin")) == "admin"
    for secret in (registered["client_secret"], arrived.cookies[SESSION_COOKIE]):
        assert secret.encode() not in first.stored()


@sqlite_only
def test_a_wrong_token_lets_nobody_in(site, enrol, sign_on, caplog):
    ours = enrol(site)["client_id"]
    for orders, cause in [
        ({"spoil": {"iss": "https://other.example"}}, "iss"),
        ({"spoil": {"iss": None}}, "iss"),
        ({"spoil": {"aud": "other"}}, "aud"),
        ({"spoil": {"aud": "other", "azp": ours}}, "aud"),
        ({"spoil": {"aud": [ours, "other"], "azp": "other"}}, "azp"),
        ({"spoil": {"nonce": "other"}}, "nonce"),
        ({"spoil": {"nonce": None, "nonce_supported": False}}, "nonce"),
        ({"spoil": {"exp": int(time.time()) - 31}}, "expired"),
        ({"spoil": {"exp": None}}, "exp"),
        ({"spoil": {"sub": ""}}, "sub"),
        ({"signing": "other"}, "signature"),
        ({"signing": "none"}, "algorithm"),
        ({"signing": "public"}, "algorithm"),
        ({"signing": "withheld"}, "no ID token"),
        ({"userinfo": {"sub": "someone else"}}, "does not match"),
    ]:
        caplog.clear()
        client = sign_on(site, REVIEWER | orders)
        assert (client.answer.status_code, role_of(client)) == (401, None), orders
        assert cause in caplog.messages[-1], orders
    assert site.rows(schema.sessions) == []
    # Signing a token anew is not itself what was refused.
    assert role_of(sign_on(site, REVIEWER | {"signing": "own"})) == "reviewer"


@sqlite_only
def test_an_answer_works_once_and_only_in_the_browser_that_asked(
    site, enrol, away, sign_on, caplog
):
    enrol(site)
    (mine, my_way), (theirs, their_way) = away(site, REVIEWER), away(site, REVIEWER)
    stranger = TestClient(site.app, base_url=HOME, follow_redirects=False)
    assert [one.get(their_way).status_code for one in (mine, stranger)] == [403, 403]
    own_state = httpx.URL(my_way).params["state"]
    assert mine.get(str(httpx.URL(their_way).copy_set_param("state", own_state))).status_code == 401
    assert "invalid_grant" in caplog.text  # PKCE: the code was another browser's.
    assert mine.get(str(httpx.URL(my_way).copy_set_param("iss", HOME))).status_code == 401
    assert [role_of(one) for one in (mine, theirs, stranger)] == [None] * 3
    stranger.cookies = mine.cookies
    assert [one.get(my_way).status_code for one in (mine, stranger)] == [303, 401]
    assert sign_on(site, None).answer.status_code == 401  # Cancelled at the provider.


@sqlite_only
def test_a_role_comes_only_from_the_claim(site, enrol, sign_on):
    enrol(site)
    for groups, role in [
        (None, None),
        (["admin", "reviewer", "Leads"], None),
        ("former-leads", None),
        ({"leads": False}, None),
        ([["leads"], 1], None),
        ("safety", "reviewer"),
        (["safety", "leads"], "admin"),
    ]:
        client = sign_on(site, {"sub": str(groups), "groups": groups})
        assert (client.answer.status_code, role_of(client)) == (303 if role else 403, role), groups
    assert len(site.rows(schema.access_keys)) == 3 + 2
    in_token = {"sub": "u2", "spoil": {"name": "Two", "realm_access": {"roles": ["leads"]}}}
    for client_auth in ("client_secret_post", "none"):
        enrol(site, roles_claim="realm_access.roles", client_auth=client_auth)
        assert role_of(sign_on(site, in_token)) == "admin"


@sqlite_only
def test_a_lost_role_or_a_revocation_reaches_open_sessions(site, enrol, sign_on):
    enrol(site)
    early = sign_on(site, REVIEWER | {"groups": ["leads"]})
    assert role_of(early) == "admin"
    assert (role_of(sign_on(site, REVIEWER)), role_of(early)) == ("reviewer", "reviewer")
    assert (role_of(sign_on(site, REVIEWER | {"groups": []})), role_of(early)) == (None, None)
    late = sign_on(site, REVIEWER)
    for command, role in (("revoke", None), ("readmit", "reviewer")):
        assert run("keys", command, "--db", site.db, "Reviewer One").exit_code == 0
        assert (role_of(late), role_of(sign_on(site, REVIEWER))) == (None, role)
    assert len(entries(site, "sign_in.refused")) == 2
    run("keys", "revoke", "--db", site.db, "reviewer")
    assert run("keys", "readmit", "--db", site.db, "reviewer").exit_code == 1


def test_namesakes_stay_two_people_and_a_renamed_person_stays_one(site, enrol, sign_on):
    enrol(site)
    site.feed(alerting())
    one, two = (sign_on(site, REVIEWER | {"sub": sub}) for sub in ("u1", "u2"))

    def claim(client):
        return client.post("/cases/1/claim", data={"csrf": csrf_in(client.get("/"))}).status_code

    assert (claim(one), claim(two)) == (303, 409)
    sign_on(site, REVIEWER | {"sub": "u2"})
    assert claim(sign_on(site, REVIEWER | {"name": "New\n\x1b\u202eName\0"})) == 303
    sign_on(site, REVIEWER | {"sub": "u3", "name": " ", "preferred_username": "monitor"})
    assert [(entry["key"], entry["actor"]) for entry in entries(site, "sign_in")] == [
        (4, "Reviewer One"),
        (5, "Reviewer One (#5)"),
        (5, "Reviewer One (#5)"),
        (4, "New Name"),
        (6, "monitor (#6)"),
    ]


@sqlite_only
def test_keys_work_without_the_provider(site, enrol, issuer, caplog):
    assert site.client.get("/sign-in/oidc").status_code == 404
    assert "single sign-on" not in site.client.get("/sign-in").text
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        enrol(site, issuer=f"http://127.0.0.1:{deaf.getsockname()[1]}")
        assert site.client.get("/sign-in/oidc").status_code == 502
    assert role_of(site.signed_in("admin")) == "admin"
    enrol(site, issuer=f"{issuer}/")
    assert site.client.get("/sign-in/oidc").status_code == 401
    assert "does not match" in caplog.text


def test_wrong_settings_are_named(tmp_path):
    good = SETTINGS | {"issuer": "https://id.example", "client_id": "c", "url": f"{HOME}/"}
    for change, problem in [
        ({"issuer": "http://id.example"}, "issuer must start with https"),
        ({"url": "redshank.example"}, "url must start with https"),
        ({"url": f"{HOME}/console"}, "url must end"),
        ({"admins": [], "reviewers": []}, "nobody could sign in"),
        ({"admins": "leads"}, "admins"),
        ({"reviewer": ["safety"]}, "unknown field `reviewer`"),
    ]:
        with pytest.raises(RedshankError, match=problem):
            Provider(written(tmp_path, **good | change), "secret")
    file = written(tmp_path, **good)
    file.write_text(file.read_text(), encoding="utf-8-sig")
    assert Provider(file, "secret").url == HOME
    assert SECRET_VARIABLE in run("serve", "--oidc", file, "--db", tmp_path / "db").stderr
    assert "missing.toml" in run("serve", "--oidc", tmp_path / "missing.toml").stderr


@sqlite_only
def test_a_whole_sign_in_in_a_browser(site, enrol, browser):
    name, faults = "<b>Reviewer</b> One", []
    with site.serving() as address, browser.new_context(base_url=address) as context:
        enrol(site, url=address)
        page = context.new_page()
        page.on("console", lambda entry: "Policy" in entry.text and faults.append(entry.text))

        def sign_on(account):
            page.get_by_role("link", name="single sign-on").click()
            page.get_by_label("Account").fill(json.dumps(account))
            page.keyboard.press("Enter")

        page.goto("/")
        sign_on({"sub": "u0", "name": name})
        expect(page.get_by_role("alert")).to_contain_text(f"{name} has no access")
        context.clear_cookies(domain="localhost")
        sign_on(REVIEWER | {"name": name})
        expect(page.get_by_role("navigation", name="Console")).to_contain_text(name)
        assert page.url == f"{address}/"
        page.get_by_role("button", name="Sign out").click()
        page.wait_for_url("/sign-in")
    assert faults == []
