"""Faults while scoring: none may lose or double anything, or block another message."""

import contextlib
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from unittest.mock import Mock

import pytest
from sqlalchemy import insert, select, update
from sqlalchemy.exc import IntegrityError

from redshank import Message
from redshank.chat.judge import Judgement
from redshank.service.delivery.webhook import Webhook
from redshank.service.running import Service
from redshank.service.store import inbox, lanes, outbox, retention, schema, work
from redshank.service.store.opening import connect
from tests.chat.talk import EXPOSURE, FIVE, everyday, said
from tests.service.site import alerting, run

WAITING = select(schema.backlog.c.conversation_id)


class Judge:
    """Raises `error` on any text in `poison`. It decides nothing, so the signs still alert."""

    labels = ()
    remembers_text = True
    signs_level = None

    def __init__(self, error=None, poison=()):
        self.error, self.poison = error, poison

    def encode(self, messages, signs):
        if any(message.text in self.poison for message in messages):
            raise self.error(messages[0].text)
        return signs

    def memory(self, saved=None):
        return self

    def step(self, message, encoded, context):
        return Judgement(0.0)

    def to_dict(self):
        return {}


class Death(BaseException):
    """Nothing catches it, as with a segmentation fault."""


def with_judge(model, judge):
    return replace(model, judge=judge, judge_id="test", decides=False, name="other 1")


def begin(connection):
    return work.begin(connection, list(connection.scalars(WAITING)), 400, lanes.BULK)


def alert_line(monitor, messages):
    return monitor.observe_many(messages)[-1].alert_line


@pytest.mark.parametrize("error", [ValueError, Death])
def test_a_poison_message_costs_only_its_own_line(open_site, chat_model, monitor, caplog, error):
    site = open_site(with_judge(chat_model, Judge(error, ["hemlock"])))
    chat = [*alerting()[:1], Message("c", "a", "hemlock", id="m2"), *alerting()[1:]]
    site.send(alerting("before") + chat + alerting("after"))
    for _ in range(10):
        with contextlib.suppress(Death):
            site.score()
    status = site.status()
    assert (status["pending"], status["failed"]) == (0, 1)
    assert [(one["conversation"], one["line"], one["id"]) for one in status["failures"]] == [
        ("c", 2, "m2")
    ]
    line = alert_line(monitor, alerting())
    found = {alert["conversation"]: alert["alert_line"] for alert in site.alerts()}
    assert found == {"before": line, "c": line + 1, "after": line}
    assert "Line 2" in caplog.text
    assert not any(text in caplog.text for text in ("hemlock", FIVE[0]))


def test_kills_at_each_start_get_no_innocent_line_given_up(open_site, monkeypatch):
    site = open_site()
    site.send(alerting() + alerting("other"))
    # The test takes each process's turn itself, and kills it as soon as it has begun a round.
    monkeypatch.setattr(Service, "_run", lambda *_: None)
    for _ in range(12):
        young = open_site().service
        monkeypatch.setattr(young._scoring, "run", Mock(side_effect=Death))
        with young.running(), contextlib.suppress(Death):
            young.score_round()
    site.score()
    assert (site.status()["pending"], site.status()["failed"], len(site.alerts())) == (0, 0, 2)


def test_one_crash_does_not_slow_what_follows(site):
    site.send(said("a", [""] * 100))
    with site.database.writing() as connection:
        begin(connection)
    site.send(said("a", [""] * 100))
    assert [site.service.score_round() for _ in range(3)] == [True, True, False]


def test_a_model_that_fails_on_everything_loses_nothing(open_site, chat_model):
    class Everything:
        def __contains__(self, _):
            return True

    judge = Judge(MemoryError)
    site = open_site(with_judge(chat_model, judge))
    site.send(alerting())
    judge.poison = Everything()
    for _ in range(8):
        with pytest.raises(MemoryError):
            site.score()
    judge.poison = ()
    site.score()
    assert (site.status()["failed"], len(site.alerts())) == (0, 1)


def test_a_damaged_state_is_reported_and_blocks_no_other_chat(site):
    site.feed(everyday(2))
    with site.database.writing() as connection:
        connection.execute(update(schema.watches).values(evidence={"people": 7}))
    site.feed(everyday(1) + alerting("other"))
    status = site.status()
    assert [one["error"] for one in status["failures"]] == ["StateError"]
    assert (status["not_assessed"], status["cases"]["open"]) == (1, 1)


