"""Dates and times as apps and spreadsheets spell them, with day and month left undecided.

General date parsers decide each value by itself, and so swap day and month within one file.
"""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import lru_cache
from typing import NamedTuple

from redshank.readers import calendars
from redshank.readers.date_words import phrases

DIRECTION_MARKS = "\u200e\u200f\u061c\u202a-\u202e\u2066-\u2069\ufeff"
"""The inside of a character class."""

# The `order` of a date that shows only where its year is.
YEAR_FIRST = "y??"
YEAR_LAST = "??y"

_MARKS = re.compile(f"[{DIRECTION_MARKS}]")
_ISO = re.compile(r"(?:1[89]|2[01])\d\d-\d\d-\d\d[T ]\d\d:\d\d|\d{8}T\d{4}")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_CLOCKS = (
    re.compile(r"(?<![\d+])(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?(?!\d)"),
    re.compile(r"(?<![\d./-])(\d\d?)(?:\.| ?h ?)(\d\d)(?:\.(\d\d))?()(?=\D*$)"),
    re.compile(r"(?<![\d./-])(\d\d?)()()()(?= ?[ap]\.? ?m\b)"),
    re.compile(r"(?<![\d./-])(\d\d?)(?:\.| ?h ?)(\d\d)(?:\.(\d\d))?()(?=[ ,]\D*\d+\D+\d)"),
)
_ZONE = re.compile(
    r"(?:utc|gmt|^|(?<= )|(?<=[ap]m)) ?([+-])(\d\d?):?(\d\d)?(?![\d./-])"
    r"|(?<![a-z])(?:utc|gmt|z)\b"
)
_COMMON_DATE = re.compile(r"([1-9]\d{3}|\d\d?)([./-])(\d\d?)\2([1-9]\d{3}|\d\d?),?", re.ASCII)
_COMMON_CLOCK = re.compile(
    r"([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?(?:[ \xa0\u202f]?([AaPp])[Mm])?", re.ASCII
)
_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)


class Stamp(NamedTuple):
    """A date's numbers as written, their `order` where the spelling shows it, and a clock time."""

    numbers: tuple[int, ...]
    order: str | None
    clock: time | None
    era: str | None = None

    def parts(self, order: str) -> tuple[int, int, int]:
        """Year, month and day as written. The spelling overrules `order`."""
        if self.order == YEAR_FIRST:
            order = order if order.startswith("y") else "ymd"
        elif self.order == YEAR_LAST:
            order = order if order.endswith("y") else "dmy"
        else:
            order = self.order or order
        numbers = self.numbers
        return numbers[order.index("y")], numbers[order.index("m")], numbers[order.index("d")]

    def day(self, order: str) -> date | None:
        """The date, or None if there is none or it does not exist in this order."""
        return _day(self.numbers, self.order, self.era, order)[0]

    def microseconds(self, order: str) -> int | None:
        """The Unix time by which to sort: UTC where the zone is known, otherwise as written."""
        numbers, spelled, clock, era = self
        day, start, _ = _day(numbers, spelled, era, order)
        if day is None or clock is None:
            return start if day else None
        seconds = clock.hour * 3_600 + clock.minute * 60 + clock.second
        at = start + seconds * 1_000_000 + clock.microsecond
        return at - offset // _MICROSECOND if clock.tzinfo and (offset := clock.utcoffset()) else at

    def iso(self, order: str) -> str | None:
        """ISO 8601, with no more than was written. A time with a known zone is given in UTC."""
        numbers, spelled, clock, era = self
        day, _, written = _day(numbers, spelled, era, order)
        if day is None:
            return clock.isoformat() if clock and not numbers else None
        if clock is None:
            return written
        if clock.tzinfo is None:
            return f"{written}T{clock.isoformat()}"
        return f"{datetime.combine(day, clock).astimezone(UTC).replace(tzinfo=None).isoformat()}Z"


