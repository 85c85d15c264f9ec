import io
import json
import shutil
import sys

import pytest

from redshank.errors import InputError
from redshank.readers import Reading, read
from redshank.records import Message
from tests.readers.helpers import json_lines, read_all, saved, texts


def test_order_and_keys_pass_through(tmp_path):
    rows = [
        {"conversation": " A#1", "author": "007", "text": "late", "time": "2024-03-02T00:00+02:00"},
        {"conversation": "b", "author": "x", "text": "", "author_age": 13, "line_labels": []},
        {"conversation": " A#1", "author": "007", "text": "early", "time": "2024-03-01"},
    ]
    path = saved(tmp_path, "chat.dat", "".join(json.dumps(row) + "\n" for row in rows))
    assert [json.loads(json.dumps(message.to_dict())) for message in read(path)] == rows


def test_keys_mean_the_same_in_every_file_but_not_in_a_table(tmp_path):
    saved(tmp_path, "1.jsonl", json_lines("one"))
    saved(tmp_path, "2.jsonl", json_lines("two"))
    saved(tmp_path, "3.csv", "conversation,author,text\nc,a,three\n")
    (one, two, three), account = read_all(tmp_path)
    assert one.conversation == two.conversation == "c" != three.conversation
    assert account.conversations == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_as_windows_and_pandas_write_it(tmp_path, encoding):
    line = '{"conversation": 7.0, "author": 8, "text": "é\u2028\\ud83d", "author_age": NaN}\r\n\r\n'
    (message,) = read(saved(tmp_path, "chat.jsonl", line.encode(encoding)))
    assert message.to_dict() == {"conversation": "7", "author": "8", "text": "é\u2028\ufffd"}


BAD_LINES = {
    "not valid JSON": b'{"text": "private',
    "not a JSON object": b'["private"]',
    '"author" is missing': b'{"conversation": "c", "text": "private"}',
    '"text" must be': b'{"conversation": "c", "author": "a", "text": ["private"]}',
    "not valid utf-8": b'{"conversation": "c", "author": "a", "text": "private \xff"}',
    "nested": b'{"a":' * 100_000,
    "longer than 1,000,000": json_lines("private" * 150_000).strip().encode(),
    "longer than 16,000,000": b"private " * 2_000_001,
}


@pytest.mark.parametrize("cause", BAD_LINES)
def test_one_bad_line_loses_nothing_else(tmp_path, cause):
    content = json_lines("one").encode() + BAD_LINES[cause] + b"\n" + json_lines("two").encode()
    path = saved(tmp_path, "chat.jsonl", content)
    messages, account = read_all(path)
    (problem,) = account.problems
    assert texts(messages) == ["one", "two"]
    assert (problem.place, account.left_out) == ("line 2", {"bad row": 1})
    assert cause in problem.problem
    assert "private" not in str(problem)
    with pytest.raises(InputError):
        list(read(path))


def test_a_bad_age_does_not_cost_the_message(tmp_path):
    line = '{"conversation": "c", "author": "a", "text": "hi", "author_age": "teen"}'
    messages, account = read_all(saved(tmp_path, "chat.jsonl", line))
    assert texts(messages) == ["hi"]
    assert "author_age" in account.problems[0].problem


def test_many_bad_lines_are_counted_not_listed(tmp_path):
    _, account = read_all(saved(tmp_path, "chat.jsonl", json_lines("one") + "oops\n" * 50))
    assert (len(account.problems), account.unlisted_problems) == (10, 40)


def test_it_is_streamed(monkeypatch):
    content = io.BytesIO(json_lines("hello").encode() * 100_000)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(content))
    assert next(read("-")).text == "hello"
    assert content.tell() < 200_000


def test_the_quick_way_to_read_a_line_equals_the_careful_one(tmp_path, monkeypatch):
    values = ['"a"', '""', '"\\ud83d"', '"\\ude00\\ud83d\\ude00"', '"\t"', '"\\x"', "null", "true"]
    values += ["0", "1", "-1", "2", "7.0", "1e400", "9" * 30, "NaN", "01", "[]", '["age"]', "{}"]
    values += ["[" * 101 + "]" * 101, "9" * 5000, '"' + "x" * 1001 + '"']
    lines = [
        f'{{"conversation": "c", "author": "a", "text": "t", "{name}": {value}}}\n'
        for name in [*Message.__dataclass_fields__, "unknown"]
        for value in values
    ]
    path = saved(tmp_path, "chat.jsonl", "".join(lines))
    monkeypatch.setattr("redshank.readers.account.MAX_PROBLEMS_PER_FILE", len(lines))
    quick = repr(read_all(path))
    monkeypatch.setattr("redshank.readers.chats.message_lines._SMALL_LINE", 0)
    assert repr(read_all(path)) == quick


def _on_days(*days, chat="c".format):
    rows = (
        {"conversation": chat(n), "author": "a", "text": str(day), "time": f"2024-03-{day:02}"}
        for n, day in enumerate(days)
    )
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.mark.parametrize("zipped", [False, True])
def test_numbered_files_are_read_in_the_order_of_their_numbers(tmp_path, zipped):
    (folder := tmp_path / "days").mkdir()
    for day in (1, 2, 10):
        saved(folder, f"day{day}.jsonl", _on_days(day))
    reading = Reading([shutil.make_archive(str(folder), "zip", folder) if zipped else folder])
    assert [message.text for message, _ in reading] == ["1", "2", "10"]
    assert reading.account.notices == []


@pytest.mark.parametrize(
    ("files", "notice"),
    [
        ([_on_days(9, 8, 7, 6)], "runs newest first"),
        ([_on_days(2, 1, 4, 3, 6, 5, chat=lambda n: str(n // 2))], "runs newest first"),
        ([_on_days(9, 8, 7, 6).replace("2024-03-", "17000000"), _on_days(5, 4, 3, 2)], "newest"),
        ([_on_days(10, 11), _on_days(1, chat=str), _on_days(2, 3)], "an earlier part of a chat"),
        ([_on_days(1, 3, 2, 4, 5)], None),
        ([_on_days(9, 8, 7, 6, chat=str)], None),
        ([_on_days(8, 9, 6, 7, 4, 5, 2, 3, chat=lambda n: str(n // 2))], None),
    ],
)
def test_chats_that_run_backwards_in_time_get_a_notice(tmp_path, files, notice):
    reading = Reading([saved(tmp_path, f"{n}.jsonl", rows) for n, rows in enumerate(files)])
    assert list(reading)
    assert [notice in each for each in reading.account.notices] == ([True] if notice else [])
