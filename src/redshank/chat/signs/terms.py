"""Finds the signs that come from a list of terms, and not from the network."""

from collections.abc import Iterable

import regex

from redshank.chat.signs.definitions import Sign
from redshank.chat.signs.spelling import Speller
from redshank.lang import Language

_IN_A_WORD = r"[\w--\p{Han}--\p{Hiragana}--\p{Katakana}--\p{Thai}--\p{Lao}--\p{Khmer}]"
"""A letter or mark that runs on into the next. In these scripts, nothing shows a word's end."""
_EDGE = rf"(?:(?<!{_IN_A_WORD})|(?!{_IN_A_WORD}))"


class SignTerms:
    """Each sign's terms, respelled as a message is, so that they match however they are typed."""

    def __init__(self, signs: Iterable[Sign], speller: Speller) -> None:
        self._roles: dict[str, str] = {}
        self._listed: dict[str, regex.Pattern[str]] = {}
        for sign in signs:
            if sign.source.language_terms:
                self._roles[sign.name] = sign.source.language_terms
            if terms := sign.source.terms:
                spelt = {*map(speller.plain, terms), *map(speller.as_english, terms)}
                choices = "|".join(map(regex.escape, spelt | {term.lower() for term in terms}))
                self._listed[sign.name] = regex.compile(rf"{_EDGE}(?:{choices}){_EDGE}", regex.V1)

    def signs_in(self, plain_text: str, language: Language) -> list[str]:
        """The signs with a term in this text from `Speller.read`."""
        found = [sign for sign, role in self._roles.items() if _has(role, plain_text, language)]
        return found + [sign for sign, terms in self._listed.items() if terms.search(plain_text)]


def _has(role: str, plain_text: str, language: Language) -> bool:
    """Whether the text holds one of the language's terms, outside any innocent phrase."""
    if not language.has(role, plain_text):
        return False
    for each in language.grammars:
        plain_text = each.pattern("innocent_term").sub(".", plain_text)
    return language.has(role, plain_text)
