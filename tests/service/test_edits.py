"""A known id with new words is an edit, and only an exact repeat is ignored."""

import hashlib
import json
import random
from dataclasses import replace

from redshank import Message
from redshank.records import MAX_TEXT_LENGTH
from redshank.scanning.files import scan_messages
from redshank.service.store import retention, schema
from tests.chat.talk import EXPOSURE, FIVE, everyday
from tests.service.site import erase, expire, sqlite_only


def says(text, number="1", author="a", **fields):
    return Message("c", author, text, id=number, **fields)


def texts(site):
    return [(row.text, row.earlier, row.edits) for row in site.rows(schema.messages)]


def test_edits_give_the_case_that_scan_finds_and_point_to_their_lines(site, monitor):
    talk = [replace(message, id=str(n)) for n, message in enumerate(everyday(10))]
    edits = [replace(talk[2 * n], text=text) for n, text in enumerate(FIVE)]
    site.feed(talk)
    site.feed(edits + talk + edits)
    [scanned] = scan_messages(((message, None) for message in talk + edits), monitor)
    case, scanned = site.get(site.case()), json.loads(json.dumps(scanned.to_dict()))
    for name in "messages alert_line author risk leads lines".split():
        assert case[name] == scanned[name]
    revealed = site.post(f"{site.case()}/reveal", lines=[3, 12]).json()["lines"]
    filed = site.get(f"{site.case()}/file")["transcript"]
    for lines in (revealed, [filed[2], filed[11]]):
        assert [(one["text"], one["edits"], one["edited_at"]) for one in lines] == [
            (talk[2].text, None, [12]),
            (FIVE[1], 3, []),
        ]
    page = site.call("admin", "GET", f"{site.case()}/file?format=html").text
    assert 'An edit of <a href="#line-3">' in page
    assert 'Edited at <a href="#line-12">' in page


def test_each_wording_of_each_author_is_stored_once_however_it_is_batched(site):
    rng = random.Random(0)
    sent = [says(*(rng.choice(some) for some in ("wxyz", "123", "abc"))) for _ in range(150)]
    start = 0
    while start < len(sent):
        site.send(sent[start : (start := start + rng.choice([1, 4, 30]))])
    expected = list(dict.fromkeys((one.id, one.author, one.text) for one in sent))
    firsts = {}
    for line, (row, said) in enumerate(zip(site.rows(schema.messages), expected, strict=True), 1):
        assert (row.details["id"], row.author, row.text) == said
        assert (row.edits or line) == firsts.setdefault(said[:2], line)
        assert row.edits != line


def test_earlier_wordings_are_known_and_only_new_ones_are_stored(site):
    site.send([says("two", earlier=("one",)), says("one"), says("two")])
    site.send([says("four", earlier=("one", "two", "three")), says("three")])
    site.send([says("four", earlier=("zero",))])
    assert texts(site) == [("two", ["one"], None), ("four", ["three"], 1), ("four", ["zero"], 1)]
    assert site.rows(schema.messages)[0].size == len("two" + "one")


def test_expired_and_erased_wordings_are_gone_and_stay_gone(site):
    sent = [says("quokka"), says("numbat", earlier=("wombat",)), says("hello", "2", "b")]
    site.feed([*sent, says("galah", "3", "z", earlier=("dingo",))])
    assert erase(site, "--author", "z").exit_code == 0
    assert b"dingo" not in site.on_disk()
    expire(site, 31)
    site.feed([*sent, says("wombat"), says("galah", "3", "z"), says("dingo", "3", "z")])
    assert [word for word in (b"quokka", b"numbat", b"wombat") if word in site.on_disk()] == []
    site.send([says("newer!"), says("mine", "3", "b")])
    assert texts(site)[4:] == [("newer!", None, 1), ("mine", None, None)]


def test_a_threat_that_was_edited_away_alerts_and_stays_veiled(site):
    site.feed([says("never mind", earlier=(EXPOSURE, "call 207 555 0116"))])
    case = site.get(site.case())
    assert (case["author"], case["urgent"]) == ("a", True)
    assert [(one["value"], one["earlier"]) for one in case["contacts"]] == [("+12075550116", 1)]
    assert EXPOSURE not in str(case) + site.signed_in("reviewer").get("/cases/1").text
    [line] = site.get(f"{site.case()}/file")["transcript"]
    assert line["earlier"][0] == EXPOSURE
    assert line["earlier_sha256"][0] == hashlib.sha256(EXPOSURE.encode()).hexdigest()
    assert EXPOSURE in site.call("admin", "GET", f"{site.case()}/file?format=html").text


@sqlite_only
def test_earlier_wordings_share_the_limit_on_text(site):
    for earlier in (["private"] * 1001, ["private", "x" * MAX_TEXT_LENGTH], "private", [7]):
        message = {"conversation": "c", "author": "a", "text": "hi", "earlier": earlier}
        answer = site.post("/v1/messages", "ingest", messages=[message])
        assert (answer.status_code, "private" in answer.text) == (422, False)
        assert answer.json()["detail"][0]["loc"][:4] == ["body", "messages", 0, "earlier"]
    site.feed([says("hi", earlier=("\0\ud800",))])
    assert texts(site) == [("hi", ["\0\ufffd"], None)]


def test_an_edit_of_an_erased_message_brings_only_its_new_wordings(site):
    site.feed([says("hello", "2", "b"), says("galah", earlier=("dingo",))])
    assert erase(site, "--author", "a").exit_code == 0
    site.feed([says("one", earlier=("dingo", "galah")), says("galah", earlier=("two", "dingo"))])
    assert texts(site)[2:] == [("one", None, None), ("two", None, 3)]
    assert erase(site, "--author", "a").exit_code == 0
    site.feed([says("one", earlier=("galah", "two", "three"))])
    assert texts(site)[4:] == [("three", None, 3)]
    assert [word for word in (b"galah", b"dingo") if word in site.on_disk()] == []


@sqlite_only
def test_expired_words_leave_a_busy_chats_cache(site):
    site.feed([says("quokka numbat")])
    with site.database.writing() as connection:
        connection.execute(schema.messages.update().values(received_at=1))
    site.feed([says("?!", str(number)) for number in range(2, retention._CACHE_REACH + 9)])
    assert "quokka" in str(site.rows(schema.watches)[0].cache)
    expire(site, 0)
    [watch] = site.rows(schema.watches)
    assert watch.cache
    assert "quokka" not in str(watch.cache)
