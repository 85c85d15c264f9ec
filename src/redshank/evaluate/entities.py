"""Scoring predicted entities against gold ones, as Rodriguez Perez et al. do, and strictly."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from redshank.corpora.annotations.labelled_text import LabelledText
from redshank.evaluate.metrics import f_beta, ratio
from redshank.records import Entity

ALPHA = 0.5
"""What a partial match is worth."""

OUTCOMES = ("correct", "incorrect", "partial", "missing", "spurious")


class Match(NamedTuple):
    """A gold and a predicted entity, with one of OUTCOMES. If missing or spurious, one is None."""

    outcome: str
    gold: Entity | None
    predicted: Entity | None

    @property
    def entity(self) -> Entity:
        """The gold entity if there is one. The match counts under its label."""
        entity = self.gold or self.predicted
        assert entity
        return entity


@dataclass(slots=True)
class Scores:
    """Precision, recall and F1, from `counts` of OUTCOMES, `predicted` entities and values."""

    counts: Counter[str] = field(default_factory=Counter)

    @property
    def support(self) -> int:
        return self._paired + self.counts["missing"]

    @property
    def precision(self) -> float:
        return ratio(self._credit, self._paired + self.counts["spurious"])

    @property
    def recall(self) -> float:
        return ratio(self._credit, self.support)

    @property
    def f1(self) -> float:
        return f_beta(self.precision, self.recall)

    @property
    def strict_f1(self) -> float:
        return ratio(2 * self.counts["correct"], self.support + self.counts["predicted"])

    @property
    def value_f1(self) -> float | None:
        gold, predicted = self.counts["gold values"], self.counts["predicted values"]
        return 2 * self.counts["right values"] / (gold + predicted) if gold else None

    @property
    def _paired(self) -> int:
        return self.counts["correct"] + self.counts["incorrect"] + self.counts["partial"]

    @property
    def _credit(self) -> float:
        return self.counts["correct"] + ALPHA * self.counts["partial"]

    def to_dict(self) -> dict[str, Any]:
        names = ("precision", "recall", "f1", "strict_f1", "value_f1", "support")
        figures = {name: value for name in names if (value := getattr(self, name)) is not None}
        return {**{name: self.counts[name] for name in OUTCOMES}, **figures}


@dataclass(frozen=True, slots=True)
class EntityScores:
    """Scores for each label, and for all entities alike (`micro`), with each text's `matches`."""

    micro: Scores
    classes: dict[str, Scores]
    matches: list[list[Match]]

    def to_dict(self) -> dict[str, Any]:
        classes = {label: scores.to_dict() for label, scores in self.classes.items()}
        return {**self.micro.to_dict(), "texts": len(self.matches), "classes": classes}


def score_entities(
    gold: Sequence[LabelledText], predicted: Sequence[Sequence[Entity]]
) -> EntityScores:
    """Score the `predicted` entities, one list for each text of `gold`, against that text's own.

    >>> jo, vic = Entity(0, 2, "name", None, 1.0), Entity(7, 10, "name", None, 1.0)
    >>> scores = score_entities([LabelledText("1", "Jo and Vic", (jo, vic))], [[jo]])
    >>> scores.micro.precision, scores.micro.recall
    (1.0, 0.5)
    """
    classes: dict[str, Scores] = defaultdict(Scores)
    valued = {entity.type for text in gold for entity in text.entities if entity.value}
    matches = []
    for text, guesses in zip(gold, predicted, strict=True):
        matches.append(match(text.entities, guesses))
        for each in matches[-1]:
            classes[each.entity.type].counts[each.outcome] += 1
        for entity in guesses:
            classes[entity.type].counts["predicted"] += 1
        for name, pairs in _values(matches[-1], valued).items():
            for label, _ in pairs.elements():
                classes[label].counts[name] += 1
    micro = Scores(sum((scores.counts for scores in classes.values()), Counter()))
    return EntityScores(micro, dict(sorted(classes.items())), matches)


def match(gold: Sequence[Entity], predicted: Sequence[Entity]) -> list[Match]:
    """Use each entity in one match: correct, else incorrect, partial, or missing or spurious."""
    gold, predicted = (
        sorted(side, key=lambda entity: (entity.end, entity.start, entity.type))
        for side in (gold, predicted)
    )
    correct, gold, predicted = _equal(gold, predicted, lambda e: (e.start, e.end, e.type))
    incorrect, gold, predicted = _equal(gold, predicted, lambda e: (e.start, e.end))
    matches = [Match("correct", *pair) for pair in correct]
    matches += [Match("incorrect", *pair) for pair in incorrect]
    for label in sorted({entity.type for entity in [*gold, *predicted]}):
        matches += _overlapping(
            *([e for e in side if e.type == label] for side in (gold, predicted))
        )
    return sorted(matches, key=lambda each: (each.entity.start, each.entity.end))


def _equal(
    gold: Sequence[Entity], predicted: Sequence[Entity], key: Callable[[Entity], Hashable]
) -> tuple[list[tuple[Entity, Entity]], list[Entity], list[Entity]]:
    """The pairs with equal keys, and what is left of each side, in order."""
    waiting: dict[Hashable, deque[int]] = defaultdict(deque)
    for number, entity in enumerate(predicted):
        waiting[key(entity)].append(number)
    left = dict(enumerate(predicted))
    pairs, unpaired = [], []
    for entity in gold:
        if numbers := waiting.get(key(entity)):
            pairs.append((entity, left.pop(numbers.popleft())))
        else:
            unpaired.append(entity)
    return pairs, unpaired, list(left.values())


def _overlapping(gold: Sequence[Entity], predicted: Sequence[Entity]) -> Iterator[Match]:
    """Pair overlapping entities. Taking whatever ends first, on both sides, gives most pairs."""
    sides = deque(gold), deque(predicted)
    longest = max(entity.end - entity.start for entity in [*gold, *predicted])
    while sides[0] and sides[1]:
        is_gold = sides[0][0].end <= sides[1][0].end
        first, others = sides[not is_gold].popleft(), sides[is_gold]
        partner = _take_partner(first, others, longest)
        pair = (first, partner) if is_gold else (partner, first)
        yield Match("partial" if partner else "missing" if is_gold else "spurious", *pair)
    yield from (Match("missing", entity, None) for entity in sides[0])
    yield from (Match("spurious", None, entity) for entity in sides[1])


def _take_partner(first: Entity, others: deque[Entity], longest: int) -> Entity | None:
    for at, other in enumerate(others):
        if other.start < first.end:
            del others[at]
            return other
        if other.end - longest >= first.end:
            break
    return None


def _values(matches: Sequence[Match], valued: set[str]) -> dict[str, Counter[tuple[str, str]]]:
    """A text's (label, value) pairs. Where the gold gives no value, none is judged."""
    gold = Counter((m.gold.type, m.gold.value) for m in matches if m.gold and m.gold.value)
    predicted = Counter(
        (guess.type, guess.value)
        for _, truth, guess in matches
        if guess and guess.value and guess.type in valued and (not truth or truth.value)
    )
    return {"gold values": gold, "predicted values": predicted, "right values": gold & predicted}
