"""What holds for any source, shown on a list of records."""

import json
import random
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from benchmarks.service_kafka import lines_of, stored_lines
from redshank.service.sources.intake import Intake, Record
from redshank.service.store import inbox, receipts, set_aside
from tests.chat.talk import everyday, said
from tests.service.site import alerting, erase, expire, sqlite_only

PRIVATE = "private words"


class Listed:
    name = "list"

    def __init__(self, values, stamp="1"):
        values = [v if isinstance(v, bytes) else json.dumps(v.to_dict()).encode() for v in values]
        self.records = [Record(f"place {n}", stamp, v, "one", n) for n, v in enumerate(values)]
        self.taken = self.acknowledged = self.pauses = self.dropped = 0

    def take(self, most):
        some = self.records[self.taken : self.taken + most]
        self.taken += len(some)
        return some

    def acknowledge(self):
        self.acknowledged = self.taken

    def pause(self):
        self.pauses += 1

    def oldest(self):
        return {"one": self.dropped, "another": 99}


def drain(site, source):
    intake = Intake(site.service, source)
    while intake.turn():
        pass
    return intake


def unnamed(messages):
    return [replace(message, id=None) for message in messages]


def record(**fields):
    return json.dumps({"conversation": "c", "author": "a", "text": PRIVATE} | fields).encode()


def test_any_redelivery_stores_each_record_once_and_in_order(open_site):
    sites, rng = [open_site(max_backlog=n) for n in (100, 160)], random.Random(0)
    sent = unnamed([*said("a", ["ok"] * 12), *everyday(12, conversation="d")])
    rng.shuffle(sent)
    source = Listed([*sent[:5], b"bad", *sent[5:]])
    while source.acknowledged < len(source.records):
        source.taken = rng.randint(max(0, source.acknowledged - 6), source.acknowledged)
        Intake(rng.choice(sites).service, source).turn()
    assert stored_lines(sites[0].database) == lines_of(sent)
    assert sites[0].get("/v1/set-aside")["total"] == 1


def test_two_processes_with_the_same_records_store_them_once(open_site):
    sites = [open_site(max_backlog=n) for n in (1000, 1400)]
    sent = [record(conversation=number % 7, text=str(number)) for number in range(300)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(drain, sites, [Listed(sent), Listed(sent)]))
    expected = {str(c): [("a", str(n)) for n in range(c, 300, 7)] for c in range(7)}
    assert stored_lines(sites[0].database) == expected


@sqlite_only
def test_a_place_that_is_used_again_holds_a_new_message(site):
    for text, stamp in (("ok", "1"), ("ok", "2"), ("fine", "2")):
        drain(site, Listed([record(text=text)], stamp))
    assert stored_lines(site.database) == {"c": [("a", "ok"), ("a", "ok"), ("a", "fine")]}


@sqlite_only
def test_an_id_means_what_it_does_over_http(site):
    site.post("/v1/messages", "ingest", messages=[json.loads(record(id=7))])
    drain(site, Listed([record(id="7"), record(id=7), record(id=7, text="edited")]))
    assert [(row.text, row.edits) for row in site.rows(inbox.messages)] == [
        (PRIVATE, None),
        ("edited", 1),
    ]


@sqlite_only
def test_a_redelivery_brings_back_nothing_erased_or_expired(site):
    sent = [record(author="erased"), record(conversation="old"), record(conversation="gone", id=1)]
    drain(site, Listed(sent))
    site.score()
    assert erase(site, "--author", "erased").exit_code == 0
    assert erase(site, "--conversation", "gone").exit_code == 0
    expire(site, 200)
    drain(site, Listed(sent))
    assert (site.status()["received"], PRIVATE.encode() in site.stored()) == (1, False)


def test_a_receipt_goes_a_day_on_and_only_if_the_queue_has_dropped_its_record(site, monkeypatch):
    def kept():
        drain(site, source)
        return sorted(row.position for row in site.rows(receipts.receipts))

    monkeypatch.setattr(receipts, "_PRUNED_AT_ONCE", 2)
    source = Listed([record(text=str(number)) for number in range(8)])
    drain(site, source)
    source.dropped = 5
    assert kept() == list(range(8))
    later = time.time() + 25 * 60 * 60
    monkeypatch.setattr(time, "time", lambda: later)
    intake = Intake(site.service, source)
    for _ in range(4):
        intake.turn()
    source.taken = source.dropped
    assert (kept(), site.status()["received"]) == ([5, 6, 7], 8)


def test_bad_records_are_counted_and_nothing_of_them_is_kept(site, caplog, monkeypatch):
    bad = {
        b"": "empty",
        PRIVATE.encode(): "not JSON",
        record()[:-2] + b'\xff"}': "not JSON",
        b"[" * 100_000: "not JSON",
        b"[" + record() + b"]": "one message in each record",
        record(author=None): "author:",
        record(author={PRIVATE: 1}): "author:",
        record(conversation=float("nan")): "conversation:",
        record(time=PRIVATE): "ISO 8601",
        record(author_age=PRIVATE): "author_age:",
        record(earlier=[{PRIVATE: 1}]): "earlier.0:",
        record(text=PRIVATE * 100_000): "text:",
        record(more=PRIVATE * 1_300_000): "over 16 MiB",
    }
    odd = record(conversation="\0\ud83d", text="\0\ud83d")
    source = Listed([*bad, b"\xef\xbb\xbf" + odd, *alerting()])
    drain(site, source)
    site.score()
    assert (source.acknowledged, len(site.alerts())) == (len(source.records), 1)
    answer = site.get("/v1/set-aside")
    assert answer["total"] == site.status()["set_aside"] == len(bad)
    assert f"redshank_records_set_aside {len(bad)}" in site.call("admin", "GET", "/metrics").text
    assert f"{len(bad)} records from Kafka" in site.signed_in("admin").get("/status").text
    for number, (one, reason) in enumerate(zip(answer["records"][::-1], bad.values(), strict=True)):
        assert (one["place"], reason in one["reason"]) == (f"place {number}", True), one
    assert "place 0" in caplog.text
    assert b"private" not in site.on_disk() + caplog.text.encode()
    assert site.call("reviewer", "GET", "/v1/set-aside").status_code == 403
    monkeypatch.setattr(set_aside, "MOST_KEPT", 3)
    drain(site, Listed([b""], "2"))
    answer = site.get("/v1/set-aside")
    assert (answer["total"], len(answer["records"])) == (len(bad) + 1, 3)


@sqlite_only
def test_a_full_backlog_pauses_the_source_and_leaves_room_for_http(open_site):
    site = open_site(max_backlog=20)
    source = Listed([record(conversation=number) for number in range(30)])
    intake = drain(site, source)
    assert (intake.turn(), source.pauses) == (False, 1)
    assert source.acknowledged == site.status()["pending"] == 18
    assert site.send(everyday(1)).status_code == 202
    site.score()
    while intake.turn():
        pass
    assert (source.acknowledged, site.status()["received"]) == (30, 31)


@sqlite_only
def test_a_batch_that_could_not_be_stored_is_kept_and_not_acknowledged(site, monkeypatch):
    source = Listed([record(), b"bad"])
    intake = Intake(site.service, source)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(set_aside, "add", lambda *_: 1 / 0)
        intake.turn()
    assert (source.acknowledged, site.status()["received"]) == (0, 0)
    assert intake.turn()
    assert (source.acknowledged, site.status()["received"]) == (2, 1)
