"""The time of each WhatsApp message. A date in doubt is refused, or at least noted."""

from collections.abc import Iterable
from datetime import date, datetime, time

from redshank.readers import calendars
from redshank.readers.account import Account
from redshank.readers.chats.date_orders import NAMES, Dates, OrderVerdict, ambiguity, guess_note
from redshank.readers.chats.drafts import When, microseconds
from redshank.readers.chats.timeline import when_of
from redshank.readers.chats.whatsapp_blocks import Block
from redshank.readers.files import InputFile

_FIRST_RELEASE = date(2009, 1, 1)
_FIRST_MOMENT = microseconds(datetime.combine(_FIRST_RELEASE, time()))


class Times:
    """Settles the order of day, month and year once for each style of header in `blocks`."""

    def __init__(
        self, blocks: Iterable[Block], given: str | None, file: InputFile, account: Account
    ) -> None:
        self._file, self._account, self._given = file, account, given
        self._dates: dict[str, Dates] = {}
        for block in blocks:
            if block.stamp:
                if block.style not in self._dates:
                    self._dates[block.style] = Dates(_FIRST_RELEASE)
                dates = self._dates[block.style]
                dates.follow(dates.add(block.stamp, block.line))
        self._verdicts = {style: self._verdict(dates) for style, dates in self._dates.items()}
        self._checked: set[str] = set()
        self._in_doubt: set[str] = set()

    def _verdict(self, dates: Dates) -> OrderVerdict:
        """One order is given for a whole folder, so a file that rules it out keeps its own."""
        found, given = dates.verdict(oldest_first=True), self._given
        if given is None or (dates.are_year_first and not given.startswith("y")):
            return found
        if dates.misfits(given) > dates.misfits(found.order):
            return found
        return OrderVerdict(given)

    def timed(self, block: Block) -> Block:
        """Give the block every time that its header can stand for."""
        if stamp := block.stamp:
            order, rivals, _ = self._verdicts[block.style]
            for each in (order, *rivals):
                if (at := stamp.microseconds(each)) is not None:
                    block.times.append(at)
        return block

    def when(self, block: Block) -> When:
        if block.stamp is None or block.style in self._in_doubt:
            return When()
        order, _, unlikely = self._verdicts[block.style]
        when = when_of(block.stamp, order, unlikely)
        if when.at is None or (when.at < _FIRST_MOMENT and order != self._given):
            problem = "has a date that does not exist, or is from before WhatsApp"
            remedy = "Check --date-order and the phone's calendar. The message is kept with no time"
            self._account.problem(self._file.error(problem, remedy, block.line))
            return When()
        return when

    def check(self, block: Block) -> None:
        """Report, once for each style, dates that are in doubt or rest on a guess."""
        if block.stamp is None or block.style in self._checked:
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
        stamp = block.stamp
        if calendars.calendar_of(stamp.parts(order)[0], stamp.era) == calendars.HIJRI:
            notices.append(
                f"{place}: Hijri dates were read as Umm al-Qura. "
                "From a phone set to another Hijri calendar, they may be a day or two out."
            )
