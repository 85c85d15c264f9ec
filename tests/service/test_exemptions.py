"""Staff and bots: what an exemption covers, and what it never does."""

import time

from redshank.accounts.assessment import MOST_EVIDENCE
from redshank.service.store import exemptions
from tests.accounts.talk import to_many
from tests.chat.talk import EXPOSURE, SIGN, said
from tests.service.site import alerting, erase, sqlite_only

ROUTINE = [SIGN[name] for name in ("age", "personal_info", "gift", "off_platform", "meeting")]


def exempt(site, account="Quillon", reason="runs the contest", expires="2099-01-01"):
    return site.post("/v1/exemptions", "admin", account=account, reason=reason, expires=expires)


def test_an_exemption_covers_routine_signs_alone(site):
    site.feed(alerting("before", "Quillon", texts=ROUTINE))
    site.decide("before", "dismiss")
    assert exempt(site).status_code == 201
    grave = {name: SIGN[name] for name in ("secrecy", "isolation", "image_request")}
    for key in ("before", "routine", "reported"):
        site.feed(alerting(key, "Quillon", texts=ROUTINE))
    site.feed(to_many("Quillon"))
    assert [one["status"] for one in site.alerts()] == ["dismissed"]
    for key, text in (grave | {"urgent": EXPOSURE}).items():
        site.feed(alerting(key, "Quillon", texts=ROUTINE))
        site.feed(said("Quillon", [text], key, to="b"))
    site.report("b", "Quillon", "reported")
    opened = {one["conversation"]: one for one in site.alerts() if one["kind"] != "account"}
    assert list(opened) == ["before", *grave, "urgent", "reported"]
    assert opened["reported"]["leads"]
    assert not any(exemptions.covers([sign], urgent=False) for sign in ("sexual", "a_teams_own"))


@sqlite_only
def test_routine_chats_neither_hide_a_grave_sign_nor_reopen_its_case(site):
    def talk(numbers, texts=ROUTINE):
        site.feed([m for n in numbers for m in alerting(f"c{n}", "Quillon", f"p{n}", texts)])
        return [(one["status"], "secrecy" in one["signs"]) for one in site.alerts()]

    exempt(site)
    assert talk(range(MOST_EVIDENCE // len(ROUTINE) + 1)) == []
    assert talk([100], [SIGN["secrecy"]]) == [("open", True)]
    site.post("/v1/cases/1/decisions", decision="dismiss")
    assert talk(range(101, 105)) == [("dismissed", True)]
    assert talk([105], [SIGN["secrecy"]]) == [("open", True)]


@sqlite_only
def test_a_judged_line_reopens_no_case_when_its_addressee_answers(site):
    exempt(site)
    site.feed(to_many("Quillon") + said("Quillon", [SIGN["secrecy"]], "waiting"))
    site.post("/v1/cases/1/decisions", decision="dismiss")
    site.feed(said("pip", ["lol"], "waiting"))
    [case] = site.alerts()
    assert case["status"] == "dismissed"
    assert [one["toward"] for one in case["evidence"] if one["sign"] == "secrecy"] == ["pip"]


@sqlite_only
def test_it_is_in_the_audit_ends_and_is_erased(site, monkeypatch):
    for bad in ({"reason": " "}, {"expires": "2001-01-01"}, {"expires": "9999-12-31T23:59-05:00"}):
        assert exempt(site, **bad).status_code == 422
    for account in ("Quillon", "ended", "expired"):
        exempt(site, account)
    assert site.call("admin", "DELETE", "/v1/exemptions/2").status_code == 204
    assert site.get("/v1/audit")["entries"][3]["detail"] == {
        **{"exemption": 1, "expires": "2099-01-01T00:00:00Z"},
        **{"account": "Quillon", "reason": "runs the contest"},
    }
    assert erase(site, "--author", "Quillon").exit_code == 0
    assert b"Quillon" not in site.on_disk()
    site.feed(alerting("one", "ended", texts=ROUTINE))
    monkeypatch.setattr(time, "time", lambda: 5e9)
    site.feed(alerting("two", "expired", texts=ROUTINE))
    assert [one["author"] for one in site.alerts()] == ["ended", "expired"]
    assert site.get("/v1/exemptions") == {"exemptions": []}
