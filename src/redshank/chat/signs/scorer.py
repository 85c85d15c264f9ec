"""Scores each message, by itself, for the warning signs."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, compress, pairwise, product
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from redshank.chat.signs.definitions import RETELLING, Sign
from redshank.chat.signs.spelling import Speller
from redshank.chat.signs.terms import SignTerms
from redshank.lang import ENGLISH, Language, language
from redshank.models.runtime import Encoder

SCREEN = "screen.onnx"
"""A network far smaller than the encoder. A stretch that it scores below 0 is plainly ordinary."""
WINDOW = 56
"""Tokens read at once. In a longer stretch, one telling sentence is drowned by the rest."""
OVERLAP = 20
FURTHER_SIGN = 0.7
RETOLD = 0.5
FAINT, DOUBT = 0.005, 0.05
OUT_OF_CONTEXT = 0.85
"""What is left of a mark that only a piece of the message shows."""
PIECE, PIECE_STEP = 16, 8
SHORTEST_PIECE = 3
_LONGEST_REMEMBERED = 40

Ids = tuple[int, ...]


class _Reading(NamedTuple):
    """The network's view of one stretch of tokens. `top` is its likeliest sign's chance."""

    top: float
    chances: list[float]
    vector: NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class LineScores:
    """What one text shows. `signs` has the marked signs only, each with a strength up to 1.

    `urgency` has those of them that can be urgent, each with the score that decides it.
    `vectors` has the encoder's vector for each window of the message that it has read.
    """

    plain_text: str
    signs: dict[str, float]
    urgency: dict[str, float]
    retelling: bool
    vectors: Sequence[NDArray[np.float32]] = field(default=(), compare=False, repr=False)
    language: Language = field(default_factory=lambda: language(ENGLISH), compare=False)

    @property
    def top_urgency(self) -> float:
        return max(self.urgency.values(), default=0.0)


def windows(ids: Sequence[int], stops: frozenset[int]) -> Iterator[Ids]:
    """Cover all of `ids`, cutting after a sentence where possible and overlapping where not."""
    start = 0
    while len(ids) - start > WINDOW:
        ends = range(start + WINDOW, start + OVERLAP, -1)
        sentence_end = next((end for end in ends if ids[end - 1] in stops), None)
        yield tuple(ids[start : sentence_end or start + WINDOW])
        start = sentence_end or start + WINDOW - OVERLAP
    if start < len(ids):
        yield tuple(ids[start:])


def pieces(window: Ids, stops: frozenset[int]) -> Iterator[Ids]:
    """A window's sentences, with a long one in overlapping stretches."""
    ends = [at + 1 for at, token in enumerate(window[:-1]) if token in stops]
    for start, end in pairwise((0, *ends, len(window))):
        if SHORTEST_PIECE <= end - start < len(window):
            yield window[start:end]
        if end - start > PIECE + PIECE_STEP:
            for at in range(start, end - PIECE_STEP, PIECE_STEP):
                yield window[at : min(at + PIECE, end)]


