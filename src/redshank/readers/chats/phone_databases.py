"""iOS's sms.db, and WhatsApp's msgstore.db and ChatStorage.sqlite. The queries are data."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from heapq import merge
from importlib.resources import files
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from redshank.readers import databases
from redshank.readers.account import DELETED, REACTION, SYSTEM
from redshank.readers.base import Stray
from redshank.readers.chats import gaps, tapbacks
from redshank.readers.chats.attributed_text import archived_text, history
from redshank.readers.chats.cards import vcard_text
from redshank.readers.chats.drafts import Draft, Thread, When, from_microseconds, joined
from redshank.readers.chats.extractions import Phone, app_named
from redshank.readers.chats.format import ExportFormat
from redshank.readers.files import InputFile, noting_failure
from redshank.scratch import Database

_MESSAGE_TABLE = re.compile(
    r"(?is)[^(]*(?:messag|msg|sms|chat|conversation)|.*(?:sender|author|from_?me|speaker)"
)
_CONTACTS = "wa_contacts"
_NAMES = "SELECT jid, coalesce(nullif(display_name, ''), wa_name) FROM wa_contacts"
_LATEST = 7_258_118_400 * 10**6  # The year 2200.
_ATTACHMENT_MARK = "\ufffc"


@dataclass(frozen=True)
class Layout:
    """An entry of phone_databases.toml. The `people` table says who is who."""

    title: str
    app: str
    table: str
    required: list[str]
    words: list[str]
    query: str
    tables: dict[str, list[str]]
    kinds: dict[str, list[str | int]]
    people: str | None = None
    address_book: str | None = None

    @cached_property
    def meanings(self) -> dict[object, str]:
        return {kind: meaning for meaning, kinds in self.kinds.items() for kind in kinds}

    def fits(self, database: Database) -> bool:
        return databases.columns_of(database, self.table) >= set(map(str.lower, self.required))

    def words_where(self, database: Database, condition: str) -> list[tuple[Any, ...]]:
        """Rows' numbers and the columns that hold their words, which is cheap to ask."""
        tables = {self.table: ("rowid", *self.words)}
        stand_ins = databases.with_stand_ins(database, tables, {self.table: condition})
        return database.execute(f"{stand_ins} SELECT * FROM {self.table} ORDER BY 1").fetchall()

    def rows(self, database: Database, condition: str = "1") -> Iterator["Row"]:
        stand_ins = databases.with_stand_ins(database, self.tables, {self.table: condition})
        found = database.execute(stand_ins + self.query)
        for _, (row, *others) in groupby(map(Row._make, found), attrgetter("number")):
            # A join repeats a message for each of its attachments or cards.
            cards = (_string(each.card) for each in (row, *others))
            yield row._replace(card=joined(*cards)) if others else row


class Row(NamedTuple):
    """What each query gives. SQLite lets any column hold any type."""

    number: int
    chat: Any
    title: Any
    sender: Any
    name: Any
    from_me: Any
    at: Any
    text: Any
    subject: Any
    kind: Any
    id: Any
    reply_to: Any
    deleted: Any
    forwarded: Any
    card: Any
    service: Any
    archive: Any
    summary: Any

    def words(self) -> str:
        text = _string(self.text) or archived_text(self.archive) or ""
        text = text.replace(_ATTACHMENT_MARK, "")
        if self.service:
            text = tapbacks.with_quotation(text, repeats_another=False)
        if self.subject or self.card:
            return joined(_string(self.subject), vcard_text(_string(self.card)) or text)
        return text


@cache
def layouts() -> list[Layout]:
    text = files(__package__).joinpath("phone_databases.toml").read_text("utf-8")
    return [Layout(**entry) for entry in tomllib.loads(text)["layout"]]


