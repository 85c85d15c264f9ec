"""A case for each suspect, players' reports, exemptions, and what search and health look up."""

import sqlalchemy as sa
from alembic import op

from redshank.service.store.facets import facets_of
from redshank.service.store.schema import Json

revision = "0004"
down_revision = "0003"

_ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")
_OF_CASES = ("leads", "notes", "outbox")
_ROWS_AT_ONCE = 2_000
_FILLING = (
    """UPDATE cases SET lines_at_opening =
    (SELECT received FROM conversations WHERE id = cases.conversation_id)
    WHERE conversation_id IS NOT NULL""",
    """UPDATE watches SET held_back = TRUE WHERE shadow_risk IS NOT NULL
    AND NOT EXISTS (SELECT 1 FROM cases WHERE conversation_id = watches.conversation_id)""",
    """UPDATE conversations SET heard_at = (SELECT received_at FROM messages
    WHERE conversation_id = conversations.id AND line = conversations.received)
    WHERE sources IS NULL""",
)


def upgrade() -> None:
    if op.get_bind().dialect.name == "sqlite":
        _rebuild_cases()
    else:
        _alter_cases()
    op.add_column("conversations", sa.Column("heard_at", sa.Double))
    op.add_column("messages", sa.Column("rules", sa.Text))
    op.add_column("watches", sa.Column("languages", sa.Text))
    op.add_column("watches", sa.Column("held_back", sa.Boolean))
    op.create_index("ix_cases_conversation_id", "cases", ["conversation_id"])
    op.create_index("cases_by_opening", "cases", ["opened_at", "id"])
    _partial("cases_claimed", "cases", "claimed_by", "claimed_by IS NOT NULL")
    _partial("watches_held_back", "watches", "held_back", "held_back IS NOT NULL")
    _partial("audit_decisions", "audit", "key_id id", "action IN ('escalate', 'dismiss', 'reopen')")
    _create_tables()
    for statement in _FILLING:
        op.execute(statement)
    _fill_facets(op.get_bind())


def _partial(name: str, table: str, columns: str, where: str) -> None:
    given = sa.text(where)
    op.create_index(name, table, columns.split(), sqlite_where=given, postgresql_where=given)


def _create_tables() -> None:
    def of_case() -> sa.Column[int]:
        parent = sa.ForeignKey("cases.id", ondelete="CASCADE")
        return sa.Column("case_id", _ID, parent, nullable=False, index=True)

    op.create_table(
        "facets",
        sa.Column("facet", sa.LargeBinary, nullable=False),
        of_case(),
        sa.PrimaryKeyConstraint("facet", "case_id"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "reports",
        sa.Column("id", _ID, primary_key=True),
        of_case(),
        sa.Column("digest", sa.LargeBinary, unique=True),
        sa.Column("received_at", sa.Double, nullable=False),
        sa.Column("line", sa.BigInteger, nullable=False),
        sa.Column("reporter", sa.Text, nullable=False),
        sa.Column("reported", sa.Text, nullable=False),
        sa.Column("text", sa.Text),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "exemptions",
        sa.Column("id", _ID, primary_key=True),
        sa.Column("digest", sa.LargeBinary, nullable=False, index=True),
        sa.Column("account", sa.Text, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("granted_by", sa.Text, nullable=False),
        sa.Column("granted_at", sa.Double, nullable=False),
        sa.Column("expires_at", sa.Double, nullable=False),
        sqlite_autoincrement=True,
    )


def _fill_facets(connection: sa.Connection) -> None:
    cases = sa.table(
        "cases",
        *map(sa.column, ("id", "kind", "status")),
        *(sa.column(name, Json) for name in ("assessment", "account_result")),
    )
    facets = sa.table("facets", sa.column("facet", sa.LargeBinary), sa.column("case_id"))
    query, last = sa.select(cases).order_by(cases.c.id).limit(_ROWS_AT_ONCE), 0
    while rows := connection.execute(query.where(cases.c.id > last)).all():
        found = [{"facet": facet, "case_id": row.id} for row in rows for facet in facets_of(row)]
        connection.execute(sa.insert(facets), found)
        last = rows[-1].id


def _alter_cases() -> None:
    with op.batch_alter_table(
        "cases",
        table_kwargs={"sqlite_autoincrement": True},
        # SQLite's constraint has no name, so it is given the one that PostgreSQL chose.
        naming_convention={"uq": "%(table_name)s_%(column_0_name)s_key"},
    ) as cases:
        cases.drop_constraint("cases_conversation_id_key", type_="unique")
        cases.add_column(sa.Column("rules", sa.Text))
        cases.add_column(sa.Column("reporters", sa.Integer, nullable=False, server_default="0"))
        cases.add_column(sa.Column("lines_at_opening", sa.BigInteger))


def _rebuild_cases() -> None:
    """As in 0003: dropping the old table would delete the rows that refer to it, and forget the
    highest id."""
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
