"""Labelled texts as windows of tags to learn from."""

import random
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from redshank.corpora.entities import LabelledText
from redshank.records import Entity
from redshank.tagger.tokens import Splitter, Unit

_LOWER_CASE_SHARE = 0.2


class TaggedWindow(NamedTuple):
    """A window's ids to learn from. A target is a unit's first position, its stop, and its tag."""

    ids: list[int]
    targets: list[tuple[int, int, int]]


class Placed(NamedTuple):
    """An entity, and the units `first` to `stop` that stand for it."""

    entity: Entity
    first: int
    stop: int


def place(units: Sequence[Unit], entities: Iterable[Entity]) -> list[Placed]:
    """Give each entity every unit that it touches. Of two that want a unit, the longer has it."""
    starts, ends = [unit.start for unit in units], [unit.end for unit in units]
    taken, placed = bytearray(len(units)), []
    for entity in sorted(entities, key=lambda entity: entity.start - entity.end):
        first, stop = bisect_right(ends, entity.start), bisect_left(starts, entity.end)
        if first < stop and not any(taken[first:stop]):
            taken[first:stop] = b"\1" * (stop - first)
            placed.append(Placed(entity, first, stop))
    return placed


def misfits(texts: Iterable[LabelledText], splitter: Splitter) -> tuple[int, int]:
    """How many entities are widened to whole units, and how many get no units."""
    widened = lost = 0
    for text in texts:
        units = splitter.split(text.text).units
        placed = place(units, text.entities)
        lost += len(text.entities) - len(placed)
        widened += sum(
            units[first].start < entity.start or units[stop - 1].end > entity.end
            for entity, first, stop in placed
        )
    return widened, lost


def examples(
    text: str, entities: Iterable[Entity], splitter: Splitter, labels: Sequence[str]
) -> Iterator[TaggedWindow]:
    tokens = splitter.split(text)
    units, tags = tokens.units, [0] * len(tokens.units)
    for entity, first, stop in place(units, entities):
        begin = 2 * labels.index(entity.type) + 1
        tags[first:stop] = [begin] + [begin + 1] * (stop - first - 1)
    firsts, stops = [unit.first for unit in units], [unit.stop for unit in units]
    for window in tokens.windows:
        shift = len(splitter.layout.before) - window.first
        targets = [
            (max(firsts[n], window.first) + shift, min(stops[n], window.stop) + shift, tags[n])
            for n in range(bisect_right(stops, window.first), bisect_left(firsts, window.stop))
        ]
        if targets:
            yield TaggedWindow(splitter.framed(tokens, window), targets)


def plain_epoch(
    texts: Iterable[LabelledText], splitter: Splitter, labels: Sequence[str]
) -> list[TaggedWindow]:
    return [one for text in texts for one in examples(text.text, text.entities, splitter, labels)]


def varied_epoch(
    texts: Iterable[LabelledText], splitter: Splitter, labels: Sequence[str], rng: random.Random
) -> list[TaggedWindow]:
    """One epoch's windows. Some go in lower case, so a capital is not the only sign of a name.

    Where most windows have no entity, up to half of those sit the epoch out.
    """
    full: list[TaggedWindow] = []
    empty: list[TaggedWindow] = []
    for text in texts:
        lower = text.text.lower()
        lowered = rng.random() < _LOWER_CASE_SHARE and len(lower) == len(text.text)
        for one in examples(lower if lowered else text.text, text.entities, splitter, labels):
            (full if any(tag for _, _, tag in one.targets) else empty).append(one)
    return full + rng.sample(empty, min(len(empty), max(len(full), len(empty) // 2)))
