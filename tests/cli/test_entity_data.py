import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from redshank.cli import main
from redshank.corpora.annotations.offsets import UNITS
from redshank.corpora.entities import read_labelled


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    labels = ["Phone Number"] * 34 + ["Venmo", "Cashapp", "Pornhub", "Email"]
    rows = [
        {"text": f"😀 post{n} ok", "label": [[3, 7 + len(str(n)), label]]}
        for n, label in enumerate(labels)
    ]
    save("all.jsonl", rows)


def save(name, rows):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))


def run(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


def test_counts_and_conversion():
    result = run("corpus entities all.jsonl --merge paper --merge Email= --json -o ours.jsonl")
    counts = json.loads(result.stdout)["all.jsonl"]
    assert counts["classes"] == {"Phone Number": 34, "Username (Other)": 3}
    assert (counts["texts"], counts["texts_without_entities"]) == (38, 1)
    first = json.loads(Path("ours.jsonl").read_text("utf-8").splitlines()[0])
    assert first["entities"] == [{"start": 2, "end": 7, "type": "Phone Number"}]


def test_split():
    result = run("corpus split all.jsonl --merge paper --out data")
    parts = [read_labelled(f"data/{name}.jsonl") for name in ("train", "dev", "test")]
    assert sum(map(len, parts)) == 38
    assert ["Username", "(Other)", "1", "1", "1"] in map(str.split, result.stdout.splitlines())
    assert "test has no Email" in result.stderr
    assert "from another split" in run("corpus split all.jsonl --dev 0 --out data").stderr
    assert "also an input" in run("corpus split data/train.jsonl --out data").stderr


@pytest.mark.parametrize("unit", UNITS)
def test_pre_annotations_read_back_least_certain_first(unit):
    sure, doubtful = "👍🏽\r\n😀 call 202-555-014③ or 2️⃣02 555 014️⃣4️⃣", "\0 call 555-0143"
    save("in.jsonl", [{"text": text} for text in ("nothing", sure, " ", doubtful)])
    result = run(f"extract in.jsonl --doccano --offsets {unit} -o out.jsonl")
    texts = read_labelled("out.jsonl", unit)
    assert [text.id for text in texts] == ["4", "2", "1"]
    marked = [text.text[each.start : each.end] for text in texts for each in text.entities]
    assert marked == ["555-0143", "202-555-014③", "2️⃣02 555 014️⃣4️⃣"]
    assert "left out 1 document with no text" in result.stderr


def test_the_built_in_decoders_can_be_scored():
    entity = {"start": 7, "end": 19, "type": "TEL", "value": "+12025550143"}
    save(
        "gold.jsonl",
        [{"text": "", "entities": []}, {"text": "😀 call 202-555-0143", "entities": [entity]}],
    )
    run("extract gold.jsonl --jsonl -o found.jsonl")
    command = "evaluate entities gold.jsonl --predictions found.jsonl"
    assert "never in the gold: phone" in run(command).stderr
    scored = run(f"{command} --merge phone=TEL --json")
    assert not scored.stderr
    result = json.loads(scored.stdout)
    figures = {
        "correct": 1,
        "incorrect": 0,
        "partial": 0,
        "missing": 0,
        "spurious": 0,
        "support": 1,
    }
    figures |= dict.fromkeys(("precision", "recall", "f1", "strict_f1", "value_f1"), 1.0)
    assert result == {**figures, "texts": 2, "classes": {"TEL": figures}}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("corpus entities all.jsonl --offsets codepoints", "Give --offsets utf16"),
        ("corpus entities all.jsonl --merge Venmo", "OLD=NEW"),
        ("corpus entities all.jsonl --merge A=B --merge B=A", "in a circle"),
        ("corpus entities absent.jsonl", "cannot be read"),
        ("corpus split all.jsonl --out d --test 0.6 --dev 0.6", "less than 1"),
        ("evaluate entities all.jsonl", "either --model or --predictions"),
        ("evaluate entities all.jsonl --model .", "no readable manifest"),
        ("evaluate entities all.jsonl --predictions p --report all.jsonl", "also an input"),
        ("extract all.jsonl --jsonl --offsets utf16", "--offsets goes with --doccano"),
        ("link all.jsonl --model absent", "no readable manifest"),
    ],
)
def test_mistakes(line, message):
    result = run(line)
    assert result.exit_code
    assert message in result.stderr


def test_entities_under_a_taggers_labels_link_by_what_they_are():
    handle = {"value": "wren.mends", "start": 0, "end": 10}
    kinds = [{"type": "snapchat", "platform": "instagram"}, {"type": "IG"}, {"type": "snapchat"}]
    save("found.jsonl", [{"entities": [handle | kind]} for kind in [*kinds, {"type": "Name"}]])
    assert json.loads(run("link found.jsonl --jsonl").stdout)["records"] == ["1", "2"]


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("paper usernameother=Handle", {"Handle": 3}),
        ("venmo=Pay paper", {"Pay": 1, "Username (Other)": 2}),
        ("Venmo=Cashapp cashapp=Pay Pornhub=pornhub", {"Pay": 2, "pornhub": 1}),
    ],
)
def test_rules_chain_and_overrule_the_papers(rules, expected):
    options = " ".join(f"--merge {rule}" for rule in f"{rules} Email= PhoneNumber=".split())
    result = run(f"corpus entities all.jsonl --json {options}")
    assert json.loads(result.stdout)["all.jsonl"]["classes"] == expected


def test_a_rule_that_one_file_needs_is_no_slip():
    save("more.jsonl", [{"text": "a", "label": [[0, 1, "Day"]]}])
    notes = run("corpus entities all.jsonl more.jsonl --merge Day=Date --merge Vemno=").stderr
    assert notes == "note: found no label Vemno to merge.\n"
