"""Distils the sign encoder into the screen, which spares it the plainly ordinary messages."""

import random
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from redshank.chat.signs.definitions import RETELLING
from redshank.chat.signs.scorer import Ids
from redshank.train.fit import Stage
from training.epochs import fit_every_epoch
from training.signs.lines import MODEL_LABELS

PASSING = 0.22
"""The share of ordinary chat that the encoder still reads. At this, no development line is lost."""
_WORD, _HIDDEN = 40, 160
_EPOCHS, _BATCH, _RATE = 9, 256, 4e-3
_SOFTNESS = 1.5
_MISS_WEIGHT = 3.0
# The encoder's logits at which a sign is marked, and a retelling starts to count.
_LEVELS = torch.tensor([-1.0 if label == RETELLING else -1.7 for label in MODEL_LABELS])


def _with_neighbours(states: Tensor, gap: int) -> Tensor:
    padded = functional.pad(states, (0, 0, gap, gap))
    return torch.cat([padded[:, : -2 * gap], states, padded[:, 2 * gap :]], dim=2)


class Screen(nn.Module):
    """Two convolutions that see seven tokens, and a small head on their peaks.

    Every product is a plain linear layer, so that it exports as integers, which add up exactly.
    """

    def __init__(self, vocabulary: int) -> None:
        super().__init__()
        self.words = nn.Embedding(vocabulary, _WORD).requires_grad_(False)
        self.near = nn.Linear(3 * _WORD, _HIDDEN)
        self.narrow = nn.Linear(_HIDDEN, _HIDDEN // 2)
        self.far = nn.Linear(3 * _HIDDEN // 2, _HIDDEN)
        self.hidden = nn.Linear(2 * _HIDDEN, _HIDDEN)
        self.head = nn.Linear(_HIDDEN, len(MODEL_LABELS))

    def leanings(self, words: Tensor) -> Tensor:
        near = self.near(_with_neighbours(words, 1)).relu()
        far = self.far(_with_neighbours(self.narrow(near), 2)).relu()
        return self.head(self.hidden(torch.cat([near.amax(1), far.amax(1)], dim=1)).relu())

    def forward(self, input_ids: Tensor) -> Tensor:
        return self.leanings(self.words(input_ids)).amax(dim=1, keepdim=True)


def distil(words: Tensor, taught: Mapping[Ids, NDArray[np.float32]], ends: Ids) -> Screen:
    """`words` has the encoder's vector for each token, and `ends` its two special tokens.

    The screen's vectors are a projection of those, so a word that it has never met reads like
    its synonyms.
    """
    torch.manual_seed(0)
    words = functional.layer_norm(words - words.mean(dim=0), words.shape[1:])
    screen, projection = Screen(len(words)), nn.Linear(words.shape[1], _WORD, bias=False)
    groups = [
        (_tensor(texts, ends), torch.tensor(np.array([taught[ids] for ids in texts])))
        for texts in _by_length(taught)
    ]

    def batches(rng: random.Random) -> list[tuple[Tensor, Tensor]]:
        shuffler = torch.Generator().manual_seed(rng.getrandbits(63))
        cut = [
            (ids[rows], targets[rows])
            for ids, targets in groups
            for rows in torch.randperm(len(ids), generator=shuffler).split(_BATCH)
        ]
        return rng.sample(cut, len(cut))

    def loss(batch: tuple[Tensor, Tensor]) -> Tensor:
        ids, targets = batch
        tokens, places = ids.unique(return_inverse=True)
        with torch.autocast("cpu", dtype=torch.bfloat16):
            vectors = functional.embedding(places, projection(words[tokens]))
            leanings = screen.leanings(vectors).float()
        return _loss(leanings, (targets - _LEVELS) / _SOFTNESS) / _BATCH

    both = nn.ModuleList([projection, screen])
    learned = [p for p in both.parameters() if p.requires_grad]
    optimiser = torch.optim.AdamW(learned, _RATE, weight_decay=0.05, fused=True)
    fit_every_epoch(Stage("screen", _EPOCHS), 0, both, optimiser, batches, loss)
    screen.words.weight.data = projection(words).detach()
    return screen.eval()


def set_bar(screen: Screen, ordinary: Sequence[Ids], ends: Ids) -> None:
    """Shift the scores so that PASSING of these stretches, which it has not learned, reach 0."""
    with torch.no_grad():
        scores = torch.cat([screen(_tensor(texts, ends)) for texts in _by_length(ordinary)])
        screen.head.bias -= scores.quantile(1 - PASSING)


def _by_length(texts: Iterable[Ids]) -> list[list[Ids]]:
    return [list(group) for _, group in groupby(sorted(texts, key=len), len)]


def _tensor(texts: Sequence[Ids], ends: Ids) -> Tensor:
    return torch.tensor([(ends[0], *ids, ends[1]) for ids in texts])


def _loss(leanings: Tensor, targets: Tensor) -> Tensor:
    """The squared error teaches how far an ordinary line is from each sign."""
    chances = functional.binary_cross_entropy_with_logits(
        leanings, targets.sigmoid(), pos_weight=torch.tensor(_MISS_WEIGHT), reduction="sum"
    )
    return chances + 0.02 * (leanings - targets - np.log(_MISS_WEIGHT)).square().sum()
