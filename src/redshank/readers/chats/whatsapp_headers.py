"""The date and time that open each WhatsApp message, in the exporting phone's locale."""

import re
from functools import lru_cache
from typing import NamedTuple

from redshank.readers import dates
from redshank.readers.limits import MAX_TITLE_ROWS

_MARKS = f"[{dates.DIRECTION_MARKS}]{{0,3}}"
_DATE = (
    rf"(?P<first>\d{{1,4}}){_MARKS}(?P<dot>[./-])\s?{_MARKS}\d\d?"
    rf"{_MARKS}(?P=dot)\s?{_MARKS}(?P<last>\d{{1,4}})"
)
_CLOCK = r"\d\d?(?P<colon>[:.]|\sh\s)\d\d(?P<seconds>[:.]\d\d)?"
_WORDS = r"[^\d\n:\[\]–-]"
_STAMP = rf"(?P<stamp>{_DATE}(?P<before>{_WORDS}{{1,14}}){_CLOCK}(?P<after>{_WORDS}{{0,16}}?))"
_CLOCK_FIRST = rf"(?P<stamp>(?P<before>{_WORDS}{{0,4}}){_CLOCK}(?P<after>{_WORDS}{{1,9}}){_DATE})"
_OPENING = rf"[ {dates.DIRECTION_MARKS}]{{0,4}}"
_LAYOUTS = (
    re.compile(rf"{_OPENING}{_STAMP}\s{_MARKS}[-–](?:\s|$)"),  # Android
    re.compile(rf"{_OPENING}\[{_MARKS}{_STAMP}\](?:\s|$)"),  # iOS
    re.compile(rf"{_OPENING}{_STAMP}:(?:\s|$)"),  # Old iOS
    re.compile(rf"{_OPENING}\[{_CLOCK_FIRST}\](?:\s|$)"),  # Copied from WhatsApp Web
)
_AUTHOR = re.compile(r"(.+?):(?:\s|$)")


class Header(NamedTuple):
    """Every header in a file has one `style`, so a line in another was typed or pasted."""

    style: tuple[object, ...]
    stamp: dates.Stamp
    author: str | None
    body: str


def header(line: str) -> Header | None:
    for layout in _LAYOUTS:
        if (match := layout.match(line)) and (stamp := dates.stamp(match["stamp"])):
            style = (
                layout,
                match["dot"],
                len(match["first"]) == 4,
                len(match["last"]) == 4,
                match["colon"],
                bool(match["seconds"]),
                _kind(match["before"]),
                _kind(match["after"]),
            )
            signed = _AUTHOR.match(line, match.end())
            return Header(style, stamp, signed and signed[1], line[(signed or match).end() :])
    return None


@lru_cache(maxsize=256)
def _kind(words: str) -> tuple[bool, bool, bool]:
    """Morning and afternoon are one style, and so are the kinds of space."""
    return "," in words, any(map(str.isalpha, words)), dates.day_part(words) is not None


def split_lines(text: str) -> list[str]:
    """`str.splitlines` would also split at separators that can be inside a message."""
    return text.replace("\r\n", "\n").split("\n" if "\n" in text else "\r")


def first_header_line(start: str) -> int | None:
    """The number of the line where a chat begins, if that is near the top."""
    for number, line in enumerate(split_lines(start)[: MAX_TITLE_ROWS + 1], 1):
        if (found := header(line)) and found.author:
            return number
    return None
