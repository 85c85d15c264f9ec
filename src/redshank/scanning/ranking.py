"""A scan's results, ranked on disk, so that there can be any number of them."""

from collections.abc import Iterator
from typing import Any

import msgspec

from redshank.records import ScanResult, by_priority
from redshank.scratch import Entry, Shelf


def entry_of(result: ScanResult, first: int) -> Entry:
    """`result` as plain values under its rank. Of two that tie, the lower `first` goes first."""
    return (*by_priority(result), first), msgspec.to_builtins(result)


class Ranking(Shelf[Any]):
    """The results, highest risk first, as often as needed. Only one is in memory at a time."""

    def __init__(self) -> None:
        super().__init__(width=3)

    def __iter__(self) -> Iterator[ScanResult]:
        return (msgspec.convert(values, ScanResult) for values in super().__iter__())
