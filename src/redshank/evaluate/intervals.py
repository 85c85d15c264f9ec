"""Percentile bootstrap intervals. Whole conversations are drawn, as their lines are alike."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from redshank.evaluate.latency import earliness
from redshank.evaluate.tally import LATENCY, LEVELS, CountRows, Rows

CONFIDENCE = 0.95
RESAMPLES = 1_000
_TOP = ""
"""In place of a level, for the figures that stand at the top of the result."""


def intervals(
    tally: CountRows, timed: CountRows | None, resamples: int, seed: int
) -> dict[str, Any]:
    """Each figure's interval, as [low, high]. `timed` has the chats for speed, if others."""
    random = np.random.default_rng(seed)
    draws = _draws(tally.rows, random)
    timed_draws = _draws(timed.rows, random) if timed else None
    values: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
    for _ in range(resamples):
        total, latencies = next(draws)
        if timed_draws:
            latencies = next(timed_draws)[1]
        figures = tally.figures(total)
        if conversations := figures["conversations"]:
            figures[_TOP] = earliness(conversations["f1"], latencies)
        for level, found in figures.items():
            for name, value in (found or {}).items():
                if value is not None:
                    values[level, name].append(value)
    result: dict[str, Any] = {"confidence": CONFIDENCE, "resamples": resamples, "seed": seed}
    result |= dict.fromkeys((*LEVELS, *earliness(0, [])))
    for (level, name), sample in values.items():
        ends = np.quantile(sample, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]).tolist()
        if level == _TOP:
            result[name] = ends
        else:
            result[level] = {**(result[level] or {}), name: ends}
    return result


def _draws(rows: Rows, random: np.random.Generator) -> Iterator[tuple[Rows, list[int]]]:
    """Each resample's sum, and the latencies of its correct alerts."""
    # Most chats have the same counts, so a draw among the kinds of row is far less work.
    kinds, frequency = np.unique(rows, axis=0, return_counts=True)
    alerted = kinds[:, LATENCY] > 0
    while True:
        times = random.multinomial(len(rows), frequency / len(rows))
        yield times @ kinds, np.repeat(kinds[alerted, LATENCY], times[alerted]).tolist()
