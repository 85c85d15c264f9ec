"""The rows of a Parquet file, a few at a time."""

import io
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

from redshank.extras import ExtraError, install_command, require_extra
from redshank.readers import limits
from redshank.readers.decoding import seekable_copy
from redshank.readers.files import InputFile
from redshank.readers.floats import float_text
from redshank.readers.streams import CHUNK, ExpansionError

_ROWS_AT_ONCE = 256


def is_parquet(file: InputFile) -> bool:
    return file.head.startswith(b"PAR1") and b"\0" in file.head


class ParquetTable:
    """An open Parquet file and its columns' `names`. Tell `count` the size of what is unpacked."""

    def __init__(self, file: InputFile, packed: IO[bytes]) -> None:
        try:
            require_extra("parquet")
        except ExtraError:  # As this file's problem, it is listed and the others are still read.
            remedy = f"Run {install_command('parquet')} in a checkout"
            raise file.error('is Parquet, which needs the "parquet" extra', remedy) from None
        from pyarrow.parquet import ParquetFile

        self._file, self._packed = file, packed
        self._left = max(limits.FREE_EXPANSION, limits.MAX_EXPANSION * packed.seek(0, io.SEEK_END))
        with self._noting_damage():
            table = ParquetFile(packed)
            groups = map(table.metadata.row_group, range(table.num_row_groups))
            size = max(table.metadata.num_rows, sum(group.total_byte_size for group in groups))
            self.names: list[str] = table.schema_arrow.names
            self._flat = {column.path for column in table.schema}
        if size > self._left:
            raise ExpansionError.of(file.name)

    def rows(self, columns: Sequence[str], ids: Collection[str]) -> Iterator[tuple[Any, ...]]:
        """Other columns, such as images, are never read. `ids` are those that hold no prose."""
        from pyarrow.parquet import ParquetFile

        if twice := next((name for name in columns if self.names.count(name) > 1), None):
            raise self._file.error(f'has two columns named "{twice}"', "Rename or drop one")
        # A value that many rows share is then held once, however long it is.
        flat = [name for name in columns if name in self._flat]
        decoders = [_id if name in ids else _prose for name in columns]
        with self._noting_damage():
            table = ParquetFile(
                self._packed, read_dictionary=flat, pre_buffer=False, buffer_size=CHUNK
            )
            for batch in table.iter_batches(_ROWS_AT_ONCE, columns=columns, use_threads=False):
                yield from zip(*map(_values, batch.columns, decoders), strict=True)

    def count(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise ExpansionError.of(self._file.name)

    @contextmanager
    def _noting_damage(self) -> Iterator[None]:
        import pyarrow

        try:
            yield
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError):
            raise self._file.error("is damaged or cut short", "Copy or save it again") from None


@contextmanager
def parquet_table(file: InputFile) -> Iterator[ParquetTable]:
    with seekable_copy(file) as packed:
        yield ParquetTable(file, packed)


def _prose(value: bytes) -> str:
    return value.decode(errors="replace")


def _id(value: bytes) -> str:
    """Text, or else hexadecimal, since two raw UUIDs must never read as one."""
    text = value.decode(errors="surrogateescape")
    return text if text.isprintable() and text == text.strip() else value.hex()


def _values(column: Any, decode: Callable[[bytes], str]) -> list[Any]:
    import pyarrow

    if pyarrow.types.is_dictionary(column.type):
        used = column.indices.dictionary_encode()
        values = _values(column.dictionary.take(used.dictionary), decode)
        return [None if at is None else values[at] for at in used.indices.to_pylist()]
    # Python's own times have no nanoseconds, and on Windows no names for zones.
    if pyarrow.types.is_timestamp(column.type):
        zone = "Z" if column.type.tz else ""
        moments = column.cast(pyarrow.timestamp("us"), safe=False).to_pylist()
        return [moment and moment.isoformat() + zone for moment in moments]
    if pyarrow.types.is_floating(column.type):
        # A float of 32 bits holds no more than the first seven digits of a phone number.
        bits = {16: 11, 32: 24, 64: 53}[column.type.bit_width]
        return [
            float_text(value, bits) if value and abs(value) >= 2**bits else value
            for value in column.to_pylist()
        ]
    return [decode(value) if isinstance(value, bytes) else value for value in column.to_pylist()]
