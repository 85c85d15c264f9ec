"""One conversation's flood holds up no other. Nothing here is timed: a flood is simply stuck."""

import asyncio
import os
import random
import threading
from contextlib import closing
from functools import partial
from types import SimpleNamespace

import pytest

from benchmarks.service_rig import wait_for
from redshank import Message
from redshank.chat.model import ChatModel
from redshank.service import annex
from redshank.service.store import inbox, lanes, schema
from redshank.service.store.opening import connect
from redshank.service.web import pacing
from tests.chat.talk import EXPOSURE, FIVE, everyday, said
from tests.service.site import alerting, sqlite_only
from tests.service.test_scoring import Judge, with_judge

LONG = "z" * (lanes.LONG_LINE + 1)


class Stuck(Judge):
    """Stays in the flood's lines until it is let go."""

    def __init__(self):
        super().__init__()
        self.reached, self.let_go = threading.Event(), threading.Event()

    def encode(self, messages, signs):
        if any(message.conversation == "flood" for message in messages):
            self.reached.set()
            self.let_go.wait()
        return signs


def store(site, messages, live=True):
    with site.database.writing() as connection:
        inbox.receive(connection, [(message, None) for message in messages], live=live)


@pytest.mark.parametrize(
    ("flood", "live", "others"),
    [
        (everyday(300, conversation="flood"), True, ["short", "long"]),
        (said("a", [LONG] * 2, "flood"), True, ["short", "long", "many"]),
        (said("a", [LONG, "lol"] * 20, "flood"), False, ["short", "long", "many"]),
    ],
    ids=["many lines", "long lines", "import"],
)
def test_alerts_come_while_a_flood_is_being_scored(open_site, chat_model, flood, live, others):
    urgent = {
        "short": said("z", [EXPOSURE], "short"),
        "long": said("z", [f"{EXPOSURE}. {LONG}"], "long"),
        "many": everyday(30, conversation="many") + said("z", [EXPOSURE], "many"),
    }
    site = open_site(with_judge(chat_model, judge := Stuck()))
    store(site, flood, live)
    with site.service.running():
        try:
            assert judge.reached.wait(60)
            site.send([line for key in others for line in urgent[key]])
            wait_for(lambda: len(site.alerts()) == len(others), 60, 0.02)
            assert site.status()["pending"] == len(flood)
        finally:
            judge.let_go.set()
        wait_for(lambda: not site.status()["pending"], 60, 0.02)
    assert site.status()["failed"] == 0


@pytest.mark.parametrize("lane", [lanes.PROMPT, lanes.BULK], ids=lambda lane: lane.name)
def test_a_turn_ends_before_a_long_line_or_too_much_text(site, lane):
    rest = ["lol"] * (0 if lane is lanes.PROMPT else 100)
    half = LONG[: lanes.LONG_LINE // 2]
    site.send(said("a", ["lol", LONG, *rest], "one") + said("a", [half] * 3 + rest, "two"))
    assert site.service.score_round(lane)
    assert [row.done for row in site.rows(schema.backlog)] == [1, 2]


def test_the_lanes_share_out_every_conversation_and_change_no_result(site, monitor):
    rng, sent = random.Random(0), []
    for number in range(12):
        texts = ["lol"] * rng.choice([0, 110]) + [LONG] * rng.choice([0, 1]) + FIVE
        sent += (chat := said("a", rng.sample(texts, len(texts)), f"c{number}"))
        store(site, chat, live=number % 4 > 0)
    while left := site.rows(schema.backlog):
        with site.database.reading() as connection:
            found = [chat for lane in lanes.LANES for chat in lanes.waiting(connection, lane, 100)]
        assert sorted(found) == [row.conversation_id for row in left]
        site.service.score_round(rng.choice(lanes.LANES))
    expected = {one.conversation: one.alert_line for one in monitor.observe_many(sent) if one.alert}
    assert expected
    assert {alert["conversation"]: alert["alert_line"] for alert in site.alerts()} == expected


@sqlite_only
def test_a_huge_line_is_scored_in_another_process_whose_death_loses_nothing(open_site, monkeypatch):
    monkeypatch.setattr(annex, "HUGE_LINE", 20)
    site = open_site(load_model=ChatModel.load)
    site.send(said("a", [EXPOSURE]))
    with closing(site.service._annex) as other, monkeypatch.context() as patch:
        patch.setattr(site.service._scoring, "run", None)
        site.score()
        assert [alert["urgent"] for alert in site.alerts()] == [True]
        site.send(said("a", [EXPOSURE], "next"))
        patch.setattr(other._pipe, "send", lambda _: other._process.kill())
        assert site.service.score_round()
    assert site.status()["pending"] == 1
    monkeypatch.undo()
    site.score()
    assert (len(site.alerts()), site.status()["failed"]) == (2, 0)


@sqlite_only
def test_a_huge_line_is_scored_even_if_no_other_process_starts(open_site, monkeypatch, caplog):
    monkeypatch.setattr(annex, "HUGE_LINE", 20)
    site = open_site(load_model=partial(os._exit, 1))
    site.feed(said("a", [EXPOSURE]))
    assert len(site.alerts()) == 1
    assert "No second process" in caplog.text


def test_threads_claim_different_conversations(db):
    with closing(connect(db)) as database, closing(connect(db)) as other:
        with database.claiming([1, 2, 3], 2) as first:
            with database.claiming([1, 2, 3], 2) as second:
                assert (first, second) == ([1, 2], [3])
            with other.claiming([1, 2], 2) as none:
                assert none == []
        with other.claiming([1, 2, 3], 3) as later:
            assert later == [1, 2, 3]


def test_a_flood_fills_only_its_own_share_of_the_backlog(open_site):
    site = open_site(max_backlog=50)
    flood = [Message("flood", "a", "lol")]
    batches = flood * 200, flood, alerting(), flood + alerting("mixed"), flood
    assert [site.send(batch).status_code for batch in batches] == [202, 429, 202, 202, 429]
    assert site.send([Message(f"c{n}", "a", "lol") for n in range(50)]).status_code == 202
    assert site.send(alerting("new")).status_code == 429


def test_a_small_batch_overtakes_large_ones_which_go_one_at_a_time():
    async def trial():
        gate, begun, let_go = pacing.Pacing(), [], asyncio.Event()

        async def handle(request):
            begun.append(request.size)
            await let_go.wait()

        def send(size):
            request = SimpleNamespace(size=size, body=lambda: asyncio.sleep(0, b" " * size))
            return asyncio.create_task(gate.run(request, handle))

        large = pacing.LARGE_BODY_BYTES + 1
        tasks = [send(size) for size in (large, large, 9)]
        for _ in range(10):
            await asyncio.sleep(0)
        assert sorted(begun) == [9, large]
        let_go.set()
        await asyncio.gather(*tasks)
        assert len(begun) == 3

    asyncio.run(trial())
