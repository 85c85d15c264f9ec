"""Documents as the rows of an Excel workbook. Each sheet is read as a table."""

from collections.abc import Iterator, Sequence

from redshank.readers.documents.format import DocumentFormat, Listing
from redshank.readers.documents.table import SCHEMA, DocumentTable
from redshank.readers.files import InputFile, noting_failure
from redshank.readers.tables import find_header, header_error
from redshank.readers.workbooks import Sheet, is_workbook, leave_out, sheet_options, sheets_in


class DocumentWorkbook(DocumentFormat):
    name = "xlsx"
    order = 100

    def recognises(self, file: InputFile, start: str) -> bool:
        return is_workbook(file)

    def read(self, file: InputFile) -> Iterator[Listing]:
        with sheets_in(file) as sheets:
            yield from self.read_sheets(file, sheets)

    def read_sheets(
        self, file: InputFile, sheets: Sequence[Sheet], *, are_all: bool = True
    ) -> Iterator[Listing]:
        """Read `sheets`. Unless they `are_all` of the workbook's, none need hold documents."""
        options = sheet_options(self.options)
        tables, refusals = [], []
        for sheet in sheets:
            if header := find_header(sheet.text, SCHEMA, options):
                tables.append(sheet.as_file(file, header))
            else:
                refusals.append(header_error(sheet.as_file(file), sheet.text, SCHEMA, options))
        leave_out(refusals, are_all and not tables, self.account)
        for table in tables:
            with noting_failure(table.name, self.account):
                yield from DocumentTable(options, self.account, self.selectors).read(table)
