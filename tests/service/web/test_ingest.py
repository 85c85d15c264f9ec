import json
import random
from dataclasses import replace

from sqlalchemy import event

from redshank import Message
from redshank.scanning.files import scan_messages
from redshank.service.web.shapes import MAX_BATCH, MAX_BODY_BYTES
from tests.chat.talk import EXPOSURE, everyday, random_chats, said
from tests.service.site import alerting, sqlite_only

GOOD = {"conversation": "c", "author": "a", "text": "private words"}


def numbered(messages):
    return [replace(message, id=str(number)) for number, message in enumerate(messages)]


def test_serve_and_scan_agree_however_the_messages_are_batched_and_resent(open_site, monitor):
    sites, rng = [open_site(), open_site()], random.Random(0)
    messages = [
        replace(message, conversation=f"{message.conversation}{seed}")
        for seed in range(4)
        for message in random_chats(seed)
    ]
    messages += numbered(everyday(230, conversation="long") + alerting("long"))
    start = 0
    while start < len(messages):
        end = start + rng.choice([1, 7, 60, 150])
        sites[0].send(messages[max(0, start - 3) : end])
        start = end
        if rng.random() < 0.7:
            rng.choice(sites).service.score_round()
    site = sites[0]
    site.score()

    results = scan_messages(((message, None) for message in messages), monitor)
    expected = {r.conversation: json.loads(json.dumps(r.to_dict())) for r in results if r.alert}
    assert len(expected) > 3
    alerts = [alert for alert in site.alerts() if alert["kind"] == "chat"]
    assert {alert["conversation"] for alert in alerts} == set(expected)
    for key, scanned in expected.items():
        cases = [site.get(f"/v1/cases/{one['id']}") for one in alerts if one["conversation"] == key]
        for name in ("lines", "contacts", "risk_steps"):
            assert all(case[name] == scanned[name] for case in cases)
        for name, whole in {"alert_line": min, "risk": max, "urgent": any}.items():
            assert whole(case[name] for case in cases) == scanned[name]
        for name in ("leads", "relays"):
            found = [one for case in cases for one in case[name]]
            assert sorted(found, key=str) == sorted(scanned[name], key=str)
        assert all(lead["author"] == case["author"] for case in cases for lead in case["leads"])
    status = site.status()
    assert (status["received"], status["pending"]) == (len(messages), 0)


def test_repeats_are_ignored_and_late_messages_scored(site):
    first = Message("c", "a", "hello", id="1", time="2026-03-14T16:00:00Z")
    site.send([first, first, replace(first, conversation="d"), *said("a", ["ok", "ok"])])
    site.send([first])
    status = site.status()
    assert (status["received"], status["pending"]) == (4, 4)
    site.feed([Message("c", "a", EXPOSURE, id="0", time="2020-01-01T00:00:00Z")])
    assert [alert["alert_line"] for alert in site.alerts()] == [4]


def test_ingest_does_and_says_the_same_whatever_the_risk(site):
    site.feed(alerting("risky") + everyday(5, conversation="quiet"))
    statements = []
    event.listen(site.database.engine, "before_cursor_execute", lambda *a: statements.append(a[2]))
    seen = []
    for message in (Message("risky", "a", EXPOSURE, id="x"), Message("quiet", "a", "hi", id="x")):
        statements.clear()
        answer = site.send([message])
        seen.append((answer.status_code, answer.content, dict(answer.headers), statements[:]))
    assert seen[0] == seen[1]
    assert json.loads(seen[0][1]) == {"accepted": 1}
    assert not any(name in "".join(statements) for name in ("watches", "cases", "risk", "signs"))


def test_a_full_backlog_is_refused_until_it_drains(open_site):
    site = open_site(max_backlog=5)
    assert site.send(everyday(6)).status_code == 202
    refused = site.send(everyday(1))
    assert (refused.status_code, int(refused.headers["Retry-After"]) > 0) == (429, True)
    assert site.status()["received"] == 6
    site.score()
    assert site.send(everyday(1)).status_code == 202


