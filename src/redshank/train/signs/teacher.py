"""Fits the heads for a team's signs, against the package's own lines."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import onnx
from numpy.typing import NDArray

from redshank.chat.model import open_folder, scorer_of
from redshank.chat.signs.scorer import Ids
from redshank.chat.signs.taught import Floats, Lessons, TaughtScorer, by_words
from redshank.models.folder import NETWORK
from redshank.models.runtime import Encoder
from redshank.train.signs.background import (
    CHATTER,
    LURES,
    NEAR,
    ORDINARY,
    Written,
    everyday_lines,
    written,
)
from redshank.train.signs.examples import Example
from redshank.train.signs.fitting import GateMaker, Group, Head, logistic, nuisance
from redshank.train.signs.graph import LAYERS, features_head, token_vectors

_USUAL_EXAMPLES = 20
_FREEDOM = 10
_BACKGROUND, _CHATTER, _NEAR = 10, 5, 1.25
"""How many times as much the package's lines weigh as the examples, and a near miss as one."""
_HARD, _EASY_STEP = 400, 20
"""The package's lines nearest to the examples are all used, and of the rest one in so many."""
_SPARED = 0.99
_LEVEL = 0.65
"""A head marks from this share of the logit, nearly always negative, that spares the small talk."""
_RETOLD_SHARE = 0.25


@dataclass(frozen=True)
class Lesson:
    """One head. One with no `gate` takes its sign away."""

    sign: str
    head: Head
    gate: NDArray[np.float16] | None = None
    retells: bool = False


