"""Byte streams that count, hash and limit what passes through them."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

from redshank.errors import InputError
from redshank.readers.limits import FREE_EXPANSION, MAX_EXPANSION

CHUNK = 1 << 16


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class Pieces:
    """Bytes that are made as they are read. No piece may be empty."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces, self._piece = pieces, io.BytesIO()

    def read(self, size: int, /) -> bytes:
        if not (chunk := self._piece.read(size)):
            self._piece = io.BytesIO(next(self._pieces, b""))
        return chunk or self._piece.read(size)


class Tap(io.RawIOBase):
    """Gives `start` and then the rest of `stream`, showing each new chunk to `watch`."""

    def __init__(
        self, stream: Readable, watch: Callable[[bytes], None] | None = None, start: bytes = b""
    ) -> None:
        # A buffered `read` throws away what it had gathered if a packed file then breaks off.
        self._read: Callable[[int], bytes] = getattr(stream, "read1", stream.read)
        self._watch = watch
        self._start = start

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self._start:
            chunk, self._start = self._start[: len(buffer)], self._start[len(buffer) :]
        else:
            chunk = self._read(min(len(buffer), CHUNK))
            if self._watch:
                self._watch(chunk)
        buffer[: len(chunk)] = chunk
        return len(chunk)


def tapped(
    stream: Readable, watch: Callable[[bytes], None] | None = None, start: bytes = b""
) -> io.BufferedReader:
    return io.BufferedReader(Tap(stream, watch, start))


class WatchedFile(io.FileIO):
    """A file on disk that can seek, as a zip needs, and shows what is read to `watch`."""

    def __init__(self, path: str, watch: Callable[[bytes], None]) -> None:
        super().__init__(path)
        self._watch = watch

    def read(self, size: int | None = -1, /) -> bytes:
        chunk = super().read(size)
        self._watch(chunk)
        return chunk


class ExpansionError(InputError):
    """An archive that unpacks to too much. Nothing more of it is read."""

    @classmethod
    def of(cls, file: str) -> "ExpansionError":
        return cls(
            file,
            f"unpacks to more than {MAX_EXPANSION} times its size, which real exports do not",
            "If you trust it, unpack it and give the files",
        )


@dataclass(slots=True)
class Expansion:
    """One budget for a file and all archives inside it, so that nesting cannot multiply it."""

    file: str
    size: int | None = None
    packed: int = 0
    unpacked: int = 0

    def count_unpacked(self, chunk: bytes) -> None:
        self.unpacked += len(chunk)
        # Zip members can share their packed bytes, which must not earn a budget twice.
        packed = min(self.packed, self.size or self.packed)
        if self.unpacked > max(FREE_EXPANSION, MAX_EXPANSION * packed):
            raise ExpansionError.of(self.file)
