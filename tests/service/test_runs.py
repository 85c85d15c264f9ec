"""The last few messages change how the next one reads, so the stored state holds their words."""

import pytest

from redshank.service.store import retention, schema
from tests.chat.talk import everyday, said
from tests.service.site import erase, expire, sqlite_only
from tests.service.test_scoring import Judge, with_judge

pytestmark = sqlite_only
RUN = said("a", ["what", "school", "do you", "go to"])


def signs(site):
    return [tuple(row.signs or ()) for row in site.rows(schema.messages)]


def backdate(site):
    with site.database.writing() as connection:
        connection.execute(schema.messages.update().values(received_at=1))


def test_a_run_is_read_as_in_one_replay_across_restarts_and_lost_lines(
    open_site, chat_model, monitor
):
    model = with_judge(chat_model, Judge(ValueError, ["hemlock"]))
    site = open_site(model)
    site.feed([RUN[0], *said("a", ["hemlock"])])
    site.send([RUN[1], *said("gone", ["hello."] * 3)])
    with site.database.writing() as connection:
        theirs = schema.messages.c.author == "gone"
        connection.execute(schema.messages.update().where(theirs).values(text=None))
    for piece in RUN[2:]:
        open_site(model).feed([piece])
    replayed = [update.signs for update in monitor.observe_many(RUN)]
    assert [signs(site)[at] for at in (0, 2, 6, 7)] == replayed
    [watch] = site.rows(schema.watches)
    assert watch.cache["recent"][2] == [["a", [piece.text for piece in RUN], 0]]


@pytest.mark.parametrize("way", ["retention", "erasure"])
def test_an_open_run_goes_with_its_lines(site, way):
    site.feed(said("wombat", ["quokka", "numbat"]) + everyday(1, "b"))
    [watch] = site.rows(schema.watches)
    assert "quokka" in str(watch.cache["recent"])
    assert "quokka" not in str((watch.evidence, watch.memory))
    if way == "retention":
        expire(site, 200)
    else:
        assert erase(site, "--author", "wombat").exit_code == 0
        assert b"wombat" not in site.on_disk()
    assert [word for word in (b"quokka", b"numbat") if word in site.stored()] == []


def test_a_sweep_leaves_a_busy_chats_open_run(site, monkeypatch):
    monkeypatch.setattr(retention, "_CACHE_REACH", 3)
    site.feed(said("b", ["quokka."]))
    backdate(site)
    site.feed(said("b", ["ok."] * 3) + RUN[:2])
    recent = site.rows(schema.watches)[0].cache["recent"]
    expire(site, 0)
    assert site.rows(schema.watches)[0].cache["recent"] == recent
    assert b"quokka" not in site.stored()


def test_lines_that_failed_do_not_move_the_cache_past_expired_ones(
    open_site, chat_model, monkeypatch
):
    monkeypatch.setattr(retention, "_CACHE_REACH", 1)
    site = open_site(with_judge(chat_model, Judge(ValueError, ["hemlock"])))
    site.feed(said("a", ["quokka"]))
    backdate(site)
    site.feed(said("a", ["hemlock"] * 3))
    expire(site, 0)
    assert b"quokka" not in site.stored()
