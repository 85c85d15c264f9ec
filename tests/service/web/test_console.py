"""The console in Chromium, against a real server."""

import pytest
from playwright.sync_api import expect

from benchmarks.service_rig import wait_for
from redshank import Message
from tests.chat.talk import EXPOSURE, FIVE, said, spread
from tests.service.site import alerting, sqlite_only

pytestmark = sqlite_only
HOSTILE = '<img src=x onerror="alert(1)"></script>\u202e'


@pytest.fixture
def page(site, browser):
    """Signed in as an admin. A script error, policy violation or outside request fails the test."""
    faults = []
    with site.serving() as address, browser.new_context(base_url=address) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda entry: "Policy" in entry.text and faults.append(entry.text))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent.url))
        page.goto("/")
        page.get_by_label("key").fill(site.key("admin"))
        press(page, "Enter", then="/")
        yield page
    assert faults == []


def press(page, *keys, then=None):
    for key in keys[:-1]:
        page.keyboard.press(key)
    if then is None:
        return page.keyboard.press(keys[-1])
    with page.expect_navigation(url=then):
        page.keyboard.press(keys[-1])
    return None


def feed(site, messages):
    site.send(messages)
    wait_for(lambda: not site.status()["pending"])


def test_a_reviewer_works_the_queue_from_the_keyboard(site, page):
    feed(site, spread(alerting(texts=[*FIVE, "my number is two zero seven 555 0116"]), gap=2))
    feed(site, alerting("urgent", "u", texts=[EXPOSURE]))
    page.reload()
    press(page, "j", "j", "k", "c", then="/cases/2")
    expect(page.locator("#claim")).to_have_text("Claimed by you")
    press(page, "e")
    page.keyboard.type("sent to the hotline")
    press(page, "Control+Enter", then="/cases/1")

    expect(page.locator("#chart svg")).to_be_visible()
    expect(page.locator("#contacts")).to_contain_text("+12075550116")
    assert not any(text in page.content() for text in (*FIVE, "did you see the match"))
    press(page, "j", "r")
    expect(page.locator("#evidence .text:visible")).to_have_text([FIVE[0]])
    press(page, "t")
    expect(page.locator("#transcript .decoded")).to_have_text("→ +12075550116")
    press(page, "v")
    assert FIVE[0] not in page.content()

    press(page, "l", "Space", "Enter")
    expect(page.locator("#evidence .labels").first).to_have_text("corrected")
    press(page, "d")
    press(page, "Control+Enter", then="/?done=1")
    expect(page.get_by_role("status")).to_be_visible()

    assert [alert["status"] for alert in site.alerts()] == ["dismissed", "escalated"]
    assert site.get("/v1/cases/2")["history"][-1]["note"] == "sent to the hotline"
    history = site.get("/v1/cases/1")["history"]
    assert [entry["action"] for entry in history] == [
        *("open", "claim", "view", "reveal", "reveal", "label", "dismiss")
    ]
    assert history[-2]["detail"] == {"line": 3, "labels": [], "revision": 2}


def test_a_relayed_case_with_edits_is_reviewed_and_its_escalation_undone(site, page):
    sent = {"id": "1", "forwarded_from": HOSTILE}
    edit = Message("c", "kit", EXPOSURE, earlier=("my number is 207 555 0116",), **sent)
    feed(site, [Message("c", "kit", "look at this", **sent), Message("c", "pal", "what"), edit])
    page.reload()
    expect(page.locator(".group h2")).to_have_text("Writer unknown")
    press(page, "n", then="/cases/1")
    expect(page.locator(".relay")).to_contain_text("kit passed on lines")
    assert (page.locator("img, .subject").count(), "555 0116" in page.content()) == (0, False)
    press(page, "a")
    expect(page.locator("#evidence .text").first).to_have_text("look at this")
    expect(page.locator("#evidence .wording")).to_contain_text(["+12075550116", EXPOSURE])
    page.locator("#evidence").get_by_role("link", name="edit of line 1").click()
    expect(page.locator("#line-1")).to_contain_text("edited at line 3")
    page.locator("#line-3 .relabel").click()
    expect(page.locator("#labelling input:checked")).to_have_count(0)
    press(page, "Escape", "v")
    assert "555 0116" not in page.content()

    press(page, "e", "Control+Enter", then="/?done=1")
    page.goto("/cases/1")
    page.get_by_role("button", name="Undo the escalation").click()
    press(page, "Control+Enter")
    expect(page.locator("#deciding textarea:invalid")).to_be_visible()
    page.keyboard.type("a line from a film")
    press(page, "Control+Enter", then="/?done=1")
    assert site.alerts()[0]["status"] == "dismissed"


def test_users_text_stays_text_and_a_stale_decision_keeps_its_note(site, page):
    fields = {"author_name": HOSTILE, "to": HOSTILE + "b"}
    feed(site, said(HOSTILE, [HOSTILE, *FIVE], HOSTILE, **fields))
    site.decide(HOSTILE, "note", note=HOSTILE)
    for path in ("/", "/status", "/audit", "/docs", "/cases/1"):
        page.goto(path)
        assert (page.locator("img").count(), "\u202e" in page.content()) == (0, False)
    press(page, "t")
    expect(page.locator("#line-1 .text")).to_have_text(HOSTILE[:-1] + "\\u202e")

    feed(site, [Message(HOSTILE, HOSTILE, EXPOSURE)])
    press(page, "d", "x", "Control+Enter")
    expect(page.locator("#deciding .notice")).to_contain_text("The case has changed")
    expect(page.get_by_label("Note", exact=True)).to_have_value("x")
    press(page, "Escape")
    with page.expect_download() as download:
        page.get_by_role("button", name="Case file").click()
    assert "&lt;img" in download.value.path().read_text(encoding="utf-8")


def test_a_report_is_found_read_decided_and_the_slip_undone(site, page):
    feed(site, [Message("c", "a", "@kit هل شاهدت المباراة أمس؟"), Message("c", "b", "gg")])
    site.report(text=HOSTILE)
    press(page, "s", then="/search")
    page.get_by_label("Author's key").fill("a")
    press(page, "Enter", then="/search?*")
    press(page, "j", "Enter", then="/cases/1")
    press(page, "p", "t")
    expect(page.locator("#reports .text")).to_have_text(HOSTILE[:-1] + "\\u202e")
    expect(page.locator("#line-1 .words")).to_have_css("direction", "rtl")
    expect(page.locator("#line-2 .words")).to_have_css("direction", "ltr")

    feed(site, [Message("c", "b", "lol")])
    press(page, "d", "Control+Enter")
    expect(page.locator("#deciding .notice")).to_contain_text("1 new message since")
    assert site.alerts()[0]["status"] == "open"
    press(page, "Control+Enter", then="/?done=1")
    press(page, "z", then="/cases/1")
    expect(page.locator("#claim")).to_have_text("Claimed by you")

    press(page, "w")
    page.get_by_label("Who is it about").select_option("b")
    press(page, "Control+Enter", then="/cases/2")
    page.get_by_role("link", name="Exempt as staff or a bot").click()
    page.get_by_label("Reason").fill(HOSTILE)
    page.get_by_label("Ends at").fill("2099-01-01")
    page.get_by_role("button", name="Exempt").click()
    page.get_by_role("button", name="End now").click()
    expect(page.locator("#exempt")).to_contain_text("No account is exempt")
    page.get_by_role("link", name="Your decisions").click()
    expect(page.locator("h2")).to_have_text(
        ["Dismissed as the wrong person", "Reopened", "Dismissed"]
    )
