"""A chat as a Parquet table, which is read as the same table in text would be."""

import csv
import io
import os
import tempfile
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

from redshank.errors import InputError
from redshank.readers.chats.drafts import Draft, Drafts, Thread, placed
from redshank.readers.chats.format import ExportFormat, title_of
from redshank.readers.chats.table import SCHEMA, keyed_thread, table_drafts
from redshank.readers.columnar import ParquetTable, is_parquet, parquet_table
from redshank.readers.files import InputFile
from redshank.readers.streams import CHUNK, tapped
from redshank.readers.tables import find_header, header_error, label_of
from redshank.readers.workbooks import cell_text, sheet_options

_PROSE = ("text", "earlier")
_AUTHORS = {label_of(name) for name in SCHEMA.headers["author"]}
_DIRECTIONS = {label_of(name) for name in (*SCHEMA.headers["direction"], "sent", "is sent")}
_UNPLACED = "has no conversation", "Fill it in, or name another with --column conversation=HEADER"


class ChatParquet(ExportFormat):
    name = "parquet"
    order = 110

    @cached_property
    def _datasets(self) -> dict[tuple[str, frozenset[str]], Thread]:
        return {}

    def recognises(self, file: InputFile, start: str) -> bool:
        return is_parquet(file)

    def drafts(self, file: InputFile) -> Iterator[tuple[Thread, Draft | Drafts]]:
        if self.keys.is_repeat(file):
            return
        with tempfile.TemporaryFile() as text:
            with parquet_table(file) as table:
                names = opening(table)
                if (header := find_header(names, SCHEMA, self.options)) is None:
                    raise header_error(file, names, SCHEMA, self.options)
                # A rival for the author's column is kept, so that it is noticed.
                rivals = [at for at, name in enumerate(header.cells) if label_of(name) in _AUTHORS]
                places = dict.fromkeys([*header.columns.values(), *rivals])
                columns = [header.cells[at] for at in places]
                text.write(top := as_text(columns).encode())
                starts = array("Q", [len(top.splitlines()) + 1])
                ids = [
                    header.cells[at] for name, at in header.columns.items() if name not in _PROSE
                ]
                for number, row in enumerate(table.rows(columns, ids), 1):
                    line = as_text(row).encode()
                    table.count(len(line))
                    if _lacks_conversation(dict(zip(header.columns, row, strict=False))):
                        self.account.bad_row(InputError(file.name, *_UNPLACED, f"row {number}"))
                        line = b""
                    text.write(line)
                    starts.append(starts[-1] + len(line.splitlines()))
            text.seek(0)
            head = text.read(CHUNK)
            copy = replace(file, head=head, stream=tapped(text, start=head))
            options = sheet_options(self.options)
            keyed = self._dataset(file, table.names) if "conversation" in header.columns else None
            self.origin = self.origin_in(file, "row")
            for thread, draft in table_drafts(copy, title_of(file), options, self.account, keyed):
                yield thread, placed(draft, starts)

    def _dataset(self, file: InputFile, names: Sequence[str]) -> Thread:
        """A large table is saved as many files, perhaps in folders such as `day=2024-03-01`."""
        folder = next(parent for parent in file.path.parents if "=" not in parent.name)
        key = os.path.normpath(folder), frozenset(names)
        if key in self._datasets:
            self._datasets[key].in_parts = True
        return self._datasets.setdefault(key, keyed_thread())


def opening(table: ParquetTable) -> str:
    """The header as text, over the first cells of any column that may hold a direction."""
    names = [name for name in table.names if label_of(name) in _DIRECTIONS]
    rows = islice(table.rows(names, ()), 200) if names else ()
    cells = (dict(zip(names, row, strict=True)) for row in rows)
    return as_text(table.names) + "".join(as_text([*map(row.get, table.names)]) for row in cells)


def _lacks_conversation(row: dict[str, object]) -> bool:
    """In a sheet, such a row continues a merged cell. Here, the row above may be any chat's."""
    if "conversation" not in row or cell_text(row["conversation"]).strip():
        return False
    return bool(cell_text(row["text"]).strip())


def as_text(row: Sequence[object]) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter="\t").writerow(map(cell_text, row))
    return text.getvalue()
