"""A chat as the rows of an Excel workbook. Each sheet is read as a table."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext

from redshank.readers.chats.drafts import Draft, Drafts, Thread, placed
from redshank.readers.chats.extractions import Phone
from redshank.readers.chats.format import ExportFormat, title_of
from redshank.readers.chats.lookalikes import is_chat_log, is_chat_table
from redshank.readers.chats.table import SCHEMA, table_drafts
from redshank.readers.chats.tool_layouts import find_layout
from redshank.readers.chats.tool_tables import ToolTable, tool_drafts
from redshank.readers.files import InputFile, noting_failure
from redshank.readers.options import ReadOptions
from redshank.readers.streams import CHUNK
from redshank.readers.tables import find_header, header_error, label_of, nearest_header
from redshank.readers.workbooks import Sheet, is_workbook, leave_out, sheet_options, sheets_in
from redshank.records import Message


class ChatWorkbook(ExportFormat):
    name = "xlsx"
    order = 100

    _given: Sequence[Sheet] = ()

    def recognises(self, file: InputFile, start: str) -> bool:
        return is_workbook(file)

    def drafts(self, file: InputFile) -> Iterator[tuple[Thread, Draft | Drafts]]:
        with (
            nullcontext(self._given)
            if self._given
            else sheets_in(file, with_midnight=True) as sheets
        ):
            yield from self._drafts(file, sheets)

    def _drafts(
        self, file: InputFile, sheets: Sequence[Sheet]
    ) -> Iterator[tuple[Thread, Draft | Drafts]]:
        options = sheet_options(self.options)
        phone = Phone(ToolTable.name)
        layouts = {sheet.name: find_layout(sheet.text, options) for sheet in sheets}
        headers = [
            (
                sheet,
                found[1]
                if (found := layouts[sheet.name])
                else find_header(sheet.text, SCHEMA, options),
            )
            for sheet in sheets
        ]
        tables = [(sheet, header) for sheet, header in headers if header]
        refusals, chats = [], 0
        for sheet in (sheet for sheet, header in headers if header is None):
            error = header_error(sheet.as_file(file), sheet.text, SCHEMA, options)
            if is_unread_chat(sheet, options, needs_times=False):
                self.account.bad_file(error)
                chats += 1
            else:
                refusals.append(error)
        leave_out(refusals, not (tables or chats), self.account)
        for sheet, header in tables:
            table, starts = sheet.as_file(file, header), sheet.row_starts
            title = title_of(file) + (f"/{table.path.name}" if len(tables) > 1 else "")
            self.origin = self.origin_in(table, "row")
            with noting_failure(table.name, self.account):
                for thread, draft in (
                    tool_drafts(table, phone, options, self.account)
                    if layouts[sheet.name]
                    else table_drafts(table, title, options, self.account)
                ):
                    yield thread, placed(draft, starts)

    def read_sheets(self, file: InputFile, sheets: Sequence[Sheet]) -> Iterator[Message]:
        """Read some of the workbook's sheets."""
        self._given = sheets
        try:
            return self.read(file)
        finally:
            self._given = ()


def is_unread_chat(sheet: Sheet, options: ReadOptions, *, needs_times: bool = True) -> bool:
    """Whether a sheet that lacks a chat's required columns looks like a chat all the same."""
    start = sheet.text[:CHUNK]
    header = nearest_header(start, SCHEMA, options)
    fields = set(header.columns) if header else set()
    if "text" in fields and fields & {"conversation", "to", "reply_to"}:
        return True
    is_listing = header and {label_of(cell) for cell in header.cells} & {"title", "price", "url"}
    return not is_listing and (
        is_chat_table(start, needs_times=needs_times) or is_chat_log(start.replace('"', ""))
    )
