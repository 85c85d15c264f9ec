"""Teaches the exported encoder's upper layers for the last time.

English is learned from the English teacher, and the other languages from their labels and the
encoder's own view. The lower layers stay as they are, since the name head shares them.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from redshank.chat.signs.scorer import WINDOW
from redshank.lang import ENGLISH
from redshank.lang.pieces import Pieces
from redshank.models.runtime import Encoder, Logits, open_session
from training.encoder.fit import Recipe, shift
from training.encoder.upper import UpperLayers
from training.epochs import equal_lengths, fit_every_epoch, layered_optimiser
from training.signs import english_pool
from training.signs.augment import begun, retold
from training.signs.english import Reader
from training.signs.everyday import EverydayLessons
from training.signs.examples import SignLessons
from training.signs.lines import MODEL_LABELS, Line

_NOTABLE_SHARE, _PLAIN_SHARE = 0.3, 0.06
"""The unlabelled lines that the encoder scores highest are all kept, and a few of the rest."""
_TEACHER_SHARE = 0.8
"""The rest is the encoder's own view: they err on different lines."""
_BESIDE_TEACHER, _BESIDE_OWN = 0.2, 0.5
"""How much of a target is the label."""
_SOFTNESS = 1.5
_RETYPED = 0.35
_FOREIGN_MEANINGS = 22_000
_MEANING_WEIGHT = 1.0
_TOKENS, _RATE, _HEAD_RATE = 600, 4e-4, 1e-3


class Views(NamedTuple):
    """What the teachers saw: English lines' logits, and the meaning of texts in any language."""

    logits: list[tuple[Line, Logits]]
    meanings: dict[str, Logits]


class _Example(NamedTuple):
    """A text with its targets, or a batch of them. A `meaning` of zeros teaches nothing."""

    ids: Tensor
    chances: Tensor
    is_foreign: Tensor
    meaning: Tensor


def viewed(lessons: SignLessons, teacher: Reader, encoder: Encoder, recipe: Recipe) -> Views:
    """The teachers read clean text. The encoder then learns the same from it retyped."""
    rng, tokens = random.Random(0), Pieces(encoder.tokenizer).of_text

    def with_own_view(lines: list[Line]) -> list[tuple[Line, Tensor]]:
        short = [line for line in lines if 0 < len(tokens(line.text)) <= WINDOW]
        logits = np.array(encoder.run_many([tokens(line.text) for line in short]))
        return list(zip(short, torch.from_numpy(logits), strict=True))

    rest = with_own_view(list(dict.fromkeys(english_pool.unlabelled(lessons, rng))))
    rest.sort(key=lambda pair: -float(pair[1].max()))
    notable = int(_NOTABLE_SHARE * len(rest))
    pool = with_own_view(english_pool.labelled(lessons)) + rest[:notable]
    pool += (pair for pair in rest[notable:] if rng.random() < _PLAIN_SHARE)
    taught = teacher.read(line.text for line, _ in pool)
    foreign = [line for line in lessons.written if line.language != ENGLISH]
    meant = [line for line, _ in pool if line.kind != english_pool.MIXED]
    meant += rng.sample(foreign, _FOREIGN_MEANINGS)
    meanings = Reader(recipe.encoder).read(line.text for line in meant)
    centre = torch.stack(list(meanings.values())).mean(dim=0)
    return Views(
        [(line, own.lerp(taught[line.text], _TEACHER_SHARE).numpy()) for line, own in pool],
        {text: functional.normalize(row - centre, dim=0).numpy() for text, row in meanings.items()},
    )


