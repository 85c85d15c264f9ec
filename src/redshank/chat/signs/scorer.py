"""Scores texts for the warning signs."""

import copy
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from itertools import chain, compress, islice, pairwise, product
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from redshank.chat.signs.context_head import DOUBTFUL, MOST_TOKENS, ContextHead, Vector, features
from redshank.chat.signs.definitions import RETELLING, Sign, urgent_signs
from redshank.chat.signs.reading import AnyLanguageReader, EnglishReader, Read
from redshank.chat.signs.terms import SignTerms
from redshank.lang import ENGLISH, Language, language
from redshank.models.runtime import Encoder, plain_tokenizer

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
_MOST_KEPT = 4_000
"""Readings kept for later. A message is read again as the line before a reply, and within a run."""

Ids = tuple[int, ...]


class _Reading(NamedTuple):
    """The network's view of one stretch of tokens. `top` is its likeliest sign's chance."""

    top: float
    chances: list[float]
    vector: Vector
    last_output: Vector


class Leaning(NamedTuple):
    """How far above the level of a mark each sign's logit is. A plainly ordinary text has none."""

    logits: dict[str, float]
    vector: Vector | None


# Not frozen, which would make one four times as slow to build.
@dataclass(slots=True)
class LineScores:
    """What one text shows. `signs` has the marked signs only, each with a strength up to 1.

    Equal texts share one, so revise it only with `replace`.
    `urgency` has those of them that can be urgent, each with the score that decides it.
    `vectors` has the encoder's vector for each window of the message that it has read.
    `doubts` has the signs that the message before it could settle, and `chances` then has the
    network's outputs. `rules` names the team's rule for each sign whose phrase it holds.
    """

    plain_text: str
    signs: dict[str, float]
    urgency: dict[str, float]
    retelling: bool
    vectors: Sequence[Vector] = field(default=(), compare=False, repr=False)
    language: Language = field(default_factory=lambda: language(ENGLISH), compare=False)
    doubts: Sequence[str] = field(default=(), compare=False, repr=False)
    chances: Sequence[float] = field(default=(), compare=False, repr=False)
    rules: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)

    @property
    def top_urgency(self) -> float:
        return max(self.urgency.values(), default=0.0)


