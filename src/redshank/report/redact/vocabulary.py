"""Which words are ordinary in a language, and which are listed as names."""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum
from functools import cache, lru_cache
from itertools import combinations, islice, product
from math import inf

from redshank.lang import ENGLISH, language
from redshank.lang.lookalikes import as_letters
from redshank.report.redact.cues import Codes, bare, cues, having, key, rules
from redshank.report.redact.dictionaries import dictionary, in_dictionary, ranks
from redshank.report.redact.spelling import MUCH_LIKE_A_NAME, likeness
from redshank.report.redact.table import all_names, is_listed, is_listed_name, listed

VOWELS = "aeiouyаеиоуыэюяіїєйь"
_LONGEST_WORD, _LONGEST_BARE = 40, 11
_SHORTEST_STEM = 3
_SHORTEST_TYPO = 5
_STEM = 6
_MOST_ACCENTINGS = 80
_EVERYDAY_RANKS = 15_000
_REMEMBERED = 100_000
_STRETCH = re.compile(r"(.)\1+")
_NO_NAME = re.compile(r"\d|(.)\1\1|([aeiouhwy])\2$")
_NOISE = re.compile(
    r"(..?.?)\1{2,}.?|[aeiouhjkw]?(?:[hjkw]+[aeiou]+){3,}[hjkw]*|[ахпы]{4,}|[^\W\d_]"
)
_NO_VOWELS = re.compile("[b-df-hj-np-tv-xzбвгджзклмнпрстфхцчшщ]+")


class Familiarity(IntEnum):
    UNKNOWN = 0
    MISSPELT = 1
    IN_DICTIONARY = 2
    EVERYDAY = 3
    COMMON = 4
    """At least one word in 10,000 of chat."""
    GRAMMAR = 5
    """At least one in 1,000."""


@lru_cache(maxsize=_REMEMBERED)
def familiarity(word: str, codes: Codes) -> Familiarity:
    """How well any of these languages knows a word, which is given as its `key`.

    >>> [familiarity(word, ("en",)).name for word in ("the", "larkspur", "tommorow", "oluwaseun")]
    ['GRAMMAR', 'IN_DICTIONARY', 'MISSPELT', 'UNKNOWN']
    """
    if len(word) > _LONGEST_WORD:
        return Familiarity.UNKNOWN
    for level in (Familiarity.GRAMMAR, Familiarity.COMMON, Familiarity.EVERYDAY):
        if is_listed(word, codes, level.name.lower()):
            return level
    rank = min((ranks(code).get(word, inf) for code in codes), default=inf)
    if any(in_dictionary(each, code) for code in codes for each in _accented(word, code)):
        is_everyday = rank < _EVERYDAY_RANKS and not _could_be_named(word, codes)
        return Familiarity.EVERYDAY if is_everyday else Familiarity.IN_DICTIONARY
    # Subtitles have their characters' names too.
    if rank < inf and likeness(word, codes) < 0 and not is_named_anywhere(word, codes):
        return Familiarity.IN_DICTIONARY
    if _NOISE.fullmatch(word) or _NO_VOWELS.fullmatch(word) or _is_respelt(word, codes):
        return Familiarity.MISSPELT
    return Familiarity.UNKNOWN


@lru_cache(maxsize=_REMEMBERED)
def is_given(word: str, codes: Codes) -> bool:
    """Whether it is a listed given name. English ones do not count against another's words."""
    others = tuple(code for code in codes if code != ENGLISH)
    if is_listed(word, others, "given") or is_listed(bare(word), others, "given"):
        return True
    return word in listed(ENGLISH, "given") and not is_listed(word, others, "everyday")


@lru_cache(maxsize=_REMEMBERED)
def may_be_name(word: str, codes: Codes) -> bool:
    """Whether it is a name in any language or in a dictionary, or an inflected given name."""
    return is_named_anywhere(word, codes) or is_inflected_name(word, codes)


@lru_cache(maxsize=_REMEMBERED)
def is_named_anywhere(word: str, codes: Codes) -> bool:
    """Whether it is a name in any language's lists, or in one of these languages' dictionaries."""
    return word in all_names() or any(word.title() in dictionary(c) for c in codes if c != "de")


@lru_cache(maxsize=_REMEMBERED)
def is_inflected_name(word: str, codes: Codes) -> bool:
    """Whether it is a listed given name with a prefix or an ending."""
    return any(
        stem in (_given_stems(code) if having((code,), "declines") else listed(code, "given"))
        for code in codes
        if code != ENGLISH
        for stem in stems(word, (code,))
    )


@lru_cache(maxsize=_REMEMBERED)
def has_given_lemma(word: str, codes: Codes) -> bool:
    """Whether a dictionary has it as a form of a listed given name: "wojtkiem" of "wojtek"."""
    return any(
        (lemma := key(dictionary(code).get(form, ""))) != word and lemma in _given(code)
        for code in codes
        if code != ENGLISH
        for form in (word, word.title())
    )


def is_sexual(text: str, codes: Codes) -> bool:
    """Whether it has one of the terms that mark a line."""
    return any(language(code).has("sexual_term", text.lower()) for code in codes)


def is_uninflected(word: str, codes: Codes) -> bool:
    """Whether it is no dictionary's inflected form, as the verb after a name would be."""
    return all(dictionary(code).get(word, word).lower() == word for code in codes)


