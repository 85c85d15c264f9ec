"""A chat as a Parquet table, which is read as the same table in text would be."""

import csv
import io
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import IO, Any

from redshank.readers import limits
from redshank.readers.chats.drafts import Draft, Thread
from redshank.readers.chats.format import ExportFormat, title_of
from redshank.readers.chats.table import SCHEMA, table_drafts
from redshank.readers.decoding import seekable_copy
from redshank.readers.files import InputFile
from redshank.readers.streams import CHUNK, ExpansionError, tapped
from redshank.readers.tables import find_header, header_error
from redshank.readers.workbooks import cell_text

_ROWS_AT_ONCE = 256


class Parquet(ExportFormat):
    name = "parquet"

    def recognises(self, file: InputFile, start: str) -> bool:
        return file.head.startswith(b"PAR1") and b"\0" in file.head

    def drafts(self, file: InputFile) -> Iterator[tuple[Thread, Draft]]:
        import pyarrow

        options = replace(self.options, encoding="utf-8")
        with tempfile.TemporaryFile() as text:
            with seekable_copy(file) as packed:
                try:
                    self._write_text(file, packed, text)
                except (pyarrow.ArrowException, OSError, ValueError, OverflowError):
                    raise file.error("is damaged or cut short", "Copy or save it again") from None
            text.seek(0)
            head = text.read(CHUNK)
            table = replace(file, head=head, stream=tapped(text, start=head))
            yield from table_drafts(table, title_of(file), options, self.account)

    def _write_text(self, file: InputFile, packed: IO[bytes], text: IO[bytes]) -> None:
        """The columns that hold a message's fields. Others, such as images, are never read."""
        from pyarrow.parquet import ParquetFile

        budget = max(limits.FREE_EXPANSION, limits.MAX_EXPANSION * packed.seek(0, io.SEEK_END))
        table = ParquetFile(packed)
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        if max(table.metadata.num_rows, sum(group.total_byte_size for group in groups)) > budget:
            raise ExpansionError.of(file.name)
        names = _as_text([table.schema_arrow.names])
        if (header := find_header(names, SCHEMA, self.options)) is None:
            raise header_error(file, names, SCHEMA, self.options)
        columns = [header.cells[at] for at in header.columns.values()]
        text.write(_as_text([columns]).encode())
        # A value that many rows share is then held once, however long it is.
        flat = [column.path for column in table.schema if column.path in columns]
        table = ParquetFile(packed, read_dictionary=flat, pre_buffer=False, buffer_size=CHUNK)
        for batch in table.iter_batches(_ROWS_AT_ONCE, columns=columns, use_threads=False):
            for row in zip(*map(_values, batch.columns), strict=True):
                text.write(_as_text([row]).encode())
                if text.tell() > budget:
                    raise ExpansionError.of(file.name)


def _values(column: Any) -> list[Any]:
    import pyarrow

    if pyarrow.types.is_dictionary(column.type):
        used = column.indices.dictionary_encode()
        values = _values(column.dictionary.take(used.dictionary))
        return [None if at is None else values[at] for at in used.indices.to_pylist()]
    # Python's own times have no nanoseconds, and on Windows no names for zones.
    if pyarrow.types.is_timestamp(column.type):
        zone = "Z" if column.type.tz else ""
        moments = column.cast(pyarrow.timestamp("us"), safe=False).to_pylist()
        return [moment and moment.isoformat() + zone for moment in moments]
    return [
        value.decode(errors="replace") if isinstance(value, bytes) else value
        for value in column.to_pylist()
    ]


def _as_text(rows: Sequence[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter="\t").writerows(map(cell_text, row) for row in rows)
    return text.getvalue()
