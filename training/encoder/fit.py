"""Fine-tunes the whole pretrained encoder as a teacher, and distils that into fewer layers."""

import copy
import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from redshank.chat.signs.scorer import WINDOW
from redshank.contacts.tagging.words import AnyLanguageWords
from redshank.lang import ENGLISH
from redshank.lang.pieces import Pieces
from redshank.models.runtime import open_session
from redshank.train.export import export_int8, split_skip_norms
from redshank.train.fixed_scales import fix_scales
from training.encoder.network import POSITIONS, SharedNetwork
from training.epochs import AT_ONCE, equal_lengths, fit_every_epoch
from training.names.examples import UNLABELLED, NameLessons, unlabelled_tokens
from training.signs.everyday import EverydayLessons
from training.signs.examples import SignLessons
from training.signs.lines import MODEL_LABELS

Shifts = tuple[tuple[str, float, float], ...]
"""Outputs, each with what is added to its logit in English, and in the other languages."""
_EVERYDAY = ("age", "personal_info", "off_platform", "meeting", "gift")


@dataclass(frozen=True)
class Recipe:
    encoder: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    teacher_epochs: int = 4
    teacher_rate: float = 1.5e-4
    student_layers: tuple[int, ...] = (0, 2, 4, 7, 9, 11)
    student_epochs: int = 5
    student_rate: float = 3e-4
    word_rate: float = 6e-4
    head_rate: float = 2e-3
    batch_tokens: int = 420
    teacher_share: float = 0.4
    """How much of the student's target is the teacher's view, and not the label."""
    state_weight: float = 1.0
    student_foreign_share: float = 0.7
    """How many of the lines outside English a student's pass takes."""
    student_unlabelled: int = 6_000
    everyday_epochs: int = 3
    everyday_rate: float = 1.2e-4
    shifts: Shifts = (
        *((sign, 0.9, -1.7) for sign in _EVERYDAY),
        *(("image_request", -1.0, -1.7), ("secrecy", -1.0, -1.7), ("threat", -2.0, -1.7)),
        ("isolation", 0.0, -1.7),
    )
    """As set on real calibration lines. A wrong grave mark costs most, and outside English little
    real text has corrected the model."""
    name_layers: int = 3
    names_epochs: int = 12
    names_rate: float = 3e-4
    english_encoder: str = "sentence-transformers/all-mpnet-base-v2"
    english_epochs: int = 2
    polish_epochs: int = 6
    last_shifts: Shifts = (
        *((sign, 0.0, -1.4) for sign in _EVERYDAY),
        *(("image_request", -0.3, -1.4), ("secrecy", -0.3, -1.4), ("isolation", -0.2, -1.4)),
        *(("threat", -0.7, -1.6), ("exposure", -0.3, -2.0)),
    )
    seed: int = 0


class Batch(NamedTuple):
    """Texts of one length, with each sign's chance or else each token's name label."""

    ids: Tensor
    targets: Tensor

    @property
    def is_for_signs(self) -> bool:
        return self.targets.is_floating_point()


