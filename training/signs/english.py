"""Fine-tunes a larger encoder that reads only English, as a teacher for the upper layers."""

import random
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from redshank.chat.signs.scorer import WINDOW
from redshank.models.runtime import usable_cores
from redshank.train.encoders import NamedEncoder
from training.encoder.fit import Batch, Recipe
from training.epochs import equal_lengths, fit_every_epoch, layered_optimiser, quick_products
from training.signs import english_pool
from training.signs.examples import SignLessons
from training.signs.lines import MODEL_LABELS

_FROZEN_LAYERS = 4
_TOKENS, _TOKENS_TO_READ = 320, 1_000
_RATE, _HEAD_RATE = 1e-4, 2e-3


class Reader(nn.Module):
    """A pretrained encoder that gives each text its mean state."""

    def __init__(self, pretrained: str) -> None:
        super().__init__()
        named = NamedEncoder.open(pretrained)
        self.tokenizer = named.tokenizer
        self.encoder = named.load_encoder(add_pooling_layer=False, attention_probs_dropout_prob=0.0)
        self.head: nn.Module = nn.Identity()

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        found: list[list[int]] = self.tokenizer(
            list(texts), truncation=True, max_length=WINDOW + 4
        ).input_ids
        return found

    def forward(self, ids: Tensor) -> Tensor:
        with quick_products():
            states = self.encoder(ids).last_hidden_state
        vectors: Tensor = states.float().mean(dim=1)
        return vectors

    def read(self, texts: Iterable[str]) -> dict[str, Tensor]:
        """Its vector for each text."""
        distinct = list(dict.fromkeys(texts))
        pairs = zip(distinct, self.tokens(distinct), strict=True)
        cut = equal_lengths(pairs, lambda pair: len(pair[1]), _TOKENS_TO_READ, random.Random(0))

        @torch.no_grad()
        def outputs(batch: list[tuple[str, list[int]]]) -> dict[str, Tensor]:
            own, ids = zip(*batch, strict=True)
            return dict(zip(own, self(torch.tensor(ids)), strict=True))

        torch.set_num_threads(1)
        self.eval()
        with ThreadPoolExecutor(usable_cores()) as pool:
            return {text: row for part in pool.map(outputs, cut) for text, row in part.items()}


def english_teacher(lessons: SignLessons, recipe: Recipe, work: Path) -> Reader:
    """A reader whose `head` gives the signs' logits for a vector."""
    torch.manual_seed(recipe.seed)
    teacher = Reader(recipe.english_encoder)
    teacher.head = head = nn.Linear(teacher.encoder.config.hidden_size, len(MODEL_LABELS))
    head.bias.data.fill_(-4.0)
    layers = teacher.encoder.encoder.layer[_FROZEN_LAYERS:]
    teacher.encoder.requires_grad_(False)
    layers.requires_grad_(True)

    def batches(rng: random.Random) -> list[Batch]:
        lines = english_pool.for_teacher(lessons, rng)
        targets = (line.chances for line in lines)
        examples = zip(teacher.tokens([line.text for line in lines]), targets, strict=True)
        cut = equal_lengths(examples, lambda example: len(example[0]), _TOKENS, rng)
        return [Batch(*map(torch.tensor, zip(*each, strict=True))) for each in cut]

    def loss(batch: Batch) -> Tensor:
        logits, smoothed = head(teacher(batch.ids)), 0.98 * batch.targets + 0.0005
        return functional.binary_cross_entropy_with_logits(logits, smoothed, reduction="sum") / 32

    optimiser = layered_optimiser(layers, _RATE, [head], _HEAD_RATE)
    fit_every_epoch(teacher, [optimiser], recipe.english_epochs, batches, loss, work / "english.pt")
    return teacher
