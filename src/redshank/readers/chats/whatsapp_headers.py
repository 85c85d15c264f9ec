"""The date and time that open each WhatsApp message, in the exporting phone's locale."""

import re
from collections.abc import Container
from functools import lru_cache
from typing import NamedTuple

from redshank.readers import dates
from redshank.readers.limits import MAX_TITLE_ROWS

QUOTES = re.compile('["“”„«»「」]')

_MARKS = f"[{dates.DIRECTION_MARKS}]{{0,3}}"
_OPENING = re.compile(rf"[ {dates.DIRECTION_MARKS}]{{0,4}}(?=[^\d]{{0,24}}\d)")
_LONGEST_STAMP = 70
_AS_ONES = bytes.maketrans(b"023456789", b"1" * 9)
_BRACKETS = re.compile(rf"\[([^\[\]]{{8,{_LONGEST_STAMP}}})\](?:(\s?[-–—](?:\s|$))|:?\s?)")
_DASH = re.compile(rf"\s{_MARKS}[-–—](?:\s|$)")
_COLON = re.compile(r":(?:\s|$)")
_AUTHOR = re.compile(r"(.+?):(?:\s|$)")
_TIGHT_AUTHOR = re.compile(r"([^:：]{1,60})(?:：|:(?!//|(?:(?<= \d:)|(?<= \d\d:))\d\d\b))")

_CLOCK = r"\d\d?(?:[:.]| ?h ?)\d\d(?:[:.]\d\d)?"
_DATE = r"\d{1,4}(?P<dot>[./-]) ?\d{1,4}(?P=dot) ?\d{1,4}"
_CLOCK_FIRST = re.compile(rf"\D*{_CLOCK}[^\d./:-]")
_SPELLING = re.compile(rf"(?<!\d){_DATE}")
_ANY_DATE = r"(?:\d{1,4}[^\d:]{1,12}){1,2}\d{1,4}|[^\W\d]{3,10}\.? \d\d?(?:, \d{4})?"
_TIME = rf"{_CLOCK}(?:[.,]\d+)?(?:z|[+-]\d\d:?\d\d)?(?: ?[ap]\.? ?m\b\.?)?"
_HEADER_LIKE = re.compile(
    rf"[\[(<{{]?(?:[^\W\d]{{1,9}}[.,]{{0,2}} ?)?"
    rf"(?:(?:{_ANY_DATE})[^\d:]{{1,16}}{_TIME}|{_TIME}\W{{1,3}}(?:{_ANY_DATE}))"
    rf"(?:[^\d:]{{0,14}}?(?:[\])>}}|\t;]| [-–—~]|[-–—] )\W{{0,3}}?|[,:]? )"
    rf"(?P<name>[\w+~][^:]{{0,39}}):(?!//|\d)",
    re.IGNORECASE,
)
_PARTLY_STAMPED = re.compile(
    r"[\[(]?(?P<stamp>(?=.{0,24}\d)[^\[\]()]{4,45}?)(?:[\])]:?| [-–—~|]) "
    r"(?P<name>[\w+~][^:]{0,39}):(?!//|\d)"
)
_COPIED = re.compile(rf"\[[^\[\]]{{0,30}}{_CLOCK}[^\[\]]{{0,30}}\]")
_YEARLESS_COPY = re.compile(r"\[\D{0,6}(?:\d\d?\D{1,12}){3}\d\d?\D{0,12}\]")


class LineHeader(NamedTuple):
    """The start of a line. `style` is how its date is set out, and `layout` its date and clock.

    `rest` follows the stamp, and `is_dashed` says that a dash came between it and a bracket.
    """

    style: str
    layout: str
    stamp: dates.Stamp
    rest: str
    is_dashed: bool = False

    @property
    def author(self) -> str | None:
        spaced, tight = signatures(self.rest)
        return spaced or tight or None


def signatures(rest: str) -> tuple[str, str]:
    """What stands before the first colon and space, and before the first colon. Or nothing."""
    end = rest.find(": ", 1)
    return (
        _signatures(rest[: end + 2]) if 0 < end < _LONGEST_STAMP else _signatures.__wrapped__(rest)
    )


@lru_cache(maxsize=1024)
def _signatures(rest: str) -> tuple[str, str]:
    spaced, tight = _AUTHOR.match(rest), _TIGHT_AUTHOR.match(rest)
    is_in_a_title = tight and len(QUOTES.findall(tight[1])) % 2
    return spaced[1] if spaced else "", tight[1] if tight and not is_in_a_title else ""


def is_copy_style(style: str) -> bool:
    """True for what WhatsApp Web puts on the clipboard."""
    return style.startswith("[clock")


