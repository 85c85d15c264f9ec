import hashlib
import re
from dataclasses import replace

import pytest

from redshank import Message
from redshank.readers import Gap
from redshank.report.terminal.scan import wrapped_name
from redshank.report.transcripts import Transcripts
from tests.accounts.talk import lobby_then_private
from tests.chat.talk import SIGN
from tests.cluster.runs import run
from tests.report.scans import SIGN_LINES, alerted, chat, render
from tests.scanning.phone import PEOPLE, phone, saved

ON_PAPER = """addEventListener("beforeprint", () => {
  window.printed = document.querySelector("#detail").innerText;
})"""


def report(folder, *options, messages=None, people=PEOPLE):
    chats, table = saved(folder, messages, people)
    given = ("--people", table) if people else ()
    assert (
        run("scan", chats, "--by=account", *given, "--report", folder / "r.html", *options)[0] == 0
    )
    return folder / "r.html"


def without_a_zone():
    return [replace(m, time=m.time[:-1]) if m.conversation == "wa" else m for m in phone()]


def on_paper(page):
    page.emulate_media(media="print")
    page.wait_for_function("() => isPrinting")
    return page.inner_text("body")


@pytest.fixture
def show(tmp_path, open_page):
    def show_report(*chats, **options):
        (path := tmp_path / "report.html").write_text(render(*chats, **options), encoding="utf-8")
        return open_page(path)

    return show_report


def test_a_pairs_timeline_on_screen_and_on_paper(tmp_path, open_page):
    page = open_page(path := report(tmp_path, messages=without_a_zone()))
    page.get_by_text("Timeline with Wick Fenner").click()
    rows = page.locator("#transcript .message")
    assert (rows.count(), page.locator(".lanes circle").count()) == (15, 3)
    assert [text.split(" · ")[0] for text in page.locator(".move").all_inner_texts()] == [
        "Moves from Discord to WhatsApp order uncertain",
        "Moves from WhatsApp to SMS order uncertain",
    ]
    assert "For 5 rows from [1], the source gives no zone" in page.inner_text("#doubts")
    for shown in (
        "Tamsin Orlo",
        "as +12075550116",
        "Deleted",
        "isolation",
        "18:04:00 UTC",
        "[1] line 5",
    ):
        assert shown in rows.last.inner_text()
    digest = hashlib.sha256((tmp_path / "phone.jsonl").read_bytes()).hexdigest()
    assert digest in rows.last.locator(".trace").get_attribute("title")
    assert "umbrella" not in path.read_text("utf-8")
    printed = on_paper(page)
    assert all(each in printed for each in (SIGN["secrecy"], digest, "Model: redshank-signs"))
    assert not any(each in printed for each in ("Quillfeather", "0177", "Account alerts"))


def test_a_zone_settles_the_times_and_is_the_one_shown(tmp_path, open_page):
    page = open_page(report(tmp_path, "--timezone", "America/New_York", messages=without_a_zone()))
    page.click("#by-pair")
    times = page.locator("#transcript .time").all_inner_texts()
    assert (times[0], times[5]) == (
        "2024-03-14 14:00:00 UTC−04:00",
        "2024-03-15 18:00:00 UTC−04:00",
    )
    assert page.locator(".doubt, #doubts").count() == 0


def test_one_key_in_a_lobby_and_a_private_chat_has_a_timeline_with_no_people_file(
    tmp_path, open_page
):
    page = open_page(report(tmp_path, messages=lobby_then_private(), people={}))
    page.get_by_text("Timeline with pip").click()
    assert page.locator("#transcript .message").count() == 5
    assert "the source gives no time" in page.inner_text("#doubts")
    assert "quin" not in on_paper(page)


def test_a_photo_takes_its_place_in_time_and_one_side_is_said_to_be_so(
    tmp_path, open_page, monkeypatch
):
    def with_photo(transcripts, message):
        add(transcripts, message)
        if message.text.startswith("my number"):
            transcripts.add_gap(
                Gap(message.conversation, "photo", message.author, time="2024-03-15T20:00:00Z")
            )

    add = Transcripts.add
    monkeypatch.setattr(Transcripts, "add", with_photo)
    messages = [
        replace(m, conversation="dm (sent messages only)") if m.conversation == "dm" else m
        for m in phone()
    ]
    page = open_page(report(tmp_path, "--redact", messages=messages))
    page.click("#by-pair")
    assert page.locator(".gap").evaluate("gap => gap.previousSibling.dataset.line") == "10"
    assert "only what its owner sent" in page.inner_text("#one-sided")


