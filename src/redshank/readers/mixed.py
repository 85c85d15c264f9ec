"""Reading documents and chats together, and telling which a file holds."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

from redshank.errors import InputError
from redshank.readers import ReadOptions, chat_formats
from redshank.readers.base import Format
from redshank.readers.chats import table as chat_table
from redshank.readers.chats import unsupported
from redshank.readers.chats.columns import DIRECTIONS
from redshank.readers.chats.format import ChatFormat
from redshank.readers.chats.keys import Keys, RemoteParser
from redshank.readers.chats.lookalikes import has_bubbles, is_chat_log, visible_text
from redshank.readers.chats.parquet import opening
from redshank.readers.chats.store import Store
from redshank.readers.chats.tool_layouts import find_layout
from redshank.readers.chats.workbook import ChatWorkbook, is_unread_chat
from redshank.readers.columnar import ParquetTable
from redshank.readers.decoding import preview, seekable_copy
from redshank.readers.documents import Listing
from redshank.readers.documents.document_lines import DocumentLines
from redshank.readers.documents.format import HEADERS
from redshank.readers.documents.reading import ListingReading
from redshank.readers.documents.table import SCHEMA
from redshank.readers.documents.workbook import DocumentWorkbook
from redshank.readers.files import InputFile
from redshank.readers.streams import tapped
from redshank.readers.tables import find_header, label_of
from redshank.readers.workbooks import Sheet, sheets_in
from redshank.records import Message, Source

_MESSAGE_FIELDS = tuple(chat_table.SCHEMA.headers)
_ONLY_IN_CHATS = {*DIRECTIONS, "to"}
_EITHER_KIND = ("jsonl", "csv", "xlsx", "parquet")


class MixedReading(ListingReading[Listing | Message]):
    """The documents and the chat messages in `paths`. A format such as `chat-csv` names a chat."""

    noun = "record"
    column_names = tuple(dict.fromkeys((*HEADERS, *_MESSAGE_FIELDS)))
    remote_parser: RemoteParser | None = None

    def formats(self) -> Sequence[Format[Any]]:
        store = Store(self.account, Keys(self.account, self.remote_parser))
        inner = chat_formats(_for_chats(self.options), self.account, store)
        chats = [_Chats(each, self) for each in inner]
        documents = self.document_formats()
        for format_ in documents:
            if isinstance(format_, DocumentLines):
                format_.takes_entities = True
        # Pages and workbooks come first, since their text may quote a chat.
        containers = [each for each in documents if each.name in ("xlsx", "warc", "mhtml", "html")]
        return [*containers, *chats, *(each for each in documents if each not in containers)]

    def refusal(self, file: InputFile, start: str) -> InputError | None:
        return super().refusal(file, start) or unsupported.refusal(file, start)

    def __iter__(self) -> Iterator[tuple[Listing | Message, Source]]:
        for record, source in super().__iter__():
            self.account.found["message" if isinstance(record, Message) else "document"] += 1
            yield record, source
        del self.account.found[self.noun]

    def read_file(
        self, file: InputFile, formats: Sequence[Format[Listing | Message]]
    ) -> Iterator[tuple[Listing | Message, Source]]:
        # A whole chat read as one document would link everyone who spoke in it.
        if not self.options.format:
            start = preview(file, self.options.encoding)
            name = next((each.name for each in formats if each.recognises(file, start)), None)
            if error := _unread_chat(file, name, start):
                remedy = f"{error.remedy}, or if it is one document use --format {name}"
                raise InputError(error.file, error.problem, remedy, error.place)
            if name == "xlsx":
                formats = [_Sheets(self, formats)]
            if name == "chat-parquet":
                yield from self._read_parquet(file, formats)
                return
        yield from super().read_file(file, formats)

    def _read_parquet(
        self, file: InputFile, formats: Sequence[Format[Listing | Message]]
    ) -> Iterator[tuple[Listing | Message, Source]]:
        """Its columns are named at its end, so its start cannot tell what it holds."""
        with seekable_copy(file) as copy:
            if not _is_chat_table(opening(ParquetTable(file, copy)), self.options):
                formats = [each for each in formats if each.name != "chat-parquet"]
            copy.seek(0)
            yield from super().read_file(replace(file, stream=tapped(copy)), formats)


def _unread_chat(file: InputFile, format_: str | None, start: str) -> InputError | None:
    """For a chat that would pass for one document."""
    if format_ == "text":
        return unsupported.log_refusal(file, start)
    if format_ != "html":
        return None
    if has_bubbles(start) and is_chat_log(visible_text(start)):
        problem = "looks like a chat export in HTML, which cannot be read"
        return unsupported.page_refusal(file, start) or file.error(
            problem, "Export it as JSON or CSV"
        )
    return unsupported.page_refusal(file, start)


def _with_columns(options: ReadOptions, fields: Collection[str]) -> ReadOptions:
    return replace(options, columns={n: at for n, at in options.columns.items() if n in fields})


def _for_chats(options: ReadOptions) -> ReadOptions:
    return _with_columns(options, _MESSAGE_FIELDS)


def _is_chat_table(start: str, options: ReadOptions) -> bool:
    """A listing can name its author too, but it belongs to no conversation."""
    chat = find_header(start, chat_table.SCHEMA, _for_chats(options))
    if chat is None:
        return False
    if options.columns.keys() - HEADERS.keys() or chat.columns.keys() & _ONLY_IN_CHATS:
        return True
    header = find_header(start, SCHEMA, options)
    fields = header.columns.keys() & {"title", "url", "location"} if header else set()
    if "conversation" in chat.columns:
        # An advert with a title may well have a `room`, or be in a `thread`.
        label = label_of(chat.cells[chat.columns["conversation"]])
        return "title" not in fields or label.startswith(("conv", "chat"))
    return not fields


class _Sheets(Format[Listing | Message]):
    """A workbook, with each sheet read as what it is."""

    name = "xlsx"

    def __init__(self, reading: MixedReading, formats: Sequence[Format[Any]]) -> None:
        super().__init__(reading.options, reading.account)
        inner = (each.inner for each in formats if isinstance(each, _Chats))
        self._chats = next(each for each in inner if isinstance(each, ChatWorkbook))
        options = _with_columns(self.options, HEADERS)
        self._documents = DocumentWorkbook(options, self.account, reading.selectors)

    def recognises(self, file: InputFile, start: str) -> bool:
        return True

    def read(self, file: InputFile) -> Iterator[Listing | Message]:
        with sheets_in(file) as sheets:
            yield from self._read(file, sheets)

    def _read(self, file: InputFile, sheets: Sequence[Sheet]) -> Iterator[Listing | Message]:
        chats: list[Sheet] = []
        others: list[Sheet] = []
        for sheet in sheets:
            is_listing = find_header(sheet.text, SCHEMA, self._documents.options)
            is_chat = (
                _is_chat_table(sheet.text, self.options)
                or find_layout(sheet.text, self.options)
                or (not is_listing and is_unread_chat(sheet, self._chats.options))
            )
            (chats if is_chat else others).append(sheet)
        yield from self._documents.read_sheets(file, others, are_all=not chats)
        if chats:
            yield from self._chats.read_sheets(file, chats)


class _Chats(Format[Message]):
    """A chat format that leaves alone the listings that happen to name their author."""

    def __init__(self, inner: ChatFormat, reading: MixedReading) -> None:
        super().__init__(reading.options, reading.account)
        self.inner = inner
        name = f"chat-{inner.name}" if inner.name in _EITHER_KIND else inner.name
        vars(self).update(name=name, comes_in_parts=inner.comes_in_parts)

    def recognises(self, file: InputFile, start: str) -> bool:
        if not self.inner.recognises(file, start):
            return False
        if self.inner.name == "jsonl":
            return all(re.search(rf'"{key}"\s*:', start) for key in ("conversation", "author"))
        return self.inner.name != "csv" or _is_chat_table(start, self.options)

    def read(self, file: InputFile) -> Iterator[Message]:
        return self.inner.read(file)

    def finish(self) -> Iterator[tuple[Message, Source]]:
        return self.inner.finish()
