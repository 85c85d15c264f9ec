"""A file's times as plain values that wait for its date order, with each date worked out once."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime, time, timedelta
from functools import cache

from redshank.readers import dates
from redshank.readers.dates import Stamp
from redshank.readers.zones import DATE_ORDER

Moment = tuple[int, int, str]
"""A date's number in `Days`, the microseconds from its start, and the end of its ISO 8601."""

Settled = tuple[int | None, str | None, str | None]
"""The fields of a draft's `when`."""

NO_MOMENT: Moment = (0, 0, "")
DATE = r"(?:[1-9]\d{3}|\d\d?)(?:/\d\d?/|\.\d\d?\.|-\d\d?-)(?:[1-9]\d{3}|\d\d?),?[ ]"
CLOCK = r"((?:[01]?\d|2[0-3]):[0-5]\d)(:[0-5]\d|)"
HALF_OF_DAY = "[ \xa0\u202f]?[AaPp][Mm]"
"""With DATE and CLOCK, the ASCII patterns of the commonest way to write a time."""

SECONDS = {"": (0, ":00")} | {f":{n:02}": (n * 10**6, f":{n:02}") for n in range(60)}

_COMMON = re.compile(
    rf"(\d{{4}}-\d\d-\d\dT(?=\d\d:[\d:]+Z?\Z)|{DATE}(?!.*Z)){CLOCK}({HALF_OF_DAY}|)(Z|)", re.ASCII
)
_SHIFTED = "Z"
"""The end of a time whose zone may move it to another day."""

_EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)


@cache
def minute_of(minute: str, half: str) -> tuple[int, str]:
    """The microseconds and the ISO 8601 of an hour and minute that match CLOCK."""
    hour = int(minute[:-3])
    if half and hour <= 12:
        hour = hour % 12 + 12 * (half[-2] in "Pp")
    return (hour * 60 + int(minute[-2:])) * 60 * 10**6, f"T{hour:02}{minute[-3:]}"


class Days:
    """The distinct dates of a file, by number. Number 0 is no date."""

    def __init__(self) -> None:
        self.stamps = [Stamp((), None, None)]
        self._numbers: dict[tuple[object, ...], int] = {}
        self._written: dict[str, int] = {}

    def moment(self, stamp: Stamp | None, style: str = "") -> Moment:
        """A date has a number for each `style` in which it is written."""
        if stamp is None:
            return NO_MOMENT
        numbers, order, clock, era = stamp
        if not numbers:
            return 0, 0, clock.isoformat() if clock else ""
        day = self._numbers.setdefault((numbers, order, era, style), len(self.stamps))
        if day == len(self.stamps):
            self.stamps.append(Stamp(numbers, order, None, era))
        return (day, 0, "") if clock is None else (day, *_since_midnight(clock))

    def moments(self, days: Sequence[str], clocks: Sequence[str]) -> list[Moment]:
        """From a date column and a time column, either of which may be empty or hold both."""
        if any(days) and any(clocks):
            texts: Sequence[str] = [f"{d} {c}".strip() for d, c in zip(days, clocks, strict=True)]
        else:
            texts = days if any(days) else clocks
        found = list(map(_COMMON.fullmatch, texts))
        if not all(found):
            return [
                self._common([each])[0] if each else self.moment(dates.stamp_from_parts(day, clock))
                for day, clock, each in zip(days, clocks, found, strict=True)
            ]
        return self._common(filter(None, found))

    def _common(self, found: Iterable[re.Match[str]]) -> list[Moment]:
        moments, numbers = list[Moment](), self._written
        for date, minute, second, half, zone in map(re.Match.groups, found):
            if (number := numbers.get(date)) is None:
                number = numbers[date] = self.moment(dates.stamp(f"{date}10:10"))[0]
            (at, start), (more, rest) = minute_of(minute, half), SECONDS[second]
            moments.append((number, at + more, f"{start}{rest}{zone}"))
        return moments

    def dated(self, day: int, order: str, other_orders: Sequence[str] = ()) -> Settled:
        """A date's start in `order`, marked if an order that was not ruled out gives another."""
        stamp = self.stamps[day]
        is_in_doubt = any(stamp.day(each) != stamp.day(order) for each in other_orders)
        written = stamp.iso(order) if day else ""
        return stamp.microseconds(order), written, DATE_ORDER if is_in_doubt else None


def settled(date: Settled, since: int, clock: str) -> Settled:
    """A moment's time, given what `Days.dated` made of its date."""
    start, written, doubt = date
    if start is None:
        return None, (clock or None) if written == "" else None, doubt
    if clock == _SHIFTED:
        return start + since, f"{(_EPOCH + (start + since) * _MICROSECOND).isoformat()}Z", doubt
    return start + since, f"{written}{clock}", doubt


def _since_midnight(clock: time) -> tuple[int, str]:
    since = (clock.hour * 3_600 + clock.minute * 60 + clock.second) * 10**6 + clock.microsecond
    if (offset := clock.utcoffset()) is None:
        return since, f"T{clock.isoformat()}"
    return since - offset // _MICROSECOND, _SHIFTED
