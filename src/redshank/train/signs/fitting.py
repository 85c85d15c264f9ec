"""The arithmetic of teaching: a space in which topics stand out, and linear heads in it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from redshank.chat.signs.taught import FAINT_GATE, GATE, Floats, damped, units

_LANGUAGE_AXES, _STYLE_AXES = 8, 96
_FULLY_DAMPED = 1.5
"""An axis with this many times the mean variance is damped by about a third."""
_FAINT_SHARE, _PASSED_SHARE = 0.12, 0.04
"""How many of the package's ordinary lines reach FAINT_GATE, and GATE."""


class Head(NamedTuple):
    weights: Floats
    bias: float

    def __call__(self, placed: Floats) -> Floats:
        return placed @ self.weights + np.float32(self.bias)


class Group(NamedTuple):
    """Rows with one label, which share the `weight` equally."""

    rows: Floats
    label: bool
    weight: float


def logistic(groups: Sequence[Group], freedom: float) -> Head:
    """Logistic regression on rows of unit length.

    `freedom` is the variance of each weight. It is solved by Nesterov's method.
    """
    groups = [group for group in groups if len(group.rows)]
    sizes = [len(group.rows) for group in groups]
    rows = np.concatenate([group.rows for group in groups])
    labels = np.repeat([group.label for group in groups], sizes).astype(np.float32)
    shares = np.repeat([g.weight / len(g.rows) for g in groups], sizes).astype(np.float32)
    rows = np.column_stack([rows, np.ones(len(rows), np.float32)])
    pull = np.append(np.full(rows.shape[1] - 1, 1 / freedom), 0).astype(np.float32)
    curvature = float(shares.sum()) * 0.3 + 1 / freedom
    root = math.sqrt(curvature * freedom)
    now = ahead = np.zeros(rows.shape[1], np.float32)
    for _ in range(round(5 * root)):
        errors = (np.tanh(rows @ ahead / 2) + 1) / 2 - labels
        moved = ahead - ((shares * errors) @ rows + pull * ahead) / curvature
        now, ahead = moved, moved + (moved - now) * ((root - 1) / (root + 1))
    return Head(now[:-1], float(now[-1]))


def _language_axes(rows: Floats, languages: NDArray[np.str_], count: int) -> Floats:
    means = np.array([rows[languages == code].mean(axis=0) for code in np.unique(languages)])
    axes: Floats = np.linalg.svd(means - means.mean(axis=0), full_matrices=False)[2][:count]
    return axes


def nuisance(standard: Floats, languages: NDArray[np.str_]) -> tuple[Floats, Floats]:
    """The `axes` and `damping` of Lessons. Without the axes of language, English examples teach
    the other languages too. The next largest are whitened, or they would drown the topic."""
    by_language = _language_axes(units(standard), languages, _LANGUAGE_AXES)
    rest = units(standard - standard @ by_language.T @ by_language)
    variances, axes = np.linalg.eigh(rest.T @ rest)
    largest = variances[-_STYLE_AXES:] / variances.mean()
    damping = np.append(np.ones(len(by_language)), 1 - (1 + largest / _FULLY_DAMPED) ** -0.5)
    return np.vstack([by_language, axes.T[-_STYLE_AXES:]]), damping.astype(np.float32)


class GateSpace:
    """The screen's outputs, damped as the encoder's are. A row keeps the length that damping leaves
    it, so the damping folds into a gate's weights and costs a scan nothing."""

    def __init__(self, everyday: Floats, languages: NDArray[np.str_]) -> None:
        self.centre: Floats = everyday.mean(axis=0)
        self._axes, self._damping = nuisance(everyday - self.centre, languages)
        left = damped(units(everyday - self.centre), self._axes, self._damping)
        self._gain = 1 / float(np.linalg.norm(left, axis=1).mean())

    def placed(self, meanings: Floats) -> Floats:
        return self._damped(units(meanings - self.centre))

    def gate(self, head: Head, ordinary: Floats) -> Head:
        """A `head` in this space as one of `Lessons.gates`, with its bars set on placed rows."""
        faint, passed = np.quantile(head(ordinary), [1 - _FAINT_SHARE, 1 - _PASSED_SHARE]).tolist()
        scale = (GATE - FAINT_GATE) / (passed - faint)
        return Head(self._damped(head.weights) * scale, (head.bias - faint) * scale + FAINT_GATE)

    def _damped(self, rows: Floats) -> Floats:
        return damped(rows, self._axes, self._damping) * np.float32(self._gain)
