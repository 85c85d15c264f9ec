"""Line labels for the papers' methods, which ask first whether a line is to be marked at all."""

import math
from collections.abc import Sequence

LIKELY = 0.5


def chance(logit: float) -> float:
    return 1 / (1 + math.exp(min(-logit, 700)))


def marks(labels: Sequence[str], chances: Sequence[float], threshold: float) -> dict[str, float]:
    """Label a line. `chances` has that of any label, and then that of each label given that there
    is one."""
    marked, *each = chances
    if marked < threshold:
        return {}
    enough = min(LIKELY, max(each))
    return {label: marked * own for label, own in zip(labels, each, strict=True) if own >= enough}
