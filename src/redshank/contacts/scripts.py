"""Text in any script, folded so that its contacts stand apart as they do in English."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise

from redshank.contacts.number_words import LEXICON
from redshank.lang import any_of, compiled, pooled_pattern, pooled_words
from redshank.lang.scripts import (
    ARABIC,
    CYRILLIC,
    DEVANAGARI,
    HAN,
    HANGUL_SYLLABLES,
    KANA,
    THAI,
    TOUCHING,
)
from redshank.platforms.names import LOCAL_NAMES
from redshank.text import Folded, fold, plain_character

SCRIPTS = {
    "CYRILLIC": CYRILLIC,
    "ARABIC": ARABIC,
    "DEVANAGARI": DEVANAGARI,
    "THAI": THAI,
    "HANGUL": HANGUL_SYLLABLES,
    "CJK": HAN,
    "HIRAGANA": KANA + HAN,
}
"""The letters of each `Language.script`, as the inside of a character class."""
_NEVER_LATIN = f"{TOUCHING}{ARABIC}{DEVANAGARI}"
FOREIGN = f"{_NEVER_LATIN}{CYRILLIC}"
"""The letters of the scripts that a contact is written among, and never in."""
_SPACED = f"[a-z{CYRILLIC}{DEVANAGARI}]"
# Arabic is left out because its articles and prepositions are joined to the next word.
WORD_START, WORD_END = f"(?:(?<!{_SPACED})|(?!{_SPACED}))", f"(?:(?!{_SPACED})|(?<!{_SPACED}))"

_HAS_FOREIGN = re.compile(f"[{FOREIGN}]")
_FOREIGN_WORD = rf"[{_NEVER_LATIN}]{{2,}}|(?<![^\W\d_{TOUCHING}])[{CYRILLIC}]+(?![^\W\d_])"
_SEAM = rf"(?<=[!-~])(?=[{_NEVER_LATIN}])|(?<=[{_NEVER_LATIN}])(?=[!-~])"
_LATIN_PART = re.compile(r"[A-Za-z0-9_@+]")
_COMMA_IN_DIGITS = r"(?<=\d{4})[,、](?=\d)"
GLUED_PLATFORM = (
    rf"(?<![A-Za-z0-9_./@#:=信号號-])(?<![:信号號] )(?i:{any_of('glued_platforms')})"
    r"(?=[1-9]\d{4,10}(?![A-Za-z0-9_@#-]|\.[a-z]|[\[(]at))"
)
"""Matches the "QQ" of "QQ100000784", unless the whole is a name, as after "微信" or a colon."""
_LONG_VOWEL_AS_DASH = r"(?<=\d)[ーㅡ](?=\d)"


def has_foreign_letters(text: str) -> bool:
    return not text.isascii() and _HAS_FOREIGN.search(text) is not None


def fold_apart(text: str) -> Folded:
    """Fold `text`, and put spaces around Latin words and numbers that touch another script.

    >>> fold_apart("加我微信mossy88谢谢").text
    '加我微信 mossy88 谢谢'
    """
    folded = fold(text)
    if not (has_foreign_letters(text) or "QQ" in text):
        return folded
    plain = compiled(_LONG_VOWEL_AS_DASH).sub("-", _with_own_words(folded))
    pieces: list[str] = []
    origins: list[int] = []
    start = 0
    for cut in sorted(_cuts(plain)):
        pieces.append(plain[start:cut])
        origins += [*folded.origins[start:cut], folded.origins[cut]]
        start = cut
    return Folded(text, " ".join([*pieces, plain[start:]]), [*origins, *folded.origins[start:]])


def set_apart(plain: str) -> str:
    """As `fold_apart`, for text that needs no folding."""
    return " ".join(plain[a:b] for a, b in pairwise([0, *sorted(_cuts(plain)), len(plain)]))


def _with_own_words(folded: Folded) -> str:
    """The folded text, but for real words of other scripts, which folding may take for Latin."""
    plain = "".join(map(plain_character, folded.original))
    if plain == folded.text:
        return plain
    words = list(compiled(_FOREIGN_WORD).finditer(plain))
    is_cyrillic = any(
        folded.text.startswith(word[0], word.start()) or _is_known(word[0].lower())
        for word in words
        if _is_cyrillic(word[0])
    )
    letters = list(folded.text)
    for word in words:
        if is_cyrillic or not _is_cyrillic(word[0]):
            letters[word.start() : word.end()] = word[0]
    return "".join(letters)


def _is_cyrillic(word: str) -> bool:
    return word < "\u0500"


def _is_known(word: str) -> bool:
    roles = ("phone_cue", "number_label", "mail_cue")
    return word in _known_words() or any(pooled_pattern(role).fullmatch(word) for role in roles)


@cache
def _known_words() -> frozenset[str]:
    marks = pooled_words("at_words") | pooled_words("dot_words")
    apps = (pair.partition("=")[0] for pair in pooled_words("messenger_names"))
    return frozenset({*LEXICON, *LOCAL_NAMES, *marks, *apps})


def _cuts(plain: str) -> set[int]:
    seams = (seam.start() for seam in compiled(_SEAM).finditer(plain))
    cuts = {at for at in seams if _LATIN_PART.search(plain, at - 1, at + 1)}
    # A full-width comma has its own space, which folding takes away.
    cuts.update(comma.end() for comma in compiled(_COMMA_IN_DIGITS).finditer(plain))
    for start, end in _numbers(plain):
        cuts.difference_update(range(start, end))
        cuts.update(at for at in (start, end) if _is_within_word(plain, at))
    return cuts | {name.end() for name in compiled(GLUED_PLATFORM).finditer(plain)}


def _is_within_word(plain: str, at: int) -> bool:
    return at > 0 and compiled(rf"[\w{FOREIGN}]{{2}}").match(plain, at - 1) is not None


def _numbers(plain: str) -> Iterator[tuple[int, int]]:
    """Where number words of an unspaced script stand together, or among digits."""
    numeral, run = _numerals()
    for found in run.finditer(plain):
        count = len(numeral.findall(found[0]))
        # One that runs on into other letters is likelier part of a word.
        ends = (at for at in found.span() if not re.search("[0-9]", plain[max(0, at - 1) : at + 1]))
        if count > 1 or (count and not any(_is_within_word(plain, at) for at in ends)):
            yield found.span()


@cache
def _numerals() -> tuple[re.Pattern[str], re.Pattern[str]]:
    words = [word for word in LEXICON if re.match(f"[{TOUCHING}]", word)]
    numeral, firsts = either(words), "".join({word[0] for word in words})
    run = rf"(?:[0-9]|(?=[{firsts}])(?!{any_of('not_numbers')}){numeral})+"
    return re.compile(numeral), re.compile(run)


def either(words: Iterable[str]) -> str:
    """A pattern for any of `words`, the longest first. "_" is a space that may be left out."""
    ordered = sorted(words, key=lambda word: (-len(word), word))
    return f"(?:{'|'.join(re.escape(word).replace('_', ' ?') for word in ordered) or '(?!)'})"
