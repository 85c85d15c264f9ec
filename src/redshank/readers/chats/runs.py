"""Rows on disk that are nearly in order, as one export's are, and need no database to sort."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, repeat
from typing import Any

from redshank.readers.spool import Lots

_MOST_AT_ONCE = 16
_Place = tuple[int, int]


def rows_of(columns: Sequence[Any]) -> Iterator[tuple[Any, ...]]:
    """A column is a list or a tuple, or else the value of every row."""
    filled = (each if isinstance(each, list | tuple) else repeat(each) for each in columns)
    return zip(*filled, strict=False)


class Runs(Lots):
    """Lots of columns, which start with a time, a tie-break and a rising number."""

    def __init__(self) -> None:
        super().__init__()
        self._keys = Lots()
        self._spans: list[tuple[_Place, _Place]] = []

    def __exit__(self, *exception: object) -> None:
        with self._keys:
            super().__exit__()

    def add(self, columns: Sequence[Any], keys: Iterable[str]) -> None:
        self._keys.append(sorted(set(keys)))
        times, ties = columns[0], columns[1] if isinstance(columns[1], tuple) else [columns[1]]
        self._spans.append(((min(times), min(ties)), (max(times), max(ties))))
        self.append(columns)

    def keys(self) -> Iterator[str]:
        """Those that came with the lots, some more than once."""
        return chain.from_iterable(self._keys)

    @property
    def are_nearly_sorted(self) -> bool:
        """Whether each lot's rows would wait in memory for only a few more lots."""
        waits = zip(self._spans, self._floors()[_MOST_AT_ONCE:], strict=False)
        return all(last <= floor for (_, last), floor in waits)

    def _floors(self) -> list[_Place]:
        """For each lot, the earliest place in it or in any later one."""
        return list(accumulate((first for first, _ in reversed(self._spans)), min))[::-1]

    def in_order(self, width: int) -> Iterator[tuple[Any, ...]]:
        """The first `width` values of each row, sorted."""
        return chain.from_iterable(self._sorted(width))

    def _sorted(self, width: int) -> Iterator[list[tuple[Any, ...]]]:
        waiting: list[tuple[Any, ...]] = []
        for floor, lot in zip(self._floors(), self, strict=True):
            ready = bisect(waiting, floor, key=lambda row: row[:2])
            yield waiting[:ready]
            waiting = sorted(chain(waiting[ready:], rows_of(lot[:width])))
        yield waiting
