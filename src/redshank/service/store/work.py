"""Hands out the backlog for scoring. `saving` stores what comes of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, Row, bindparam, func, select, update

from redshank.accounts.sightings import Sighting
from redshank.chat.deciders.protocol import Step
from redshank.chat.state import StoredState
from redshank.records import Assessment, Message
from redshank.service.store import bulk
from redshank.service.store.database import lock_conversations
from redshank.service.store.inbox import MESSAGE_COLUMNS, message_of
from redshank.service.store.lanes import ACCUSED_AFTER, IN_ORDER, Lane
from redshank.service.store.lookup import Among, Lookup, Query
from redshank.service.store.schema import backlog, conversations, messages, watches

_ROUND_CHARACTERS = 200_000
_TURN = 100
"""Lines of one conversation in a round, so that a flood in one cannot hold up the others."""
_SUSPECT_AFTER = 2
"""Rounds that never ended, after which their lines are tried one at a time."""
_GIVE_UP_AFTER = ACCUSED_AFTER + 3
_NO_LIMIT = 2**31 - 1

_BACKLOG = Lookup.by(
    backlog.c.conversation_id,
    select(*backlog.c["conversation_id", "done", "last", "tries", "suspect_until"]).order_by(
        *IN_ORDER
    ),
)
_STATES = Lookup.by(
    conversations.c.id,
    select(*conversations.c["id", "key"], *watches.c["version", "evidence", "memory", "cache"])
    .outerjoin_from(conversations, watches)
    .order_by(conversations.c.id),
)


@dataclass(slots=True)
class ScoringJob:
    """One conversation's next lines. A line that was erased while it waited is None.

    `is_poison` says that its one line has stopped the process, or failed to save, again and again.
    """

    id: int
    key: str
    version: int | None
    done: int
    state: StoredState
    is_poison: bool
    lines: list[Message | None] = field(default_factory=list)


@dataclass(slots=True)
class ScoringResult:
    """What came of a job. `failures` names the error at each line that could not be scored."""

    job: ScoringJob
    state: StoredState
    assessment: Assessment | None
    steps: list[Step]
    sightings: list[Sighting] = field(default_factory=list)
    failures: dict[int, str] = field(default_factory=dict)


def begin(
    connection: Connection, claimed: Sequence[int], room: int, lane: Lane
) -> list[ScoringJob]:
    """Read a round of about `room` messages, and count the try, in case one stops the process."""
    lock_conversations(connection, claimed)
    chosen, alone = _choose(connection, claimed, room)
    jobs = _jobs(connection, chosen, 1 if alone else _TURN, lane.characters)
    bulk.update(connection, backlog, [_tried(job, chosen[job.id]) for job in jobs])
    return jobs


def refund_attempt(connection: Connection, jobs: Sequence[ScoringJob]) -> None:
    """Take back a try that failed through no fault of the messages."""
    ids = [job.id for job in jobs]
    lock_conversations(connection, ids)
    tried = backlog.c.conversation_id.in_(ids), backlog.c.tries > 0
    connection.execute(update(backlog).where(*tried).values(tries=backlog.c.tries - 1))


def _choose(
    connection: Connection, claimed: Sequence[int], room: int
) -> tuple[dict[int, Row[Any]], bool]:
    """The backlog's rows for one round, by conversation, and whether that is a suspect alone."""
    chosen: dict[int, Row[Any]] = {}
    for row in _BACKLOG(connection, claimed):
        if row.suspect_until > row.done:
            return (chosen, False) if chosen else ({row.conversation_id: row}, True)
        chosen[row.conversation_id] = row
        if (room := room - min(row.last - row.done, _TURN)) <= 0:
            break
    return chosen, False


def _tried(job: ScoringJob, waiting: Row[Any]) -> dict[str, int]:
    tries, until = waiting.tries + 1, waiting.suspect_until
    if tries >= _SUSPECT_AFTER and until <= job.done:
        until = job.done + len(job.lines)
    return {"conversation_id": job.id, "tries": tries, "suspect_until": until}


def _jobs(
    connection: Connection, chosen: Mapping[int, Row[Any]], turn: int, characters: int | None
) -> list[ScoringJob]:
    jobs = {
        row.id: ScoringJob(
            row.id,
            row.key,
            row.version,
            chosen[row.id].done,
            StoredState(row.evidence, row.memory, row.cache),
            is_poison=turn == 1 and chosen[row.id].tries >= _GIVE_UP_AFTER,
        )
        for row in _STATES(connection, chosen)
    }
    for row in _lines(connection, chosen, turn=turn, characters=characters or _NO_LIMIT):
        job = jobs[row.conversation_id]
        job.lines.append(None if row.text is None else message_of(job.key, row))
    return [job for job in jobs.values() if job.lines]


@Lookup
def _lines(among: Among) -> Query:
    """Each conversation's next lines, up to a `turn` and its `characters`, that fit in a round."""
    chat, line, size = messages.c["conversation_id", "line", "size"]
    so_far = func.sum(size).over(partition_by=chat, order_by=line)
    turns = (
        select(backlog.c.since, chat, line, size, so_far.label("so_far"))
        .join_from(backlog, messages, chat == backlog.c.conversation_id)
        .where(among(backlog.c.conversation_id))
        .where(line > backlog.c.done, line <= backlog.c.done + bindparam("turn"))
        .subquery()
    )
    order = list(turns.c["since", "conversation_id", "line"])
    before = func.sum(turns.c.size).over(order_by=order) - turns.c.size
    fitting = select(*turns.c["conversation_id", "line"], before.label("before"))
    due = fitting.where(turns.c.so_far <= bindparam("characters")).subquery()
    same = (messages.c.conversation_id == due.c.conversation_id) & (messages.c.line == due.c.line)
    return (
        select(messages.c.conversation_id, *MESSAGE_COLUMNS)
        .join_from(due, messages, same)
        .where(due.c.before < _ROUND_CHARACTERS)
        .order_by(due.c.conversation_id, due.c.line)
    )
