"""The languages of some lines of chat, for a model that reads more than English.

Chat words settle most text. The identifier knows many more languages, but only as books spell them.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from operator import itemgetter

from redshank.lang import ENGLISH
from redshank.lang.chat_words import CLEAR, cover, guess, is_english, split
from redshank.lang.identify import Respell, chance_of, likeliest
from redshank.memo import Memo
from redshank.text import fold

UNTOLD = "und"
"""ISO 639's code for words whose language cannot be told."""
DIALECTS = {"ary": "ar", "arz": "ar", "wuu": "zh", "yue": "zh"}
_SAMPLE = 200
_COVERED, _FAMILIAR = 0.8, 0.4
"""Shares of known words. A close neighbour, as Danish is to Swedish, has about a third."""
_SURE, _LIKELY, _POSSIBLE = 0.8, 0.45, 0.15
_IN_A_LINK = re.compile(r"[/@_]|(?<=\w)\.\w")
_MARKS = re.compile(r"[!-&(-/:-@\[-`{-\xbf\u201c-\u303f\ufe0f\U0001f000-\U0001faff]")
_STRETCH = re.compile(r"(.)\1{2,}")
_NOISE = re.compile(
    r"""
    ^[\W\d]*$ | ^[a-z]*\d\d[a-z\d]*$        # numbers and codes
    | ^[a-z]*(?:[b-df-hj-np-tv-xz]{6}|asd|sdf|dfg|fgh|hjk|jkl|qwe|zxc|[dfs]j[dfks])  # key mashing
    """,
    re.VERBOSE,
)
_ARABIC_DIGIT = re.compile(r"[a-z][379][a-z]|\b[379][a-z]{3}|[aeiou][379]\b")


def spoken_words(text: str) -> str:
    """A sample of `text` without links, numbers, marks, laughter or key mashing.

    >>> spoken_words("Hahaha, 12 años?? asdfgh")
    'años'
    """
    sample = text[:_SAMPLE]
    if not (sample.isascii() and sample.isprintable()):
        sample = fold(unicodedata.normalize("NFC", sample), keep_accents=True).text
    return " ".join(filter(None, _SPOKEN.of(sample.lower().split())))


def _spoken(chunk: str) -> str:
    """The words in what stands between two spaces."""
    if chunk.isascii() and chunk.isalpha():
        return _as_word(chunk)
    words = [] if _IN_A_LINK.search(chunk) else _MARKS.sub(" ", chunk).split()
    return " ".join(filter(None, map(_as_word, words)))


_SPOKEN = Memo(_spoken)


def _as_word(word: str) -> str:
    is_laughter = len(word) > 3 and len(set(word)) <= 2
    return "" if is_laughter or _NOISE.search(word) else _STRETCH.sub(itemgetter(1), word)


def mixture(
    lines: Sequence[str], respell: Respell, known: Collection[str], met: Collection[str] = ()
) -> dict[str, int]:
    """The bytes in each language of some `spoken_words`. If one is not `known`, it is the only one.

    `met` has languages that are not known but are in the chat, and so need less proof.
    """
    text = " ".join(lines)
    size = len(text.encode()) + 1
    if ENGLISH in known and is_english(text.split()):
        return {ENGLISH: size}
    clear: Counter[str] = Counter()
    leads: Counter[str] = Counter()
    covered = 0.0
    for line in lines:
        words, length = split(line), len(line.encode()) + 1
        code, lead, _ = guess(words)
        share = cover(words, code) if code in known else 0
        covered += share * length / size
        leads[code] += lead * bool(share)
        if lead >= CLEAR and share >= (_COVERED + _FAMILIAR) / 2:
            clear[code] += length
    main = _main_language(text, max(leads, key=leads.__getitem__), covered, respell, known, met)
    if main not in known:
        return {main: size}
    clear[main] += size - clear.total()
    return clear


def _main_language(
    text: str,
    by_words: str,
    covered: float,
    respell: Respell,
    known: Collection[str],
    met: Collection[str],
) -> str:
    if covered >= _COVERED:
        return by_words
    code, chance = likeliest(text)
    code = code if code in known else DIALECTS.get(code, code)
    # Any odd spelling is taken for one of the pidgins and small languages, which have longer codes.
    is_named = len(code) == 2
    if is_named and chance >= _SURE and code != ENGLISH:
        return code
    if met and code not in known and chance_of(met, text) >= _POSSIBLE:
        return min(met)
    if covered >= _FAMILIAR:
        return by_words
    if code in known and chance >= _LIKELY:
        return code
    # Heavy text-speak, or digits for letters, looks foreign until it is spelled out.
    if likeliest(respell(text))[0] == ENGLISH:
        return ENGLISH
    if _ARABIC_DIGIT.search(text):
        return "ar"
    return code if code in known or (is_named and chance >= _LIKELY) else UNTOLD