@lru_cache(maxsize=_REMEMBERED)
def is_bare(word: str, codes: Codes) -> bool:
    """Whether it has the form of a name: no endings, digits or laughter, and not drawn out."""
    if not _SHORTEST_STEM <= len(word) <= _LONGEST_BARE or _NO_NAME.search(word):
        return False
    if _NOISE.fullmatch(word) or _NO_VOWELS.fullmatch(word):
        return False
    if any(is_listed(stem, codes, "common") for stem in stems(word, having(codes, "affixed"))):
        return False
    return all(is_uninflected(each, (code,)) for code in codes for each in _accented(word, code))


def stems(word: str, codes: Codes) -> Iterator[str]:
    """What is left of a word without one of these languages' prefixes, endings, or both."""
    starts = [0, *(len(each) for each in cues(codes, "prefixes") if word.startswith(each))]
    ends = [0, *(len(each) for each in cues(codes, "endings") if word.endswith(each))]
    for start, end in islice(product(starts, ends), 1, None):
        if len(word) - start - end >= _SHORTEST_STEM:
            yield word[start : len(word) - end]


def _could_be_named(word: str, codes: Codes) -> bool:
    """Whether someone may be called so, however frequent a word it is."""
    least = 0 if having(codes, "word_names") else MUCH_LIKE_A_NAME
    return is_listed_name(word, codes) or likeness(word, codes) > least


@cache
def _given_stems(code: str) -> frozenset[str]:
    return frozenset(name.rstrip(VOWELS) for name in _given(code))


@cache
def _given(code: str) -> frozenset[str]:
    """The given names whose inflected forms are seldom anything else."""
    return listed(code, "given") | (listed(code, "words_too") - listed(code, "everyday"))


@cache
def _accents(code: str) -> dict[str, list[str]]:
    accents = defaultdict(list)
    for letter in rules()[code].get("accents", ""):
        accents[bare(letter)].append(letter)
    return dict(accents)


def _accented(word: str, code: str) -> Iterator[str]:
    """The word, and the ways to give it up to three accents that its writer may have left out."""
    yield word
    accents = _accents(code)
    places = [place for place, letter in enumerate(word) if letter in accents]
    choices = (
        dict(zip(chosen, letters, strict=True))
        for count in (1, 2, 3)
        for chosen in combinations(places, count)
        for letters in product(*(accents[word[place]] for place in chosen))
    )
    for choice in islice(choices, _MOST_ACCENTINGS * word.isascii()):
        yield "".join(choice.get(place, letter) for place, letter in enumerate(word))


def _is_respelt(word: str, codes: Codes) -> bool:
    """Whether it is an everyday word stretched, in leet, inflected, or with one slip."""
    readings = {key(bare(word)), _STRETCH.sub(r"\1", word), _STRETCH.sub(r"\1\1", word)}
    readings |= {word.translate(as_letters(reading=reading)) for reading in (0, -1)}
    affixed = having(codes, "affixed")
    roots = set(stems(word, affixed))
    if any(is_listed(each, codes, "everyday") for each in readings | roots):
        return True
    if any(in_dictionary(root, code) for root in roots for code in affixed):
        return True
    opening = word[: max(_STEM, len(word) - 4)]
    opens_in = [code for code in codes if len(word) > _STEM and opening in _openings(code)]
    if opens_in:
        return opens_in != [ENGLISH] or not _is_two_words(word.rstrip("0123456789"))
    if any(_is_compound(word, code) for code in having(codes, "compounds")):
        return True
    if len(word) < _SHORTEST_TYPO:
        return any(word in _one_short(code) for code in codes)
    shorter = _without_a_letter(word)
    swapped = {word[:n] + word[n + 1] + word[n] + word[n + 2 :] for n in range(1, len(word) - 1)}
    return any(
        word in _one_short(code)
        or not listed(code, "everyday").isdisjoint(shorter | swapped)
        or (len(word) > _SHORTEST_TYPO + 1 and not _one_short(code).isdisjoint(shorter))
        for code in codes
    )


def _is_two_words(word: str) -> bool:
    """Whether it is made as a handle is: "pixelstar" is no form of "pixels"."""
    known = listed(ENGLISH, "everyday")
    cuts = range(_SHORTEST_STEM + 1, len(word) - _SHORTEST_STEM)
    return any(word[:cut] in known and word[cut:] in known for cut in cuts)


def _is_compound(word: str, code: str) -> bool:
    """Whether it is two words, with or without an "s" to join them."""
    return len(word) > 2 * _SHORTEST_TYPO and any(
        in_dictionary(word[cut:], code)
        and any(in_dictionary(head, code) for head in {word[:cut], word[:cut].removesuffix("s")})
        for cut in range(_SHORTEST_STEM, len(word) - _SHORTEST_STEM)
    )


@cache
def _openings(code: str) -> frozenset[str]:
    words = listed(code, "everyday")
    return frozenset(word[:end] for word in words for end in range(_STEM, len(word) + 1))


def _without_a_letter(word: str) -> set[str]:
    return {word[:place] + word[place + 1 :] for place in range(1, len(word))}


@cache
def _one_short(code: str) -> frozenset[str]:
    """Everyday words that lack a letter. Short ones count only if common, or any name would do."""
    words = (
        word
        for word in listed(code, "everyday")
        if len(word) > _SHORTEST_TYPO or word in listed(code, "common")
    )
    return frozenset(shorter for word in words for shorter in _without_a_letter(word))
