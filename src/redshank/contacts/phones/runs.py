"""A text's digits, however written, gathered into runs that could hold a phone number."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import groupby

from redshank.contacts.number_words import IN_COMPANY, Form, numbered
from redshank.contacts.phones.numerals import Piece, guess_digit, read_word
from redshank.lang import ENGLISH, language, pooled_pattern, pooled_words
from redshank.lang.dictionary import is_word
from redshank.lang.scripts import SOUTH_ASIAN, THAI

FEWEST_DIGITS = 7

_SPELLED_OUT = "|".join(map("[ .*_-]".join, numbered("leet_numbers", among=[language(ENGLISH)])))
TOKEN = re.compile(rf"(?:[^\W_]|[!|${SOUTH_ASIAN}{THAI}]|'(?=[яЯ]))+")
_WORD = re.compile(
    rf"(?P<spelled>(?i:{_SPELLED_OUT})(?![^\W_]))|(?P<symbol>\(\)|[°⭕⚪◯○🎱])|{TOKEN.pattern}"
)
_LETTERS = re.compile(r"[^\W_]+")
_LONGEST_GAP = 48
_MOST_FILLERS = 7
_COMPANY_REACH = 40
_JOINTS, _GLUED_JOINTS = ("|".join(pooled_words(f"{kind}number_joints")) for kind in ("", "glued_"))
_JOINT = re.compile(rf"[ -]?|[ -](?i:{_JOINTS})[ -]|{_GLUED_JOINTS}")
_AFTER_UNIT = {
    word: layout
    for role, layout in (("times_ten", "{}0"), ("plus_ten", "1{}"))
    for word in pooled_words(role)
}
_SPOKEN = (Form.WORD, Form.SOUND)


class Separator(IntEnum):
    """What lies between two pieces, from the tightest bond to the loosest."""

    GLUED = 0
    MARK = 1
    SPACE = 2
    SPACED_MARK = 3
    LINE = 4
    WORDS = 5
    BREAK = 6


def gap_kind(between: str) -> Separator:
    return _gap_kind(between) if len(between) <= _LONGEST_GAP else Separator.BREAK


@lru_cache(maxsize=4096)
def _gap_kind(between: str) -> Separator:
    if not between:
        return Separator.GLUED
    if words := _LETTERS.findall(between):
        return Separator.WORDS if len(words) <= _MOST_FILLERS else Separator.BREAK
    if "\n" in between or "\r" in between or "\t" in between:
        return Separator.LINE
    if " " not in between:
        return Separator.MARK
    return Separator.SPACE if between in (" ", ") ") else Separator.SPACED_MARK


def find_runs(text: str) -> Iterator[list[Piece]]:
    """Pieces with little between them, where they are enough for a phone number."""
    run: list[Piece] = []
    for piece in read_pieces(text):
        if run and gap_kind(text[run[-1].end : piece.start]) is Separator.BREAK:
            if _is_enough(run):
                yield run
            run = []
        run.append(piece)
    if _is_enough(run):
        yield run


def read_pieces(text: str) -> Iterator[Piece]:
    """Every stretch of `text` that may stand for digits, in order."""
    for match in _WORD.finditer(text):
        offset = match.start()
        if match["spelled"]:
            yield read_word(match[0][::2])[0]._replace(start=offset, end=match.end())
            continue
        if symbol := match["symbol"]:
            yield Piece(offset, match.end(), "8" if symbol == "🎱" else "0", Form.LOOK, weak=True)
            continue
        pieces = read_word(match[0]) or _read_in_company(text, match)
        digit = not pieces and 3 <= len(match[0]) <= 6 and guess_digit(match[0].lower())
        if digit and _is_among_number_words(text, match) and not is_word(match[0].lower()):
            pieces = (Piece(0, len(match[0]), digit, Form.SOUND, weak=True),)
        for start, end, digits, form, weak in pieces:
            # The "four" of "last four 0170" counts the digits and is not one of them.
            if digits in "234" and pooled_pattern("digit_count").search(
                text, max(0, offset - 16), offset
            ):
                weak = True
            yield Piece(offset + start, offset + end, digits, form, weak)


def _read_in_company(text: str, word: re.Match[str]) -> tuple[Piece, ...]:
    """Reads a word such as Hindi's "do" as a digit, among others of its language."""
    if (entry := IN_COMPANY.get(word[0].lower())) is None:
        return ()
    digit, company = entry
    near = text[max(0, word.start() - _COMPANY_REACH) : word.end() + _COMPANY_REACH].lower()
    words = TOKEN.findall(near)
    rows = groupby(words, lambda other: other in IN_COMPANY or other in company)
    in_a_row = any(is_number and len(list(row)) >= FEWEST_DIGITS for is_number, row in rows)
    is_digit = in_a_row or sum(other in company for other in words) >= 2
    return (Piece(0, len(word[0]), digit, Form.WORD, weak=not in_a_row),) if is_digit else ()


