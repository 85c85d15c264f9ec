"""Sorts the backlog into lanes that are scored side by side, so that slow work holds up no other.

A conversation is in exactly one lane at any moment, and is scored by one thread at a time.
"""

import random
from dataclasses import dataclass
from itertools import compress

from sqlalchemy import Boolean, ColumnElement, Connection, bindparam, func, select

from redshank.service.store.lookup import Lookup
from redshank.service.store.schema import backlog, messages

LONG_LINE = 4_000
"""Characters. A line is scored in one go, and the longest that is allowed takes many seconds."""
IN_ORDER = backlog.c.live.desc(), backlog.c.since
_ROUND_CONVERSATIONS = 200
_LOOKED_AT = 10 * _ROUND_CONVERSATIONS
"""Enough to spare for other processes."""
ACCUSED_AFTER = 3
"""Rounds that never ended, after which a line is tried only by a process that has settled."""


@dataclass(frozen=True, eq=False)
class Lane:
    """A share of the backlog. A round has up to `conversations` of those that it `takes`. With
    `characters`, each one's turn ends before the line that would pass that many."""

    name: str
    takes: ColumnElement[bool]
    conversations: int = _ROUND_CONVERSATIONS
    characters: int | None = None
    threads: int = 1


_next_size = (
    select(messages.c.size)
    .where(messages.c.conversation_id == backlog.c.conversation_id)
    .where(messages.c.line == backlog.c.done + 1)
    .scalar_subquery()
)
_long = func.coalesce(_next_size, 0) > LONG_LINE
_few = backlog.c.last - backlog.c.done <= bindparam("few")
# Lines that may have stopped the process share one thread, so that only the guilty one is blamed.
_live = backlog.c.live & (backlog.c.suspect_until <= backlog.c.done)
# The others must come to the front first, or an idle lane would search all of a large backlog.
_front = select(backlog.c.conversation_id).order_by(*IN_ORDER).limit(_LOOKED_AT)
_at_front = backlog.c.conversation_id.in_(_front.correlate(None))

PROMPT = Lane("prompt", _live & _few & ~_long, characters=LONG_LINE)
BULK = Lane("bulk", _at_front & _live & ~_few & ~_long, characters=LONG_LINE)
LONG = Lane("long", _at_front & _live & _long, conversations=1, threads=2)
BACKGROUND = Lane("background", ~_live)
SIDE_LANES = BULK, LONG, BACKGROUND
LANES = PROMPT, *SIDE_LANES

_due = select(backlog.c.conversation_id).where(
    bindparam("is_settled", type_=Boolean) | (backlog.c.tries < ACCUSED_AFTER)
)
_HAVE_WORK = select(*(_due.where(lane.takes).exists() for lane in SIDE_LANES))


def _longest_waiting(lane: Lane) -> Lookup:
    return Lookup(lambda _: _due.where(lane.takes).order_by(*IN_ORDER).limit(_LOOKED_AT))


_WAITING = {lane: _longest_waiting(lane) for lane in LANES}


def seconds_to_settle() -> float:
    """How long a new process leaves accused lines alone.

    Whatever kills a process at each start would otherwise always find the same line being scored,
    and get it given up. The time varies, so that no timer keeps step with it.
    """
    return random.SystemRandom().uniform(10, 20)


def waiting(connection: Connection, lane: Lane, few: int, is_settled: bool = True) -> list[int]:
    """The lane's conversations that have waited longest. Over `few` lines waiting are bulk."""
    return [chat for (chat,) in _WAITING[lane](connection, few=few, is_settled=is_settled)]


def with_work(connection: Connection, few: int, is_settled: bool) -> list[Lane]:
    """Those of the `SIDE_LANES` in which a conversation waits."""
    found = connection.execute(_HAVE_WORK, {"few": few, "is_settled": is_settled}).one()
    return list(compress(SIDE_LANES, found))
