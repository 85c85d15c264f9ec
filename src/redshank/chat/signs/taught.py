"""Signs that a team has taught or corrected: small heads on the encoder, whose own stay fixed."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from redshank.chat.signs.reading import Read
from redshank.chat.signs.scorer import (
    RETOLD,
    Ids,
    Leaning,
    LineScores,
    SignScorer,
    distinct_in,
    passing,
    pieces,
)

TAUGHT = "taught.npz"
FEATURES = "taught.pb"
"""Appended to the encoder, it adds the output that the heads read."""
MEANING = "screen_meaning.pb"
"""Appended to the screen, it adds the output that the gates read: a guess at the line's meaning."""
FAINT_GATE, GATE, CLEAR_GATE = 0, 1, 2
"""The gates' bars: for a message to be cut into pieces, for it to be read, and for a piece or a run
of messages to be read."""
CLEAR_MARGIN = 1.0
"""What a head's margin must then be. Among so many stretches, some would pass 0 by chance."""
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
        gate_centre, gates, gate_biases: A like head on the screen, for each sign that is added.
            Only a stretch that a gate or the screen passes is worth the encoder's time.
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
    gate_centre: Floats
    gates: Floats
    gate_biases: Floats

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
        return units(damped((outputs - self.centre) * self.scale, self.axes, self.damping))

    def gated(self, meanings: Floats) -> Floats:
        """The highest gate's score for each of the screen's outputs."""
        centred = meanings - self.gate_centre
        # Unlike a product of matrices, these round the same for any number of rows.
        lengths = np.sqrt(np.einsum("ij,ij->i", centred, centred))[:, None]
        scores = np.einsum("ij,kj->ik", centred, self.gates) / lengths + self.gate_biases
        highest: Floats = scores.max(axis=1, initial=-np.inf)
        return highest


def units(rows: Floats) -> Floats:
    scaled: Floats = rows / np.linalg.norm(rows, axis=-1, keepdims=True)
    return scaled


def damped(rows: Floats, axes: Floats, damping: Floats) -> Floats:
    """`rows` less the `damping` share of what they have along each of the `axes`."""
    return np.asarray(rows - (rows @ axes.T * damping) @ axes, np.float32)


def strength(margin: float) -> float:
    """A mark's strength. The policy raises it to a power, so it starts well above a half."""
    return round(float(1 / (1 + np.exp(-_GAIN * margin - 1))), 4)


class TaughtScorer(SignScorer):
    """Scores as `base` does, and then lets the heads add their signs or take them away.

    The encoder of `base` must have FEATURES, and its screen MEANING.
    """

    def __init__(self, base: SignScorer, lessons: Lessons) -> None:
        vars(self).update(vars(base))
        self.lessons = lessons
        assert base.screen is not None
        self._gating = base.screen
        self._heads = list(zip(lessons.signs.tolist(), lessons.unmarks.tolist(), strict=True))

    def glance(self, texts: Sequence[str], bar: float = 0) -> list[LineScores]:
        """Only a run, which has a `bar`, loses a sign. If its earlier pieces did too, its last
        line could seem to bring what they had shown."""
        ends = list(map(self._last_window, texts))
        screened, notable = self._sifted(ends, bar, CLEAR_GATE if bar else GATE)
        scores = self._glanced(screened)
        read = [keys if found.signs else [] for keys, found in zip(ends, scores, strict=True)]
        return self._amended(scores, notable if not bar else [], notable, read if bar else [])

    def leanings(self, texts: Sequence[str]) -> list[Leaning]:
        ends = list(map(self._last_window, texts))
        notable = [a or b for a, b in zip(*self._sifted(ends, 0, GATE), strict=True)]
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
        cut = [self._windows(text.ids) for text in texts]
        screened, gated, faint = self._sifted(cut, 0, GATE, FAINT_GATE)
        scores = self._scored(texts, cut, screened)
        whole = [
            keys if len(found.vectors) == len(keys) else passed
            for keys, found, passed in zip(cut, scores, gated, strict=True)
        ]
        # As with the encoder's own signs, small talk can drown one that a piece shows.
        parts = [keys and [p for key in keys for p in pieces(key, self.stops)] for keys in faint]
        read = [keys if s.signs or s.doubts else [] for keys, s in zip(cut, scores, strict=True)]
        return self._amended(scores, whole, self._sifted(parts, 0, CLEAR_GATE)[1], read)

    def _sifted(self, groups: list[list[Ids]], bar: float, *gates: float) -> list[list[list[Ids]]]:
        """The groups as `_screened` leaves them, and then as each of these gates' bars does."""
        if not (keys := distinct_in(groups)):
            return [groups] * (1 + len(gates))
        scores, meanings = self._gating.arrays(keys)
        screened = passing(groups, keys, scores.ravel() >= bar) if self.screen else groups
        highest = self.lessons.gated(meanings)
        return [screened, *(passing(groups, keys, highest >= least) for least in gates)]

    def _margins(self, groups: list[list[Ids]]) -> dict[Ids, list[float]]:
        """Each head's margin for each stretch, which is low for a sign that is only retold."""
        lessons, margins = self.lessons, {}
        for key, reading in self._read(groups).items():
            # One at a time, since a product of matrices rounds by its shape.
            found = lessons.weights @ lessons.placed(reading.last_output) + lessons.biases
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
