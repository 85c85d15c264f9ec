"""Scores each message, by itself, for the warning signs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from redshank.chat.signs import EXPOSURE, RETELLING, SIGNS
from redshank.chat.spelling import Speller
from redshank.chat.terms import has_sexual_term
from redshank.models.runtime import Encoder

WINDOW = 56
"""Tokens read at once. In a longer stretch, one telling sentence is drowned by the rest."""
_OVERLAP = 20
_FURTHER_SIGN = 0.7
_RETOLD = 0.5


@dataclass(frozen=True, slots=True)
class LineScores:
    """`signs` has the marked signs only, each with a strength up to 1.

    `vectors` has the encoder's vector for each window of the message, and none for a blank one.
    """

    plain_text: str
    signs: dict[str, float]
    exposure: float
    retelling: bool
    vectors: Sequence[NDArray[np.float32]] = field(default=(), compare=False, repr=False)


def windows(ids: Sequence[int], stops: frozenset[int]) -> Iterator[tuple[int, ...]]:
    """Cover all of `ids`, cutting after a sentence where possible and overlapping where not."""
    start = 0
    while len(ids) - start > WINDOW:
        ends = range(start + WINDOW, start + _OVERLAP, -1)
        sentence_end = next((end for end in ends if ids[end - 1] in stops), None)
        yield tuple(ids[start : sentence_end or start + WINDOW])
        start = sentence_end or start + WINDOW - _OVERLAP
    if start < len(ids):
        yield tuple(ids[start:])


class SignScorer:
    """Keeps no state, so a message scores the same alone as in any batch."""

    def __init__(self, encoder: Encoder, labels: Sequence[str], mark_threshold: float) -> None:
        self._encoder = encoder
        self._labels = labels
        self._mark_threshold = mark_threshold
        self._stops = frozenset(encoder.tokenizer.encode(". ! ?", add_special_tokens=False).ids)
        self.speller = Speller(encoder.tokenizer)

    def score(self, texts: Sequence[str]) -> list[LineScores]:
        plain = [self.speller.plain(text) for text in texts]
        tokenizer = self._encoder.tokenizer
        cut = [
            list(windows(tokenizer.encode(text, add_special_tokens=False).ids, self._stops))
            for text in plain
        ]
        distinct = list(dict.fromkeys(window for pieces in cut for window in pieces))
        outputs = self._encoder.outputs_many(distinct)
        logits = np.array([logits for logits, _ in outputs], dtype=np.float64)
        chances = dict(zip(distinct, (1 / (1 + np.exp(-logits))).tolist(), strict=True))
        vectors = dict(zip(distinct, (vector for _, vector in outputs), strict=True))
        return [
            self._combine(text, [chances[key] for key in keys], [vectors[key] for key in keys])
            for text, keys in zip(plain, cut, strict=True)
        ]

    def _combine(
        self, plain_text: str, per_window: list[list[float]], vectors: list[NDArray[np.float32]]
    ) -> LineScores:
        signs: dict[str, float] = {}
        exposure, retelling = 0.0, False
        for window in per_window:
            if max(window) < self._mark_threshold:
                continue
            chances = dict(zip(self._labels, window, strict=True))
            retelling |= chances[RETELLING] >= _RETOLD
            for sign in self._marks(chances):
                signs[sign] = max(signs.get(sign, 0), round(chances[sign], 4))
                if sign == "threat":
                    exposure = max(exposure, min(chances[sign], chances[EXPOSURE]))
        if not retelling and has_sexual_term(plain_text):
            signs["sexual"] = 1.0
        return LineScores(plain_text, signs, exposure, retelling, vectors)

    def _marks(self, chances: dict[str, float]) -> list[str]:
        """The likeliest sign, unless the words are likelier a refusal or another's. A further
        sign must be clear, or doubt about which sign a line shows would pass for several."""
        first, *others = sorted(chances.keys() & SIGNS, key=lambda sign: (-chances[sign], sign))
        if chances[first] < max(self._mark_threshold, chances[RETELLING]):
            return []
        return [first, *(sign for sign in others if chances[sign] >= _FURTHER_SIGN)]
