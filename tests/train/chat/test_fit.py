import os
import random

import numpy as np
import pytest

from redshank.errors import RedshankError

torch = pytest.importorskip("torch")
from redshank.train import fit  # noqa: E402
from redshank.train.chat import ChatOptions  # noqa: E402
from redshank.train.chat.thresholds import best_threshold  # noqa: E402
from redshank.train.checkpoint import Checkpoints  # noqa: E402
from redshank.train.job import TrainingRun  # noqa: E402

INPUTS = torch.linspace(-1, 1, 24).reshape(12, 2)


def run(folder, stop_at=None, fingerprint="same", scores=None, factor=1.0):
    """The final weights, the progress, and how many steps this call took."""
    torch.manual_seed(0)
    layers = torch.nn.Linear(2, 8), torch.nn.Dropout(0.3), torch.nn.Linear(8, 1)
    network, steps = torch.nn.Sequential(*layers), []

    def loss(rows):
        if len(steps) == stop_at:
            raise KeyboardInterrupt
        steps.append(rows)
        return (network(INPUTS[rows]) - INPUTS[rows, :1]).square().mean() * factor

    checkpoints = Checkpoints(folder, fingerprint)
    progress = fit.fit(
        TrainingRun([], [], ChatOptions(), torch.device("cpu"), checkpoints, lambda line: None),
        fit.Stage("toy", epochs=5, patience=2, decay=scores is None),
        network,
        torch.optim.AdamW(network.parameters(), lr=0.02),
        batches=lambda rng: fit.like_lengths(range(12), lambda row: 0, 3, rng),
        loss=loss,
        dev_score=lambda: scores.pop(0) if scores else -(network(INPUTS) - INPUTS[:, :1]).norm(),
    )
    return torch.cat([value.flatten() for value in network.parameters()]), progress, len(steps)


@pytest.mark.parametrize(("stop_at", "every_step", "left"), [(9, 0, 12), (9, 1, 11), (2, 1, 18)])
def test_resumed_equals_uninterrupted(tmp_path, monkeypatch, stop_at, every_step, left):
    whole = run(tmp_path / "whole")
    if every_step:
        monkeypatch.setattr(fit, "_SECONDS_BETWEEN_SAVES", -1)
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path / "cut", stop_at)
    weights, progress, steps = run(tmp_path / "cut")
    assert torch.equal(weights, whole[0])
    assert (progress, steps) == (whole[1], left)


def test_a_foreign_or_damaged_checkpoint_is_ignored(tmp_path):
    assert run(tmp_path)[2] == 20
    assert run(tmp_path)[2] == 0
    assert run(tmp_path, fingerprint="other data")[2] == 20
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:-40])
    assert run(tmp_path, fingerprint="other data")[2] == 20


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
def test_checkpoints_are_private_and_only_they_are_removed(tmp_path):
    folder = tmp_path / "saved"
    run(folder)
    assert [path.stat().st_mode & 0o077 for path in (folder, *folder.iterdir())] == [0, 0]
    (folder / "notes.txt").touch()
    Checkpoints(folder, "same").remove()
    assert [path.name for path in folder.iterdir()] == ["notes.txt"]


def test_it_stops_early_and_keeps_the_best_epoch(tmp_path):
    weights, progress, _ = run(tmp_path / "a", scores=[1, 3, 2, 2, 9])
    assert (progress.epoch, progress.best_epoch) == (4, 2)
    assert not torch.equal(weights, run(tmp_path / "b", scores=[1, 2, 3, 4, 5])[0])
    assert torch.equal(weights, run(tmp_path / "c", scores=[1, 3, 0, 0])[0])


def test_divergence_is_an_error(tmp_path):
    with pytest.raises(RedshankError, match="diverged"):
        run(tmp_path, factor=float("nan"))


@pytest.mark.parametrize("seed", range(10))
def test_no_threshold_beats_the_chosen_one(seed):
    rng = random.Random(seed)
    scores = np.array([rng.randint(0, 10) / 10 for _ in range(30)])
    truth = np.array([rng.random() < score for score in scores])

    def f1(threshold):
        flagged = scores >= threshold
        return 2 * (flagged & truth).sum() / (flagged.sum() + truth.sum())

    threshold, quality = best_threshold(scores, truth)
    assert f1(threshold) == quality == max(map(f1, scores[scores > 0]))


def test_a_threshold_leaves_room_on_both_sides():
    assert best_threshold([0.1, 0.2, 0.8, 0.9], [0, 0, 1, 1]) == (0.5, 1)
    assert best_threshold([0, 0], [0, 1]) == (0.5, 0)
