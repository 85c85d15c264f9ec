"""Names, addresses and schools in Chinese, Japanese, Korean and Thai.

With no spaces to go by, ordinary text is known by its runs of a few characters.
"""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import Any

import regex

from redshank.report.html.page import TextSpan
from redshank.report.redact.cues import plain, rules
from redshank.report.redact.lines import UNSPACED, Line
from redshank.report.redact.spelling import UNLIKE_A_NAME, likeness
from redshank.report.redact.table import listed

RUN = regex.compile(f"[{UNSPACED}]+")
GRAM = {"ja": 2, "ko": 2, "th": 4, "zh": 2}
"""How many characters make one of the runs that the table lists."""
_SCRIPTS = {
    "ja": regex.compile(r"[\p{Hiragana}\p{Katakana}]"),
    "ko": regex.compile(r"\p{Hangul}"),
    "th": regex.compile(r"\p{Thai}"),
}
_HIRAGANA = regex.compile(r"\p{Han}?[\p{Hiragana}ー]+")
_KATAKANA = regex.compile(r"[\p{Katakana}ー]")
_TO_KATAKANA = {code: code + 0x60 for code in range(0x3041, 0x3097)}
_TO_HIRAGANA = {other: code for code, other in _TO_KATAKANA.items()}
_LONGEST_NAME = 14
_LIKE_A_NAME = 2
_LONGEST_THAI_PHRASE = 22
_ROLES = {"names": "name", "sure_names": "name", "perhaps_names": "name", "places": "location"}
_SHORTEST_UNKNOWN = {"ja": 2, "ko": 2, "th": 3, "zh": 2}
# Any character but the small words that come before a name: "在", "我", "的" and their like.
_CHINESE_NAME = r"(?:(?![在我你他她的是了去到上住家们这那哪个读念和就也都吗呢么有没])\p{Han}|上海)"


def to_katakana(text: str) -> str:
    return text.translate(_TO_KATAKANA)


def to_hiragana(text: str) -> str:
    return text.translate(_TO_HIRAGANA)


def language_of(run: str, han: str = "zh") -> str:
    """The language of a run of such characters, which is `han` if they are all Han."""
    for code, letters in _SCRIPTS.items():
        if letters.search(run):
            return code
    return han


def is_familiar(run: str) -> bool:
    """Whether all of it is ordinary text, and no part of it a listed name."""
    code = language_of(run)
    size = GRAM[code]
    if any(_listed_names(run, code)):
        return False
    if len(run) < size:
        return True
    return all(run[n : n + size] in listed(code, "grams") for n in range(len(run) - size + 1))


def find_unspaced(line: Line) -> Iterator[TextSpan[str]]:
    """Each "name" and "location", and each "word" that the language does not know."""
    han = "ja" if "ja" in line.codes and "zh" not in line.codes else "zh"
    runs = [(run, language_of(run[0], han)) for run in RUN.finditer(line.text)]
    for run, code in runs:
        for start, end, kind in _in_run(run[0], code):
            yield TextSpan(*line.folded.span(run.start() + start, run.start() + end), kind)
    for code, role in product(sorted({code for _, code in runs}), _ROLES):
        matches = (match for each in _patterns(code, role) for match in each.finditer(line.text))
        for match in (match for match in matches if _holds(match, code, role)):
            yield TextSpan(*line.folded.span(*match.span(match.lastindex or 0)), _ROLES[role])


def _in_run(run: str, code: str) -> Iterator[tuple[int, int, str]]:
    for span in _listed_names(run, code):
        yield *(_widened(run, *span) if code == "th" else span), "name"
    for span in _unknown(run, code):
        start, end = _widened(run, *span) if code == "th" else span
        if code != "th" or likeness(run[start:end], (code,)) > UNLIKE_A_NAME:
            yield start, end, "word"


def _holds(match: "regex.Match[str]", code: str, role: str) -> bool:
    if role == "perhaps_names" and likeness(match[match.lastindex or 0], (code,)) < _LIKE_A_NAME:
        return False
    return role == "sure_names" or not _is_commonplace(match[0], code)


