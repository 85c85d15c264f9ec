"""Which conversations an account's alert rests on. They are kept as a case's own chat is."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import msgspec
from sqlalchemy import Connection, Row, exists, literal, select

from redshank.accounts.results import AccountResult
from redshank.service.store.database import upsert
from redshank.service.store.schema import cases, citations, conversations, digest, watches

_ITS_CASE = cases.c.account == citations.c.account

HELD_BACK = select(citations.c.account).where(~exists().where(_ITS_CASE)).distinct()
"""The accounts that alerted in shadow mode, and have no case yet."""

IN_REVIEW = select(citations.c.conversation_id).where(
    ~exists().where(_ITS_CASE, cases.c.status == "dismissed")
)
"""The conversations behind an account alert that nobody has dismissed."""


def result_of(case: Row[Any]) -> AccountResult:
    return msgspec.convert(case.account_result, AccountResult)


def cite(connection: Connection, account: bytes, keys: Iterable[str]) -> None:
    named = conversations.c.digest.in_({digest(key) for key in keys})
    rows = select(literal(account), conversations.c.id).where(named)
    entry = upsert(connection, citations).from_select(["account", "conversation_id"], rows)
    connection.execute(entry.on_conflict_do_nothing())


def languages(
    connection: Connection, result: AccountResult, before: AccountResult | None = None
) -> list[str]:
    """The languages of the conversations with evidence that is new since `before`."""
    new = set(result.evidence).difference(before.evidence if before else ())
    named = conversations.c.digest.in_({digest(one.conversation) for one in new})
    query = select(watches.c.languages).join_from(conversations, watches).where(named)
    met = Counter(code for codes in connection.scalars(query) for code in codes or ())
    return sorted(met, key=lambda code: (-met[code], code))


def cited_by(connection: Connection, account: bytes) -> dict[str, int]:
    """The id of each of these conversations, by its key."""
    query = select(*conversations.c["key", "id"]).where(
        conversations.c.id == citations.c.conversation_id, citations.c.account == account
    )
    return {row.key: row.id for row in connection.execute(query)}
