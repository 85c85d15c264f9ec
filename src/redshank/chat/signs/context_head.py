"""Settles a doubtful sign by the line before it, as "how old?" after talk of a puppy."""

import io
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

CONTEXT_HEAD = "context.npz"
DOUBTFUL = 0.08, 0.92
"""The chances between which the head may move a sign. Outside them, the line speaks for itself,
so no earlier line can be used to hide a clear sign."""
MOST_TOKENS = 14
"""A longer line says what it is about."""

Vector = NDArray[np.float32]


def features(line: Vector, before: Vector, is_own: bool) -> NDArray[np.float64]:
    """The two messages' vectors at unit length, and whether one author wrote both."""
    both = np.array([line, before], np.float64)
    return np.append(both / np.linalg.norm(both, axis=1, keepdims=True), is_own)


class ContextHead:
    """One hidden layer over `features`, which gives a shift for each of the network's logits."""

    def __init__(self, content: bytes) -> None:
        with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
            self.weights = {name: arrays[name].astype(np.float64) for name in arrays}

    def revised(self, chances: Sequence[float], given: NDArray[np.float64]) -> list[float]:
        weights = self.weights
        hidden = np.maximum(weights["hidden"] @ given + weights["hidden_bias"], 0)
        raised = np.multiply(chances, np.exp(weights["shift"] @ hidden + weights["shift_bias"]))
        revised: list[float] = (raised / (raised + 1 - np.array(chances))).tolist()
        return revised
