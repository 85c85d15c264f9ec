"""What a sample of ordinary chats proves about the rate of false alarms in the chats to come."""

import math
from collections.abc import Iterator
from itertools import accumulate, islice, takewhile

CONFIDENCE = 0.95
_HALVINGS = 50


def allowed_alerts(chats: int, rate: float, confidence: float = CONFIDENCE) -> int:
    """The most alerts among `chats` that still show a true rate of at most `rate`, or -1.

    This is the exact binomial test behind a one-sided tolerance limit (Wilks 1941). It assumes
    nothing about the scores, and ties only make it more cautious.
    """
    risk = 1 - confidence
    return sum(1 for _ in takewhile(lambda chance: chance <= risk, _at_most(chats, rate))) - 1


def chats_needed(rate: float, confidence: float = CONFIDENCE, alerts: int = 0) -> int:
    """The smallest sample in which `alerts` alerts are within `allowed_alerts`."""
    low, high = alerts, alerts + 1
    while _chance(alerts, high, rate) > 1 - confidence:
        low, high = high, 2 * high
    while high - low > 1:
        middle = (low + high) // 2
        if _chance(alerts, middle, rate) > 1 - confidence:
            low = middle
        else:
            high = middle
    return high


def upper_rate(alerts: int, chats: int, confidence: float = CONFIDENCE) -> float:
    """The one-sided Clopper-Pearson bound on the rate behind `alerts` among `chats`."""
    if alerts >= chats:
        return 1.0
    low, high = 0.0, 1.0
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        if _chance(alerts, chats, middle) > 1 - confidence:
            low = middle
        else:
            high = middle
    return high


def _chance(alerts: int, chats: int, rate: float) -> float:
    return next(islice(_at_most(chats, rate), alerts, None))


def _at_most(chats: int, rate: float) -> Iterator[float]:
    """The binomial chance of at most 0, 1, 2... alerts. Logarithms keep large samples finite."""
    hit, miss, orders = math.log(rate), math.log1p(-rate), math.lgamma(chats + 1)
    return accumulate(
        math.exp(
            orders - math.lgamma(k + 1) - math.lgamma(chats - k + 1) + k * hit + (chats - k) * miss
        )
        for k in range(chats + 1)
    )