@sqlite_only
def test_a_bad_body_names_the_field_quotes_nothing_and_stores_nothing(site):
    for field, value in [
        *(("conversation", bad) for bad in ("", None, [], True, "c" * 1001, float("nan"))),
        *(("text", bad) for bad in (None, 7, {"a": "private words"}, "private words" * 80_000)),
        ("author", {}),
        ("time", "private words"),
        ("time", "\ud800"),
        ("author_age", "private words"),
        ("author_age", 10**30),
    ]:
        answer = site.post("/v1/messages", "ingest", messages=[GOOD, {**GOOD, field: value}])
        assert answer.status_code == 422
        assert answer.json()["detail"][0]["loc"] == ["body", "messages", 1, field]
        assert "private" not in answer.text
    for body in ({}, {"messages": GOOD}, {"messages": [GOOD] * (MAX_BATCH + 1)}):
        answer = site.call("ingest", "POST", "/v1/messages", body)
        assert (answer.status_code, "messages" in answer.text) == (422, True)
    headers = {**site.keys["ingest"], "Content-Type": "application/json"}
    for content, status in [
        (b"", 422),
        (b'{"messages": [', 422),
        (b"\xff\xfe\xfd", 400),
        (b"[" * 100_000, 400),
        (b"1" * 5_000, 400),
        (b" " * (MAX_BODY_BYTES + 1), 413),
        (iter([b" " * MAX_BODY_BYTES, b" "]), 413),
    ]:
        assert (
            site.client.post("/v1/messages", content=content, headers=headers).status_code == status
        )
    untyped = site.client.post("/v1/messages", content="{}", headers=site.keys["ingest"])
    assert "Content-Type" in untyped.text
    assert site.status()["received"] == 0


def test_any_text_and_any_key_is_stored_scored_and_shown(site):
    odd = "\0 \uffff0 \uffff \u202e'\"%s:x \U0001f600"
    long = "".join(map(chr, random.Random(0).choices(range(0x20000, 0x2A000), k=1000)))
    fields = {"id": odd, "author_name": odd + "\ud800", "to": odd + "b", "reply_to": "\udfff"}
    site.feed([Message(long, odd, odd + "\ud83d", **fields), Message(long, odd, EXPOSURE)])
    site.feed([Message(key, "a", "") for key in ("\0", "\uffff0", "\ud800", "\ud801")])
    site.post("/v1/messages", "ingest", messages=[{**GOOD, "conversation": 7, "id": 1.0}])
    site.send([Message("7", "a", GOOD["text"], id="1")])
    status = site.status()
    assert (status["conversations"], status["received"], status["failed"]) == (6, 7, 0)
    [alert] = site.alerts()
    assert (alert["conversation"], alert["author"]) == (long, odd)
    case = site.case(long)
    assert site.post(f"{case}/reveal", lines=[1]).json()["lines"][0]["text"] == odd + "\ufffd"
    site.decide(long, "escalate", note=odd + "\ud800")
    for path in (case, f"{case}/file", f"{case}/file?format=html", "/v1/export/training"):
        assert site.call("admin", "GET", path).status_code == 200
    assert site.signed_in("admin").get(case.removeprefix("/v1")).status_code == 200


def test_alerts_page_on_and_odd_cursors_are_refused(site):
    site.feed([Message(f"c{n}", "a", EXPOSURE) for n in range(6)])
    seen, cursor = [], ""
    for size in (3, 3):
        page = site.get(f"/v1/alerts?limit=3&cursor={cursor}", "reviewer")
        assert len(page["alerts"]) == size
        seen, cursor = seen + page["alerts"], page["next"]
    assert (seen, cursor) == (site.alerts(), None)
    for odd in ("x", "-1", "%00", "1%0A", "9" * 19, "%D9%A3", "1e3", "%ED%A0%80"):
        for route in ("alerts", "audit"):
            assert site.call("admin", "GET", f"/v1/{route}?cursor={odd}").status_code == 422
    assert site.get(f"/v1/alerts?cursor={'9' * 18}") == {"alerts": [], "next": None}
    for number, status in [(2**53 - 1, 404), (2**63, 422), (0, 422)]:
        assert site.call("admin", "GET", f"/v1/cases/{number}").status_code == status


def test_status_and_metrics_count_the_chats_not_assessed(site):
    finnish = ["tänään on todella kuuma kaupungissa", "huomenna menemme rannalle serkkujen kanssa"]
    site.feed(said("a", finnish, "fi") + everyday(4) + alerting("x") + everyday(4, "ab", "y"))
    status = site.status()
    assert (status["not_assessed"], status["not_assessed_share"]) == (1, 0.25)
    metrics = site.call("admin", "GET", "/metrics").text
    assert "redshank_conversations_not_assessed 1.0" in metrics
    assert 'redshank_cases{status="open"} 1.0' in metrics


def test_a_flood_in_one_chat_does_not_hold_up_another(site):
    site.send(said("a", [""] * 2_000, "flood"))
    site.send(alerting())
    site.service.score_round()
    assert len(site.alerts()) == 1
    assert site.status()["pending"] > 1_000
