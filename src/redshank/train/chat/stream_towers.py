"""Fits the two towers of a `stream` model: one for lines, one for authors and conversations."""

import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from redshank.chat.methods.stream_features import Floats
from redshank.chat.methods.stream_network import Scaler
from redshank.train.chat.job import Job
from redshank.train.chat.stream_batches import Batch, grouped
from redshank.train.chat.stream_marks import base_logits, line_loss
from redshank.train.chat.stream_network import TowerNetwork
from redshank.train.fit import Stage, fit, positive_weight

_MESSAGES_IN_BATCH = 256
_MESSAGES_AT_ONCE = 8_192
_FEWEST_STEPS = 15
"""In an epoch. A small data set is gone through several times."""
_SIGN_WEIGHT = 4.0
"""An author tower starts as the built-in policy: a logit of 0 where that would alert."""
_EPOCHS = 8
_LINE_RATE, _AUTHOR_RATE = 0.01, 0.02
_EVERY_MESSAGE = 0.5
"""What all of an author's messages weigh together in the loss, where their peak weighs 1."""
_DUE_BEFORE, _DUE_AFTER = 0.6, 0.8
"""How the weight on an alert fades, for each message away from the first labelled line."""
_STAYING = 0.3
_LINES_FOR_AUTHORS = 2.0

Loss = Callable[[Tensor, Batch], Tensor]


def fit_lines(
    job: Job, train: Sequence[Batch], dev: Sequence[Batch], traits: int, own: int, grams: int
) -> TowerNetwork:
    train, dev = ([chat for chat in part if chat.labelled.any()] for part in (train, dev))
    exclusive = job.levels.exclusive
    network = _network(job, train, traits, own, grams, 1 + len(job.levels.lines), included=False)
    targets = torch.cat([chat.targets[chat.labelled] for chat in train]).numpy()
    network.output.bias.data = base_logits(targets, exclusive)

    def loss(logits: Tensor, batch: Batch) -> Tensor:
        return line_loss(logits[batch.labelled], batch.targets[batch.labelled], exclusive)

    _fit(job, "lines", network, train, dev, loss, loss, _LINE_RATE)
    return network


def fit_authors(
    job: Job, train: Sequence[Batch], dev: Sequence[Batch], traits: Scaler, grams: int
) -> TowerNetwork:
    """Train the author tower. Its second output, whether the line has a label, only serves to teach
    the notes."""
    width = len(traits.centre)
    network = _network(job, train, width, width, grams, 2, included=True)
    if scale := float(traits.matrix[0, 0]):
        network.output.weight.data[0, 0] = _SIGN_WEIGHT / scale / network.seen_scale[0]
        network.output.bias.data[0] = _SIGN_WEIGHT * (float(traits.centre[0]) - 1)
    labels = [suspect.label for chat in train for suspect in chat.suspects]
    weight = positive_weight(sum(labels), len(labels) - sum(labels))
    network.output.bias.data[1] = -2

    def judged(logits: Tensor, batch: Batch) -> Tensor:
        return _suspect_losses(logits[:, 0], batch, weight)

    def loss(logits: Tensor, batch: Batch) -> Tensor:
        losses = judged(logits, batch)
        total = losses.sum() / max(len(losses), 1)
        if job.levels.lines and (known := batch.labelled).any():
            lines = line_loss(logits[known, 1:], batch.targets[known, :1], exclusive=False)
            total = total + _LINES_FOR_AUTHORS * lines.mean()
        return total

    dev = [chat for chat in dev if chat.suspects]
    _fit(job, "authors", network, train, dev, loss, judged, _AUTHOR_RATE)
    return network


def _suspect_losses(logits: Tensor, batch: Batch, weight: float) -> Tensor:
    """Each labelled author's loss. A label covers the whole chat, and the telling part may start
    late: so the peak counts most.

    Every message also counts a little, so that an alert comes early and rests on more than a line.
    """
    losses = [logits[:0]]
    for rows, label in batch.suspects:
        own = logits[rows]
        if label:
            loss = weight * _missing_loss(own, batch.targets[rows, 0])
        else:
            alarms = functional.softplus(own)
            loss = alarms.max() + _EVERY_MESSAGE * alarms.mean()
        losses.append(loss[None])
    return torch.cat(losses)


def _missing_loss(logits: Tensor, marked: Tensor) -> Tensor:
    """The loss for missing an author. A positive author should alert at about their first labelled
    line, and stay high after it. With no such line, an alert is more and more due as the chat goes
    on."""
    misses = functional.softplus(-logits.cummax(dim=0).values)
    places = torch.arange(len(logits), device=logits.device)
    if marked.any():
        since = places - marked.int().argmax()
        due = torch.where(since < 0, _DUE_BEFORE, _DUE_AFTER) ** since.abs()
        lapses = functional.softplus(-logits[since >= 0]).mean()
    else:
        due, lapses = ((places + 1) / len(logits)) ** 2, logits.new_zeros(())
    return misses[-1] + _EVERY_MESSAGE * (misses * due).sum() / due.sum() + _STAYING * lapses


def _network(
    job: Job,
    train: Sequence[Batch],
    traits: int,
    own: int,
    grams: int,
    outputs: int,
    included: bool,
) -> TowerNetwork:
    torch.manual_seed(job.options.seed)
    context = "context" not in job.options.without
    return TowerNetwork(train[0].features.shape[1], traits, own, grams, outputs, included, context)


def _fit(
    job: Job,
    name: str,
    network: TowerNetwork,
    train: Sequence[Batch],
    dev: Sequence[Batch],
    loss: Loss,
    dev_loss: Loss,
    rate: float,
) -> None:
    network.to(job.device)

    def batches(rng: random.Random) -> list[list[Batch]]:
        epoch: list[list[Batch]] = []
        while len(epoch) < _FEWEST_STEPS:
            epoch += grouped(train, _MESSAGES_IN_BATCH, rng)
        return epoch

    def run(measure: Loss, chats: Sequence[Batch]) -> Tensor:
        batch = Batch.join(chats, job.device)
        return measure(network(batch), batch)

    def dev_score() -> float:
        losses = [run(dev_loss, chats) for chats in grouped(dev, _MESSAGES_AT_ONCE)]
        return -float(torch.cat(losses).mean())

    weights = [value for value in network.parameters() if value.dim() > 1]
    biases = [value for value in network.parameters() if value.dim() == 1]
    groups: list[dict[str, Any]] = [{"params": weights}, {"params": biases, "weight_decay": 0}]
    # A large epsilon keeps rare wording from moving as fast as common wording does.
    optimiser = torch.optim.AdamW(
        groups,
        lr=rate,
        eps=1e-4,
        weight_decay=0.05,
        fused=True,
    )
    fit(
        job,
        Stage(name, job.options.epochs or _EPOCHS, patience=4),
        network,
        optimiser,
        batches=batches,
        loss=lambda chats: run(loss, chats).mean(),
        dev_score=dev_score,
    )


def tower_logits(network: TowerNetwork, chats: Sequence[Batch], device: torch.device) -> Floats:
    with torch.no_grad():
        groups = grouped(chats, _MESSAGES_AT_ONCE)
        return np.concatenate([network(Batch.join(group, device)).cpu() for group in groups])