@dataclass(frozen=True)
class Polishing:
    """What a pass learns from. `encoder` is the one that is being taught, as it was."""

    signs: SignLessons
    everyday: EverydayLessons
    views: Views
    encoder: Encoder

    def batches(self, rng: random.Random) -> list[_Example]:
        tokens, ends = Pieces(self.encoder.tokenizer).of_text, self.encoder.tokenizer.encode("").ids
        nothing = np.zeros_like(next(iter(self.views.meanings.values())))

        def read(line: Line, may_retype: bool) -> list[int]:
            is_retyped = may_retype and rng.random() < _RETYPED
            return tokens(self.signs.varied(line, rng).text if is_retyped else line.text)

        cases = [
            (line, read(line, True), logits, line.chances, _BESIDE_TEACHER * _is_labelled(line))
            for line, logits in self.views.logits
        ]
        rest = [(line, read(line, may), labels) for line, may, labels in self._untaught(rng)]
        rest = [case for case in rest if 0 < len(case[1]) <= WINDOW + 8]
        own = self.encoder.run_many([ids for _, ids, _ in rest])
        cases += (
            (line, ids, logits, labels, _BESIDE_OWN)
            for (line, ids, labels), logits in zip(rest, own, strict=True)
        )
        examples = (
            _Example(
                torch.tensor([ends[0], *ids, ends[1]]),
                torch.tensor(logits / _SOFTNESS).sigmoid().lerp(torch.tensor(labels), share),
                torch.tensor(float(line.language != ENGLISH)),
                torch.tensor(self.views.meanings.get(line.text, nothing)),
            )
            for line, ids, logits, labels, share in cases
            if 0 < len(ids) <= WINDOW + 8
        )
        cut = equal_lengths(examples, lambda example: len(example.ids), _TOKENS, rng)
        return [_Example(*map(torch.stack, zip(*each, strict=True))) for each in cut]

    def _untaught(self, rng: random.Random) -> Iterator[tuple[Line, bool, list[float]]]:
        """Lines that the English teacher has not read, and whether each is still to be retyped."""
        for line, target in self.everyday.targets(rng):
            if line.language != ENGLISH or line.kind in ("identity", "elliptical"):
                yield line, False, target[: len(MODEL_LABELS)]
        for line in self.signs.written:
            if line.language != ENGLISH:
                if line.text in self.views.meanings and rng.random() < 0.6:
                    yield line, True, line.chances
            elif line.signs and rng.random() < 0.12:
                yield (told := retold(line, rng)), True, told.chances
            elif rng.random() < 0.05:
                yield (start := begun(line, rng)), True, start.chances


def polished(network: bytes, polishing: Polishing, recipe: Recipe, work: Path) -> bytes:
    """The exported `network`, taught.

    Two further outputs are learned and then dropped. One says whether a line is outside English,
    and so chooses between the recipe's shifts. The other is the line's meaning, so that the
    vectors, which teams' own models read, keep more than the built-in signs.
    """
    torch.manual_seed(recipe.seed)
    upper = UpperLayers(network, recipe.name_layers)
    lower, width = open_session(upper.lower), upper.head.in_features
    foreign, meaning = nn.Linear(width, 1), nn.Linear(width, width)

    def loss(batch: _Example) -> Tensor:
        [states] = lower.run(None, {"input_ids": batch.ids.numpy()})
        vector = upper(torch.from_numpy(states))
        signs = functional.binary_cross_entropy_with_logits(
            upper.head(vector) / _SOFTNESS, batch.chances, reduction="sum"
        )
        language = (foreign(vector)[:, 0] - batch.is_foreign).square().sum()
        likeness = (functional.normalize(meaning(vector)) * batch.meaning).sum()
        total: Tensor = _SOFTNESS**2 * signs + language - _MEANING_WEIGHT * likeness
        return total / 32

    optimiser = layered_optimiser(upper.layers, _RATE, (upper.head, foreign, meaning), _HEAD_RATE)
    parts, epochs = nn.ModuleList([upper, foreign, meaning]), recipe.polish_epochs
    fit_every_epoch(parts, [optimiser], epochs, polishing.batches, loss, work / "polish.pt")
    shift(upper.head, foreign, recipe.last_shifts)
    return upper.exported()


def _is_labelled(line: Line) -> bool:
    return line.kind != english_pool.MIXED
