"""The day of each passage, for a timeline. One file keeps to one order of day and month."""

from collections import defaultdict
from collections.abc import Sequence

from redshank.links.records import Record, RecordPassage
from redshank.readers.dates import stamp
from redshank.readers.options import DATE_ORDERS


class Days:
    def __init__(self, records: Sequence[Record], date_order: str | None = None) -> None:
        written = defaultdict(set)
        for record in records:
            date = record.passages[0].date
            if date and not date_order and date[4:5] != "-":
                written[record.source].add(date)
        self._default = [date_order] if date_order else list(DATE_ORDERS[:2])
        self._orders = {source: _possible_orders(dates) for source, dates in written.items()}
        self.ambiguous = 0

    def of(self, record: Record, passage: RecordPassage) -> str | None:
        """A passage's day as YYYY-MM-DD. None if it has none, or the file leaves 03/04/24 open."""
        found = stamp(passage.date) if passage.date else None
        if found is None:
            return None
        days = {found.day(order) for order in self._orders.get(record.source, self._default)}
        readings = [day.isoformat() for day in days if day]
        self.ambiguous += len(readings) > 1
        return readings[0] if len(readings) == 1 else None


def _possible_orders(dates: set[str]) -> list[str]:
    stamps = [found for found in map(stamp, dates) if found and found.numbers]
    fitting = [order for order in DATE_ORDERS[:2] if all(each.day(order) for each in stamps)]
    return fitting or list(DATE_ORDERS[:2])
