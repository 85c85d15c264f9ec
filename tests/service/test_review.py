import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import delete, update
from sqlalchemy.exc import DBAPIError

from redshank import Message
from redshank.service.store import schema
from tests.chat.talk import EXPOSURE, FIVE, SIGN, everyday, said
from tests.service.site import alerting, csrf_in


def queue_of(console):
    return re.findall(r"Case \d+: <bdi>(.*?)</bdi>", console.get("/").text)


def test_the_queue_puts_urgent_first_then_risk_raised_by_reach(site):
    console = site.signed_in("reviewer")
    site.feed(
        alerting("wide1", "w", "p1") + alerting("strong", "s", texts=[*FIVE, SIGN["meeting"]])
    )
    site.feed(alerting("urgent", "u", texts=[EXPOSURE]))
    assert queue_of(console) == ["urgent", "strong", "wide1"]
    site.feed(alerting("again", "w", "p1"))
    assert queue_of(console) == ["urgent", "strong", "wide1", "again"]
    others = [f"wide{n}" for n in (2, 3, 4)]
    site.feed([line for key in others for line in alerting(key, "w", key)])
    assert queue_of(console) == ["urgent", "wide1", "again", *others, "strong"]
    assert len(site.get(site.case("wide1"))["other_alerts"]) == 4
    for key in others:
        site.decide(key, "dismiss")
    assert queue_of(console) == ["urgent", "strong", "wide1", "again"]
    assert [a["conversation"] for a in site.get(site.case("wide1"))["other_alerts"]] == ["again"]


def test_a_claim_keeps_other_reviewers_out_until_it_lapses(site):
    site.add_key("second", "reviewer")
    site.feed(alerting())
    case = site.case()
    assert site.post(f"{case}/claim").status_code == 204
    assert site.alerts()[0]["claimed_by"] == "reviewer"
    for answer in (
        site.post(f"{case}/claim", "second"),
        site.post(f"{case}/decisions", "second", decision="dismiss"),
        site.post(f"{case}/labels", "second", line=1, labels=[]),
        site.call("second", "DELETE", f"{case}/claim"),
    ):
        assert answer.status_code == 409
    assert site.post(f"{case}/decisions", "second", decision="note", note="hm").status_code == 204
    with site.database.writing() as connection:
        connection.execute(update(schema.cases).values(claimed_until=1))
    assert site.post(f"{case}/claim", "second").status_code == 204
    assert site.call("admin", "DELETE", f"{case}/claim").status_code == 204
    site.decide("c", "dismiss")
    assert site.post(f"{case}/decisions", "second", decision="dismiss").status_code == 409


def test_reviewers_who_ask_at_once_get_different_cases_urgent_ones_first(site):
    site.feed(alerting("1", "a", texts=[EXPOSURE]) + alerting("2", "a", "x"))
    site.feed(alerting("3", "z", texts=[EXPOSURE]))
    for name in "wxyz":
        site.add_key(name, "reviewer")
    consoles = [site.signed_in(name) for name in "wxyz"]
    together = threading.Barrier(2)

    def ask(console):
        form = {"csrf": csrf_in(console.get("/"))}
        together.wait()
        return console.post("/next", data=form).headers["location"]

    with ThreadPoolExecutor(2) as pool:
        assert set(pool.map(ask, consoles[:2])) == {"/cases/1", "/cases/3"}
        assert set(pool.map(ask, consoles[2:])) == {"/cases/2", "/?done=1"}


def test_only_new_evidence_reopens_a_dismissed_case(site):
    later = {
        "everyday talk": (False, said("a", ["i made pancakes this morning"])),
        "one sign again": (False, said("a", FIVE[:1] * 3)),
        "a sign from the other side": (False, said("b", [SIGN["meeting"]])),
        "a new sign": (True, said("a", [SIGN["meeting"]])),
        "three signs again": (True, said("a", FIVE[:3])),
        "a threat": (True, said("a", [EXPOSURE])),
        "another author": (True, everyday(6) + said("z", FIVE)),
    }
    site.feed([line for key in later for line in alerting(key)])
    before = site.alerts()
    for key, (_, messages) in later.items():
        site.decide(key, "dismiss")
        for part in (messages[:1], messages[1:]):
            site.feed([Message(key, message.author, message.text) for message in part])
    after = [alert for alert in site.alerts() if alert["kind"] == "chat"]
    assert {a["conversation"]: a["status"] == "open" for a in after} == {
        key: reopens for key, (reopens, _) in later.items()
    }
    assert [(a["id"], a["alert_line"]) for a in after if a["author"] == "a"] == [
        (a["id"], a["alert_line"]) for a in before
    ]