class Teacher:
    """The built-in model, with the package's lines read. That takes most of the time of teaching.

    `everyday` and `lures` replace those lines.
    """

    def __init__(
        self, everyday: Sequence[Written] | None = None, lures: Sequence[Written] | None = None
    ) -> None:
        self.folder = open_folder(None)
        network = self.folder.read(NETWORK)
        model = onnx.load_from_string(network)
        self.features_head = features_head(model)
        self._encoder = Encoder(self.folder).with_network(network + self.features_head)
        self.scorer = scorer_of(self.folder, self._encoder)
        self.signs = {sign.name: sign for sign in self.scorer.signs}

        everyday = everyday or everyday_lines()
        stretches = [self.scorer.cut(line.text)[0] for line in everyday]
        outputs = self._outputs(stretches)
        self._kinds = np.array([line.kind for line in everyday])
        languages = np.array([line.language for line in everyday])
        centre = outputs.mean(axis=0)
        spreads = outputs.std(axis=0).reshape(LAYERS, -1)
        scale = np.repeat(1 / spreads.mean(axis=1), spreads.shape[1])
        none = np.empty(0, np.float32)
        axes, damping = nuisance((outputs - centre) * scale, languages)
        self._space = Lessons(centre, scale, axes, damping, *[none] * 6)  # type: ignore[arg-type]
        self._everyday = self._space.placed(outputs)
        self._size = self._encoder.tokenizer.get_vocab_size()
        self._chatter = self._everyday[self._kinds == CHATTER]
        self._chatter_ids = list(compress(stretches, self._kinds == CHATTER))
        is_plain = np.isin(self._kinds, (ORDINARY, CHATTER))
        tokens = token_vectors(model, self._size)
        self._gates = GateMaker(tokens, stretches, languages, is_plain)
        self._placed: dict[Ids, Floats] = {}
        self.learn_prior(lures or written(LURES))

    def learn_prior(self, lures: Sequence[Written]) -> None:
        """Learn what lures have in common, which ten near misses are too few to show."""
        rows = self._rows([self.scorer.cut(line.text) for line in lures])
        is_near = np.array([line.kind.endswith(NEAR) for line in lures])
        is_sign = np.isin(self._kinds, list(self.signs))
        is_reply = ~np.isin(self._kinds, [*self.signs, ORDINARY, CHATTER])
        groups = [
            Group(rows[~is_near], True, 550),
            Group(rows[is_near], False, 550),
            Group(self._everyday[is_sign][::2], True, 150),
            Group(self._everyday[is_reply][::2], False, 150),
            Group(self._chatter, False, 300),
        ]
        self._prior = logistic(groups, 1)

    def lessons(self, sign: str, examples: Sequence[Example]) -> list[Lesson]:
        """A head that finds the sign if it is missed, and one that unmarks it if it is wrong."""
        own = [each for each in examples if sign in each.signs]
        others = [each for each in examples if sign not in each.signs]
        wrong = [each for each in others if sign in each.before.signs]
        near = [each for each in others if not (each.signs or sign in each.before.signs)]
        lessons = [self._unmarking(sign, wrong, near, own)] if wrong else []
        if any(sign not in each.before.signs for each in own):
            lessons.append(self._finding(sign, own, others))
        return lessons

    def placed(self, examples: Sequence[Example]) -> Floats:
        return self._rows([each.windows for each in examples])

    def arrays(self, lessons: Sequence[Lesson]) -> Lessons:
        gates = [each.gate for each in lessons if each.gate is not None]
        weights = np.array([each.head.weights for each in lessons], np.float32)
        return replace(
            self._space,
            signs=np.array([each.sign for each in lessons], np.str_),
            unmarks=np.array([each.gate is None for each in lessons], np.bool_),
            retells=np.array([each.retells for each in lessons], np.bool_),
            weights=weights.reshape(len(lessons), len(self._space.centre)),
            biases=np.array([each.head.bias for each in lessons], np.float32),
            gates=np.array(gates, np.float16).reshape(len(gates), self._size).T.copy(),
        )

    def taught(self, lessons: Sequence[Lesson]) -> TaughtScorer:
        return TaughtScorer(self.scorer, self.arrays(lessons))

    def _finding(self, sign: str, own: Sequence[Example], others: Sequence[Example]) -> Lesson:
        rows, weight = self.placed(own), _weight(len(own))
        near = self.placed([each for each in others if not each.signs])
        rivals = self.placed([each for each in others if each.signs])
        everyday = self._everyday[~np.isin(self._kinds, (sign, CHATTER))]
        order = np.argsort(-(everyday @ (rows.mean(axis=0) + self._prior.weights / 10)))
        hard, easy, each = order[:_HARD], order[_HARD:], _BACKGROUND * weight / len(order)
        groups = [
            Group(rows, True, weight),
            Group(near, False, _NEAR * _weight(len(near))),
            Group(self._chatter, False, _CHATTER * weight),
            Group(rivals, False, _weight(len(rivals)) / 2),
            Group(everyday[hard], False, each * len(hard)),
            Group(everyday[easy[::_EASY_STEP]], False, each * len(easy)),
        ]
        head = logistic(groups, _FREEDOM, self._prior)
        gate = self._gates.gate([window for example in own for window in example.windows])
        talk = head(self._chatter) + [by_words(gate, ids) for ids in self._chatter_ids]
        sparing = float(np.quantile(talk, _SPARED))
        level = max(sparing, _LEVEL * sparing)
        retells = sum(example.before.retelling for example in own) > _RETOLD_SHARE * len(own)
        return Lesson(sign, Head(head.weights, head.bias - level), gate, retells)

    def _unmarking(
        self, sign: str, wrong: Sequence[Example], near: Sequence[Example], own: Sequence[Example]
    ) -> Lesson:
        """The `near` misses that are rightly unmarked show what the `wrong` ones have in common.
        Its level spares nearly all the package's lines of the sign, half of them unseen."""
        weight, true = _weight(len(wrong) + len(near)), self._everyday[self._kinds == sign]
        groups = [
            Group(self.placed(wrong), True, max(_weight(len(wrong)), weight / 2)),
            Group(self.placed(near), True, min(len(near), weight * 2 / 3)),
            Group(self.placed(own), False, _weight(len(own))),
            Group(true[::2], False, 2 * weight),
        ]
        head = logistic(groups, _FREEDOM)
        level = max(0.0, float(np.quantile(head(true), _SPARED)))
        return Lesson(sign, Head(head.weights, head.bias - level))

    def _outputs(self, stretches: Sequence[Ids]) -> Floats:
        return np.array([outputs[-1] for outputs in self._encoder.outputs_many(stretches)])

    def _rows(self, texts: Sequence[Sequence[Ids]]) -> Floats:
        """Each text in the heads' space. One of several windows is their mean."""
        if new := sorted({key for keys in texts for key in keys} - self._placed.keys()):
            self._placed.update(zip(new, self._space.placed(self._outputs(new)), strict=True))
        rows = [np.mean([self._placed[key] for key in keys], axis=0) for keys in texts]
        return np.array(rows, np.float32).reshape(len(texts), len(self._space.centre))


def _weight(count: int) -> float:
    """What so many of a team's lines weigh together. Past the usual few, each adds ever less."""
    return min(count, math.sqrt(count * _USUAL_EXAMPLES))
