"""Times as people write them, which means deciding the order of a date's parts once a file."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, Generic, Protocol, TypeVar

from redshank.readers.account import Account
from redshank.readers.chats.date_orders import Dates, ambiguity, guess_note
from redshank.readers.chats.drafts import When
from redshank.readers.dates import Stamp
from redshank.readers.files import InputFile
from redshank.readers.moments import Days, Moment, Settled, settled
from redshank.readers.places import spelled
from redshank.readers.spool import Lots, Spool
from redshank.scratch import DiskDict
from redshank.text import counted

_LOT = 1_000


class Entry(Protocol):
    """A line of an export and its time. Order matters only within one `thread`."""

    @property
    def line(self) -> int: ...
    @property
    def stamp(self) -> Stamp | None: ...
    @property
    def thread(self) -> str: ...


Item = TypeVar("Item", bound=Entry)


class DatedLots(Lots):
    """One file's rows, as lots of columns. `oldest_first` is what the format promises."""

    def __init__(self, file: InputFile, account: Account, *, oldest_first: bool) -> None:
        super().__init__()
        self.days = Days()
        self.is_reversed = False
        self._input = file
        self._account = account
        self._oldest_first = oldest_first
        self._dates = Dates()
        self._other_orders: tuple[str, ...] = ()

    def add(
        self,
        moments: Sequence[Moment],
        lines: Sequence[int],
        threads: Sequence[str],
        *others: Sequence[Any],
    ) -> None:
        """Keep some rows. Order matters only within one thread."""
        days, since, clocks = zip(*moments, strict=True)
        first_lines = dict(zip(reversed(days), reversed(lines), strict=True))
        for day, count in Counter(days).items():
            if day:
                self._dates.add(self.days.stamps[day], first_lines[day], count)
        self.append([days, since, clocks, lines, threads, *others])

    def dated(self, order: str | None) -> Iterator[tuple[list[Settled], list[list[Any]]]]:
        """Each lot's times and its other columns. A file that runs newest first is turned round."""
        order = order or self._date_order()
        numbers = range(len(self.days.stamps))
        dates = [self.days.dated(day, order, self._other_orders) for day in numbers]
        self.is_reversed = not self._oldest_first and self._is_newest_first(dates)
        return self._dated(dates)

    def _dated(self, dates: list[Settled]) -> Iterator[tuple[list[Settled], list[list[Any]]]]:
        unread = Tally()
        impossible = {day for day, (start, _, _) in enumerate(dates) if day and start is None}
        for lot in reversed(self) if self.is_reversed else self:
            days, since, clocks, *columns = (c[::-1] for c in lot) if self.is_reversed else lot
            for day, line in zip(days, columns[0], strict=True) if impossible else ():
                if day in impossible:
                    unread.add(line)
            yield list(map(settled, map(dates.__getitem__, days), since, clocks)), columns
        note_unread_times(self._input, unread, self._account)

    def _is_newest_first(self, dates: list[Settled]) -> bool:
        backward = 0
        with DiskDict[int]() as latest:
            for days, times, _, _, threads, *_ in self if len(dates) > 1 else ():
                for day, since, thread in zip(days, times, threads, strict=True):
                    if (start := dates[day][0]) is None:
                        continue
                    before, at = latest.get(thread), start + since
                    if before is not None and at > before:
                        return False
                    backward += before is not None and at < before
                    latest[thread] = at
        return backward > 1

    def _date_order(self) -> str:
        dates = self._dates
        possible = dates.possible()
        if len(possible) == 1 or dates.are_year_first:
            return possible[0]
        for days, _, _, _, threads, *_ in self:
            for day, thread in zip(days, threads, strict=True):
                if day:
                    dates.follow(self.days.stamps[day], thread)
        order, rivals, unlikely = dates.verdict(oldest_first=self._oldest_first)
        if not dates.sorts_alike(order, *rivals):
            problem, remedy = ambiguity(order, *rivals)
            line = dates.line_in_doubt(order, *rivals)
            raise self._input.error(f"{problem}, which changes the order", remedy, line)
        # A table need not be in time order, so that an order which fits is still only a guess.
        swapped = [each for each in possible if each != order and each[2] == order[2] == "y"]
        if others := (*rivals, *unlikely, *swapped * (not self._oldest_first)):
            place = f"{self._input.name}, line {dates.line_in_doubt(order, *others)}"
            self._account.notices.append(guess_note(place, order, others))
            self._other_orders = others
        return order


class Timeline(Spool[Item], Generic[Item]):
    """The same for a file whose entries are taken one at a time."""

    def __init__(
        self, kind: type[Item], file: InputFile, account: Account, *, oldest_first: bool
    ) -> None:
        super().__init__(kind)
        self._times = DatedLots(file, account, oldest_first=oldest_first)
        self._lot: list[tuple[Moment, int, str]] = []

    def __exit__(self, *exception: object) -> None:
        with self._times:
            super().__exit__()

    def append(self, item: Item) -> None:
        super().append(item)
        self._lot.append((self._times.days.moment(item.stamp), item.line, item.thread))
        if len(self._lot) == _LOT:
            self._flush()

    def _flush(self) -> None:
        if self._lot:
            self._times.add(*zip(*self._lot, strict=True))
            self._lot = []

    def dated(self, order: str | None) -> Iterator[tuple[Item, When]]:
        """Each entry with its time. A file that runs newest first is turned round."""
        self._flush()
        times = chain.from_iterable(lot for lot, _ in self._times.dated(order))
        items = reversed(self) if self._times.is_reversed else iter(self)
        return zip(items, map(When._make, times), strict=True)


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
            f"{file.name}, line {spelled(lines.first)}: the date or time cannot be read. "
            f"{counted(lines.count, 'message')} kept in place with no time. "
            "Check --date-order, or write times as 2024-03-14 21:05."
        )
