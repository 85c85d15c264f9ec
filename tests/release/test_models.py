"""Model folders that 0.1.0 wrote give the results that it gave."""

import json
import shutil

import pytest

from tests.release import talk, visits
from tests.release.programs import STORED, json_lines, recorded, redshank, write_lines

MODELS = STORED / "models"
FOUND = recorded("models.json")


@pytest.mark.parametrize("name", ["signs", *visits.TRAINED])
def test_a_chat_model_gives_the_same_results(name, tmp_path):
    assert any(result["alert"] for result in FOUND[name].values())
    assert not visits.differences(visits.scanned(MODELS / name, tmp_path), FOUND[name])


@pytest.mark.parametrize("name", visits.TAGGERS)
def test_a_tagger_finds_the_same_spans(name):
    if name == "tagger-torch":
        pytest.importorskip("torch")
    assert not visits.differences(visits.tagged(MODELS / name), FOUND[name])


def test_a_tagger_still_serves_extract(tmp_path):
    write_lines(tmp_path / "ads.jsonl", [{"id": "1", "text": talk.LISTINGS[0]}])
    run = redshank(
        "extract", tmp_path / "ads.jsonl", "--jsonl", "--model", MODELS / visits.TAGGERS[0]
    )
    [listing] = json_lines(run.stdout)
    found = [(entity["type"], entity["value"]) for entity in listing["entities"]]
    assert found == [("Name", "Ana"), ("Phone", "+12025550143")]


def test_a_model_still_knows_its_training_chats(tmp_path):
    rows = [
        {"conversation": key, **talk.line(key, talk.EVERYDAY[0]), "conversation_label": 0}
        for key in ("c0-1", "unseen")
    ]
    write_lines(tmp_path / "test.jsonl", rows)
    run = redshank(
        "evaluate", "chat", tmp_path / "test.jsonl", "--model", MODELS / "stream", "--json"
    )
    assert json.loads(run.stdout)["overlap"]["conversations"] == ["c0-1"]


@pytest.mark.parametrize("name", ["signs", "stream"])
def test_a_model_exports_in_place_of_the_releases_export(name, tmp_path):
    shutil.unpack_archive(MODELS / "device.tar.xz", tmp_path, filter="data")
    earlier = json.loads((tmp_path / "manifest.json").read_bytes())
    assert earlier["settings"]["client_format"] == 1
    redshank("export", MODELS / name, "--out", tmp_path)
    assert json.loads((tmp_path / "manifest.json").read_bytes())["settings"]["method"] == name


def test_a_calibration_can_be_made_again_in_its_place(tmp_path):
    out = shutil.copytree(MODELS / "signs", tmp_path / "mine")
    week = {f"c{at}": (talk.chatter("a", "b"), []) for at in range(60)}
    write_lines(tmp_path / "week.jsonl", talk.halves(week)[0])
    budget = ["--false-alarms", "5%", "--model", MODELS / "stream"]
    redshank("calibrate", tmp_path / "week.jsonl", *budget, "--out", out)
    assert visits.scanned(out, tmp_path)["sold"]["author"] == "sal"
