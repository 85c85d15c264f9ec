"""Distils the encoder into the screen, which spares it the plainly ordinary messages."""

import random
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from redshank.chat.signs.definitions import RETELLING
from training.encoder.lessons import Lessons
from training.encoder.network import PackedTable
from training.encoder.student import SOFTNESS, Student
from training.encoder.teacher import per_line, smoothed
from training.loop import (
    DEVICE,
    PAD,
    Arrays,
    Batch,
    Example,
    Task,
    batched,
    fit,
    mean_of_tokens,
    on_device,
)
from training.recipe import Stage
from training.signs.lines import MODEL_LABELS
from training.signs.sources import LABELLED, UNLABELLED

PASSING = 0.06
"""The share of ordinary English chat that the encoder still reads."""
_WORD, _HIDDEN, _NARROW, _TOP = 112, 224, 96, 320
_MIX = {**LABELLED, **UNLABELLED, "real": 50, "mixed": 40, "mixed_abroad": 50, "buried": 8}
_MISS_WEIGHT, _MEANING_WEIGHT = 3.0, 1.5
_UNMET, _REWORDED, _NEIGHBOURS = 0.1, 0.25, 20
_CAUTION = 2.5
"""Added to the logits of text in other languages as it learns, so that it attends to the doubtful
lines there, of which it sees fewer."""
_EASING, _FOR_PROBE = 1.0, 30_000
"""Then taken from its scores there, since the encoder ships more cautious there than it taught."""
# The encoder's logits at which a sign is marked, and a retelling starts to count.
_LEVELS = [0.0 if label == RETELLING else -1.5 for label in MODEL_LABELS]


def _with_neighbours(states: Tensor, gap: int) -> Tensor:
    padded = functional.pad(states, (0, 0, gap, gap))
    return torch.cat([padded[:, : -2 * gap], states, padded[:, 2 * gap :]], dim=2)


