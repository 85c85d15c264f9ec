"""The hashes by which a message is known again, even after its text has been erased.

They are stored, so any change to them needs a migration.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime

from redshank.service.store.schema import digest

WORDING_BYTES = 8
UNKNOWN = bytes(WORDING_BYTES)
"""Stands for a wording whose text was erased before wordings had hashes."""

_TAG = re.compile(r"(?:#[0-9a-f]{10})+\Z")
_COPY_MARK = re.compile(r"(?: ?\(\d+\)| - copy| copy(?: \d+)?)+\Z")


def untagged(key: str) -> str:
    """A key without the tag that a reader adds to a name, which differs from export to export."""
    return _TAG.sub("", key)


def tag_of(key: str) -> str | None:
    return key[len(untagged(key)) :] or None


def title_of(key: str) -> str:
    """What the keys of one conversation's copies have in common."""
    return _COPY_MARK.sub("", untagged(key)[:200].casefold())


def wordings(author: str, texts: Iterable[str]) -> bytes:
    name = untagged(author)
    return b"".join(digest(name, text)[:WORDING_BYTES] for text in texts)


def parted(packed: bytes) -> list[bytes]:
    return [packed[at : at + WORDING_BYTES] for at in range(0, len(packed), WORDING_BYTES)]


def moment(time: str | None) -> str | None:
    """A time in one spelling, to the second. None unless it has a date and a time of day."""
    with suppress(ValueError, OverflowError):
        if time and ":" in time:
            parsed = datetime.fromisoformat(time)
            return (parsed.astimezone(UTC) if parsed.tzinfo else parsed).isoformat()[:19]
    return None


def fingerprint(title: str, time: str | None, wording: bytes) -> bytes:
    """A line's hash, the same in each copy of a chat. With no time of day, the title must match."""
    at = moment(time)
    return digest(*([at] if at else [title, time or ""]), wording.hex())[:WORDING_BYTES]
