"""Finds any number of phrases in a message, however they are typed, in linear time."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import regex

from redshank.lang.identify import Respell
from redshank.lang.pieces import LONGEST_WORD, MAY_BE_SPACED, SPACED_LETTERS, spellings
from redshank.lang.scripts import OTHER_UNSPACED, UNSPACED
from redshank.memo import Memo
from redshank.text import fold

MOST_WORDS = 30
"""In a phrase. It bounds the work at each word of a message, whatever the rules are."""
_ALONE = f"[{UNSPACED}{OTHER_UNSPACED}]"
_RUN = rf"[[\w--_]--{_ALONE}]++"
_WORD = regex.compile(rf"{_ALONE}|{_RUN}(?:['@$]{_RUN})*+", regex.V1)
"""In a script with no spaces, each character is a word."""
_ASCII_WORD = re.compile(r"[^\W_]++(?:['@$][^\W_]++)*+")

Span = tuple[int, int]


class Hit(NamedTuple):
    """A phrase's place in the text as it was typed."""

    start: int
    end: int
    sign: str | None
    rule: str


def words_in(text: str) -> list[str]:
    return _WORD.findall(fold(text).text)


def without(text: str, spans: Iterable[Span]) -> str:
    """`text` with a space in place of each of the `spans`, which may overlap."""
    kept, done = [], 0
    for start, end in sorted(spans):
        kept.append(text[done:start])
        done = max(done, end)
    return " ".join((*kept, text[done:]))


class Phrases:
    """Phrases, each with a sign and a rule's name. They match whole words, whatever punctuation is
    between. Of the rules that give one phrase one sign, only the first is kept."""

    def __init__(self, phrases: Iterable[tuple[str, str | None, str]], respell: Respell) -> None:
        self._respell = respell
        self._values: defaultdict[tuple[str, ...], dict[str | None, str]] = defaultdict(dict)
        for phrase, sign, rule in phrases:
            words = [word.casefold() for word in words_in(phrase)]
            self._values[tuple(chain.from_iterable(map(self._plain, words)))].setdefault(sign, rule)
            if len(words) > 1:  # As in "freegems", or "f r e e g e m s".
                self._values[("".join(words).replace("'", ""),)].setdefault(sign, rule)
        self._starts = {key[:size] for key in self._values for size in range(1, len(key) + 1)}
        self._firsts = {key[0] for key in self._values if key}
        self._known = set(chain.from_iterable(self._values))
        self._readings = Memo(self._reading)

    def find(self, text: str) -> list[Hit]:
        if not self._values:
            return []
        folded = fold(text)
        plain = folded.text
        word = _ASCII_WORD if plain.isascii() else _WORD
        hits: list[Hit] = []
        if not self._firsts.isdisjoint(chain.from_iterable(self._readings.of(word.findall(plain)))):
            hits += self._walk([(each[0], each.span()) for each in word.finditer(plain)])
        if MAY_BE_SPACED.search(plain):
            hits += self._walk(list(_closed_up(plain)))
        return [Hit(*folded.span(hit.start, hit.end), hit.sign, hit.rule) for hit in hits]

    def _walk(self, words: Sequence[tuple[str, Span]]) -> Iterator[Hit]:
        placed = [(each, span) for word, span in words for each in self._readings[word]]
        keys = tuple(each for each, _ in placed)
        for first in range(len(keys)):
            for last in range(first, len(keys)):
                if (key := keys[first : last + 1]) not in self._starts:
                    break
                for sign, rule in self._values.get(key, {}).items():
                    yield Hit(placed[first][1][0], placed[last][1][1], sign, rule)

    def _plain(self, word: str) -> tuple[str, ...]:
        """A word, or those that it is short for."""
        respelt = self._respell(word) if word.isascii() and len(word) <= LONGEST_WORD else word
        return tuple(respelt.replace("'", "").split()) or (word,)

    def _reading(self, word: str) -> tuple[str, ...]:
        """The first way to read a word that is in some phrase."""
        word = word.casefold()
        if self._known.issuperset(plain := self._plain(word)):
            return plain
        for spelling in (word.replace("'", ""), *spellings(word)):
            if spelling in self._known:
                return (spelling,)
        return plain


def _closed_up(text: str) -> Iterator[tuple[str, Span]]:
    """The words, with each run of spaced letters as one."""
    done = 0
    for run in SPACED_LETTERS.finditer(text):
        yield from ((each[0], each.span()) for each in _WORD.finditer(text, done, run.start()))
        yield run[0][::2], run.span()
        done = run.end()
    yield from ((each[0], each.span()) for each in _WORD.finditer(text, done))
