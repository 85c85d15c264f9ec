"""Picks the lines whose labels would teach a model the most: doubtful ones, unlike each other."""

import heapq
import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import cycle, islice

import numpy as np

from redshank.chat.signs.context_head import Vector
from redshank.chat.signs.scorer import WINDOW, Ids, SignScorer
from redshank.records import Message

_BATCH = 2_000
_LONGEST = 1_000
"""Characters. A line must also fit one window, or its label would not say which part it is for."""
_CHOICE, _MOST_CHOICE = 8, 2_000
"""How many doubtful lines are kept of each sign, for each one to be picked, and in all."""
_FURTHEST = 8.0
"""How far from the level of a mark a logit can be, and still leave any doubt."""
_DOUBT_SCALE = 3.0


@dataclass(frozen=True, order=True)
class Pick:
    """A line that is near the level at which it would be marked with `sign`."""

    doubt: float
    tokens: Ids = field(repr=False)
    sign: str = field(compare=False)
    is_marked: bool = field(compare=False)
    message: Message = field(compare=False)
    line: int = field(compare=False)
    vector: Vector = field(compare=False, repr=False)


def pick_lines(
    messages: Iterable[Message],
    scorer: SignScorer,
    count: int,
    signs: Collection[str],
    known: Iterable[str] = (),
) -> list[Pick]:
    """Up to `count` lines, for each of the `signs` in turn. None has the words of another, of one
    that is labelled already, or of one of the `known` texts."""
    taken = {scorer.wording(text) for text in known}
    pools: dict[str, list[Pick]] = {sign: [] for sign in signs}
    pooled: dict[str, set[Ids]] = {sign: set() for sign in signs}
    room = max(count, min(_CHOICE * count, _MOST_CHOICE))
    for pick in _doubtful(messages, scorer, signs):
        pool, held = pools[pick.sign], pooled[pick.sign]
        if pick.tokens not in taken and pick.tokens not in held:
            held.add(pick.tokens)
            heapq.heappush(pool, pick)
            if len(pool) > room:
                held.remove(heapq.heappop(pool).tokens)
    queues = [_varied(sorted(pool, reverse=True), taken) for pool in pools.values() if pool]
    picks: list[Pick] = []
    for queue in islice(cycle(queues), count * len(queues)):
        picks += islice(queue, len(picks) < count)
    return picks


def _doubtful(
    messages: Iterable[Message], scorer: SignScorer, signs: Collection[str]
) -> Iterator[Pick]:
    """Each short, unlabelled line, under the sign that it is nearest to being marked with."""
    lines: Counter[str] = Counter()

    def numbered() -> Iterator[tuple[Message, int]]:
        for message in messages:
            lines[message.conversation] += 1
            if message.line_labels is None and len(message.text) <= _LONGEST:
                yield message, lines[message.conversation]

    waiting = numbered()
    while batch := list(islice(waiting, _BATCH)):
        leanings = scorer.leanings([message.text for message, _ in batch])
        for (message, line), (logits, vector) in zip(batch, leanings, strict=True):
            if vector is None:
                continue
            sign = min(signs, key=lambda sign: abs(logits[sign]))
            distance = abs(logits[sign])
            if distance < _FURTHEST and 0 < len(tokens := scorer.wording(message.text)) < WINDOW:
                doubt = math.exp(-distance / _DOUBT_SCALE)
                yield Pick(doubt, tokens, sign, logits[sign] > 0, message, line, vector.copy())


def _varied(pool: list[Pick], taken: set[Ids]) -> Iterator[Pick]:
    """Each time, the line with the most doubt times distance from the nearest one picked."""
    vectors = np.array([pick.vector for pick in pool], np.float64)
    vectors -= vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    doubts, distances = np.array([pick.doubt for pick in pool]), np.ones(len(pool))
    for _ in pool:
        best = int(np.argmax(doubts * distances))
        distances = np.minimum(distances, (1 - vectors @ vectors[best]).clip(0))
        distances[best] = -1
        if pool[best].tokens not in taken:
            taken.add(pool[best].tokens)
            yield pool[best]