@lru_cache(maxsize=4096)
def _day(
    numbers: tuple[int, ...], spelled: str | None, era: str | None, order: str
) -> tuple[date | None, int, str]:
    """A date, its start in microseconds, and its ISO 8601."""
    day = calendars.gregorian(*Stamp(numbers, spelled, None).parts(order), era) if numbers else None
    if day is None:
        return None, 0, ""
    return day, (day - _UNIX_EPOCH.date()) // _MICROSECOND, day.isoformat()


def stamp(text: str) -> Stamp | None:
    """A date, a time or both. None if `text` is neither."""
    return common_stamp(text) or any_stamp(text)


def common_stamp(text: str) -> Stamp | None:
    """What `any_stamp` gives for three numbers and a clock time, at a tenth of the cost."""
    day, _, clock = text.partition(" ")
    if len(day) > len("14/03/2024,") or not (parts := _common_date(day)):
        return None
    if (found := _COMMON_CLOCK.fullmatch(clock)) is None:
        return None
    if found[4] is None and len(found[1]) == 2:
        return Stamp(parts[0], parts[1], time.fromisoformat(clock))
    hour = int(found[1])
    if found[4] and hour <= 12:
        hour = hour % 12 + 12 * (found[4] in "Pp")
    return Stamp(parts[0], parts[1], time(hour, int(found[2]), int(found[3] or 0)))


@lru_cache(maxsize=1024)
def _common_date(text: str) -> tuple[tuple[int, ...], str | None] | None:
    if (found := _COMMON_DATE.fullmatch(text)) is None:
        return None
    written = [found[1], found[3], found[4]]
    return tuple(map(int, written)), _spelled_order(text, written, None)


def any_stamp(text: str) -> Stamp | None:
    if not text or len(text) > 100:
        return None
    text = _plain(text)
    try:
        if _ISO.match(text.upper()):
            with suppress(ValueError):
                found = _whole(datetime.fromisoformat(text.upper()))
                return found._replace(order=YEAR_FIRST) if _is_loose_iso(text) else found
        return _from_number(text) if _NUMBER.fullmatch(text) else _from_words(text)
    except (ValueError, OverflowError):
        return None


def _is_loose_iso(text: str) -> bool:
    """With no `T` and no zone, it may only look like ISO 8601."""
    return text[10:11] == " " and len(text) <= len("2024-03-14 21:05:09")


def stamp_from_parts(day: str, clock: str) -> Stamp | None:
    """From a date column and a time column, either of which may be empty or hold both."""
    if not day:
        return stamp(clock)
    first = stamp(day)
    if first is None or not first.numbers or not clock:
        return stamp(clock) or first
    second = stamp(f"1899-12-30 {clock}") if len(clock) < 9 and "." in clock else None
    second = second or stamp(clock)
    if second is None or second.clock is None:
        return None
    # Spreadsheets and pandas give a time alone the date on which their calendar starts.
    own_day = second.day("dmy") or second.day("mdy")
    return second if own_day and own_day.year > 1970 else first._replace(clock=second.clock)


def is_only_a_date(text: str) -> bool:
    """False if `text` has a word that `stamp` would pass over, such as an unknown era."""
    text = _ZONE.sub("", calendars.without_era(_plain(text))[0])
    return all(phrase.is_known for gap in re.split(r"\d+", text) for phrase in phrases(gap))


def _plain(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _MARKS.sub("", text))
        text = re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), text)
    return " ".join(text.lower().lstrip("'").split())


def _whole(moment: datetime) -> Stamp:
    return Stamp((moment.year, moment.month, moment.day), "ymd", moment.timetz())


def _from_number(text: str) -> Stamp | None:
    whole, _, fraction = text.replace(",", ".").partition(".")
    if len(whole) in (8, 14):
        found = _whole(datetime.strptime(whole.ljust(14, "0"), "%Y%m%d%H%M%S"))
        return found._replace(clock=None) if len(whole) == 8 else found
    if len(whole) in (9, 10, 12, 13, 15, 16, 18, 19):  # Seconds down to nanoseconds.
        digits = (len(whole) - 9) // 3 * 3
        microseconds = int(whole + fraction.ljust(6, "0")[:6]) // 10**digits
        return _whole(_UNIX_EPOCH + timedelta(microseconds=microseconds))
    # A cell that lost its date format shows days, and a time alone a fraction of one.
    days = float(f"{whole}.{fraction}")
    found = _whole(_SPREADSHEET_EPOCH + timedelta(seconds=round(days * 86_400)))
    if 25_569 <= days < 80_000:
        return found if fraction else found._replace(clock=None)
    return Stamp((), None, found.clock) if days < 1 and fraction else None