_NOTHING = LineScores("", {}, {}, False)
_UNSPELT = Read("", language(ENGLISH), "", [])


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
    """Marks texts with a model's signs. A text scores the same alone as in any batch.

    A multilingual model has `english`, the speller's dictionary, and a `context_head`.
    """

    def __init__(
        self,
        encoder: Encoder,
        labels: Sequence[str],
        signs: Sequence[Sign],
        mark_threshold: float,
        screen: bytes | None = None,
        english: bytes | None = None,
        context_head: bytes | None = None,
    ) -> None:
        self._encoder = encoder
        self._kept: dict[Ids, _Reading] = {}
        self.screen = encoder.with_network(screen) if screen else None
        self.signs = signs
        self._outputs = {s.name: labels.index(s.source.output) for s in signs if s.source.output}
        self._urgent = {
            sign.name: labels.index(sign.urgent.output) if sign.urgent.output else None
            for sign in signs
            if sign.urgent
        }
        self._in_passing = {sign.name: sign.in_passing for sign in signs}
        self._retelling = labels.index(RETELLING)
        self._mark_threshold = mark_threshold
        self.reader = (
            AnyLanguageReader(encoder.tokenizer, plain_tokenizer(english.decode()))
            if english
            else EnglishReader(encoder.tokenizer)
        )
        self.stops, self.speller = self.reader.stops, self.reader.speller
        self.context_head = ContextHead(context_head) if context_head else None
        self.terms = SignTerms(signs, self.speller)

    @property
    def threads(self) -> int:
        return self._encoder.threads

    def sharing(self) -> AbstractContextManager[None]:
        """As `Encoder.sharing`."""
        return self._encoder.sharing()

    def unscreened(self) -> Self:
        """A scorer whose encoder reads every message, and so gives each one its vectors."""
        other = copy.copy(self)
        other.screen = None
        return other

    def score(self, texts: Sequence[str]) -> list[LineScores]:
        distinct = list(dict.fromkeys(texts))
        scores = dict(zip(distinct, self._score(self.reader.read_many(distinct)), strict=True))
        return [scores[text] for text in texts]

    def glance(self, texts: Sequence[str], bar: float = 0) -> list[LineScores]:
        """What the network alone sees in the last window of each text, read whole. A text that the
        screen scores under `bar` shows nothing."""
        return self._glanced(self._screened([self._last_window(text) for text in texts], bar))

    def vectors(self, texts: Sequence[str]) -> list[Vector | None]:
        """The encoder's vector for the last window of each text, or None if it has no words."""
        ends = list(map(self._last_window, texts))
        readings = self._read(ends)
        return [readings[keys[0]].vector if keys else None for keys in ends]

    def leanings(self, texts: Sequence[str]) -> list[Leaning]:
        """The network's view of the last window of each text, before anything is decided."""
        return self._leanings(self._screened(list(map(self._last_window, texts))))

    def urgent_in(self, scores: LineScores) -> list[str]:
        return urgent_signs(self.signs, scores.urgency)

    def after(self, scores: LineScores, before: Vector, is_own: bool) -> LineScores:
        """`scores` with its doubts settled by the vector of the message before it."""
        assert self.context_head is not None
        given = features(scores.vectors[0], before, is_own)
        revised = self.context_head.revised(scores.chances, given)
        chances = {
            sign: (revised if sign in scores.doubts else scores.chances)[at]
            for sign, at in self._outputs.items()
        }
        least = max(self._mark_threshold, min(max(chances.values()), FURTHER_SIGN))
        signs = {sign: score for sign, score in scores.signs.items() if sign not in scores.doubts}
        signs |= {sign: round(chances[sign], 4) for sign in scores.doubts if chances[sign] >= least}
        return replace(scores, signs=signs)

    def cut(self, text: str) -> list[Ids]:
        """The windows in which the encoder reads a message."""
        return self._windows(self.reader.tokens(text))

    def wording(self, text: str) -> Ids:
        """The tokens less the stops, which are the same for texts that differ only in typing."""
        return tuple(token for token in self.reader.tokens(text) if token not in self.stops)

    def _last_window(self, text: str) -> list[Ids]:
        return [tuple(ids[-WINDOW:])] if (ids := self.reader.tokens(text)) else []

    def _glanced(self, groups: list[list[Ids]]) -> list[LineScores]:
        readings = self._read(groups)
        return [
            self._combine(_UNSPELT, [], [readings[keys[0]]], []) if keys else _NOTHING
            for keys in groups
        ]

    def _leanings(self, groups: list[list[Ids]]) -> list[Leaning]:
        readings, level = self._read(groups), _logit(self._mark_threshold)
        return [
            Leaning({s: _logit(r.chances[at]) - level for s, at in self._outputs.items()}, r.vector)
            if (r := readings[keys[0]] if keys else None)
            else Leaning({}, None)
            for keys in groups
        ]

    def _score(self, texts: list[Read]) -> list[LineScores]:
        cut = [self._windows(text.ids) for text in texts]
        return self._scored(texts, cut, self._screened(cut))

    def _scored(
        self, texts: list[Read], cut: list[list[Ids]], screened: list[list[Ids]]
    ) -> list[LineScores]:
        terms = [self.terms.signs_in(text.for_terms, text.language) for text in texts]
        scores = [LineScores(text.plain, {}, {}, False, (), text.language) for text in texts]
        # Only the encoder can tell whether a listed term is the writer's own or retold.
        notable = {
            at: cut[at] if terms[at] else passed
            for at, passed in enumerate(screened)
            if passed or (terms[at] and cut[at])
        }
        readings = self._read(list(notable.values()))
        closer = self._screened(
            [
                self._pieces_to_rescore(keys, readings, is_long=len(cut[at]) > 1)
                for at, keys in notable.items()
            ]
        )
        readings |= self._read(closer)
        for (at, whole), parts in zip(notable.items(), closer, strict=True):
            looks = [readings[key] for key in whole], [readings[key] for key in parts]
            scores[at] = self._combine(texts[at], terms[at], *looks)
        return scores

    def _windows(self, ids: Sequence[int]) -> list[Ids]:
        return [tuple(ids)] if 0 < len(ids) <= WINDOW else list(windows(ids, self.stops))

    def _screened(self, groups: list[list[Ids]], bar: float = 0) -> list[list[Ids]]:
        """Each group without its plainly ordinary stretches."""
        if self.screen is None or not (distinct := distinct_in(groups)):
            return groups
        return passing(groups, distinct, self.screen.arrays(distinct)[0].ravel() >= bar)

    def _pieces_to_rescore(
        self, keys: list[Ids], readings: dict[Ids, _Reading], is_long: bool
    ) -> list[Ids]:
        """The pieces of a long or doubtful message, since small talk or one sign drowns another.

        A retelling has none: alone, its quotation would seem the writer's."""
        found: list[Ids] = []
        for window in keys:
            top, chances, *_ = readings[window]
            is_own = chances[self._retelling] < max(top, DOUBT)
            if is_own and (top >= FAINT or is_long):
                found += pieces(window, self.stops)
        return found

    def _read(self, groups: list[list[Ids]]) -> dict[Ids, _Reading]:
        distinct = distinct_in(groups)
        known = {key: reading for key in distinct if (reading := self._kept.get(key))}
        new = self._encoded([key for key in distinct if key not in known])
        if len(self._kept) + len(new) > _MOST_KEPT:
            self._kept.clear()
        self._kept.update(islice(new.items(), _MOST_KEPT))
        return known | new

    def _encoded(self, distinct: list[Ids]) -> dict[Ids, _Reading]:
        if not distinct:
            return {}
        logits, *outputs = zip(*self._encoder.outputs_many(distinct), strict=True)
        chances = 1 / (1 + np.exp(-np.array(logits, dtype=np.float64)))
        tops = chances[:, list(self._outputs.values())].max(axis=1, initial=0)
        readings = map(_Reading, tops.tolist(), chances.tolist(), outputs[0], outputs[-1])
        return dict(zip(distinct, readings, strict=True))

    def _combine(
        self,
        text: Read,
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
        retelling = any(map(self._retells, whole))
        for sign, reading in product(() if retelling else listed, whole):
            mark(sign, 1.0, reading, self._in_passing[sign] if len(text.ids) > PIECE else 1.0)
        vectors = [reading.vector for reading in whole]
        doubts = self._doubts(whole[0], signs) if 0 < len(text.ids) <= MOST_TOKENS else []
        chances = whole[0].chances if doubts else ()
        return LineScores(
            text.plain, signs, urgency, retelling, vectors, text.language, doubts, chances
        )

    def _retells(self, reading: _Reading) -> bool:
        """A doubtful retelling counts if it outweighs a doubtful sign, which it would else hide."""
        least = min(reading.top, RETOLD) if reading.top >= DOUBT else RETOLD
        return reading.chances[self._retelling] >= least

    def _doubts(self, reading: _Reading, signs: dict[str, float]) -> list[str]:
        """Never an urgent sign, or one that a piece shows better, which no line can soften."""
        low, high = DOUBTFUL
        if self.context_head is None or reading.top < max(low, reading.chances[self._retelling]):
            return []
        return [
            sign
            for sign, at in self._outputs.items()
            if low <= reading.chances[at] < high
            and signs.get(sign, 0) <= round(reading.chances[at], 4)
            and sign not in self._urgent
        ]

    def _marks(self, reading: _Reading, threshold: float) -> list[tuple[str, float]]:
        """The likeliest sign, unless the words are likelier a refusal or another's. A further
        sign must be clear, or doubt about which sign a line shows would pass for several."""
        if reading.top < max(threshold, reading.chances[self._retelling]):
            return []
        least = min(reading.top, FURTHER_SIGN)
        chances = ((sign, reading.chances[at]) for sign, at in self._outputs.items())
        return [(sign, chance) for sign, chance in chances if chance >= least]


def _logit(chance: float) -> float:
    return math.log(max(chance, 1e-9) / max(1 - chance, 1e-9))


def distinct_in(groups: list[list[Ids]]) -> list[Ids]:
    return list(dict.fromkeys(chain.from_iterable(groups)))


def passing(groups: list[list[Ids]], keys: list[Ids], passes: NDArray[np.bool_]) -> list[list[Ids]]:
    """Each group with only those of the `keys` that pass."""
    passed = set(compress(keys, passes.tolist()))
    return [[] if passed.isdisjoint(own) else [k for k in own if k in passed] for own in groups]
