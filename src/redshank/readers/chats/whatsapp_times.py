"""The time of each WhatsApp message. A date in doubt is refused, or at least noted."""

from datetime import date, datetime, time
from functools import cached_property

from redshank.readers import calendars
from redshank.readers.account import Account
from redshank.readers.chats.date_orders import NAMES, Dates, OrderVerdict, ambiguity, guess_note
from redshank.readers.chats.drafts import microseconds
from redshank.readers.chats.whatsapp_blocks import Block
from redshank.readers.files import InputFile
from redshank.readers.moments import Days, Settled, settled

_FIRST_RELEASE = date(2009, 1, 1)
_FIRST_MOMENT = microseconds(datetime.combine(_FIRST_RELEASE, time()))


class Times:
    """Settles the order of day, month and year once for each style of header."""

    def __init__(self, given: str | None, file: InputFile, account: Account) -> None:
        self.days = Days()
        self._file, self._account, self._given = file, account, given
        self._dates: dict[str, Dates] = {}
        self._styles: dict[int, str] = {}
        self._checked: set[str] = set()
        self._in_doubt: set[str] = set()

    def add(self, day: int, style: str, line: int, count: int) -> None:
        """Count the headers from `line` on that have one of `days`. All come before any use."""
        if style not in self._dates:
            self._dates[style] = Dates(_FIRST_RELEASE)
        self._styles[day] = style
        self._dates[style].add(self.days.stamps[day], line, count)
        self._dates[style].follow(self.days.stamps[day])

    @cached_property
    def _verdicts(self) -> dict[str, OrderVerdict]:
        return {style: self._verdict(dates) for style, dates in self._dates.items()}

    def _verdict(self, dates: Dates) -> OrderVerdict:
        """One order is given for a whole folder, so a file that rules it out keeps its own."""
        found, given = dates.verdict(oldest_first=True), self._given
        if given is None or (dates.are_year_first and not given.startswith("y")):
            return found
        if dates.misfits(given) > dates.misfits(found.order):
            return found
        return OrderVerdict(given)

    def starts(self) -> dict[int, list[int]]:
        """Every time at which each day may start, the likeliest first."""
        starts: dict[int, list[int]] = {0: []}
        for day, style in self._styles.items():
            order, rivals, _ = self._verdicts[style]
            times = map(self.days.stamps[day].microseconds, (order, *rivals))
            starts[day] = [at for at in times if at is not None]
        return starts

    @cached_property
    def _dated(self) -> dict[int, Settled]:
        """Needs every style to have been checked."""
        verdicts = {
            day: self._verdicts[style]
            for day, style in self._styles.items()
            if style not in self._in_doubt
        }
        return {day: self.days.dated(day, v.order, v.unlikely) for day, v in verdicts.items()}

    def when(self, line: int, day: int, since: int, clock: str) -> Settled:
        if (date := self._dated.get(day)) is None:
            return None, None, None
        when = settled(date, since, clock)
        if when[0] is None or (
            when[0] < _FIRST_MOMENT and self._verdicts[self._styles[day]].order != self._given
        ):
            problem = "has a date that does not exist, or is from before WhatsApp"
            remedy = "Check --date-order and the phone's calendar. The message is kept with no time"
            self._account.problem(self._file.error(problem, remedy, line))
            return None, None, None
        return when

    def check(self, block: Block) -> None:
        """Report, once for each style, dates that are in doubt or rest on a guess."""
        if not block.day or block.style in self._checked:
            return
        self._checked.add(block.style)
        dates, notices = self._dates[block.style], self._account.notices
        order, rivals, unlikely = self._verdicts[block.style]
        if rivals and dates.any_fit(order):
            problem, remedy = ambiguity(order, *rivals)
            line = dates.line_in_doubt(order, *rivals)
            # A date in doubt must not keep a threat from being read.
            self._account.problem(
                self._file.error(f"{problem}, so its messages have no time", remedy, line)
            )
            self._in_doubt.add(block.style)
            return
        if unlikely:
            place = f"{self._file.name}, line {dates.line_in_doubt(order, *unlikely)}"
            notices.append(guess_note(place, order, unlikely))
        place = f"{self._file.name}, line {block.line}"
        if self._given and dates.line_in_doubt(order, self._given):
            notices.append(
                f"{place}: dates cannot be {NAMES[self._given]}, and were read as {NAMES[order]}."
            )
        stamp = self.days.stamps[block.day]
        if calendars.calendar_of(stamp.parts(order)[0], stamp.era) == calendars.HIJRI:
            notices.append(
                f"{place}: Hijri dates were read as Umm al-Qura. "
                "From a phone set to another Hijri calendar, they may be a day or two out."
            )
