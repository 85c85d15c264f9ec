import json
import os
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner

from redshank.cli import main
from redshank.links import CAUTION

EXAMPLE = str(Path(__file__).parents[2] / "examples" / "listings.jsonl")
BIKES = ["bike-101", "bike-117", "bike-140", "bike-166"]
GROUPS = [BIKES, ["room-12", "room-19"], ["room-48", "room-51"], ["tutor-7", "tutor-23"]]


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def link(*arguments, stdin=None):
    return CliRunner().invoke(main, ["link", *arguments], stdin, catch_exceptions=False)


def groups(result):
    return [json.loads(line)["records"] for line in result.stdout.splitlines()]


def write_lines(name, rows):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))


def test_the_example():
    result = link(EXAMPLE, "--jsonl")
    assert (groups(result), result.exit_code) == (GROUPS, 0)
    assert CAUTION in result.stderr
    assert groups(link(EXAMPLE, "--jsonl", "--all")) == [*GROUPS, ["room-12", "room-48"]]
    assert "T1  room-12 (group 2), room-48 (group 3)" in link(EXAMPLE).stdout


@pytest.mark.parametrize("flag", ["--jsonl", "--text"])
def test_the_output_of_extract_links_as_its_input_does(flag):
    extracted = CliRunner().invoke(main, ["extract", EXAMPLE, flag]).stdout
    assert groups(link("-", "--jsonl", stdin=extracted)) == GROUPS


def test_seed():
    assert groups(link(EXAMPLE, "--jsonl", "--seed", "(207) 555 0116")) == [BIKES]
    alone = link(EXAMPLE, "--jsonl", "--seed", "206-555-0193")
    assert groups(alone) == [] and "on tutor-31" in alone.stderr
    absent = link(EXAMPLE, "--jsonl", "--seed", "212-555-0100")
    assert groups(absent) == [] and "read as phone +12125550100" in absent.stderr


def test_chats_and_documents_in_one_folder():
    Path("in").mkdir()
    said = [("ann", "my number is 207 555"), ("ann", "0116"), ("bob", "thanks")]
    write_lines("in/a.jsonl", ({"conversation": "c", "author": a, "text": t} for a, t in said))
    write_lines("in/b.jsonl", [{"id": "post", "author": "dee", "text": "call 207-555-0116"}])
    Path("in/c.csv").write_text("id,user,title,text\nrow,eve,Bike,call 207-555-0116\n")
    Path("in/d.csv").write_text("author,author name,text\nfay,Fay,call 207-555-0116\n")
    Path("in/e.txt").write_text(
        "14/03/2025, 10:00 - Gus: call 207-555-0116\n14/03/2025, 10:01 - Hal: ok\n"
    )
    result = link("in", "--jsonl")
    (row,) = map(json.loads, result.stdout.splitlines())
    assert [each.partition("#")[0] for each in row["records"]] == [
        "ann",
        "post",
        "row",
        "fay",
        "Gus",
    ]
    parts = [(each["line"], each["written"]) for each in row["evidence"][0]["mentions"][:2]]
    assert parts == [(1, "207 555"), (2, "0116")]
    assert "2 documents, 6 messages." in result.stderr


def test_a_chat_log_is_not_taken_for_one_document():
    Path("log.txt").write_text("<ann> call 207-555-0116\n<bob> call 305-555-0177\n" * 3)
    result = link("log.txt")
    assert result.exit_code == 1 and "looks like a chat log" in result.stderr


def test_an_export_that_cannot_be_read_does_not_pass_for_a_stray_file():
    Path("result.json").write_text('{\n"messages": [\n{"who": "Ann", "body": "hi"}\n]}')
    result = link(".", EXAMPLE)
    assert result.exit_code == 1 and "looks like a chat export" in result.stderr


def test_a_workbook_can_hold_a_chat_or_listings():
    for name, header in (("chat.xlsx", "conversation"), ("ads.xlsx", "title")):
        book = openpyxl.Workbook()
        book.active.append([header, "author", "text"])
        book.active.append(["Bikes", "ann", "call 207-555-0116"])
        book.save(name)
    (found,) = groups(link("chat.xlsx", "ads.xlsx", "--jsonl"))
    assert sorted(each.partition("#")[0] for each in found) == ["1", "ann"]


def test_a_hub_is_reported_and_can_be_overruled():
    texts = (f"Call 207-555-01{n:02}, or try 800-555-0100" for n in range(100))
    write_lines("a.jsonl", ({"text": text} for text in texts))
    result = link("a.jsonl", "--jsonl")
    assert groups(result) == [] and "+18005550100 is a hub on 100 records" in result.stderr
    assert len(groups(link("a.jsonl", "--jsonl", "--not-hub", "800 555 0100"))[0]) == 100


def test_a_sites_number_is_shown_with_its_records():
    ids = [f"ad{n}" for n in range(20)]
    texts = (f"Text 207-555-01{n:02}. Posted on AdBoard, 305-555-0100" for n in range(20))
    write_lines(
        "a.jsonl", ({"id": id_, "text": text} for id_, text in zip(ids, texts, strict=True))
    )
    table = link("a.jsonl").stdout
    assert "Group" not in table and set(ids) <= set(table.replace(",", " ").split())
    assert json.loads(link("a.jsonl", "--all").stdout)["found_on"] == ids


@pytest.mark.parametrize("flag", ["--output", "--csv", "--graphml", "--report"])
def test_outputs_are_private_and_never_replace_inputs(flag):
    assert link(EXAMPLE, flag, "out").exit_code == 0
    written = Path("out").read_bytes()
    assert CAUTION.encode() in written
    assert os.name == "nt" or Path("out").stat().st_mode & 0o077 == 0
    for inputs in ("out", ".", "missing"):
        assert link(inputs, flag, "out").exit_code == 1
    assert Path("out").read_bytes() == written
