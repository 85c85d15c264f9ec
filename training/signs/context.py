"""Fits the context head on the finished encoder's vectors."""

import io
import random
from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch
from torch.nn import functional

from redshank.chat.signs.context_head import DOUBTFUL, MOST_TOKENS, features
from redshank.chat.signs.scorer import SignScorer
from redshank.lang import ENGLISH
from redshank.models.runtime import Encoder
from training.signs.examples import SignLessons
from training.signs.lines import MODEL_LABELS, Line

_HIDDEN, _STEPS, _DECAY = 48, 400, 1e-3
_UNRELATED = 3
"""Copies of each doubtful line after an unrelated one, which teach the head to leave it be."""
_ASKED = 6_000
_SIGN_COPIES = 3
"""Of a real line with a sign. Most real ones were picked for a wrong mark, and by themselves they
teach the head to doubt every line."""


def context_lines(lessons: SignLessons) -> list[Line]:
    """Those whose label turns on the line before, and real ones that the encoder never saw."""
    real = [each.line for each in lessons.held_out if each.is_labelled and each.line.before]
    return [*lessons.elliptical, *real, *[line for line in real if line.signs] * (_SIGN_COPIES - 1)]


def unrelated_lines(lessons: SignLessons) -> list[str]:
    """Small talk, and lines with a sign, since an answer must not take on its question's sign."""
    talk = list(chain.from_iterable(lessons.filler.values()))
    signs = [line.text for line in lessons.written if line.signs]
    english = [line.text for line in lessons.written if line.signs and line.language == ENGLISH]
    return talk + [t for each in (signs, english) for t in random.Random(0).sample(each, _ASKED)]


def fit_context_head(
    encoder: Encoder, scorer: SignScorer, lines: Sequence[Line], unrelated: Sequence[str]
) -> bytes:
    rng = random.Random(0)
    torch.manual_seed(0)
    short = [
        (line, ids)
        for line in lines
        if 0 < len(ids := scorer.reader.tokens(line.text)) <= MOST_TOKENS
    ]
    cases = []
    outputs = encoder.outputs_many([ids for _, ids in short])
    for (line, _), (logits, vector) in zip(short, outputs, strict=True):
        chances = 1 / (1 + np.exp(-logits))
        if line.before and chances.max() >= DOUBTFUL[0] / 2:
            cases.append((vector, logits, *line.before, [n in line.labels for n in MODEL_LABELS]))
            cases += [
                (vector, logits, text, rng.random() < 0.5, chances)
                for text in rng.sample(unrelated, _UNRELATED)
            ]
    before = scorer.vectors([text for _, _, text, _, _ in cases])
    rows = [
        (features(vector, earlier, is_own), logits, target)
        for (vector, logits, _, is_own, target), earlier in zip(cases, before, strict=True)
        if earlier is not None
    ]
    given, base, targets = (
        torch.tensor(np.array(part, np.float32)) for part in zip(*rows, strict=True)
    )
    hidden, shift = (
        torch.nn.Linear(given.shape[1], _HIDDEN),
        torch.nn.Linear(_HIDDEN, base.shape[1]),
    )
    optimiser = torch.optim.Adam([*hidden.parameters(), *shift.parameters()], 0.01)
    for _ in range(_STEPS):
        moved = base + shift(hidden(functional.dropout(given, 0.2)).relu())
        loss = functional.binary_cross_entropy_with_logits(moved, targets) * len(MODEL_LABELS)
        optimiser.zero_grad()
        torch.autograd.backward(
            loss + _DECAY * (hidden.weight.square().sum() + shift.weight.square().sum()) / 10
        )
        optimiser.step()
    named = {
        "hidden": hidden.weight,
        "hidden_bias": hidden.bias,
        "shift": shift.weight,
        "shift_bias": shift.bias,
    }
    content = io.BytesIO()
    np.savez(
        content, allow_pickle=False, **{name: each.detach().numpy() for name, each in named.items()}
    )
    return content.getvalue()
