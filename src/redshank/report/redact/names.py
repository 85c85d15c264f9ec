"""Which words of a line are names, in scripts with spaces.

No list or tagger knows every name, so the question is turned round: a word stays if its language
knows it, and nothing around it says that it is a name here. Each signal adds or takes off points.
"""

from collections.abc import Container, Iterator, Mapping
from functools import cache

from redshank.lang import ENGLISH
from redshank.report.html.page import TextSpan
from redshank.report.redact.cues import Codes, cues, having
from redshank.report.redact.lines import Line, Word
from redshank.report.redact.vocabulary import (
    Familiarity,
    is_bare,
    is_given,
    is_inflected_name,
    is_listed,
    is_named_anywhere,
    is_sexual,
    is_uninflected,
    may_be_name,
)

ENOUGH = 6
OWN, FOUND_NEARBY = 5, 2
"""Points for being a participant's name, and for being taken for a name on another line."""
_TAGGED, _SURELY_TAGGED, _SURE = 4, 6, 0.8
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
_AT_AN_EDGE = 2
_ALONE = _ASKED = 4
_BEFORE_AN_ADDRESS, _AFTER_AN_ADDRESS = frozenset(",.!?।؟،"), frozenset(",،")
_CUES = {
    -1: {"introduces": 7, "title": 7, "calls": 4, "kin": 4, "company": 2, "before": 2},
    1: {"honorific": 6, "does": 4, "after": 2},
}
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
    sides = {step: _cue(line, index, step) for step in _CUES}
    is_framed = all(sides.values()) and max(sides.values()) > _WEAK_CUE
    for step, cue in sides.items():
        if not (other := line.beside(index, step)):
            continue
        pair = f"{other.key}_{word.key}" if step < 0 else f"{word.key}_{other.key}"
        is_usual = not is_capital and is_listed(pair, line.codes, "pairs")
        if not cue:
            if is_usual or (step < 0 and line.has(index - 1, "not_before")):
                total += _USUAL_PAIR * (word.familiarity > Familiarity.MISSPELT)
        elif cue > _WEAK_CUE:
            if cue >= ENOUGH or could_be or (is_rare and step < 0):
                total += cue
            elif _is_bare(line, index):
                is_perhaps = not is_rare and is_named_anywhere(word.key, line.codes)
                total += (cue + _PERHAPS_GIVEN * is_perhaps) * (is_rare or is_perhaps or is_framed)
        elif not is_usual:
            total += cue * (could_be or (is_framed and _is_bare(line, index)))
            # A noun with no article, as a clause's subject or after its closing "with".
            is_placed = line.is_edge(index, -step) and (step > 0 or line.has(index - 1, "company"))
            if is_placed and (could_be or is_rare) and _is_bare(line, index):
                total += _AT_AN_EDGE + cue * (not could_be)
    # A sentence's first capital says little, but enough of a rare word that is a name somewhere.
    if is_rare and as_name and word.written.istitle() and "de" not in line.codes:
        total += _AT_AN_EDGE * (line.is_edge(index, -1) and _is_bare(line, index))
    if is_rare and _is_alone(line, index) and _is_bare(line, index):
        total += _ALONE
    return total


def _cue(line: Line, index: int, step: int) -> int:
    """The worth of the words on one side."""
    word = line.words[index]
    is_verb = word.familiarity == Familiarity.GRAMMAR and not word.is_capital
    if not line.beside(index, step) or (is_verb and step < 0 and line.has(index - 1, "kin")):
        return 0
    phrases, worths = line.phrases(index, step), _worths(line.codes, step)
    may_be_asked = step > 0 and line.is_edge(index, -1) and word.familiarity < Familiarity.COMMON
    is_asked = may_be_asked and not cues(line.codes, "asks").isdisjoint(phrases)
    return max(_ASKED * is_asked, *(worths.get(phrase, 0) for phrase in phrases))


@cache
def _worths(codes: Codes, step: int) -> dict[str, int]:
    roles = reversed(_CUES[step].items())
    return {phrase: worth for role, worth in roles for phrase in cues(codes, role)}


def _is_bare(line: Line, index: int) -> bool:
    """Whether its place alone may make a name of it, which it never does of the evidence."""
    word = line.words[index]
    if word.familiarity > Familiarity.EVERYDAY or line.has(index, "stays"):
        return False
    return is_bare(word.key, line.codes) and not is_sexual(word.written, line.codes)


def _is_alone(line: Line, index: int) -> bool:
    """Whether it stands apart at either end of a line, as the name of someone addressed does."""
    if len(line.words) == 1 or 0 < index < len(line.words) - 1:
        return False
    if index:
        return line.words[index].gap.strip()[-1:] in _BEFORE_AN_ADDRESS
    after = line.words[1]
    starts_anew = after.is_capital and after.familiarity >= Familiarity.COMMON
    return starts_anew or after.gap[:1] in _AFTER_AN_ADDRESS


def _is_full_name(line: Line, index: int) -> bool:
    """Whether two words that are each in doubt start here, and read as given and family name."""
    pair = line.words[index : index + 2]
    if len(pair) < 2 or pair[1].gap != " " or not _is_bare(line, index):
        return False
    least, most = sorted(word.familiarity for word in pair)
    closes = line.has(index - 1, "company") and line.is_edge(index + 1, 1)
    opens = line.is_edge(index, -1) and _cue(line, index + 1, 1) > _WEAK_CUE
    if most <= Familiarity.IN_DICTIONARY and (opens or closes):
        return True
    if not _is_bare(line, index + 1):
        return False
    is_family = is_listed(pair[1].key, line.codes, "family")
    if is_family and pair[0].familiarity <= Familiarity.IN_DICTIONARY:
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
    name, is_sure = line.words[index], index in sure
    worth = _AFTER_A_NAME if step > 0 else _BEFORE_A_NAME
    while len(passed) <= _MOST_PARTICLES and (word := line.beside(index, step)):
        index += step
        passed.append(index)
        if line.has(index, "particles"):
            if line.has(index, "title"):  # "Abd" and "Abu" belong to the name.
                return passed
            continue
        is_rare = word.familiarity <= Familiarity.IN_DICTIONARY
        if index in scores and not line.is_edge(index, -step):
            # Beside a name with a capital, even a sentence's first capital tells.
            is_title = name.written.istitle() and word.written.istitle() and "de" not in line.codes
            opens = is_rare and step < 0 and line.is_edge(index, -1)
            if (is_title or opens) and _is_bare(line, index):
                return passed
            if is_sure and index in sure and word.familiarity < Familiarity.GRAMMAR:
                return passed
        could_be = _listing(word, line) or (is_rare and is_uninflected(word.key, line.codes))
        return passed * bool(could_be and index in scores and scores[index] + worth >= ENOUGH)
    return []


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
    is_cue = any(line.has(index, role) for role in ("title", "honorific", "asks"))
    return word.key[0].isdigit() or len(word.key) < 2 or is_suffix or is_cue
