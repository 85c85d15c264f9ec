import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from redshank.cli import main


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def extract(*arguments, stdin=None):
    return CliRunner().invoke(main, ["extract", *arguments], stdin, catch_exceptions=False)


def rows(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def phones(entities):
    return [
        (each["start"], each["end"], each["value"]) for each in entities if each["type"] == "phone"
    ]


def test_a_row_for_each_document_in_order():
    given = '{"id": "b", "text": "🚲🔥 call 305-555-0177"}\n{"text": "nothing to see"}\n'
    result = extract("-", "--jsonl", stdin=given)
    first, second = rows(result)
    assert (list(first), first["id"]) == (["id", "entities"], "b")
    assert phones(first["entities"]) == [(8, 20, "+13055550177")]
    assert (second, result.exit_code) == ({"id": "2", "entities": []}, 0)


def test_region():
    (row,) = rows(extract("-", "--jsonl", "--region", "gb", stdin="ring 020 7946 0321"))
    assert phones(row["entities"]) == [(5, 18, "+442079460321")]
    assert extract("-", "--region", "XX", stdin="x").exit_code == 1


def test_spans_point_into_the_text_of_pages_and_tables():
    Path("a.html").write_text("<h1>Bike</h1><p><a href='tel:+12075550116'>Call</a>")
    Path("b.csv").write_text("text,Phone\nSofa,3055550177\n")
    found = rows(extract("a.html", "b.csv", "--text"))
    assert [
        (row["source"], row["text"][start:end])
        for row in found
        for start, end, _ in phones(row["entities"])
    ] == [("a.html", "+12075550116"), ("b.csv", "3055550177")]


def test_contacts_outside_a_json_documents_text_are_kept_apart():
    (row,) = rows(extract("-", "--jsonl", stdin='{"text": "sofa", "phone": 3055550177}'))
    assert phones(row["entities"]) == []
    assert phones(row["field_entities"]) == [(0, 10, "+13055550177")]
    assert row["field_entities"][0]["field"] == "phone"


def test_the_table_is_safe_in_a_terminal():
    result = extract("-", stdin='{"id": "a\\u001b[2J", "text": "call 305-555-0177"}')
    assert result.stdout.splitlines()[2].split() == [
        *("a\\u001b[2J", "phone", "+13055550177", "305-555-0177", "5-17")
    ]


def test_output_is_private_and_replaces_nothing_by_accident():
    Path("a.txt").write_text("call 305-555-0177")
    result = extract("a.txt", "missing.txt", "--jsonl", "--output", "out")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "error: missing.txt" in result.stderr
    assert os.name == "nt" or Path("out").stat().st_mode & 0o077 == 0
    assert extract("missing.txt", "--output", "out").exit_code == 1
    assert "+13055550177" in Path("out").read_text()
    assert extract("a.txt", "--output", "a.txt").exit_code == 1
    assert Path("a.txt").read_text() == "call 305-555-0177"
