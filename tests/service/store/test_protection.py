"""Evidence in review outlasts erasure, retention, shadow mode and a reviewer's second thoughts."""

import pytest

from redshank.output import json_line
from redshank.service.delivery.webhook import Webhook
from redshank.service.store import schema
from tests.chat.talk import EXPOSURE, FIVE, everyday, said
from tests.service.site import alerting, csrf_in, erase, expire, run

TARGETS = [("--author", "a"), ("--author", "b"), ("--conversation", "c")]


def overrulings(site):
    entries = site.get("/v1/audit")["entries"]
    return [(e["case"], e["detail"]) for e in entries if e["action"] == "erase.overrule"]


def test_open_and_escalated_cases_stop_all_of_an_erasure(site):
    for key in ("c", "d", "dismissed"):
        site.feed(alerting(key) + everyday(2, conversation="q"))
    site.decide("d", "escalate")
    site.decide("dismissed", "dismiss")
    before = site.stored()
    for target in TARGETS:
        result = erase(site, *target, "--conversation", "q", "--conversation", "d")
        assert result.exit_code == 1
        assert result.stderr.splitlines()[:2] == ["Case 1 is open.", "Case 2 is escalated."]
        assert "Case 3" not in result.stderr
    assert site.stored() == before
    assert erase(site, "--conversation", "dismissed").exit_code == 0
    assert erase(site, "--author", "a", "--overrule-cases").exit_code == 0
    assert site.alerts() == []
    assert sorted(overrulings(site)) == [(1, {"status": "open"}), (2, {"status": "escalated"})]


@pytest.mark.parametrize("where", ["backlog", "shadow", "reopening"])
def test_an_alert_with_no_open_case_yet_is_kept_too(open_site, where):
    site = open_site(shadow=where == "shadow")
    site.feed(everyday(2) + alerting()[: 5 if where == "reopening" else 1])
    if where == "reopening":
        site.decide("c", "dismiss")
    site.send(said("a", [EXPOSURE]))
    if where == "shadow":
        site.score()
    for target in TARGETS:
        result = erase(site, *target)
        assert (result.exit_code, "Conversation c " in result.stderr) == (1, True)
    expire(site, 400)
    assert all(row.text for row in site.rows(schema.messages))
    assert erase(site, "--conversation", "c", "--overrule-cases").exit_code == 0
    assert overrulings(site) == [(None, {"unopened_alerts": 1})]


def test_a_quiet_backlog_is_no_obstacle(site):
    site.send(everyday(5) + said("a", FIVE[:1]))
    assert (erase(site, "--author", "a").exit_code, overrulings(site)) == (0, [])


def test_shadow_alerts_open_once_when_shadow_mode_ends(open_site, tmp_path):
    hook = [Webhook("http://127.0.0.1:1", "A" * 32)]
    shadow, live, file = open_site(shadow=True, targets=hook), open_site(), tmp_path / "chat.jsonl"
    live.feed(alerting("reference"))
    file.write_text("".join(json_line(one.to_dict()) for one in said("u", [EXPOSURE], "file")))
    run("import", file, "--db", shadow.db)
    shadow.feed(alerting() + everyday(3, conversation="quiet"))
    expire(shadow, 400)
    assert len(shadow.alerts()) == 1
    open_site(targets=hook)
    reference, urgent, case = open_site(targets=hook).alerts()
    assert (urgent["conversation"], urgent["urgent"], case["status"]) == ("file", True, "open")
    assert all(case[name] == reference[name] for name in ("alert_line", "leads", "risk"))
    assert [line["text"] for line in live.get(f"{live.case()}/file")["transcript"]] == FIVE
    assert [row.event["type"] for row in live.rows(schema.outbox)] == ["case.opened"] * 2
    shadow.feed(alerting("straggler"))
    live.service.sweep()
    assert live.case("straggler")


@pytest.mark.parametrize("reopened", [False, True])
def test_only_an_admin_with_a_note_undoes_an_escalation(site, reopened):
    site.feed(alerting())
    site.decide("c", "escalate")
    if reopened:
        site.feed(said("a", [EXPOSURE]))
    for role, note, status in [("reviewer", "why", 403), ("admin", " ", 422)]:
        form = {"decision": "dismiss", "note": note}
        assert site.post("/v1/cases/1/decisions", role, **form).status_code == status
        console = site.signed_in(role)
        page = console.get("/cases/1")
        assert ("Undo the escalation" in page.text) == (role == "admin")
        assert 'data-decision="dismiss"' not in page.text
        answer = console.post("/cases/1/decide", data=form | {"csrf": csrf_in(page)})
        assert answer.status_code == status
    assert site.alerts()[0]["status"] == ("open" if reopened else "escalated")
    site.decide("c", "dismiss", role="admin", note="they are siblings")
    site.feed(said("a", [EXPOSURE]))
    site.decide("c", "dismiss")