def test_redaction_leaves_nothing_of_people_or_sources_in_the_file(tmp_path, open_page):
    (folder := tmp_path / "Haverbrack").mkdir()
    *messages, last = phone()
    messages[0] = replace(
        messages[0], text="hi tamsin orlo, are you zibbet42 too", app="Pemberwick", id="Ystrad",
        time_doubt="Ombersley", source_place="Chat with Dunmarrow.txt, line 7",
    )  # fmt: skip
    messages[1] = replace(messages[1], source_place="Kestlemont", text="this is torlo88")
    people = PEOPLE | {"Tamsin Orlo": [*PEOPLE["Tamsin Orlo"], "zibbet42"]}
    path = report(folder, "--redact", "--full", messages=[*messages, last], people=people)
    source = re.sub(r"[0-9a-f]{64}", "", path.read_text("utf-8")).casefold()
    planted = (
        "tamsin orlo fenner wickf torlo zibbet 5550116 555-0116 900000000 0123456789 quillfeather"
    )
    planted += " haverbrack phone.jsonl people.csv pemberwick ystrad ombersley dunmarrow kestlemont"
    assert [word for word in planted.split() if word in source] == []
    page = open_page(path)
    page.get_by_text("Timeline with Person 2").click()
    assert set(page.locator("#transcript .who").all_inner_texts()) == {"Person 1", "Person 2"}
    assert re.search(r"App 1 \[1\] File \d, line 7", page.inner_text("#transcript"))


def test_a_conversation_prints_whole_and_alone_and_the_screen_comes_back(show):
    page = show(
        alerted("loud", 230, at=(5, 15, 225)), alerted("elsewhere"), problems=["x.csv: empty."]
    )
    page.get_by_label("Find in messages").fill("dinner")
    before = page.inner_text("#detail")
    page.evaluate(ON_PAPER)
    assert page.pdf().count(b"/Type /Page\n") > 4
    assert ("1–230 of 230" in page.evaluate("printed"), page.inner_text("#detail")) == (
        True,
        before,
    )
    printed = on_paper(page)
    assert page.locator("#transcript .message").count() == 230
    assert all(each in printed for each in (*SIGN_LINES.values(), "ab" * 32, "test-model 1"))
    assert not any(each in printed for each in ("elsewhere", "x.csv", "Show marked text", "Rank"))


def test_names_are_never_cut_or_mixed_up_and_times_share_one_zone(show):
    long = "Wilhelmina Featherstonehaugh-Cholmondeley of Upper Slaughter "
    people = [long + "1", long + "2", "שרה 7", "Sam", "Sam\u200b"]
    one = chat(long * 2, ["hi"] * 5)
    zones = ["Z", "-04:00", "+05:30", "", "Z"]
    one.messages[:] = [
        Message(long * 2, name, "שלום", time=f"2024-03-14T10:00:00{zone}", to=people[2])
        for name, zone in zip(people, zones, strict=True)
    ]
    page = show(one, full=True)
    assert page.locator(".who > bdi").all_inner_texts() == [*people[:4], "Sam\\u200b"]
    is_cut = "nodes => nodes.some((node) => node.scrollWidth > node.clientWidth + 1)"
    assert not page.locator(".who, #chats strong, .aside").evaluate_all(is_cut)
    assert page.locator(".time").all_inner_texts()[:4] == [
        "2024-03-14 10:00:00 UTC",
        "2024-03-14 14:00:00 UTC\nwritten 2024-03-14 10:00:00 UTC−04:00",
        "2024-03-14 04:30:00 UTC\nwritten 2024-03-14 10:00:00 UTC+05:30",
        "2024-03-14 10:00:00 no zone",
    ]


def test_a_right_to_left_name_leaves_the_tag_of_its_key_whole(show):
    page = show(chat("Chat with שרה#578175b50f", ["hi"]), full=True)
    lefts = """node => {
      const walker = document.createTreeWalker(node, NodeFilter.SHOW_TEXT), range = new Range();
      while (walker.nextNode() && !walker.currentNode.data.includes("#"));
      const text = walker.currentNode, start = text.data.indexOf("#");
      return Array.from(text.data.slice(start), (_, at) => {
        range.setStart(text, start + at);
        range.setEnd(text, start + at + 1);
        return range.getBoundingClientRect().left;
      });
    }"""
    for place in ("#chats strong", "#detail h2"):
        positions = page.locator(place).first.evaluate(lefts)
        assert (len(positions), positions) == (11, sorted(positions))


def test_the_list_finds_a_phrase_in_any_conversation(show):
    page = show(alerted("loud"), chat("calm", ["hi", "the Marmalade is out"]), full=True)
    page.fill("#search", "marmalade is")
    page.click("#chats button")
    assert page.locator("#chats strong").all_inner_texts() == ["calm"]
    assert page.locator("#transcript .number").all_inner_texts() == ["2"]


def test_a_right_to_left_name_leaves_a_terminals_next_column_alone():
    assert [wrapped_name(name) for name in ("שרה", "Sam")] == ["שרה\u200e", "Sam"]
