"""Fits the policy's few numbers, to find spliced signs and to leave real chats alone."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from redshank.chat.evidence.policy import STEEPNESS, Everyday, Policy, certainty
from redshank.chat.signs.definitions import EVERYDAY_SIGNS
from training.signs.moments import Chat

MIN_SIGNS = 2
EVERYDAY = Everyday(
    signs=EVERYDAY_SIGNS,
    min_signs=3,
    unless_grave=("image_request",),
    halfway=150,
    mutual=0,
    together=("personal_info", "off_platform", "meeting", "gift"),
    overlap=0.3,
)
"""Which signs are which is a choice. The three numbers are only where the fit starts."""
_THRESHOLD = 6.0
"""Fixes the scale of the weights during the fit."""
_BLUR = 0.5
"""A chat this near the threshold counts in part, since the next sample's could fall either side."""
_PULL = 0.001
"""Holds each weight near its sign's rarity: a few dozen friends cannot settle ten weights."""
_LIGHTEST = 1.0
_LATEST_HALFWAY = 400
"""Any later, and pictures, calls, gifts and meeting over 500 messages would alert."""
_STEEPEST = 5.0
"""Any steeper, and a sign inside a long message, whose mark is at most 0.85, would count little."""

Floats = NDArray[np.float64]


class Group(NamedTuple):
    """Chats of one kind. The `aim` is the largest share of them that may be judged wrongly, and
    `cost` is how much it would matter to the fit if all were."""

    chats: Sequence[Chat]
    should_alert: bool
    aim: float
    cost: float

    def wrong(self, peaks: Floats, threshold: float) -> float:
        alerting = float(expit((peaks - threshold) / _BLUR).mean())
        return 1 - alerting if self.should_alert else alerting


class Peaks:
    """`Chat.peak` for many chats at once, under policies that differ only in their numbers."""

    def __init__(self, chats: Sequence[Chat], policy: Policy) -> None:
        assert policy.everyday is not None
        self._count, names = len(chats), list(policy.weights)
        self._together = [name in policy.everyday.together for name in names]
        places, rows = [], []
        for place, chat in enumerate(chats):
            for _, _, signs, bond in chat.moments:
                if policy.is_pattern(signs):
                    fading = policy.everyday.fading(signs, bond)
                    places.append(place)
                    rows += [
                        (
                            signs[n].strength,
                            bond.messages * (n in fading),
                            n in fading & bond.mutual,
                        )
                        if n in signs
                        else (0, 0, 0)
                        for n in names
                    ]
        self._places = np.array(places, dtype=int)
        self._table = np.reshape(rows, (-1, len(names), 3)).transpose(2, 0, 1).copy()

    def under(self, policy: Policy) -> Floats:
        everyday = policy.everyday
        assert everyday is not None
        strengths, messages, mutual = self._table
        parts = strengths**policy.steepness * list(policy.weights.values())
        parts *= 1 - everyday.mutual * mutual
        parts *= everyday.halfway / (everyday.halfway + messages)
        plans = parts[:, self._together]
        scores = parts.sum(axis=1) - everyday.overlap * (plans.sum(axis=1) - plans.max(axis=1))
        peaks = np.zeros(self._count)
        np.maximum.at(peaks, self._places, scores)
        return peaks


def rarity(groups: Sequence[Sequence[Chat]], names: Sequence[str]) -> Floats:
    """Minus the log of the share of authors who show each sign. Each group has an equal say."""
    shares = [
        (shown.sum(axis=0) + 1) / (len(shown) + 2) for shown in (_shown(g, names) for g in groups)
    ]
    return np.asarray(-np.log(np.mean(shares, axis=0)))


def mutual_share(chats: Sequence[Chat]) -> float:
    """How much of an everyday sign's surprise goes once the other person has shown it too.

    Only chats with both sides can say: in a chat of one side, mutuality is unknown.
    """
    shown = _shown([chat for chat in chats if len(chat.written) == 2], EVERYDAY.signs)
    given_other = (2 * (shown[::2] * shown[1::2]).sum() + 1) / (shown.sum() + 2)
    by_chance = ((shown.sum(axis=0) ** 2).sum() / max(len(shown), 1) + 1) / (shown.sum() + 2)
    return round(max(0, 1 - math.log(given_other) / math.log(by_chance)), 3)


def fit(start: Mapping[str, float], mutual: float, groups: Sequence[Group]) -> Policy:
    """The policy whose errors cost least, near the rarities in `start`."""
    prior = np.array(list(start.values()))

    def policy_of(numbers: Floats) -> Policy:
        *weights, halfway, overlap, steepness = numbers.tolist()
        everyday = replace(EVERYDAY, halfway=math.exp(halfway), mutual=mutual, overlap=overlap)
        named = dict(zip(start, weights, strict=True))
        return Policy(named, _THRESHOLD, MIN_SIGNS, everyday, steepness)

    def loss(numbers: Floats) -> float:
        policy, weights = policy_of(numbers), numbers[: len(prior)]
        astray = weights - prior * (weights @ prior) / (prior @ prior)
        errors = sum(g.cost * g.wrong(peaks.under(policy), _THRESHOLD) for g, peaks in tables)
        return errors + _PULL * float(astray @ astray)

    first = np.array([*prior, math.log(EVERYDAY.halfway), EVERYDAY.overlap, STEEPNESS])
    tables = [(group, Peaks(group.chats, policy_of(first))) for group in groups]
    bounds = [(_LIGHTEST, _THRESHOLD)] * len(prior)
    bounds += [(math.log(20), math.log(_LATEST_HALFWAY)), (0, 1), (1, _STEEPEST)]
    best = policy_of(minimize(loss, first, bounds=bounds).x)
    everyday = best.everyday
    assert everyday is not None
    return replace(
        best,
        steepness=round(best.steepness, 2),
        weights={sign: round(weight, 3) for sign, weight in best.weights.items()},
        everyday=replace(
            everyday, halfway=round(everyday.halfway), overlap=round(everyday.overlap, 3)
        ),
    )


def threshold_for(groups: Sequence[Group], peaks: Sequence[Floats], least: float) -> float:
    """The one that meets every aim with most room, or else overshoots them least in all."""

    def standing(threshold: float) -> tuple[float, float]:
        used = [g.wrong(each, threshold) / g.aim for g, each in zip(groups, peaks, strict=True)]
        return sum(max(share - 1, 0) for share in used), max(used)

    return round(float(min(np.arange(least, 3 * _THRESHOLD, 0.01), key=standing)), 2)


def _shown(chats: Sequence[Chat], names: Sequence[str]) -> Floats:
    """A row for each author of each chat."""
    authors = (signs for chat in chats for signs in chat.shown())
    rows = [[certainty(signs[n]) if n in signs else 0.0 for n in names] for signs in authors]
    return np.reshape(rows, (-1, len(names)))
