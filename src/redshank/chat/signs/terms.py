"""Finds the signs that come from a list of terms, and not from the network."""

import re
from collections.abc import Iterable

from redshank.chat.signs.definitions import Sign
from redshank.chat.signs.spelling import Speller
from redshank.lang import Language


class SignTerms:
    """Each sign's terms, respelled as a message is, so that they match however they are typed."""

    def __init__(self, signs: Iterable[Sign], speller: Speller) -> None:
        self._roles: dict[str, str] = {}
        self._listed: dict[str, re.Pattern[str]] = {}
        for sign in signs:
            if sign.source.language_terms:
                self._roles[sign.name] = sign.source.language_terms
            if terms := sign.source.terms:
                spelt = {*map(speller.plain, terms), *map(speller.as_english, terms)}
                choices = "|".join(map(re.escape, spelt | {term.lower() for term in terms}))
                self._listed[sign.name] = re.compile(rf"(?<!\w)(?:{choices})(?!\w)")

    def signs_in(self, plain_text: str, language: Language) -> list[str]:
        """The signs with a term in this text from `Speller.read`."""
        found = [sign for sign, role in self._roles.items() if _has(role, plain_text, language)]
        return found + [sign for sign, terms in self._listed.items() if terms.search(plain_text)]


def _has(role: str, plain_text: str, language: Language) -> bool:
    """Whether the text holds one of the language's terms, outside any innocent phrase."""
    if not language.search(role, plain_text):
        return False
    for each in language.grammars:
        plain_text = each.pattern("innocent_term").sub(".", plain_text)
    return language.search(role, plain_text) is not None
