"""Notices Message JSON Lines that are out of time order, by the first rows of each file."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any

_LEAST_STEPS = 3
_REMEDY = (
    "Message JSON Lines are read in the order given, so an answer may be taken for a sign, or an "
    "alert missed. Put the oldest first"
)


class OrderCheck:
    """Lasts for one reading, and remembers when the chats of the file before began."""

    def __init__(self) -> None:
        self._began: dict[str, datetime] = {}

    def notice(self, file: str, rows: Iterable[dict[str, Any]]) -> str | None:
        """What to tell the user of this file, if anything."""
        timed = [(str(row.get("conversation")), at) for row in rows if (at := _time_of(row))]
        before, self._began = self._began, dict(reversed(timed))
        is_back = Counter(b < a for (_, a), (_, b) in pairwise(timed) if a != b)
        # Short chats that are listed newest first step back as often as forward.
        if is_back[True] >= max(_LEAST_STEPS, 3 * is_back[False]) and len(self._began) < len(timed):
            return f"{file} runs newest first. {_REMEDY}."
        if any(at < before.get(chat, at) for chat, at in self._began.items()):
            return f"{file} has an earlier part of a chat than the file before it. {_REMEDY}."
        return None


def _time_of(row: dict[str, Any]) -> datetime | None:
    with suppress(TypeError, ValueError):
        at = datetime.fromisoformat(row.get("time", ""))
        return at if at.tzinfo else at.replace(tzinfo=UTC)
    return None
