"""Where a text names a platform, plainly or in disguise: "snap", "1nst4", "s n a p", "👻"."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from redshank.contacts.scripts import WORD_END, WORD_START, either, has_foreign_letters
from redshank.lang import compiled, pooled_words
from redshank.lang.scripts import HAN
from redshank.platforms.names import LOCAL_NAMES, NAMES, TWO_WORD_NAMES, Clarity, Platform, skeleton
from redshank.text import Folded

_EMOJI = "".join(name for name in NAMES if not name.isascii())
TOKEN = re.compile(
    rf"\$?[a-z0-9]{{1,20}}+(?:[$@!*]{{1,2}}[a-z0-9]{{1,12}})?(?![a-z0-9])|[{_EMOJI}]"
)
_STEMS = frozenset(name[:size] for name in NAMES for size in range(1, len(name) + 1))
_LOCAL = {name.replace("_", ""): named for name, named in LOCAL_NAMES.items()}
_INITIALS = dict(pair.split("=") for pair in pooled_words("platform_initials"))
INITIAL = rf"(?<![a-z0-9])(?:{either(_INITIALS)}(?= ?:)|(?<=\+){either(_INITIALS)}(?![a-z]))"
"""Matches one letter that stands for a platform in Chinese, as in "V: ..." or "+v ..."."""
_PART_OF_NAME = re.compile(r"[a-z0-9][._]| -|[a-z0-9_@#]")


class Mention(NamedTuple):
    start: int
    end: int
    platform: Platform
    clarity: Clarity


@lru_cache(maxsize=32_768)
def stem(token: str) -> str | None:
    """The token's skeleton, if a platform's name starts that way."""
    unmasked = (skeleton(token.replace("*", vowel)) for vowel in "aeiou"[: 1 + 4 * ("*" in token)])
    return next(filter(_STEMS.__contains__, unmasked), None)


def find_mentions(folded: Folded, lower: str) -> list[Mention]:
    """The platforms that `folded` names, in order. `lower` is its text in lower case."""
    found = sorted([*_in_latin_letters(folded, lower), *in_other_scripts(lower)], key=_longest)
    return [one for at, one in enumerate(found) if not at or one.end > found[at - 1].end]


def _longest(mention: Mention) -> tuple[int, int]:
    return mention.start, -mention.end


def in_other_scripts(lower: str) -> Iterator[Mention]:
    """The platforms that a lower-case text names in another script than Latin."""
    for word in _local_names().finditer(lower) if has_foreign_letters(lower) else ():
        if named := _LOCAL[word[0].replace(" ", "")]:
            yield Mention(*word.span(), named[0], max(named[1], Clarity.SLANG))
    if not lower.isascii() and compiled(f"[{HAN}]").search(lower):
        for initial in compiled(INITIAL).finditer(lower):
            yield Mention(*initial.span(), *NAMES[skeleton(_INITIALS[initial[0]])])


@cache
def _local_names() -> re.Pattern[str]:
    # Folding puts a space between two scripts, and one word of katakana does not touch another.
    names = (
        re.sub(r"(?<=[a-z])(?=[^a-z_])|(?<=[^a-z_])(?=[a-z])", "_", one) for one in LOCAL_NAMES
    )
    firsts, seam = "".join({name[0] for name in LOCAL_NAMES}), "(?:(?<![ァ-ー])|(?![ァ-ー]))"
    return re.compile(f"(?=[{firsts}]){WORD_START}{seam}{either(names)}{WORD_END}{seam}")


def _in_latin_letters(folded: Folded, lower: str) -> Iterator[Mention]:
    tokens = list(TOKEN.finditer(lower))
    reach = 0
    for index, token in enumerate(tokens):
        if token.start() < reach or (stem(token[0]) is None and "@" not in token[0]):
            continue
        if found := _longest_name(tokens, index, lower):
            end, name = found
            platform, clarity = NAMES[name]
            if name.isascii() and _is_inside_name(lower, token.start(), end):
                continue
            if "." in lower[token.start() : end] and lower.startswith(".", end):
                end += 1
            reach = end
            start = token.start()
            yield Mention(start, end, platform, _clarity(folded, start, end, name, clarity))


def _longest_name(tokens: list[re.Match[str]], index: int, lower: str) -> tuple[int, str] | None:
    found = None
    words: list[str] = []
    for position in range(index, min(index + 10, len(tokens))):
        token = tokens[position]
        if words and not 0 < token.start() - tokens[position - 1].end() <= 3:
            break
        words.append(token[0])
        if (name := stem("".join(words))) is None:
            head = token[0].partition("@")[0]
            if len(words) == 1 and (name := stem(head)) in NAMES:
                return token.start() + len(head), name
            break
        if name in NAMES and _is_spelling(words, name, lower[tokens[index].start() : token.end()]):
            found = token.end(), name
    return found


def _is_spelling(words: list[str], name: str, written: str) -> bool:
    if not re.search("[a-z]", written) and written.isascii():
        return False
    if name == "x":
        return written == name
    if len(name) == 2:
        plain = "".join(words) == name and (len(words) == 1 or name in ("sc", "ig", "of"))
        return plain or written in ("1g", "0f", "$c", "!g")
    if len(words) == 1 or all(len(word) == 1 for word in words):
        return True
    return skeleton("|".join(words)) in TWO_WORD_NAMES or len(name) >= 7


def _is_inside_name(lower: str, start: int, end: int) -> bool:
    before = any(_PART_OF_NAME.fullmatch(lower, max(0, start - size), start) for size in (1, 2))
    return before or re.match(r"_|\.[a-z0-9]", lower[end : end + 2]) is not None


def _clarity(folded: Folded, start: int, end: int, name: str, clarity: Clarity) -> Clarity:
    """How surely a mention means its platform: a capital "OF" or a styled "𝕏" is meant to."""
    written = folded.text[start:end]
    if name not in ("of", "x"):
        return clarity or Clarity(_stands_out(folded.text, start, end))
    first, last = folded.span(start, end)
    if folded.original[first:last] == "𝕏" or written.lower() not in ("of", "x"):
        return Clarity.SLANG
    near = (
        folded.text[max(0, start - 12) : start].split()[-1:] + folded.text[end : end + 12].split()
    )
    stands_out = not any(map(str.isupper, near)) or folded.text.startswith(":", end)
    is_named = written == "OF" or (written == "X" and near[:1] == ["on"])
    return Clarity.SLANG if is_named and stands_out else clarity


def _stands_out(text: str, start: int, end: int) -> bool:
    """Whether an everyday English word is no such thing here, as "LINE" among other letters is."""
    if not text[start].isascii() or end - start < 3:
        return False
    near = text[max(0, start - 4) : start] + text[end : end + 4]
    is_brand = text.startswith("LINE", start) and not re.search("[A-Z]{2}", near)
    return is_brand or text[start : end + 1].lower() == "line@" or has_foreign_letters(near)
