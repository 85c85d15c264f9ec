"""Distils the sign head into the screen, which spares the encoder the plainly ordinary messages."""

import random
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from redshank.chat.signs.definitions import RETELLING
from redshank.chat.signs.scorer import Ids
from training.encoder.network import PackedTable, Words
from training.epochs import equal_lengths, fit_every_epoch, quick_products
from training.signs.lines import MODEL_LABELS

PASSING = 0.09
"""The share of ordinary English chat that the encoder still reads."""
_WORD, _HIDDEN = 72, 192
_EPOCHS, _TOKENS, _RATE = 7, 2_500, 4e-3
_SOFTNESS = 1.5
_MISS_WEIGHT = 3.0
_UNMET = 0.15
# The encoder's logits at which a sign is marked, and a retelling starts to count.
_LEVELS = torch.tensor([0.0 if label == RETELLING else -1.5 for label in MODEL_LABELS])


def _with_neighbours(states: Tensor, gap: int) -> Tensor:
    padded = functional.pad(states, (0, 0, gap, gap))
    return torch.cat([padded[:, : -2 * gap], states, padded[:, 2 * gap :]], dim=2)


class Screen(nn.Module):
    """Two convolutions that see seven tokens, and a small head on their peaks.

    Every product is a plain linear layer, so that it exports as integers, which add up exactly.
    """

    rows: Tensor

    def __init__(self, rows: Tensor) -> None:
        super().__init__()
        self.register_buffer("rows", rows[:, None])
        self.words: nn.Module = nn.Identity()
        self.near = nn.Linear(3 * _WORD, _HIDDEN)
        self.narrow = nn.Linear(_HIDDEN, _HIDDEN // 2)
        self.far = nn.Linear(3 * _HIDDEN // 2, _HIDDEN)
        self.hidden = nn.Linear(2 * _HIDDEN, _HIDDEN)
        self.head = nn.Linear(_HIDDEN, len(MODEL_LABELS))

    def leanings(self, words: Tensor) -> Tensor:
        near = self.near(_with_neighbours(words, 1)).relu()
        far = self.far(_with_neighbours(self.narrow(near), 2)).relu()
        peaks = torch.cat([near.amax(1), far.amax(1)], dim=1)
        leanings: Tensor = self.head(self.hidden(peaks).relu())
        return leanings

    def forward(self, input_ids: Tensor) -> Tensor:
        words = self.words(functional.embedding(input_ids, self.rows)[..., 0])
        return self.leanings(words).amax(dim=1, keepdim=True)


def distil(
    words: Words, taught: Mapping[Ids, NDArray[np.float32]], ends: Ids, checkpoint: Path
) -> Screen:
    """`words` has the encoder's vector for each token, and `ends` its two special tokens.

    The screen's vectors are a projection of those, so a word that it has never met reads like
    its synonyms in any language. A word that it has met also has a correction of its own.
    """
    torch.manual_seed(0)
    table = words.vectors()
    table = functional.layer_norm(table - table.mean(dim=0), table.shape[1:])
    screen, projection = Screen(words.rows), nn.Linear(table.shape[1], _WORD, bias=False)
    own = nn.Embedding.from_pretrained(torch.zeros(len(table), _WORD), False, sparse=True)

    def batches(rng: random.Random) -> list[list[Ids]]:
        return equal_lengths(taught, lambda ids: len(ids) + 2, _TOKENS, rng)

    def loss(batch: list[Ids]) -> Tensor:
        rows, places = words.rows[_tensor(batch, ends)].unique(return_inverse=True)
        # Now and then a word goes without its correction, as a word that it never met will.
        corrections = own(rows) * (torch.rand(len(rows), 1) > _UNMET)
        vectors = functional.embedding(places, projection(table[rows]) + corrections)
        targets = torch.from_numpy(np.array([taught[ids] for ids in batch]))
        with quick_products():
            leanings = screen.leanings(vectors)
        return _loss(leanings.float(), (targets - _LEVELS) / _SOFTNESS) / 256

    dense = [*projection.parameters(), *screen.parameters()]
    optimisers = [
        torch.optim.AdamW(dense, _RATE, weight_decay=0.05, fused=True),
        torch.optim.SparseAdam(list(own.parameters()), 0.015, betas=(0.5, 0.95), eps=1e-4),
    ]
    parts = nn.ModuleList([projection, own, screen])
    fit_every_epoch(parts, optimisers, _EPOCHS, batches, loss, checkpoint)
    # With fewer numbers to a byte, a device export would pass its limit.
    screen.words = PackedTable((projection(table) + own.weight).detach(), group=4)
    return screen


def set_bar(screen: Screen, ordinary: Sequence[Ids], ends: Ids) -> None:
    """Shift the scores so that PASSING of these stretches, which it has not learned, reach 0."""
    with torch.no_grad():
        scores = torch.cat([screen(_tensor(texts, ends)) for texts in _by_length(ordinary)])
        screen.head.bias -= scores.quantile(1 - PASSING)


def _by_length(texts: Iterable[Ids]) -> list[list[Ids]]:
    return [list(group) for _, group in groupby(sorted(texts, key=len), len)]


def _tensor(texts: Sequence[Ids], ends: Ids) -> Tensor:
    return torch.from_numpy(np.array([(ends[0], *ids, ends[1]) for ids in texts]))


def _loss(leanings: Tensor, targets: Tensor) -> Tensor:
    """The squared error teaches how far an ordinary line is from each sign."""
    chances = functional.binary_cross_entropy_with_logits(
        leanings, targets.sigmoid(), pos_weight=torch.tensor(_MISS_WEIGHT), reduction="sum"
    )
    return chances + 0.02 * (leanings - targets - np.log(_MISS_WEIGHT)).square().sum()
