"""Cases on accounts: opened from stored state, delivered, kept, expired and erased."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from benchmarks.service_rig import receiver
from redshank import Message
from redshank.chat.context import people, traces
from redshank.service.delivery.webhook import Webhook
from redshank.service.store import presences, schema
from tests.accounts.talk import TWO, flagged, greeted, lobby_then_private, renamed, to_many
from tests.chat.talk import EXPOSURE, everyday, said
from tests.service.coop import FakeCoop
from tests.service.delivery.test_coop import target
from tests.service.delivery.test_delivery import NEW, deliver
from tests.service.site import alerting, csrf_in, erase, expire, sqlite_only


def decide(site, decision):
    assert site.post("/v1/cases/1/decisions", decision=decision).status_code == 204


def test_the_state_is_in_the_store_and_gives_what_a_scan_gives(open_site, monitor):
    chats = to_many() + lobby_then_private()
    sites = open_site(), open_site()
    for start in range(0, len(chats), 5):
        sites[start % 2].feed(chats[start : start + 5])
    sites[0].feed(alerting())
    *accounts, chat = sites[0].alerts()
    assert (chat["kind"], chat["account"]) == ("chat", None)
    for alert, result in zip(accounts, flagged(chats, monitor).values(), strict=True):
        assert (alert["kind"], alert["account"], alert["author"]) == (
            "account",
            *[result.account] * 2,
        )
        assert (alert["approached"], alert["explanation"]) == (
            result.approached,
            result.explanation,
        )
        assert sorted(map(str, alert["evidence"])) == sorted(map(str, result.to_dict()["evidence"]))


def test_lines_that_were_stored_as_toward_a_greeter_move_when_the_other_person_writes(site):
    chats = greeted()
    for place in range(5):
        site.feed(chats[place::5])
    [alert] = site.alerts()
    assert alert["kind"] == "account"
    assert "as a stated adult to" in alert["explanation"]
    assert {line["toward"] for line in alert["evidence"]} == {None}


def test_a_move_is_seen_when_the_other_person_first_answers(site):
    *signs, answer = lobby_then_private()
    site.feed(signs)
    assert not site.alerts()
    site.feed([answer])
    assert [alert["account"] for alert in site.alerts()] == ["mover"]


def test_a_line_stands_once_in_a_case_though_its_addressee_changes(site):
    chats = [Message(f"c{n}", f"kid{n}", "hi") for n in range(8)]
    site.feed(chats + [one for n in range(8) for one in said("a", TWO, f"c{n}")])
    site.feed([Message(f"c{n}", "bot", "This chat has ended") for n in range(8)])
    [alert] = site.alerts()
    assert len(alert["evidence"]) == 16


def test_an_age_that_an_account_gives_later_reaches_its_case(site):
    site.feed([replace(m, author_age=12) if "kid" in m.author else m for m in to_many()])
    site.feed(said("spreader", ["i am 30 years old"], "spreader-0"))
    assert "as a stated adult" in site.alerts()[0]["explanation"]


def test_scorers_that_work_side_by_side_open_one_case(open_site):
    sites = [open_site() for _ in range(3)]

    def feed(number):
        sites[number % 3].feed(to_many(people=1, start=number))

    for site in sites:
        site.status()
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(feed, range(12)))
    sites[0].score()
    assert [(one["kind"], one["approached"]) for one in sites[0].alerts()] == [("account", 12)]


def test_a_case_opens_up_the_lines_around_its_evidence_and_no_others(site):
    site.feed(to_many() + everyday(3, conversation="other"))
    shown = site.post("/v1/cases/1/reveal", conversation="spreader-3", lines=[1, 3, 5]).json()
    assert [(one["line"], one["text"] == TWO[0]) for one in shown["lines"]] == [
        (3, False),
        (5, True),
    ]
    assert site.post("/v1/cases/1/reveal", conversation="other", lines=[1]).status_code == 404
    assert site.post("/v1/cases/1/labels", line=5, labels=[]).status_code == 409
    console = site.signed_in("reviewer")
    assert "signs to 8 people" in console.get("/").text
    assert TWO[0] not in console.get("/cases/1?page=9").text
    assert len(site.get("/v1/cases/1/file")["transcript"]) == 8 * 4
    assert site.call("admin", "GET", "/v1/cases/1/file?format=html").text.count(TWO[0]) == 2 * 8
    decide(site, "escalate")
    assert site.call("admin", "GET", "/v1/export/training").text == ""
    console.post("/cases/1/hold", data={"csrf": csrf_in(console.get("/")), "held": True})
    assert site.alerts()[0]["held"]
    assert sum(row.held for row in site.rows(schema.conversations)) == 8


@sqlite_only
def test_a_dismissed_case_reopens_on_more_people_or_a_threat(site):
    site.feed(to_many())
    decide(site, "dismiss")
    for start, status in ((8, "dismissed"), (10, "open")):
        site.feed(to_many(people=2, start=start))
        assert site.alerts()[0]["status"] == status
    decide(site, "escalate")
    site.feed(said("spreader", [EXPOSURE], "spreader-0"))
    assert [(one["kind"], one["status"], one["urgent"]) for one in site.alerts()] == [
        ("account", "open", True),
        ("chat", "open", True),
    ]


def test_chats_that_were_dismissed_one_by_one_still_open_a_case_on_their_account(site):
    def accounts():
        return [one["account"] for one in site.alerts() if one["kind"] == "account"]

    for number in range(4):
        site.feed(alerting(f"seen{number}", "seen", f"pip{number}"))
    assert accounts() == []
    for number in range(4):
        site.feed(alerting(f"c{number}", "a", f"kid{number}"))
        if not accounts():
            site.decide(f"c{number}", "dismiss")
    assert accounts() == ["a"]


@sqlite_only
@pytest.mark.parametrize("forwarded", [None, True])
def test_a_case_turns_urgent_though_quiet_chats_have_thinned_its_pattern(site, forwarded):
    site.feed(to_many(people=6, forwarded=forwarded))
    decide(site, "dismiss")
    site.feed([Message(f"quiet{n}", "spreader", "gg", to=f"other{n}") for n in range(400)])
    site.feed(said("spreader", [EXPOSURE], "spreader-0"))
    case = site.alerts()[0]
    assert (case["kind"], case["status"], case["urgent"]) == ("account", "open", True)
    assert (case["relayed"], case["approached"]) == (bool(forwarded), 6)
    assert "threat" in {one["sign"] for one in case["evidence"]}
    assert case["explanation"].endswith("have since raised an urgent alert.")


def test_what_later_speaks_for_an_account_reaches_its_case(site):
    site.feed(to_many())
    for number in range(8):
        key, kid = f"spreader-{number}", f"kid{number}"
        site.feed(everyday(8, [kid, "spreader"], key) + said(kid, TWO[1:], key))
    assert "same signs in return" in site.alerts()[0]["explanation"]
    site.feed(said("spreader", ["im 12"], "spreader-0"))
    assert "gives a child's age" in site.alerts()[0]["explanation"]


def test_state_ages_from_the_accounts_own_last_message(site):
    def times():
        return {row.presence["account"]: row.seen_at for row in site.rows(schema.presences)}

    site.feed(everyday(2))
    before = times()
    site.feed(said("b", ["still there?"]))
    assert times()["a"] == before["a"]
    assert times()["b"] > before["b"]


@sqlite_only
@pytest.mark.parametrize("forwarded", [None, True])
def test_it_is_delivered_and_a_relayer_is_not_named(open_site, tmp_path, forwarded):
    heard, coop = [], FakeCoop()
    with receiver(lambda *sent: heard.append(sent[2]) or 204) as hook, receiver(coop) as url:
        targets = [Webhook(hook, NEW), target(tmp_path, url)]
        open_site(targets=targets).feed(to_many(forwarded=forwarded))
        for one in targets:
            deliver(open_site(targets=[one]))
    [data] = [json.loads(body)["data"] for body in heard]
    assert (data["kind"], data["account"], data["approached"]) == ("account", "spreader", 8)
    assert (data["author"], data["relayed"]) == (None, True) if forwarded else ("spreader", False)
    [((item_type, _), job)] = coop.jobs.items()
    assert (item_type, len(job.marked)) == ("rooms" if forwarded else "users", 16)
    assert data["explanation"] in job.reason


def test_shadow_mode_holds_the_case_back_and_keeps_its_text(open_site):
    shadow = open_site(shadow=True)
    shadow.feed(to_many())
    expire(shadow, 999)
    assert (shadow.alerts(), shadow.status()["shadow_accounts"]) == ([], 1)
    assert "shadow mode" in erase(shadow, "--author", "spreader").stderr
    site = open_site()
    assert site.post("/v1/cases/1/reveal", lines=[5]).json()["lines"][0]["text"] == TWO[0]
    assert site.status()["shadow_accounts"] == 0


def test_state_expires_and_text_stays_until_the_case_is_dismissed(site):
    site.feed(to_many() + to_many("slow", 2))
    expire(site, 999)
    assert site.rows(schema.presences) == []
    site.feed(to_many("slow", 2, start=2))
    assert len(site.alerts()) == 1
    assert site.post("/v1/cases/1/reveal", lines=[5]).json()["lines"][0]["text"] == TWO[0]
    decide(site, "dismiss")
    expire(site, 999)
    assert TWO[0].encode() not in site.stored()


def test_an_account_keeps_only_its_latest_conversations(site, monkeypatch):
    monkeypatch.setattr(presences, "MOST_CONVERSATIONS", 3)
    site.feed(to_many(texts=[]))
    expire(site, 0)
    own = [row for row in site.rows(schema.presences) if row.account == schema.digest("spreader")]
    assert [row.presence["conversation"] for row in own] == [f"spreader-{n}" for n in (5, 6, 7)]


def test_an_account_with_many_conversations_crowds_no_other_out_of_a_round(site, monkeypatch):
    site.feed(to_many("one", texts=[]) + to_many("other", 2, texts=[]))
    monkeypatch.setattr(presences, "MOST_CONVERSATIONS", 3)
    with site.database.reading() as connection:
        found = presences.of_accounts(connection, list(map(schema.digest, ("one", "no", "other"))))
        assert [len(own) for _, own in found] == [3, 0, 2]


def test_erasure_waits_for_the_review_and_then_leaves_nothing(open_site):
    site = open_site(targets=[Webhook("http://127.0.0.1:1", NEW)])
    site.feed(renamed(renamed(to_many(), "spreader", "Wendlesham"), "kid0", "Quillon"))
    assert "Case 1 is open" in erase(site, "--author", "Quillon").stderr
    decide(site, "dismiss")
    assert erase(site, "--author", "Quillon", "--conversation", "spreader-1").exit_code == 0
    assert not any(key in site.on_disk() for key in (b"Quillon", b"spreader-1"))
    assert len(site.alerts()[0]["evidence"]) == 14
    assert site.alerts()[0]["explanation"].endswith("has since been erased.")
    assert erase(site, "--author", "Wendlesham").exit_code == 0
    assert b"Wendlesham" not in site.on_disk()
    assert (site.alerts(), site.rows(schema.citations)) == ([], [])


@sqlite_only
def test_erasure_leaves_accounts_no_fingerprint_from_a_crowded_chat(site, monkeypatch):
    monkeypatch.setattr(people, "MAX_PEOPLE", 4)
    crowd = everyday(6, ["Quillon", *"bcdef"], "lobby")
    site.feed([replace(crowd[0], author_name="Pip"), *crowd[1:]])
    site.feed(said("spreader", [f"@pip {TWO[0]}"], "lobby") + to_many())
    trace = traces.stand_in(traces.fingerprint("Quillon"))
    assert trace.encode() in site.stored()
    decide(site, "dismiss")
    assert erase(site, "--author", "Quillon").exit_code == 0
    assert trace.encode() not in site.stored()


@sqlite_only
def test_erasure_removes_someone_who_only_listened_in_a_small_group(site):
    site.feed(everyday(6, ["a", "b", "Quillon"]))
    assert erase(site, "--author", "Quillon").exit_code == 0
    assert b"Quillon" not in site.on_disk()


@sqlite_only
def test_a_key_for_many_people_has_no_state(site):
    site.feed(renamed(to_many(), "spreader", "[deleted]"))
    assert (site.alerts(), len(site.rows(schema.presences))) == ([], 8)


@sqlite_only
def test_a_reviewer_reveals_and_decides_in_the_browser(site, browser):
    site.feed(to_many("<b>spreader</b>", 12))
    with site.serving() as address, browser.new_context() as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error.message))
        page.goto(f"{address}/sign-in")
        page.fill("[name=key]", site.key("reviewer"))
        page.keyboard.press("Enter")
        page.get_by_text("signs to 12 people").click()
        excerpt = page.locator(".excerpt").nth(2)
        excerpt.locator(".marked .veil").first.click()
        excerpt.get_by_text(TWO[0]).wait_for()
        assert (page.get_by_text(TWO[0]).count(), page.locator("main b").count()) == (1, 0)
        page.keyboard.press("d")
        page.keyboard.press("Control+Enter")
        page.wait_for_url("**/?done=1")
    assert (site.alerts()[0]["status"], faults) == ("dismissed", [])
