"""Which of a date's three numbers is the day, the month and the year, from a file's dates."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

from redshank.readers.dates import YEAR_FIRST, Stamp

NAMES = {
    "dmy": "day first",
    "mdy": "month first",
    "ymd": "year first",
    "ydm": "year, day, month",
    "dym": "day, year, month",
    "myd": "month, year, day",
}
_YEAR_IN_THE_MIDDLE = ("dym", "myd")
_MUCH_SHORTER = 5
_ENOUGH_DAYS = 4
"""Fewer days in a row, read year first, could well be a yearly greeting read year last."""


class OrderVerdict(NamedTuple):
    """The likeliest `order`, others that fit too well to choose between, and unlikely ones."""

    order: str
    rivals: tuple[str, ...] = ()
    unlikely: tuple[str, ...] = ()


class Dates:
    """A file's dates as written. `earliest` is a day before which none of them can be."""

    def __init__(self, earliest: date = date.min) -> None:
        self.earliest = earliest
        self._counts: Counter[Stamp] = Counter()
        self._first_lines: dict[Stamp, int] = {}
        self._threads: defaultdict[str, list[Stamp]] = defaultdict(list)

    def add(self, day: Stamp, line: int, count: int) -> None:
        """Count a date without its clock, which is first met on `line`."""
        self._first_lines.setdefault(day, line)
        self._counts[day] += count

    def follow(self, day: Stamp, thread: str = "") -> None:
        """Take `day` as the next in its thread. Needed only if several orders are possible."""
        days = self._threads[thread]
        if not days or days[-1] != day:
            days.append(day)

    @property
    def are_year_first(self) -> bool:
        return all(day.order in (YEAR_FIRST, "ymd") for day in self._counts)

    def line_in_doubt(self, *orders: str) -> int | None:
        """The first line whose date these orders read differently."""
        lines = self._first_lines.items()
        return next((line for day, line in lines if len(set(map(day.day, orders))) > 1), None)

    def misfits(self, order: str) -> int:
        """How many of the dates do not exist in this order."""
        return sum(count for day, count in self._counts.items() if day.day(order) is None)

    def any_fit(self, order: str) -> bool:
        return any(self._fits(day, order) for day in self._counts)

    def possible(self) -> list[str]:
        """The orders with the fewest impossible dates, so that one slip does not decide."""
        impossible = {order: self._impossible(order) for order in NAMES}
        fewest = min(impossible.values())
        orders = [order for order in NAMES if impossible[order] == fewest]
        if self.are_year_first:
            orders = [order for order in orders if order.startswith("y")]
        distinct: list[str] = []
        for order in [each for each in orders if each not in _YEAR_IN_THE_MIDDLE] or orders:
            if all(self.line_in_doubt(order, other) for other in distinct):
                distinct.append(order)
        return distinct

    def verdict(self, *, oldest_first: bool) -> OrderVerdict:
        possible = self.possible()
        if len(possible) == 1:
            return OrderVerdict(possible[0])
        orders = self._in_time_order(possible, oldest_first)
        first = [order for order in orders if order.startswith("y")]
        last = [order for order in orders if order not in first]
        unlikely: list[str] = []
        if first and last:
            orders, unlikely = self._place_of_year(first, last)
        is_plain = self.are_year_first and not self._is_shorter(["ydm"], ["ymd"])
        if orders == ["ymd", "ydm"] and is_plain:
            return OrderVerdict("ymd", (), ("ydm",))  # No phone writes 2024/14/03.
        order, *rivals = sorted(orders, key=lambda order: (order in first, self._span(order)))
        return OrderVerdict(order, tuple(rivals), tuple(unlikely))

    def sorts_alike(self, *orders: str) -> bool:
        def in_order(days: list[Stamp], order: str) -> tuple[Stamp, ...]:
            return tuple(sorted(days, key=lambda day: day.day(order) or date.min))

        threads = self._threads.values()
        return all(len({in_order(days, order) for order in orders}) == 1 for days in threads)

    def _impossible(self, order: str) -> int:
        return sum(count for day, count in self._counts.items() if not self._fits(day, order))

    def _fits(self, day: Stamp, order: str) -> bool:
        # 2024-03-04 can stand among dates of any order, but 24/3/4 shows how 24/3/14 is meant.
        if day.order == YEAR_FIRST and day.numbers[0] < 100 and not order.startswith("y"):
            return False
        found = day.day(order)
        return found is not None and found >= self.earliest

    def _in_time_order(self, orders: list[str], oldest_first: bool) -> list[str]:
        steps = {order: self._steps(order) for order in orders}
        if oldest_first:
            fewest = min(backward for _, backward in steps.values())
            fitting = [order for order in orders if steps[order][1] == fewest]
        else:
            fitting = [order for order in orders if 0 in steps[order]] or orders
        # One line out of place must not spread a month's chat over years.
        return [
            order
            for order in orders
            if order in fitting
            or all(
                order.index("y") != other.index("y") and self._is_shorter([order], [other])
                for other in fitting
            )
        ]

    def _place_of_year(self, first: list[str], last: list[str]) -> tuple[list[str], list[str]]:
        """23/03/14 is in 2023 or 2014. Gives the orders left, and those that are only unlikely."""
        tomorrow = date.today() + timedelta(days=1)
        first_ends, last_ends = self._end(first), self._end(last)
        if first_ends > tomorrow >= last_ends:
            return last, []
        last_is_newer = first_ends < last_ends <= tomorrow
        if self._is_shorter(last, first):
            return last, [] if last_is_newer or len(self._counts) >= _ENOUGH_DAYS else first
        if not self._is_shorter(first, last):
            return (last, first) if last_is_newer else (last + first, [])
        if last_ends > tomorrow >= first_ends:
            return first, []
        is_likely = len(self._counts) >= _ENOUGH_DAYS and not last_is_newer
        return (first, last) if is_likely else (last + first, [])

    def _is_shorter(self, these: list[str], those: list[str]) -> bool:
        return min(map(self._span, these)) * _MUCH_SHORTER < min(map(self._span, those))

    def _end(self, orders: list[str]) -> date:
        return min(max(_known(self._counts, order), default=date.min) for order in orders)

    def _span(self, order: str) -> int:
        known = _known(self._counts, order)
        return (max(known) - min(known)).days if known else 0

    def _steps(self, order: str) -> tuple[int, int]:
        """How often time moves forward within a thread, and how often backward."""
        pairs = [pair for days in self._threads.values() for pair in pairwise(_known(days, order))]
        return sum(a < b for a, b in pairs), sum(a > b for a, b in pairs)


def _known(stamps: Iterable[Stamp], order: str) -> list[date]:
    return [day for stamp in stamps if (day := stamp.day(order))]


def ambiguity(*orders: str) -> tuple[str, str]:
    """The problem with dates that fit all of `orders`, and its remedy."""
    orders = tuple(order for order in NAMES if order in orders)
    return (
        f"has dates that could be {' or '.join(NAMES[order] for order in orders)}",
        "Give " + " or ".join(f"--date-order {order}" for order in orders),
    )


def guess_note(place: str, order: str, others: Iterable[str]) -> str:
    could_be = " or ".join(NAMES[each] for each in NAMES if each in (order, *others))
    return (
        f"{place}: dates could be {could_be}, and were read as {NAMES[order]}. "
        "If that is wrong, give --date-order."
    )
