"""A list on disk, for a reader that must see a whole file before it can settle any row."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from typing import Generic, Self, TypeVar

Item = TypeVar("Item")

_BLOCK = 1 << 16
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

    def keeping(self, items: Iterable[Item]) -> Iterator[Item]:
        """Append each of `items` as it passes, which saves reading them back."""
        for item in items:
            self.append(item)
            yield item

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
