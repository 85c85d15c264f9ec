import gzip
import hashlib
import os
import subprocess
import sys

import pytest

from redshank.readers import Reading
from tests.readers.helpers import json_lines, read_all, saved, texts, zipped

CHAT = "14/03/2024, 10:00 - Ann: hello\n"
TELEGRAM = '{"messages": [{"from_id": "user1", "text": '
ENTITIES = '<!DOCTYPE smses [<!ENTITY a "aaaaaaaa"><!ENTITY b "&a;&a;&a;&a;&a;&a;">]>'


def test_strays_are_counted_and_media_is_not_opened(tmp_path):
    members = {
        "export/_chat.txt": CHAT,
        "export/photo.JPG": CHAT.replace("hello", "opened"),
        "export/shopping.txt": "oats\nrice\n",
        "__MACOSX/export/._chat.txt": b"\0\5\26\7\0\2\0\0",
    }
    saved(tmp_path, "export.zip", zipped(members))
    saved(tmp_path, "voice.opus", json_lines("opened"))
    saved(tmp_path, "deep/er/chat.jsonl.gz", gzip.compress(json_lines("packed").encode()))
    saved(tmp_path, "prices.csv", "item,price\noats,2\n")
    messages, account = read_all(tmp_path)
    assert texts(messages) == ["packed", "hello"]
    assert account.left_out == {"media file": 2, "unrecognised file": 3}
    assert not account.problems
    assert "prices.csv" in account.notices[0]


def test_the_source_is_the_file_on_disk(tmp_path):
    path = saved(tmp_path, "export.zip", zipped({"_chat.txt": CHAT}))
    ((_, source),) = Reading([path])
    assert source.file == str(path)
    assert source.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()


def nested(depth):
    return zipped({"inner.zip": nested(depth - 1)} if depth > 1 else {"_chat.txt": CHAT})


BAD_FILES = {
    "empty.jsonl": (lambda: "", "is empty"),
    "header.csv": (lambda: "author,text\n", "holds no messages"),
    "odd.csv": (lambda: "writer,message\nAnn,hi\n", "no column for the author"),
    "result.json": (lambda: '{"name": "Choir", "ty', "cut short"),
    "other.json": (lambda: '[{"from": "Ann", "body": "hi"}]', "chat export"),
    "noted.json": (lambda: '// mine\n{"messages": [{"content": "hi"}]}', "not valid JSON"),
    "messages.html": (lambda: '<html><div class="from_name">', "Telegram export in HTML"),
    "message_1.html": (lambda: "<html>", "Messenger export in HTML"),
    "sms.xml": (lambda: '<?xml version="1.0"?><smses count="1">', "cut short"),
    "entities.xml": (lambda: f'{ENTITIES}<smses><sms body="&b;"/></smses>', "never expanded"),
    "deep.xml": (lambda: "<smses>" + "<sms>" * 100_000, "nested"),
    "deep.json": (lambda: TELEGRAM + "[" * 100_000, "nested"),
    "deeper.json": (lambda: TELEGRAM + "[" * 200 + "]" * 200 + "}]}", "nested"),
    "skipped.json": (lambda: '{"left_chats": {"list": [], "x": ' + "[" * 100_000, "nested"),
    "long.json": (lambda: TELEGRAM + '"' + "x" * 40_000_000, "16,000,000"),
    "digits.json": (lambda: TELEGRAM + "1" * 10_000 + "}]}", "digits"),
    "cut.parquet": (lambda: b"PAR1\x15\0\0\0", "cut short"),
    "root.zip": (lambda: zipped({"/etc/_chat.txt": CHAT}), "climbs out"),
    "irc.log": (lambda: "[10:00] <ann> hi\n" * 5, "chat log"),
    "book.xlsx": (lambda: zipped({"[Content_Types].xml": ""}), "not a workbook"),
    "cut.zip": (lambda: zipped({"_chat.txt": CHAT})[:-30], "cut short"),
    "cut.gz": (lambda: gzip.compress(json_lines("x").encode())[:-12], "cut short"),
    "bomb.zip": (lambda: zipped({"_chat.txt": CHAT * 600_000}), "250 times"),
    "bomb.gz": (lambda: gzip.compress(CHAT.encode() * 600_000), "250 times"),
    "nested.zip": (lambda: nested(4), "nested"),
    "climbs.zip": (lambda: zipped({"../_chat.txt": CHAT}), "climbs out"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_in_a_folder_is_named_and_the_others_are_read(tmp_path, name):
    content, cause = BAD_FILES[name]
    saved(tmp_path, name, content())
    saved(tmp_path, "z.jsonl", json_lines("good"))
    messages, account = read_all(tmp_path)
    (problem,) = account.problems
    assert texts(messages) == ["good"]
    assert name in problem.file
    assert cause in problem.problem
    assert account.left_out["unreadable file"] == 1


def test_a_path_with_nothing_to_read_is_a_problem(tmp_path):
    photo = saved(tmp_path, "photos/a.jpg", b"\xff\xd8\xff\0")
    paths = [tmp_path / "missing", photo.parent, photo]
    assert [problem.file for problem in read_all(*paths)[1].problems] == list(map(str, paths))


def test_a_file_given_twice_is_read_once(tmp_path):
    messages, account = read_all(tmp_path, saved(tmp_path, "chat.jsonl", json_lines("once")))
    assert (texts(messages), account.left_out) == (["once"], {"repeated file": 1})


@pytest.mark.skipif(os.name == "nt", reason="needs pipes and links in the file system")
def test_a_pipe_or_a_loop_in_a_folder_does_not_hang(tmp_path):
    saved(tmp_path, "chat.txt", CHAT)
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "loop").symlink_to(tmp_path)
    assert texts(read_all(tmp_path)[0]) == ["hello"]


def test_reading_json_lines_imports_nothing_heavy(tmp_path):
    code = (
        "import sys; from redshank.readers import read; list(read(sys.argv[1]));"
        "print(*set(sys.argv[2:]) & set(sys.modules))"
    )
    path = saved(tmp_path, "chat.jsonl", json_lines("café"))
    heavy = "chardet numpy onnxruntime sqlite3 openpyxl pyarrow phonenumbers".split()
    assert subprocess.check_output([sys.executable, "-c", code, path, *heavy]).strip() == b""
