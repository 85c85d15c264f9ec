"""What a reader makes of an export's rows, before they are merged, sorted and given keys."""

import re
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from redshank.readers import dates, zones
from redshank.readers.moments import Settled
from redshank.records import Source

NO_AUTHOR = "(no author)"
OWNER = "(account owner)"
"""The name of whoever made an export that leaves them unnamed."""

EARLIEST = -(2**62)

_EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)


class When(NamedTuple):
    """A time: `at` sorts, in microseconds, and `time` is shown. A row with no `at` stays put."""

    at: int | None = None
    time: str | None = None
    doubt: str | None = None


class Origin(NamedTuple):
    """Where drafts come from. With a draft's `line` after it, `place` locates it in `source`."""

    source: Source
    place: str
    app: str | None


class Draft(NamedTuple):
    """A message, a gap, or both, as for a photo with a caption.

    `author` and `to` are ids, and `name` and `to_name` display names. `order` breaks ties in
    time. `edits` is the id of the message whose text this replaces. `extras` has any further
    fields of Message, such as ages, labels and forwards. `conversation` is its key, in a thread
    that `holds_many`. `edited` says that the app marks the text as edited: it is the edit's time
    in microseconds, or 1 if that is unknown. `app` is for a source that holds several.
    """

    line: int
    text: str = ""
    author: str | None = None
    name: str | None = None
    when: When = When()
    id: str | None = None
    reply_to: str | None = None
    gap: str | None = None
    order: int = 0
    edits: str | None = None
    to: str | None = None
    to_name: str | None = None
    extras: dict[str, Any] | None = None
    conversation: str | None = None
    edited: int = 0
    app: str | None = None
    from_owner: bool | None = None


class Drafts(NamedTuple):
    """Many drafts, as a column for each field, which is several times quicker. Any may be empty.

    A photo with a caption is two of them: the gap, and then the text.
    """

    line: Sequence[int]
    text: Sequence[str]
    when: Sequence[Settled]
    author: Sequence[str | None] = ()
    name: Sequence[str | None] = ()
    id: Sequence[str | None] = ()
    reply_to: Sequence[str | None] = ()
    gap: Sequence[str | None] = ()
    to: Sequence[str | None] = ()
    to_name: Sequence[str | None] = ()
    extras: Sequence[dict[str, Any] | None] = ()
    conversation: Sequence[str | None] = ()
    edited: Sequence[int] = ()
    app: Sequence[str | None] = ()
    from_owner: Sequence[bool | None] = ()

    def each(self) -> Iterator[Draft]:
        given = {name: column for name, column in self._asdict().items() if column}
        for values in zip(*given.values(), strict=True):
            row = dict(zip(given, values, strict=True))
            row["when"] = When(*row["when"])
            yield Draft(**row)


@dataclass(eq=False, slots=True)
class Export:
    """One download, within which a display name stands for one person.

    `owner` is the id behind OWNER. `resolve` turns (id, name, text) into the final name and
    text, for a format whose names are in a file that may be read later. With `may_hold_names`,
    what it gives as people's ids could be display names.
    """

    format: str
    owner: str | None = None
    resolve: Callable[[str | None, str | None, str], tuple[str | None, str]] | None = None
    may_hold_names: bool = False


@dataclass(eq=False, slots=True)
class Thread:
    """One export's copy of a conversation. Its reader may describe it at any time.

    Threads with the same `identity` are one conversation, so it must be unique in the world.
    Threads with different `id`s never are. The others are compared by their messages.
    With `keeps_id`, the id is the conversation's key. With `has_message_ids`, a message's id is
    the same in every export. With `has_exact_times`, nobody has two messages with one time and
    `order`.

    A table can have more conversations than fit in memory, so one thread `holds_many`, each with
    its id as its key. One that is `in_parts` comes from several files, which may overlap.
    """

    export: Export
    title: str = ""
    id: str | None = None
    identity: str | None = None
    keeps_id: bool = False
    has_message_ids: bool = False
    newest_first: bool = False
    holds_many: bool = False
    in_parts: bool = False
    has_exact_times: bool = False
    # The rest is kept by the store.
    number: int = -1
    digest: int = 0
    shift: int = 0
    """How far `--timezone` moved the latest time. The digest leaves it out, so keys stay put."""
    rows: int = 0
    first: int = -EARLIEST
    last: int = EARLIEST
    previous: int = EARLIEST
    has_times: bool = False


