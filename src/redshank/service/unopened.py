"""Alerts that have no case yet: those that shadow mode held back, and those in the backlog."""

import logging
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from sqlalchemy import Connection, select

from redshank.chat.model import ChatModel
from redshank.chat.state import StoredState
from redshank.service.scoring import Scoring
from redshank.service.store import account_cases, citations
from redshank.service.store.cases import HELD_BACK, follow
from redshank.service.store.database import Database, lock_conversations
from redshank.service.store.inbox import MESSAGE_COLUMNS, message_of
from redshank.service.store.schema import conversations, messages, watches
from redshank.service.store.work import ScoringJob

log = logging.getLogger(__name__)

_CASES_AT_ONCE = 100
_LINES_AT_ONCE = 1_000


def open_held_back(database: Database, scoring: Scoring, targets: Collection[str]) -> None:
    """Open a case for each chat and account that alerted in shadow mode, riskiest chat first."""
    with database.reading() as connection:
        ids = connection.scalars(HELD_BACK.order_by(watches.c.shadow_risk.desc())).all()
        accounts = connection.scalars(citations.HELD_BACK).all()
    for start in range(0, len(ids), _CASES_AT_ONCE):
        with database.writing() as connection:
            lock_conversations(connection, some := ids[start : start + _CASES_AT_ONCE])
            # Asked again under the locks, since another process may have been quicker.
            left = set(connection.scalars(HELD_BACK.where(watches.c.conversation_id.in_(some))))
            results = scoring.run([standing(connection, chat) for chat in some if chat in left])
            follow(connection, results, scoring.model, targets, shadow=False)
    for start in range(0, len(accounts), _CASES_AT_ONCE):
        with database.writing() as connection:
            batch = accounts[start : start + _CASES_AT_ONCE]
            account_cases.weigh(connection, batch, scoring.model, targets, shadow=False)
    if count := len(ids) + len(accounts):
        log.warning("Opening the cases that shadow mode held back: %d.", count)


class Preview:
    """Says whether a chat's backlog holds an alert. It loads its model only if it is asked."""

    def __init__(self, model: Path | None) -> None:
        self._model = model
        self._answers: dict[tuple[int, int], bool] = {}

    @cached_property
    def _scoring(self) -> Scoring:
        return Scoring(ChatModel.load(self._model), "US")

    def __call__(self, connection: Connection, chat: int, last: int) -> bool:
        if (chat, last) not in self._answers:
            self._answers[chat, last] = _would_alert(connection, self._scoring, chat)
        return self._answers[chat, last]


def _would_alert(connection: Connection, scoring: Scoring, chat: int) -> bool:
    """Whether a chat's waiting lines would open a case, or add to one. Nothing is saved."""
    job = standing(connection, chat)
    waiting = select(*MESSAGE_COLUMNS).where(messages.c.conversation_id == chat)
    waiting = waiting.order_by(messages.c.line).limit(_LINES_AT_ONCE)
    while rows := connection.execute(waiting.where(messages.c.line > job.done)).all():
        job.lines = [None if row.text is None else message_of(job.key, row) for row in rows]
        [result] = scoring.run([job])
        has_news = any(step.signs or step.new_alert or step.escalated for step in result.steps)
        if has_news and result.assessment and result.assessment.alert:
            return True
        job.state, job.done = result.state, job.done + len(rows)
    return False


def standing(connection: Connection, chat: int) -> ScoringJob:
    """A job with no lines, from where the chat's scoring stands."""
    query = select(conversations.c.key, watches).outerjoin_from(conversations, watches)
    row = connection.execute(query.where(conversations.c.id == chat)).one()
    state = StoredState(row.evidence, row.memory, row.cache)
    return ScoringJob(chat, row.key, row.version, row.scored or 0, state, False)
