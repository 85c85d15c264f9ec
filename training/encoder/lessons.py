"""Turns lines and named texts into the encoder's tokens."""

import random
from collections.abc import Iterator
from itertools import islice

from tokenizers import Tokenizer

from redshank.chat.signs.scorer import WINDOW
from redshank.contacts.tagging.words import AnyLanguageWords
from redshank.lang import ENGLISH
from redshank.lang.pieces import Pieces
from training.loop import PAD, Example
from training.names.examples import NameLessons, unlabelled_tokens
from training.signs.sources import LABELLED, Case, Mix, Sources

_LONGEST = WINDOW + 8
_FOR_NAMES = {"ordinary_abroad": 5, "written_abroad": 2, "mixed_abroad": 1, "real": 1, "jumble": 1}


class Lessons:
    def __init__(self, sources: Sources, names: NameLessons, tokenizer: Tokenizer) -> None:
        self.sources, self._names = sources, names
        self._pieces, self._words = Pieces(tokenizer), AnyLanguageWords(tokenizer)
        self._first, self._last = tokenizer.encode("").ids

    def tokens(self, text: str) -> list[int]:
        return [self._first, *self._pieces.of_text(text)[:_LONGEST], self._last]

    def signs(self, mix: Mix, rng: random.Random) -> Iterator[tuple[Case, Example]]:
        for case, typed in self.sources.drawn(mix, rng):
            # A line that is cut short may have lost its sign.
            if 2 < len(ids := self.tokens(typed)) < _LONGEST + 2:
                about = {"trust": [float(case.trust)], "abroad": [case.line.language != ENGLISH]}
                yield case, {"ids": ids, "chances": case.chances, **about}

    def names(self, rng: random.Random, unlabelled: float = 0) -> Iterator[Example]:
        """`unlabelled` is the chance that a line with no labels follows each one that has them."""
        talk = (typed for _, typed in self.sources.drawn(_FOR_NAMES, rng))
        while True:
            for example in self._names.examples(self._words, rng):
                yield self._named(*example)
                if rng.random() < unlabelled:
                    yield self._named(*unlabelled_tokens(next(talk), self._words))

    def sample(self, with_names: bool) -> list[list[int]]:
        """Texts on which to measure what a network's units do."""
        rng = random.Random(0)
        examples = [example for _, example in islice(self.signs(LABELLED, rng), 600)]
        examples += islice(self.names(rng), 300 if with_names else 0)
        return [list(map(int, example["ids"])) for example in examples]

    def _named(self, ids: list[int], labels: list[int]) -> Example:
        return {"ids": [self._first, *ids, self._last], "labels": [PAD, *labels, PAD]}
