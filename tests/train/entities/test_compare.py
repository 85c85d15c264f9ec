import json
import shutil
import statistics

import pytest
from click.testing import CliRunner

from redshank.cli.compare import compare
from redshank.errors import LabelError, RedshankError
from redshank.report.html.comparison import comparison_text
from tests.taggers import labelled, listings, tiny_encoder, tiny_options, write_doccano

pytest.importorskip("torch")
from redshank.train.entities import compare as study
from redshank.train.entities.pretrained import TaggingEncoder

TEXTS = listings(90)


@pytest.fixture(scope="module")
def encoders(tmp_path_factory):
    return [tiny_encoder(tmp_path_factory.mktemp(name), name) for name in ("bert", "roberta")]


def command(folder, encoders, *more, texts=TEXTS):
    """The figures, and the runs that had to be trained."""
    arguments = ["entities", write_doccano(folder / "data.jsonl", texts), "--json", "--folds=2"]
    arguments += ["--epochs=2", "--learning-rate=0.01", "--batch-size=8", "--curve-points=2"]
    arguments += [f"--out={folder / 'out'}", *(f"--encoder={name}" for name in encoders), *more]
    result = CliRunner().invoke(compare, arguments, catch_exceptions=False)
    trained = [line.partition(", ")[2] for line in result.stderr.splitlines() if line[-1] == ":"]
    return json.loads(result.stdout), trained


@pytest.fixture(scope="module")
def finished(tmp_path_factory, encoders):
    folder = tmp_path_factory.mktemp("finished")
    return folder, *command(folder, encoders)


def test_the_tables_of_the_paper(finished):
    folder, result, trained = finished
    assert len(trained) == 2 * 2 + 1 + 1
    assert result["texts"] + result["test"]["texts"] == len(TEXTS)
    means = {}
    for row in result["encoders"]:
        scores = [fold["validation"]["f1"] for fold in row["folds"]]
        spread = {"mean": statistics.fmean(scores), "deviation": statistics.stdev(scores)}
        assert row["validation"]["f1"] == spread
        means[row["encoder"]] = spread["mean"]
    assert means[result["best"]] == max(means.values()) > 0
    few, every = (point["texts"] for point in result["learning_curve"])
    assert few == every // 2
    assert result["test"]["classes"].keys() == {"Name", "Phone"}
    assert "All (micro)" in comparison_text(result)
    page = (folder / "out" / "comparison.html").read_text(encoding="utf-8")
    assert (page.count("<table>"), page.count("<polyline"), "sofa" in page) == (5, 2, False)


def test_it_resumes_and_repeats_only_what_is_missing(tmp_path, finished, encoders):
    folder, result, _ = finished
    shutil.copytree(folder / "out", tmp_path / "out")
    assert command(tmp_path, encoders) == (result, [])
    # With its quotation marks, since the tagger's record has a hash, in which "f1" can occur.
    runs = [run for run in (tmp_path / "out" / "runs").iterdir() if '"f1"' in run.read_text()]
    min(runs).write_text("{")
    shutil.rmtree(tmp_path / "out" / "tagger")
    again, trained = command(tmp_path, encoders)
    assert (again, len(trained)) == (result, 2)


@pytest.mark.parametrize("change", ["data", "options"])
def test_it_notices_a_change(tmp_path, finished, encoders, change):
    shutil.copytree(finished[0] / "out", tmp_path / "out")
    texts = [labelled("ask ", ("Dev", "Name")), *TEXTS] if change == "data" else TEXTS
    more = ["--curve-points=0", *(["--epochs=1"] if change == "options" else [])]
    trained = command(tmp_path, encoders[:1], *more, texts=texts)[1]
    assert trained[:2] == ["fold 1 of 2:", "fold 2 of 2:"]


def test_no_text_that_is_scored_was_learned_from(encoders):
    for fold in study._divide(TEXTS, 3, tiny_options(encoders[0]), print):
        ids = [text.id for part in (fold.train, fold.dev, fold.validation) for text in part]
        assert sorted(ids) == sorted(text.id for text in TEXTS)


def test_too_few_entities_are_refused_before_training(tmp_path, encoders):
    texts = [labelled(text.text, key=text.id) for text in TEXTS[3:]] + TEXTS[:3]
    with pytest.raises(LabelError, match="fewer --folds"):
        study.compare_entities(texts, encoders, tmp_path, say=pytest.fail)


def test_a_useless_test_file_or_output_is_refused_before_training(tmp_path, encoders):
    with pytest.raises(LabelError, match="test texts have no entities"):
        study.compare_entities(TEXTS, encoders, tmp_path, test=[labelled("a")], say=pytest.fail)
    for option in ("--report", "--output"):
        with pytest.raises(RedshankError, match="Cannot write"):
            command(tmp_path, encoders, f"{option}={tmp_path / 'absent' / 'file'}")
    assert not list((tmp_path / "out").iterdir())


def test_the_tokenizer_table(encoders):
    texts = [labelled("to " * 61 + "to"), labelled("to " * 62 + "to"), labelled("202🔥555 to 😀")]
    rows = [study.tokenizer_figures(TaggingEncoder.open(name), texts) for name in encoders]
    names = ("tokenizer", "context", "truncated", "unknown_tokens")
    assert [[row[name] for name in names] for row in rows] == [
        ["WordPiece", 64, 1, 2],
        ["BPE", 64, 1, 0],
    ]
