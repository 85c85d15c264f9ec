"""Times that were written with no zone, and how far a message's time can be trusted."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from redshank.errors import RedshankError
from redshank.records import Message

NO_TIME = "no time"
NO_ZONE = "no zone"
DATE_ORDER = "date order"
CLOCK_CHANGE = "clock change"

_OFFSET = r"(?i)(?:utc|gmt)? ?(?:([+-])([01]?\d):?([0-5]\d)?)?"


def zone_named(name: str) -> tzinfo:
    """The zone for a name such as `Europe/Paris` or `UTC-4`. Raises RedshankError."""
    from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

    if name.strip() and (offset := re.fullmatch(_OFFSET, name.strip())):
        size = timedelta(hours=int(offset[2] or 0), minutes=int(offset[3] or 0))
        return timezone(-size if offset[1] == "-" else size)
    try:
        return ZoneInfo(name.strip())
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise RedshankError(
            f"{name!r} is not a time zone. Give one such as America/New_York, UTC or UTC+05:30."
        ) from None


def in_utc(time: str, zone: tzinfo) -> tuple[datetime, str | None] | None:
    """The moment in UTC of an ISO 8601 time in `zone`, and any doubt about it.

    None if `time` has its own zone, or is not both a date and a time.
    """
    try:
        local = datetime.fromisoformat(time)
    except ValueError:
        return None
    if local.tzinfo or len(time) <= len("2024-03-14"):
        return None
    first, second = (local.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    doubt = None if first.utcoffset() == second.utcoffset() else CLOCK_CHANGE
    return first.astimezone(UTC).replace(tzinfo=None), doubt


def doubt_about(message: Message) -> str | None:
    """Why the message's time cannot be set beside another source's, or None if it can."""
    if not message.time:
        return NO_TIME
    has_zone = re.search(r"\d:\d\d.*(?:Z|[+-]\d\d(?::?\d\d)?)$", message.time, re.IGNORECASE)
    return message.time_doubt or (None if has_zone else NO_ZONE)
