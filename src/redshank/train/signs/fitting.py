"""The arithmetic of teaching: a space in which topics stand out, and linear heads in it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from redshank.chat.signs.taught import Floats

_LANGUAGE_AXES, _STYLE_AXES = 8, 96
_FULLY_DAMPED = 3
"""An axis with this many times the mean variance is damped by about a third."""
_GATE_LANGUAGE_AXES = 12
GATE_PASSING = 0.08
"""The share of the package's ordinary lines that a gate passes."""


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


def logistic(groups: Sequence[Group], freedom: float, prior: Head | None = None) -> Head:
    """Logistic regression on rows of unit length, drawn toward the `prior`'s weights.

    `freedom` is the variance of each weight. It is solved by Nesterov's method.
    """
    groups = [group for group in groups if len(group.rows)]
    sizes = [len(group.rows) for group in groups]
    rows = np.concatenate([group.rows for group in groups])
    labels = np.repeat([group.label for group in groups], sizes).astype(np.float32)
    shares = np.repeat([g.weight / len(g.rows) for g in groups], sizes).astype(np.float32)
    prior = prior or Head(np.zeros(rows.shape[1], np.float32), 0)
    offsets = prior(rows)
    rows = np.column_stack([rows, np.ones(len(rows), np.float32)])
    pull = np.append(np.full(rows.shape[1] - 1, 1 / freedom), 0).astype(np.float32)
    curvature = float(shares.sum()) * 0.3 + 1 / freedom
    root = math.sqrt(curvature * freedom)
    now = ahead = np.zeros(rows.shape[1], np.float32)
    for _ in range(round(5 * root)):
        errors = (np.tanh((rows @ ahead + offsets) / 2) + 1) / 2 - labels
        moved = ahead - ((shares * errors) @ rows + pull * ahead) / curvature
        now, ahead = moved, moved + (moved - now) * ((root - 1) / (root + 1))
    return Head(now[:-1] + prior.weights, float(now[-1]) + prior.bias)


def units(rows: Floats) -> Floats:
    scaled: Floats = rows / np.linalg.norm(rows, axis=-1, keepdims=True)
    return scaled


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


class GateMaker:
    """Scores each token by a linear discriminant between some examples and everyday talk."""

    def __init__(
        self,
        tokens: Floats,
        everyday: Sequence[Sequence[int]],
        languages: NDArray[np.str_],
        is_ordinary: NDArray[np.bool_],
    ) -> None:
        self._tokens = tokens
        bags = self.bags(everyday)
        axes = _language_axes(bags, languages, _GATE_LANGUAGE_AXES)
        axes = np.linalg.qr(np.vstack([axes, bags.mean(axis=0)]).T)[0].T
        identity = np.eye(tokens.shape[1])
        neutral = identity - axes.T @ axes
        spread = neutral @ np.cov(bags.T) @ neutral
        inverse = np.linalg.inv(spread + identity * spread.diagonal().mean())
        self._discriminant, self._ordinary = neutral @ inverse @ neutral, bags[is_ordinary]

    def bags(self, texts: Sequence[Sequence[int]]) -> Floats:
        sums = [self._tokens[list(ids)].sum(axis=0) / math.sqrt(len(ids)) for ids in texts]
        return np.array(sums, np.float32)

    def gate(self, examples: Sequence[Sequence[int]]) -> NDArray[np.float16]:
        """A column of `Lessons.gates`, scaled so that its bar is 1."""
        direction = (self._discriminant @ self.bags(examples).mean(axis=0)).astype(np.float32)
        bar = np.quantile(self._ordinary @ direction, 1 - GATE_PASSING)
        return np.asarray(self._tokens @ direction / bar, np.float16)
