import _thread
import os
import random
from contextlib import closing
from pathlib import Path

import pytest

from redshank import scratch
from redshank.scratch import DiskDict, Shelf
from tests.readers.helpers import json_lines, read_all, saved


@pytest.fixture(autouse=True)
def little_memory(monkeypatch):
    monkeypatch.setattr(scratch, "KEYS_IN_MEMORY", 2)


def test_a_dict_on_disk_equals_one_in_memory():
    rng, plain = random.Random(0), {}
    with DiskDict() as on_disk:
        for number in range(200):
            key, other = rng.choices(["", "1", "01", "é", "\ud83d", "a\0b", "a"], k=2)
            on_disk[key] = plain[key] = number
            assert on_disk.get(other) == plain.get(other)
        assert (on_disk.count(), sorted(on_disk.values())) == (7, sorted(plain.values()))


def test_keys_on_disk_are_counted_once_and_kept_apart(tmp_path):
    saved(tmp_path, "1.jsonl", "".join(json_lines("hi", conversation=key) for key in "abcdeabcde"))
    saved(tmp_path, "2.csv", "conversation,author,text\n" + "".join(f"{k},x,1\n" for k in "axyz"))
    saved(tmp_path, "3.csv", "conversation,author,text\nx,other,2\n")
    messages, account = read_all(tmp_path)
    keys = [message.conversation for message in messages[10:]]
    assert [(key[0], "#" in key) for key in keys] == list(
        zip("axyzx", [1, 0, 0, 0, 1], strict=True)
    )
    assert account.conversations == 10


@pytest.mark.skipif(not Path("/proc/self/fd").is_dir(), reason="looks at open files as Linux does")
def test_a_shelfs_file_is_private_and_has_no_name():
    def unnamed():
        links = [link for link in Path("/proc/self/fd").iterdir() if link.exists()]
        return {link for link in links if link.stat().st_nlink == 0}

    before = unnamed()
    with Shelf() as shelf:
        for number in range(100):
            shelf.add((-number,), os.urandom(100_000))
        assert [link.stat().st_mode & 0o077 for link in unnamed() - before] == [0]
    assert unnamed() == before


def test_ctrl_c_ends_a_long_query():
    seen = []
    query = """WITH RECURSIVE n(i) AS (SELECT coalesce(press(), 0) UNION ALL SELECT i + 1 FROM n)
        SELECT count(see(i)) FROM (SELECT i FROM n LIMIT 500000)"""
    with closing(scratch.scratch_database("")) as database:
        # Neither function runs Python code, which would notice the signal by itself.
        database.create_function("press", 0, _thread.interrupt_main)
        database.create_function("see", 1, seen.append)
        with pytest.raises(KeyboardInterrupt), scratch.disk_errors():
            database.execute(query)
    assert 0 < len(seen) < 100_000
