"""Notices Message JSON Lines that are out of time order, by the first rows of each file."""

from collections import Counter, OrderedDict, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from itertools import pairwise
from typing import Any

from redshank.records import unix_seconds

_LEAST_STEPS = 3
_MOSTLY = 3
"""How many times as many steps must go back as forward. A stream has a few stragglers."""
_MOST_CHATS = 10_000


class OrderCheck:
    """Lasts for one reading, to which it gives at most one notice."""

    def __init__(self) -> None:
        self._began: OrderedDict[str, float] = OrderedDict()
        self._has_told = False

    def notice(self, file: str, rows: Iterable[dict[str, Any]]) -> str | None:
        if self._has_told or not (fault := self._fault_in(rows)):
            return None
        self._has_told = True
        return (
            f"{file} {fault}, as others may. Message JSON Lines are read in the order given, so an "
            "answer may be taken for a sign, or an alert missed. Put the oldest first."
        )

    def _fault_in(self, rows: Iterable[dict[str, Any]]) -> str | None:
        times: defaultdict[str, list[float]] = defaultdict(list)
        for row in rows:
            if (at := _time_of(row)) is not None:
                times[str(row.get("conversation"))].append(at)
        is_back = Counter(b < a for own in times.values() for a, b in pairwise(own) if a != b)
        if is_back[True] >= max(_LEAST_STEPS, _MOSTLY * is_back[False]):
            return "runs newest first"
        for chat, (at, *_) in times.items():
            if at < self._began.pop(chat, at):
                return "has an earlier part of a chat than a file before it"
            self._began[chat] = at
            if len(self._began) > _MOST_CHATS:
                self._began.popitem(last=False)
        return None


def _time_of(row: dict[str, Any]) -> float | None:
    written = str(row.get("time"))
    with suppress(ValueError):
        return float(written)
    return unix_seconds(written)
