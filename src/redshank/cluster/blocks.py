"""The input in blocks, and each block sorted into buckets so that a conversation stays together."""

import hashlib
import os
import struct
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import accumulate, pairwise
from pathlib import Path
from typing import IO, Any

from redshank.cluster.frames import frame, frames, whole_file
from redshank.errors import RedshankError
from redshank.readers.account import Account
from redshank.readers.chats.message_lines import messages_in
from redshank.readers.jsonlines import Lines
from redshank.scratch import packed_message, text_key

BUCKETS = 4_096
FIRST_BLOCK_SIZE = 1 << 20
_LARGEST_BLOCK_SIZE = 1 << 25
_BLOCKS_OF_A_SIZE = 8
_FRAME_SIZE = 1 << 16
_LINE_SIZE = 16
_OFFSET = struct.Struct("<Q")
_OFFSETS = struct.Struct(f"<{BUCKETS + 1}Q")

Item = tuple[int, int, Any]
"""A number that rises through the input, the number of the source, and a packed record."""

Accounts = dict[tuple[int, str], Account]
"""What parsing found in each file, which is known by its place among the problems and its name."""


class Cutter:
    """Writes the blocks, and calls `on_block` with the number of each one that is whole.

    Blocks grow, so that a small input still occupies every worker and a large one makes few files.
    `digest` stands for all that the workers are given, whatever their number.
    """

    def __init__(self, folder: Path, on_block: Callable[[int], None]) -> None:
        self.count = 0
        self.digest = hashlib.sha256()
        self._folder = folder
        self._on_block = on_block
        self._stream: IO[bytes] | None = None

    def add_record(self, source: int, conversation: str | None, packed: Any) -> None:
        self._write(frame((source, None, (conversation, packed))))

    def add_lines(self, source: int, lines: Lines, problems_before: int) -> None:
        about = lines.file, lines.encoding, problems_before
        waiting: list[tuple[int, str]] = []
        size = 0
        try:
            for numbered in lines.numbered:
                waiting.append(numbered)
                if (size := size + len(numbered[1]) + _LINE_SIZE) > _FRAME_SIZE:
                    full, waiting, size = waiting, [], 0
                    self._write(frame((source, about, full)))
        finally:  # What came before any damage is kept.
            if waiting:
                self._write(frame((source, about, waiting)))

    def end_block(self) -> None:
        if self._stream:
            with self._writing():
                self.close()
                self.count += 1
                self._on_block(self.count - 1)

    def close(self) -> None:
        stream, self._stream = self._stream, None
        if stream:
            stream.close()

    def _write(self, content: bytes) -> None:
        with self._writing():
            if self._stream is None:
                path = raw_block(self._folder, self.count)
                self._stream = open(path, "xb", opener=_private)  # noqa: SIM115 (see `close`)
            self._stream.write(content)
        self.digest.update(content)
        size = FIRST_BLOCK_SIZE << min(self.count // _BLOCKS_OF_A_SIZE, 30)
        if self._stream.tell() >= min(size, _LARGEST_BLOCK_SIZE):
            self.end_block()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """A reading would take an OSError for a fault of its file, and go on without the lines."""
        try:
            yield
        except OSError as error:
            raise RedshankError(
                f"Cannot write to {self._folder.parent}: {error.strerror}. Make room there, or "
                "give another --work-dir."
            ) from None


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def raw_block(folder: Path, number: int) -> Path:
    return folder / f"{number}.raw"


def _sorted_block(folder: Path, number: int) -> Path:
    return folder / f"{number}.sorted"


def sort_block(folder: Path, number: int) -> Accounts:
    """Write each bucket's offset, the buckets, and the conversations in the lines parsed."""
    accounts: Accounts = {}
    parsed: set[str] = set()
    buckets: defaultdict[int, list[Item]] = defaultdict(list)
    with raw_block(folder, number).open("rb") as stream:
        records = _records(stream, accounts, parsed)
        for place, (source, conversation, packed) in enumerate(records, number << 32):
            mark = zlib.crc32(text_key(conversation)) if conversation else place + number
            buckets[mark % BUCKETS].append((place, source, packed))
    contents = [frame(buckets.pop(at)) if at in buckets else b"" for at in range(BUCKETS)]
    with whole_file(_sorted_block(folder, number)) as stream:
        stream.write(_OFFSETS.pack(*accumulate(map(len, contents), initial=_OFFSETS.size)))
        stream.writelines(contents)
        stream.write(frame(list(parsed)))
    return accounts


def _records(
    stream: IO[bytes], accounts: Accounts, parsed: set[str]
) -> Iterator[tuple[int, str | None, Any]]:
    for source, about, content in frames(stream):
        if about is None:
            yield source, *content
            continue
        file, encoding, problems_before = about
        account = accounts.setdefault((problems_before, file), Account())
        for message in messages_in(Lines(file, encoding, iter(content)), account):
            account.found["message"] += 1
            parsed.add(message.conversation)
            yield source, message.conversation, packed_message(message)


def contents_of(folder: Path, number: int) -> tuple[list[int], list[str]]:
    """The size of each bucket of a sorted block, and the conversations in the lines parsed."""
    with _sorted_block(folder, number).open("rb") as stream:
        offsets = _OFFSETS.unpack(stream.read(_OFFSETS.size))
        stream.seek(offsets[-1])
        return [end - start for start, end in pairwise(offsets)], next(frames(stream))


def items_in(folder: Path, blocks: int, buckets: range) -> Iterator[Item]:
    """Each conversation's items come in the order of the input."""
    for number in range(blocks):
        with _sorted_block(folder, number).open("rb") as stream:
            start, end = _offset(stream, buckets.start), _offset(stream, buckets.stop)
            stream.seek(start)
            for items in frames(stream, end):
                yield from items


def _offset(stream: IO[bytes], bucket: int) -> int:
    """Every task visits every block, and the whole table can be larger than its share of one."""
    stream.seek(bucket * _OFFSET.size)
    return int(*_OFFSET.unpack(stream.read(_OFFSET.size)))
