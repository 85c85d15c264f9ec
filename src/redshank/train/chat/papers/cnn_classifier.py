"""The classifier of Preuß et al. (2021), figure 1, in torch. Every stage trains one."""

import io
import math
import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from redshank.chat.methods.papers.cnn_network import FILTERS, UNKNOWN, WIDTHS
from redshank.train.chat.job import Job
from redshank.train.fit import Stage, fit, like_lengths, positive_weight

_EMBEDDING = 64
_HIDDEN = 20
_DROPOUT = 0.5
_DEVIATIONS = 5.0
"""A feature counts as at most this far from its mean in training."""
_EPOCHS, _PATIENCE, _BATCH, _RATE = 30, 3, 32, 2e-3
_FEWEST_BATCHES = 16
_PADDED_WORDS = 100_000


class Example(NamedTuple):
    """One training example. The first of `targets` is the class. Any others are learned only where
    that is 1."""

    ids: NDArray[np.int64]
    features: Sequence[float]
    targets: Sequence[float]


class Classifier(torch.nn.Module):
    centre: torch.Tensor
    spread: torch.Tensor
    limit: torch.Tensor

    def __init__(self, words: int, examples: Sequence[Example]) -> None:
        super().__init__()
        features = np.array([example.features for example in examples], dtype=np.float32)
        # A feature that never varied has a meaningless weight, so it is held at 0.
        spread = np.where(features.std(axis=0) > 1e-5, features.std(axis=0), np.inf)
        self.register_buffer("centre", torch.tensor(features.mean(axis=0)))
        self.register_buffer("spread", torch.tensor(spread, dtype=torch.float32))
        self.register_buffer("limit", torch.tensor(_DEVIATIONS))
        self.embedding = torch.nn.Embedding(words + 1, _EMBEDDING, padding_idx=UNKNOWN)
        self.embedding.weight.data *= 0.1
        self.filters = torch.nn.ModuleList(
            torch.nn.Conv1d(_EMBEDDING, FILTERS, width) for width in WIDTHS
        )
        self.hidden = torch.nn.Linear(FILTERS * len(WIDTHS) + features.shape[1], _HIDDEN)
        self.dropout = torch.nn.Dropout(_DROPOUT)
        self.output = torch.nn.Linear(_HIDDEN, len(examples[0].targets))

    def forward(self, examples: Sequence[Example]) -> torch.Tensor:
        device = self.centre.device
        lengths = [len(example.ids) for example in examples]
        # One very long chat must not make the others as long.
        if len(examples) > 1 and len(examples) * max(lengths) > _PADDED_WORDS:
            half = len(examples) // 2
            return torch.cat([self(examples[:half]), self(examples[half:])])
        ids = np.full((len(examples), max(1, *lengths)), UNKNOWN)
        for row, example in zip(ids, examples, strict=True):
            row[: len(example.ids)] = example.ids
        real = torch.tensor(np.arange(ids.shape[1]) < np.array(lengths)[:, None], device=device)
        words = self.embedding(torch.tensor(ids, device=device)).transpose(1, 2)
        strongest = [
            # Padded on the left only, so that no response waits for a later word.
            (filters(functional.pad(words, (width - 1, 0))) * real[:, None]).max(dim=2).values
            for width, filters in zip(WIDTHS, self.filters, strict=True)
        ]
        features = torch.tensor([list(example.features) for example in examples], device=device)
        scaled = ((features - self.centre) / self.spread).clamp(-self.limit, self.limit)
        hidden = self.hidden(torch.cat([torch.cat(strongest, dim=1).relu(), scaled], dim=1))
        # The paper names no activation. With ReLU, the few units that speak for the rare class
        # often die early, and then no score can pass the output's bias.
        logits: torch.Tensor = self.output(self.dropout(hidden.tanh()))
        return logits

    def logits(self, examples: Sequence[Example]) -> torch.Tensor:
        """For any number of examples, in their order."""
        order = sorted(range(len(examples)), key=lambda index: len(examples[index].ids))
        found = torch.zeros(len(examples), self.output.out_features)
        with torch.no_grad():
            for start in range(0, len(order), _BATCH):
                batch = order[start : start + _BATCH]
                found[batch] = self([examples[index] for index in batch]).cpu()
        return found

    def chances(self, examples: Sequence[Example]) -> list[float]:
        return self.logits(examples)[:, 0].sigmoid().tolist()

    def to_bytes(self) -> bytes:
        content = io.BytesIO()
        arrays = {name: value.cpu().numpy() for name, value in self.state_dict().items()}
        np.savez(content, allow_pickle=False, **arrays)
        return content.getvalue()


def class_loss(logits: torch.Tensor, targets: torch.Tensor, weight: float) -> torch.Tensor:
    """Of the first column, with positives weighted, and of the others in the positive rows."""
    positive = torch.tensor(weight, device=logits.device)
    binary = functional.binary_cross_entropy_with_logits
    each = binary(logits[:, 1:], targets[:, 1:], reduction="none").sum(dim=1) * targets[:, 0]
    return binary(logits[:, 0], targets[:, 0], pos_weight=positive) + each.mean()


def fit_classifier(
    job: Job, name: str, words: int, train: Sequence[Sequence[Example]], dev: Sequence[Example]
) -> Classifier:
    """Train a classifier. `train` has the variants of each example, and an epoch takes one of
    each."""
    options = job.options
    torch.manual_seed(options.seed)
    everything = [example for variants in train for example in variants]
    network = Classifier(words, everything).to(job.device)
    positives = sum(variants[0].targets[0] for variants in train)
    weight = positive_weight(positives, len(train) - positives)
    size = options.batch_size or _BATCH
    # With a handful of batches to an epoch, patience would run out before learning began.
    passes = math.ceil(_FEWEST_BATCHES / math.ceil(len(train) / size))

    def batches(rng: random.Random) -> list[list[Example]]:
        chosen = [rng.choice(variants) for variants in train for _ in range(passes)]
        # Batches of like length tend to one class, so lengths are matched only roughly.
        return like_lengths(chosen, lambda one: int(len(one.ids) * rng.uniform(1, 3)), size, rng)

    def loss(logits: torch.Tensor, examples: Sequence[Example]) -> torch.Tensor:
        targets = torch.tensor([list(example.targets) for example in examples])
        return class_loss(logits, targets.to(logits), weight)

    dev = dev or everything
    fit(
        job,
        Stage(name, options.epochs or _EPOCHS, _PATIENCE, decay=False),
        network,
        torch.optim.Adam(network.parameters(), options.learning_rate or _RATE),
        batches=batches,
        loss=lambda batch: loss(network(batch), batch),
        dev_score=lambda: -float(loss(network.logits(dev), dev)),
    )
    return network
