"""Dates and times as apps and spreadsheets spell them, with day and month left undecided.

General date parsers decide each value by itself, and so swap day and month within one file.
"""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import lru_cache
from typing import NamedTuple

DIRECTION_MARKS = "\u200e\u200f\u061c\u202a-\u202e\u2066-\u2069\ufeff"
"""The inside of a character class."""

_MONTHS = (
    "jan|ene|gen",
    "feb|fev",
    "mar|mrz|mrt|maa|maer",
    "apr|avr|abr",
    "may|mai|mei|mag|maj",
    "jun|juin|giu",
    "jul|juil|lug",
    "aug|aou|ago|agu",
    "sep|set",
    "oct|okt|ott|out",
    "nov",
    "dec|dez|dic|des",
)
_MONTH = re.compile(rf"(?<![a-z])(?:{'|'.join(f'({m})' for m in _MONTHS)})")
_MORNING = {"am", "vorm", "morgens", "vormittags", "damanhã", "damadrugada", "ap", "fm", "öö"}
_MORNING |= {"πμ", "sa", "pg", "ص", "قظ", "上午", "早上", "清晨", "凌晨", "午前", "오전"}
_AFTERNOON = {"pm", "nachm", "nachmittags", "abends", "datarde", "danoite", "ip", "em", "ös"}
_AFTERNOON |= {"μμ", "ch", "ptg", "م", "بظ", "下午", "晚上", "傍晚", "午後", "오후"}
_MIDDAY = {"mittags", "中午"}
_NIGHT = {"nachts", "半夜", "午夜"}
_DAY_PARTS = _MORNING | _AFTERNOON | _MIDDAY | _NIGHT

_MARKS = re.compile(f"[{DIRECTION_MARKS}]")
_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d|\d{8}T\d{4}")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_CLOCKS = (
    re.compile(r"(?<![\d+])(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?(?!\d)"),
    re.compile(r"(?<![\d./-])(\d\d?)(?:\.| ?h ?)(\d\d)(?:\.(\d\d))?()(?=\D*$)"),
    re.compile(r"(?<![\d./-])(\d\d?)()()()(?= ?[ap]\.? ?m\b)"),
)
_ZONE = re.compile(r"(?:utc|gmt)? ?([+-])(\d\d?):?(\d\d)?(?!\d)|(?<![a-z])(?:utc|gmt|z)\b")
_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)


class Stamp(NamedTuple):
    """A date's numbers as written, their `order` where the spelling shows it, and a clock time."""

    numbers: tuple[int, ...]
    order: str | None
    clock: time | None

    def day(self, order: str) -> date | None:
        """The date, or None if there is none or it does not exist in this order."""
        return _day(self.numbers, self.order or order) if self.numbers else None

    def moment(self, order: str) -> datetime | None:
        """For sorting: UTC where the zone is known, otherwise as written."""
        if (day := self.day(order)) is None:
            return None
        moment = datetime.combine(day, self.clock or time())
        return moment.replace(tzinfo=None) - (moment.utcoffset() or timedelta())

    def iso(self, order: str) -> str | None:
        """ISO 8601, with no more than was written. A time with a known zone is given in UTC."""
        moment = self.moment(order)
        if moment is None:
            return self.clock.isoformat() if self.clock and not self.numbers else None
        if self.clock is None:
            return moment.date().isoformat()
        return moment.isoformat() + ("Z" if self.clock.tzinfo else "")


@lru_cache(maxsize=4096)
def _day(numbers: tuple[int, ...], order: str) -> date | None:
    year, month, day = (numbers[order.index(part)] for part in "ymd")
    if year < 100:
        year += 2000 if year < 69 else 1900
    try:
        return date(year, month, day) if 1899 <= year <= 2200 else None
    except ValueError:
        return None


def stamp(text: str) -> Stamp | None:
    """A date, a time or both. None if `text` is neither."""
    if not text or len(text) > 100:
        return None
    text = _plain(text)
    try:
        if _ISO.match(text.upper()):
            with suppress(ValueError):
                return _whole(datetime.fromisoformat(text.upper()))
        return _from_number(text) if _NUMBER.fullmatch(text) else _from_words(text)
    except (ValueError, OverflowError):
        return None


def stamp_from_parts(day: str, clock: str) -> Stamp | None:
    """From a date column and a time column, either of which may be empty or hold both."""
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


def day_part(text: str) -> str | None:
    """The word for a part of the day, such as `pm`, that `text` begins or ends with."""
    words = re.findall(r"[^\W\d]+", _plain(text))
    runs = (words[:2], words[-2:], words[:1], words[-1:])
    return next((part for part in map("".join, runs) if part in _DAY_PARTS), None)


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
    clock = None
    if match := next(filter(None, (pattern.search(text) for pattern in _CLOCKS)), None):
        before, after = text[: match.start()], text[match.end() :]
        if match.re is _CLOCKS[1] and match[3] and not re.search(r"\d", before):
            return _dated(text, None)  # 14.03.24 is a date.
        zone = None
        if named := _ZONE.search(after):
            offset = timedelta(hours=int(named[2] or 0), minutes=int(named[3] or 0))
            zone = timezone(-offset if named[1] == "-" else offset)
            after = after[: named.start()] + after[named.end() :]
        part = day_part(re.split(r"\d", after)[0]) or day_part(re.split(r"\d", before)[-1])
        minute, second = int(match[2] or 0), int(match[3] or 0)
        microsecond = int((match[4] or "").ljust(6, "0")[:6])
        clock = time(_hour(int(match[1]), part), minute, second, microsecond, zone)
        text = f"{before} {after}"
    return _dated(text, clock)


def _hour(hour: int, part: str | None) -> int:
    if part is None or hour > 12:
        return hour
    is_late = (
        part in _AFTERNOON
        or (part in _MIDDAY and hour % 12 < 6)
        or (part in _NIGHT and hour % 12 > 6)
    )
    return hour % 12 + 12 * is_late


def _dated(text: str, clock: time | None) -> Stamp | None:
    written = re.findall(r"\d+", text)
    numbers = tuple(map(int, written))
    if not numbers:
        return Stamp((), None, clock) if clock else None
    is_year_first = len(written[0]) == 4
    if len(numbers) == 3:
        # No year has one digit, and Korean, Chinese and Japanese name the year.
        is_year_first |= len(written[2]) == 1 or "年" in text or "년" in text
        return Stamp(numbers, "ymd" if is_year_first else None, clock)
    unaccented = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    months = [found.lastindex or 0 for found in _MONTH.finditer(unaccented)]
    if len(numbers) != 2 or not months:
        return None
    # The last name, because `mar` before it is Tuesday.
    return Stamp((numbers[0], months[-1], numbers[1]), "ymd" if is_year_first else "dmy", clock)
