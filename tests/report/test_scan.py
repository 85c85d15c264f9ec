from dataclasses import replace

import pytest
from playwright.sync_api import expect

from redshank.contacts import find_contacts
from redshank.records import Contact, Lead, MarkedLine, Part, Source
from tests.report.scans import SIGN_LINES, alerted, chat, contact, embedded, render

HOSTILE = "</script><!--<script>alert(1)</script><img src=x onerror=alert(1)>{{7*7}}&amp;"


@pytest.fixture
def show(tmp_path, open_page):
    def show_report(*chats, width=1280, **options):
        path = tmp_path / "report.html"
        path.write_text(render(*chats, **options), encoding="utf-8")
        return open_page(path, width)

    return show_report


def quiet():
    return chat(
        "quiet",
        ["the plumber is on 305 555 0177", "how old is the boiler"],
        contacts=(contact(1, 18, 30, "+13055550177"),),
        lines=(MarkedLine(2, "u2", ("age",)),),
    )


@pytest.mark.parametrize("secret", ["plumber", "boiler", "0177"])
def test_text_and_contacts_without_an_alert_are_in_the_file_only_when_asked_for(secret):
    assert secret not in render(alerted("loud"), quiet())
    assert secret in render(alerted("loud"), quiet(), full=True)


def test_conversations_are_ranked_by_priority():
    html = render(chat("calm", ["hi"]), chat("foreign", ["hej"], assessed=False), alerted("loud"))
    assert [one["id"] for one in embedded(html, "overviews")] == ["loud", "foreign", "calm"]


def test_summary_cautions_and_lead(show):
    page = show(quiet(), alerted("loud", minor=True), problems=["a.csv: empty. Export it again."])
    assert page.locator(".tiles dd").all_inner_texts() == ["2", "42", "1", "0", "0"]
    text = page.inner_text("body")
    for statement in [
        "not a finding",
        "No alert does not mean safe",
        "never been tested on real grooming",
        "test-model 1",
        "a.csv: empty. Export it again.",
        "Rowan Tavish shows warning signs toward Marisol Quintero",
        "Mutual signs: age",
        "under 18 (unverified)",
        "export.jsonl",
        "ab" * 32,
    ]:
        assert statement in text


def test_the_alert_point_is_on_the_curve_above_the_threshold(show):
    page = show(alerted("loud"))
    axis, threshold = page.locator(".axis").first, page.locator(".threshold")
    left, right, zero = (float(axis.get_attribute(name)) for name in ("x1", "x2", "y1"))
    x, y = (page.get_attribute(".point", name) for name in ("cx", "cy"))
    assert (float(x) - left) / (right - left) == pytest.approx(25 / 40)
    half = zero - float(threshold.get_attribute("y1"))
    assert (zero - float(y)) / half == pytest.approx(0.62 / 0.5)
    assert f"H{x}V{y}" in page.get_attribute(".curve", "d")


def test_marked_text_is_veiled_until_asked_for_by_keyboard(show):
    page = show(alerted("first"), alerted("second"))
    page.locator("#chats button").first.focus()
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    assert page.inner_text("#detail h2") == "second"
    assert not any(text in page.text_content("main") for text in SIGN_LINES.values())
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert [page.inner_text("main").count(text) for text in SIGN_LINES.values()] == [2, 0, 0]
    page.keyboard.press("Escape")
    expect(page.locator("#chats button").last).to_be_focused()


def test_contacts_are_highlighted_in_place_with_their_values(show):
    split = contact(3, 4, 11, "+12075550116", parts=(Part(3, 4, 11), Part(5, 0, 4)))
    contacts = (contact(1, 8, 20, "+13055550177"), contact(2, 3, 7, None, "snapchat"), split)
    lines = ["🚲🔥 call 305-555-0177 ok", "\ud83d\ude00 wr?n", "its 207 555", "ok", "0116 bye"]
    page = show(chat("bikes", lines, contacts=contacts), full=True)
    assert page.locator("mark").all_inner_texts() == ["305-555-0177", "wr?n", "207 555", "0116"]
    assert page.locator(".decoded").first.inner_text().endswith("+13055550177")
    assert "reading in doubt" in page.inner_text("table")
    page.get_by_label("Go to line 5").click()
    expect(page.locator('#transcript [data-line="5"]')).to_be_focused()


@pytest.mark.parametrize("width", [360, 1280])
def test_hostile_input_stays_text_inside_the_page(show, width):
    raw = HOSTILE + "\u202e\0\ud800" + "w" * 600
    shown = HOSTILE + "\\u202e\\u0000\\ud800" + "w" * 600
    one = chat(
        raw,
        [raw, "x" * 50_000],
        people=((raw, raw + "!"), ("__proto__", None)),
        alert=True,
        alert_line=1,
        assessed=False,
        reason=raw,
        sources=(Source(raw),),
        leads=(Lead(raw, "__proto__", 1, False, {"age": 1}),),
        contacts=(contact(1, 0, 9, raw, author=raw),),
    )
    one.messages[1] = replace(one.messages[1], id=raw, time=raw, to=raw)
    page = show(one, width=width, model=raw, problems=[raw])
    assert page.text_content("#detail h2") == page.text_content("#problems li") == shown
    assert page.locator("#transcript .text").first.text_content().endswith(shown[9:])
    assert "The alert stands" in page.inner_text("#detail")
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_policy_stops_a_script_that_is_not_the_reports_own(browser, tmp_path):
    path = tmp_path / "edited.html"
    html = render(quiet()).replace("<main>", "<main><script>window.ran = true</script>")
    path.write_text(html, encoding="utf-8")
    page = browser.new_page(offline=True)
    page.goto(path.as_uri())
    assert page.evaluate("[window.ran, document.querySelectorAll('#chats li').length]") == [None, 1]


