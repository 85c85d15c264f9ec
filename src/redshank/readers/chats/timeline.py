"""Times as people write them, which means deciding once between day-first and month-first."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import pairwise
from typing import Generic, Protocol, TypeVar

from redshank.readers.account import Account, counted
from redshank.readers.chats.drafts import When, microseconds
from redshank.readers.dates import Stamp
from redshank.readers.files import InputFile
from redshank.readers.scratch import DiskDict
from redshank.readers.spool import Spool

_NAMES = {"dmy": "day first", "mdy": "month first"}


class Entry(Protocol):
    """A line of an export and its time. Order matters only within one `thread`."""

    @property
    def line(self) -> int: ...
    @property
    def stamp(self) -> Stamp | None: ...
    @property
    def thread(self) -> str: ...


Item = TypeVar("Item", bound=Entry)


class Timeline(Spool[Item], Generic[Item]):
    """One file's entries. `oldest_first` is what the format promises."""

    def __init__(
        self, kind: type[Item], file: InputFile, account: Account, *, oldest_first: bool
    ) -> None:
        super().__init__(kind)
        self._input = file
        self._account = account
        self._oldest_first = oldest_first
        self._undecided: Counter[tuple[int, ...]] = Counter()
        self._line_in_doubt: int | None = None

    def append(self, item: Item) -> None:
        super().append(item)
        if (stamp := item.stamp) and stamp.numbers and not stamp.order:
            self._undecided[stamp.numbers] += 1
            if self._line_in_doubt is None and stamp.day("dmy") != stamp.day("mdy"):
                self._line_in_doubt = item.line

    def dated(self, order: str | None) -> Iterator[tuple[Item, When]]:
        """Each entry with its time. A file that runs newest first is turned round."""
        order = order or self._date_order()
        unread = Tally()
        is_reversed = not self._oldest_first and self._is_newest_first(order)
        for item in reversed(self) if is_reversed else self:
            if item.stamp is None:
                yield item, When()
                continue
            moment, time = item.stamp.moment(order), item.stamp.iso(order)
            if not time:
                unread.add(item.line)
            yield item, When(microseconds(moment) if moment else None, time)
        note_unread_times(self._input, unread, self._account)

    def _is_newest_first(self, order: str) -> bool:
        backward = 0
        with DiskDict[int]() as latest:
            for item in self:
                if moment := item.stamp and item.stamp.moment(order):
                    at, before = microseconds(moment), latest.get(item.thread)
                    if before is not None and at > before:
                        return False
                    backward += before is not None and at < before
                    latest[item.thread] = at
        return backward > 1

    def _date_order(self) -> str:
        # The fewest impossible dates, so that one slip of the keyboard does not decide.
        impossible = {
            order: sum(
                count
                for numbers, count in self._undecided.items()
                if Stamp(numbers, None, None).day(order) is None
            )
            for order in ("dmy", "mdy", "ymd")
        }
        if impossible["dmy"] != impossible["mdy"] or impossible["ymd"] < impossible["dmy"]:
            return min(impossible, key=impossible.__getitem__)
        if (line := self._line_in_doubt) is None:
            return "dmy"
        threads = _days_by_thread(self)
        steps = {order: _steps(threads, order) for order in _NAMES}
        if self._oldest_first:
            fewest = min(backward for _, backward in steps.values())
            fitting = [order for order in _NAMES if steps[order][1] == fewest]
        else:
            fitting = [order for order in _NAMES if 0 in steps[order]] or list(_NAMES)
        if len(fitting) == 1:
            order = fitting[0]
        elif all(_sorted(days, "dmy") == _sorted(days, "mdy") for days in threads):
            order = min(_NAMES, key=lambda order: _span(threads, order))
        else:
            problem = "has dates that could be day first or month first, which changes the order"
            raise self._input.error(problem, "Give --date-order dmy or --date-order mdy", line)
        if len(fitting) > 1 or not self._oldest_first:
            self._account.notices.append(
                f"{self._input.name}, line {line}: dates could be day first or month first, and "
                f"were read as {_NAMES[order]}. If that is wrong, give --date-order."
            )
        return order


class Tally:
    """How many lines had some fault, and the first of them."""

    def __init__(self) -> None:
        self.count = 0
        self.first = 0

    def add(self, line: int) -> None:
        self.first = min(self.first, line) if self.count else line
        self.count += 1


def note_unread_times(file: InputFile, lines: Tally, account: Account) -> None:
    if lines.count:
        account.notices.append(
            f"{file.name}, line {lines.first}: the date or time cannot be read. "
            f"{counted(lines.count, 'message')} kept in place with no time. "
            "Check --date-order, or write times as 2024-03-14 21:05."
        )


def _days_by_thread(entries: Iterable[Entry]) -> list[list[Stamp]]:
    """Each thread's dates as written, once for each run of entries that share one."""
    threads: defaultdict[str, list[Stamp]] = defaultdict(list)
    for entry in entries:
        if entry.stamp and entry.stamp.numbers:
            day, days = entry.stamp._replace(clock=None), threads[entry.thread]
            if not days or days[-1] != day:
                days.append(day)
    return list(threads.values())


def _known(stamps: Iterable[Stamp], order: str) -> list[date]:
    return [day for stamp in stamps if (day := stamp.day(order))]


def _steps(threads: Sequence[Sequence[Stamp]], order: str) -> tuple[int, int]:
    """How often time moves forward within a thread, and how often backward."""
    pairs = [pair for days in threads for pair in pairwise(_known(days, order))]
    return sum(a < b for a, b in pairs), sum(a > b for a, b in pairs)


def _sorted(days: Sequence[Stamp], order: str) -> list[Stamp]:
    return sorted(days, key=lambda stamp: stamp.day(order) or date.min)


def _span(threads: Sequence[Sequence[Stamp]], order: str) -> int:
    """A chat on the 1st, 2nd and 3rd is likelier than one on the same day of three months."""
    known = _known((stamp for days in threads for stamp in days), order)
    return (max(known) - min(known)).days if known else 0
