import gzip
import hashlib
import io
import json
import sys

import pytest
from click.testing import CliRunner

from redshank.cli import main
from redshank.readers import Reading
from tests.readers.helpers import json_lines, saved, zipped

WHATSAPP = "14/03/2024, 10:00 - Ann added you\n14/03/2024, 10:01 - Ann: Grüße\n"
FILES = {
    "jsonl": json_lines("Grüße").encode(),
    "gzip": gzip.compress(json_lines("Grüße").encode()),
    "csv": "From;Text\r\nAnn;Grüße\r\n".encode("cp1252"),
    "tsv": "From\tText\r\nAnn\tGrüße\r\n".encode("utf-16"),
    "whatsapp": WHATSAPP.encode(),
    "zip": zipped({"_chat.txt": WHATSAPP}),
}


def convert(*args, stdin=None):
    return CliRunner().invoke(main, ["convert", *map(str, args)], stdin, catch_exceptions=False)


@pytest.mark.parametrize("kind", FILES)
def test_standard_input_takes_every_format(kind, monkeypatch):
    result = convert("-", stdin=FILES[kind])
    assert (result.exit_code, json.loads(result.stdout)["text"]) == (0, "Grüße")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FILES[kind])))
    ((_, source),) = Reading(["-"])
    assert source.sha256 == hashlib.sha256(FILES[kind]).hexdigest()


def test_the_account_goes_to_stderr_and_the_output_converts_to_itself(tmp_path):
    result = convert(saved(tmp_path, "chat.txt", WHATSAPP))
    assert result.stderr == (
        "Read 1 file (whatsapp): 1 conversation, 1 message. Left out: 1 system line.\n"
    )
    assert convert("-", stdin=result.stdout).stdout == result.stdout


@pytest.mark.parametrize("content", [None, "", "Dear diary\n", b"\x89PNG\0\0\0\0"])
def test_a_bad_file_is_one_line_and_the_others_are_read(tmp_path, content):
    bad = tmp_path / "bad" if content is None else saved(tmp_path, "bad", content)
    result = convert(bad, saved(tmp_path, "good.txt", WHATSAPP))
    error, _account = result.stderr.splitlines()
    assert error.startswith(f"error: {bad}")
    assert (result.exit_code, json.loads(result.stdout)["text"]) == (1, "Grüße")


def test_reading_options(tmp_path):
    path = saved(tmp_path, "log", "Кто,Что,Когда\nОля,Привет,01/02/24\n".encode("cp1251"))
    options = "--format csv --encoding cp1251 --date-order mdy"
    columns = "--column author=Кто --column text=что --column time=Когда"
    row = json.loads(convert(path, *options.split(), *columns.split()).stdout)
    assert (row["author_name"], row["text"], row["time"]) == ("Оля", "Привет", "2024-01-02")


@pytest.mark.parametrize(
    ("option", "hint"),
    [
        ("--format=irc", "csv, whatsapp"),
        ("--column=colour=A", "author"),
        ("--column=text", "NAME=HEADER"),
        ("--encoding=runes", "utf-8"),
    ],
)
def test_a_bad_option_says_what_would_do(option, hint):
    result = convert("-", option, stdin=WHATSAPP)
    assert result.exit_code != 0
    assert hint in result.stderr


def test_output_replaces_neither_an_input_nor_an_earlier_result_with_nothing(tmp_path):
    chat, output = saved(tmp_path, "in/chat.txt", WHATSAPP), tmp_path / "out.jsonl"
    assert convert(chat, "-o", output).exit_code == 0
    assert convert(tmp_path / "missing", "-o", output).exit_code == 1
    assert json.loads(output.read_text("utf-8"))["text"] == "Grüße"
    assert convert(chat, "-o", chat).exit_code == convert(chat.parent, "-o", chat).exit_code == 1
    assert chat.read_text("utf-8") == WHATSAPP


def test_chat_text_cannot_steer_the_terminal():
    result = convert("-", stdin="author,text\nAnn,\x1b[2J\x9b\u202e\n")
    assert result.stdout.isascii()
    assert json.loads(result.stdout)["text"] == "\x1b[2J\x9b\u202e"
