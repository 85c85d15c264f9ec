"""Fine-tunes the whole pretrained encoder, for both heads."""

import random
from collections.abc import Iterator
from pathlib import Path

from torch import Tensor
from torch.nn import functional

from training.encoder.lessons import Lessons
from training.encoder.network import SharedNetwork
from training.loop import Arrays, Batch, Task, batched, by_depth, fit
from training.recipe import Stage
from training.signs.sources import LABELLED

NAMES_SHARE = 0.22
HEAD_RATE, WORD_RATE = 2e-3, 3e-4
_TOKENS_IN_A_LINE, _TOKENS_TO_A_NAME = 22, 8
"""Losses are sums over a fixed count, so that a line counts the same in any batch."""


def per_line(loss: Tensor, stage: Stage) -> Tensor:
    return loss.sum() * (_TOKENS_IN_A_LINE / stage.tokens)


def per_name(loss: Tensor, stage: Stage) -> Tensor:
    return loss.sum() * (_TOKENS_TO_A_NAME / stage.tokens)


def smoothed(chances: Tensor) -> Tensor:
    """No label is certain, and a certain one would drive a logit on for ever."""
    return 0.985 * chances + 0.0005


def sign_loss(logits: Tensor, chances: Tensor, stage: Stage) -> Tensor:
    errors = functional.binary_cross_entropy_with_logits(
        logits.float(), smoothed(chances), reduction="none"
    )
    return per_line(errors, stage)


def name_loss(logits: Tensor, labels: Tensor, stage: Stage) -> Tensor:
    errors = functional.cross_entropy(logits.flatten(0, 1), labels.flatten(), reduction="sum")
    return per_name(errors, stage)


def fit_teacher(network: SharedNetwork, lessons: Lessons, stage: Stage, checkpoint: Path) -> None:
    def signs(rng: random.Random) -> Iterator[Arrays]:
        return batched((example for _, example in lessons.signs(LABELLED, rng)), stage.tokens, rng)

    def names(rng: random.Random) -> Iterator[Arrays]:
        return batched(lessons.names(rng), stage.tokens, rng)

    def for_signs(batch: Batch) -> dict[str, Tensor]:
        logits = network.head(network.vectors(batch["ids"]))
        return {"signs": sign_loss(logits, batch["chances"], stage)}

    def for_names(batch: Batch) -> dict[str, Tensor]:
        logits = network.names(network.states(batch["ids"]))
        return {"names": name_loss(logits, batch["labels"], stage)}

    rates = by_depth(network.encoder.encoder.layer, stage.rate)
    rates += (network.encoder.embeddings, WORD_RATE), (network.head, HEAD_RATE)
    tasks = Task(signs, for_signs, 1 - NAMES_SHARE), Task(names, for_names, NAMES_SHARE)
    fit(network, [*rates, (network.names, HEAD_RATE)], tasks, stage, checkpoint)
