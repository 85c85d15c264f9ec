import json
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from redshank.chat.model import open_folder
from redshank.cli import main
from redshank.device import export as exporting
from redshank.evaluate.calibration import Calibration, write_calibrated
from redshank.models.folder import write_model_folder
from tests.device import checks

WITHOUT_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "onnx", "safetensors"]))
import redshank.cli
redshank.cli.main()
"""


def export(*arguments):
    return CliRunner().invoke(main, ["export", *map(str, arguments)], catch_exceptions=False)


def refusal(*arguments):
    run = export(*arguments)
    assert run.exit_code == 1
    [line] = run.stderr.splitlines()
    return line


def small_folder(path, kind):
    files = {"old.txt": b"old"}
    write_model_folder(path, files, kind=kind, name="x", labels=[], settings={}, provenance={})
    return path


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_the_whole_folder_fits(exported):
    assert sum(file.stat().st_size for file in exported.rglob("*")) <= 25_000_000


def test_every_network_passes_the_mobile_usability_check(exported, monkeypatch, caplog):
    pytest.importorskip("onnx")
    networks = list(exported.glob("*.onnx"))
    assert len(networks) == 2
    for network in networks:
        caplog.clear()
        monkeypatch.setattr(sys, "argv", ["check", str(network)])
        runpy.run_module("onnxruntime.tools.check_onnx_model_mobile_usability", run_name="__main__")
        assert {record.levelname for record in caplog.records} == {"INFO"}
        # docs/device.md reports these verdicts.
        assert re.findall(r"Model should perform well with .*: (\w+)", caplog.text) == ["NO"] * 6
        assert "should be used with the CPU EP" in caplog.messages[-1]


def test_the_base_install_exports_a_calibrated_model_over_an_earlier_export(exported, tmp_path):
    calibration = Calibration(30.0, 0.01, 0.95, 300, 0, 0)
    model = write_calibrated(open_folder(None), calibration, tmp_path / "model").path
    out = small_folder(tmp_path / "out", "device")
    command = [sys.executable, "-c", WITHOUT_EXTRAS, "export", str(model), "--out", str(out)]
    run = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stderr
    assert "CLIENT.md" in run.stderr
    assert (names(tmp_path), names(out)) == (["model", "out"], names(exported))
    settings = json.loads((tmp_path / "out/manifest.json").read_bytes())["settings"]
    assert settings["policy"]["threshold"] == 30
    ends = {c["name"]: c["messages"][-1] for c in checks.vectors_of(tmp_path / "out")["chats"]}
    assert (ends["several signs"]["named"], ends["an urgent threat"]["named"]) == ([], ["a"])


@pytest.mark.parametrize(
    ("kind", "reason"),
    [
        ("window", "do not fit"),
        ("cnn", "cannot reproduce"),
        ("entities", "entity tagger"),
        ("device", "an export already"),
        ("signs", "bad settings"),
        (None, "no readable manifest.json"),
    ],
)
def test_other_models_are_refused_with_a_reason(tmp_path, kind, reason):
    model = small_folder(tmp_path / "model", kind) if kind else tmp_path / "missing"
    assert reason in refusal(model, "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("kind", ["device", "signs", None])
@pytest.mark.parametrize("make", [Path.touch, Path.mkdir])
def test_a_folder_that_holds_anything_else_is_left_alone(tmp_path, kind, make):
    out = small_folder(tmp_path / "out", kind) if kind else tmp_path
    make(out / "mine")
    before = names(out)
    assert "Choose a new or empty folder" in refusal("--out", out)
    assert names(out) == before


def test_a_model_is_never_replaced_by_its_export(tmp_path):
    model = small_folder(tmp_path / "model", "signs")
    assert "Choose a new or empty folder" in refusal(model, "--out", model)


def test_one_that_is_too_large_leaves_the_earlier_export(tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "MOST_BYTES", 20_000_000)
    out = small_folder(tmp_path / "out", "device")
    assert "the limit is 20,000,000" in refusal("builtin", "--out", out)
    assert names(out) == ["manifest.json", "old.txt"]
