import gzip
import json
import os
import shutil
import signal
from pathlib import Path

import pyarrow.parquet
import pytest

from tests.cluster.runs import run

EXAMPLES = Path(__file__).parents[2] / "examples"
SPLIT = [{"conversation": "c", "author": "a", "text": text} for text in ("text 207 555", "0116")]
SOFA = {"id": "sofa", "title": "Sofa", "text": "grey, as new", "phone": "207 555 0116"}


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, more in (("chats", SPLIT), ("listings", [SOFA])):
        lines = [(EXAMPLES / f"{name}.jsonl").read_text("utf-8"), *map(json.dumps, more)]
        Path(f"{name}.jsonl").write_text("\n".join(lines), "utf-8")


def without_nulls(value):
    if isinstance(value, dict):
        return {key: without_nulls(each) for key, each in value.items() if each is not None}
    return list(map(without_nulls, value)) if isinstance(value, list) else value


@pytest.mark.parametrize(
    "command",
    [
        "scan chats.jsonl",
        "extract listings.jsonl",
        "extract listings.jsonl --text",
        "link listings.jsonl chats.jsonl --seed 207-555-0116",
        "link listings.jsonl chats.jsonl --all --hub 207-555-0116",
    ],
)
def test_parquet_holds_all_that_json_lines_holds(command):
    run(*command.split(), "--output", "out.PARQUET")
    rows = pyarrow.parquet.read_table("out.PARQUET").to_pylist(maps_as_pydicts="strict")
    for row in rows:
        row.update(row.pop("fields", {}))
        row["group"] = row.pop("set", None) or row.get("group")
    expected = [json.loads(line) for line in run(*command.split(), "--jsonl")[1].splitlines()]
    assert without_nulls(rows) == without_nulls(expected) != []
    assert os.name == "nt" or Path("out.PARQUET").stat().st_mode & 0o077 == 0


def test_the_name_of_the_output_chooses_json_lines():
    for name in ("out.jsonl", "out.jsonl.gz", "out.json.gz"):
        run("link", "listings.jsonl", "--output", name)
    expected = run("link", "listings.jsonl", "--jsonl")[1].encode()
    assert Path("out.jsonl").read_bytes() == expected
    assert gzip.decompress(Path("out.jsonl.gz").read_bytes()) == expected
    assert Path("out.json.gz").read_bytes() == Path("out.jsonl.gz").read_bytes()


@pytest.mark.parametrize("command", ["scan chats", "extract listings", "link listings"])
def test_kill_leaves_no_half_written_output(command, monkeypatch):
    def kill(_):
        assert signal.getsignal(signal.SIGTERM) != signal.SIG_DFL
        signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr("os.fsync", kill)
    assert run(*f"{command}.jsonl --output out".split())[0] == 128 + signal.SIGTERM
    assert sorted(path.name for path in Path().iterdir()) == ["chats.jsonl", "listings.jsonl"]


def test_scan_never_writes_over_its_model():
    Path("model").mkdir()
    Path("model/manifest.json").write_text("{}")
    arguments = "scan chats.jsonl --model model --output model/manifest.json"
    assert "Choose a new name" in run(*arguments.split())[2]


@pytest.mark.parametrize("option", ["--jsonl", "--text"])
def test_link_reads_the_parquet_that_extract_writes(option):
    found = []
    for name in ("out.jsonl", "out.parquet"):
        run("extract", "listings.jsonl", option, "--output", name)
        shutil.move(name, "extracted")
        found.append(run("link", "extracted", "chats.jsonl", "--jsonl")[1])
    assert found[0] == found[1]
    assert '"sofa"' in found[0]


def test_documents_in_parquet_equal_those_in_json_lines():
    rows = [
        json.loads(line) for line in Path("listings.jsonl").read_text("utf-8").split("\n") if line
    ]
    columns = {name: [row.get(name) for row in rows] for each in rows for name in each}
    pyarrow.parquet.write_table(pyarrow.table({**columns, "photo": [b"\xff"] * len(rows)}), "in")
    assert run("extract", "in", "--text")[1] == run("extract", "listings.jsonl", "--text")[1]
    pyarrow.parquet.write_table(pyarrow.table({"price": [1]}), "in")
    assert "has no column for the text" in run("extract", "in")[2]
