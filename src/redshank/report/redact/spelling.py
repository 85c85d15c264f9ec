"""Whether a word is spelled as names are, by the runs of letters in the listed names and words."""

from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache
from math import log

from redshank.report.redact.cues import Codes
from redshank.report.redact.table import NAME_KINDS, listed

MUCH_LIKE_A_NAME, UNLIKE_A_NAME = 4, -6
"""Values of `likeness`."""
_OTHER_SCRIPT = -3
"""A value that says nothing either way."""
_NAMES, _WORDS = (*NAME_KINDS, "distinct"), ("everyday", "grams")
_ORDER = 4
_SMOOTHING = 6
_ANY_LETTER = 1 / 50
_LONGEST_WORD = 40
_REMEMBERED = 100_000


class _Spellings:
    """How likely each letter is after the few before it, in a list of words."""

    def __init__(self, words: Iterable[str]) -> None:
        text = f" {' '.join(words)} "
        self._runs = Counter({"": len(text)})
        for size in range(1, _ORDER + 1):
            self._runs.update(text[n : n + size] for n in range(len(text) - size + 1))

    def has(self, letter: str) -> bool:
        return letter in self._runs

    def log_chance(self, word: str) -> float:
        text, total = f" {word} ", 0.0
        for end in range(1, len(text)):
            chance = _ANY_LETTER
            for start in range(end, max(end - _ORDER, -1), -1):
                seen, before = self._runs[text[start : end + 1]], self._runs[text[start:end]]
                chance = (seen + _SMOOTHING * chance) / (before + _SMOOTHING)
            total += log(chance)
        return total


@cache
def _spellings(code: str, *kinds: str) -> _Spellings:
    return _Spellings(sorted(word for kind in kinds for word in listed(code, kind)))


@lru_cache(maxsize=_REMEMBERED)
def likeness(word: str, codes: Codes) -> float:
    """The log of the odds that a word is a name, and no ordinary word, by its letters alone.

    >>> likeness("marisella", ("en",)) > 0 > likeness("unbothered", ("en",))
    True
    """
    word = word[:_LONGEST_WORD]
    if not any(_spellings(code, *_WORDS).has(word[0]) for code in codes):
        return _OTHER_SCRIPT
    as_name = max(_spellings(code, *_NAMES).log_chance(word) for code in codes)
    return as_name - max(_spellings(code, *_WORDS).log_chance(word) for code in codes)
