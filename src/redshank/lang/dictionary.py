"""Telling everyday words from made-up names."""

import gzip
from functools import cache, lru_cache
from importlib.resources import files

import msgspec

from redshank.lang import ENGLISH, languages, pooled_words

SMALL_WORDS = pooled_words("small_words")
_DICTIONARIES = {
    word: each.code for each in languages() for word in each.words.get("dictionary_cues", ())
}
_COMMON = 1e-5
_LONGEST_WORD = 30


@cache
def word_counts(language: str) -> dict[str, int]:
    """pyspellchecker's count of each word. Its own loader takes three times as long."""
    packed = files("spellchecker").joinpath("resources", f"{language}.json.gz").read_bytes()
    return msgspec.json.decode(gzip.decompress(packed).decode().lower(), type=dict[str, int])


@cache
def _all_english() -> int:
    return sum(word_counts(ENGLISH).values())


@cache
def _english_letters() -> frozenset[str]:
    return frozenset("".join(word_counts(ENGLISH)))


def dictionary_for(words: list[str]) -> str:
    """The code of the language whose dictionary these small words call for."""
    return next((_DICTIONARIES[word] for word in words if word in _DICTIONARIES), ENGLISH)


def is_word(word: str, language: str = ENGLISH) -> bool:
    lower = word.lower()
    return word in SMALL_WORDS or lower in word_counts(ENGLISH) or lower in word_counts(language)


def is_common(word: str) -> bool:
    return (
        word in SMALL_WORDS or word_counts(ENGLISH).get(word.lower(), 0) / _all_english() >= _COMMON
    )


def is_misspelt(word: str) -> bool:
    """Whether one slip of the fingers could make `word` of an English one."""
    lower = word[:_LONGEST_WORD].lower()
    cuts = [(lower[:at], lower[at:]) for at in range(len(lower) + 1)]
    slips = [head + tail[1:] for head, tail in cuts if tail]
    slips += (head + tail[1] + tail[0] + tail[2:] for head, tail in cuts if len(tail) > 1)
    for letter in _english_letters():
        slips += (head + letter + rest for head, tail in cuts for rest in (tail, tail[1:]))
    return not word_counts(ENGLISH).keys().isdisjoint(slips)


@lru_cache(maxsize=4096)
def is_compound(word: str) -> bool:
    """Whether `word` is two or more words run together, as "warblerwick" is."""
    if len(word) > _LONGEST_WORD:
        return False
    return any(
        is_word(word[:cut]) and (is_word(word[cut:]) or is_compound(word[cut:]))
        for cut in range(3, len(word) - 2)
    )
