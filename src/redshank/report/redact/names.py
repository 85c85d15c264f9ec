"""Which runs of words in a line are names, in scripts with spaces."""

from collections.abc import Container, Iterator, Mapping

from redshank.report.html.page import TextSpan
from redshank.report.redact.cues import having
from redshank.report.redact.lines import Line
from redshank.report.redact.points import (
    ENOUGH,
    WEAK_CUE,
    cue,
    is_bare_at,
    is_usual_pair,
    listing,
    may_stand_as_name,
    points,
)
from redshank.report.redact.spelling import UNLIKE_A_NAME, likeness
from redshank.report.redact.table import is_listed
from redshank.report.redact.vocabulary import Familiarity, is_uninflected

_TAGGED, _SURELY_TAGGED, _SURE = 4, 6, 0.8
_AFTER_A_NAME, _BEFORE_A_NAME = 6, 3
_MOST_PARTICLES = 2
_BESIDE_A_NAME = -2
"""The `likeness` that is enough there."""


def _is_full_name(line: Line, index: int) -> bool:
    """Whether two words that are each in doubt start here, and read as given and family name."""
    pair = line.words[index : index + 2]
    if len(pair) < 2 or pair[1].gap != " " or not is_bare_at(line, index):
        return False
    least, most = sorted(word.familiarity for word in pair)
    closes = line.has(index - 1, "company") and line.is_edge(index + 1, 1)
    opens = line.is_edge(index, -1) and cue(line, index + 1, 1) > WEAK_CUE
    if most <= Familiarity.IN_DICTIONARY and (opens or closes):
        return True
    if not is_bare_at(line, index + 1):
        return False
    is_family = is_listed(pair[1].key, line.codes, "family")
    if is_family and pair[0].is_rare:
        return True
    if having(line.codes, "affixed"):  # Too many of their inflected forms are unknown.
        return False
    return least == Familiarity.UNKNOWN and most <= Familiarity.IN_DICTIONARY


def find_names(line: Line, tagged: Mapping[int, float]) -> Iterator[TextSpan[str]]:
    """Each run of words that is a "name", or only a "word" that the languages do not know.

    `tagged` has the tagger's chance for each word that it takes for a name.
    """
    words = line.words
    scores = {
        index: points(line, index) + _tagged(tagged.get(index, 0))
        for index in range(len(words))
        if not _is_never_a_name(line, index)
    }
    named = {
        index
        for index, score in scores.items()
        if score >= ENOUGH + (words[index].familiarity == Familiarity.UNKNOWN)
    }
    for index in scores:
        if index + 1 in scores and _is_full_name(line, index):
            named |= {index, index + 1}
    named |= {other for each in named for other in _joined_to(line, each) if other in scores}
    sure = {index for index, chance in tagged.items() if chance >= _SURE}
    for step in (1, 1, -1):
        named |= {part for each in named for part in _next_part(line, each, step, scores, sure)}
    first = None
    for index in range(len(words)):
        if index in named:
            first = index if first is None else first
            if index + 1 not in named or words[index + 1].gap not in (" ", "-", "'"):
                yield line.span(first, index, "name")
                first = None
        elif scores.get(index, 0) >= ENOUGH:
            yield line.span(index, index, "word")


def _tagged(chance: float) -> int:
    return _SURELY_TAGGED if chance >= _SURE else _TAGGED * (chance > 0)


def _next_part(
    line: Line, index: int, step: int, scores: dict[int, int], sure: Container[int]
) -> list[int]:
    """The word beside a name if it is more of that name, with any "van" or "de" on the way.

    `sure` has the words that the tagger is sure of.
    """
    passed: list[int] = []
    other = index
    while len(passed) <= _MOST_PARTICLES and line.beside(other, step):
        passed.append(other := other + step)
        if line.has(other, "name_parts"):
            return passed
        if not line.has(other, "particles"):
            is_tagged = index in sure and other in sure
            is_part = other in scores and _is_part(line, index, other, scores[other], is_tagged)
            return passed * is_part
    return []


def _is_part(line: Line, name: int, index: int, score: int, is_tagged: bool) -> bool:
    """Whether the word at `index`, which has this score by itself, belongs to the one at `name`."""
    word, step = line.words[index], 1 if index > name else -1
    if not line.is_edge(index, -step):
        is_tagged &= word.familiarity < Familiarity.GRAMMAR
        if is_tagged or _is_titled(line, name, index) or _bounds_a_name(line, index, step):
            return True
    is_noun = word.is_rare and is_uninflected(word.key, line.codes) and _is_spelled_so(line, index)
    worth = _AFTER_A_NAME if step > 0 else _BEFORE_A_NAME
    return (is_noun or listing(word, line) > 0) and score + worth >= ENOUGH


def _is_titled(line: Line, name: int, index: int) -> bool:
    """Whether both have capitals. Beside a name, even a sentence's first capital tells."""
    word = line.words[index]
    if "de" in line.codes or not (word.written.istitle() and line.words[name].written.istitle()):
        return False
    return may_stand_as_name(line, index) if word.is_capital else is_bare_at(line, index)


def _bounds_a_name(line: Line, index: int, step: int) -> bool:
    """Whether a name would end well with it, on this side: at the clause's edge, or by a cue."""
    word, is_edge = line.words[index], line.is_edge(index, step)
    if step < 0 and is_edge and word.is_rare and is_bare_at(line, index):
        return likeness(word.key, line.codes) > UNLIKE_A_NAME
    is_bound = is_edge or cue(line, index, step) > 0
    return is_bound and _is_spelled_so(line, index) and may_stand_as_name(line, index)


def _is_spelled_so(line: Line, index: int) -> bool:
    return likeness(line.words[index].key, line.codes) > _BESIDE_A_NAME


def _joined_to(line: Line, index: int) -> Iterator[int]:
    """The listed names that "and" joins to the one at `index`."""
    for step in (-1, 1):
        word = line.beside(index + step, step) if line.has(index + step, "joins") else None
        if word is None or word.familiarity == Familiarity.GRAMMAR:
            continue
        is_given = any(is_listed(word.key, line.codes, kind) for kind in ("given", "words_too"))
        if is_given and not is_usual_pair(line, index + 2 * step, step):
            yield index + 2 * step


def _is_never_a_name(line: Line, index: int) -> bool:
    word = line.words[index]
    is_suffix = word.gap == "'" and not word.written[0].isupper() and len(word.key) <= 4
    is_cue = any(line.has(index, role) for role in ("title", "honorific", "asks"))
    return word.key[0].isdigit() or len(word.key) < 2 or is_suffix or is_cue
