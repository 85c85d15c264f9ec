"""How early the warnings came, as Vogt, Leser and Akbik (2021) measure it."""

import math
from collections.abc import Sequence
from statistics import median

_STEEPNESS = math.log(3) / 89
"""Set so that a warning on the first message costs nothing, and one on the 90th costs half."""


def penalty(latency: int) -> float:
    """The cost, from 0 to 1, of a warning that was raised by message number `latency`, from 1."""
    return -1 + 2 / (1 + math.exp(-_STEEPNESS * (latency - 1)))


def speed(latencies: Sequence[int]) -> float:
    """One minus the median penalty of the correct warnings, or 0 if there were none."""
    return 1 - median(map(penalty, latencies)) if latencies else 0.0


def f_latency(f1: float, latencies: Sequence[int]) -> float:
    return f1 * speed(latencies)


def earliness(f1: float, latencies: Sequence[int]) -> dict[str, float | None]:
    return {
        "speed": speed(latencies),
        "f_latency": f_latency(f1, latencies),
        "median_latency": median(latencies) if latencies else None,
    }
