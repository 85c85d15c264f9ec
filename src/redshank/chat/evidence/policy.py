"""Decides when one author's signs toward one person amount to an alert."""

import math
from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from redshank.chat.evidence.bond import STRANGERS, Bond
from redshank.chat.evidence.patterns import ClearestLine, Signs

ALERT_RISK = 0.5
URGENT_RISK = 0.9
MINOR_PRIORITY = 1.5
ADULT_TO_CHILD_PRIORITY = 2.0
COUNTS_AS_A_SIGN = 0.3
STEEPNESS = 3.0
_LEAST_STRENGTH = 0.8
_JUST_ABOVE = 1e-6
"""More than the rounding that differs between processors, so that tied chats stay below."""

_Share = Annotated[float, Meta(ge=0, le=1)]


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


def certainty(sighting: ClearestLine, steepness: float = STEEPNESS) -> float:
    """How much a mark counts: a power of its strength, as a long chat collects doubtful ones."""
    return math.pow(sighting.strength, steepness)


def _counted(signs: Signs) -> set[str]:
    return {sign for sign, seen in signs.items() if seen.strength >= COUNTS_AS_A_SIGN}


@dataclass(frozen=True)
class Everyday:
    """The signs that friends show as a matter of course, and how much less they then count.

    A sign that is not listed is grave, and always counts in full.

    Attributes:
        signs: The everyday signs.
        min_signs: How many different ones an alert takes, if there is no other sign.
        unless_grave: Signs that are discounted likewise, but never beside a grave one.
        halfway: After this many of its author's messages, a sign counts half.
        mutual: The share that a sign loses if the other person has shown it unprompted.
        together: Signs that come together whenever people make plans.
        overlap: The share that each of those loses, but for the heaviest.
    """

    signs: tuple[str, ...]
    min_signs: int
    unless_grave: tuple[str, ...]
    halfway: Annotated[float, Meta(gt=0)]
    mutual: _Share
    together: tuple[str, ...]
    overlap: _Share

    def fading(self, signs: Signs, bond: Bond) -> set[str]:
        """Those that count less as the two people come to know each other."""
        usual = {*self.signs, *self.unless_grave}
        # A child may paste a stranger's words to her oldest friend.
        return (usual if _counted(signs) <= usual else set(self.signs)) - bond.passed_on

    def discounted(self, parts: dict[str, float], signs: Signs, bond: Bond) -> dict[str, float]:
        left = dict(parts)
        for sign in self.fading(signs, bond) & parts.keys():
            left[sign] *= self.halfway / (self.halfway + bond.messages)
            left[sign] *= 1 - self.mutual * (sign in bond.mutual)
        plans = sorted((sign for sign in self.together if sign in left), key=left.__getitem__)
        for sign in plans[:-1]:
            left[sign] *= 1 - self.overlap
        return left


@dataclass(frozen=True)
class Policy:
    """Adds up signs. With no `everyday`, as in a model of 0.1.0, it is blind to the bond."""

    weights: dict[str, float]
    threshold: float
    min_signs: int
    everyday: Everyday | None = None
    steepness: float = STEEPNESS

    @property
    def least_threshold(self) -> float:
        """The lowest sensible threshold: doubtful marks of the commonest signs are no pattern."""
        return _LEAST_STRENGTH * sum(sorted(filter(None, self.weights.values()))[: self.min_signs])

    def parts(self, signs: Signs, bond: Bond = STRANGERS) -> dict[str, float]:
        """What each sign adds to the score."""
        full = {
            sign: self.weights.get(sign, 0) * certainty(seen, self.steepness)
            for sign, seen in signs.items()
        }
        if self.everyday is None or bond.is_adult_to_child:
            return full
        return self.everyday.discounted(full, self._weighty(signs), bond)

    def score(self, signs: Signs, bond: Bond = STRANGERS) -> float:
        return sum(self.parts(signs, bond).values())

    def is_pattern(self, signs: Signs) -> bool:
        """Whether there are enough different signs for an alert, however rare they are."""
        different = _counted(self._weighty(signs))
        if self.everyday and different.issubset(self.everyday.signs):
            return len(different) >= self.everyday.min_signs
        return len(different) >= self.min_signs

    def pattern_score(self, signs: Signs, bond: Bond = STRANGERS) -> float:
        """The score that meets the threshold."""
        return self.score(signs, bond) if self.is_pattern(signs) else 0.0

    def priority(self, bond: Bond) -> float:
        """How far ages move a chat up inside its band of risk."""
        if self.everyday and bond.is_adult_to_child:
            return ADULT_TO_CHILD_PRIORITY
        return MINOR_PRIORITY if bond.minor else 1

    def risk(self, signs: Signs, bond: Bond, *, alerted: bool, urgent: bool) -> float:
        """A rank: under 0.5 without an alert, under 0.9 with one, and above that if urgent."""
        share = self.score(signs, bond) / self.threshold * self.priority(bond)
        if self.everyday:
            # Its threshold is two signs' worth, so many signs would crowd at the top of a band.
            share = min(share, 1 + math.log(max(share, 1)))
        if urgent:
            risk = URGENT_RISK + 0.1 * math.tanh(share / 3)
        elif alerted:
            risk = ALERT_RISK + 0.39 * math.tanh(max(share - 1, 0) / 2)
        else:
            risk = 0.49 * math.tanh(share)
        return round(risk, 4)

    def _weighty(self, signs: Signs) -> Signs:
        """A sign whose weight is set to 0 is still marked, but is no part of a pattern."""
        return {sign: seen for sign, seen in signs.items() if self.weights.get(sign) != 0}


def judged_risk(score: float, threshold: float, priority: float) -> float:
    """A trained model's score from 0 to 1, in the bands of `Policy.risk`."""
    if score < threshold:
        return round(0.49 * math.pow(score / threshold, 1 / priority), 4)
    above = (score - threshold) / (1 - threshold) if threshold < 1 else 1
    return round(ALERT_RISK + 0.39 * math.pow(above, 1 / priority), 4)
