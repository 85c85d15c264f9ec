"""The tables as they are today. Any change needs a step in `migrations/versions/`."""

import hashlib
from typing import Any

import msgspec
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    text,
)

from redshank.readers.decoding import without_surrogates


class AnyText(TypeDecorator[str]):
    """A column for users' text. PostgreSQL cannot hold NUL, so it is escaped and then restored."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        if value is None:
            return None
        return without_surrogates(value).replace("\uffff", "\uffff1").replace("\0", "\uffff0")

    def process_result_value(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\uffff0", "\0").replace("\uffff1", "\uffff")


class Json(TypeDecorator[Any]):
    """JSON kept as text: `jsonb` refuses NUL and reorders keys, and a monitor relies on both."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else msgspec.json.encode(value).decode()

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else msgspec.json.decode(value)


def digest(*parts: str) -> bytes:
    """Hash keys for an index, since a key can be longer than PostgreSQL will index."""
    return hashlib.sha256(ascii(parts).encode()).digest()[:16]


CHAT, ACCOUNT, REPORT = "chat", "account", "report"
"""The kinds of case, by what opened it."""
IS_A_DECISION = "action IN ('escalate', 'dismiss', 'reopen')"
"""A condition on `audit`. SQLite uses a partial index only for a query that has its very words."""

metadata = MetaData()
_ID = BigInteger().with_variant(Integer, "sqlite")


def _numbered(name: str, *parts: Any) -> Table:
    """A table whose ids are never reused, so the audit record cannot come to point elsewhere."""
    identity = Column("id", _ID, primary_key=True)
    return Table(name, metadata, identity, *parts, sqlite_autoincrement=True)


def _of(table: str, *, nullable: bool = False, **options: Any) -> Column[int]:
    parent = ForeignKey(f"{table}s.id", ondelete="CASCADE")
    return Column(f"{table}_id", _ID, parent, nullable=nullable, **options)


def _required(name: str, type_: Any, **options: Any) -> Column[Any]:
    return Column(name, type_, nullable=False, **options)


def _partial(name: str, columns: str, where: str) -> Index:
    return Index(name, *columns.split(), sqlite_where=text(where), postgresql_where=text(where))


# Times are seconds since 1970. Storing messages touches only the first three tables, and reads
# nothing in them that scoring has written, so its work is the same whatever a chat's risk.
conversations = _numbered(
    "conversations",
    _required("digest", LargeBinary, unique=True),
    _required("key", AnyText),
    _required("received", BigInteger),
    _required("held", Boolean),
    Column("sources", Json),
    Column("tag", Text),
    Column("heard_at", Double),  # When its last message came, other than by import.
    _partial("conversations_tagged", "tag", "tag IS NOT NULL"),
)

# An erased author's row stays, with a null `author`, so that other lines keep their numbers.
# An edit is a line of its own, which `edits` the first. `wordings` has a hash of each wording that
# a line has had, starting with its own. `earlier` is chat text, and goes whenever `text` does.
messages = Table(
    "messages",
    metadata,
    _of("conversation", primary_key=True),
    Column("line", BigInteger, primary_key=True, autoincrement=False),
    Column("digest", LargeBinary, unique=True),
    _required("received_at", Double),
    Column("author", AnyText),
    Column("recipient", AnyText),
    Column("text", AnyText),
    _required("size", Integer),
    Column("details", Json),
    Column("signs", Json),
    Column("labels", Json),
    Column("risk", Double),  # Only where it rose.
    Column("failure", Text),
    Column("earlier", Json),
    Column("edits", BigInteger),
    Column("wordings", LargeBinary),
    Column("fingerprint", LargeBinary),
    Column("relayed_signs", Json),
    Column("rules", Json),  # The name of the team's rule behind each sign that has one.
    _partial("messages_imported", "fingerprint", "fingerprint IS NOT NULL"),
    _partial("messages_editing", "conversation_id edits", "edits IS NOT NULL"),
    _partial("messages_with_text", "received_at", "text IS NOT NULL"),
    _partial("messages_failed", "received_at", "failure IS NOT NULL"),
)

# Lines after `done`, up to `last`, wait to be scored. `live` is false for an import.
backlog = Table(
    "backlog",
    metadata,
    _of("conversation", primary_key=True),
    _required("done", BigInteger),
    _required("last", BigInteger),
    _required("live", Boolean),
    _required("since", Double),
    _required("tries", Integer),
    _required("suspect_until", BigInteger),
)
Index("backlog_order", backlog.c.live.desc(), backlog.c.since)

# A monitor's state. `cache` may hold text; `evidence` and `memory` do not. `held_back` says that
# shadow mode has kept a case from opening.
watches = Table(
    "watches",
    metadata,
    _of("conversation", primary_key=True),
    _required("version", BigInteger),
    _required("scored", BigInteger),
    Column("unassessed", Boolean),
    Column("shadow_risk", Double),
    Column("evidence", Json),
    Column("memory", Json),
    Column("cache", Json),
    Column("languages", Json),
    Column("held_back", Boolean),
    _partial("watches_held_back", "held_back", "held_back IS NOT NULL"),
    _partial("watches_unassessed", "unassessed", "unassessed IS NOT NULL"),
    _partial("watches_shadow", "shadow_risk", "shadow_risk IS NOT NULL"),
)

# `digest` is null for a contact that its author only passed on, so that it links them to nobody.
contacts = _numbered(
    "contacts",
    _of("conversation", index=True),
    _required("line", BigInteger),
    _required("start", Integer),
    _required("author", AnyText),
    Column("digest", LargeBinary, index=True),
    _required("contact", Json),
    Column("earlier", Integer),
)

