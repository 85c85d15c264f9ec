"""Putting an export in time order, which means deciding once between day-first and month-first."""

from collections.abc import Sequence
from datetime import date, datetime
from itertools import pairwise
from typing import NamedTuple

from redshank.readers.account import Account, counted
from redshank.readers.dates import Stamp
from redshank.readers.files import InputFile

_NAMES = {"dmy": "day first", "mdy": "month first"}


class Entry(NamedTuple):
    """A line of an export and its time. Order matters only within one `thread`."""

    line: int
    stamp: Stamp | None
    thread: str = ""


def in_time_order(
    file: InputFile,
    entries: Sequence[Entry],
    order: str | None,
    account: Account,
    *,
    oldest_first: bool,
) -> list[tuple[int, str | None]]:
    """Each entry's index and ISO time, sorted stably. `oldest_first` is what the format promises.

    An entry with no usable date stays behind the one before it.
    """
    order = order or _date_order(file, entries, account, oldest_first)
    times = [entry.stamp and entry.stamp.iso(order) for entry in entries]
    if bad := [each.line for each, at in zip(entries, times, strict=True) if each.stamp and not at]:
        note_unread_times(file, bad, account)
    return [(index, times[index] or None) for index in _sorted(entries, order, oldest_first)]


def note_unread_times(file: InputFile, lines: Sequence[int], account: Account) -> None:
    account.notices.append(
        f"{file.name}, line {lines[0]}: the date or time cannot be read. "
        f"{counted(len(lines), 'message')} kept in place with no time. "
        "Check --date-order, or write times as 2024-03-14 21:05."
    )


def _sorted(entries: Sequence[Entry], order: str, oldest_first: bool) -> list[int]:
    moments = [entry.stamp.moment(order) if entry.stamp else None for entry in entries]
    indices = list(range(len(entries)))
    if not oldest_first:
        forward, backward = _steps(entries, moments)
        if backward > 1 and not forward:
            indices.reverse()  # Newest first, so rows that share a minute are reversed too.
    keys: dict[int, datetime] = {}
    latest: dict[str, datetime] = {}
    for index in indices:
        thread = entries[index].thread
        keys[index] = latest[thread] = moments[index] or latest.get(thread, datetime.min)
    return sorted(indices, key=keys.__getitem__)


def _steps(entries: Sequence[Entry], moments: Sequence[date | None]) -> tuple[int, int]:
    """How often time moves forward within a thread, and how often backward."""
    threads: dict[str, list[date]] = {}
    for entry, moment in zip(entries, moments, strict=True):
        if moment:
            threads.setdefault(entry.thread, []).append(moment)
    pairs = [pair for thread in threads.values() for pair in pairwise(thread)]
    return sum(a < b for a, b in pairs), sum(a > b for a, b in pairs)


def _date_order(
    file: InputFile, entries: Sequence[Entry], account: Account, oldest_first: bool
) -> str:
    undecided = [
        (entry.line, entry.stamp)
        for entry in entries
        if entry.stamp and entry.stamp.numbers and not entry.stamp.order
    ]
    # The fewest impossible dates, so that one slip of the keyboard does not decide.
    impossible = {
        order: sum(stamp.day(order) is None for _, stamp in undecided)
        for order in ("dmy", "mdy", "ymd")
    }
    if impossible["dmy"] != impossible["mdy"] or impossible["ymd"] < impossible["dmy"]:
        return min(impossible, key=impossible.__getitem__)
    line = next((line for line, stamp in undecided if stamp.day("dmy") != stamp.day("mdy")), None)
    if line is None:
        return "dmy"
    days = {order: [each.stamp and each.stamp.day(order) for each in entries] for order in _NAMES}
    steps = {order: _steps(entries, days[order]) for order in _NAMES}
    if oldest_first:
        fitting = [
            order for order in _NAMES if steps[order][1] == min(b for _, b in steps.values())
        ]
    else:
        fitting = [order for order in _NAMES if 0 in steps[order]] or list(_NAMES)
    if len(fitting) == 1:
        order = fitting[0]
    elif _threads(entries, "dmy", oldest_first) == _threads(entries, "mdy", oldest_first):
        order = min(_NAMES, key=lambda order: _span(days[order]))
    else:
        problem = "has dates that could be day first or month first, which changes the order"
        raise file.error(problem, "Give --date-order dmy or --date-order mdy", line)
    if len(fitting) > 1 or not oldest_first:
        account.notices.append(
            f"{file.name}, line {line}: dates could be day first or month first, and were read as "
            f"{_NAMES[order]}. If that is wrong, give --date-order."
        )
    return order


def _threads(entries: Sequence[Entry], order: str, oldest_first: bool) -> list[int]:
    return sorted(_sorted(entries, order, oldest_first), key=lambda index: entries[index].thread)


def _span(days: Sequence[date | None]) -> int:
    """A chat on the 1st, 2nd and 3rd is likelier than one on the same day of three months."""
    known = [day for day in days if day]
    return (max(known) - min(known)).days if known else 0
