"""Whoever passes lines on is shown as that, and never as a suspect."""

import json
from dataclasses import replace

from redshank import Message
from redshank.service.store import schema
from tests.chat.talk import EXPOSURE, FIVE, SIGN, everyday, said
from tests.service.site import alerting, csrf_in, erase
from tests.service.test_review import queue_of


def forwards(texts, conversation="c", by="kit"):
    return said(by, texts, conversation, forwarded_from="Wendlesham")


def test_a_relayed_case_names_nobody_and_says_who_passed_what_on(site):
    site.feed(everyday(2, ["kit", "pal"]) + forwards([EXPOSURE]))
    [alert] = site.alerts()
    for case in (alert, site.get(site.case()), site.get(f"{site.case()}/file")["case"]):
        assert (case["author"], case["relayed"], case["urgent"]) == (None, True, True)
        [relay] = case["relays"]
        assert (relay["by"], relay["claimed_senders"], case["leads"]) == ("kit", ["Wendlesham"], [])
    console = site.signed_in("reviewer")
    assert "Passed on by <bdi>kit</bdi>, who may need help" in console.get("/").text
    filed = site.call("admin", "GET", f"{site.case()}/file?format=html")
    for page in (console.get("/cases/1").text, filed.text):
        for words in ("Who wrote them is unknown", "may need help", "passed on: threat"):
            assert words in page
        assert "claimed to be from <bdi>Wendlesham</bdi>" in page
        assert "shows warning signs" not in page.lower()


def test_a_relayer_is_not_ranked_listed_or_linked(site):
    number = "my number is 207 555 0116"
    site.feed(alerting("own", "kit") + alerting("giver", "g", texts=[*FIVE, number]))
    site.feed(forwards([*FIVE, number], "calm") + forwards([EXPOSURE], "urgent"))
    console = site.signed_in("reviewer")
    assert (queue_of(console)[0], len(queue_of(console))) == ("urgent", 4)
    assert [row.people for row in site.rows(schema.subjects)] == [1] * 4
    assert site.get(site.case("own"))["other_alerts"] == []
    assert site.get(site.case("giver"))["shared_contacts"] == []
    calm = site.get(site.case("calm"))
    assert (calm["shared_contacts"], calm["contacts"][0]["relayed"]) == ([], True)
    claimed = console.post("/next", data={"csrf": csrf_in(console.get("/"))})
    assert f"/v1{claimed.headers['location']}" == site.case("urgent")


def test_a_relayer_is_not_exported_as_a_suspect(site):
    site.feed(everyday(2, ["kit", "pal"]) + forwards(FIVE))
    site.decide("c", "escalate")
    rows = map(json.loads, site.call("admin", "GET", "/v1/export/training").text.splitlines())
    labels = "author_label", "conversation_label", "line_labels"
    assert [(row.get("forwarded_from"), *map(row.get, labels)) for row in rows] == [
        *[(None, None, None, [])] * 2,
        *[("Wendlesham", None, None, None)] * 5,
    ]


def test_a_dismissed_relayed_case_reopens_on_new_evidence(site):
    later = {
        "her own talk": (False, said("kit", [*FIVE[:1], "i made pancakes this morning"])),
        "one sign again": (False, forwards(FIVE[:1])),
        "a new sign": (True, forwards([SIGN["meeting"]])),
        "three signs again": (True, forwards(FIVE[:3])),
        "a threat": (True, forwards([EXPOSURE])),
        "an author": (True, everyday(6) + said("z", FIVE)),
    }
    for key, (_, messages) in later.items():
        site.feed(forwards(FIVE, key) + everyday(8, ["pal", "kit"], key))
        site.decide(key, "dismiss")
        site.feed([replace(message, conversation=key) for message in messages])
    reopened = {key for key, (reopens, _) in later.items() if reopens}
    assert {one["conversation"] for one in site.alerts() if one["status"] == "open"} == reopened
    assert sorted(queue_of(site.signed_in("reviewer"))) == sorted(reopened)


def test_it_becomes_an_ordinary_case_and_is_relayed_again_without_its_author(site):
    site.feed(forwards([EXPOSURE]) + everyday(6, ["z", "kit"]))
    site.feed(alerting("c", "z", "kit"))
    [alert] = site.alerts()
    assert (alert["author"], alert["relayed"], alert["urgent"]) == ("z", False, True)
    console = site.signed_in("reviewer")
    assert queue_of(console) == ["c"]
    assert "Writer unknown" not in console.get("/").text
    assert erase(site, "--author", "z", "--overrule-cases").exit_code == 0
    [alert] = site.alerts()
    assert (alert["author"], alert["relayed"], queue_of(console)) == (None, True, ["c"])


def test_a_claimed_sender_goes_with_their_own_erasure_or_the_relayers(site):
    site.feed(forwards([EXPOSURE]) + everyday(2, ["pal", "kit"]))
    site.feed([Message("quiet", "pal", "> hello\nsee?", quoted_from="Wendlesham")])
    assert erase(site, "--author", "Wendlesham").exit_code == 1
    assert erase(site, "--author", "Wendlesham", "--overrule-cases").exit_code == 0
    site.feed(everyday(1, ["pal"]))
    assert b"Wendlesham" not in site.on_disk()
    assert site.alerts()[0]["relays"][0]["by"] == "kit"
    site.feed(forwards(FIVE))
    assert erase(site, "--author", "kit", "--overrule-cases").exit_code == 0
    site.feed(everyday(1, ["pal"]))
    assert b"Wendlesham" not in site.on_disk()
    assert (site.alerts(), site.rows(schema.subjects)) == ([], [])
