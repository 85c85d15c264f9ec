"""Signs that a team has taught or corrected: small heads on the encoder, whose own stay fixed."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import NDArray

from redshank.chat.signs.reading import Read
from redshank.chat.signs.scorer import (
    PIECE,
    RETOLD,
    Ids,
    Leaning,
    LineScores,
    SignScorer,
    pieces,
    windows,
)

TAUGHT = "taught.npz"
FEATURES = "taught.pb"
"""Appended to the encoder, it adds the output that the heads read."""
CLEAR_GATE = 1.5
"""The gate's bar for a piece of a message, or for a run of them. That for a message is 1."""
CLEAR_MARGIN = 1.7
"""What a head's margin must then be. Among so many stretches, some would pass 0 by chance."""
_BY_WORDS, _MOST_BY_WORDS = 0.25, 3
_GAIN = 4
"""Turns a margin into a logit."""

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Lessons:
    """The arrays in TAUGHT. A head is a row of `weights`, and acts where its margin is above 0.

    Attributes:
        centre, scale: Standardise the encoder's output.
        axes, damping: Directions in it that mostly tell language or style, and how much of each
            is taken away.
        signs: The sign of each head.
        unmarks: Whether a head takes its sign away from the encoder's marks, and does not add it.
        retells: Whether a head's sign is one that people show in retelling.
        gates: For each token, how much it speaks for each sign that is added. Only a stretch that
            a gate or the screen passes is worth the encoder's time.
    """

    centre: Floats
    scale: Floats
    axes: Floats
    damping: Floats
    signs: NDArray[np.str_]
    unmarks: NDArray[np.bool_]
    retells: NDArray[np.bool_]
    weights: Floats
    biases: Floats
    gates: NDArray[np.float16]

    @classmethod
    def read(cls, content: bytes) -> Self:
        with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
            return cls(**arrays)

    def written(self) -> bytes:
        stream = io.BytesIO()
        np.savez(stream, **{item.name: getattr(self, item.name) for item in fields(self)})
        return stream.getvalue()

    def placed(self, outputs: Floats) -> Floats:
        """One of the encoder's outputs, or rows of them, as the heads read it."""
        standard = (outputs - self.centre) * self.scale
        damped = standard - (standard @ self.axes.T * self.damping) @ self.axes
        units: Floats = damped / np.linalg.norm(damped, axis=-1, keepdims=True)
        return units


def by_words(gate: NDArray[np.floating], ids: Ids) -> float:
    """What a stretch's words add to a head's margin. The encoder alone loses rare ones."""
    total = float(gate[list(ids)].sum(dtype=np.float64))
    return _BY_WORDS * min(total / math.sqrt(len(ids)), _MOST_BY_WORDS)


def strength(margin: float) -> float:
    """A mark's strength. The policy raises it to a power, so it starts well above a half."""
    return round(float(1 / (1 + np.exp(-_GAIN * margin - 1))), 4)


