"""Which words of a line are names, in scripts with spaces.

No list or tagger knows every name, so the question is turned round: a word stays if its language
knows it, and nothing around it says that it is a name here. Each signal adds or takes off points.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from os.path import commonprefix
from typing import Generic

from redshank.lang import ENGLISH
from redshank.report.html.page import Label, TextSpan
from redshank.report.redact.cues import bare, cues, having
from redshank.report.redact.lines import Line, Word
from redshank.report.redact.vocabulary import (
    VOWELS,
    Familiarity,
    is_given,
    is_inflected_name,
    is_listed,
    is_uninflected,
    may_be_name,
    stems,
)

ENOUGH = 6
OWN, TAGGED, FOUND_NEARBY = 5, 4, 2
"""Points for being a participant's name, for the tagger's word, and for a name on another line."""
_START = {
    Familiarity.UNKNOWN: 6,
    Familiarity.MISSPELT: 3,
    Familiarity.IN_DICTIONARY: 2,
    Familiarity.EVERYDAY: 0,
    Familiarity.COMMON: -3,
    Familiarity.GRAMMAR: -4,
}
_GIVEN, _PERHAPS_GIVEN, _FAMILY = 6, 2, 3
_CAPITAL = 5
_AFTER_A_NAME, _BEFORE_A_NAME = 6, 3
_USUAL_PAIR = -3
_WEAK_CUE = 2
_CLIPPED = 3
_CUES = {
    -1: {"title": 7, "calls": 4, "kin": 4, "before": 2},
    1: {"honorific": 6, "does": 4, "after": 2},
}
_SHORTEST_CLIPPING, _SHORTEST_OPENING = 3, 2
_LONG_STEM = 5
_MOST_PARTICLES = 2


def points(line: Line, index: int, is_known: bool = False) -> int:
    """How much a word looks like a name. One that `is_known` counts as a given name."""
    word = line.words[index]
    if word.key.isdigit():
        return 0
    as_name = _GIVEN if is_known else _listing(word, line)
    # German gives every noun a capital.
    is_capital = word.is_capital and ("de" not in line.codes or as_name == _GIVEN)
    total = _START[word.familiarity] + as_name + _CAPITAL * is_capital
    is_odd = is_capital or word.familiarity <= Familiarity.MISSPELT
    could_be = is_odd or as_name > _PERHAPS_GIVEN
    is_rare = word.familiarity <= Familiarity.IN_DICTIONARY
    for step, roles in _CUES.items():
        if not (other := line.beside(index, step)):
            continue
        cue = max(worth * line.has(index + step, role) for role, worth in roles.items())
        cue = roles["title"] if step < 0 and line.follows(index, "introduces") else cue
        is_verb = word.familiarity == Familiarity.GRAMMAR and not is_capital
        cue *= not (is_verb and step < 0 and line.has(index - 1, "kin"))
        pair = f"{other.key}_{word.key}" if step < 0 else f"{word.key}_{other.key}"
        is_usual = not is_capital and is_listed(pair, line.codes, "pairs")
        is_strong = cue > _WEAK_CUE
        counts = (could_be or (is_rare and step < 0)) if is_strong else (could_be and not is_usual)
        if cue >= ENOUGH or (cue and counts):
            total += cue
        elif not cue and (is_usual or (step < 0 and line.has(index - 1, "not_before"))):
            total += _USUAL_PAIR * (word.familiarity > Familiarity.MISSPELT)
    return total


def find_names(line: Line, tagged: Collection[int] = ()) -> Iterator[TextSpan[str]]:
    """Each run of words that is a "name", or only a "word" that the languages do not know."""
    words = line.words
    scores = {
        index: points(line, index) + TAGGED * (index in tagged)
        for index in range(len(words))
        if not _is_never_a_name(line, index)
    }
    named = {
        index
        for index, score in scores.items()
        if score >= ENOUGH + (words[index].familiarity == Familiarity.UNKNOWN)
    }
    for step, worth in ((1, _AFTER_A_NAME), (1, _AFTER_A_NAME), (-1, _BEFORE_A_NAME)):
        named |= {part for each in named for part in _next_part(line, each, step, scores, worth)}
    first = None
    for index in range(len(words)):
        if index in named:
            first = index if first is None else first
            if index + 1 not in named or words[index + 1].gap not in (" ", "-", "'"):
                yield line.span(first, index, "name")
                first = None
        elif scores.get(index, 0) >= ENOUGH:
            yield line.span(index, index, "word")


def _next_part(line: Line, index: int, step: int, scores: dict[int, int], worth: int) -> list[int]:
    """The word beside a name if it is more of that name, with any "van" or "de" on the way."""
    passed: list[int] = []
    while len(passed) <= _MOST_PARTICLES and (word := line.beside(index, step)):
        index += step
        passed.append(index)
        if line.has(index, "particles"):
            if line.has(index, "title"):  # "Abd" and "Abu" belong to the name.
                return passed
            continue
        is_rare = word.familiarity <= Familiarity.IN_DICTIONARY
        could_be = _listing(word, line) or (is_rare and is_uninflected(word.key, line.codes))
        return passed * bool(could_be and index in scores and scores[index] + worth >= ENOUGH)
    return []


class Variants(Generic[Label]):
    """Inflected, clipped and pet forms of some names: "Kasi", "becca", "hols"."""

    def __init__(self, names: Iterable[tuple[str, Label]]) -> None:
        self._holding: defaultdict[str, dict[str, Label]] = defaultdict(dict)
        self._opening: dict[str, Label] = {}
        for name, label in names:
            for end in range(_SHORTEST_OPENING, len(name)):
                self._opening.setdefault(name[:end], label)
            for start in range(len(name) - _SHORTEST_CLIPPING + 1):
                self._holding[name[start : start + _SHORTEST_CLIPPING]].setdefault(name, label)

    def find(self, line: Line) -> Iterator[TextSpan[Label]]:
        yield from self._clipped(line)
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
            is_rare = word.familiarity <= Familiarity.IN_DICTIONARY
            is_no_word = word.familiarity <= Familiarity.MISSPELT
            for name, label in near:
                is_longer = is_no_word and written.startswith(name)
                is_inside = is_rare and any(root in name for root in roots - {written})
                if is_longer or is_inside or _is_variant(written, roots, name, is_free):
                    yield TextSpan(*line.span(index, index, "")[:2], label)
                    break

    def _clipped(self, line: Line) -> Iterator[TextSpan[Label]]:
        """The start of a name that is too short or too common to go unasked: "hi mo", "els"."""
        for index, word in enumerate(line.words if self._opening else ()):
            written = bare(word.key)
            label = self._opening.get(written, self._opening.get(written.removesuffix("s")))
            if label is None:
                continue
            if line.follows(index, "greets") and not line.beside(index, 1):
                # The greetings are English, and "mo" is a common word in Tagalog.
                is_common = is_listed(word.key, (ENGLISH,), "common")
                is_name = not is_common or is_given(word.key, line.codes)
            elif word.familiarity >= Familiarity.COMMON:  # "is will there", to a William
                is_name = is_given(word.key, line.codes) and points(line, index) >= _CLIPPED
            else:
                is_name = len(written) == 3 and written not in self._opening
            if is_name:
                yield TextSpan(*line.span(index, index, "")[:2], label)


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


def _listing(word: Word, line: Line) -> int:
    if is_given(word.key, line.codes):
        return _GIVEN
    is_possessive = word.familiarity <= Familiarity.IN_DICTIONARY and word.key.endswith("s")
    if is_listed(word.key, line.codes, "family") or (
        is_possessive and is_listed(word.key[:-1], (ENGLISH,), "given")
    ):
        return _FAMILY
    if word.familiarity <= Familiarity.IN_DICTIONARY and may_be_name(word.key, line.codes):
        # A slip of the finger seldom lands on a name, and few words decline as one does.
        is_declined = is_inflected_name(word.key, having(line.codes, "declines"))
        return _PERHAPS_GIVEN + (word.familiarity <= Familiarity.MISSPELT or is_declined)
    return 0


def _is_never_a_name(line: Line, index: int) -> bool:
    word = line.words[index]
    is_suffix = word.gap == "'" and not word.written[0].isupper() and len(word.key) <= 4
    is_cue = word.key in cues(line.codes, "title") or word.key in cues(line.codes, "honorific")
    return word.key[0].isdigit() or len(word.key) < 2 or is_suffix or is_cue
