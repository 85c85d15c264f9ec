import base64
import json
import time
from contextlib import closing, contextmanager
from email.utils import formatdate

import pytest
import standardwebhooks
from sqlalchemy import update

from benchmarks.service_rig import receiver
from redshank.errors import RedshankError
from redshank.service.delivery.courier import Courier
from redshank.service.delivery.webhook import Webhook
from redshank.service.store import outbox, schema
from tests.chat.talk import EXPOSURE, everyday, said
from tests.service.site import alerting, run, sqlite_only

OLD, NEW = ("whsec_" + base64.b64encode(bytes([n]) * 32).decode() for n in (1, 2))


def deliver(site, times=1):
    """Empties the outbox as far as it can, as if each wait between tries had passed."""
    with closing(Courier(site.database, site.service.options.targets[0])) as courier:
        for _ in range(times):
            with site.database.writing() as connection:
                connection.execute(update(schema.outbox).values(due_at=0))
            while courier.deliver_one():
                pass


def test_webhooks_are_signed_hold_no_text_and_are_tried_until_taken(open_site):
    heard, answers = [], [500, 307, 200]

    def hear(path, headers, body):
        heard.append((path, dict(headers), body))
        return answers.pop(0) if answers else 204

    with receiver(hear) as url:
        site = open_site(targets=[Webhook(f"{url}/hook", f"{NEW} {OLD}")])
        site.feed(alerting())
        deliver(site, 2)
        status = site.status()
        assert (status["undelivered"], status["delivery_problem"]) == (1, "webhook: HTTP 307")
        site.decide("c", "dismiss", note="private")
        site.feed(said("a", [EXPOSURE]))
        deliver(site)
    assert site.status()["undelivered"] == 0
    events = [
        standardwebhooks.Webhook(secret).verify(body, headers)
        for secret in (OLD, NEW)
        for _, headers, body in heard
    ]
    kinds = ["case.opened"] * 3 + ["case.dismissed", "case.reopened"]
    assert [event["type"] for event in events[:5]] == kinds
    assert events[-1]["data"].pop("explanation") == site.alerts()[0]["leads"][0]["explanation"]
    line = site.alerts()[0]["alert_line"]
    data = {"case": 1, "conversation": "c", "author": "a", "alert_line": line, "urgent": True}
    data |= {"kind": "chat", "languages": ["en"], "reporters": 0, "wrong_person": False}
    assert events[-1]["data"] == data | {"author_urgent": True, "relayed": False, "relays": []}
    assert {path for path, _, _ in heard} == {"/hook"}
    assert len({headers["webhook-id"] for _, headers, _ in heard}) == 3


@sqlite_only
def test_an_event_is_kept_when_the_receiver_is_gone_or_down(open_site):
    heard = []
    with receiver(lambda *request: heard.append(request) or 410) as url:
        site = open_site(targets=[Webhook(url, NEW)])
        site.feed(alerting())
        deliver(site, 3)
    assert len(heard) == 1
    deliver(site)
    assert site.status()["delivery_problem"] == "webhook: ConnectError"


def test_only_one_process_gets_to_send_an_event(open_site):
    site = open_site(targets=[Webhook("http://127.0.0.1:1", NEW)])
    site.feed(alerting())
    with site.database.writing() as connection:
        entry = outbox.next_due(connection, outbox.WEBHOOK)
        assert [outbox.lease(connection, entry) for _ in "ab"] == [True, False]
        assert outbox.next_due(connection, outbox.WEBHOOK) is None


def test_bad_webhook_settings_are_refused_at_the_start():
    for url, secret in [("file:///x", NEW), ("", NEW), *(("http://x", s) for s in ("", "é", "QQ"))]:
        with pytest.raises(RedshankError, match="--webhook"):
            Webhook(url, secret)


@contextmanager
def hooked(open_site):
    """A site, and the data of each event that its webhook has taken."""
    heard = []
    with receiver(lambda _, __, body: heard.append(json.loads(body)["data"]) or 204) as url:
        yield open_site(targets=[Webhook(url, NEW)]), heard


