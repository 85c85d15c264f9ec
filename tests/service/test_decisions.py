"""A decision for each suspect, undoing one, and corrections that meet."""

import json
from contextlib import closing

import pytest

from benchmarks.service_rig import receiver
from redshank.service.delivery.courier import Courier
from redshank.service.delivery.webhook import Webhook
from tests.chat.talk import EXPOSURE, FIVE, SIGN, everyday, said
from tests.service.delivery.test_delivery import NEW, deliver
from tests.service.site import alerting, csrf_in, sqlite_only
from tests.service.test_exports import training_rows


def labels(site):
    rows = training_rows(site)
    return {(r["author"], r.get("conversation_label"), r.get("author_label")) for r in rows}


def lobby():
    return everyday(4, "abyz") + alerting("c", "a", "b") + alerting("c", "z", "y", FIVE[:3])


def test_two_suspects_in_one_lobby_are_decided_apart(site, monitor):
    site.feed(lobby())
    site.decide("c", "dismiss", "z")
    assert [(one["author"], one["status"]) for one in site.alerts()] == [
        ("a", "open"),
        ("z", "dismissed"),
    ]
    risk = site.alerts()[1]["risk"]
    alone = [line for line in lobby() if line.author != "a" or not line.to]
    assert risk == pytest.approx(monitor.observe_many(alone)[-1].risk, abs=0.01)
    site.feed(said("a", [EXPOSURE, SIGN["meeting"]], to="b"))
    site.decide("c", "escalate", "a")
    first, second = site.alerts()
    assert (first["urgent"], first["risk"] >= 0.9) == (True, True)
    assert (second["status"], second["urgent"], second["risk"]) == ("dismissed", False, risk)
    assert labels(site) == {("a", 1, 1), ("b", 1, 0), ("z", 1, 0), ("y", 1, None)}
    assert len(training_rows(site)) == len(lobby()) + 2
    site.feed(said("z", [SIGN["meeting"]], to="y"))
    assert [one["status"] for one in site.alerts()] == ["escalated", "open"]


def test_the_wrong_person_is_cleared_and_the_right_one_gets_the_case(site):
    site.feed(everyday(2) + said("a", [EXPOSURE]))
    for author in ("a", "never-wrote"):
        answer = site.post("/v1/cases/1/decisions", decision="wrong_person", author=author)
        assert (answer.status_code, site.alerts()[0]["status"]) == (422, "open")
    site.decide("c", "wrong_person", author="b")
    fields = "author", "status", "wrong_person", "urgent"
    assert [tuple(map(one.get, fields)) for one in site.alerts()] == [
        ("a", "dismissed", True, True),
        ("b", "open", False, True),
    ]
    assert labels(site) == {("a", None, 0), ("b", None, None)}
    site.feed(everyday(2))
    site.decide("c", "escalate", "b")
    assert labels(site) == {("a", 1, 0), ("b", 1, 1)}
    draft = site.call("admin", "GET", "/v1/cases/1/file?format=xml").text
    assert "<personOrUserReported>" not in draft


def test_undo_in_the_console_releases_the_next_case_and_no_earlier_claim(site):
    for key in ("slip", "next", "earlier"):
        site.feed(alerting(key, key))
    browser = site.signed_in("reviewer")
    form = {"csrf": csrf_in(browser.get("/"))}
    browser.post("/cases/3/claim", data=form)
    site.decide("slip", "dismiss")
    assert browser.post("/next", data=form).headers["location"] == "/cases/2"
    assert browser.post("/cases/1/undo", data=form).status_code == 303
    assert [one["claimed_by"] for one in site.alerts()] == ["reviewer", None, "reviewer"]


def test_undo_keeps_both_in_the_history_and_the_last_word_stands(site):
    site.feed(alerting())
    assert site.post("/v1/cases/1/decisions", decision="reopen").status_code == 409
    site.decide("c", "dismiss")
    site.decide("c", "reopen", note="a slip")
    case = site.get("/v1/cases/1")
    assert [(e["action"], e["note"]) for e in case["history"][1:]] == [
        ("dismiss", None),
        ("reopen", "a slip"),
    ]
    assert (case["status"], case["priority"] > 0, labels(site)) == ("open", True, set())
    site.decide("c", "escalate")
    assert site.post("/v1/cases/1/decisions", decision="reopen", note="x").status_code == 403
    site.decide("c", "reopen", role="admin", note="a slip")
    site.decide("c", "dismiss")
    own = site.get("/v1/decisions?limit=3", "reviewer")
    assert [one["action"] for one in own["decisions"]] == ["dismiss", "escalate", "reopen"]
    assert len(site.get(f"/v1/decisions?cursor={own['next']}", "reviewer")["decisions"]) == 1


@sqlite_only
@pytest.mark.parametrize(
    ("decisions", "refused", "last"),
    [
        (["dismiss", "reopen"], "case.dismissed", "case.reopened"),
        (["escalate", "reopen"], "case.escalated", "case.reopened"),
        (["dismiss", "reopen", "escalate"], "case.reopened", "case.escalated"),
    ],
)
def test_a_decision_that_was_undone_is_not_delivered_later(open_site, decisions, refused, last):
    heard = []

    def hear(_, __, body):
        heard.append(json.loads(body)["type"])
        return 500 if heard[-1] == refused else 204

    with receiver(hear) as url:
        site = open_site(targets=[Webhook(url, NEW)])
        site.feed(alerting())
        deliver(site)
        for decision in decisions:
            site.decide("c", decision, role="admin", note="a slip")
            deliver(site)
            with closing(Courier(site.database, site.service.options.targets[0])) as courier:
                courier.deliver_one()
    assert (heard[-1], site.status()["undelivered"]) == (last, 0)


@sqlite_only
def test_a_correction_never_overwrites_anothers_unseen(site):
    def correct(role, case=1, line=5, **more):
        return site.post(f"/v1/cases/{case}/labels", role, line=line, labels=[], **more).status_code

    site.feed(lobby())
    seen = site.alerts()[0]["revision"]
    site.get("/v1/cases/1"), site.get("/v1/cases/2")
    assert [correct("reviewer", revision=seen) for _ in range(2)] == [204, 204]
    assert [correct("admin", revision=seen), correct("admin"), correct("admin", 2)] == [409] * 3
    assert site.post("/v1/cases/1/decisions", "admin", decision="dismiss", revision=seen).is_error
    site.decide("c", "escalate", "a", revision=seen)
    assert correct("admin", line=6, revision=seen) == 204
    assert site.get("/v1/cases/1")["corrections"][0] == {"line": 5, "labels": []}
    assert correct("admin") == 204
    site.add_key("a program that never fetches a case", "reviewer")
    assert correct("a program that never fetches a case", 2, revision=seen) == 409
    assert correct("a program that never fetches a case") == 204
