"""Reading documents: recognise each file, merge repeat saves, and give every document an id."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar, TypeVar

from redshank.errors import InputError
from redshank.readers.account import BAD_ROW
from redshank.readers.base import BaseReading, Format
from redshank.readers.documents.addresses import merged
from redshank.readers.documents.format import HEADERS, DocumentFormat, Listing
from redshank.readers.documents.plain import is_table
from redshank.readers.documents.selectors import SiteSelectors
from redshank.readers.documents.table import SCHEMA
from redshank.readers.files import InputFile
from redshank.readers.finding import formats_in, with_plug_ins
from redshank.readers.options import DEFAULT_OPTIONS, ReadOptions
from redshank.readers.tables import TABLE_SUFFIXES, header_error
from redshank.records import Source

Record = TypeVar("Record")

REPEAT_SAVE = "merged repeat save"

_UNREADABLE = {
    **dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers"), "Save it as .xlsx or CSV"),
    **dict.fromkeys((".pdf", ".doc", ".docx", ".odt", ".rtf"), "Save it as plain text"),
    **dict.fromkeys((".7z", ".rar", ".tar", ".tgz", ".bz2", ".xz", ".zst"), "Unpack it first"),
    ".webarchive": "Save the page as HTML",
}
# A browser keeps a page's frames, which hold other people's adverts, in a folder beside it.
_PAGE_PARTS = ("_files", "-Dateien", "_fichiers", "_archivos", "_bestanden", "_arquivos")


class ListingReading(BaseReading[Record]):
    """A reading whose records are, or include, listings."""

    noun = "document"
    column_names: ClassVar[Sequence[str]] = tuple(HEADERS)

    def __init__(
        self,
        paths: Iterable[str | os.PathLike[str]],
        options: ReadOptions = DEFAULT_OPTIONS,
        selectors: SiteSelectors | None = None,
    ) -> None:
        self.selectors = selectors or SiteSelectors()
        super().__init__(paths, options)

    def document_formats(self) -> list[DocumentFormat]:
        arguments = self.options, self.account, self.selectors
        return with_plug_ins(formats_in(__package__), DocumentFormat, self.account, *arguments)

    def refusal(self, file: InputFile, start: str) -> InputError | None:
        if file.path.name.startswith(("._", "~$")):  # macOS metadata, and Excel's lock files.
            return None
        if remedy := _UNREADABLE.get(file.suffix):
            return file.error(f"is a {file.suffix} file, which cannot be read", remedy)
        if file.suffix in (".xlsx", ".parquet", ".zip", ".warc", ".wacz", ".mhtml", ".mht"):
            problem = "is damaged, cut short or protected by a password"
            return file.error(problem, "Copy or save it again")
        if file.suffix in TABLE_SUFFIXES or is_table(start):
            return header_error(file, start, SCHEMA, self.options)
        is_json = start.lstrip().startswith(("{", "[")) and file.named
        if is_json or file.suffix in (".jsonl", ".ndjson"):
            remedy = 'Write one JSON object a line with "text", or use --column text=KEY'
            return file.error("holds no documents that can be read", remedy, 1)
        if file.named:
            remedy = (
                "Give JSON Lines, CSV, xlsx, Parquet, text, HTML, MHTML or WARC, or use --format"
            )
            return file.error("is in no known format", remedy)
        return None

    def __iter__(self) -> Iterator[tuple[Record, Source]]:
        ids = _Ids()
        for record, source, file, skipped in self._merged(super().__iter__()):
            if isinstance(record, Listing):
                name = ids.claim(record.id, file, skipped)
                record = record if name == record.id else replace(record, id=name)
                source = source if file == source.file else replace(source, file=file)
            yield record, source

    def read_file(
        self, file: InputFile, formats: Sequence[Format[Record]]
    ) -> Iterator[tuple[Record, Source]]:
        self._file = file.name
        self._bad_rows = self.account.left_out[BAD_ROW]
        if not file.named and _is_part_of_a_save(file):
            self.account.left_out["page part"] += 1
        else:
            yield from super().read_file(file, formats)

    def _merged(
        self, records: Iterator[tuple[Record, Source]]
    ) -> Iterator[tuple[Record, Source, str, int]]:
        """A page may be saved again in any later file, so all after the first page must wait."""
        waiting: list[tuple[Record, Source, str, int]] = []
        saves: dict[str, list[Listing]] = {}
        for record, source in records:
            bad_rows = self.account.left_out[BAD_ROW]
            item = record, source, self._file, bad_rows - self._bad_rows
            self._bad_rows = bad_rows
            if not isinstance(record, Listing):
                yield item
            elif record.address is not None and record.address in saves:
                saves[record.address].append(record)
                self.account.found[self.noun] -= 1
                self.account.found[REPEAT_SAVE] += 1
            elif record.address is not None or waiting:
                if record.address is not None:
                    saves[record.address] = [record]
                waiting.append(item)
            else:
                yield item
        for record, *rest in waiting:
            assert isinstance(record, Listing)
            for whole in merged(saves.pop(record.address)) if record.address else [record]:
                yield whole, *rest  # type: ignore[misc]


class DocumentReading(ListingReading[Listing]):
    """The documents in `paths`, in order, each with its source. `-` is standard input.

    A bad file or row never raises: see `problems` and `account` after iterating.

    Args:
        paths: Files, folders and archives.
        options: What the content does not settle, such as a table's columns.
        selectors: Where each site's pages keep their listings.
    """

    def formats(self) -> Sequence[Format[Listing]]:
        return self.document_formats()


class _Ids:
    """A file's own ids pass through. One that an earlier file has used gains `#FILE`."""

    def __init__(self) -> None:
        self._position = 0
        self._owners: dict[str, str | None] = {}

    def claim(self, given: str, file: str, skipped: int) -> str:
        # A bad row keeps its place, so that positions still match the user's rows.
        self._position += 1 + skipped
        name, owner = (given, file) if given else (str(self._position), None)
        while self._owners.setdefault(name, owner) != owner:
            name = f"{name}#{file}"
        return name


def _is_part_of_a_save(file: InputFile) -> bool:
    """A folder such as `case_files` is a page's only if `case.html` is there too."""
    if ".wacz/" in file.name:  # Its index repeats each page's text, sidebars and all.
        return file.suffix != ".warc"
    if not file.path.parent.name.endswith(_PAGE_PARTS):
        return False
    if file.disk_path != file.name:
        return file.path.stem.startswith("saved_resource")
    folder = Path(file.name).parent
    stem = next(folder.name.removesuffix(end) for end in _PAGE_PARTS if folder.name.endswith(end))
    return any((folder.parent / f"{stem}{suffix}").is_file() for suffix in (".html", ".htm"))
