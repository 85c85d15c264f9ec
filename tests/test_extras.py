"""What a command says when the extra that it needs is not installed."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from redshank.cli import main

ROOT = Path(__file__).parents[1]
CHATS = ROOT / "examples/chats.jsonl"
REMEDY = 'pip install ".[parquet]"'


@pytest.fixture
def without_pyarrow(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("command", ["scan", "extract", "link"])
@pytest.mark.parametrize("given", ["in/rows.parquet", "in", "in.zip"])
def test_a_parquet_file_is_never_passed_over(without_pyarrow, command, given):
    Path("in").mkdir()
    Path("in/rows.parquet").write_bytes(b"PAR1\0\0\0\0PAR1")
    Path("in/chats.jsonl").write_bytes(CHATS.read_bytes())
    with zipfile.ZipFile("in.zip", "w") as archive:
        for path in Path("in").iterdir():
            archive.write(path)
    result = CliRunner().invoke(main, [command, given])
    assert result.exit_code == 1
    [line] = [line for line in result.stderr.splitlines() if REMEDY in line]
    assert "rows.parquet" in line


@pytest.mark.parametrize("command", ["scan", "extract", "link"])
def test_parquet_output_is_refused_before_any_reading(without_pyarrow, command):
    result = CliRunner().invoke(main, [command, str(CHATS), "--output", "out.PARQUET"])
    assert result.exit_code == 1
    [line] = result.stderr.splitlines()
    assert line.endswith(REMEDY)
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("missing", "arguments", "extra"),
    [
        ("textblob", ["scan", CHATS, "--model", "cnn"], "cnn"),
        ("torch", ["extract", CHATS, "--model", "tagger-torch"], "train"),
        ("torch", ["evaluate", "training", CHATS, "--folds", "2"], "train"),
        ("fastapi", ["serve"], "serve"),
        ("confluent_kafka", ["serve", "--kafka", "kafka.toml"], "kafka"),
    ],
)
def test_one_line_names_the_extra(missing, arguments, extra):
    program = f"import sys, redshank.cli; sys.modules[{missing!r}] = None; redshank.cli.main()"
    run = subprocess.run(
        [sys.executable, "-c", program, *arguments],
        cwd=ROOT / "tests/release/stored/models",
        capture_output=True,
        encoding="utf-8",
    )
    assert run.returncode == 1
    [line] = run.stderr.splitlines()
    assert line.endswith(f'".[{extra}]"')
