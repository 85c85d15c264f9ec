import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import redshank
from redshank.cli import main
from tests.taggers import listings, tiny_tagger


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return str(tiny_tagger(tmp_path_factory.mktemp("tagger")))


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def save(name, rows):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return name


def test_extract_keeps_the_labels_and_gives_values(model):
    text = "ask Carla or call 202-555-0143 on monday"
    (row,) = run("extract", save("in.jsonl", [{"text": text}]), "--model", model, "--jsonl")
    found = [(text[e["start"] : e["end"]], e["type"], e["value"]) for e in row["entities"]]
    assert found == [("Carla", "Name", "Carla"), ("202-555-0143", "Phone", "+12025550143")]
    assert [each.to_dict() for each in redshank.extract(text, model=model)] == row["entities"]


def test_link_uses_the_taggers_spans_and_loses_nothing_without_them(model):
    texts = ["the order 202-555-0143 is blue", "call 202-555-0143", *["wren@example.com"] * 2]
    save("in.jsonl", [{"text": text} for text in texts])

    def groups(*arguments):
        return sorted(group["records"] for group in run("link", *arguments, "--jsonl"))

    assert groups("in.jsonl") == [["3", "4"]]
    assert groups("in.jsonl", "--model", model) == [["1", "2"], ["3", "4"]]
    run("extract", "in.jsonl", "--model", model, "--add", "all", "--jsonl", "-o", "out.jsonl")
    assert groups("out.jsonl") == [["1", "2"], ["3", "4"]]


def test_evaluating_a_model_is_evaluating_what_extract_prints(model):
    save("gold.jsonl", [text.to_dict() for text in listings(20, 5)])
    (direct,) = run("evaluate", "entities", "gold.jsonl", "--model", model, "--json")
    assert direct["strict_f1"] > 0.8
    for form in ("--jsonl", "--text", "--doccano"):
        run("extract", "gold.jsonl", "--model", model, form, "-o", "out.jsonl")
        scored = run("evaluate", "entities", "gold.jsonl", "--predictions", "out.jsonl", "--json")
        assert scored == [direct]


def test_a_forgotten_merge_is_noted(model):
    save("gold.jsonl", [{"text": "ask Ana", "label": [[4, 7, "Nick"]]}])
    command = ["evaluate", "entities", "gold.jsonl", "--model", model]
    assert "unknown to the tagger: Nick." in CliRunner().invoke(main, command).stderr
    assert not CliRunner().invoke(main, [*command, "--merge", "Nick=Name"]).stderr
