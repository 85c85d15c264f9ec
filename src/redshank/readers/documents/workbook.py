"""Documents as the rows of an Excel workbook. Each sheet is read as a table."""

from collections.abc import Iterator
from dataclasses import replace

from redshank.readers.base import Format
from redshank.readers.documents.format import Listing
from redshank.readers.documents.table import SCHEMA, Table
from redshank.readers.files import InputFile
from redshank.readers.workbooks import is_workbook, tables_in


class Workbook(Format[Listing]):
    name = "xlsx"

    def recognises(self, file: InputFile, start: str) -> bool:
        return is_workbook(file)

    def read(self, file: InputFile) -> Iterator[Listing]:
        table = Table(replace(self.options, encoding="utf-8"), self.account)
        for sheet in tables_in(file, SCHEMA, self.options, self.account):
            yield from table.read(sheet)
