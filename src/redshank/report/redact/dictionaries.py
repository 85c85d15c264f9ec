"""What Simplemma's dictionaries and pyspellchecker's counts of subtitles know of a word."""

from collections.abc import Iterator, Mapping
from functools import cache

from redshank.lang.dictionary import word_counts
from redshank.report.redact.cues import key

_NO_DICTIONARY = frozenset({"ja", "ko", "th", "vi", "zh"})
_COUNTED = frozenset({"ar", "de", "en", "es", "fr", "it", "nl", "pt", "ru"})
_MOST_RANKS = 60_000
_PLURALS = ("e", "n", "en", "er", "es", "nen", "se")


@cache
def dictionary(code: str) -> Mapping[str, str]:
    """Each inflected form with its lemma."""
    # Imported here because only redaction needs it.
    from simplemma.strategies.dictionaries import LOW_MEMORY_DICTIONARY_FACTORY

    return {} if code in _NO_DICTIONARY else LOW_MEMORY_DICTIONARY_FACTORY.get_dictionary(code)


def in_dictionary(word: str, code: str) -> bool:
    """Whether it is there as other than a proper noun."""
    words = dictionary(code)
    if code == "de" and word not in words:
        # Every noun has a capital, and a name has no plural.
        noun = word.title()
        is_inflected = words.get(noun, noun) != noun or any(noun + end in words for end in _PLURALS)
        return is_inflected or ("ss" in word and in_dictionary(word.replace("ss", "ß"), code))
    if code == "ar":
        return any(each in words for each in _arabic_spellings(word))
    return not words.get(word, "A")[0].isupper()


@cache
def ranks(code: str) -> Mapping[str, int]:
    """The place of each of the more frequent words in subtitles, from 0 for the commonest."""
    if code not in _COUNTED:
        return {}
    counts = word_counts.__wrapped__(code)  # Only the ranks are worth keeping.
    words = sorted(counts, key=counts.__getitem__, reverse=True)[:_MOST_RANKS]
    return {key(word): rank for rank, word in reversed(list(enumerate(words)))}


def _arabic_spellings(word: str) -> Iterator[str]:
    firsts = "اأإ" if word[0] == "ا" else word[0]
    lasts = {"ه": "هة", "ي": "يى"}.get(word[-1], word[-1])
    return (first + word[1:-1] + last for first in firsts for last in lasts)
