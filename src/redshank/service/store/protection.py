"""What stands in the way of an erasure: holds, cases in review, and alerts with no case yet."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection, select

from redshank.errors import RedshankError
from redshank.service.store.cases import HELD_BACK
from redshank.service.store.database import chunks
from redshank.service.store.schema import backlog, cases, citations, conversations, watches

Foresight = Callable[[Connection, int, int], bool]
"""Whether a conversation's backlog, which ends at this line, holds an alert."""


@dataclass
class Protected:
    """What blocks an erasure: `cases` with their status, and the keys of chats with no case yet."""

    cases: dict[int, str] = field(default_factory=dict)
    shadowed: list[str] = field(default_factory=list)
    unscored: list[str] = field(default_factory=list)

    def reasons(self) -> list[str]:
        return [
            *(f"Case {number} is {status}." for number, status in sorted(self.cases.items())),
            *(f"Conversation {key} alerted in shadow mode." for key in self.shadowed),
            *(f"Conversation {key} has an alert that waits to be scored." for key in self.unscored),
        ]


class InReviewError(RedshankError):
    def __init__(self, protected: Protected) -> None:
        super().__init__("That is evidence in review, so nothing was erased.")
        self.reasons = protected.reasons()


def refuse_held(connection: Connection, ids: Sequence[int]) -> None:
    for some in chunks(ids):
        held = select(conversations.c.key).where(conversations.c.id.in_(some), conversations.c.held)
        if (key := connection.scalar(held.limit(1))) is not None:
            raise RedshankError(
                f"Conversation {key} is on hold, so nothing was erased. An admin can lift the hold."
            )


def protected(connection: Connection, ids: Sequence[int], foresee: Foresight) -> Protected:
    found = Protected()
    shadowed = HELD_BACK.where(watches.c.conversation_id == conversations.c.id).exists()
    query = (
        select(conversations.c.id.label("chat"), conversations.c.key, shadowed.label("shadowed"))
        .add_columns(cases.c.id, cases.c.status, backlog.c.last)
        .outerjoin_from(conversations, cases)
        .outerjoin_from(conversations, backlog)
    )
    for some in chunks(ids):
        for row in connection.execute(query.where(conversations.c.id.in_(some))).all():
            if row.status not in (None, "dismissed"):
                found.cases[row.id] = row.status
            elif row.key in found.shadowed or row.key in found.unscored:
                continue  # It has several dismissed cases.
            elif row.shadowed:
                found.shadowed.append(row.key)
            elif row.last and foresee(connection, row.chat, row.last):
                found.unscored.append(row.key)
        _add_cited(connection, some, found)
    return found


def _add_cited(connection: Connection, ids: Sequence[int], found: Protected) -> None:
    """An account's alert protects the conversations behind it, as a chat's alert does its own."""
    query = (
        select(conversations.c.key, cases.c.id, cases.c.status)
        .join_from(citations, conversations, conversations.c.id == citations.c.conversation_id)
        .outerjoin(cases, cases.c.account == citations.c.account)
        .where(citations.c.conversation_id.in_(ids))
    )
    for row in connection.execute(query):
        if row.status is None and row.key not in found.shadowed:
            found.shadowed.append(row.key)
        elif row.status not in (None, "dismissed"):
            found.cases[row.id] = row.status
