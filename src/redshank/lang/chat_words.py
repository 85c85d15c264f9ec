"""Which language a line is in, by the words that people use when they chat.

It is quick, and knows the spellings that the identifier does not, such as Hindi in Latin letters.
It knows only the languages in `chat_words.tsv`, so `cover` says how far to trust a guess.
"""

import re
from functools import cache
from importlib.resources import files
from struct import Struct
from typing import NamedTuple

from redshank.lang import ENGLISH
from redshank.lang.scripts import DEVANAGARI, HAN, HANGUL, KANA, THAI
from redshank.memo import Memo

TABLE = "chat_words.tsv"
"""Rows of a language's code, a weight, and its words. A weight is twice a log-likelihood ratio."""
CLEAR = 5
"""The lead from which a guess is beyond a stray word's doing."""
_BORROWING = 4
"""What an English word loses in weight inside another language. All of them mix English in."""
_ENGLISH_START = 2
_NEARLY_ALL = 0.88
_LONGEST_WORD = 30
# These scripts say more than their words do, so one letter of each stands for all.
_SCRIPTS = {"字": HAN, "あ": KANA, "한": HANGUL, "ก": THAI}
STAND_INS = [(re.compile(f"[{letters}]"), f" {each} ") for each, letters in _SCRIPTS.items()]
_IN_SCRIPTS = re.compile(f"[{''.join(_SCRIPTS.values())}]")
WORD = re.compile(rf"(?:[^\W_]|[{DEVANAGARI}])+(?:'[^\W_]+)?")
_ASCII_WORD = re.compile(r"[a-z0-9]+(?:'[a-z0-9]+)?")


class Guess(NamedTuple):
    """The likeliest language, and how far its weight leads the next one's and English's."""

    code: str
    lead: int
    over_english: int


def codes() -> list[str]:
    """The languages that it knows, English first."""
    return _layout()[0]


def split(lower: str) -> list[str]:
    """The words of lower-case text, as the table has them."""
    if lower.isascii():
        return _ASCII_WORD.findall(lower)
    if _IN_SCRIPTS.search(lower):
        for letter, stand_in in STAND_INS:
            lower = letter.sub(stand_in, lower)
    return WORD.findall(lower.replace("\u2019", "'"))


def guess(words: list[str]) -> Guess:
    """The likeliest language of a line's words. With none to go by, that is English.

    >>> guess(split("kya kar rahe ho")).code
    'hi'
    """
    names, layout = _layout()
    total = sum(_PACKED.of(words), _ENGLISH_START)
    scores = layout.unpack(total.to_bytes(layout.size, "little"))
    *_, second, best = sorted(scores)
    return Guess(names[scores.index(best)], best - second, best - scores[0])


def cover(words: list[str], code: str) -> float:
    """The share of the words' letters that are in words of this language, or of English."""
    own, english = _weights()[code], _weights()[ENGLISH]
    found = [word for word in words if word in own or word in english]
    return len("".join(found)) / (len("".join(words)) or 1)


def is_english(words: list[str]) -> bool:
    """Whether nearly all the words are English, which is quicker to see than to `guess`."""
    return sum(map(_weights()[ENGLISH].__contains__, words)) >= _NEARLY_ALL * len(words)


def _packed(word: str) -> int:
    """A word's weight in every language as one number, so that one sum scores them all."""
    if len(word) > _LONGEST_WORD:
        return 0
    weights = [each.get(word, 0) for each in _weights().values()]
    if not any(weights):
        return 0
    if (borrowed := weights[0] - _BORROWING) > 0:
        weights = [weight if weight > borrowed else borrowed for weight in weights]
    return int.from_bytes(_layout()[1].pack(*weights), "little")


_PACKED = Memo(_packed)


@cache
def _layout() -> tuple[list[str], Struct]:
    return list(_weights()), Struct(f"<{len(_weights())}I")


@cache
def _weights() -> dict[str, dict[str, int]]:
    weights: dict[str, dict[str, int]] = {ENGLISH: {}}
    for row in files("redshank.lang").joinpath(TABLE).read_text("utf-8").splitlines():
        code, weight, words = row.split("\t")
        weights.setdefault(code, {}).update(dict.fromkeys(words.split(), int(weight)))
    return weights
