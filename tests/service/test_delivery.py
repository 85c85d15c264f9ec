import base64
import json
from contextlib import closing
from datetime import datetime

import pytest
import standardwebhooks
from sqlalchemy import update

from benchmarks.service_rig import receiver
from redshank.errors import RedshankError
from redshank.service.delivery.coop import Coop
from redshank.service.delivery.courier import Courier
from redshank.service.delivery.webhook import Webhook
from redshank.service.store import outbox, schema
from tests.chat.talk import EXPOSURE, FIVE, said, spread
from tests.service.site import alerting, sqlite_only

OLD, NEW = ("whsec_" + base64.b64encode(bytes([n]) * 32).decode() for n in (1, 2))
COOP = """
url = "{url}/"
reporter_id = "redshank"
user_type_id = "users"
message_type_id = "messages"
policy_id = "child-safety"
user_name_field = "handle"
text_field = "content"
author_field = "sender"
time_field = "sent"
"""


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
    line = site.alerts()[0]["alert_line"]
    data = {"case": 1, "conversation": "c", "author": "a", "alert_line": line, "urgent": True}
    assert events[-1]["data"] == data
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


def check_coop_contract(path, headers, report):
    assert (path, headers["X-API-KEY"]) == ("/api/v1/report", "coop-key")
    assert headers["Content-Type"] == "application/json"
    required = {"reporter", "reportedAt", "reportedItem"}
    optional = {"reportedForReason", "reportedItemThread", "reportedItemsInThread"}
    assert required <= set(report) <= required | optional
    assert report["reporter"] == {"kind": "user", "typeId": "users", "id": "redshank"}
    assert datetime.fromisoformat(report["reportedAt"]).tzinfo
    assert set(report["reportedForReason"]) <= {"policyId", "reason"}
    fields = {"users": {"handle"}, "messages": {"content", "sender", "sent"}}
    for item in (report["reportedItem"], *report["reportedItemThread"]):
        assert set(item) == {"id", "typeId", "data"}
        assert isinstance(item["id"], str)
        assert set(item["data"]) == fields[item["typeId"]]
    thread = [{"id": item["id"], "typeId": "messages"} for item in report["reportedItemThread"]]
    assert all(item in thread for item in report["reportedItemsInThread"])


def test_alerts_reach_coop_in_its_contract(open_site, tmp_path):
    reports = []

    def coop(path, headers, body):
        try:
            check_coop_contract(path, headers, json.loads(body))
        except (AssertionError, LookupError, ValueError):
            return 400
        reports.append(json.loads(body))
        return 201

    with receiver(coop) as url:
        (settings := tmp_path / "coop.toml").write_text(COOP.format(url=url))
        site = open_site(targets=[Coop(settings, "coop-key\n")])
        site.feed(spread(alerting()))
        site.decide("c", "dismiss")
        deliver(site)
    [report] = reports
    assert report["reportedItem"] == {"id": "a", "typeId": "users", "data": {"handle": "a"}}
    texts = {item["id"]: item["data"]["content"] for item in report["reportedItemThread"]}
    assert [texts[item["id"]] for item in report["reportedItemsInThread"]] == FIVE
    assert "shows warning signs" in report["reportedForReason"]["reason"]
    [entry] = [e for e in site.get(site.case())["history"] if e["action"] == "deliver"]
    assert len(entry["detail"]["lines"]) == len(texts) < 40


def test_bad_delivery_settings_are_refused_at_the_start(tmp_path):
    for url, secret in [("file:///x", NEW), ("", NEW), *(("http://x", s) for s in ("", "é", "QQ"))]:
        with pytest.raises(RedshankError, match="--webhook"):
            Webhook(url, secret)
    file = tmp_path / "coop.toml"
    for content, key, problem in [
        (COOP.format(url="http://x"), "", "REDSHANK_COOP_KEY"),
        (COOP.format(url="http://x") + "csam = true", "key", "csam"),
        ('url = "http://x"', "key", "reporter_id"),
        ("url: x", "key", "line 1"),
    ]:
        file.write_text(content)
        with pytest.raises(RedshankError, match=problem):
            Coop(file, key)
