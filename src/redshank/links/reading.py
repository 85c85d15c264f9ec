"""Reading documents and chats together, and telling which a file holds."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from redshank.errors import InputError
from redshank.readers import FORMATS, Account, ReadOptions
from redshank.readers.base import Format
from redshank.readers.chats import table as chat_table
from redshank.readers.chats import unsupported
from redshank.readers.chats.format import ChatFormat
from redshank.readers.chats.keys import Helper, Keys
from redshank.readers.chats.parquet import as_text
from redshank.readers.columnar import ParquetTable
from redshank.readers.decoding import preview, seekable_copy
from redshank.readers.documents import Listing
from redshank.readers.documents.document_lines import DocumentLines
from redshank.readers.documents.format import HEADERS
from redshank.readers.documents.reading import ListingReading
from redshank.readers.documents.table import SCHEMA
from redshank.readers.files import InputFile
from redshank.readers.streams import tapped
from redshank.readers.tables import find_header
from redshank.readers.workbooks import tables_in
from redshank.records import Message, Source

_MESSAGE_FIELDS = tuple(Message.__dataclass_fields__)
_EITHER_KIND = ("jsonl", "csv", "xlsx", "parquet")
_CHAT_PAGE = re.compile(r'class="(?:from_name|chatlog)')


class MixedReading(ListingReading[Listing | Message]):
    """The documents and the chat messages in `paths`. A format such as `chat-csv` names a chat."""

    noun = "record"
    column_names = tuple(dict.fromkeys((*HEADERS, *_MESSAGE_FIELDS)))
    helper: Helper | None = None

    def formats(self) -> Sequence[Format[Any]]:
        keys = Keys(self.account, helper=self.helper)
        options = _for_chats(self.options)
        chats = [_Chats(format_(options, self.account, keys), self) for format_ in FORMATS]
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

    def _read(
        self, file: InputFile, formats: Sequence[Format[Listing | Message]]
    ) -> Iterator[tuple[Listing | Message, Source]]:
        # A whole chat read as one document would link everyone who spoke in it.
        if not self.options.format:
            start = preview(file, self.options.encoding)
            name = next((each.name for each in formats if each.recognises(file, start)), None)
            may_be_chat = name == "text" or (name == "html" and _CHAT_PAGE.search(start))
            if may_be_chat and (error := unsupported.refusal(replace(file, named=False), start)):
                remedy = f"{error.remedy}, or if it is one document use --format {name}"
                raise InputError(error.file, error.problem, remedy, error.place)
            if name == "xlsx":
                content = file.read_all()
                if self._is_chat_workbook(replace(file, stream=tapped(io.BytesIO(content)))):
                    formats = [each for each in formats if each.name != "xlsx"]
                file = replace(file, stream=tapped(io.BytesIO(content)))
            if name == "chat-parquet":
                yield from self._read_parquet(file, formats)
                return
        yield from super()._read(file, formats)

    def _read_parquet(
        self, file: InputFile, formats: Sequence[Format[Listing | Message]]
    ) -> Iterator[tuple[Listing | Message, Source]]:
        """Its columns are named at its end, so its start cannot tell what it holds."""
        with seekable_copy(file) as copy:
            names = as_text(ParquetTable(file, copy).names)
            is_chat = find_header(names, chat_table.SCHEMA, _for_chats(self.options)) is not None
            if not is_chat or _has_listing_columns(names, self.options):
                formats = [each for each in formats if each.name != "chat-parquet"]
            copy.seek(0)
            yield from super()._read(replace(file, stream=tapped(copy)), formats)

    def _is_chat_workbook(self, file: InputFile) -> bool:
        try:
            sheets = tables_in(file, chat_table.SCHEMA, self.options, Account())
        except InputError:
            return False
        return any(
            not _has_listing_columns(preview(each, "utf-8"), self.options) for each in sheets
        )


def _for_chats(options: ReadOptions) -> ReadOptions:
    columns = {name: at for name, at in options.columns.items() if name in _MESSAGE_FIELDS}
    return replace(options, columns=columns)


def _has_listing_columns(start: str, options: ReadOptions) -> bool:
    header = None if "author" in options.columns else find_header(start, SCHEMA, options)
    return header is not None and bool(header.columns.keys() & {"title", "url", "location"})


class _Chats(Format[Message]):
    """A chat format that leaves alone the listings that happen to name their author."""

    def __init__(self, inner: ChatFormat, reading: MixedReading) -> None:
        super().__init__(reading.options, reading.account)
        self._inner = inner
        name = f"chat-{inner.name}" if inner.name in _EITHER_KIND else inner.name
        vars(self).update(name=name, comes_in_parts=inner.comes_in_parts)

    def recognises(self, file: InputFile, start: str) -> bool:
        if not self._inner.recognises(file, start):
            return False
        if self._inner.name == "jsonl":
            return all(re.search(rf'"{key}"\s*:', start) for key in ("conversation", "author"))
        return self._inner.name != "csv" or not _has_listing_columns(start, self.options)

    def read(self, file: InputFile) -> Iterator[Message]:
        return self._inner.read(file)

    def finish(self) -> Iterator[tuple[Message, Source]]:
        return self._inner.finish()
