import json
import sys

import pytest
from click.testing import CliRunner

from redshank.cli import main
from redshank.output import json_line
from tests.papers import bicycle_chats, few_trials  # noqa: F401

pytest.importorskip("torch")


def run(*args):
    return CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)


def saved(path, chats):
    path.write_text("".join(json_line(line.to_dict()) for chat in chats for line in chat.messages))
    return path


def test_a_model_from_several_files_is_run_by_scan(tmp_path):
    files = [
        saved(tmp_path / f"{name}.jsonl", bicycle_chats(6, ord(name), name)) for name in "abdt"
    ]
    out = tmp_path / "new" / "model"
    result = run("train", "chat", *files[:2], "--dev", files[2], "--out", out, "--epochs", 3)
    assert (result.exit_code, result.stdout) == (0, "")
    assert "Training on 12 conversations, with 6 for dev" in result.stderr
    assert "bicycle" not in result.stderr
    rows = map(json.loads, run("scan", files[3], "--model", out, "--jsonl").stdout.splitlines())
    assert {row["conversation"] for row in rows if row["alert"]} == {"t0", "t3"}


@pytest.mark.parametrize(
    ("extra", "problem"),
    [
        ('{"conversation": "c0", "author": \n', "line"),
        ('{"conversation": "c0", "author": "x", "text": "", "conversation_label": 0}\n', "both"),
        ('{"conversation": "c1", "author": "x", "text": "", "author_label": 1}\n', "agree"),
    ],
)
def test_bad_input_stops_it_before_training(tmp_path, extra, problem):
    file = saved(tmp_path / "train.jsonl", bicycle_chats(6))
    file.write_text(file.read_text() + extra)
    result = run("train", "chat", file, "--out", tmp_path / "model")
    assert result.exit_code == 1
    assert problem in result.stderr
    assert "Training on" not in result.stderr
    assert list(tmp_path.iterdir()) == [file]


def test_the_data_cannot_be_replaced_by_the_model(tmp_path):
    file = saved(tmp_path / "train.jsonl", bicycle_chats(6))
    (tmp_path / "manifest.json").write_text("{}")
    for out in (tmp_path, file):
        result = run("train", "chat", file, "--out", out)
        assert result.exit_code == 1
        assert "Choose a new or empty folder" in result.stderr
    assert file.exists()


def test_without_the_extra_it_says_what_to_install(tmp_path, monkeypatch):
    for name in [name for name in sys.modules if name.startswith("redshank.train")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "torch", None)
    result = run("train", "chat", "x.jsonl", "--out", tmp_path)
    assert result.exit_code == 1
    assert result.stderr.startswith('error: Training needs the "train" extra')
