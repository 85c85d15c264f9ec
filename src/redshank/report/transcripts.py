"""Messages kept on disk until the scan has shown which conversations a report needs."""

import json
import os
import tempfile
from array import array
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Self

from redshank.readers import Gap
from redshank.records import Message

_KEPT_FIELDS = ("author", "text", "id", "time", "author_name", "to")
_GAP_FIELDS = ("kind", "author", "author_name", "time")


class Transcripts:
    """Spools messages to a temporary file that is gone when the block or the process ends.

    Memory holds one file offset per message or gap, and no text.
    """

    def __enter__(self) -> Self:
        self._spool = tempfile.TemporaryFile()
        self._size = 0
        self._has_read = False
        self._offsets: defaultdict[str, array[int]] = defaultdict(lambda: array("Q"))
        self._gap_offsets: defaultdict[str, array[int]] = defaultdict(lambda: array("Q"))
        return self

    def __exit__(self, *exception: object) -> None:
        self._spool.close()

    def add(self, message: Message) -> None:
        """Keep `message` as the next line of its conversation."""
        values = [getattr(message, name) for name in _KEPT_FIELDS]
        self._offsets[message.conversation].append(self._write(values))

    def add_gap(self, gap: Gap) -> None:
        """Keep `gap` after the last line so far of its conversation."""
        line = len(self._offsets.get(gap.conversation, ()))
        values = [line, *(getattr(gap, name) for name in _GAP_FIELDS)]
        self._gap_offsets[gap.conversation].append(self._write(values))

    def read(self, conversation: str) -> Iterator[Message]:
        """The conversation's messages in order, with the fields that a report shows."""
        for values in map(self._read, self._offsets.get(conversation, ())):
            yield Message(conversation, **dict(zip(_KEPT_FIELDS, values, strict=True)))

    def gaps(self, conversation: str) -> Iterator[tuple[int, Gap]]:
        """Each gap in order, with the line that it follows, which is 0 at the start."""
        for line, *values in map(self._read, self._gap_offsets.get(conversation, ())):
            yield line, Gap(conversation, *values)

    def count_gaps(self, conversation: str) -> int:
        return len(self._gap_offsets.get(conversation, ()))

    def _write(self, values: list[Any]) -> int:
        # Seeking empties the write buffer, so it is not done for every message.
        if self._has_read:
            self._spool.seek(0, os.SEEK_END)
            self._has_read = False
        # JSON's own escapes would join two lone surrogates into one character, and shift spans.
        record, offset = json.dumps(values, ensure_ascii=False), self._size
        self._size += self._spool.write(record.encode("utf-8", "surrogatepass") + b"\n")
        return offset

    def _read(self, offset: int) -> Any:
        self._has_read = True
        self._spool.seek(offset)
        return json.loads(self._spool.readline().decode("utf-8", "surrogatepass"))
