"""A scan's results, ranked on disk, so that there can be any number of them."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from redshank.records import ScanResult, by_priority
from redshank.scratch import Entry, Shelf


def entry_of(result: ScanResult, first: int) -> Entry:
    """`result` as plain values under its rank. Of two that tie, the lower `first` goes first."""
    return (*by_priority(result), first), msgspec.to_builtins(result)


class Ranking:
    """The results, highest risk first, as often as needed. Only one is in memory at a time."""

    def __init__(self) -> None:
        self._shelf: Shelf[Any] = Shelf(width=3)

    def close(self) -> None:
        self._shelf.close()

    def extend(self, entries: Iterable[Entry]) -> None:
        for key, value in entries:
            self._shelf.add(key, value)

    def __iter__(self) -> Iterator[ScanResult]:
        return (msgspec.convert(values, ScanResult) for values in self._shelf)
