"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")
_REFUSAL = "'the audit record is append-only'"


def upgrade() -> None:
    _create_tables()
    if op.get_bind().dialect.name == "sqlite":
        for change in ("update", "delete"):
            op.execute(
                f"CREATE TRIGGER audit_no_{change} BEFORE {change} ON audit "
                f"BEGIN SELECT RAISE(ABORT, {_REFUSAL}); END"
            )
    else:
        op.execute(
            "CREATE FUNCTION audit_refuse() RETURNS trigger LANGUAGE plpgsql AS "
            f"$$ BEGIN RAISE EXCEPTION {_REFUSAL}; END $$"
        )
        op.execute(
            "CREATE TRIGGER audit_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit "
            "FOR EACH STATEMENT EXECUTE FUNCTION audit_refuse()"
        )


def _create_tables() -> None:
    op.create_table(
        "access_keys",
        sa.Column("id", _ID, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("hash", sa.LargeBinary, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("revoked_at", sa.Double),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("hash"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "audit",
        sa.Column("id", _ID, nullable=False),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("actor", sa.Text, nullable=False),
        sa.Column("key_id", sa.BigInteger),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("case_id", sa.BigInteger),
        sa.Column("detail", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_audit_case_id", "audit", ["case_id"])
    op.create_table(
        "conversations",
        sa.Column("id", _ID, nullable=False),
        sa.Column("digest", sa.LargeBinary, nullable=False),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("received", sa.BigInteger, nullable=False),
        sa.Column("held", sa.Boolean, nullable=False),
        sa.Column("sources", sa.Text),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("digest"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "settings",
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("value", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "sign_in_failures",
        sa.Column("address", sa.LargeBinary, nullable=False),
        sa.Column("at", sa.Double, nullable=False),
    )
    op.create_index("ix_sign_in_failures_address", "sign_in_failures", ["address"])
    op.create_table(
        "subjects",
        sa.Column("subject", sa.LargeBinary, nullable=False),
        sa.Column("priority", sa.Double, nullable=False),
        sa.Column("first_case", sa.BigInteger, nullable=False),
        sa.Column("open_cases", sa.Integer, nullable=False),
        sa.Column("people", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("subject"),
    )
    op.create_table(
        "backlog",
        sa.Column("conversation_id", _ID, nullable=False),
        sa.Column("done", sa.BigInteger, nullable=False),
        sa.Column("last", sa.BigInteger, nullable=False),
        sa.Column("live", sa.Boolean, nullable=False),
        sa.Column("since", sa.Double, nullable=False),
        sa.Column("tries", sa.Integer, nullable=False),
        sa.Column("suspect_until", sa.BigInteger, nullable=False),
        sa.ForeignKeyConstraint(["conversation_id"], ["conversations.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("conversation_id"),
    )
    op.create_table(
        "cases",
        sa.Column("id", _ID, nullable=False),
        sa.Column("conversation_id", _ID, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("subject", sa.LargeBinary, nullable=False),
        sa.Column("urgent", sa.Boolean, nullable=False),
        sa.Column("risk", sa.Double, nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("opened_at", sa.Double, nullable=False),
        sa.Column("changed_at", sa.Double, nullable=False),
        sa.Column("model", sa.Text, nullable=False),
        sa.Column("claimed_by", _ID),
        sa.Column("claimed_until", sa.Double),
        sa.Column("decided_line", sa.BigInteger),
        sa.Column("since_decision", sa.Text),
        sa.Column("assessment", sa.Text, nullable=False),
        sa.ForeignKeyConstraint(
            ["claimed_by"],
            ["access_keys.id"],
        ),
        sa.ForeignKeyConstraint(["conversation_id"], ["conversations.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("conversation_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("cases_by_status", "cases", ["status", "changed_at"])
    op.create_index("cases_by_subject", "cases", ["subject", "status", "urgent", "risk"])
    op.create_table(
        "contacts",
        sa.Column("id", _ID, nullable=False),
        sa.Column("conversation_id", _ID, nullable=False),
        sa.Column("line", sa.BigInteger, nullable=False),
        sa.Column("start", sa.Integer, nullable=False),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("digest", sa.LargeBinary),
        sa.Column("contact", sa.Text, nullable=False),
        sa.ForeignKeyConstraint(["conversation_id"], ["conversations.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_contacts_conversation_id", "contacts", ["conversation_id"])
    op.create_index("ix_contacts_digest", "contacts", ["digest"])
    op.create_table(
        "messages",
        sa.Column("conversation_id", _ID, nullable=False),
        sa.Column("line", sa.BigInteger, autoincrement=False, nullable=False),
        sa.Column("digest", sa.LargeBinary),
        sa.Column("received_at", sa.Double, nullable=False),
        sa.Column("author", sa.Text),
        sa.Column("recipient", sa.Text),
        sa.Column("text", sa.Text),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("details", sa.Text),
        sa.Column("signs", sa.Text),
        sa.Column("labels", sa.Text),
        sa.Column("risk", sa.Double),
        sa.Column("failure", sa.Text),
        sa.ForeignKeyConstraint(["conversation_id"], ["conversations.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("conversation_id", "line"),
        sa.UniqueConstraint("digest"),
    )
    op.create_index(
        "messages_failed",
        "messages",
        ["received_at"],
        sqlite_where=sa.text("failure IS NOT NULL"),
        postgresql_where=sa.text("failure IS NOT NULL"),
    )
    op.create_index(
        "messages_with_text",
        "messages",
        ["received_at"],
        sqlite_where=sa.text("text IS NOT NULL"),
        postgresql_where=sa.text("text IS NOT NULL"),
    )
    op.create_table(
        "sessions",
        sa.Column("hash", sa.LargeBinary, nullable=False),
        sa.Column("access_key_id", _ID, nullable=False),
        sa.Column("expires_at", sa.Double, nullable=False),
        sa.ForeignKeyConstraint(["access_key_id"], ["access_keys.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("hash"),
    )
    op.create_table(
        "watches",
        sa.Column("conversation_id", _ID, nullable=False),
        sa.Column("version", sa.BigInteger, nullable=False),
        sa.Column("scored", sa.BigInteger, nullable=False),
        sa.Column("unassessed", sa.Boolean),
        sa.Column("shadow_risk", sa.Double),
        sa.Column("evidence", sa.Text),
        sa.Column("memory", sa.Text),
        sa.Column("cache", sa.Text),
        sa.ForeignKeyConstraint(["conversation_id"], ["conversations.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("conversation_id"),
    )
    op.create_index(
        "watches_shadow",
        "watches",
        ["shadow_risk"],
        sqlite_where=sa.text("shadow_risk IS NOT NULL"),
        postgresql_where=sa.text("shadow_risk IS NOT NULL"),
    )
    op.create_index(
        "watches_unassessed",
        "watches",
        ["unassessed"],
        sqlite_where=sa.text("unassessed IS NOT NULL"),
        postgresql_where=sa.text("unassessed IS NOT NULL"),
    )
    op.create_table(
        "leads",
        sa.Column("case_id", _ID, nullable=False),
        sa.Column("subject", sa.LargeBinary, nullable=False),
        sa.Column("toward", sa.LargeBinary, nullable=False),
        sa.ForeignKeyConstraint(["case_id"], ["cases.id"], ondelete="CASCADE"),
    )
    op.create_index("ix_leads_case_id", "leads", ["case_id"])
    op.create_index("ix_leads_subject", "leads", ["subject"])
    op.create_table(
        "notes",
        sa.Column("audit_id", _ID, autoincrement=False, nullable=False),
        sa.Column("case_id", _ID, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.ForeignKeyConstraint(["case_id"], ["cases.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("audit_id"),
    )
    op.create_index("ix_notes_case_id", "notes", ["case_id"])
    op.create_table(
        "outbox",
        sa.Column("id", _ID, nullable=False),
        sa.Column("case_id", _ID, nullable=False),
        sa.Column("target", sa.Text, nullable=False),
        sa.Column("message_id", sa.Text, nullable=False),
        sa.Column("event", sa.Text, nullable=False),
        sa.Column("due_at", sa.Double, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("problem", sa.Text),
        sa.ForeignKeyConstraint(["case_id"], ["cases.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_outbox_case_id", "outbox", ["case_id"])
    op.create_index("outbox_due", "outbox", ["target", "due_at"])
    op.create_index("backlog_order", "backlog", [sa.text("live DESC"), "since"])
    op.create_index("subjects_order", "subjects", [sa.text("priority DESC"), "first_case"])