def _is_among_number_words(text: str, word: re.Match[str]) -> bool:
    near = text[max(0, word.start() - 14) : word.end() + 14].split()
    return sum(other.isalpha() and bool(read_word(other)) for other in near) >= 2


def _is_enough(run: list[Piece]) -> bool:
    digits = sum(len(piece.digits) + (piece.form is Form.REPEAT) for piece in run)
    return digits >= FEWEST_DIGITS and not all(piece.weak for piece in run)


def readings(text: str, run: list[Piece]) -> Iterator[tuple[int, list[Piece]]]:
    """The ways to read a run, each with how unusual it is.

    "Eight hundred five" is 805 or 8005, "twenty two" 22 or 202, and "to" a 2 or just a word.
    """
    if all(piece.form is Form.DIGITS and not piece.weak for piece in run):
        yield 0, run
        return
    seen: list[list[Piece]] = []
    sure = [piece for piece in run if not piece.weak or _is_oh(piece)]
    for skipping, pieces in enumerate((run, sure)):
        for oddness, units_join in enumerate(((10, 100), (10,), ()), skipping):
            reading = compose(text, pieces, units_join)
            if reading not in seen:
                seen.append(reading)
                yield oddness, reading


def _is_oh(piece: Piece) -> bool:
    return piece.digits == "0" and piece.form in (Form.WORD, Form.LOOK)


def compose(text: str, run: list[Piece], units_join: tuple[int, ...] = (10, 100)) -> list[Piece]:
    """Join the pieces that make one number: "double five", "quatre-vingt-dix", "two hundred"."""
    joined: list[Piece] = []
    for piece in _with_tens(text, run) if units_join else run:
        if joined and _JOINT.fullmatch(text, joined[-1].end, piece.start):
            last = joined[-1]
            spelling, joining = text[last.start : last.end].lower(), text[piece.start : piece.end]
            is_whole = joining.lower() in pooled_words("whole_hundreds")
            if not is_whole and (digits := _join(last, piece, spelling, units_join)):
                joined[-1] = Piece(last.start, piece.end, digits, Form.WORD)
                continue
        joined.append(piece)
    return [piece for piece in joined if piece.form not in (Form.REPEAT, Form.PLURAL)]


def _with_tens(text: str, run: list[Piece]) -> list[Piece]:
    """Join each unit to a word for ten that follows: "dua puluh" is 20, and "dua belas" 12."""
    joined: list[Piece] = []
    for piece in run:
        layout = _AFTER_UNIT.get(text[piece.start : piece.end].lower())
        unit = joined[-1] if layout and joined else piece
        is_unit = unit.form is Form.WORD and len(unit.digits) == 1 and unit.digits > "1"
        if layout and is_unit and _JOINT.fullmatch(text, unit.end, piece.start):
            joined[-1] = Piece(unit.start, piece.end, layout.format(unit.digits), Form.WORD)
        else:
            joined.append(piece)
    return joined


def _ends_with(spelling: str, role: str) -> bool:
    return spelling.endswith(tuple(pooled_words(role)))


def _join(first: Piece, second: Piece, spelling: str, units_join: tuple[int, ...]) -> str | None:
    if second.form is Form.REPEAT:
        return None
    if first.form is Form.REPEAT:
        return second.digits[0] * int(first.digits) + second.digits[1:]
    if second.form is Form.PLURAL:
        return second.digits * int(first.digits) if first.digits in ("2", "3", "4") else None
    if len(first.digits) > 4 or len(second.digits) > 4 or first.digits[0] == "0":
        return None
    high, low = int(first.digits), int(second.digits)
    if second.form is Form.WORD and low in (100, 1000) and high < 100:
        return str(high * low)
    if first.form is not Form.WORD or not low:
        return None
    if low == 20 and _ends_with(spelling, "times_twenty"):
        return str(high + 76)
    if second.form not in _SPOKEN and len(second.digits) > 1:
        return None
    if low < 10:
        is_tens = high % 10 == 0 and (
            high % 100 >= 20
            or _ends_with(spelling, "ten_before_any_unit")
            or (_ends_with(spelling, "ten_before_units") and low > 6)
        )
        fits = (is_tens and 10 in units_join) or (high % 100 == 0 and 100 in units_join)
    else:
        takes_teens = high % 100 in (60, 80) and _ends_with(spelling, "tens_before_teens")
        fits = (high % 100 == 0 and low < 100) or (takes_teens and low < 20)
    return str(high + low) if fits else None
