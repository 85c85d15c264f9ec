"""How much a word looks like a name, in scripts with spaces.

No list or tagger knows every name, so the question is turned round: a word stays if its language
knows it, and nothing around it says that it is a name here. Each signal adds or takes off points.
"""

from functools import cache

from redshank.lang import ENGLISH
from redshank.report.redact.cues import Codes, cues, having
from redshank.report.redact.lines import Line, Word
from redshank.report.redact.spelling import MUCH_LIKE_A_NAME, UNLIKE_A_NAME, likeness
from redshank.report.redact.table import is_listed
from redshank.report.redact.vocabulary import (
    Familiarity,
    has_given_lemma,
    is_bare,
    is_given,
    is_inflected_name,
    is_named_anywhere,
    is_sexual,
    may_be_name,
)

ENOUGH = 6
OWN, FOUND_NEARBY = 5, 2
"""Points for being a participant's name, and for being taken for a name on another line."""
WEAK_CUE = 2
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
_USUAL_PAIR = -3
_AT_AN_EDGE, _AS_SUBJECT = 2, 3
_ALONE = _ASKED = 4
_SPELLED_SO = 2
_BEFORE_AN_ADDRESS, _AFTER_AN_ADDRESS = frozenset(",.!?।؟،"), frozenset(",،")
_CUES = {
    -1: {"introduces": 7, "title": 7, "calls": 4, "kin": 4, "company": 2, "before": 2},
    1: {"honorific": 6, "does": 4, "after": 2},
}


def points(line: Line, index: int, is_known: bool = False) -> int:
    """How much a word looks like a name. One that `is_known` counts as a given name."""
    return 0 if line.words[index].key.isdigit() else _Candidate(line, index, is_known).points()


class _Candidate:
    """A word in its line, with what each signal is worth there."""

    def __init__(self, line: Line, index: int, is_known: bool) -> None:
        self._line, self._index = line, index
        word = self._word = line.words[index]
        self._listing = _GIVEN if is_known else listing(word, line)
        # German gives every noun a capital.
        self._is_capital = word.is_capital and ("de" not in line.codes or self._listing == _GIVEN)
        is_odd = self._is_capital or word.familiarity <= Familiarity.MISSPELT
        self._cues = {step: cue(line, index, step) for step in _CUES}
        closes = line.has(index - 1, "company") and line.is_edge(index, 1)
        is_cued = closes or max(self._cues.values()) > WEAK_CUE
        self._is_cued_and_spelled_so = (
            is_cued and self._is_bare and likeness(word.key, line.codes) > 0
        )
        self._could_be = is_odd or self._listing > _PERHAPS_GIVEN or self._is_cued_and_spelled_so
        self._is_framed = all(self._cues.values()) and max(self._cues.values()) > WEAK_CUE

    def points(self) -> int:
        alone = _START[self._word.familiarity] + self._listing + _CAPITAL * self._is_capital
        return alone + self._for_spelling() + self._for_place() + sum(map(self._for_side, _CUES))

    @property
    def _is_bare(self) -> bool:
        return is_bare_at(self._line, self._index)

    def _for_spelling(self) -> int:
        word, line = self._word, self._line
        if not word.is_rare:
            return _SPELLED_SO * self._is_cued_and_spelled_so
        odds = likeness(word.key, line.codes)
        if odds < UNLIKE_A_NAME:
            # A handle is spelled as words are, but nearly always in plain Latin letters.
            return -_SPELLED_SO * (not word.key.isascii() and not self._listing)
        if odds < 0 or line.has(self._index - 1, "not_before") or not self._is_bare:
            return 0
        is_at_an_end = self._index in (0, len(line.words) - 1)
        return _SPELLED_SO * (is_at_an_end + (is_at_an_end or odds > MUCH_LIKE_A_NAME))

    def _for_place(self) -> int:
        word, line = self._word, self._line
        if not word.is_rare:
            is_subject = self._index == 0 and not is_usual_pair(line, 0, 1)
            is_name = is_listed(word.key, line.codes, "words_too")
            is_name |= is_listed(word.key, having(line.codes, "word_names"), "given")
            return _AS_SUBJECT * (is_subject and is_name)
        # A sentence's first capital says little, but enough of a word that is a name somewhere.
        is_titled = bool(self._listing) and word.written.istitle() and "de" not in line.codes
        opens = is_titled and line.is_edge(self._index, -1)
        worth = _AT_AN_EDGE * opens + _ALONE * _is_alone(line, self._index)
        return worth if worth and self._is_bare else 0

    def _for_side(self, step: int) -> int:
        if not self._line.beside(self._index, step):
            return 0
        if self._cues[step] > WEAK_CUE:
            return self._for_strong_cue(step)
        # "lucky to" is a usual pair, but not after "tell".
        is_cued = self._cues[-step] > WEAK_CUE and self._word.familiarity < Familiarity.COMMON
        is_usual = not (self._is_capital or is_cued) and is_usual_pair(
            self._line, self._index, step
        )
        if self._cues[step]:
            return 0 if is_usual else self._for_weak_cue(step)
        is_ruled_out = is_usual or (step < 0 and self._line.has(self._index - 1, "not_before"))
        return _USUAL_PAIR * (is_ruled_out and self._word.familiarity > Familiarity.MISSPELT)

    def _for_strong_cue(self, step: int) -> int:
        word, worth = self._word, self._cues[step]
        if worth >= ENOUGH or self._could_be or (word.is_rare and step < 0):
            return worth
        if not self._is_bare:
            return 0
        if not word.is_rare and is_named_anywhere(word.key, self._line.codes):
            return worth + _PERHAPS_GIVEN
        return worth * (word.is_rare or self._is_framed)

    def _for_weak_cue(self, step: int) -> int:
        line, index = self._line, self._index
        # A noun with no article, as a clause's subject or after its closing "with".
        is_placed = line.is_edge(index, -step) and (step > 0 or line.has(index - 1, "company"))
        if is_placed and (self._could_be or self._word.is_rare) and self._is_bare:
            return WEAK_CUE + _AT_AN_EDGE
        return WEAK_CUE * (self._could_be or (self._is_framed and self._is_bare))