def _widened(run: str, start: int, end: int) -> tuple[int, int]:
    """A stretch of Thai, out to any frequent text nearby, as a name's syllables are words too."""
    size, frequent = GRAM["th"], listed("th", "words")
    if len(run) > _LONGEST_THAI_PHRASE:
        return start, end
    starts = (n for n in range(start, size - 1, -1) if run[n - size : n] in frequent)
    ends = (n for n in range(end, len(run)) if run[n : n + size] in frequent)
    return next(starts, 0), next(ends, len(run))


def _is_commonplace(text: str, code: str) -> bool:
    """Whether a pattern has met a phrase such as "お母さん" or "우리 언니"."""
    text = text.replace(" ", "")
    size = GRAM[code]
    grams = [text[start : start + size] for start in range(len(text) - size + 1)]
    return bool(grams) and listed(code, "words").issuperset(grams)


def _listed_names(run: str, code: str) -> Iterator[tuple[int, int]]:
    names, families = listed(code, "distinct"), listed(code, "family")
    for start in range(len(run) - 1):
        for end in range(min(len(run), start + _LONGEST_NAME), start + 1, -1):
            if run[start:end] in names and _stands_alone(run, start, end, code):
                yield start - (start > 0 and run[start - 1] in families), end
                break
        else:
            if code in ("zh", "ko") and run[start] in families:
                yield from _after_family(run, start, code)


def _stands_alone(run: str, start: int, end: int, code: str) -> bool:
    """Whether a listed name is not just part of a longer word."""
    if code == "ko":
        # Many people leave out the spaces, so a full name may start anywhere.
        is_word = run[start - 1 : start + 1] in listed(code, "words")
        is_word &= start > 1 or run[start:end] in listed(code, "words")
        return start == 0 or (run[start - 1] in listed(code, "family") and not is_word)
    if code == "ja" and _KATAKANA.match(run, start):
        return not _KATAKANA.search(run[max(start - 1, 0) : start] + run[end : end + 1])
    return True


def _after_family(run: str, start: int, code: str) -> Iterator[tuple[int, int]]:
    """A family name and one or two of the characters that given names are made of."""
    grams, letters = listed(code, "grams"), listed(code, "letters")
    given = run[start + 1 : start + 3]
    is_new = run[start : start + 2] not in grams
    if start and (
        run[start - 1 : start + 1] in listed(code, "words") or (code == "ko" and not is_new)
    ):
        return
    if len(given) == 2 and letters.issuperset(given) and (is_new or given not in grams):
        if code == "zh" or given not in grams:
            yield start, start + 3
    elif code == "zh" and is_new and given[0] in letters and given not in listed(code, "words"):
        yield start, start + 2


def _unknown(run: str, code: str) -> Iterator[tuple[int, int]]:
    size, grams = GRAM[code], listed(code, "grams")
    if len(run) < size:
        return
    known = bytearray(len(run))
    for start in range(len(run) - size + 1):
        if run[start : start + size] in grams or len(set(run[start : start + size])) == 1:
            known[start : start + size] = b"\1" * size
    for match in regex.finditer(b"\0{%d,}" % _SHORTEST_UNKNOWN[code], bytes(known)):
        # A Korean name opens its word, and a Japanese one in hiragana is known only from the list.
        if (code != "ko" or match.start() <= 1) and not _HIRAGANA.fullmatch(run, *match.span()):
            yield match.span()


@cache
def _patterns(code: str, role: str) -> list["regex.Pattern[str]"]:
    def compiled(source: str) -> "regex.Pattern[str]":
        source = plain(source).replace("{han}", _CHINESE_NAME)
        lists: dict[str, Any] = {
            kind: listed(code, kind) for kind in ("given", "family") if f"{{{kind}}}" in source
        }
        for kind in lists:
            source = source.replace(f"{{{kind}}}", rf"\L<{kind}>")
        return regex.compile(source, **lists)

    return [compiled(each) for each in rules()[code].get(role, ())]
