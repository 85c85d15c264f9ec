"""The service opens a database that 0.1.0 left, shows all that it held, and goes on from it."""

import os
import shutil
from contextlib import ExitStack

import psycopg
import pytest

from tests.release import visits
from tests.release.programs import STORED, postgres, postgres_programs, recorded, redshank

FOUND = recorded("databases.json")


class Upgraded:
    def __init__(self, db, record):
        self.db, self.record = db, record
        self.seen, self.events = visits.tour(db, record["keys"], record["last_entry"])


@pytest.fixture(scope="module", params=FOUND)
def upgraded(request, tmp_path_factory):
    with ExitStack() as stack:
        if request.param == "sqlite":
            db = shutil.copy(STORED / "databases/redshank.db", tmp_path_factory.mktemp("db"))
        else:
            if postgres_programs() is None:
                give_up = pytest.fail if os.environ.get("CI") else pytest.skip
                give_up("the PostgreSQL tests need its initdb, on PATH or in /usr/lib/postgresql")
            db = stack.enter_context(postgres())
            with psycopg.connect(db) as connection:
                connection.execute((STORED / "databases/redshank.sql").read_bytes())
        yield Upgraded(db, FOUND[request.param])


@pytest.mark.parametrize("part", FOUND["sqlite"]["seen"])
def test_it_shows_what_the_release_showed(upgraded, part):
    assert not visits.differences(upgraded.seen[part], upgraded.record["seen"][part])


def test_what_was_sent_or_imported_before_is_still_a_repeat(upgraded):
    assert upgraded.seen["after repeats"]["received"] == upgraded.seen["status"]["received"]


def test_erased_and_expired_text_does_not_come_back_when_it_is_sent_again(upgraded):
    texts = {
        key: [text for _, text, _ in case["lines"]]
        for key, case in upgraded.seen["going on"].items()
    }
    assert texts["erased"][0] is None
    assert texts["expired"][:6] == [None] * 6


def test_undelivered_events_arrive_under_their_own_ids(upgraded):
    assert len(upgraded.record["undelivered"]) == 10
    assert not visits.differences(upgraded.events, upgraded.record["undelivered"])


def test_a_hold_on_a_chat_with_no_case_still_stops_erasure(upgraded):
    refusal = redshank("erase", "--author", "lee", "--db", upgraded.db, fails=True)
    assert "hold" in refusal.stderr
    redshank("erase", "--conversation", "foreign", "--db", upgraded.db)
