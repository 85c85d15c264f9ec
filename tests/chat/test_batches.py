import threading

import pytest

from redshank.chat.batches import MOST_ITEMS, ahead, batches
from redshank.models.turns import aside


def test_batches_keep_the_order_and_are_bounded():
    found = list(batches(range(20_000), lambda _: 1, start_small=True))
    assert [item for batch in found for item in batch] == list(range(20_000))
    assert max(map(len, found)) == MOST_ITEMS
    assert max(map(len, batches(range(100), lambda _: 250_000, start_small=False))) == 2


@pytest.mark.parametrize("count", [0, 1, 2, 30])
def test_working_ahead_gives_what_map_does(count):
    assert list(ahead(str, iter(range(count)))) == list(map(str, range(count)))


def test_one_thread_works_at_a_time_but_several_can_be_aside(monkeypatch):
    monkeypatch.setattr("redshank.models.turns._PATIENCE", 60)
    working, both = threading.Lock(), threading.Barrier(2, timeout=60)

    def work_alone():
        assert working.acquire(blocking=False)
        threading.Event().wait(0.002)
        working.release()

    def work(item):
        work_alone()
        with aside():
            both.wait()
        work_alone()
        return item

    for _ in ahead(work, iter(range(2))):
        work_alone()


def test_a_caller_that_stops_for_good_holds_up_no_thread(monkeypatch):
    monkeypatch.setattr("redshank.models.turns._PATIENCE", 0.01)
    last = threading.Event()
    results = ahead(lambda item: item == 3 and last.set(), iter(range(4)))
    next(results)
    assert last.wait(60)
    results.close()


def test_a_failure_aside_reaches_the_caller():
    def work(item):
        with aside():
            return 1 / item

    with pytest.raises(ZeroDivisionError):
        list(ahead(work, iter([1, 0, 2, 3, 4])))
