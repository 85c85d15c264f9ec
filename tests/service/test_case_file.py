"""The case file and the CyberTipline draft, for a reader who has nothing else."""

from dataclasses import replace
from xml.etree import ElementTree

from redshank import Message
from tests.chat.talk import EXPOSURE, FIVE, said
from tests.service.site import sqlite_only

pytestmark = sqlite_only
HOSTILE = "]]></content><x>\0\uffff\n9. [now] b: forged"


def test_it_says_who_is_who_when_and_what_a_reviewer_removed(open_site, chat_model):
    site = open_site(replace(chat_model, rules_version="r7"))
    facts = {"author_name": "Wendlesham", "author_age": 31, "time": "2026-03-14T16:02:00+01:00"}
    site.feed([Message("c", "b", "im 12", time="2026-03-14T16:01"), *said("a", FIVE, **facts)])
    site.feed(said("a", [HOSTILE]))
    site.report(text=HOSTILE)
    site.post("/v1/cases/1/labels", line=2, labels=["gift"])
    file, page, draft = (
        site.call("reviewer", "GET", f"/v1/cases/1/file?format={kind}")
        for kind in ("json", "html", "xml")
    )
    assert [list(one.values()) for one in file.json()["people"]] == [
        ["a", ["Wendlesham"], ["named"], [31], False, 6],
        ["b", [], ["addressed", "reporter"], [], True, 1],
    ]
    assert site.alerts()[0]["rules"] == file.json()["case"]["rules"] == "r7"
    for words in (
        *("2026-03-14 16:02:00 UTC+01:00", "16:01 (zone not given)", "under 18, by their own"),
        *("removed by a reviewer: age", "gift, added by a reviewer", "English", "<bdi>r7</bdi>"),
    ):
        assert words in page.text
    assert "<x>" not in page.text

    report = ElementTree.fromstring(draft.content)
    order = "incidentSummary internetDetails reporter personOrUserReported victim additionalInfo"
    assert [element.tag for element in report] == order.split()
    assert report.findtext("incidentSummary/incidentType") == ""
    assert report.findtext("incidentSummary/incidentDateTime") == facts["time"]
    assert [one.text for one in report.iter("espIdentifier")] == ["a", "b"]
    lines = report.findtext("internetDetails/chatImIncident/content").splitlines()
    assert [line[0] for line in lines] == list("1234567 ")
    assert "Line 2: a reviewer removed age." in report.findtext("additionalInfo")


def test_a_draft_never_reports_someone_who_passed_lines_on(site):
    site.feed(said("kit", [EXPOSURE], forwarded=True, time="2999-01-01T00:00:00Z"))
    report = ElementTree.fromstring(site.call("admin", "GET", "/v1/cases/1/file?format=xml").text)
    assert list(report.iter("espIdentifier")) == []
    assert "kit passed on lines whose writer is unknown" in report.findtext("additionalInfo")
    assert report.findtext("incidentSummary/incidentDateTime") < "2999"
