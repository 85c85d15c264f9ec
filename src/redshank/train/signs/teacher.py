"""Fits the heads for a team's signs, against the package's own lines."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import onnx

from redshank.chat.model import open_folder, scorer_of
from redshank.chat.signs.scorer import Ids
from redshank.chat.signs.taught import Floats, Lessons, TaughtScorer
from redshank.models.folder import NETWORK
from redshank.models.runtime import Encoder
from redshank.train.signs.background import (
    ABROAD,
    CHATTER,
    INTENTS,
    NEAR,
    ORDINARY,
    Written,
    everyday_lines,
    written,
)
from redshank.train.signs.examples import Example
from redshank.train.signs.fitting import GateSpace, Group, Head, logistic, nuisance
from redshank.train.signs.graph import LAYERS, features_head

_USUAL_EXAMPLES = 20
_FREEDOM = 20
_BACKGROUND, _CHATTER, _NEAR = 6, 7, 4
"""How many times as much the package's lines weigh as the examples, and a near miss as one."""
_HARD, _EASY_STEP = 400, 20
"""The package's lines nearest to the examples are all used, and of the rest one in so many."""
_SPARED = 0.99
_LEVEL = 0.66
"""A head marks from this share of the logit, nearly always negative, that spares the small talk."""
_RETOLD_SHARE = 0.25
_DIRECT, _DIRECTNESS = 300, 0.9


@dataclass(frozen=True)
class Lesson:
    """One head. One with no `gate` takes its sign away."""

    sign: str
    head: Head
    gate: Head | None = None
    retells: bool = False


class Teacher:
    """The built-in model, with the package's lines read. That takes most of the time of teaching.

    `everyday` and `intents` replace those lines.
    """

    def __init__(
        self, everyday: Sequence[Written] | None = None, intents: Sequence[Written] | None = None
    ) -> None:
        self.folder = folder = open_folder(None)
        network = folder.read(NETWORK)
        self.features_head = features_head(onnx.load_from_string(network))
        self._encoder = Encoder(folder).with_network(network + self.features_head)
        self.scorer = scorer_of(folder, self._encoder, for_teaching=True)
        assert self.scorer.screen is not None
        self._screen = self.scorer.screen
        self.signs = {sign.name: sign for sign in self.scorer.signs}

        everyday = everyday or everyday_lines()
        stretches = [self.scorer.cut(line.text)[0] for line in everyday]
        outputs, meanings = self._outputs(stretches), self._screen.arrays(stretches)[-1]
        self._kinds = np.array([line.kind for line in everyday])
        languages = np.array([line.language for line in everyday])
        centre = outputs.mean(axis=0)
        spreads = outputs.std(axis=0).reshape(LAYERS, -1)
        scale = np.repeat(1 / spreads.mean(axis=1), spreads.shape[1])
        none = np.empty(0, np.float32)
        axes, damping = nuisance((outputs - centre) * scale, languages)
        self._space = Lessons(centre, scale, axes, damping, *[none] * 8)  # type: ignore[arg-type]
        self._everyday = self._space.placed(outputs)
        self._gate_space = GateSpace(meanings, languages)
        self._meanings = self._gate_space.placed(meanings)
        self._placed: dict[Ids, Floats] = {}
        self._direct = self._directness(intents or written(INTENTS))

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
            gate_centre=(centre := self._gate_space.centre),
            gates=np.array([gate.weights for gate in gates], np.float32).reshape(-1, len(centre)),
            gate_biases=np.array([gate.bias for gate in gates], np.float32),
        )

    def taught(self, lessons: Sequence[Lesson]) -> TaughtScorer:
        return TaughtScorer(self.scorer, self.arrays(lessons))

    def _directness(self, intents: Sequence[Written]) -> Floats:
        """How doing a thing differs from talking about it, which ten near misses cannot show."""
        english = [line for line in intents if ABROAD not in line.kind]
        rows = self._outputs([self.scorer.cut(line.text)[0] for line in english])
        rows, is_near = self._space.placed(rows), np.array([NEAR in e.kind for e in english])
        is_sign = np.isin(self._kinds, list(self.signs))
        is_about = ~np.isin(self._kinds, [*self.signs, ORDINARY, CHATTER])
        doing, about = (
            (self._everyday[is_sign], rows[~is_near]),
            (self._everyday[is_about], rows[is_near]),
        )
        groups = [Group(e, True, _DIRECT) for e in doing] + [
            Group(e, False, _DIRECT) for e in about
        ]
        return _DIRECTNESS * logistic(groups, 1).weights

    def _finding(self, sign: str, own: Sequence[Example], others: Sequence[Example]) -> Lesson:
        near = self.placed([each for each in others if not each.signs])
        rivals = self.placed([each for each in others if each.signs])
        groups = self._against(self._everyday, sign, rows := self.placed(own))
        groups.append(Group(near, False, _NEAR * _weight(len(near))))
        head = logistic([*groups, Group(rivals, False, _weight(len(rivals)) / 2)], _FREEDOM)
        usual = float(np.median(rows @ self._direct))
        head = Head(head.weights + self._direct, head.bias - usual)
        sparing = float(np.quantile(head(self._everyday[self._kinds == CHATTER]), _SPARED))
        level = max(sparing, _LEVEL * sparing)
        retells = sum(example.before.retelling for example in own) > _RETOLD_SHARE * len(own)
        return Lesson(sign, Head(head.weights, head.bias - level), self._gate(sign, own), retells)

    def _gate(self, sign: str, own: Sequence[Example]) -> Head:
        """It learns no near misses, which only the encoder can tell apart."""
        meanings = self._screen.arrays([window for each in own for window in each.windows])[-1]
        groups = self._against(self._meanings, sign, self._gate_space.placed(meanings))
        ordinary = self._meanings[np.isin(self._kinds, (ORDINARY, CHATTER))]
        return self._gate_space.gate(logistic(groups, _FREEDOM), ordinary)

    def _against(self, everyday: Floats, sign: str, own: Floats) -> list[Group]:
        """A sign's `own` rows, and those of the package's lines that do not show it."""
        weight, rest = _weight(len(own)), everyday[~np.isin(self._kinds, (sign, CHATTER))]
        order = np.argsort(-(rest @ own.mean(axis=0)))
        hard, easy, each = order[:_HARD], order[_HARD:], _BACKGROUND * weight / len(order)
        return [
            Group(own, True, weight),
            Group(everyday[self._kinds == CHATTER], False, _CHATTER * weight),
            Group(rest[hard], False, each * len(hard)),
            Group(rest[easy[::_EASY_STEP]], False, each * len(easy)),
        ]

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