def test_evidence_that_came_after_the_page_cannot_be_dismissed_unseen(site):
    site.feed(alerting())
    case = site.case()
    # The first threat is a new sign. The rest are repeats, which would reopen it a moment later.
    for texts in ([EXPOSURE], [EXPOSURE], FIVE[:3]):
        seen = site.get(case)["revision"]
        site.feed(said("a", texts))
        assert site.post(f"{case}/decisions", decision="dismiss", revision=seen).status_code == 409
    seen = site.get(case)["revision"]
    site.send(everyday(1, "b"))
    assert site.post(f"{case}/decisions", decision="dismiss", revision=seen).status_code == 409
    seen = site.get(case)["revision"]
    site.score()
    site.decide("c", "dismiss", revision=seen)


def test_a_shared_contact_names_the_account_but_not_its_chat(site):
    site.feed(alerting(texts=[*FIVE, "my number is 207 555 0116"]))
    site.feed(said("twin", ["text me on two zero seven 555 0116"], "never-alerted"))
    site.feed(said("stranger", ["my number is 207 555 0199"], "unrelated"))
    answer = site.call("reviewer", "GET", site.case())
    assert answer.json()["shared_contacts"] == [
        {"author": "twin", "type": "phone", "value": "+12075550116", "cases": []}
    ]
    assert "never-alerted" not in answer.text
    assert FIVE[0] not in answer.text
    assert site.call("reviewer", "GET", "/v1/cases/2").status_code == 404


def test_a_phone_is_shared_across_messengers_and_an_invitation_never(site):
    site.feed(alerting(texts=[*FIVE, "my whatsapp is 207 555 0116", "join discord.gg/Xy7AbQ"]))
    site.feed(said("twin", ["my viber is 207 555 0116"], "other"))
    site.feed(said("stranger", ["join discord.gg/Xy7AbQ"], "unrelated"))
    shared = site.get(site.case())["shared_contacts"]
    assert [(each["author"], each["value"]) for each in shared] == [("twin", "+12075550116")]


def test_a_contact_that_was_only_the_start_of_another_is_dropped(site):
    site.feed(alerting(texts=[*FIVE, "my snap is mossygecko"]))
    site.feed(said("a", ["_88"]))
    assert [contact["value"] for contact in site.get(site.case())["contacts"]] == ["mossygecko_88"]


def test_every_look_and_decision_is_recorded_and_cannot_be_changed(site):
    site.feed(alerting())
    case = site.case()
    site.get(case, "reviewer")
    site.post(f"{case}/reveal", lines=[2, 99])
    assert site.post(f"{case}/labels", line=2, labels=["made_up"]).status_code == 422
    site.post(f"{case}/labels", line=2, labels=["gift"])
    site.post(f"{case}/decisions", decision="escalate", note="a private note")
    site.get(f"{case}/file", "reviewer")
    entries = site.get("/v1/audit")["entries"]
    own = [(e["action"], e["case"]) for e in reversed(entries) if e["actor"] == "reviewer"]
    assert own == [(action, 1) for action in "view reveal label escalate export.case".split()]
    assert [e["detail"] for e in entries if e["action"] == "reveal"] == [{"lines": [2]}]
    assert "private" not in str(entries)
    older = site.get(f"/v1/audit?limit=2&cursor={entries[1]['id']}")
    assert (older["entries"], older["next"]) == (entries[2:4], str(entries[3]["id"]))
    for change in (delete(schema.audit), update(schema.audit).values(actor="x")):
        with pytest.raises(DBAPIError, match="append-only"), site.database.writing() as connection:
            connection.execute(change)
