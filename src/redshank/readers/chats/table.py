"""A chat as CSV or TSV, a message to a row."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import compress, groupby, repeat
from typing import Any, NamedTuple

from redshank.errors import InputError
from redshank.readers import dates
from redshank.readers.account import EMPTY, Account
from redshank.readers.chats.columns import DIRECTIONS, SCHEMA, forward_flag, key_of, unused_fields
from redshank.readers.chats.directions import with_writers
from redshank.readers.chats.drafts import NO_AUTHOR, Draft, Drafts, Export, Thread
from redshank.readers.chats.fields import EXTRA_FIELDS, extras_in_cells
from redshank.readers.chats.format import ExportFormat, title_of
from redshank.readers.chats.timeline import DatedLots, Tally, note_unread_times
from redshank.readers.chats.whatsapp_headers import first_header_line
from redshank.readers.decoding import preview
from redshank.readers.files import InputFile
from redshank.readers.floats import ROUNDED, ROUNDED_REMEDY, as_typed
from redshank.readers.moments import NO_MOMENT
from redshank.readers.options import ReadOptions
from redshank.readers.spool import lots_of
from redshank.readers.tables import (
    TABLE_SUFFIXES,
    Header,
    find_header,
    first_rows,
    header_error,
    nearest_header,
    table_columns,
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


_Lot = tuple[Sequence[int], dict[str, Sequence[Any]]]
"""Some rows' lines, and their cells by field. None is a cell that its row lacks."""


class ChatTable(ExportFormat):
    name = "csv"
    order = 800

    def recognises(self, file: InputFile, start: str) -> bool:
        header = find_header(start, SCHEMA, self.options)
        return header is not None and starts_first(start, header)

    def drafts(self, file: InputFile) -> Iterator[tuple[Thread, Drafts]]:
        return table_drafts(file, title_of(file), self.options, self.account)


def starts_first(start: str, header: Header) -> bool:
    """Whether `header` comes before any line of another format, into which it could be pasted."""
    if start.lstrip().startswith("{"):
        return False
    return header.line <= (first_header_line(start) or header.line)


def table_drafts(
    file: InputFile, title: str, options: ReadOptions, account: Account, keyed: Thread | None = None
) -> Iterator[tuple[Thread, Drafts]]:
    """The drafts of a table. Workbooks and Parquet come here too, as tab-separated text.

    `keyed` takes the rows that name their conversation, where other files are parts of the table.
    """
    keyed = keyed or keyed_thread()
    unnamed = Thread(keyed.export, title)
    has_bare_names = has_recipients = False
    unread_times, unsigned = Tally(), Tally()
    with (
        DatedLots(file, account, oldest_first=False) as lots,
        DiskDict[str]() as ids,
        DiskDict[int]() as known,
    ):
        for lines, cells in _with_text(_lots(file, options, account), account):
            blank = [""] * len(lines)
            days, clocks = cells.get("date", blank), cells.get("time", blank)
            moments = lots.days.moments(days, clocks)
            for at in range(len(lines)) if NO_MOMENT in moments else ():
                if moments[at] == NO_MOMENT and (days[at] or clocks[at]):
                    unread_times.add(lines[at])
            columns = (cells.get(name, repeat(None)) for name in _WRITERS)
            writers = list(map(_writer, *columns, ["conversation" in cells] * len(lines)))
            authors, names = zip(*writers, strict=True)
            for line, name in zip(lines, names, strict=True) if NO_AUTHOR in names else ():
                if name == NO_AUTHOR:
                    unsigned.add(line)
            for author, name in reversed(dict.fromkeys(reversed(writers))):
                if author:
                    ids[name or ""] = author
            has_bare_names = has_bare_names or not all(authors)
            to = list(map(key_of, cells.get("to", ())))
            has_recipients = has_recipients or any(each is not None for each in to)
            if cells.keys() & _WRITERS == {"author_key"}:
                keyed.export.may_hold_names = True
            lots.add(
                moments, lines, cells.get("conversation", blank), cells["text"], authors, names,
                to, *(cells.get(name, ()) for name in ("id", "reply_to", "app")),
                list(map(_FROM_OWNER.get, cells.get("way", ()))),
                _extras(file, lines, cells, account),
            )  # fmt: skip
        _note_omissions(file, unread_times, unsigned, account)
        for author in ids.values() if has_recipients else ():
            known[author] = 1

        def recipient(to: str | None) -> tuple[str | None, str | None]:
            if not to or known.get(to):
                return to, None
            found = ids.get(to)
            return (None, to) if not found and has_bare_names else (found or to, None)

        for when, lot in lots.dated(options.date_order):
            lines, keys, texts, who, shown, named, id_, reply_to, app, from_owner, extras = lot
            to_id, to_name = zip(*map(recipient, named), strict=True) if named else ((), ())
            drafts = Drafts(
                lines, texts, when, who, shown, id_, reply_to, to=to_id, to_name=to_name,
                extras=extras, conversation=keys, app=app, from_owner=from_owner,
            )  # fmt: skip
            start = 0
            for is_keyed, run in groupby(keys, bool):
                part = slice(start, start := start + len(list(run)))
                yield keyed if is_keyed else unnamed, Drafts._make(each[part] for each in drafts)