class Screen(nn.Module):
    """Two convolutions that see seven tokens, and small heads on their peaks: one for the signs,
    and one for the line's meaning, by which a taught sign picks what the encoder reads.

    Every product is a plain linear layer, so that it exports as integers, which add up exactly.
    """

    rows: Tensor

    def __init__(self, rows: Tensor, meanings: int) -> None:
        super().__init__()
        self.register_buffer("rows", rows[:, None])
        self.words: nn.Module = nn.Identity()
        self.near = nn.Linear(3 * _WORD, _HIDDEN)
        self.narrow = nn.Linear(_HIDDEN, _NARROW)
        self.far = nn.Linear(3 * _NARROW, _HIDDEN)
        self.hidden = nn.Linear(2 * _HIDDEN + _WORD, _TOP)
        self.head = nn.Linear(_TOP, len(MODEL_LABELS))
        self.meaning = nn.Linear(_TOP + 2 * _HIDDEN + _WORD, meanings)

    def read(self, words: Tensor, ids: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """The signs' leanings, and the meaning. `ids` is for a padded batch."""
        top, peaks = self._summed_up(words, ids)
        return self.head(top), self.meaning(torch.cat([top, peaks], dim=1))

    def _summed_up(self, words: Tensor, ids: Tensor | None) -> tuple[Tensor, Tensor]:
        def real(states: Tensor) -> Tensor:
            return states if ids is None else states * (ids != PAD)[..., None]

        near = real(self.near(_with_neighbours(real(words), 1)).relu())
        far = real(self.far(_with_neighbours(real(self.narrow(near)), 2)).relu())
        bag = words.mean(dim=1) if ids is None else mean_of_tokens(words, ids)
        peaks = torch.cat([near.amax(1), far.amax(1), bag], dim=1)
        return self.hidden(peaks).relu(), peaks

    def forward(self, input_ids: Tensor) -> tuple[Tensor, Tensor]:
        leanings, meaning = self.read(self.looked_up(input_ids))
        return leanings.amax(dim=1, keepdim=True), meaning

    def looked_up(self, ids: Tensor) -> Tensor:
        words: Tensor = self.words(functional.embedding(ids, self.rows)[..., 0])
        return words

    @torch.no_grad()
    def ease_abroad(self, lessons: Lessons) -> None:
        """Lower the scores by _EASING outside English, as far as a linear probe can tell that."""
        examples = islice(lessons.signs(_MIX, random.Random(0)), _FOR_PROBE)
        tops, abroad = self._tops({"ids": e["ids"], "value": e["abroad"]} for _, e in examples)
        rows = functional.pad(tops, (0, 1), value=1).double()
        ridge = torch.eye(rows.shape[1]).to(rows)
        probe = torch.linalg.solve(rows.T @ rows + ridge, rows.T @ abroad[:, 0].double()).float()
        self.head.weight -= _EASING * probe[:-1]
        self.head.bias -= _EASING * probe[-1]

    @torch.no_grad()
    def set_bar(self, ordinary: Iterable[list[int]]) -> None:
        """Shift the scores so that PASSING of these texts, which it has not learned, reach 0."""
        tops, _ = self._tops({"ids": ids, "value": [0]} for ids in ordinary)
        self.head.bias -= self.head(tops).amax(dim=1).quantile(1 - PASSING)

    def _tops(self, examples: Iterable[Example]) -> tuple[Tensor, Tensor]:
        """What the head reads for each example, and the example's `value`."""
        batches = list(map(on_device, batched(examples, 20_000, random.Random(0))))
        tops = [
            self._summed_up(self.looked_up(b["ids"].clamp(min=0)), b["ids"])[0] for b in batches
        ]
        return torch.cat(tops), torch.cat([batch["value"] for batch in batches])


def distil(student: Student, lessons: Lessons, stage: Stage, checkpoint: Path) -> Screen:
    """The screen's word vectors are a projection of the encoder's, so a word that it has never met
    reads like its synonyms in any language. A word that it has met also has a correction."""
    network, levels = student.network, torch.tensor(_LEVELS, device=DEVICE)
    rows, table = network.words.rows.long(), network.words.vectors()
    table = functional.layer_norm(table - table.mean(dim=0), table.shape[1:])
    screen = Screen(network.words.rows, student.meaning.out_features)
    projection = nn.Linear(table.shape[1], _WORD, bias=False)
    own = nn.Embedding.from_pretrained(torch.zeros(len(table), _WORD), freeze=False)
    neighbours = _neighbours(table, rows)

    def batches(rng: random.Random) -> Iterator[Arrays]:
        return batched((example for _, example in lessons.signs(_MIX, rng)), stage.tokens, rng)

    def losses(batch: Batch) -> dict[str, Tensor]:
        ids, is_reworded = _reworded(batch["ids"], neighbours)
        with torch.no_grad():
            vector = network.vectors(ids)
            # Small talk can drown a sign for the encoder, which then finds it in a piece.
            known = smoothed(batch["chances"] * (batch["trust"] > 0) * ~is_reworded).logit()
            logits = torch.maximum(network.head(vector).float(), known - 3)
            targets = (logits + _CAUTION * batch["abroad"] - levels) / SOFTNESS
            meant = student.meaning(vector).float()
        places = rows[ids.clamp(min=0)]
        # Now and then a word goes without its correction, as a word that it never met will.
        is_met = torch.rand(*places.shape, 1, device=DEVICE) > _UNMET
        leanings, meaning = screen.read(projection(table[places]) + own(places) * is_met, ids)
        likeness = functional.cosine_similarity(meaning.float(), meant)
        return {
            "signs": per_line(_loss(leanings.float(), targets), stage),
            "meaning": per_line(_MEANING_WEIGHT * (1 - likeness), stage),
        }

    rates = (screen, stage.rate), (projection, stage.rate), (own, 3 * stage.rate)
    parts = nn.ModuleList([projection, own, screen])
    fit(parts, rates, [Task(batches, losses)], stage, checkpoint)
    screen.words = PackedTable((projection(table) + own.weight).detach(), group=2)
    return screen


def _neighbours(table: Tensor, rows: Tensor) -> Tensor:
    """The tokens nearest to each, which are its other forms, synonyms and translations."""
    token_of = torch.zeros_like(rows).scatter_(0, rows, torch.arange(len(rows), device=DEVICE))
    nearest = [(part @ table.T).topk(_NEIGHBOURS).indices for part in table.split(2_000)]
    return token_of[torch.cat(nearest)][rows]


def _reworded(ids: Tensor, neighbours: Tensor) -> tuple[Tensor, Tensor]:
    """The texts, some with tokens swapped for their neighbours, and which those are. Few of them
    are sentences, which does no harm: the encoder says what each one shows."""
    is_reworded = torch.rand(len(ids), 1, device=DEVICE) < _REWORDED
    is_swapped = is_reworded & (torch.rand(ids.shape, device=DEVICE) < _REWORDED) & (ids > 3)
    others = neighbours[ids.clamp(min=0), torch.randint_like(ids, _NEIGHBOURS)]
    return torch.where(is_swapped, others, ids), is_reworded


def _loss(leanings: Tensor, targets: Tensor) -> Tensor:
    """The squared error teaches how far an ordinary line is from each sign."""
    weight = leanings.new_full((), _MISS_WEIGHT)
    chances = functional.binary_cross_entropy_with_logits(
        leanings, targets.sigmoid(), pos_weight=weight, reduction="none"
    )
    return chances + 0.02 * (leanings - targets - weight.log()).square()
