"""A chat as CSV or TSV, a message to a row."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from redshank.errors import InputError
from redshank.readers import dates
from redshank.readers.account import EMPTY, Account
from redshank.readers.chats.columns import DIRECTIONS, SCHEMA, forward_flag, key_of, unused_fields
from redshank.readers.chats.directions import with_writers
from redshank.readers.chats.drafts import NO_AUTHOR, Draft, Export, Thread
from redshank.readers.chats.fields import EXTRA_FIELDS, extras_in_cells
from redshank.readers.chats.format import ExportFormat, title_of
from redshank.readers.chats.timeline import Tally, Timeline, note_unread_times
from redshank.readers.chats.whatsapp_headers import first_header_line
from redshank.readers.decoding import preview
from redshank.readers.files import InputFile
from redshank.readers.floats import ROUNDED, ROUNDED_REMEDY, as_typed
from redshank.readers.options import ReadOptions
from redshank.readers.tables import (
    TABLE_SUFFIXES,
    Header,
    find_header,
    first_rows,
    header_error,
    nearest_header,
    table_rows,
)
from redshank.scratch import DiskDict
from redshank.text import counted

__all__ = ["SCHEMA", "ChatTable", "Row", "keyed_thread", "refusal", "starts_first", "table_drafts"]

_PEOPLE = ("author_id", "author_key", "author", "author_name", "contact")
_KEYS = ("conversation", *_PEOPLE, "id", "reply_to", "to", *DIRECTIONS)
_WRITERS = ("author_id", "author_key", "author", "author_name")
_FROM_OWNER: dict[str | None, bool] = {"OUT": True, "IN": False}


class Row(NamedTuple):
    """A draft that waits for the file's date order. `thread` is the conversation's id, if any."""

    line: int
    stamp: dates.Stamp | None
    thread: str
    draft: Draft


class _Cells(NamedTuple):
    """A Row in parts, since making a draft twice would be much of the cost of reading a table."""

    line: int
    stamp: dates.Stamp | None
    thread: str
    text: str
    author: str | None
    name: str | None
    id: str | None
    reply_to: str | None
    to: str | None
    app: str | None
    from_owner: bool | None
    extras: dict[str, Any] | None


class ChatTable(ExportFormat):
    name = "csv"
    order = 800

    def recognises(self, file: InputFile, start: str) -> bool:
        header = find_header(start, SCHEMA, self.options)
        return header is not None and starts_first(start, header)

    def drafts(self, file: InputFile) -> Iterator[tuple[Thread, Draft]]:
        return table_drafts(file, title_of(file), self.options, self.account)


def starts_first(start: str, header: Header) -> bool:
    """Whether `header` comes before any line of another format, into which it could be pasted."""
    if start.lstrip().startswith("{"):
        return False
    return header.line <= (first_header_line(start) or header.line)


def table_drafts(
    file: InputFile, title: str, options: ReadOptions, account: Account, keyed: Thread | None = None
) -> Iterator[tuple[Thread, Draft]]:
    """The drafts of a table. Workbooks and Parquet come here too, as tab-separated text.

    `keyed` takes the rows that name their conversation, where other files are parts of the table.
    """
    keyed = keyed or keyed_thread()
    unnamed = Thread(keyed.export, title)
    has_bare_names = has_recipients = False
    with (
        Timeline(_Cells, file, account, oldest_first=False) as timeline,
        DiskDict[str]() as ids,
        DiskDict[int]() as known,
    ):
        for row in _rows(file, options, account):
            timeline.append(row)
            has_recipients = has_recipients or row.to is not None
            if row.author:
                ids[row.name or ""] = row.author
            else:
                has_bare_names = True
        for author in ids.values() if has_recipients else ():
            known[author] = 1
        for row, when in timeline.dated(options.date_order):
            line, _, key, text, writer, name, id_, reply_to, to, app, from_owner, extras = row
            to_name = None
            if to and not known.get(to):
                found = ids.get(to)
                to, to_name = (None, to) if not found and has_bare_names else (found or to, None)
            draft = Draft(
                line, text, writer, name, when, id_, reply_to, to=to, to_name=to_name,
                extras=extras, conversation=key or None, app=app, from_owner=from_owner,
            )  # fmt: skip
            yield keyed if key else unnamed, draft


def keyed_thread() -> Thread:
    return Thread(Export("table"), holds_many=True)


def _rows(file: InputFile, options: ReadOptions, account: Account) -> Iterator[_Cells]:
    unread_times, unsigned = Tally(), Tally()
    conversation = ""
    for line, row in _cells(file, options, account):
        # Merged cells are saved with their value on the first row alone.
        if (cell := row.get("conversation")) and cell != conversation:
            conversation = key_of(cell) or conversation
        if not row["text"].strip() and not row.get("earlier"):
            account.left_out[EMPTY] += 1
            continue
        extras = None if EXTRA_FIELDS.isdisjoint(row) else _extras(file, line, row, account)
        key, name = _writer(*map(row.get, _WRITERS), "conversation" in row)
        day, clock = row.get("date", ""), row.get("time", "")
        stamp = dates.stamp_from_parts(day, clock)
        if stamp is None and (day or clock):
            unread_times.add(line)
        if name == NO_AUTHOR:
            unsigned.add(line)
        yield _Cells(
            line, stamp, conversation, row["text"], key, name, row.get("id"), row.get("reply_to"),
            key_of(row.get("to")), row.get("app"), _FROM_OWNER.get(row.get("way")), extras,
        )  # fmt: skip
    note_unread_times(file, unread_times, account)
    if unsigned.count:
        account.notices.append(
            f"{file.name}, line {unsigned.first}: the author is missing. "
            f'{counted(unsigned.count, "message")} read as from "{NO_AUTHOR}".'
        )


def _cells(
    file: InputFile, options: ReadOptions, account: Account
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line and cells, with the author's fields holding whoever wrote it."""
    start = preview(file, options.encoding)
    if (header := find_header(start, SCHEMA, options)) is None:
        raise header_error(file, start, SCHEMA, options)
    sample = first_rows(start, header.separator, header.last_line, len(header.cells))
    unused = unused_fields(file, header, sample, options.columns)
    is_directed = any(name in header.columns for name in DIRECTIONS)
    unused |= set() if is_directed else {"contact"}
    keys = [name for name in _KEYS if name in header.columns and name not in unused]

    def rows() -> Iterator[tuple[int, dict[str, str]]]:
        for line, row in table_rows(file, SCHEMA, options, account):
            for name in unused:
                row.pop(name, None)
            if "forwarded" in row:
                title = header.cells[header.columns["forwarded"]]
                row["forwarded"] = forward_flag(title, row["forwarded"])
            lost = set()
            for name in keys:
                if (cell := as_typed(row[name])) is None:
                    lost.add(name)
                row[name] = cell or ""
            if lost:
                error = file.error(ROUNDED, ROUNDED_REMEDY, line)
                # Rounded keys would make two people, or two chats, one.
                is_unsigned = lost.intersection(_PEOPLE) and not any(map(row.get, _PEOPLE))
                if is_unsigned or lost & {"conversation", "contact"}:
                    account.bad_row(error)
                    continue
                account.problem(error)
            yield line, row

    return with_writers(file, header, rows(), options.columns, account) if is_directed else rows()


