"""Where each line of a report came from, and when."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from redshank.readers import FORMATS, zones
from redshank.readers.chats.extractions import known_app
from redshank.records import Message, Source
from redshank.report.html.wording import Verbatim

_PLACE = re.compile(r"(?:(.*), )?(line \d{1,9}, record|line|row) (\d{1,9})", re.DOTALL)
_DOUBTS = (None, zones.NO_TIME, zones.NO_ZONE, zones.DATE_ORDER, zones.CLOCK_CHANGE)
_APPS = frozenset(getattr(each, "app", None) for each in FORMATS)


class Tracing:
    """Words what a source says of a line. A file can put any text there, a name included."""

    def __init__(self, wording: Verbatim, timezone: str | None, *, redact: bool) -> None:
        self.file, self._redact = wording.file, redact
        self._zone = zones.zone_named(timezone) if timezone and not redact else UTC
        self._apps: dict[str, int] = {}

    def time(self, written: str | None) -> str | None:
        """The time in the report's one zone, or as it was written if it names none."""
        if not written or (self._zone is UTC and written.endswith("Z")):
            return written
        try:
            time = datetime.fromisoformat(written)
            return time.astimezone(self._zone).isoformat() if time.tzinfo else written
        except (ValueError, OverflowError):
            return written

    def app(self, name: str | None) -> str | None:
        if not (name and self._redact):
            return name
        if all(part in _APPS or part == known_app(part) for part in name.split(" or ")):
            return name
        return f"App {self._apps.setdefault(name, len(self._apps) + 1)}"

    def doubt(self, reason: str | None) -> str | None:
        return "in doubt" if self._redact and reason not in _DOUBTS else reason


class Origins:
    """What one conversation's lines have in common, listed once."""

    def __init__(self, tracing: Tracing, sources: Iterable[Source]) -> None:
        self._tracing = tracing
        self._hashes = {source.file: source.sha256 for source in sources}
        self._numbers: dict[tuple[str | None, ...], int] = {}

    def of(self, message: Message) -> tuple[int, int | None]:
        """The position of the message's origin, and its row there."""
        part, unit, row = message.source_place, None, None
        if place := _PLACE.fullmatch(part or ""):
            part, unit, row = place[1], place[2], int(place[3])
        origin = message.source_file, part, unit, message.app, zones.doubt_about(message)
        return self._numbers.setdefault(origin, len(self._numbers)), row

    def listed(self) -> list[dict[str, Any]]:
        tracing = self._tracing
        return [
            {
                "file": file and tracing.file(file),
                "hash": self._hashes.get(file or ""),
                "part": part and tracing.file(part),
                "unit": unit,
                "app": tracing.app(app),
                "doubt": tracing.doubt(doubt),
            }
            for file, part, unit, app, doubt in self._numbers
        ]
