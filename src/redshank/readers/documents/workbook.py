"""Documents as the rows of an Excel workbook. Each sheet is read as a table."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, time

from redshank.errors import InputError
from redshank.readers import limits
from redshank.readers.base import Format
from redshank.readers.decoding import without_surrogates
from redshank.readers.documents.format import Listing
from redshank.readers.documents.table import SCHEMA, Table
from redshank.readers.files import InputFile
from redshank.readers.streams import CHUNK, ExpansionError, tapped
from redshank.readers.tables import find_header, header_error

_MAX_ROWS = 1_048_576  # Excel's own limit.


class Workbook(Format[Listing]):
    name = "xlsx"

    def recognises(self, file: InputFile, start: str) -> bool:
        return file.head.startswith(b"PK") and (b"xl/" in file.head or file.suffix == ".xlsx")

    def read(self, file: InputFile) -> Iterator[Listing]:
        table = Table(replace(self.options, encoding="utf-8"), self.account)
        sheets = _sheets(file)
        refusals = []
        for title, text in sheets.items():
            content = text.encode()
            stream = tapped(io.BytesIO(content))
            sheet = replace(file, name=f"{file.name}/{title}", head=content[:CHUNK], stream=stream)
            if find_header(text, SCHEMA, self.options):
                yield from table.read(sheet)
            else:
                refusals.append(header_error(sheet, text, SCHEMA, self.options))
        if refusals and len(refusals) == len(sheets):
            raise refusals[0]
        for refusal in refusals:
            self.account.left_out["sheet"] += 1
            self.account.notices.append(f"{refusal.file}: {refusal.problem}, and was left out.")


def _sheets(file: InputFile) -> dict[str, str]:
    """Each sheet that has any cell filled, as tab-separated text."""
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
    sheets = {}
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles and other things we skip.
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            for sheet in book.worksheets:
                # Some programs record a wrong size, which would cut the sheet short.
                sheet.reset_dimensions()
                if (text := _as_text(file, sheet.iter_rows(values_only=True))).strip():
                    sheets[sheet.title] = text
    except InputError:
        raise
    except Exception:  # openpyxl lets every kind of error out of a damaged file.
        raise damaged from None
    return sheets


def _as_text(file: InputFile, rows: Iterator[tuple[object, ...]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t")
    for number, row in enumerate(rows, 1):
        writer.writerow(map(_cell, row))
        if number > _MAX_ROWS or text.tell() > limits.MAX_WHOLE_FILE:
            problem = f"has a sheet of over {_MAX_ROWS:,} rows or {limits.MAX_WHOLE_FILE:,} letters"
            raise file.error(problem, "Split it, or give JSON Lines, which can be of any size")
    return without_surrogates(text.getvalue())


def _cell(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    # Excel stores the carriage return of a pasted line break as this escape.
    return "" if value is None else str(value).replace("_x000D_", "")
