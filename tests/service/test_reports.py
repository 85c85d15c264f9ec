"""Players' reports: the cases that they open, their rank, and their text."""

from benchmarks.service_rig import receiver
from redshank.output import json_line
from redshank.service.store import schema
from redshank.service.web.shapes import MAX_REPORT_LENGTH
from tests.chat.talk import everyday
from tests.service.coop import FakeCoop
from tests.service.delivery.test_coop import target
from tests.service.delivery.test_delivery import deliver
from tests.service.site import alerting, erase, expire, run, sqlite_only
from tests.service.test_review import queue_of


def test_a_report_opens_a_case_before_its_messages_and_the_models_alert_joins_it(site):
    answers = [site.report(id="1", text="quokka\0\ud800") for _ in range(2)]
    [alert] = site.alerts()
    assert (alert["kind"], alert["author"], alert["alert_line"]) == ("report", "a", None)
    console = site.signed_in("reviewer")
    assert "None of its messages has arrived" in console.get("/cases/1").text
    site.feed(everyday(3))
    assert [(one["messages"], one["languages"]) for one in site.alerts()] == [(3, ["en"])]
    site.feed(alerting())
    answers.append(site.report("z"))
    assert {(one.status_code, one.text) for one in answers} == {(202, '{"accepted":1}')}
    case = site.get(site.case())
    assert (case["kind"], case["leads"][0]["author"], case["reporters"]) == ("report", "a", 2)
    pages = [console.get(path).text for path in ("/", "/search", "/cases/1")]
    assert "quokka" not in str([case, pages, site.get("/v1/audit")])
    shown = site.post("/v1/cases/1/reveal", reports=[one["id"] for one in case["reports"]]).json()
    assert [one["text"] for one in shown["reports"]] == ["quokka\0\ufffd", "quokka"]
    assert site.get("/v1/audit")["entries"][0]["detail"] == {"reports": [1, 2]}
    site.decide("c", "dismiss")
    site.report(id="1")
    assert site.alerts()[0]["status"] == "dismissed"
    site.report(id="2")
    assert site.alerts()[0]["status"] == "open"
    site.report(reported="z")
    assert site.post("/v1/cases/2/reveal", reports=[1]).json()["reports"] == []


@sqlite_only
def test_several_people_raise_priority_and_one_persons_many_do_not(site):
    for key, reporters in {"once": "p", "often": "pppp", "several": "pq"}.items():
        for reporter in reporters:
            site.report(reporter, key, key)
    for reporter in "pqr":
        site.report(reporter, "wide", f"with {reporter}")
    order = ["with p", "with q", "with r", "several", "once", "often"]
    assert queue_of(site.signed_in("reviewer")) == order
    assert site.alerts()[0]["priority"] == site.alerts()[1]["priority"]
    before = site.stored()
    assert site.report(text="x" * (MAX_REPORT_LENGTH + 1)).status_code == 422
    assert site.stored() == before


def test_its_text_expires_and_is_erased_as_chat_text_is(site):
    for key in ("open", "held", "dismissed"):
        site.report("Quillon", f"{key}-author", key, f"{key}words")
    site.report("other", "open-author", "open", "otherwords")
    site.decide("held", "dismiss")
    site.decide("dismissed", "dismiss")
    site.post("/v1/holds", "admin", conversation="held")
    for days, is_kept in ((29, True), (31, False)):
        expire(site, days)
        left = site.on_disk()
        assert (b"openwords" in left, b"heldwords" in left) == (True, True)
        assert (b"dismissedwords" in left) == is_kept
    site.post("/v1/holds", "admin", conversation="held", held=False)
    assert "Case 1 is open" in erase(site, "--author", "Quillon").stderr
    assert erase(site, "--author", "Quillon", "--overrule-cases").exit_code == 0
    assert not any(trace in site.on_disk() for trace in (b"Quillon", b"openwords", b"held-author"))
    assert [(one["author"], one["reporters"]) for one in site.alerts()] == [("open-author", 1)]
    assert erase(site, "--author", "open-author", "--overrule-cases").exit_code == 0
    assert not any(map(site.rows, (schema.reports, schema.facets, schema.subjects)))


@sqlite_only
def test_an_import_can_bring_the_reported_conversation(site, tmp_path):
    site.report()
    (file := tmp_path / "chat.jsonl").write_text(
        "".join(json_line(m.to_dict()) for m in alerting())
    )
    assert run("import", file, "--db", site.db).exit_code == 0
    site.score()
    assert [(one["kind"], one["messages"], len(one["leads"])) for one in site.alerts()] == [
        ("report", 5, 1)
    ]


@sqlite_only
def test_it_opens_in_shadow_mode_reaches_coop_and_hides_no_alert(open_site, tmp_path):
    with receiver(coop := FakeCoop()) as url:
        shadow = open_site(shadow=True, targets=[target(tmp_path, url)])
        shadow.feed(everyday(2, "bz") + alerting())
        shadow.report(reported="z")
        deliver(shadow)
    assert "Players who reported them: 1" in coop.jobs["users", "z"].reason
    assert [one["author"] for one in shadow.alerts()] == ["z"]
    assert [one["author"] for one in open_site().alerts()] == ["z", "a"]
