"""Runs the package's training loop for a recipe, which has a fixed length and no dev set."""

import itertools
import random
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from types import SimpleNamespace

import torch

from redshank.train.checkpoint import Checkpoints
from redshank.train.fit import Batch, Stage, fit
from redshank.train.job import TrainingRun


def fit_every_epoch(
    stage: Stage,
    seed: int,
    network: torch.nn.Module,
    optimiser: torch.optim.Optimizer,
    batches: Callable[[random.Random], Sequence[Batch]],
    loss: Callable[[Batch], torch.Tensor],
) -> None:
    """Train `network` on the CPU, and leave it at its last epoch in eval mode."""
    rising = itertools.count().__next__  # Each epoch then counts as the best so far.
    with tempfile.TemporaryDirectory() as scratch:
        checkpoints = Checkpoints(Path(scratch), stage.name)
        options = SimpleNamespace(seed=seed)
        run = TrainingRun([], [], options, torch.device("cpu"), checkpoints, say=lambda line: None)
        fit(run, stage, network, optimiser, batches=batches, loss=loss, dev_score=rising)
