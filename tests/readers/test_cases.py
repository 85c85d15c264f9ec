"""The sample exports, each beside the messages that it holds, in every way that it can be given."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from redshank.cli import main
from tests.readers.helpers import read_all, saved, zipped

CASES = Path(__file__).parent / "cases"
NAMES = sorted(path.name.removesuffix(".expected.jsonl") for path in CASES.glob("*.expected.jsonl"))
FORMATS = {"instagram": "meta", "messenger": "meta"}


def converted(*args, stdin=None):
    result = CliRunner().invoke(main, ["convert", *map(str, args)], stdin, catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return [
        {
            "author": row.get("author_name", row["author"]),
            "time": row["time"].removesuffix("Z"),
            "text": row["text"],
        }
        for row in map(json.loads, result.stdout.split("\n")[:-1])
    ]


@pytest.mark.parametrize("name", NAMES)
def test_a_case_gives_its_messages(tmp_path, name):
    path = CASES / name
    lines = (CASES / f"{name}.expected.jsonl").read_text("utf-8").strip().split("\n")
    expected = [json.loads(line) for line in lines]
    files = [path] if path.is_file() else filter(Path.is_file, path.rglob("*"))
    members = {f"top/{each.relative_to(CASES).as_posix()}": each.read_bytes() for each in files}
    app = name.partition("_")[0]
    format_ = "discord-csv" if app == "discord" and path.suffix == ".csv" else FORMATS.get(app, app)
    archive = saved(tmp_path, "export.zip", zipped(members))
    assert converted(path) == expected
    assert converted(path, "--format", format_) == expected
    assert converted(archive) == expected
    assert converted(path, archive) == expected
    assert converted("-", stdin=(path if path.is_file() else archive).read_bytes()) == expected


@pytest.mark.parametrize("name", ["convokit_corpus", "slack_export"])
def test_an_exports_other_files_are_known(name):
    assert "unrecognised file" not in read_all(CASES / name)[1].left_out


def test_all_cases_together_stay_apart():
    alone = [read_all(CASES / name)[1] for name in NAMES]
    _, together = read_all(*(CASES / name for name in NAMES))
    assert together.messages == sum(account.messages for account in alone)
    assert together.conversations == sum(account.conversations for account in alone)