@dataclass(frozen=True)
class Lessons:
    signs: SignLessons | EverydayLessons | None
    names: NameLessons
    tokenizer: Tokenizer
    foreign_share: float = 1.0
    names_share: float = 1.0
    unlabelled: int = 0
    """How many real chat lines a pass reads for names, with only a teacher to say what they are."""

    def batches(self, tokens: int, rng: random.Random) -> list[Batch]:
        pieces, (first, last) = Pieces(self.tokenizer), self.tokenizer.encode("").ids
        signs = [
            ([first, *ids, last], target)
            for line, target in (self.signs.targets(rng) if self.signs else ())
            if line.language == ENGLISH or rng.random() < self.foreign_share
            if 0 < len(ids := pieces.of_text(line.text)) <= WINDOW + 8
        ]
        reader = AnyLanguageWords(self.tokenizer)
        talk = self.signs.sample(rng)[: self.unlabelled] if self.signs else []
        names = [
            ([first, *ids, last], [UNLABELLED, *labels, UNLABELLED])
            for ids, labels in (
                *self.names.examples(reader, rng),
                *(unlabelled_tokens(line.text, reader) for line in talk),
            )
            if rng.random() < self.names_share
        ]
        cut = [
            *equal_lengths(signs, lambda example: len(example[0]), tokens, rng),
            *equal_lengths(names, lambda example: len(example[0]), tokens, rng),
        ]
        # Batches of like size share a step, so that no thread waits long for another.
        cut.sort(key=lambda batch: len(batch) * len(batch[0][0]) * rng.uniform(0.85, 1.15))
        steps = [cut[at : at + AT_ONCE] for at in range(len(cut) % AT_ONCE, len(cut), AT_ONCE)]
        rng.shuffle(steps)
        return [
            Batch(*map(torch.tensor, zip(*each, strict=True))) for step in steps for each in step
        ]

    def scale_sample(self) -> list[list[int]]:
        """Texts from which to set the ranges of an int8 network."""
        batches = self.batches(100, random.Random(0))[:700]
        return [batch.ids[0].tolist() for batch in batches]


def exported(network: torch.nn.Module, lessons: Lessons) -> bytes:
    return fix_scales(split_skip_norms(export_int8(network, POSITIONS)), lessons.scale_sample())


def fit_teacher(network: SharedNetwork, lessons: Lessons, recipe: Recipe, work: Path) -> None:
    def loss(batch: Batch) -> Tensor:
        return _task_loss(network, network.states(batch.ids), batch)

    _fit(
        network,
        lessons,
        recipe,
        recipe.teacher_rate,
        recipe.teacher_epochs,
        loss,
        work / "teacher.pt",
    )


def distilled(
    teacher: SharedNetwork, lessons: Lessons, recipe: Recipe, work: Path
) -> SharedNetwork:
    """A student that learns the labels, and the teacher's last state at every token."""
    student = teacher.with_layers(recipe.student_layers)
    for module in student.encoder.encoder.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0  # The teacher's states regularise it, and dropout is slow on a CPU.
    if not (file := work / "teacher.onnx").exists():
        file.write_bytes(exported(_WithStates(teacher.packed()), lessons))
    # In int8 the teacher costs a quarter of the student's step.
    session = open_session(file.read_bytes())

    def loss(batch: Batch) -> Tensor:
        *_, found = session.run(None, {"input_ids": batch.ids.numpy()})
        taught, states = torch.from_numpy(np.asarray(found)), student.states(batch.ids)
        size = batch.ids.numel() / recipe.batch_tokens
        gap = recipe.state_weight * size * (states - taught).square().mean() / taught.var()
        if batch.is_for_signs:
            view = teacher.head(taught.mean(dim=1)).detach().sigmoid()
            batch = Batch(batch.ids, batch.targets.lerp(view, recipe.teacher_share))
        else:
            gap += _names_gap(student.names(states), teacher.names(taught).detach())
        return _task_loss(student, states, batch) + gap

    _fit(
        student,
        replace(
            lessons,
            foreign_share=recipe.student_foreign_share,
            unlabelled=recipe.student_unlabelled,
        ),
        recipe,
        recipe.student_rate,
        recipe.student_epochs,
        loss,
        work / "student.pt",
    )
    return student


