"""The sheets of an Excel workbook, each as the tab-separated text of a table."""

import csv
import io
import re
import warnings
import zipfile
from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime, time
from functools import cache
from itertools import chain, islice
from typing import Any, NamedTuple

from redshank.errors import InputError
from redshank.readers import limits
from redshank.readers.account import Account
from redshank.readers.decoding import without_surrogates
from redshank.readers.files import InputFile
from redshank.readers.floats import float_text
from redshank.readers.hyperlinks import Links, link_formula, links_in, with_target
from redshank.readers.options import ReadOptions
from redshank.readers.streams import CHUNK, ExpansionError, tapped
from redshank.readers.tables import Header

_MAX_ROWS = 1_048_576  # Excel's own limit.

# In an author, an id or a time, a target would spoil the value. None is any other column.
_LINKED_FIELDS = ("text", "title", "phone", "email", None)

_REAL_FORMULA = re.compile(r"[A-Z]\$?\d|[A-Z]\(|^=[(+-]*\d[\d.+*/()-]*$")


def is_workbook(file: InputFile) -> bool:
    return file.head.startswith(b"PK") and (b"xl/" in file.head or file.suffix == ".xlsx")


class Sheet(NamedTuple):
    """One sheet as tab-separated `text`. Its `name` runs on from the workbook's."""

    name: str
    text: str
    links: Links

    def as_file(self, book: InputFile, header: Header | None = None) -> InputFile:
        """The sheet as a UTF-8 file. With its `header`, a cell that is a link says where to."""
        content = (self._with_links(header) if header and self.links else self.text).encode()
        stream = tapped(io.BytesIO(content))
        return replace(book, name=self.name, head=content[:CHUNK], stream=stream)

    def row_starts(self) -> Sequence[int]:
        """The line of `text` on which each row starts, since a cell can span lines."""
        csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_LENGTH))
        lines = (line[0] for line in re.finditer(r"[^\r\n]*(?:\r\n?|\n)", self.text))
        reader = csv.reader(lines, delimiter="\t")
        return array("Q", chain([1], (reader.line_num + 1 for _ in reader)))

    def _with_links(self, header: Header) -> str:
        fields = {at: name for name, at in header.columns.items()}
        csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_LENGTH))
        reader = csv.reader(io.StringIO(self.text, newline=""), delimiter="\t")
        text = io.StringIO()
        writer = csv.writer(text, delimiter="\t")
        for number, cells in enumerate(reader):
            for at, cell in enumerate(cells if reader.line_num > header.last_line else ()):
                target, field = self.links.get((number, at)), fields.get(at)
                if target and field == "url":
                    cells[at] = target
                elif target and field in _LINKED_FIELDS:
                    cells[at] = with_target(cell, without_surrogates(target))
            writer.writerow(cells)
        return text.getvalue()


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


def sheets_in(file: InputFile, *, with_midnight: bool = False) -> list[Sheet]:
    """Each sheet that has any cell filled.

    A cell at midnight is a date alone, unless `with_midnight` is set and the cell shows its hour.
    """
    import openpyxl

    content = file.read_all()
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        unpacked = sum(member.file_size for member in archive.filelist)
        methods = {member.compress_type for member in archive.filelist}
    if unpacked > max(limits.FREE_EXPANSION, limits.MAX_EXPANSION * len(content)):
        raise ExpansionError.of(file.name)
    damaged = file.error("is not a workbook that can be read", "Save it again as .xlsx or CSV")
    if methods - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise damaged
    sheets = []
    results = cache(
        lambda: openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    )
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles and other things we skip.
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True)
            for sheet in book.worksheets:
                links = links_in(sheet)
                rows = _with_results(sheet, results, links)
                if (text := _as_text(file, rows, with_midnight)).strip():
                    sheets.append(Sheet(f"{file.name}/{sheet.title}", text, links))
    except InputError:
        raise
    except Exception:  # openpyxl lets every kind of error out of a damaged file.
        raise damaged from None
    return sheets


def _rows(sheet: Any) -> Iterator[tuple[Any, ...]]:
    sheet.reset_dimensions()  # Some programs record a wrong size, which would cut the sheet short.
    yield from sheet.iter_rows()


def _with_results(
    sheet: Any, results: Callable[[], Any], links: Links
) -> Iterator[tuple[Any, ...]]:
    """openpyxl gives formulas or their results, so a sheet with a formula is read twice."""
    computed = None
    for index, row in enumerate(_rows(sheet)):
        if computed is None and any(cell.data_type == "f" for cell in row):
            computed = islice(_rows(results()[sheet.title]), index, None)
        for at, cell in enumerate(row if computed else ()):
            if cell.data_type == "f" and (link := link_formula(cell.value)):
                links[index, at] = link[0]
        yield row if computed is None else tuple(map(_result, row, next(computed)))


def _result(written: Any, computed: Any) -> Any:
    """Text such as `=) see you` is stored as a formula, with no result or with `#NAME?`."""
    failed = computed.value == "#NAME?" or (computed.value is None and computed.data_type == "n")
    if not isinstance(written.value, str):
        return computed
    # Some libraries save 0 as the result of every formula.
    unworked = computed.value == 0 and not _REAL_FORMULA.search(written.value)
    return written if failed or unworked else computed


def _as_text(file: InputFile, rows: Iterator[tuple[Any, ...]], with_midnight: bool) -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t")
    for number, row in enumerate(rows, 1):
        writer.writerow(cell_text(_value(cell, with_midnight)) for cell in row)
        if number > _MAX_ROWS or text.tell() > limits.MAX_WHOLE_FILE:
            problem = f"has a sheet of over {_MAX_ROWS:,} rows or {limits.MAX_WHOLE_FILE:,} letters"
            raise file.error(problem, "Split it, or give JSON Lines, which can be of any size")
    return without_surrogates(text.getvalue())


def _value(cell: Any, with_midnight: bool) -> object:
    value = cell.value
    if cell.data_type == "f" and (link := link_formula(value)):  # One saved with no result.
        return link[1] or link[0]
    if isinstance(value, datetime) and value.time() == time():
        return value if with_midnight and "h" in cell.number_format.lower() else value.date()
    return value


def cell_text(value: object) -> str:
    if value != value:  # pandas has NaN for an empty cell.
        return ""
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, float):
        return float_text(value)
    # Excel stores the carriage return of a pasted line break as this escape.
    return "" if value is None else str(value).replace("_x000D_", "")