def placed(drafts: Draft | Drafts, row_starts: Sequence[int]) -> Draft | Drafts:
    """With rows in place of lines, given the line on which each row of a table starts."""
    if isinstance(drafts, Draft):
        return drafts._replace(line=bisect(row_starts, drafts.line))
    return drafts._replace(line=[bisect(row_starts, line) for line in drafts.line])


def microseconds(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


def from_epoch(value: Any) -> When:
    """From a Unix time in seconds or milliseconds, as a number or a string."""
    spelled = re.fullmatch(r"([0-9]{9,13})(?:\.([0-9]*))?", str(value))
    if spelled is None:
        return When()
    at = int(spelled[1] + (spelled[2] or "").ljust(6, "0")[:6])
    if len(spelled[1]) > 11:
        at //= 1000
    return from_microseconds(at)


def from_microseconds(at: int) -> When:
    """From a Unix time in microseconds."""
    return When(at, f"{(_EPOCH + timedelta(seconds=at // 10**6)).isoformat()}Z")


def in_zone(when: When, zone: tzinfo) -> When:
    """`when` in UTC, if it was written in `zone` without saying so."""
    if not when.time or (settled := zones.in_utc(when.time, zone)) is None:
        return when
    moment, doubt = settled
    return When(microseconds(moment), f"{moment.isoformat()}Z", when.doubt or doubt)


def from_written(value: Any) -> When:
    """From a date and time whose spelling leaves no doubt of the order of day and month."""
    stamp = dates.stamp(value) if isinstance(value, str) else None
    at = stamp.microseconds("ymd") if stamp and stamp.order else None
    if stamp is None or at is None:
        return When()
    return to_the_second(When(at, stamp.iso("ymd")))


def to_the_second(when: When) -> When:
    return When(when.at, when.time and re.sub(r"\.\d+", "", when.time), when.doubt)


def joined(*texts: str) -> str:
    return "\n".join(filter(None, texts))


def as_quotation(text: str) -> str:
    """Another's words inside a message, marked so that they never pass for its author's."""
    return "\n".join(f"> {line}" for line in text.splitlines() if line.strip())


def with_quotations(pieces: Iterable[tuple[str, bool]]) -> str:
    """Joins (text, whether it is quoted), with each quotation on lines of its own."""
    runs = [
        (is_quoted, "".join(text for text, _ in run))
        for is_quoted, run in groupby(pieces, itemgetter(1))
    ]
    if not any(is_quoted for is_quoted, _ in runs):
        return "".join(text for _, text in runs)
    return joined(*(as_quotation(text) if is_quoted else text.strip() for is_quoted, text in runs))


def passing_on(own: str, others: Iterable[tuple[str, str]]) -> tuple[str, dict[str, Any] | None]:
    """A draft's text and extras, from its author's words and each (text, claimed sender) of others.

    With no words of the author's own it is a forward, and otherwise the others' are quoted.
    """
    passed = [(text, sender) for text, sender in others if text.strip()]
    if not passed:
        return own, None
    text = joined(*(text for text, _ in passed))
    senders = ", ".join(dict.fromkeys(sender for _, sender in passed if sender))
    if own.strip():
        return joined(own, as_quotation(text)), {"quoted_from": senders} if senders else None
    return text, {"forwarded": True, **({"forwarded_from": senders} if senders else {})}
