"""Readers added as the docs say: as one file in the package, or by an installed entry point."""

import json
import os
import shutil
import subprocess
import sys
from importlib import invalidate_caches
from pathlib import Path

import pytest

import redshank
from redshank import InputError, RedshankError
from redshank.readers import FORMATS, Reading, ReadOptions, finding
from redshank.readers.documents import DocumentReading
from redshank.readers.mixed import MixedReading
from tests.readers.helpers import read_all, saved, texts

PAGE = (Path(__file__).parents[2] / "docs/adding-a-format.md").read_text("utf-8")
LOBBY = PAGE.split("```python")[1].split("```")[0]
BOARD = """
from redshank.readers.documents import DocumentFormat, Listing

class Board(DocumentFormat):
    name = "board"

    def recognises(self, file, start):
        return start.startswith("BOARD")

    def read(self, file):
        for line in file.read_all().decode().splitlines()[1:]:
            yield Listing("", line)
"""


def lobby_with(method, body):
    return f"{LOBBY}\n    def {method}(self, *given):\n        {body}\n"


@pytest.fixture
def chats(tmp_path):
    posts = {"posts": [{"player_id": 7, "sent_ms": 1_710_410_400_000, "said": "good game"}]}
    (folder := tmp_path / "chats").mkdir()
    saved(folder, "a.json", json.dumps(posts))
    saved(folder, "b.jsonl", json.dumps({"conversation": "c", "author": "a", "text": "hello"}))
    return folder


@pytest.fixture
def install(tmp_path, monkeypatch):
    def installing(code, name="Lobby"):
        (about := tmp_path / "site/outside-1.dist-info").mkdir(parents=True)
        (about / "METADATA").write_text("Metadata-Version: 2.1\nName: outside\nVersion: 1\n")
        (about / "entry_points.txt").write_text(f"[redshank.readers]\nmine = outside:{name}\n")
        (about.parent / "outside.py").write_text(code)
        monkeypatch.syspath_prepend(about.parent)
        invalidate_caches()
        finding._entry_points.cache_clear()

    yield installing
    sys.modules.pop("outside", None)
    finding._entry_points.cache_clear()


def test_the_formats_are_tried_in_order():
    names = [format_.name for format_ in FORMATS]
    assert names[:7] == ["xlsx", "parquet", "sqlite", "sms", "pan12", "ufdr", "jsonl"]
    assert names[-3:] == ["discord-csv", "csv", "whatsapp"]


def test_one_new_file_in_the_package_is_a_reader(tmp_path, chats):
    copy, unneeded = tmp_path / "src/redshank", shutil.ignore_patterns("builtin")
    shutil.copytree(Path(redshank.__file__).parent, copy, ignore=unneeded)
    (copy / "readers/chats/lobby.py").write_text(LOBBY)
    command = [sys.executable, "-m", "redshank", "convert", chats]
    done = subprocess.run(
        command, env={**os.environ, "PYTHONPATH": str(copy.parent)}, capture_output=True, check=True
    )
    assert b"good game" in done.stdout
    assert b"(jsonl, lobby)" in done.stderr


def test_a_chat_plug_in_is_used_by_every_reading_of_chats(install, chats):
    install(LOBBY)
    assert texts(redshank.read(chats)) == ["hello", "good game"]
    assert texts(redshank.read(chats / "a.json", format="lobby")) == ["good game"]
    assert texts(record for record, _ in MixedReading([chats])) == ["hello", "good game"]


@pytest.mark.parametrize("kind", [DocumentReading, MixedReading])
def test_a_document_plug_in_goes_before_plain_text(install, tmp_path, kind):
    install(BOARD, "Board")
    reading = kind([saved(tmp_path, "board.txt", "BOARD\nbike for sale\nsofa for sale")])
    assert texts(reading.strictly()) == ["bike for sale", "sofa for sale"]


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("import no_such_library", "ModuleNotFoundError"),
        ("def", "SyntaxError"),
        ("Lobby = 3", "is not a format class"),
        (LOBBY.replace("def drafts", "def other"), "is not a format class"),
        (LOBBY.replace('"lobby"', '"telegram"'), "the name of another format"),
        (lobby_with("__init__", "1 / 0"), "ZeroDivisionError"),
        (lobby_with("recognises", "raise KeyError(given[1])"), "KeyError in outside.py"),
        (lobby_with("drafts", "raise KeyError('good game')"), "KeyError in outside.py"),
    ],
    ids=range(8),
)
def test_a_broken_plug_in_is_named_and_other_files_are_read(install, chats, code, words):
    install(code)
    messages, account = read_all(chats)
    assert texts(messages) == ["hello"]
    [problem] = (str(each) for each in account.problems if "outside:Lobby" in str(each))
    assert words in problem
    assert "good game" not in problem


def test_a_broken_plug_in_is_only_a_note_if_every_file_was_read(install, chats):
    install("import no_such_library")
    reading = Reading([chats / "b.jsonl"])
    assert texts(reading.strictly()) == ["hello"]
    assert "outside:Lobby" in reading.account.notices[0]
    with pytest.raises(InputError):
        list(redshank.read(chats))
    with pytest.raises(RedshankError, match="no_such_library"):
        Reading([chats], ReadOptions(format="lobby"))
