"""Where and when each receipt was issued, so that it can go. Earlier ones stay for good."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("receipts", sa.Column("stream", sa.LargeBinary))
    op.add_column("receipts", sa.Column("position", sa.BigInteger))
    op.add_column("receipts", sa.Column("issued_at", sa.Double))
    op.create_index("receipts_in_order", "receipts", ["stream", "position"])
