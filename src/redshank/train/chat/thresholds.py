"""Chooses thresholds on dev data."""

import numpy as np
from numpy.typing import ArrayLike


def best_threshold(scores: ArrayLike, truth: ArrayLike, beta: float = 1) -> tuple[float, float]:
    """The threshold above 0 with the best F-beta for scores from 0 to 1, and that F-beta.

    It lies midway between two scores, in the widest such gap, to leave room on unseen data.
    """
    values, positions = np.unique(np.asarray(scores, dtype=np.float64), return_inverse=True)
    flagged = np.bincount(positions)[::-1].cumsum()[::-1]
    hits = np.bincount(positions, np.asarray(truth, dtype=np.float64))[::-1].cumsum()[::-1]
    quality = (1 + beta**2) * hits / (beta**2 * hits[0] + flagged) * (values > 0)
    if not quality.any():
        return 0.5, 0.0
    gaps = np.diff(values, prepend=0)
    best = np.lexsort((gaps, quality))[-1]
    return float(values[best] - gaps[best] / 2), float(quality[best])
