"""A list on disk, for a reader that must see a whole file before it can settle any row."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Generic, Self, TypeVar

from redshank.scratch import no_room

Item = TypeVar("Item")

_BLOCK = 1 << 16
_ITEM_SIZE = 30
_IN_MEMORY = 1 << 19


class Spool(Generic[Item]):
    """Append, then iterate as often as needed, in either direction. Strings must be encodable."""

    def __init__(self, kind: type[Item]) -> None:
        import msgspec

        self._encoder = msgspec.json.Encoder()
        self._decoder = msgspec.json.Decoder(kind)
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115 (closed by __exit__)
        self._blocks: list[tuple[int, int]] = []
        self._pending = bytearray()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._file.close()

    def append(self, item: Item) -> None:
        self._encoder.encode_into(item, self._pending, -1)
        self._pending += b"\n"
        if len(self._pending) > _BLOCK:
            self._blocks.append((self._file.seek(0, os.SEEK_END), len(self._pending)))
            self._file.write(self._pending)
            self._pending.clear()

    def __iter__(self) -> Iterator[Item]:
        for items in self._read(self._blocks):
            yield from items
        yield from self._decoder.decode_lines(self._pending)

    def __reversed__(self) -> Iterator[Item]:
        yield from reversed(self._decoder.decode_lines(self._pending))
        for items in self._read(reversed(self._blocks)):
            yield from reversed(items)

    def _read(self, blocks: Iterable[tuple[int, int]]) -> Iterator[list[Item]]:
        for offset, size in blocks:
            self._file.seek(offset)
            yield self._decoder.decode_lines(self._file.read(size))


class Lots:
    """Lists of plain values on disk, each written and read whole. Tuples come back as lists."""

    def __init__(self) -> None:
        import msgspec

        self._encode, self._decode = msgspec.msgpack.encode, msgspec.msgpack.decode
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115 (closed by __exit__)
        self._blocks: list[tuple[int, int]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._file.close()

    def append(self, lot: Sequence[Any]) -> None:
        try:
            start = self._file.seek(0, os.SEEK_END)
            self._blocks.append((start, self._file.write(self._encode(lot))))
            self._file.flush()
        except OSError as error:
            raise no_room(error.strerror) from None

    def __len__(self) -> int:
        return len(self._blocks)

    def __getitem__(self, index: int) -> list[Any]:
        start, size = self._blocks[index]
        self._file.seek(start)
        lot: list[Any] = self._decode(self._file.read(size))
        return lot

    def __iter__(self) -> Iterator[list[Any]]:
        return map(self.__getitem__, range(len(self)))


def lots_of(items: Iterable[Item], size_of: Callable[[Item], int]) -> Iterator[list[Item]]:
    """`items` in lists of bounded size, given the characters in each."""
    lot: list[Item] = []
    size = 0
    for item in items:
        lot.append(item)
        size += size_of(item) + _ITEM_SIZE
        if size > _BLOCK:
            yield lot
            lot, size = [], 0
    if lot:
        yield lot
