"""A chat as the rows of an Excel workbook. Each sheet is read as a table."""

from collections.abc import Iterator
from dataclasses import replace

from redshank.readers.chats.drafts import Draft, Thread
from redshank.readers.chats.format import ExportFormat, title_of
from redshank.readers.chats.table import SCHEMA, table_drafts
from redshank.readers.files import InputFile
from redshank.readers.workbooks import is_workbook, tables_in


class Workbook(ExportFormat):
    name = "xlsx"

    def recognises(self, file: InputFile, start: str) -> bool:
        return is_workbook(file)

    def drafts(self, file: InputFile) -> Iterator[tuple[Thread, Draft]]:
        options = replace(self.options, encoding="utf-8")
        sheets = tables_in(file, SCHEMA, options, self.account, with_midnight=True)
        for sheet in sheets:
            title = title_of(file) + (f"/{sheet.path.name}" if len(sheets) > 1 else "")
            yield from table_drafts(sheet, title, options, self.account)
