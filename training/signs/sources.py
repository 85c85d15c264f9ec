"""Draws lines without end, from a mix of sources."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, chain
from typing import NamedTuple

from redshank.lang import ENGLISH
from training.signs.augment import begun, fragment, posted, retold
from training.signs.examples import SignLessons
from training.signs.lines import Line, identity_lines
from training.signs.mixtures import Mixtures

Views = Mapping[str, Sequence[float]]
"""The English teacher's chances for each text that it has read."""
Mix = Mapping[str, float]
"""A weight for each source that is drawn on."""

LABELLED: Mix = {
    **{"written": 16, "written_abroad": 30, "real_sign": 1.4, "real_near": 4, "viewed": 22},
    **{"ordinary": 5, "ordinary_abroad": 9, "jumble": 5, "identity": 1.5},
    **{"retold": 1.6, "begun": 2, "elliptical": 0.3},
}
UNLABELLED: Mix = {"real": 28, "mixed": 24, "mixed_abroad": 24, "intent": 4, "mixed_intent": 16}
_RETYPED = {
    **{"written": 0.65, "written_abroad": 0.75, "real_sign": 0.6, "real_near": 0.4, "viewed": 0.4},
    **{"ordinary": 0.25, "ordinary_abroad": 0.3, "jumble": 0.2, "identity": 0.5, "retold": 0.5},
    **{"real": 0.12, "mixed": 0.35, "mixed_abroad": 0.35, "intent": 0.5, "mixed_intent": 0.1},
}
_VIEW_OF_WRITTEN, _VIEW_OF_REAL = 0.4, 0.7
"""How much of a labelled line's target is the English teacher's. Real lines' labels err more."""
_LABEL_TRUST, _VIEW_TRUST, _ORDINARY_TRUST = 0.4, 0.6, 0.3
_TEXTING = ("nus_sms_en", "lines_sms_en")
"""Friends' texts have too many signs for their unlabelled lines to be taken as ordinary."""
_FAVOURED = {"chitchat": 3, "nus_sms_en": 2, "ubuntu_irc": 0.5}


class Case(NamedTuple):
    """A line with each output's chance, and how far to trust those beside a teacher's."""

    line: Line
    chances: Sequence[float]
    trust: float


Source = Callable[[random.Random], Case]


class Sources:
    def __init__(self, lessons: SignLessons, mixtures: Mixtures, views: Views) -> None:
        self._lessons, self._views = lessons, views
        written, real, corpora = lessons.written, lessons.labelled, lessons.ordinary
        english = [name for name, lines in corpora.items() if lines[0].language == ENGLISH]
        telling = [line for line in written if line.signs]
        labelled = {line.text for line in (*written, *real)}
        viewed = [Line(text, frozenset(), "viewed") for text in views if text not in labelled]
        self._sources: dict[str, Source] = {
            "written": self._labelled([line for line in written if line.language == ENGLISH]),
            "written_abroad": self._labelled([e for e in written if e.language != ENGLISH]),
            "real_sign": self._labelled([line for line in real if line.labels], _VIEW_OF_REAL),
            "real_near": self._labelled([line for line in real if not line.labels], _VIEW_OF_REAL),
            "viewed": self._labelled(viewed, 1),
            "ordinary": self._real([n for n in english if n not in _TEXTING], _ORDINARY_TRUST),
            "ordinary_abroad": self._real([n for n in corpora if n not in english], _LABEL_TRUST),
            "jumble": _made(mixtures.jumble, _ORDINARY_TRUST),
            "identity": self._labelled(list(chain.from_iterable(identity_lines()))),
            "retold": _changed([line for line in telling if line.language == ENGLISH], retold),
            "begun": _changed([line for line in written if line.text.count(" ") > 3], begun),
            "buried": _changed(telling, self._buried),
            "elliptical": _toss_ups([line for line in lessons.elliptical if line.labels]),
            "real": self._real(english, 0),
            "mixed": _made(mixtures.english),
            "mixed_abroad": _made(mixtures.abroad),
            "intent": _made(lambda rng: rng.choice(mixtures.intents)),
            "mixed_intent": _made(mixtures.intent),
        }

    def drawn(self, mix: Mix, rng: random.Random) -> Iterator[tuple[Case, str]]:
        """Each case, and its text as someone might have typed it."""
        while True:
            for name in rng.choices(list(mix), list(mix.values()), k=1_000):
                line = (case := self._sources[name](rng)).line
                if rng.random() < _RETYPED.get(name, 0):
                    line = self._lessons.varied(line, rng)
                yield case, posted(line.text, rng)

    def _labelled(self, lines: Sequence[Line], view_share: float = _VIEW_OF_WRITTEN) -> Source:
        def draw(rng: random.Random) -> Case:
            line = rng.choice(lines)
            if line.language != ENGLISH or (view := self._views.get(line.text)) is None:
                return Case(line, line.chances, _LABEL_TRUST)
            pairs = zip(line.chances, view, strict=True)
            return Case(line, [own + view_share * (seen - own) for own, seen in pairs], _VIEW_TRUST)

        return draw

    def _real(self, names: Sequence[str], trust: float) -> Source:
        """A corpus is drawn on by the root of its size, so that small ones count."""
        corpora = [self._lessons.ordinary[name] for name in names]
        sums = list(accumulate(_FAVOURED.get(c[0].kind, 1) * len(c) ** 0.5 for c in corpora))

        def draw(rng: random.Random) -> Line:
            return fragment(rng.choice(rng.choices(corpora, cum_weights=sums)[0]), rng)

        return _made(draw, trust)

    def _buried(self, line: Line, rng: random.Random) -> Line:
        parts = rng.choices(self._lessons.filler[line.language], k=rng.randint(1, 3))
        parts.insert(rng.randint(0, len(parts)), line.text)
        return replace(line, text=rng.choice((" ", ". ")).join(parts))


def _made(make: Callable[[random.Random], Line], trust: float = 0) -> Source:
    return lambda rng: Case(line := make(rng), line.chances, trust)


def _changed(lines: Sequence[Line], change: Callable[[Line, random.Random], Line]) -> Source:
    return _made(lambda rng: change(rng.choice(lines), rng), _LABEL_TRUST)


def _toss_ups(lines: Sequence[Line]) -> Source:
    """Without the line before it, an elliptical line is as likely to show its sign as not."""
    return lambda rng: Case(line := rng.choice(lines), [c / 2 for c in line.chances], _LABEL_TRUST)