@sqlite_only
def test_a_relayed_alert_says_who_passed_it_on_and_names_nobody(open_site):
    with hooked(open_site) as (site, heard):
        site.feed(said("kid", [EXPOSURE], "alone", forwarded_from="Sam"))
        site.feed(alerting("both") + said("b", [EXPOSURE], "both", forwarded=True))
        deliver(site)
    alone, both = heard
    assert (alone["relayed"], alone["author"], alone["urgent"]) == (True, None, True)
    assert alone["relays"] == [{"by": "kid", "author": None, "line": 1, "urgent": True}]
    assert (both["relayed"], both["author"], both["relays"][0]["by"]) == (False, "a", "b")
    assert (both["urgent"], both["author_urgent"]) == (True, False)


def test_an_event_that_the_first_release_queued_is_delivered(open_site):
    with hooked(open_site) as (site, heard):
        site.feed(said("a", [EXPOSURE]))
        old = {"case": 1, "conversation": "c", "author": "a", "alert_line": 1, "urgent": True}
        with site.database.writing() as connection:
            event = {"type": "case.opened", "timestamp": "2026-03-14T16:54:01Z", "data": old}
            connection.execute(update(schema.outbox).values(event=event))
        deliver(site)
    assert heard == [old | {"kind": "chat", "author_urgent": True, "relayed": False, "relays": []}]


@pytest.mark.parametrize(("gone", "author", "relays"), [("lead7", None, 1), ("kid7", "lead7", 0)])
def test_an_erased_author_leaves_the_waiting_events(open_site, gone, author, relays):
    with hooked(open_site) as (site, heard):
        site.feed(alerting("c", "lead7", "kid7") + said("kid7", [EXPOSURE], forwarded=True))
        site.decide("c", "dismiss")
        assert run("erase", "--db", site.db, "--author", gone).exit_code == 0
        assert gone not in repr(site.rows(schema.outbox))
        deliver(site)
    assert [(data["author"], len(data["relays"])) for data in heard] == [(author, relays)] * 2


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_holds_back_every_event_in_every_process(open_site, monkeypatch, as_date):
    now, heard = time.time(), []
    later = formatdate(now + 600, usegmt=True) if as_date else "600"

    def hear(*request):
        heard.append(request)
        return 204 if heard[1:] else (429, {"Retry-After": later}, b"")

    with receiver(hear) as url:
        site, other = (open_site(targets=[Webhook(url, NEW)]) for _ in "ab")
        site.feed(alerting())
        deliver(site)
        site.feed(said("z", [EXPOSURE], "new"))
        monkeypatch.setattr(time, "time", lambda: now + 590)
        deliver(other)
        assert len(heard) == 1
        assert "HTTP 429, so nothing is sent for" in site.status()["delivery_problem"]
        monkeypatch.setattr(time, "time", lambda: now + 900)
        deliver(other)
    assert (len(heard), site.status()["undelivered"]) == (3, 0)


def test_an_urgent_event_waits_for_neither_a_busy_case_nor_an_import(open_site):
    with hooked(open_site) as (site, heard):
        site.feed([line for n in range(3) for line in alerting(f"calm{n}")])
        for number in range(4):
            site.feed(everyday(12, conversation="lobby") + said(f"u{number}", [EXPOSURE], "lobby"))
        site.feed(said("z", [EXPOSURE], "urgent"))
        with closing(Courier(site.database, site.service.options.targets[0])) as courier:
            while courier.deliver_one():
                pass
    order = ["lobby", "urgent", "calm0", "calm1", "calm2", "lobby", "lobby", "lobby"]
    assert [data["conversation"] for data in heard] == order


@sqlite_only
def test_a_refusal_shows_its_field_and_not_the_value(open_site, caplog):
    def refuse(_, __, body):
        problem = {"loc": ["body", "data", "author"], "input": json.loads(body)["data"]["author"]}
        return 422, {}, json.dumps({"detail": [problem]}).encode() + b" " * 5_000_000

    with receiver(refuse) as url:
        site = open_site(targets=[Webhook(url, NEW)])
        site.feed(alerting(author="plover"))
        deliver(site)
    shown = "webhook: HTTP 422 (the refusal names body.data.author)"
    assert site.status()["delivery_problem"] == shown
    assert shown in site.signed_in("admin").get("/status").text
    assert "body.data.author" in caplog.text
    assert "plover" not in caplog.text