def test_a_long_chat_is_paged_and_evidence_jumps_to_its_context(show):
    page = show(alerted("long", 5_000, at=(5, 2_501, 4_999)))
    assert page.locator("#transcript .message").count() == 200
    page.get_by_text("Continue on the next page").click()
    expect(page.locator('#transcript [data-line="201"]')).to_be_focused()
    page.get_by_label("Marked lines only").check()
    assert page.locator("#transcript .number").all_inner_texts() == ["5", "2,501", "4,999"]
    page.locator(".lead").get_by_text("In context").last.click()
    expect(page.locator('#transcript [data-line="4999"]')).to_be_focused()
    expect(page.locator('#transcript [data-line="4998"]')).to_be_in_viewport()
    page.get_by_label("Find in messages").fill("ANOTHER app")
    assert page.locator("#transcript .number").all_inner_texts() == ["2,501"]


def test_thousands_of_conversations_are_paged_filtered_and_searched(show):
    many = [chat(f"room-{number}", ["hi"]) for number in range(3_000)]
    foreign = chat("foreign", ["hej"], assessed=False, reason="not in English")
    page = show(*many, foreign, quiet(), alerted("loud"))
    listed = page.locator("#chats strong")
    assert listed.count() == 50
    page.get_by_role("button", name="Next").click()
    assert listed.first.inner_text() == "room-48"
    page.fill("#search", "ROOM-2999")
    assert listed.all_inner_texts() == ["room-2999"]
    page.fill("#search", "")
    page.select_option("#filter", "Marked")
    assert listed.all_inner_texts() == ["loud", "quiet"]
    listed.last.click()
    assert "does not mean that the conversation is safe" in page.inner_text("#detail")
    assert page.locator("#detail tbody").last.inner_text().split()[-1] == "age"
    page.select_option("#filter", "Not assessed")
    listed.click()
    assert "Not assessed: not in English" in page.inner_text("#detail")
    assert page.locator(".chart").count() == 0


def test_an_empty_scan_says_so(show):
    assert show().inner_text("#detail") == "No conversations were read."


def test_mutual_signs_and_a_stated_age_show_without_an_alert(show):
    page = show(chat("friends", ["hi"], mutual=("age", "off_platform"), minor=True))
    assert "Mutual signs: age, off platform" in page.inner_text("#detail")
    assert "under 18 (unverified)" in page.inner_text("#detail")


def test_all_marked_text_can_be_shown_and_veiled_again(show):
    page = show(alerted("long", 300, at=(5, 15, 251)))
    page.get_by_text("Show all marked text").click()
    page.locator("#transcript").get_by_role("button", name="Next", exact=True).click()
    assert SIGN_LINES["secrecy"] in page.inner_text("#transcript")
    page.get_by_text("Veil again").click()
    assert not any(text in page.text_content("main") for text in SIGN_LINES.values())


def test_a_phone_number_is_searched_for_as_people_type_it(show):
    page = show(quiet(), alerted("loud"), full=True)
    page.fill("#search", "(305) 555-0177")
    assert page.locator("#chats strong").all_inner_texts() == ["quiet"]


def test_a_number_found_after_emoji_is_highlighted_in_the_right_place(show):
    text = "🚲🔥 call 305-555-0177"
    (entity,) = find_contacts(text)
    page = show(chat("bikes", [text], contacts=(Contact(entity, 1, "u1"),)), full=True)
    around = "mark => [mark.previousSibling.data, mark.textContent]"
    assert page.locator("mark").evaluate(around) == ["🚲🔥 call ", "305-555-0177"]


CONTRAST = """() => {
  const paint = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const light = (colour) => {
    paint.fillStyle = colour;
    paint.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...paint.getImageData(0, 0, 1, 1).data].map((byte) => byte / 255)
      .map((v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (node) => {
    const colour = getComputedStyle(node).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(node.parentElement) : colour;
  };
  return Math.min(...[...document.querySelectorAll("main *")].map((node) => {
    const ratio = light(getComputedStyle(node).color) / light(behind(node));
    return Math.max(ratio, 1 / ratio);
  }));
}"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_the_contrast_that_wcag_aa_asks_for(show, scheme):
    loud = alerted("loud", urgent=True, contacts=(contact(1, 0, 3, "+13055550177"),))
    page = show(loud, quiet(), problems=["a.csv: empty."])
    page.emulate_media(color_scheme=scheme)
    assert page.evaluate(CONTRAST) >= 4.5
