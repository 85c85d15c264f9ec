"""What each author has done in each conversation, and cases that are about an account."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")
_OF_CASES = ("leads", "notes", "outbox")


def upgrade() -> None:
    if op.get_bind().dialect.name == "sqlite":
        _rebuild_cases()
    else:
        _alter_cases()
    op.create_index("cases_by_account", "cases", ["account"], unique=True)
    op.create_table(
        "presences",
        sa.Column("conversation_id", _ID, nullable=False),
        sa.Column("account", sa.LargeBinary, nullable=False),
        sa.Column("seen_at", sa.Double, nullable=False),
        sa.Column("format", sa.Integer, nullable=False),
        sa.Column("presence", sa.Text, nullable=False),
        sa.ForeignKeyConstraint(["conversation_id"], ["conversations.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("conversation_id", "account"),
    )
    op.create_index("presences_by_account", "presences", ["account", "seen_at"])
    op.create_table(
        "citations",
        sa.Column("account", sa.LargeBinary, nullable=False),
        sa.Column("conversation_id", _ID, nullable=False),
        sa.PrimaryKeyConstraint("account", "conversation_id"),
    )
    op.create_index("ix_citations_conversation_id", "citations", ["conversation_id"])


def _alter_cases() -> None:
    with op.batch_alter_table("cases", table_kwargs={"sqlite_autoincrement": True}) as cases:
        cases.alter_column("conversation_id", existing_type=_ID, nullable=True)
        cases.add_column(sa.Column("kind", sa.Text, nullable=False, server_default="chat"))
        cases.add_column(sa.Column("account", sa.LargeBinary))
        cases.add_column(sa.Column("account_result", sa.Text))


def _rebuild_cases() -> None:
    """SQLite must copy the table and drop the old one. That deletes the rows that refer to it,
    since foreign keys cannot be switched off in a transaction, and forgets the highest id."""
    sql = op.get_bind().exec_driver_sql
    highest = sql("SELECT seq FROM sqlite_sequence WHERE name = 'cases'").scalar()
    for table in _OF_CASES:
        sql(f"CREATE TABLE kept_{table} AS SELECT * FROM {table}")
        sql(f"DELETE FROM {table}")
    _alter_cases()
    for table in _OF_CASES:
        sql(f"INSERT INTO {table} SELECT * FROM kept_{table}")
        sql(f"DROP TABLE kept_{table}")
    sql("DELETE FROM sqlite_sequence WHERE name = 'cases'")
    sql("INSERT INTO sqlite_sequence VALUES ('cases', ?)", (highest or 0,))
