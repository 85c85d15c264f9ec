"""Street addresses and schools, in scripts with spaces."""

from collections.abc import Iterator
from itertools import takewhile

from redshank.report.html.page import TextSpan
from redshank.report.redact.cues import cues, having
from redshank.report.redact.lines import Line, Word
from redshank.report.redact.points import ENOUGH, is_bare_at, may_stand_as_name, points
from redshank.report.redact.table import is_listed, is_listed_name
from redshank.report.redact.vocabulary import Familiarity

_LONGEST_NAME = 4
_LIKE_A_NAME = 4
_SHORTEST_STEM = 3
_DISTINCT_ENDING = 5
_NO_HOUSE = ("", "1", "2", "4")
_BETWEEN_PARTS = frozenset({" ", ", ", ",", "/", "-", ".", ". ", " #", ":", ": ", " - "})


def find_places(line: Line) -> Iterator[TextSpan[str]]:
    """Each "location" and "school". They may overlap."""
    for index in range(len(line.words)):
        for role, kind in (("street", "location"), ("school", "school")):
            for step, side in ((1, "first"), (-1, "last")):
                if ends := _named_from(line, index, step, f"{role}_{side}"):
                    yield _with_numbers(line, min(ends), max(ends), kind)
            if _has_ending(line, index, role):
                is_qualified = line.has(index - 1, "qualifies")
                yield _with_numbers(line, index - is_qualified, index, kind)
        if line.follows(index + 1, "unit") and _is_number(line, index, 1):
            first = index if line.has(index, "unit") else index + 1  # "is", in "zip code is"
            yield _with_numbers(line, first, index + 1, "location")
        for length, phrase in enumerate(line.phrases(index - 1, 1)):
            if phrase in cues(line.codes, "school_names"):
                yield line.span(index, index + length, "school")
        if _is_corner(line, index):
            yield line.span(index, index + 2, "location")
        if run := _led_up_to(line, index):
            yield _with_numbers(line, run[0], run[-1], "location")


def _named_from(line: Line, index: int, step: int, role: str) -> tuple[int, int] | None:
    """Both ends of the name that runs from a word such as "road", if it is a name."""
    words, keywords = line.words, cues(line.codes, role)
    is_sure = words[index].key in keywords
    if not is_sure and f"{words[index].key}?" not in keywords:
        return None
    is_school = role.startswith("school")
    if other := line.beside(index, step):
        # "c/ mayor" and "high school" leave no doubt.
        is_sure |= other.gap.startswith("/") or (is_school and f"{other.key}?" in keywords)
    if _is_number(line, index, step):  # "школа 57", "5th ave", "ngõ 14 hai bà trưng"
        number = index + step
        run = _run(line, number, step)
        is_house = bool(run) and _is_number(line, run[-1], step)  # "1600 north 5th st"
        if not having(line.codes, "syllables") and not (is_house and step < 0):
            run = list(takewhile(lambda each: step > 0 and _is_telling(line, each), run))
        is_named = is_sure or (is_school and not words[index].key.isascii())
        return (index, [number, *run][-1]) if is_named else None
    run = _run(line, index, step)
    if not run:
        # "14 new road", but not "2 on the road".
        is_house = other is not None and _is_number(line, index + step, step)
        return (index, index + step) if is_sure and is_house else None
    if all(f"{words[each].key}?" in keywords for each in run) and is_school:
        return None  # "which high school"
    first = min(index, run[-1])
    least = min(words[each].familiarity for each in run)
    is_telling = any(_is_telling(line, each) for each in run)
    has_number = _is_number(line, run[-1], step) or _is_number(line, index, -step)
    is_led_to = any(line.has(first - back, "at") for back in range(1, 2 + has_number))
    is_home = line.follows(first, "home") or line.follows(first - 1, "home")
    if is_home and step > 0 and (is_sure or not is_school):
        is_named = True
    elif is_sure:
        is_plain = step > 0 and not line.has(run[0], "links") and least >= Familiarity.COMMON
        is_named = is_telling or has_number or not is_plain or (is_school and is_led_to)
    elif is_school:
        is_family = any(is_listed(words[each].key, line.codes, "family") for each in run)
        is_named = is_telling or least <= Familiarity.IN_DICTIONARY + is_family
        opens = line.is_edge(first, -1) and is_bare_at(line, first)
        is_named |= step < 0 and _is_proper(line, first) and (is_led_to or opens)
    elif has_number:
        # "137 white way", but not "10 minute drive", or "2 get close" with "2" for "to".
        written = words[run[-1] + step].key if _is_number(line, run[-1], step) else ""
        is_house = step < 0 and written not in _NO_HOUSE
        is_measure = line.has(run[-1], "measures")
        is_likely = is_house or is_led_to or least < Familiarity.COMMON
        is_named = is_telling or (is_likely and not is_measure)
    elif line.has(index, "street_named") and line.has(first - 1, "at"):
        is_named = True  # "off market square" has no "the", as a square in general would.
    else:
        is_named = is_telling and (is_led_to or step > 0 or words[index].is_capital)
    return (index, run[-1]) if is_named else None


