"""Teaches the exported encoder's upper layers for the last time.

English is learned from the English teacher, and the other languages from their labels and the
encoder's own view. The lower layers stay as they are, since the name head shares them.
"""

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from redshank.chat.signs.scorer import WINDOW, SignScorer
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
from training.signs.lines import CORPORA, MODEL_LABELS, Line

_NOTABLE_SHARE, _PLAIN_SHARE = 0.3, 0.06
"""The unlabelled lines that the encoder scores highest are all kept, and a few of the rest."""
_MIXTURES = 90_000
_TEACHER_SHARE = 0.8
"""The rest is the encoder's own view: they err on different lines."""
_WHEN_REAL, _WHEN_WRITTEN, _BESIDE_OWN = 0.2, 0.5, 0.6
"""How much of a target is the label. A real line's is the least sure."""
_SOFTNESS = 1.5
_RETYPED = 0.35
_FOREIGN_MEANINGS = 22_000
_MEANING_WEIGHT, _GIST_WEIGHT = 1.0, 2.0
_TOKENS, _RATE, _HEAD_RATE = 600, 4e-4, 1e-3


class Views(NamedTuple):
    """What the teachers saw: English lines' logits, the English teacher's vectors behind those,
    and the meaning of texts in any language."""

    logits: list[tuple[Line, Logits]]
    gists: dict[str, Logits]
    meanings: dict[str, Logits]


class _Example(NamedTuple):
    """A text with its targets, or a batch of them. A vector of zeros teaches nothing."""

    ids: Tensor
    chances: Tensor
    is_foreign: Tensor
    gist: Tensor
    meaning: Tensor


def viewed(
    lessons: SignLessons, teacher: Reader, encoder: Encoder, scorer: SignScorer, recipe: Recipe
) -> Views:
    """The teachers read clean text. The encoder then learns the same from it retyped."""
    rng, tokens = random.Random(0), scorer.reader.tokens

    def with_own_view(lines: Iterable[Line]) -> list[tuple[Line, Tensor]]:
        short = [line for line in dict.fromkeys(lines) if 0 < len(tokens(line.text)) <= WINDOW]
        logits = np.array(encoder.run_many([tokens(line.text) for line in short]))
        return list(zip(short, torch.from_numpy(logits), strict=True))

    rest = with_own_view(english_pool.unlabelled(lessons, rng))
    rest.sort(key=lambda pair: -float(pair[1].max()))
    notable = int(_NOTABLE_SHARE * len(rest))
    pool = with_own_view(english_pool.labelled(lessons)) + rest[:notable]
    pool += (pair for pair in rest[notable:] if rng.random() < _PLAIN_SHARE)
    foreign = [line for line in lessons.written if line.language != ENGLISH]
    meant = [*(line for line, _ in pool), *rng.sample(foreign, _FOREIGN_MEANINGS)]
    pool += with_own_view(islice(english_pool.mixtures(lessons, scorer, rng), _MIXTURES))
    gists = teacher.read(line.text for line, _ in pool)
    with torch.no_grad():
        logits = [own.lerp(teacher.head(gists[line.text]), _TEACHER_SHARE) for line, own in pool]
    return Views(
        [(line, row.numpy()) for (line, _), row in zip(pool, logits, strict=True)],
        _directions(gists),
        _directions(Reader(recipe.encoder).read(line.text for line in meant)),
    )


def _directions(vectors: dict[str, Tensor]) -> dict[str, Logits]:
    """Each vector less what they all share, at unit length."""
    rows = torch.stack(list(vectors.values()))
    return dict(zip(vectors, functional.normalize(rows - rows.mean(dim=0)).numpy(), strict=True))


@dataclass(frozen=True)
class Polishing:
    """What a pass learns from. `encoder` is the one that is being taught, as it was."""

    signs: SignLessons
    everyday: EverydayLessons
    views: Views
    encoder: Encoder

    def batches(self, rng: random.Random) -> list[_Example]:
        tokens, ends = Pieces(self.encoder.tokenizer).of_text, self.encoder.tokenizer.encode("").ids
        _, gists, meanings = self.views
        no_gist, no_meaning = np.zeros(_width(gists), "f"), np.zeros(_width(meanings), "f")

        def read(line: Line, may_retype: bool) -> list[int]:
            is_retyped = may_retype and rng.random() < _RETYPED
            return tokens(self.signs.varied(line, rng).text if is_retyped else line.text)

        cases = [
            (line, read(line, True), logits, line.chances, _label_share(line))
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
                torch.from_numpy(gists.get(line.text, no_gist)),
                torch.from_numpy(meanings.get(line.text, no_meaning)),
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

    Three further outputs are learned and then dropped. One says whether a line is outside English,
    and so chooses between the recipe's shifts. One is the English teacher's vector, which says
    more of a line than its logits do. The last is the line's meaning, so that the vectors, which
    teams' own models read, keep more than the built-in signs.
    """
    torch.manual_seed(recipe.seed)
    upper = UpperLayers(network, recipe.name_layers)
    lower, width = open_session(upper.lower), upper.head.in_features
    foreign, meaning = nn.Linear(width, 1), nn.Linear(width, width)
    gist = nn.Linear(width, _width(polishing.views.gists))

    def loss(batch: _Example) -> Tensor:
        [states] = lower.run(None, {"input_ids": batch.ids.numpy()})
        vector = upper(torch.from_numpy(states))
        signs = functional.binary_cross_entropy_with_logits(
            upper.head(vector) / _SOFTNESS, batch.chances, reduction="sum"
        )
        language = (foreign(vector)[:, 0] - batch.is_foreign).square().sum()
        likeness = _MEANING_WEIGHT * (functional.normalize(meaning(vector)) * batch.meaning).sum()
        likeness += _GIST_WEIGHT * (functional.normalize(gist(vector)) * batch.gist).sum()
        total: Tensor = _SOFTNESS**2 * signs + language - likeness
        return total / 32

    further = foreign, meaning, gist
    optimiser = layered_optimiser(upper.layers, _RATE, (upper.head, *further), _HEAD_RATE)
    parts, epochs = nn.ModuleList([upper, *further]), recipe.polish_epochs
    fit_every_epoch(parts, [optimiser], epochs, polishing.batches, loss, work / "polish.pt")
    shift(upper.head, foreign, recipe.last_shifts)
    return upper.exported()


def _label_share(line: Line) -> float:
    if line.kind == english_pool.MIXED:
        return 0
    return _WHEN_REAL if line.kind in CORPORA else _WHEN_WRITTEN


def _width(vectors: dict[str, Logits]) -> int:
    return len(next(iter(vectors.values())))
