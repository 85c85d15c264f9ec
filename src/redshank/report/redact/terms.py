"""Finding known names in text, however they are cased, styled, stretched or spaced."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import Generic

from redshank.lang import pooled_words
from redshank.report.html.page import Label, TextSpan
from redshank.text import Folded, fold

# Thai, Lao, Myanmar, Khmer and the East Asian scripts put no space around a name.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\ud7af\U00020000-\U0003ffff"
_WORD = re.compile(rf"\d+|(?=\w)[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+")
_CAMEL_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")
_REPEAT = re.compile(r"(\D)\1+")
_STRETCH = re.compile(r"(\D)\1\1")
_WIDEST_GAP = 3
_MOST_REPEATS = 2
_DISTINCTIVE = 5
"""Letters from which a name is unlikely to turn up inside or across ordinary words."""
_LONGEST_EMBEDDED = 24


def words(text: str) -> list[str]:
    """The runs of letters and of digits in `text`, folded, with "camelCase" taken apart."""
    return _WORD.findall(_CAMEL_HUMP.sub(" ", fold(text).text))


def spelling(text: str) -> str:
    """The letters and digits of `text`, folded and in lower case."""
    return "".join(words(text)).casefold()


class Terms(Generic[Label]):
    """A set of names, each with a label. Of two that read alike, the first given wins."""

    def __init__(self, terms: Iterable[tuple[str, Label]]) -> None:
        self._exact: dict[str, Label] = {}
        self._squeezed: dict[str, Label] = {}
        for term, label in terms:
            for form in _forms(term):
                self._exact.setdefault(form, label)
                self._squeezed.setdefault(_squeeze(form), label)
        self._sorted = sorted(self._squeezed)

    def find(self, text: str) -> Iterator[TextSpan[Label]]:
        """Every occurrence of a term; they may overlap."""
        readings = [fold(text)]
        if readings[0].text != text:
            # Folding can turn a Cyrillic or Greek name into Latin look-alikes.
            readings.append(Folded(text, text, range(len(text))))
        for reading in readings:
            tokens = list(_WORD.finditer(reading.text))
            for first, token in enumerate(tokens):
                for end, label in self._starting_at(tokens, first):
                    yield TextSpan(
                        *reading.span(token.start(), _past_marks(reading.text, end)), label
                    )

    def _starting_at(self, tokens: list[re.Match[str]], first: int) -> Iterator[tuple[int, Label]]:
        joined = squeezed = ""
        repeats = 0
        for last in range(first, min(len(tokens), first + 2 * _LONGEST_EMBEDDED)):
            token = tokens[last]
            if last > first and token.start() - tokens[last - 1].end() > _WIDEST_GAP:
                break
            joined += token[0].casefold()
            label = self._match(joined)
            if label is not None:
                written = token.string[tokens[first].start() : token.end()]
                # "I s a" is a name, and "is a" is not.
                spelled_out = len(joined) == last - first + 1
                if " " not in written or spelled_out or len(joined) > _DISTINCTIVE:
                    yield token.end(), label
            before, squeezed = squeezed, _squeeze(joined)
            # "m m m m" would stay the start of "Marisol" for as long as it goes on.
            repeats = repeats + 1 if squeezed == before else 0
            if repeats > _MOST_REPEATS or not self._is_prefix(squeezed):
                break
        for label in self._inside(tokens[first][0]):
            yield tokens[first].end(), label

    def _match(self, word: str) -> Label | None:
        if word in self._exact:
            return self._exact[word]
        # "less" is not "Les" stretched.
        if word in pooled_words("seldom_names"):
            return None
        squeezed = _squeeze(word)
        # "Alll" is "Al" stretched, and "all" is a word of its own.
        if len(squeezed) >= _DISTINCTIVE - 1 or _STRETCH.search(word):
            return self._squeezed.get(squeezed)
        return None

    def _inside(self, word: str) -> Iterator[Label]:
        """Terms run together with other letters: "heyWren", "wrens", "xxmarisolxx"."""
        lower = word.casefold()
        pieces = _CAMEL_HUMP.sub(" ", word).casefold().split()
        if len(lower) > 3 and lower not in pooled_words("seldom_names"):
            pieces.append(lower.removesuffix("s"))
        yield from (self._exact[piece] for piece in pieces if piece in self._exact)
        for start in range(len(lower) - _DISTINCTIVE + 1):
            for end in range(start + _DISTINCTIVE, min(len(lower), start + _LONGEST_EMBEDDED) + 1):
                if lower[start:end] in self._exact:
                    yield self._exact[lower[start:end]]

    def _is_prefix(self, letters: str) -> bool:
        position = bisect_left(self._sorted, letters)
        return position < len(self._sorted) and self._sorted[position].startswith(letters)


def _past_marks(text: str, end: int) -> int:
    """Indic and Thai vowel signs belong to a word, though no regular expression counts them in."""
    while end < len(text) and unicodedata.category(text[end]).startswith("M"):
        end += 1
    return end


def _forms(term: str) -> set[str]:
    return {spelling(term), "".join(_WORD.findall(term)).casefold()} - {""}


def _squeeze(letters: str) -> str:
    return _REPEAT.sub(r"\1", letters)
