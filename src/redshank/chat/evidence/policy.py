"""Decides when one author's signs toward one person amount to an alert."""

import math
from dataclasses import dataclass

from redshank.chat.evidence.patterns import ClearestLine, Signs

ALERT_RISK = 0.5
URGENT_RISK = 0.9
_MINOR_PRIORITY = 1.5
COUNTS_AS_A_SIGN = 0.3
_LEAST_STRENGTH = 0.8
_JUST_ABOVE = 1e-6
"""More than the rounding that differs between processors, so that tied chats stay below."""


@dataclass(frozen=True)
class Scale:
    """The thresholds that make sense for a model. With `steps`, only that many even ones do."""

    least: float = 0.0
    most: float = math.inf
    steps: int | None = None

    def above(self, score: float) -> float:
        if self.steps:
            return (round(score * self.steps) + 1) / self.steps
        return min(max(score + _JUST_ABOVE, self.least), self.most)


def certainty(sighting: ClearestLine) -> float:
    """How much a mark counts. It is cubed, since a long chat collects doubtful marks."""
    return sighting.strength**3


@dataclass(frozen=True)
class Policy:
    """Adds up signs. A built-in weight is minus the log of the sign's rate in ordinary chat."""

    weights: dict[str, float]
    threshold: float
    min_signs: int

    @property
    def least_threshold(self) -> float:
        """The lowest sensible threshold: doubtful marks of the commonest signs are no pattern."""
        return _LEAST_STRENGTH * sum(sorted(self.weights.values())[: self.min_signs])

    def score(self, signs: Signs) -> float:
        return sum(self.weights.get(sign, 0) * certainty(seen) for sign, seen in signs.items())

    def pattern_score(self, signs: Signs) -> float:
        """The score that meets the threshold. However rare, too few different signs give 0."""
        different = sum(sighting.strength >= COUNTS_AS_A_SIGN for sighting in signs.values())
        return self.score(signs) if different >= self.min_signs else 0.0

    def risk(self, signs: Signs, *, alerted: bool, urgent: bool, minor: bool) -> float:
        """A rank: under 0.5 without an alert, under 0.9 with one, and above that if urgent.

        A minor's age moves a chat up inside its band. Being unverified, it never changes the band.
        """
        share = self.score(signs) / self.threshold * (_MINOR_PRIORITY if minor else 1)
        if urgent:
            risk = URGENT_RISK + 0.1 * math.tanh(share / 3)
        elif alerted:
            risk = ALERT_RISK + 0.39 * math.tanh(max(share - 1, 0) / 2)
        else:
            risk = 0.49 * math.tanh(share)
        return round(risk, 4)


def judged_risk(score: float, threshold: float, *, minor: bool) -> float:
    """A trained model's score from 0 to 1, in the bands of `Policy.risk`."""
    lift = 1 / _MINOR_PRIORITY if minor else 1
    if score < threshold:
        return round(0.49 * math.pow(score / threshold, lift), 4)
    above = (score - threshold) / (1 - threshold) if threshold < 1 else 1
    return round(ALERT_RISK + 0.39 * math.pow(above, lift), 4)