def test_state_marks_case_and_outbox_commit_together(open_site, monkeypatch):
    site = open_site(targets=[Webhook("http://127.0.0.1:1", "A" * 32)])
    site.send(alerting())
    announce = outbox.announce

    def die_at_the_last_moment(*arguments):
        announce(*arguments)
        raise Death

    with monkeypatch.context() as patch, pytest.raises(Death):
        patch.setattr(outbox, "announce", die_at_the_last_moment)
        site.score()
    tables = schema.watches, schema.cases, schema.outbox
    assert [len(site.rows(table)) for table in tables] == [0, 0, 0]
    assert not any(row.signs for row in site.rows(schema.messages))
    site.score()
    assert [len(site.rows(table)) for table in tables] == [1, 1, 1]


def test_a_commit_that_fails_leaves_no_lock_behind(open_site):
    site, other = open_site(), open_site()
    with pytest.raises(IntegrityError), site.database.writing() as connection:
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql("PRAGMA defer_foreign_keys=ON")
        connection.execute(insert(schema.facets).values(facet=b"of no case", case_id=7))
    other.feed(alerting("other"))
    site.feed(alerting())
    assert len(site.alerts()) == 2


def test_work_that_another_process_has_overtaken_is_thrown_away(site):
    site.send(alerting())
    with site.database.writing() as connection:
        jobs = begin(connection)
    stale = site.service._scoring.run(jobs)
    site.score()
    site.send(everyday(3))
    site.service._save(stale)
    assert site.status()["pending"] == 3
    site.score()
    assert [alert["messages"] for alert in site.alerts()] == [8]


@pytest.mark.parametrize("target", [("--author", "gone"), ("--conversation", "c")])
def test_an_erasure_during_scoring_is_not_undone(site, target):
    site.send([*everyday(1), Message("c", "gone", EXPOSURE)])
    with site.database.writing() as connection:
        jobs = begin(connection)
    stale = site.service._scoring.run(jobs)
    assert run("erase", "--db", site.db, *target, "--overrule-cases").exit_code == 0
    site.service._save(stale)
    site.score()
    assert b"gone" not in site.stored()
    assert (site.alerts(), site.status()["pending"], site.status()["failed"]) == ([], 0, 0)


def test_processes_claim_different_conversations(postgres):
    with contextlib.closing(connect(postgres.new_database())) as database:
        with database.claiming([1, 2, 3], 2) as first, database.claiming([1, 2, 3], 2) as second:
            assert (first, second) == ([1, 2], [3])
        with database.claiming([1, 2, 3], 3) as later:
            assert later == [1, 2, 3]


def test_a_new_model_keeps_cases_and_resumes_conversations(open_site, chat_model, monitor):
    old = open_site()
    old.feed(alerting("cased") + alerting()[:1])
    new = open_site(with_judge(chat_model, Judge()))
    new.feed(alerting()[1:] + everyday(2, conversation="cased"))
    line = alert_line(monitor, alerting())
    assert [(a["conversation"], a["alert_line"], a["model"]) for a in new.alerts()] == [
        ("cased", line, chat_model.name),
        ("c", line, "other 1"),
    ]


def test_shadow_mode_counts_and_opens_nothing_until_it_ends(open_site):
    site = open_site(shadow=True, targets=[Webhook("http://127.0.0.1:1", "A" * 32)])
    site.feed(alerting() + said("a", [EXPOSURE], "u") + everyday(3, conversation="quiet"))
    site.feed(everyday(1))
    status = site.status()
    assert [status[name] for name in ("shadow_alerts", "shadow_urgent", "undelivered")] == [2, 1, 0]
    assert site.alerts() == []
    assert [alert["conversation"] for alert in open_site().alerts()] == ["u", "c"]


def test_racing_senders_scorers_and_sweeps_keep_each_chat_in_order(open_site):
    services = [open_site().service for _ in range(2)]
    chats = [f"c{number}" for number in range(8)]
    turns = [[replace(alerting(key)[n], id=str(n)) for key in chats] for n in range(len(FIVE))]

    def work_on(seed):
        service, rng = services[seed % 2], random.Random(seed)
        for turn in turns:
            batch = [(one, inbox.identity(one)) for one in rng.sample(turn, len(turn))]
            with service.database.writing() as connection:
                inbox.receive(connection, batch)
            service.score_round()
            if seed == 0:
                retention.sweep(service.database, 1e12)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work_on, range(4)))
    site = open_site()
    site.score()
    assert [row.signs for row in site.rows(schema.messages)] == [
        [sign] for _ in chats for sign in ("age", "image_request", "secrecy", "isolation", "gift")
    ]
    assert [alert["messages"] for alert in site.alerts()] == [len(FIVE)] * len(chats)
    assert site.rows(schema.subjects)[0].open_cases == len(chats)
