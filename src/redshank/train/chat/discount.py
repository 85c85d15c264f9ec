"""Learns which sign lines are innocent on a team's platform, and weakens the marks on those.

A line is judged by its own vector alone, so no other line can be used to excuse it.
"""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import onnx
from numpy.typing import NDArray

from redshank.chat.model import ChatModel, SignSettings
from redshank.chat.signs.scorer import SignScorer
from redshank.models.folder import NETWORK, ModelFolder
from redshank.train.chat.outcomes import Outcome
from redshank.train.chat.trials import known_signs

_SHRINKAGE = 0.03
_PENALTY = 0.1
"""With this, a wording must be in about three dismissed chats before it is discounted."""
_MISS_COST = 3
_STEPS = 15
_WEAK_MARK = 0.0
"""A discounted line's logit: it keeps its mark, which counts for next to nothing."""
_STEEPNESS = 6.0
_TRACE = -2.0
"""A line with a logit above this for an urgent sign, or for a retelling, is never discounted."""

Doubles = NDArray[np.float64]


@dataclass(frozen=True)
class Discount:
    """The log odds, linear in a line's vector, that its sign is of an innocent kind."""

    weights: Doubles
    bias: float

    @classmethod
    def fit(
        cls, outcomes: Sequence[Outcome], cleared: Container[tuple[str, int]], model: ChatModel
    ) -> Self | None:
        """Set the lines behind false alarms against all other marked lines, ours included.

        `cleared` has the conversation and row of each line in which a person saw no sign.
        """
        innocent: list[str] = []
        guilty: list[str] = []
        others: list[str] = []
        for outcome in outcomes:
            chat, suspect = outcome.chat, set(outcome.suspect_rows())
            # One chat that repeats a line is one piece of evidence.
            for text, row in {chat.messages[row].text: row for row in outcome.marks}.items():
                if (chat.key, row) in cleared or (chat.label == 0 and row in suspect):
                    innocent.append(text)
                else:
                    (guilty if row in suspect else others).append(text)
        if not innocent:
            return None
        parts = [
            _vectors(texts, model.scorer) for texts in (innocent, guilty, others, known_signs())
        ]
        sizes = list(map(len, parts))
        if not sizes[0]:
            return None
        # The team's own positives weigh most, or its whole manner of talk could pass for innocent.
        cost = _MISS_COST * max(sizes[0] / max(sizes[1], 1), 1)
        centre, matrix = _whitening(np.array(parts[-1]))
        rows = (np.array([vector for part in parts for vector in part]) - centre) @ matrix
        fitted = _logistic(rows, np.repeat([1, 0, 0, 0], sizes), np.repeat([1, cost, 1, 1], sizes))
        weights = matrix @ fitted[1:]
        return cls(weights, float(fitted[0] - centre @ weights))

    def network(self, signs: ModelFolder, caution: float) -> bytes:
        """The sign model's network, with a ceiling on the logits of lines whose log odds near
        `caution`. It can only lower them, and leaves urgent signs and retellings alone."""
        model = onnx.load_from_string(signs.read(NETWORK))
        graph = model.graph
        logits, vector = (output.name for output in graph.output[:2])
        for node in graph.node:
            node.output[:] = ["uncapped" if name == logits else name for name in node.output]
        free = {sign.source.output for sign in SignSettings.of(signs).signs if not sign.urgent}
        is_fixed = np.array([label not in free for label in signs.labels])
        picks = np.eye(len(is_fixed))[:, is_fixed]
        doubts = np.block(
            [
                [-self.weights[:, None], np.zeros((len(self.weights), picks.shape[1]))],
                [np.zeros((len(picks), 1)), picks],
            ]
        )
        arrays = {
            "doubt_weights": doubts,
            "doubt_bias": np.array([caution - self.bias, *[-_TRACE] * picks.shape[1]]),
            "ceiling_weights": np.full((doubts.shape[1], len(is_fixed)), _STEEPNESS),
            "ceiling_bias": np.where(is_fixed, np.finfo(np.float16).max, _WEAK_MARK),
        }
        graph.initializer.extend(
            onnx.numpy_helper.from_array(array.astype(np.float32), name)
            for name, array in arrays.items()
        )
        node_of = onnx.helper.make_node
        graph.node.extend(
            [
                node_of("Concat", [vector, "uncapped"], ["doubt_input"], axis=1),
                node_of("Gemm", ["doubt_input", "doubt_weights", "doubt_bias"], ["doubt_sums"]),
                node_of("Relu", ["doubt_sums"], ["doubts"]),
                node_of("Gemm", ["doubts", "ceiling_weights", "ceiling_bias"], ["ceiling"]),
                node_of("Min", ["uncapped", "ceiling"], [logits]),
            ]
        )
        content: bytes = model.SerializeToString()
        return content


def _vectors(texts: Sequence[str], scorer: SignScorer) -> list[Doubles]:
    """Those of the texts that the encoder reads at once, and marks by themselves."""
    scored = (scores for scores in scorer.score(texts) if scores.signs and len(scores.vectors) == 1)
    return [scores.vectors[0].astype(np.float64) for scores in scored]


def _whitening(vectors: Doubles) -> tuple[Doubles, Doubles]:
    """Scales typical vectors to a length of 1. The encoder crowds its variance into the directions
    of the signs, and what a line is about lies in the others."""
    variances, axes = np.linalg.eigh(np.cov(vectors, rowvar=False))
    scale = (variances + _SHRINKAGE * variances.mean()) ** -0.5
    return vectors.mean(axis=0), axes * scale / np.sqrt(variances @ scale**2)


def _logistic(rows: Doubles, truth: NDArray[np.int_], costs: Doubles) -> Doubles:
    """A bias and penalised weights, by Newton's method."""
    rows = np.insert(rows, 0, 1, axis=1)
    penalty = np.array([1e-6, *[_PENALTY] * (rows.shape[1] - 1)])
    fitted = np.zeros(rows.shape[1])
    for _ in range(_STEPS):
        chances = np.exp(-np.logaddexp(0, -rows @ fitted))
        curvature = (rows.T * (costs * chances * (1 - chances))) @ rows + np.diag(penalty)
        slope = rows.T @ (costs * (chances - truth)) + penalty * fitted
        fitted -= np.linalg.solve(curvature, slope)
    return fitted