def _is_corner(line: Line, index: int) -> bool:
    """Whether two streets' names start here, as after "corner of"."""
    keys = [word.key for word in line.words[index + 1 : index + 3]]
    return line.follows(index, "corner") and len(keys) == 2 and keys[0] in ("and", "n")


def _led_up_to(line: Line, index: int) -> list[int]:
    """The words after "i live at", or after "at" with a house's number, if they are a place."""
    is_home = line.follows(index + 1, "home")
    if not is_home and not line.has(index, "at"):
        return []
    start = index + _is_number(line, index, 1)
    run = _run(line, start, 1)
    if not run:
        return []
    is_telling = any(_is_telling(line, each) for each in run)
    is_last = _is_number(line, run[-1], 1) and not line.beside(run[-1] + 1, 1)
    if is_home:
        is_named = line.follows(index + 1, "home_named") or line.has(run[-1], "street_named")
        # With no article, "i go to kings" is no mere noun.
        is_named |= line.is_edge(run[-1], 1) and all(_is_proper(line, each) for each in run)
        return run * (is_telling or is_last or is_named or start > index)
    if is_last and having(line.codes, "number_last") and len(run) <= 2:
        return run * (is_telling or line.words[run[-1]].familiarity < Familiarity.COMMON)
    # "at 5 tom said" gives a time, so a small number does not count.
    is_house = start > index and line.words[start].key.isdigit() and len(line.words[start].key) > 1
    # Vietnamese streets go without the word for "street".
    is_street = bool(having(line.codes, "syllables")) and not line.has(run[0], "measures")
    return run * (is_house and (is_street or points(line, run[0]) >= ENOUGH))


def _run(line: Line, index: int, step: int) -> list[int]:
    """The words from `index` on that could be part of a name, nearest first."""
    run: list[int] = []
    # Vietnamese names are made of the commonest syllables.
    is_open = having(line.codes, "syllables") and (
        any(_is_number(line, index, side) or line.words[index].is_number for side in (-1, 1))
        or (step > 0 and line.follows(index + 1, "home_named"))
    )
    taken = 0
    while taken < _LONGEST_NAME and (word := line.beside(index, step)) and not word.is_number:
        index += step
        if is_open and line.has(index, "school_kinds"):
            break
        if not line.has(index, "links") or len(run) > _LONGEST_NAME:
            is_small = word.familiarity == Familiarity.GRAMMAR or line.has(index, "at")
            if is_small and not is_open and not _is_telling(line, index):
                break
            taken += 1
        run.append(index)
    while run and line.has(run[-1], "links") and not _is_number(line, run[-1], step):
        run.pop()
    return run


def _is_proper(line: Line, index: int) -> bool:
    """Whether it is an uncommon word, and none for a kind of school."""
    kinds = cues(line.codes, "school_first") | cues(line.codes, "school_last")
    word = line.words[index].key
    is_kind = word in kinds or f"{word}?" in kinds or line.has(index, "school_kinds")
    return may_stand_as_name(line, index) and not is_kind


def _is_telling(line: Line, index: int) -> bool:
    word = line.words[index]
    least = _LIKE_A_NAME - 3 * (word.is_capital or word.familiarity <= Familiarity.MISSPELT)
    # Two syllables in a row that people are named with, as in "quang trung".
    pair, codes = line.words[index : index + 2], having(line.codes, "syllables")
    listed = sum(is_listed_name(each.key, codes) for each in pair)
    return listed == 2 or (len(word.key) > 1 and points(line, index) >= least)


def _has_ending(line: Line, index: int, role: str) -> bool:
    """Whether it is a word such as "Lindenstraße", and not one such as "unterwegs"."""
    word = line.words[index]
    ending = max(map(len, filter(word.key.endswith, cues(line.codes, f"{role}_ending"))), default=0)
    if not ending or len(word.key) - ending < _SHORTEST_STEM:
        return False
    if role == "street" and _is_number(line, index, 1):
        return word.familiarity < Familiarity.COMMON
    is_long = ending >= _DISTINCT_ENDING
    return word.familiarity <= (Familiarity.IN_DICTIONARY if is_long else Familiarity.MISSPELT)


def _part_beside(line: Line, index: int, step: int) -> Word | None:
    other = index + step
    if 0 <= other < len(line.words) and line.words[max(index, other)].gap in _BETWEEN_PARTS:
        return line.words[other]
    return None


def _is_number(line: Line, index: int, step: int) -> bool:
    word = _part_beside(line, index, step)
    return word is not None and word.is_number


def _with_numbers(line: Line, first: int, last: int, kind: str) -> TextSpan[str]:
    """These words with the numbers of the house, the flat and the postcode on either side."""
    for _ in range(_LONGEST_NAME):
        first -= _is_number(line, first, -1)
        if _is_number(line, last, 1):
            last += 1
        elif _part_beside(line, last, 1) and (
            line.has(last + 1, "unit") or line.has(last + 1, "house")
        ):
            last += 2 * _is_number(line, last + 1, 1)
    return line.span(first, last, kind)
