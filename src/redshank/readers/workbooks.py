"""The sheets of an Excel workbook, each as the tab-separated text of a table."""

import csv
import errno
import io
import re
import warnings
import zipfile
from array import array
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import accumulate, chain, repeat
from typing import IO

from redshank.errors import InputError, RedshankError
from redshank.readers import limits
from redshank.readers.account import Account
from redshank.readers.decoding import seekable_copy
from redshank.readers.files import InputFile
from redshank.readers.floats import float_text
from redshank.readers.hyperlinks import Links, with_target
from redshank.readers.options import ReadOptions
from redshank.readers.sheet_xml import Book, Row
from redshank.readers.spool import Lots, lots_of
from redshank.readers.streams import CHUNK, ExpansionError, Pieces, tapped
from redshank.readers.tables import Header

_MAX_ROWS = 1_048_576  # Excel's own limit.

# In an author, an id or a time, a target would spoil the value. None is any other column.
_LINKED_FIELDS = ("text", "title", "phone", "email", None)

_MOST_GROWTH = 4  # A text that is stored once can fill any number of cells.
_BREAK = re.compile(r"\r\n?|\n")


def is_workbook(file: InputFile) -> bool:
    return file.head.startswith(b"PK") and (b"xl/" in file.head or file.suffix == ".xlsx")


@dataclass
class Sheet:
    """One sheet, whose rows are `parts` of `lots`. Its `name` runs on from the workbook's."""

    name: str
    lots: Lots
    parts: range
    links: Links

    @cached_property
    def text(self) -> str:
        """The start of the sheet as tab-separated text."""
        start = ""
        for piece in self._pieces():
            if len(start := start + piece) > CHUNK:
                break
        return start

    def as_file(self, book: InputFile, header: Header | None = None) -> InputFile:
        """The sheet as a UTF-8 file. With its `header`, a cell that is a link says where to."""
        stream = tapped(Pieces(map(str.encode, self._pieces(header))))
        return replace(book, name=self.name, head=self.text.encode()[:CHUNK], stream=stream)

    @cached_property
    def row_starts(self) -> Sequence[int]:
        """The line of the text on which each row starts, since a cell can span lines."""
        rows = ("\t".join(row) for part in self.parts for row in self.lots[part])
        heights = (1 + len(_BREAK.findall(r)) if "\n" in r or "\r" in r else 1 for r in rows)
        return array("Q", accumulate(heights, initial=1))

    def _pieces(self, header: Header | None = None) -> Iterator[str]:
        fields = {at: name for name, at in header.columns.items()} if header else {}
        linked = {row for row, _ in self.links if header and self._is_below(row, header)}
        done = 0
        for rows in map(self.lots.__getitem__, self.parts):
            for number, cells in enumerate(rows, done):
                for at, cell in enumerate(cells) if number in linked else ():
                    target = _BREAK.sub("", self.links.get((number, at), ""))
                    if target and fields.get(at) == "url":
                        cells[at] = target
                    elif target and fields.get(at) in _LINKED_FIELDS:
                        cells[at] = with_target(cell, target)
            done += len(rows)
            text = io.StringIO()
            csv.writer(text, delimiter="\t").writerows(rows)
            yield text.getvalue()

    def _is_below(self, row: int, header: Header) -> bool:
        return row < len(self.row_starts) and self.row_starts[row] > header.last_line


def sheet_options(options: ReadOptions) -> ReadOptions:
    """The options for reading a table that Redshank has itself written as text."""
    return replace(options, encoding="utf-8", multiline=True)


def leave_out(refusals: Sequence[InputError], is_all: bool, account: Account) -> None:
    """Name each sheet without the required columns. Raises InputError if no other is left."""
    if refusals and is_all:
        raise refusals[0]
    for refusal in refusals:
        account.left_out["sheet"] += 1
        account.notices.append(f"{refusal.file}: {refusal.problem}, and was left out.")


@contextmanager
def sheets_in(file: InputFile, *, with_midnight: bool = False) -> Iterator[list[Sheet]]:
    """Each sheet that has any cell filled, kept on disk.

    A cell at midnight is a date alone, unless `with_midnight` is set and the cell shows its hour.
    """
    with Lots() as lots:
        with seekable_copy(file) as content:
            sheets = _sheets(file, content, lots, with_midnight)
        yield sheets


def _sheets(file: InputFile, content: IO[bytes], lots: Lots, with_midnight: bool) -> list[Sheet]:
    with zipfile.ZipFile(content) as archive:
        unpacked = sum(member.file_size for member in archive.filelist)
        methods = {member.compress_type for member in archive.filelist}
    if unpacked > max(limits.FREE_EXPANSION, limits.MAX_EXPANSION * content.seek(0, io.SEEK_END)):
        raise ExpansionError.of(file.name)
    damaged = file.error("is not a workbook that can be read", "Save it again as .xlsx or CSV")
    if methods - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise damaged
    problem = f"has a sheet of over {_MAX_ROWS:,} rows, or far more text than its size suggests"
    too_large = file.error(problem, "Split it, or give JSON Lines, which can be of any size")
    sheets, room = [], max(limits.MAX_WHOLE_FILE, _MOST_GROWTH * unpacked)
    try:
        # The warnings are about styles and other things that we skip.
        with warnings.catch_warnings(action="ignore"), Book(file, content, with_midnight) as book:
            for title, rows, links in book.sheets():
                first, is_filled = len(lots), False
                for lot in lots_of(_as_text(rows, too_large), _size):
                    if (room := room - sum(map(_size, lot))) < 0:
                        raise too_large
                    is_filled = is_filled or any(map(str.strip, chain.from_iterable(lot)))
                    lots.append(lot)
                if is_filled:
                    sheets.append(
                        Sheet(f"{file.name}/{title}", lots, range(first, len(lots)), links)
                    )
    except Exception as error:  # openpyxl lets every kind of error out of a damaged file.
        is_full = type(error) is RedshankError or getattr(error, "errno", 0) == errno.ENOSPC
        raise (error if is_full or error is too_large else damaged) from None
    return sheets


def _size(cells: list[str]) -> int:
    return len(cells) + sum(map(len, cells))


def _as_text(rows: Iterator[Row], too_large: InputError) -> Iterator[list[str]]:
    """Every row's cells, with the empty rows that a workbook leaves out."""
    done = 0
    for number, values in rows:
        if max(number, done + 1) > _MAX_ROWS:
            raise too_large
        yield from repeat([], number - done - 1)
        yield [v if isinstance(v, str) and "_x" not in v else cell_text(v) for v in values]
        done = max(number, done + 1)


def cell_text(value: object) -> str:
    if value != value:  # pandas has NaN for an empty cell.
        return ""
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, float):
        return float_text(value)
    # Excel stores the carriage return of a pasted line break as this escape.
    return "" if value is None else str(value).replace("_x000D_", "")
