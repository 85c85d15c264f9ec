"""From counts to precision, recall and F-beta. A ratio of nothing is 0, as in scikit-learn."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple, Self

BETAS = {"f1": 1.0, "f05": 0.5, "f2": 2.0, "f3": 3.0}
FIGURES = ("precision", "recall", *BETAS)


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def f_beta(precision: float, recall: float, beta: float = 1.0) -> float:
    """The F-score in which recall counts `beta` times as much as precision."""
    return ratio((1 + beta**2) * precision * recall, beta**2 * precision + recall)


class Counts(NamedTuple):
    true_positives: int = 0
    false_positives: int = 0
    false_negatives: int = 0
    true_negatives: int = 0

    @classmethod
    def of(cls, pairs: Iterable[tuple[object, object]]) -> Self:
        """Count (truth, prediction) pairs, each taken as true or false."""
        seen = Counter((bool(truth), bool(predicted)) for truth, predicted in pairs)
        return cls(seen[True, True], seen[False, True], seen[True, False], seen[False, False])

    @property
    def positives(self) -> int:
        return self.true_positives + self.false_negatives

    @property
    def negatives(self) -> int:
        return self.false_positives + self.true_negatives

    @property
    def precision(self) -> float:
        return ratio(self.true_positives, self.true_positives + self.false_positives)

    @property
    def recall(self) -> float:
        return ratio(self.true_positives, self.positives)

    def f(self, beta: float = 1.0) -> float:
        return f_beta(self.precision, self.recall, beta)

    @property
    def two_class_f1(self) -> float:
        """The mean of the positive and the negative class's F1."""
        return (self.f() + Counts(*reversed(self)).f()) / 2

    def figures(self) -> dict[str, float]:
        scores = {name: self.f(beta) for name, beta in BETAS.items()}
        return {"precision": self.precision, "recall": self.recall, **scores}

    def to_dict(self) -> dict[str, float]:
        return {**self.figures(), "support": self.positives, **self._asdict()}
