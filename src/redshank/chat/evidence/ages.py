"""Notes the age that an author gives, to the app or in the chat. None is ever verified."""

import re

from redshank.chat.context.lines import Line
from redshank.chat.context.people import Person, states_minor_age
from redshank.lang import Language
from redshank.records import ADULT_AGE

_ADULT_YEARS = re.compile(r"[1-7](?<!\d\d)(?!(?<=1)[^89])\d(?!\d)")
"""18 to 79. With the digit first, `re` skips the letters of a text quickly."""
_CHILD_YEARS = "12"
_LAST_AWAITED_AGE = 21
"""Children look forward to the ages up to this one, and claim them to get into apps."""
_WORDS_BEFORE, _REACH = 3, 40
_CLAUSE_END = re.compile("[,.!?;、。،]")


def note_age(author: Person, line: Line, *, was_asked: bool) -> bool:
    """Whether `line` newly shows its author to be a minor or an adult.

    Neither takes the other back: an adult can pose as a child, and a child as an adult.
    """
    before, given = (author.minor, author.adult), line.message.author_age or 0
    author.minor |= 0 < given < ADULT_AGE
    author.adult |= given >= ADULT_AGE
    for whole in () if line.message.is_forward else line.wholes:
        text, language = whole.scores.plain_text, whole.scores.language
        if states_minor_age(text, language, was_asked=was_asked):
            author.minor = True
        elif not (given or author.adult) and _ADULT_YEARS.search(text):
            author.adult = _states_adult_age(text, language, was_asked=was_asked)
    return (author.minor, author.adult) != before


def _states_adult_age(text: str, language: Language, *, was_asked: bool) -> bool:
    # The languages' patterns know only a child's ages, and an adult's is phrased alike.
    as_child = _ADULT_YEARS.sub(lambda n: n[0] if _is_unreal(n, language) else _CHILD_YEARS, text)
    return states_minor_age(as_child, language, was_asked=was_asked)


def _is_unreal(years: re.Match[str], language: Language) -> bool:
    """Whether the words at this number make it an age that is only to come, or pretended."""
    if int(years[0]) > _LAST_AWAITED_AGE:
        return False
    text, at = years.string, years.start()
    clause = _CLAUSE_END.split(text[max(at - _REACH, 0) : at])[-1]
    before = " ".join(clause.split(" ")[-1 - _WORDS_BEFORE :])
    cue = language.search("unreal_age", before + text[at : at + _REACH])
    return cue is not None and cue.start() <= len(before)