class PhoneDatabase(ExportFormat):
    name = "sqlite"
    order = 120
    comes_in_parts = True

    def recognises(self, file: InputFile, start: str) -> bool:
        return databases.is_database(file)

    def drafts(self, file: InputFile) -> Iterator[tuple[Thread, Draft]]:
        if not databases.is_database(file):
            raise file.error("is encrypted, or is not a database", "Give the decrypted database")
        with databases.opened(file, self.account) as evidence:
            fitting = [layout for layout in layouts() if layout.fits(evidence.now)]
            if not fitting:
                raise _refusal(file, databases.tables_in(evidence.now))
            if databases.lacks_its_log(file):
                self.account.notices.append(
                    f"{file.name}: has no -wal file beside it, which can hold the newest messages. "
                    "If the extraction has one, put it there."
                )
            phone = Phone(self.name)
            for layout in fitting:
                for thread, draft in self._table(file, evidence, layout, phone):
                    # While WhatsApp changes over, a message can be in both of its tables.
                    thread.in_parts = len(fitting) > 1
                    yield thread, draft

    def _table(
        self, file: InputFile, evidence: databases.Evidence, layout: Layout, phone: Phone
    ) -> Iterator[tuple[Thread, Draft]]:
        unit = f"table {layout.table}, row"
        if layout.people and not databases.columns_of(evidence.now, layout.people):
            self.account.notices.append(
                f'{file.name}: has no table "{layout.people}", so people have only its numbers.'
            )
        names = self._names(file, layout.address_book) if layout.address_book else {}
        main, log = (
            self.origin_in(each, unit)._replace(app=layout.app)
            for each in (file, evidence.log or file)
        )
        for row, old, is_logged in _versions(evidence, layout):
            meaning = layout.meanings.get(row.kind)
            if meaning in (SYSTEM, REACTION):
                self.account.left_out[meaning] += 1
                continue
            chat = _string(row.chat)
            thread = phone.thread(chat, chat, _string(row.title) or names.get(chat))
            thread.has_message_ids = True
            text, extras = _text_and_extras(row, old, meaning == DELETED)
            gap = meaning
            if not (text or gap) and (row.kind or row.archive or row.deleted):
                gap = DELETED if row.deleted else gaps.UNSUPPORTED
            elif text and gap == DELETED:
                gap = None
            from_owner = str(row.from_me) == "1"
            author = None if from_owner else _string(row.sender) or None
            name = None if from_owner else _string(row.name) or names.get(author or "")
            if not (author or name):
                name = phone.unnamed(thread, from_owner, row.number)
            is_dated = isinstance(row.at, int | float) and 0 < row.at < _LATEST
            if not is_dated:
                phone.undated(row.number)
            self.origin = log if is_logged else main
            yield (
                thread,
                Draft(
                    row.number,
                    text,
                    author,
                    name,
                    from_microseconds(int(row.at)) if is_dated else When(),
                    _string(row.id),
                    _string(row.reply_to),
                    gap,
                    extras=extras,
                    app=app_named(_string(row.service)) if row.service else None,
                    from_owner=from_owner,
                ),
            )
        phone.report(file, unit, self.account)

    def _names(self, file: InputFile, address_book: str) -> dict[str, str]:
        with noting_failure(address_book, self.account), file.beside(address_book) as book:
            if book and databases.is_database(book):
                with databases.opened(book, self.account) as (database, *_):
                    wanted = {_CONTACTS: ("jid", "display_name", "wa_name")}
                    rows = database.execute(databases.with_stand_ins(database, wanted) + _NAMES)
                    return {_string(jid): _string(name) for jid, name in rows}
        return {}


def _refusal(file: InputFile, tables: dict[str, str]) -> Exception:
    if not file.named and (
        _CONTACTS in tables or not any(map(_MESSAGE_TABLE.match, tables.values()))
    ):
        return Stray()
    problem = "is a database of an app or a version that cannot be read"
    return file.error(problem, "Export its chats from the app, or from a forensic tool as a table")


def _versions(
    evidence: databases.Evidence, layout: Layout
) -> Iterator[tuple[Row, Row | None, bool]]:
    """Each row, what it was before the log changed it, and whether its words are from the log.

    A row that the log removes is still in the main file or earlier in the log, and is deleted.
    """
    rows = layout.rows(evidence.now)
    if evidence.before is None:
        yield from ((row, None, False) for row in rows)
        return
    both = merge(
        ((row.number, row, None) for row in rows),
        ((row.number, row, is_logged) for row, is_logged in _rows_before(evidence, layout)),
        key=itemgetter(0),
    )
    for _, group in groupby(both, itemgetter(0)):
        found = {is_logged: row for _, row, is_logged in group}
        new, old, was_logged = found.get(None), found.get(True, found.get(False)), True in found
        if old and (new is None or new.id != old.id):
            yield old._replace(deleted=True), None, was_logged
            old = None
        if new and old == new:
            yield new, None, was_logged
        elif new:
            yield new, old, was_logged or old is None or bool(new.words())


def _rows_before(evidence: databases.Evidence, layout: Layout) -> Iterator[tuple[Row, bool]]:
    """The main file's rows, then those that the log added and later changed, as they first were."""
    import sqlite3

    highest = -1
    # Without all of its log the file need not be whole, and every current row is read anyway.
    with suppress(sqlite3.DatabaseError, ValueError, TypeError):
        if evidence.before and layout.fits(evidence.before):
            for row in layout.rows(evidence.before):
                highest = row.number
                yield row, False
    for state in evidence.states():
        with suppress(sqlite3.DatabaseError, ValueError, TypeError):
            if added := layout.fits(state) and layout.words_where(state, f"rowid > {highest:d}"):
                span, highest = f"rowid BETWEEN {added[0][0]:d} AND {added[-1][0]:d}", added[-1][0]
                kept = set(layout.words_where(evidence.now, span))
                if changed := {words[0] for words in added if words not in kept}:
                    yield from ((r, True) for r in layout.rows(state, span) if r.number in changed)


def _text_and_extras(row: Row, old: Row | None, is_deleted: bool) -> tuple[str, dict[str, Any]]:
    text, extras = row.words(), dict[str, Any]()
    if old or row.summary:
        wordings, is_unsent = history(row.summary)
        wordings = list(filter(None, [*wordings, old.words() if old else ""]))
        text = text or (wordings[-1] if wordings else "")
        is_deleted = is_deleted or is_unsent
        if earlier := [each for each in dict.fromkeys(wordings) if each != text]:
            extras["earlier"] = earlier
    if is_deleted or row.deleted:
        extras["deleted"] = True
    if row.forwarded or (old and old.forwarded):
        extras["forwarded"] = True
    return text, extras


def _string(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(value)