def keyed_thread() -> Thread:
    return Thread(Export("table"), holds_many=True)


def _with_text(lots: Iterator[_Lot], account: Account) -> Iterator[_Lot]:
    """The rows that have words, each with the key of its conversation."""
    conversation = ""
    for lines, cells in lots:
        if "conversation" in cells:
            # Merged cells are saved with their value on the first row alone.
            keys = _each_once(key_of, cells["conversation"])
            cells["conversation"] = [conversation := key or conversation for key in keys]
        if not all(cells["text"]) or any(map(str.isspace, cells["text"])):
            rows = zip(cells["text"], cells.get("earlier", repeat("")), strict=False)
            kept = [bool(text.strip() or earlier) for text, earlier in rows]
            if empty := kept.count(False):
                account.left_out[EMPTY] += empty
            lines, cells = _only(kept, (lines, cells))
        if lines:
            yield lines, cells


def _only(kept: Sequence[bool], lot: _Lot) -> _Lot:
    lines, cells = lot
    return list(compress(lines, kept)), {n: list(compress(c, kept)) for n, c in cells.items()}


def _each_once(convert: Callable[[Any], Any], cells: Sequence[Any]) -> list[Any]:
    converted = {cell: convert(cell) for cell in set(cells)}
    return list(map(converted.__getitem__, cells))


def _by_row(lot: _Lot) -> Iterator[tuple[int, dict[str, Any]]]:
    lines, cells = lot
    for line, *row in zip(lines, *cells.values(), strict=True):
        yield line, dict(zip(cells, row, strict=True))


def _note_omissions(file: InputFile, times: Tally, authors: Tally, account: Account) -> None:
    note_unread_times(file, times, account)
    if authors.count:
        account.notices.append(
            f"{file.name}, line {authors.first}: the author is missing. "
            f'{counted(authors.count, "message")} read as from "{NO_AUTHOR}".'
        )


def _lots(file: InputFile, options: ReadOptions, account: Account) -> Iterator[_Lot]:
    """The table's rows, with the author's fields holding whoever wrote each."""
    start = preview(file, options.encoding)
    if (header := find_header(start, SCHEMA, options)) is None:
        raise header_error(file, start, SCHEMA, options)
    sample = first_rows(start, header.separator, header.last_line, len(header.cells))
    unused = unused_fields(file, header, sample, options.columns)
    is_directed = any(name in header.columns for name in DIRECTIONS)
    unused |= set() if is_directed else {"contact"}
    keys = [name for name in _KEYS if name in header.columns and name not in unused]

    def lots() -> Iterator[_Lot]:
        for lines, columns in table_columns(file, SCHEMA, options, account):
            cells = {name: column for name, column in columns.items() if name not in unused}
            if "forwarded" in cells:
                title = header.cells[header.columns["forwarded"]]
                cells["forwarded"] = [forward_flag(title, cell) for cell in cells["forwarded"]]
            cells |= {name: _each_once(as_typed, cells[name]) for name in keys}
            is_rounded = any(None in cells[name] for name in keys)
            yield _unrounded(file, (lines, cells), account) if is_rounded else (lines, cells)

    if not is_directed:
        yield from lots()
        return
    rows = (row for lot in lots() for row in _by_row(lot))
    signed = with_writers(file, header, rows, options.columns, account)
    for lot in lots_of(signed, lambda row: sum(map(len, row[1].values()))):
        names = set().union(*(row for _, row in lot))
        yield [line for line, _ in lot], {n: [row.get(n) for _, row in lot] for n in names}


def _unrounded(file: InputFile, lot: _Lot, account: Account) -> _Lot:
    """Report the keys that lost digits. They would make two people, or two chats, one."""
    kept = []
    for line, row in _by_row(lot):
        lost = {name for name, cell in row.items() if cell is None}
        is_unsigned = lost.intersection(_PEOPLE) and not any(map(row.get, _PEOPLE))
        kept.append(not (is_unsigned or lost & {"conversation", "contact"}))
        if lost:
            report = account.problem if kept[-1] else account.bad_row
            report(file.error(ROUNDED, ROUNDED_REMEDY, line))
    lines, cells = _only(kept, lot)
    return lines, {name: [cell or "" for cell in column] for name, column in cells.items()}


def _extras(
    file: InputFile, lines: Sequence[int], cells: dict[str, Sequence[Any]], account: Account
) -> list[dict[str, Any]]:
    def extras(line: int, row: dict[str, str]) -> dict[str, Any]:
        return extras_in_cells(
            row, lambda slip: account.problem(file.error(str(slip), "Correct the cell", line))
        )

    given = {name: column for name, column in cells.items() if name in EXTRA_FIELDS}
    return [extras(*each) for each in _by_row((lines, given))] if given else []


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
