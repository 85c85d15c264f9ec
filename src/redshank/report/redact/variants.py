"""The other forms of a participant's name, in scripts with spaces."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from os.path import commonprefix
from typing import Generic

from redshank.lang import ENGLISH
from redshank.report.html.page import Label, TextSpan
from redshank.report.redact.cues import bare, cues
from redshank.report.redact.lines import Line
from redshank.report.redact.pets import LONGEST_NAME, in_latin, known_pets, made_pets
from redshank.report.redact.points import ENOUGH, is_usual_pair, points
from redshank.report.redact.table import is_listed
from redshank.report.redact.vocabulary import VOWELS, Familiarity, is_given, is_sexual, stems

_CLIPPED = 3
_SHORTEST_CLIPPING, _SHORTEST_OPENING = 3, 2
_LONG_STEM = 5


class Variants(Generic[Label]):
    """Inflected, clipped and pet forms of some names: "Kasi", "becca", "hols"."""

    def __init__(self, names: Iterable[tuple[str, Label]]) -> None:
        self._holding: defaultdict[str, dict[str, Label]] = defaultdict(dict)
        self._opening: dict[str, Label] = {}
        self._names: dict[str, Label] = {}
        self._known: dict[str, Label] = {}
        self._made: dict[str, dict[str, Label]] = {}
        spellings = ((each, label) for name, label in names for each in (name, in_latin(name)))
        for name, label in spellings:
            if _SHORTEST_CLIPPING <= len(name) <= LONGEST_NAME:
                self._names.setdefault(name, label)
            for pet in known_pets(name):
                self._known.setdefault(pet, label)
            for end in range(_SHORTEST_OPENING, len(name)):
                self._opening.setdefault(name[:end], label)
            for start in range(len(name) - _SHORTEST_CLIPPING + 1):
                self._holding[name[start : start + _SHORTEST_CLIPPING]].setdefault(name, label)

    def find(self, line: Line) -> Iterator[TextSpan[Label]]:
        yield from self._clipped(line)
        yield from self._addressed(line)
        yield from self._pets(line)
        for index, word in enumerate(line.words if self._holding else ()):
            written = bare(word.key)
            roots = {written, *stems(written, line.codes)}
            openings = sorted(root[:_SHORTEST_CLIPPING] for root in roots)
            near = [pair for each in openings for pair in self._holding.get(each, {}).items()]
            if not near or word.is_number:
                continue
            if word.familiarity == Familiarity.GRAMMAR or points(line, index, True) < ENOUGH:
                continue
            is_free = word.familiarity == Familiarity.UNKNOWN or is_given(word.key, line.codes)
            is_no_word = word.familiarity <= Familiarity.MISSPELT
            for name, label in near:
                is_longer = is_no_word and written.startswith(name)
                is_inside = word.is_rare and any(root in name for root in roots - {written})
                if is_longer or is_inside or _is_variant(written, roots, name, is_free):
                    yield TextSpan(*line.span(index, index, "")[:2], label)
                    break

    def _pets(self, line: Line) -> Iterator[TextSpan[Label]]:
        """The pet names of custom. One that is an everyday word goes where it reads as a name."""
        tables = [self._known, *map(self._made_in, line.codes)]
        for index, word in enumerate(line.words if self._names else ()):
            written = bare(word.key)
            for table in tables:
                if (
                    written not in table
                    or word.familiarity == Familiarity.GRAMMAR
                    or line.has(index, "stays")
                ):
                    continue
                is_everyday = word.familiarity >= Familiarity.EVERYDAY
                needs_cue = is_everyday and table is not self._known
                if points(line, index, True) >= ENOUGH + needs_cue:
                    yield TextSpan(*line.span(index, index, "")[:2], table[written])
                    break

    def _addressed(self, line: Line) -> Iterator[TextSpan[Label]]:
        """A piece of a name that opens or closes a line, as that of whoever is addressed does."""
        for index in sorted({0, len(line.words) - 1}) if line.words else ():
            written = bare(line.words[index].key)
            label = self._opening.get(written, next(self._holders(written), None))
            if label is not None and _may_be_addressed(line, index):
                yield TextSpan(*line.span(index, index, "")[:2], label)

    def _holders(self, piece: str) -> Iterator[Label]:
        """The labels of the names that have `piece` in them."""
        holding = self._holding.get(piece[:_SHORTEST_CLIPPING], {})
        return (label for name, label in holding.items() if piece in name)

    def _made_in(self, code: str) -> dict[str, Label]:
        if code not in self._made:
            names = reversed(self._names.items())
            self._made[code] = {
                pet: label for name, label in names for pet in made_pets(name, code)
            }
        return self._made[code]

    def _clipped(self, line: Line) -> Iterator[TextSpan[Label]]:
        """A part of a name that is too short or too common to go unasked: "hi mo", "els"."""
        for index, word in enumerate(line.words if self._opening else ()):
            written = bare(word.key)
            label = self._opening.get(written, self._opening.get(written.removesuffix("s")))
            if line.follows(index, "greets") and line.is_edge(index, 1):
                label = next(self._holders(written), label)
                label = self._known.get(written, label)
                is_name = _may_be_greeted(line, index)
            elif label is None:
                continue
            elif word.familiarity >= Familiarity.COMMON:  # "is will there", to a William
                is_name = is_given(word.key, line.codes) and points(line, index) >= _CLIPPED
            else:
                is_name = len(written) == 3 and written not in self._opening
            if is_name and label is not None:
                yield TextSpan(*line.span(index, index, "")[:2], label)


def _may_be_addressed(line: Line, index: int) -> bool:
    """Whether it is no common word here. English "put" is none in an Indonesian line."""
    word = line.words[index]
    if len(word.key) >= _SHORTEST_CLIPPING and line.has(index + 1, "familiar"):
        return True
    if word.familiarity == Familiarity.GRAMMAR or line.has(index, "stays"):
        return False
    if line.has(index - 1, "not_before") or is_usual_pair(line, index, -1 if index else 1):
        return False
    codes = tuple(code for code in line.codes if code != ENGLISH) or line.codes
    return not is_listed(word.key, codes, "common") and not is_sexual(word.written, line.codes)


def _may_be_greeted(line: Line, index: int) -> bool:
    """Whether it is no common word of the greeting's own language, as in "danke dir"."""
    word, phrases = line.words[index].key, line.phrases(index, -1)
    codes = tuple(code for code in line.codes if not cues((code,), "greets").isdisjoint(phrases))
    is_common = is_listed(word, codes, "common" if ENGLISH in codes else "grammar")
    return is_given(word, line.codes) or not (is_common or line.has(index, "stays"))


def _is_variant(word: str, roots: set[str], name: str, is_free: bool) -> bool:
    """A word that `is_free` of other meanings needs only to share a good part of the name."""
    if name in roots or name.rstrip(VOWELS) in roots:
        return True
    shared = len(commonprefix([word, name]))  # noqa: RUF071  (they are no paths)
    if is_free:
        return word in name or shared >= max(_SHORTEST_CLIPPING, min(len(word), len(name)) - 2)
    if shared >= max(_LONG_STEM, len(name) - 1, len(word) - 3):
        return True
    return len(word) <= len(name) and any(name.startswith(r) or name.endswith(r) for r in roots)
