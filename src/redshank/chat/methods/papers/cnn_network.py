"""The classifier of Preuß et al. (2021), figure 1, in NumPy and a message at a time.

Max pooling is a running maximum, so a chat of any length needs only that and its last words.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from redshank.chat.methods.papers.marks import chance

WIDTHS = (1, 3, 5, 7)
FILTERS = 40
"""Filters of each width."""
UNKNOWN = 0
"""The id of padding and of unknown words. Its embedding is zero."""
_REACH = max(WIDTHS) - 1
_AT_ONCE = 2_048

Weights = Mapping[str, NDArray[np.float32]]


@dataclass(slots=True)
class PooledText:
    """Each filter's strongest response so far, and the words that the next filters reach."""

    strongest: list[float] = field(default_factory=lambda: [0.0] * FILTERS * len(WIDTHS))
    last_words: list[int] = field(default_factory=lambda: [UNKNOWN] * _REACH)


class Network:
    """Runs the CNN. `weights` are named as in the torch network that training uses."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._embedding = weights["embedding.weight"]
        # Padded to one width, all the filters make a single matrix.
        filters = [
            np.pad(weights[f"filters.{index}.weight"], ((0, 0), (0, 0), (_REACH + 1 - width, 0)))
            for index, width in enumerate(WIDTHS)
        ]
        self._filters = np.concatenate(filters).reshape(FILTERS * len(WIDTHS), -1).T.copy()
        self._biases = np.concatenate([weights[f"filters.{i}.bias"] for i in range(len(WIDTHS))])

    def can_resume(self, reading: PooledText) -> bool:
        return (
            len(reading.strongest) == len(self._biases)
            and len(reading.last_words) == _REACH
            and all(0 <= word < len(self._embedding) for word in reading.last_words)
        )

    def read(self, reading: PooledText, ids: Sequence[int]) -> PooledText:
        """`reading` after the further words `ids`."""
        strongest, words = np.array(reading.strongest, dtype=np.float32), reading.last_words
        for start in range(0, len(ids), _AT_ONCE):
            words = [*words[-_REACH:], *ids[start : start + _AT_ONCE]]
            grams = sliding_window_view(self._embedding[words], _REACH + 1, axis=0)
            responses = grams.reshape(len(grams), -1) @ self._filters
            strongest = np.maximum(strongest, responses.max(axis=0) + self._biases)
        return PooledText(strongest.tolist(), words[-_REACH:])

    def chances(self, reading: PooledText, features: Sequence[float]) -> list[float]:
        weights = self._weights
        scaled = (np.array(features) - weights["centre"]) / weights["spread"]
        scaled = scaled.clip(-weights["limit"], weights["limit"])
        hidden = weights["hidden.weight"] @ [*reading.strongest, *scaled] + weights["hidden.bias"]
        logits = weights["output.weight"] @ np.tanh(hidden) + weights["output.bias"]
        return list(map(chance, logits.tolist()))