def _from_words(text: str) -> Stamp | None:
    text, era = calendars.without_era(text)
    has_clock = False
    for pattern in _CLOCKS:
        match = pattern.search(text)
        # Alone, 14.03.24 is a date.
        if match and not (pattern is _CLOCKS[1] and match[3] and _comes_first(match, text)):
            has_clock = True
            with suppress(ValueError):
                if found := _dated(*_without_clock(match, text), era):
                    return found
            if pattern is _CLOCKS[0]:
                break
    return None if has_clock else _dated(text, None, era)


def _comes_first(match: re.Match[str], text: str) -> bool:
    return not re.search(r"\d", text[: match.start()])


def _without_clock(match: re.Match[str], text: str) -> tuple[str, time]:
    before, after = text[: match.start()], text[match.end() :]
    zone = None
    if named := _ZONE.search(after):
        offset = timedelta(hours=int(named[2] or 0), minutes=int(named[3] or 0))
        zone = timezone(-offset if named[1] == "-" else offset)
        after = after[: named.start()] + after[named.end() :]
    hour, minute, second = int(match[1]), int(match[2] or 0), int(match[3] or 0)
    if hour <= 12:
        following, leading = re.split(r"\d", after)[0], re.split(r"\d", before)[-1]
        beside = (*phrases(following)[:2], *phrases(leading)[:-3:-1])
        parts = [phrase for phrase in beside if phrase.first_hour is not None]
        # The `de` of `9:05 de 14/3/24` is not the Hungarian morning, which comes first.
        parts = [part for part in parts if part.text != "de" or part in phrases(leading)[-1:]]
        if parts and (first := parts[0].first_hour) is not None:
            hour = (first + (hour - first) % 12) % 24
    microsecond = int((match[4] or "").ljust(6, "0")[:6])
    return f"{before} {after}", time(hour, minute, second, microsecond, zone)


def _dated(text: str, clock: time | None, era: str | None) -> Stamp | None:
    written = re.findall(r"\d+", text)
    numbers = tuple(map(int, written))
    if not numbers:
        return Stamp((), None, clock) if clock else None
    if len(numbers) == 3:
        return Stamp(numbers, _spelled_order(text, written, era), clock, era)
    months = [each for gap in re.split(r"\d+", text) for each in phrases(gap) if each.month]
    if len(numbers) != 2 or not months:
        return None
    # `mar` is also Tuesday, and a weekday comes before the month.
    month = next((each for each in months if not each.filler), months[-1]).month or 0
    order = "ymd" if len(written[0]) == 4 else "dmy"
    found = Stamp((numbers[0], month, numbers[1]), order, clock, era)
    has_other_months = calendars.calendar_of(found.parts(order)[0], era) in ("persian", "hijri")
    return None if has_other_months else found


def _spelled_order(text: str, written: list[str], era: str | None) -> str | None:
    if "年" in text or "년" in text:
        return "ymd"
    if re.search(r"\bth(?:g|áng)\b", text):  # Vietnamese numbers its months.
        return "dmy"
    if len(written[0]) > 2:
        return YEAR_FIRST
    if written[2].startswith("00") and len(written[2]) == 4:  # A padded year of an unnamed era.
        return YEAR_LAST
    if era and len(written[2]) <= 2:
        return "ymd" if text.lstrip().startswith(calendars.ERA_MARK) else YEAR_LAST
    # In the common era, no year has one digit.
    return YEAR_FIRST if len(written[2]) == 1 and len(written[1]) <= 2 else None