def _extras(file: InputFile, line: int, row: dict[str, str], account: Account) -> dict[str, Any]:
    return extras_in_cells(
        row, lambda slip: account.problem(file.error(str(slip), "Correct the cell", line))
    )


@lru_cache(maxsize=256)
def _writer(
    id_: str | None, own_key: str | None, author: str | None, shown: str | None, has_chats: bool
) -> tuple[str | None, str | None]:
    """A row's key and name, from its cells for _WRITERS. None is a column that the table lacks."""
    # A table with a Message's own columns has keys, as has one with a name beside the author.
    has_keys = shown is not None or (has_chats and own_key is not None)
    author = author if own_key is None else own_key
    key = key_of(id_ or (author if has_keys else None))
    name = key_of(shown or author)
    if name == key and shown is None:
        name = None
    return key, name if key else name or NO_AUTHOR


def refusal(
    file: InputFile, start: str, options: ReadOptions, account: Account
) -> InputError | None:
    """The error for a table without the required columns, unless it is a stray unlike a chat."""
    header = nearest_header(start, SCHEMA, options)
    fields = set(header.columns) if header else set()
    if not start or (file.suffix not in TABLE_SUFFIXES and (len(fields) < 2 or "{" in start[:9])):
        return None
    error = header_error(file, start, SCHEMA, options)
    if file.named or "text" in fields or (len(fields) > 1 and header and len(header.missing) < 2):
        return error
    account.notices.append(str(error))
    return None