class SignScorer:
    """Marks texts with a model's signs. A text scores the same alone as in any batch."""

    def __init__(
        self,
        encoder: Encoder,
        labels: Sequence[str],
        signs: Sequence[Sign],
        mark_threshold: float,
        screen: bytes | None = None,
    ) -> None:
        self._encoder = encoder
        self._screen = encoder.with_network(screen) if screen else None
        self.signs = signs
        self._outputs = {s.name: labels.index(s.source.output) for s in signs if s.source.output}
        self._urgent = {
            sign.name: labels.index(sign.urgent.output) if sign.urgent.output else None
            for sign in signs
            if sign.urgent
        }
        self._retelling = labels.index(RETELLING)
        self._mark_threshold = mark_threshold
        self._remembered = lru_cache(maxsize=50_000)(self._tokens)
        self.stops = frozenset(self._tokens(". ! ?"))
        self.speller = Speller(encoder.tokenizer)
        self.terms = SignTerms(signs, self.speller)

    @property
    def threads(self) -> int:
        return self._encoder.threads

    def unscreened(self) -> Self:
        """A scorer whose encoder reads every message, and so gives each one its vectors."""
        other = copy.copy(self)
        other._screen = None
        return other

    def score(self, texts: Sequence[str]) -> list[LineScores]:
        plain = {text: self.speller.read(text) for text in texts}
        encoded = [self.speller.for_encoder(text, *each) for text, each in plain.items()]
        scores = dict(zip(plain, self._score_plain(list(plain.values()), encoded), strict=True))
        return [scores[text] for text in texts]

    def cut(self, plain_text: str) -> list[Ids]:
        """The text's windows. WordPiece splits each word alone, so the words can be remembered."""
        ids: list[int] = []
        for word in plain_text.split(" "):
            ids += self._remembered(word) if len(word) < _LONGEST_REMEMBERED else self._tokens(word)
        return list(windows(ids, self.stops))

    def _tokens(self, text: str) -> Ids:
        return tuple(self._encoder.tokenizer.encode(text, add_special_tokens=False).ids)

    def _score_plain(
        self, texts: list[tuple[str, Language]], encoded: list[str]
    ) -> list[LineScores]:
        cut = list(map(self.cut, encoded))
        terms = [
            self.terms.signs_in(plain if plain is other else f"{plain}. {other}", spoken)
            for (plain, spoken), other in zip(texts, encoded, strict=True)
        ]
        # Only the encoder can tell whether a listed term is the writer's own or retold.
        notable = [
            keys if term else passed
            for keys, term, passed in zip(cut, terms, self._screened(cut), strict=True)
        ]
        readings = self._read(notable)
        pairs = zip(notable, cut, strict=True)
        closer = self._screened(
            [
                self._pieces_to_rescore(keys, readings, is_long=len(every) > 1)
                for keys, every in pairs
            ]
        )
        readings |= self._read(closer)
        return [
            self._combine(text, term, [readings[k] for k in whole], [readings[k] for k in parts])
            if whole
            else LineScores(text[0], {}, {}, False, (), text[1])
            for text, term, whole, parts in zip(texts, terms, notable, closer, strict=True)
        ]

    def _screened(self, groups: list[list[Ids]]) -> list[list[Ids]]:
        """Each group without its plainly ordinary stretches."""
        if self._screen is None:
            return groups
        distinct = _distinct(groups)
        scores = self._screen.run_many(distinct)
        passed = set(compress(distinct, np.ravel(scores) >= 0))
        return [[key for key in keys if key in passed] for keys in groups]

    def _pieces_to_rescore(
        self, keys: list[Ids], readings: dict[Ids, _Reading], is_long: bool
    ) -> list[Ids]:
        """The pieces of a long or doubtful message, since small talk or one sign drowns another.

        A retelling has none: alone, its quotation would seem the writer's."""
        found: list[Ids] = []
        for window in keys:
            top, chances, _ = readings[window]
            is_own = chances[self._retelling] < max(top, DOUBT)
            if is_own and (top >= FAINT or is_long):
                found += pieces(window, self.stops)
        return found

    def _read(self, groups: list[list[Ids]]) -> dict[Ids, _Reading]:
        if not (distinct := _distinct(groups)):
            return {}
        logits, vectors = zip(*self._encoder.outputs_many(distinct), strict=True)
        chances = 1 / (1 + np.exp(-np.array(logits, dtype=np.float64)))
        tops = chances[:, list(self._outputs.values())].max(axis=1, initial=0)
        readings = map(_Reading, tops.tolist(), chances.tolist(), vectors)
        return dict(zip(distinct, readings, strict=True))

    def _combine(
        self,
        text: tuple[str, Language],
        listed: list[str],
        whole: list[_Reading],
        parts: list[_Reading],
    ) -> LineScores:
        signs: dict[str, float] = {}
        urgency: dict[str, float] = {}

        def mark(sign: str, chance: float, reading: _Reading, weight: float) -> None:
            signs[sign] = max(signs.get(sign, 0), round(chance * weight, 4))
            if sign in self._urgent:
                at = self._urgent[sign]
                score = chance if at is None else min(chance, reading.chances[at])
                urgency[sign] = max(urgency.get(sign, 0), score * weight)

        looks = (whole, self._mark_threshold, 1.0), (parts, FURTHER_SIGN, OUT_OF_CONTEXT)
        for readings, threshold, weight in looks:
            for reading in readings:
                for sign, chance in self._marks(reading, threshold):
                    mark(sign, chance, reading, weight)
        retelling = any(reading.chances[self._retelling] >= RETOLD for reading in whole)
        for sign, reading in product(() if retelling else listed, whole):
            mark(sign, 1.0, reading, 1.0)
        vectors = [reading.vector for reading in whole]
        return LineScores(text[0], signs, urgency, retelling, vectors, text[1])

    def _marks(self, reading: _Reading, threshold: float) -> list[tuple[str, float]]:
        """The likeliest sign, unless the words are likelier a refusal or another's. A further
        sign must be clear, or doubt about which sign a line shows would pass for several."""
        if reading.top < max(threshold, reading.chances[self._retelling]):
            return []
        least = min(reading.top, FURTHER_SIGN)
        chances = ((sign, reading.chances[at]) for sign, at in self._outputs.items())
        return [(sign, chance) for sign, chance in chances if chance >= least]


def _distinct(groups: list[list[Ids]]) -> list[Ids]:
    return list(dict.fromkeys(chain.from_iterable(groups)))
