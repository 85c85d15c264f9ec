import json
from pathlib import Path

import pyarrow.parquet
import pytest

from redshank.cluster.documents import Extract
from redshank.contacts.tagging import names
from redshank.readers.documents import Listing
from redshank.records import Source
from tests.cluster.runs import chats, run
from tests.readers.helpers import saved
from tests.taggers import tiny_tagger

HERE = Path()
LISTINGS = Path(__file__).parents[2] / "examples/listings.jsonl"
ROWS = [
    {"id": "a", "title": "Sofa", "text": "ask Ana on 207-555-0116", "phone": "3055550177"},
    {"id": "a", "title": None, "text": "Bruno has it, call 202-555-0143", "phone": None},
]


@pytest.fixture
def documents():
    saved(HERE, "in/0.jsonl", LISTINGS.read_bytes() + b'oops\n{"text": "202-555-0143 \\ud83d"}\n')
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(ROWS), "in/2.parquet")


@pytest.mark.parametrize("output", ["--text", "--doccano", "--region=GB"])
def test_extract_gives_what_one_process_gives(cluster, documents, small_blocks, output):
    alone = run("extract", "in", output)
    assert run("extract", "in", output, *cluster) == alone
    assert (alone[0], "202-555-0143" in alone[1]) == (1, True)


def test_link_gives_what_one_process_gives(cluster, documents, small_blocks):
    parts = ("my snap is mossygecko", "_88", "or text 207 555", "0116")
    lines = [{"conversation": "c", "author": who, "text": text} for who in "ab" for text in parts]
    saved(HERE, "in/1.jsonl", chats(0) + b"oops\n" + "\n".join(map(json.dumps, lines)).encode())
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(lines), "in/3.parquet")
    saved(
        HERE, "in/4.jsonl", '{"id": "e", "entities": [{"type": "phone", "value": "+12075550116"}]}'
    )
    alone = run("link", "in", "--all")
    assert run("link", "in", "--all", *cluster) == alone
    groups = [set(json.loads(line).get("records", ())) for line in alone[1].splitlines()]
    assert any(group >= {"a", "a#2", "b", "e"} for group in groups)


def test_both_use_a_trained_tagger(cluster, documents, tmp_path):
    model = tiny_tagger(tmp_path).relative_to(tmp_path)
    for command in ("link", "extract"):
        alone = run(command, "in", "--jsonl", "--model", model)
        assert run(command, "in", "--jsonl", "--model", model, *cluster) == alone
    assert '"type": "Name"' in alone[1]


def test_a_worker_finds_names_on_one_thread(monkeypatch):
    asked = []
    monkeypatch.setattr(names, "find_names_many", lambda _, threads: asked.append(threads) or [[]])
    job = Extract("US", None, "labelled")
    _, packed = job.packed(Listing("a", "a grey sofa"))
    assert len(list(job.entries(None, [(0, packed, Source("in"))]))) == 1
    assert asked == [1]
