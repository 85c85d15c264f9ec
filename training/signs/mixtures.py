"""Makes new English lines from old ones, so that a telling word stands in new company.

They have no label: the teacher says what each one shows. Each change keeps to pairs of words that
people wrote, so most of them read as sentences.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

Words = list[str]

_MOST_WORDS = 18
_SWAP_CHANCE = 0.3
_TRIES = 12
_EDGE = ""


class Mixer:
    """Crosses and rewords lines, with the words of `talk`."""

    def __init__(self, talk: Sequence[Words], rng: random.Random) -> None:
        self._rng = rng
        self._pairs: set[tuple[str, str]] = set()
        self._after: defaultdict[str, Words] = defaultdict(list)
        for words in talk:
            for first, second in pairwise((_EDGE, *words, _EDGE)):
                if (first, second) not in self._pairs:
                    self._pairs.add((first, second))
                    self._after[first].append(second)

    def mixed(self, pools: Sequence[Sequence[Words]], weights: Sequence[float]) -> Iterator[str]:
        """Without end, from pools that are drawn on by these weights."""
        rng = self._rng

        def drawn() -> Words:
            words = rng.choice(rng.choices(pools, weights)[0])
            start = rng.randint(0, max(len(words) - _MOST_WORDS, 0))
            return words[start : start + _MOST_WORDS]

        while True:
            one, roll = drawn(), rng.random()
            if roll < 0.4:
                others = (drawn() for _ in range(_TRIES))
                new = next(filter(None, (self._crossed(one, other) for other in others)), one)
            else:
                new = self._reworded(one) if roll < 0.85 else self._reworded(one) + drawn()[:10]
            if new != one:
                yield " ".join(new)

    def _crossed(self, one: Words, other: Words) -> Words:
        """The start of one and the end of the other, joined at a word that they share."""
        joints = [(at, other.index(word)) for at, word in enumerate(one) if word in other[:-1]]
        if not (joints := [(here, there) for here, there in joints if here]):
            return []
        here, there = self._rng.choice(joints)
        return one[:here] + other[there:]

    def _reworded(self, words: Words) -> Words:
        new = [_EDGE, *words, _EDGE]
        for at in range(1, len(new) - 1):
            if self._rng.random() < _SWAP_CHANCE and (after := self._after[new[at - 1]]):
                tried = self._rng.choices(after, k=5 * _TRIES)
                new[at] = next((w for w in tried if (w, new[at + 1]) in self._pairs), new[at])
        return list(filter(None, new))