def settled(student: SharedNetwork, lessons: Lessons, recipe: Recipe, work: Path) -> SharedNetwork:
    """The student after `EverydayLessons`. An extra output learns whether a line is outside
    English, and so chooses between the recipe's shifts."""
    network = copy.deepcopy(student)
    foreign = torch.nn.Linear(student.head.in_features, 1)
    foreign.weight.data[:], foreign.bias.data[:] = 0, 0.5
    network.head.add_module("foreign", foreign)

    def loss(batch: Batch) -> Tensor:
        states = network.states(batch.ids)
        if not batch.is_for_signs:
            return _task_loss(network, states, batch)
        vector, targets = states.mean(dim=1), batch.targets
        signs = functional.binary_cross_entropy_with_logits(
            network.head(vector), targets[:, :-1], reduction="sum"
        )
        gap: Tensor = foreign(vector)[:, 0] - targets[:, -1]
        return (signs + gap.square().sum()) / 32

    rate, epochs = recipe.everyday_rate, recipe.everyday_epochs
    _fit(network, lessons, recipe, rate, epochs, loss, work / "everyday.pt")
    del network.head.foreign
    shift(network.head, foreign, recipe.shifts)
    return network


def with_name_layers(
    student: SharedNetwork, lessons: Lessons, recipe: Recipe, work: Path
) -> SharedNetwork:
    """The packed student, whose name head has learned on in layers of its own. The signs stay as
    they were."""
    network = student.packed()
    network.fork(recipe.name_layers)
    network.encoder.requires_grad_(False)

    def loss(batch: Batch) -> Tensor:
        return _task_loss(network, network.states(batch.ids, for_names=True), batch)

    names, epochs = replace(lessons, signs=None), recipe.names_epochs
    _fit(network, names, recipe, recipe.names_rate, epochs, loss, work / "names.pt")
    return network


def shift(head: torch.nn.Linear, foreign: torch.nn.Linear, shifts: Shifts) -> None:
    """Fold the shifts into the head. `foreign` gives 0 for English, and 1 for other languages."""
    for name, in_english, elsewhere in shifts:
        at, gap = MODEL_LABELS.index(name), elsewhere - in_english
        head.weight.data[at] += gap * foreign.weight.data[0]
        head.bias.data[at] += in_english + gap * foreign.bias.data[0]


def _names_gap(logits: Tensor, taught: Tensor) -> Tensor:
    """Softened, so that it also teaches how nearly a word is a name."""
    own, target = ((each / 2).log_softmax(dim=-1) for each in (logits, taught))
    return functional.kl_div(own, target, reduction="sum", log_target=True) / 25


class _WithStates(torch.nn.Module):
    def __init__(self, network: SharedNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, input_ids: Tensor) -> Tensor:
        return self.network.states(input_ids)


def _task_loss(network: SharedNetwork, states: Tensor, batch: Batch) -> Tensor:
    """Summed, so that a line counts the same in a small batch as in a large one."""
    if batch.is_for_signs:
        logits = network.head(states.mean(dim=1))
        return (
            functional.binary_cross_entropy_with_logits(logits, batch.targets, reduction="sum") / 32
        )
    logits = network.names(states).flatten(0, 1)
    return functional.cross_entropy(logits, batch.targets.flatten(), reduction="sum") / 70


def _fit(
    network: SharedNetwork,
    lessons: Lessons,
    recipe: Recipe,
    rate: float,
    epochs: int,
    loss: Callable[[Batch], Tensor],
    checkpoint: Path,
) -> None:
    torch.manual_seed(recipe.seed)
    words = list(network.words.table.parameters())
    heads = [*network.head.parameters(), *network.names.parameters()]
    rest = [p for p in network.parameters() if all(p is not other for other in (*words, *heads))]
    groups = [{"params": rest}, {"params": heads, "lr": recipe.head_rate}]
    optimisers: list[torch.optim.Optimizer] = [
        torch.optim.AdamW(groups, lr=rate, betas=(0.9, 0.99), fused=True)
    ]
    if words:
        optimisers.append(torch.optim.SparseAdam(words, recipe.word_rate, (0.5, 0.95), 3e-5))

    def batches(rng: random.Random) -> list[Batch]:
        return lessons.batches(recipe.batch_tokens, rng)

    fit_every_epoch(network, optimisers, epochs, batches, loss, checkpoint)
