"""From each unit's logits to entities. Tag 0 is outside; label n has 2n + 1 to begin and 2n + 2
to go on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from redshank.records import Entity
from redshank.tagger.tokens import Scores, Unit


@dataclass(frozen=True)
class Decoding:
    """How logits become entities. "best-path" takes the likeliest tags in which every entity begins
    properly; "simple" takes each unit's likeliest, as the Transformers pipeline does.

    `bias` is taken off the logit for outside, so more of it finds more. An entity's score must
    be above `confidence`.
    """

    method: Literal["best-path", "simple"] = "best-path"
    bias: float = 0.0
    confidence: float = 0.0


class Tagged(NamedTuple):
    """A text's entities. `certainty` is the probability of the least likely tag, outside too."""

    entities: list[Entity]
    certainty: float


def decode(
    units: Sequence[Unit], logits: Scores, labels: Sequence[str], decoding: Decoding
) -> Tagged:
    if not units:
        return Tagged([], 1.0)
    scores = logits.astype(np.float64)
    scores[:, 0] -= decoding.bias
    scores -= np.logaddexp.reduce(scores, axis=1, keepdims=True)
    tags = scores.argmax(axis=1)
    if decoding.method == "best-path" and _has_stray(tags):
        tags = _best_path(scores)
    chances = np.exp(scores[np.arange(len(tags)), tags])
    label_of = (tags - 1) // 2
    changes = np.flatnonzero((tags % 2 == 1) | (np.diff(label_of, prepend=-2) != 0)).tolist()
    entities = [
        Entity(units[first].start, units[stop - 1].end, labels[label_of[first]], None, score)
        for first, stop in zip(changes, [*changes[1:], len(tags)], strict=True)
        if tags[first]
        and (score := round(float(chances[first:stop].mean()), 4)) > decoding.confidence
    ]
    return Tagged(entities, float(chances.min()))


def _has_stray(tags: NDArray[np.intp]) -> bool:
    """Whether some entity goes on without having begun."""
    step = np.diff(tags, prepend=0)
    return bool(((tags > 0) & (tags % 2 == 0) & (step != 0) & (step != 1)).any())


def _best_path(scores: NDArray[np.float64]) -> NDArray[np.intp]:
    """The likeliest valid tags, by Viterbi. A step's only cost is whether it is allowed."""
    every = np.arange(scores.shape[1])
    before, after = every[:, None], every[None, :]
    allowed = (after == 0) | (after % 2 == 1) | (after == before) | (after == before + 1)
    steps = np.where(allowed, 0.0, -np.inf)
    best = np.where(every == 0, 0.0, -np.inf)
    came_from = np.empty(scores.shape, np.intp)
    for index, row in enumerate(scores):
        totals = best[:, None] + steps
        came_from[index] = totals.argmax(axis=0)
        best = totals.max(axis=0) + row
    tags = np.empty(len(scores), np.intp)
    tags[-1] = best.argmax()
    for index in range(len(scores) - 1, 0, -1):
        tags[index - 1] = came_from[index, tags[index]]
    return tags
