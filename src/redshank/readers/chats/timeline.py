"""Times as people write them, which means deciding the order of a date's parts once a file."""

from collections.abc import Iterator
from typing import Generic, Protocol, TypeVar

from redshank.readers.account import Account
from redshank.readers.chats.date_orders import Dates, ambiguity, guess_note
from redshank.readers.chats.drafts import When
from redshank.readers.dates import Stamp
from redshank.readers.files import InputFile
from redshank.readers.spool import Spool
from redshank.readers.zones import DATE_ORDER
from redshank.scratch import DiskDict
from redshank.text import counted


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
        self._dates = Dates()
        self._other_orders: tuple[str, ...] = ()

    def append(self, item: Item) -> None:
        super().append(item)
        if (stamp := item.stamp) and stamp.numbers:
            self._dates.add(stamp, item.line)

    def dated(self, order: str | None) -> Iterator[tuple[Item, When]]:
        """Each entry with its time. A file that runs newest first is turned round."""
        order = order or self._date_order()
        unread = Tally()
        is_reversed = not self._oldest_first and self._is_newest_first(order)
        for item in reversed(self) if is_reversed else self:
            if item.stamp is None:
                yield item, When()
                continue
            when = when_of(item.stamp, order, self._other_orders)
            if not when.time:
                unread.add(item.line)
            yield item, when
        note_unread_times(self._input, unread, self._account)

    def _is_newest_first(self, order: str) -> bool:
        backward = 0
        with DiskDict[int]() as latest:
            for item in self:
                if item.stamp and (at := item.stamp.microseconds(order)) is not None:
                    before = latest.get(item.thread)
                    if before is not None and at > before:
                        return False
                    backward += before is not None and at < before
                    latest[item.thread] = at
        return backward > 1

    def _date_order(self) -> str:
        dates = self._dates
        possible = dates.possible()
        if len(possible) == 1 or dates.are_year_first:
            return possible[0]
        for item in self:
            if item.stamp and item.stamp.numbers:
                dates.follow(item.stamp._replace(clock=None), item.thread)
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


def when_of(stamp: Stamp, order: str, other_orders: tuple[str, ...]) -> When:
    """The time in `order`, marked if an order that was not ruled out gives another day."""
    doubt = None
    if other_orders and any(stamp.day(each) != stamp.day(order) for each in other_orders):
        doubt = DATE_ORDER
    return When(stamp.microseconds(order), stamp.iso(order), doubt)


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