class TaughtScorer(SignScorer):
    """Scores as `base` does, and then lets the heads add their signs or take them away."""

    def __init__(self, base: SignScorer, lessons: Lessons) -> None:
        vars(self).update(vars(base))
        self.lessons = lessons
        self._gates = lessons.gates.astype(np.float64)  # So its sums are exact, in any order.
        self._heads = list(zip(lessons.signs.tolist(), lessons.unmarks.tolist(), strict=True))

    def glance(self, texts: Sequence[str], bar: float = 0) -> list[LineScores]:
        """Only a run, which has a `bar`, loses a sign. If its earlier pieces did too, its last
        line could seem to bring what they had shown."""
        ends = list(map(self._last_window, texts))
        notable = self._gated(ends, CLEAR_GATE if bar else 1)
        scores = super().glance(texts, bar)
        read = [keys if found.signs else [] for keys, found in zip(ends, scores, strict=True)]
        return self._amended(scores, notable if not bar else [], notable, read if bar else [])

    def leanings(self, texts: Sequence[str]) -> list[Leaning]:
        ends = list(map(self._last_window, texts))
        notable = [a or b for a, b in zip(self._screened(ends), self._gated(ends), strict=True)]
        leanings, margins = self._leanings(notable), self._margins(notable)
        for (logits, _), keys in zip(leanings, notable, strict=True):
            heads = zip(self._heads, margins[keys[0]], strict=True) if keys else ()
            for (sign, unmarks), margin in heads:
                known = logits.get(sign, -np.inf)
                logits[sign] = (
                    min(known, -_GAIN * margin) if unmarks else max(known, _GAIN * margin)
                )
        return leanings

    def _score(self, texts: list[Read]) -> list[LineScores]:
        scores = super()._score(texts)
        cut = [list(windows(text.ids, self.stops)) for text in texts]
        gated = self._gated(cut)
        whole = [
            keys if len(found.vectors) == len(keys) else passed
            for keys, found, passed in zip(cut, scores, gated, strict=True)
        ]
        # As with the encoder's own signs, small talk can drown one that a piece shows.
        parts = [
            [piece for key in keys for piece in pieces(key, self.stops)]
            for keys in self._gated(cut, longest=PIECE)
        ]
        read = [keys if s.signs or s.doubts else [] for keys, s in zip(cut, scores, strict=True)]
        return self._amended(scores, whole, self._gated(parts, CLEAR_GATE), read)

    def _gated(self, groups: list[list[Ids]], bar: float = 1, longest: int = 0) -> list[list[Ids]]:
        """Each group's stretches that some gate passes. None counts as longer than `longest`."""
        keys = list(chain.from_iterable(groups))
        if not (keys and self._gates.size):
            return [[] for _ in groups]
        lengths = np.fromiter(map(len, keys), np.intp)
        tokens = np.fromiter(chain.from_iterable(keys), np.intp)
        sums = np.add.reduceat(self._gates[tokens], lengths.cumsum() - lengths).max(axis=1)
        passes = iter((sums >= bar * np.sqrt(lengths.clip(max=longest or lengths.max()))).tolist())
        return [[key for key in group if next(passes)] for group in groups]

    def _margins(self, groups: list[list[Ids]]) -> dict[Ids, list[float]]:
        """Each head's margin for each stretch, which is low for a sign that is only retold."""
        lessons, margins = self.lessons, {}
        for key, reading in self._read(groups).items():
            # One at a time, since a product of matrices rounds by its shape.
            found = lessons.weights @ lessons.placed(reading.last_output) + lessons.biases
            found[~lessons.unmarks] += [by_words(gate, key) for gate in self._gates.T]
            if reading.chances[self._retelling] >= RETOLD:
                found[~(lessons.unmarks | lessons.retells)] = -np.inf
            margins[key] = found.tolist()
        return margins

    def _amended(
        self,
        scores: list[LineScores],
        whole: list[list[Ids]],
        parts: list[list[Ids]],
        marked: list[list[Ids]],
    ) -> list[LineScores]:
        """`scores` with the signs of each one's `whole` stretches and clear `parts`, and without
        those that a head unmarks in all its `marked` ones. An empty list has no stretches."""
        none: list[list[Ids]] = [[]] * len(scores)
        whole, marked = whole or none, (self.lessons.unmarks.any() and marked) or none
        margins = self._margins([*whole, *parts, *marked])
        return [
            self._amend(found, *([margins[key] for key in keys] for keys in groups))
            if any(groups)
            else found
            for found, *groups in zip(scores, whole, parts, marked, strict=True)
        ]

    def _amend(
        self,
        scores: LineScores,
        whole: list[list[float]],
        parts: list[list[float]],
        marked: list[list[float]],
    ) -> LineScores:
        added, removed = {}, set()
        for at, (sign, unmarks) in enumerate(self._heads):
            if unmarks:
                if marked and min(each[at] for each in marked) > 0:
                    removed.add(sign)
            elif not scores.retelling or self.lessons.retells[at]:
                margins = [each[at] for each in whole] + [each[at] - CLEAR_MARGIN for each in parts]
                if (margin := max(margins, default=0)) > 0:
                    added[sign] = max(strength(margin), scores.signs.get(sign, 0))
        removed -= set(self.urgent_in(scores))
        if not (added or removed):
            return scores
        return replace(
            scores,
            signs={s: chance for s, chance in scores.signs.items() if s not in removed} | added,
            urgency={s: score for s, score in scores.urgency.items() if s not in removed},
            doubts=[sign for sign in scores.doubts if sign not in removed and sign not in added],
        )
