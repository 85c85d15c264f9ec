"""How the conversation figures move with the threshold, the text read and the chat's length."""

import math
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from redshank.evaluate.binomial import upper_rate
from redshank.evaluate.latency import earliness
from redshank.evaluate.metrics import Counts
from redshank.evaluate.traces import Trace

_SWEEP_STEPS = 50
_CURVE_POINTS = 500
_LENGTHS = (1, 10, 25, 50, 150, 500)


def sweep(labelled: Sequence[Trace], timed: Sequence[Trace], own: float) -> list[dict[str, Any]]:
    """The figures at other thresholds, and at the model's `own`."""
    positives = [trace.rise for trace in timed if trace.label]
    peaks = np.array([trace.rise.peak for trace in labelled])
    truth = np.array([trace.label for trace in labelled], bool)
    scores = {score for trace in (*labelled, *timed) for _, score in trace.rise.highs}
    thresholds = scores - {math.inf}
    if len(thresholds) > _SWEEP_STEPS:
        top = max(thresholds)
        thresholds = {top * step / _SWEEP_STEPS for step in range(1, _SWEEP_STEPS)} | {top}
    points = []
    for threshold in sorted(thresholds | {own}):
        alerts = peaks >= threshold
        hits, false = int((alerts & truth).sum()), int((alerts & ~truth).sum())
        counts = Counts(hits, false, int(truth.sum()) - hits)
        latencies = [latency for rise in positives if (latency := rise.latency(threshold))]
        figures = {"precision": counts.precision, "recall": counts.recall, "f1": counts.f()}
        points.append({"threshold": threshold, **figures, **earliness(counts.f(), latencies)})
    return points


def precision_recall(labelled: Sequence[Trace]) -> dict[str, Any]:
    """The precision-recall curve by peak score. Its last point is an alert on every chat."""
    positives = sum(trace.label == 1 for trace in labelled)
    ranked = sorted(((trace.rise.peak, trace.label) for trace in labelled), reverse=True)
    points: list[dict[str, float]] = []
    hits = alerts = 0
    average = 0.0
    for _, tied in groupby(ranked, key=lambda pair: pair[0]):
        labels = [label for _, label in tied]
        hits, alerts = hits + labels.count(1), alerts + len(labels)
        counts = Counts(hits, alerts - hits, positives - hits)
        average += counts.precision * (counts.recall - (points[-1]["recall"] if points else 0))
        point = {"recall": counts.recall, "precision": counts.precision}
        # Where only precision falls, the two ends of the run draw the same line.
        if len(points) > 1 and points[-2]["recall"] == counts.recall:
            points[-1] = point
        else:
            points.append(point)
    stride = math.ceil(len(points) / _CURVE_POINTS)
    return {"average_precision": average, "points": [*points[:-1:stride], points[-1]]}


def by_characters(labelled: Sequence[Trace]) -> list[dict[str, float]]:
    """The figures if only the messages within the first 10%, 20%... of each chat were read."""
    points = []
    for percent in range(10, 101, 10):
        counts = Counts.of((trace.label, _alerts_within(trace, percent)) for trace in labelled)
        figures = {"precision": counts.precision, "recall": counts.recall, "f1": counts.f()}
        points.append({"percent": percent, **figures})
    return points


def _alerts_within(trace: Trace, percent: int) -> bool:
    read = trace.characters_at_alert
    return read is not None and 100 * read <= percent * trace.characters


def false_alarms_by_length(labelled: Sequence[Trace]) -> list[dict[str, Any]]:
    """False alarms by the chat's length: one rate would hide that long chats alert more often."""
    bands = []
    for least, beyond in pairwise((*_LENGTHS, None)):
        alerts = [
            trace.alert
            for trace in labelled
            if trace.label == 0 and (least or 0) <= trace.rise.messages < (beyond or math.inf)
        ]
        if alerts:
            bands.append(
                {
                    "min_messages": least,
                    "max_messages": beyond and beyond - 1,
                    "chats": len(alerts),
                    "alerts": sum(alerts),
                    "rate": sum(alerts) / len(alerts),
                    "upper_rate": upper_rate(sum(alerts), len(alerts)),
                }
            )
    return bands