def header(line: str) -> LineHeader | None:
    if not (opening := _OPENING.match(line)):
        return None
    start = opening.end()
    if bracketed := _BRACKETS.match(line, start):
        return _header("[", bracketed[1], line[bracketed.end() :], bool(bracketed[2]))
    for kind, ending in (("-", _DASH), (":", _COLON)):
        for match in ending.finditer(line[: start + _LONGEST_STAMP], start):
            if found := _header(kind, line[start : match.start()], line[match.end() :]):
                return found
    return None


def _header(kind: str, written: str, rest: str, is_dashed: bool = False) -> LineHeader | None:
    stamp = dates.common_stamp(written)
    # The styles of such a stamp do not depend on its digits, and so are worked out once.
    if (
        found := _stamp(written.encode().translate(_AS_ONES).decode() if stamp else written)
    ) is None:
        return None
    style = kind + found[0]
    return LineHeader(style, style + found[1], stamp or found[2], rest, is_dashed)


@lru_cache(maxsize=64)
def _stamp(text: str) -> tuple[str, str, dates.Stamp] | None:
    """The styles of a whole date and of its time, and their value."""
    text = _unmarked(text)
    if not re.search(r"\d\D+\d+\D+\d", text) or not dates.is_only_a_date(text):
        return None
    stamp = dates.stamp(text)
    if not (stamp and stamp.numbers and stamp.clock):
        return None
    if re.search(r"(?i)(?:^|[^h]\s)\d\d?\s?[ap]\.?\s?m\b", text) and ":" not in text:
        return None  # The app always writes the minutes.
    is_clock_first = bool(_CLOCK_FIRST.match(text)) and not _SPELLING.match(text)
    spelling = _SPELLING.search(text)
    long_numbers = "".join("4" if number > 99 else "2" for number in stamp.numbers)
    style = f"{'clock' * is_clock_first}{spelling and spelling['dot']}{long_numbers}"
    clock_style = f"{',' * (',' in text)}{text.count(':')}{'a' * any(map(str.isalpha, text))}"
    return style, clock_style, stamp


def _unmarked(text: str) -> str:
    return text if text.isascii() else re.sub(_MARKS, "", text)


def opens_with_a_copy(text: str) -> bool:
    """True if `text` has the start of a line that was copied from a chat."""
    return bool(_COPIED.search(text[:200]) or header(text))


def is_header_like(line: str, authors: Container[str]) -> bool:
    """True for a date or a day, and a name, in a layout that `header` does not understand.

    Lines that a phone copies from a chat have brackets and no year, and are not meant.
    """
    line = re.sub("[\xa0\u2009\u202f]", " ", _unmarked(line[:200]))
    line = re.sub(r"^(?:\x1b\[[\d;]*m|[\s\x00-\x1f])+", "", line)
    if _YEARLESS_COPY.match(line) and not _SPELLING.search(line.partition("]")[0]):
        return False
    match = _HEADER_LIKE.match(line)
    if match is None or not _has_a_date(line[: match.start("name")]):
        match = _PARTLY_STAMPED.match(line)
        if match is None or not _is_part_of_a_stamp(match["stamp"]):
            return False
        return match["name"].strip() in authors or len(match["name"].split()) <= 4
    name = match["name"].strip()
    is_set_off = re.search(r"(?i)(?:\d|[ap]\.?m)\W*[\])>|~–—-]\W*$", line[: match.start("name")])
    return name in authors or (len(name.split()) <= 4 and bool(is_set_off or not name[0].islower()))


def _is_part_of_a_stamp(text: str) -> bool:
    """A whole date, or a time and a day in any words: `14 Mar, 21:05`, `Yesterday, 9 PM`."""
    clocks = re.findall(r"(?i)\d:\d\d(?::\d\d)?|\d ?[ap]\.?m\b", text)
    if len(re.findall(r"[^\W\d]{3,}", text)) > 2 or len(re.findall(r"\d:\d\d(?::\d\d)?", text)) > 1:
        return False
    if _SPELLING.search(text) or (clocks and ("," in text or _has_a_date(text))):
        return True
    stamp = dates.stamp(text) if dates.is_only_a_date(text) else None
    return bool(stamp and stamp.numbers)


def _has_a_date(text: str) -> bool:
    """Unlike `9:00 - 10:30`, or `Room 4 at 10:30`."""
    if len(re.findall(r"\d:\d\d(?::\d\d)?", text)) > 1:
        return False
    rest = re.sub(r"\d\d?:\d\d(?::\d\d)?", " ", text)
    return bool(re.search(r"\d/\d|\d\D+\d+\D+\d|\b\d{4}\b", rest) or dates.stamp(f"{rest} 2020"))


def split_lines(text: str) -> list[str]:
    """Split at line breaks, but not at the other separators that `str.splitlines` takes."""
    return text.replace("\r\n", "\n").split("\n" if "\n" in text else "\r")


def first_header_line(start: str) -> int | None:
    """The number of the line where a chat begins, if that is near the top."""
    for number, line in enumerate(split_lines(start)[: MAX_TITLE_ROWS + 1], 1):
        if (found := header(line)) and found.author:
            return number
    return None
