"""Telling everyday words from made-up names."""

from functools import cache, lru_cache
from typing import TYPE_CHECKING

from redshank.lang import ENGLISH, languages, pooled_words

if TYPE_CHECKING:
    from spellchecker import SpellChecker

SMALL_WORDS = pooled_words("small_words")
_DICTIONARIES = {
    word: each.code for each in languages() for word in each.words.get("dictionary_cues", ())
}
_COMMON = 1e-5
_LONGEST_WORD = 30


@cache
def _dictionary(language: str) -> "SpellChecker":
    # Imported and read on first use, because most texts never raise the question.
    from spellchecker import SpellChecker

    return SpellChecker(language=language)


def dictionary_for(words: list[str]) -> str:
    """The code of the language whose dictionary these small words call for."""
    return next((_DICTIONARIES[word] for word in words if word in _DICTIONARIES), ENGLISH)


def is_word(word: str, language: str = ENGLISH) -> bool:
    return word in SMALL_WORDS or word in _dictionary(ENGLISH) or word in _dictionary(language)


def is_common(word: str) -> bool:
    return word in SMALL_WORDS or _dictionary(ENGLISH).word_usage_frequency(word) >= _COMMON


def is_misspelt(word: str) -> bool:
    dictionary = _dictionary(ENGLISH)
    return bool(dictionary.known(dictionary.edit_distance_1(word[:_LONGEST_WORD])))


@lru_cache(maxsize=4096)
def is_compound(word: str) -> bool:
    """Whether `word` is two or more words run together, as "warblerwick" is."""
    if len(word) > _LONGEST_WORD:
        return False
    return any(
        is_word(word[:cut]) and (is_word(word[cut:]) or is_compound(word[cut:]))
        for cut in range(3, len(word) - 2)
    )
