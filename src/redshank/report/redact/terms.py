"""Finding known names in text, however they are cased, styled, stretched or spaced."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from typing import Generic

import regex

from redshank.report.html.page import Label, TextSpan
from redshank.text import Folded, fold

# Thai, Lao, Myanmar, Khmer and the East Asian scripts put no space around a name.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\ud7af\U00020000-\U0003ffff"
_WORD = regex.compile(rf"\d+|(?=\p{{L}})[{_UNSPACED}]\p{{M}}*|(?:[^\P{{L}}{_UNSPACED}]\p{{M}}*)+")
_CAMEL_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")
_HEBREW = re.compile("[ובלמשהכ]")
_REPEAT = re.compile(r"(\D)\1+")
_STRETCH = re.compile(r"(\D)\1\1")
_WIDEST_GAP = 3
_MOST_REPEATS = 2
_DISTINCTIVE = 5
"""Letters from which a name is unlikely to turn up inside or across ordinary words."""
_LONGEST_EMBEDDED = 24

IsOrdinary = Callable[[str], bool]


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

    def find(self, text: str, is_ordinary: IsOrdinary) -> Iterator[TextSpan[Label]]:
        """Every occurrence of a term; they may overlap. An ordinary word must match exactly."""
        if not self._exact:
            return
        readings = [fold(text)]
        if readings[0].text != text:
            # Folding can turn a Cyrillic or Greek name into Latin look-alikes.
            readings.append(Folded(text, text, range(len(text))))
        for reading in readings:
            tokens = list(_WORD.finditer(reading.text))
            for first, token in enumerate(tokens):
                for end, label in self._starting_at(tokens, first, is_ordinary):
                    yield TextSpan(*reading.span(token.start(), end), label)

    def _starting_at(
        self, tokens: list["regex.Match[str]"], first: int, is_ordinary: IsOrdinary
    ) -> Iterator[tuple[int, Label]]:
        joined = squeezed = ""
        repeats = 0
        for last in range(first, min(len(tokens), first + 2 * _LONGEST_EMBEDDED)):
            token = tokens[last]
            if last > first and token.start() - tokens[last - 1].end() > _WIDEST_GAP:
                break
            joined += token[0].casefold()
            label = self._match(joined, is_ordinary)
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
            if _HEBREW.match(tokens[first][0]) or not is_ordinary(tokens[first][0]):
                yield tokens[first].end(), label

    def _match(self, word: str, is_ordinary: IsOrdinary) -> Label | None:
        if word in self._exact:
            return self._exact[word]
        squeezed = _squeeze(word)
        # "Alll" is "Al" stretched, and "less" is not "Les" stretched.
        is_stretched = len(squeezed) >= _DISTINCTIVE - 1 or _STRETCH.search(word)
        if is_stretched and squeezed in self._squeezed and not is_ordinary(word):
            return self._squeezed[squeezed]
        return None

    def _inside(self, word: str) -> Iterator[Label]:
        """Terms run together with other letters: "heyWren", "wrens", "xxmarisolxx"."""
        lower = word.casefold()
        pieces = _CAMEL_HUMP.sub(" ", word).casefold().split()
        if len(lower) > 3:
            pieces.append(lower.removesuffix("s"))
        if _HEBREW.match(lower):  # It joins "and", "to" and the like to the front of a name.
            pieces += (lower[cut:] for cut in (1, 2) if len(lower) - cut >= 3)
        yield from (self._exact[piece] for piece in pieces if piece in self._exact)
        for start in range(len(lower) - _DISTINCTIVE + 1):
            for end in range(start + _DISTINCTIVE, min(len(lower), start + _LONGEST_EMBEDDED) + 1):
                if lower[start:end] in self._exact:
                    yield self._exact[lower[start:end]]

    def _is_prefix(self, letters: str) -> bool:
        position = bisect_left(self._sorted, letters)
        return position < len(self._sorted) and self._sorted[position].startswith(letters)


def _forms(term: str) -> set[str]:
    return {spelling(term), "".join(_WORD.findall(term)).casefold()} - {""}


def _squeeze(letters: str) -> str:
    return _REPEAT.sub(r"\1", letters)
