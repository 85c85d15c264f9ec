"""Scores each message, by itself, for the warning signs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from redshank.chat.signs import EXPOSURE, RETELLING, SIGNS
from redshank.chat.spelling import Speller
from redshank.chat.terms import has_sexual_term
from redshank.models.runtime import Encoder

WINDOW = 56
"""Tokens read at once. In a longer stretch, one telling sentence is drowned by the rest."""
_OVERLAP = 20


@dataclass(frozen=True, slots=True)
class LineScores:
    """`signs` has the marked signs only, each with a strength up to 1."""

    plain_text: str
    signs: dict[str, float]
    exposure: float
    retelling: bool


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
        self._stops = frozenset(map(encoder.tokenizer.token_to_id, ".!?"))
        self.speller = Speller(encoder.tokenizer)

    def score(self, texts: Sequence[str]) -> list[LineScores]:
        plain = [self.speller.plain(text) for text in texts]
        tokenizer = self._encoder.tokenizer
        cut = [
            list(windows(tokenizer.encode(text, add_special_tokens=False).ids, self._stops))
            for text in plain
        ]
        distinct = list(dict.fromkeys(window for pieces in cut for window in pieces))
        logits = np.array(self._encoder.run_many(distinct), dtype=np.float64)
        chances = dict(zip(distinct, (1 / (1 + np.exp(-logits))).tolist(), strict=True))
        return [
            self._combine(text, [chances[window] for window in pieces])
            for text, pieces in zip(plain, cut, strict=True)
        ]

    def _combine(self, plain_text: str, per_window: list[list[float]]) -> LineScores:
        best = dict(zip(self._labels, map(max, zip(*per_window, strict=True)), strict=False))
        signs = {
            sign: round(best[sign], 4)
            for sign in SIGNS
            if best.get(sign, 0) >= self._mark_threshold
        }
        retelling = best.get(RETELLING, 0) >= 0.5
        if not retelling and has_sexual_term(plain_text):
            signs["sexual"] = 1.0
        exposure = best[EXPOSURE] if "threat" in signs else 0.0
        return LineScores(plain_text, signs, exposure, retelling)