# What one author has done in one conversation, as a `Presence` of that `format`. It has no text.
presences = Table(
    "presences",
    metadata,
    _of("conversation", primary_key=True),
    Column("account", LargeBinary, primary_key=True),
    _required("seen_at", Double),
    _required("format", Integer),
    _required("presence", Json),
    Index("presences_by_account", "account", "seen_at"),
)

# The conversations behind an account's alert. A foreign key would lock each of them, while another
# scorer may hold it and be waiting for the lock on cases. So erasure deletes these rows itself.
citations = Table(
    "citations",
    metadata,
    Column("account", LargeBinary, primary_key=True),
    Column("conversation_id", _ID, primary_key=True, autoincrement=False, index=True),
)

# An account's case has `account` and `account_result`. The others have a `conversation_id`, which
# the cases on its several suspects share. `revision` rises with the evidence, and with each report,
# correction and decision. `since_decision` has the risk at the last decision, whether that was
# `wrong_person`, and the signs that each lead's author has shown since.
cases = _numbered(
    "cases",
    _of("conversation", nullable=True, index=True),
    _required("status", Text),
    _required("subject", LargeBinary),
    _required("urgent", Boolean),
    _required("risk", Double),
    _required("revision", Integer),
    _required("opened_at", Double),
    _required("changed_at", Double),
    _required("model", AnyText),
    Column("claimed_by", _ID, ForeignKey("access_keys.id")),
    Column("claimed_until", Double),
    Column("decided_line", BigInteger),
    Column("since_decision", Json),
    _required("assessment", Json),
    _required("kind", Text, server_default=CHAT),
    Column("account", LargeBinary),
    Column("account_result", Json),
    Column("rules", AnyText),
    _required("reporters", Integer, server_default="0"),
    Column("lines_at_opening", BigInteger),
    _partial("cases_claimed", "claimed_by", "claimed_by IS NOT NULL"),
    Index("cases_by_opening", "opened_at", "id"),
    Index("cases_by_account", "account", unique=True),
    Index("cases_by_subject", "subject", "status", "urgent", "risk"),
    Index("cases_by_status", "status", "changed_at"),
)

leads = Table(
    "leads",
    metadata,
    _of("case", index=True),
    _required("subject", LargeBinary, index=True),
    _required("toward", LargeBinary),
)

facets = Table(
    "facets",
    metadata,
    Column("facet", LargeBinary, primary_key=True),
    _of("case", primary_key=True, index=True),
    sqlite_with_rowid=False,
)

# `text` is kept as chat text is. `line` is the number of lines that the conversation had by then.
reports = _numbered(
    "reports",
    _of("case", index=True),
    Column("digest", LargeBinary, unique=True),
    _required("received_at", Double),
    _required("line", BigInteger),
    _required("reporter", AnyText),
    _required("reported", AnyText),
    Column("text", AnyText),
)

# A row outlives its expiry, since it gives the audit record the account and the reason.
exemptions = _numbered(
    "exemptions",
    _required("digest", LargeBinary, index=True),
    _required("account", AnyText),
    _required("reason", AnyText),
    _required("granted_by", AnyText),
    _required("granted_at", Double),
    _required("expires_at", Double),
)

# One row for each author with an open case: the queue, ready sorted.
subjects = Table(
    "subjects",
    metadata,
    Column("subject", LargeBinary, primary_key=True),
    _required("priority", Double),
    _required("first_case", BigInteger),
    _required("open_cases", Integer),
    _required("people", Integer),
)
Index("subjects_order", subjects.c.priority.desc(), subjects.c.first_case)

# Triggers refuse any change or removal, so it holds no chat text and no participant's key.
audit = _numbered(
    "audit",
    _required("at", Double),
    _required("actor", AnyText),
    Column("key_id", BigInteger),
    _required("action", Text),
    Column("case_id", BigInteger, index=True),
    _required("detail", Json),
    _partial("audit_decisions", "key_id id", IS_A_DECISION),
)

notes = Table(
    "notes",
    metadata,
    Column("audit_id", _ID, primary_key=True, autoincrement=False),
    _of("case", index=True),
    _required("text", AnyText),
)

outbox = _numbered(
    "outbox",
    _of("case", index=True),
    _required("target", Text),
    _required("message_id", Text),
    _required("event", Json),
    _required("due_at", Double),
    _required("attempts", Integer),
    Column("problem", Text),
    Column("refusal", Text),
    Index("outbox_due", "target", "due_at"),
)

access_keys = _numbered(
    "access_keys",
    _required("name", AnyText),
    _required("role", Text),
    _required("hash", LargeBinary, unique=True),
    _required("created_at", Double),
    Column("revoked_at", Double),
)

sessions = Table(
    "sessions",
    metadata,
    Column("hash", LargeBinary, primary_key=True),
    _of("access_key"),
    _required("expires_at", Double),
)

sign_in_failures = Table(
    "sign_in_failures",
    metadata,
    _required("address", LargeBinary, index=True),
    _required("at", Double),
)

receipts = Table(
    "receipts",
    metadata,
    Column("digest", LargeBinary, primary_key=True),
    Column("stream", LargeBinary),
    Column("position", BigInteger),
    Column("issued_at", Double),
    Index("receipts_in_order", "stream", "position"),
    sqlite_with_rowid=False,
)

settings = Table(
    "settings", metadata, Column("name", Text, primary_key=True), _required("value", Json)
)
