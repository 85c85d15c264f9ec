"""Edits, relayed lines, the hashes that tell repeats from edits, and why a delivery was refused."""

import sqlalchemy as sa
from alembic import op

from redshank.service.store import hashes
from redshank.service.store.schema import AnyText, Json

revision = "0002"
down_revision = "0001"

_ROWS_AT_ONCE = 2_000
_conversations = sa.table(
    "conversations", *map(sa.column, ("id", "sources", "tag")), sa.column("key", AnyText)
)
_messages = sa.table(
    "messages",
    *map(sa.column, ("conversation_id", "line")),
    *(sa.column(name, AnyText) for name in ("author", "text")),
    *(sa.column(name, sa.LargeBinary) for name in ("wordings", "fingerprint")),
    sa.column("details", Json),
)


def upgrade() -> None:
    op.add_column("outbox", sa.Column("refusal", sa.Text))
    op.add_column("conversations", sa.Column("tag", sa.Text))
    op.add_column("messages", sa.Column("earlier", sa.Text))
    op.add_column("messages", sa.Column("edits", sa.BigInteger))
    op.add_column("messages", sa.Column("wordings", sa.LargeBinary))
    op.add_column("messages", sa.Column("fingerprint", sa.LargeBinary))
    op.add_column("messages", sa.Column("relayed_signs", sa.Text))
    op.add_column("contacts", sa.Column("earlier", sa.Integer))
    _tag_conversations(op.get_bind())
    _hash_messages(op.get_bind())
    _index_where_given("conversations_tagged", "conversations", ["tag"])
    _index_where_given("messages_imported", "messages", ["fingerprint"])
    _index_where_given("messages_editing", "messages", ["conversation_id", "edits"])


def _index_where_given(name: str, table: str, columns: list[str]) -> None:
    given = sa.text(f"{columns[-1]} IS NOT NULL")
    op.create_index(name, table, columns, sqlite_where=given, postgresql_where=given)


def _tag_conversations(connection: sa.Connection) -> None:
    chats = sa.select(*_conversations.c["id", "key"]).where(_conversations.c.key.contains("#"))
    if tags := [{"chat": id_, "tag": hashes.tag_of(key)} for id_, key in connection.execute(chats)]:
        this = _conversations.c.id == sa.bindparam("chat")
        connection.execute(sa.update(_conversations).where(this), tags)


def _hash_messages(connection: sa.Connection) -> None:
    chat, line = place = _messages.c["conversation_id", "line"]
    imported = _conversations.c.sources.is_not(None).label("imported")
    query = (
        sa.select(*place, *_messages.c["author", "text", "details"], _conversations.c.key, imported)
        .join_from(_messages, _conversations, _conversations.c.id == chat)
        .where(_messages.c.text.is_not(None))
        .order_by(*place)
        .limit(_ROWS_AT_ONCE)
    )
    change = sa.update(_messages).where(chat == sa.bindparam("chat"), line == sa.bindparam("at"))
    last = (0, 0)
    while rows := connection.execute(query.where(sa.tuple_(*place) > last)).all():
        changes = []
        for row in rows:
            wording = hashes.wordings(row.author, [row.text])
            time = (row.details or {}).get("time")
            copy = row.imported and hashes.fingerprint(hashes.title_of(row.key), time, wording)
            last = row.conversation_id, row.line
            changes.append(
                {"chat": last[0], "at": last[1], "wordings": wording, "fingerprint": copy or None}
            )
        connection.execute(change, changes)