def listing(word: Word, line: Line) -> int:
    """The worth of a word's being on the lists of names."""
    if is_given(word.key, line.codes) or (word.is_rare and has_given_lemma(word.key, line.codes)):
        return _GIVEN
    is_possessive = word.is_rare and word.key.endswith("s")
    if any(is_listed(word.key, line.codes, kind) for kind in ("words_too", "family")) or (
        is_possessive and is_listed(word.key[:-1], (ENGLISH,), "given")
    ):
        return _FAMILY
    if word.is_rare and may_be_name(word.key, line.codes):
        # A slip of the finger seldom lands on a name, and few words decline as one does.
        is_declined = is_inflected_name(word.key, having(line.codes, "declines"))
        return _PERHAPS_GIVEN + (word.familiarity <= Familiarity.MISSPELT or is_declined)
    return 0


def cue(line: Line, index: int, step: int) -> int:
    """The worth of the words on one side."""
    word = line.words[index]
    is_verb = word.familiarity == Familiarity.GRAMMAR and not word.is_capital
    if not line.beside(index, step) or (is_verb and step < 0 and line.has(index - 1, "kin")):
        return 0
    phrases, worths = line.phrases(index, step), _worths(line.codes, step)
    may_be_asked = step > 0 and line.is_edge(index, -1) and word.familiarity < Familiarity.COMMON
    is_asked = may_be_asked and not cues(line.codes, "asks").isdisjoint(phrases)
    return max(_ASKED * is_asked, *(worths.get(phrase, 0) for phrase in phrases))


def is_usual_pair(line: Line, index: int, step: int) -> bool:
    """Whether a word and the next one in this direction are often seen together."""
    if not (other := line.beside(index, step)):
        return False
    return is_listed("_".join((line.words[index].key, other.key)[::step]), line.codes, "pairs")


def may_stand_as_name(line: Line, index: int) -> bool:
    """Whether its place alone may make a name of it, which it never does of the evidence."""
    word = line.words[index]
    if word.familiarity > Familiarity.EVERYDAY or line.has(index, "stays"):
        return False
    return not is_sexual(word.written, line.codes)


def is_bare_at(line: Line, index: int) -> bool:
    """Whether it `may_stand_as_name`, and has the form of one."""
    if not may_stand_as_name(line, index):
        return False
    word = line.words[index]
    # A dictionary takes many a name for some word's inflected form.
    has_case = word.key != word.key.title()
    is_named = word.is_rare and has_case and is_named_anywhere(word.key, line.codes)
    return is_bare(word.key, line.codes) or (is_named and likeness(word.key, line.codes) > 0)


@cache
def _worths(codes: Codes, step: int) -> dict[str, int]:
    roles = reversed(_CUES[step].items())
    return {phrase: worth for role, worth in roles for phrase in cues(codes, role)}


def _is_alone(line: Line, index: int) -> bool:
    """Whether it stands apart at either end of a line, as the name of someone addressed does."""
    if len(line.words) == 1 or 0 < index < len(line.words) - 1:
        return False
    if index:
        return line.words[index].gap.strip()[-1:] in _BEFORE_AN_ADDRESS
    after = line.words[1]
    starts_anew = after.is_capital and after.familiarity >= Familiarity.COMMON
    return starts_anew or after.gap[:1] in _AFTER_AN_ADDRESS
