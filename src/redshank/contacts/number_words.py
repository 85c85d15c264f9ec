"""The number words of every language, pooled from their files."""

import re
from collections.abc import Iterable
from enum import Enum, auto
from itertools import product

from redshank.lang import Language, languages
from redshank.lang.lookalikes import LETTERS


class Form(Enum):
    """How digits are written: "5", "five", "fife", "S", "double" or "fives"."""

    DIGITS = auto()
    WORD = auto()
    SOUND = auto()
    LOOK = auto()
    REPEAT = auto()
    PLURAL = auto()


def numbered(
    role: str, first: int = 0, step: int = 1, among: Iterable[Language] = languages()
) -> dict[str, str]:
    """The digits of each word in a role's numbered lists. English prevails where they differ."""
    return {
        word: str(first + step * index)
        for language in reversed(list(among))
        for index, spellings in enumerate(language.words.get(role, ()))
        for word in spellings.split("/")
        if word != "-"
    }


def _leet_spellings(word: str) -> list[str]:
    choices = ([letter, *(char for char in LETTERS if letter in LETTERS[char])] for letter in word)
    return [each for each in map("".join, product(*choices)) if re.search("[a-z]", each)][1:]


def _build() -> dict[str, tuple[str, Form]]:
    words = numbered("whole_numbers") | numbered("from_two_hundred", 200, 100)
    words |= numbered("from_zero") | numbered("from_twenty", 20, 10)
    for language in languages():
        for unit, ones in numbered("units_before_tens", 1, among=[language]).items():
            tens = numbered("from_twenty", 2, among=[language]).items()
            words |= {unit + ten: digit + ones for ten, digit in tens if len(digit) == 1}
    plain = numbered("leet_numbers").items()
    leet = {each: digit for word, digit in plain for each in _leet_spellings(word)}
    tables = (
        (Form.SOUND, leet | numbered("number_sounds")),
        (Form.PLURAL, numbered("number_plurals")),
        (Form.REPEAT, numbered("number_repeats", 2)),
        (Form.WORD, words),
    )
    return {word: (digits, form) for form, table in tables for word, digits in table.items()}


def _sure_words(language: Language) -> set[str]:
    roles = ("whole_numbers", "from_zero", "from_twenty")
    return {word for role in roles for word in numbered(role, among=[language])}


LEXICON = _build()
"""Each spelling's digits and form."""
_GLUABLE = LEXICON.keys() - (numbered("whole_numbers").keys() - numbered("from_zero").keys())
STEMS = frozenset(word[:size] for word in _GLUABLE for size in range(1, len(word) + 1))
"""The beginnings of the spellings that are also read inside a longer word."""
IN_COMPANY = {
    word: (digit, frozenset(company))
    for each in languages()
    for company in [_sure_words(each)]
    for word, digit in numbered("numbers_in_company", among=[each]).items()
}
"""Words such as Hindi's "do" and "teen": the digit, and the number words that must be near."""
