"""Distils the teachers into fewer and narrower layers."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from redshank.lang import ENGLISH
from training.encoder.lessons import Lessons
from training.encoder.meaning import Meaning
from training.encoder.network import SharedNetwork
from training.encoder.teacher import (
    HEAD_RATE,
    NAMES_SHARE,
    WORD_RATE,
    name_loss,
    per_line,
    per_name,
    smoothed,
)
from training.loop import PAD, Arrays, Batch, Task, batched, by_depth, fit, mean_of_tokens
from training.recipe import Stage
from training.signs.sources import LABELLED, UNLABELLED

SOFTNESS = 1.5
"""Softened, a teacher's logits also say how nearly a line shows a sign."""
_MEANING_WEIGHT, _STATE_WEIGHT, _LANGUAGE_WEIGHT = 1.0, 0.4, 0.3
_UNLABELLED_NAMES = 0.7


class Student(nn.Module):
    """The network, with the heads that only training needs.

    `abroad` says whether a line is outside English, and so chooses between the recipe's shifts.
    `meaning` gives both teachers' directions for a line. The rest give a teacher's states.
    """

    def __init__(self, network: SharedNetwork) -> None:
        super().__init__()
        self.network, width = network, network.head.in_features
        self.abroad, self.meaning = nn.Linear(width, 1), nn.Linear(width, 2 * width)
        self.sign_states, self.name_states = nn.Linear(width, width), nn.Linear(width, width)
        for layer in (self.sign_states, self.name_states):
            nn.init.eye_(layer.weight)


@dataclass(frozen=True)
class Distilling:
    """The teachers of signs and names read a line as it was retyped, and those of meaning as it
    was written."""

    student: Student
    teachers: Sequence[SharedNetwork]
    english: Meaning
    multilingual: Meaning
    lessons: Lessons
    stage: Stage

    def fit(self, checkpoint: Path) -> None:
        student, network, rate = self.student, self.student.network, self.stage.rate
        heads = network.head, network.names, *list(student.children())[1:]
        rates = by_depth(network.encoder.encoder.layer, rate) + by_depth(network.name_layers, rate)
        rates.append((network.encoder.embeddings, min(rate, WORD_RATE)))
        rates += ((head, min(2 * rate, HEAD_RATE)) for head in heads)
        signs = Task(self._sign_batches, self._sign_losses, 1 - NAMES_SHARE)
        names = Task(self._name_batches, self._name_losses, NAMES_SHARE)
        fit(student, rates, (signs, names), self.stage, checkpoint)

    def _sign_batches(self, rng: random.Random) -> Iterator[Arrays]:
        examples = (
            {
                **example,
                "written": self.multilingual.tokens(line.text),
                "english": self.english.tokens(line.text if line.language == ENGLISH else ""),
            }
            for (line, *_), example in self.lessons.signs({**LABELLED, **UNLABELLED}, rng)
        )
        return batched(examples, self.stage.tokens, rng)

    def _name_batches(self, rng: random.Random) -> Iterator[Arrays]:
        return batched(self.lessons.names(rng, _UNLABELLED_NAMES), self.stage.tokens, rng)

    def _sign_losses(self, batch: Batch) -> dict[str, Tensor]:
        student, ids, abroad = self.student, batch["ids"], batch["abroad"]
        with torch.no_grad():
            taught = [teacher.states(ids) for teacher in self.teachers]
            pairs = zip(self.teachers, taught, strict=True)
            view = _mean([teacher.head(mean_of_tokens(own, ids)) for teacher, own in pairs])
            given = (smoothed(batch["chances"]).logit() / SOFTNESS).sigmoid()
            chances = (view / SOFTNESS).sigmoid().lerp(given, batch["trust"])
            english = self.english(batch["english"]) * (1 - abroad)
            meanings = torch.stack([english, self.multilingual(batch["written"])], dim=1)
        states = student.network.states(ids)
        vector = mean_of_tokens(states, ids)
        signs = functional.binary_cross_entropy_with_logits(
            student.network.head(vector).float() / SOFTNESS, chances, reduction="none"
        )
        own = student.meaning(vector).float().view_as(meanings)
        losses = {
            "signs": SOFTNESS**2 * signs,
            "meaning": -_MEANING_WEIGHT * functional.normalize(own, dim=2) * meanings,
            "language": _LANGUAGE_WEIGHT * (student.abroad(vector) - abroad).square(),
            "sign states": _state_gap(student.sign_states(states), taught[0], ids),
        }
        return {name: per_line(loss, self.stage) for name, loss in losses.items()}

    def _name_losses(self, batch: Batch) -> dict[str, Tensor]:
        student, ids = self.student, batch["ids"]
        with torch.no_grad():
            taught = [teacher.states(ids) for teacher in self.teachers]
            pairs = zip(self.teachers, taught, strict=True)
            view = (_mean([teacher.names(own) for teacher, own in pairs]) / 2).log_softmax(dim=-1)
        states = student.network.states(ids, for_names=True)
        logits = student.network.names(states).float()
        own = (logits / 2).log_softmax(dim=-1)
        gap = functional.kl_div(own, view, reduction="none", log_target=True)
        states_gap = _state_gap(student.name_states(states), taught[0], ids)
        return {
            "names": name_loss(logits, batch["labels"], self.stage) / 2,
            "names taught": per_name(2 * gap * (ids != PAD)[..., None], self.stage),
            "name states": per_line(2 * states_gap, self.stage),
        }


def _mean(logits: list[Tensor]) -> Tensor:
    return torch.stack(logits).float().mean(dim=0)


def _state_gap(states: Tensor, taught: Tensor, ids: Tensor) -> Tensor:
    """For each line, the mean angle between its tokens' states and the teacher's."""
    likeness = functional.cosine_similarity(states, taught, dim=2)
    return 2 * _STATE_WEIGHT * mean_of_tokens(1 - likeness[..., None], ids)
