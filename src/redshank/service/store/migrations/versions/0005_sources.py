"""Receipts for a queue's records, and the places and count of its bad ones."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "receipts", sa.Column("digest", sa.LargeBinary, primary_key=True), sqlite_with_rowid=False
    )
    op.create_table(
        "set_aside",
        sa.Column("source", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("place", sa.Text, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
    )
    op.create_table(
        "set_aside_counts",
        sa.Column("source", sa.Text, primary_key=True),
        sa.Column("total", sa.BigInteger, nullable=False),
    )
